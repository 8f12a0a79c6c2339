//! Planning again with what a run counted.

use planlab_tests::lab::Lab;
use serde_json::Value;

use super::shop;

const RELATED: &str = "SELECT * FROM addr WHERE city = 7 AND country = 0";

fn lab() -> Lab {
    let mut lab = shop();
    lab.rows("SET planner.profile = textbook; SET planner.true_counts = on").unwrap();
    lab
}

/// The rows planned for the result, and whether any formula says that it was counted.
fn planned(lab: &mut Lab, query: &str) -> (f64, bool) {
    let text =
        lab.rows(&format!("EXPLAIN PLAN INCLUDING ALL ATTRIBUTES AS JSON FOR {query}")).unwrap().concat();
    let explained: Value = serde_json::from_str(&text).unwrap();
    (explained["plan"]["rows"].as_f64().unwrap().round(), text.contains("counted in a run"))
}

#[test]
fn a_count_replaces_the_estimate_while_the_option_is_on_and_the_table_is_unchanged() {
    let mut lab = lab();
    assert_eq!(planned(&mut lab, RELATED), (10.0, false));
    lab.rows(RELATED).unwrap();
    assert_eq!(planned(&mut lab, RELATED), (100.0, true));
    assert_eq!(planned(&mut lab, "SELECT id FROM addr WHERE country = 0 AND city = 7"), (100.0, true));
    assert_eq!(planned(&mut lab, "SELECT * FROM addr WHERE city = 8 AND country = 0"), (10.0, false));
    lab.rows("SET planner.true_counts = off").unwrap();
    assert_eq!(planned(&mut lab, RELATED), (10.0, false));
    lab.rows("SET planner.true_counts = on; DELETE FROM addr WHERE id = 7").unwrap();
    assert_eq!(planned(&mut lab, RELATED), (10.0, false));
}

#[test]
fn the_count_of_a_join_holds_in_another_order_and_corrects_the_joins_above() {
    let mut lab = lab();
    lab.rows("SET planner.join_order = as_written").unwrap();
    let (sales, year) = ("s.day = d.id AND d.year = 21", "SELECT s.id FROM");
    let wider = format!("{year} addr a, days d, sales s WHERE {sales} AND s.addr = a.id");
    assert!(planned(&mut lab, &wider).0 < 500.0);
    assert_eq!(lab.rows(&format!("{year} sales s, days d WHERE {sales}")).unwrap().len(), 8000);
    assert_eq!(
        planned(&mut lab, &format!("{year} days d, sales s WHERE d.year = 21 AND d.id = s.day")),
        (8000.0, true)
    );
    // No join of this plan was counted, since it pairs `a` with `d` first.
    let (rows, _) = planned(&mut lab, &wider);
    assert!((7000.0..9000.0).contains(&rows), "{rows}");
}

#[test]
fn rows_that_a_limit_cut_short_are_not_taken_for_a_count() {
    let (mut lab, query) = (lab(), "SELECT * FROM sales WHERE line = 1 AND id % 4 = 1");
    let before = planned(&mut lab, query);
    lab.rows(&format!("{query} LIMIT 1")).unwrap();
    assert_eq!(planned(&mut lab, query), before);
    lab.rows(query).unwrap();
    assert_eq!(planned(&mut lab, query), (5000.0, true));
}
