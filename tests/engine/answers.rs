//! Queries whose answers are known, most of them traps for a tempting rewrite. Every step must give the answer.

use planlab_session::ErrorKind;
use planlab_tests::lab::{Lab, sorted};

/// Each case is a query and its rows, with `;` between them.
pub fn expect(cases: &[(&str, &str)]) {
    let mut lab = Lab::with_samples();
    for (sql, expected) in cases {
        let proof = lab.prove(sql);
        let rows = if has_an_order(sql) { proof.rows } else { sorted(proof.rows) };
        assert_eq!(rows.join("; "), *expected, "{sql}");
        assert_eq!(proof.over_budget, 0, "{sql}");
    }
}

/// Whether an ORDER BY stands outside all parentheses.
fn has_an_order(sql: &str) -> bool {
    sql.match_indices("ORDER BY")
        .any(|(at, _)| sql[..at].matches('(').count() == sql[..at].matches(')').count())
}

#[test]
fn logic_has_three_values() {
    expect(&[
        ("SELECT name FROM emp WHERE sal = sal", "Ada; Bo; Cy"),
        ("SELECT name FROM emp WHERE sal > 50 OR NOT sal > 50", "Ada; Bo; Cy"),
        ("SELECT name FROM emp WHERE NOT (sal > 50 AND NULL)", "Cy"),
        ("SELECT name FROM emp WHERE sal NOT IN (40, NULL)", ""),
        ("SELECT sal BETWEEN NULL AND 50 FROM emp", "NULL; NULL; false; false"),
        ("SELECT count(*), sum(sal) FROM emp WHERE 1 = 0", "0|NULL"),
        ("SELECT count(*) FROM emp HAVING 1 = 0", ""),
    ]);
}

#[test]
fn outer_joins_keep_their_rows() {
    let join = "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id";
    expect(&[
        (&format!("{join} WHERE e.sal > 50"), "Eng|Ada; Eng|Bo"),
        (&format!("{join} AND d.name = 'Eng'"), "Eng|Ada; Eng|Bo; Lab|NULL; Ops|NULL"),
        (&format!("{join} WHERE e.id IS NULL"), "Lab|NULL"),
        (&format!("{join} WHERE coalesce(e.sal, 0) < 50"), "Lab|NULL; Ops|Cy"),
        (
            "SELECT d.name, one FROM dept d LEFT JOIN (SELECT dept_id, 1 AS one FROM emp) t ON dept_id = d.id",
            "Eng|1; Eng|1; Lab|NULL; Ops|1",
        ),
        (
            "SELECT d.name, e.name FROM dept d FULL JOIN emp e ON e.dept_id = d.id WHERE e.id > 2",
            "NULL|Di; Ops|Cy",
        ),
        ("SELECT id FROM dept FULL JOIN emp USING (id)", "1; 2; 3; 4"),
        (
            "SELECT d.name, amt FROM dept d LEFT JOIN (emp e JOIN bonus ON emp_id = e.id) ON dept_id = d.id",
            "Eng|10; Eng|20; Lab|NULL; Ops|60",
        ),
    ]);
}

#[test]
fn subqueries_mind_nulls_repeats_and_empty_groups() {
    expect(&[
        ("SELECT sal FROM emp WHERE dept_id IN (SELECT id FROM dept)", "100; 100; 40"),
        ("SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)", ""),
        ("SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp WHERE dept_id > 0)", "Lab"),
        ("SELECT name FROM emp WHERE dept_id NOT IN (SELECT id FROM dept WHERE id > 9)", "Ada; Bo; Cy; Di"),
        ("SELECT id IN (SELECT dept_id FROM emp) FROM dept", "NULL; true; true"),
        (
            "SELECT name FROM dept d WHERE quota = (SELECT count(*) FROM emp WHERE dept_id = d.id)",
            "Eng; Lab; Ops",
        ),
        (
            "SELECT (SELECT coalesce(sum(amt), -1) FROM bonus WHERE emp_id = e.id) FROM emp e",
            "-1; -1; 30; 60",
        ),
        ("SELECT n FROM dept d, LATERAL (SELECT count(*) AS n FROM emp WHERE dept_id = d.id) t", "0; 1; 2"),
        ("SELECT (SELECT count(*) FROM emp o WHERE o.sal > e.sal) FROM emp e", "0; 0; 0; 2"),
        (
            "SELECT (SELECT name FROM emp WHERE dept_id = d.id ORDER BY id DESC LIMIT 1) FROM dept d ORDER BY id",
            "Bo; Cy; NULL",
        ),
        (
            "SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id
               AND EXISTS (SELECT 1 FROM bonus WHERE emp_id = e.id AND amt > 20 * d.quota))",
            "Ops",
        ),
    ]);
}

#[test]
fn barriers_hold() {
    expect(&[
        (
            "SELECT name FROM (SELECT name, sal FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 2) t WHERE sal < 100",
            "",
        ),
        ("SELECT sal FROM (SELECT DISTINCT name, sal FROM emp) t", "100; 100; 40; NULL"),
        ("SELECT sal FROM emp UNION SELECT amt FROM bonus WHERE false", "100; 40; NULL"),
        ("SELECT count(*) FROM (SELECT id, sal FROM emp UNION SELECT emp_id, amt FROM bonus) t", "7"),
        ("SELECT name FROM emp ORDER BY sal DESC, id LIMIT 2 OFFSET 1", "Ada; Bo"),
    ]);
}

#[test]
fn a_rewrite_never_makes_a_guarded_expression_fail() {
    expect(&[
        ("SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND 6 / d.quota = e.id * 2", "Cy"),
        ("SELECT name FROM emp e WHERE 5 IN (SELECT 10 / quota FROM dept WHERE id = e.dept_id)", "Ada; Bo"),
        ("SELECT name FROM emp e WHERE id IN (SELECT 2 / quota FROM dept WHERE id <= e.dept_id)", "Ada"),
        ("SELECT sum(CASE WHEN quota > 0 THEN (SELECT sum(sal) * (100 / d.quota) FROM emp WHERE dept_id = d.id) END) FROM dept d", "14000"),
        ("SELECT (SELECT e.sal + 10 / d.quota FROM emp e WHERE e.id = d.id + 2) FROM dept d", "45; NULL; NULL"),
        ("SELECT DISTINCT CASE WHEN id < 0 THEN (SELECT max(amt * 9223372036854775807) FROM bonus) END FROM emp", "NULL"),
        ("WITH w AS (SELECT 10 / quota AS x FROM dept)
              SELECT DISTINCT CASE WHEN id > 9 THEN (SELECT max(x) FROM w) + (SELECT min(x) FROM w) END FROM emp", "NULL"),
        ("SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.amt = 20 / d.quota", "Ada; Bo; Cy"),
        ("SELECT CASE WHEN quota > 0 THEN 10 / quota END FROM dept", "10; 5; NULL"),
        ("SELECT name FROM dept WHERE quota <> 0 AND 10 / quota > 5", "Ops"),
        ("SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE 10 / d.quota > 5", "Cy"),
        ("SELECT name FROM (SELECT * FROM dept WHERE quota > 0) t WHERE 10 / quota > 5", "Ops"),
        ("SELECT (SELECT sum(10 / quota) FROM dept d WHERE d.id = e.dept_id) FROM emp e", "10; 5; 5; NULL"),
        (
            "SELECT CASE WHEN id > 1 THEN (SELECT name FROM emp WHERE dept_id = d.id) END FROM dept d",
            "Cy; NULL; NULL",
        ),
        ("SELECT CASE WHEN id > 9 THEN (SELECT 1 / min(quota) FROM dept) END FROM dept", "NULL; NULL; NULL"),
    ]);
}

#[test]
fn values_are_exact() {
    expect(&[
        ("SELECT 7 / 2, -7 % 2, 0.1 + 0.2, 1.5 * 1.5, 1 / 8.0", "3|-1|0.3|2.25|0.125"),
        (
            "SELECT 1.5 + '1.25', 9.99 = '9.994', 9.99 < '100000', coalesce(NULL * 1.5, '0.25')",
            "2.75|false|true|0.25",
        ),
        ("SELECT 12345678901234567890.12 * 10", "123456789012345678901.20"),
        ("SELECT CAST(2000000000 AS BIGINT) + CAST(2000000000 AS BIGINT)", "4000000000"),
        (
            "SELECT DATE '2024-01-31' + INTERVAL '1' MONTH, DATE '2024-03-01' - 1",
            "2024-02-29 00:00:00|2024-02-29",
        ),
    ]);
}

#[test]
fn the_output_keeps_repeated_names() {
    let mut lab = Lab::with_samples();
    let traced =
        lab.trace("SELECT *, e.id AS \"Mixed Case\" FROM emp e JOIN dept d ON e.dept_id = d.id").unwrap();
    let statement = planlab_session::parse_script(&traced.sql(traced.step_count() - 1)).remove(0).unwrap();
    let rows = lab.0.execute(&statement).unwrap().unwrap();
    let names: Vec<_> = rows.columns().iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["id", "name", "dept_id", "sal", "id", "name", "quota", "Mixed Case"]);
}

#[test]
fn errors_that_the_query_asks_for_survive_the_rewrites() {
    let mut lab = Lab::with_samples();
    for (sql, cause) in [
        ("SELECT (SELECT name FROM emp WHERE dept_id = d.id) FROM dept d", "more than one row"),
        ("SELECT 10 / quota FROM dept", "division by zero"),
        ("SELECT 1 / 0", "division by zero"),
        ("SELECT 2147483647 + 1", "overflow"),
    ] {
        let error = lab.rows(sql).unwrap_err();
        assert!(error.kind == ErrorKind::Runtime && error.message.contains(cause), "{sql}: {error}");
    }
}
