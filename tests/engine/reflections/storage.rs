//! What is kept of a reflection, and what happens when that is damaged or a refresh does not end.

use std::sync::Arc;

use planlab_protocol::{Call, FailureKind, Request};
use serde_json::{Value, json};

use crate::page::{Page, one};

const CREATE: &str = "CREATE VIEW v AS SELECT status, day, quantity FROM shop_items JOIN shop_orders o ON o.id = order_id;
    ALTER VIEW v CREATE AGGREGATE REFLECTION r USING DIMENSIONS (status, day) MEASURES (quantity) PARTITION BY (status)";
const QUERY: &str = "SELECT sum(quantity) FROM v WHERE status = 'returned'";

fn page() -> Page {
    let mut page = Page::opened();
    page.change(CREATE).unwrap();
    page
}

fn is_read(page: &mut Page) -> bool {
    page.submit(QUERY).steps.last().unwrap().reason.contains("it reads r.")
}

#[test]
fn it_comes_back_as_parquet_without_being_built_again() {
    let mut page = page();
    let (workspace, rows) = (page.workspace.clone(), page.answer(QUERY));
    assert!(page.saved_rows.len() == 1 && page.saved_rows.values().all(|file| file.starts_with(b"PAR1")));
    page.restart().unwrap();
    assert_eq!((page.workspace.clone(), page.answer(QUERY)), (workspace, rows));
    assert!(is_read(&mut page));

    page.change("INSERT INTO shop_items VALUES (1, 99, 1, 1, 1)").unwrap();
    page.restart().unwrap();
    assert!(!is_read(&mut page));
    assert!(page.change("ALTER VIEW v REFRESH REFLECTIONS").unwrap().contains("incrementally"));
    page.change("ALTER VIEW v DROP REFLECTION r").unwrap();
    assert!(page.saved_rows.values().all(|file| !file.starts_with(b"PAR1")));
}

fn edit_descriptor(page: &mut Page, edit: impl Fn(&mut Value)) {
    let text = &mut page.workspace.reflections[0].descriptor;
    let mut descriptor: Value = serde_json::from_str(text).unwrap();
    edit(&mut descriptor);
    *text = descriptor.to_string();
}

fn edit_file(page: &mut Page, edit: impl Fn(&mut Vec<u8>)) {
    edit(Arc::make_mut(page.saved_rows.values_mut().next().unwrap()));
}

#[test]
fn each_failed_check_makes_it_invalid_and_the_query_reads_the_tables() {
    type Damage = fn(&mut Page);
    let damages: [(Damage, &str); 9] = [
        (|page| edit_descriptor(page, |own| own["build"]["normalization"] = json!(7)), "no normalization 7"),
        (
            |page| edit_descriptor(page, |own| own["build"]["plan"] = json!("SELECT nothing FROM v")),
            "stored plan cannot be read",
        ),
        (
            |page| {
                edit_descriptor(page, |own| {
                    own["build"]["plan"] =
                        own["build"]["plan"].as_str().unwrap().replace("sum(", "max(").into()
                })
            },
            "has the hash",
        ),
        (|page| page.saved_rows.clear(), "data is missing"),
        (|page| edit_file(page, |file| file.truncate(100)), "cut short"),
        (
            |page| edit_file(page, |file| file.iter_mut().rev().take(60).for_each(|byte| *byte = 0)),
            "r-0.parquet",
        ),
        (
            |page| edit_descriptor(page, |own| own["build"]["columns"][1][1] = json!("TIMESTAMP")),
            "has day as DATE",
        ),
        (
            |page| edit_descriptor(page, |own| own["build"]["columns"][4][1] = json!("DECIMAL(38,0)")),
            "and its plan as HUGEINT",
        ),
        (|page| edit_descriptor(page, |own| own["build"]["rows"] = json!(1)), "other rows"),
    ];
    let expected = page().answer(QUERY);
    for (damage, words) in damages {
        let mut page = page();
        damage(&mut page);
        page.restart().unwrap();
        let reason = page.answer("SELECT reason FROM sys.reflections WHERE state = 'invalid'");
        assert!(format!("{reason:?}").contains(words), "{words}: {reason:?}");
        assert!(!is_read(&mut page) && page.answer(QUERY) == expected, "{words}");
        assert!(page.change("ALTER VIEW v REFRESH REFLECTIONS").unwrap().contains("in full"), "{words}");
        assert!(is_read(&mut page) && page.answer(QUERY) == expected, "{words}");
    }
}

#[test]
fn one_of_a_newer_format_is_kept_as_it_is() {
    let mut page = page();
    edit_descriptor(&mut page, |own| *own = json!({"format": 2, "shape": "unknown"}));
    let workspace = page.workspace.clone();
    page.restart().unwrap();
    assert!(page.change("ALTER VIEW v REFRESH REFLECTIONS").unwrap().contains("newer version"));
    assert!(!is_read(&mut page) && page.workspace == workspace && page.saved_rows.len() == 1);
}

#[test]
fn the_hash_ignores_how_a_table_is_scanned() {
    let hash = |view: &str| {
        let mut page = Page::opened();
        page.change(&format!(
            "CREATE VIEW v AS {view}; ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY (id)"
        ))
        .unwrap();
        page.answer("SELECT plan_hash FROM sys.materializations")
    };
    let plain = hash("SELECT id FROM emp WHERE sal > 1");
    assert_eq!(plain, hash("SELECT e.* FROM EMP e WHERE e.sal > 1"));
    for other in [
        "SELECT id FROM emp WHERE sal > 2",
        "SELECT id FROM emp WHERE dept_id > 1",
        "SELECT sal AS id FROM emp WHERE sal > 1",
    ] {
        assert_ne!(plain, hash(other), "{other}");
    }
}

#[test]
fn a_refresh_that_is_canceled_or_cut_off_at_any_moment_leaves_all_as_it_was() {
    let mut page = page();
    page.change("UPDATE shop_items SET quantity = 0 WHERE order_id = 1").unwrap();
    let (workspace, files) = (page.workspace.clone(), page.saved_rows.clone());
    for slices in 0.. {
        page.service.receive(Call {
            id: 7,
            request: Request::Submit { sql: "ALTER VIEW v REFRESH REFLECTIONS".into() },
        });
        if !(0..slices).all(|_| page.service.work()) {
            assert!(slices > 2 && page.listen().unwrap().is_ok() && is_read(&mut page));
            return;
        }
        match slices % 2 {
            0 => assert_eq!(page.call(Request::Cancel { call: 7 }).unwrap_err().kind, FailureKind::Canceled),
            _ => assert!(page.listen().is_none() && page.restart().is_ok()),
        }
        assert!(page.workspace == workspace && page.saved_rows == files, "after {slices} slices");
    }
}

#[test]
fn a_refresh_that_fails_leaves_all_as_it_was() {
    let mut page = Page::opened();
    page.change("CREATE VIEW v AS SELECT 100 / amt AS share FROM bonus; ALTER VIEW v CREATE RAW REFLECTION r USING DISPLAY (share);
        INSERT INTO bonus VALUES (1, 0)").unwrap();
    let (workspace, files) = (page.workspace.clone(), page.saved_rows.clone());
    for statement in ["REFRESH REFLECTIONS", "CREATE RAW REFLECTION r2 USING DISPLAY (share)"] {
        let message = page.change(&format!("ALTER VIEW v {statement}")).unwrap_err().message;
        assert!(
            message.starts_with("while building the reflection r") && message.contains("division by zero"),
            "{message}"
        );
        assert!(page.workspace == workspace && page.saved_rows == files);
    }
    assert_eq!(page.answer("SELECT state FROM sys.reflections"), one("stale"));
}
