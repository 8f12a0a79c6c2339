//! Repeated rows, NULLs and empty inputs.

use super::{declines, fires, gives, last_plan};

/// UNION_TO_DISTINCT, UNION_MERGE
#[test]
fn a_distinct_union_does_not_merge_into_union_all() {
    declines(
        "merge_unions",
        "SET rules.union_to_distinct = off; SELECT id FROM dept UNION ALL (SELECT id FROM dept
         UNION SELECT emp_id FROM bonus)",
        "1, 2, 3, 1, 2, 3",
    );
    declines(
        "remove_inner_distinct",
        "SELECT count(*) FROM (SELECT DISTINCT sal FROM emp UNION ALL SELECT amt FROM bonus) t",
        "6",
    );
    declines("union_to_values", "SET rules.union_to_distinct = off; SELECT 1 UNION SELECT 1", "1");
    let nested = "SELECT id FROM dept UNION (SELECT id FROM emp UNION SELECT emp_id FROM bonus)";
    fires("remove_inner_distinct", nested, "1, 2, 3, 4");
    assert_eq!(["Distinct", "Union"].map(|operator| last_plan(nested).matches(operator).count()), [1, 1]);
}

/// MINUS_MERGE
#[test]
fn except_is_not_associative() {
    fires(
        "except_to_anti_join",
        "SELECT id FROM emp EXCEPT (SELECT id FROM dept EXCEPT SELECT emp_id FROM bonus)",
        "1, 3, 4",
    );
    fires(
        "except_to_anti_join",
        "SELECT id FROM emp EXCEPT SELECT id FROM dept EXCEPT SELECT emp_id FROM bonus",
        "4",
    );
}

/// UNION_PULL_UP_CONSTANTS
#[test]
fn a_constant_pulled_out_of_a_union_is_still_padded() {
    fires(
        "pull_constant_out_of_union",
        "SELECT d.id, t.one FROM dept d LEFT JOIN (SELECT 1 AS one, emp_id FROM bonus UNION ALL
         SELECT 1, sal FROM emp) t ON t.emp_id = d.id WHERE t.one IS NULL",
        "2|NULL",
    );
    declines(
        "pull_constant_out_of_union",
        "SELECT 1 FROM dept UNION ALL SELECT NULL FROM dept",
        "1, 1, 1, NULL, NULL, NULL",
    );
}

/// INTERSECT_TO_SEMI_JOIN
#[test]
fn intersect_counts_nulls_as_equal_and_drops_repeats() {
    fires(
        "intersect_to_semi_join",
        "SELECT dept_id FROM emp INTERSECT SELECT nullif(id, 2) FROM dept",
        "1, NULL",
    );
    declines(
        "intersect_to_semi_join",
        "SELECT dept_id FROM emp INTERSECT ALL SELECT emp_id FROM bonus",
        "1, 1",
    );
}

/// MINUS_TO_ANTI_JOIN
#[test]
fn except_counts_nulls_as_equal_and_drops_repeats() {
    fires("except_to_anti_join", "SELECT dept_id FROM emp EXCEPT SELECT nullif(id, 1) FROM dept", "1");
    declines("except_to_anti_join", "SELECT dept_id FROM emp EXCEPT ALL SELECT id FROM dept", "1, NULL");
}

/// PruneEmptyRules
#[test]
fn a_total_of_no_rows_is_a_row() {
    fires("aggregate_of_nothing", "SELECT count(*), sum(sal) FROM emp WHERE FALSE", "0|NULL");
    declines(
        "propagate_empty",
        "SELECT name, count(*) FROM emp WHERE FALSE GROUP BY ROLLUP (name)",
        "NULL|0",
    );
    fires(
        "propagate_empty",
        "SELECT count(*) FROM emp WHERE FALSE GROUP BY GROUPING SETS ((name), (sal))",
        "",
    );
}

/// PruneEmptyRules, CALCITE-3783
#[test]
fn an_empty_right_side_removes_no_rows() {
    fires(
        "remove_empty_side",
        "SELECT id FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp WHERE dept_id = d.id AND FALSE)",
        "1, 2, 3",
    );
    fires(
        "remove_empty_branch",
        "SELECT sal FROM emp EXCEPT ALL SELECT amt FROM bonus WHERE FALSE",
        "100, 100, 40, NULL",
    );
}

/// PruneEmptyRules
#[test]
fn a_set_operation_keeps_its_distinct_without_its_empty_input() {
    fires(
        "remove_empty_branch",
        "SET rules.union_to_distinct = off; SELECT sal FROM emp UNION SELECT amt FROM bonus WHERE FALSE",
        "100, 40, NULL",
    );
    fires(
        "remove_empty_branch",
        "SELECT sal FROM emp EXCEPT SELECT amt FROM bonus WHERE FALSE",
        "100, 40, NULL",
    );
    fires(
        "remove_empty_branch",
        "WITH RECURSIVE t(n) AS (SELECT emp_id FROM bonus UNION SELECT n FROM t WHERE FALSE)
         SELECT n FROM t",
        "1, 3",
    );
}

#[test]
fn an_empty_input_empties_the_operators_that_need_its_rows() {
    for query in [
        "SELECT rank() OVER (ORDER BY sal) FROM emp WHERE FALSE",
        "SELECT n FROM (SELECT * FROM emp WHERE FALSE) e, generate_series(1, sal) s(n)",
        "SELECT sal FROM emp INTERSECT ALL SELECT amt FROM bonus WHERE FALSE",
        "WITH RECURSIVE t(n) AS (SELECT id FROM emp WHERE FALSE UNION ALL SELECT n + 1 FROM t) SELECT n FROM t",
    ] {
        fires("propagate_empty", query, "");
        assert_eq!(last_plan(query).lines().count(), 2, "{query}");
    }
}

#[test]
fn a_recursion_is_neither_unrolled_nor_filtered_from_above() {
    gives(
        "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT n
         FROM t WHERE n > 2",
        "3, 4",
    );
    gives(
        "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT a.n, b.n
         FROM t a, t b WHERE a.n = 4 AND b.n = 3",
        "4|3",
    );
    let rounds = "WITH RECURSIVE top AS (SELECT max(id) AS m FROM dept),
        t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t, top WHERE n < m) SELECT n FROM t";
    assert!(gives(rounds, "1, 2, 3").declined.iter().any(|rule| rule == "inline_with"));
    assert!(last_plan(rounds).contains("With top"));
}
