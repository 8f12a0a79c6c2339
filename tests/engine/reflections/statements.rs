//! The statements, their errors, and the system tables.

use planlab_protocol::MatchStage;

use super::{lab, run, stage};
use crate::page::Page;

#[test]
fn each_mistake_is_named_at_its_words() {
    let mut page = Page::opened();
    page.change(
        "CREATE TABLE n (l INT[], f DOUBLE); ALTER TABLE emp CREATE RAW REFLECTION taken USING DISPLAY (id)",
    )
    .unwrap();
    let aggregate = "emp CREATE AGGREGATE REFLECTION r USING";
    for (statement, words, message) in [
        ("emp CREATE RAW REFLECTION r USING DISPLAY (nmae)".to_owned(), "nmae", "emp has no column nmae"),
        ("emp CREATE RAW REFLECTION r USING DISPLAY (id, ID)".into(), "ID", "named twice"),
        ("emp CREATE RAW REFLECTION taken USING DISPLAY (id)".into(), "taken", "already has a reflection"),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (id) LOCALSORT BY (sal)".into(),
            "sal",
            "must be in DISPLAY",
        ),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (sal) PARTITION BY (sal) LOCALSORT BY (SAL)".into(),
            "SAL",
            "cannot be sorted by too",
        ),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (sal) PARTITION BY (month(SAL))".into(),
            "SAL",
            "needs a date",
        ),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (sal) PARTITION BY (week(sal))".into(),
            "week",
            "no partition transform",
        ),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (sal) PARTITION BY (bucket(0, sal))".into(),
            "0",
            "from 1 up",
        ),
        (
            "emp CREATE RAW REFLECTION r USING DISPLAY (sal) EXPIRE AFTER 'soon'".into(),
            "'soon'",
            "length of time",
        ),
        ("emp CREATE EXTERNAL REFLECTION r USING dept".into(), "EXTERNAL REFLECTION", "not supported"),
        (format!("{aggregate} MEASURES (sal (AVG))"), "AVG", "SUM, COUNT"),
        (format!("{aggregate} MEASURES (name (SUM))"), "name", "needs a number"),
        (format!("{aggregate} DIMENSIONS (id BY DAY)"), "id", "needs a timestamp"),
        (
            format!("{aggregate} DIMENSIONS (id) MEASURES (sal) PARTITION BY (SAL)"),
            "SAL",
            "must be in DIMENSIONS",
        ),
        (
            format!("{aggregate} DIMENSIONS () MEASURES ()"),
            "USING DIMENSIONS () MEASURES ()",
            "needs a dimension or a measure",
        ),
        ("n CREATE AGGREGATE REFLECTION r USING DIMENSIONS (l)".into(), "l", "only be in DISPLAY"),
        ("emp DROP REFLECTION takn".into(), "takn", "did you mean taken"),
        ("nowhere REFRESH REFLECTIONS".into(), "nowhere", "no table nowhere"),
    ] {
        let sql = format!("ALTER TABLE {statement}");
        let failure = page.change(&sql).unwrap_err();
        let range = failure.range.unwrap();
        assert!(failure.message.contains(message), "{sql}: {}", failure.message);
        assert_eq!(&sql[range.from as usize..range.to as usize], words, "{sql}");
    }
    assert_eq!(page.workspace.reflections.len(), 1);
}

#[test]
fn every_clause_of_dremio_is_read() {
    let mut lab = lab(r#"CREATE VIEW "odd name" AS SELECT a AS "a b", c, ts, s, s AS row_count FROM t;
        ALTER VDS "odd name" CREATE AGGREGATE REFLECTION r USING DIMENSIONS ("a b", c, ts BY DAY, row_count)
        MEASURES (s (MIN, MAX, SUM, COUNT, APPROXIMATE COUNT DISTINCT), c) DISTRIBUTE BY (c)
        CONSOLIDATED PARTITION BY (month(ts), bucket(3, c), truncate(2, "a b")) LOCALSORT BY (row_count) ARROW CACHE"#);
    super::serves(&mut lab, "SELECT a, count(*), max(s) FROM t WHERE c = 'c3' GROUP BY a", "Only the bucket");
}

#[test]
fn values_of_every_type_come_back_from_parquet() {
    let mut lab = lab("CREATE TABLE all_types AS SELECT true AS o, CAST(1 AS TINYINT) AS i, CAST('99999999999999999999999' AS HUGEINT) AS h,
        CAST(1.5 AS DECIMAL(30,4)) AS d, CAST(0.1 AS REAL) AS f, CAST('NaN' AS DOUBLE) AS g, 'é' AS s, CAST('\\xFF' AS BLOB) AS b, DATE '0001-02-03' AS dt,
        TIME '23:59:59.000001' AS tm, TIMESTAMP '1969-12-31 23:59:59.5' AS ts, INTERVAL '-1 month 3 days 0.000001 seconds' AS iv, [1, NULL] AS l,
        {'x': CAST(1 AS HUGEINT)} AS st, MAP {'k': 2} AS m, CAST('{\"a\": 1}' AS JSON) AS j;
        INSERT INTO all_types DEFAULT VALUES; CREATE VIEW v AS SELECT *, NULL AS nothing FROM all_types;
        ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY (o, i, h, d, f, g, s, b, dt, tm, ts, iv, l, st, m, j, nothing) LOCALSORT BY (iv);
        ALTER VIEW v CREATE AGGREGATE REFLECTION sums USING DIMENSIONS (iv, nothing) MEASURES (i, h, d, f, iv)");
    assert!(stage(&mut lab, "SELECT * FROM v") >= MatchStage::Matched);
    run(&mut lab, "INSERT INTO all_types SELECT * FROM all_types; ALTER VIEW v REFRESH REFLECTIONS");
    assert_eq!(
        run(&mut lab, "SELECT refresh, row_count FROM sys.materializations"),
        ["incremental|4", "incremental|2"]
    );
    let verdicts =
        super::verdicts(&mut lab, "SELECT iv, sum(i), sum(h), avg(d), sum(f), sum(iv) FROM v GROUP BY iv");
    assert!(verdicts.iter().all(|verdict| verdict.stage >= MatchStage::Matched), "{verdicts:?}");
}

#[test]
fn the_system_tables_list_state_size_age_and_hits() {
    let mut lab = lab(
        "ALTER TABLE t CREATE AGGREGATE REFLECTION r USING DIMENSIONS (a); ALTER TABLE u CREATE RAW REFLECTION r USING DISPLAY (k)",
    );
    run(
        &mut lab,
        "SELECT a, count(*) FROM t GROUP BY a; SELECT DISTINCT a FROM t; EXPLAIN SELECT DISTINCT a FROM t; SELECT DISTINCT b FROM t",
    );
    run(&mut lab, "ALTER TABLE u DISABLE REFLECTION r");
    let listed =
        "SELECT name, anchor, kind, state, row_count, bytes > 0, age_seconds, hits FROM sys.reflections";
    assert_eq!(run(&mut lab, listed), ["r|t|aggregate|active|4|true|0|2", "r|u|raw|disabled|8|true|0|0"]);
    assert_eq!(
        run(
            &mut lab,
            "SELECT reflection, files, refresh, hits, normalization FROM sys.materializations WHERE anchor = 't'"
        ),
        ["r|1|full|2|1"]
    );
    assert_eq!(
        super::verdicts(&mut lab, "SELECT k FROM u")[1].reason,
        "It is disabled: no query uses it until it is switched on."
    );
    run(
        &mut lab,
        "ALTER TABLE u ENABLE REFLECTION r; ALTER TABLE t DROP REFLECTION r; ALTER TABLE t DROP REFLECTION IF EXISTS r",
    );
    assert_eq!(run(&mut lab, "SELECT anchor, state FROM sys.reflections"), ["u|active"]);
    assert_eq!(run(&mut lab, "DROP TABLE u CASCADE; SELECT count(*) FROM sys.materializations"), ["0"]);
}

#[test]
fn a_view_whose_rows_are_not_certain_is_never_reflected() {
    for (view, why) in [
        ("SELECT id FROM emp LIMIT 2", "LIMIT"),
        ("SELECT id FROM emp WHERE random() < 0.5", "another value each time"),
    ] {
        let mut page = Page::opened();
        let summary = page
            .change(&format!(
                "CREATE VIEW v AS {view}; ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY (id)"
            ))
            .unwrap();
        assert!(summary.contains("will not be built") && summary.contains(why), "{summary}");
        assert_eq!(page.answer("SELECT state FROM sys.reflections"), crate::page::one("invalid"));
        assert!(page.saved_rows.is_empty());
    }
}

#[test]
fn a_number_in_a_view_is_read_wherever_the_view_is_named() {
    let mut lab = lab("CREATE VIEW v AS SELECT a FROM t WHERE s BETWEEN 1 AND 40");
    for spaces in 1..40 {
        assert_eq!(run(&mut lab, &format!("SELECT a FROM{}v", " ".repeat(spaces))).len(), 4);
    }
}

#[test]
fn or_replace_takes_the_place_of_a_reflection_unless_it_fails() {
    let create =
        |column| format!("ALTER TABLE t CREATE OR REPLACE RAW REFLECTION r USING DISPLAY ({column})");
    let mut lab = lab(&format!("{}; {}", create("a"), create("b")));
    lab.rows(&create("nothing")).unwrap_err();
    assert_eq!(run(&mut lab, "SELECT definition FROM sys.reflections"), ["RAW USING DISPLAY (b)"]);
}
