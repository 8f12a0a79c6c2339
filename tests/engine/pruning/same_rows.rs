//! Random files and conditions give the same rows whether or not the scan applies the condition.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, Float32Array, Float64Array, Int32Array, ListArray,
    StringArray, TimestampNanosecondArray, UInt32Array,
};
use fastrand::Rng;
use parquet::file::properties::{EnabledStatistics, WriterVersion};

use super::{layout, open_one, write};

/// Every column's values stand for keys below this.
const KEYS: i32 = 200;
const COLUMNS: [&str; 9] = ["i", "u", "x", "r", "s", "d", "ts", "day", "b"];

fn float(key: i32) -> f64 {
    match key {
        0 => f64::NEG_INFINITY,
        99 => -0.0,
        50 | 150 => f64::NAN,
        199 => -f64::NAN,
        _ => f64::from(key - 100) / 4.0,
    }
}

fn text(key: i32) -> String {
    let start = ["a", "ab", "zé", "é\u{10FFFF}\u{10FFFF}"][key as usize / 50];
    format!("{start}{}{key:03}", "y".repeat(key as usize / 20 % 2 * 70))
}

/// Sorted, in clusters or in no order, with NULLs in none, some or long runs of the rows.
fn keys(rng: &mut Rng, rows: usize) -> Vec<Option<i32>> {
    let (order, nulls, cluster) = (rng.u8(..4), rng.u8(..3), rng.usize(1..rows / 4));
    let mut base = 0;
    let key = |row: usize| {
        if row.is_multiple_of(cluster) {
            base = rng.i32(0..KEYS - 3);
        }
        let key = match order {
            0 => (row * KEYS as usize / rows) as i32,
            1 => base,
            2 => base + rng.i32(0..4),
            _ => rng.i32(0..KEYS),
        };
        Some(key).filter(|_| [true, rng.u8(..50) > 0, base % 3 > 0][nulls as usize])
    };
    (0..rows).map(key).collect()
}

fn file(rng: &mut Rng, rows: usize) -> Vec<u8> {
    fn column<T, A: FromIterator<Option<T>>>(rng: &mut Rng, rows: usize, value: impl Fn(i32) -> T) -> A {
        keys(rng, rows).into_iter().map(|key| key.map(&value)).collect()
    }
    let decimals: Decimal128Array = column(rng, rows, |key| i128::from(key - 100) * 25);
    let lists =
        keys(rng, rows).into_iter().map(|key| key.map(|key| (0..key % 4).map(move |n| Some(key + n))));
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("id", Arc::new(Int32Array::from_iter_values(0..rows as i32))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
        ("i", Arc::new(column::<_, Int32Array>(rng, rows, |key| key - 100))),
        ("u", Arc::new(column::<_, UInt32Array>(rng, rows, |key| key as u32 * 20_000_000))),
        ("x", Arc::new(column::<_, Float64Array>(rng, rows, float))),
        ("r", Arc::new(column::<_, Float32Array>(rng, rows, |key| float(key) as f32))),
        ("s", Arc::new(column::<_, StringArray>(rng, rows, text))),
        ("d", Arc::new(decimals.with_precision_and_scale([9, 30][rng.usize(..2)], 2).unwrap())),
        ("ts", Arc::new(column::<_, TimestampNanosecondArray>(rng, rows, |key| i64::from(key - 100) * 700))),
        ("day", Arc::new(column::<_, Date32Array>(rng, rows, |key| key - 100))),
        ("b", Arc::new(column::<_, BooleanArray>(rng, rows, |key| key > 100))),
    ];
    let has_index = rng.u8(..3) > 0;
    let properties = layout([rows / 7, rows][rng.usize(..2)], rng.usize(rows / 60..rows / 8))
        .set_dictionary_enabled(rng.bool())
        .set_bloom_filter_enabled(rng.bool())
        .set_writer_version([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0][rng.usize(..2)])
        .set_statistics_truncate_length(Some(rng.usize(1..80)))
        .set_column_index_truncate_length(Some(rng.usize(1..80)))
        .set_statistics_enabled(if has_index { EnabledStatistics::Page } else { EnabledStatistics::Chunk })
        .set_offset_index_disabled(!has_index);
    write(columns, properties)
}

fn constant(rng: &mut Rng, column: &str) -> String {
    let key = rng.i32(0..KEYS);
    match column {
        _ if rng.u8(..30) == 0 => "NULL".into(),
        "i" => format!("{}{}", key - 100, ["", "", ".5", "e0"][rng.usize(..4)]),
        "u" => (i64::from(key) * 20_000_000).to_string(),
        "x" | "r" if rng.u8(..4) == 0 => format!("CAST('{}' AS DOUBLE)", ["NaN", "0", "-0"][rng.usize(..3)]),
        "x" | "r" | "d" => (f64::from(key - 100) / 4.0).to_string(),
        "s" => format!("'{}'", text(key)),
        "ts" => format!("TIMESTAMP '1970-01-01 00:00:00' + INTERVAL '{} microseconds'", key * 7 / 10 - 70),
        "day" => format!("DATE '1970-01-01' + INTERVAL '{} hours'", (key - 100) * 12),
        _ => rng.bool().to_string(),
    }
}

fn condition(rng: &mut Rng, depth: u8) -> String {
    let column = COLUMNS[rng.usize(..COLUMNS.len())];
    let (a, b, not) = (constant(rng, column), constant(rng, column), ["", "", "NOT "][rng.usize(..3)]);
    match rng.u8(if depth == 0 { 4 } else { 0 }..14) {
        0 | 1 => format!("({} AND {})", condition(rng, depth - 1), condition(rng, depth - 1)),
        2 => format!("({} OR {})", condition(rng, depth - 1), condition(rng, depth - 1)),
        3 => format!("NOT ({})", condition(rng, depth - 1)),
        4 => format!("{column} {not}BETWEEN {a} AND {b}"),
        5 => format!("{column} {not}IN ({a}, {b})"),
        6 => format!("{column} IS {not}NULL"),
        7 => format!("{column} IS {not}DISTINCT FROM {a}"),
        8 => {
            let prefix: String = text(rng.i32(0..KEYS)).chars().take(rng.usize(..6)).collect();
            format!("s {not}LIKE '{prefix}{}'", ["%", "%", "_%", "%7", ""][rng.usize(..5)])
        }
        9 => format!("id % {} = 3", rng.u32(4..3000)),
        10 => format!("CAST(d AS INTEGER) = {}", rng.i32(-25..25)),
        _ => format!("{column} {} {a}", ["=", "=", "<>", "<", "<=", ">", ">="][rng.usize(..7)]),
    }
}

#[test]
fn random_conditions_on_random_files() {
    let rounds = std::env::var("PLANLAB_FUZZ_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut skipping = 0;
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        // Some files have row groups of several pieces.
        let (rows, conditions) = if seed % 6 == 5 { (70_000, 4) } else { (rng.usize(500..3000), 30) };
        let bytes = file(rng, rows);
        let (mut plain, _) = open_one(bytes.clone());
        plain.rows("SET rules.push_filter_into_scan = off").unwrap();
        for _ in 0..conditions {
            let query = format!(
                "SELECT count(*), sum(id), sum(id * i), sum(id % 7 * length(s)), sum(id % 5 * list[2]), \
                 count(x), sum(d) FROM t WHERE {}",
                condition(rng, 2)
            );
            let wanted = plain.rows(&query).unwrap_or_else(|error| panic!("{error}\n{query}"));
            let (mut lab, _) = open_one(bytes.clone());
            // In part, then whole, then from the cache.
            for run in 0..3 {
                assert_eq!(lab.rows(&query).as_ref(), Ok(&wanted), "seed {seed}, run {run}: {query}");
            }
            skipping +=
                u64::from(lab.rows(&format!("EXPLAIN ANALYZE {query}")).unwrap().concat().contains(" by "));
        }
    }
    assert!(skipping > 3 * rounds, "only {skipping} conditions skipped anything");
}
