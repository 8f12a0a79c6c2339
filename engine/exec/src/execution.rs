//! One worker's part in a run of a plan, a turn at a time. A worker that is alone runs all of it.

use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Error, Plan, Result, TableId};
use planlab_protocol::{FragmentState, MinorReport, NodeRows, PipelineRun};
use planlab_storage::Table;

use crate::fragment::{self, Minor, Seat, Site};
use crate::meter::{Budget, Meter};
use crate::{ResultSet, Tactics};

/// A query that is running. Drop it to cancel.
pub struct Execution {
    /// By their major numbers, so that a receiver has its turn before its senders.
    minors: Vec<Minor>,
    site: Site,
    meter: Rc<Meter>,
    /// Until all fragments have ended.
    result: Option<ResultSet>,
    /// Of the minor fragments on other workers.
    heard: Vec<MinorReport>,
    rows_to_scan: u64,
    has_ended: bool,
}

impl Execution {
    pub fn start(
        plan: &Plan,
        tables: &dyn Fn(TableId) -> Option<Arc<Table>>,
        budget: Budget,
        tactics: Tactics,
    ) -> Result<Execution> {
        Execution::start_at(Seat::ALONE, plan, tables, budget, tactics)
    }

    /// Each worker has a budget of its own, and needs only the tables that its fragments scan.
    pub fn start_at(
        seat: Seat,
        plan: &Plan,
        tables: &dyn Fn(TableId) -> Option<Arc<Table>>,
        budget: Budget,
        tactics: Tactics,
    ) -> Result<Execution> {
        let (site, meter) = (Site::new(plan, tables, seat), Rc::new(Meter::new(budget, tactics)));
        let (mut minors, mut rows_to_scan) = (Vec::new(), 0);
        for (major, fragment) in plan.fragments().iter().enumerate() {
            let scans =
                fragment.operators().into_iter().filter_map(|node| site.table(node.as_scan()?.table.id));
            let rows: u64 = scans.map(|table| table.rows()).sum();
            for minor in (0..fragment.width).filter(|minor| seat.runs(*minor)) {
                minors.push(Minor::new(major, minor, seat.worker));
                rows_to_scan += rows / fragment.width as u64;
            }
        }
        if seat.runs(0) {
            minors[0].begin(&site, &meter)?;
        }
        Ok(Execution { minors, site, meter, result: None, heard: Vec::new(), rows_to_scan, has_ended: false })
    }

    /// Works for a millisecond or a few, or until there are letters that cannot wait. On the root's worker, it gives
    /// the result once all fragments have ended.
    pub fn advance(&mut self) -> Result<Option<ResultSet>> {
        if self.has_ended {
            return Err(Error::internal("the query has already ended"));
        }
        self.meter.begin_turn();
        let post = self.site.post.clone();
        while !self.meter.is_turn_over() && !self.is_waiting() && !post.is_urgent.get() {
            for minor in
                self.minors.iter_mut().filter(|minor| minor.is_ready(&self.site) && !post.is_urgent.get())
            {
                match minor.advance(&self.site, &self.meter) {
                    Ok(result) => self.result = self.result.take().or(result),
                    // The rows that it failed on were not needed.
                    Err(_) if self.result.is_some() => {}
                    Err(error) => {
                        self.stop();
                        return Err(error);
                    }
                }
            }
        }
        let all: usize = self.site.majors.iter().map(|major| major.width).sum();
        if self.is_done() && self.minors.len() + self.heard.len() == all {
            self.has_ended = true;
            return Ok(self.result.take());
        }
        match self.is_waiting() && self.site.post.seat.workers == 1 {
            true => Err(Error::internal("the fragments of the plan wait for each other")),
            false => Ok(None),
        }
    }

    /// Frees all that its fragments hold. Their reports are still there.
    pub fn stop(&mut self) {
        for minor in self.minors.iter_mut().filter(|minor| !minor.has_ended()) {
            minor.end(FragmentState::Cancelled, &self.site, &self.meter);
        }
        self.has_ended = true;
    }

    /// Whether nothing more can be done until a letter comes.
    pub fn is_waiting(&self) -> bool {
        !self.minors.iter().any(|minor| minor.is_ready(&self.site))
    }

    /// Whether all of this worker's fragments have ended.
    pub fn is_done(&self) -> bool {
        self.minors.iter().all(Minor::has_ended)
    }

    /// Whether the root has all of its rows, so that nothing which still runs matters.
    pub fn has_result(&self) -> bool {
        self.result.is_some()
    }

    /// Each with the worker that must get it. Those for one worker must arrive in this order.
    pub fn take_letters(&mut self) -> Vec<(usize, Vec<u8>)> {
        self.site.post.take_outgoing()
    }

    pub fn deliver(&mut self, letter: Vec<u8>) -> Result<()> {
        self.site.post.deliver(letter)
    }

    /// Takes those of another worker, whose fragments have all ended.
    pub fn hear(&mut self, reports: Vec<MinorReport>) {
        self.heard.extend(reports);
    }

    /// This worker's, and those that it has heard.
    pub fn reports(&self) -> Vec<MinorReport> {
        self.minors.iter().map(Minor::report).chain(self.heard.iter().cloned()).collect()
    }

    /// The rows that all operators have produced, as far as this worker knows.
    pub fn rows_handled(&self) -> u64 {
        let own =
            self.minors.iter().flat_map(|minor| &minor.books.counts).map(|(_, counts)| counts.rows.get());
        own.chain(self.heard.iter().flat_map(|own| &own.run.operators).map(|own| own.counted.rows)).sum()
    }

    /// The share of its part of the tables that this worker is done with. None while that says nothing:
    /// before the first batch is through, and after the last.
    pub fn fraction(&self) -> Option<f64> {
        let scanned = self.meter.scanned.get();
        match self.has_ended {
            true => Some(1.0),
            false => {
                (1..self.rows_to_scan).contains(&scanned).then(|| scanned as f64 / self.rows_to_scan as f64)
            }
        }
    }

    /// For every node of the plan.
    pub fn node_rows(&self) -> Vec<NodeRows> {
        fragment::node_rows(&self.site.plan, &self.reports())
    }

    /// Those of the first minor fragment of each major one, in the order in which they began. Their code is there
    /// only if [`Tactics::keeps_code`].
    pub fn pipelines(&self) -> Vec<PipelineRun> {
        let all =
            || self.minors.iter().filter(|minor| minor.is_first()).flat_map(|minor| &minor.books.journals);
        let began = |at| all().find(|journal| journal.began.get() == Some(at));
        let others = all().filter(|journal| journal.began.get().is_none());
        let journals = (0..self.meter.begun.get()).filter_map(began).chain(others);
        journals.map(|journal| journal.report(&self.site.plan, self.meter.tactics.keeps_code)).collect()
    }
}
