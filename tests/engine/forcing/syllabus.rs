//! The classic mistakes, each with the rows that it loses and gains on the sample tables.

use planlab_optimizer::by_hand::Rewritten;
use planlab_optimizer::rule::Stake;

use super::{force, rows, rule, traced, whole};

const NONE: &[&str] = &[];

/// The rows of `all` that are left when each of `others` has taken one away.
fn without(mut all: Vec<String>, others: &[String]) -> Vec<String> {
    for other in others {
        if let Some(place) = all.iter().position(|row| row == other) {
            all.remove(place);
        }
    }
    all
}

/// Forces the rule at the first step and operator where that can be done.
#[track_caller]
fn breaks(script: &str, name: &str, lost: &[&str], gained: &[&str]) {
    let traced = traced(script);
    let first = (0..=traced.last_rewrite()).find_map(|step| {
        let plan = traced.plan(step);
        plan.nodes().find_map(|node| Some((step, force(plan, traced.ids(), whole(node), rule(name))?)))
    });
    let (step, forced) = first.unwrap_or_else(|| panic!("{name} cannot be forced in {script}"));
    let plan = &forced.rewritten.plan;
    assert_eq!((forced.stake, forced.overridden.len()), (Stake::Rows, 1), "{:?}", forced.overridden);
    let (right, wrong) = (rows(&traced, traced.plan(step)), rows(&traced, plan));
    assert_eq!(without(right.clone(), &wrong), lost, "lost by\n{plan}");
    assert_eq!(without(wrong, &right), gained, "gained by\n{plan}");
}

#[test]
fn a_value_need_not_equal_itself() {
    // The comparison rightly becomes IS NOT NULL. The mistake is to take that for TRUE.
    breaks("SELECT name FROM emp WHERE sal = sal AND 1 + 1 = 2", "simplify_null_test", NONE, &["Di"]);
    breaks("SELECT name, sal = sal FROM emp", "simplify_self_comparison", &["Di|NULL"], &["Di|true"]);
}

#[test]
fn p_or_not_p_is_not_true() {
    breaks("SELECT name FROM emp WHERE sal > 50 OR NOT sal > 50", "simplify_booleans", NONE, &["Di"]);
}

#[test]
fn emptiness_stops_at_an_ungrouped_aggregate() {
    breaks("SELECT count(*) FROM emp WHERE 1 = 0", "propagate_empty", &["0"], NONE);
}

#[test]
fn an_or_does_not_split_by_table() {
    let sql = "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE e.sal > 50 OR d.name = 'Ops'";
    breaks(sql, "infer_filter_from_or", &["Cy"], NONE);

    let traced = traced(sql);
    let (mut plan, mut ids) = (traced.plan(traced.last_rewrite()).clone(), traced.ids().clone());
    for _half in ["e.sal > 50", "d.name = 'Ops'"] {
        let forced =
            plan.nodes().find_map(|node| force(&plan, &ids, whole(node), rule("infer_filter_from_or")));
        Rewritten { plan, ids, .. } = forced.unwrap().rewritten;
    }
    assert_eq!(rows(&traced, &plan), NONE);
}

#[test]
fn distinct_needs_the_columns_that_nothing_reads() {
    breaks("SELECT sal FROM (SELECT DISTINCT name, sal FROM emp) t", "prune_aggregate", &["100"], NONE);
}

const STAFF: &str = "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id";

#[test]
fn a_filter_on_the_padded_side_brings_rows_back_padded() {
    let script = format!("SET rules.outer_join_to_inner = off; {STAFF} WHERE e.sal > 50");
    breaks(&script, "push_filter_below_outer_join", NONE, &["Lab|NULL", "Ops|NULL"]);
}

#[test]
fn on_does_not_filter_the_preserved_side() {
    breaks(
        &format!("{STAFF} AND d.name = 'Eng'"),
        "push_join_condition_down",
        &["Lab|NULL", "Ops|NULL"],
        NONE,
    );
}

#[test]
fn is_null_keeps_the_padded_rows() {
    breaks(&format!("{STAFF} WHERE e.id IS NULL"), "outer_join_to_inner", &["Lab|NULL"], NONE);
}

#[test]
fn a_filter_below_a_limit_lets_other_rows_in() {
    let sql = "SELECT * FROM (SELECT name, sal FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 2) t WHERE sal < 100";
    breaks(sql, "push_filter_below_limit", NONE, &["Cy|40"]);
}

#[test]
fn a_filter_below_a_window_changes_the_ranks() {
    let ranked = "SELECT name, sal, rank() OVER (ORDER BY sal DESC NULLS LAST) AS place FROM emp";
    let sql = format!("SELECT * FROM ({ranked}) t WHERE sal < 100");
    breaks(&sql, "push_filter_below_window", &["Cy|40|3"], &["Cy|40|1"]);
}

#[test]
fn exists_is_not_just_a_join() {
    let sql = "SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)";
    breaks(sql, "semi_join_to_inner", NONE, &["Eng"]);
}

#[test]
fn not_in_is_not_a_plain_anti_join() {
    breaks(
        "SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)",
        "not_in_to_anti_join",
        NONE,
        &["Lab"],
    );
}

#[test]
fn the_count_bug() {
    let sql = "SELECT name FROM dept d WHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)";
    breaks(sql, "pull_up_correlated_filter", &["Lab"], NONE);
}

#[test]
fn a_join_along_a_nullable_foreign_key_still_filters() {
    // The join rightly gives way to a NULL test. The mistake is to drop that too.
    breaks("SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id", "simplify_null_test", NONE, &["Di"]);
}

#[test]
fn an_unused_left_join_can_repeat_rows() {
    breaks(
        "SELECT e.name FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id",
        "remove_unused_outer_join",
        &["Ada"],
        NONE,
    );
}

#[test]
fn an_average_of_averages() {
    let sql = "SELECT avg(b.amt) FROM emp e JOIN bonus b ON b.emp_id = e.id";
    breaks(sql, "push_aggregate_below_join", &["30"], &["37.5"]);
}

#[test]
fn a_left_join_does_not_associate_with_the_join_that_it_pads() {
    let from = "dept d LEFT JOIN (emp e JOIN bonus b ON b.emp_id = e.id) ON e.dept_id = d.id";
    breaks(&format!("SELECT d.name, e.name, b.amt FROM {from}"), "associate_joins", &["Lab|NULL|NULL"], NONE);
}
