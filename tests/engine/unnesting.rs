//! Subqueries of every shape end as joins, with the same rows.

mod corpora;
mod shapes;
mod traps;

use planlab_plan::{Op, Plan};
use planlab_tests::lab::{Lab, Proof, sorted};

/// The sample tables, and `odd`, which has repeats, NULLs and no key.
fn lab() -> Lab {
    let mut lab = Lab::with_samples();
    lab.load("odd.csv", "a,b\n1,1\n1,1\n2,\n,3\nNA,NA\n0,2\n");
    lab
}

fn last_plan(lab: &mut Lab, sql: &str) -> Plan {
    let traced = lab.trace(sql).unwrap_or_else(|error| panic!("{error}\n{sql}"));
    traced.plan(traced.last_rewrite()).clone()
}

fn runs_row_by_row(plan: &Plan) -> bool {
    plan.nodes().any(|node| matches!(node.op(), Op::DependentJoin(_)))
}

/// Proves every step, and that the last has no dependent join.
fn unnested(lab: &mut Lab, sql: &str) -> Proof {
    let plan = last_plan(lab, sql);
    assert!(!runs_row_by_row(&plan), "{sql}\n{plan}");
    lab.prove(sql)
}

/// The query is unnested with the help of `rule`, and gives these rows in some order.
#[track_caller]
fn gives(sql: &str, rule: &str, rows: &[&str]) -> Proof {
    let proof = unnested(&mut lab(), sql);
    assert!(proof.fired.iter().any(|name| name == rule), "{rule} did not fire: {:?}", proof.fired);
    assert_eq!(sorted(proof.rows.clone()), rows, "{sql}");
    proof
}

#[track_caller]
fn assert_declined(proof: &Proof, rule: &str) {
    assert!(proof.declined.iter().any(|name| name == rule), "{rule} did not decline: {:?}", proof.declined);
}
