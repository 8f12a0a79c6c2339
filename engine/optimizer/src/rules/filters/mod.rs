//! Rules that split, merge, move and infer conditions.

mod allowed;
mod conditions;
mod equalities;
mod inference;
mod movement;
mod ranges;
mod through_groups;
mod through_joins;
mod through_others;
mod through_repeats;
mod through_sets;
mod through_with;

pub(crate) use conditions::*;
pub(crate) use equalities::*;
pub(crate) use inference::*;
pub(crate) use ranges::*;
pub(crate) use through_groups::*;
pub(crate) use through_joins::*;
pub(crate) use through_others::*;
pub(crate) use through_repeats::*;
pub(crate) use through_sets::*;
pub(crate) use through_with::*;
