//! The examples of the lessons show what their notes say.

use planlab_tests::lab::Lab;

use super::{document, text};

/// A session with the example's settings, and its query.
fn example(title: &str) -> (Lab, String) {
    let script = planlab_session::examples().into_iter().find(|example| example.title == title).unwrap().sql;
    let (settings, query) = script.rsplit_once(';').unwrap_or(("", &script));
    let mut lab = Lab::with_samples();
    lab.rows(settings).unwrap();
    (lab, query.to_owned())
}

fn cost(title: &str, join_order: &str) -> f64 {
    let (mut lab, query) = example(title);
    let statement = format!("SET planner.join_order = {join_order}; EXPLAIN PLAN AS JSON FOR {query}");
    (document(&mut lab, &statement)["plan"]["cost"]["total"].as_f64().unwrap() * 1e6).round() / 1e6
}

#[test]
fn independence_is_off_by_ten() {
    let (mut lab, query) = example("An estimate that is off by ten");
    let plan = text(&mut lab, &format!("ANALYZE {query}"));
    assert!(plan.contains("[rows: 10, cost: 0; actual rows: 100, q-error: 10 (BAD ESTIMATE)"), "{plan}");
}

#[test]
fn join_orders_cost_what_they_do_on_paper() {
    assert_eq!(["dphyp", "greedy"].map(|order| cost("Greedy is not best", order)), [65.0, 130.0]);
    assert_eq!(["dphyp", "selinger"].map(|order| cost("Left-deep is not enough", order)), [30.0, 1020.0]);
}

#[test]
fn an_index_wins_for_few_rows_only() {
    let (mut lab, query) = example("Index or scan");
    assert!(text(&mut lab, &query).contains("IndexScan"));
    assert!(text(&mut lab, &query.replace("< 50", "< 20000")).contains("TableScan"));
}

#[test]
fn a_merge_join_wins_only_for_its_order() {
    let (mut lab, query) = example("A merge join that saves a sort");
    let ordered = text(&mut lab, &query);
    assert!(ordered.contains("MergeJoin") && !ordered.contains("Sort"), "{ordered}");
    assert!(text(&mut lab, query.split("ORDER BY").next().unwrap()).contains("HashJoin"));
}

#[test]
fn made_up_statistics_put_the_sum_below_the_join() {
    let (mut lab, query) = example("Tables without rows");
    let plan = text(&mut lab, &query);
    assert!(plan.split_once("Join").unwrap().1.contains("sum("), "{plan}");
}
