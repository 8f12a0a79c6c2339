//! Row estimates: the textbook's to the digit, the default's against real counts, and true counts.

mod accuracy;
mod join_orders;
mod textbook;
mod true_counts;

use planlab_optimizer::formula::Formula;
use planlab_optimizer::{Estimator, Profile};
use planlab_tests::lab::Lab;

/// 10,000 addresses in 100 cities, ten to a country; a calendar of 20,000 days; and sales in 1,000 of them.
fn shop() -> Lab {
    let mut lab = Lab::empty();
    lab.rows(
        "CREATE TABLE addr AS SELECT i AS id, i % 100 AS city, i % 100 / 10 AS country, 'street ' || i AS street,
            CASE WHEN i % 5 > 0 THEN i % 7 END AS floor, CASE WHEN i % 10 > 0 THEN 0 ELSE i END AS debt
            FROM generate_series(0, 9999) AS s(i);
         CREATE TABLE days AS SELECT i AS id, i / 400 AS year, i % 7 AS weekday FROM generate_series(0, 19999) AS s(i);
         CREATE TABLE sales AS SELECT i AS id, 8000 + i * 7 % 1000 AS day, i * 13 % 5000 AS addr, i % 4 AS line,
            i / 4 AS ticket, 1 + i * i % 97 AS amount FROM generate_series(0, 19999) AS s(i);
         CREATE TABLE refunds AS SELECT ticket, line, addr FROM sales WHERE id % 5 = 0;
         CREATE TABLE countries AS SELECT i AS id, i / 5 AS continent FROM generate_series(0, 9) AS s(i)",
    )
    .unwrap();
    lab
}

/// The working of each node of the rewritten plan, parents first.
fn working(lab: &mut Lab, profile: Profile, query: &str) -> Vec<Vec<Formula>> {
    let traced = lab.trace(&format!("SET planner.profile = '{}'; {query}", profile.name())).unwrap();
    let (plan, mut estimator) = (traced.plan(traced.last_rewrite()), Estimator::new(profile));
    let explained = plan.nodes().map(|node| {
        let (rows, lines) = (estimator.rows(node), estimator.explain(node));
        let shown = lines.last().expect("every estimate has a formula");
        assert!(
            shown.name == "rows" && (shown.value - rows).abs() <= 1e-9 * rows,
            "{query}: {rows} but {lines:?}"
        );
        assert!(lines.iter().all(|line| line.value.is_finite() && line.value >= 0.0), "{query}: {lines:?}");
        lines
    });
    explained.collect()
}

fn estimate(lab: &mut Lab, profile: Profile, query: &str) -> f64 {
    working(lab, profile, query)[0].last().unwrap().value
}

fn count(lab: &mut Lab, query: &str) -> f64 {
    lab.rows(&format!("SELECT count(*) FROM ({query}) AS counted")).unwrap()[0].parse().unwrap()
}
