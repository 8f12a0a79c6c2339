//! Set operations, recursion, rows, series and short forms, from the text to the rows of every step.

use planlab_session::ErrorKind;
use planlab_tests::lab::Lab;

use crate::answers::expect;

#[test]
fn set_operations_count_nulls_as_equal() {
    expect(&[
        ("SELECT dept_id FROM emp INTERSECT SELECT dept_id FROM emp", "1; 2; NULL"),
        ("SELECT dept_id FROM emp INTERSECT ALL SELECT dept_id FROM emp WHERE id > 1", "1; 2; NULL"),
        ("SELECT dept_id FROM emp EXCEPT SELECT 2", "1; NULL"),
        ("SELECT dept_id FROM emp EXCEPT ALL SELECT id FROM dept", "1; NULL"),
        ("SELECT 1 UNION SELECT 2 INTERSECT SELECT 3", "1"),
        ("SELECT 1 UNION SELECT 2 EXCEPT SELECT 1 UNION ALL SELECT 2", "2; 2"),
        ("SELECT id FROM dept EXCEPT SELECT 2.0 ORDER BY id DESC LIMIT 1", "3.0"),
        ("SELECT 1 AS a, 2 AS b UNION ALL BY NAME SELECT 'x' AS c, 3 AS B", "1|2|NULL; NULL|3|x"),
        (
            "SELECT d.id + 1, d.name FROM dept d EXCEPT SELECT 3, 'Ops' ORDER BY d.name DESC, d.id + 1",
            "4|Lab; 2|Eng",
        ),
    ]);
}

#[test]
fn recursive_queries_run_until_a_round_is_empty() {
    expect(&[
        (
            "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT a.n FROM t \
             a JOIN t b USING (n)",
            "1; 2; 3; 4",
        ),
        ("WITH RECURSIVE t AS (SELECT 0 AS n UNION SELECT (n + 1) % 3 FROM t) FROM t", "0; 1; 2"),
        (
            "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT 5 UNION ALL SELECT n + 1 FROM t WHERE n < 2) \
             FROM t",
            "1; 2; 5",
        ),
        (
            "WITH RECURSIVE u AS (SELECT 1 AS n UNION SELECT 2), t AS (FROM u UNION SELECT id FROM emp, t \
             WHERE id = n * 2) FROM t",
            "1; 2; 4",
        ),
        ("WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL (WITH t AS (SELECT 2) FROM t)) FROM t", "1; 2"),
        (
            "WITH RECURSIVE t (n, up) AS (SELECT 1, NULL UNION ALL SELECT n + 1, name FROM t JOIN dept ON id \
             = n WHERE n < 3) FROM t",
            "1|NULL; 2|Eng; 3|Ops",
        ),
        (
            "WITH RECURSIVE t (d) AS (SELECT DATE '2024-02-28' UNION ALL SELECT d + INTERVAL 1 DAY FROM t \
             WHERE day(d) > 1) FROM t",
            "2024-02-28; 2024-02-29; 2024-03-01",
        ),
        (
            "SELECT (WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < d.id) SELECT \
             sum(n) FROM t) FROM dept d",
            "1; 3; 6",
        ),
        ("WITH t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 2) FROM t", "1; 2"),
        ("WITH dept AS (SELECT 9 AS id UNION ALL SELECT id FROM dept) FROM dept", "1; 2; 3; 9"),
    ]);
}

#[test]
fn rows_compare_in_three_values() {
    expect(&[
        (
            "SELECT (1, NULL) = (1, 2), (1, NULL) = (2, 2), (1, NULL) <> (2, 2), (1, NULL) IS DISTINCT FROM \
             (1, NULL)",
            "NULL|false|true|false",
        ),
        (
            "SELECT (1, 2) < (1, 3), (1, NULL) < (2, 0), (1, NULL) < (1, 0), ROW(1, 2) >= ROW(1, 2)",
            "true|true|NULL|true",
        ),
        ("SELECT (dept_id, sal) IN ((1, 100), (2, NULL)) FROM emp ORDER BY id", "true; true; NULL; NULL"),
        ("SELECT (id, quota) IN (SELECT dept_id, id FROM emp) FROM dept ORDER BY id", "true; false; false"),
        ("SELECT name FROM dept WHERE (id, 4) NOT IN (SELECT dept_id, id FROM emp)", ""),
        ("SELECT name FROM dept WHERE (id, 3) NOT IN (SELECT dept_id, id FROM emp)", "Eng; Lab"),
        ("SELECT name FROM dept WHERE (quota, id) >= ALL (SELECT quota, id FROM dept)", "Eng"),
        ("SELECT name FROM emp WHERE (dept_id, sal) = (SELECT max(dept_id), min(sal) FROM emp)", "Cy"),
        (
            "SELECT (id, sal) IS NULL, (id, sal) IS NOT NULL FROM emp WHERE (id, 0) BETWEEN (2, 1) AND (4, \
             0)",
            "false|false; false|true",
        ),
        ("SELECT name FROM emp WHERE id = ANY (ARRAY[1, 3]) AND id <> ALL (ARRAY[3])", "Ada"),
        ("SELECT name FROM emp WHERE id = ANY (VALUES (1), (2)) AND id IN (VALUES (2))", "Bo"),
    ]);
}

#[test]
fn first_rows_by_key_or_with_ties() {
    expect(&[
        ("SELECT DISTINCT ON (dept_id) name FROM emp ORDER BY dept_id, id DESC", "Bo; Cy; Di"),
        (
            "SELECT * FROM (SELECT DISTINCT ON (1) sal, name FROM emp ORDER BY sal, id) t WHERE name <> \
             'Ada' ORDER BY 1",
            "40|Cy; NULL|Di",
        ),
        (
            "SELECT DISTINCT ON (count(*)) count(*), min(id) FROM emp GROUP BY dept_id ORDER BY 1, 2 LIMIT 1",
            "1|3",
        ),
        ("SELECT sal FROM emp ORDER BY sal FETCH FIRST 2 ROWS WITH TIES", "40; 100; 100"),
        ("SELECT sal FROM emp ORDER BY sal OFFSET 2 ROWS FETCH NEXT ROW WITH TIES", "100"),
        ("SELECT sal FROM emp ORDER BY sal OFFSET 2 FETCH FIRST 0 ROWS WITH TIES", ""),
    ]);
}

#[test]
fn series_and_lateral_tables() {
    expect(&[
        ("SELECT * FROM generate_series(1, 7, 3)", "1; 4; 7"),
        ("SELECT n FROM generate_series(3, 1, -1) n", "1; 2; 3"),
        ("SELECT generate_series FROM generate_series(1, 2) g", "1; 2"),
        ("SELECT * FROM range(3), range(5, 1, -2) t (x)", "0|3; 0|5; 1|3; 1|5; 2|3; 2|5"),
        ("SELECT name, n FROM dept, generate_series(1, quota) t (n)", "Eng|1; Eng|2; Ops|1"),
        (
            "SELECT name, n FROM dept LEFT JOIN LATERAL generate_series(1, quota) t (n) ON n > 1",
            "Eng|2; Lab|NULL; Ops|NULL",
        ),
        ("SELECT count(*) FROM generate_series(1, (SELECT max(id) FROM emp))", "4"),
        (
            "SELECT d::DATE FROM generate_series(DATE '2024-01-15', DATE '2024-03-15', INTERVAL 1 MONTH) t \
             (d)",
            "2024-01-15; 2024-02-15; 2024-03-15",
        ),
        ("SELECT count(*) FROM generate_series(1, NULL)", "0"),
        (
            "SELECT d.name, t.name FROM dept d, LATERAL (SELECT name FROM emp WHERE dept_id = d.id ORDER BY \
             id LIMIT 1) t",
            "Eng|Ada; Ops|Cy",
        ),
        (
            "SELECT name, generate_series(1, quota) * 10 AS n FROM dept ORDER BY n DESC, name",
            "Eng|20; Eng|10; Ops|10",
        ),
        ("SELECT generate_series(2, count(*)) FROM dept", "2; 3"),
    ]);
}

#[test]
fn a_subquery_in_on_may_read_both_sides() {
    expect(&[
        (
            "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON EXISTS (SELECT 1 WHERE e.dept_id = d.id)",
            "Eng|Ada; Eng|Bo; Lab|NULL; Ops|Cy",
        ),
        (
            "SELECT d.name, e.name FROM dept d RIGHT JOIN emp e ON e.dept_id IN (SELECT d.id) AND d.id > \
             (SELECT min(id) FROM dept)",
            "NULL|Ada; NULL|Bo; NULL|Di; Ops|Cy",
        ),
        ("SELECT d.name FROM dept d ANTI JOIN emp e ON (SELECT e.dept_id - d.id) = 0", "Lab"),
    ]);
}

#[test]
fn short_forms_of_a_select() {
    expect(&[
        ("SELECT * EXCLUDE (id, name) FROM dept", "0; 1; 2"),
        (
            "SELECT * EXCLUDE (e.id, e.name, sal) REPLACE (-quota AS quota) FROM emp e JOIN dept d ON d.id = \
             e.id + 2",
            "1|3|Lab|0",
        ),
        ("SELECT n FROM (SELECT d.* RENAME (name AS n) FROM dept d) t", "Eng; Lab; Ops"),
        ("SELECT * EXCEPT (id, name) FROM dept WHERE id > 1", "0; 1"),
        ("FROM dept WHERE quota > 1", "1|Eng|2"),
        ("FROM emp SELECT dept_id, count(*) WHERE sal > 50 GROUP BY ALL", "1|2"),
        (
            "WITH t AS (FROM dept) FROM t WHERE id IN (FROM bonus SELECT emp_id) AND id < (FROM emp SELECT \
             max(id)) ORDER BY id LIMIT 1",
            "1|Eng|2",
        ),
        ("TABLE dept EXCEPT TABLE main.dept", ""),
        ("SELECT sal * 2 AS twice, twice + 1 FROM emp WHERE twice < 100", "80|81"),
        ("SELECT (SELECT max(amt) AS id FROM bonus WHERE emp_id = id) IS NULL FROM emp WHERE id = 4", "true"),
        ("VALUES (1, (SELECT max(id) FROM dept)), ((SELECT 2), NULL)", "1|3; 2|NULL"),
        ("SELECT DISTINCT sal FROM emp ORDER BY -sal", "100; 40; NULL"),
        ("SELECT id FROM emp e WHERE NOT EXISTS (SELECT FROM dept WHERE id = e.id)", "4"),
        ("VALUES (1), (2), ((SELECT 3)), (4)", "1; 2; 3; 4"),
        ("SELECT x FROM VALUES (1), (2) t (x)", "1; 2"),
        ("SELECT length(E'a\\tb'), $$it's$$", "3|it's"),
    ]);
}

#[test]
fn a_recursive_step_loses_no_digits() {
    let rounds = |first: &str, step: &str| {
        format!(
            "WITH RECURSIVE r (n, b) AS (SELECT 1, {first} UNION ALL SELECT n + 1, {step} FROM r WHERE n < 3) SELECT b FROM r WHERE n = 3"
        )
    };
    let day = "DATE '2024-01-01'";
    expect(&[
        (&rounds("1.0", "b * 1.04"), "1.0816"),
        (&rounds("1.0", "b / 4"), "0.0625"),
        (&rounds("1.0", "b + 50.25"), "101.50"),
        (&rounds("1.0", "b + 1.5"), "4.0"),
        (&rounds("CAST(1 AS DECIMAL(9, 2))", "b * 1.04"), "1.08"),
        (&rounds("1.0", "CAST(b * 1.26 AS DECIMAL(9, 1))"), "1.6"),
        (&rounds(day, "b + INTERVAL '12 hours'"), "2024-01-02 00:00:00"),
        (&rounds(day, "b + INTERVAL '1 month'"), "2024-03-01"),
        (&rounds(day, "b + n * INTERVAL '1 day'"), "2024-01-04"),
        (&rounds(day, "CAST(b + INTERVAL '36 hours' AS DATE)"), "2024-01-03"),
    ]);
}

#[test]
fn an_inner_order_carries_over() {
    let mut lab = Lab::with_samples();
    lab.rows("CREATE VIEW top AS SELECT name FROM emp ORDER BY sal, id DESC").unwrap();
    for (sql, expected) in [
        ("SELECT name FROM top LIMIT 1", "Cy"),
        ("SELECT upper(name) FROM (FROM top WHERE name <> 'Bo') t", "CY; ADA; DI"),
        ("SELECT name FROM (SELECT * FROM emp ORDER BY -id LIMIT 3) t OFFSET 1", "Cy; Bo"),
        ("WITH w AS (SELECT name FROM emp ORDER BY -id) FROM w LIMIT 2", "Di; Cy"),
        ("WITH w AS (FROM top) SELECT name FROM w WHERE name > (FROM w OFFSET 2 LIMIT 1)", "Cy; Bo; Di"),
        ("FROM (SELECT 1 AS n UNION ALL SELECT 2 ORDER BY n DESC) t", "2; 1"),
        ("SELECT name FROM top ORDER BY name LIMIT 1", "Ada"),
        ("SELECT string_agg(name, '/'), count(*) FROM top", "Cy/Bo/Ada/Di|4"),
        ("SELECT row_number() OVER (), name FROM top", "1|Cy; 2|Bo; 3|Ada; 4|Di"),
        ("SELECT DISTINCT ON (dept_id) name FROM (FROM emp ORDER BY id DESC) t", "Di; Cy; Bo"),
    ] {
        assert_eq!(lab.prove(sql).rows.join("; "), expected, "{sql}");
    }
}

#[test]
fn two_random_keys_stay_two() {
    let pairs = "SELECT random() AS a, random() AS b FROM emp GROUP BY";
    expect(&[
        (&format!("SELECT count(*) FROM ({pairs} 1, 2) t WHERE a <> b"), "4"),
        (&format!("SELECT count(*) FROM ({pairs} a, b) t WHERE a <> b"), "4"),
    ]);
}

#[test]
fn a_subquery_cannot_ask_for_an_outer_grouping() {
    let sql = "SELECT (SELECT grouping(dept_id)) FROM emp GROUP BY ROLLUP (dept_id)";
    assert_eq!(Lab::with_samples().rows(sql).unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn an_epoch_has_a_fraction() {
    expect(&[
        ("SELECT EXTRACT(epoch FROM INTERVAL '90 minutes') / 3600, epoch(TIME '01:00:00.5')", "1.5|3600.5"),
        (
            "SELECT date_part('epoch', TIMESTAMP '1969-12-31 23:59:59.75' + id * INTERVAL '1 second') FROM dept",
            "0.75; 1.75; 2.75",
        ),
    ]);
}

#[test]
fn a_written_type_decides_on_offsets_and_lengths() {
    let text = "'2024-01-01 10:00:00+02'";
    expect(&[
        (&format!("SELECT hour(TIMESTAMP {text}), hour({text}::TIMESTAMP)"), "10|10"),
        (&format!("SELECT hour(TIMESTAMPTZ {text}), hour(CAST({text} AS TIMESTAMP WITH TIME ZONE))"), "8|8"),
        ("SELECT CAST('abcdef' AS VARCHAR(3)), 12345::CHAR(2), 'ab'::VARCHAR(9)", "abc|12|ab"),
    ]);
}
