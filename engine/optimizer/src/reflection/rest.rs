//! What is left to do with the rows of a reflection and of the leaves that it does not cover.

use planlab_plan::{ColumnSet, Conjunct, Expr, Ids, Join, JoinKind, Op, Plan, Risk};

use super::assemble::{filtered, joined};
use super::block::{Attachment, Condition};
use super::facts::Facts;
use super::miss::{Miss, Role};
use super::overlay::Overlay;
use super::source::Source;
use super::substitute::Attempt;
use crate::rules::wording::{listed, tables};

#[derive(Default)]
pub(super) struct Rest {
    leaves: Vec<Plan>,
    /// These cannot fail, and need no attachment.
    pub free: Vec<Conjunct>,
    /// The query's conditions on the reflection's tables alone, for the other side of a union.
    pub own: Vec<Expr>,
    /// In the query's order, since one may shield the next. Each attachment comes after its conditions.
    ordered: Vec<(Vec<Conjunct>, Option<Attachment>)>,
}

impl Rest {
    /// With a union, `stored` is what is certain of the reflection's rows, and not of the others.
    pub fn of(
        attempt: &Attempt,
        overlay: &Overlay,
        source: &mut Source,
        wanted: &Facts,
        stored: Option<&Facts>,
    ) -> Result<Rest, Miss> {
        let (view, query) = (&attempt.form.block, &attempt.site.block);
        let leaves = query.leaves.iter().enumerate().filter(|(place, _)| !overlay.has_leaf(view, *place));
        let mut rest = Rest { leaves: leaves.map(|(_, leaf)| leaf.clone()).collect(), ..Rest::default() };
        for (join, witnesses) in &attempt.form.padded {
            let is_present = |index: &&usize| {
                source
                    .value(**index)
                    .is_some_and(|value| wanted.is_never_null(value) || source.facts.is_never_null(value))
            };
            let witness = witnesses.iter().find(is_present).ok_or_else(|| Miss::Shape(join.clone()))?;
            let unpadded = Expr::not_null_test(source.column(*witness));
            rest.free.push(source.ids.conjunct(unpadded));
        }
        let lift =
            |expr: &Expr| Condition { conjunct: source.ids.conjunct(expr.clone()), in_scan: None, after: 0 };
        let lifted: Vec<Condition> = overlay.lifted.iter().map(lift).collect();
        let (attached, mut taken) = (query.attached_columns().difference(&source.covered), Vec::new());
        for position in 0..=query.attachments.len() {
            let mut ordered: Vec<Conjunct> = Vec::new();
            for Condition { conjunct, in_scan, after } in lifted.iter().chain(&query.conditions) {
                let stays_in_scan = in_scan.is_some_and(|leaf| !overlay.has_leaf(view, leaf));
                if *after != position || stays_in_scan || source.facts.imply(&conjunct.expr) {
                    continue;
                }
                let can_move = conjunct.expr.risk() != Risk::BadValue
                    && conjunct.expr.columns().is_subset(&source.covered);
                if can_move && stored.is_some_and(|stored| stored.imply(&conjunct.expr)) {
                    rest.own.push(conjunct.expr.clone());
                    continue;
                }
                let expr = source.express(&conjunct.expr, Role::Filter)?;
                if rest.free.iter().chain(&ordered).any(|known| known.expr == expr) {
                    continue;
                }
                // An AND has come apart into several with one id.
                let is_again = taken.contains(&conjunct.id);
                taken.push(conjunct.id);
                let new = if is_again { source.ids.conjunct(expr) } else { conjunct.with_expr(expr) };
                if conjunct.expr.risk() == Risk::BadValue || conjunct.expr.columns().intersects(&attached) {
                    ordered.push(new);
                } else {
                    let is_own = new.expr.columns().is_subset(&source.column_set());
                    rest.own.extend(is_own.then(|| conjunct.expr.clone()));
                    rest.free.push(new);
                }
            }
            let attachment =
                query.attachments.get(position).filter(|_| !overlay.has_attachment(view, position));
            rest.ordered.push((ordered, attachment.map(|own| expressed(own, source)).transpose()?));
        }
        Ok(rest)
    }

    fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.ordered.iter().flat_map(|(_, attachment)| attachment)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.free
            .iter()
            .chain(self.ordered.iter().flat_map(|(conditions, _)| conditions))
            .map(|own| &own.expr)
    }

    pub fn joins_nothing(&self) -> bool {
        self.leaves.is_empty() && self.attachments().next().is_none()
    }

    pub fn drops_rows_later(&self) -> bool {
        !self.joins_nothing() || self.ordered.iter().any(|(conditions, _)| !conditions.is_empty())
    }

    pub fn reads(&self) -> ColumnSet {
        let exprs = self.conditions().chain(self.attachments().flat_map(Attachment::exprs));
        exprs.fold(ColumnSet::new(), |read, expr| read.union(expr.columns()))
    }

    pub fn notes(&self) -> Vec<String> {
        let others: Vec<&Plan> = self.leaves.iter().chain(self.attachments().map(|own| &own.side)).collect();
        let is_filter =
            |own: &&Expr| others.iter().all(|other| !other.props().column_set.intersects(own.columns()));
        let filters: Vec<&Expr> = self.conditions().filter(is_filter).collect();
        let filter = (!filters.is_empty()).then(|| format!("Its rows are filtered by {}.", listed(filters)));
        let join = (!others.is_empty())
            .then(|| format!("It is joined back to {}.", listed(others.iter().map(|own| tables(own)))));
        filter.into_iter().chain(join).collect()
    }

    pub fn over(mut self, stored: Plan, ids: &mut Ids) -> Plan {
        self.leaves.insert(0, stored);
        let mut plan = joined(self.leaves, self.free, ids);
        for (conditions, attachment) in self.ordered {
            plan = filtered(plan, conditions, ids);
            if let Some(Attachment { node, kind, side, on }) = attachment {
                plan = node.with_op(Op::Join(Join::new(kind, plan, side, on)));
            }
        }
        plan
    }
}

fn expressed(attachment: &Attachment, source: &mut Source) -> Result<Attachment, Miss> {
    let mut attachment = attachment.clone();
    let test = if let JoinKind::Mark { test, .. } = &mut attachment.kind { test.as_mut() } else { None };
    for expr in attachment.on.iter_mut().map(|conjunct| &mut conjunct.expr).chain(test) {
        *expr = source.express(expr, Role::Filter)?;
    }
    Ok(attachment)
}
