//! `planlab export`. That the scripts give our rows in the engines themselves is for `scripts/elsewhere` to check.

use super::{Outcome, folder, planlab};

fn export(dialect: &str, options: &[&str], sql: &str) -> Outcome {
    planlab(&[&["export", "--sample", "--dialect", dialect], options].concat(), sql)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}

#[test]
fn each_dialect_gets_our_division_and_order() {
    let sql = "SELECT sal / id AS Part, name || 'x' AS n FROM emp ORDER BY Part";
    for (dialect, parts) in [
        ("spark", ["ansi.enabled = true", "sal DIV id", "ORDER BY Part NULLS LAST"]),
        ("duckdb", ["integer_division = true", "sal / id", "default_null_order"]),
        ("postgres", ["name TEXT COLLATE \"C\"", "|| 'x') COLLATE \"C\"", "ORDER BY \"Part\""]),
    ] {
        let Outcome { code, out, err } = export(dialect, &[], sql);
        assert_eq!((code, err.as_str()), (0, ""));
        assert_has(&out, &parts);
        assert!(out.contains("'Ada'") && !out.contains("bonus"), "{out}");
    }
}

#[test]
fn a_step_must_be_a_logical_one() {
    let sql = "CREATE TABLE t AS SELECT 1 AS x, 2 AS y; SELECT x FROM t WHERE x > 1 - 1";
    assert_has(&export("duckdb", &["--step", "0"], sql).out, &["the query as written", "x > 1 - 1"]);
    assert_has(&export("duckdb", &[], sql).out, &["the final logical plan", "x > 0"]);
    let trace = planlab(&["trace", "--format", "json"], sql).json_lines();
    let physical = trace[0]["steps"].as_array().unwrap().len() - 1;
    for (step, message) in [(physical, "is the physical plan"), (physical + 1, "there is no step")] {
        let Outcome { code, out, err } = export("duckdb", &["--step", &step.to_string()], sql);
        assert_eq!((code, out.as_str()), (1, ""));
        assert_has(&err, &[message]);
    }
}

#[test]
fn bad_usage_exits_with_2() {
    assert_eq!(planlab(&["export", "SELECT 1"], "").code, 2);
    assert_eq!(planlab(&["export", "--dialect", "oracle", "SELECT 1"], "").code, 2);
    assert_eq!(planlab(&["export", "--dialect", "spark", "--step", "last", "SELECT 1"], "").code, 2);
}

#[test]
fn a_gap_is_named_in_the_script_and_on_standard_error() {
    let Outcome { code, out, err } = export("postgres", &[], "SELECT kurtosis(sal) FROM emp");
    assert_eq!((code, err.as_str()), (1, "error: kurtosis: it has no translation to PostgreSQL\n"));
    assert_has(&out, &["CANNOT GIVE THE SAME ROWS:\n--   * kurtosis:", "SELECT kurtosis(sal)"]);

    let Outcome { code, out, err } = export("spark", &[], "SELECT initcap(name) FROM emp");
    assert_eq!(code, 0);
    assert_has(&err, &["warning: initcap: "]);
    assert_has(&out, &["may differ for some values:\n--   * initcap:"]);
}

#[test]
fn text_stays_text() {
    let sql = "SELECT name || E'it''s \\\\ `\"\\n' AS \"a`b\"\"c'\" FROM emp";
    assert_has(&export("spark", &[], sql).out, &[r#"'it\'s \\ `"\u000A' AS `a``b"c'`"#]);
    let out = export("postgres", &[], "SELECT {'x\nDROP TABLE emp;': id} AS s FROM emp").out;
    let head = out.split("\n\n").next().unwrap();
    assert!(head.contains("DROP TABLE") && head.lines().all(|line| line.starts_with("-- ")), "{out}");
}

#[test]
fn only_a_plain_file_is_left_to_the_engine() {
    let data = folder("export-files", &[("plain.csv", "a;b\n1;x\n"), ("odd.csv", "a,b\n\"1,234\",x\n5,y\n")]);
    let script = |dialect, sql| export(dialect, &["--data", data.to_str().unwrap()], sql).out;
    assert_has(&script("postgres", "FROM plain"), &["\\copy plain FROM '", "DELIMITER ';'"]);
    assert_has(&script("duckdb", "FROM plain"), &["read_csv(", "{'a': 'BIGINT', 'b': 'VARCHAR'}"]);
    assert_has(&script("spark", "FROM plain"), &["USING csv", "sep ';'"]);
    assert_has(
        &script("duckdb", "DELETE FROM plain; INSERT INTO plain VALUES (2, 'z'); FROM plain"),
        &["(2, 'z')"],
    );
    assert!(!script("duckdb", "FROM odd").contains("read_csv"));
}

#[test]
fn a_large_table_is_named_or_written_out() {
    let sql = "CREATE TABLE big AS FROM range(20000) r (x); SELECT sum(x) FROM big";
    let Outcome { code, err, .. } = export("postgres", &[], sql);
    assert_eq!(code, 1);
    assert_has(&err, &["The rows of big", "--data-dir"]);

    let data = folder("export-copies", &[]);
    let Outcome { code, out, .. } = export("postgres", &["--data-dir", data.to_str().unwrap()], sql);
    assert_eq!(code, 0);
    assert_has(&out, &["export-copies/big.csv'"]);
    assert_eq!(std::fs::read_to_string(data.join("big.csv")).unwrap().lines().count(), 20_001);
}

#[test]
fn a_copy_never_replaces_a_tables_own_file() {
    let text = format!("a\n{}", "1\nNA\n".repeat(6000));
    let data = folder("export-own", &[("own.csv", &text)]);
    let path = data.to_str().unwrap();
    let Outcome { code, err, .. } = export("postgres", &["--data", path, "--data-dir", path], "FROM own");
    assert_eq!(code, 1);
    assert_has(&err, &["is a table's own file"]);
    assert_eq!(std::fs::read_to_string(data.join("own.csv")).unwrap(), text);
}
