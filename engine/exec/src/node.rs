//! The running form of a plan. An operator runs its inputs, and pushes batches into the sink that it is given.
//!
//! Operators are async only so that a query can be suspended anywhere, however deep in joins and
//! subqueries. Nothing runs concurrently.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;

use planlab_plan::{Column, Error, Plan, Result, Type};
use planlab_protocol::ScanFigures;

use crate::batch::Batch;
use crate::collect::{Collector, Held};
use crate::meter::{Account, Meter};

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
pub(crate) type Task<'a> = Pin<Box<dyn Future<Output = Flow> + 'a>>;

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
}

impl<F: AsyncFnMut(Batch) -> Flow> Sink for F {
    fn push(&mut self, batch: Batch) -> Task<'_> {
        Box::pin(self(batch))
    }
}

/// It may run many times, so whatever belongs to one run lives in the task.
pub(crate) trait Operator {
    fn run<'a>(&'a self, out: Outlet<'a>) -> Task<'a>;
}

#[derive(Default)]
pub(crate) struct Counts {
    pub rows: Cell<u64>,
    pub runs: Cell<u64>,
    pub is_partial: Cell<bool>,
    pub scan: Cell<Option<ScanFigures>>,
}

pub(crate) struct Node {
    pub plan: Plan,
    pub operator: Box<dyn Operator>,
    /// The columns of its batches.
    pub columns: Vec<Column>,
    /// Where those are among the operator's, if it has others that nothing reads.
    pub live: Option<Vec<usize>>,
    pub counts: Rc<Counts>,
}

impl Node {
    pub fn run<'a>(&'a self, meter: &'a Meter, sink: &'a mut dyn Sink) -> Task<'a> {
        self.counts.runs.update(|runs| runs + 1);
        self.operator.run(Outlet { account: Account { meter, plan: &self.plan }, node: self, sink })
    }

    /// Runs to the end, and holds all rows at the expense of `account`.
    pub async fn collect<'a>(&self, account: Account<'a>) -> Flow<Held<'a>> {
        let mut collector = Collector::new(self.types(), account);
        self.run(account.meter, &mut async |batch: Batch| Ok(collector.append(&batch)?)).await?;
        Ok(collector.finish()?)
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
    node: &'a Node,
    sink: &'a mut dyn Sink,
}

impl Outlet<'_> {
    pub fn counts(&self) -> &Counts {
        &self.node.counts
    }

    pub fn is_first_run(&self) -> bool {
        self.node.counts.runs.get() == 1
    }

    pub async fn emit(&mut self, batch: Batch) -> Flow {
        let rows = batch.rows();
        self.account.pause_after(BATCH_WORK + rows).await;
        if rows == 0 {
            return Ok(());
        }
        self.node.counts.rows.update(|before| before + rows as u64);
        self.account.charge(rows)?;
        let batch = match &self.node.live {
            Some(live) => batch.project(live),
            None => batch,
        };
        self.sink.push(batch).await.inspect_err(|_| self.node.counts.is_partial.set(true))
    }

    /// For rows of any number.
    pub async fn emit_all(&mut self, rows: &Batch) -> Flow {
        for (_, batch) in rows.chunks() {
            self.emit(batch).await?;
        }
        Ok(())
    }
}
