//! Rules for GROUP BY, DISTINCT and aggregate calls.

mod calls;
mod distinct;
mod early;
mod grouping_sets;
mod keys;
mod removal;
mod stages;

pub(crate) use calls::*;
pub(crate) use distinct::*;
pub(crate) use early::*;
pub(crate) use grouping_sets::*;
pub(crate) use keys::*;
use planlab_plan::{Aggregate, AggregateCall, Column, ColumnSet, Error, NamedExpr, Op, Plan};
pub(crate) use removal::*;
pub(crate) use stages::in_two_stages;

use crate::rule::Miss;

type Call = (Column, AggregateCall);

fn as_aggregate(node: &Plan) -> Result<&Aggregate<Plan>, Miss> {
    match node.op() {
        Op::Aggregate(aggregate) => Ok(aggregate),
        _ => Err(Miss::NoMatch),
    }
}

/// The columns of the input that are keys as they stand.
fn key_columns<'a>(keys: impl IntoIterator<Item = &'a NamedExpr>) -> ColumnSet {
    keys.into_iter().filter_map(|key| key.expr.as_column()).collect()
}

/// Keys that group again by the columns that `keys` make.
fn same_keys(keys: &[NamedExpr]) -> Vec<NamedExpr> {
    keys.iter().map(|key| NamedExpr::pass_through(&key.column)).collect()
}

/// For a replacement that cannot be put together from these types.
fn ill_typed(error: Error) -> Miss {
    let why = format!("The types do not allow it: {}.", error.message);
    Miss::declined(why, "Cast the argument to a plain number type, such as BIGINT or DOUBLE.")
}
