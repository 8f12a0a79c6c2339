//! Rules for joins and aggregates, most of which reason from keys and NULLs.

use super::Group;
use crate::rules::joins::*;

/// They run once filters are in place and projections are tidy.
pub(super) const USE_KEYS: Group = &[];

pub(super) const ORDER: Group = &[&ORDER_JOINS_GREEDILY];

pub(super) const PLACE: Group = &[&PUSH_SEMI_JOIN_DOWN];

pub(super) const PREPARE: Group = &[&SWAP_JOIN_INPUTS, &HOLD_LEFT_SIDE];

/// Off by default. They run before the joins are ordered.
pub(super) const OPTIONAL: Group = &[];

/// Off by default. They undo other rules, and so run after those.
pub(super) const OPTIONAL_LATE: Group = &[];
