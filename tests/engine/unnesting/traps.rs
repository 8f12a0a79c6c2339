//! Queries where the obvious way to unnest gives other rows, or an error.

use super::{assert_declined, gives, lab, last_plan, runs_row_by_row, unnested};

// FILTER_CORRELATE
#[test]
fn a_filter_stays_above_the_padded_side_of_a_lateral_join() {
    let from = "(SELECT sal FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 1) t ON true WHERE coalesce(t.sal, 0) < 50";
    let left = gives(
        &format!("SELECT d.name FROM dept d LEFT JOIN LATERAL {from}"),
        "introduce_domain",
        &["Lab", "Ops"],
    );
    assert_declined(&left, "push_filter_into_lateral");
    gives(&format!("SELECT d.name FROM dept d JOIN LATERAL {from}"), "push_filter_into_lateral", &["Ops"]);
}

// FILTER_SUB_QUERY_TO_CORRELATE
#[test]
fn one_null_makes_not_in_keep_no_row() {
    let proof =
        gives("SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)", "remove_dependency", &[]);
    assert_declined(&proof, "not_in_to_anti_join");
}

// FILTER_SUB_QUERY_TO_CORRELATE
#[test]
fn all_is_true_of_nothing_and_unknown_after_a_null() {
    let query = |rows| format!("SELECT id, sal > ALL (SELECT {rows}) FROM emp WHERE id > 1");
    let rule = "quantifier_to_min_max";
    gives(&query("amt FROM bonus WHERE amt > 99"), rule, &["2|true", "3|true", "4|true"]);
    gives(&query("amt FROM bonus"), rule, &["2|true", "3|false", "4|NULL"]);
    gives(&query("20 * b FROM odd"), rule, &["2|NULL", "3|false", "4|NULL"]);
}

#[test]
fn not_exists_keeps_the_rows_that_compare_as_unknown() {
    let sql = "SELECT id FROM emp e WHERE NOT EXISTS (SELECT 1 FROM emp other WHERE other.sal > e.sal)";
    gives(sql, "semi_join_to_min_max", &["1", "2", "4"]);
}

// PROJECT_SUB_QUERY_TO_CORRELATE
#[test]
fn in_has_three_values() {
    let sql = "SELECT id, 100 IN (SELECT sal FROM emp WHERE id > d.id ORDER BY id LIMIT 1) FROM dept d";
    gives(sql, "push_domain_below_limit", &["1|true", "2|false", "3|NULL"]);
}

// PROJECT_SUB_QUERY_TO_CORRELATE
#[test]
fn a_scalar_subquery_is_null_without_a_row_and_fails_with_two() {
    let sql = "SELECT id, (SELECT id FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 2) FROM dept d";
    let proof = gives(&format!("{sql} WHERE id > 1"), "introduce_domain", &["2|3", "3|NULL"]);
    assert_declined(&proof, "single_join_to_plain");
    assert!(lab().rows(sql).unwrap_err().to_string().contains("more than one row"));
}

// JOIN_SUB_QUERY_TO_CORRELATE
#[test]
fn exists_in_the_condition_of_an_outer_join_removes_no_row() {
    let join = "SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.dept_id = d.id AND EXISTS";
    let on_one_side = format!("{join} (SELECT 1 FROM bonus WHERE emp_id = d.id)");
    gives(&on_one_side, "remove_dependency", &["1|1", "1|2", "2|NULL", "3|NULL"]);
    let on_both = format!("{join} (SELECT 1 FROM bonus WHERE emp_id = e.id AND amt < 20 * d.quota)");
    gives(&on_both, "introduce_domain", &["1|1", "2|NULL", "3|NULL"]);
}

// RelDecorrelator
#[test]
fn a_count_of_no_rows_is_zero() {
    let sql = "SELECT id, (SELECT count(*) FROM emp other WHERE other.sal > e.sal) FROM emp e";
    let proof = gives(sql, "push_domain_below_total", &["1|0", "2|0", "3|2", "4|0"]);
    assert_declined(&proof, "push_domain_below_aggregate");
    let sql = "SELECT id, (SELECT regr_count(sal, id) FROM emp WHERE dept_id = d.id) FROM dept d";
    gives(sql, "subquery_to_grouped_join", &["1|2", "2|1", "3|0"]);
}

// RelDecorrelator
#[test]
fn a_null_outer_value_has_an_answer_too() {
    let sql =
        "SELECT id, (SELECT count(*) FROM dept d WHERE d.id = e.dept_id OR e.dept_id IS NULL) FROM emp e";
    gives(sql, "introduce_domain", &["1|1", "2|1", "3|1", "4|3"]);
}

// RelDecorrelator
#[test]
fn a_limit_counts_the_rows_of_each_outer_row() {
    let sql = "SELECT id, (SELECT e.id FROM emp e WHERE e.dept_id = d.id ORDER BY e.id LIMIT 1) FROM dept d";
    let proof = gives(sql, "substitute_domain", &["1|1", "2|3", "3|NULL"]);
    assert_declined(&proof, "pull_up_correlated_filter");
}

// RelDecorrelator
#[test]
fn a_window_sees_the_rows_of_one_outer_row() {
    let sql =
        "SELECT d.id, n FROM dept d, LATERAL (SELECT count(*) OVER () AS n FROM emp WHERE dept_id = d.id) t";
    let proof = gives(sql, "push_domain_below_window", &["1|2", "1|2", "2|1"]);
    assert_declined(&proof, "pull_up_correlated_filter");
}

#[test]
fn a_total_exists_even_if_it_counts_nothing() {
    let sql = "SELECT id FROM dept d WHERE EXISTS (SELECT count(*) FROM emp WHERE dept_id = d.id)";
    gives(sql, "exists_of_certain_row", &["1", "2", "3"]);
    gives(&sql.replace("EXISTS", "NOT EXISTS"), "exists_of_certain_row", &[]);
    gives(&sql.replace("EXISTS", "0 IN"), "in_one_row_to_comparison", &["3"]);
    gives(&sql.replace("EXISTS", "id NOT IN"), "in_one_row_to_comparison", &["1", "2", "3"]);
}

#[test]
fn equal_values_that_can_be_told_apart_get_their_own_answers() {
    let query =
        |values| format!("SELECT (SELECT max(CAST(x AS TEXT) || id) FROM dept) FROM (VALUES {values}) t(x)");
    let zeros = query("(CAST('0.0' AS DOUBLE)), (CAST('-0.0' AS DOUBLE))");
    assert_declined(&gives(&zeros, "number_outer_rows", &["-0.03", "0.03"]), "introduce_domain");
    gives(
        &query("(INTERVAL '1 month'), (INTERVAL '30 days')"),
        "number_outer_rows",
        &["1 month3", "30 days3"],
    );
}

#[test]
fn equal_outer_rows_each_get_their_own_draw() {
    let sql = "SELECT count(DISTINCT (SELECT max(random() + o.a * id) FROM dept)) FROM (SELECT a FROM odd WHERE a = 1) o";
    gives(sql, "number_outer_rows", &["2"]);
}

#[test]
fn a_draw_that_reads_no_outer_column_stays_row_by_row() {
    let sql = "SELECT (SELECT count(*) FROM (SELECT id FROM emp ORDER BY random() LIMIT 9) e WHERE e.id > d.id) FROM dept d";
    assert!(runs_row_by_row(&last_plan(&mut lab(), sql)));
    assert_declined(&lab().prove(sql), "introduce_domain");
}

#[test]
fn a_recursion_that_only_a_limit_ends_stays_row_by_row() {
    let sql = "SELECT (WITH RECURSIVE r(n) AS (SELECT d.id UNION ALL SELECT n + 1 FROM r)
        SELECT n FROM r WHERE n % 3 = 0 LIMIT 1) FROM dept d";
    assert!(runs_row_by_row(&last_plan(&mut lab(), sql)));
    assert_eq!(lab().rows(sql).unwrap(), ["3", "3", "3"]);
}

#[test]
fn a_limit_stays_row_by_row_where_its_window_would_hold_all_pairs() {
    let latest = |comparison| {
        let subquery =
            format!("SELECT price FROM shop_items WHERE order_id {comparison} o.id ORDER BY price LIMIT 1");
        runs_row_by_row(&last_plan(&mut lab(), &format!("SELECT ({subquery}) FROM shop_orders o")))
    };
    assert_eq!(["<", "="].map(latest), [true, false]);
}

#[test]
fn a_grouped_subquery_is_restricted_without_losing_a_count_of_zero() {
    let sql = "SELECT id, (SELECT count(*) FROM shop_items WHERE product_id = p.id AND quantity > 99 * (product_id - 1)) > 0
        FROM shop_products p WHERE id <= 2";
    gives(sql, "restrict_grouped_subquery", &["1|true", "2|false"]);
}

#[test]
fn a_scalar_subquery_that_moves_down_still_checks_for_a_second_row() {
    let query = |name| {
        format!(
            "SELECT b.amt FROM emp e, bonus b WHERE b.emp_id = e.id AND e.dept_id = (SELECT id FROM dept WHERE name {name})"
        )
    };
    gives(&query("= 'Eng'"), "push_scalar_comparison_down", &["10", "20"]);
    assert!(lab().rows(&query("<> 'Eng'")).unwrap_err().to_string().contains("more than one row"));
}

#[test]
fn volatile_outer_rows_are_computed_once() {
    let sql = "SELECT count(*) FROM (SELECT random() AS r FROM emp) o WHERE 3 = (SELECT count(*) FROM dept WHERE id > o.r)";
    gives(sql, "introduce_domain", &["4"]);
}

#[test]
fn an_untaken_branch_raises_no_error() {
    for subquery in [
        "SELECT max(10 / (id - id)) FROM emp",
        "SELECT count(*) FROM emp WHERE 10 / (id - 1) = d.id",
        "SELECT count(*) FROM emp WHERE id > d.id AND sal * 9223372036854775807 > 0",
        "SELECT max((SELECT amt FROM bonus WHERE emp_id = e.id)) FROM emp e",
        "SELECT count(*) FROM emp e, bonus b WHERE b.emp_id = e.id AND e.dept_id = (SELECT id FROM dept)",
        "SELECT count(*) FROM emp e, generate_series(1, 2, e.id - 1)",
    ] {
        let sql = format!("SELECT CASE WHEN quota > 9 THEN ({subquery}) ELSE id END FROM dept d");
        assert_eq!(lab().rows(&format!("{sql} ORDER BY 1")).unwrap(), ["1", "2", "3"]);
        // A proof plans each step's SQL anew. That has no CASE around the subquery, and only a WITH query to shield it.
        let sql = format!("SET planner.enable_with_inlining = off; {sql}");
        assert_declined(
            &gives(&sql, "move_guard_into_subquery", &["1", "2", "3"]),
            "guard_to_join_condition",
        );
    }
}

#[test]
fn a_subquery_does_not_run_for_values_that_no_outer_row_has() {
    let sql =
        "SELECT id, (SELECT max(100 / (sal - 40)) FROM emp WHERE dept_id = d.id) FROM dept d WHERE id <> 2";
    assert_declined(&gives(sql, "introduce_domain", &["1|1", "3|NULL"]), "substitute_domain");
}

#[test]
fn a_domain_is_not_taken_from_a_product() {
    let sql = "SELECT count(*) FROM emp e, dept d, bonus b WHERE e.dept_id = d.id AND b.emp_id = e.id
        AND (e.sal < 50 OR EXISTS (SELECT 1 FROM odd WHERE a < d.quota + b.amt GROUP BY b HAVING count(*) > 1))";
    gives(sql, "introduce_domain", &["3"]);
    let plan = last_plan(&mut lab(), sql).to_string();
    assert!(!plan.contains("Product"), "{plan}");
}

#[test]
fn a_window_gives_no_group_to_a_null_key() {
    let sql = "SET rules.subquery_to_window = on;
        SELECT a, (SELECT count(*) FROM odd other WHERE other.a = o.a) FROM odd o";
    gives(sql, "subquery_to_window", &["0|1", "1|2", "1|2", "2|1", "NULL|0", "NULL|0"]);
}

#[test]
fn each_rule_can_be_left_out() {
    let sql = "SELECT a, (SELECT count(*) FROM (SELECT id FROM emp WHERE id > o.a UNION SELECT o.b ORDER BY 1 LIMIT 2) t) FROM odd o";
    let mut lab = lab();
    let all = unnested(&mut lab, sql);
    for rule in std::collections::BTreeSet::from_iter(all.fired) {
        assert!(!lab.prove(&format!("SET rules.{rule} = off; {sql}")).fired.contains(&rule));
    }
}
