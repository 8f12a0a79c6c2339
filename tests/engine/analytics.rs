//! Windows, grouping sets and the clauses of aggregates, from the text to the rows of every step.

use crate::answers::expect;

#[test]
fn window_functions_rank_and_look_around() {
    expect(&[
        (
            "SELECT name, row_number() OVER (ORDER BY id), rank() OVER (ORDER BY sal), dense_rank() OVER \
             (ORDER BY sal DESC) FROM emp",
            "Ada|1|2|2; Bo|2|2|2; Cy|3|1|3; Di|4|4|1",
        ),
        (
            "SELECT id, lag(sal) OVER (ORDER BY id), lead(sal, 2, -1) OVER (ORDER BY id), ntile(3) OVER \
             (ORDER BY id) FROM emp",
            "1|NULL|40|1; 2|100|NULL|1; 3|100|-1|2; 4|40|-1|3",
        ),
        (
            "SELECT id, sum(sal) OVER (PARTITION BY id % 2), count(*) OVER () FROM emp",
            "1|140|4; 2|100|4; 3|140|4; 4|100|4",
        ),
        ("SELECT id, last_value(sal IGNORE NULLS) OVER (ORDER BY id) FROM emp", "1|100; 2|100; 3|40; 4|40"),
        (
            "SELECT id, count(*) FILTER (WHERE sal > 50) OVER (ORDER BY id), count(DISTINCT sal) OVER () \
             FROM emp",
            "1|1|2; 2|2|2; 3|2|2; 4|2|2",
        ),
        ("SELECT name FROM emp ORDER BY rank() OVER (ORDER BY id DESC)", "Di; Cy; Bo; Ada"),
        (
            "SELECT id, CASE WHEN id > 2 THEN sum((SELECT quota FROM dept WHERE id = e.dept_id)) OVER () END \
             FROM emp e",
            "1|NULL; 2|NULL; 3|5; 4|5",
        ),
        (
            "SELECT id, rank() OVER (ORDER BY id) IN (SELECT quota FROM dept) FROM emp",
            "1|true; 2|true; 3|false; 4|false",
        ),
        (
            "SELECT id, (SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY d.id ORDER BY e.id) AS r FROM \
             emp e WHERE dept_id = d.id) t) FROM dept d",
            "1|2; 2|1; 3|NULL",
        ),
    ]);
}

#[test]
fn frames_take_rows_values_or_groups() {
    expect(&[
        ("SELECT id, sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM emp", "1|1; 2|3; 3|5; 4|7"),
        (
            "SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM emp",
            "1|9; 2|7; 3|4; 4|NULL",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY sal RANGE BETWEEN 60 PRECEDING AND CURRENT ROW) FROM emp",
            "1|6; 2|6; 3|3; 4|4",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY id * 1.0 RANGE BETWEEN 1.5 PRECEDING AND 0.5 FOLLOWING) FROM \
             emp",
            "1|1; 2|3; 3|5; 4|7",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY sal GROUPS BETWEEN CURRENT ROW AND 1 FOLLOWING EXCLUDE TIES) \
             FROM emp",
            "1|5; 2|6; 3|6; 4|4",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY sal RANGE UNBOUNDED PRECEDING EXCLUDE GROUP) FROM emp",
            "1|3; 2|3; 3|NULL; 4|6",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT \
             ROW) FROM emp",
            "1|2; 2|4; 3|6; 4|3",
        ),
        (
            "SELECT id, sum(id) OVER (ORDER BY id ROWS CURRENT ROW EXCLUDE NO OTHERS) FROM emp",
            "1|1; 2|2; 3|3; 4|4",
        ),
        (
            "SELECT count(*) OVER (ORDER BY DATE '2024-01-01' + id::INTEGER RANGE INTERVAL '2' DAY \
             PRECEDING) FROM emp",
            "1; 2; 3; 3",
        ),
        (
            "SELECT count(*) OVER (ORDER BY DATE '2024-01-01' + id::INTEGER RANGE '1 day' PRECEDING) FROM \
             emp",
            "1; 2; 2; 2",
        ),
        ("SELECT count(*) OVER (ORDER BY id RANGE 1.5 PRECEDING) FROM emp", "1; 2; 2; 2"),
    ]);
}

#[test]
fn windows_come_after_grouping_and_before_qualify() {
    expect(&[
        (
            "SELECT dept_id, sum(sal), sum(sum(sal)) OVER (), rank() OVER (ORDER BY count(*) DESC) FROM emp \
             GROUP BY dept_id",
            "1|200|240|1; 2|40|240|2; NULL|NULL|240|2",
        ),
        (
            "SELECT dept_id + 1, count(*) OVER (ORDER BY dept_id + 1) FROM emp GROUP BY dept_id + 1 HAVING \
             count(*) = 1",
            "3|1; NULL|2",
        ),
        (
            "SELECT name FROM emp QUALIFY row_number() OVER (PARTITION BY dept_id ORDER BY id DESC) = 1",
            "Bo; Cy; Di",
        ),
        ("SELECT name, rank() OVER (ORDER BY sal) AS r FROM emp WHERE id > 1 QUALIFY r < 3", "Bo|2; Cy|1"),
        ("SELECT dept_id FROM emp GROUP BY dept_id QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1", "1"),
        ("SELECT DISTINCT count(*) OVER (PARTITION BY dept_id) FROM emp", "1; 2"),
        (
            "SELECT id, sum(id) OVER a, sum(id) OVER b, sum(id) OVER (b ROWS CURRENT ROW) FROM emp WINDOW a \
             AS (PARTITION BY dept_id), b AS (a ORDER BY id)",
            "1|3|1|1; 2|3|3|2; 3|3|3|3; 4|4|4|4",
        ),
    ]);
}

#[test]
fn grouping_sets_pad_their_keys() {
    expect(&[
        (
            "SELECT dept_id, sal, count(*), grouping(dept_id, sal) FROM emp WHERE id < 4 GROUP BY ROLLUP \
             (dept_id, sal)",
            "1|100|2|0; 1|NULL|2|1; 2|40|1|0; 2|NULL|1|1; NULL|NULL|3|3",
        ),
        (
            "SELECT dept_id, count(dept_id), grouping(dept_id) FROM emp GROUP BY CUBE (dept_id)",
            "1|2|0; 2|1|0; NULL|0|0; NULL|3|1",
        ),
        (
            "SELECT count(*) FROM (SELECT 1 FROM emp GROUP BY id, CUBE (name, (sal, dept_id)), ROLLUP (id % \
             2)) t",
            "32",
        ),
        (
            "SELECT dept_id, count(*) FROM emp GROUP BY GROUPING SETS (dept_id, (), ())",
            "1|2; 2|1; NULL|1; NULL|4; NULL|4",
        ),
        (
            "SELECT dept_id, count(*) FROM emp GROUP BY GROUPING SETS (ROLLUP (dept_id), GROUPING SETS \
             ((dept_id), ()))",
            "1|2; 1|2; 2|1; 2|1; NULL|1; NULL|1; NULL|4; NULL|4",
        ),
        (
            "SELECT id % 2 AS odd, sum(id) FROM emp GROUP BY ROLLUP (odd) ORDER BY grouping(id % 2) DESC, \
             odd",
            "NULL|10; 0|6; 1|4",
        ),
        ("SELECT count(*) FROM emp WHERE FALSE GROUP BY ROLLUP (dept_id)", "0"),
        ("SELECT sum(sal) FROM emp GROUP BY ROLLUP (dept_id) HAVING dept_id IS NULL", "240; NULL"),
        ("SELECT 'all' AS k, count(*) FROM emp GROUP BY ROLLUP (k)", "NULL|4; all|4"),
        ("SELECT dept_id, grouping(dept_id) FROM emp GROUP BY dept_id", "1|0; 2|0; NULL|0"),
        (
            "SELECT (SELECT name FROM dept WHERE id = e.dept_id), count(*) FROM emp e GROUP BY ROLLUP \
             (dept_id)",
            "Eng|2; NULL|1; NULL|4; Ops|1",
        ),
        ("SELECT dept_id, count(*) FROM emp GROUP BY dept_id WITH ROLLUP", "1|2; 2|1; NULL|1; NULL|4"),
        (
            "SELECT a FROM (SELECT x AS a, x AS b FROM (VALUES (1)) v (x)) t GROUP BY ROLLUP (b, a)",
            "1; NULL; NULL",
        ),
    ]);
}

#[test]
fn keys_need_not_be_listed() {
    expect(&[
        (
            "SELECT dept_id, sal > 50, count(*), 7 FROM emp GROUP BY ALL",
            "1|true|2|7; 2|false|1|7; NULL|NULL|1|7",
        ),
        ("SELECT count(*), 7 FROM emp WHERE FALSE GROUP BY ALL", "0|7"),
        (
            "SELECT d.name, count(e.id) FROM dept d LEFT JOIN emp e ON e.dept_id = d.id GROUP BY d.id",
            "Eng|2; Lab|0; Ops|1",
        ),
        ("SELECT dept_id, name FROM emp ORDER BY ALL DESC", "NULL|Di; 2|Cy; 1|Bo; 1|Ada"),
        ("SELECT id FROM dept UNION SELECT sal FROM emp ORDER BY ALL", "1; 2; 3; 40; 100; NULL"),
    ]);
}

#[test]
fn aggregates_filter_and_order_their_rows() {
    expect(&[
        (
            "SELECT count(*) FILTER (WHERE sal > 50), sum(DISTINCT sal) FILTER (WHERE id > 1), max(sal) \
             FILTER (WHERE FALSE) FROM emp",
            "2|140|NULL",
        ),
        ("SELECT sum(10 / quota) FILTER (WHERE quota > 0) FROM dept", "15"),
        ("SELECT max((SELECT name FROM emp WHERE dept_id = d.id)) FILTER (WHERE id > 1) FROM dept d", "Cy"),
        ("SELECT string_agg(name, '-' ORDER BY sal DESC, id) FROM emp", "Di-Ada-Bo-Cy"),
        (
            "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY sal) FROM \
             emp",
            "2.5|100",
        ),
        ("SELECT listagg(name, '-') WITHIN GROUP (ORDER BY sal, id DESC) FROM emp", "Cy-Bo-Ada-Di"),
        (
            "SELECT (SELECT count(*) FROM dept WHERE quota < count(e.id)) FROM emp e GROUP BY dept_id",
            "1; 1; 2",
        ),
        ("SELECT count(DISTINCT (dept_id, sal)) FROM emp", "3"),
        (
            "SELECT count(DISTINCT (a, b)) FROM (VALUES ('1', '1:'), ('11:', ''), ('', NULL), (NULL, '')) t \
             (a, b)",
            "4",
        ),
        ("SELECT sum(sal) AS sal FROM emp GROUP BY dept_id HAVING sal > 50 AND max(sal) = 100", "200"),
        ("SELECT sal + 1 AS sal FROM emp GROUP BY sal + 1 HAVING sal + 1 = 41", "41"),
    ]);
}
