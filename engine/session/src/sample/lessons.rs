//! Tables of numbers for the lessons on estimates and join order. Their sizes and distinct counts are round.

use planlab_plan::{Type, Value};
use planlab_storage::TableBuilder;

use super::Sample;

/// Each column is a function of the row's number, which counts from 0.
macro_rules! numbers {
    ($name:literal, $rows:literal, |$row:ident| $($column:literal: $value:expr),+) => {
        Sample {
            name: $name,
            columns: &[$(($column, Type::Integer, true)),+],
            rows: || $rows,
            fill: |table| fill(table, $rows, &[$(|$row| $value),+]),
            ..Sample::BLANK
        }
    };
}

pub(super) const TABLES: [Sample; 9] = [
    // 100 cities, 10 in each country.
    numbers!("lesson.addr", 10_000, |row| "id": row, "city": row % 100, "country": row % 100 / 10),
    // A chain whose joins keep 1/100, 1/200 and 1/50 of their pairs.
    numbers!("lesson.a", 10, |row| "x": row),
    numbers!("lesson.b", 1000, |row| "x": row % 100, "y": row / 5),
    numbers!("lesson.c", 10, |row| "y": row * 2, "z": row),
    numbers!("lesson.d", 100, |row| "z": row % 50),
    // One whose joins keep 1/1000, 1/10 and 1/1000.
    numbers!("lesson.p", 10, |row| "x": row),
    numbers!("lesson.q", 1000, |row| "x": row, "y": row % 10),
    numbers!("lesson.r", 1000, |row| "y": row % 10, "z": row),
    numbers!("lesson.s", 10, |row| "z": row),
];

fn fill(table: &mut TableBuilder, rows: u32, columns: &[fn(u32) -> u32]) {
    for row in 0..rows {
        table.push_row(&columns.iter().map(|column| Value::Integer(column(row).into())).collect::<Vec<_>>());
    }
}
