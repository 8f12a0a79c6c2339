//! Rules that rewrite the expressions of one operator. SQL's logic has three values, and each law here
//! holds for NULL too.

mod booleans;
mod comparisons;
mod constants;

pub(crate) use booleans::*;
pub(crate) use comparisons::*;
pub(crate) use constants::*;
use planlab_plan::{Expr, Plan};

use super::wording::brief;
use crate::rule::{Attempt, Miss, fired};

type Rewritten = Result<Expr, Miss>;

/// Applies `rewrite` to each outermost part of the node's expressions that it accepts.
/// The reason gives the first change, and then `law`.
fn rewrite_parts(node: &Plan, law: &str, rewrite: impl Fn(&Expr) -> Rewritten) -> Attempt {
    let mut miss = Miss::NoMatch;
    let mut changes = Vec::new();
    let mut visit = |part: &Expr| match rewrite(part) {
        // A step that nobody could see would be no step.
        Ok(rewritten) if rewritten.to_string() != part.to_string() => {
            changes.push((part.clone(), rewritten.clone()));
            Some(rewritten.at(part.span()))
        }
        Err(why @ Miss::Declined(_)) => {
            miss = why;
            None
        }
        _ => None,
    };
    let exprs: Vec<Expr> = node.op().exprs().into_iter().map(|expr| expr.replace(&mut visit)).collect();
    let Some((before, after)) = changes.first() else { return Err(miss) };

    let mut op = node.op().clone();
    op.exprs_mut().into_iter().zip(exprs).for_each(|(slot, expr)| *slot = expr);
    let others = if changes.len() > 1 {
        format!(", and likewise for {} more", changes.len() - 1)
    } else {
        String::new()
    };
    fired(node.with_op(op), format!("{} becomes {}{others}. {law}", brief(before), brief(after)))
}
