//! Limits count rows by their place, and sort keys decide that place.

use super::{declines, fires, leaves};

/// SORT_REMOVE, SORT_REMOVE_REDUNDANT
#[test]
fn a_limit_with_an_offset_is_never_needless() {
    declines(
        "remove_needless_limit",
        "SELECT * FROM (VALUES (1), (2)) t(n) ORDER BY n LIMIT 5 OFFSET 1",
        "2",
    );
    fires("false_condition_to_empty", "SELECT max(sal) FROM emp OFFSET 1", "");
    fires("false_condition_to_empty", "SELECT name FROM emp LIMIT 0", "");
    fires("remove_needless_limit", "SELECT name FROM emp WHERE id = 2 LIMIT 1", "Bo");
}

/// SORT_REMOVE_CONSTANT_KEYS
#[test]
fn a_sort_key_stays_while_it_can_break_a_tie() {
    declines(
        "remove_tie_breakers",
        "SELECT b.amt FROM emp e JOIN bonus b ON b.emp_id = e.id ORDER BY e.id, b.amt DESC LIMIT 1",
        "20",
    );
    declines(
        "remove_tie_breakers",
        "CREATE OR REPLACE TABLE tags (code INT UNIQUE, n INT); INSERT INTO tags VALUES (NULL, 1),
         (NULL, 2), (7, 3); SELECT n FROM tags ORDER BY code DESC, n DESC LIMIT 1",
        "2",
    );
    leaves(
        "remove_constant_sort_key",
        "SELECT d.name FROM dept d LEFT JOIN (SELECT * FROM emp WHERE sal = 40) e
         ON e.dept_id = d.id ORDER BY e.sal, d.name LIMIT 1",
        "Ops",
    );
    fires(
        "remove_constant_sort_key",
        "SELECT name FROM emp ORDER BY sal NULLS FIRST, sal DESC, id LIMIT 1",
        "Di",
    );
}

/// SORT_PROJECT_TRANSPOSE
#[test]
fn a_limit_passes_only_a_cast_that_keeps_the_order() {
    declines("push_limit_below_project", "SELECT CAST(sal AS TEXT) AS s FROM emp ORDER BY s LIMIT 1", "100");
    fires(
        "push_limit_below_project",
        "SELECT CAST(sal AS DECIMAL(20, 1)) AS s FROM emp ORDER BY s LIMIT 1",
        "40.0",
    );
}

/// SORT_JOIN_TRANSPOSE
#[test]
fn a_limit_is_copied_only_to_a_side_whose_rows_all_come_through() {
    declines(
        "push_limit_below_outer_join",
        "SELECT d.name, e.name FROM dept d JOIN emp e ON e.dept_id = d.id ORDER BY d.id DESC LIMIT 1",
        "Ops|Cy",
    );
    declines(
        "push_limit_below_outer_join",
        "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id ORDER BY e.sal LIMIT 1",
        "Ops",
    );
}

/// SORT_JOIN_TRANSPOSE, CALCITE-4617
#[test]
fn the_copy_of_a_limit_skips_nothing() {
    fires(
        "push_limit_below_outer_join",
        "SELECT d.name, e.sal FROM dept d LEFT JOIN emp e ON e.dept_id = d.id
         ORDER BY d.id LIMIT 2 OFFSET 1",
        "Eng|100, Ops|40",
    );
}

/// SORT_UNION_TRANSPOSE
#[test]
fn a_limit_is_copied_into_union_all_alone() {
    fires(
        "push_limit_below_union",
        "SELECT id FROM emp UNION ALL SELECT amt FROM bonus ORDER BY id DESC LIMIT 2 OFFSET 2",
        "10, 4",
    );
    declines(
        "push_limit_below_union",
        "SET rules.union_to_distinct = off; SELECT dept_id FROM emp UNION SELECT amt FROM bonus
         ORDER BY 1 LIMIT 2",
        "1, 2",
    );
    declines(
        "push_limit_below_union",
        "SELECT id FROM dept UNION ALL SELECT amt FROM bonus
         ORDER BY id LIMIT 9223372036854775807 OFFSET 5",
        "60",
    );
}

/// LIMIT_MERGE
#[test]
fn offsets_add_up_and_shrink_the_inner_count() {
    fires(
        "merge_limits",
        "SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 2 OFFSET 1) t ORDER BY id LIMIT 5 OFFSET 1",
        "3",
    );
    declines(
        "merge_limits",
        "SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 2) t ORDER BY id DESC LIMIT 1",
        "2",
    );
    declines(
        "merge_limits",
        "SELECT * FROM (SELECT id FROM emp OFFSET 9223372036854775807) t OFFSET 9223372036854775807",
        "",
    );
}
