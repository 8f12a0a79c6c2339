//! Taking values out of the rows that pass by: those of some rows, or each distinct one with its count.

use hashbrown::HashTable;
use planlab_plan::key_layout::mix;
use planlab_plan::{Type, Value};

use super::survey::hash;
use crate::{Data, Vector};

/// Of the texts that one collection holds. Longer ones are documents, which no histogram describes.
const MOST_BYTES: usize = 8 << 20;

/// Takes one row from each of `count` equal parts of the rows, by its number alone.
pub(super) struct Picker {
    rows: u64,
    count: u64,
    passed: u64,
    bytes: usize,
    values: Vec<Value>,
}

impl Picker {
    pub fn new(rows: u64, count: u64) -> Picker {
        Picker { rows, count: count.min(rows), passed: 0, bytes: 0, values: Vec::new() }
    }

    pub fn add(&mut self, vector: &Vector, ty: Type) {
        let end = self.passed + vector.len() as u64;
        while let Some(row) = self.next_row().filter(|row| *row < end && self.bytes <= MOST_BYTES) {
            let value = vector.value((row - self.passed) as usize, ty);
            self.bytes += value.as_bytes().map_or(0, <[u8]>::len);
            self.values.push(value);
        }
        self.passed = end;
    }

    fn next_row(&self) -> Option<u64> {
        let part = Some(self.values.len() as u64).filter(|part| *part < self.count)?;
        let start = |part: u64| (u128::from(part) * u128::from(self.rows) / u128::from(self.count)) as u64;
        Some(start(part) + (mix(1, part) >> 32) % (start(part + 1) - start(part)))
    }

    /// The average length of the texts so far.
    pub fn width(&self) -> Option<f64> {
        let present = self.values.iter().filter(|value| !value.is_null()).count();
        (present > 0).then(|| self.bytes as f64 / present as f64)
    }

    /// In the order of their rows. There are none if they took too many bytes.
    pub fn finish(self) -> Vec<Value> {
        if self.values.len() as u64 == self.count { self.values } else { Vec::new() }
    }

    pub fn shuffled(self) -> Vec<Value> {
        let mut values = self.finish();
        for last in 1..values.len() {
            values.swap(last, ((mix(2, last as u64) >> 32) % (last as u64 + 1)) as usize);
        }
        values
    }
}

/// Counts the rows of each value that is not NULL, for as long as there are few values.
#[derive(Default)]
pub(super) struct Tally {
    /// The hash of each value, and its place in `counts`.
    places: HashTable<(u64, usize)>,
    counts: Vec<(Value, u64)>,
    bytes: usize,
}

impl Tally {
    const MOST_VALUES: usize = 4096;

    /// None once there are too many.
    pub fn add(mut self, vector: &Vector, ty: Type) -> Option<Tally> {
        // The place of each entry of a pool, so that a text is hashed once.
        let (codes, mut known): (&[u32], _) = match vector.data() {
            Data::Text(codes, pool) => (codes, vec![None; pool.len()]),
            _ => (&[], Vec::new()),
        };
        for row in (0..vector.len()).filter(|&row| !vector.is_null(row)) {
            let place = match codes.get(row).map(|code| &mut known[*code as usize]) {
                Some(Some(place)) => *place,
                Some(unknown) => *unknown.insert(self.place_of(vector, row, ty)?),
                None => self.place_of(vector, row, ty)?,
            };
            self.counts[place].1 += 1;
        }
        Some(self)
    }

    fn place_of(&mut self, vector: &Vector, row: usize, ty: Type) -> Option<usize> {
        let hash = hash(vector, row);
        let is_same = |&(own, place): &(u64, usize)| {
            // A text's hash has only 32 bits.
            own == hash && self.counts[place].0.as_bytes().is_none_or(|bytes| bytes == vector.bytes(row))
        };
        if let Some((_, place)) = self.places.find(hash, is_same) {
            return Some(*place);
        }
        let place = self.counts.len();
        self.bytes += vector.bytes(row).len();
        self.places.insert_unique(hash, (hash, place), |(hash, _)| *hash);
        self.counts.push((vector.value(row, ty), 0));
        (place < Self::MOST_VALUES && self.bytes <= MOST_BYTES).then_some(place)
    }

    pub fn finish(self) -> Vec<(Value, u64)> {
        self.counts
    }
}
