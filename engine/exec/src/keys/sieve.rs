//! One bit for each value in the range of a key column. It turns most rows away before they are hashed.

use planlab_storage::{Bounds, Vector};

use super::grid::Axis;

const BITS_PER_KEY: u64 = 512;
const FREE_BITS: u64 = 1 << 20;
const MOST_BITS: u64 = 1 << 26;

pub(super) struct Sieve {
    column: usize,
    axis: Axis,
    bits: Vec<u32>,
}

impl Sieve {
    /// For the column whose range is emptiest, if one is at most half full and not too wide.
    pub fn best(words: &[i64], bounds: &[Bounds]) -> Option<Sieve> {
        let sieves = (0..bounds.len()).filter_map(|column| Sieve::of(words, bounds, column));
        let rated = sieves.map(|sieve| (sieve.percent_full(), sieve));
        rated.filter(|(full, _)| *full <= 50).min_by_key(|(full, _)| *full).map(|(_, sieve)| sieve)
    }

    fn of(words: &[i64], bounds: &[Bounds], column: usize) -> Option<Sieve> {
        let keys = words.chunks_exact(bounds.len());
        let most = (FREE_BITS + BITS_PER_KEY * keys.len() as u64).min(MOST_BITS);
        let axis = Axis::over(bounds[column]).filter(|axis| u64::from(axis.span) <= most)?;
        let mut bits = vec![0; axis.len().div_ceil(32) as usize];
        for key in keys {
            let step = axis.step_of_held(key[column]);
            bits[step as usize / 32] |= 1 << (step % 32);
        }
        Some(Sieve { column, axis, bits })
    }

    fn percent_full(&self) -> u64 {
        100 * self.bits.iter().map(|word| u64::from(word.count_ones())).sum::<u64>()
            / u64::from(self.axis.span)
    }

    /// The rows of encoded columns that may be in the table.
    pub fn survivors(&self, columns: &[Vector]) -> Vec<u32> {
        let mut steps_then_rows = self.axis.steps(&columns[self.column]);
        let mut kept = 0;
        for row in 0..steps_then_rows.len() {
            let step = steps_then_rows[row];
            steps_then_rows[kept] = row as u32;
            kept += (self.bits[step as usize / 32] >> (step % 32)) as usize & 1;
        }
        steps_then_rows.truncate(kept);
        steps_then_rows
    }
}
