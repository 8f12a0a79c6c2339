//! Each operator inside each kind of subquery.

use super::{lab, unnested};

/// Queries with one column `v`, which read the outer row `o` below one operator or another.
const BODIES: [&str; 31] = [
    "SELECT coalesce(sal, o.b) AS v FROM emp WHERE id > o.a",
    "SELECT count(*) AS v FROM emp WHERE id > o.a",
    "SELECT count(*) AS v FROM odd i WHERE i.a IS NOT DISTINCT FROM o.a HAVING sum(i.b) IS NULL",
    "SELECT count(*) AS v FROM emp WHERE id > o.a OR o.b IS NULL GROUP BY dept_id",
    "SELECT count(*) + grouping(dept_id) AS v FROM emp WHERE id > o.a GROUP BY ROLLUP (dept_id)",
    "SELECT count(sal) AS v FROM emp WHERE id > o.a GROUP BY GROUPING SETS ((), (sal), ())",
    "SELECT max(id) AS v FROM emp WHERE id > o.a GROUP BY GROUPING SETS ((dept_id), (sal))",
    "SELECT id AS v FROM emp WHERE dept_id = o.a ORDER BY id DESC LIMIT 1",
    "SELECT id AS v FROM emp WHERE id >= o.a ORDER BY id LIMIT 2 OFFSET 1",
    "SELECT rank() OVER (ORDER BY sal) AS v FROM emp WHERE id > o.b",
    "SELECT o.a AS v UNION ALL SELECT quota FROM dept",
    "SELECT i.b AS v FROM odd i WHERE i.a = o.a UNION SELECT o.b",
    "SELECT a AS v FROM odd INTERSECT ALL SELECT dept_id FROM emp WHERE id > o.b",
    "SELECT a AS v FROM odd EXCEPT ALL SELECT o.a",
    "SELECT n AS v FROM generate_series(o.a, o.b) s(n)",
    "SELECT n AS v FROM unnest([o.a, 1, 1][:o.b]) u(n)",
    "SELECT n AS v FROM dept LEFT JOIN unnest([o.a, id][:quota]) u(n) ON TRUE",
    "SELECT n AS v FROM (VALUES (o.a), (o.b + 1), (1)) s(n)",
    "SELECT x.id AS v FROM (SELECT id FROM emp WHERE id > o.a ORDER BY id LIMIT 2) x JOIN (SELECT DISTINCT id FROM dept WHERE id <> o.b) y ON x.id = y.id",
    "SELECT d.id AS v FROM emp e LEFT JOIN dept d ON d.id = e.dept_id AND d.quota < o.b",
    "SELECT x.id AS v FROM (SELECT id FROM emp WHERE id > o.a) x RIGHT JOIN dept d ON d.id = x.id",
    "SELECT coalesce(x.id, d.quota) AS v FROM (SELECT id FROM emp WHERE id > o.a) x FULL JOIN dept d ON d.id = x.id",
    "SELECT id AS v FROM emp e WHERE o.b NOT IN (SELECT i.b FROM odd i WHERE i.a = e.id AND i.a >= o.a)",
    "SELECT (SELECT quota FROM dept d WHERE d.id = e.id + o.a) AS v FROM emp e",
    "SELECT (SELECT count(*) FROM dept d WHERE d.id < e.id AND EXISTS (SELECT 1 FROM bonus WHERE emp_id > o.a AND emp_id <> d.id)) AS v FROM emp e",
    "WITH w AS (SELECT id FROM emp WHERE id > o.a) SELECT x.id AS v FROM w x LEFT JOIN w y ON x.id < y.id",
    "WITH w AS (SELECT id FROM dept) SELECT x.id AS v FROM w x, w y WHERE x.id + y.id = o.b",
    "WITH RECURSIVE r(n) AS (SELECT o.a UNION SELECT n + 1 FROM r WHERE n < o.b) SELECT n AS v FROM r",
    "WITH RECURSIVE r(n) AS (SELECT o.a UNION ALL SELECT x.id FROM (SELECT id FROM emp WHERE id <> o.b ORDER BY id LIMIT 2) x JOIN r ON x.id = n + 1) SELECT n AS v FROM r",
    "WITH RECURSIVE r(n) AS (SELECT o.a UNION SELECT x.n + y.n FROM r x, r y WHERE x.n < o.b + 2) SELECT n AS v FROM r",
    "WITH RECURSIVE r(n) AS (SELECT o.a UNION SELECT id FROM dept WHERE id NOT IN (SELECT n FROM r) AND id > o.b) SELECT n AS v FROM r",
];

fn unnest_all_in(settings: &str, query: &str) {
    let mut lab = lab();
    for body in BODIES {
        unnested(&mut lab, &format!("{settings} {}", query.replace("BODY", body)));
    }
}

#[test]
fn under_lateral() {
    unnest_all_in("", "SELECT * FROM odd o, LATERAL (BODY) t");
}

#[test]
fn under_left_lateral() {
    unnest_all_in("", "SELECT * FROM odd o LEFT JOIN LATERAL (BODY) t ON t.v > o.a");
}

#[test]
fn under_exists() {
    unnest_all_in("", "SELECT * FROM odd o WHERE EXISTS (BODY)");
}

#[test]
fn under_an_anti_join() {
    unnest_all_in("", "SELECT * FROM odd o WHERE NOT EXISTS (SELECT 1 FROM (BODY) t WHERE v = 2)");
}

#[test]
fn under_in_as_a_value() {
    unnest_all_in("", "SELECT *, o.b IN (BODY) FROM odd o");
}

#[test]
fn under_case() {
    unnest_all_in("", "SELECT *, CASE WHEN o.a <> 0 THEN (SELECT sum(v / o.a) FROM (BODY) t) END FROM odd o");
}

#[test]
fn with_outer_rows_that_are_shared() {
    unnest_all_in(
        "",
        "SELECT * FROM (SELECT a, id AS b FROM odd FULL JOIN dept ON a = quota) o, LATERAL (BODY) t",
    );
}

#[test]
fn from_the_inside_out() {
    unnest_all_in(
        "SET planner.match_order = 'bottom_up';",
        "SELECT *, (SELECT count(*) FROM odd o, LATERAL (BODY) t WHERE v > top.id) FROM dept top",
    );
}
