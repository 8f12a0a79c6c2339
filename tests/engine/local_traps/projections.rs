//! Projections that must not merge, move or vanish.

use super::{declines, fires, gives, last_plan, leaves};

/// PROJECT_MERGE
#[test]
fn merging_does_not_repeat_a_volatile_call() {
    declines("merge_projects", "SELECT r - r FROM (SELECT random() AS r FROM dept) t", "0, 0, 0");
}

/// PROJECT_MERGE
#[test]
fn merging_does_not_double_an_expression_at_each_level() {
    let nest = |query: String, _| format!("SELECT n + n AS n FROM ({query}) t");
    let query = (0..16).fold("SELECT id AS n FROM dept WHERE id = 1".to_owned(), nest);
    assert!(gives(&query, "65536").declined.iter().any(|rule| rule == "merge_projects"));
    assert!(last_plan(&query).len() < 2000);
}

/// PROJECT_REMOVE
#[test]
fn removing_a_projection_keeps_names_order_and_types() {
    fires("remove_project", "SELECT quota AS id, id AS quota, id FROM dept WHERE id = 1", "2|1|1");
    leaves("remove_project", "SELECT CAST(id AS DECIMAL(3, 1)) AS id FROM dept", "1.0, 2.0, 3.0");
}

/// PROJECT_FILTER_TRANSPOSE
#[test]
fn a_failing_item_stays_above_its_filter() {
    declines(
        "push_project_below_filter",
        "SET rules.push_project_below_filter = on; SELECT 10 / quota FROM dept WHERE quota <> 0",
        "5, 10",
    );
    gives(
        "SET rules.push_project_below_filter = on; SELECT count(*) OVER () FROM dept WHERE quota <> 0",
        "2, 2",
    );
}

/// PROJECT_SET_OP_TRANSPOSE
#[test]
fn a_projection_goes_below_union_all_alone() {
    let on = "SET rules.push_project_below_union = on;";
    let over = |operation| format!("{on} SELECT id / 10 FROM (SELECT id FROM emp {operation} SELECT 1) t");
    let rule = "push_project_below_union";
    fires(rule, &over("UNION ALL"), "0, 0, 0, 0, 0");
    declines(rule, &over("EXCEPT ALL"), "0, 0, 0");
    declines(rule, &format!("SET rules.union_to_distinct = off; {}", over("UNION")), "0, 0, 0, 0");
}

/// PROJECT_TABLE_SCAN
#[test]
fn a_scan_of_no_columns_still_counts_rows() {
    fires("prune_scan_columns", "SELECT count(*) FROM emp", "4");
    fires("prune_values", "SELECT count(*) FROM (VALUES (1), (1)) t(n)", "2");
    assert!(last_plan("SELECT count(*) FROM emp").ends_with("Scan emp: no columns"));
}

/// DRILL-4825
#[test]
fn two_scans_of_one_table_keep_their_own_columns() {
    fires("prune_scan_columns", "SELECT id FROM dept UNION ALL SELECT quota FROM dept", "1, 2, 3, 2, 1, 0");
}

#[test]
fn pruning_stops_where_whole_rows_are_compared() {
    declines(
        "prune_aggregate",
        "SELECT sal FROM (SELECT DISTINCT name, sal FROM emp) t",
        "100, 100, 40, NULL",
    );
    declines("prune_union", "SELECT emp_id FROM (SELECT * FROM bonus EXCEPT ALL SELECT 1, 30) t", "1, 1, 3");
    declines(
        "prune_recursion",
        "WITH RECURSIVE t(a, b) AS (SELECT * FROM bonus UNION SELECT a, 0 FROM t) SELECT a FROM t",
        "1, 1, 3, 1, 3",
    );
}

#[test]
fn pruning_reaches_the_scan_through_every_operator() {
    for query in [
    "SELECT r FROM (SELECT *, rank() OVER (ORDER BY sal) AS r, lag(name) OVER (ORDER BY id) FROM emp) t",
    "SELECT sal FROM (SELECT sal, max(name), grouping(sal) FROM emp GROUP BY ROLLUP (sal)) t",
    "SELECT n FROM emp, generate_series(1, sal) s(n)",
    "SELECT n FROM emp, unnest([1, sal]) u(n)",
    "SELECT sal FROM emp INTERSECT ALL SELECT amt FROM bonus",
    "WITH RECURSIVE t(n, who) AS (SELECT sal, name FROM emp UNION ALL SELECT n + 50, '' FROM t WHERE n < 99)
         SELECT n FROM t",
    ] {
    let plan = last_plan(query);
    assert!(plan.contains("Scan emp: 1 of 4 columns: sal"), "{plan}");
    }
}

/// FILTER_TO_CALC, PROJECT_TO_CALC, CALC_MERGE
#[test]
fn a_condition_runs_before_the_outputs_and_case_stays_lazy() {
    fires(
        "push_filter_below_project",
        "SELECT share FROM (SELECT id, 10 / quota AS share FROM dept WHERE quota > 0) t WHERE id > 1",
        "10",
    );
    fires(
        "merge_projects",
        "SELECT CASE WHEN q > 0 THEN 10 / q END FROM (SELECT quota AS q FROM dept) t",
        "5, 10, NULL",
    );
    gives(
        "SELECT (SELECT max(amt) FROM bonus) / quota FROM dept WHERE quota IN (SELECT id FROM emp)",
        "30, 60",
    );
    gives("SELECT sum(q) OVER () FROM (SELECT quota + 1 AS q FROM dept) t WHERE q > 1", "5, 5");
}

#[test]
fn a_guarded_or_volatile_expression_is_not_shared() {
    declines(
        "share_common_subexpression",
        "SET rules.share_common_subexpression = on; SELECT CASE WHEN quota > 0 THEN 10 / quota END,
         CASE WHEN quota <> 0 THEN 10 / quota + 1 END FROM dept",
        "5|6, 10|11, NULL|NULL",
    );
    declines(
        "share_common_subexpression",
        "SET rules.share_common_subexpression = on; SELECT id + random() = id + random() FROM dept",
        "false, false, false",
    );
}
