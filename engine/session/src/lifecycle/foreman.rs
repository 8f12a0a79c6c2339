//! The one who answers for a query from its submission to its end. To drop it is to cancel the query.

use std::rc::Rc;

use planlab_plan::{Error, ErrorKind, Result};
use planlab_protocol::QueryState::{self, *};

use super::Record;
use super::record::Plans;
use crate::{Outcome, Traced};

pub(crate) struct Foreman {
    pub record: Rc<Record>,
}

impl Foreman {
    pub(super) fn of(record: Rc<Record>) -> Foreman {
        Foreman { record }
    }

    pub fn id(&self) -> &str {
        &self.record.id
    }

    pub fn go(&self, next: QueryState) -> Result<()> {
        self.record.go(next)
    }

    /// Goes through the states on the way, for a statement that has nothing to do in them.
    pub fn hurry_to(&self, goal: QueryState) -> Result<()> {
        let way = [Planning, Enqueued, Starting, Running];
        let ahead = |next: &QueryState| (self.record.state() as u8 + 1..=goal as u8).contains(&(*next as u8));
        way.into_iter().filter(ahead).try_for_each(|next| self.go(next))
    }

    /// It now waits for its turn to run.
    pub fn planned(&self, traced: &Traced) -> Result<()> {
        self.record.plans.get_or_init(|| Plans {
            as_written: traced.plan(0).clone(),
            logical: traced.plan(traced.last_rewrite()).clone(),
            physical: traced.runner.bound(traced.plan(traced.step_count() - 1)),
            profile: traced.runner.options.planner.search.profile,
        });
        self.hurry_to(Enqueued)
    }

    pub fn start(&self, workers: usize) -> Result<()> {
        self.record.summary.borrow_mut().workers = workers as u32;
        self.hurry_to(Starting)
    }

    pub fn complete(&self, rows: Option<usize>) -> Result<()> {
        self.record.summary.borrow_mut().rows = rows.map(|rows| rows as u64);
        self.hurry_to(Starting)?;
        self.go(Completed)
    }

    /// Gives the error back.
    pub fn fail(&self, error: Error) -> Error {
        if error.kind != ErrorKind::Canceled && self.go(Failed).is_ok() {
            self.record.summary.borrow_mut().error.get_or_insert_with(|| error.message.clone());
        }
        error
    }

    pub fn end(&self, outcome: Result<Outcome>) -> Result<Outcome> {
        let outcome = outcome.map_err(|error| self.fail(error))?;
        self.complete(if let Outcome::Rows(rows) = &outcome { Some(rows.count()) } else { None })?;
        Ok(outcome)
    }
}

impl Drop for Foreman {
    fn drop(&mut self) {
        _ = self.go(CancellationRequested);
        self.record.settle_cancellation();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::History;

    fn states(record: &Record) -> Vec<QueryState> {
        record.summary().states.into_iter().map(|(state, _)| state).collect()
    }

    #[test]
    fn an_illegal_move_is_refused_and_changes_nothing() {
        let foreman = History::default().submit("SELECT 1", || 0.0);
        assert_eq!(foreman.go(Running).unwrap_err().message, "a query cannot go from PREPARING to RUNNING");
        foreman.hurry_to(Running).unwrap();
        assert_eq!(foreman.go(Planning).unwrap_err().message, "a query cannot go from RUNNING to PLANNING");
        assert!(foreman.go(Canceled).is_err());
        assert_eq!(states(&foreman.record), [Preparing, Planning, Enqueued, Starting, Running]);
    }

    #[test]
    fn what_comes_after_the_end_is_ignored() {
        let foreman = History::default().submit("SELECT 1", || 0.0);
        let record = foreman.record.clone();
        foreman.fail(Error::runtime("first"));
        foreman.fail(Error::runtime("second"));
        drop(foreman);
        assert_eq!(
            (states(&record), record.summary().error),
            (vec![Preparing, Failed], Some("first".into()))
        );
    }

    #[test]
    fn a_query_is_canceled_only_when_its_workers_have_stopped() {
        let foreman = History::default().submit("SELECT 1", || 0.0);
        let record = foreman.record.clone();
        record.await_worker();
        drop(foreman);
        assert_eq!(record.state(), CancellationRequested);
        record.release_worker(Vec::new());
        assert_eq!(record.state(), Canceled);
    }
}
