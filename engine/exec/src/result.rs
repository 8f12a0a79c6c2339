//! The root of a plan, which holds the query's rows.

use std::rc::Rc;

use planlab_plan::{Error, Method, Op, Output, Plan, Result, Type, Value};
use planlab_storage::Vector;

use crate::batch::Batch;
use crate::compile::{Compiler, Demand};
use crate::fragment::MinorTask;
use crate::meter::{Account, Meter};
use crate::node::Node;
use crate::op::sort::Sort;
use crate::sort::Order;

/// The rows of a query, in the order of its root's columns and sort keys.
#[derive(Clone, Debug)]
pub struct ResultSet {
    columns: Vec<(Vector, Type)>,
    rows: usize,
    order: Option<Vec<u32>>,
}

pub(crate) fn compile(compiler: &mut Compiler, plan: &Plan, meter: Rc<Meter>) -> Result<MinorTask> {
    let Op::Output(output) = plan.op() else { return Err(Error::internal("a plan's root must be Output")) };
    match (plan.method(), output.input.op()) {
        (Method::InOrder, Op::Sort(sort)) => sorted_result(compiler, plan, output, sort, meter),
        _ => collected_result(compiler, plan, output, meter),
    }
}

fn collected_result(
    compiler: &mut Compiler,
    plan: &Plan,
    output: &Output<Plan>,
    meter: Rc<Meter>,
) -> Result<MinorTask> {
    let root = compiler.node(plan, Demand { columns: &plan.op().reads(), all_rows: true })?;
    let shown = shown_columns(output, &root)?;
    let order = Order::new(if *plan.method() == Method::InOrder { &[] } else { &output.order }, &root)?;
    Ok(Box::pin(async move {
        let account = Account { meter: &meter, plan: &root.plan };
        let held = root.collect(account).await?;
        let order = if order.is_empty() { None } else { Some(order.sort(&held.rows, account).await?) };
        Ok(Some(ResultSet::new(&held.rows, &shown, order)))
    }))
}

/// A Sort right under the root hands over what it holds, so that the rows are not copied a second time.
fn sorted_result(
    compiler: &mut Compiler,
    plan: &Plan,
    output: &Output<Plan>,
    sort: &planlab_plan::Sort<Plan>,
    meter: Rc<Meter>,
) -> Result<MinorTask> {
    let nodes = [plan, &output.input].map(|node| (node.clone(), compiler.counts_for(node)));
    let columns = plan.op().reads().union(&output.input.op().reads());
    let sort = Sort::new(compiler, sort, Demand { columns: &columns, all_rows: true })?;
    let shown = shown_columns(output, &sort.input)?;
    Ok(Box::pin(async move {
        nodes.iter().for_each(|(_, counts)| counts.runs.set(1));
        let (held, order) = sort.sorted(Account { meter: &meter, plan: &nodes[1].0 }).await?;
        nodes.iter().for_each(|(_, counts)| counts.rows.set(order.len() as u64));
        Account { meter: &meter, plan: &nodes[0].0 }.charge(order.len())?;
        Ok(Some(ResultSet::new(&held.rows, &shown, Some(order))))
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
