//! Moving things through joins, and changing their kind.

use super::{declines, fires, ignores};

const EMP_LEFT_DEPT: &str = "emp e LEFT JOIN dept d ON e.dept_id = d.id";
/// 1, 1, 2, NULL and then 1, 1, 3.
const IDS: &str = "(SELECT dept_id AS n FROM emp UNION ALL SELECT emp_id FROM bonus) t";

// Calcite: PROJECT_JOIN_TRANSPOSE
#[test]
fn only_what_is_null_on_null_goes_below_a_padded_side() {
    let rule = "push_project_below_join";
    declines(rule, &format!("SELECT coalesce(d.quota, 9) FROM {EMP_LEFT_DEPT}"), "1 2 2 9");
    fires(rule, &format!("SELECT d.quota + 1 FROM {EMP_LEFT_DEPT}"), "2 3 3 NULL");
}

// Calcite: PROJECT_JOIN_TRANSPOSE
#[test]
fn a_narrowing_cast_stays_above_the_join_that_shields_it() {
    let sql =
        "SELECT CAST(t.big AS TINYINT) FROM (VALUES (1, 5), (9, 999)) t(id, big) JOIN dept d ON d.id = t.id";
    declines("push_project_below_join", sql, "5");
}

// Calcite: JOIN_COMMUTE
#[test]
fn swapped_sides_flip_the_kind_and_keep_the_column_order() {
    let sql = "SELECT * FROM bonus b RIGHT JOIN dept d ON b.emp_id = d.id";
    fires("right_join_to_left", sql, "1|10|1|Eng|2 1|20|1|Eng|2 3|60|3|Lab|0 NULL|NULL|2|Ops|1");
}

// Calcite: JOIN_COMMUTE
#[test]
fn semi_and_anti_joins_do_not_commute() {
    for (test, rows) in [("EXISTS", "Eng Ops"), ("NOT EXISTS", "Lab")] {
        let sql = format!(
            "SELECT name FROM dept d WHERE {test} (SELECT 1 FROM shop_items i WHERE i.line = d.quota)"
        );
        ignores("swap_join_inputs", &sql, rows);
        fires("hold_left_side", &sql, rows);
    }
}

// Calcite: JOIN_ASSOCIATE
#[test]
fn joins_associate_only_if_both_are_inner_and_no_product_results() {
    let query =
        |from: &str| format!("SET rules.order_joins_greedily = off; SELECT d.name, b.amt FROM {from}");
    let (rule, rows) = ("associate_joins", "Eng|10 Eng|20 Ops|60");
    fires(rule, &query("dept d JOIN emp e ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id"), rows);
    declines(rule, &query("emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id"), rows);
    let outer = "dept d LEFT JOIN emp e ON e.dept_id = d.id JOIN bonus b ON b.emp_id = coalesce(e.id, 3)";
    declines(rule, &query(outer), "Eng|10 Eng|20 Lab|60 Ops|60");
}

// Calcite: JOIN_PUSH_EXPRESSIONS
#[test]
fn a_key_that_can_fail_is_not_computed_for_rows_that_never_join() {
    let rule = "push_join_key_down";
    declines(
        rule,
        "SELECT d.id FROM dept d JOIN (SELECT * FROM emp WHERE id > 9) e ON 100 / e.sal = d.id",
        "",
    );
    fires(rule, "SELECT d.name FROM emp e JOIN dept d ON e.dept_id + 1 = d.id", "Lab Ops Ops");
    ignores(rule, "SELECT d.name FROM emp e JOIN dept d ON e.id + floor(random()) = d.id", "Eng Lab Ops");
}

// Calcite: JOIN_PUSH_TRANSITIVE_PREDICATES
#[test]
fn no_filter_is_inferred_for_a_side_that_keeps_its_rows() {
    let sql =
        "SELECT d.id, e.id FROM dept d LEFT JOIN (SELECT * FROM emp WHERE dept_id = 2) e ON e.dept_id = d.id";
    declines("infer_transitive_filter", sql, "1|NULL 2|3 3|NULL");
    let sql = "SELECT id FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id AND e.dept_id = 2)";
    declines("infer_transitive_filter", sql, "1 3");
}

// Calcite: JOIN_PUSH_TRANSITIVE_PREDICATES
#[test]
fn a_filter_is_not_carried_to_a_column_of_another_type() {
    let sql = "SELECT e.id FROM (VALUES (1.5), (2.0)) t(x) JOIN emp e ON e.id = t.x WHERE t.x > 1.9";
    super::prove("infer_transitive_filter", sql, "2");
}

// Calcite: JOIN_PUSH_TRANSITIVE_PREDICATES (CALCITE-2205)
#[test]
fn inference_ends_on_a_cycle_of_equalities() {
    let sql = "SELECT a.id FROM emp a, dept b, bonus c WHERE a.id = b.id AND b.id = c.emp_id AND c.emp_id = a.id AND a.id > 1";
    fires("infer_transitive_filter", sql, "3");
}

// Calcite: JOIN_DERIVE_IS_NOT_NULL_FILTER_RULE (CALCITE-5646)
#[test]
fn not_null_is_inferred_only_where_a_null_can_neither_match_nor_be_kept() {
    let rule = "infer_not_null_from_join";
    let query = |join: &str| format!("SELECT e.name, d.quota FROM emp e {join} WHERE e.id > 2");
    fires(rule, &query("JOIN dept d ON e.dept_id = d.id"), "Cy|1");
    declines(rule, &query("JOIN dept d ON coalesce(e.dept_id, 3) = d.id"), "Cy|1 Di|0");
    declines(rule, &query("LEFT JOIN dept d ON e.dept_id = d.id"), "Cy|1 Di|NULL");
    declines(
        rule,
        "SELECT b.name FROM emp a JOIN emp b ON a.sal IS NOT DISTINCT FROM b.sal WHERE a.id = 4",
        "Di",
    );
}

// Calcite: JOIN_EXTRACT_FILTER
#[test]
fn only_an_inner_join_is_a_filtered_product() {
    let rule = "extract_join_filter";
    declines(rule, &format!("SELECT d.name FROM {EMP_LEFT_DEPT}"), "Eng Eng NULL Ops");
    fires(rule, "SELECT d.name FROM emp e JOIN dept d ON e.dept_id = d.id", "Eng Eng Ops");
}

// Calcite: JOIN_PROJECT_RIGHT_TRANSPOSE (CALCITE-1338)
#[test]
fn a_literal_is_not_lifted_from_a_padded_side() {
    let query = |item| {
        format!("SELECT d.x FROM emp e LEFT JOIN (SELECT id, {item} AS x FROM dept) d ON e.dept_id = d.id")
    };
    declines("pull_project_above_join", &query("7"), "7 7 7 NULL");
    fires("pull_project_above_join", &query("quota * 2"), "2 4 4 NULL");
}

// Calcite: JOIN_PROJECT_RIGHT_TRANSPOSE
#[test]
fn a_random_value_is_not_drawn_again_for_each_match() {
    let sql = "SELECT count(DISTINCT d.r) FROM emp e JOIN (SELECT id, random() AS r FROM dept) d ON e.dept_id = d.id";
    declines("pull_project_above_join", sql, "2");
}

// Calcite: JOIN_LEFT_UNION_TRANSPOSE, JOIN_RIGHT_UNION_TRANSPOSE
#[test]
fn a_join_enters_a_union_only_if_it_treats_each_row_of_it_by_itself() {
    let rule = "push_join_below_union";
    fires(rule, &format!("SELECT d.quota FROM {IDS} LEFT JOIN dept d ON d.id = t.n"), "0 1 2 2 2 2 NULL");
    fires(
        rule,
        &format!("SELECT n IN (SELECT quota FROM dept) FROM {IDS}"),
        "NULL false true true true true true",
    );
    declines(rule, &format!("SELECT t.n FROM dept d LEFT JOIN {IDS} ON d.id = t.n"), "1 1 1 1 2 3");
    declines(rule, &format!("SELECT id FROM dept WHERE id IN (SELECT n FROM {IDS})"), "1 2 3");
    declines(
        rule,
        &format!("SELECT id FROM emp e WHERE NOT EXISTS (SELECT 1 FROM {IDS} WHERE n = e.id)"),
        "4",
    );
    let distinct = IDS.replace(" ALL", "");
    ignores(rule, &format!("SELECT d.quota FROM {distinct} JOIN dept d ON d.id = t.n"), "0 1 2");
}

// Calcite: JOIN_EXPAND_OR_TO_UNION_RULE (CALCITE-7634)
#[test]
fn the_branches_of_an_or_share_no_pair_and_lose_none_to_null() {
    let query = |other| format!("SELECT e.id, d.id FROM emp e JOIN dept d ON e.dept_id = d.id OR {other}");
    fires("or_join_to_union", &query("e.id = d.id"), "1|1 2|1 2|2 3|2 3|3");
    fires("or_join_to_union", &query("e.id = d.id + 3"), "1|1 2|1 3|2 4|1");
    declines("or_join_to_union", &query("e.id < d.quota"), "1|1 2|1 3|2");
}

// Calcite: JOIN_TO_SEMI_JOIN (CALCITE-1495)
#[test]
fn a_join_is_a_semi_join_only_if_the_distinct_is_on_its_key_alone() {
    let rule = "distinct_join_to_semi";
    let query = |join, columns| {
        format!("SELECT e.name FROM emp e {join} (SELECT DISTINCT {columns} FROM bonus) b ON b.emp_id = e.id")
    };
    fires(rule, &query("JOIN", "emp_id"), "Ada Cy");
    declines(rule, &query("JOIN", "emp_id, amt"), "Ada Ada Cy");
    ignores(rule, &query("FULL JOIN", "emp_id"), "Ada Bo Cy Di");
    ignores(rule, &query("RIGHT JOIN", "emp_id * 2 AS emp_id"), "Bo NULL");
}

// Calcite: PROJECT_TO_SEMI_JOIN
#[test]
fn a_join_stops_at_the_first_match_only_where_repeats_do_not_count() {
    let query = |call| format!("SELECT {call} FROM emp e JOIN bonus b ON b.emp_id = e.id");
    fires("join_under_distinct_to_semi", &query("max(e.sal), count(DISTINCT e.sal)"), "100|2");
    declines("join_under_distinct_to_semi", &query("max(e.sal), sum(e.sal)"), "100|240");
    declines("join_under_distinct_to_semi", &query("count(DISTINCT e.sal + random())"), "3");
}

// Calcite: OUTER_JOIN_TO_ANTI_JOIN
#[test]
fn is_null_finds_the_unmatched_rows_only_if_no_match_has_a_null_there() {
    let rule = "outer_join_to_anti";
    let query = |on, test| format!("SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON {on} WHERE {test}");
    fires(rule, &query("e.dept_id = d.id", "e.dept_id IS NULL"), "Lab|NULL");
    fires(rule, &query("e.dept_id = d.id", "coalesce(e.sal, 0) = d.quota AND e.id IS NULL"), "Lab|NULL");
    declines(rule, &query("e.id = d.id + 1", "e.sal IS NULL"), "Lab|Di");
    declines(rule, &query("e.dept_id = d.id + floor(random())", "e.id IS NULL"), "Lab|NULL");
}

// Calcite: JOIN_REDUCE_EXPRESSIONS
#[test]
fn a_false_condition_does_not_empty_an_outer_or_anti_join() {
    let query = |kind| format!("SELECT d.id, b.amt FROM dept d {kind} JOIN bonus b ON 1 = 0");
    declines("false_condition_to_empty", &query("FULL"), "1|NULL 2|NULL 3|NULL NULL|10 NULL|20 NULL|60");
    fires("false_full_join_to_union", &query("FULL"), "1|NULL 2|NULL 3|NULL NULL|10 NULL|20 NULL|60");
    fires("remove_empty_side", &query("LEFT"), "1|NULL 2|NULL 3|NULL");
    let anti = "SELECT id FROM dept d WHERE NOT EXISTS (SELECT 1 FROM bonus b WHERE b.amt = d.id AND 1 = 0)";
    fires("remove_empty_side", anti, "1 2 3");
}

// Calcite: JOIN_REDUCE_EXPRESSIONS
#[test]
fn an_outer_join_on_true_still_pads_if_its_side_is_empty() {
    let query = |item| {
        format!(
            "SELECT d.id, b.x FROM dept d LEFT JOIN (SELECT {item} AS x FROM bonus WHERE amt > 99) b ON TRUE"
        )
    };
    declines("outer_join_to_product", &query("amt"), "1|NULL 2|NULL 3|NULL");
    fires("outer_join_to_product", &query("count(*)"), "1|0 2|0 3|0");
}

// Calcite: FILTER_INTO_JOIN (CALCITE-444)
#[test]
fn a_filter_turns_a_full_join_into_an_outer_one_only_if_it_rejects_padding() {
    let query =
        |test| format!("SELECT e.id, d.id FROM emp e FULL JOIN dept d ON e.dept_id = d.id WHERE {test}");
    declines("outer_join_to_inner", &query("coalesce(d.quota, 0) = 0"), "4|NULL NULL|3");
    fires("outer_join_to_inner", &query("d.quota = 0"), "NULL|3");
}

#[test]
fn null_safe_equality_stays_where_both_sides_can_be_null() {
    let query = |other| {
        format!(
            "SELECT b.name FROM emp a JOIN emp b ON a.dept_id IS NOT DISTINCT FROM b.{other} WHERE a.id > 2"
        )
    };
    declines("simplify_distinct_from", &query("dept_id"), "Cy Di");
    fires("simplify_distinct_from", &query("id"), "Bo");
}

#[test]
fn repeats_below_an_existence_test_do_not_count() {
    let sql = "SELECT e.id FROM emp e LEFT JOIN (SELECT DISTINCT emp_id FROM bonus) b ON b.emp_id = e.id WHERE b.emp_id IS NULL";
    fires("remove_distinct_below_semi_join", sql, "2 4");
    let sql = "SELECT id FROM emp WHERE sal IN (SELECT amt FROM (SELECT DISTINCT sal AS amt FROM emp ORDER BY 1 DESC NULLS LAST LIMIT 2) t)";
    ignores("remove_distinct_below_semi_join", sql, "1 2 3");
}
