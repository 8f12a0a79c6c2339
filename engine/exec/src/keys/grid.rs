//! Placing keys with small ranges directly, like the cells of an array with one axis for each column.

use planlab_plan::key_layout::{Axis, NULL_WORD};
use planlab_storage::{Bounds, Data, Vector};

use super::{Found, Inserted, null_rows};

pub(super) struct Grid(pub Vec<Axis>);

pub(super) fn axis_over(bounds: Bounds) -> Option<Axis> {
    let span = i32::try_from(bounds.max.checked_sub(bounds.min)?).ok()? as u32 + 1;
    Some(Axis { min: bounds.min, span })
}

fn bounds_of(axis: Axis) -> Bounds {
    Bounds { min: axis.min, max: axis.min + i64::from(axis.span - 1) }
}

/// At least doubles on a side that must grow, so that steady growth is seldom laid out anew.
fn stretched(axis: Axis, needed: Bounds) -> Option<Axis> {
    let (own, slack) = (bounds_of(axis), i64::from(axis.span));
    let min = if needed.min < own.min { needed.min.min(own.min.checked_sub(slack)?) } else { own.min };
    let max = if needed.max > own.max { needed.max.max(own.max.checked_add(slack)?) } else { own.max };
    axis_over(Bounds { min, max })
}

/// For a word of the table's own, which may stand for NULL.
pub(super) fn step_of_held(axis: Axis, word: i64) -> u32 {
    if word == NULL_WORD { axis.span + 1 } else { axis.step(word) }
}

/// The step of each row of an encoded column.
pub(super) fn steps(axis: Axis, column: &Vector) -> Vec<u32> {
    let mut steps: Vec<u32> = match column.data() {
        Data::Int32(words, _) if bounds_of(axis).fit_32_bits() => {
            words.iter().map(|word| (word.wrapping_sub(axis.min as i32) as u32).min(axis.span)).collect()
        }
        _ => column.to_i64().unwrap_or_default().iter().map(|&word| axis.step(word)).collect(),
    };
    null_rows(column).into_iter().for_each(|row| steps[row] = axis.span + 1);
    steps
}

impl Grid {
    /// None if it would take more than `most_places`.
    pub fn covering(bounds: &[Bounds], outgrown: Option<&Grid>, most_places: u64) -> Option<Grid> {
        let axis = |(at, needed): (usize, &Bounds)| match outgrown {
            Some(grid) => stretched(grid.0[at], *needed),
            None => axis_over(*needed),
        };
        let grid = Grid(bounds.iter().enumerate().map(axis).collect::<Option<_>>()?);
        (grid.size() <= most_places).then_some(grid)
    }

    fn size(&self) -> u64 {
        self.0.iter().fold(1, |size, axis| size.saturating_mul(axis.steps().into()))
    }

    pub fn covers(&self, bounds: &[Bounds]) -> bool {
        self.0.iter().zip(bounds).all(|(axis, needed)| bounds_of(*axis).union(*needed) == bounds_of(*axis))
    }

    /// The place of each row.
    pub fn places(&self, columns: &[Vector], rows: usize) -> Vec<u32> {
        let mut axes = self.0.iter().zip(columns);
        let mut places = axes.next().map_or_else(|| vec![0; rows], |(axis, column)| steps(*axis, column));
        for (axis, column) in axes {
            let len = axis.steps();
            places
                .iter_mut()
                .zip(steps(*axis, column))
                .for_each(|(place, step)| *place = *place * len + step);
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
                .fold(0, |place, (axis, &word)| place * axis.steps() + step_of_held(*axis, word));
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
