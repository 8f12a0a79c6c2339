//! The aggregates that have no flat state of their own.

use std::ops::Range;

use planlab_plan::{Accumulator, AggregateCall, Result, Value};
use planlab_storage::{Vector, VectorBuilder};

use super::measure::{ACCUMULATOR_WORK, Measure};
use crate::batch::Batch;
use crate::collect::Held;
use crate::meter::Account;

/// A reference accumulator for each group.
#[derive(Default)]
pub(super) struct Accumulators {
    groups: Vec<Accumulator>,
    heap_bytes: usize,
}

impl Accumulators {
    pub fn resize(&mut self, groups: usize, call: &AggregateCall) {
        self.groups.resize(groups, call.accumulator());
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.groups.as_slice()) + self.heap_bytes
    }

    pub fn add(&mut self, ids: &[u32], values: &Batch, measure: &Measure, account: Account) -> Result<()> {
        let (mut arguments, reserved) = (Vec::new(), self.heap_bytes);
        for (row, &id) in ids.iter().enumerate() {
            let group = &mut self.groups[id as usize];
            let before = group.memory();
            measure.arguments(values, row, &mut arguments);
            group.add(&arguments)?;
            self.heap_bytes = (self.heap_bytes + group.memory()).saturating_sub(before);
            account.check_room(2 * self.heap_bytes.saturating_sub(reserved) as u64)?;
        }
        account.work(ACCUMULATOR_WORK * ids.len() + self.heap_bytes.saturating_sub(reserved));
        Ok(())
    }

    pub fn results(&self, call: &AggregateCall, groups: Range<usize>) -> Result<Vector> {
        let mut results = VectorBuilder::new(call.ty);
        for group in &self.groups[groups] {
            results.push(&group.result()?);
        }
        Ok(results.finish())
    }
}

/// The values of all groups, for quantiles.
pub(super) struct Ranked<'a> {
    /// The value is its first column, and the group its last.
    pub held: Held<'a>,
    /// Its rows by group, and then by value.
    pub sorted: Vec<u32>,
}

impl Ranked<'_> {
    /// For the groups from `start` on, which have `counted` values.
    pub fn results(&self, call: &AggregateCall, start: usize, counted: &[i64]) -> Result<Vector> {
        let (values, ids) = (self.held.rows.column(0), self.held.rows.last_column());
        let mut first = self.sorted.partition_point(|&row| ids.integer(row as usize) < start as i128);
        let mut results = VectorBuilder::new(call.ty);
        for &count in counted {
            let nth = |place: usize| values.value(self.sorted[first + place] as usize, call.args[0].ty());
            results.push(&quantile(call, count as usize, &nth)?);
            first += count as usize;
        }
        Ok(results.finish())
    }
}

/// The result of a quantile over `count` values, of which `nth` gives each by its rank.
pub(crate) fn quantile(call: &AggregateCall, count: usize, nth: &dyn Fn(usize) -> Value) -> Result<Value> {
    call.quantile().filter(|_| count > 0).map_or(Ok(Value::Null), |quantile| quantile.of(count, nth))
}
