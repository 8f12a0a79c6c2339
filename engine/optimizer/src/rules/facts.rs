//! What can be told of a column's values by following it down to where it is made.

use planlab_plan::{Aggregate, Column, ColumnSet, Comparison, Expr, ExprKind, Op, Plan, Project, Side, Type};

/// Whether `expr` cannot be NULL on the rows that arrive at `node`.
pub(super) fn is_never_null_at(node: &Plan, expr: &Expr) -> bool {
    let inputs = node.op().inputs();
    expr.is_never_null(
        &inputs.iter().fold(ColumnSet::new(), |known, input| known.union(&input.props().not_null)),
    )
}

/// 0.0 equals -0.0, and 30 days equal a month, but a function can tell them apart.
pub(super) fn has_unlike_equals(ty: Type) -> bool {
    ty.is_float() || ty == Type::Interval
}

/// The column and the constant of `x = 1`.
pub(super) fn fixed_column(condition: &Expr) -> Option<(&Column, &Expr)> {
    let (Comparison::Equal, value, constant) = condition.as_comparison()? else { return None };
    constant.as_literal()?;
    Some((value.as_column()?, constant))
}

/// Whether all rows of `plan` agree on `column`, counting NULLs as equal.
pub(super) fn has_one_value(plan: &Plan, column: &Column) -> bool {
    let fixes = |condition: &Expr| match condition.kind() {
        ExprKind::IsNull => condition.args()[0].as_column() == Some(column),
        _ => fixed_column(condition).is_some_and(|(fixed, _)| fixed == column),
    };
    match plan.op() {
        Op::Project(Project { input, items }) | Op::Aggregate(Aggregate { input, keys: items, .. }) => {
            items.iter().find(|item| item.column == *column).is_some_and(|item| {
                item.expr.is_constant()
                    || item.expr.as_column().is_some_and(|source| has_one_value(input, source))
            })
        }
        _ => {
            passed_conditions(plan).any(fixes)
                || supplier(plan, &ColumnSet::from_iter([column]))
                    .is_some_and(|(_, input)| has_one_value(input, column))
        }
    }
}

/// The conditions that the rows passed on the way up from where `columns` are made, and that no padding has undone.
pub(super) fn known_conditions<'a>(plan: &'a Plan, columns: &ColumnSet) -> Vec<&'a Expr> {
    let mut known =
        supplier(plan, columns).map_or_else(Vec::new, |(_, input)| known_conditions(input, columns));
    known.extend(passed_conditions(plan));
    known
}

/// Those of a filter or a scan.
fn passed_conditions(plan: &Plan) -> impl Iterator<Item = &Expr> {
    let conjuncts = if plan.op().any_join().is_none() { plan.op().conjuncts() } else { &[] };
    conjuncts.iter().map(|conjunct| &conjunct.expr)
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
