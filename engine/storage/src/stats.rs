//! Statistics of a column whose rows are in memory.

use hashbrown::HashTable;
use planlab_plan::{ColumnStats, Type, Value};

use crate::vector::hash_bytes;
use crate::{Data, Vector, mix};

/// Sees a column piece by piece.
#[derive(Clone, Default)]
pub(crate) struct Survey {
    stats: ColumnStats,
    present: u64,
    nulls: u64,
    distinct: DistinctSample,
}

impl Survey {
    pub fn add(&mut self, vector: &Vector, ty: Type) {
        let rows = distinct_slots(vector);
        let nulls = vector.nulls().map_or(0, |nulls| nulls.null_count());
        self.nulls += nulls as u64;
        self.present += (vector.len() - nulls) as u64;
        rows.iter().for_each(|&row| self.distinct.add(hash(vector, row)));
        let order = |a: &usize, b: &usize| match vector.data() {
            Data::Text(..) => vector.bytes(*a).cmp(vector.bytes(*b)),
            _ if ty.is_float() || ty == Type::Interval => vector.value(*a, ty).compare(&vector.value(*b, ty)),
            _ => vector.integer(*a).cmp(&vector.integer(*b)),
        };
        let value = |row: Option<usize>| row.map(|row| vector.value(row, ty));
        let (min, max) = (rows.iter().copied().min_by(order), rows.iter().copied().max_by(order));
        widen(&mut self.stats, value(min), value(max));
    }

    pub fn stats(&self) -> ColumnStats {
        let distinct = self.distinct.estimate().min(self.present);
        ColumnStats { distinct: Some(distinct), nulls: Some(self.nulls), ..self.stats.clone() }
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

/// The rows that are not NULL, without those that repeat an entry of the pool.
fn distinct_slots(vector: &Vector) -> Vec<usize> {
    let present = (0..vector.len()).filter(|&row| !vector.is_null(row));
    let Data::Text(codes, pool) = vector.data() else { return present.collect() };
    let mut seen = vec![false; pool.len()];
    present.filter(|&row| !std::mem::replace(&mut seen[codes[row] as usize], true)).collect()
}

fn hash(vector: &Vector, row: usize) -> u64 {
    let word = match vector.data() {
        Data::Text(..) => hash_bytes(vector.bytes(row)).into(),
        Data::Float(values) => (values[row] + 0.0).to_bits(),
        Data::Int128(values) if i64::try_from(values[row]).is_err() => {
            mix((values[row] >> 64) as u64, values[row] as u64)
        }
        _ => vector.integer(row) as u64,
    };
    mix(1, word)
}

/// Counts a few values exactly, and many by keeping only the hashes that begin with `level` zeros.
#[derive(Clone, Default)]
struct DistinctSample {
    hashes: HashTable<u64>,
    level: u32,
}

impl DistinctSample {
    const MOST_KEPT: usize = 4096;

    fn add(&mut self, hash: u64) {
        if hash.leading_zeros() < self.level {
            return;
        }
        let place = |hash: &u64| hash.rotate_left(32);
        self.hashes.entry(place(&hash), |kept| *kept == hash, place).or_insert(hash);
        if self.hashes.len() > Self::MOST_KEPT {
            self.level += 1;
            self.hashes.retain(|hash| hash.leading_zeros() >= self.level);
        }
    }

    fn estimate(&self) -> u64 {
        (self.hashes.len() as u64) << self.level
    }
}
