//! Pieces for rules that replace an operator with several, and must still supply the columns that it did.

use planlab_plan::{Column, Expr, Ids, NamedExpr, Plan, Project, Renaming, Risk, Union, UnionInput};

use super::pass_through;
use super::wording::{brief, tables};
use crate::rule::{Context, Guard, Miss, Stake};
use crate::rules::remedies;

/// Rules that copy inputs multiply each other's work, so they stop when a plan would pass this many operators.
const MAX_COPIED_PLAN: usize = 300;

/// `input` with those of `items` that are needed above, in a projection if there are any.
pub(super) fn define(input: Plan, mut items: Vec<NamedExpr>, context: &mut Context) -> Plan {
    items.retain(|item| context.needed.contains(&item.column));
    if items.is_empty() {
        return input;
    }
    let (items, span) = ([pass_through(&input, context.needed), items].concat(), input.span());
    context.ids.node(Project { input, items }, span)
}

pub(super) fn named(column: &Column, expr: Expr) -> NamedExpr {
    NamedExpr { column: column.clone(), expr }
}

pub(super) fn as_nulls<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Vec<NamedExpr> {
    columns.into_iter().map(|column| named(column, Expr::null(column.ty()))).collect()
}

/// An item that gives `expr` over `input`: the column itself if it is one, or else a new column.
pub(super) fn item_for(expr: &Expr, input: &Plan, name: &str, ids: &mut Ids) -> NamedExpr {
    match expr.as_column().filter(|column| input.props().column_set.contains(column)) {
        Some(column) => NamedExpr::pass_through(column),
        None => named(&ids.column(name, name, expr.ty()), expr.clone()),
    }
}

pub(super) fn twin(column: &Column, ids: &mut Ids) -> Column {
    let spells_an_expression = column.label().contains(['(', ' ']);
    ids.column(column.name(), if spells_an_expression { column.name() } else { column.label() }, column.ty())
}

/// The plan with twins in place of `columns`, which an operator above it is then free to define.
pub(super) fn release<'a>(
    plan: &Plan,
    columns: impl IntoIterator<Item = &'a Column>,
    ids: &mut Ids,
) -> (Plan, Renaming) {
    let mut renaming = Renaming::default();
    columns.into_iter().for_each(|column| renaming.insert(column, twin(column, ids)));
    (renaming.plan(plan), renaming)
}

/// A UNION ALL that defines `columns`, from inputs that each come with the renaming of those into its own.
pub(super) fn union_of(
    node: &Plan,
    columns: Vec<Column>,
    inputs: Vec<(Plan, Renaming)>,
    ids: &mut Ids,
) -> Plan {
    let branch = |(input, renaming): (Plan, Renaming)| UnionInput {
        input,
        columns: columns.iter().map(|column| renaming.column(column)).collect(),
    };
    let inputs = inputs.into_iter().map(branch).collect();
    ids.node(Union { inputs, columns, all: true }, node.span())
}

pub(super) fn needed_columns(node: &Plan, context: &Context) -> Vec<Column> {
    node.props().columns_in(context.needed).cloned().collect()
}

/// Declines unless `copies` copies of the subtree are certain to give the same rows, and there is room for them.
pub(super) fn check_copies(plan: &Plan, copies: usize, context: &Context) -> Result<(), Miss> {
    if plan.props().volatile || plan.props().arbitrary {
        let why = format!("Two copies of the part with {} could give different rows.", tables(plan));
        context.guard().refuse(
            Stake::Rows,
            why,
            "Leave out random(), and give each LIMIT and window there an order without ties.",
        )?;
    }
    if context.around.root().size() + plan.size().saturating_mul(copies - 1) > MAX_COPIED_PLAN {
        let why = format!(
            "With {copies} copies of {}, the plan would have more than {MAX_COPIED_PLAN} operators.",
            tables(plan)
        );
        context.guard().refuse(Stake::Work, why, "Write a smaller query, or one that needs fewer copies.")?;
    }
    Ok(())
}

/// Declines if one of the expressions must be computed exactly as often as it is now.
pub(super) fn check_repeatable<'a>(
    exprs: impl IntoIterator<Item = &'a Expr>,
    guard: Guard,
) -> Result<(), Miss> {
    exprs.into_iter().find(|expr| expr.is_volatile()).map_or(Ok(()), |expr| {
        let why =
            format!("{} gives another value each time, so it must run where it is written.", brief(expr));
        guard.refuse(Stake::Rows, why, remedies::VOLATILE)
    })
}

/// Declines if one of the expressions may not be computed for other rows than it is now.
pub(super) fn check_movable<'a>(exprs: impl IntoIterator<Item = &'a Expr>, guard: Guard) -> Result<(), Miss> {
    exprs.into_iter().try_for_each(|expr| {
        if expr.risk() == Risk::BadValue {
            let why = format!("{} can fail, and would run on rows that it does not see now.", brief(expr));
            guard.refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
        }
        check_repeatable([expr], guard)
    })
}
