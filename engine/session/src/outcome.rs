//! What is left of a statement once its handler has returned, and what comes of it.

use std::rc::Rc;

use planlab_plan::Result;
use planlab_protocol::QueryState;
use planlab_sql::statement::Explain;

use crate::change::{Changed, Pending};
use crate::lifecycle::Foreman;
use crate::task::Monitor;
use crate::{Rows, Traced};

/// What a statement came to.
pub enum Outcome {
    Rows(Rc<Rows>),
    /// It changed tables, as this says: "3 rows inserted into t".
    Changed(String),
    Done,
}

/// What is left to do for a statement once its handler has returned.
pub(crate) enum Handled<'a> {
    Ended(Outcome),
    /// A query, whose last step is still to be run.
    Planned(Box<Traced>),
    /// A query that is still to be run, for what its operators do.
    Analyzed(Box<Traced>, Explain),
    /// A change, which is still to be run and then committed.
    Pending(Box<Pending<'a>>),
}

impl Outcome {
    pub fn rows(self) -> Option<Rc<Rows>> {
        if let Outcome::Rows(rows) = self { Some(rows) } else { None }
    }
}

/// A statement that has run.
pub(crate) enum Done {
    Ended(Outcome),
    Uncommitted(Box<Changed>),
}

impl Handled<'_> {
    pub async fn run(self, foreman: Option<&Foreman>, monitor: &Monitor) -> Result<Done> {
        match (&self, foreman) {
            (Handled::Planned(traced), Some(foreman)) => foreman.planned(traced)?,
            (Handled::Analyzed(traced, explain), Some(foreman)) if !explain.is_logical => {
                foreman.planned(traced)?
            }
            (Handled::Analyzed(..) | Handled::Pending(_), Some(foreman)) => {
                foreman.hurry_to(QueryState::Running)?
            }
            _ => {}
        }
        Ok(Done::Ended(match self {
            Handled::Ended(outcome) => outcome,
            Handled::Planned(traced) => {
                Outcome::Rows(traced.run_under(foreman, traced.step_count() - 1, monitor).await?.rows)
            }
            Handled::Analyzed(traced, explain) => Outcome::Rows(
                traced.analyze(explain, foreman.filter(|_| !explain.is_logical), monitor).await?,
            ),
            Handled::Pending(change) => return Ok(Done::Uncommitted(change.run(monitor).await?.into())),
        }))
    }
}
