//! Ordered indexes, as they are kept between queries. The executor builds and reads them.
//!
//! An index is a few sorted runs, each of some row groups. A run knows its row groups by identity, so it serves
//! any version of a table for the groups that are still there, and can never speak for a changed one.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use planlab_plan::key_layout::mix;

use crate::{Segment, Table, Vector};

/// The keys of some row groups, in order. Equal keys are in the order of their rows.
pub struct SortedRun {
    columns: Vec<usize>,
    groups: Vec<GroupIdentity>,
    /// The number of each group's first row, counting through the run's groups.
    starts: Vec<u32>,
    keys: Vec<Vector>,
    /// For each entry, its row in that count.
    rows: Vec<u32>,
}

/// The piece or the file that holds a row group, and its number there. The weak pointer keeps the address taken.
struct GroupIdentity(Weak<dyn Any + Send + Sync>, usize);

/// A run, as one version of a table sees it.
pub struct IndexPart {
    run: Arc<SortedRun>,
    /// For each of the run's groups that the table still has: its number, and that of its first row.
    places: Vec<Option<(usize, u32)>>,
    /// Whether the run numbers its rows as the table does.
    is_aligned: bool,
}

impl GroupIdentity {
    fn key(&self) -> (usize, usize) {
        (self.0.as_ptr().addr(), self.1)
    }
}

impl SortedRun {
    pub(crate) fn memory(&self) -> u64 {
        (self.keys.iter().map(Vector::memory).sum::<usize>() + size_of_val(self.rows.as_slice())) as u64
    }
}

impl IndexPart {
    /// One vector for each column of the index.
    pub fn keys(&self) -> &[Vector] {
        &self.run.keys
    }

    pub fn entries(&self) -> Range<u32> {
        0..self.run.rows.len() as u32
    }

    /// The number in the table of an entry's row. None if its row group has changed since.
    #[inline]
    pub fn row(&self, entry: u32) -> Option<u32> {
        let row = self.run.rows[entry as usize];
        if self.is_aligned {
            return Some(row);
        }
        let group = self.run.starts.partition_point(|&start| start <= row) - 1;
        self.places[group].map(|(_, first)| first + (row - self.run.starts[group]))
    }

    /// The rows of some entries, if none needs to be renumbered or left out.
    pub fn aligned_rows(&self, entries: Range<u32>) -> Option<&[u32]> {
        self.is_aligned.then(|| &self.run.rows[entries.start as usize..entries.end as usize])
    }

    /// The table's row groups that it answers for.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.places.iter().flatten().map(|(group, _)| *group)
    }

    pub fn memory(&self) -> u64 {
        self.run.memory()
    }
}

/// The table must have fewer rows than 32 bits can number.
impl Table {
    /// What is kept of the index on these columns. No row group is in two parts, and some may be in none.
    pub fn index_parts(&self, columns: &[usize]) -> Vec<IndexPart> {
        let places = self.places();
        let runs = self.indexes.runs(shelf_key(columns)).into_iter().filter(|run| run.columns == columns);
        runs.map(|run| part(run, &places)).collect()
    }

    /// Takes the sorted keys of all rows of `groups`, and for each its row, counting through those groups.
    pub fn index_part(
        &self,
        columns: &[usize],
        groups: &[usize],
        keys: Vec<Vector>,
        rows: Vec<u32>,
    ) -> IndexPart {
        let starts = first_rows(groups.iter().map(|&group| self.groups[group].rows)).collect();
        let groups = groups.iter().map(|&group| self.identity(group)).collect();
        part(Arc::new(SortedRun { columns: columns.to_vec(), groups, starts, keys, rows }), &self.places())
    }

    /// Keeps an index for later queries, in the cache and for as long as that has room.
    pub fn keep_index(&self, columns: &[usize], parts: &[IndexPart]) {
        self.indexes.put_runs(shelf_key(columns), parts.iter().map(|part| part.run.clone()).collect());
    }

    /// The number of the first row of each row group.
    pub fn group_starts(&self) -> impl Iterator<Item = u32> {
        first_rows(self.groups.iter().map(|group| group.rows))
    }

    fn places(&self) -> Places {
        self.group_starts().enumerate().map(|place| (self.identity(place.0).key(), place)).collect()
    }

    fn identity(&self, group: usize) -> GroupIdentity {
        match &self.segments[group] {
            Segment::InFile(number) => {
                GroupIdentity(self.file.as_ref().map(Arc::downgrade).unwrap_or_default(), *number)
            }
            Segment::Loaded(_, piece) | Segment::Changed(piece) => {
                let piece = Arc::downgrade(piece);
                GroupIdentity(piece, 0)
            }
        }
    }
}

type Places = BTreeMap<(usize, usize), (usize, u32)>;

fn part(run: Arc<SortedRun>, places: &Places) -> IndexPart {
    let places: Vec<_> = run.groups.iter().map(|group| places.get(&group.key()).copied()).collect();
    let is_aligned =
        places.iter().zip(&run.starts).all(|(place, start)| place.is_some_and(|(_, first)| first == *start));
    IndexPart { run, places, is_aligned }
}

fn first_rows(sizes: impl Iterator<Item = u64>) -> impl Iterator<Item = u32> {
    sizes.scan(0, |next: &mut u64, rows| Some(std::mem::replace(next, *next + rows) as u32))
}

fn shelf_key(columns: &[usize]) -> u64 {
    columns.iter().fold(1, |hash, &column| mix(hash, column as u64))
}
