//! Import options, folders and `inspect`.

use std::path::Path;

use crate::{Outcome, folder, planlab};

const AMBIGUOUS: &str = "day,n\n01/02/2024,1\n03/04/2024,2\n";

/// `@` in an argument stands for the folder.
fn in_folder(folder: &Path, arguments: &[&str]) -> Outcome {
    let arguments: Vec<_> =
        arguments.iter().map(|word| word.replace('@', folder.to_str().unwrap())).collect();
    planlab(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), "")
}

fn query(folder: &Path, flags: &str, sql: &str) -> Outcome {
    let words: Vec<_> =
        ["query", "--format", "csv"].into_iter().chain(flags.split(' ')).chain([sql]).collect();
    in_folder(folder, &words)
}

#[test]
fn an_import_option_holds_for_the_file_before_it_or_for_all() {
    let data = folder("options", &[("a.csv", AMBIGUOUS), ("b.csv", AMBIGUOUS)]);
    let sql = "SELECT min(a.day) AS a, min(b.day) AS b FROM a, b";
    let own = query(&data, "--data @/a.csv --with date_order=dmy --data @/b.csv", sql);
    assert_eq!(own.out, "a,b\n2024-02-01,01/02/2024\n");
    assert!(own.err.starts_with("warning: b: ") && own.err.contains("--with date_order="), "{}", own.err);

    let common =
        query(&data, "--with date_order=mdy --data @/a.csv --with date_order=dmy --data @/b.csv", sql);
    assert_eq!((&*common.out, &*common.err), ("a,b\n2024-02-01,2024-01-02\n", ""));
}

#[test]
fn a_wrong_import_option_is_refused_with_the_right_ones() {
    let data = folder("wrong-option", &[("a.csv", AMBIGUOUS)]);
    let unknown = query(&data, "--data @/a.csv --with delimiter=;", "SELECT 1");
    assert!(unknown.code == 1 && unknown.err.contains("separator"), "{}", unknown.err);
    assert_eq!(query(&data, "--data @/a.csv --with separator", "SELECT 1").code, 2);
}

#[test]
fn a_folder_of_parts_is_one_table_among_the_others() {
    let files = [
        ("shops.csv", "id\n1\n"),
        ("sales/year=2023/part-0.csv", "n\n5\n"),
        ("sales/year=2024/part-0.csv", "n\n7\n"),
        ("old/drafts/broken.json", "{"),
    ];
    let data = folder("warehouse", &files);
    assert_eq!(query(&data, "--data @", "SHOW TABLES").out, "name\nsales\nshops\n");
    assert_eq!(query(&data, "--data @/sales", "SELECT n FROM sales WHERE year = 2024").out, "n\n7\n");
}

#[test]
fn a_named_folder_is_one_table_whatever_its_files_are_called() {
    let data = folder("months", &[("jan.csv", "n\n5\n"), ("feb.csv", "n\n7\n")]);
    assert_eq!(query(&data, "--data t=@", "SELECT sum(n) AS n FROM t").out, "n\n12\n");
}

#[test]
fn an_import_keeps_to_the_memory_limit() {
    let rows: String = (0..50_000).map(|n| format!("{n},name {n}\n")).collect();
    let data = folder("limited", &[("a.csv", &format!("id,name\n{rows}"))]);
    let refused = query(&data, "--memory-limit 100KB --data @/a.csv", "SELECT 1");
    assert!(
        refused.code == 1 && refused.err.contains("a.csv") && refused.err.contains("limit"),
        "{}",
        refused.err
    );
    assert_eq!(
        query(&data, "--memory-limit 100MB --data @/a.csv", "SELECT count(*) AS n FROM a").out,
        "n\n50000\n"
    );
}

#[test]
fn inspect_shows_options_that_can_be_given_back() {
    let data = folder("inspected", &[("till.csv", "zip;price\n02134;1,5\n")]);
    let shown = in_folder(&data, &["inspect", "--data", "@/till.csv"]).out;
    for line in ["'separator=;'", "decimal=comma", "type.zip=VARCHAR", "type.price=DOUBLE"] {
        assert!(shown.contains(line), "{shown}");
    }
    assert_eq!(planlab(&["inspect"], "").code, 1);
}
