//! Step 0 as SQL.

use insta::assert_snapshot;
use planlab_sql::{Dialect, print};

use crate::{plan, printed, report};

fn texts(queries: &[&str]) -> String {
    report(queries, |sql| printed(&plan(sql)))
}

#[test]
fn a_query_in_the_printers_style_comes_back_unchanged() {
    for sql in [
        "SELECT e.name, d.name AS dept\nFROM emp AS e, dept AS d\nWHERE e.dept_id = d.id\n  AND (d.name = 'Eng' OR e.id > 1)\nORDER BY dept DESC, e.sal NULLS FIRST\nLIMIT 3\nOFFSET 1",
        "SELECT dept_id, sum(sal) AS total\nFROM emp\nGROUP BY dept_id\nHAVING count(*) > 1\nORDER BY total",
        "SELECT DISTINCT name\nFROM emp\nLEFT JOIN bonus ON emp_id = id\nWHERE amt > 1.5",
        "SELECT *\nFROM dept AS d\nWHERE d.id NOT IN (SELECT b.emp_id FROM bonus AS b)",
        "WITH w AS (SELECT id AS n FROM dept)\nSELECT w.n\nFROM w",
        "SELECT CASE WHEN quota > 0 THEN (SELECT 10 / quota) ELSE 0 END AS n\nFROM dept",
        "SELECT b.emp_id\nFROM bonus AS b\nUNION ALL\nSELECT id\nFROM dept\nORDER BY emp_id",
    ] {
        assert_eq!(printed(&plan(sql)), sql);
    }
}

#[test]
fn clauses_that_do_not_fit_one_select() {
    assert_snapshot!(texts(&[
        "SELECT n FROM (SELECT dept_id, count(*) AS n FROM emp GROUP BY dept_id) t WHERE n > 1",
        "SELECT name FROM (SELECT DISTINCT name, sal FROM emp) t",
        "SELECT name FROM (SELECT name FROM emp ORDER BY sal LIMIT 5) t ORDER BY name LIMIT 2",
        "SELECT d.name, one FROM dept d LEFT JOIN (SELECT emp_id, 1 AS one FROM bonus) t ON emp_id = d.id",
        "(SELECT id FROM emp ORDER BY sal LIMIT 1) UNION ALL (SELECT 1 UNION SELECT 2) ORDER BY id + 1",
        "SELECT 1 AS one FROM emp GROUP BY 1",
        "SELECT 1 AS one FROM emp HAVING TRUE",
        "SELECT (SELECT sum(k) FROM (SELECT d.id AS k FROM bonus) t) AS s FROM dept d",
        "SELECT * FROM (VALUES (1, 'a'), (2, NULL)) v (x, y), LATERAL (SELECT x + 1 AS z) l",
    ]));
}

#[test]
fn windows() {
    assert_snapshot!(texts(&[
        "SELECT name, rank() OVER (PARTITION BY dept_id % 2 ORDER BY sal DESC) AS r FROM emp WHERE id > 1",
        "SELECT name FROM emp QUALIFY row_number() OVER (PARTITION BY dept_id ORDER BY id) = 1",
        "SELECT sum(sum(sal)) OVER (ORDER BY dept_id RANGE 1 PRECEDING) AS s FROM emp GROUP BY dept_id",
        "SELECT count(*) OVER (ORDER BY hired RANGE INTERVAL 1 DAY PRECEDING EXCLUDE TIES) AS n FROM emp",
        "SELECT lag(sal IGNORE NULLS) OVER (ORDER BY 1) AS s FROM emp",
        "SELECT DISTINCT ON (dept_id) name FROM emp ORDER BY dept_id, sal",
    ]));
}

#[test]
fn grouping_sets_and_the_clauses_of_aggregates() {
    assert_snapshot!(texts(&[
        "SELECT dept_id, name, GROUPING(dept_id, name) AS g, sum(dept_id) AS s FROM emp GROUP BY ROLLUP (1, 2)",
        "SELECT id, id + 1 AS n FROM emp GROUP BY GROUPING SETS ((id), (id + 1))",
        "SELECT string_agg(name, ',' ORDER BY sal DESC, 'x') FILTER (WHERE id > 1) AS s FROM emp",
        "SELECT corr(sal, id) AS c FROM emp",
    ]));
}

#[test]
fn set_operations_series_and_recursion() {
    assert_snapshot!(texts(&[
        "(SELECT id FROM emp UNION SELECT 1) INTERSECT ALL SELECT id FROM dept",
        "SELECT id FROM (SELECT id, name FROM emp EXCEPT ALL SELECT id, name FROM dept) t",
        "SELECT n FROM generate_series(1, 3) s (n)",
        "SELECT name, n FROM dept, generate_series(1, quota) s (n)",
        "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r",
    ]));
}

#[test]
fn names_cannot_be_captured() {
    assert_snapshot!(texts(&[
        "SELECT name AS id, id AS name FROM emp ORDER BY emp.sal, emp.id",
        "SELECT * FROM (SELECT * FROM emp, dept) t (a, b, c, d, e, f, g, h) WHERE a = f",
        "SELECT id + 1 AS n, sal + 1 AS n FROM emp ORDER BY 2",
        "WITH emp AS (SELECT id FROM emp) SELECT id FROM emp",
        "SELECT \"order\" AS \"select\", \"Unit Price\" AS \"a\"\"b\" FROM \"odd table\" AS \"left\"",
        "SELECT value FROM sys.options",
    ]));
}

#[test]
fn indentation_leaves_text_alone() {
    let sql = printed(&plan(
        "SELECT length(t) AS n FROM (SELECT 'it''s\ntwo lines' AS t, 1 AS \"a\nb\" FROM emp WHERE id > 1) x",
    ));
    assert!(sql.contains("'it''s\ntwo lines'") && sql.contains("\"a\nb\""), "{sql}");
}

#[test]
fn nothing_volatile_is_written_twice() {
    for sql in [
        "SELECT r, r FROM (SELECT random() AS r) t",
        "SELECT r, r + 1 AS s FROM (SELECT random() AS r FROM emp) t WHERE r > 0.5 ORDER BY r",
        "SELECT random() AS r, count(*) AS n FROM emp GROUP BY r ORDER BY r",
        "SELECT s, s FROM (SELECT sum(random()) AS s FROM emp HAVING s > 1) t",
        "SELECT (SELECT random()) AS r FROM emp GROUP BY r HAVING r > 0.5",
        "SELECT CASE random() WHEN 0 THEN 1 WHEN 1 THEN 2 END AS n",
        "SELECT substring(name, CAST(random() AS INTEGER), 2) AS s FROM emp",
        "SELECT sum(r) OVER (ORDER BY r) AS a, min(r) OVER (ORDER BY r) AS b FROM (SELECT random() AS r) t",
        "SELECT r, count(*) AS n FROM (SELECT random() AS r FROM emp) t GROUP BY ROLLUP (r)",
        "WITH w AS (SELECT random() AS r) SELECT * FROM w a, w b",
    ] {
        let text = printed(&plan(sql));
        assert_eq!(text.matches("random()").count(), 1, "{text}");
    }
}

#[test]
fn what_duckdb_would_read_otherwise() {
    assert_snapshot!(texts(&[
        "SELECT substring(name, 2, 1) AS a, substring(name, id) AS b, substring(name, id, 3) AS c FROM emp",
        "SELECT hired + quota AS a, INTERVAL 1 DAY / 2 AS b, EXTRACT(epoch FROM hired) AS c FROM emp, dept",
        "SELECT TIME '10:00:00' - TIME '09:00:00' AS a",
        "SELECT \"order\" * 1000 AS a, nullif(top, 1.5) AS b FROM \"odd table\"",
        "SELECT sum(id) * 1.5 AS a, left('abc', sum(id)) AS b FROM emp",
    ]));
}

#[test]
fn a_subtree_prints_with_all_its_columns() {
    let whole = plan("SELECT amt FROM bonus WHERE emp_id > 1");
    let filter = whole.nodes().nth(2).unwrap();
    assert_eq!(print(filter, Dialect::Portable), "SELECT *\nFROM bonus\nWHERE emp_id > 1");
}
