//! Laws that NULL, overflow, lossy casts, errors or volatile calls break.

use super::{declines, failure, fires, gives, leaves};

/// FILTER_REDUCE_EXPRESSIONS
#[test]
fn null_means_false_only_at_the_top_of_a_condition() {
    fires("treat_null_as_false", "SELECT name FROM emp WHERE sal = 40 OR NULL", "Cy");
    fires("treat_null_as_false", "SELECT name FROM emp WHERE dept_id NOT IN (1, NULL)", "");
    declines(
        "treat_null_as_false",
        "SET rules.push_not_down = off; SELECT name FROM emp WHERE NOT (sal = 40 OR NULL)",
        "",
    );
    declines("treat_null_as_false", "SELECT name FROM emp WHERE (dept_id IN (1, NULL)) IS NULL", "Cy, Di");
}

/// FILTER_REDUCE_EXPRESSIONS
#[test]
fn a_condition_or_its_opposite_is_not_true_for_null() {
    declines("simplify_booleans", "SELECT name FROM emp WHERE sal > 50 OR NOT sal > 50", "Ada, Bo, Cy");
    fires("simplify_self_comparison", "SELECT name FROM emp WHERE sal = sal", "Ada, Bo, Cy");
    declines("simplify_self_comparison", "SELECT sal = sal FROM emp WHERE id > 2", "true, NULL");
}

/// CALCITE-7619
#[test]
fn is_false_is_not_a_negation_for_null() {
    declines("simplify_truth_test", "SELECT (sal > 50) IS FALSE FROM emp WHERE id > 2", "true, false");
    declines("simplify_truth_test", "SELECT name FROM emp WHERE (sal > 50) IS NOT TRUE", "Cy, Di");
    fires("simplify_truth_test", "SELECT (id > 3) IS NOT TRUE FROM emp WHERE id > 2", "true, false");
}

#[test]
fn a_false_term_shields_where_a_null_one_would_not() {
    declines(
        "simplify_truth_test",
        "SELECT name FROM emp WHERE id = 3 OR ((sal > 50) IS TRUE AND 10 / (id - 4) < 0)",
        "Ada, Bo, Cy",
    );
}

#[test]
fn the_else_of_a_case_takes_the_nulls() {
    fires(
        "case_to_condition",
        "SELECT name FROM emp WHERE CASE WHEN sal > 50 THEN 1 ELSE 0 END = 0",
        "Cy, Di",
    );
    declines(
        "case_to_condition",
        "SELECT CASE WHEN sal > 50 THEN 1 END = 1 FROM emp WHERE id > 1",
        "true, NULL, NULL",
    );
}

#[test]
fn null_is_distinct_from_a_value_but_not_from_null() {
    declines("simplify_distinct_from", "SELECT name FROM emp WHERE dept_id IS DISTINCT FROM 1", "Cy, Di");
    declines("simplify_distinct_from", "SELECT name FROM emp WHERE dept_id IS NOT DISTINCT FROM sal", "Di");
    fires("simplify_distinct_from", "SELECT name FROM emp WHERE sal IS NOT DISTINCT FROM NULL", "Di");
}

/// CALCITE-5646
#[test]
fn a_padded_column_can_be_null_whatever_its_table_says() {
    declines(
        "simplify_coalesce",
        "SELECT coalesce(e.name, '-') FROM dept d LEFT JOIN emp e ON e.dept_id = d.id",
        "Ada, Bo, Cy, -",
    );
    declines(
        "simplify_coalesce",
        "SELECT coalesce(name, 'all') FROM dept GROUP BY ROLLUP (name)",
        "Eng, Ops, Lab, all",
    );
    declines("simplify_null_test", "SELECT count(*) FROM dept GROUP BY ROLLUP (id) HAVING id IS NULL", "3");
}

/// PROJECT_REDUCE_EXPRESSIONS
#[test]
fn a_division_by_zero_in_a_dead_branch_is_not_folded() {
    declines("fold_constants", "SELECT CASE WHEN id > 9 THEN 1 / 0 ELSE id END FROM dept", "1, 2, 3");
    declines(
        "fold_constants",
        "SELECT CASE WHEN id > 9 THEN 9223372036854775807 + 1 ELSE id END FROM dept",
        "1, 2, 3",
    );
}

/// PROJECT_REDUCE_EXPRESSIONS, CALCITE-3809
#[test]
fn a_volatile_call_is_neither_folded_nor_merged() {
    declines("fold_constants", "SELECT count(DISTINCT random()) FROM emp", "4");
    declines("simplify_self_comparison", "SELECT name FROM emp WHERE random() = random()", "");
}

/// CALCITE-7145
#[test]
fn a_null_test_does_not_swallow_an_error() {
    assert!(failure("SELECT 10 / 0 IS NULL").contains("zero"));
    assert!(failure("SELECT 10 / quota IS NULL FROM dept").contains("zero"));
    assert!(failure("SELECT 10 / quota + NULL FROM dept").contains("zero"));
}

/// PROJECT_REDUCE_EXPRESSIONS, CALCITE-4806 and 6638
#[test]
fn a_lossy_cast_is_not_harmless() {
    declines(
        "remove_needless_cast",
        "SELECT CAST(CAST(x AS INTEGER) AS DECIMAL(2, 1)) FROM (VALUES (1.4), (2.0)) t(x)",
        "1.0, 2.0",
    );
    declines(
        "unwrap_number_cast",
        "SELECT x FROM (VALUES (1.4), (2.0)) t(x) WHERE CAST(x AS INTEGER) = 1",
        "1.4",
    );
    declines("unwrap_number_cast", "SELECT name FROM emp WHERE id > 2.5", "Cy, Di");
    declines(
        "unwrap_number_cast",
        "SELECT x FROM (VALUES (9007199254740993), (1)) t(x)
         WHERE CAST(x AS DOUBLE) = CAST(9007199254740992 AS DOUBLE)",
        "9007199254740993",
    );
}

#[test]
fn arithmetic_knows_null_overflow_and_rounding() {
    declines("remove_arithmetic_identity", "SELECT sal * 0 FROM emp WHERE id > 2", "0, NULL");
    declines("remove_arithmetic_identity", "SELECT id * 1.0 FROM dept", "1.0, 2.0, 3.0");
    declines(
        "move_constant_across_comparison",
        "SELECT name FROM emp WHERE sal - 10 < 9223372036854775807",
        "Ada, Bo, Cy",
    );
    declines(
        "move_constant_across_comparison",
        "SELECT name FROM emp WHERE CAST(id AS DOUBLE) + 1e30 = 1e30",
        "Ada, Bo, Cy, Di",
    );
    fires("move_constant_across_comparison", "SELECT name FROM emp WHERE 7 < 5 + id", "Cy, Di");
}

#[test]
fn a_pattern_is_a_range_only_up_to_its_first_wildcard() {
    declines("like_to_equality", "SELECT name FROM emp WHERE name LIKE '_o'", "Bo");
    declines(
        "like_prefix_to_range",
        "SET rules.like_prefix_to_range = on; SELECT name FROM emp WHERE name LIKE 'A_a%'",
        "Ada",
    );
    fires(
        "like_prefix_to_range",
        "SET rules.like_prefix_to_range = on; SET rules.filter_values = off; SELECT s
         FROM (VALUES ('é'), ('éz'), ('ê'), ('e'), (NULL)) t(s) WHERE s LIKE 'é%'",
        "é, éz",
    );
}

#[test]
fn a_year_ends_just_before_the_next_begins() {
    let moments = "(VALUES (1, TIMESTAMP '2023-12-31 23:59:59.5'), (2, TIMESTAMP '2024-01-01 00:00:00'),
        (3, TIMESTAMP '2024-12-31 23:59:59.5'), (4, TIMESTAMP '2025-01-01 00:00:00'), (5, NULL)) t(n, moment)";
    for (comparison, rows) in [("=", "2, 3"), ("<", "1"), ("<=", "1, 2, 3"), (">", "4"), (">=", "2, 3, 4")] {
        let query = format!("SELECT n FROM {moments} WHERE EXTRACT(year FROM moment) {comparison} 2024");
        fires("extract_year_to_range", &query, rows);
    }
    declines(
        "extract_year_to_range",
        &format!("SELECT n FROM {moments} WHERE EXTRACT(month FROM moment) = 1"),
        "2, 4",
    );
}

#[test]
fn ranges_meet_at_their_ends() {
    fires("merge_ranges", "SELECT name FROM emp WHERE sal >= 40 AND sal <= 40", "Cy");
    fires("merge_ranges", "SELECT name FROM emp WHERE sal >= 40 AND sal > 40 AND sal <> 7", "Ada, Bo");
    fires("merge_ranges", "SELECT name FROM emp WHERE id IN (1, 2, 3) AND id IN (4, 3, 2) AND id <> 2", "Cy");
    fires("detect_contradiction", "SELECT name FROM emp WHERE sal > 40 AND sal <= 40", "");
    fires("detect_contradiction", "SELECT name FROM emp WHERE sal IS NULL AND sal <> 1", "");
    leaves("detect_contradiction", "SELECT sal > 100 AND sal < 50 FROM emp WHERE id > 2", "false, NULL");
    fires(
        "detect_contradiction",
        "SELECT count(*) FROM dept d LEFT JOIN emp e ON d.id > 2 AND d.id < 2",
        "3",
    );
}

#[test]
fn a_weaker_condition_may_be_a_shield() {
    fires("merge_ranges", "SELECT name FROM dept WHERE quota <> 0 AND 10 / quota > 1 AND quota > 1", "Eng");
    gives("SELECT name FROM dept WHERE abs(quota) > 0 AND 10 / quota > 1 AND quota = 2", "Eng");
}

#[test]
fn a_constant_is_not_propagated_into_an_error_or_a_signed_zero() {
    declines("propagate_constant", "SELECT name FROM dept WHERE quota = 7 AND 10 / (quota - 7) > id", "");
    declines(
        "propagate_constant",
        "SELECT name FROM emp WHERE sal = 9223372036854775807 AND sal * 2 > id",
        "",
    );
    declines(
        "propagate_constant",
        "SELECT n FROM (VALUES (1, CAST('-0' AS DOUBLE)), (2, 0)) t(n, x)
         WHERE x = 0 AND CAST(x AS TEXT) LIKE '-%'",
        "1",
    );
}

#[test]
fn laws_apply_inside_every_operator() {
    fires(
        "fold_constants",
        "SELECT sum(id * (1 + 1)) FILTER (WHERE id > 0 + 1) OVER () FROM dept",
        "10, 10, 10",
    );
    fires("simplify_coalesce", "SELECT sum(coalesce(id, 0)) FROM dept GROUP BY ROLLUP (name)", "1, 2, 3, 6");
    fires("fold_constants", "SELECT * FROM generate_series(1, 1 + 1)", "1, 2");
}
