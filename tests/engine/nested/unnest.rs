//! UNNEST in each of its places, and what the rules make of it.

use planlab_plan::Op;

use super::{check, lab, refused};

/// Also requires that the last plan runs nothing once for each row.
#[track_caller]
fn unnested(query: &str, rows: &str) -> Vec<String> {
    let traced = lab().trace(query).unwrap();
    let last = traced.plan(traced.last_rewrite());
    assert!(!last.nodes().any(|node| matches!(node.op(), Op::DependentJoin(_))), "{query}\n{last}");
    check(query, rows).fired
}

#[test]
fn each_item_makes_a_row() {
    unnested("SELECT id, x FROM t, UNNEST(t.xs) AS u(x)", "1|10 1|10 1|9 4|2 4|NULL 5|10 5|10 5|9");
    unnested(
        "SELECT x, n FROM t CROSS JOIN LATERAL unnest(xs) WITH ORDINALITY u(x, n) WHERE id = 4",
        "2|1 NULL|2",
    );
    unnested("SELECT u, unnest, ordinality FROM unnest(['a']) WITH ORDINALITY u", "a|a|1");
    unnested("SELECT id, i.sku, s FROM t, unnest(items) i, unnest(i.sizes) z(s)", "1|p|1 1|p|2 2|r|3");
    unnested("SELECT e.key, e.value FROM t, unnest(map_entries(m)) u(e) WHERE id = 4", "a|NULL");
    unnested("SELECT * FROM unnest([1, 2], ['a'])", "1|a 2|NULL");
    unnested("SELECT count(*) FROM unnest(NULL)", "0");
}

#[test]
fn a_left_join_keeps_rows_without_items() {
    unnested(
        "SELECT id, x, n FROM t LEFT JOIN unnest(xs) WITH ORDINALITY u(x, n) ON TRUE WHERE id IN (2, 3, 4)",
        "2|NULL|NULL 3|NULL|NULL 4|2|1 4|NULL|2",
    );
    unnested("SELECT id FROM t LEFT JOIN unnest(xs) WITH ORDINALITY u(x, n) ON TRUE WHERE n IS NULL", "2 3");
    unnested("SELECT id, x FROM t LEFT JOIN unnest(xs) u(x) ON x = 9", "1|9 2|NULL 3|NULL 4|NULL 5|9");
}

#[test]
fn those_of_a_select_list_go_in_step() {
    unnested(
        "SELECT unnest(xs) + 1, unnest(items).sku FROM t WHERE id < 3",
        "10|q 11|NULL 11|p NULL|NULL NULL|r",
    );
    unnested("SELECT id, unnest(unnest(items).sizes) FROM t", "1|1 1|2 2|3");
    unnested("SELECT unnest(xs) AS x, count(*) FROM t GROUP BY x", "10|4 2|1 9|2 NULL|1");
    unnested("SELECT unnest([min(id), max(id)]), row_number() OVER () FROM t", "1|1 5|1");
    refused("SELECT sum(unnest(xs)) FROM t", "unnest can stand in FROM");
    refused("SELECT id FROM t WHERE unnest(xs) = 1", "unnest can stand in FROM");
    refused("SELECT unnest(xs) AS x, unnest(items) FROM t WHERE x = 1", "cannot go in step");
    refused("SELECT unnest(xs), generate_series(1, 2) FROM t", "cannot go in step");
    refused("SELECT unnest(m) FROM t", "map_entries makes one");
}

#[test]
fn subqueries_over_it_are_unnested() {
    unnested("SELECT id FROM t WHERE EXISTS (SELECT 1 FROM unnest(xs) u(x) WHERE x < id)", "4");
    unnested("SELECT id FROM t WHERE 9 NOT IN (SELECT unnest(xs))", "2 3");
    unnested("SELECT (SELECT count(*) + sum(x) FROM unnest(xs) u(x)) FROM t", "32 32 4 NULL NULL");
    unnested(
        "SELECT id, x FROM t, LATERAL (SELECT x FROM unnest(xs) u(x) ORDER BY x LIMIT 1) s",
        "1|9 4|2 5|9",
    );
    unnested("SELECT id FROM t WHERE id IN (SELECT x FROM t, unnest(xs) u(x))", "2");
}

#[test]
fn repeated_items_leave_no_key() {
    unnested("SELECT DISTINCT id, x FROM t, unnest(xs) u(x) WHERE id = 1", "1|10 1|9");
    let fired =
        unnested("SELECT DISTINCT id, n FROM t, unnest(xs) WITH ORDINALITY u(x, n) WHERE id = 4", "4|1 4|2");
    assert!(fired.iter().any(|rule| rule == "remove_needless_distinct"), "{fired:?}");
}

#[test]
fn a_filter_moves_below_it_unless_it_could_fail_there() {
    let moves = |query, rows| unnested(query, rows).iter().any(|rule| rule == "push_filter_below_unnest");
    assert!(moves("SELECT x FROM t, unnest(xs) u(x) WHERE who.name = 'Ann' AND x < 10", "2 9"));
    assert!(!moves("SELECT x FROM t, unnest(xs) u(x) WHERE 2 / (id - 2) = 1", "2 NULL"));
}

#[test]
fn a_long_list_spans_batches_and_counts_against_the_budget() {
    let mut lab = lab();
    lab.rows("CREATE TABLE big AS SELECT list(n ORDER BY n) AS xs FROM generate_series(1, 10000) s(n)")
        .unwrap();
    let query =
        "SELECT count(*), sum(x), count(*) FILTER (WHERE x = n) FROM big, unnest(xs) WITH ORDINALITY u(x, n)";
    assert_eq!(lab.rows(query).unwrap(), ["10000|50005000|10000"]);
    let error = lab.rows(&format!("SET exec.row_limit = 5000; {query}")).unwrap_err();
    assert!(error.message.starts_with("Unnest went over the budget"), "{error}");
}
