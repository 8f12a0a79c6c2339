//! The plans and figures of the article on Drill.

use super::{figures, lab, operators, text};

const JOIN: &str = "SELECT * FROM drill.nation JOIN drill.region ON N_REGIONKEY = R_REGIONKEY";
const SELF_JOIN: &str = "SELECT * FROM drill.region a JOIN drill.region b ON a.R_REGIONKEY = b.R_REGIONKEY";
const PARTS: &[&str] = &["rows", "cpu", "memory"];

fn outline(settings: &str, query: &str) -> Vec<String> {
    let lines = lab(settings).rows(&format!("EXPLAIN PLAN EXCLUDING ATTRIBUTES FOR {query}")).unwrap();
    lines.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_join_has_the_published_figures() {
    assert_eq!(
        figures(&operators(&mut lab("drill"), "", JOIN), PARTS),
        [
            "Screen 25 (62.5, 402.5, 88)",
            "Project 25 (60, 400, 88)",
            "HashJoin 25 (60, 400, 88)",
            "Project 25 (25, 50, 0)",
            "Scan 25 (25, 50, 0)",
            "Project 5 (5, 10, 0)",
            "Scan 5 (5, 10, 0)",
        ]
    );
    let screen = "00-00    Screen : rowcount = 25.0, cumulative cost = {62.5 rows, 402.5 cpu, 0.0 io, 0.0 network, 88.0 memory}";
    assert_eq!(text(&mut lab("drill"), JOIN).lines().next(), Some(screen));
}

#[test]
fn the_self_join_has_the_published_figures() {
    assert_eq!(
        figures(&operators(&mut lab("drill"), "", SELF_JOIN), PARTS)[..3],
        ["Screen 5 (20.5, 120.5, 88)", "Project 5 (20, 120, 88)", "HashJoin 5 (20, 120, 88)"]
    );
}

#[test]
fn ids_count_from_right_to_left_and_a_swapped_join_lists_its_right_input_first() {
    assert_eq!(
        outline("drill", JOIN)[2..],
        ["00-02 HashJoin", "00-04 Project", "00-06 Scan", "00-03 Project", "00-05 Scan"]
    );
    assert_eq!(outline("drill", SELF_JOIN)[3], "00-03 Project");
    assert_eq!(outline("drill; SET planner.enable_hashjoin_swap = false", SELF_JOIN)[3], "00-04 Project");
}

#[test]
fn conditions_on_one_table_go_below_the_join_and_stay_filters() {
    assert_eq!(
        outline("drill", &format!("{JOIN} WHERE N_NATIONKEY > 10 AND R_NAME = 'AMERICA'"))[2..],
        [
            "00-02 HashJoin",
            "00-04 Filter",
            "00-06 Project",
            "00-08 Scan",
            "00-03 Filter",
            "00-05 Project",
            "00-07 Scan"
        ]
    );
}

#[test]
fn an_inner_join_keeps_only_its_equalities() {
    for place in ["WHERE", "AND"] {
        let query = format!("{JOIN} {place} N_NAME < R_NAME");
        assert_eq!(outline("drill", &query)[2..4], ["00-02 Filter", "00-03 HashJoin"]);
    }
    let reordered = "SELECT 1 FROM drill.nation n, drill.nation m, drill.region r, drill.region s \
        WHERE n.N_REGIONKEY = r.R_REGIONKEY AND m.N_REGIONKEY = s.R_REGIONKEY AND r.R_NAME = s.R_NAME \
        AND n.N_NAME < r.R_NAME AND n.N_NAME <> m.N_NAME";
    let plan = text(&mut lab("drill"), reordered);
    let joins: Vec<&str> = plan.lines().filter(|line| line.contains("Join(")).collect();
    assert!(
        joins.len() == 3 && joins.iter().all(|join| join.contains("HashJoin") && !join.contains('<')),
        "{plan}"
    );
}

#[test]
fn an_outer_join_keeps_its_whole_condition() {
    let plan = text(&mut lab("drill"), &format!("{} AND N_NAME < R_NAME", JOIN.replace("JOIN", "LEFT JOIN")));
    assert!(plan.contains("HashJoin(condition=[AND(=($2, $4), <($1, $5))], joinType=[left])"), "{plan}");
}

#[test]
fn the_phases_are_its_three_rule_sets() {
    let query = "SELECT o.day FROM shop_orders o, bonus b, dept d WHERE o.id = d.id AND b.amt = d.quota ORDER BY 1 LIMIT 1";
    let mut phases: Vec<String> =
        lab("drill").trace(query).unwrap().summary(0).steps.into_iter().map(|step| step.phase).collect();
    phases.dedup();
    let sets = ["Logical rules without permutation", "Logical rules with join permutation", "Physical rules"];
    assert_eq!(phases[1..4], sets);
}
