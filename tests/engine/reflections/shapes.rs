//! The 25 shapes of `docs/reflections.md`, by their numbers there.

use super::{misses, reflecting, serves};

#[test]
fn shape_01_a_residual_filter() {
    serves(
        &mut reflecting("SELECT a, b, c FROM t WHERE x = 5"),
        "SELECT a, c FROM t WHERE x = 5 AND b = 4",
        "filtered by b = 4.",
    );
}

#[test]
fn shape_02_not_without_a_column() {
    misses(&mut reflecting("SELECT a, b FROM t"), "SELECT c FROM t", "FIELD_MISSING", "needs c");
}

#[test]
fn shape_03_a_narrower_range() {
    serves(
        &mut reflecting("SELECT a, s FROM t WHERE s > 5"),
        "SELECT a FROM t WHERE s > 10",
        "filtered by s > 10.",
    );
}

#[test]
fn shape_04_not_a_narrower_range_of_a_column_that_is_not_stored() {
    misses(
        &mut reflecting("SELECT a FROM t WHERE s > 1000"),
        "SELECT a FROM t WHERE s > 2000",
        "FIELD_MISSING",
        "condition on s",
    );
}

#[test]
fn shape_05_not_other_rows() {
    misses(
        &mut reflecting("SELECT a, x FROM t WHERE x = 5"),
        "SELECT a FROM t WHERE x = 1",
        "DISJOINT_FILTER",
        "x = 5",
    );
}

#[test]
fn shape_06_fewer_alternatives() {
    let mut lab = reflecting("SELECT a, b, c FROM t WHERE a = 1 OR b > 3 OR c LIKE '%2'");
    serves(&mut lab, "SELECT c FROM t WHERE b > 3 OR a = 1", "filtered by");
    assert_eq!(super::verdicts(&mut lab, "SELECT c FROM t WHERE b > 3 OR a = 1")[0].compensation.len(), 1);
}

#[test]
fn shape_07_a_wider_range_by_a_union() {
    let mut lab = reflecting("SELECT a, s FROM t WHERE s > 12000");
    serves(&mut lab, "SELECT a FROM t WHERE s > 10000", "with s <= 12000, come from the base tables");
    // All stored rows pass the query's filter, so its column need not be stored.
    let mut lab = reflecting("SELECT a, sum(n) AS total FROM t WHERE s > 12000 GROUP BY a");
    serves(&mut lab, "SELECT sum(n) FROM t WHERE s > 10000 AND a > 1", "come from the base tables");
}

#[test]
fn shape_08_the_rest_has_the_nulls() {
    serves(
        &mut reflecting("SELECT a, n FROM t WHERE n > 1000"),
        "SELECT a, n FROM t",
        "n <= 1000 OR n IS NULL",
    );
    serves(&mut reflecting("SELECT a, n FROM t WHERE n > s"), "SELECT a, n FROM t", "IS DISTINCT FROM TRUE");
}

#[test]
fn shape_09_no_expression_is_inverted() {
    misses(
        &mut reflecting("SELECT s - 10 AS less FROM t"),
        "SELECT s - 10 FROM t WHERE s + 10 > 99",
        "FIELD_MISSING",
        "condition on s",
    );
}

#[test]
fn shape_10_a_join_the_other_way_round() {
    let mut lab = reflecting("SELECT c, tag FROM t JOIN w ON t.b = w.b");
    serves(&mut lab, "SELECT tag, c FROM w JOIN t ON w.b = t.b", "");
}

#[test]
fn shape_11_equal_columns_stand_for_each_other() {
    let mut lab = reflecting("SELECT t.b, tag FROM t JOIN w ON t.b = w.b WHERE t.b > 0");
    serves(&mut lab, "SELECT tag FROM t JOIN w ON t.b = w.b WHERE w.b > 1", "filtered by t.b > 1.");
}

#[test]
fn shape_12_another_table_is_joined_back() {
    let mut lab = reflecting("SELECT k, tag FROM t JOIN w ON t.b = w.b");
    serves(&mut lab, "SELECT tag, name FROM t JOIN w ON t.b = w.b JOIN u ON u.k = t.k", "joined back to u");
}

#[test]
fn shape_13_a_join_along_a_foreign_key_is_ignored() {
    serves(
        &mut reflecting("SELECT a, name FROM t JOIN u ON t.k = u.k"),
        "SELECT a FROM t",
        "a foreign key says",
    );
}

#[test]
fn shape_14_not_a_join_that_repeats_rows() {
    let mut lab = reflecting("SELECT a, tag FROM t JOIN w ON t.b = w.b");
    misses(&mut lab, "SELECT a FROM t", "EXTRA_TABLE", "400 rows of t had several matches");
}

#[test]
fn shape_15_a_join_is_no_semi_join() {
    let mut lab = reflecting("SELECT a, t.b FROM t JOIN w ON t.b = w.b");
    misses(&mut lab, "SELECT a FROM t WHERE b IN (SELECT b FROM w)", "EXTRA_TABLE", "");
}

#[test]
fn shape_16_not_a_filter_inside_the_padded_side() {
    let mut lab = reflecting("SELECT a, t.b, tag FROM t LEFT JOIN w ON t.b = w.b");
    let query = "SELECT a, tag FROM t LEFT JOIN (SELECT * FROM w WHERE tag <> 'two') w ON t.b = w.b";
    let verdict = super::verdicts(&mut lab, query).remove(0);
    assert_eq!(verdict.stage, planlab_protocol::MatchStage::Considered, "{verdict:?}");
    serves(&mut lab, "SELECT a, tag FROM t LEFT JOIN w ON t.b = w.b WHERE a = 1", "filtered by a = 1.");
}

#[test]
fn shape_17_coarser_groups() {
    let mut lab = reflecting("SELECT a, b, sum(s) AS total, count(*) AS n FROM t GROUP BY a, b");
    for key in ["a", "a + 10", "a * b"] {
        serves(&mut lab, &format!("SELECT {key}, sum(s), count(*) FROM t GROUP BY 1"), "rolled up by");
    }
    serves(&mut lab, "SELECT count(*), sum(s) FROM t WHERE a = 99", "0 where there are none");
}

#[test]
fn shape_18_not_finer_groups() {
    let mut lab = reflecting("SELECT a, sum(s) AS total FROM t GROUP BY a");
    misses(&mut lab, "SELECT a, b, sum(s) FROM t GROUP BY a, b", "FIELD_MISSING", "groups by b");
}

#[test]
fn shape_19_not_a_filter_on_a_measure() {
    let mut lab = reflecting("SELECT a, sum(s) AS total FROM t GROUP BY a");
    misses(&mut lab, "SELECT a, sum(s) FROM t WHERE s > 50 GROUP BY a", "FIELD_MISSING", "condition on s");
}

#[test]
fn shape_20_calls_without_parts_need_the_same_keys() {
    for call in ["count(DISTINCT x)", "stddev(x)"] {
        let mut lab = reflecting(&format!("SELECT a, b, {call} AS value FROM t GROUP BY a, b"));
        misses(
            &mut lab,
            &format!("SELECT a, {call} FROM t GROUP BY a"),
            "NO_ROLL_UP",
            "cannot be put together",
        );
        serves(&mut lab, &format!("SELECT a, b, {call} FROM t GROUP BY b, a"), "");
        serves(&mut lab, &format!("SELECT a, {call} FROM t WHERE b = 2 GROUP BY a"), "filtered by");
    }
}

#[test]
fn shape_21_calls_on_a_dimension_that_ignore_repeats() {
    let mut lab = reflecting("SELECT a, x FROM t GROUP BY a, x");
    serves(&mut lab, "SELECT a, count(DISTINCT x), max(x) FROM t GROUP BY a", "rolled up by a");
}

#[test]
fn shape_22_not_calls_that_count_rows_without_a_count() {
    let mut lab = reflecting("SELECT a, x FROM t GROUP BY a, x");
    for call in ["sum(x)", "count(*)"] {
        misses(&mut lab, &format!("SELECT a, {call} FROM t GROUP BY a"), "FIELD_MISSING", "stores no count");
    }
    let mut lab = reflecting("SELECT a, x, count(*) AS n FROM t GROUP BY a, x");
    serves(&mut lab, "SELECT a, sum(x), avg(x) FROM t GROUP BY a", "rolled up by a");
}

#[test]
fn shape_23_coarser_times_and_no_finer_ones() {
    let by = |unit: &str| format!("SELECT date_trunc('{unit}', ts) AS time, count(*) AS n FROM t GROUP BY 1");
    serves(&mut reflecting(&by("second")), &by("minute"), "exact enough");
    serves(&mut reflecting(&by("day")), &by("week"), "exact enough");
    misses(&mut reflecting(&by("month")), &by("hour"), "FIELD_MISSING", "date_trunc('hour'");
    misses(&mut reflecting(&by("week")), &by("month"), "FIELD_MISSING", "date_trunc('month'");
}

#[test]
fn shape_24_a_cube() {
    let mut lab = reflecting("SELECT a, b, count(*) AS n FROM t GROUP BY a, b");
    serves(
        &mut lab,
        "SELECT a, b, grouping(a, b), count(*) FROM t GROUP BY CUBE (a, b)",
        "rolled up by a and b",
    );
    serves(&mut lab, "SELECT a, count(*) FROM t WHERE b = 99 GROUP BY ROLLUP (a)", "rolled up");
}

#[test]
fn shape_25_union_is_not_union_all() {
    let mut lab = reflecting("SELECT b FROM t UNION SELECT b FROM w");
    misses(&mut lab, "SELECT b FROM t UNION ALL SELECT b FROM w", "SHAPE_DIFFERS", "");
    serves(&mut lab, "SELECT b FROM t UNION SELECT b FROM w", "");
}
