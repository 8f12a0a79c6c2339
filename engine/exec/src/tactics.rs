//! The choices that are left once a plan is fixed. None of them changes its rows.

use planlab_protocol::ExecMode;

/// With fewer rows, compiling takes longer than it saves.
const ROWS_WORTH_COMPILING: u64 = 50_000;
/// A smaller table is read whole in about a millisecond, so its operators may as well be counted in full.
const ROWS_WORTH_SIFTING: u64 = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Tactics {
    pub mode: ExecMode,
    pub join_filters: JoinFilters,
    /// Whether generated code is kept for showing, with the reasons where there is none.
    pub keeps_code: bool,
    /// In milliseconds. It only times the code.
    pub clock: fn() -> f64,
}

/// Which scans are filtered by the keys that joins hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JoinFilters {
    Off,
    /// Those of large tables.
    #[default]
    Auto,
    Always,
}

impl Tactics {
    /// Why a pipeline with so many rows is not compiled.
    pub(crate) fn objection(self, rows: u64) -> Option<&'static str> {
        match self.mode {
            ExecMode::Interpreted => Some("exec.mode is 'interpreted'."),
            ExecMode::Compiled => None,
            ExecMode::Auto if !planlab_runtime::RUNS_NATIVELY => {
                Some("Outside a browser the kernels are faster.")
            }
            ExecMode::Auto => {
                (rows < ROWS_WORTH_COMPILING).then_some("It has too few rows to repay compiling.")
            }
        }
    }
}

impl JoinFilters {
    pub const ALL: [JoinFilters; 3] = [Self::Off, Self::Auto, Self::Always];

    pub(crate) fn apply_to(self, table_rows: u64) -> bool {
        self == JoinFilters::Always || (self == JoinFilters::Auto && table_rows >= ROWS_WORTH_SIFTING)
    }
}
