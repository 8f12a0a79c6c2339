//! The traps of the join and aggregate rules: queries whose rows the tempting rewrite would change.
//!
//! emp(id, name, dept_id, sal) is (1, Ada, 1, 100), (2, Bo, 1, 100), (3, Cy, 2, 40) and (4, Di, NULL, NULL);
//! dept(id, name, quota) is (1, Eng, 2), (2, Ops, 1) and (3, Lab, 0); bonus(emp_id, amt) is (1, 10), (1, 20), (3, 60).

mod aggregates;
mod joins;
mod keys;
mod order;

use planlab_tests::lab::{Lab, Proof, sorted};

/// Proves every step with `rule` switched on, and checks the answer, whose rows `rows` lists with spaces between.
#[track_caller]
fn prove(rule: &str, script: &str, rows: &str) -> Proof {
    let proof = Lab::with_samples().prove(&format!("SET rules.{rule} = on; {script}"));
    assert_eq!(sorted(proof.rows.clone()).join(" "), rows, "{script}");
    proof
}

fn has(rules: &[String], rule: &str) -> bool {
    rules.iter().any(|name| name == rule)
}

#[track_caller]
fn fires(rule: &str, script: &str, rows: &str) {
    let fired = prove(rule, script, rows).fired;
    assert!(has(&fired, rule), "{rule} is not among {fired:?} for {script}");
}

#[track_caller]
fn declines(rule: &str, script: &str, rows: &str) {
    let proof = prove(rule, script, rows);
    assert!(!has(&proof.fired, rule), "{rule} fired for {script}");
    assert!(has(&proof.declined, rule), "{rule} did not decline {script}");
}

/// For a query that does not have the rule's shape at all.
#[track_caller]
fn ignores(rule: &str, script: &str, rows: &str) {
    assert!(!has(&prove(rule, script, rows).fired, rule), "{rule} fired for {script}");
}
