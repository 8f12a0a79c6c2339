//! A bitmap of the words of one key column. It turns most rows away before they are looked up.

use planlab_plan::key_layout::Meshing;
use planlab_storage::{Bounds, Vector};

use super::grid::{axis_over, step_of_held, steps};

const BITS_PER_KEY: u64 = 512;
const FREE_BITS: u64 = 1 << 23;
const MOST_BITS: u64 = 1 << 26;
/// About one absent word in sixteen passes a Bloom filter with so many.
const BLOOM_BITS_PER_KEY: u64 = 16;

pub(crate) struct Sieve {
    pub meshing: Meshing,
    pub bits: Vec<u32>,
}

impl Sieve {
    /// With no bit set. It has one for each word within the bounds, unless those are too many.
    pub fn for_keys(bounds: Bounds, keys: usize) -> Sieve {
        let most = (FREE_BITS + BITS_PER_KEY * keys as u64).min(MOST_BITS);
        let bloom = (BLOOM_BITS_PER_KEY * keys as u64).next_power_of_two().clamp(32, MOST_BITS) as u32;
        let (meshing, bits) = match axis_over(bounds).filter(|axis| u64::from(axis.span) <= most) {
            Some(axis) => (Meshing::Exact(axis), axis.steps()),
            None => (Meshing::Bloom { bits: bloom }, bloom),
        };
        Sieve { meshing, bits: vec![0; bits.div_ceil(32) as usize] }
    }

    /// For the column of a table's words whose range is emptiest, if one is at most half full and not too wide.
    pub(super) fn best(words: &[i64], bounds: &[Bounds]) -> Option<(usize, Sieve)> {
        let rated = |column: usize| {
            let keys = words.chunks_exact(bounds.len());
            let mut sieve = Sieve::for_keys(bounds[column], keys.len());
            let Meshing::Exact(axis) = sieve.meshing else { return None };
            keys.for_each(|key| sieve.set(step_of_held(axis, key[column])));
            Some((100 * sieve.ones() / u64::from(axis.span), (column, sieve)))
        };
        let sieves = (0..bounds.len()).filter_map(rated);
        sieves.filter(|(full, _)| *full <= 50).min_by_key(|(full, _)| *full).map(|(_, sieve)| sieve)
    }

    #[inline]
    fn set(&mut self, bit: u32) {
        self.bits[bit as usize / 32] |= 1 << (bit % 32);
    }

    /// Adds the integers of a column, but not its NULLs.
    pub fn add(&mut self, column: &Vector) {
        let bits = self.bits_of(column);
        match column.nulls() {
            None => bits.into_iter().for_each(|bit| self.set(bit)),
            Some(nulls) => nulls.valid_indices().for_each(|row| self.set(bits[row])),
        }
    }

    /// One that passes what either does. `bounds` are those of the words of both.
    pub fn united_with(mut self, other: &Sieve, bounds: Bounds) -> Sieve {
        if self.meshing == other.meshing {
            self.bits.iter_mut().zip(&other.bits).for_each(|(own, other)| *own |= other);
            return self;
        }
        // A Bloom filter can be folded into a smaller one, but its words cannot be had back.
        let sizes = [&self, other]
            .map(|own| if let Meshing::Bloom { bits } = own.meshing { Some(bits) } else { None });
        let mut both = match sizes.into_iter().flatten().min() {
            Some(bits) => Sieve { meshing: Meshing::Bloom { bits }, bits: vec![0; bits as usize / 32] },
            None => Sieve::for_keys(bounds, (self.ones() + other.ones()) as usize),
        };
        for source in [&self, other] {
            if let (Meshing::Exact(own), Meshing::Exact(axis)) = (both.meshing, source.meshing)
                && let Ok(shift) = u32::try_from(axis.min.wrapping_sub(own.min))
                && u64::from(shift) + u64::from(axis.span) <= own.span.into()
            {
                both.set_shifted(&source.bits, shift);
                continue;
            }
            for bit in source.set_bits() {
                both.set(match source.meshing {
                    Meshing::Exact(axis) => both.meshing.bit(axis.min.wrapping_add(bit.into())),
                    Meshing::Bloom { .. } => bit % (32 * both.bits.len() as u32),
                });
            }
        }
        both
    }

    /// Sets these bits, each so many places further on.
    fn set_shifted(&mut self, bits: &[u32], shift: u32) {
        let (target, within) = (&mut self.bits[shift as usize / 32..], shift % 32);
        target.iter_mut().zip(bits).for_each(|(own, word)| *own |= word << within);
        if within > 0 {
            target[1..].iter_mut().zip(bits).for_each(|(own, word)| *own |= word >> (32 - within));
        }
    }

    fn set_bits(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(32).zip(&self.bits).flat_map(|(first, &word): (u32, _)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|rest| *rest != 0).map(move |rest| first + rest.trailing_zeros())
        })
    }

    pub fn ones(&self) -> u64 {
        self.bits.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    fn bits_of(&self, column: &Vector) -> Vec<u32> {
        match self.meshing {
            Meshing::Exact(axis) => steps(axis, column),
            bloom => column.to_i64().unwrap_or_default().iter().map(|&word| bloom.bit(word)).collect(),
        }
    }

    /// The rows that may have a key, of a column that has bounds.
    pub fn survivors(&self, column: &Vector) -> Vec<u32> {
        let mut bits_then_rows = self.bits_of(column);
        let mut kept = 0;
        for row in 0..bits_then_rows.len() {
            let bit = bits_then_rows[row];
            bits_then_rows[kept] = row as u32;
            kept += (self.bits[bit as usize / 32] >> (bit % 32)) as usize & 1;
        }
        bits_then_rows.truncate(kept);
        bits_then_rows
    }
}

#[cfg(test)]
mod tests {
    use planlab_storage::Data;

    use super::*;

    fn column(keys: impl IntoIterator<Item = i64>) -> Vector {
        Vector::new(Data::from_i64(Vec::from_iter(keys).into()), None)
    }

    fn sieve(keys: &[i64]) -> (Sieve, Bounds) {
        let column = column(keys.iter().copied());
        let bounds = column.bounds().unwrap();
        let mut sieve = Sieve::for_keys(bounds, keys.len());
        sieve.add(&column);
        (sieve, bounds)
    }

    #[test]
    fn a_union_of_exact_sieves_passes_just_the_keys_of_both() {
        for start in 0..100 {
            let (own, others) = ([40, 41, 71, 72, 103], [start, start + 31, start + 32, start + 95]);
            let ((first, bounds), (second, more)) = (sieve(&own), sieve(&others));
            let passed = first.united_with(&second, bounds.union(more)).survivors(&column(0..300));
            let is_key = |row: &u32| own.iter().chain(&others).any(|key| *key == i64::from(*row));
            assert_eq!(passed, Vec::from_iter((0..300).filter(is_key)), "{start}");
        }
    }
}
