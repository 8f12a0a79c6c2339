//! Comparing two results as bags of rows.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use planlab_plan::Value;

use crate::Rows;
use crate::task::Monitor;

pub(crate) const ROWS_BETWEEN_PAUSES: usize = 2048;

/// Sums of floats depend on the order of their terms, which a rewrite may change.
const DOUBLE_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Difference {
    pub missing: u64,
    pub extra: u64,
}

/// For each hash of a row's exact cells, the floats of the rows that have it.
type Bag = HashMap<u64, Vec<Vec<f64>>>;

/// How many rows of `expected` are missing from `actual`, and how many are extra.
pub(crate) async fn difference(expected: &Rows, actual: &Rows, monitor: &Monitor) -> Difference {
    let (expected, mut actual) = (bag(expected, monitor).await, bag(actual, monitor).await);
    let mut total = Difference::default();
    for (key, expected) in expected {
        let part = unpaired(expected, actual.remove(&key).unwrap_or_default());
        total = Difference { missing: total.missing + part.missing, extra: total.extra + part.extra };
    }
    total.extra += actual.values().map(|rows| rows.len() as u64).sum::<u64>();
    total
}

async fn bag(rows: &Rows, monitor: &Monitor) -> Bag {
    let mut bag = Bag::new();
    for index in 0..rows.count() {
        let (mut hasher, mut floats) = (DefaultHasher::new(), Vec::new());
        for value in rows.values(index) {
            match value {
                Value::Double(number) if number.is_finite() => floats.push(number + 0.0),
                Value::Real(number) if number.is_finite() => floats.push(f64::from(number) + 0.0),
                Value::Double(_) | Value::Real(_) => value.to_string().hash(&mut hasher),
                Value::Interval(length) => length.nominal_micros().hash(&mut hasher),
                exact => exact.hash(&mut hasher),
            }
            floats.len().hash(&mut hasher);
        }
        bag.entry(hasher.finish()).or_default().push(floats);
        if (index + 1) % ROWS_BETWEEN_PAUSES == 0 {
            monitor.pause("Comparing rows", index as u64, Some(index as f64 / rows.count() as f64)).await;
        }
    }
    bag
}

/// Pairs up rows whose floats are close, and counts those that are left.
fn unpaired(mut expected: Vec<Vec<f64>>, mut actual: Vec<Vec<f64>>) -> Difference {
    // Sorting by fewer digits keeps rounding in one column from deciding the order of the next.
    let coarse = |row: &Vec<f64>| row.iter().map(|number| (*number as f32).to_bits()).collect::<Vec<u32>>();
    let order = |a: &Vec<f64>, b: &Vec<f64>| {
        coarse(a).cmp(&coarse(b)).then(a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal))
    };
    expected.sort_by(order);
    actual.sort_by(order);
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= DOUBLE_TOLERANCE * a.abs().max(b.abs()).max(1.0);
    let mut left = Difference::default();
    while let (Some(a), Some(b)) = (expected.last(), actual.last()) {
        if a.iter().zip(b).all(close) {
            expected.pop();
            actual.pop();
        } else if order(a, b).is_gt() {
            expected.pop();
            left.missing += 1;
        } else {
            actual.pop();
            left.extra += 1;
        }
    }
    Difference { missing: left.missing + expected.len() as u64, extra: left.extra + actual.len() as u64 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::finish;

    #[test]
    fn order_does_not_count_but_repeats_do() {
        let compare =
            |a, b| finish(difference(&Rows::lines("", a), &Rows::lines("", b), &Monitor::default()));
        assert_eq!(compare("a\nb\nb", "b\na\nb"), Difference::default());
        assert_eq!(compare("a\nb\nb", "a\nb\nc\nc"), Difference { missing: 1, extra: 2 });
    }

    #[test]
    fn floats_may_differ_by_rounding_only() {
        assert_eq!(
            unpaired(vec![vec![0.1 + 0.2], vec![5.0]], vec![vec![5.0], vec![0.3]]),
            Difference::default()
        );
        assert_eq!(
            unpaired(vec![vec![0.3], vec![5.0]], vec![vec![5.0], vec![0.3001]]),
            Difference { missing: 1, extra: 1 }
        );
    }
}
