//! Rules that merge and simplify windows. A row's result depends on other rows, so most rewrites stop here.

mod keys;
mod merging;
mod single_rows;

pub(crate) use keys::*;
pub(crate) use merging::*;
pub(crate) use single_rows::*;
