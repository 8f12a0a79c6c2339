//! One run of a plan, a turn at a time, and its result.

use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use planlab_plan::{Error, NodeId, Op, Plan, Result, TableId, Type, Value};
use planlab_protocol::ScanFigures;
use planlab_storage::{Table, Vector};

use crate::compile::{Compiler, Demand};
use crate::meter::{Account, Budget, Meter};
use crate::node::{Counts, Flow, Halt, Node};
use crate::sort::Order;

/// A query that is running. Drop it to cancel.
pub struct Execution {
    /// None once it has ended.
    task: Option<Pin<Box<dyn Future<Output = Flow<ResultSet>>>>>,
    meter: Rc<Meter>,
    counts: Vec<(NodeId, Rc<Counts>)>,
    rows_to_scan: u64,
}

/// What one operator has done so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeRows {
    pub node: NodeId,
    /// Over all its runs.
    pub rows: u64,
    /// More than one only inside a dependent join, and none if its rows were never asked for.
    pub runs: u64,
    /// For a scan that has read a file or skipped a row group.
    pub scan: Option<ScanFigures>,
}

/// The rows of a query, in the order of its root's columns and sort keys.
#[derive(Clone, Debug)]
pub struct ResultSet {
    columns: Vec<(Vector, Type)>,
    rows: usize,
    order: Option<Vec<u32>>,
}

impl Execution {
    pub fn start(
        plan: &Plan,
        tables: &dyn Fn(TableId) -> Option<Arc<Table>>,
        budget: Budget,
    ) -> Result<Execution> {
        let Op::Output(output) = plan.op() else {
            return Err(Error::internal("a plan's root must be Output"));
        };
        let mut compiler = Compiler::new(tables);
        let root = compiler.node(plan, Demand { columns: &plan.op().reads(), all_rows: true })?;
        let shown = output.columns.iter().map(|named| root.position(&named.column)).collect::<Result<_>>()?;
        let order = Order::new(&output.order, &root)?;
        let meter = Rc::new(Meter::new(budget));
        let task = Box::pin(result_of(root, shown, order, meter.clone()));
        Ok(Execution {
            task: Some(task),
            meter,
            counts: compiler.counts,
            rows_to_scan: compiler.rows_to_scan,
        })
    }

    /// Works for a millisecond or a few, and gives the result once it is complete.
    pub fn advance(&mut self) -> Result<Option<ResultSet>> {
        let task = self.task.as_mut().ok_or_else(|| Error::internal("the query has already ended"))?;
        let Poll::Ready(outcome) = task.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
            return Ok(None);
        };
        self.task = None;
        outcome.map(Some).map_err(|halt| match halt {
            Halt::Failed(error) => error,
            Halt::Enough => Error::internal("the query was stopped by a limit that it does not have"),
        })
    }

    /// The rows that all operators have produced.
    pub fn rows_handled(&self) -> u64 {
        self.counts.iter().map(|(_, counts)| counts.rows.get()).sum()
    }

    /// The share of its tables' rows that the query is done with. None while that says nothing:
    /// before the first batch is through, and after the last.
    pub fn fraction(&self) -> Option<f64> {
        let scanned = self.meter.scanned.get();
        match self.task {
            None => Some(1.0),
            Some(_) => {
                (1..self.rows_to_scan).contains(&scanned).then(|| scanned as f64 / self.rows_to_scan as f64)
            }
        }
    }

    /// For every node of the plan.
    pub fn node_rows(&self) -> Vec<NodeRows> {
        let report = |(node, counts): &(NodeId, Rc<Counts>)| NodeRows {
            node: *node,
            rows: counts.rows.get(),
            runs: counts.runs.get(),
            scan: counts.scan.get(),
        };
        self.counts.iter().map(report).collect()
    }
}

async fn result_of(root: Node, shown: Vec<usize>, order: Order, meter: Rc<Meter>) -> Flow<ResultSet> {
    let account = Account { meter: &meter, plan: &root.plan };
    let held = root.collect(account).await?;
    let order = if order.is_empty() { None } else { Some(order.sort(&held.rows, account).await?) };
    let columns = shown.iter().map(|&at| (held.rows.column(at).clone(), root.columns[at].ty())).collect();
    Ok(ResultSet { columns, rows: held.rows.rows(), order })
}

impl ResultSet {
    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Panics unless `index` is less than [`ResultSet::len`].
    pub fn row(&self, index: usize) -> Vec<Value> {
        let row = self.order.as_ref().map_or(index, |order| order[index] as usize);
        self.columns.iter().map(|(vector, ty)| vector.value(row, *ty)).collect()
    }

    /// So many rows from `start` on, column by column. Panics unless there are that many.
    pub fn vectors(&self, start: usize, rows: usize) -> Vec<(Vector, Type)> {
        let part = |vector: &Vector| match &self.order {
            Some(order) => vector.take(&order[start..start + rows]),
            None => vector.slice(start, rows),
        };
        self.columns.iter().map(|(vector, ty)| (part(vector), *ty)).collect()
    }
}
