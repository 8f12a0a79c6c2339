//! From counted values to the common ones and an equi-depth histogram of the others.

use planlab_plan::{Arrange, Bucket, ColumnStats, CommonValue, Value};

const MOST_COMMON: usize = 100;
const BUCKETS: usize = 100;

/// Distinct values in ascending order, each with the rows that were seen to have it.
pub(super) struct Distribution {
    counts: Vec<(Value, u64)>,
    rows: u64,
}

/// What kind of rows were counted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seen {
    All,
    Scattered,
    /// This many windows, each of which has its own narrow range of the values.
    Clusters(usize),
}

impl Distribution {
    /// The values may repeat, and may be NULL.
    pub fn new(mut counts: Vec<(Value, u64)>) -> Distribution {
        counts.retain(|(value, _)| !value.is_null());
        counts.arrange_by(|a, b| a.0.compare(&b.0));
        counts.dedup_by(|next, kept| {
            let is_repeat = next.0.compare(&kept.0).is_eq();
            kept.1 += if is_repeat { next.1 } else { 0 };
            is_repeat
        });
        Distribution { rows: counts.iter().map(|(_, count)| count).sum(), counts }
    }

    pub fn distinct(&self) -> u64 {
        self.counts.len() as u64
    }

    pub fn has_repeats(&self) -> bool {
        self.rows > self.distinct()
    }

    /// Whether most of the equal parts of `picked`, which are the values in the order of their rows, have a narrow
    /// range.
    pub fn is_clustered(&self, picked: &[Value], parts: usize) -> bool {
        let is_narrow = |part: &&[Value]| {
            let present = || part.iter().filter(|value| !value.is_null());
            let place = |value: &Value| self.counts.partition_point(|(own, _)| own.compare(value).is_lt());
            let ends = present().min_by(|a, b| a.compare(b)).zip(present().max_by(|a, b| a.compare(b)));
            ends.is_some_and(|(low, high)| {
                4 * self.counts[place(low)..=place(high)].iter().map(|(_, count)| count).sum::<u64>()
                    < self.rows
            })
        };
        2 * picked.chunks(picked.len().div_ceil(parts).max(1)).filter(is_narrow).count() > parts
    }

    /// Fills in the common values and the histogram. `present` is the share of the rows that are not NULL.
    pub fn describe(mut self, stats: &mut ColumnStats, present: f64, seen: Seen) {
        let distinct = stats.distinct.unwrap_or(0).max(self.distinct());
        // Some rows are left for the values that a sample has missed.
        let share_of_row = present / (self.rows + u64::from(distinct > self.distinct())) as f64;
        let least = self.least_common_count(distinct, seen);
        let mut candidates: Vec<u64> =
            self.counts.iter().map(|(_, count)| *count).filter(|n| *n >= least).collect();
        candidates.arrange();
        let least = candidates.iter().rev().nth(MOST_COMMON).map_or(least, |too_rare| too_rare + 1);
        let mut common: Vec<CommonValue> = Vec::new();
        for (value, count) in self.counts.extract_if(.., |(_, count)| *count >= least) {
            let share = count as f64 * share_of_row;
            common.insert(common.partition_point(|other| other.share >= share), CommonValue { value, share });
            self.rows -= count;
        }
        stats.common = common.into();
        stats.histogram = self.histogram(stats, self.rows as f64 * share_of_row, seen).into();
    }

    /// A value is common if all fit the list, or if it stands out from the average by more than chance would.
    fn least_common_count(&self, distinct: u64, seen: Seen) -> u64 {
        let average = self.rows as f64 / distinct.max(1) as f64;
        let beyond_chance = average + 4.0 * average.sqrt() + 3.0;
        let least = match seen {
            Seen::Clusters(windows) if distinct > self.distinct() => {
                beyond_chance.max(1.5 * self.rows as f64 / windows as f64)
            }
            _ if distinct <= MOST_COMMON as u64 => 1.0,
            Seen::All => (1.25 * average).max(2.0),
            _ => beyond_chance,
        };
        least.ceil() as u64
    }

    fn histogram(&self, stats: &ColumnStats, share: f64, seen: Seen) -> Vec<Bucket> {
        let (Some((first, _)), Some((last, _))) = (self.counts.first(), self.counts.last()) else {
            return Vec::new();
        };
        let end = |bound: &Option<Value>, own: &Value| {
            let is_common = |bound: &&Value| stats.common.iter().any(|common| common.value == **bound);
            bound.as_ref().filter(|bound| seen != Seen::All && !is_common(bound)).unwrap_or(own).clone()
        };
        // All that a cluster tells is which value lies in the middle of its part of the table.
        let cuts: Vec<f64> = match seen {
            Seen::Clusters(windows) => (0..windows).map(|cut| (cut as f64 + 0.5) / windows as f64).collect(),
            _ => {
                let buckets = BUCKETS.min(self.counts.len());
                (1..buckets).map(|cut| cut as f64 / buckets as f64).collect()
            }
        };
        let mut buckets = Vec::new();
        let mut low = std::cmp::min_by(end(&stats.min, first), first.clone(), Value::compare);
        let (mut place, mut passed, mut covered) = (0, self.counts[0].1, 0.0);
        for cut in cuts {
            while (passed as f64) < cut * self.rows as f64 && place + 1 < self.counts.len() {
                place += 1;
                passed += self.counts[place].1;
            }
            let high = self.counts[place].0.clone();
            buckets.push(Bucket { low, high: high.clone(), share: share * (cut - covered) });
            (low, covered) = (high, cut);
        }
        let high = std::cmp::max_by(end(&stats.max, last), last.clone(), Value::compare);
        buckets.push(Bucket { low, high, share: share * (1.0 - covered) });
        buckets
    }
}
