//! Early aggregation and inlined WITH queries: offered where legal, and taken where cheaper.

use planlab_optimizer::search::MemberId;
use planlab_plan::{Op, Plan, verify};
use planlab_session::Traced;
use planlab_tests::lab::Lab;

use super::joins;

const SCHEMA: &str = "
    CREATE TABLE sales (shop INT, item INT, amount INT) WITH STATISTICS
        (rows = 1000000, shop.distinct = 1000, item.distinct = 300000, amount.distinct = 500);
    CREATE TABLE shops (id INT PRIMARY KEY, city INT) WITH STATISTICS (rows = 1000, city.distinct = 50);
    CREATE TABLE cities (id INT PRIMARY KEY, land INT) WITH STATISTICS (rows = 50, land.distinct = 5);
    CREATE TABLE items (id INT PRIMARY KEY, kind INT) WITH STATISTICS (rows = 300000, kind.distinct = 10000);";

/// Enough repeats for a lower stage to be offered, with NULLs and rows without a match.
const ROWS: &str = "
    CREATE TABLE f AS SELECT nullif(n % 7, 0) AS k, n % 3 AS j, nullif(n % 11, 4) AS v FROM generate_series(1, 200) s(n);
    CREATE TABLE g AS SELECT nullif(n % 5 * 2, 0) AS k, n % 2 AS name FROM generate_series(1, 8) s(n);";

fn offered(traced: &Traced, rule: &str) -> Vec<MemberId> {
    let members = traced.searched().unwrap().memo().members.iter().zip(0..);
    members.filter(|(member, _)| member.rule.name == rule).map(|(_, id)| MemberId(id)).collect()
}

/// The winner for a query on which `rule` had something to offer.
#[track_caller]
fn winner(rule: &str, query: &str) -> Plan {
    let traced = Lab::empty().trace(&format!("{SCHEMA} {query}")).unwrap();
    assert!(!offered(&traced, rule).is_empty(), "{rule} offered nothing for {query}");
    traced.searched().unwrap().plan().clone()
}

/// Checks that all that `rule` offers gives the rows of step 0, and says how much that is.
#[track_caller]
fn checked_offers(rule: &str, query: &str) -> usize {
    let traced = Lab::empty().trace(&format!("{ROWS} {query}")).unwrap();
    let rows = |plan: &Plan| {
        verify(plan).unwrap();
        let mut rows: Vec<_> = traced.rows_of(plan).unwrap().cells_from(0).collect();
        rows.sort();
        rows
    };
    let members = offered(&traced, rule);
    for member in &members {
        let plan = traced.alternative(*member).unwrap();
        assert_eq!(rows(&plan), rows(traced.plan(0)), "{query}\n{plan}");
    }
    members.len()
}

fn has(plan: &Plan, is_wanted: fn(&Op<Plan>) -> bool) -> bool {
    plan.nodes().any(|node| is_wanted(node.op()))
}

fn joins_above_an_aggregate(plan: &Plan) -> usize {
    joins(plan).filter(|join| has(join, |op| matches!(op, Op::Aggregate(_)))).count()
}

#[test]
fn cost_takes_an_early_aggregate_that_spares_the_joins_most_rows() {
    let query = "SELECT c.land, avg(s.amount), count(*) FROM sales s JOIN shops h ON s.shop = h.id \
                 JOIN cities c ON h.city = c.id GROUP BY c.land";
    let plan = winner("aggregate_early", query);
    assert!(joins_above_an_aggregate(&plan) > 0, "{plan}");
    let lower = plan.nodes().filter(|node| matches!(node.op(), Op::Aggregate(_))).last().unwrap();
    assert_eq!(joins(lower).count(), 0, "{plan}");
}

#[test]
fn cost_refuses_an_early_aggregate_of_rows_that_the_join_drops() {
    let query = "SELECT i.id, sum(s.amount) FROM sales s JOIN items i ON s.item = i.id WHERE i.kind = 7 GROUP BY i.id";
    let plan = winner("aggregate_early", query);
    assert_eq!(joins_above_an_aggregate(&plan), 0, "{plan}");
}

#[test]
fn early_aggregates_keep_the_rows() {
    for query in [
        "SELECT g.name, sum(f.v), count(*), count(f.v), min(f.v), max(g.k) FROM f JOIN g ON f.k = g.k GROUP BY g.name",
        "SELECT avg(f.v), avg(f.j) FILTER (WHERE f.v > 3), count(DISTINCT g.name) FROM f JOIN g ON f.k = g.k",
        "SELECT count(*), sum(f.v) FROM f JOIN g ON f.k = g.k + 100",
        "SELECT g.k, count(f.v), sum(f.v) FROM g LEFT JOIN f ON f.k = g.k GROUP BY g.k",
        "SELECT g.k, count(*) FROM f LEFT JOIN g ON f.k = g.k GROUP BY g.k",
        "SELECT g.name, count(f.v) FROM f FULL JOIN g ON f.k = g.k GROUP BY g.name",
        "SELECT f.j, sum(f.v) FROM f WHERE f.j = 1 OR f.k IN (SELECT k FROM g) GROUP BY f.j",
        "SELECT a.name, sum(f.v) FROM f JOIN g a ON f.k = a.k JOIN g b ON f.j < b.k GROUP BY a.name",
    ] {
        assert!(checked_offers("aggregate_early", query) > 0, "{query}");
    }
}

#[test]
fn no_aggregate_is_split_where_that_would_change_its_result() {
    for query in [
        "SELECT g.k, count(*), sum(f.v) FROM g LEFT JOIN f ON f.k = g.k GROUP BY g.k",
        "SELECT g.k, sum(coalesce(f.v, 1)) FROM g LEFT JOIN f ON f.k = g.k GROUP BY g.k",
        "SELECT sum(f.v), sum(g.name) FROM f JOIN g ON f.k = g.k",
        "SELECT count(DISTINCT f.v), sum(f.j) FROM f JOIN g ON f.k = g.k",
        "SELECT sum(6 / (f.k - 1)) FROM f JOIN g ON f.k = g.k",
        "SELECT sum(f.v) FROM f JOIN g ON f.k = g.k AND random() < g.k + f.j",
    ] {
        assert_eq!(checked_offers("aggregate_early", query), 0, "{query}");
    }
}

const TOTALS: &str = "WITH totals AS (SELECT item, sum(amount) AS total FROM sales GROUP BY item)";

#[test]
fn cost_inlines_a_with_query_whose_readers_want_little_of_it() {
    let query = "WITH w AS (SELECT s.item, s.shop, s.amount, i.kind FROM sales s JOIN items i ON s.item = i.id) \
                 SELECT a.amount, b.amount FROM w a JOIN w b ON a.shop = b.shop WHERE a.item = 5 AND b.kind = 7";
    let plan = winner("inline_with", query);
    assert!(!has(&plan, |op| matches!(op, Op::With(_))), "{plan}");
    let filtered = plan.nodes().filter(|node| matches!(node.op(), Op::Scan(scan) if !scan.filter.is_empty()));
    assert!(filtered.count() >= 2, "{plan}");
}

#[test]
fn cost_shares_a_with_query_that_each_reader_needs_whole() {
    let query = format!("{TOTALS} SELECT item FROM totals WHERE total = (SELECT max(total) FROM totals)");
    let plan = winner("inline_with", &query);
    assert!(has(&plan, |op| matches!(op, Op::With(_))), "{plan}");
}

#[test]
fn inlined_copies_keep_the_rows() {
    for query in [
        "WITH w AS (SELECT k, sum(v) AS t FROM f GROUP BY k) SELECT * FROM w a LEFT JOIN w b ON a.k = b.k + 1 WHERE a.k < 4",
        "WITH w AS (SELECT k, 1 AS side FROM f UNION ALL SELECT k, 2 FROM g) \
         SELECT a.k AS x, count(*) FROM w a JOIN w b ON a.k = b.k WHERE a.side = 1 AND b.side = 2 GROUP BY a.k",
        "WITH w AS (SELECT * FROM g), x AS (SELECT a.k FROM w a, w b WHERE a.k < b.k) SELECT k FROM x UNION ALL SELECT k + 1 FROM x",
        "SELECT (WITH w AS (SELECT v FROM f WHERE f.k = g.k) SELECT count(*) FROM w a, w b WHERE a.v < b.v) FROM g",
    ] {
        assert!(checked_offers("inline_with", query) > 0, "{query}");
    }
}

#[test]
fn a_with_query_whose_copies_could_differ_stays_shared() {
    for definition in [
        "w AS MATERIALIZED (SELECT k FROM g)",
        "w AS (SELECT k FROM g WHERE random() < k)",
        "w AS (SELECT k FROM g LIMIT 100)",
        "w AS (SELECT sum(v / 3e0) AS k FROM f GROUP BY j)",
        "RECURSIVE w(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM w WHERE k < 4)",
    ] {
        let query = format!("WITH {definition} SELECT count(*) FROM w a JOIN w b ON a.k = b.k");
        assert_eq!(checked_offers("inline_with", &query), 0, "{query}");
    }
    let once = Lab::with_samples()
        .prove("WITH w AS MATERIALIZED (SELECT id FROM emp) SELECT id FROM w WHERE id = 1");
    assert!(
        once.declined.iter().any(|rule| rule == "inline_with")
            && !once.fired.iter().any(|rule| rule == "inline_with")
    );
}

#[test]
fn nested_with_queries_do_not_multiply_the_search() {
    let level = |n: usize| format!(", w{n} AS (SELECT a.k FROM w{0} a JOIN w{0} b ON a.k = b.k)", n - 1);
    let query =
        format!("WITH w0 AS (SELECT k FROM g){} SELECT k FROM w25", (1..=25).map(level).collect::<String>());
    let traced = Lab::empty().trace(&format!("{ROWS} {query}")).unwrap();
    assert!(!offered(&traced, "inline_with").is_empty());
    assert!(traced.searched().unwrap().memo().groups.len() < 2000);
}

#[test]
fn the_joins_of_a_view_are_ordered_with_those_around_it() {
    let view = "CREATE VIEW sold AS SELECT s.item AS what, h.city + 1 AS place FROM sales s JOIN shops h ON s.shop = h.id;";
    let query = format!("{view} SELECT place FROM sold JOIN items i ON what = i.id WHERE i.kind = 7");
    let plan = winner("pull_up_project", &query);
    assert!(
        has(joins(&plan).last().unwrap(), |op| matches!(op, Op::Scan(scan) if scan.alias == "i")),
        "{plan}"
    );
}

#[test]
fn projections_that_are_pulled_up_keep_the_rows() {
    let view = |item: &str| {
        format!("(SELECT a.k AS x, {item} AS y FROM g a JOIN g b ON a.name = b.name AND a.k <= b.k)")
    };
    for (from, is_offered) in [
        (format!("{} v JOIN g ON v.y = g.k", view("b.k + 2")), true),
        (format!("{} v JOIN {} w ON v.x = w.y JOIN g ON w.x = g.k", view("b.k"), view("b.k - 2")), true),
        (format!("g LEFT JOIN {} v ON v.x = g.k + 2", view("b.k * 2")), true),
        (format!("{} v JOIN g ON v.y = g.k", view("8 / (b.k - a.k + 1)")), true),
        (format!("g LEFT JOIN {} v ON v.x = g.k + 2", view("1")), false),
        (format!("{} v JOIN g ON v.x = g.k", view("random() < 2")), false),
    ] {
        assert_eq!(
            checked_offers("pull_up_project", &format!("SELECT * FROM {from}")) > 0,
            is_offered,
            "{from}"
        );
    }
}
