//! Which receiver gets each row of a hash exchange.

use planlab_plan::Result;
use planlab_plan::key_layout::mix;
use planlab_storage::{Data, Recoder, Vector, hash_bytes};

use super::key_ranges::KeyRanges;
use crate::batch::Batch;
use crate::expr::{Program, comparable};
use crate::meter::Account;

/// Hash tables begin with 0. With the same hash, each receiver's keys would crowd into a part of its table.
const SEED: u64 = 0x005E_ED0F_E8C4;

pub(super) struct Partitioner {
    keys: Vec<Program>,
    /// For each key, the hashes of a dictionary's entries.
    recoders: Vec<Recoder>,
    ranges: Option<KeyRanges>,
    receivers: usize,
}

impl Partitioner {
    pub fn new(keys: Vec<Program>, ranges: Option<KeyRanges>, receivers: usize) -> Partitioner {
        let (recoders, ranges) =
            (keys.iter().map(|_| Recoder::default()).collect(), ranges.filter(|_| keys.len() == 1));
        Partitioner { keys, recoders, ranges, receivers }
    }

    /// The part of `shipped`, which has the rows of `batch`, for each receiver. Equal keys go the same way, whatever
    /// their width, their pool or their sign of zero.
    pub fn split(&mut self, batch: &Batch, shipped: Batch, account: Account) -> Result<Vec<Batch>> {
        let value = |key: &Program| Ok(comparable(&key.eval(batch, account)?, key.ty()));
        let keys: Vec<Vector> = self.keys.iter().map(value).collect::<Result<_>>()?;
        if let Some(only) = self.only_receiver(&keys) {
            let share = |receiver| if receiver == only { shipped.clone() } else { Batch::without_columns(0) };
            return Ok((0..self.receivers).map(share).collect());
        }
        account.work(2 * batch.rows() * (keys.len() + 1));
        let mut columns = keys.iter().zip(&mut self.recoders).map(|(key, recoder)| words_of(key, recoder));
        let mut words = columns.next().unwrap_or_else(|| vec![0; batch.rows()]);
        for further in columns {
            words.iter_mut().zip(further).for_each(|(word, next)| *word = mix(mix(SEED, *word), next));
        }
        let by_hash = |word: u64| (((mix(SEED, word) >> 32) * self.receivers as u64) >> 32) as usize;
        let rows = match &self.ranges {
            None => self.deal(&words, by_hash),
            Some(ranges) => {
                self.deal(&words, |word| ranges.receiver_of(word as i64).unwrap_or_else(|| by_hash(word)))
            }
        };
        Ok(rows.into_iter().map(|rows| shipped.take(rows)).collect())
    }

    fn only_receiver(&self, keys: &[Vector]) -> Option<usize> {
        let (ranges, key) = (self.ranges.as_ref()?, keys.first().filter(|key| key.nulls().is_none())?);
        ranges.receiver_of_all(key.bounds()?).or_else(|| ranges.receiver_of_all(key.tightened().bounds()?))
    }

    fn deal(&self, words: &[u64], receiver_of: impl Fn(u64) -> usize) -> Vec<Vec<u32>> {
        let mut rows: Vec<Vec<u32>> = (0..self.receivers).map(|_| Vec::with_capacity(words.len())).collect();
        (0..).zip(words).for_each(|(row, word)| rows[receiver_of(*word)].push(row));
        rows
    }
}

fn words_of(key: &Vector, recoder: &mut Recoder) -> Vec<u64> {
    let mut words: Vec<u64> = match key.data() {
        Data::Int32(values, _) => values.iter().map(|&value| i64::from(value) as u64).collect(),
        Data::Int64(values, _) => values.iter().map(|&value| value as u64).collect(),
        Data::Text(codes, pool) => {
            let mut hashes = Vec::with_capacity(codes.len());
            recoder.recode(codes, pool, &mut hashes, &mut |entry| hash_bytes(entry) >> 1);
            hashes.into_iter().map(u64::from).collect()
        }
        _ => (0..key.len()).map(|row| key.integer(row) as u64).collect(),
    };
    if let Some(nulls) = key.nulls() {
        words.iter_mut().zip(nulls).for_each(|(word, is_present)| *word *= u64::from(is_present));
    }
    words
}
