//! Laying the user's figures over those of the data, which are scaled or dropped until they agree.

use std::sync::Arc;

use planlab_plan::{Bucket, ColumnStats, CommonValue, Source, Sources, TableDef, Value};

use super::Edits;
use super::figures::{Amount, Figures};

/// A column with this share of distinct values is taken to get new ones as its table grows.
const NEARLY_UNIQUE: f64 = 0.95;

pub(super) fn apply(edits: &Edits, table: &mut TableDef) {
    if edits.count() == 0 {
        return;
    }
    let real_rows = table.rows;
    if let Some(rows) = edits.rows() {
        (table.rows, table.rows_source) = (rows, Source::User);
    }
    for (position, column) in table.columns.iter_mut().enumerate() {
        let is_key = table.keys.iter().any(|key| key[..] == [position]);
        let mut revision = Revision { stats: &mut column.stats, rows: table.rows };
        if table.rows != real_rows {
            revision.scale_from(real_rows, is_key);
        }
        if let Some(figures) = edits.figures(position, column.ty) {
            revision.set_bounds(&figures);
            revision.set_counts(&figures);
            revision.set_lists(&figures);
            revision.stats.sample = Arc::default();
        }
        revision.settle();
    }
}

struct Revision<'a> {
    stats: &'a mut ColumnStats,
    rows: u64,
}

impl Revision<'_> {
    fn present(&self) -> u64 {
        self.rows.saturating_sub(self.stats.nulls.unwrap_or(0))
    }

    fn scale_from(&mut self, real_rows: u64, is_key: bool) {
        let real_present = real_rows.saturating_sub(self.stats.nulls.unwrap_or(0));
        let factor = self.rows as f64 / real_rows.max(1) as f64;
        if real_rows == 0 {
            *self.stats = ColumnStats {
                nulls: Some(0),
                sources: Sources::all(Source::Adjusted),
                ..ColumnStats::default()
            };
        } else if let Some(nulls) = self.stats.nulls.filter(|nulls| *nulls > 0) {
            self.stats.nulls = Some((nulls as f64 * factor).round() as u64);
            self.stats.sources.nulls = Source::Adjusted;
        }
        let uniqueness =
            self.stats.distinct.map_or(0.0, |distinct| distinct as f64 / real_present.max(1) as f64);
        if is_key || uniqueness >= NEARLY_UNIQUE {
            let share = if is_key { 1.0 } else { uniqueness };
            self.change_distinct((self.present() as f64 * share).round() as u64, Source::Adjusted);
        }
        // One that has as many values as there are rows would pass for the whole table.
        if self.stats.sample.len() as u64 >= self.rows {
            self.stats.sample = Arc::default();
        }
    }

    fn change_distinct(&mut self, distinct: u64, source: Source) {
        if self.stats.distinct != Some(distinct) {
            self.forget_common();
            self.stats.sample = Arc::default();
        } else if source != Source::User {
            return;
        }
        (self.stats.distinct, self.stats.sources.distinct) = (Some(distinct), source);
        if self.stats.possible_values().is_some_and(|possible| possible < distinct) {
            self.make_room_for(distinct);
            self.forget_distribution();
        }
    }

    /// Whole numbers go on upwards, as new ids would. Other bounds are no longer known.
    fn make_room_for(&mut self, distinct: u64) {
        let stats = &mut *self.stats;
        match (&stats.min, stats.sources.max) {
            (Some(Value::Integer(min)), source) if source != Source::User => {
                stats.max = Some(Value::Integer(min.saturating_add(i128::from(distinct) - 1)));
                stats.sources.max = Source::Adjusted;
            }
            _ => {
                stats.min.take_if(|_| stats.sources.min != Source::User);
                stats.max.take_if(|_| stats.sources.max != Source::User);
            }
        }
    }

    /// The histogram goes too if it lacks their rows.
    fn forget_common(&mut self) {
        if !self.stats.common.is_empty() {
            self.forget_distribution();
        }
    }

    fn forget_distribution(&mut self) {
        if self.stats.sources.common != Source::User {
            self.stats.common = Arc::default();
        }
        if self.stats.sources.histogram != Source::User {
            self.stats.histogram = Arc::default();
        }
    }

    fn set_bounds(&mut self, figures: &Figures) {
        let stats = &mut *self.stats;
        let before = (stats.min.clone(), stats.max.clone());
        // A histogram says where the values end, and common values only that they reach so far.
        let has_buckets = figures.histogram.as_ref().is_some_and(|buckets| !buckets.is_empty());
        let ends = [
            (&mut stats.min, &mut stats.sources.min, &figures.min, std::cmp::Ordering::Less),
            (&mut stats.max, &mut stats.sources.max, &figures.max, std::cmp::Ordering::Greater),
        ];
        for (bound, source, set, outwards) in ends {
            let own = bound.as_ref().filter(|_| !has_buckets);
            let outermost = own.into_iter().chain(figures.listed_values());
            let outermost = outermost.reduce(|a, b| if b.compare(a) == outwards { b } else { a }).cloned();
            if set.is_some() {
                (*bound, *source) = (set.clone(), Source::User);
            } else if (has_buckets || bound.is_some()) && outermost != *bound {
                (*bound, *source) = (outermost, Source::Adjusted);
            }
        }
        if stats.min.as_ref().zip(stats.max.as_ref()).is_some_and(|(min, max)| min.compare(max).is_gt()) {
            *if figures.min.is_some() { &mut stats.max } else { &mut stats.min } = None;
        }
        if before != (stats.min.clone(), stats.max.clone()) {
            self.forget_distribution();
        }
    }

    fn set_counts(&mut self, figures: &Figures) {
        if let Some(nulls) = figures.nulls {
            let nulls = (nulls.share_of(self.rows).min(1.0) * self.rows as f64).round() as u64;
            let (before, after) = (self.present(), self.rows - nulls.min(self.rows));
            let scaled = |common: &CommonValue| CommonValue {
                value: common.value.clone(),
                share: common.share * after as f64 / before.max(1) as f64,
            };
            if before != after {
                self.stats.common = self.stats.common.iter().map(scaled).collect();
                self.stats.sources.common = Source::Adjusted;
            }
            (self.stats.nulls, self.stats.sources.nulls) = (Some(nulls), Source::User);
        }
        if let Some(distinct) = figures.distinct {
            self.change_distinct(distinct, Source::User);
        }
        if figures.width.is_some() {
            (self.stats.width, self.stats.sources.width) = (figures.width, Source::User);
        }
    }

    fn set_lists(&mut self, figures: &Figures) {
        if let Some(buckets) = &figures.histogram {
            let bucket = |(low, high, weight): &(Value, Value, Amount)| Bucket {
                low: low.clone(),
                high: high.clone(),
                share: weight.share_of(self.rows),
            };
            (self.stats.histogram, self.stats.sources.histogram) =
                (buckets.iter().map(bucket).collect(), Source::User);
            if !buckets.is_empty() {
                self.stats.common = Arc::default();
            }
        }
        let Some(listed) = &figures.common else { return };
        self.forget_common();
        let total: f64 = listed.iter().map(|(_, amount)| amount.share_of(self.rows)).sum();
        let mut common: Vec<CommonValue> = Vec::new();
        for (value, amount) in listed {
            // Rows may have been deleted since they were set.
            let share = amount.share_of(self.rows) / total.max(1.0);
            let place = common.partition_point(|other| other.share >= share);
            common.insert(place, CommonValue { value: value.clone(), share });
        }
        (self.stats.common, self.stats.sources.common) = (common.into(), Source::User);
        let room = ((1.0 - total).max(0.0) * self.rows as f64).round() as u64;
        if figures.nulls.is_none() && self.stats.nulls.is_some_and(|nulls| nulls > room) {
            (self.stats.nulls, self.stats.sources.nulls) = (Some(room), Source::Adjusted);
        }
    }

    /// Brings the distinct count and the histogram's shares in line with all the rest.
    fn settle(&mut self) {
        let rest = self.rest();
        if self.stats.sources.distinct != Source::User {
            let listed =
                if self.stats.sources.common == Source::User { self.stats.common.len() as u64 } else { 0 };
            let most = self.stats.possible_values().unwrap_or(u64::MAX).min(self.present());
            let agreed = match self.stats.distinct {
                _ if listed > 0 && rest < 1e-3 => Some(listed),
                distinct => distinct.map(|distinct| distinct.min(most).max(listed + u64::from(listed > 0))),
            };
            agreed.into_iter().for_each(|distinct| self.change_distinct(distinct, Source::Adjusted));
        }
        let (rest, total) =
            (self.rest(), self.stats.histogram.iter().map(|bucket| bucket.share).sum::<f64>());
        // A sample leaves a little for the values that it has missed.
        if total > 0.0 && (self.stats.sources.histogram == Source::User || (rest - total).abs() > 1e-3) {
            let scaled = |bucket: &Bucket| Bucket { share: bucket.share * rest / total, ..bucket.clone() };
            self.stats.histogram = self.stats.histogram.iter().map(scaled).collect();
            if self.stats.sources.histogram != Source::User {
                self.stats.sources.histogram = Source::Adjusted;
            }
        }
    }

    /// The share of the rows that are neither NULL nor common.
    fn rest(&self) -> f64 {
        let common: f64 = self.stats.common.iter().map(|common| common.share).sum();
        (self.present() as f64 / self.rows.max(1) as f64 - common).max(0.0)
    }
}
