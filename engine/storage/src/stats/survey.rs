//! The bounds, NULLs and distinct count of a column, kept up as its rows pass by.

use planlab_plan::key_layout::mix;
use planlab_plan::{ColumnStats, Source, Sources, Type, Value};

use super::distinct::Sketch;
use crate::vector::hash_bytes;
use crate::{Data, Vector};

/// Sees a column piece by piece.
#[derive(Clone, Default)]
pub(crate) struct Survey {
    stats: ColumnStats,
    present: u64,
    nulls: u64,
    distinct: Sketch,
    is_unordered: bool,
}

impl Survey {
    /// Counts up to this many distinct values exactly.
    pub fn keeping(hashes: usize) -> Survey {
        Survey { distinct: Sketch::keeping(hashes), ..Survey::default() }
    }

    /// The distinct values so far. Those of further rows are counted anew.
    pub(super) fn take_sketch(&mut self) -> Sketch {
        std::mem::take(&mut self.distinct)
    }

    pub fn margin(&self) -> f64 {
        self.distinct.margin()
    }

    pub fn add(&mut self, vector: &Vector, ty: Type) {
        let nulls = vector.nulls().map_or(0, |nulls| nulls.null_count());
        self.nulls += nulls as u64;
        self.present += (vector.len() - nulls) as u64;
        let extremes = match vector.data() {
            _ if ty == Type::Interval => self.add_others(vector, ty),
            Data::Int32(values, _) => self.add_numbers(vector, values, i64::from, |n| n as u64),
            Data::Int64(values, _) => self.add_numbers(vector, values, |n| n, |n| n as u64),
            Data::Float(values) => self.add_numbers(vector, values, float_rank, |x| (x + 0.0).to_bits()),
            Data::Int128(_) | Data::Text(..) => self.add_others(vector, ty),
        };
        let [min, max] = extremes.map(|row| row.map(|row| vector.value(row, ty)));
        let steps_back =
            self.stats.max.as_ref().zip(min.as_ref()).is_some_and(|(max, next)| next.compare(max).is_lt());
        self.is_unordered = self.is_unordered || steps_back || !ascends(vector);
        widen(&mut self.stats, min, max);
    }

    /// Gives the rows of the least and the greatest value. `word` is what a value's hash is made of.
    fn add_numbers<T: Copy>(
        &mut self,
        vector: &Vector,
        values: &[T],
        rank: impl Fn(T) -> i64,
        word: impl Fn(T) -> u64,
    ) -> [Option<usize>; 2] {
        let Some(first) = (0..values.len()).find(|&row| !vector.is_null(row)) else { return [None, None] };
        let [mut least, mut greatest] = [(rank(values[first]), first); 2];
        // Hashes that were added just now, which saves most look-ups in a column of few values.
        let mut recent = [0; 256];
        for (row, &value) in values.iter().enumerate().filter(|(row, _)| !vector.is_null(*row)) {
            let (rank, hash) = (rank(value), mix(1, word(value)));
            if rank < least.0 {
                least = (rank, row);
            } else if rank > greatest.0 {
                greatest = (rank, row);
            }
            if self.distinct.keeps(hash)
                && std::mem::replace(&mut recent[(hash >> 32) as u8 as usize], !hash) != !hash
            {
                self.distinct.add(hash);
            }
        }
        [Some(least.1), Some(greatest.1)]
    }

    fn add_others(&mut self, vector: &Vector, ty: Type) -> [Option<usize>; 2] {
        let rows = distinct_slots(vector);
        rows.iter().for_each(|&row| self.distinct.add(hash(vector, row)));
        let order = |a: &usize, b: &usize| match vector.data() {
            Data::Text(..) => vector.bytes(*a).cmp(vector.bytes(*b)),
            _ if ty == Type::Interval => vector.value(*a, ty).compare(&vector.value(*b, ty)),
            _ => vector.integer(*a).cmp(&vector.integer(*b)),
        };
        [rows.iter().copied().min_by(order), rows.iter().copied().max_by(order)]
    }

    pub fn stats(&self) -> ColumnStats {
        let distinct = self.distinct.estimate().min(self.present);
        let counted_by = if self.distinct.is_exact() { Source::AllRows } else { Source::Sketch };
        let sources = Sources { distinct: counted_by, ..Sources::all(Source::AllRows) };
        let is_ascending = !self.is_unordered;
        ColumnStats {
            distinct: Some(distinct),
            nulls: Some(self.nulls),
            is_ascending,
            sources,
            ..self.stats.clone()
        }
    }

    /// Of these rows together with a `share` of the rows of a file.
    pub fn stats_with(&self, file: &ColumnStats, share: f64) -> ColumnStats {
        let (own, mut stats) = (self.stats(), file.clone());
        // The bounds of a few added rows say nothing of a file that gives none.
        widen(&mut stats, own.min.filter(|_| file.min.is_some()), own.max.filter(|_| file.max.is_some()));
        stats.distinct = file.distinct.map(|distinct| distinct.max(own.distinct.unwrap_or(0)));
        stats.nulls = file.nulls.map(|nulls| (nulls as f64 * share).round() as u64 + self.nulls);
        stats
    }
}

/// Makes the least and the greatest value cover these too.
pub(crate) fn widen(stats: &mut ColumnStats, min: Option<Value>, max: Option<Value>) {
    stats.min = stats.min.take().into_iter().chain(min).min_by(Value::compare);
    stats.max = stats.max.take().into_iter().chain(max).max_by(Value::compare);
}

fn ascends(vector: &Vector) -> bool {
    let rows = 0..vector.len();
    vector.nulls().is_none()
        && match vector.data() {
            Data::Float(values) => values.is_sorted(),
            Data::Text(..) => rows.map(|row| vector.bytes(row)).is_sorted(),
            _ => rows.map(|row| vector.integer(row)).is_sorted(),
        }
}

/// An integer that sorts as the number does in SQL, where NaN is the greatest.
fn float_rank(number: f64) -> i64 {
    let size = number.abs().to_bits() as i64;
    if number < 0.0 { -size } else { size }
}

/// The rows that are not NULL, without those that repeat an entry of the pool.
fn distinct_slots(vector: &Vector) -> Vec<usize> {
    let present = (0..vector.len()).filter(|&row| !vector.is_null(row));
    let Data::Text(codes, pool) = vector.data() else { return present.collect() };
    let mut seen = vec![false; pool.len()];
    present.filter(|&row| !std::mem::replace(&mut seen[codes[row] as usize], true)).collect()
}

pub(super) fn hash(vector: &Vector, row: usize) -> u64 {
    let word = match vector.data() {
        Data::Float(values) => (values[row] + 0.0).to_bits(),
        Data::Text(..) => hash_bytes(vector.bytes(row)).into(),
        Data::Int128(values) if i64::try_from(values[row]).is_err() => {
            mix((values[row] >> 64) as u64, values[row] as u64)
        }
        _ => vector.integer(row) as u64,
    };
    mix(1, word)
}
