//! Rules that turn subqueries, which run once for each outer row, into joins that run once.

mod correlation;
mod decorrelate;
mod domain;
mod grouped;
mod guards;
mod marks;
mod placement;
mod quantifiers;
mod scalar;
mod source;

pub(crate) use decorrelate::*;
pub(crate) use domain::*;
pub(crate) use grouped::*;
pub(crate) use guards::*;
pub(crate) use marks::*;
pub(crate) use placement::*;
use planlab_plan::{Column, Expr, ExprKind, Join, NamedExpr, Plan, Project, Type, Value};
pub(crate) use quantifiers::*;
pub(crate) use scalar::*;

use crate::rule::Context;
use crate::rules::pass_through;

/// A subquery that stays row by row: one run could not give each outer row a draw of its own.
const DRAWS_FOR_EACH_ROW: &str = "SELECT name, (\n  SELECT count(*) FROM (SELECT dept_id FROM emp ORDER BY random() LIMIT 9) e\n  WHERE e.dept_id = d.id\n) FROM dept d";

/// The same node, dependent or not, with its join changed.
fn edit_join(node: &Plan, edit: impl FnOnce(&mut Join<Plan>)) -> Plan {
    let mut op = node.op().clone();
    if let Some(join) = op.any_join_mut() {
        edit(join);
    }
    node.with_op(op)
}

/// A projection of the needed columns of `input`, and of some more.
fn extended(input: Plan, more: Vec<NamedExpr>, context: &mut Context) -> Plan {
    let (items, span) = ([pass_through(&input, context.needed), more].concat(), input.span());
    context.ids.node(Project { input, items }, span)
}

fn defined(column: &Column, expr: Expr) -> NamedExpr {
    NamedExpr { column: column.clone(), expr }
}

fn bigint(number: impl Into<i128>) -> Expr {
    Expr::literal(Value::Integer(number.into()), Type::BigInt)
}

/// `value` where `condition` is true. Elsewhere it is NULL, and `value` is not computed.
fn only_when(condition: Expr, value: Expr) -> Expr {
    let ty = value.ty();
    Expr::new(ExprKind::Case, vec![condition, value, Expr::null(ty)], ty)
}
