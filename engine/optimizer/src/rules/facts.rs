//! What the conditions and the inputs of an operator say of its rows.

use planlab_plan::{Column, ColumnSet, Comparison, Expr, Op, Plan, Side};

/// Whether `expr` cannot be NULL on the rows that arrive at `node`.
pub(super) fn is_never_null_at(node: &Plan, expr: &Expr) -> bool {
    let inputs = node.op().inputs();
    expr.is_never_null(
        &inputs.iter().fold(ColumnSet::new(), |known, input| known.union(&input.props().not_null)),
    )
}

/// The column and the constant of `x = 1`.
pub(super) fn fixed_column(condition: &Expr) -> Option<(&Column, &Expr)> {
    let (Comparison::Equal, value, constant) = condition.as_comparison()? else { return None };
    constant.as_literal()?;
    Some((value.as_column()?, constant))
}

/// The conditions that the rows passed on the way up from where `columns` are made, and that no padding has undone.
pub(super) fn known_conditions<'a>(plan: &'a Plan, columns: &ColumnSet) -> Vec<&'a Expr> {
    let mut known =
        supplier(plan, columns).map_or_else(Vec::new, |(_, input)| known_conditions(input, columns));
    if plan.op().any_join().is_none() {
        known.extend(plan.op().conjuncts().iter().map(|conjunct| &conjunct.expr));
    }
    known
}

/// The input that hands on all of `columns` unpadded, and its position.
pub(super) fn supplier<'a>(plan: &'a Plan, columns: &ColumnSet) -> Option<(usize, &'a Plan)> {
    let mut inputs = plan.op().inputs().into_iter().enumerate();
    let (index, input) = inputs.find(|(_, input)| columns.is_subset(&input.props().column_set))?;
    let pads = match plan.op() {
        Op::GroupingSets(grouping) => {
            grouping.sets.iter().any(|set| set.is_empty() || !columns.is_subset(&set.iter().collect()))
        }
        op => op.any_join().is_some_and(|join| join.kind.pads([Side::Left, Side::Right][index])),
    };
    (!pads).then_some((index, input))
}
