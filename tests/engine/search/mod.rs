//! The cost-based search: what it chooses, what it may skip, and that whatever it considered is a true plan.

mod alternatives;
mod bounds;
mod choices;
mod record;

use planlab_optimizer::search::{MemberId, Searched};
use planlab_plan::Plan;
use planlab_session::Traced;
use planlab_tests::lab::Lab;

/// Small enough to run any plan, with keys, an index, repeats and NULLs.
const TABLES: &str = "
    CREATE TABLE a (id INT PRIMARY KEY, x INT, y INT);
    CREATE TABLE b (id INT PRIMARY KEY, a_id INT, y INT);
    CREATE TABLE c (b_id INT, x INT, name TEXT);
    CREATE INDEX b_by_a ON b (a_id, y);
    INSERT INTO a SELECT n, nullif(n % 4, 3), n % 3 FROM generate_series(1, 12) g(n);
    INSERT INTO b SELECT n, nullif(n * 7 % 15, 2), n % 3 FROM generate_series(1, 30) g(n);
    INSERT INTO c SELECT nullif(n * 11 % 35, 5), n % 4, 'c' || n FROM generate_series(1, 40) g(n);";

/// Where one has ORDER BY at its top, rows that tie are equal.
const QUERIES: &[&str] = &[
    "SELECT id, x FROM a WHERE id BETWEEN 3 AND 5 ORDER BY id DESC",
    "SELECT a.id, b.id FROM a JOIN b ON b.a_id = a.id ORDER BY a.id, b.id LIMIT 5 OFFSET 2",
    "SELECT a.id, b.id FROM a JOIN b ON b.y = a.y AND b.a_id = a.id",
    "SELECT a.id, c.name FROM a JOIN c ON a.x + 1 = c.x * 2 AND a.id < c.b_id",
    "SELECT a.x, c.name FROM a, b, c WHERE b.a_id = a.id AND c.b_id = b.id AND a.y = 1",
    "SELECT a.id, b.id, c.name FROM a, b, c WHERE a.y = b.y AND b.y = c.x AND a.id < 3 AND b.id < 9 ORDER BY c.x, 1, 2, 3",
    "SELECT a.id, c.name FROM a LEFT JOIN b ON b.a_id = a.id LEFT JOIN c ON c.b_id = b.id ORDER BY 1, 2",
    "SELECT a.id, b.id FROM a FULL JOIN b ON b.a_id = a.id AND a.x > 0 ORDER BY 1, 2",
    "SELECT id, x IN (SELECT a_id FROM b) FROM a WHERE NOT EXISTS (SELECT 1 FROM c WHERE c.b_id = a.id) ORDER BY id",
    "SELECT y, a_id, count(*) FROM b GROUP BY y, a_id ORDER BY a_id DESC, y",
    "SELECT a.x, sum(b.y), count(*) FROM a JOIN b ON b.a_id = a.id GROUP BY a.x ORDER BY a.x",
    "WITH t AS (SELECT a_id, sum(y) AS s FROM b GROUP BY a_id)
     SELECT p.a_id, q.s FROM t p JOIN t q ON p.s = q.s WHERE p.a_id < 4 ORDER BY 1, q.a_id",
    "SET planner.program = 'push_filter_into_scan'; SELECT id, (SELECT max(y) FROM b WHERE b.a_id = a.id) FROM a ORDER BY id",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT b.id FROM r JOIN b ON b.a_id = r.n) SELECT n FROM r ORDER BY n",
    "SELECT b.id, 12 / a.x FROM (SELECT * FROM a WHERE x <> 0) a JOIN b ON b.a_id = a.id ORDER BY 2, 1",
    "SELECT a.x, a.id, c.name FROM a JOIN c ON a.x = c.x JOIN b ON b.id = a.x ORDER BY a.x NULLS FIRST, 2, 3",
    "SELECT a.y FROM a, b, c WHERE a.x = c.x AND a.y = c.x AND b.y = c.x AND b.id < 9 ORDER BY a.y NULLS FIRST",
    "SET planner.program = 'remove_project';
     SELECT y, count(*) FROM (SELECT a.x, b.y FROM a, b WHERE a.x = b.y GROUP BY a.x, b.y) g GROUP BY y ORDER BY y",
    "SELECT x FROM a UNION SELECT y FROM b ORDER BY 1 LIMIT 3",
    "SELECT v.z, c.name FROM (SELECT b.id, a.x + 1 AS z FROM a JOIN b ON b.a_id = a.id) v JOIN c ON c.b_id = v.id",
];

fn small_lab() -> Lab {
    let mut lab = Lab::empty();
    lab.rows(TABLES).unwrap();
    lab
}

/// Plans the last statement, and resets the options.
fn traced(lab: &mut Lab, script: &str) -> Traced {
    let traced = lab.trace(script).unwrap_or_else(|error| panic!("{error}\n{script}"));
    lab.rows("RESET ALL").unwrap();
    planlab_plan::verify(record(&traced).plan()).unwrap_or_else(|error| panic!("{error}\n{script}"));
    traced
}

fn record(traced: &Traced) -> &Searched {
    traced.searched().unwrap()
}

fn members(searched: &Searched) -> impl Iterator<Item = MemberId> {
    (0..searched.memo().members.len() as u32).map(MemberId)
}

/// The operators' names, parents first.
fn operators(plan: &Plan) -> String {
    plan.nodes().map(|node| node.describe().operator).collect::<Vec<_>>().join(" ")
}

fn are_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-7 * a.max(b)
}
