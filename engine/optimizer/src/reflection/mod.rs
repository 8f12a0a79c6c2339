//! Reflections: answering a part of a query from stored rows. `docs/reflections.md` is the tour.
//!
//! The matching follows Goldstein and Larson, "Optimizing Queries Using Materialized Views" (2001).

mod advice;
mod alike;
mod assemble;
mod block;
mod facts;
mod fingerprint;
mod form;
mod layout;
mod likeness;
mod matching;
mod miss;
mod overlay;
mod points;
mod remainder;
mod rest;
mod roll_up;
mod site;
mod sketch;
mod source;
mod starflake;
mod substitute;
mod time_units;
mod upkeep;
mod walk;

use std::rc::Rc;
use std::sync::Arc;

pub use advice::{Candidate, candidates};
pub use fingerprint::fingerprint;
pub use form::{Normalized, obstacle};
pub(crate) use layout::share_read;
pub use matching::{Matching, Missed, Substitution};
pub use miss::Miss;
use planlab_plan::{Ids, Plan, TableDef, TableId};
pub use sketch::Use;
pub use starflake::{JoinDependency, JoinPair};
pub use upkeep::{Upkeep, upkeep};

use form::Form;

/// A reflection as the planner sees it: rows that are up to date, and the plan that gave them.
pub struct Materialized {
    pub table: Arc<TableDef>,
    /// Normalized, and with ids of its own.
    pub plan: Plan,
    base_tables: Vec<TableId>,
    forms: Vec<Form>,
    /// The stored columns that only number the buckets of another.
    buckets: Vec<usize>,
}

/// The reflections that one query may use, the smallest first.
#[derive(Clone, Default)]
pub struct Offers {
    pub all: Rc<[Rc<Materialized>]>,
    /// Those that are used wherever they match, whatever that costs.
    pub forced: Vec<TableId>,
}

impl Materialized {
    /// `table` has a column for each of the plan's, in order.
    pub fn new(
        normalized: Normalized,
        table: Arc<TableDef>,
        joins: &[JoinDependency],
        buckets: Vec<usize>,
    ) -> Materialized {
        let forms = normalized.forms(&table, joins);
        let base_tables = normalized.plan.scans().map(|scan| scan.table.id).collect();
        Materialized { table, plan: normalized.plan, base_tables, forms, buckets }
    }
}

/// Whether one of the offers can answer a part of a rewritten plan.
pub fn matches(plan: &Plan, offers: &Offers, mut ids: Ids) -> bool {
    !Matching::of(plan, offers, &mut ids).0.substitutions.is_empty()
}
