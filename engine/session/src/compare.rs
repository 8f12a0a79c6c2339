//! Comparing two results as bags of rows.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use planlab_plan::{Arrange, Value};

use crate::Rows;
use crate::task::Monitor;

pub(crate) const ROWS_BETWEEN_PAUSES: usize = 2048;

/// Sums of floats depend on the order of their terms, which a rewrite may change.
const DOUBLE_TOLERANCE: f64 = 1e-9;

/// The places of the rows that only one of two results has, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Difference {
    pub missing: Vec<usize>,
    pub extra: Vec<usize>,
}

/// A row's floats, and its place.
type Row = (Vec<f64>, usize);
/// For each hash of a row's exact cells, the rows that have it.
type Bag = HashMap<u64, Vec<Row>>;

/// Which rows of `expected` are missing from `actual`, and which are extra.
pub(crate) async fn difference(expected: &Rows, actual: &Rows, monitor: &Monitor) -> Difference {
    let (expected, mut actual) = (bag(expected, monitor).await, bag(actual, monitor).await);
    let mut total = Difference::default();
    for (key, expected) in expected {
        total.add_unpaired(expected, actual.remove(&key).unwrap_or_default());
    }
    total.extra.extend(actual.into_values().flatten().map(|(_, place)| place));
    total.missing.arrange();
    total.extra.arrange();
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
        bag.entry(hasher.finish()).or_default().push((floats, index));
        if (index + 1) % ROWS_BETWEEN_PAUSES == 0 {
            monitor.pause("Comparing rows", index as u64, Some(index as f64 / rows.count() as f64)).await;
        }
    }
    bag
}

impl Difference {
    /// Pairs up rows whose floats are close, and takes those that are left.
    fn add_unpaired(&mut self, mut expected: Vec<Row>, mut actual: Vec<Row>) {
        // Sorting by fewer digits keeps rounding in one column from deciding the order of the next.
        let coarse = |row: &[f64]| row.iter().map(|number| (*number as f32).to_bits()).collect::<Vec<u32>>();
        let order = |(a, _): &Row, (b, _): &Row| {
            coarse(a).cmp(&coarse(b)).then(a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal))
        };
        expected.arrange_by(order);
        actual.arrange_by(order);
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= DOUBLE_TOLERANCE * a.abs().max(b.abs()).max(1.0);
        let place = |(_, place): Row| place;
        while let (Some(a), Some(b)) = (expected.last(), actual.last()) {
            if a.0.iter().zip(&b.0).all(close) {
                expected.pop();
                actual.pop();
            } else if order(a, b).is_gt() {
                self.missing.extend(expected.pop().map(place));
            } else {
                self.extra.extend(actual.pop().map(place));
            }
        }
        self.missing.extend(expected.into_iter().map(place));
        self.extra.extend(actual.into_iter().map(place));
    }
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
        assert_eq!(compare("a\nb\nb", "a\nb\nc\nc"), Difference { missing: vec![1], extra: vec![2, 3] });
    }

    #[test]
    fn floats_may_differ_by_rounding_only() {
        let unpaired = |expected: [f64; 2], actual: [f64; 2]| {
            let rows = |floats: [f64; 2]| floats.into_iter().map(|float| vec![float]).zip(0..).collect();
            let mut difference = Difference::default();
            difference.add_unpaired(rows(expected), rows(actual));
            difference
        };
        assert_eq!(unpaired([0.1 + 0.2, 5.0], [5.0, 0.3]), Difference::default());
        assert_eq!(unpaired([0.3, 5.0], [5.0, 0.3001]), Difference { missing: vec![0], extra: vec![1] });
    }
}
