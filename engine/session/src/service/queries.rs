//! The calls about queries by their ids: launching one, fetching its result, and the history.

use std::rc::Rc;

use planlab_plan::{Error, ErrorKind, Result};
use planlab_protocol::{Failure, QueryId, QueryState, Reply, Request};

use super::long_calls::LongCall;
use super::state::State;
use super::{Answer, unplaced};
use crate::Outcome;
use crate::display::Script;
use crate::lifecycle::Foreman;

/// Results that wait to be fetched. Each may be large.
const MOST_UNFETCHED: usize = 8;

pub(super) type Unfetched = (QueryId, std::result::Result<Outcome, Failure>);

impl State {
    /// The Foreman of the query that a long call plans or runs, if it does.
    pub(super) fn foreman_for(&mut self, request: &Request) -> Option<Foreman> {
        let submit = |sql: &str| self.session.history.submit(sql, self.session.clock);
        match request {
            Request::Submit { sql } | Request::Resubmit { sql } | Request::Launch { sql } => {
                Some(submit(sql))
            }
            Request::RunStep { trace, step, check } => {
                let latest =
                    self.latest(*trace).ok().filter(|own| *step as usize + 1 == own.traced.step_count())?;
                // To run it a second time is a new query, unless that is only to check its rows.
                latest.foreman.take().or_else(|| {
                    let foreman = (!check).then(|| submit(&latest.script.text))?;
                    foreman.planned(&latest.traced).ok().map(|()| foreman)
                })
            }
            _ => None,
        }
    }

    /// For one that has been planned, and that no call has asked to run yet.
    pub(super) fn cancel_enqueued(&self, query: &str) {
        if let Some(latest) = &self.latest {
            latest.foreman.borrow_mut().take_if(|foreman| foreman.id() == query);
        }
    }

    pub(super) fn reply_with(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Rows(rows) => Reply::Executed(Some(self.keep(rows))),
            Outcome::Changed(summary) => Reply::Changed(summary),
            Outcome::Done => Reply::Executed(None),
        }
    }
}

impl LongCall<'_> {
    /// Nobody waits for its answer, so what comes of the script is kept.
    pub(super) async fn launch(&self, sql: &str, foreman: &Foreman) -> Answer {
        let run = async {
            let last = self.run_all_but_last(sql, true, foreman).await?;
            self.execute_under(&last, Some(foreman)).await
        };
        let outcome = foreman.end(run.await).map_err(|error| Script::new(sql).failure(error));
        let unfetched = &mut self.state.borrow_mut().unfetched;
        unfetched.push_front((foreman.id().to_owned(), outcome));
        unfetched.truncate(MOST_UNFETCHED);
        Ok(Reply::Done)
    }

    /// Calls take turns, so a query that was launched before has ended by now.
    pub(super) fn results(&self, query: &str) -> Answer {
        let state = &mut *self.state.borrow_mut();
        match state
            .unfetched
            .iter()
            .position(|(own, _)| own == query)
            .and_then(|at| state.unfetched.remove(at))
        {
            Some((_, outcome)) => Ok(state.reply_with(outcome?)),
            None => {
                Err(unplaced(state.session.history.find(query).map_or_else(|error| error, why_no_results)))
            }
        }
    }
}

fn why_no_results(record: Rc<crate::lifecycle::Record>) -> Error {
    match record.state() {
        QueryState::CancellationRequested | QueryState::Canceled => {
            Error::new(ErrorKind::Canceled, "canceled")
        }
        _ => Error::runtime(format!("no result of query {} waits to be fetched; run it again", record.id)),
    }
}

pub(super) fn profile(state: &State, query: &str) -> Result<Reply> {
    Ok(Reply::Profile(state.session.history.find(query)?.profile().into()))
}
