//! Rules about LIMIT, OFFSET and ORDER BY.

mod counts;
mod pushdown;
mod rankings;
mod sort_keys;
mod top_n;

pub(crate) use counts::*;
pub(crate) use pushdown::*;
pub(crate) use rankings::*;
pub(crate) use sort_keys::*;
pub(crate) use top_n::*;

/// The largest number that SQL takes in LIMIT and OFFSET.
const MAX_COUNT: u64 = i64::MAX as u64;
