//! The least or the greatest value of each group.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::{Type, Value};
use planlab_storage::{Data, Vector};

use crate::expr::float_key;

pub(super) struct Extremes {
    best: Best,
    ty: Type,
    greatest: bool,
    /// The length of the text in `Best::Values`.
    text_bytes: usize,
}

/// A number begins as the worst that there is, and a value as NULL.
enum Best {
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Values(Vec<Value>),
}

impl Extremes {
    pub fn new(ty: Type, greatest: bool) -> Extremes {
        let best = match ty {
            Type::Real | Type::Double => Best::Floats(Vec::new()),
            Type::Text | Type::Blob | Type::Json | Type::Nested(_) | Type::Interval | Type::HugeInt => {
                Best::Values(Vec::new())
            }
            Type::Decimal { precision: 19.., .. } => Best::Values(Vec::new()),
            _ => Best::Integers(Vec::new()),
        };
        Extremes { best, ty, greatest, text_bytes: 0 }
    }

    pub fn resize(&mut self, groups: usize) {
        match &mut self.best {
            Best::Integers(best) => best.resize(groups, if self.greatest { i64::MIN } else { i64::MAX }),
            Best::Floats(best) => {
                best.resize(groups, if self.greatest { f64::NEG_INFINITY } else { f64::NAN })
            }
            Best::Values(best) => best.resize(groups, Value::Null),
        }
    }

    pub fn memory(&self) -> usize {
        match &self.best {
            Best::Integers(best) => size_of_val(best.as_slice()),
            Best::Floats(best) => size_of_val(best.as_slice()),
            Best::Values(best) => size_of_val(best.as_slice()) + self.text_bytes,
        }
    }

    /// Takes values that are not NULL.
    pub fn add(&mut self, ids: &[u32], values: &Vector) {
        let greatest = self.greatest;
        match (&mut self.best, values.data()) {
            (Best::Integers(best), _) => {
                let narrowed = || (0..values.len()).map(|row| values.integer(row) as i64).collect();
                keep_best(best, ids, &values.to_i64().unwrap_or_else(narrowed), greatest, |integer| integer);
            }
            (Best::Floats(best), Data::Float(values)) => keep_best(best, ids, values, greatest, float_key),
            (Best::Floats(_), _) => unreachable!("floats are held as doubles"),
            (Best::Values(best), _) => {
                let better = if greatest { Ordering::Greater } else { Ordering::Less };
                for (row, &id) in ids.iter().enumerate() {
                    let best = &mut best[id as usize];
                    let order = match bytes_of(best) {
                        _ if best.is_null() => better,
                        Some(bytes) => values.bytes(row).cmp(bytes),
                        None => values.value(row, self.ty).compare(best),
                    };
                    if order == better {
                        self.text_bytes += values.bytes(row).len();
                        self.text_bytes -= bytes_of(best).map_or(0, <[u8]>::len);
                        *best = values.value(row, self.ty);
                    }
                }
            }
        }
    }

    /// `counted` says how many values each of the groups had.
    pub fn results(&self, groups: Range<usize>, counted: &[i64]) -> Data {
        match &self.best {
            Best::Integers(best) => {
                let results =
                    best[groups].iter().zip(counted).map(|(&best, &count)| if count > 0 { best } else { 0 });
                Data::from_i64(results.collect())
            }
            Best::Floats(best) => Data::Float(best[groups].to_vec().into()),
            Best::Values(best) => Vector::from_values(&best[groups], self.ty).data().clone(),
        }
    }
}

fn keep_best<T: Copy>(best: &mut [T], ids: &[u32], values: &[T], greatest: bool, key: impl Fn(T) -> i64) {
    // Flipping every bit reverses the order.
    let flip = if greatest { -1 } else { 0 };
    let better = |best: T, value: T| if key(value) ^ flip < key(best) ^ flip { value } else { best };
    match best {
        [only] => *only = values.iter().copied().fold(*only, better),
        _ => ids
            .iter()
            .zip(values)
            .for_each(|(&id, &value)| best[id as usize] = better(best[id as usize], value)),
    }
}

pub(super) fn bytes_of(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Text(text) => Some(text.as_bytes()),
        Value::Blob(bytes) => Some(bytes),
        _ => None,
    }
}
