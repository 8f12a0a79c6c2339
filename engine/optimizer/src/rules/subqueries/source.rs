//! Filtered tables: the subtrees that are cheap to read twice, and easy to recognize when they are.

use planlab_plan::{ColumnSet, Expr, JoinKind, NamedExpr, Op, Plan, Renaming};

/// A scan or a reference to a WITH query, under any number of repeatable filters.
pub(super) struct Source<'a> {
    pub leaf: &'a Plan,
    conditions: Vec<&'a Expr>,
}

impl<'a> Source<'a> {
    pub fn of(mut plan: &'a Plan) -> Option<Source<'a>> {
        let mut conditions = Vec::new();
        while !plan.props().volatile {
            conditions.extend(plan.op().conjuncts().iter().map(|conjunct| &conjunct.expr));
            match plan.op() {
                Op::Filter(filter) => plan = &filter.input,
                Op::Scan(_) | Op::WithRef(_) => return Some(Source { leaf: plan, conditions }),
                _ => break,
            }
        }
        None
    }

    /// If each row of `other` is certainly a row of this one, what `other` calls this one's columns.
    pub fn covering(&self, other: &Source) -> Option<Renaming> {
        let mut renaming = Renaming::default();
        match (self.leaf.op(), other.leaf.op()) {
            (Op::Scan(own), Op::Scan(theirs)) if own.table == theirs.table => {
                for read in &own.columns {
                    if let Some(twin) = theirs.columns.iter().find(|twin| twin.index == read.index) {
                        renaming.insert(&read.column, twin.column.clone());
                    }
                }
            }
            (Op::WithRef(own), Op::WithRef(theirs)) if own.id == theirs.id => {
                for read in &own.columns {
                    if let Some(twin) = theirs.columns.iter().find(|twin| twin.source == read.source) {
                        renaming.insert(&read.column, twin.column.clone());
                    }
                }
            }
            _ => return None,
        }
        let is_shared = |condition: &&Expr| other.conditions.contains(&&renaming.expr(condition));
        self.conditions.iter().all(is_shared).then_some(renaming)
    }
}

/// The lowest subtree in which `columns` have just the values that they have in `plan`, however often.
pub(super) fn origin_of<'a>(mut plan: &'a Plan, columns: &ColumnSet) -> &'a Plan {
    loop {
        let input = match plan.op() {
            Op::Project(project) if columns.is_subset(&handed_on(&project.items)) => &project.input,
            Op::Aggregate(aggregate) if columns.is_subset(&handed_on(&aggregate.keys)) => &aggregate.input,
            Op::Window(window) => &window.input,
            op => match op.any_join() {
                Some(join)
                    if matches!(join.kind, JoinKind::Left | JoinKind::Single | JoinKind::Mark { .. }) =>
                {
                    &join.left
                }
                _ => return plan,
            },
        };
        if !columns.is_subset(&input.props().column_set) {
            return plan;
        }
        plan = input;
    }
}

/// The columns of the items that only pass through.
pub(super) fn handed_on(items: &[NamedExpr]) -> ColumnSet {
    items.iter().filter(|item| item.is_pass_through()).map(|item| &item.column).collect()
}
