//! Rules that split, merge, move and infer conditions.

mod conditions;
mod inference;
mod movement;
mod through_joins;
mod through_others;

pub(crate) use conditions::*;
pub(crate) use inference::*;
pub(crate) use through_joins::*;
pub(crate) use through_others::*;
