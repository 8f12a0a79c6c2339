//! What is known of one query. It holds plans and figures, and neither tables nor rows.

use std::cell::{Cell, OnceCell, RefCell};

use planlab_optimizer::{Estimator, Profile};
use planlab_plan::{Arrange, Error, Plan, Result};
use planlab_protocol::{MajorFragment, MinorReport, QueryId, QueryProfile, QueryState, QuerySummary};

use crate::display::Script;
use crate::task::Clock;

/// Of a script's text. Its plans say the rest.
const MOST_SQL_BYTES: usize = 20_000;

pub(crate) struct Record {
    pub id: QueryId,
    pub(super) summary: RefCell<QuerySummary>,
    pub(super) plans: OnceCell<Plans>,
    reports: RefCell<Vec<MinorReport>>,
    /// The workers that have not yet said that their fragments have ended.
    awaited: Cell<usize>,
    clock: Clock,
}

pub(super) struct Plans {
    pub as_written: Plan,
    pub logical: Plan,
    /// With the values of any parameters.
    pub physical: Plan,
    pub profile: Profile,
}

impl Record {
    pub(super) fn new(id: QueryId, sql: &str, clock: Clock) -> Record {
        let sql = match (0..=MOST_SQL_BYTES).rev().find(|end| sql.is_char_boundary(*end)) {
            Some(end) if sql.len() > MOST_SQL_BYTES => format!("{}…", &sql[..end]),
            _ => sql.to_owned(),
        };
        let states = vec![(QueryState::Preparing, clock())];
        let summary =
            QuerySummary { id: id.clone(), sql, states, error: None, rows: None, workers: 0 }.into();
        Record {
            id,
            summary,
            plans: OnceCell::new(),
            reports: RefCell::default(),
            awaited: Cell::new(0),
            clock,
        }
    }

    pub fn summary(&self) -> QuerySummary {
        self.summary.borrow().clone()
    }

    pub fn state(&self) -> QueryState {
        self.summary.borrow().state()
    }

    /// What comes after the end is ignored, and any other move that Drill does not have is refused.
    pub(super) fn go(&self, next: QueryState) -> Result<()> {
        match self.state() {
            state if state.is_final() => {}
            state if state.may_become(next) => self.summary.borrow_mut().states.push((next, (self.clock)())),
            state => {
                return Err(Error::internal(format!(
                    "a query cannot go from {} to {}",
                    state.name(),
                    next.name()
                )));
            }
        }
        Ok(())
    }

    pub fn hear(&self, reports: Vec<MinorReport>) {
        self.reports.borrow_mut().extend(reports);
    }

    pub fn await_worker(&self) {
        self.awaited.update(|workers| workers + 1);
    }

    /// One of those that were awaited has stopped, or is gone.
    pub fn release_worker(&self, reports: Vec<MinorReport>) {
        self.hear(reports);
        self.awaited.update(|workers| workers - 1);
        self.settle_cancellation();
    }

    /// A query is canceled only once none of its fragments runs.
    pub(super) fn settle_cancellation(&self) {
        if self.awaited.get() == 0 && self.state() == QueryState::CancellationRequested {
            _ = self.go(QueryState::Canceled);
        }
    }

    /// As written, logical, physical and executable. None before it is planned, or if it is no query.
    pub fn stages(&self) -> Option<[String; 4]> {
        let Plans { as_written, logical, physical, .. } = self.plans.get()?;
        Some([as_written.to_string(), logical.to_string(), physical.to_string(), physical.to_executable()])
    }

    pub fn profile(&self) -> QueryProfile {
        let (plans, reports) = (self.plans.get(), self.reports.borrow());
        let mut minors: Vec<_> = reports.iter().map(|report| report.run.clone()).collect();
        minors.arrange_by_key(|run| (run.major, run.minor));
        let mut unplaced = Script::default();
        unplaced.lacks_query = true;
        QueryProfile {
            summary: self.summary(),
            stages: self.stages().map(Vec::from).unwrap_or_default(),
            plan: plans.map(|plans| unplaced.node(&plans.physical, &mut Estimator::new(plans.profile))),
            majors: plans.map(|plans| majors(&plans.physical)).unwrap_or_default(),
            minors,
            nodes: plans.map(|plans| planlab_exec::node_rows(&plans.physical, &reports)).unwrap_or_default(),
        }
    }
}

fn majors(plan: &Plan) -> Vec<MajorFragment> {
    let described = |(major, fragment): (usize, &planlab_plan::Fragment)| {
        // Below the root, number 0 is that of the sending end of the exchange.
        let operators = (usize::from(major > 0)..).zip(fragment.operators());
        MajorFragment {
            width: fragment.width as u32,
            exchange: fragment.exchange.map(|(node, _)| node.id().0),
            operators: operators
                .map(|(number, node)| (node.id().0, format!("{major:02}-{number:02}")))
                .collect(),
        }
    };
    plan.fragments().iter().enumerate().map(described).collect()
}
