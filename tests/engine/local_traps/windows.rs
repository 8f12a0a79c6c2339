//! A row's result depends on the other rows of its partition.

use super::{declines, fires, gives};

/// FILTER_WINDOW_TRANSPOSE, FILTER_PROJECT_TRANSPOSE
#[test]
fn a_filter_passes_a_window_only_on_its_partition_keys() {
    declines(
        "push_filter_below_window",
        "SELECT r FROM (SELECT sal, rank() OVER (ORDER BY sal DESC NULLS LAST) AS r FROM emp) t
         WHERE sal < 100",
        "3",
    );
    fires(
        "push_filter_below_window",
        "SELECT n FROM (SELECT dept_id, count(*) OVER (PARTITION BY dept_id) AS n FROM emp) t
         WHERE dept_id = 1",
        "2, 2",
    );
}

/// FILTER_WINDOW_TRANSPOSE
#[test]
fn a_filter_must_suit_every_window() {
    gives(
        "SELECT a, b FROM (SELECT dept_id, count(*) OVER () AS a, count(*) OVER (PARTITION BY dept_id)
         AS b FROM emp) t WHERE dept_id = 2",
        "4|1",
    );
}

/// FILTER_WINDOW_TRANSPOSE
#[test]
fn a_volatile_filter_stays_above_a_window() {
    declines(
        "push_filter_below_window",
        "SELECT n FROM (SELECT emp_id, count(*) OVER (PARTITION BY emp_id) AS n FROM bonus) t
         WHERE emp_id > random() - 1",
        "2, 2, 1",
    );
}

/// PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW
#[test]
fn the_default_frame_ends_with_the_last_peer() {
    declines("remove_window_order", "SELECT sum(amt) OVER (ORDER BY emp_id) AS amt FROM bonus", "30, 30, 90");
    fires(
        "merge_windows",
        "SELECT a, sum(amt) OVER (ORDER BY amt ROWS CURRENT ROW)
         FROM (SELECT amt, sum(amt) OVER (ORDER BY amt) AS a FROM bonus) t",
        "10|10, 30|20, 90|60",
    );
}

#[test]
fn windows_merge_only_if_they_sort_alike_and_do_not_read_each_other() {
    declines(
        "merge_windows",
        "SELECT rank() OVER (ORDER BY amt), rank() OVER (ORDER BY amt DESC) FROM bonus",
        "1|3, 2|2, 3|1",
    );
    declines(
        "merge_windows",
        "SELECT sum(r) OVER (ORDER BY amt) FROM (SELECT amt, rank() OVER (ORDER BY amt) AS r
         FROM bonus) t",
        "1, 3, 6",
    );
}

#[test]
fn a_range_frame_keeps_its_order_key() {
    declines(
        "simplify_window_keys",
        "SELECT count(*) OVER (PARTITION BY emp_id
         ORDER BY emp_id RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM bonus",
        "0, 0, 0",
    );
    fires(
        "simplify_window_keys",
        "SELECT rank() OVER (PARTITION BY emp_id, emp_id ORDER BY emp_id, amt) FROM bonus",
        "1, 2, 1",
    );
}

#[test]
fn a_row_alone_in_its_partition_may_be_outside_its_frame() {
    declines(
        "window_to_project",
        "SELECT count(*) OVER (PARTITION BY id
         ORDER BY quota ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM dept",
        "0, 0, 0",
    );
    fires(
        "window_to_project",
        "SELECT count(sal) OVER w, sum(sal) OVER w, lag(sal) OVER w, percent_rank() OVER w FROM emp
         WHERE id > 2 WINDOW w AS (PARTITION BY id)",
        "1|40|NULL|0, 0|NULL|NULL|0",
    );
}

/// SORT_PROJECT_TRANSPOSE, CALCITE-7144
#[test]
fn a_limit_stays_above_a_window_that_looks_ahead() {
    declines("push_limit_below_window", "SELECT id, count(*) OVER () FROM emp ORDER BY id LIMIT 1", "1|4");
    declines(
        "push_limit_below_window",
        "SELECT id, rank() OVER (ORDER BY id) FROM emp ORDER BY id DESC LIMIT 1",
        "4|4",
    );
    fires(
        "push_limit_below_window",
        "SELECT id, rank() OVER (ORDER BY id) FROM emp ORDER BY id LIMIT 1 OFFSET 2",
        "3|3",
    );
}

#[test]
fn only_row_numbers_without_a_partition_make_a_limit() {
    declines(
        "row_number_to_limit",
        "SELECT name FROM emp QUALIFY rank() OVER (ORDER BY dept_id) <= 1",
        "Ada, Bo",
    );
    declines(
        "row_number_to_limit",
        "SELECT name FROM emp QUALIFY row_number() OVER (PARTITION BY dept_id ORDER BY id) = 1",
        "Ada, Cy, Di",
    );
    declines(
        "row_number_to_limit",
        "SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)
         FROM emp QUALIFY row_number() OVER (ORDER BY id) = 1",
        "3",
    );
    fires(
        "row_number_to_limit",
        "SELECT name FROM emp QUALIFY row_number() OVER (ORDER BY id DESC) < 3",
        "Di, Cy",
    );
}
