//! A batch: the rows that move between operators at one time.

use std::cell::OnceCell;
use std::rc::Rc;

use arrow_buffer::{NullBuffer, ScalarBuffer};
use planlab_storage::Vector;

/// Enough to spread the cost of a call, and few enough to stay in the processor's cache.
pub(crate) const BATCH_ROWS: usize = 4096;

/// Row numbers, in the order in which they are wanted: a selection vector.
pub(crate) type Picks = ScalarBuffer<u32>;

/// Cheap to clone. It may have rows and no columns.
#[derive(Clone)]
pub(crate) struct Batch {
    slots: Vec<Slot>,
    rows: usize,
}

/// A column of a batch. Filters and joins only note which rows they picked, and the values are
/// gathered when something reads them, by which time there are often far fewer.
#[derive(Clone)]
pub(crate) struct Slot(Rc<Source>);

enum Source {
    Ready(Vector),
    Picked {
        from: Slot,
        picks: Picks,
        gathered: OnceCell<Vector>,
    },
    /// NULL in the rows that are not present.
    Padded {
        from: Slot,
        present: NullBuffer,
        gathered: OnceCell<Vector>,
    },
}

impl From<Vector> for Slot {
    fn from(vector: Vector) -> Slot {
        Slot(Rc::new(Source::Ready(vector)))
    }
}

impl Slot {
    fn vector(&self) -> &Vector {
        match &*self.0 {
            Source::Ready(vector) => vector,
            Source::Picked { from, picks, gathered } => gathered.get_or_init(|| from.gather(picks)),
            Source::Padded { from, present, gathered } => gathered.get_or_init(|| {
                let values = from.vector();
                Vector::new(values.data().clone(), NullBuffer::union(values.nulls(), Some(present)))
            }),
        }
    }

    fn origin(&self) -> &Vector {
        match &*self.0 {
            Source::Ready(vector) => vector,
            Source::Picked { from, .. } | Source::Padded { from, .. } => from.origin(),
        }
    }

    fn slice(&self, start: usize, rows: usize) -> Slot {
        match &*self.0 {
            Source::Picked { from, picks, gathered } if gathered.get().is_none() => {
                from.picked(picks.slice(start, rows))
            }
            _ => self.vector().slice(start, rows).into(),
        }
    }

    pub fn picked(&self, picks: Picks) -> Slot {
        Slot(Rc::new(Source::Picked { from: self.clone(), picks, gathered: OnceCell::new() }))
    }

    pub fn padded(&self, present: &NullBuffer) -> Slot {
        Slot(Rc::new(Source::Padded {
            from: self.clone(),
            present: present.clone(),
            gathered: OnceCell::new(),
        }))
    }

    fn gather(&self, rows: &[u32]) -> Vector {
        match &*self.0 {
            Source::Picked { from, picks, gathered }
                if gathered.get().is_none() && rows.len() < picks.len() =>
            {
                from.gather(&compose(picks, rows))
            }
            _ => self.vector().take(rows),
        }
    }
}

/// What picking `rows` out of the rows that `picks` picked comes to.
pub(crate) fn compose(picks: &[u32], rows: &[u32]) -> Vec<u32> {
    rows.iter().map(|&row| picks[row as usize]).collect()
}

impl Batch {
    pub fn new(columns: impl IntoIterator<Item = impl Into<Slot>>, rows: usize) -> Batch {
        Batch { slots: columns.into_iter().map(Into::into).collect(), rows }
    }

    pub fn without_columns(rows: usize) -> Batch {
        Batch { slots: Vec::new(), rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.slots.len()
    }

    pub fn column(&self, position: usize) -> &Vector {
        self.slots[position].vector()
    }

    pub fn columns(&self) -> impl Iterator<Item = &Vector> {
        self.slots.iter().map(Slot::vector)
    }

    /// The vectors that its values come from, without gathering any.
    pub fn origins(&self) -> impl Iterator<Item = &Vector> {
        self.slots.iter().map(Slot::origin)
    }

    pub fn last_column(&self) -> &Vector {
        self.column(self.slots.len() - 1)
    }

    pub fn vectors(&self) -> Vec<Vector> {
        self.columns().cloned().collect()
    }

    pub fn slot(&self, position: usize) -> Slot {
        self.slots[position].clone()
    }

    pub fn project(&self, positions: &[usize]) -> Batch {
        Batch::new(positions.iter().map(|&position| self.slot(position)), self.rows)
    }

    pub fn take(&self, picks: impl Into<Picks>) -> Batch {
        let picks = picks.into();
        Batch::new(self.slots.iter().map(|slot| slot.picked(picks.clone())), picks.len())
    }

    /// With NULL in every column of the rows that are not present.
    pub fn padded(&self, present: &NullBuffer) -> Batch {
        Batch::new(self.slots.iter().map(|slot| slot.padded(present)), self.rows)
    }

    /// The picked rows, or all if there are no picks.
    pub fn keep(&self, picks: Option<&Picks>) -> Batch {
        picks.map_or_else(|| self.clone(), |picks| self.take(picks.clone()))
    }

    pub fn slice(&self, start: usize, rows: usize) -> Batch {
        if rows == self.rows {
            return self.clone();
        }
        Batch::new(self.slots.iter().map(|slot| slot.slice(start, rows)), rows)
    }

    /// Cuts rows of any number into batches, each with the number of its first row.
    pub fn chunks(&self) -> impl Iterator<Item = (usize, Batch)> {
        let starts = (0..self.rows).step_by(BATCH_ROWS);
        starts.map(|start| (start, self.slice(start, BATCH_ROWS.min(self.rows - start))))
    }

    /// These columns, then those of a batch of as many rows.
    pub fn beside(mut self, other: Batch) -> Batch {
        self.slots.extend(other.slots);
        self
    }

    /// These columns, and one more.
    pub fn with(mut self, column: Vector) -> Batch {
        self.slots.push(column.into());
        self
    }
}

/// Truths are ones and zeros.
pub(crate) fn count_true(truths: &[i32]) -> usize {
    truths.iter().sum::<i32>() as usize
}

pub(crate) fn true_rows(truths: &[i32]) -> Vec<u32> {
    counted_true_rows(truths, count_true(truths))
}

/// For a caller that already knows how many there are.
pub(crate) fn counted_true_rows(truths: &[i32], count: usize) -> Vec<u32> {
    const BLOCK: usize = 8;
    let sparse = count < truths.len() / (2 * BLOCK);
    // Each row is written, and the next overwrites it unless it counts: there is no branch to mispredict.
    let mut rows = vec![0; count + 1];
    let mut found = 0;
    let mut note = |start: usize, block: &[i32]| {
        for (offset, &truth) in block.iter().enumerate() {
            rows[found] = (start + offset) as u32;
            found += truth as usize;
        }
    };
    let (blocks, rest) = truths.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        if !sparse || block.iter().fold(0, |any, truth| any | truth) != 0 {
            note(index * BLOCK, block);
        }
    }
    note(blocks.len() * BLOCK, rest);
    rows.truncate(count);
    rows
}

pub(crate) fn false_rows(truths: &[i32]) -> Vec<u32> {
    true_rows(&truths.iter().map(|truth| truth ^ 1).collect::<Vec<_>>())
}
