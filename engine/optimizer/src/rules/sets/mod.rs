//! Rules about whole sets of rows: set operations, DISTINCT, VALUES, WITH and empty inputs.

mod differences;
mod empty;
mod series;
mod unions;
mod values;
mod with;

pub(crate) use differences::*;
pub(crate) use empty::*;
pub(crate) use series::*;
pub(crate) use unions::*;
pub(crate) use values::*;
pub(crate) use with::*;
