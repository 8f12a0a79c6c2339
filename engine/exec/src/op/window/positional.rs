//! The window functions that rank a row, or pick another row's value.

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Error, Positional, Result, Type, Value};
use planlab_storage::{Data, Vector};

use super::frame::{FRAME_WORK, Frames};
use super::layout::{Layout, Place};
use super::runs;
use crate::batch::Batch;
use crate::collect::{Collector, Held};
use crate::expr::Program;
use crate::meter::Account;

pub(super) struct PositionalCall {
    pub function: Positional,
    pub args: Vec<Program>,
    pub ignore_nulls: bool,
    pub ty: Type,
}

/// The rows whose values can be picked: all, or under IGNORE NULLS those that are listed.
struct Eligible(Option<Vec<u32>>);

/// What one row gets.
enum Pick {
    Row(usize),
    Default,
    Null,
}

impl PositionalCall {
    pub async fn compute<'a>(&self, frames: &Frames<'_>, account: Account<'a>) -> Result<Held<'a>> {
        if self.function.picks_a_value() {
            return self.picked(frames, account).await;
        }
        let layout = frames.layout;
        let mut results = Collector::new([self.ty], account);
        for rows in runs(layout.rows()) {
            let buckets = self.argument(0, layout, &rows, account)?;
            results.append(&Batch::new([self.ranks(layout, rows.clone(), buckets)?], rows.len()))?;
            account.pause_after(8 * rows.len()).await;
        }
        results.finish()
    }

    fn argument(
        &self,
        at: usize,
        layout: &Layout,
        rows: &Range<usize>,
        account: Account,
    ) -> Result<Option<Vector>> {
        self.args.get(at).map(|arg| arg.eval(&layout.batch(rows.clone()), account)).transpose()
    }

    fn ranks(&self, layout: &Layout, rows: Range<usize>, buckets: Option<Vector>) -> Result<Vector> {
        let mut integers = Vec::new();
        let mut shares = Vec::new();
        for (at, place) in rows.map(|row| layout.place(row)).enumerate() {
            let (first, size) = (place.partition.start, place.partition.len());
            match (self.function, &buckets) {
                (Positional::Rank, _) => integers.push((place.peers.start - first + 1) as i64),
                (Positional::DenseRank, _) => integers.push((place.group - place.groups.start + 1) as i64),
                (Positional::PercentRank, _) => {
                    shares.push((place.peers.start - first) as f64 / (size - 1).max(1) as f64);
                }
                (Positional::CumeDist, _) => shares.push((place.peers.end - first) as f64 / size as f64),
                (_, Some(buckets)) if buckets.is_null(at) => integers.push(0),
                (_, Some(buckets)) => {
                    let buckets = self.positive(buckets.integer(at), "number of buckets")?;
                    integers.push(bucket(place.row - first, size, buckets) as i64 + 1);
                }
                (_, None) => integers.push((place.row - first + 1) as i64),
            }
        }
        let data =
            if shares.is_empty() { Data::from_i64(integers.into()) } else { Data::Float(shares.into()) };
        Ok(Vector::new(data, buckets.and_then(|buckets| buckets.nulls().cloned())))
    }

    fn positive(&self, count: i128, what: &str) -> Result<usize> {
        if count > 0 {
            return Ok(count.try_into().unwrap_or(usize::MAX));
        }
        let name = self.function.name();
        Err(Error::runtime(format!("the {what} of {name} must be greater than zero, but is {count}")))
    }

    async fn picked<'a>(&self, frames: &Frames<'_>, account: Account<'a>) -> Result<Held<'a>> {
        let (layout, total) = (frames.layout, frames.layout.rows());
        // The values of all rows, then their defaults if there are any, then one NULL.
        let mut source = Collector::new([self.ty], account);
        for at in [0, 2].into_iter().filter(|&at| at < self.args.len()) {
            for rows in runs(total) {
                source.append(&Batch::new(self.argument(at, layout, &rows, account)?, rows.len()))?;
                account.pause_after(rows.len()).await;
            }
        }
        let null = source.rows();
        source.append(&Batch::new([Vector::repeat(&Value::Null, self.ty, 1)], 1))?;
        let source = source.finish()?;
        let mut reservation = account.reservation();
        let skipped = source.rows.column(0).nulls().filter(|_| self.ignore_nulls);
        reservation.resize(skipped.map_or(0, |_| 8 * total as u64))?;
        let present =
            |nulls: &NullBuffer| BooleanBuffer::slice(nulls.inner(), 0, total).set_indices_u32().collect();
        let eligible = Eligible(skipped.map(present));

        let mut results = Collector::new([self.ty], account);
        for rows in runs(total) {
            let counts = self.argument(1, layout, &rows, account)?;
            let mut picks = Vec::with_capacity(rows.len());
            for (at, row) in rows.clone().enumerate() {
                let pick = match &counts {
                    Some(counts) if counts.is_null(at) => Pick::Null,
                    _ => {
                        let count = counts.as_ref().map_or(1, |counts| counts.integer(at));
                        self.pick(count, &layout.place(row), frames, &eligible)?
                    }
                };
                picks.push(match pick {
                    Pick::Row(other) => other,
                    Pick::Default if self.args.len() > 2 => total + row,
                    Pick::Default | Pick::Null => null,
                } as u32);
            }
            results.append(&source.rows.take(picks))?;
            account.pause_after(FRAME_WORK * rows.len()).await;
        }
        results.finish()
    }

    /// `count` is the distance of `lag` and `lead`, or the place of `nth_value`.
    fn pick(&self, count: i128, place: &Place, frames: &Frames, eligible: &Eligible) -> Result<Pick> {
        let found = match self.function {
            Positional::Lag | Positional::Lead if count == 0 => Some(place.row),
            Positional::Lag | Positional::Lead => {
                let skipped = (count.unsigned_abs() - 1).try_into().unwrap_or(usize::MAX);
                let rank = match (self.function == Positional::Lead) == (count > 0) {
                    true => eligible.ranks(&(place.row + 1..place.partition.end)).nth(skipped),
                    false => eligible.ranks(&(place.partition.start..place.row)).nth_back(skipped),
                };
                rank.map(|rank| eligible.row(rank))
            }
            function => {
                let [before, own, after] = frames.of(place).map(|rows| eligible.ranks(&rows));
                let mut ranks = before.chain(own).chain(after);
                let rank = match function {
                    Positional::LastValue => ranks.next_back(),
                    _ => ranks.nth(self.positive(count, "place")? - 1),
                };
                rank.map(|rank| eligible.row(rank))
            }
        };
        Ok(found.map_or(Pick::Default, Pick::Row))
    }
}

impl Eligible {
    /// The numbers, among the eligible rows, of those that are in `rows`.
    fn ranks(&self, rows: &Range<usize>) -> Range<usize> {
        let Some(listed) = &self.0 else { return rows.clone() };
        let rank = |row: usize| listed.partition_point(|&own| (own as usize) < row);
        if rows.is_empty() { 0..0 } else { rank(rows.start)..rank(rows.end) }
    }

    fn row(&self, rank: usize) -> usize {
        self.0.as_ref().map_or(rank, |listed| listed[rank] as usize)
    }
}

/// The bucket of a row, both from 0. The first buckets take one row more where the rows do not divide evenly.
fn bucket(row: usize, rows: usize, buckets: usize) -> usize {
    let (size, larger) = (rows / buckets, rows % buckets);
    if row < larger * (size + 1) { row / (size + 1) } else { (row - larger) / size }
}
