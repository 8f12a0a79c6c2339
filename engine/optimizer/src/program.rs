//! The rule program: which rules run in which phase. A new rule is listed here and nowhere else.

use crate::Rule;
use crate::rules::columns::*;
use crate::rules::expressions::*;
use crate::rules::filters::*;
use crate::rules::joins::*;
use crate::rules::sets::*;
use crate::rules::subqueries::*;

type Group = &'static [&'static Rule];

/// Its rules fire until none can. At each node they are tried in the order listed.
pub(crate) struct Phase {
    pub title: &'static str,
    pub groups: &'static [Group],
}

pub(crate) static PHASES: &[Phase] = &[
    Phase { title: "Simplify", groups: &[SIMPLIFY, RESHAPE] },
    Phase { title: "Unnest subqueries", groups: &[UNNEST] },
    Phase { title: "Push filters down", groups: &[SIMPLIFY, PUSH_FILTERS, UNNEST] },
    // Nothing moves while filters are inferred, so that each rule still sees what it has added.
    Phase { title: "Infer filters", groups: &[INFER] },
    Phase { title: "Push inferred filters down", groups: &[SIMPLIFY, PUSH_FILTERS] },
    Phase { title: "Tidy projections", groups: &[SIMPLIFY, TIDY, PUSH_FILTERS, UNNEST] },
    Phase { title: "Order joins", groups: &[&[&ORDER_JOINS_GREEDILY]] },
    Phase { title: "Place semi joins", groups: &[&[&PUSH_SEMI_JOIN_DOWN]] },
    Phase { title: "Read less", groups: &[READ_LESS, TIDY] },
    Phase { title: "Prepare to run", groups: &[&[&LIMIT_TO_TOP_N, &SWAP_JOIN_INPUTS, &HOLD_LEFT_SIDE]] },
];

const SIMPLIFY: Group = &[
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

const RESHAPE: Group = &[&INLINE_WITH, &UNION_TO_DISTINCT, &MERGE_UNIONS, &REMOVE_NEEDLESS_DISTINCT];

const UNNEST: Group = &[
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

const PUSH_FILTERS: Group = &[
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

const INFER: Group = &[&INFER_TRANSITIVE_FILTER, &INFER_FILTER_FROM_OR];

const TIDY: Group = &[
    &PRUNE_PROJECT,
    &MERGE_PROJECTS,
    &REMOVE_PROJECT,
    &PRUNE_AGGREGATE,
    &PRUNE_UNION,
    &REMOVE_UNUSED_SUBQUERY,
];

const READ_LESS: Group = &[&PUSH_FILTER_INTO_SCAN, &PRUNE_SCAN_COLUMNS, &PRUNE_WITH];

impl Phase {
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.groups.iter().flat_map(|group| group.iter().copied())
    }
}

/// Every rule once, by family.
pub fn all_rules() -> Vec<&'static Rule> {
    let mut rules: Vec<&Rule> = Vec::new();
    for rule in PHASES.iter().flat_map(Phase::rules) {
        if rules.iter().all(|listed| listed.name != rule.name) {
            rules.push(rule);
        }
    }
    rules.sort_by_key(|rule| rule.family);
    rules
}
