//! Rules that rewrite the expressions of one operator. SQL's logic has three values, and each law here
//! holds for NULL too.

mod arithmetic;
mod booleans;
mod casts;
mod comparisons;
mod constants;
mod lists;
mod nulls;
mod patterns;
mod walk;

pub(crate) use arithmetic::*;
pub(crate) use booleans::*;
pub(crate) use casts::*;
pub(crate) use comparisons::*;
pub(crate) use constants::*;
pub(crate) use lists::*;
pub(crate) use nulls::*;
pub(crate) use patterns::*;
use walk::{Rewritten, Use, rewrite_parts, rewrite_parts_by_use};
