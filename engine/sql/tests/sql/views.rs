//! Views and files in FROM.

use std::sync::Arc;

use planlab_plan::{Catalog, ErrorKind, TableId, ViewDef};

use crate::limits::{nested, on_a_workers_stack};
use crate::{catalog, marked, plan, try_bind_in};

/// The views are called v0, v1 and so on.
fn with_views(queries: impl IntoIterator<Item = impl Into<String>>) -> Catalog {
    let mut catalog = catalog();
    for (index, sql) in queries.into_iter().enumerate() {
        catalog.add_view(Arc::new(ViewDef {
            name: format!("v{index}"),
            columns: Vec::new(),
            sql: sql.into(),
        }));
    }
    catalog
}

#[test]
fn a_view_is_its_query_placed_at_its_name() {
    let query = "SELECT dept_id, count(*) AS n FROM emp WHERE sal > 1 GROUP BY dept_id";
    let (bound, _) = try_bind_in(&with_views([query]), "SELECT n FROM v0").unwrap();
    assert_eq!(bound.to_string(), plan(&format!("SELECT n FROM ({query}) v0")).to_string());
    for node in bound.nodes().skip(2) {
        let parts =
            node.op().exprs().into_iter().flat_map(|expr| expr.parts()).filter_map(|part| part.span());
        assert!(parts.chain(node.span()).all(|span| marked("SELECT n FROM v0", Some(span)) == "v0"));
    }
}

#[test]
fn a_view_sees_nothing_of_the_query_that_uses_it() {
    let catalog = with_views(["SELECT sal FROM emp", "SELECT quota", "FROM v1"]);
    try_bind_in(&catalog, "WITH emp AS (SELECT 1) SELECT sal FROM v0").unwrap();
    let sql = "SELECT (FROM v2) FROM dept";
    let error = try_bind_in(&catalog, sql).unwrap_err();
    assert_eq!(
        (marked(sql, error.span), &*error.message),
        ("v2", "in the view v1: there is no column quota")
    );
}

#[test]
fn a_circle_of_views_is_named() {
    let error = try_bind_in(&with_views(["FROM v1", "FROM v2", "FROM v1"]), "FROM v0").unwrap_err();
    assert!(error.message.ends_with("a view cannot read itself: v1 → v2 → v1"), "{error}");
}

#[test]
fn views_count_against_the_limits() {
    let refusal = |count: usize, last: String, reader: fn(String) -> String| {
        let readers = (1..count).map(move |next| reader(format!("v{next}")));
        let catalog = with_views(readers.chain([last]));
        let error = on_a_workers_stack(move || try_bind_in(&catalog, "FROM v0").err())?;
        assert_eq!(error.kind, ErrorKind::Limit, "{error}");
        Some(error.message)
    };
    let deepest = || nested("SELECT (", &format!("SELECT 1{}", " + 1".repeat(400)), ")", 100);
    let widest_levels = nested("WITH w AS (FROM dept d JOIN dept e ON 1 IN (", "SELECT 1", ")) SELECT 1", 49);
    let deep = |view| format!("SELECT (FROM {view}){}", " + 1".repeat(150));
    assert_eq!(refusal(50, deepest(), |view| format!("FROM {view}")), None);
    assert_eq!(refusal(2, deepest(), deep), None);
    assert_eq!(refusal(2, widest_levels, deep), None);
    assert!(refusal(51, deepest(), |view| format!("FROM {view}")).unwrap().contains("views inside"));
    assert!(refusal(40, deepest(), deep).unwrap().contains("around a view"));
    let doubling = refusal(40, "SELECT 1".to_owned(), |view| format!("SELECT 1 FROM {view} a, {view} b"));
    assert!(doubling.unwrap().contains("too many tables"));
}

#[test]
fn a_file_stands_for_its_table() {
    let mut catalog = catalog();
    catalog.add_file("data/staff.parquet", TableId(0));
    for name in [
        "'staff.parquet'",
        "dfs.`data/staff.parquet`",
        "dfs.tmp.`staff.parquet`",
        "read_parquet('staff.parquet')",
    ] {
        let (bound, _) = try_bind_in(&catalog, &format!("SELECT emp.sal FROM {name}")).unwrap();
        assert_eq!(bound.to_string(), plan("SELECT sal FROM emp").to_string());
    }
    let error = try_bind_in(&catalog, "FROM 'data/staf.parquet'").unwrap_err();
    assert_eq!(error.suggestion.as_deref(), Some("'data/staff.parquet'"));
    for (name, advice) in
        [("'x/*/*.parquet'", "load the folder"), ("read_json('a.json', 2)", "import settings")]
    {
        let error = try_bind_in(&catalog, &format!("FROM {name}")).unwrap_err();
        assert!(error.message.contains(advice), "{error}");
    }
}
