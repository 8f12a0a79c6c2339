//! One run of a plan, a turn at a time, and its result.

use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use planlab_plan::{Error, Method, NodeId, Op, Output, Plan, Result, TableId, Type, Value};
use planlab_protocol::{NodeRows, PipelineRun};
use planlab_storage::{Table, Vector};

use crate::Tactics;
use crate::batch::Batch;
use crate::compile::{Compiler, Demand};
use crate::join_filter::Route;
use crate::meter::{Account, Budget, Meter};
use crate::node::{Counts, Flow, Halt, Node};
use crate::op::sort::Sort;
use crate::pipeline::Journal;
use crate::sort::Order;

/// A query that is running. Drop it to cancel.
pub struct Execution {
    /// None once it has ended.
    task: Option<ResultTask>,
    meter: Rc<Meter>,
    counts: Vec<(NodeId, Rc<Counts>)>,
    rows_to_scan: u64,
    plan: Plan,
    journals: Vec<Rc<Journal>>,
    routes: Vec<Rc<Route>>,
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
        tactics: Tactics,
    ) -> Result<Execution> {
        let Op::Output(output) = plan.op() else {
            return Err(Error::internal("a plan's root must be Output"));
        };
        let mut compiler = Compiler::new(tables, tactics.join_filters);
        let meter = Rc::new(Meter::new(budget, tactics));
        let task = match (plan.method(), output.input.op()) {
            (Method::InOrder, Op::Sort(sort)) => {
                sorted_result(&mut compiler, plan, output, sort, meter.clone())?
            }
            _ => collected_result(&mut compiler, plan, output, meter.clone())?,
        };
        Ok(Execution {
            task: Some(task),
            meter,
            counts: compiler.counts,
            rows_to_scan: compiler.rows_to_scan,
            plan: plan.clone(),
            journals: compiler.journals,
            routes: compiler.routes,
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
        let is_thinned = |node: &NodeId, counts: &Counts| {
            counts.is_thinned.get() || self.routes.iter().any(|route| route.thinned(*node))
        };
        let report = |(node, counts): &(NodeId, Rc<Counts>)| NodeRows {
            node: node.0,
            rows: counts.rows.get(),
            runs: counts.runs.get(),
            is_partial: counts.is_partial.get() || counts.runs.get() == 0 || is_thinned(node, counts),
            is_thinned: is_thinned(node, counts),
            is_compiled: counts.is_compiled.get()
                || self.journals.iter().any(|journal| journal.grouped_for.get() == Some(*node)),
            sifted: counts.sifted.get(),
            scan: counts.scan.get(),
        };
        self.counts.iter().map(report).collect()
    }

    /// In the order in which they began. Their code is there only if [`Tactics::keeps_code`].
    pub fn pipelines(&self) -> Vec<PipelineRun> {
        let began = |at| self.journals.iter().find(|journal| journal.began.get() == Some(at));
        let others = self.journals.iter().filter(|journal| journal.began.get().is_none());
        let journals = (0..self.meter.begun.get()).filter_map(began).chain(others);
        journals.map(|journal| journal.report(&self.plan, self.meter.tactics.keeps_code)).collect()
    }
}

type ResultTask = Pin<Box<dyn Future<Output = Flow<ResultSet>>>>;

fn collected_result(
    compiler: &mut Compiler,
    plan: &Plan,
    output: &Output<Plan>,
    meter: Rc<Meter>,
) -> Result<ResultTask> {
    let root = compiler.node(plan, Demand { columns: &plan.op().reads(), all_rows: true })?;
    let shown = shown_columns(output, &root)?;
    let order = Order::new(if *plan.method() == Method::InOrder { &[] } else { &output.order }, &root)?;
    Ok(Box::pin(async move {
        let account = Account { meter: &meter, plan: &root.plan };
        let held = root.collect(account).await?;
        let order = if order.is_empty() { None } else { Some(order.sort(&held.rows, account).await?) };
        Ok(ResultSet::new(&held.rows, &shown, order))
    }))
}

/// A Sort right under the root hands over what it holds, so that the rows are not copied a second time.
fn sorted_result(
    compiler: &mut Compiler,
    plan: &Plan,
    output: &Output<Plan>,
    sort: &planlab_plan::Sort<Plan>,
    meter: Rc<Meter>,
) -> Result<ResultTask> {
    let nodes = [plan, &output.input].map(|node| (node.clone(), compiler.counts_for(node)));
    let columns = plan.op().reads().union(&output.input.op().reads());
    let sort = Sort::new(compiler, sort, Demand { columns: &columns, all_rows: true })?;
    let shown = shown_columns(output, &sort.input)?;
    Ok(Box::pin(async move {
        nodes.iter().for_each(|(_, counts)| counts.runs.set(1));
        let (held, order) = sort.sorted(Account { meter: &meter, plan: &nodes[1].0 }).await?;
        nodes.iter().for_each(|(_, counts)| counts.rows.set(order.len() as u64));
        Account { meter: &meter, plan: &nodes[0].0 }.charge(order.len())?;
        Ok(ResultSet::new(&held.rows, &shown, Some(order)))
    }))
}

/// Where the result's columns are among those of `source`.
fn shown_columns(output: &Output<Plan>, source: &Node) -> Result<Vec<(usize, Type)>> {
    output.columns.iter().map(|named| Ok((source.position(&named.column)?, named.column.ty()))).collect()
}

impl ResultSet {
    fn new(rows: &Batch, shown: &[(usize, Type)], order: Option<Vec<u32>>) -> ResultSet {
        let columns = shown.iter().map(|&(at, ty)| (rows.column(at).clone(), ty)).collect();
        ResultSet { columns, rows: rows.rows(), order }
    }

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
