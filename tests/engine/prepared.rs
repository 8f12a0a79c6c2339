//! PREPARE, EXECUTE and DEALLOCATE.

use std::cell::Cell;
use std::rc::Rc;

use planlab_formats::AllFormats;
use planlab_protocol::*;
use planlab_session::{Session, StepCheck};
use planlab_tests::generate::Case;
use planlab_tests::lab::{Lab, lines, sorted};

use crate::page::{Page, one};

const TABLES: &str = "CREATE TABLE t (id INT PRIMARY KEY, k INT, price DECIMAL(6,2), s TEXT, day DATE);
    INSERT INTO t SELECT n, nullif(n % 5, 4), n * 0.25, 's' || n % 7, DATE '2024-01-01' + n
    FROM generate_series(1, 60) g(n);
    CREATE INDEX by_k ON t (k, id);
    CREATE TABLE u (k INT PRIMARY KEY, label TEXT); INSERT INTO u VALUES (0, 'a'), (1, 'b'), (2, NULL), (9, 'z')";

const SEEDS: u64 = 150;

fn lab() -> Lab {
    let mut lab = Lab::empty();
    rows(&mut lab, TABLES);
    lab
}

fn rows(lab: &mut Lab, script: &str) -> Vec<String> {
    lab.rows(script).unwrap_or_else(|error| panic!("{error}\n{script}"))
}

fn listed(lab: &mut Lab, columns: &str) -> String {
    rows(lab, &format!("SELECT {columns} FROM sys.prepared_statements WHERE name = 'p'")).concat()
}

/// Each query is prepared once, and every step of each execution is proved and held to the query with literals.
fn holds_to_literals(lab: &mut Lab, settings: &str, queries: &[&str], values: &[[&str; 2]]) {
    for query in queries {
        rows(lab, &format!("PREPARE p AS {query}"));
        for [first, second] in values {
            let arguments =
                if query.contains("$2") { format!("{first}, {second}") } else { first.to_string() };
            let written = query.replace("$1", &format!("({first})")).replace("$2", &format!("({second})"));
            let execute = format!("{settings}; EXECUTE p({arguments})");
            match lab.rows(&written) {
                Ok(expected) => assert_eq!(sorted(lab.prove(&execute).rows), sorted(expected), "{written}"),
                Err(_) => assert!(lab.rows(&execute).is_err(), "{written}"),
            }
        }
    }
}

const INTEGERS: [[&str; 2]; 6] =
    [["1", "2"], ["2", "2"], ["30", "-1"], ["0", "40"], ["NULL", "1"], ["2", "NULL"]];

#[test]
fn integer_arguments_give_the_rows_of_literals() {
    let queries = [
        "SELECT id FROM t WHERE id = $1",
        "SELECT id FROM t WHERE k = $1 AND k = $2",
        "SELECT id FROM t WHERE k = $1 AND k = 2 AND id > $2",
        "SELECT id FROM t WHERE k = $1 OR k = $2 OR k = 3",
        "SELECT id FROM t WHERE id BETWEEN $1 AND $2 + 10",
        "SELECT id FROM t WHERE k NOT IN ($1, $2)",
        "SELECT id FROM t WHERE k IS NOT DISTINCT FROM $1",
        "SELECT id FROM t WHERE $1 IS NULL OR k = $1",
        "SELECT id FROM t WHERE $1 + 0 = $1 AND NOT ($2 < 2)",
        "SELECT coalesce($1, k, $2), $1 IS NULL, nullif(k, $2) FROM t",
        "SELECT CASE WHEN $1 = 0 THEN $2 ELSE id / $1 END FROM t",
        "SELECT id / $1 FROM t WHERE id < 3",
        "SELECT id FROM t WHERE $1 <> 0 AND id > 100 / $1",
        "SELECT id + $1, count(*) FROM t GROUP BY id + $1 HAVING count(*) < $2",
        "SELECT count($1 + 0), sum(k * $2), count(DISTINCT $1), max($1) FROM t WHERE id < $2",
        "SELECT k + $1, count(*) FROM t GROUP BY ROLLUP (k + $1)",
        "SELECT id, label FROM t JOIN u USING (k) WHERE u.k = $1",
        "SELECT id, label FROM t LEFT JOIN u ON u.k = t.k + $1 AND u.k <> $2",
        "SELECT id FROM t LEFT JOIN u ON u.k = t.k WHERE coalesce(u.k, $1) = 2",
        "SELECT id, c FROM t LEFT JOIN (SELECT k, $1 + 0 AS c FROM u) v USING (k) WHERE c IS NULL",
        "SELECT id FROM t WHERE $1 + 0 NOT IN (SELECT k FROM u WHERE k <> $2)",
        "SELECT id FROM t WHERE k NOT IN (SELECT $1 + 0 FROM u)",
        "SELECT id, (SELECT count(*) + $2 FROM u WHERE u.k = t.k - $1) FROM t",
        "SELECT n FROM (VALUES (1), (2), ($2)) v(n) WHERE n > $1",
        "SELECT n FROM (VALUES (1), (2)) v(n) WHERE n > $1",
        "SELECT k FROM u UNION SELECT $1 EXCEPT SELECT $2 + 0",
        "SELECT n FROM generate_series($1, $2) g(n)",
        "SELECT id, lag(id, $1) OVER (ORDER BY id) FROM t",
        "SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY id) <= $1",
        "SELECT id FROM t ORDER BY id LIMIT $1 OFFSET $2",
        "SELECT round(price, $1), sum(id) OVER (ORDER BY id ROWS $2 PRECEDING) FROM t",
        "WITH RECURSIVE r(n) AS (SELECT $1 + 0 UNION ALL SELECT n + 1 FROM r WHERE n < $2) SELECT n FROM r",
        "SELECT substring(s, $1, 1), [id, $2] FROM t",
    ];
    holds_to_literals(&mut lab(), "", &queries, &INTEGERS);
}

#[test]
fn other_arguments_give_the_rows_of_literals() {
    let lab = &mut lab();
    let texts = [["'s1'", "'s%'"], ["'it''s; --'", "'$'"], ["'('", "'_3'"], ["NULL", "'x'"]];
    let on_text = [
        "SELECT id FROM t WHERE s = $1 OR s LIKE $2",
        "SELECT s || $1, upper($2), $1 AS own FROM t",
        "SELECT id FROM t WHERE regexp_matches(s, $1)",
        "SELECT k, string_agg(s, $1 ORDER BY id) FROM t GROUP BY k",
    ];
    holds_to_literals(lab, "", &on_text, &texts);
    let on_decimals = [
        "SELECT id FROM t WHERE price >= $1 AND price <> $2",
        "SELECT id FROM t WHERE price * $1 > 1 AND abs($2) < id",
    ];
    holds_to_literals(
        lab,
        "",
        &on_decimals,
        &[["2.5", "3"], ["2.501", "2.749"], ["0.0749", "1e9"], ["NULL", "1"]],
    );
    let on_dates = ["SELECT date_trunc($2, day) FROM t WHERE day < $1", "SELECT day - $1::date FROM t"];
    holds_to_literals(lab, "", &on_dates, &[["'2024-02-03'", "'month'"], ["DATE '2024-01-09'", "'week'"]]);
    holds_to_literals(lab, "", &["SELECT id FROM t WHERE $1 AND k = 1"], &[["true", ""], ["NULL", ""]]);
}

#[test]
fn the_keys_of_each_join_method_get_the_values() {
    let queries = ["SELECT a.id, b.id FROM t a JOIN t b ON b.id = a.k + $1 AND b.k = $2"];
    let off = |method: &str| format!("SET planner.enable_{method} = off;");
    for settings in [off("hashjoin") + &off("mergejoin"), off("hashjoin") + &off("indexjoin")] {
        holds_to_literals(&mut lab(), &(settings + &off("nestedloopjoin")), &queries, &INTEGERS);
    }
}

/// With a parameter for each small integer that follows an operator, and those integers.
fn parameterized(query: &str) -> (String, Vec<&str>) {
    let (mut text, mut values, mut before) = (String::new(), Vec::new(), "");
    for word in query.split(' ') {
        let digits = word.trim_end_matches([')', ',']);
        if ["=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "THEN", "ELSE", "BETWEEN"].contains(&before)
            && digits.parse::<i8>().is_ok()
        {
            if !values.contains(&digits) {
                values.push(digits);
            }
            let number = 1 + values.iter().position(|value| *value == digits).unwrap();
            text += &format!("${number}{} ", &word[digits.len()..]);
        } else {
            text += &format!("{word} ");
        }
        before = word;
    }
    (text, values)
}

#[test]
fn random_queries_keep_their_rows_when_constants_become_parameters() {
    let mut compared = 0;
    for seed in 0..SEEDS {
        let (case, lab) = (Case::new(seed), &mut Lab::empty());
        let written = case.query.to_string();
        let (query, values) = parameterized(&written);
        rows(lab, &format!("{}{}{}", case.tables, case.settings, case.search));
        let types = vec!["int"; values.len()].join(", ");
        let Ok(expected) = lab.trace(&written).and_then(|traced| traced.rows_as_written()) else { continue };
        if values.is_empty() || lab.rows(&format!("PREPARE p ({types}) AS {query}")).is_err() {
            continue;
        }
        let others: Vec<&str> =
            ["NULL", "1", "0"].into_iter().cycle().skip(seed as usize).take(values.len()).collect();
        for arguments in [&others, &values] {
            let place = format!("seed {seed} with {arguments:?}: {query}");
            let Ok(traced) = lab.trace(&format!("EXECUTE p({})", arguments.join(", "))) else { continue };
            let Ok(found) = traced.rows_as_written() else { continue };
            match traced.check(traced.step_count() - 1) {
                StepCheck::Compared(last) => {
                    assert!(!matches!(last.verdict, Verdict::Differs { .. }), "{place}")
                }
                StepCheck::Failed(error, _) | StepCheck::Unmatched(error) => panic!("{error}\n{place}"),
            }
            if *arguments == values && !traced.plan(0).props().volatile {
                assert_eq!(sorted(lines(&found)), sorted(lines(&expected)), "{place}");
                compared += 1;
            }
        }
    }
    assert!(compared > SEEDS / 3, "{compared}");
}

#[test]
fn types_come_from_the_context() {
    let lab = &mut lab();
    for (statement, types) in [
        ("AS SELECT $1, id + $2 FROM t WHERE day > $3 AND s LIKE $4", "VARCHAR, INTEGER, DATE, VARCHAR"),
        (
            "AS SELECT $1::bigint, sqrt($2), CASE WHEN $3 THEN $4 ELSE k END FROM t",
            "BIGINT, DOUBLE, BOOLEAN, INTEGER",
        ),
        (
            "AS SELECT 1 FROM t WHERE id IN (?, ?) AND price BETWEEN ? AND 9 LIMIT ?",
            "INTEGER, INTEGER, DECIMAL(12,2), BIGINT",
        ),
        ("AS SELECT 1 FROM t WHERE id = $1 AND $1 = $2", "INTEGER, INTEGER"),
        ("(bigint, double precision) AS SELECT 1 FROM t WHERE id = $3", "BIGINT, DOUBLE, INTEGER"),
        ("AS SELECT $1 * INTERVAL 1 DAY, INTERVAL 1 DAY / $2", "DOUBLE, DOUBLE"),
        ("AS SELECT date_trunc($1, day) FROM t", "ANY"),
    ] {
        rows(lab, &format!("PREPARE p {statement}"));
        assert_eq!(listed(lab, "parameter_types"), types, "{statement}");
    }
    assert_eq!(rows(lab, "PREPARE p AS SELECT min(id) FROM t WHERE id > $1; EXECUTE p(2.5)"), ["4"]);
    assert_eq!(rows(lab, "EXECUTE p('7'); EXECUTE p(length('ab') * 4)"), ["9"]);
    assert_eq!(rows(lab, "PREPARE p (numeric) AS SELECT $1; EXECUTE p(0.12345)"), ["0.12345"]);
    assert_eq!(
        rows(lab, "PREPARE p (int[]) AS SELECT count(*) FROM t WHERE id = ANY($1); EXECUTE p([1, 2])"),
        ["2"]
    );
    assert_eq!(rows(lab, "PREPARE p AS SELECT 1; EXECUTE p; EXECUTE P()"), ["1"]);
}

#[test]
fn one_plan_seeks_in_an_index_and_sees_new_rows() {
    let lab = &mut lab();
    rows(lab, "INSERT INTO t (id) SELECT n FROM generate_series(100, 20000) g(n)");
    rows(lab, "PREPARE p AS SELECT s FROM t WHERE id = $1");
    let plan = rows(lab, "EXPLAIN ANALYZE EXECUTE p(3)").concat();
    assert!(plan.contains("IndexScan") && plan.contains("id = $1"), "{plan}");
    assert!(rows(lab, "EXECUTE p(70)").is_empty());
    assert_eq!(rows(lab, "INSERT INTO t (id, s) VALUES (70, 'new'); EXECUTE p(70)"), ["new"]);
    assert_eq!(rows(lab, "UPDATE t SET s = 'newer' WHERE id = 70; EXECUTE p(70)"), ["newer"]);
    assert_eq!(listed(lab, "statement, executions, times_planned"), "SELECT s FROM t WHERE id = $1|4|1");
}

#[test]
fn a_plan_is_made_again_when_it_may_be_stale() {
    let lab = &mut lab();
    let query = "SELECT DISTINCT k FROM v WHERE k > $1 OR k IS NULL";
    rows(lab, &format!("CREATE VIEW v AS SELECT k FROM u; PREPARE p AS {query}"));
    let changes = [
        "",
        "ALTER TABLE u DROP CONSTRAINT u_pkey; INSERT INTO u VALUES (9, 'again')",
        "ALTER TABLE u ALTER k DROP NOT NULL; INSERT INTO u VALUES (NULL, 'none')",
        "CREATE INDEX i ON u (k)",
        "DROP INDEX i",
        "SET rules.fold_constants = off",
        "ANALYZE u",
        "INSERT INTO u SELECT n, 'many' FROM generate_series(1, 500) g(n)",
        "CREATE OR REPLACE VIEW v AS SELECT k + 1 AS k FROM u",
        "DROP TABLE u; CREATE TABLE u AS SELECT 7 AS other, 5 AS k",
    ];
    for (change, plans) in changes.into_iter().zip(1..) {
        let expected = sorted(rows(lab, &format!("{change}; {}", query.replace("$1", "1"))));
        assert_eq!(sorted(rows(lab, "EXECUTE p(0); EXECUTE p(1)")), expected, "{change}");
        assert_eq!(listed(lab, "times_planned"), plans.to_string(), "{change}");
    }
    assert!(lab.rows("DROP TABLE u; EXECUTE p(1)").unwrap_err().message.contains("no table u"));
}

#[test]
fn a_stale_reflection_is_not_read() {
    let lab = &mut lab();
    rows(lab, "INSERT INTO t (id, k) SELECT n, 0 FROM generate_series(100, 5000) g(n); DROP INDEX by_k");
    rows(
        lab,
        "ALTER TABLE t CREATE AGGREGATE REFLECTION by_key USING DIMENSIONS (k) MEASURES (id (SUM, COUNT))",
    );
    rows(lab, "PREPARE p AS SELECT count(*) FROM t WHERE k = $1");
    assert!(rows(lab, "EXPLAIN EXECUTE p(1)").concat().contains("by_key"));
    assert_eq!(rows(lab, "EXECUTE p(1)"), ["12"]);
    assert_eq!(listed(lab, "times_planned"), "1");
    assert_eq!(rows(lab, "INSERT INTO t (id, k) VALUES (70, 1); EXECUTE p(1)"), ["13"]);
    assert_eq!(rows(lab, "ALTER TABLE t REFRESH REFLECTIONS; EXECUTE p(1)"), ["13"]);
    assert_eq!(
        rows(lab, "DELETE FROM t WHERE id = 70; ALTER TABLE t REFRESH REFLECTIONS; EXECUTE p(1)"),
        ["12"]
    );
}

#[test]
fn the_time_and_the_system_tables_are_those_of_the_execution() {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    let lab = &mut Lab(Session::new(|| NOW.get()).with_formats(Rc::new(AllFormats)));
    rows(lab, "CREATE VIEW v AS SELECT current_date AS d; PREPARE p AS SELECT d FROM v; EXECUTE p");
    NOW.set(86_400_000.0);
    assert_eq!(rows(lab, "EXECUTE p"), ["1970-01-02"]);
    rows(lab, "PREPARE q AS SELECT executions FROM sys.prepared_statements WHERE name = $1");
    assert_eq!(rows(lab, "EXECUTE q('p'); EXECUTE p; EXECUTE q('p')"), ["3"]);
}

#[test]
fn changes_can_be_prepared() {
    let lab = &mut lab();
    rows(lab, "PREPARE i AS INSERT INTO u VALUES (?, ?), (? + 1, DEFAULT); EXECUTE i(3, 'x'');--', '4')");
    rows(lab, "PREPARE s AS UPDATE u SET label = ? WHERE k > ?; EXECUTE s('high', 4.5)");
    rows(
        lab,
        "PREPARE d AS WITH w AS (SELECT $1 + 0 AS n) DELETE FROM u WHERE k < (SELECT n FROM w); EXECUTE d(3)",
    );
    assert_eq!(rows(lab, "SELECT * FROM u ORDER BY k"), ["3|x');--", "5|NULL", "9|high"]);
}

#[test]
fn each_mistake_is_named_at_its_words() {
    let lab = &mut lab();
    rows(lab, "PREPARE p AS SELECT 10 / $1 FROM t LIMIT $2; PREPARE add AS INSERT INTO u VALUES ($1)");
    for (script, words, message) in [
        ("EXECUTE nope", "nope", "no prepared statement nope"),
        ("DEALLOCATE PREPARE nope", "nope", "no prepared statement"),
        ("EXECUTE p(1)", "EXECUTE p(1)", "takes 2 arguments, but is given 1"),
        ("EXECUTE p('x', 1)", "'x'", "$1 is INTEGER"),
        ("EXECUTE p(1e10, 1)", "1e10", "$1 is INTEGER"),
        ("EXECUTE p(true, 1)", "true", "add a CAST"),
        ("EXECUTE p(id, 1)", "id", "id"),
        ("EXECUTE p((SELECT 1), 1)", "(SELECT 1)", "cannot hold a subquery"),
        ("EXECUTE p(1, -1)", "EXECUTE p(1, -1)", "LIMIT needs"),
        ("EXECUTE p(0, 1)", "EXECUTE p(0, 1)", "division by zero"),
        ("EXECUTE p(1, 1) now", "now", "a semicolon"),
        ("EXECUTE add(1)", "EXECUTE add(1)", "a duplicate"),
        ("EXPLAIN EXECUTE add(1)", "add", "only a query"),
        ("SELECT $1", "$1", "only in the statement of a PREPARE"),
        ("CREATE VIEW v AS SELECT ?", "?", "only in the statement of a PREPARE"),
        ("PREPARE q AS SELECT $0", "$0", "$1 to $1000"),
        ("PREPARE q AS SELECT $99999999999999999999", "$99999999999999999999", "$1 to $1000"),
        ("PREPARE q AS SELECT $name", "$name", "$1 to $1000"),
        ("PREPARE q AS SELECT $3, $1", "$3", "but no $2"),
        ("PREPARE q AS SELECT $1, ?", "?", "cannot mix"),
        ("PREPARE q AS SELECT nope FROM t LIMIT $1", "nope", "nope"),
        ("PREPARE q (date) AS SELECT 1 FROM t WHERE id = $1", "id = $1", "cannot be compared"),
        ("PREPARE q AS DROP TABLE t", "DROP", "not supported"),
        ("PREPARE q AS", "AS", "the statement ends"),
        ("DEALLOCATE p; EXECUTE P", "P", "no prepared statement"),
        ("DEALLOCATE ALL; EXECUTE add(7)", "add", "no prepared statement"),
    ] {
        let error = lab.rows(script).expect_err(script);
        let span = error.span.expect(script);
        assert!(error.message.contains(message), "{script}: {error}");
        assert_eq!(&script[span.start..span.end], words, "{script}: {error}");
    }
}

const SCRIPT: &str = "PREPARE p AS SELECT count(*) FROM emp e JOIN dept d ON e.dept_id = d.id WHERE e.id <= $1 AND d.id > 0; EXECUTE p(1)";

#[test]
fn the_page_steps_through_an_execution() {
    let mut page = Page::opened();
    // As after a reload, when the statements before the last are not run.
    assert!(matches!(page.call(Request::Resubmit { sql: SCRIPT.into() }), Ok(Reply::Traced(_))));
    for (script, has_places) in [(SCRIPT, true), ("EXECUTE p(1)", false)] {
        let trace = page.submit(script);
        for step in 0..trace.steps.len() {
            assert_eq!(page.run(&trace, step).result.first_rows, one("1"));
            let Ok(Reply::Step(shown)) = page.call(Request::Step { trace: trace.id, step: step as u32 })
            else {
                panic!("no step {step}")
            };
            assert!(shown.text.contains("<= $1") && shown.sql.contains("<= 1"), "{}", shown.sql);
            assert_eq!(shown.plan.range.is_some(), has_places);
        }
        for question in
            [Question::Physical, Question::Hindsight, Question::SearchOverview, Question::Reflections]
        {
            page.ask(&trace, question).unwrap();
        }
        page.ask(&trace, Question::Strategy("greedy".into())).unwrap();
        assert!(page.ask(&trace, Question::Constants).unwrap_err().message.contains("prepared"));
        page.call(Request::Try { trace: trace.id, experiment: Experiment::Score(Vec::new()) }).unwrap();
        let aside = page.call(Request::TraceAside { sql: script.into(), settings: None });
        assert!(matches!(aside, Ok(Reply::Traced(_))));
    }
    let trace = page.set("rules.filter_into_join", "off");
    assert_eq!(page.run(&trace, trace.steps.len() - 1).result.first_rows, one("1"));
}

#[test]
fn a_resubmitted_script_changes_no_rows() {
    let mut page = Page::opened();
    let script = "CREATE TABLE n (i INT); PREPARE p AS INSERT INTO n VALUES ($1); EXECUTE p(1)";
    assert_eq!(page.change(script).unwrap(), "1 row inserted into n");
    page.call(Request::Resubmit { sql: script.into() }).unwrap();
    assert_eq!(page.answer("SELECT count(*) FROM n"), one("1"));
}
