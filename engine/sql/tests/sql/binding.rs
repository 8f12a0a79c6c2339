//! The shape of step 0, and its labels.

use insta::assert_snapshot;

use crate::{plan, printed, report};

/// Also checks that each plan survives being printed.
fn plans(queries: &[&str]) -> String {
    report(queries, |sql| {
        let plan = plan(sql);
        printed(&plan);
        plan.to_string()
    })
}

#[test]
fn nothing_is_simplified() {
    assert_snapshot!(plans(&[
        "SELECT e.name FROM emp e, dept d, bonus b WHERE e.dept_id = d.id AND TRUE AND 1 + 1 = 2",
        "SELECT * FROM (SELECT * FROM bonus) t",
        "SELECT 1",
        "WITH unused AS (SELECT 1 AS one), once (n) AS (SELECT id FROM dept) SELECT n FROM once",
    ]));
}

#[test]
fn labels_and_names() {
    assert_snapshot!(plans(&[
        "SELECT * FROM emp, dept",
        "SELECT ID, id, Name AS who, sal  *  2 FROM emp",
        "SELECT id FROM dept WHERE quota > (SELECT 0.5 * avg(quota) FROM dept)",
        "SELECT sum(sal) AS total, count(*), sum(CASE WHEN id > 1 THEN sal * 2 ELSE sal END) FROM emp",
        "SELECT x FROM (SELECT id FROM emp e) t (x), (SELECT name FROM dept e) u",
        "SELECT n FROM (SELECT dept_id, count(*) FROM emp GROUP BY dept_id) t (d, n), (VALUES (1)) v (one)",
        "SELECT options.name, sys.options.value FROM sys.options",
    ]));
}

#[test]
fn joins() {
    assert_snapshot!(plans(&[
        "SELECT d.id FROM dept d LEFT JOIN emp e JOIN bonus b ON b.emp_id = e.id ON e.dept_id = d.id AND TRUE",
        "SELECT j.amt FROM dept RIGHT JOIN (emp CROSS JOIN bonus) j ON dept_id = dept.id",
        "SELECT * FROM emp e JOIN dept d USING (name, id)",
        "SELECT id, e.id, d.* FROM emp e FULL JOIN dept d USING (id)",
        "SELECT id FROM emp e NATURAL RIGHT JOIN dept d",
        "SELECT * FROM dept d ANTI JOIN emp e ON e.dept_id = d.id SEMI JOIN emp f USING (name)",
        "SELECT n FROM dept d LEFT JOIN LATERAL (SELECT d.id + emp_id AS n FROM bonus) l ON n > 1",
    ]));
}

#[test]
fn grouping() {
    assert_snapshot!(plans(&[
        "SELECT dept_id + 1 AS next, count(DISTINCT name) FROM emp GROUP BY next HAVING count(DISTINCT name) > 1",
        "SELECT (dept_id + 1) * 2, year(hired) FROM emp GROUP BY dept_id + 1, 2 ORDER BY max(sal)",
        "SELECT id / 2 AS id FROM emp GROUP BY id",
        "SELECT round(sum(sal), 1), 1 FROM emp GROUP BY 2",
        "SELECT sum(sal) AS total FROM emp HAVING total > 10",
        "SELECT 1 FROM emp GROUP BY ()",
        "SELECT DISTINCT name, name, sal + 1 FROM emp ORDER BY sal + 1",
    ]));
}

#[test]
fn order_and_limit() {
    assert_snapshot!(plans(&[
        "SELECT name AS id FROM emp ORDER BY id DESC NULLS LAST, emp.id, sal + 1 NULLS FIRST LIMIT 2 OFFSET 1",
        "SELECT name FROM (SELECT name FROM emp ORDER BY sal + 1) t",
        "SELECT name FROM (SELECT name FROM emp ORDER BY sal LIMIT 1 + 1) t",
        "(SELECT name FROM emp ORDER BY sal) LIMIT 3",
        "SELECT id FROM dept OFFSET 2 ROWS FETCH FIRST ROW ONLY",
        "SELECT id FROM dept LIMIT ALL OFFSET NULL",
    ]));
}

#[test]
fn unions_and_values() {
    assert_snapshot!(plans(&[
        "SELECT id FROM emp UNION ALL SELECT id FROM dept UNION ALL SELECT emp_id FROM bonus UNION SELECT 1",
        "SELECT id, hired FROM emp UNION SELECT quota, '2024-01-01' FROM dept ORDER BY -id",
        "VALUES (1, 'a'), (2.5, NULL) ORDER BY 2",
    ]));
}

#[test]
fn subqueries() {
    assert_snapshot!(plans(&[
        "SELECT id FROM dept d WHERE id NOT IN (SELECT dept_id FROM emp) OR EXISTS (SELECT 1 FROM bonus WHERE emp_id = d.id)",
        "SELECT id FROM dept WHERE quota >= ALL (SELECT amt FROM bonus)",
        "SELECT (SELECT (SELECT d.id)) FROM dept d",
        "SELECT ((SELECT 1 LIMIT 1) UNION SELECT 1) > ANY ((SELECT 2 LIMIT 1) UNION SELECT 3) AS compound",
        "SELECT dept_id, sum((SELECT max(amt) FROM bonus WHERE emp_id = e.id)) FROM emp e GROUP BY dept_id HAVING count(*) > (SELECT quota FROM dept WHERE id = dept_id)",
        "SELECT (SELECT max(e.sal) FROM dept) FROM emp e",
        "SELECT (SELECT quota FROM dept WHERE id = dept_id) AS q, count(*) FROM emp GROUP BY q",
        "SELECT 1 FROM dept d JOIN emp e ON e.sal > (SELECT amt FROM bonus WHERE emp_id = e.id + d.id)",
        "SELECT 1 FROM dept d LEFT JOIN emp e ON e.id IN (SELECT emp_id FROM bonus) AND d.id > (SELECT d.quota)",
    ]));
}

#[test]
fn guards() {
    assert_snapshot!(plans(&[
        "SELECT CASE WHEN id = 1 THEN 0 WHEN quota > 0 THEN (SELECT 10 / quota) ELSE (SELECT 2) END AS n FROM dept",
        "SELECT coalesce(quota, id, (SELECT emp_id FROM bonus)) AS n FROM dept",
        "SELECT CASE WHEN id > 0 THEN CASE WHEN 1 / id > 0 THEN id IN (SELECT 1) END END AS n FROM dept",
        "SELECT CASE WHEN count(*) > 0 THEN sum((SELECT id)) END AS n FROM dept",
    ]));
}

#[test]
fn a_volatile_value_is_drawn_once() {
    assert_snapshot!(plans(&[
        "SELECT CASE floor(random() * 2) WHEN 0 THEN 'heads' WHEN 1 THEN 'tails' END AS side",
        "SELECT CASE WHEN random() < 0.5 THEN (SELECT 1) END AS n",
        "SELECT random() < ANY (SELECT amt FROM bonus) AS lucky",
    ]));
}

#[test]
fn windows_and_grouping_sets() {
    assert_snapshot!(plans(&[
        "SELECT rank() OVER w, sum(sal) OVER (w ROWS 2 PRECEDING) AS recent, count(*) OVER (PARTITION BY id % 2) \
         FROM emp WINDOW w AS (ORDER BY hired) QUALIFY recent > 1",
        "SELECT dept_id, grouping(name), sum(sal) FROM emp GROUP BY dept_id, ROLLUP (name, hired)",
        "SELECT DISTINCT ON (dept_id) name FROM emp ORDER BY dept_id, sal DESC",
        "SELECT id FROM emp ORDER BY sal FETCH FIRST 3 ROWS WITH TIES",
    ]));
}

#[test]
fn recursion_series_and_rows() {
    assert_snapshot!(plans(&[
        "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 9) SELECT n FROM t",
        "SELECT n FROM dept, range(quota) t (n)",
        "SELECT id FROM emp WHERE (id, sal) < (1, 2) OR (id, name) IN (SELECT id, name FROM dept)",
    ]));
}
