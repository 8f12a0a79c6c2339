//! Statistics from the rows: on first use, by ANALYZE, and after a change.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use planlab_plan::key_layout::mix;
use planlab_plan::{ColumnStats, Source, Value};
use planlab_tests::lab::Lab;

use super::{listed, planned};
use crate::pruning::{Reads, layout, open_one, write};

const ROWS: i64 = 1_000_000;

/// The value of each row, by its number.
type Filling = fn(i64) -> i64;

fn file_of(rows: i64, columns: &[(&str, Filling)]) -> Vec<u8> {
    let array = |value| Arc::new(Int64Array::from_iter_values((0..rows).map(value))) as ArrayRef;
    let arrays = columns.iter().map(|(name, value)| (*name, array(*value))).collect();
    write(arrays, layout(50_000, 5_000).set_dictionary_enabled(false))
}

fn open(file: Vec<u8>) -> (Lab, Arc<Reads>) {
    let (mut lab, reads) = open_one(file);
    lab.rows("RESET statistics.on_first_use").unwrap();
    (lab, reads)
}

fn chance(row: i64, below: i64) -> i64 {
    (mix(7, row as u64) >> 33) as i64 % below
}

/// Of the first column of `t`.
fn stats(lab: &mut Lab) -> ColumnStats {
    planned(lab, "SELECT 1 FROM t GROUP BY x").columns.remove(0).stats
}

#[test]
fn a_sample_counts_distinct_values_however_the_rows_are_ordered() {
    // The values are far apart, so that their bounds do not give the count away.
    let shapes: [(&str, Filling, f64); 6] = [
        ("unique", |row| row * 1000, 1e6),
        ("runs of four", |row| row / 4 * 1000, 250_000.0),
        ("long runs", |row| row / 2500 * 1000, 400.0),
        ("scattered", |row| chance(row, 100_000) * 1000, 100_000.0),
        ("few", |row| chance(row, 25) * 1000, 25.0),
        ("one in half the rows", |row| row % 2 * row * 1000, 500_001.0),
    ];
    for (name, value, truth) in shapes {
        let stats = stats(&mut open(file_of(ROWS, &[("x", value)])).0);
        let ratio = stats.distinct.unwrap() as f64 / truth;
        assert!((0.85..1.15).contains(&ratio), "{name}: {ratio}");
        assert!(matches!(stats.sources.distinct, Source::Sample(_)) && stats.sources.min == Source::Metadata);
    }
}

#[test]
fn the_histogram_of_a_sorted_column_has_no_lumps_where_it_was_read() {
    let stats = stats(&mut open(file_of(ROWS, &[("x", |row| row)])).0);
    assert!(stats.histogram.len() > 8 && stats.common.is_empty() && stats.sample.is_empty());
    for bucket in stats.histogram.iter() {
        let truth = (bucket.high.as_f64().unwrap() - bucket.low.as_f64().unwrap()) / ROWS as f64;
        assert!((bucket.share / truth - 1.0).abs() < 0.3, "{bucket:?}");
    }
}

#[test]
fn first_use_reads_part_of_the_columns_that_matter_and_only_once() {
    let file = file_of(2 * ROWS, &[("x", |row| chance(row, 1000)), ("y", |row| row)]);
    let (column_bytes, (mut lab, reads)) = (file.len() as u64 / 2, open(file));
    lab.trace("SELECT x, y + 1 FROM t ORDER BY y").unwrap();
    lab.trace("SET statistics.on_first_use = off; SELECT y FROM t WHERE x = 1").unwrap();
    assert_eq!(reads.take().1, 0);

    let query = "WITH w AS (SELECT x + 1 AS z, y FROM t) SELECT a.y FROM w a JOIN w b USING (z)";
    let table = planned(&mut lab, &format!("RESET ALL; {query}"));
    assert!((1..column_bytes / 4).contains(&reads.take().1));
    assert_eq!([0, 1].map(|column| table.columns[column].stats.distinct), [Some(1000), None]);
    lab.trace(query).unwrap();
    assert_eq!(reads.take().1, 0);
    // What one query has collected does not reach another that would not have.
    assert_eq!(planned(&mut lab, "SELECT x FROM t WHERE y = 1").columns[0].stats.distinct, None);
}

#[test]
fn analyze_counts_every_row_and_a_change_ends_it() {
    let rare_or_common = |row: i64| if row == 3 { 9 } else { i64::from(row % 4 == 0) };
    let (mut lab, _) = open(file_of(400_000, &[("x", rare_or_common)]));
    assert_eq!(stats(&mut lab).distinct, Some(2));
    for statement in ["ANALYZE", "ANALYZE t (x)", "ANALYZE TABLE t COMPUTE STATISTICS"] {
        lab.rows(statement).unwrap();
        let figures = listed(&mut lab, "t", "x");
        assert_eq!(figures[..2], ["common|0 = 75%, 1 = 25%, 9 = 0.00025%|all rows", "distinct|3|all rows"]);
    }
    lab.rows("SET statistics.on_first_use = off; INSERT INTO t VALUES (50)").unwrap();
    let stats = stats(&mut lab);
    assert!(matches!(stats.sources.common, Source::Sample(_)) && stats.max == Some(Value::Integer(50)));
}

#[test]
fn a_damaged_column_fails_analyze_and_no_query_that_skips_the_damage() {
    let mut file = file_of(200_000, &[("x", |row| row)]);
    file[4..200].fill(0xFF);
    let (mut lab, _) = open(file);
    assert_eq!(lab.rows("SELECT x FROM t WHERE x = 199999").unwrap(), ["199999"]);
    assert!(lab.rows("ANALYZE t").unwrap_err().message.contains("column x in row group 1"));
}

#[test]
fn samples_are_of_the_same_rows_however_the_table_was_filled() {
    let select = |range: &str| format!("INSERT INTO t SELECT n, -n FROM generate_series({range}) s(n);");
    let fillings = [
        select("1, 20000"),
        ["1, 7", "8, 15000", "15001, 20000"].map(select).join(" SELECT 1 FROM t WHERE x = y;"),
    ];
    let [at_once, in_parts] = fillings.map(|filling| {
        planned(
            &mut Lab::empty(),
            &format!("CREATE TABLE t (x INT, y INT); {filling} SELECT 1 FROM t WHERE x = y"),
        )
    });
    assert_eq!(format!("{:?}", at_once.columns), format!("{:?}", in_parts.columns));
    let [x, y] = [0, 1].map(|column| &at_once.columns[column].stats);
    assert_eq!((x.sample.len(), x.distinct), (1024, Some(20_000)));
    assert!(x.sample.iter().zip(y.sample.iter()).all(|(x, y)| x.as_f64() == y.as_f64().map(|y| -y)));
    assert!(x.sample[..32].iter().any(|value| value.as_f64() > Some(15_000.0)));
}

#[test]
fn common_values_nulls_and_buckets_add_up_and_follow_changes() {
    let mut lab = Lab::empty();
    let value = "CASE WHEN n % 10 = 0 THEN NULL WHEN n % 10 < 4 THEN 0 ELSE n END";
    lab.rows(&format!("CREATE TABLE t AS SELECT {value} AS x FROM generate_series(1, 1000) s(n)")).unwrap();
    let before = stats(&mut lab);
    assert_eq!((before.nulls, before.distinct, before.common.len()), (Some(100), Some(601), 1));
    let rest: f64 = before.histogram.iter().map(|bucket| bucket.share).sum();
    assert!((before.common[0].share - 0.3).abs() < 1e-9 && (rest - 0.6).abs() < 1e-9);

    lab.rows("DELETE FROM t WHERE x IS NULL; UPDATE t SET x = 1 WHERE x > 0").unwrap();
    let figures = listed(&mut lab, "t", "x");
    assert_eq!(figures[..2], ["common|1 = 66.667%, 0 = 33.333%|all rows", "distinct|2|all rows"]);
    lab.rows("TRUNCATE t").unwrap();
    assert!(stats(&mut lab).common.is_empty());
}
