//! Rules for joins and aggregates, most of which reason from keys and NULLs.

use super::Group;
use crate::rules::aggregates::*;
use crate::rules::joins::*;
use crate::rules::sets::REMOVE_NEEDLESS_DISTINCT;

/// They run once filters are in place and projections are tidy.
pub(super) const USE_KEYS: Group = &[
    &REMOVE_UNUSED_OUTER_JOIN,
    &REMOVE_SELF_JOIN,
    &REMOVE_FOREIGN_KEY_JOIN,
    &FOREIGN_KEY_JOIN_TO_INNER,
    &OUTER_JOIN_TO_PRODUCT,
    &OUTER_JOIN_TO_ANTI,
    &FALSE_FULL_JOIN_TO_UNION,
    &REMOVE_DISTINCT_BELOW_SEMI_JOIN,
    &SEMI_JOIN_TO_INNER,
    &GROUPING_SET_TO_AGGREGATE,
    &REMOVE_NEEDLESS_DISTINCT,
    &REMOVE_OUTER_JOIN_UNDER_DISTINCT,
    &MERGE_PROJECT_INTO_AGGREGATE,
    &REMOVE_DISTINCT_IN_CALL,
    &COUNT_NOT_NULL_TO_COUNT_ROWS,
    &REMOVE_AGGREGATE_ON_KEY,
    &SHARE_AGGREGATE_CALLS,
    &EXTREME_OF_GROUP_KEY,
    &CALL_FILTER_TO_WHERE,
    &MERGE_AGGREGATES,
    &REMOVE_CONSTANT_GROUP_KEY,
    &REMOVE_DERIVED_GROUP_KEY,
    &REMOVE_DEPENDENT_GROUP_KEY,
];

pub(super) const ORDER: Group = &[&ORDER_JOINS_GREEDILY];

/// A semi join would split a block of inner joins, so none is made until their order is chosen.
pub(super) const PLACE: Group = &[
    &DISTINCT_JOIN_TO_SEMI,
    &JOIN_UNDER_DISTINCT_TO_SEMI,
    &REMOVE_NEEDLESS_DISTINCT,
    &PUSH_SEMI_JOIN_DOWN,
    &SWAP_SEMI_JOINS,
    &PUSH_JOIN_BELOW_OUTER_JOIN,
];

pub(super) const PREPARE: Group = &[&SWAP_JOIN_INPUTS, &HOLD_LEFT_SIDE];

/// Off by default. They run before the joins are ordered.
pub(super) const OPTIONAL: Group = &[
    &RIGHT_JOIN_TO_LEFT,
    &PULL_PROJECT_ABOVE_JOIN,
    &OR_JOIN_TO_UNION,
    &PUSH_JOIN_BELOW_UNION,
    &INFER_NOT_NULL_FROM_JOIN,
    &CASE_TO_CALL_FILTER,
    &AVG_TO_SUM_AND_COUNT,
    &GROUPING_SETS_TO_UNION,
    &SPLIT_DISTINCT_CALLS,
    &EXPAND_DISTINCT_CALL,
    &PUSH_AGGREGATE_BELOW_UNION,
];

/// Off by default. They undo other rules or would split a block of joins, and so run after those.
pub(super) const OPTIONAL_LATE: Group = &[
    &ASSOCIATE_JOINS,
    &PUSH_AGGREGATE_BELOW_JOIN,
    &PUSH_PROJECT_BELOW_JOIN,
    &PUSH_JOIN_KEY_DOWN,
    &EXTRACT_JOIN_FILTER,
];
