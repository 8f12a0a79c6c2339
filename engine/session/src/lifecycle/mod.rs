//! The life of a query: a Foreman takes it through Drill's states, and the history keeps its record.

mod foreman;
mod listing;
mod record;
mod submitted_plan;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

pub(crate) use foreman::Foreman;
pub(crate) use listing::QUERIES_TABLE;
use planlab_plan::key_layout::mix;
use planlab_plan::{Error, Result};
use planlab_protocol::{QueryId, QuerySummary};
pub(crate) use record::Record;

use crate::task::Clock;

const MOST_RECORDS: usize = 100;

/// The queries of a session, the newest first.
#[derive(Default)]
pub(crate) struct History {
    records: RefCell<VecDeque<Rc<Record>>>,
    /// In the latest id: microseconds since 1970.
    latest_moment: Cell<u64>,
}

impl History {
    pub fn submit(&self, sql: &str, clock: Clock) -> Foreman {
        let record = Rc::new(Record::new(self.next_id(clock()), sql, clock));
        let mut records = self.records.borrow_mut();
        records.push_front(record.clone());
        if records.len() > MOST_RECORDS
            && let Some(oldest) = records.iter().rposition(|own| own.state().is_final())
        {
            records.remove(oldest);
        }
        Foreman::of(record)
    }

    /// The high half counts down with time, as in Drill. The low half only scatters it.
    fn next_id(&self, now: f64) -> QueryId {
        let moment = ((now * 1000.0) as u64).max(self.latest_moment.get() + 1);
        self.latest_moment.set(moment);
        let mut digits = format!("{:016x}{:016x}", i64::MAX as u64 - moment, mix(now.to_bits(), moment));
        [20, 16, 12, 8].into_iter().for_each(|at| digits.insert(at, '-'));
        digits
    }

    pub fn summaries(&self) -> Vec<QuerySummary> {
        self.records.borrow().iter().map(|record| record.summary()).collect()
    }

    pub fn find(&self, query: &str) -> Result<Rc<Record>> {
        let found = self.records.borrow().iter().find(|record| record.id == query).cloned();
        found.ok_or_else(|| {
            Error::runtime(format!("there is no query {query} among the latest {MOST_RECORDS}"))
        })
    }
}
