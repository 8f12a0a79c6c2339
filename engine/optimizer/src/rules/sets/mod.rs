//! Rules about whole sets of rows: unions, DISTINCT, WITH, limits and empty inputs.

mod empty;
mod limits;
mod unions;
mod with;

pub(crate) use empty::*;
pub(crate) use limits::*;
pub(crate) use unions::*;
pub(crate) use with::*;
