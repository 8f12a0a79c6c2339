//! Joins. The methods differ in how they find pairs of rows, and share what is then made of those.

pub(crate) mod dependent;
mod hash;
mod lookup;
mod marks;
mod matcher;
mod merge;
mod probe;
mod runs;
mod table;

use planlab_plan::{Join, Method, Plan, Result};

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
        _ => hash::compile(compiler, join, *method != Method::NestedLoop, of_left, of_right),
    }
}
