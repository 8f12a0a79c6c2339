//! Conditions that must not move, or not all the way.

use super::{declines, failure, fires, gives, last_plan, leaves};

/// FILTER_INTO_JOIN, CALCITE-444
#[test]
fn where_goes_only_to_a_side_that_is_never_padded() {
    declines(
        "push_filter_below_outer_join",
        "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE coalesce(e.sal, 0) < 50",
        "Ops, Lab",
    );
    declines(
        "push_filter_below_outer_join",
        "SELECT e.name FROM dept d FULL JOIN emp e ON e.dept_id = d.id WHERE d.id IS NULL",
        "Di",
    );
    declines(
        "filter_into_join",
        "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id
         WHERE coalesce(e.sal, 0) <= d.quota",
        "Lab",
    );
}

/// FILTER_INTO_JOIN, JOIN_CONDITION_PUSH, CALCITE-7373
#[test]
fn a_volatile_condition_stays_above_a_join() {
    declines("push_filter_below_join", "SELECT count(*) FROM emp e, dept d WHERE e.id > random() - 1", "12");
    declines(
        "push_join_condition_down",
        "SELECT count(*) FROM emp e JOIN dept d ON e.id > random() - 1",
        "12",
    );
}

/// JOIN_CONDITION_PUSH, CALCITE-3170
#[test]
fn on_never_filters_a_side_whose_unmatched_rows_are_kept() {
    declines(
        "push_join_condition_down",
        "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id AND d.name = 'Ops'",
        "Eng|NULL, Ops|Cy, Lab|NULL",
    );
    declines(
        "push_join_condition_down",
        "SELECT name FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp e
         WHERE e.dept_id = d.id AND d.quota = 1)",
        "Eng, Lab",
    );
}

/// FILTER_PROJECT_TRANSPOSE
#[test]
fn a_volatile_column_is_not_computed_again_for_a_filter() {
    declines(
        "push_filter_below_project",
        "SELECT count(*) FROM (SELECT random() AS r FROM emp) t WHERE r + r = 2 * r",
        "4",
    );
}

/// FILTER_AGGREGATE_TRANSPOSE, CALCITE-5425
#[test]
fn a_filter_stays_above_an_aggregate_without_keys() {
    declines(
        "push_filter_below_aggregate",
        "SET rules.false_condition_to_empty = off; SELECT count(*) FROM emp HAVING 1 = 0",
        "",
    );
    declines(
        "push_filter_below_grouping_sets",
        "SET rules.false_condition_to_empty = off; SELECT count(*) FROM emp GROUP BY ROLLUP (name)
         HAVING 1 = 0",
        "",
    );
}

/// FILTER_AGGREGATE_TRANSPOSE
#[test]
fn a_filter_passes_grouping_sets_only_on_keys_of_every_set() {
    declines(
        "push_filter_below_grouping_sets",
        "SELECT count(*) FROM emp GROUP BY ROLLUP (dept_id) HAVING dept_id IS NULL",
        "1, 4",
    );
    fires(
        "push_filter_below_grouping_sets",
        "SELECT count(*) FROM emp GROUP BY dept_id, ROLLUP (name) HAVING dept_id = 1",
        "1, 1, 2",
    );
}

#[test]
fn grouping_sets_undo_what_a_filter_below_them_knew() {
    gives(
        "SELECT t.n FROM (SELECT id, count(*) AS n FROM dept WHERE id = 1 GROUP BY ROLLUP (id)) t
         ORDER BY t.id NULLS FIRST, n LIMIT 1",
        "1",
    );
    leaves(
        "remove_constant_sort_key",
        "SELECT id FROM dept WHERE id = 1 GROUP BY ROLLUP (id) ORDER BY id DESC LIMIT 1",
        "NULL",
    );
}

/// A fault that DuckDB and DataFusion both shipped.
#[test]
fn a_volatile_group_key_is_not_computed_again_for_a_filter() {
    declines(
        "push_filter_below_aggregate",
        "SELECT count(*) FROM (SELECT random() AS r, count(*) FROM emp GROUP BY 1) t WHERE r + r = 2 * r",
        "4",
    );
}

/// FILTER_SET_OP_TRANSPOSE
#[test]
fn a_filter_sees_a_union_in_the_type_of_its_result() {
    fires(
        "push_filter_below_union",
        "SELECT * FROM (SELECT id AS n FROM dept UNION ALL SELECT 0.5) t WHERE n / 2 = 1.5",
        "3.0",
    );
}

/// FILTER_SET_OP_TRANSPOSE
#[test]
fn a_volatile_or_failing_filter_stays_above_a_set_operation() {
    declines(
        "push_filter_below_union",
        "SELECT * FROM (SELECT id FROM dept UNION ALL SELECT 1) t WHERE id > random() - 1",
        "1, 1, 2, 3",
    );
    declines(
        "push_filter_below_set_operation",
        "SELECT * FROM (SELECT id FROM emp EXCEPT SELECT id FROM dept) t WHERE id > random() - 1",
        "4",
    );
    declines(
        "push_filter_below_set_operation",
        "SELECT * FROM (SELECT quota FROM dept INTERSECT SELECT id FROM emp) t WHERE 10 / quota > 5",
        "1",
    );
    fires(
        "push_filter_below_set_operation",
        "SELECT * FROM (SELECT dept_id FROM emp EXCEPT ALL SELECT id FROM dept) t WHERE dept_id < 3",
        "1",
    );
}

/// FILTER_SORT_TRANSPOSE
#[test]
fn a_filter_stops_at_a_limit_or_an_offset() {
    declines(
        "push_filter_below_limit",
        "SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 2) t WHERE id > 1",
        "2",
    );
    declines(
        "push_filter_below_limit",
        "SELECT * FROM (SELECT id FROM emp ORDER BY id OFFSET 1) t WHERE id > 1",
        "2, 3, 4",
    );
    declines(
        "push_filter_below_limit",
        "SELECT * FROM (SELECT sal FROM emp ORDER BY sal DESC LIMIT 2) t WHERE sal > 50",
        "100",
    );
}

/// FILTER_MERGE
#[test]
fn the_lower_filter_shields_the_upper() {
    fires(
        "merge_filters",
        "SELECT name FROM (SELECT * FROM dept WHERE quota <> 0) t WHERE 10 / quota > 5",
        "Ops",
    );
}

/// FILTER_SCAN, DRILL-6865
#[test]
fn a_scan_takes_only_the_conditions_that_it_can_apply() {
    let query = "SELECT name FROM emp WHERE sal > 50 AND id > random() + 2";
    fires("push_filter_into_scan", query, "");
    assert!(last_plan(query).contains("Filter: id > random() + 2.0\n    Scan emp: sal > 50; 3 of 4 columns"));
}

/// FILTER_VALUES_MERGE
#[test]
fn values_keep_the_rows_that_cannot_be_evaluated() {
    declines("filter_values", "SELECT * FROM (VALUES (1), (2)) t(n) WHERE n > random() - 1", "1, 2");
    fires("filter_values", "SELECT * FROM (VALUES (0), (2), (NULL)) t(n) WHERE n <> 0 AND 10 / n > 1", "2");
    assert!(failure("SELECT * FROM (VALUES (0), (2)) t(n) WHERE 10 / n > 1").contains("zero"));
}

/// EXPAND_FILTER_DISJUNCTION_GLOBAL
#[test]
fn a_filter_inferred_from_an_or_does_not_replace_it() {
    fires(
        "infer_filter_from_or",
        "SELECT e.name, d.name FROM emp e, dept d
         WHERE (e.id = 1 AND d.name = 'Eng') OR (e.id = 3 AND d.name = 'Lab')",
        "Ada|Eng, Cy|Lab",
    );
    declines(
        "infer_filter_from_or",
        "SELECT count(*) FROM emp e, dept d WHERE e.id = 1 OR d.name = 'Lab'",
        "6",
    );
}

#[test]
fn a_failing_filter_does_not_see_rows_whose_series_is_empty() {
    declines(
        "push_filter_below_series",
        "SELECT name, n FROM dept, generate_series(1, quota) s(n) WHERE 10 / quota > 5",
        "Ops|1",
    );
}

#[test]
fn a_shared_query_keeps_what_any_reader_wants() {
    fires(
        "infer_filter_for_with",
        "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)
         SELECT a.total, b.total FROM pay a, pay b WHERE a.dept_id = 1 AND b.dept_id IS NULL",
        "200|NULL",
    );
    declines(
        "infer_filter_for_with",
        "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)
         SELECT a.total, b.total FROM pay a, pay b WHERE a.dept_id = 1",
        "200|200, 200|40, 200|NULL",
    );
    declines(
        "infer_filter_for_with",
        "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)
         SELECT a.total, b.total FROM pay a, pay b WHERE a.dept_id = 1 AND b.total < 50",
        "200|40",
    );
    let plan = last_plan(
        "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)
         SELECT a.total, b.total FROM pay a, pay b WHERE a.dept_id = 1 AND b.dept_id = 2 AND a.total > 0",
    );
    assert!(
        plan.contains("Scan emp: dept_id IN (1, 2)") || plan.contains("Scan emp: emp.dept_id IN (1, 2)"),
        "{plan}"
    );
}
