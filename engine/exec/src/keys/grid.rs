//! Placing keys with small ranges directly, like the cells of an array with one axis for each column.

use planlab_storage::{Bounds, Data, Vector};

use super::encode::NULL_WORD;
use super::{Found, Inserted, null_rows};

pub(super) struct Grid(Vec<Axis>);

/// It has `span` steps for words from `min` on, then one for all other words, then one for NULL.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    min: i64,
    pub span: u32,
}

impl Axis {
    pub fn over(bounds: Bounds) -> Option<Axis> {
        let span = i32::try_from(bounds.max.checked_sub(bounds.min)?).ok()? as u32 + 1;
        Some(Axis { min: bounds.min, span })
    }

    fn bounds(self) -> Bounds {
        Bounds { min: self.min, max: self.min + i64::from(self.span - 1) }
    }

    /// At least doubles on a side that must grow, so that steady growth is seldom laid out anew.
    fn stretched(self, needed: Bounds) -> Option<Axis> {
        let (own, slack) = (self.bounds(), i64::from(self.span));
        let min = if needed.min < own.min { needed.min.min(own.min.checked_sub(slack)?) } else { own.min };
        let max = if needed.max > own.max { needed.max.max(own.max.checked_add(slack)?) } else { own.max };
        Axis::over(Bounds { min, max })
    }

    #[inline]
    fn step(self, word: i64) -> u32 {
        (word.wrapping_sub(self.min) as u64).min(self.span.into()) as u32
    }

    /// For a word of the table's own, which may stand for NULL.
    pub fn step_of_held(self, word: i64) -> u32 {
        if word == NULL_WORD { self.span + 1 } else { self.step(word) }
    }

    /// The step of each row of an encoded column.
    pub fn steps(self, column: &Vector) -> Vec<u32> {
        let mut steps: Vec<u32> = match column.data() {
            Data::Int32(words, _) if self.bounds().fit_32_bits() => {
                words.iter().map(|word| (word.wrapping_sub(self.min as i32) as u32).min(self.span)).collect()
            }
            _ => column.to_i64().unwrap_or_default().iter().map(|&word| self.step(word)).collect(),
        };
        null_rows(column).into_iter().for_each(|row| steps[row] = self.span + 1);
        steps
    }

    pub fn len(self) -> u32 {
        self.span + 2
    }
}

impl Grid {
    /// None if it would take more than `most_places`.
    pub fn covering(bounds: &[Bounds], outgrown: Option<&Grid>, most_places: u64) -> Option<Grid> {
        let axis = |(at, needed): (usize, &Bounds)| match outgrown {
            Some(grid) => grid.0[at].stretched(*needed),
            None => Axis::over(*needed),
        };
        let grid = Grid(bounds.iter().enumerate().map(axis).collect::<Option<_>>()?);
        (grid.size() <= most_places).then_some(grid)
    }

    fn size(&self) -> u64 {
        self.0.iter().fold(1, |size, axis| size.saturating_mul(axis.len().into()))
    }

    pub fn covers(&self, bounds: &[Bounds]) -> bool {
        self.0.iter().zip(bounds).all(|(axis, needed)| axis.bounds().union(*needed) == axis.bounds())
    }

    /// The place of each row.
    pub fn places(&self, columns: &[Vector], rows: usize) -> Vec<u32> {
        let mut axes = self.0.iter().zip(columns);
        let mut places = axes.next().map_or_else(|| vec![0; rows], |(axis, column)| axis.steps(column));
        for (axis, column) in axes {
            let len = axis.len();
            places.iter_mut().zip(axis.steps(column)).for_each(|(place, step)| *place = *place * len + step);
        }
        places
    }

    /// Makes the places, with these keys in them.
    pub fn lay_out(&self, words: &[i64]) -> Vec<u32> {
        let mut places = vec![0; self.size() as usize];
        for (key, number) in words.chunks_exact(self.0.len().max(1)).zip(1..) {
            let place = self
                .0
                .iter()
                .zip(key)
                .fold(0, |place, (axis, &word)| place * axis.len() + axis.step_of_held(word));
            places[place as usize] = number;
        }
        places
    }
}

/// `len` keys are in `places` already, and `rows` has the place of each new row.
pub(super) fn insert(places: &mut [u32], len: usize, mut rows: Vec<u32>) -> Inserted {
    let mut fresh = Vec::new();
    for (row, place_then_id) in rows.iter_mut().enumerate() {
        let place = &mut places[*place_then_id as usize];
        if *place == 0 {
            fresh.push(row as u32);
            *place = (len + fresh.len()) as u32;
        }
        *place_then_id = *place - 1;
    }
    Inserted { ids: rows, fresh }
}

pub(super) fn find(places: &[u32], wanted: Vec<u32>) -> Found {
    let (mut rows, mut ids) = (vec![0; wanted.len()], wanted);
    let mut found = 0;
    for row in 0..ids.len() {
        let number = places[ids[row] as usize];
        rows[found] = row as u32;
        ids[found] = number.wrapping_sub(1);
        found += usize::from(number != 0);
    }
    rows.truncate(found);
    ids.truncate(found);
    Found { rows, ids }
}
