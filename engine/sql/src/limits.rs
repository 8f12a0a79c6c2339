//! How large a statement may be. Planning and running recurse, and a browser's stack is small.

use planlab_plan::{Error, Result, Span};

/// Bytes in one statement, and again in all the views that it uses.
pub(crate) const LENGTH: usize = 1_000_000;

/// Parentheses and CASEs inside one another.
pub(crate) const NESTING: usize = 100;

/// Operators applied one to the result of another, as in `a + b + c`. AND and OR do not count.
pub(crate) const CHAIN: usize = 500;

/// Uses of UNION, INTERSECT and EXCEPT in one statement.
pub(crate) const SET_OPERATIONS: usize = 1000;

/// Tables named in one statement and its views, and uses of JOIN.
pub(crate) const TABLES: usize = 1000;

/// Views that are read by one another.
pub(crate) const VIEWS: usize = 50;

/// Operators, queries and joins around the use of a view, whose own nesting comes on top of theirs.
pub(crate) const AROUND_A_VIEW: usize = 200;

/// Joins that wait for their ON, as in `a JOIN b JOIN c ON … ON …`.
pub(crate) const OPEN_JOINS: usize = 30;

/// Operators on a path from the root of a plan. Each joined table, subquery and WITH query adds one.
pub(crate) const PLAN_DEPTH: usize = 256;

/// Entries of one select list, GROUP BY or ORDER BY, and aggregates of one SELECT.
pub(crate) const LIST: usize = 10_000;

/// Parameters of one prepared statement.
pub(crate) const PARAMETERS: usize = 1000;
/// Sets of one GROUP BY. A CUBE of 12 keys has this many.
pub(crate) const GROUPING_SETS: usize = 4096;

/// Columns that a plan reads or computes. A set of columns takes a bit for each of them.
pub(crate) const PLAN_COLUMNS: usize = 30_000;

/// Parts of expressions that a statement repeats without writing them again, as `CASE x WHEN …` does `x`.
pub(crate) const REPEATED_PARTS: usize = 200_000;

/// Refuses a `count` of `things` that is over its limit.
pub(crate) fn check(count: usize, limit: usize, things: &str, span: Span) -> Result<()> {
    if count > limit {
        Err(Error::limit(format!("too many {things}: the limit is {limit}")).at(span))
    } else {
        Ok(())
    }
}
