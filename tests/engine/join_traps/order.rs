//! The order of joins.

use planlab_optimizer::all_rules;
use planlab_plan::{JoinKind, Op};
use planlab_tests::lab::Lab;

use super::{declines, fires, ignores, prove};

// Calcite: JOIN_TO_MULTI_JOIN (CALCITE-3225)
#[test]
fn semi_and_anti_joins_are_no_part_of_a_block_of_inner_joins() {
    let query = |test| {
        format!(
            "SELECT e.name, d.name FROM (SELECT * FROM emp WHERE {test} (SELECT 1 FROM bonus WHERE emp_id = id)) e
             JOIN dept d ON e.dept_id = d.id"
        )
    };
    ignores("order_joins_greedily", &query("EXISTS"), "Ada|Eng Cy|Ops");
    ignores("order_joins_greedily", &query("NOT EXISTS"), "Bo|Eng");
}

// Calcite: MULTI_JOIN_OPTIMIZE (CALCITE-435)
#[test]
fn no_join_crosses_the_padded_side_of_an_outer_join() {
    let sql = "SELECT d.name, b.amt FROM dept d LEFT JOIN (emp e JOIN bonus b ON b.emp_id = e.id) ON e.dept_id = d.id";
    ignores("order_joins_greedily", sql, "Eng|10 Eng|20 Lab|NULL Ops|60");
    let query = |on| {
        format!(
            "SELECT e.id, b.amt FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id JOIN dept d ON {on} WHERE d.name = 'Lab'"
        )
    };
    declines("push_join_below_outer_join", &query("d.quota = coalesce(b.amt, 0)"), "2|NULL 4|NULL");
    fires("push_join_below_outer_join", &query("d.id = e.id"), "3|60");
}

#[test]
fn no_order_is_better_than_one_that_makes_no_rows() {
    let none = "SET rules.propagate_empty = off; SELECT 1 FROM (SELECT * FROM emp WHERE FALSE) e";
    prove("order_joins_greedily", &format!("{none}, dept d, bonus b"), "");
    let tests = "WHERE e.id IN (SELECT emp_id FROM bonus) AND e.sal IN (SELECT amt FROM bonus)";
    declines("swap_semi_joins", &format!("{none} {tests}"), "");
}

#[test]
fn a_shuffled_chain_of_64_tables_is_joined_without_a_product() {
    let from: Vec<String> = (0..64).map(|table| format!("emp t{}", table * 27 % 64)).collect();
    let links: Vec<String> = (1..64).map(|table| format!("t{}.dept_id = t{table}.id", table - 1)).collect();
    let sql = format!("SELECT t63.name FROM {} WHERE t0.id = 3 AND {}", from.join(", "), links.join(" AND "));
    let mut lab = Lab::with_samples();
    assert_eq!(lab.rows(&sql).unwrap(), ["Ada"]);
    let traced = lab.trace(&sql).unwrap();
    let joins = traced.plan(traced.last_rewrite()).nodes().filter_map(|node| match node.op() {
        Op::Join(join) if join.kind == JoinKind::Inner => Some(join.on.len()),
        _ => None,
    });
    assert_eq!(joins.collect::<Vec<_>>(), [1; 63]);
}

#[test]
fn all_optional_rules_end_together_in_every_match_order() {
    let optional = all_rules().iter().filter(|rule| !rule.is_on_by_default());
    let switches: String = optional.map(|rule| format!("SET rules.{} = on;", rule.name)).collect();
    let ids = "(SELECT dept_id AS n, sal FROM emp UNION ALL SELECT emp_id, amt FROM bonus)";
    let sql = format!(
        "SELECT d.name, avg(a.sal), count(DISTINCT b.sal), count(DISTINCT a.n)
         FROM {ids} a JOIN dept d ON a.n = d.id OR a.n = d.quota + 1 JOIN {ids} b ON b.n + 1 = d.id GROUP BY ROLLUP (d.name)"
    );
    for order in ["top_down", "bottom_up", "depth_first", "arbitrary"] {
        let traced = Lab::with_samples()
            .trace(&format!("{switches} SET planner.match_order = '{order}'; {sql}"))
            .unwrap();
        assert_eq!(traced.summary(0).stops, [], "{order}");
        let rows =
            |settings: &str| super::sorted(Lab::with_samples().rows(&format!("{settings} {sql}")).unwrap());
        assert_eq!(rows(&format!("{switches} SET planner.match_order = '{order}';")), rows(""), "{order}");
    }
}
