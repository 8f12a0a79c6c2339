//! Options, budgets, and queries of unusual size.

use planlab_session::{ErrorKind, Result};
use planlab_tests::lab::Lab;

#[test]
fn options_are_set_listed_and_reset() {
    let mut lab = Lab::empty();
    let changed = "SELECT name, value FROM sys.options WHERE value <> default_value ORDER BY 1";
    lab.rows("ALTER SESSION SET exec.memory_limit = '0.5 gb'; SET rules.factor_or = off").unwrap();
    assert_eq!(lab.rows(changed).unwrap(), ["exec.memory_limit|512MB", "rules.factor_or|off"]);
    assert_eq!(lab.rows(&format!("RESET rules.factor_or; {changed}")).unwrap(), ["exec.memory_limit|512MB"]);
    assert!(lab.rows(&format!("RESET ALL; {changed}")).unwrap().is_empty());
}

#[test]
fn a_bad_option_is_refused_with_help() {
    let mut lab = Lab::empty();
    assert_eq!(
        lab.rows("SET exec.memory_limt = '1GB'").unwrap_err().suggestion.as_deref(),
        Some("exec.memory_limit")
    );
    assert!(lab.rows("SET exec.memory_limit = 'lots'").unwrap_err().message.contains("such as '2GB'"));
    assert!(lab.rows("SET exec.row_limit = 0").is_err());
    assert!(lab.rows("SET rules.factor_or = maybe").unwrap_err().message.contains("on or off"));
}

#[test]
fn a_budget_names_the_operator_and_the_option() {
    let mut lab = Lab::with_samples();
    for (script, words) in [
        (
            "SELECT count(*) FROM shop_items a, shop_items b, shop_items c",
            ["NestedLoopJoin", "exec.row_limit"],
        ),
        ("SET exec.memory_limit = '1MB'; SELECT * FROM shop_items, dept", ["Output", "exec.memory_limit"]),
    ] {
        let error = lab.rows(script).unwrap_err();
        assert!(
            error.kind == ErrorKind::Limit && words.iter().all(|word| error.message.contains(word)),
            "{error}"
        );
    }
    assert_eq!(lab.rows("SELECT count(*) FROM emp").unwrap(), ["4"]);
}

/// With the stack that the worker has. A test's own thread has less.
fn rows(script: String) -> Result<Vec<String>> {
    let thread =
        std::thread::Builder::new().stack_size(16 << 20).spawn(move || Lab::with_samples().rows(&script));
    thread.unwrap().join().unwrap()
}

fn listed(count: usize, separator: &str, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(entry).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_join_of_64_tables_is_planned_without_a_product() {
    let tables = listed(64, ", ", |index| format!("dept t{}", index * 7 % 64));
    let chain = listed(63, " AND ", |index| format!("t{index}.quota = t{}.quota", index + 1));
    let sql = format!("SET exec.row_limit = 10000; SELECT count(*) FROM {tables} WHERE {chain}");
    assert_eq!(rows(sql).unwrap(), ["3"]);
}

#[test]
fn an_in_list_of_10000_items_runs() {
    let even = listed(10_000, ", ", |index| (2 * index).to_string());
    assert_eq!(rows(format!("SELECT sum(id) FROM emp WHERE id IN ({even})")).unwrap(), ["6"]);
    let pairs = listed(10_000, ", ", |index| format!("({index}, 100)"));
    assert_eq!(rows(format!("SELECT sum(id) FROM emp WHERE (id, sal) IN ({pairs})")).unwrap(), ["3"]);
}

#[test]
fn an_or_of_5000_terms_runs() {
    let equalities = listed(5000, " OR ", |index| format!("id = {}", index + 3));
    assert_eq!(rows(format!("SELECT sum(id) FROM emp WHERE {equalities}")).unwrap(), ["7"]);
    let mixed = listed(5000, " OR ", |index| format!("(id = {index} AND sal > {})", 50 * index));
    assert_eq!(rows(format!("SELECT sum(id) FROM emp WHERE {mixed}")).unwrap(), ["1"]);
}

#[test]
fn nesting_runs_up_to_its_limit_and_is_refused_past_it() {
    let nested = |levels| {
        let (open, close) = ("SELECT n + 1 AS n FROM (".repeat(levels), ") t".repeat(levels));
        rows(format!("{open}SELECT max(id) AS n FROM emp{close}"))
    };
    assert_eq!(nested(99).unwrap(), ["103"]);
    assert_eq!(nested(20_000).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn definitions_that_double_at_each_level_do_not_explode() {
    let nested = (0..40).fold("SELECT id AS x FROM dept".to_owned(), |inner, _| {
        format!("SELECT x + x AS x FROM ({inner}) t")
    });
    let sql = format!("SELECT x FROM ({nested}) t WHERE x < 2000000000000");
    assert_eq!(rows(sql).unwrap(), [(1_u64 << 40).to_string()]);
}

#[test]
fn only_a_limit_that_an_option_raises_names_one() {
    let message = |script: &str| Lab::with_samples().rows(script).unwrap_err().message;
    let fixed = message("SELECT repeat('a', 9000000000)");
    assert!(fixed.contains("at most 16 MB") && !fixed.contains("SET"), "{fixed}");
    let budget = message("SET exec.row_limit = 1000; SELECT count(*) FROM generate_series(1, 100000)");
    assert!(budget.contains("SET exec.row_limit"), "{budget}");
}
