//! What is guessed of a column's values at one place in a plan.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Arrange, ColumnDef, Expr, NodeId, Source, Sources, TableDef, Value};

use super::range::{Brief, Range, place, step};
use super::sample::Sample;
use crate::formula::{Sheet, Term};

/// For a column whose distinct values are not known, when it is compared with a constant or grouped.
pub(super) const GUESSED_VALUES: f64 = 10.0;
/// A share below this is a rounding error.
pub(super) const NOTHING: f64 = 1e-9;

/// The shares of NULL, of the common values and of the rest add up to 1.
#[derive(Clone)]
pub(super) struct Domain {
    /// The operator whose rows these are, and how many of them are left.
    pub source: NodeId,
    pub rows: f64,
    /// The values that a row may have. Only a condition on the column itself makes them fewer.
    pub values: f64,
    /// Those among them that some row still has.
    pub distinct: f64,
    pub basis: Basis,
    pub nulls: f64,
    pub knows_nulls: bool,
    pub common: Rc<[(Value, f64)]>,
    /// Where the rest lies, in shares of the rest. Empty if that is not known.
    pub buckets: Rc<[(Range, f64)]>,
    /// The filters on other columns that took values away, each with the share that it left.
    pub cuts: Vec<(u64, f64)>,
    /// The table and the position, for a column that is read as it is.
    pub stored: Option<(Arc<TableDef>, usize)>,
    pub sample: Option<Sample>,
}

/// Where a count of values came from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Statistic(Source),
    Key,
    Span,
    Filtered,
    Derived,
    Guess,
}

impl Domain {
    pub fn unknown(source: NodeId, rows: f64) -> Domain {
        let rows = rows.max(1.0);
        Domain {
            source,
            rows,
            values: rows,
            distinct: rows,
            basis: Basis::Guess,
            nulls: 0.0,
            knows_nulls: false,
            common: Rc::default(),
            buckets: Rc::default(),
            cuts: Vec::new(),
            stored: None,
            sample: None,
        }
    }

    /// Of a table's column, before any filter.
    pub fn of(table: &Arc<TableDef>, index: usize, source: NodeId) -> Domain {
        let (column, rows) = (&table.columns[index], (table.rows as f64).max(1.0));
        let (stats, step) = (&column.stats, step(column.ty));
        let bounds = stated_bounds(column);
        let histogram = stats
            .histogram
            .iter()
            .filter_map(|b| Some((Range::of_values(&b.low, &b.high, column.ty)?, b.share)));
        let mut buckets = normalized(histogram.collect());
        if buckets.is_empty() {
            buckets = bounds.map(|bounds| (bounds, 1.0)).into_iter().collect();
        }
        let (values, basis) = match (stats.distinct, bounds) {
            (Some(count), _) => (count as f64, Basis::Statistic(stats.sources.distinct)),
            _ if table.keys.iter().any(|key| *key == [index]) => (rows, Basis::Key),
            (_, Some(bounds)) if step == 1.0 => (bounds.width().min(rows), Basis::Span),
            _ => (rows, Basis::Guess),
        };
        let nulls = stats.nulls.or(column.not_null.then_some(0));
        Domain {
            nulls: (nulls.unwrap_or(0) as f64 / rows).min(1.0),
            knows_nulls: nulls.is_some(),
            common: stats.common.iter().map(|common| (common.value.clone(), common.share)).collect(),
            buckets,
            stored: Some((table.clone(), index)),
            sample: Sample::of(&stats.sample, table.rows),
            ..Domain::unknown(source, rows).with_values(values, basis)
        }
    }

    /// With no more than its bounds and its counts.
    pub fn uniform(self) -> Domain {
        let stated = self.stored.as_ref().and_then(|(table, index)| stated_bounds(&table.columns[*index]));
        let buckets = stated.or_else(|| self.bounds()).map(|bounds| (bounds, 1.0)).into_iter().collect();
        Domain { common: Rc::default(), buckets, sample: None, ..self }
    }

    /// As a key of groups, where a value that many rows have counts no more than another.
    pub fn grouped(self) -> Domain {
        let (count, rest) = (self.common.len() as f64, self.rest());
        let even =
            1.0 / (count + if rest > 0.0 { self.rest_values() } else { 0.0 } + self.nulls.ceil()).max(1.0);
        let common = self.common.iter().map(|(value, _)| (value.clone(), even)).collect();
        Domain { common, nulls: even * self.nulls.ceil(), ..self }
    }

    pub fn with_values(self, values: f64, basis: Basis) -> Domain {
        let values = values.max(1.0);
        Domain { values, distinct: values, basis, ..self }
    }

    /// Has just these values, each with its weight. One may be listed twice, and may be NULL.
    pub fn listing(self, listed: impl IntoIterator<Item = (Value, f64)>) -> Domain {
        let mut common = merged(listed);
        let total = common.iter().map(|(_, weight)| weight).sum::<f64>().max(NOTHING);
        common.iter_mut().for_each(|(_, weight)| *weight /= total);
        let nulls = common.extract_if(.., |(value, _)| value.is_null()).map(|(_, share)| share).sum();
        let distinct = (common.len() as f64).max(1.0);
        Domain { nulls, knows_nulls: true, common: common.into(), buckets: Rc::default(), ..self }
            .with_values(distinct, Basis::Derived)
    }

    /// The share of the rows whose value is neither NULL nor common.
    pub fn rest(&self) -> f64 {
        let rest = 1.0 - self.nulls - self.common.iter().map(|(_, share)| share).sum::<f64>();
        if rest < NOTHING { 0.0 } else { rest }
    }

    pub fn rest_values(&self) -> f64 {
        (self.choices() - self.common.len() as f64).max(1.0)
    }

    /// The values that a constant is one of. A join takes a column that nobody counted for a key, and this does not.
    pub fn choices(&self) -> f64 {
        if self.basis == Basis::Guess { self.values.min(GUESSED_VALUES) } else { self.values }
    }

    pub fn is_unique(&self) -> bool {
        self.basis != Basis::Guess && self.distinct >= 0.9 * self.rows * (1.0 - self.nulls)
    }

    pub fn bounds(&self) -> Option<Range> {
        let spread = self.buckets.iter().map(|(range, _)| *range).reduce(Range::hull);
        if spread.is_none() && self.rest() > 0.0 {
            return None;
        }
        let common = self.common.iter().filter(|(value, _)| value.as_text().is_none());
        let places = common.filter_map(|(value, _)| {
            let step = if matches!(value, Value::Integer(_) | Value::Date(_)) { 1.0 } else { 0.0 };
            place(value).map(|at| Range::between(at, at + at.abs() * 1e-13, step))
        });
        places.chain(spread).reduce(Range::hull)
    }

    /// Places that stand for its values, each with its share of the rows: the common values, and four in each bucket.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let rest = self.rest();
        let spread = self.buckets.iter().flat_map(move |(range, share)| {
            [0.125, 0.375, 0.625, 0.875].map(|part| (range.low + range.width() * part, rest * share / 4.0))
        });
        self.common.iter().filter_map(|(value, share)| Some((place(value)?, *share))).chain(spread)
    }

    /// The share of the rest that lies in `range`.
    pub fn rest_in(&self, range: Range) -> f64 {
        match self.buckets.is_empty() {
            true => 1.0,
            false => self.buckets_in(range).map(|(_, share)| share).sum::<f64>().min(1.0),
        }
    }

    fn buckets_in(&self, range: Range) -> impl Iterator<Item = (Range, f64)> {
        let parts = self.buckets.iter().map(move |(bucket, share)| {
            let part = bucket.meet(range);
            (part, share * part.width() / bucket.width())
        });
        parts.filter(|(_, share)| *share > 0.0)
    }

    /// Of the rows that are left if the values that `keeps` refuses go, and all but `of_rest` of the rest, which then
    /// lies in `range`. Also gives their share.
    pub fn narrowed(&self, keeps: &dyn Fn(&Value) -> bool, of_rest: f64, range: Range) -> (Domain, f64) {
        let mut common: Vec<_> = self.common.iter().filter(|(value, _)| keeps(value)).cloned().collect();
        let nulls = if keeps(&Value::Null) { self.nulls } else { 0.0 };
        let rest = self.rest();
        let share = nulls + rest * of_rest + common.iter().map(|(_, share)| share).sum::<f64>();
        let scale = share.max(NOTHING);
        common.iter_mut().for_each(|(_, share)| *share /= scale);
        let others = if rest > 0.0 { self.rest_values() } else { 0.0 };
        let left = (common.len() as f64 + others * of_rest) / (self.common.len() as f64 + others).max(1.0);
        let narrowed = Domain {
            rows: self.rows * share,
            values: (self.values * left).max(1.0),
            distinct: (self.distinct * left).max(1.0),
            basis: if left < 1.0 - NOTHING && self.basis != Basis::Guess {
                Basis::Filtered
            } else {
                self.basis
            },
            nulls: nulls / scale,
            common: common.into(),
            buckets: normalized(self.buckets_in(range).collect()),
            ..self.clone()
        };
        (narrowed, share)
    }

    /// Of the rows that are NULL or lie in `range`, and their share.
    pub fn clipped(&self, range: Range) -> (Domain, f64) {
        self.narrowed(&|value| range.holds(value), self.rest_in(range), range)
    }

    /// With only `rows` rows left, which were picked without regard to this column.
    pub fn thinned(self, rows: f64) -> Domain {
        Domain { distinct: thinned(self.distinct, self.rows, rows), rows: rows.min(self.rows), ..self }
    }

    /// The same values, among the rows of another operator.
    pub fn moved(self, source: NodeId, rows: f64) -> Domain {
        let distinct = self.distinct.min(rows).max(1.0);
        Domain { source, rows: rows.max(1.0), distinct, stored: None, sample: None, ..self }
    }

    /// Puts the values that are gone, and that no cut explains yet, down to the filter that `mark` stands for.
    pub fn cut_by(mut self, mark: u64) -> Domain {
        let share = self.distinct / self.values / self.cuts.iter().map(|(_, share)| share).product::<f64>();
        if share < 0.9 {
            self.cuts.push((mark, share));
        }
        self
    }

    pub fn inherit(&mut self, cuts: &[(u64, f64)]) {
        for cut in cuts {
            if self.cuts.iter().all(|own| own.0 != cut.0) {
                self.cuts.push(*cut);
            }
        }
    }

    pub fn sources(&self) -> Option<Sources> {
        self.stored.as_ref().map(|(table, index)| table.columns[*index].stats.sources)
    }

    /// Writes a line for `count`, which is a count of this column's values, with where it came from.
    pub fn cite(&self, column: &Expr, count: f64, sheet: &mut Sheet) -> Term {
        let count = sheet.term(self.basis, count);
        sheet.line(format_args!("distinct({})", Brief(&[column], "")), count)
    }
}

fn stated_bounds(column: &ColumnDef) -> Option<Range> {
    Range::of_values(column.stats.min.as_ref()?, column.stats.max.as_ref()?, column.ty)
}

/// The distinct values that are left when `kept` of `rows` rows are picked at random.
pub(super) fn thinned(distinct: f64, rows: f64, kept: f64) -> f64 {
    if kept >= rows {
        return distinct;
    }
    (distinct * (1.0 - (1.0 - kept / rows).powf((rows / distinct).max(1.0)))).min(kept).max(1.0)
}

/// Each value once, with the sum of its weights, in ascending order.
pub(super) fn merged(listed: impl IntoIterator<Item = (Value, f64)>) -> Vec<(Value, f64)> {
    let mut listed: Vec<_> = listed.into_iter().collect();
    listed.arrange_by(|a, b| a.0.compare(&b.0));
    listed.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        if is_same {
            kept.1 += next.1;
        }
        is_same
    });
    listed
}

pub(super) fn normalized(buckets: Vec<(Range, f64)>) -> Rc<[(Range, f64)]> {
    let total: f64 = buckets.iter().map(|(_, share)| share).sum();
    let proper = buckets
        .into_iter()
        .filter(|(range, share)| *share > 0.0 && range.width().is_finite() && range.width() > 0.0);
    proper.map(|(range, share)| (range, share / total)).collect()
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Basis::Statistic(source) => return write!(f, "statistic: {source}"),
            Basis::Key => "a key: the table's rows",
            Basis::Span => "not counted: min(rows, max − min + 1)",
            Basis::Filtered => "what the filters below leave",
            Basis::Derived => "estimated from the operators below",
            Basis::Guess => "not counted: a guess",
        })
    }
}
