//! Rules that drop columns which nothing reads, and that merge, move and remove projections.

mod placement;
mod projects;
mod pruning;
mod pruning_sets;
mod star;
mod trimming;

pub(crate) use placement::*;
pub(crate) use projects::*;
pub(crate) use pruning::*;
pub(crate) use pruning_sets::*;
pub(crate) use star::*;
pub(crate) use trimming::*;
