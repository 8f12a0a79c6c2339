//! Folders of parts: partition columns, parts that differ, and Delta logs.

use arrow_array::{ArrayRef, Float32Array, Int32Array, Int64Array, NullArray, StringArray};
use planlab_storage::ReadRequest;

use crate::parquet_tools::{array, load, plain};
use crate::reading::{Outcome, parts};

fn number(n: i32) -> ArrayRef {
    array(Int32Array::from(vec![n]))
}

fn part(n: i32) -> Vec<u8> {
    plain(vec![("n", number(n))])
}

fn load_with(files: Vec<(&str, Vec<u8>)>, option: &str, value: &str) -> Outcome {
    load(ReadRequest { options: [(option.to_owned(), value.to_owned())].into(), ..parts(files) })
}

#[test]
fn partition_values_are_decoded_and_typed_without_loss() {
    let cases = [
        (["2023", "__HIVE_DEFAULT_PARTITION__"], "BIGINT: 2023 | NULL"),
        (["01", "12"], "VARCHAR: 01 | 12"),
        (["a%2Fb%20%C3%A9", "100%"], "VARCHAR: a/b é | 100%"),
        (["2024-01-31", ""], "DATE: 2024-01-31 | NULL"),
        (["2024-01-31 12%3A00%3A00.000", "NULL"], "TIMESTAMP: 2024-01-31 12:00:00 | NULL"),
        (["True", "false"], "BOOLEAN: true | false"),
        (["1.5", "-0.25"], "DOUBLE: 1.5 | -0.25"),
        (["1.10", "1.1"], "VARCHAR: 1.10 | 1.1"),
        (["12345678901234567890123", "1"], "VARCHAR: 12345678901234567890123 | 1"),
    ];
    for (values, wanted) in cases {
        let [first, second] = values.map(|value| format!("k={value}/part.parquet"));
        let outcome = load(parts(vec![(&first, part(1)), (&second, part(2))]));
        assert_eq!(outcome.table(), ["n INTEGER: 1 | 2".to_owned(), format!("k {wanted}")]);
    }
}

#[test]
fn partitions_take_options_in_any_format() {
    for (extension, bytes) in [("parquet", part(1)), ("csv", b"n\n1\n".to_vec())] {
        let path = format!("month=07/a.{extension}");
        let files = || vec![(path.as_str(), bytes.clone())];
        assert_eq!(load(parts(files())).table()[1], "month VARCHAR: 07");
        assert_eq!(load_with(files(), "type.month", "INTEGER").table()[1], "month INTEGER: 7");
        assert_eq!(load_with(files(), "partitions", "false").table().len(), 1);
        assert!(load_with(files(), "type.month", "DATE").cause().starts_with("in the folders of month"));
    }
}

#[test]
fn a_key_that_the_files_have_too_comes_once() {
    let other = plain(vec![("m", number(0))]);
    let both = plain(vec![("m", number(0)), ("n", number(1))]);
    assert_eq!(
        load(parts(vec![("N=1/a.parquet", both), ("N=2/a.parquet", other)])).table()[1..],
        ["n INTEGER: 1 | 2"]
    );
    assert_eq!(
        load_with(vec![("n=1/a.csv", b"n\n1\n".to_vec())], "type.n", "VARCHAR").table(),
        ["n VARCHAR: 1"]
    );
}

#[test]
fn parts_are_matched_by_name_and_widened() {
    let first = plain(vec![("a", number(1)), ("x", number(16_777_217)), ("s", array(NullArray::new(1)))]);
    let second = plain(vec![
        ("s", array(StringArray::from(vec!["new"]))),
        ("X", array(Float32Array::from(vec![0.5]))),
        ("a", array(Int64Array::from(vec![1 << 40]))),
        ("late", number(2)),
    ]);
    let outcome = load(parts(vec![("0.parquet", first), ("1.parquet", second)]));
    let wanted = [
        "a BIGINT: 1 | 1099511627776",
        "x DOUBLE: 16777217.0 | 0.5",
        "s VARCHAR: NULL | new",
        "late INTEGER: NULL | 2",
    ];
    assert_eq!(outcome.table(), wanted);
    assert!(outcome.remarks()[0].contains("lack late") && outcome.remarks()[1].contains("a and x"));
}

#[test]
fn parts_that_do_not_fit_are_both_named() {
    let files = || {
        vec![("0.parquet", part(1)), ("1.parquet", plain(vec![("n", array(StringArray::from(vec!["a"])))]))]
    };
    let outcome = load(parts(files()));
    assert!(outcome.cause().contains("n is INTEGER in parts/0.parquet, but VARCHAR in parts/1.parquet"));
    assert_eq!(load_with(files(), "type.n", outcome.choice("type.n")).table(), ["n VARCHAR: 1 | a"]);
    let strangers = load(parts(vec![("0.parquet", part(1)), ("1.parquet", plain(vec![("m", number(1))]))]));
    assert_eq!(strangers.cause(), "parts/0.parquet and parts/1.parquet have no column in common");
    let cut = load(parts(vec![("0.parquet", part(1)), ("1.parquet", b"PAR1".to_vec())]));
    assert!(cut.columns.unwrap_err().message.starts_with("cannot read parts/1.parquet: it is cut off"));
}

fn delta(commits: &[(u32, &str)]) -> Outcome {
    let paths: Vec<String> =
        commits.iter().map(|(version, _)| format!("_delta_log/{version:020}.json")).collect();
    let mut files = vec![("a b.parquet", part(1)), ("c.parquet", part(2)), ("d.parquet", part(3))];
    files
        .extend(paths.iter().zip(commits).map(|(path, (_, text))| (path.as_str(), text.as_bytes().to_vec())));
    load(parts(files))
}

#[test]
fn a_delta_table_has_the_rows_of_its_latest_version() {
    let first = "{\"add\":{\"path\":\"a%20b.parquet\"}}\n{\"add\":{\"path\":\"c.parquet\"}}\n";
    let second = r#"{"remove":{"path":"c.parquet","deletionVector":null}}"#;
    assert_eq!(delta(&[(0, first)]).table(), ["n INTEGER: 1 | 2"]);
    assert_eq!(delta(&[(0, first), (1, second)]).table(), ["n INTEGER: 1"]);
}

#[test]
fn a_table_whose_log_cannot_be_followed_is_refused() {
    let cases = [
        (7, r#"{"add":{"path":"c.parquet"}}"#, "early commits are gone"),
        (0, r#"{"add":{"path":"c.parquet","deletionVector":{"cardinality":1}}}"#, "deletion vectors"),
        (0, r#"{"metaData":{"configuration":{"delta.columnMapping.mode":"name"}}}"#, "mapped column names"),
        (0, r#"{"add":{"path":"e.parquet"}}"#, "parts/e.parquet is missing"),
        (0, r#"{"add":"#, "is damaged"),
    ];
    for (version, commit, wanted) in cases {
        assert!(delta(&[(version, commit)]).cause().contains(wanted), "{wanted}");
    }
    let iceberg =
        load(parts(vec![("data/a.parquet", part(1)), ("metadata/v1.metadata.json", b"{}".to_vec())]));
    assert!(iceberg.cause().starts_with("it is an Iceberg table"));
}
