//! Staleness, expiry, and the two ways to refresh.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_protocol::MatchStage::{Chosen, Unused};
use planlab_protocol::{FileSource, Request, SourceFile};
use planlab_session::Session;
use planlab_tests::lab::Lab;

use super::{lab, reflecting, run, stage};
use crate::page::{Page, one};

const QUERY: &str = "SELECT a, sum(s), count(*) FROM t GROUP BY a";
const NEW_ROW: &str = "INSERT INTO t (a, b, s, k) VALUES (1, 1, 5, 1)";
const REFRESH: &str =
    "ALTER VIEW v REFRESH REFLECTIONS; SELECT refresh || ': ' || refresh_reason FROM sys.materializations";

#[test]
fn each_change_takes_it_out_of_use_until_a_refresh() {
    let mut lab =
        lab("CREATE VIEW inner_view AS SELECT * FROM t; CREATE VIEW v AS SELECT a, s FROM inner_view;
        ALTER VIEW v CREATE AGGREGATE REFLECTION r USING DIMENSIONS (a) MEASURES (s)");
    for (change, refresh) in [
        (NEW_ROW, "incremental: t has 1 new row"),
        ("UPDATE t SET s = 0 WHERE a = 2", "full: rows of t were changed, deleted or replaced"),
        (
            &format!("DELETE FROM t WHERE s = 5; {NEW_ROW}"),
            "full: rows of t were changed, deleted or replaced",
        ),
        ("ALTER TABLE t ADD COLUMN more INT", "full: rows of t were changed, deleted or replaced"),
        ("CREATE OR REPLACE VIEW inner_view AS SELECT a, s FROM t", "full: the view inner_view has changed"),
        (
            "CREATE OR REPLACE TABLE t AS SELECT a, s + 1 AS s FROM t",
            "full: rows of t were changed, deleted or replaced",
        ),
    ] {
        run(&mut lab, change);
        assert_eq!(stage(&mut lab, QUERY), Unused, "{change}");
        assert_eq!(run(&mut lab, "SELECT state FROM sys.reflections"), ["stale"]);
        assert_eq!(run(&mut lab, REFRESH), [refresh]);
        assert_eq!(stage(&mut lab, QUERY), Chosen, "{change}");
    }
    run(
        &mut lab,
        "DELETE FROM t WHERE a = 99; INSERT INTO w VALUES (1, 'x'); CREATE INDEX ON t (a); ANALYZE t",
    );
    assert_eq!(stage(&mut lab, QUERY), Chosen);
    assert_eq!(run(&mut lab, REFRESH), ["skipped: nothing has changed"]);
    assert_eq!(
        run(&mut lab, &REFRESH.replace("REFLECTIONS", "REFLECTION r FULL")),
        ["full: that was asked for"]
    );
    run(&mut lab, "TRUNCATE t");
    assert_eq!(stage(&mut lab, QUERY), Unused);
}

#[test]
fn a_refresh_is_incremental_where_that_is_legal_and_says_why_not() {
    let new_tag = "INSERT INTO w VALUES (3, 'three')";
    for (view, change, words) in [
        ("SELECT a, tag FROM t JOIN w USING (b) WHERE s > 1", NEW_ROW, "incremental"),
        ("SELECT a, tag FROM t JOIN w USING (b)", new_tag, "incremental"),
        ("SELECT a, min(s) AS low, count(n) AS n FROM t GROUP BY a", NEW_ROW, "incremental"),
        ("SELECT a, tag FROM t LEFT JOIN w USING (b)", NEW_ROW, "incremental"),
        // The foreign key holds for all of u, and not for its new row alone.
        ("SELECT a FROM t JOIN u USING (k)", "INSERT INTO u VALUES (99, 'new', 0)", "incremental"),
        ("SELECT a, tag FROM t LEFT JOIN w USING (b)", new_tag, "go through \"Left join\""),
        ("SELECT a, tag FROM t JOIN w USING (b)", &format!("{NEW_ROW}; {new_tag}"), "only one table's"),
        (
            "SELECT a, count(*) AS n FROM t GROUP BY a HAVING count(*) > 500",
            NEW_ROW,
            "go through \"Aggregate\"",
        ),
        ("SELECT a, avg(s) AS mean FROM t GROUP BY a", NEW_ROW, "avg(s) cannot be put together"),
        ("SELECT sum(s) AS total FROM t GROUP BY a", NEW_ROW, "does not store the group key a"),
        (
            "SELECT k, name, sum(s) AS total FROM u JOIN t USING (k) GROUP BY u.k",
            "INSERT INTO u VALUES (99, 'new', 0)",
            "relies on a key",
        ),
        ("SELECT x.tag FROM w x JOIN w y USING (b)", new_tag, "reads w twice"),
        ("SELECT a FROM t UNION ALL SELECT b FROM w", NEW_ROW, "go through \"Union"),
    ] {
        let mut lab = reflecting(view);
        let refresh = run(&mut lab, &format!("{change}; {REFRESH}")).remove(0);
        assert!(
            refresh.contains(words) && refresh.starts_with("incremental") == (words == "incremental"),
            "{view}: {refresh}"
        );
        assert!(stage(&mut lab, "SELECT * FROM v") > planlab_protocol::MatchStage::Considered, "{view}");
    }
}

#[test]
fn appended_files_are_written_together_before_they_are_many() {
    let mut lab = reflecting("SELECT a, s FROM t WHERE a = 1");
    let step = format!("{NEW_ROW}; ALTER VIEW v REFRESH REFLECTIONS; SELECT files FROM sys.materializations");
    let files: Vec<String> = (0..9).flat_map(|_| run(&mut lab, &step)).collect();
    assert_eq!(files, ["2", "3", "4", "5", "6", "7", "8", "1", "2"]);
    assert_eq!(stage(&mut lab, "SELECT * FROM v"), Chosen);
}

thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });

#[test]
fn it_expires_and_follows_the_clock() {
    let mut lab = Lab(Session::new(|| NOW.get()).with_formats(Rc::new(AllFormats)));
    run(
        &mut lab,
        &format!(
            "{}; CREATE VIEW v AS SELECT a, ts FROM t WHERE ts > now();
        ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY (a, ts) EXPIRE AFTER '3 hours'",
            super::TABLES
        ),
    );
    NOW.set(2.9 * 3_600_000.0);
    assert!(stage(&mut lab, "SELECT * FROM v") > Unused);
    NOW.set(3.0 * 3_600_000.0);
    assert_eq!(stage(&mut lab, "SELECT * FROM v"), Unused);
    assert_eq!(run(&mut lab, "SELECT state, age_seconds FROM sys.reflections"), ["expired|10800"]);
    NOW.set(1_710_000_000_000.0);
    assert_eq!(run(&mut lab, REFRESH), ["full: its plan is no longer the stored one"]);
    assert_eq!(stage(&mut lab, "SELECT * FROM v"), Chosen);
}

#[test]
fn one_that_no_longer_fits_does_not_hold_the_others_up() {
    let mut page = Page::opened();
    page.change("CREATE VIEW v AS SELECT id, sal FROM emp; ALTER VIEW v CREATE RAW REFLECTION wide USING DISPLAY (id, sal);
        ALTER VIEW v CREATE RAW REFLECTION narrow USING DISPLAY (id); CREATE OR REPLACE VIEW v AS SELECT id FROM emp").unwrap();
    assert_eq!(
        page.change("ALTER VIEW v REFRESH REFLECTIONS").unwrap(),
        "Reflection wide cannot be refreshed: v has no column sal. Reflection narrow refreshed in full, as the view v has changed"
    );
    page.change("ALTER TABLE emp CREATE RAW REFLECTION own USING DISPLAY (id); ALTER TABLE emp RENAME TO staff; ALTER TABLE staff REFRESH REFLECTIONS").unwrap();
    assert_eq!(page.answer("SELECT name FROM sys.reflections WHERE state = 'active'"), one("own"));
}

fn drop_folder(page: &mut Page, parts: &[(&str, &str)]) {
    let mut files = Vec::new();
    for (name, text) in parts {
        let (id, bytes) = (page.files.len() as u32 + 1, Arc::new(text.as_bytes().to_vec()));
        page.files.insert(id, bytes.clone());
        page.service.attach_file(id, bytes);
        files.push(SourceFile { id, path: format!("rain/{name}.csv"), bytes: text.len() as u64 });
    }
    page.call(Request::AddFile {
        source: FileSource { name: "rain".into(), files, options: Default::default() },
        table: None,
    })
    .unwrap();
}

#[test]
fn new_files_are_added_and_a_replaced_file_is_not_trusted() {
    let (mut page, total) = (Page::opened(), "SELECT sum(mm) FROM rain");
    let (may, june) = (("may", "mm\n1\n2\n"), ("june", "mm\n4\n"));
    drop_folder(&mut page, &[june, may]);
    page.change("ALTER TABLE rain CREATE AGGREGATE REFLECTION r USING MEASURES (mm)").unwrap();
    page.restart().unwrap();
    drop_folder(&mut page, &[("april", "mm\n8\n"), june, may]);
    assert_eq!(page.answer(total), one("15"));
    assert_eq!(
        page.change("ALTER TABLE rain REFRESH REFLECTIONS").unwrap(),
        "Reflection r refreshed incrementally, as rain has 1 new row"
    );
    page.restart().unwrap();
    assert_eq!((page.answer(total), page.answer("SELECT hits FROM sys.reflections")), (one("15"), one("1")));

    // As long as before, and with as many rows.
    drop_folder(&mut page, &[("april", "mm\n9\n"), june, may, ("july", "mm\n0\n")]);
    assert_eq!(page.answer(total), one("16"));
    assert!(page.change("ALTER TABLE rain REFRESH REFLECTIONS").unwrap().contains("in full"));

    page.drop_file(50, "snow.csv", "cm\n1\n").unwrap();
    page.change("ALTER TABLE snow CREATE AGGREGATE REFLECTION r USING MEASURES (cm)").unwrap();
    page.drop_file(51, "snow.csv", "cm\n2\n").unwrap();
    page.restart().unwrap();
    assert_eq!(page.answer("SELECT sum(cm) FROM snow"), one("2"));
}
