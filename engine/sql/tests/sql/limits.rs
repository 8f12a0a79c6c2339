//! Large statements work up to the stated limits, and are refused past them.

use planlab_plan::ErrorKind;
use planlab_sql::{Dialect, print};

use crate::try_bind;

/// What the worker has. A test's own thread has less.
const STACK: usize = 16 << 20;

pub fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

fn series(count: usize, separator: &str, term: impl Fn(usize) -> String) -> String {
    (0..count).map(term).collect::<Vec<_>>().join(separator)
}

pub fn on_a_workers_stack<T: Send + 'static>(run: impl FnOnce() -> T + Send + 'static) -> T {
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap()
}

fn outcome(sql: String) -> Result<(), (ErrorKind, String)> {
    let run =
        move || try_bind(&sql).map(|(plan, _)| assert!(print(&plan, Dialect::Portable).contains("SELECT")));
    on_a_workers_stack(run).map_err(|error| (error.kind, error.message))
}

/// `sql` makes a statement of some size, which is accepted at `fits` and refused at `too_large`.
fn check(fits: usize, too_large: usize, refusal: &str, sql: impl Fn(usize) -> String) {
    assert_eq!(outcome(sql(fits)), Ok(()));
    let (kind, message) = outcome(sql(too_large)).unwrap_err();
    assert_eq!(kind, ErrorKind::Limit, "{message}");
    assert!(message.contains(refusal), "{message}");
}

#[test]
fn parentheses_and_calls() {
    check(100, 101, "nesting", |n| format!("SELECT {}", nested("(", "1", ")", n)));
    check(100, 50_000, "nesting", |n| format!("SELECT {}", nested("abs(", "1", ")", n)));
    check(100, 101, "nesting", |n| format!("SELECT {}", nested("(TRUE AND ", "TRUE", ")", n)));
}

#[test]
fn case_inside_case() {
    check(100, 101, "nesting", |n| format!("SELECT {}", nested("CASE WHEN TRUE THEN ", "1", " END", n)));
}

#[test]
fn subqueries() {
    check(100, 101, "nesting", |n| nested("SELECT * FROM (", "SELECT 1", ") t", n));
    check(100, 101, "nesting", |n| nested("SELECT (", "SELECT 1", ")", n));
    check(80, 100, "levels of joins", |n| nested("SELECT id FROM emp WHERE id IN (", "SELECT 1", ")", n));
}

#[test]
fn prefix_operators() {
    check(200, 100_000, "nesting", |n| format!("SELECT {}TRUE", "NOT ".repeat(n)));
    check(200, 100_000, "chained", |n| format!("SELECT {}1", "- ".repeat(n)));
}

#[test]
fn chains_of_operators() {
    check(500, 501, "chained", |n| format!("SELECT id{} FROM emp", " + 1".repeat(n)));
    check(500, 501, "chained", |n| format!("SELECT id{} FROM emp", "::INTEGER".repeat(n)));
    check(500, 501, "chained", |n| format!("SELECT TRUE{}", " BETWEEN TRUE AND TRUE".repeat(n)));
    check(400, 600, "chained", |n| format!("SELECT 1{}", " + CASE WHEN TRUE THEN 1 END".repeat(n)));
    check(4, 6, "chained", |n| {
        format!("SELECT {}", nested("(", "1", &format!("{})", " + 1".repeat(100)), n))
    });
}

#[test]
fn long_lists_are_flat() {
    let filtered = |condition: String| format!("SELECT id FROM emp WHERE {condition}");
    check(20_000, 200_000, "bytes", |n| filtered(series(n, " OR ", |i| format!("id = {i}"))));
    check(20_000, 200_000, "bytes", |n| filtered(series(n, " AND ", |i| format!("id <> {i}"))));
    check(50_000, 200_000, "bytes", |n| filtered(format!("id IN ({})", series(n, ", ", |i| i.to_string()))));
}

#[test]
fn a_fault_after_a_long_chain_is_a_syntax_error() {
    let sql = format!("SELECT 1 WHERE {} OR", series(60_000, " OR ", |_| "TRUE".to_owned()));
    assert_eq!(outcome(sql).unwrap_err().0, ErrorKind::Syntax);
}

#[test]
fn unions() {
    check(1001, 1002, "UNION", |n| series(n, " UNION ALL ", |i| format!("SELECT {i}")));
    let alternating = |i: usize| format!("{}SELECT {i}", if i % 2 == 1 { "ALL " } else { "" });
    check(200, 1000, "levels of joins", |n| series(n, " UNION ", alternating));
}

#[test]
fn joins() {
    let table = |i| format!("dept d{i}");
    check(250, 300, "levels of joins", |n| format!("SELECT 1 FROM {}", series(n, ", ", table)));
    check(250, 2000, "too many joins", |n| format!("SELECT 1 FROM {}", series(n, " CROSS JOIN ", table)));
    check(30, 32, "waiting for their ON", |n| {
        format!("SELECT 1 FROM {}{}", series(n, " JOIN ", table), " ON TRUE".repeat(n - 1))
    });
}

#[test]
fn with_queries_and_columns() {
    check(250, 300, "levels of joins", |n| {
        format!("WITH {} SELECT 1", series(n, ", ", |i| format!("w{i} AS (SELECT 1)")))
    });
    check(10_000, 10_001, "one select list", |n| format!("SELECT {}", series(n, ", ", |i| i.to_string())));
}

#[test]
fn a_case_operand_cannot_double_the_plan_again_and_again() {
    check(8, 60, "repeated", |n| {
        format!("SELECT {} FROM emp", nested("CASE ", "id", " WHEN 1 THEN 2 WHEN 2 THEN 1 END", n))
    });
}

#[test]
fn wide_queries() {
    let numbers = |n| series(n, ", ", |i| format!("id + {i}"));
    check(10_000, 10_001, "keys", |n| format!("SELECT id FROM emp ORDER BY {}", numbers(n)));
    check(25, 35, "tables and lists", |n| {
        format!(
            "WITH w AS (SELECT {} FROM emp) SELECT 1 FROM {}",
            numbers(1000),
            series(n, ", ", |i| format!("w w{i}"))
        )
    });
}

#[test]
fn other_set_operations_and_recursion() {
    check(250, 1000, "levels of joins", |n| series(n, " EXCEPT ", |i| format!("SELECT {i}")));
    check(250, 50_000, "INTERSECT", |n| series(n, " INTERSECT ", |_| "SELECT 1".to_owned()));
    check(40, 101, "nesting", |n| nested("WITH RECURSIVE t AS (SELECT 1 UNION (", "FROM t", ")) FROM t", n));
}

#[test]
fn grouping_sets() {
    let grouped = |by: String| format!("SELECT 1 FROM emp GROUP BY {by}");
    let keys = |n| series(n, ", ", |i| format!("id + {i}"));
    check(12, 5000, "grouping sets", |n| grouped(format!("CUBE ({})", keys(n))));
    check(200, 5000, "grouping sets", |n| grouped(format!("ROLLUP ({})", keys(n))));
    check(100, 101, "nesting", |n| grouped(nested("GROUPING SETS (", "id", ")", n)));
}

#[test]
fn windows() {
    let ranks = |n| series(n, ", ", |i| format!("rank() OVER (ORDER BY id + {i})"));
    check(100, 5000, "levels of joins", |n| format!("SELECT {} FROM emp", ranks(n)));
    check(40, 60, "nesting", |n| nested("SELECT rank() OVER (ORDER BY (", "SELECT 1", "))", n));
    check(40, 60, "nesting", |n| nested("SELECT count(*) FILTER (WHERE 1 = (", "SELECT 1", "))", n));
}

#[test]
fn rows_and_aliases_cannot_multiply_the_plan() {
    let row = |n| format!("({})", series(n, ", ", |_| "id".to_owned()));
    check(100, 5000, "repeated", |n| format!("SELECT {0} < {0} FROM emp", row(n)));
    let chain = |step: &str, n| {
        format!("SELECT id AS a0, {} FROM emp", series(n, ", ", |i| format!("a{i}{step} AS a{}", i + 1)))
    };
    check(2, 20, "chained", |n| chain(&" + 1".repeat(490), n));
    check(8, 60, "repeated", |n| {
        format!("SELECT id AS a0, {} FROM emp", series(n, ", ", |i| format!("a{i} + a{i} AS a{}", i + 1)))
    });
}
