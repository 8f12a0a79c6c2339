//! The programs of the profiles that are not the default, made of the standard program's groups.

use super::local::{self, PUSH_FILTERS, SIMPLIFY, TIDY};
use super::subqueries::{self, UNNEST, UNNEST_GENERALLY};
use super::{Group, OPTIONAL, OPTIONAL_LATE, PHASES, Phases, joins};
use crate::rules::columns::{PRUNE_SCAN_COLUMNS, READ_AS_STAR, TRIM_SCAN_FIELDS};
use crate::rules::filters::{
    EQUALITY_INTO_JOIN, FILTER_INTO_JOIN, KEEP_ONLY_EQUALITIES, PUSH_FILTER_INTO_SCAN,
};
use crate::rules::joins::{HOLD_LEFT_SIDE, ORDER_JOINS_GREEDILY, SWAP_JOIN_INPUTS};
use crate::rules::sets::UNION_TO_DISTINCT;
use crate::{Profile, Rule};

pub(in crate::program) struct Recipe {
    pub phases: Phases,
    /// Rules of those phases that it does without, each with those that take its place.
    pub replaced: &'static [(&'static Rule, Group)],
    /// The optional rules that it turns on.
    pub named: Group,
}

/// `filterable` says whether Calcite's tables take conditions in place of a list of columns.
pub(in crate::program) fn recipe(profile: Profile, filterable: bool) -> Recipe {
    let (phases, replaced, named): (Phases, &'static [(&Rule, Group)], Group) = match profile {
        Profile::Default => (PHASES, &[], &[]),
        Profile::Textbook => {
            (PHASES, &[(&ORDER_JOINS_GREEDILY, &[]), (&SWAP_JOIN_INPUTS, &[]), (&HOLD_LEFT_SIDE, &[])], &[])
        }
        Profile::Calcite if filterable => {
            (CALCITE, &[(&PRUNE_SCAN_COLUMNS, &[]), (&UNION_TO_DISTINCT, &[])], TRIM)
        }
        Profile::Calcite => (CALCITE, &[(&PUSH_FILTER_INTO_SCAN, &[]), (&UNION_TO_DISTINCT, &[])], TRIM),
        Profile::Drill => (
            DRILL,
            &[(&PUSH_FILTER_INTO_SCAN, &[]), (&FILTER_INTO_JOIN, EQUALITIES)],
            &[&EQUALITY_INTO_JOIN, &KEEP_ONLY_EQUALITIES, &READ_AS_STAR],
        ),
    };
    Recipe { phases, replaced, named }
}

/// Off by default: only a profile asks for them.
pub(super) const TRIM: Group = &[&TRIM_SCAN_FIELDS];
pub(super) const STAR: Group = &[&READ_AS_STAR];
pub(super) const EQUALITIES: Group = &[&EQUALITY_INTO_JOIN, &KEEP_ONLY_EQUALITIES];

/// It infers no filters, and does not reason from keys.
const CALCITE: Phases = &[
    ("Trim fields", &[TRIM]),
    ("Reduce expressions", &[SIMPLIFY, local::RESHAPE]),
    ("Remove subqueries", &[UNNEST]),
    ("Push filters down", &[SIMPLIFY, PUSH_FILTERS, UNNEST]),
    ("Decorrelate", &[UNNEST, UNNEST_GENERALLY]),
    ("Push filters down again", &[SIMPLIFY, PUSH_FILTERS]),
    ("Merge and remove projects", &[SIMPLIFY, TIDY, subqueries::TIDY, PUSH_FILTERS, UNNEST]),
    ("Optional rewrites", OPTIONAL),
    ("Push limits down", &[local::PUSH_LIMITS]),
    ("Push into scans", &[local::READ_LESS, TIDY, subqueries::TIDY]),
    ("Late optional rewrites", OPTIONAL_LATE),
];

const BASIC: &str = "Logical rules without permutation";
const PERMUTING: &str = "Logical rules with join permutation";
const PHYSICAL: &str = "Physical rules";

/// Drill's three rule sets. Each takes several passes, because some of its rules must wait for others.
const DRILL: Phases = &[
    (BASIC, &[SIMPLIFY, local::RESHAPE]),
    (BASIC, &[UNNEST]),
    (BASIC, &[SIMPLIFY, PUSH_FILTERS, UNNEST]),
    (BASIC, &[UNNEST, UNNEST_GENERALLY]),
    (BASIC, &[SIMPLIFY, PUSH_FILTERS]),
    (BASIC, &[SIMPLIFY, TIDY, subqueries::TIDY, PUSH_FILTERS, UNNEST]),
    (BASIC, OPTIONAL),
    (BASIC, &[local::READ_LESS, TIDY, subqueries::TIDY]),
    (BASIC, &[STAR]),
    (PERMUTING, &[joins::ORDER]),
    (PERMUTING, &[joins::PLACE, EQUALITIES]),
    (PHYSICAL, &[local::PUSH_LIMITS, local::PREPARE]),
    (PHYSICAL, OPTIONAL_LATE),
];
