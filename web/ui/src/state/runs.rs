//! Running a step, and comparing its rows with step 0's.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Check, Experiment, Failure, FailureKind, Finding, NodeRows, ResultInfo, Situation};

use super::App;
use crate::engine::Lane;

/// Only a query this quick and this small is run again unasked, as for a check.
const CHEAP_MILLISECONDS: f64 = 400.0;
const CHEAP_ROWS: u64 = 200_000;

/// What the results pane holds.
#[derive(Clone, Default)]
pub enum Output {
    #[default]
    Empty,
    Note(String),
    Rows {
        result: Arc<ResultInfo>,
        /// The step that gave them, unless a statement did.
        step: Option<u32>,
        /// The operator that gave them, if they are not the query's: "Filter in step 3".
        operator: Option<String>,
        /// The worker that holds the rest of them.
        generation: u32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepRun {
    Ran(Ran),
    /// The step needs more than its budget. The text says of what.
    OverBudget(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ran {
    pub rows: u64,
    pub nodes: Arc<[NodeRows]>,
    pub rows_handled: u64,
    pub elapsed_ms: f64,
    pub check: Checking,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Checking {
    NotAsked,
    AtWork,
    Done(Check),
    Failed(String),
}

impl Ran {
    pub fn is_cheap(&self) -> bool {
        self.elapsed_ms < CHEAP_MILLISECONDS && self.rows < CHEAP_ROWS
    }
}

impl App {
    pub fn run_step(self, index: u32) {
        let Some(script) = self.traced_script() else { return };
        self.begin(script, self.execute(index, true));
    }

    pub fn ran(self, index: u32) -> Option<Ran> {
        match self.runs.read().get(&index)? {
            StepRun::Ran(ran) => Some(ran.clone()),
            StepRun::OverBudget(_) => None,
        }
    }

    /// The rows that a step really handled, if it was run, by itself or as the baseline of a check.
    pub fn rows_handled(self, index: u32) -> Option<u64> {
        let as_baseline = |run: &StepRun| match run {
            StepRun::Ran(Ran { check: Checking::Done(Check::Compared(compared)), .. }) => {
                (compared.baseline == index).then_some(compared.baseline_rows_handled)
            }
            _ => None,
        };
        self.ran(index)
            .map(|ran| ran.rows_handled)
            .or_else(|| Some(self.workload.effort(index)?.rows_handled))
            .or_else(|| self.runs.read().values().find_map(as_baseline))
    }

    /// Compares a step that has run with step 0, in the background.
    pub fn check(self, index: u32) {
        spawn_local(async move {
            let Ok(trace) = self.trace_id().await else { return };
            self.set_check(index, Checking::AtWork);
            let checking = match self.engine.run_step(trace, index, true).await {
                Ok(run) => run.check.map_or(Checking::NotAsked, Checking::Done),
                Err(Failure { kind: FailureKind::Canceled, .. }) => Checking::NotAsked,
                Err(failure) => Checking::Failed(failure.message),
            };
            self.set_check(index, checking);
        });
    }

    pub(super) async fn execute(self, index: u32, always_check: bool) -> Result<(), Failure> {
        let trace = self.trace_id().await?;
        let run = match self.engine.run_step(trace, index, false).await {
            Ok(run) => run,
            Err(Failure { kind: FailureKind::Limit, message, .. }) if Some(index) != self.last_step() => {
                self.runs.write().insert(index, StepRun::OverBudget(message));
                return Ok(());
            }
            Err(failure) => return Err(failure),
        };
        let (rows, rows_handled, elapsed_ms) = (run.result.rows, run.rows_handled, run.elapsed_ms);
        let ran = Ran { rows, nodes: run.nodes.into(), rows_handled, elapsed_ms, check: Checking::NotAsked };
        let is_checked = index > 0 && (always_check || ran.is_cheap());
        self.runs.write().insert(index, StepRun::Ran(ran));
        self.show_rows(run.result, Some(index), None);
        if is_checked {
            self.check(index);
        }
        Ok(())
    }

    pub(super) fn show_statement(self, result: Option<ResultInfo>) {
        match result {
            Some(result) => self.show_rows(result, None, None),
            None => self.output.set(Output::Note("Done. The statement has no rows.".to_owned())),
        }
    }

    /// `operator` names it for the results pane.
    pub fn show_rows_of(self, situation: Situation, node: u32, operator: String) {
        let Some(script) = self.traced_script() else { return };
        self.begin(script, async move {
            let found = self.engine.find(
                Lane::Query,
                self.trace_id().await?,
                Experiment::NodeRows { situation, node },
            );
            if let Finding::NodeRows(result) = found.await? {
                self.look.presents_rows.set(true);
                self.show_rows(result, None, Some(operator));
            }
            Ok(())
        });
    }

    fn show_rows(self, result: ResultInfo, step: Option<u32>, operator: Option<String>) {
        self.panes.results.open.set(true);
        self.output.set(Output::Rows {
            result: result.into(),
            step,
            operator,
            generation: self.engine.generation(),
        });
    }

    fn set_check(self, index: u32, checking: Checking) {
        if let Some(StepRun::Ran(ran)) = self.runs.write().get_mut(&index) {
            ran.check = checking;
        }
    }
}
