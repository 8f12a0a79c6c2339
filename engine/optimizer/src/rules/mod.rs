//! The rules, in a folder for each family, and the few helpers that all families use.

pub(crate) mod aggregates;
pub(crate) mod columns;
pub(crate) mod expressions;
mod facts;
pub(crate) mod filters;
pub(crate) mod joins;
pub(crate) mod limits;
pub(crate) mod lineage;
mod rebuild;
mod remedies;
pub(crate) mod sets;
pub(crate) mod subqueries;
pub(crate) mod windows;
pub(crate) mod wording;

use planlab_plan::{Column, ColumnSet, Conjunct, Expr, NamedExpr, Op, Plan, UnionInput};

use crate::rule::{Guard, Miss, Stake};

/// Putting a definition in place of its name can double an expression at each level of a query.
const MAX_INLINED_PARTS: usize = 400;

/// The expression in terms of what `items` read. Declines if their definitions may not be copied into it.
fn inline(expr: &Expr, items: &[NamedExpr], guard: Guard) -> Result<Expr, Miss> {
    if let Some(item) =
        items.iter().find(|item| item.expr.is_volatile() && expr.columns().contains(&item.column))
    {
        let why =
            format!("{} is {}, which gives another value each time it is computed.", item.column, item.expr);
        guard.refuse(Stake::Rows, why, remedies::VOLATILE)?;
    }
    let inlined = expr
        .substitute(|column| items.iter().find(|item| item.column == *column).map(|item| item.expr.clone()));
    if inlined.parts().nth(expr.parts().count() + MAX_INLINED_PARTS).is_some() {
        let why = format!("{} would grow too large with its columns written out.", wording::brief(expr));
        guard.refuse(Stake::Work, why, "Give the column a shorter definition, or read it fewer times.")?;
    }
    Ok(inlined)
}

/// The same node with other conditions. A filter that is left without any gives way to its input.
fn with_conjuncts(node: &Plan, conjuncts: Vec<Conjunct>) -> Plan {
    match node.op().clone() {
        Op::Filter(filter) if conjuncts.is_empty() => filter.input,
        mut op => {
            if let Some(own) = op.conjuncts_mut() {
                *own = conjuncts;
            }
            node.with_op(op)
        }
    }
}

/// Project items that hand on those of `columns` that `input` has.
fn pass_through(input: &Plan, columns: &ColumnSet) -> Vec<NamedExpr> {
    input.props().columns_in(columns).map(NamedExpr::pass_through).collect()
}

/// Items that give the `columns` of a set operation from those of one of its inputs.
fn read_from_branch(columns: &[Column], branch: &UnionInput<Plan>) -> Vec<NamedExpr> {
    let pairs = columns.iter().zip(&branch.columns);
    pairs.map(|(column, own)| NamedExpr { column: column.clone(), expr: Expr::column(own) }).collect()
}

fn columns_read<'a>(conjuncts: impl IntoIterator<Item = &'a Conjunct>) -> ColumnSet {
    conjuncts.into_iter().fold(ColumnSet::new(), |read, conjunct| read.union(conjunct.expr.columns()))
}
