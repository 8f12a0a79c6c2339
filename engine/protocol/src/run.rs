//! Running a step, and its result.

use serde::{Deserialize, Serialize};

use crate::ScanFigures;

/// Exact text, or none for NULL.
pub type Cell = Option<String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being done: "Running step 3", "Reading sales.csv".
    pub activity: String,
    /// The rows that all operators have produced so far.
    pub rows_handled: u64,
    /// From 0 to 1, where it is known.
    pub fraction: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub result: ResultInfo,
    pub nodes: Vec<NodeRows>,
    /// The sum of the rows that all operators produced.
    pub rows_handled: u64,
    pub elapsed_ms: f64,
    /// Present if it was asked for.
    pub check: Option<Check>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultInfo {
    pub id: u32,
    pub columns: Vec<ResultColumn>,
    pub rows: u64,
    /// The first rows, which save a small result from being asked for.
    pub first_rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultColumn {
    pub name: String,
    pub type_name: String,
    pub numeric: bool,
}

/// What one operator really produced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeRows {
    pub node: u32,
    /// Over all of its runs.
    pub rows: u64,
    /// More than 1 inside a dependent join, and 0 if it was never needed.
    pub runs: u64,
    /// It was stopped before its end, as by a LIMIT, only some of its rows were looked up, or a join's filter kept
    /// rows from it.
    pub is_partial: bool,
    /// Whether a join's filter is why.
    pub is_thinned: bool,
    /// Whether any of its rows went through generated code.
    pub is_compiled: bool,
    /// Those of a scan's `rows` that the filters of joins then dropped.
    pub sifted: u64,
    /// For a Scan that ran, of a Parquet table or one that had row groups to skip.
    pub scan: Option<ScanFigures>,
    /// For an exchange, what went from one worker to another.
    pub shipped_bytes: u64,
}

/// An estimate that is off by this factor stands out.
pub const BAD_FACTOR: f64 = 4.0;

impl NodeRows {
    /// Adds what the same operator did in another minor fragment.
    pub fn add(&mut self, other: &NodeRows) {
        self.rows += other.rows;
        self.runs = self.runs.max(other.runs);
        self.is_partial |= other.is_partial;
        self.is_thinned |= other.is_thinned;
        self.is_compiled |= other.is_compiled;
        self.sifted += other.sifted;
        self.scan = self.scan.into_iter().chain(other.scan).reduce(ScanFigures::plus);
    }

    /// None where the count says nothing, because the operator was not left to finish.
    pub fn per_run(self) -> Option<f64> {
        (self.runs > 0 && !self.is_partial).then(|| self.rows as f64 / self.runs as f64)
    }

    /// The larger of the estimate for one run and the count over the smaller, each taken as at least one row.
    pub fn q_error(self, estimated: f64) -> Option<f64> {
        let (estimated, counted) = (estimated.max(1.0), self.per_run()?.max(1.0));
        Some(estimated.max(counted) / estimated.min(counted))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Check {
    Compared(Compared),
    /// No earlier step ends within the step budget. The text says what stopped step 0.
    NoBaseline(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    /// Step 0, or, where that does not end within the step budget, an early step that does.
    pub baseline: u32,
    /// What stopped step 0, when it is not the baseline.
    pub why_not_first: Option<String>,
    pub baseline_rows_handled: u64,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// The same bag of rows, allowing for rounding in sums of floats.
    Same,
    /// The rows differ only as SQL allows: a LIMIT chose among ties, or the query calls `random()`.
    Undetermined(String),
    Differs {
        missing: u64,
        extra: u64,
    },
}
