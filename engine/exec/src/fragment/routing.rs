//! Which receiver gets each row of a hash exchange.

use planlab_plan::Result;
use planlab_plan::key_layout::mix;
use planlab_storage::{Data, Recoder, Vector, hash_bytes};

use crate::batch::{Batch, true_rows};
use crate::expr::{Program, comparable};
use crate::meter::Account;

/// Hash tables begin with 0. With the same hash, each receiver's keys would crowd into a part of its table.
const SEED: u64 = 0x005E_ED0F_E8C4;

pub(super) struct Partitioner {
    keys: Vec<Program>,
    /// For each key, the hashes of a dictionary's entries.
    recoders: Vec<Recoder>,
    receivers: usize,
}

impl Partitioner {
    pub fn new(keys: Vec<Program>, receivers: usize) -> Partitioner {
        Partitioner { recoders: keys.iter().map(|_| Recoder::default()).collect(), keys, receivers }
    }

    /// The rows for each receiver. Equal values go the same way, whatever their width, their pool or their sign of zero.
    pub fn split(&mut self, batch: &Batch, account: Account) -> Result<Vec<Vec<u32>>> {
        let mut hashes = vec![SEED; batch.rows()];
        for (key, recoder) in self.keys.iter().zip(&mut self.recoders) {
            let words = words_of(&comparable(&key.eval(batch, account)?, key.ty()), recoder);
            hashes.iter_mut().zip(words).for_each(|(hash, word)| *hash = mix(*hash, word));
        }
        account.work(2 * batch.rows() * (self.keys.len() + 1));
        let targets: Vec<i32> =
            hashes.iter().map(|hash| (((hash >> 32) * self.receivers as u64) >> 32) as i32).collect();
        let is_for =
            |receiver: i32| targets.iter().map(|target| i32::from(*target == receiver)).collect::<Vec<_>>();
        Ok((0..self.receivers as i32).map(|receiver| true_rows(&is_for(receiver))).collect())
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
