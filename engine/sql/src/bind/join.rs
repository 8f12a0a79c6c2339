//! Joins, with ON, USING or NATURAL.

use planlab_plan::{
    ColumnSet, Comparison, DependentJoin, Error, Expr, Join, JoinKind, Plan, Result, Span, same_name,
};

use super::Binder;
use super::lookup::{find, suggest};
use super::scope::{Field, Relation, Scope};
use crate::Word;
use crate::syntax::{self, JoinCondition};
use crate::words::identifier;

impl Binder<'_> {
    pub(super) fn product(&mut self, left: Relation, right: Relation, span: Span) -> Result<Relation> {
        check_table_names(&left, &right)?;
        let plan = self.join_node(JoinKind::Inner, left.plan, right.plan, None, span)?;
        Ok(Relation { plan, fields: chain(left.fields, right.fields), order: Vec::new() })
    }

    pub(super) fn join(
        &mut self,
        left: Relation,
        join: &syntax::Join,
        preceding: &[&[Field]],
    ) -> Result<Relation> {
        let right = self.table(&join.table, &[preceding, &[&left.fields]].concat())?;
        check_table_names(&left, &right)?;
        match &join.condition {
            JoinCondition::Always => self.product(left, right, join.span),
            JoinCondition::On(condition) => self.join_on(left, right, join, condition),
            JoinCondition::Using(names) => self.join_using(left, right, join, names),
            JoinCondition::Natural => {
                let names = common_names(&left.fields, &right.fields, join.span);
                self.join_using(left, right, join, &names)
            }
        }
    }

    /// A right side that reads the left, as LATERAL lets it, makes the join a dependent one.
    fn join_node(
        &mut self,
        kind: JoinKind,
        left: Plan,
        right: Plan,
        on: Option<Expr>,
        span: Span,
    ) -> Result<Plan> {
        let is_dependent = right.props().outer.intersects(&left.props().column_set);
        if is_dependent && matches!(kind, JoinKind::Right | JoinKind::Full) {
            return Err(
                Error::binding(format!("LATERAL cannot read the left side of a {}", kind.words())).at(span)
            );
        }
        let on = on.map(|condition| self.ids.conjunct(condition));
        let join = Join::new(kind, left, right, Vec::from_iter(on));
        if is_dependent {
            self.node(DependentJoin { join, guard: None }, span)
        } else {
            self.node(join, span)
        }
    }

    fn join_on(
        &mut self,
        left: Relation,
        right: Relation,
        join: &syntax::Join,
        condition: &syntax::Expr,
    ) -> Result<Relation> {
        let left_fields = left.fields.len();
        let scope = Scope::new(chain(left.fields, right.fields), Some("ON"));
        let (plan, Scope { mut fields, .. }) = self.within(scope, |this| {
            let condition = this.condition(condition, "ON")?;
            if join.kind == JoinKind::Inner && !this.scope.attachments.is_empty() {
                let pairs = this.join_node(JoinKind::Inner, left.plan, right.plan, None, join.span)?;
                return this.filter(pairs, condition, join.span);
            }
            let (kind, left, right) = this.attach_to_sides(join.kind.clone(), left.plan, right.plan)?;
            this.join_node(kind, left, right, Some(condition), join.span)
        })?;
        if !join.kind.outputs_right() {
            fields.truncate(left_fields);
        }
        Ok(Relation { plan, fields, order: Vec::new() })
    }

    /// Each subquery in the ON of an outer join goes to the side that it reads. One that reads both goes to the
    /// side whose unmatched rows are dropped, which then runs anew for each row of the other.
    fn attach_to_sides(
        &mut self,
        mut kind: JoinKind,
        mut left: Plan,
        mut right: Plan,
    ) -> Result<(JoinKind, Plan, Plan)> {
        let reads = |read: &ColumnSet, side: &Plan| read.intersects(&side.props().column_set);
        for attachment in std::mem::take(&mut self.scope.attachments) {
            let read = attachment.reads();
            match (reads(&read, &left), reads(&read, &right), &kind) {
                (true, true, JoinKind::Full) => {
                    let feature = "in the ON of a full join, a subquery that depends on both sides";
                    return Err(
                        Error::unsupported(format!("{feature} is not supported yet")).at(attachment.span)
                    );
                }
                (true, true, JoinKind::Right) => {
                    (kind, left, right) = (JoinKind::Left, right, self.attach_one(left, attachment)?)
                }
                (_, true, _) => right = self.attach_one(right, attachment)?,
                (_, false, _) => left = self.attach_one(left, attachment)?,
            }
        }
        Ok((kind, left, right))
    }

    /// Each pair of columns becomes one, and those come first.
    fn join_using(
        &mut self,
        mut left: Relation,
        mut right: Relation,
        join: &syntax::Join,
        names: &[Word],
    ) -> Result<Relation> {
        let (mut equalities, mut merged) = (Vec::new(), Vec::<Field>::new());
        for name in names {
            if merged.iter().any(|field| same_name(&field.name, &name.text)) {
                return Err(Error::binding(format!("USING has {} twice", name.text)).at(name.span));
            }
            let (a, b) = (using_field(&mut left, name, "left")?, using_field(&mut right, name, "right")?);
            let sides = [&a.value, &b.value].map(|value| value.clone().at(name.span));
            let equality = Expr::compare(Comparison::Equal, sides[0].clone(), sides[1].clone());
            equalities.push(equality.map_err(|error| error.at(name.span))?.at(name.span));
            let value = match join.kind {
                JoinKind::Full => Expr::coalesce(sides.to_vec())?,
                JoinKind::Right => b.value.clone(),
                _ => a.value.clone(),
            };
            merged.push(Field::computed(None, &a.name, value));
            (a.is_merged, b.is_merged) = (join.kind.outputs_right(), true);
        }
        let span = names.iter().map(|name| name.span).reduce(Span::to);
        let on = span.map(|span| Expr::and(equalities).at(span));
        let plan = self.join_node(join.kind.clone(), left.plan, right.plan, on, join.span)?;
        let fields = if join.kind.outputs_right() {
            chain(chain(merged, left.fields), right.fields)
        } else {
            left.fields
        };
        Ok(Relation { plan, fields, order: Vec::new() })
    }
}

fn chain(mut fields: Vec<Field>, more: Vec<Field>) -> Vec<Field> {
    fields.extend(more);
    fields
}

fn using_field<'a>(relation: &'a mut Relation, name: &Word, side: &str) -> Result<&'a mut Field> {
    let Some(index) = find(&relation.fields, None, name)? else {
        let missing = Error::binding(format!("the {side} side of the join has no column {}", name.text));
        return Err(suggest(
            missing,
            name,
            relation.fields.iter().map(|field| field.name.as_str()),
            identifier,
        ));
    };
    Ok(&mut relation.fields[index])
}

fn common_names(left: &[Field], right: &[Field], span: Span) -> Vec<Word> {
    let on_right =
        |field: &&Field| right.iter().any(|other| !other.is_merged && same_name(&other.name, &field.name));
    let common = left.iter().filter(|field| !field.is_merged).filter(on_right);
    common.map(|field| Word { text: field.name.clone(), span }).collect()
}

fn check_table_names(left: &Relation, right: &Relation) -> Result<()> {
    let mut names: Vec<&Word> =
        right.fields.iter().filter_map(|field| Some(&field.table.as_ref()?.visible)).collect();
    names.dedup();
    let is_taken =
        |name: &&Word| left.fields.iter().filter_map(Field::table_name).any(|own| same_name(own, &name.text));
    match names.into_iter().find(is_taken) {
        Some(name) => {
            Err(Error::binding(format!("{} is in FROM twice; give one of them an alias", name.text))
                .at(name.span))
        }
        None => Ok(()),
    }
}
