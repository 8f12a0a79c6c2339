//! Window functions. The input is held and sorted, and each call then makes one column in that order.
//!
//! Below, a row's number is its place in that order.

mod aggregate;
mod frame;
mod layout;
mod numbering;
mod positional;
mod queue;
mod tree;

use std::ops::Range;

use planlab_plan::{self as plan, Frame, Plan, Result, SortKey, WindowFunction};

use super::aggregate::Measure;
use crate::batch::{BATCH_ROWS, Batch};
use crate::collect::Held;
use crate::compile::{Compiled, Compiler, Demand};
use crate::meter::Account;
use crate::node::{Node, Operator, Outlet, Task};
use crate::sort::Order;
use frame::Frames;
use layout::Layout;
use positional::PositionalCall;

struct Window {
    input: Node,
    /// By the columns of the partition, and then by those of the order.
    order: Order,
    partition_keys: usize,
    calls: Vec<(Call, Frame)>,
}

enum Call {
    Aggregate(Measure),
    Positional(PositionalCall),
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    window: &plan::Window<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    if numbering::suits(window) {
        return numbering::compile(compiler, window, demand);
    }
    let input = compiler.node(&window.input, demand.in_full())?;
    let ascending =
        |column: &plan::Column| SortKey { column: column.clone(), descending: false, nulls_first: false };
    let keys: Vec<SortKey> = window.partition.iter().map(ascending).chain(window.order.clone()).collect();
    let order = Order::new(&keys, &input)?;
    let (mut calls, mut columns) = (Vec::new(), input.columns.clone());
    for (column, call) in &window.calls {
        let compiled = match &call.function {
            WindowFunction::Aggregate(call) => {
                Call::Aggregate(Measure::compile(compiler, call, &input.columns)?)
            }
            WindowFunction::Positional { function, args, ignore_nulls, ty } => {
                Call::Positional(PositionalCall {
                    function: *function,
                    args: compiler.programs(args, &input.columns)?,
                    ignore_nulls: *ignore_nulls,
                    ty: *ty,
                })
            }
        };
        calls.push((compiled, call.frame.clone()));
        columns.push(column.clone());
    }
    Ok((Box::new(Window { input, order, partition_keys: window.partition.len(), calls }), columns))
}

impl Operator for Window {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let held = self.input.collect(account).await?;
            let layout = Layout::new(&held.rows, &self.order, self.partition_keys, account).await?;
            let mut columns = Vec::with_capacity(self.calls.len());
            for (call, frame) in &self.calls {
                let frames = Frames::new(&layout, frame);
                columns.push(call.compute(&frames, account).await.map_err(|error| account.locate(error))?);
            }
            for rows in runs(layout.rows()) {
                let results =
                    columns.iter().map(|column| column.rows.column(0).slice(rows.start, rows.len()));
                out.emit(layout.batch(rows.clone()).beside(Batch::new(results, rows.len()))).await?;
            }
            Ok(())
        })
    }
}

impl Call {
    /// Gives one column.
    async fn compute<'a>(&'a self, frames: &Frames<'_>, account: Account<'a>) -> Result<Held<'a>> {
        match self {
            Call::Aggregate(measure) => aggregate::compute(measure, frames, account).await,
            Call::Positional(call) => call.compute(frames, account).await,
        }
    }
}

/// Cuts this many rows into batches.
fn runs(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BATCH_ROWS).map(move |start| start..rows.min(start + BATCH_ROWS))
}
