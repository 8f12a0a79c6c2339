//! Generated queries have huge conditions. The number of steps must not grow with them.

use planlab_tests::lab::{Lab, sorted};

const MAX_STEPS: usize = 40;

fn joined(count: usize, separator: &str, term: impl Fn(usize) -> String) -> String {
    (3..count + 3).map(term).collect::<Vec<_>>().join(separator)
}

#[track_caller]
fn takes_few_steps(condition: &str, names: &[&str]) {
    let query = format!("SELECT e.name FROM emp e, dept d WHERE e.id = d.id AND ({condition})");
    let mut lab = Lab::with_samples();
    let traced = lab.trace(&query).unwrap();
    assert!(traced.summary(0).stops.is_empty());
    assert!(traced.step_count() < MAX_STEPS, "{} steps", traced.step_count());
    assert_eq!(sorted(lab.rows(&query).unwrap()), names);
}

#[test]
fn an_in_list_of_ten_thousand_items() {
    let list = joined(10_000, ", ", |n| n.to_string());
    takes_few_steps(&format!("e.id IN ({list}) AND e.id < 9000"), &["Cy"]);
    takes_few_steps(&format!("e.id NOT IN ({list})"), &["Ada", "Bo"]);
}

#[test]
fn an_or_of_five_thousand_terms() {
    takes_few_steps(&joined(5000, " OR ", |n| format!("{n} = e.id")), &["Cy"]);
    takes_few_steps(&joined(5000, " OR ", |n| format!("(e.id = {n} AND d.quota < {n})")), &["Cy"]);
}

#[test]
fn an_and_of_five_thousand_terms() {
    takes_few_steps(&joined(5000, " AND ", |n| format!("e.id <> {n}")), &["Ada", "Bo"]);
    takes_few_steps(
        &joined(5000, " AND ", |n| format!("NOT (e.id + 1 > {n} OR d.id = {n})")),
        &["Ada", "Bo"],
    );
    let crossed = |n| format!("(e.id < {n} AND d.quota > 0 OR e.sal = {n} AND d.id = 0)");
    takes_few_steps(&joined(5000, " AND ", crossed), &["Ada", "Bo"]);
}
