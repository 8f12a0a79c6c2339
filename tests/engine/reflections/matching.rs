//! Matching beyond the 25 shapes, and the choice by cost.

use planlab_protocol::MatchStage::{Chosen, Considered, Matched, Unused};

use super::{lab, misses, reflecting, run, serves, stage, verdicts};

const BY_A_AND_K: &str = "ALTER TABLE t CREATE AGGREGATE REFLECTION r USING DIMENSIONS (a, k, ts BY DAY) MEASURES (s, n (SUM, COUNT, MIN))";

#[test]
fn an_average_is_a_sum_over_a_count_and_never_one_of_averages() {
    serves(&mut lab(BY_A_AND_K), "SELECT a, avg(n), avg(s) FROM t GROUP BY a", "a sum over a count");
    let mut lab = reflecting("SELECT a, b, avg(n) AS mean FROM t GROUP BY a, b");
    misses(&mut lab, "SELECT a, avg(n) FROM t GROUP BY a", "NO_ROLL_UP", "avg(n)");
}

#[test]
fn calls_with_conditions_on_dimensions_and_calls_on_a_table_that_is_joined_back() {
    let mut lab = lab(BY_A_AND_K);
    serves(
        &mut lab,
        "SELECT sum(CASE WHEN a = 1 THEN n ELSE 0 END), count(n) FILTER (WHERE k > 2) FROM t",
        "rolled up",
    );
    serves(
        &mut lab,
        "SELECT name, sum(size), count(size), min(n) FROM t JOIN u USING (k) GROUP BY name",
        "joined back to u",
    );
    serves(
        &mut lab,
        "SELECT count(*) FROM t WHERE a NOT IN (SELECT b FROM w WHERE b > 0)",
        "joined back to w",
    );
}

#[test]
fn a_range_of_times_must_end_where_a_stored_unit_does() {
    let mut lab = lab(BY_A_AND_K);
    serves(&mut lab, "SELECT count(*) FROM t WHERE ts >= '2024-02-01' AND ts < '2024-02-03'", "exact enough");
    serves(&mut lab, "SELECT month(ts), count(*) FROM t WHERE year(ts) = 2024 GROUP BY 1", "exact enough");
    for condition in ["ts > '2024-02-01'", "ts < '2024-02-01 12:00'", "ts = '2024-02-01'"] {
        misses(
            &mut lab,
            &format!("SELECT count(*) FROM t WHERE {condition}"),
            "FIELD_MISSING",
            "condition on ts",
        );
    }
    let mut lab = reflecting("SELECT year(ts) AS y, count(*) AS n FROM t GROUP BY 1");
    serves(&mut lab, "SELECT count(*) FROM t WHERE year(ts) = 2024", "r.y >= 2024");
}

#[test]
fn a_join_without_keys_is_measured_at_each_refresh() {
    let mut lab = lab("CREATE TABLE plain AS SELECT * FROM u; CREATE VIEW v AS SELECT a, name FROM t JOIN plain p ON t.k = p.k;
        ALTER VIEW v CREATE AGGREGATE REFLECTION r USING DIMENSIONS (a, name)");
    let query = "SELECT a, count(*) FROM t GROUP BY a";
    serves(&mut lab, query, "it was measured");
    run(&mut lab, "INSERT INTO plain VALUES (3, 'again', 0); ALTER VIEW v REFRESH REFLECTIONS");
    misses(&mut lab, query, "EXTRA_TABLE", "250 rows of t had several matches");
    run(&mut lab, "DELETE FROM plain WHERE k = 3; ALTER VIEW v REFRESH REFLECTIONS");
    misses(&mut lab, query, "EXTRA_TABLE", "250 rows of t had no match");
}

#[test]
fn a_filter_on_a_joined_table_keeps_the_join() {
    misses(
        &mut reflecting("SELECT a, name FROM t JOIN u USING (k) WHERE size > 20"),
        "SELECT a FROM t",
        "EXTRA_TABLE",
        "size > 20",
    );
}

#[test]
fn a_left_join_serves_the_inner_join_and_the_left_table() {
    let mut lab = reflecting("SELECT a, w.b, tag FROM t LEFT JOIN w ON t.b = w.b");
    serves(&mut lab, "SELECT a FROM v WHERE tag = 'uno'", "tag = 'uno'");
    serves(&mut lab, "SELECT a, tag FROM t JOIN w ON t.b = w.b", "IS NOT NULL");
    misses(&mut lab, "SELECT a FROM t", "EXTRA_TABLE", "several matches");
    serves(
        &mut reflecting("SELECT a, name FROM t LEFT JOIN u ON t.n = u.k"),
        "SELECT a FROM t",
        "neither drops nor repeats",
    );
}

#[test]
fn views_of_groups_windows_and_set_operations_serve_queries_on_them() {
    for (view, filter) in [
        (
            "SELECT a, b, sum(s) / count(n) AS ratio FROM t GROUP BY a, b HAVING min(s) > 20",
            "a = 1 AND ratio > 5",
        ),
        ("SELECT a, s, rank() OVER (PARTITION BY a ORDER BY s) AS place FROM t", "a = 1 AND place < 4"),
        ("SELECT a, c FROM t UNION ALL SELECT b, tag FROM w", "a > 1"),
        ("SELECT a FROM t EXCEPT SELECT b FROM w", "a > 1"),
        ("SELECT a, tag FROM t FULL JOIN w ON t.b = w.b", "coalesce(a, 1) = 1"),
        ("SELECT a, (SELECT count(*) FROM w WHERE w.b = t.b) AS tags FROM t", "a = 2"),
    ] {
        let mut lab = reflecting(view);
        assert_eq!(stage(&mut lab, "SELECT * FROM v"), Chosen, "{view}");
        assert!(stage(&mut lab, &format!("SELECT * FROM v WHERE {filter}")) >= Matched, "{view}");
    }
}

#[test]
fn any_part_of_a_query_matches() {
    let mut lab = lab(BY_A_AND_K);
    for query in [
        "SELECT name FROM u WHERE size * 900 < (SELECT sum(n) FROM t WHERE t.k = u.k) / 5",
        "WITH g AS (SELECT a, sum(s) AS total FROM t GROUP BY a) SELECT * FROM g x JOIN g y ON x.a = y.a + 1",
        "SELECT a, rank() OVER (ORDER BY sum(s)) FROM t GROUP BY a ORDER BY 2 LIMIT 2",
        "SELECT DISTINCT k FROM t UNION ALL SELECT b FROM w",
    ] {
        assert_eq!(stage(&mut lab, query), Chosen, "{query}");
    }
}

#[test]
fn one_query_reads_several() {
    let mut lab = lab("CREATE VIEW few AS SELECT a, k FROM t WHERE x = 1; CREATE VIEW tagged AS SELECT k, tag FROM t JOIN w USING (b) WHERE s < 99;
        ALTER VIEW few CREATE RAW REFLECTION one USING DISPLAY (a, k); ALTER VIEW tagged CREATE RAW REFLECTION two USING DISPLAY (k, tag)");
    for query in
        ["SELECT a, tag FROM few JOIN tagged USING (k)", "SELECT k FROM few UNION ALL SELECT k FROM tagged"]
    {
        assert!(verdicts(&mut lab, query).iter().all(|verdict| verdict.stage == Chosen), "{query}");
    }
    let plan = run(&mut lab, "EXPLAIN SELECT x.a, y.a FROM few x JOIN few y USING (k)").join("\n");
    assert_eq!(plan.matches("Scan one").count(), 2, "{plan}");
}

#[test]
fn cost_chooses_and_options_overrule_it() {
    let mut lab = lab(&format!("{BY_A_AND_K}; ALTER TABLE t CREATE AGGREGATE REFLECTION small USING DIMENSIONS (a);
        ALTER TABLE w CREATE RAW REFLECTION other USING DISPLAY (b); ALTER TABLE t CREATE RAW REFLECTION narrow USING DISPLAY (c)"));
    let mut stages = |option: &str| {
        run(&mut lab, &format!("RESET ALL; {option}"));
        let verdicts = verdicts(&mut lab, "SELECT a, count(*) FROM t GROUP BY a");
        verdicts.iter().map(|verdict| verdict.stage).collect::<Vec<_>>()
    };
    assert_eq!(stages(""), [Matched, Chosen, Unused, Considered]);
    assert_eq!(
        stages("SET reflections.planning.exclude_reflections = 'small'"),
        [Chosen, Unused, Unused, Considered]
    );
    assert_eq!(
        stages("SET reflections.planning.consider_reflections = 'R, other'"),
        [Chosen, Unused, Unused, Unused]
    );
    assert_eq!(stages("SET reflections.planning.choose_reflections = 'r'")[0], Chosen);
    assert_eq!(stages("SET reflections.planning.no_reflections = on"), [Unused; 4]);
    for profile in ["textbook", "calcite", "drill"] {
        assert!(stages(&format!("SET planner.profile = '{profile}'")).contains(&Chosen), "{profile}");
    }
}

#[test]
fn a_union_that_saves_nothing_loses() {
    let mut lab = reflecting("SELECT a, s FROM t WHERE s > 12000");
    assert_eq!(stage(&mut lab, "SELECT a FROM t"), Matched);
    assert_eq!(stage(&mut lab, "SELECT a FROM t WHERE s > 12000"), Chosen);
}

#[test]
fn a_condition_that_can_fail_stays_behind_what_shields_it() {
    let mut lab = reflecting("SELECT a, b FROM t");
    serves(&mut lab, "SELECT a FROM t JOIN w ON t.b = w.b WHERE 10 / t.b > 1", "");
    let mut lab = reflecting("SELECT a, 10 / b AS share FROM t WHERE b <> 0");
    misses(&mut lab, "SELECT 10 / b FROM t WHERE b + 0 > 0 OR a < 0", "FIELD_MISSING", "");
}

#[test]
fn a_float_dimension_is_not_computed_with() {
    let mut lab =
        lab("CREATE TABLE z AS SELECT CAST(v AS DOUBLE) AS f FROM (VALUES ('0'), ('-0.0'), ('1')) z(v);
        ALTER TABLE z CREATE AGGREGATE REFLECTION r USING DIMENSIONS (f)");
    misses(&mut lab, "SELECT CAST(f AS TEXT), count(*) FROM z GROUP BY 1", "FIELD_MISSING", "groups by f");
    serves(&mut lab, "SELECT count(*) FROM z WHERE f < 1", "filtered by");
}

#[test]
fn one_without_dimensions_serves_only_totals() {
    let mut lab = lab(
        "CREATE VIEW v AS SELECT s FROM t WHERE a = 99; ALTER VIEW v CREATE AGGREGATE REFLECTION r USING MEASURES (s)",
    );
    serves(&mut lab, "SELECT count(*), sum(s) FROM v", "");
    misses(&mut lab, "SELECT name, count(*) FROM v, u GROUP BY name", "NO_ROLL_UP", "no dimension");
}

#[test]
fn a_stored_row_that_stands_for_no_rows_is_not_taken_for_one() {
    for using in ["MEASURES (s)", "DIMENSIONS (b) MEASURES (s)"] {
        let mut lab = lab(&format!(
            "CREATE VIEW v AS SELECT * FROM t WHERE a = 9; ALTER VIEW v CREATE AGGREGATE REFLECTION r USING {using}"
        ));
        for call in ["max(a)", "sum(a)", "count(DISTINCT a)", "avg(a)", "max(1)", "bool_or(true)"] {
            for rows in ["a = 9", "a >= 9"] {
                verdicts(&mut lab, &format!("SELECT {call} FROM t WHERE {rows}"));
            }
        }
        assert_eq!(stage(&mut lab, "SELECT count(*), sum(s) FROM t WHERE a = 9"), Chosen);
    }
}

#[test]
fn a_union_does_not_compute_what_the_query_shields() {
    let mut lab = lab("INSERT INTO t (a, x, s, k) VALUES (9, 4000000000, 0, 0);
        CREATE VIEW v AS SELECT a, x * x AS square FROM t WHERE x < 1000;
        ALTER VIEW v CREATE AGGREGATE REFLECTION r USING DIMENSIONS (a) MEASURES (square)");
    misses(
        &mut lab,
        "SELECT sum(CASE WHEN a = 1 THEN x * x END) FROM t",
        "FILTER_OVER_SPECIFIED",
        "x < 1000",
    );
    serves(&mut lab, "SELECT sum(x * x) FROM t WHERE a = 1", "from the base tables");
}

#[test]
fn proofs_from_many_alternatives_end() {
    let pairs: Vec<String> = (0..400).map(|number| format!("({number}, {number})")).collect();
    let query = format!("SELECT s FROM t WHERE (a, n) NOT IN ({})", pairs.join(", "));
    serves(&mut reflecting("SELECT a, n, s FROM t WHERE n > 5"), &query, "from the base tables");
}

#[test]
fn any_view_serves_the_query_for_all_of_it() {
    for view in [
        "SELECT a, e FROM t, unnest([b, x]) l(e) WHERE s < 100",
        "SELECT a, b, sum(s) AS total FROM t GROUP BY ROLLUP (a, b)",
        "SELECT x, i FROM t, generate_series(1, 2) g(i)",
        "SELECT x, word FROM t JOIN (VALUES (1, 'one'), (2, 'two')) n(a, word) USING (a)",
        "SELECT a, b FROM t UNION ALL SELECT 1, 1",
        "WITH g AS MATERIALIZED (SELECT a, sum(s) AS total FROM t GROUP BY a) SELECT p.a, q.total FROM g p, g q WHERE p.a < q.a",
        "WITH RECURSIVE up(k) AS (SELECT min(k) FROM u UNION ALL SELECT k + 1 FROM up WHERE k < 5) SELECT k FROM up",
    ] {
        let mut lab = reflecting(view);
        assert!(stage(&mut lab, "SELECT * FROM v") >= Matched, "{view}");
        let other = view.replace('1', "3").replace("(a, b)", "(b, a)").replace("p.a <", "p.a >");
        assert_eq!(stage(&mut lab, &other), planlab_protocol::MatchStage::Considered, "{other}");
    }
}

#[test]
fn names_and_formats_of_a_stored_day_roll_up() {
    let mut lab = lab(BY_A_AND_K);
    for key in ["strftime(ts, '%Y-%m')", "to_char(ts, 'YYYY-MM-DD')", "monthname(ts)", "dayname(ts)"] {
        serves(
            &mut lab,
            &format!("SELECT {key}, count(ts), count_if(a = 1) FROM t GROUP BY 1"),
            "exact enough",
        );
    }
    misses(&mut lab, "SELECT strftime(ts, '%d %H'), count(*) FROM t GROUP BY 1", "FIELD_MISSING", "ts");
}
