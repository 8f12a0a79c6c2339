//! Rewrites that rest on a key or a foreign key.

use super::{declines, fires, ignores};

/// `code` is UNIQUE, and NULL twice.
const BADGES: &str = "CREATE TABLE badge (code INTEGER UNIQUE, owner TEXT);
    INSERT INTO badge VALUES (1, 'a'), (NULL, 'b'), (NULL, 'c');";

// Calcite: PROJECT_JOIN_REMOVE
#[test]
fn an_unused_outer_join_stays_if_it_can_repeat_rows() {
    let rule = "remove_unused_outer_join";
    fires(rule, "SELECT e.id FROM dept d RIGHT JOIN emp e ON e.dept_id = d.id AND d.quota > 1", "1 2 3 4");
    declines(rule, "SELECT e.id FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id", "1 1 2 3 4");
    declines(rule, "SELECT e.id FROM emp e LEFT JOIN dept d ON e.dept_id < d.id", "1 1 2 2 3 4");
    ignores(rule, "SELECT e.id FROM emp e FULL JOIN dept d ON e.dept_id = d.id", "1 2 3 4 NULL");
}

// Calcite: PROJECT_JOIN_REMOVE
#[test]
fn a_unique_column_with_nulls_is_a_key_for_equals_only() {
    let query =
        |equals| format!("{BADGES} SELECT e.id FROM emp e LEFT JOIN badge b ON e.dept_id {equals} b.code");
    fires("remove_unused_outer_join", &query("="), "1 2 3 4");
    declines("remove_unused_outer_join", &query("IS NOT DISTINCT FROM"), "1 2 3 4 4");
}

#[test]
fn a_constant_completes_a_key_only_while_it_filters() {
    let query =
        |line| format!("SELECT d.id FROM dept d LEFT JOIN shop_items i ON i.order_id = d.id AND {line}");
    fires("remove_unused_outer_join", &query("i.line = 1"), "1 2 3");
    declines("remove_unused_outer_join", &query("i.line < 2"), "1 2 3");
}

#[test]
fn a_null_foreign_key_still_loses_its_row() {
    let rule = "remove_foreign_key_join";
    fires(rule, "SELECT e.id, d.id FROM emp e JOIN dept d ON e.dept_id = d.id", "1|1 2|1 3|2");
    fires(rule, "SELECT id FROM emp WHERE dept_id IN (SELECT id FROM dept)", "1 2 3");
    declines(
        "foreign_key_join_to_inner",
        "SELECT d.name FROM emp e LEFT JOIN dept d ON e.dept_id = d.id",
        "Eng Eng NULL Ops",
    );
    let padded =
        "SELECT e.name FROM dept d LEFT JOIN bonus b ON b.amt = d.id * 10 LEFT JOIN emp e ON b.emp_id = e.id";
    declines("foreign_key_join_to_inner", padded, "Ada Ada NULL");
}

#[test]
fn a_foreign_key_promises_nothing_of_a_filtered_table_or_another_column() {
    let rule = "remove_foreign_key_join";
    declines(rule, "SELECT e.id FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.quota > 1", "1 2");
    ignores(rule, "SELECT e.id FROM emp e JOIN dept d ON e.id = d.id", "1 2 3");
    ignores(
        rule,
        "SELECT e.id FROM emp e JOIN (SELECT id FROM dept ORDER BY id LIMIT 1) d ON e.dept_id = d.id",
        "1 2",
    );
    let filtered = "SELECT e.name FROM bonus b LEFT JOIN emp e ON b.emp_id = e.id AND e.sal > 50";
    declines("foreign_key_join_to_inner", filtered, "Ada Ada NULL");
}

#[test]
fn the_columns_of_a_foreign_key_must_come_from_one_row() {
    let tables = "CREATE TABLE p (a INTEGER, b INTEGER, PRIMARY KEY (a, b));
        CREATE TABLE c (a INTEGER, b INTEGER, FOREIGN KEY (a, b) REFERENCES p (a, b));
        INSERT INTO p VALUES (1, 1), (2, 2); INSERT INTO c VALUES (1, 1), (2, 2), (7, NULL);";
    let query = |other| {
        format!("{tables} SELECT count(*) FROM c x CROSS JOIN c y JOIN p ON p.a = x.a AND p.b = {other}.b")
    };
    fires("remove_foreign_key_join", &query("x"), "6");
    ignores("remove_foreign_key_join", &query("y"), "2");
}

#[test]
fn a_self_join_goes_only_on_a_key_and_keeps_both_filters() {
    let rule = "remove_self_join";
    fires(
        rule,
        "SELECT a.name, b.sal FROM emp a JOIN emp b ON a.id = b.id WHERE a.id > 1 AND b.sal > 50",
        "Bo|100",
    );
    fires(
        rule,
        &format!("{BADGES} SELECT a.owner, b.owner FROM badge a JOIN badge b ON a.code = b.code"),
        "a|a",
    );
    declines(rule, "SELECT a.id, b.id FROM emp a JOIN emp b ON a.sal = b.sal", "1|1 1|2 2|1 2|2 3|3");
    declines(rule, "SELECT a.id, b.id FROM emp a JOIN emp b ON a.dept_id = b.id", "1|1 2|1 3|2");
}

#[test]
fn a_semi_join_without_a_key_would_repeat_rows_as_an_inner_join() {
    declines("semi_join_to_inner", "SELECT id FROM dept WHERE id IN (SELECT dept_id FROM emp)", "1 2");
    fires(
        "semi_join_to_inner",
        "SELECT id FROM emp WHERE dept_id IN (SELECT id FROM dept WHERE quota > 1)",
        "1 2",
    );
}

// Calcite: AGGREGATE_JOIN_REMOVE
#[test]
fn an_outer_join_goes_only_under_calls_that_all_ignore_repeats() {
    let rule = "remove_outer_join_under_distinct";
    let query = |calls| format!("SELECT {calls} FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id");
    fires(rule, &query("count(DISTINCT e.sal), min(e.sal)"), "2|40");
    declines(rule, &query("count(DISTINCT e.sal), sum(e.sal)"), "2|340");
    ignores(rule, &query("count(DISTINCT e.sal) FILTER (WHERE b.amt > 50)"), "1");
}

// Calcite: AGGREGATE_REMOVE
#[test]
fn a_group_of_one_row_counts_zero_or_one() {
    let sql = "SELECT count(*), count(sal), sum(sal), avg(sal), count(*) FILTER (WHERE sal > 50) FROM emp WHERE id > 1 GROUP BY id";
    fires("remove_aggregate_on_key", sql, "1|0|NULL|NULL|0 1|1|100|100|1 1|1|40|40|0");
}

// Calcite: AGGREGATE_REMOVE
#[test]
fn several_nulls_in_a_key_make_one_group() {
    let rule = "remove_aggregate_on_key";
    declines(rule, &format!("{BADGES} SELECT code, count(*) FROM badge GROUP BY code"), "1|1 NULL|2");
    fires(rule, &format!("{BADGES} SELECT code, count(*) FROM badge WHERE code > 0 GROUP BY code"), "1|1");
    declines(
        rule,
        "SELECT d.id, count(*) FROM emp e LEFT JOIN dept d ON d.id = e.id + 2 GROUP BY d.id",
        "3|1 NULL|3",
    );
    let padded =
        "SELECT d.id, count(*) FROM emp e LEFT JOIN dept d ON d.id = e.id AND d.quota = 0 GROUP BY d.id";
    declines(rule, padded, "3|1 NULL|3");
}

// Calcite: AGGREGATE_REMOVE
#[test]
fn an_aggregate_without_keys_stays_over_at_most_one_row() {
    declines("remove_aggregate_on_key", "SELECT count(*) FROM emp WHERE id = 9", "0");
}

#[test]
fn the_keys_of_grouping_sets_repeat_unless_the_sets_can_be_told_apart() {
    let query = |key, sets| {
        format!("SELECT DISTINCT {key} FROM (SELECT {key} FROM emp GROUP BY GROUPING SETS ({sets})) t")
    };
    ignores("remove_needless_distinct", &query("dept_id", "(dept_id), ()"), "1 2 NULL");
    ignores("remove_needless_distinct", &query("id", "(id), (id)"), "1 2 3 4");
    fires("remove_needless_distinct", &query("id", "(id), ()"), "1 2 3 4 NULL");
}

#[test]
fn distinct_in_a_call_goes_only_if_no_value_repeats() {
    let rule = "remove_distinct_in_call";
    fires(rule, &format!("{BADGES} SELECT count(DISTINCT code) FROM badge"), "1");
    declines(rule, "SELECT count(DISTINCT e.id) FROM emp e JOIN bonus b ON b.emp_id = e.id", "2");
}

#[test]
fn a_group_key_goes_only_if_the_others_determine_it() {
    let rule = "remove_dependent_group_key";
    let query =
        |keys| format!("SELECT {keys}, count(*) FROM emp e JOIN bonus b ON b.emp_id = e.id GROUP BY {keys}");
    fires(rule, &query("b.emp_id, e.name"), "1|Ada|2 3|Cy|1");
    declines(rule, &query("e.id, b.amt"), "1|10|1 1|20|1 3|60|1");
    declines(rule, &format!("{BADGES} SELECT count(*) FROM badge, dept GROUP BY code, owner"), "3 3 3");
}

#[test]
fn padding_breaks_a_dependency_on_a_key_that_can_be_null() {
    let sql = "SELECT t.dept_id, t.n, count(*) FROM dept d
        LEFT JOIN (SELECT dept_id, count(*) AS n FROM emp GROUP BY dept_id) t ON coalesce(t.dept_id, 2) = d.id
        GROUP BY t.dept_id, t.n";
    declines("remove_dependent_group_key", sql, "1|2|1 2|1|1 NULL|1|1 NULL|NULL|1");
}

#[test]
fn a_foreign_key_does_not_stand_in_for_an_equal_key_that_looks_different() {
    for (ty, key, equal, shown) in
        [("DOUBLE", "0", "-0.0", "0.0"), ("INTERVAL", "24 hours", "1 day", "24:00:00")]
    {
        let tables = format!(
            "CREATE TABLE p (x {ty} PRIMARY KEY); CREATE TABLE c (y {ty} REFERENCES p);
            INSERT INTO p VALUES ('{key}'); INSERT INTO c VALUES ('{equal}');"
        );
        let rule = "remove_foreign_key_join";
        declines(rule, &format!("{tables} SELECT x::text FROM c JOIN p ON y = x"), shown);
        fires(rule, &format!("{tables} SELECT count(*) FROM c JOIN p ON y = x"), "1");
        // A row that meets itself has the very same value.
        fires(
            "remove_self_join",
            &format!("{tables} SELECT a.x::text || b.x::text FROM p a JOIN p b ON a.x = b.x"),
            &shown.repeat(2),
        );
    }
}
