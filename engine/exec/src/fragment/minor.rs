//! One minor fragment, from waiting for its receivers to its report.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use planlab_plan::{Error, NodeId, Result};
use planlab_protocol::{FragmentState, MinorReport, MinorRun, NodeRows, OperatorRun, Traffic};

use super::{Interest, Site, Wishes, send};
use crate::ResultSet;
use crate::compile::{Books, Compiler};
use crate::meter::Meter;
use crate::node::{Counts, Flow, Halt};
use crate::result;

/// Only the root's gives rows.
pub(crate) type MinorTask = Pin<Box<dyn Future<Output = Flow<Option<ResultSet>>>>>;

pub(crate) struct Minor {
    /// Without what the books and `sent` have.
    run: MinorRun,
    /// None until it begins, and once it has ended.
    task: Option<MinorTask>,
    /// The news that there was when it began to wait.
    waits_since: Option<u64>,
    pub books: Books,
    times: Vec<(NodeId, f64)>,
    sent: Rc<RefCell<Vec<Traffic>>>,
}

impl Minor {
    pub fn new(major: usize, minor: usize, worker: usize) -> Minor {
        let run = MinorRun {
            major: major as u32,
            minor: minor as u32,
            worker: worker as u32,
            ..MinorRun::default()
        };
        Minor {
            run,
            task: None,
            waits_since: None,
            books: Books::default(),
            times: Vec::new(),
            sent: Rc::default(),
        }
    }

    fn place(&self) -> (usize, usize) {
        (self.run.major as usize, self.run.minor as usize)
    }

    pub fn is_first(&self) -> bool {
        self.run.minor == 0
    }

    pub fn has_ended(&self) -> bool {
        self.run.state != FragmentState::Running
    }

    /// Whether a turn could get it any further.
    pub fn is_ready(&self, site: &Site) -> bool {
        !self.has_ended() && self.waits_since != Some(site.post.news.get())
    }

    pub fn begin(&mut self, site: &Site, meter: &Rc<Meter>) -> Result<()> {
        let (major, minor) = self.place();
        self.run.began_at = Some((meter.tactics.clock)());
        let mut compiler = Compiler::new(site, (major, minor), meter.tactics.join_filters);
        self.task = Some(match major {
            0 => result::compile(&mut compiler, &site.plan, meter.clone())?,
            _ => {
                let wishes = Wishes::of_all(&site.post.take_wishes(major, minor), &site.majors[major].top)?;
                send::compile(&mut compiler, wishes, self.sent.clone(), meter.clone())?
            }
        });
        self.books = compiler.books;
        Ok(())
    }

    /// Works until its turn is over or it has to wait. Gives the result if it is the root, and has ended.
    pub fn advance(&mut self, site: &Site, meter: &Rc<Meter>) -> Result<Option<ResultSet>> {
        let (major, minor) = self.place();
        self.waits_since = Some(site.post.news.get());
        match if major == 0 { Interest::Wanted } else { site.post.interest(major, minor) } {
            Interest::Unknown => return Ok(None),
            Interest::Unwanted => {
                self.end(FragmentState::Cancelled, site, meter);
                return Ok(None);
            }
            Interest::Wanted => {}
        }
        let start = meter.watch.start(std::mem::take(&mut self.times));
        let outcome = self.poll(site, meter);
        let (times, now) = meter.watch.stop();
        self.times = times;
        self.run.busy_ms += now - start;
        self.waits_since = site.post.has_waited.take().then(|| site.post.news.get());
        let Poll::Ready(outcome) = outcome else { return Ok(None) };
        self.end(if outcome.is_ok() { FragmentState::Finished } else { FragmentState::Failed }, site, meter);
        outcome.map_err(|halt| match halt {
            Halt::Failed(error) => error,
            Halt::Enough => Error::internal("the query was stopped by a limit that it does not have"),
        })
    }

    fn poll(&mut self, site: &Site, meter: &Rc<Meter>) -> Poll<Flow<Option<ResultSet>>> {
        if self.task.is_none() {
            self.begin(site, meter)?;
        }
        let context = &mut Context::from_waker(Waker::noop());
        self.task.as_mut().map_or(Poll::Pending, |task| task.as_mut().poll(context))
    }

    /// Frees what it holds, and lets the fragments below it go.
    pub fn end(&mut self, state: FragmentState, site: &Site, meter: &Meter) {
        let (major, minor) = self.place();
        (self.task, self.run.state, self.run.ended_at) = (None, state, (meter.tactics.clock)());
        for (below, _) in
            (0..).zip(&site.majors).filter(|(_, own)| own.exchange.as_ref().is_some_and(|to| to.1 == major))
        {
            site.post.close(below, minor);
        }
    }

    pub fn report(&self) -> MinorReport {
        let Books { counts, journals, routes, .. } = &self.books;
        let operator = |(node, counts): &(NodeId, Rc<Counts>)| OperatorRun {
            counted: NodeRows {
                node: node.0,
                rows: counts.rows.get(),
                runs: counts.runs.get(),
                is_partial: counts.is_partial.get() || counts.runs.get() == 0 || counts.is_thinned.get(),
                is_thinned: counts.is_thinned.get(),
                is_compiled: counts.is_compiled.get()
                    || journals.iter().any(|journal| journal.grouped_for.get() == Some(*node)),
                sifted: counts.sifted.get(),
                scan: counts.scan.get(),
                shipped_bytes: 0,
            },
            ms: self.times.iter().find(|(own, _)| own == node).map_or(0.0, |(_, ms)| *ms),
        };
        let files = counts.iter().flat_map(|(node, counts)| {
            Vec::from_iter(counts.files.borrow().iter().map(|(file, fate)| (node.0, *file as u32, *fate)))
        });
        MinorReport {
            run: MinorRun {
                rows_in: counts.iter().map(|(_, counts)| counts.read.get()).sum(),
                sending_ms: self
                    .times
                    .iter()
                    .filter(|(node, _)| counts.iter().all(|own| own.0 != *node))
                    .map(|own| own.1)
                    .sum(),
                sent: self.sent.borrow().clone(),
                operators: counts.iter().map(operator).collect(),
                ..self.run.clone()
            },
            thinned: routes.iter().flat_map(|route| route.thinned()).map(|node| node.0).collect(),
            files: files.collect(),
        }
    }
}
