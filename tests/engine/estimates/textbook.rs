//! What a student gets on paper.

use planlab_optimizer::Profile::Textbook;
use planlab_optimizer::formula::figure;
use planlab_tests::lab::Lab;

use super::{count, estimate, shop, working};

#[test]
fn exact_statistics_of_related_columns_give_a_tenth_of_the_truth() {
    let (mut lab, query) = (shop(), "SELECT * FROM addr WHERE city = 7 AND country = 0");
    assert_eq!(count(&mut lab, query), 100.0);
    let scan = working(&mut lab, Textbook, query).pop().unwrap();
    let line = |name: &str| scan.iter().find(|line| line.name == name).unwrap_or_else(|| panic!("{scan:?}"));
    assert_eq!(line("share(city = 7)").symbols, "1 / distinct(city)");
    assert!(line("distinct(city)").symbols.starts_with("statistic: "));
    assert_eq!(line("rows").numbers, "10000 × 0.01 × 0.1");
    assert_eq!(figure(line("rows").value), "10");
}

#[test]
fn each_operator_follows_its_formula() {
    let mut lab = Lab::empty();
    lab.rows(
        "CREATE TABLE r (a INT, b INT) STATISTICS (rows = 1000, a.distinct = 50, b.distinct = 20, b.min = 1, b.max = 100, b.nulls = 100);
         CREATE TABLE s (a INT, c INT) STATISTICS (rows = 200, a.distinct = 10, c.distinct = 200)",
    )
    .unwrap();
    for (query, rows) in [
        ("SELECT * FROM r WHERE a IN (1, 2, 3)", "60"),
        ("SELECT * FROM r WHERE a <> 1", "980"),
        ("SELECT * FROM r WHERE b > 10 AND b <= 35", "250"),
        ("SELECT * FROM r WHERE a > 10", "333.333"),
        ("SELECT * FROM r WHERE a = 1 OR b = 2", "69"),
        ("SELECT * FROM r WHERE b IS NULL", "100"),
        ("SELECT * FROM s WHERE a = 1 AND c = 2", "0.1"),
        ("SELECT * FROM r JOIN s ON r.a = s.a", "4000"),
        ("SELECT * FROM r JOIN s ON r.a = s.a WHERE r.a = 1", "400"),
        ("SELECT * FROM r, s, s t WHERE r.a = s.a AND s.a = t.a AND t.a = r.a", "80000"),
        ("SELECT * FROM r LEFT JOIN s ON r.a = s.a", "4800"),
        ("SELECT * FROM r WHERE EXISTS (SELECT 1 FROM s WHERE s.a = r.a)", "200"),
        ("SELECT * FROM r WHERE NOT EXISTS (SELECT 1 FROM s WHERE s.a = r.a)", "800"),
        ("SELECT a, count(*) FROM r GROUP BY a", "50"),
        ("SELECT DISTINCT a, c FROM s", "200"),
        ("SELECT a FROM r UNION ALL SELECT a FROM s", "1200"),
        ("SELECT a FROM s LIMIT 50 OFFSET 170", "30"),
    ] {
        assert_eq!(figure(estimate(&mut lab, Textbook, query)), rows, "{query}");
    }
}

/// The rows of all joins of a chain of four tables, with one over each selectivity as its columns' distinct counts.
fn joined_rows(sizes: [u32; 4], [x, y, z]: [u32; 3], join_order: &str) -> String {
    let mut script = format!("SET planner.profile = textbook; SET planner.join_order = {join_order};");
    for (name, rows) in ["a", "b", "c", "d"].into_iter().zip(sizes) {
        script += &format!(
            "CREATE TABLE {name} (x INT, y INT, z INT)
             STATISTICS (rows = {rows}, x.distinct = {x}, y.distinct = {y}, z.distinct = {z});"
        );
    }
    script += "SELECT * FROM a, b, c, d WHERE a.x = b.x AND b.y = c.y AND c.z = d.z";
    let traced = Lab::empty().trace(&script).unwrap();
    let joins = traced.plan(traced.step_count() - 1).nodes().filter(|node| node.op().any_join().is_some());
    figure(joins.map(|join| join.planned_rows().unwrap()).sum())
}

#[test]
fn the_smallest_join_first_is_not_the_best_and_left_deep_is_not_enough() {
    let of = |sizes, distinct, orders: [&str; 2]| orders.map(|order| joined_rows(sizes, distinct, order));
    assert_eq!(of([10, 1000, 10, 100], [100, 200, 50], ["greedy", "dphyp"]), ["130", "65"]);
    assert_eq!(of([10, 1000, 1000, 10], [1000, 10, 1000], ["dphyp", "selinger"]), ["30", "1020"]);
}
