//! The standard program: which rules run in which phase. A new rule is listed in one group, and nowhere else.

mod joins;
mod local;
mod profiles;
mod subqueries;

use local::{PUSH_FILTERS, SIMPLIFY, TIDY};
pub(super) use profiles::recipe;
use subqueries::{UNNEST, UNNEST_GENERALLY};

use crate::Rule;

/// At each node, its rules are tried in the order listed.
type Group = &'static [&'static Rule];

type Phases = &'static [(&'static str, &'static [Group])];

const PHASES: Phases = &[
    ("Simplify", &[SIMPLIFY, local::RESHAPE]),
    ("Unnest subqueries", &[UNNEST]),
    ("Push filters down", &[SIMPLIFY, PUSH_FILTERS, UNNEST]),
    ("Unnest the rest", &[UNNEST, UNNEST_GENERALLY]),
    ("Push filters down again", &[SIMPLIFY, PUSH_FILTERS]),
    // Nothing moves while filters are inferred, so that each rule still sees what it has added.
    ("Infer filters", &[local::INFER]),
    ("Push inferred filters down", &[SIMPLIFY, PUSH_FILTERS]),
    ("Tidy projections", &[SIMPLIFY, TIDY, subqueries::TIDY, PUSH_FILTERS, UNNEST]),
    ("Reason from keys", &[joins::USE_KEYS, SIMPLIFY, TIDY, PUSH_FILTERS]),
    ("Optional rewrites", OPTIONAL),
    ("Order joins", &[joins::ORDER]),
    ("Place semi joins", &[joins::PLACE]),
    ("Push limits down", &[local::PUSH_LIMITS]),
    ("Read less", &[local::READ_LESS, TIDY, subqueries::TIDY]),
    ("Late optional rewrites", OPTIONAL_LATE),
    ("Late optional rewrites", OF_PROFILES),
    ("Prepare to run", &[local::PREPARE, joins::PREPARE]),
];

const OPTIONAL: &[Group] = &[subqueries::OPTIONAL, joins::OPTIONAL, local::OPTIONAL];
const OPTIONAL_LATE: &[Group] = &[joins::OPTIONAL_LATE, local::OPTIONAL_LATE];
/// Apart from the others, since a profile that has them early on must not run them again.
const OF_PROFILES: &[Group] = &[profiles::TRIM, profiles::EQUALITIES, profiles::STAR];

/// The rules that pay only sometimes.
pub(super) fn optional_rules() -> impl Iterator<Item = &'static Rule> {
    OPTIONAL.iter().chain(OPTIONAL_LATE).chain(OF_PROFILES).flat_map(|group| group.iter().copied())
}
