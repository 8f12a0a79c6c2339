//! The traps of rules for expressions, filters, projections, windows, limits and sets. Each query is proved step by
//! step, on data where the naive rewrite gives other rows or an error. A comment names Calcite's rule.

mod expressions;
mod filters;
mod limits;
mod long_conditions;
mod projections;
mod sets;
mod windows;

use planlab_tests::lab::{Lab, Proof, sorted};

/// Proves the script on the sample tables. `rows` has the answer in any order, with `, ` between rows.
#[track_caller]
fn gives(script: &str, rows: &str) -> Proof {
    let proof = Lab::with_samples().prove(script);
    let expected = rows.split(", ").filter(|row| !row.is_empty()).map(str::to_owned).collect();
    assert_eq!(sorted(proof.rows.clone()), sorted(expected), "{script}");
    proof
}

#[track_caller]
fn fires(rule: &str, script: &str, rows: &str) {
    let fired = gives(script, rows).fired;
    assert!(fired.iter().any(|name| name == rule), "{rule} did not fire on {script}: {fired:?}");
}

/// The rule has its shape, says why it may not fire, and never does.
#[track_caller]
fn declines(rule: &str, script: &str, rows: &str) {
    let Proof { fired, declined, .. } = gives(script, rows);
    assert!(fired.iter().all(|name| name != rule), "{rule} fired on {script}");
    assert!(declined.iter().any(|name| name == rule), "{rule} gave no reason on {script}");
}

#[track_caller]
fn leaves(rule: &str, script: &str, rows: &str) {
    assert!(gives(script, rows).fired.iter().all(|name| name != rule), "{rule} fired on {script}");
}

fn last_plan(script: &str) -> String {
    let traced = Lab::with_samples().trace(script).unwrap();
    traced.plan(traced.last_rewrite()).to_string()
}

/// The error of a query that fails as written, and must still fail once it is optimized.
fn failure(script: &str) -> String {
    Lab::with_samples().rows(script).unwrap_err().message
}
