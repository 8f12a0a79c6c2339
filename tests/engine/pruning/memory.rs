//! Scans within the memory limit.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow_array::StringArray;
use planlab_session::ErrorKind;
use planlab_storage::cached_bytes;
use planlab_tests::lab::Lab;

use super::{layout, numbered_notes, open_one, write};

#[test]
fn one_row_group_far_above_the_limit_is_aggregated_in_one_pass() {
    let file = numbered_notes(400_000, layout(usize::MAX, 5000));
    let size = file.len() as u64;
    let (mut lab, reads) = open_one(file);
    let sql = "SET exec.memory_limit = '2MB'; SELECT count(note), max(scattered) FROM t WHERE id % 4 > 0";
    assert_eq!(lab.rows(sql).unwrap(), ["300000|799998"]);
    assert!(size > 8 * (2 << 20) && reads.take().1 <= size);
    assert!(cached_bytes() <= 2 << 20 && reads.largest.load(Ordering::Relaxed) < 1 << 20);
}

#[test]
fn the_operator_that_holds_the_memory_is_named_and_only_its_query_fails() {
    let (mut lab, _) = open_one(numbered_notes(100_000, layout(30_000, 5000)));
    lab.rows("SET exec.memory_limit = '1MB'").unwrap();
    for (query, operator) in [
        ("SELECT * FROM t", "Output"),
        ("SELECT max(n) FROM (SELECT note, count(*) AS n FROM t GROUP BY note)", "HashAgg"),
        ("SELECT max(a.id + b.id) FROM t a JOIN t b ON a.note = b.note", "HashJoin"),
        ("SELECT max(r) FROM (SELECT rank() OVER (ORDER BY note) AS r FROM t)", "Window"),
        ("SELECT max(id) FROM (SELECT id FROM t ORDER BY note OFFSET 5)", "Sort"),
        ("SELECT count(*) FROM (SELECT note FROM t EXCEPT ALL SELECT note || 'x' FROM t)", "Except"),
    ] {
        let error = lab.rows(query).unwrap_err();
        let ending = "went over the memory limit of 1 MB (SET exec.memory_limit raises the limit)";
        assert!(error.message.starts_with(operator) && error.message.ends_with(ending), "{query}: {error}");
        assert_eq!(lab.rows("SELECT max(id) FROM t").unwrap(), ["99999"]);
    }
}

#[test]
fn a_page_above_the_limit_names_the_scan() {
    let text = Arc::new(StringArray::from(vec!["x".repeat(40 << 20)]));
    let (mut lab, _) = open_one(write(vec![("s", text)], layout(10, 10)));
    let error =
        lab.rows("SET exec.memory_limit = '16MB'; SELECT count(s || '') FROM t WHERE s <> 'xy'").unwrap_err();
    assert!(error.kind == ErrorKind::Limit && error.span.is_some());
    assert!(error.message.starts_with("TableScan t went over the memory limit of 16 MB"), "{error}");
    assert!(
        error.message.contains("t.parquet") && error.message.contains("SET exec.memory_limit"),
        "{error}"
    );
}

#[test]
fn replacing_a_table_frees_all_that_was_cached_of_it() {
    let mut lab = Lab::empty();
    let before = cached_bytes();
    lab.load("t.parquet", numbered_notes(5000, layout(1000, 100)));
    lab.rows("SELECT * FROM t WHERE id = 77; SELECT max(scattered) FROM t").unwrap();
    assert!(cached_bytes() > before);
    lab.load("t.parquet", numbered_notes(100, layout(1000, 100)));
    assert_eq!(cached_bytes(), before);
    assert_eq!(lab.rows("SELECT max(scattered) FROM t").unwrap(), ["198"]);
}
