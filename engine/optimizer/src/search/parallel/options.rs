//! What steers the planning of fragments.

use planlab_plan::{Scan, TableDef, TableId};

use crate::Profile;

const DEFAULT_SLICE_TARGET: u64 = 100_000;
const SLICES_WORTH_HELPERS: u64 = 20;

#[derive(Clone)]
pub struct Parallelism {
    /// The most minor fragments of one major fragment.
    pub workers: u32,
    /// The rows that are worth a minor fragment.
    pub slice_target: u64,
    /// A side of a join with so many rows is not broadcast.
    pub broadcast_threshold: u64,
    pub broadcast_join: bool,
    pub multiphase_aggregation: bool,
    pub disable_exchanges: bool,
    /// The tables that any worker can read, each with the number of its row groups.
    pub shared_tables: Vec<(TableId, usize)>,
}

impl Default for Parallelism {
    fn default() -> Parallelism {
        Parallelism {
            workers: 1,
            slice_target: DEFAULT_SLICE_TARGET,
            broadcast_threshold: 10_000_000,
            broadcast_join: true,
            multiphase_aggregation: true,
            disable_exchanges: false,
            shared_tables: Vec::new(),
        }
    }
}

impl Parallelism {
    /// Whether work is spread wherever it can be, and cost only says how. To lower the slice target is to ask
    /// for that, and Drill never weighs a parallel plan against a serial one.
    pub(crate) fn is_insistent(&self, profile: Profile) -> bool {
        self.slice_target < DEFAULT_SLICE_TARGET || profile == Profile::Drill
    }

    pub(super) fn is_on(&self, profile: Profile) -> bool {
        let can_weigh = profile.cost_model().counts_time();
        self.workers > 1 && !self.disable_exchanges && (can_weigh || self.is_insistent(profile))
    }

    pub(super) fn fills_two_slices(&self, rows: f64) -> bool {
        rows > self.slice_target as f64
    }

    /// Whether a parallel plan shares out each scan of such a table.
    pub(super) fn is_long(&self, table: &TableDef) -> bool {
        table.rows / 2 >= self.slice_target
    }

    /// Whether decoding such a file repays calling on the helpers, whatever else the query does.
    pub fn repays_helpers(&self, table: &TableDef) -> bool {
        table.rows / SLICES_WORTH_HELPERS >= self.slice_target
    }

    /// Drill plans exchanges for any input, and removes the needless ones afterwards.
    pub(super) fn is_large(&self, rows: f64, profile: Profile) -> bool {
        self.fills_two_slices(rows) || profile == Profile::Drill
    }

    /// How many minor fragments can share the scan.
    pub(crate) fn parts_of(&self, scan: &Scan) -> usize {
        self.shared_tables.iter().find(|(id, _)| *id == scan.table.id).map_or(1, |(_, groups)| *groups)
    }
}
