//! Rules that drop columns which nothing reads, and projections which do nothing.

mod projects;
mod pruning;

pub(crate) use projects::*;
pub(crate) use pruning::*;
