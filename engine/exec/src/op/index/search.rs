//! Binary search in a run of an index, for many values at once. All take each halving together, so that
//! their reads of memory overlap.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::{Comparison, Error, Expr, Result};
use planlab_storage::{IndexPart, Vector};

use crate::batch::Batch;
use crate::compile::Compiler;
use crate::expr::Program;
use crate::meter::Account;
use crate::sort::{compare_slots, orderable};

/// The work of one halving for one value.
const STEP_WORK: usize = 6;

/// A column of an index, as a condition sees it.
pub(crate) struct KeyColumn {
    position: usize,
    /// Gives the column the type of the values that it is compared with.
    widen: Program,
}

impl KeyColumn {
    pub fn new(compiler: &Compiler, position: usize, key: &Expr) -> Result<KeyColumn> {
        let column =
            key.unwidened().as_column().ok_or_else(|| Error::internal("an index's key is no column"))?;
        Ok(KeyColumn { position, widen: compiler.program(key, std::slice::from_ref(column))? })
    }

    /// Cuts each range down to the entries that compare so with its own row of `values`. The column must ascend
    /// in each range. NULL counts as the largest value.
    pub async fn narrow(
        &self,
        part: &IndexPart,
        ranges: &mut [Range<u32>],
        comparison: Comparison,
        values: &Vector,
        account: Account<'_>,
    ) -> Result<()> {
        let mut reservation = account.reservation();
        let values = orderable(values, self.widen.ty(), &mut reservation, account).await?;
        let search = Search { key: self, column: &part.keys()[self.position], values, account };
        let (less, equal, greater) = (Ordering::Less, Ordering::Equal, Ordering::Greater);
        let mut stride = u32::MAX;
        if !comparison.holds(less) {
            let starts = search
                .first_above(ranges, if comparison.holds(equal) { less } else { equal }, stride)
                .await?;
            ranges.iter_mut().zip(starts).for_each(|(range, start)| range.start = start);
            // An equality's entries are mostly few, so their end is looked for near their start.
            stride = 1;
        }
        if !comparison.holds(greater) {
            let ends = search
                .first_above(ranges, if comparison.holds(equal) { equal } else { less }, stride)
                .await?;
            ranges.iter_mut().zip(ends).for_each(|(range, end)| range.end = end);
        }
        Ok(())
    }
}

struct Search<'a> {
    key: &'a KeyColumn,
    column: &'a Vector,
    values: Vector,
    account: Account<'a>,
}

impl Search<'_> {
    /// For each range, its first entry whose comparison with the value is above `passed`, or else its end.
    /// The first step goes at most `stride` entries in, and each later one twice as far.
    async fn first_above(
        &self,
        ranges: &[Range<u32>],
        passed: Ordering,
        mut stride: u32,
    ) -> Result<Vec<u32>> {
        let mut ranges = ranges.to_vec();
        let mut open: Vec<usize> = (0..ranges.len()).collect();
        loop {
            open.retain(|&at| !ranges[at].is_empty());
            if open.is_empty() {
                return Ok(ranges.iter().map(|range| range.start).collect());
            }
            let middle = |range: &Range<u32>| range.start + ((range.end - range.start) / 2).min(stride - 1);
            let middles: Vec<u32> = open.iter().map(|&at| middle(&ranges[at])).collect();
            let keys = self.keys_at(&middles).await?;
            for (place, (&at, &middle)) in open.iter().zip(&middles).enumerate() {
                let is_passed = compare_slots(&keys, place, &self.values, at) <= passed;
                let Range { start, end } = ranges[at];
                let pick = |if_passed, if_not| std::hint::select_unpredictable(is_passed, if_passed, if_not);
                ranges[at] = pick(middle + 1, start)..pick(end, middle);
            }
            stride = stride.saturating_mul(2);
            self.account.pause_after(200 + STEP_WORK * open.len()).await;
        }
    }

    async fn keys_at(&self, entries: &[u32]) -> Result<Vector> {
        let (widen, account) = (&self.key.widen, self.account);
        let keys = widen.eval(&Batch::new([self.column.take(entries)], entries.len()), account)?;
        orderable(&keys, widen.ty(), &mut account.reservation(), account).await
    }
}
