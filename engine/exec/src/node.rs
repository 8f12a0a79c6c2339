//! The running form of a plan. An operator runs its inputs, and pushes batches into the sink that it is given.
//!
//! Operators are async only so that a query can be suspended anywhere, however deep in joins and
//! subqueries. Nothing on one worker runs concurrently.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use planlab_plan::{Column, Error, Plan, Result, Type};
use planlab_protocol::{Fate, ScanFigures};

use crate::batch::Batch;
use crate::collect::{Collector, Held};
use crate::expr::Parameter;
use crate::fragment::Inlet;
use crate::fused::GroupSink;
use crate::meter::{Account, Meter};
use crate::op::scan::Scan;
use crate::pipeline::{self, Journal, Stage};

/// The fixed work of passing on a batch, however small.
const BATCH_WORK: usize = 200;

/// Why a pipeline ends before its source does.
pub(crate) enum Halt {
    /// An operator further on wants no more rows. The one that said so catches this.
    Enough,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Failed(error)
    }
}

pub(crate) type Flow<T = ()> = std::result::Result<T, Halt>;
pub(crate) type Task<'a, T = ()> = Pin<Box<dyn Future<Output = Flow<T>> + 'a>>;

/// Undoes a [`Halt::Enough`] if it was the caller's own sink that raised it.
pub(crate) fn catch_enough(outcome: Flow, was_own: bool) -> Flow {
    match outcome {
        Err(Halt::Enough) if was_own => Ok(()),
        other => other,
    }
}

/// The rest of a pipeline. It never gets an empty batch.
pub(crate) trait Sink {
    fn push(&mut self, batch: Batch) -> Task<'_>;

    /// Lets generated code take the first rows of a scan's piece, and says how many it took. It tests the scan's
    /// conditions, and counts the scan's rows. Sieves are left out if they have been applied.
    fn offer<'a>(&'a mut self, _piece: &'a Batch, _is_sifted: bool) -> Task<'a, usize> {
        Box::pin(async { Ok(0) })
    }

    /// For an aggregate that can merge groups which generated code has made.
    fn as_groups(&mut self) -> Option<&mut dyn GroupSink> {
        None
    }
}

impl<F: AsyncFnMut(Batch) -> Flow> Sink for F {
    fn push(&mut self, batch: Batch) -> Task<'_> {
        Box::pin(self(batch))
    }
}

/// The source of a pipeline. It may run many times, so whatever belongs to one run lives in the task.
pub(crate) trait Operator {
    fn run<'a>(&'a self, out: Outlet<'a>) -> Task<'a>;

    fn as_scan(&self) -> Option<&Scan> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Counts {
    pub rows: Cell<u64>,
    pub runs: Cell<u64>,
    pub is_partial: Cell<bool>,
    /// Whether a scan skipped row groups for a join's filter.
    pub is_thinned: Cell<bool>,
    pub is_compiled: Cell<bool>,
    pub sifted: Cell<u64>,
    /// The rows that a scan looked at, or an exchange received.
    pub read: Cell<u64>,
    pub scan: Cell<Option<ScanFigures>>,
    /// Of a scan that shares its files with other minor fragments: what became of its part of each.
    pub files: RefCell<Vec<(usize, Fate)>>,
}

/// Where the rows of one operator leave it.
pub(crate) struct Port {
    pub plan: Plan,
    /// The columns of its batches.
    pub columns: Vec<Column>,
    /// Where those are among the operator's, if it has others that nothing reads.
    pub live: Option<Vec<usize>>,
    pub counts: Rc<Counts>,
}

/// A pipeline: a source, and the operators that its rows pass through without being held.
pub(crate) struct Node {
    /// Those of the last port.
    pub plan: Plan,
    pub columns: Vec<Column>,
    pub source: Box<dyn Operator>,
    pub stages: Vec<Stage>,
    /// The source's, and then one for each stage.
    pub ports: Vec<Port>,
    /// The exchanges in its source.
    pub inlets: Vec<Rc<Inlet>>,
    /// The columns that enclosing dependent joins supply.
    pub parameters: Vec<Parameter>,
    /// False where a limit or an EXISTS may stop it early.
    pub all_rows: bool,
    pub journal: Rc<Journal>,
}

impl Node {
    pub fn run<'a>(&'a self, meter: &'a Meter, sink: &'a mut dyn Sink) -> Task<'a> {
        Box::pin(pipeline::run(self, meter, sink))
    }

    /// Runs to the end, and holds all rows at the expense of `account`.
    pub async fn collect<'a>(&self, account: Account<'a>) -> Flow<Held<'a>> {
        let mut collector = Collector::new(self.types(), account);
        self.run(account.meter, &mut async |batch: Batch| Ok(collector.append(&batch)?)).await?;
        Ok(collector.finish()?)
    }

    /// Whether it is a scan without conditions and nothing more.
    pub fn only_passes_rows_on(&self) -> bool {
        self.plan.as_scan().is_some_and(|scan| scan.filter.is_empty())
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.columns.iter().map(Column::ty)
    }

    pub fn position(&self, column: &Column) -> Result<usize> {
        let position = self.columns.iter().position(|own| own == column);
        position.ok_or_else(|| Error::internal(format!("{} lacks {column}", self.plan.describe().title())))
    }
}

/// Where an operator's rows go. It counts them on the way.
pub(crate) struct Outlet<'a> {
    pub account: Account<'a>,
    port: &'a Port,
    sink: &'a mut dyn Sink,
}

impl Port {
    pub fn account<'a>(&'a self, meter: &'a Meter) -> Account<'a> {
        Account { meter, plan: &self.plan }
    }

    pub fn outlet<'a>(&'a self, meter: &'a Meter, sink: &'a mut dyn Sink) -> Outlet<'a> {
        Outlet { account: self.account(meter), port: self, sink }
    }

    pub fn count(&self, rows: usize, meter: &Meter) -> Result<()> {
        self.counts.rows.update(|before| before + rows as u64);
        self.account(meter).charge(rows)
    }
}

impl Outlet<'_> {
    pub fn counts(&self) -> &Counts {
        &self.port.counts
    }

    pub fn is_first_run(&self) -> bool {
        self.port.counts.runs.get() == 1
    }

    pub async fn emit(&mut self, batch: Batch) -> Flow {
        let rows = batch.rows();
        self.account.pause_after(BATCH_WORK + rows).await;
        if rows == 0 {
            return Ok(());
        }
        self.port.count(rows, self.account.meter)?;
        let batch = match &self.port.live {
            Some(live) => batch.project(live),
            None => batch,
        };
        self.sink.push(batch).await.inspect_err(|_| self.port.counts.is_partial.set(true))
    }

    /// See [`Sink::offer`].
    pub async fn offer(&mut self, piece: &Batch, is_sifted: bool) -> Flow<usize> {
        self.sink.offer(piece, is_sifted).await
    }

    /// Counts rows that a scan's conditions passed and a join's filter dropped.
    pub fn note_sifted(&self, rows: usize) -> Result<()> {
        self.port.counts.sifted.update(|before| before + rows as u64);
        self.port.count(rows, self.account.meter)
    }

    /// For rows of any number.
    pub async fn emit_all(&mut self, rows: &Batch) -> Flow {
        for (_, batch) in rows.chunks() {
            self.emit(batch).await?;
        }
        Ok(())
    }
}
