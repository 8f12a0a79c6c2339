//! Rules that remove dependent joins.

use super::Group;
use crate::rules::subqueries::*;

/// The shortcuts for common shapes of subquery.
pub(super) const UNNEST: Group = &[
    &SUBQUERY_TO_SEMI_JOIN,
    &NOT_EXISTS_TO_ANTI_JOIN,
    &NOT_IN_TO_ANTI_JOIN,
    &SIMPLIFY_EXISTENCE_SUBQUERY,
    &REMOVE_DEPENDENCY,
    &SUBQUERY_TO_GROUPED_JOIN,
    &SINGLE_JOIN_TO_PLAIN,
    &PULL_UP_CORRELATED_FILTER,
    &PULL_UP_SUBQUERY_PROJECT,
];

/// What removes any dependent join that the shortcuts leave.
pub(super) const UNNEST_GENERALLY: Group = &[];

pub(super) const TIDY: Group = &[&REMOVE_UNUSED_SUBQUERY];

/// Off by default. They run before the joins are ordered.
pub(super) const OPTIONAL: Group = &[];
