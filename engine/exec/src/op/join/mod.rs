//! Joins. The methods differ in how they find pairs of rows, and share what is then made of those.

pub(crate) mod dependent;
pub(crate) mod hash;
mod lookup;
mod marks;
mod matcher;
mod merge;
pub(crate) mod probe;
mod runs;
pub(crate) mod table;

use planlab_plan::{Error, Join, Method, Plan, Result};

use crate::compile::{Compiled, Compiler, Demand};

pub(crate) fn compile(
    compiler: &mut Compiler,
    join: &Join<Plan>,
    method: &Method,
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    match method {
        Method::MergeJoin { keys } => merge::compile(compiler, join, keys, of_left, of_right),
        Method::IndexJoin { path, keys } => lookup::compile(compiler, join, *path, keys, of_left, of_right),
        _ => Err(Error::internal("a join that holds one side is a stage of the other")),
    }
}
