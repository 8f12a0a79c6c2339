//! A query's life: its states, its stages, and what each of its fragments did. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

use crate::{Fate, NodeRows, PlanNode};

/// 128 bits, written as a UUID is. Of two ids, the newer sorts first.
pub type QueryId = String;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum QueryState {
    Preparing,
    Planning,
    Enqueued,
    Starting,
    Running,
    CancellationRequested,
    Completed,
    Canceled,
    Failed,
}

impl QueryState {
    /// As Drill spells it.
    pub fn name(self) -> &'static str {
        [
            "PREPARING",
            "PLANNING",
            "ENQUEUED",
            "STARTING",
            "RUNNING",
            "CANCELLATION_REQUESTED",
            "COMPLETED",
            "CANCELED",
            "FAILED",
        ][self as usize]
    }

    pub fn is_final(self) -> bool {
        matches!(self, QueryState::Completed | QueryState::Canceled | QueryState::Failed)
    }

    pub fn may_become(self, next: QueryState) -> bool {
        use QueryState::*;
        match (self, next) {
            (CancellationRequested, _) => next == Canceled,
            (_, CancellationRequested | Failed) => !self.is_final(),
            (Preparing, Planning) | (Planning, Enqueued) | (Enqueued, Starting) => true,
            (Starting, Running | Completed) | (Running, Completed) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuerySummary {
    pub id: QueryId,
    /// A long one is cut short.
    pub sql: String,
    /// Each that it has been in, with the time at which that began. There is at least one.
    pub states: Vec<(QueryState, f64)>,
    pub error: Option<String>,
    /// Of its result.
    pub rows: Option<u64>,
    /// How many ran its fragments. 0 until it starts.
    pub workers: u32,
}

impl QuerySummary {
    pub fn state(&self) -> QueryState {
        self.states.last().map_or(QueryState::Preparing, |(state, _)| *state)
    }

    pub fn submitted_at(&self) -> f64 {
        self.states.first().map_or(0.0, |(_, at)| *at)
    }

    /// From its submission to its latest state.
    pub fn elapsed_ms(&self) -> f64 {
        self.states.last().map_or(0.0, |(_, at)| at - self.submitted_at())
    }

    /// None unless it has been in that state and left it.
    pub fn ms_in(&self, state: QueryState) -> Option<f64> {
        self.states.windows(2).find(|pair| pair[0].0 == state).map(|pair| pair[1].1 - pair[0].1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryProfile {
    pub summary: QuerySummary,
    /// As written, logical, physical and executable, as far as it has come. The last is JSON.
    pub stages: Vec<String>,
    /// The plan that runs.
    pub plan: Option<PlanNode>,
    /// By their numbers.
    pub majors: Vec<MajorFragment>,
    /// Those that have reported, by major and then by minor number.
    pub minors: Vec<MinorRun>,
    pub nodes: Vec<NodeRows>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MajorFragment {
    pub width: u32,
    /// The exchange through which it sends its rows. The root's has none.
    pub exchange: Option<u32>,
    /// Each with Drill's name for its place, such as "01-03".
    pub operators: Vec<(u32, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MinorRun {
    pub major: u32,
    pub minor: u32,
    pub worker: u32,
    pub state: FragmentState,
    /// None if no receiver ever asked for its rows.
    pub began_at: Option<f64>,
    pub ended_at: f64,
    /// The part of that time in which it worked, and did not wait for rows, for room or for its turn.
    pub busy_ms: f64,
    /// What its scans looked at and its exchanges received.
    pub rows_in: u64,
    /// Routing and packing the rows that it sent.
    pub sending_ms: f64,
    /// For each receiver.
    pub sent: Vec<Traffic>,
    pub operators: Vec<OperatorRun>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FragmentState {
    #[default]
    Running,
    Finished,
    /// It was stopped, or its rows were no longer wanted.
    Cancelled,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub rows: u64,
    /// 0 between two fragments on one worker, which hand batches over as they are.
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatorRun {
    /// What it did in this minor fragment alone.
    pub counted: NodeRows,
    /// Operators that were compiled together have all of their time on the first.
    pub ms: f64,
}

/// What a worker tells the Foreman of a minor fragment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MinorReport {
    pub run: MinorRun,
    /// The operators, of any fragment, that got fewer rows since one of its scans applied a join's filter.
    pub thinned: Vec<u32>,
    /// A scan, one of its files, and what became of the row groups of that file which this fragment had.
    pub files: Vec<(u32, u32, Fate)>,
}
