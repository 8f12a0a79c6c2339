//! Splitting, merging and simplifying aggregates.

use super::{declines, fires, ignores};

/// 1, 1, 2, NULL and then 1, 1, 3.
const IDS: &str = "(SELECT dept_id AS n FROM emp UNION ALL SELECT emp_id FROM bonus) t";

// Calcite: PROJECT_AGGREGATE_MERGE
#[test]
fn unused_calls_go_but_unused_keys_stay() {
    let sql = "SELECT n FROM (SELECT dept_id, sal, count(*) AS n, max(id) FROM emp GROUP BY dept_id, sal) t";
    fires("prune_aggregate", sql, "1 1 2");
}

// Calcite: AGGREGATE_REDUCE_FUNCTIONS
#[test]
fn avg_is_no_integer_division_and_is_null_without_values() {
    let rule = "avg_to_sum_and_count";
    fires(
        rule,
        "SELECT avg(id), avg(sal), avg(DISTINCT sal), avg(id) FILTER (WHERE id > 2) FROM emp",
        "2.5|80|70|3.5",
    );
    fires(rule, "SELECT avg(sal) FROM emp WHERE id > 3", "NULL");
    let huge = format!("CAST('6{}' AS DECIMAL(38, 0))", "0".repeat(37));
    declines(rule, &format!("SELECT avg(x) > 0 FROM (VALUES ({huge}), ({huge})) t(x)"), "true");
}

// Calcite: AGGREGATE_REDUCE_FUNCTIONS (CALCITE-6080)
#[test]
fn variance_is_not_computed_from_sums_of_squares() {
    ignores("avg_to_sum_and_count", "SELECT var_samp(1e9 + id) FROM dept", "1");
}

// Calcite: AGGREGATE_EXPAND_DISTINCT_AGGREGATES
#[test]
fn an_expanded_distinct_keeps_the_other_calls_whole() {
    let rule = "expand_distinct_call";
    fires(rule, "SELECT count(DISTINCT sal), sum(DISTINCT sal), count(*), sum(sal) FROM emp", "2|140|4|240");
    fires(rule, "SELECT count(DISTINCT sal), count(*) FROM emp WHERE id > 9", "0|0");
    declines(rule, "SELECT count(DISTINCT sal), avg(sal) FROM emp", "2|80");
    declines(rule, "SELECT count(DISTINCT sal) FILTER (WHERE id > 2), count(*) FROM emp", "1|4");
}

// Calcite: AGGREGATE_EXPAND_DISTINCT_AGGREGATES_TO_JOIN (CALCITE-5465, CALCITE-6332)
#[test]
fn the_null_group_survives_the_join_of_distinct_calls() {
    let query = |group| {
        format!("SELECT dept_id, count(DISTINCT sal), count(DISTINCT name) FROM emp GROUP BY {group}")
    };
    fires("split_distinct_calls", &query("dept_id"), "1|1|2 2|1|1 NULL|0|1");
    let rollup = format!("SET rules.expand_distinct_call = on; {}", query("ROLLUP (dept_id)"));
    ignores("split_distinct_calls", &rollup, "1|1|2 2|1|1 NULL|0|1 NULL|2|4");
}

// Calcite: AGGREGATE_PROJECT_MERGE
#[test]
fn an_aggregate_reads_past_renamed_columns_only() {
    let rule = "merge_project_into_aggregate";
    fires(
        rule,
        "WITH t AS (SELECT dept_id, sal FROM emp) SELECT dept_id, sum(sal) FROM t GROUP BY 1",
        "1|200 2|40 NULL|NULL",
    );
    declines(rule, "SELECT sum(r) = sum(r + 0) FROM (SELECT random() AS r FROM dept) t", "true");
}

// Calcite: AGGREGATE_PROJECT_PULL_UP_CONSTANTS
#[test]
fn the_last_constant_key_stays_so_that_no_rows_give_no_group() {
    let rule = "remove_constant_group_key";
    declines(rule, "SELECT count(*) FROM emp WHERE dept_id = 9 GROUP BY dept_id", "");
    fires(rule, "SELECT dept_id, sal, count(*) FROM emp WHERE dept_id = 9 AND sal = 1 GROUP BY 1, 2", "");
    fires(rule, "SELECT dept_id, sal, sum(dept_id) FROM emp WHERE dept_id = 1 GROUP BY 1, 2", "1|100|2");
}

// Calcite: AGGREGATE_PROJECT_PULL_UP_CONSTANTS (CALCITE-3531)
#[test]
fn a_random_or_padded_key_is_no_constant() {
    let rule = "remove_constant_group_key";
    ignores(rule, "SELECT count(*) FROM emp GROUP BY dept_id, random()", "1 1 1 1");
    declines(
        "remove_derived_group_key",
        "SELECT count(*) FROM bonus GROUP BY emp_id, emp_id + random()",
        "1 1 1",
    );
    let padded = "SELECT e.sal, d.quota, count(*) FROM emp e LEFT JOIN dept d ON d.id = e.id AND d.quota = 2 GROUP BY 1, 2";
    ignores(rule, padded, "100|2|1 100|NULL|1 40|NULL|1 NULL|NULL|1");
}

#[test]
fn a_key_that_follows_from_another_is_computed_for_each_group() {
    let rule = "remove_derived_group_key";
    fires(rule, "SELECT sal, sal / 10, count(*) FROM emp GROUP BY 1, 2", "100|10|2 40|4|1 NULL|NULL|1");
    let query = |join| {
        format!(
            "SELECT e.dept_id, b.emp_id, count(*) FROM emp e {join} bonus b ON b.emp_id = e.dept_id GROUP BY 1, 2"
        )
    };
    fires(rule, &query("JOIN"), "1|1|4");
    ignores(rule, &query("LEFT JOIN"), "1|1|4 2|NULL|1 NULL|NULL|1");
}

// Calcite: AGGREGATE_MERGE
#[test]
fn aggregates_merge_only_if_the_upper_one_just_combines_groups() {
    let rule = "merge_aggregates";
    let query = |upper, call, rest| {
        format!("SELECT {upper} FROM (SELECT dept_id, sal, {call} AS n FROM emp GROUP BY 1, 2) t {rest}")
    };
    fires(rule, &query("sum(n)", "count(*)", "GROUP BY dept_id"), "1 1 2");
    fires(rule, &query("sum(n), max(sal)", "sum(id)", ""), "10|100");
    declines(rule, &query("sum(n)", "count(*)", "WHERE sal > 500"), "NULL");
    declines(rule, &query("count(*)", "count(*)", ""), "3");
    declines(rule, &query("max(sal)", "count(*)", "GROUP BY n"), "100 40");
    declines(rule, &query("sum(n)", "sum(DISTINCT id % 2)", ""), "2");
    declines(rule, &query("sum(n) FILTER (WHERE sal > 50), min(n)", "sum(id)", ""), "3|3");
}

// Calcite: AGGREGATE_JOIN_TRANSPOSE
#[test]
fn a_side_is_not_grouped_while_the_other_counts_its_matches() {
    let query = |calls| format!("SELECT {calls} FROM emp e JOIN bonus b ON b.emp_id = e.dept_id");
    declines("push_aggregate_below_join", &query("sum(e.sal), sum(b.amt)"), "400|60");
    declines("push_aggregate_below_join", &query("avg(b.amt)"), "15");
    fires("push_aggregate_below_join", &query("max(e.sal), sum(b.amt), count(*)"), "100|60|4");
}

// Calcite: AGGREGATE_JOIN_TRANSPOSE (CALCITE-2105, CALCITE-2108)
#[test]
fn early_aggregation_of_no_rows_still_counts_zero_and_makes_no_group() {
    let rule = "push_aggregate_below_join";
    fires(rule, "SELECT count(*), sum(b.amt) FROM emp e JOIN bonus b ON b.emp_id = e.sal", "0|NULL");
    declines(rule, "SELECT d.id, count(*) FROM dept d, bonus b WHERE b.amt > 99 GROUP BY d.id", "");
}

// Calcite: AGGREGATE_UNION_TRANSPOSE (CALCITE-4700)
#[test]
fn counts_of_a_union_are_added_up_and_distinct_values_are_not() {
    let rule = "push_aggregate_below_union";
    fires(rule, &format!("SELECT n, count(*), count(n) FROM {IDS} GROUP BY n"), "1|4|4 2|1|1 3|1|1 NULL|1|0");
    fires(rule, &format!("SELECT count(*), sum(n) FROM {IDS} WHERE n > 9"), "0|NULL");
    declines(rule, &format!("SELECT count(DISTINCT n) FROM {IDS}"), "3");
    ignores(rule, &format!("SELECT count(*) FROM {IDS} GROUP BY ROLLUP (n)"), "1 1 1 4 7");
}

// Calcite: AGGREGATE_CASE_TO_FILTER (CALCITE-3764, CALCITE-7330)
#[test]
fn case_becomes_filter_only_if_its_other_rows_are_skipped() {
    let rule = "case_to_call_filter";
    fires(
        rule,
        "SELECT sum(CASE WHEN sal > 50 THEN sal END) FILTER (WHERE id > 1) FROM emp GROUP BY dept_id",
        "100 NULL NULL",
    );
    declines(rule, "SELECT sum(CASE WHEN sal > 50 THEN sal ELSE 0 END) FROM emp GROUP BY dept_id", "0 0 200");
    declines(rule, "SELECT first(CASE WHEN id > 1 THEN id END ORDER BY id) FROM emp", "NULL");
}

#[test]
fn a_filter_on_all_calls_keeps_its_empty_groups() {
    declines(
        "call_filter_to_where",
        "SELECT count(*) FILTER (WHERE sal > 50) FROM emp GROUP BY dept_id",
        "0 0 2",
    );
    fires("call_filter_to_where", "SELECT count(*) FILTER (WHERE sal > 500) FROM emp", "0");
    declines(
        "extreme_of_group_key",
        "SELECT max(dept_id) FILTER (WHERE sal > 50) FROM emp GROUP BY dept_id",
        "1 NULL NULL",
    );
}

#[test]
fn a_padded_column_is_not_counted_as_rows() {
    let sql = "SELECT count(e.id) FROM dept d LEFT JOIN emp e ON e.dept_id = d.id GROUP BY d.id";
    declines("count_not_null_to_count_rows", sql, "0 1 2");
}

// Calcite: AGGREGATE_GROUPING_SETS_TO_UNION
#[test]
fn grouping_tells_a_real_null_from_padding_and_the_empty_set_keeps_its_row() {
    let query = |test| {
        format!(
            "SELECT dept_id, GROUPING(dept_id), count(dept_id) FROM emp WHERE {test} GROUP BY ROLLUP (dept_id)"
        )
    };
    fires("grouping_sets_to_union", &query("id > 2"), "2|0|1 NULL|0|0 NULL|1|1");
    fires("grouping_sets_to_union", &query("id > 9"), "NULL|1|0");
}
