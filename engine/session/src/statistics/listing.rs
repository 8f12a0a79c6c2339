//! Statistics as text, for `sys.statistics` and the page. SET STATISTICS reads the same text back.

use planlab_plan::{Bucket, ColumnStats, Source, TableDef, Value, comma_separated};
use planlab_protocol::{ShownBucket, ShownStatistic, ShownStatistics};
use planlab_storage::Table;

use super::Need;
use super::figures::Statistic;
use crate::text_table::text_table;

pub(crate) const STATISTICS_TABLE: &str = "sys.statistics";

/// A row for each figure that is known.
pub(crate) fn listing(needs: &[Need]) -> Table {
    let mut rows = Vec::new();
    for table in needs.iter().map(Need::definition) {
        let mut add = |column: &str, ShownStatistic { name, value, origin, .. }| {
            rows.extend(value.map(|value| [table.name.clone(), column.to_owned(), name, value, origin]))
        };
        add("", row_count(&table));
        for column in &table.columns {
            figures(&column.stats).into_iter().for_each(|figure| add(&column.name, figure));
        }
    }
    text_table(["table_name", "column_name", "statistic", "value", "origin"], rows.into_iter())
}

pub(super) fn shown(table: &TableDef, column: usize) -> ShownStatistics {
    let stats = table.columns.get(column).map(|column| column.stats.clone()).unwrap_or_default();
    ShownStatistics {
        rows: row_count(table),
        figures: figures(&stats),
        common: stats.common.iter().map(|common| (common.value.to_string(), common.share)).collect(),
        histogram: drawn(&stats.histogram),
    }
}

fn row_count(table: &TableDef) -> ShownStatistic {
    figure(Statistic::Rows, Some(table.rows.to_string()), table.rows_source)
}

fn figures(stats: &ColumnStats) -> Vec<ShownStatistic> {
    let (text, sources) = (|count: Option<u64>| count.map(|count| count.to_string()), stats.sources);
    let list = |items: Vec<String>, source| {
        (!items.is_empty() || source == Source::User).then(|| comma_separated(items))
    };
    let common =
        stats.common.iter().map(|common| format!("{} = {}", literal(&common.value), percent(common.share)));
    vec![
        figure(Statistic::Distinct, text(stats.distinct), sources.distinct),
        figure(Statistic::Nulls, text(stats.nulls), sources.nulls),
        figure(Statistic::Min, stats.min.as_ref().map(Value::to_string), sources.min),
        figure(Statistic::Max, stats.max.as_ref().map(Value::to_string), sources.max),
        figure(Statistic::Width, stats.width.map(|width| rounded(width, 10.0)), sources.width),
        figure(Statistic::Common, list(common.collect(), sources.common), sources.common),
        figure(
            Statistic::Histogram,
            list(bucket_list(&stats.histogram), sources.histogram),
            sources.histogram,
        ),
    ]
}

fn figure(statistic: Statistic, value: Option<String>, source: Source) -> ShownStatistic {
    ShownStatistic {
        name: statistic.name().to_owned(),
        origin: if value.is_some() { source.to_string() } else { String::new() },
        value,
        is_list: statistic.is_list(),
        is_edited: source == Source::User,
    }
}

/// Just the bounds, if those say it all.
fn bucket_list(buckets: &[Bucket]) -> Vec<String> {
    let is_like =
        |pair: &[Bucket]| pair[0].high == pair[1].low && (pair[0].share - pair[1].share).abs() < 1e-9;
    if buckets.windows(2).all(is_like) {
        let first = buckets.first().map(|first| &first.low);
        return first.into_iter().chain(buckets.iter().map(|bucket| &bucket.high)).map(literal).collect();
    }
    let spelt_out = |Bucket { low, high, share }: &Bucket| {
        format!("{} TO {} = {}", literal(low), literal(high), percent(*share))
    };
    buckets.iter().map(spelt_out).collect()
}

fn literal(value: &Value) -> String {
    match value.as_f64().is_some_and(f64::is_finite) || value.as_bool().is_some() {
        true => value.to_string(),
        false => Value::text(value.to_string()).to_literal(),
    }
}

fn percent(share: f64) -> String {
    format!("{}%", rounded(share * 100.0, if share < 0.001 { 1e6 } else { 1e3 }))
}

fn rounded(number: f64, steps: f64) -> String {
    ((number * steps).round() / steps).to_string()
}

/// Buckets are as wide as their ranges, or all alike where values have no distances.
fn drawn(buckets: &[Bucket]) -> Vec<ShownBucket> {
    let position = |value: &Value| match *value {
        Value::Date(days) => Some(days.into()),
        Value::Time(micros) | Value::Timestamp(micros) => Some(micros as f64),
        _ => value.as_f64(),
    };
    let ends = buckets.first().zip(buckets.last()).and_then(|(a, b)| position(&a.low).zip(position(&b.high)));
    let ends = ends.filter(|(start, end)| (end - start).is_normal());
    let bucket = |(index, bucket): (usize, &Bucket)| {
        let place = |value: &Value, rank: usize| match ends.zip(position(value)) {
            Some(((start, end), own)) => (own - start) / (end - start),
            None => rank as f64 / buckets.len() as f64,
        };
        ShownBucket {
            low: bucket.low.to_string(),
            high: bucket.high.to_string(),
            share: bucket.share,
            extent: (place(&bucket.low, index), place(&bucket.high, index + 1)),
        }
    };
    buckets.iter().enumerate().map(bucket).collect()
}
