//! The index scan: it finds the ranges that its conditions allow, and fetches their rows in the index's order.

use std::ops::Range;

use planlab_plan::{self as plan, Comparison, Result, SeekBound, Type, Value};
use planlab_storage::{IndexPart, Vector};

use super::{Access, KeyColumn, Walk};
use crate::batch::BATCH_ROWS;
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::Program;
use crate::meter::Account;
use crate::node::{Operator, Outlet, Task};

/// Under a limit it fetches this many rows first, and twice as many each time after.
const FIRST_FETCH: usize = 16;
/// Each fetch may visit every piece of the table, so it takes several batches at a time.
const LARGEST_FETCH: usize = 8 * BATCH_ROWS;
/// The memory that must be free for each row of a fetch.
const ROOM_PER_ROW: u64 = 4096;

struct IndexScan {
    access: Access,
    /// In the order of the index's columns.
    bounds: Vec<Bound>,
    backward: bool,
    all_rows: bool,
}

struct Bound {
    key: KeyColumn,
    ty: Type,
    comparison: Comparison,
    values: Vec<Program>,
}

pub(crate) fn compile(
    compiler: &Compiler,
    scan: &plan::Scan,
    path: usize,
    backward: bool,
    demand: Demand,
) -> Result<Compiled> {
    let (access, columns) = Access::new(compiler, scan, path, demand.columns)?;
    let seek = scan.seek(path);
    let bound = |(at, SeekBound { key, comparison, values }): (usize, &SeekBound)| {
        let (ty, values) = (key.ty(), compiler.programs(values, &[])?);
        Ok(Bound {
            key: KeyColumn::new(compiler, at.min(seek.equal.len()), key)?,
            ty,
            comparison: *comparison,
            values,
        })
    };
    let bounds = seek.equal.iter().chain(&seek.range).enumerate().map(bound).collect::<Result<_>>()?;
    Ok((Box::new(IndexScan { access, bounds, backward, all_rows: demand.all_rows }), columns))
}

impl Operator for IndexScan {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let mut walk = Walk::new(&self.access, self.backward);
            for part in self.access.parts(account).await? {
                walk.add(part, self.ranges(part, account).await?);
            }
            let most =
                (account.room() / ROOM_PER_ROW).clamp(FIRST_FETCH as u64, LARGEST_FETCH as u64) as usize;
            let mut count = if self.all_rows { most } else { FIRST_FETCH };
            loop {
                let rows = walk.next(count, account).await?;
                if rows.is_empty() {
                    return Ok(());
                }
                let fetched = self.access.fetch(&rows, account).await?;
                if !out.is_first_run() {
                    account.charge(rows.len() - fetched.rows.rows())?;
                }
                out.emit_all(&fetched.rows).await?;
                count = most.min(2 * count);
            }
        })
    }
}

impl IndexScan {
    /// They ascend. Every condition is still tested on their rows.
    async fn ranges(&self, part: &IndexPart, account: Account<'_>) -> Result<Vec<Range<u32>>> {
        let mut ranges = Vec::from([part.entries()]);
        for bound in &self.bounds {
            // Whether a bound that fails is an error depends on the rows that reach its condition.
            let Some(values) = bound.values() else { break };
            ranges = bound.apply(part, &ranges, &values, account).await?;
        }
        Ok(ranges)
    }
}

impl Bound {
    /// Those that can match.
    fn values(&self) -> Option<Vector> {
        let mut values: Vec<Value> =
            self.values.iter().map(|value| value.scalar().ok()?).collect::<Option<_>>()?;
        values.retain(|value| !value.is_null() || self.comparison.is_null_safe());
        Some(Vector::from_values(&values, self.ty))
    }

    /// What is left of each range for each value.
    async fn apply(
        &self,
        part: &IndexPart,
        ranges: &[Range<u32>],
        values: &Vector,
        account: Account<'_>,
    ) -> Result<Vec<Range<u32>>> {
        let mut found = Vec::new();
        for ranges in ranges.chunks(BATCH_ROWS.div_ceil(values.len().max(1))) {
            let picks: Vec<u32> = ranges.iter().flat_map(|_| 0..values.len() as u32).collect();
            let mut cuts: Vec<_> = (0..picks.len()).map(|at| ranges[at / values.len()].clone()).collect();
            self.key.narrow(part, &mut cuts, self.comparison, &values.take(&picks), account).await?;
            if self.comparison.holds(std::cmp::Ordering::Greater) {
                let nulls = Vector::repeat(&Value::Null, self.ty, cuts.len());
                self.key.narrow(part, &mut cuts, Comparison::Less, &nulls, account).await?;
            }
            found
                .extend(cuts.iter().filter(|cut| !cut.is_empty()).map(|cut| (u64::from(cut.start), cut.end)));
        }
        // An IN list is in any order, and may repeat a value.
        found.sort_unstable();
        found.dedup();
        Ok(found.into_iter().map(|(start, end)| start as u32..end).collect())
    }
}
