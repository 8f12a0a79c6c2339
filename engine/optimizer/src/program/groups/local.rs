//! Rules that simplify an operator, or move it past its neighbour.

use super::Group;
use crate::rules::columns::*;
use crate::rules::expressions::*;
use crate::rules::filters::*;
use crate::rules::joins::OUTER_JOIN_TO_INNER;
use crate::rules::sets::*;

pub(super) const SIMPLIFY: Group = &[
    &SPLIT_CONJUNCTION,
    &FOLD_CONSTANTS,
    &PROPAGATE_NULL,
    &SIMPLIFY_BOOLEANS,
    &PUSH_NOT_DOWN,
    &SIMPLIFY_CASE,
    &SIMPLIFY_SELF_COMPARISON,
    &SIMPLIFY_NULL_TEST,
    &UNWRAP_DATE_CAST,
    &FACTOR_OR,
    &OR_TO_IN_LIST,
    &REMOVE_NEEDLESS_CONDITION,
    &FALSE_CONDITION_TO_EMPTY,
    &PROPAGATE_EMPTY,
    &REMOVE_EMPTY_SIDE,
    &REMOVE_EMPTY_BRANCH,
    &REMOVE_UNUSED_WITH,
];

pub(super) const RESHAPE: Group =
    &[&INLINE_WITH, &UNION_TO_DISTINCT, &MERGE_UNIONS, &REMOVE_NEEDLESS_DISTINCT];

pub(super) const PUSH_FILTERS: Group = &[
    &MERGE_FILTERS,
    &OUTER_JOIN_TO_INNER,
    &FILTER_INTO_JOIN,
    &PUSH_FILTER_BELOW_JOIN,
    &PUSH_FILTER_BELOW_OUTER_JOIN,
    &PUSH_FILTER_BELOW_SUBQUERY,
    &PUSH_JOIN_CONDITION_DOWN,
    &PUSH_FILTER_BELOW_PROJECT,
    &PUSH_FILTER_BELOW_AGGREGATE,
    &PUSH_FILTER_BELOW_UNION,
    &PUSH_FILTER_BELOW_LIMIT,
    &PUSH_FILTER_BELOW_WITH,
];

pub(super) const INFER: Group = &[&INFER_TRANSITIVE_FILTER, &INFER_FILTER_FROM_OR];

pub(super) const TIDY: Group =
    &[&PRUNE_PROJECT, &MERGE_PROJECTS, &REMOVE_PROJECT, &PRUNE_AGGREGATE, &PRUNE_UNION];

pub(super) const PUSH_LIMITS: Group = &[];

pub(super) const READ_LESS: Group = &[&PUSH_FILTER_INTO_SCAN, &PRUNE_SCAN_COLUMNS, &PRUNE_WITH];

pub(super) const PREPARE: Group = &[&LIMIT_TO_TOP_N];

/// Off by default. They run before the joins are ordered.
pub(super) const OPTIONAL: Group = &[];

/// Off by default. They undo other rules, and so run after those.
pub(super) const OPTIONAL_LATE: Group = &[];
