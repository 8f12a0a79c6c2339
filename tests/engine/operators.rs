//! Windows, grouping sets, set operations, series and recursion, from SQL to rows.

use planlab_session::ErrorKind;
use planlab_tests::lab::{Lab, sorted};

const SALES: &str = "id,shop,day,amount
1,a,2024-01-30,10
2,a,2024-01-31,20
3,a,2024-01-31,
4,a,2024-03-01,20
5,b,2024-02-01,5
6,,,7
";

fn lab() -> Lab {
    let mut lab = Lab::empty();
    lab.load("sales.csv", SALES);
    lab
}

/// `rows` are sorted as text, with spaces between them.
#[track_caller]
fn check(query: &str, rows: &str) {
    assert_eq!(sorted(lab().prove(query).rows).join(" "), rows, "{query}");
}

#[test]
fn ranks_leave_gaps_and_put_nulls_last() {
    check(
        "SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w FROM sales WINDOW w AS (ORDER
         BY amount)",
        "1|3|3|0.4 2|4|4|0.6 3|6|5|1 4|4|4|0.6 5|1|1|0 6|2|2|0.2",
    );
    check(
        "SELECT id, ntile(4) OVER (ORDER BY id), cume_dist() OVER (PARTITION BY shop ORDER BY day) FROM
         sales",
        "1|1|0.25 2|1|0.75 3|2|0.75 4|2|1 5|3|1 6|4|1",
    );
}

#[test]
fn the_default_frame_ends_with_the_last_peer() {
    check(
        "SELECT id, count(*) OVER w, sum(amount) OVER w, sum(amount) OVER (PARTITION BY shop) FROM sales
         WINDOW w AS (PARTITION BY shop ORDER BY day)",
        "1|1|10|50 2|3|30|50 3|3|30|50 4|4|50|50 5|1|5|5 6|1|7|7",
    );
}

#[test]
fn frames_count_rows_groups_or_distances() {
    check(
        "SELECT id, sum(amount) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM sales",
        "1|20 2|20 3|25 4|12 5|7 6|NULL",
    );
    check(
        "SELECT id, count(*) OVER (ORDER BY day GROUPS 1 PRECEDING EXCLUDE TIES) FROM sales",
        "1|1 2|2 3|2 4|2 5|3 6|2",
    );
    check(
        "SELECT id, min(id) OVER (ORDER BY day RANGE INTERVAL '1 month' PRECEDING) FROM sales",
        "1|1 2|1 3|1 4|4 5|1 6|6",
    );
    check(
        "SELECT id, avg(amount) OVER (ORDER BY amount DESC RANGE BETWEEN 3 PRECEDING AND 2 FOLLOWING) FROM
         sales",
        "1|10 2|20 3|NULL 4|20 5|6 6|7.33333333",
    );
}

#[test]
fn picked_values_can_ignore_nulls() {
    check(
        "SELECT id, lag(amount) OVER w, lag(amount IGNORE NULLS) OVER w, lead(amount, 2, -1) OVER w FROM
         sales WINDOW w AS (ORDER BY id)",
        "1|NULL|NULL|NULL 2|10|10|20 3|20|20|5 4|NULL|20|7 5|20|20|-1 6|5|5|-1",
    );
    check(
        "SELECT id, last_value(amount IGNORE NULLS) OVER w, nth_value(shop, 2) OVER w FROM sales WINDOW w
         AS (ORDER BY id ROWS 1 PRECEDING)",
        "1|10|NULL 2|20|a 3|20|a 4|20|a 5|5|b 6|7|NULL",
    );
}

#[test]
fn any_aggregate_slides() {
    check(
        "SELECT id, median(amount) OVER w, count(DISTINCT amount) OVER w, var_pop(id) OVER (ORDER BY id
         ROWS 1 PRECEDING) FROM sales WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)",
        "1|10|1|0 2|15|2|0.25 3|15|2|0.25 4|20|1|0.25 5|12.5|2|0.25 6|7|3|0.25",
    );
    check(
        "SELECT id, string_agg(shop, '') FILTER (WHERE id <> 2) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING
         AND 2 FOLLOWING) FROM sales",
        "1|aa 2|aaa 3|aab 4|aab 5|ab 6|b",
    );
}

#[test]
fn grouping_tells_a_padded_key_from_a_null_one() {
    check(
        "SELECT shop, grouping(shop), count(*), count(shop), median(amount) FROM sales GROUP BY ROLLUP
         (shop)",
        "NULL|0|1|0|7 NULL|1|6|5|10 a|0|4|4|20 b|0|1|1|5",
    );
    check("SELECT shop, day, count(*) FROM sales WHERE id < 0 GROUP BY CUBE (shop, day)", "NULL|NULL|0");
    check("SELECT count(DISTINCT amount) FROM sales GROUP BY GROUPING SETS ((), (), (shop))", "1 1 2 4 4");
}

#[test]
fn aggregates_take_a_filter_and_an_order() {
    check(
        "SELECT shop, count(*) FILTER (WHERE amount > 7), string_agg(id::text, '-' ORDER BY amount DESC,
         id) FROM sales GROUP BY shop",
        "NULL|0|6 a|3|3-2-4-1 b|0|5",
    );
    check(
        "SELECT sum(60 / (id - 1)) FILTER (WHERE id > 1), regr_count(DISTINCT amount, length(shop)) FROM
         sales",
        "137|3",
    );
}

#[test]
fn set_operations_count_nulls_as_equal() {
    check("SELECT amount FROM sales INTERSECT VALUES (20), (NULL), (5), (5)", "20 5 NULL");
    check("SELECT amount FROM sales INTERSECT ALL VALUES (20), (NULL), (5), (5)", "20 5 NULL");
    check("SELECT amount FROM sales EXCEPT VALUES (20), (NULL), (5), (5)", "10 7");
    check("SELECT amount FROM sales EXCEPT ALL VALUES (20), (NULL), (5), (5)", "10 20 7");
}

#[test]
fn series_of_numbers_and_moments() {
    check("SELECT * FROM generate_series(7, 1, -3)", "1 4 7");
    check(
        "SELECT n::date FROM generate_series(TIMESTAMP '2023-01-31', TIMESTAMP '2023-04-01', INTERVAL '1
         month') AS s(n)",
        "2023-01-31 2023-02-28 2023-03-28",
    );
    check("SELECT id, n FROM sales, generate_series(id, 2) AS s(n)", "1|1 1|2 2|2");
    check("SELECT * FROM generate_series(1, 9000000000000000000) LIMIT 2", "1 2");
}

#[test]
fn recursion_ends_with_the_first_round_that_adds_nothing() {
    check(
        "WITH RECURSIVE edge(a, b) AS (VALUES (1, 2), (2, 3), (3, 1), (4, 5)), reached(n) AS (SELECT 1
         UNION SELECT b FROM reached JOIN edge ON a = n) SELECT n FROM reached",
        "1 2 3",
    );
    check(
        "WITH RECURSIVE fib(a, b) AS (SELECT 0, 1 UNION ALL SELECT b, a + b FROM fib WHERE b < 5) SELECT a
         FROM fib",
        "0 1 1 2 3",
    );
}

#[test]
fn a_limit_ends_an_endless_recursion() {
    check(
        "WITH RECURSIVE t(n) AS (SELECT 5 UNION ALL SELECT n FROM t) SELECT n, row_number() OVER () FROM t LIMIT 2",
        "5|1 5|2",
    );
    check("WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT 3", "1 2 3");
    check(
        "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t), even AS (SELECT n FROM t WHERE n
         % 2 = 0) SELECT n FROM even LIMIT 2",
        "2 4",
    );
}

#[test]
fn each_operator_reads_the_outer_row_of_a_subquery() {
    check(
        "SELECT id, (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY day) AS r FROM sales i WHERE i.id <=
         o.id) t) FROM sales o",
        "1|1 2|2 3|2 4|4 5|5 6|6",
    );
    check(
        "SELECT id, (SELECT count(*) FROM (SELECT shop FROM sales i WHERE i.id > o.id GROUP BY ROLLUP
         (shop)) t) FROM sales o",
        "1|4 2|4 3|4 4|3 5|2 6|1",
    );
    check(
        "SELECT id FROM sales o WHERE EXISTS (SELECT o.amount INTERSECT SELECT amount FROM sales i WHERE
         i.id <> o.id)",
        "2 4",
    );
    check(
        "SELECT id, (WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < o.id) SELECT
         sum(n) FROM t) FROM sales o",
        "1|1 2|3 3|6 4|10 5|15 6|21",
    );
}

#[test]
fn bad_counts_and_runaways_fail_with_their_cause() {
    let failures = [
        (
            "SELECT ntile(id - 1) OVER () FROM sales",
            ErrorKind::Runtime,
            "must be greater than zero, but is 0",
        ),
        ("SELECT * FROM sales, generate_series(1, 2, id - 1)", ErrorKind::Runtime, "cannot be zero"),
        (
            "SELECT count(*) FROM generate_series(1, 9000000000000000000)",
            ErrorKind::Limit,
            "would make at least",
        ),
        (
            "SET exec.row_limit = 100000;
             WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT count(*) FROM t",
            ErrorKind::Limit,
            "went over the budget",
        ),
    ];
    for (script, kind, cause) in failures {
        let error = lab().rows(script).unwrap_err();
        assert!(
            error.kind == kind && error.message.contains(cause) && error.span.is_some(),
            "{error}\n{script}"
        );
    }
}

#[test]
fn ignore_nulls_after_a_nested_call_belongs_to_the_window_function() {
    let sql = "SELECT first_value(1 + nullif(sal, 100) IGNORE NULLS) OVER (ORDER BY id) FROM emp ORDER BY id";
    assert_eq!(Lab::with_samples().prove(sql).rows, ["NULL", "NULL", "41", "41"]);
    assert!(Lab::with_samples().rows("SELECT (abs(sal) IGNORE NULLS) FROM emp").is_err());
}

#[test]
fn two_names_for_one_column_of_a_with_query_are_two_grouping_keys() {
    let sql =
        "WITH w AS (SELECT count(*) AS a, count(*) AS b FROM emp) SELECT a, b FROM w GROUP BY b, ROLLUP (a)";
    assert_eq!(sorted(Lab::with_samples().prove(sql).rows), ["4|4", "NULL|4"]);
}
