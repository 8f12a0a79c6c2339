//! A block of inner joins as a graph: the inputs that are joined, and the conditions between them.

use planlab_plan::{Column, ColumnSet, Comparison, Conjunct, Expr, Ids, Join, JoinKind, Op, Plan, Risk};

#[derive(Clone, Default)]
pub(super) struct JoinGraph {
    pub leaves: Vec<Plan>,
    /// The join nodes of the block, whose identities a new order uses again.
    pub joins: Vec<Plan>,
    pub conditions: Vec<Conjunct>,
    /// Conditions that can fail and are no join keys. They wait for the last join, where they see the fewest rows.
    pub last_conditions: Vec<Conjunct>,
    /// Classes of columns that the conditions make equal.
    classes: Vec<Vec<Column>>,
}

pub(super) fn as_inner_join(plan: &Plan) -> Option<&Join<Plan>> {
    match plan.op() {
        Op::Join(join) if join.kind == JoinKind::Inner => Some(join),
        _ => None,
    }
}

pub(super) fn as_semi_or_anti_join(plan: &Plan) -> Option<&Join<Plan>> {
    match plan.op() {
        Op::Join(join @ Join { kind: JoinKind::Semi | JoinKind::Anti, .. }) => Some(join),
        _ => None,
    }
}

/// How many joins of the block at the top of `plan` have no condition.
pub(super) fn products(plan: &Plan) -> usize {
    as_inner_join(plan)
        .map_or(0, |join| usize::from(join.on.is_empty()) + products(&join.left) + products(&join.right))
}

impl JoinGraph {
    pub fn of(top: &Plan) -> JoinGraph {
        let mut graph = JoinGraph::default();
        graph.add(top);
        let equalities = |class: &ColumnSet| top.props().columns_in(class).cloned().collect();
        graph.classes = top.props().equivalences.iter().map(equalities).collect();
        graph
    }

    fn add(&mut self, plan: &Plan) {
        let Some(join) = as_inner_join(plan) else { return self.leaves.push(plan.clone()) };
        self.add(&join.left);
        self.add(&join.right);
        self.joins.push(plan.clone());
        for conjunct in &join.on {
            let waits = conjunct.expr.risk() == Risk::BadValue && join.equated(&conjunct.expr).is_none();
            if waits { &mut self.last_conditions } else { &mut self.conditions }.push(conjunct.clone());
        }
    }

    /// Joins two parts of the block, and takes out the conditions that can now be checked.
    pub fn join(&mut self, left: Plan, right: Plan, outer: &ColumnSet, is_last: bool, ids: &mut Ids) -> Plan {
        let (from_left, from_right) = (&left.props().column_set, &right.props().column_set);
        let known = from_left.union(from_right).union(outer);
        let mut on: Vec<Conjunct> =
            self.conditions.extract_if(.., |c| c.expr.columns().is_subset(&known)).collect();
        let stated: Vec<Expr> = on.iter().map(|conjunct| conjunct.expr.clone()).collect();
        let implied = self.implied_equalities(from_left, from_right, &stated);
        on.splice(..0, implied.into_iter().map(|equality| ids.conjunct(equality)));
        if is_last {
            on.append(&mut self.last_conditions);
        }
        // The join that had the first of these conditions is the one that is seen to move.
        let had_it = |old: &Plan| {
            on.first().is_some_and(|first| old.op().conjuncts().iter().any(|own| own.id == first.id))
        };
        let old = self.joins.remove(self.joins.iter().position(had_it).unwrap_or(0));
        old.with_op(Join::new(JoinKind::Inner, left, right, on))
    }

    /// The columns that a condition or a class of equal columns ties to one of `columns`.
    pub fn neighbours(&self, columns: &ColumnSet) -> ColumnSet {
        let mut tied = ColumnSet::new();
        let read = self.conditions.iter().map(|conjunct| conjunct.expr.columns());
        read.filter(|read| read.intersects(columns)).for_each(|read| tied.insert_all(read));
        tied.extend(
            self.classes.iter().filter(|class| class.iter().any(|own| columns.contains(own))).flatten(),
        );
        tied
    }

    /// The conditions that can first be checked when these two sets of columns meet.
    /// `outer` holds the columns of enclosing queries, which are known everywhere.
    pub fn between<'a>(
        &'a self,
        a: &'a ColumnSet,
        b: &'a ColumnSet,
        outer: &ColumnSet,
    ) -> impl Iterator<Item = &'a Conjunct> + use<'a> {
        let known = a.union(b).union(outer);
        self.conditions.iter().filter(move |conjunct| {
            let read = conjunct.expr.columns();
            read.intersects(a) && read.intersects(b) && read.is_subset(&known)
        })
    }

    /// An equality for each class that has columns on both sides, unless one of `stated` links them already.
    pub fn implied_equalities(&self, a: &ColumnSet, b: &ColumnSet, stated: &[Expr]) -> Vec<Expr> {
        let implied = |class: &Vec<Column>| {
            let member = |side: &ColumnSet| class.iter().find(|column| side.contains(column));
            let (from_a, from_b) = (member(a)?, member(b)?);
            let in_class = |side: &Expr| side.as_column().is_some_and(|column| class.contains(column));
            let states_it = |condition: &Expr| matches!(condition.as_comparison(), Some((Comparison::Equal, x, y)) if in_class(x) && in_class(y));
            let equality = || Expr::comparison(Comparison::Equal, Expr::column(from_a), Expr::column(from_b));
            (!stated.iter().any(states_it)).then(equality)
        };
        self.classes.iter().filter_map(implied).collect()
    }
}
