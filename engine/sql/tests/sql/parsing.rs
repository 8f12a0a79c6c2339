//! Scripts, statements, precedence and constants.

use planlab_plan::{ErrorKind, Expr, ExprKind, Op};
use planlab_sql::{Statement, parse_script};

use crate::{marked, plan};

fn summary(script: &str) -> Vec<String> {
    let describe = |statement| match statement {
        Ok(Statement::Query(_)) => "query".to_owned(),
        Ok(Statement::Explain(_, explain)) => if explain.analyze { "analyze" } else { "explain" }.to_owned(),
        Ok(Statement::Set { name, value }) => format!("set {} to {}", name.text, value.text),
        Ok(Statement::Reset { name }) => format!("reset {}", name.map_or("all".to_owned(), |name| name.text)),
        Ok(_) => "other".to_owned(),
        Err(planlab_plan::Error { kind, span, .. }) => format!("{kind:?} at {}", marked(script, span)),
    };
    parse_script(script).into_iter().map(describe).collect()
}

/// The one expression of `SELECT expr FROM emp`.
fn bound(expr: &str) -> Expr {
    let plan = plan(&format!("SELECT {expr} FROM emp"));
    let Op::Project(project) = plan.op().inputs()[0].op() else { panic!("no Project in {plan}") };
    project.items[0].expr.clone()
}

#[test]
fn semicolons_in_literals_and_comments_do_not_split() {
    let script = "SELECT ';', 'it''s;' AS \"a;\", 1 AS `b;` -- ; no\n/* ; /* ; */ ; */ ; ;\nSELECT 2";
    assert_eq!(summary(script), ["query", "query"]);
}

#[test]
fn empty_statements_are_left_out() {
    assert_eq!(summary("\u{feff} ;; -- nothing\n /* at all */"), [""; 0]);
}

#[test]
fn a_broken_statement_does_not_stop_the_next() {
    let script = "SELECT +; SELECT 'open; SELECT 1; VACUUM t; SELECT 2";
    let expected = ["Syntax at +", "Syntax at 'open", "query", "Unsupported at VACUUM", "query"];
    assert_eq!(summary(script), expected);
}

#[test]
fn no_kind_of_text_ends_at_a_semicolon() {
    let script = r"SELECT E'\';''\';', $$';$$, $a$;$$;$a$; SELECT DATE'2024-01-01' AS a$$; SELECT 'e\'";
    assert_eq!(summary(script), ["query"; 3]);
}

#[test]
fn an_unclosed_comment_hides_the_rest() {
    assert_eq!(summary("SELECT 1; /* SELECT 2; SELECT 3"), ["query", "Syntax at /* SELECT 2; SELECT 3"]);
}

#[test]
fn places_count_bytes_from_the_start_of_the_script() {
    let script = "SELECT 'größe', '😀';\r\n\tSELECT 'é' FROM WHERE";
    let error = parse_script(script).remove(1).unwrap_err();
    assert_eq!((error.kind, error.span.map(|span| span.start)), (ErrorKind::Syntax, script.find("WHERE")));
}

#[test]
fn options() {
    for (sql, expected) in [
        ("SET exec.memory_limit = '1 GB'", "set exec.memory_limit to 1 GB"),
        ("set exec.memory_limit to 512MB", "set exec.memory_limit to 512MB"),
        ("ALTER SESSION SET `rules.merge_filters` = false", "set rules.merge_filters to false"),
        ("SET \"rules\".\"limit\" = OFF", "set rules.limit to OFF"),
        ("SET a = -1.5", "set a to -1.5"),
        ("RESET exec.memory_limit", "reset exec.memory_limit"),
        ("ALTER SESSION RESET ALL", "reset all"),
        ("SET a 1", "Syntax at 1"),
        ("SET a =", "Syntax at ="),
        ("SET a = 1 2", "Syntax at 2"),
        ("ALTER SESSION DROP", "Syntax at DROP"),
    ] {
        assert_eq!(summary(sql), [expected]);
    }
}

#[test]
fn an_option_has_the_places_of_its_name_and_value() {
    let script = "SELECT 1; SET exec . mode = 'fast'";
    let Ok(Statement::Set { name, value }) = parse_script(script).remove(1) else { panic!("not a SET") };
    assert_eq!([name, value].map(|word| marked(script, Some(word.span))), ["exec . mode", "'fast'"]);
}

#[test]
fn explain() {
    let script = "EXPLAIN SELECT 1; explain plan for (VALUES (1)); EXPLAIN ANALYZE SELECT 1; EXPLAIN";
    assert_eq!(summary(script), ["explain", "explain", "analyze", "Syntax at EXPLAIN"]);
}

#[test]
fn precedence_is_postgresqls() {
    for (bare, parenthesized) in [
        ("'n' || id + 1", "'n' || (id + 1)"),
        ("name LIKE 'a' = TRUE", "(name LIKE 'a') = TRUE"),
        ("name LIKE 'a' || '%'", "name LIKE ('a' || '%')"),
        ("name LIKE 'a' ESCAPE '!' AND TRUE", "(name LIKE 'a' ESCAPE '!') AND TRUE"),
        ("1 - id - 2 * id % 3", "(1 - id) - ((2 * id) % 3)"),
        ("-id ^ 2 * 3", "((-id) ^ 2) * 3"),
        ("-id::BIGINT", "-(id::BIGINT)"),
        ("NOT id = 1 IS NULL", "NOT ((id = 1) IS NULL)"),
        ("id = 1 OR id = 2 AND NOT id = 3 OR TRUE", "(id = 1) OR ((id = 2) AND (NOT (id = 3))) OR TRUE"),
        ("id BETWEEN 1 AND 2 + 3 AND TRUE", "(id BETWEEN 1 AND (2 + 3)) AND TRUE"),
        ("id + 1 IN (1, 2) = TRUE", "((id + 1) IN (1, 2)) = TRUE"),
        ("id IS DISTINCT FROM 1 + 1 AND TRUE", "(id IS DISTINCT FROM (1 + 1)) AND TRUE"),
    ] {
        assert_eq!(bound(bare), bound(parenthesized), "{bare}");
    }
}

#[test]
fn and_is_flattened_as_it_was_written() {
    assert_eq!(bound("id = 1 AND id = 2 AND id = 3").args().len(), 3);
    assert_eq!(bound("id = 1 AND (id = 2 AND id = 3)").args().len(), 2);
}

#[test]
fn other_spellings_mean_the_same() {
    for (spelling, usual) in [
        ("substring(name FROM 2 FOR 3)", "substr(name, 2, 3)"),
        ("substring(name FOR 3)", "substring(name, 1, 3)"),
        ("position('a' IN name)", "strpos(name, 'a')"),
        ("trim(LEADING 'x' FROM name)", "ltrim(name, 'x')"),
        ("trim(TRAILING FROM name)", "rtrim(name)"),
        ("trim(BOTH 'x' FROM name)", "trim(name, 'x')"),
        ("year(hired)", "EXTRACT(YEAR FROM hired)"),
        ("date_part('Months', hired)", "month(hired)"),
        ("ifnull(id, 0)", "coalesce(id, 0)"),
        ("sal::DOUBLE PRECISION", "CAST(sal AS FLOAT)"),
        ("CASE id WHEN 1 THEN 2 END", "CASE WHEN id = 1 THEN 2 ELSE NULL END"),
        ("id > 1 IS NOT TRUE", "(id > 1) IS DISTINCT FROM TRUE"),
        ("id > 1 IS UNKNOWN", "(id > 1) IS NULL"),
        ("id != 1", "id <> 1"),
        ("+id", "`ID`"),
        ("mod(id, 2)", "emp.\"id\" % 2"),
        ("INTERVAL (id) DAY", "id * INTERVAL '1 day'"),
    ] {
        assert_eq!(bound(spelling), bound(usual), "{spelling}");
    }
}

#[test]
fn constants_have_exact_values_and_types() {
    for (written, expected) in [
        ("-1", "-1: INTEGER"),
        ("1_000", "1000: INTEGER"),
        ("2147483648", "2147483648: BIGINT"),
        ("-9223372036854775808", "-9223372036854775808: BIGINT"),
        ("9223372036854775808", "9223372036854775808: HUGEINT"),
        ("0.050", "0.050: DECIMAL(4,3)"),
        ("-.5", "-0.5: DECIMAL(1,1)"),
        (
            "1234567890123456789012345678.0123456789",
            "1234567890123456789012345678.0123456789: DECIMAL(38,10)",
        ),
        ("1.5e3", "1500.0: DOUBLE"),
        ("'it''s \\n'", "'it''s \\n': VARCHAR"),
        ("date '2024-02-29'", "DATE '2024-02-29': DATE"),
        ("TIME '01:02:03'", "TIME '01:02:03': TIME"),
        ("TIMESTAMP WITHOUT TIME ZONE '2024-01-01 10:00:00'", "TIMESTAMP '2024-01-01 10:00:00': TIMESTAMP"),
        ("INTERVAL '3' MONTH", "INTERVAL '3 months': INTERVAL"),
        ("INTERVAL -3 MONTHS", "INTERVAL '-3 months': INTERVAL"),
        ("INTERVAL '90' DAY (3)", "INTERVAL '90 days': INTERVAL"),
        ("INTERVAL '1 year 2 days'", "INTERVAL '1 year 2 days': INTERVAL"),
        ("INTERVAL '-1-6' YEAR TO MONTH", "INTERVAL '-1 year -6 months': INTERVAL"),
        ("INTERVAL '1 12:30' DAY TO MINUTE", "INTERVAL '1 day 12:30:00': INTERVAL"),
        ("INTERVAL '12:30' MINUTE TO SECOND", "INTERVAL '00:12:30': INTERVAL"),
    ] {
        let constant = bound(written);
        assert!(matches!(constant.kind(), ExprKind::Literal(_)), "{written}");
        assert_eq!(format!("{constant:?}"), expected);
    }
}

#[test]
fn a_column_named_like_a_type_takes_a_quoted_alias() {
    let plan = plan("SELECT date \"Start day\", date::date \"Again\" FROM (SELECT hired AS date FROM emp) t");
    assert!(plan.to_string().starts_with("Output: hired AS Start day, Again\n"), "{plan}");
}

#[test]
fn keywords_can_be_names_where_they_cannot_be_keywords() {
    let sql = "SELECT t.order, top, interval, interval - 1 AS from, 1 value, 2 year FROM \"odd table\" t";
    let Op::Output(output) = plan(sql).op().clone() else { panic!("no Output") };
    let names: Vec<String> = output.columns.into_iter().map(|named| named.name).collect();
    assert_eq!(names, ["order", "top", "interval", "from", "value", "year"]);
}
