//! The table behind grouping, joins, DISTINCT and IN lists. It numbers distinct keys in the order of arrival.
//!
//! Every key column is first turned into integers. While their ranges are small, a key's place is
//! computed from them directly. Otherwise it is hashed.

mod encode;
mod grid;
mod hashed;
mod metered;
mod sieve;

use std::cell::OnceCell;

use planlab_plan::Type;
use planlab_plan::key_layout::{NULL_WORD, Placing};
use planlab_storage::{Bounds, Vector};

use crate::batch::compose;
use encode::Encoder;
use grid::Grid;
pub(crate) use metered::MeteredKeys;
pub(crate) use sieve::Sieve;

/// A grid may have this many places for each row that the table has seen or expects, and a few more.
const PLACES_PER_ROW: u64 = 16;
const FREE_PLACES: u64 = 4096;
const MOST_PLACES: u64 = 1 << 24;
/// Fewer rows than this are not worth making a sieve for.
const ROWS_WORTH_A_SIEVE: usize = 256;

/// NULL is a key like any other, and keys are equal as `Value::compare` says.
pub(crate) struct KeyTable {
    encoders: Vec<Encoder>,
    /// Of each column's words so far.
    bounds: Vec<Bounds>,
    /// The words of each key, one key after another.
    pub words: Vec<i64>,
    len: usize,
    /// Each holds a key's number plus one, or zero.
    pub places: Vec<u32>,
    /// None if the places are found by hashing.
    grid: Option<Grid>,
    /// With the column that it is of.
    sieve: OnceCell<Option<(usize, Sieve)>>,
    rows_seen: u64,
    rows_expected: u64,
    most_places: u64,
}

#[derive(Default)]
pub(crate) struct Inserted {
    /// The number of each row's key.
    pub ids: Vec<u32>,
    /// The rows whose keys were new, in the order of their numbers.
    pub fresh: Vec<u32>,
}

/// The rows whose keys are in the table, and the numbers of those keys.
#[derive(Default)]
pub(crate) struct Found {
    pub rows: Vec<u32>,
    pub ids: Vec<u32>,
}

impl KeyTable {
    /// `rows_expected` may be zero if it is not known. A grid may take up to `grid_bytes`.
    pub fn new(types: impl IntoIterator<Item = Type>, rows_expected: usize, grid_bytes: u64) -> KeyTable {
        KeyTable {
            encoders: types.into_iter().map(Encoder::new).collect(),
            bounds: Vec::new(),
            words: Vec::new(),
            len: 0,
            places: Vec::new(),
            grid: None,
            sieve: OnceCell::new(),
            rows_seen: 0,
            rows_expected: rows_expected as u64,
            most_places: (grid_bytes / 4).clamp(1, MOST_PLACES),
        }
    }

    fn memory(&self) -> usize {
        let strings: usize = self.encoders.iter().map(Encoder::memory).sum();
        strings + size_of_val(self.words.as_slice()) + size_of_val(self.places.as_slice())
    }

    /// Roughly the work of inserting or finding one row.
    fn work_per_row(&self) -> usize {
        if self.grid.is_some() { 1 + self.encoders.len() } else { 8 + 8 * self.encoders.len() }
    }

    /// All insertions must come before the first [`KeyTable::find`].
    pub fn insert(&mut self, keys: &[Vector], rows: usize) -> Inserted {
        if rows == 0 {
            return Inserted::default();
        }
        let columns = self.encode(keys, true);
        self.make_room(&columns, rows);
        let Some(grid) = &self.grid else {
            let inserted =
                hashed::insert(&mut self.places, &mut self.words, &row_words(&columns), columns.len());
            self.len += inserted.fresh.len();
            return inserted;
        };
        let inserted = grid::insert(&mut self.places, self.len, grid.places(&columns, rows));
        if !inserted.fresh.is_empty() {
            self.words.extend(row_words(&take_all(&columns, &inserted.fresh)));
            self.len += inserted.fresh.len();
        }
        inserted
    }

    pub fn find(&mut self, keys: &[Vector], rows: usize) -> Found {
        if self.len == 0 {
            return Found::default();
        }
        let columns = self.encode(keys, false);
        if let Some(grid) = &self.grid {
            return grid::find(&self.places, grid.places(&columns, rows));
        }
        let search =
            |columns: &[Vector]| hashed::find(&self.places, &self.words, &row_words(columns), columns.len());
        let sieve = (rows >= ROWS_WORTH_A_SIEVE)
            .then(|| self.sieve.get_or_init(|| Sieve::best(&self.words, &self.bounds)));
        match sieve.and_then(Option::as_ref).map(|(column, sieve)| sieve.survivors(&columns[*column])) {
            None => search(&columns),
            Some(survivors) => {
                let found = search(&take_all(&columns, &survivors));
                Found { rows: compose(&survivors, &found.rows), ..found }
            }
        }
    }

    pub fn placing(&self) -> Placing {
        match &self.grid {
            Some(grid) => Placing::Grid(grid.0.clone()),
            None => Placing::Hashed { places: self.places.len() as u32 },
        }
    }

    /// The words that one column of keys is looked up by.
    pub fn words_of(&mut self, column: usize, key: &Vector) -> Vector {
        self.encoders[column].encode(key, false)
    }

    /// Lays an empty table out for all of its rows, which generated code then inserts. Gives their words.
    pub fn reserve(&mut self, keys: &[Vector], rows: usize) -> Vec<Vector> {
        let columns = self.encode(keys, true);
        self.make_room(&columns, rows);
        if self.grid.is_none() {
            self.words = vec![0; rows * columns.len()];
        }
        columns
    }

    /// Ends what [`KeyTable::reserve`] began.
    pub fn filled_with(&mut self, keys: usize) {
        self.len = keys;
        self.words.truncate(keys * self.encoders.len());
        self.words.shrink_to_fit();
    }

    fn encode(&mut self, keys: &[Vector], inserting: bool) -> Vec<Vector> {
        self.encoders.iter_mut().zip(keys).map(|(encoder, key)| encoder.encode(key, inserting)).collect()
    }

    /// Lays the places out anew if these rows might not fit. That is also when a grid is tried again.
    fn make_room(&mut self, columns: &[Vector], rows: usize) {
        self.rows_seen += rows as u64;
        let incoming = columns.iter().filter_map(Vector::bounds).enumerate();
        self.bounds =
            incoming.map(|(at, new)| self.bounds.get(at).map_or(new, |old| old.union(new))).collect();
        let fits = match &self.grid {
            Some(grid) => grid.covers(&self.bounds),
            None => hashed::has_room(&self.places, self.len + rows),
        };
        if fits {
            return;
        }
        let most =
            (FREE_PLACES + PLACES_PER_ROW * self.rows_seen.max(self.rows_expected)).min(self.most_places);
        self.grid = Grid::covering(&self.bounds, self.grid.as_ref(), most);
        self.places = Vec::new();
        self.places = match &self.grid {
            Some(grid) => grid.lay_out(&self.words),
            None => hashed::lay_out(&self.words, columns.len(), self.len + rows),
        };
    }
}

fn take_all(columns: &[Vector], rows: &[u32]) -> Vec<Vector> {
    columns.iter().map(|column| column.take(rows)).collect()
}

/// Encoded columns as one row of words after another.
fn row_words(columns: &[Vector]) -> Vec<i64> {
    let width = columns.len();
    let mut words = vec![0; width * columns.first().map_or(0, Vector::len)];
    for (at, column) in columns.iter().enumerate() {
        let values = column.to_i64().unwrap_or_default();
        words.chunks_exact_mut(width).zip(values.iter()).for_each(|(row, value)| row[at] = *value);
        for row in null_rows(column) {
            words[row * width + at] = NULL_WORD;
        }
    }
    words
}

fn null_rows(column: &Vector) -> Vec<usize> {
    column.nulls().map_or_else(Vec::new, |nulls| (!nulls.inner()).set_indices().collect())
}
