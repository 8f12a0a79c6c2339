//! The last step of a trace as open/next/close iterators, which pull one row at a time and log all that they do.
//!
//! They are for teaching. No query is answered by them.

mod aggregate;
mod build;
mod cursor;
mod join;
mod log;
mod row;
mod sort;
mod streaming;

use std::cell::RefCell;

use planlab_plan::{Limit, Op, Output, OutputColumn, Plan, Result, Scan};
use planlab_protocol::{Iteration, IteratorKind};

use crate::Traced;
use crate::run::Allowance;
use crate::task::{Monitor, finish};
use build::{Builder, inputs_of, kind_of};
use cursor::Cursor;
use log::{Log, MOST_EVENTS};
use streaming::Supply;

impl Traced {
    pub fn iterate(&self) -> Iteration {
        finish(self.iterate_in_slices(&Monitor::default()))
    }

    pub(crate) async fn iterate_in_slices(&self, monitor: &Monitor) -> Iteration {
        let root = &self.runner.bound(self.plan(self.step_count() - 1));
        let (mut supplies, mut waiting) = (Vec::new(), vec![root]);
        while let Some(plan) = waiting.pop() {
            if matches!(kind_of(plan), IteratorKind::Scan | IteratorKind::IndexScan | IteratorKind::Whole) {
                supplies.push(self.supply(root, plan, monitor).await);
            }
            // The builder takes them from the end, and so meets the first input's first.
            waiting.extend(inputs_of(plan));
        }
        let log = RefCell::new(Log::default());
        let mut builder = Builder { log: &log, supplies, infos: Vec::new() };
        let outcome = drain(&mut builder.cursor(root));
        let Log { events, is_full, .. } = log.take();
        let failure = outcome.err().filter(|_| !is_full).map(|error| error.message);
        Iteration { iterators: builder.infos, events, is_cut_short: is_full, failure }
    }

    /// The rows of a leaf, from the executor. Each takes an event, so the log is full before they run out.
    async fn supply(&self, root: &Plan, leaf: &Plan, monitor: &Monitor) -> Supply {
        let (input, order) = match leaf.op() {
            Op::Scan(scan) if kind_of(leaf) == IteratorKind::Scan => {
                (leaf.with_op(Scan { filter: Vec::new(), ..scan.clone() }), Vec::new())
            }
            Op::Output(output) => (output.input.clone(), output.order.clone()),
            _ => (leaf.clone(), Vec::new()),
        };
        let mut ids = self.searched().map_or(self.ids(), |searched| searched.ids()).clone();
        let first =
            Limit { input, order: order.clone(), offset: 0, fetch: Some(MOST_EVENTS as u64), top_n: false };
        let columns = leaf.props().columns.iter();
        let columns =
            columns.map(|column| OutputColumn { name: String::new(), column: column.clone() }).collect();
        let whole = root.with_op(Output { input: ids.node(first, None), columns, order });
        Ok(self
            .runner
            .aside()
            .run(&whole, Allowance::Step, "Reading rows for the iterators", monitor)
            .await?
            .rows)
    }
}

fn drain(root: &mut Cursor) -> Result<()> {
    root.open()?;
    while root.next()?.is_some() {}
    root.close()
}
