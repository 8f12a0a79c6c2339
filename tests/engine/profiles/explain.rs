//! The clauses and formats of EXPLAIN.

use planlab_session::ErrorKind;
use serde_json::Value;

use super::{document, lab, operators, text};

const QUERY: &str = "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.quota > 1";

fn keys(object: &Value) -> String {
    let mut keys: Vec<&str> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys.join(" ")
}

#[test]
fn clauses_come_in_any_order() {
    let mut lab = lab("textbook");
    let mut explain = |clauses: &str| text(&mut lab, &format!("PLAN {clauses} FOR {QUERY}"));
    assert_eq!(explain(""), explain("WITH IMPLEMENTATION INCLUDING ATTRIBUTES AS TEXT"));
    let logical = explain("INCLUDING ALL ATTRIBUTES WITHOUT IMPLEMENTATION");
    assert_eq!(logical, explain("without implementation including all attributes"));
    assert!(logical.contains("| estimate: rows = ") && !logical.contains("HashJoin"), "{logical}");
    assert_eq!(
        explain("EXCLUDING ATTRIBUTES"),
        "Output\n  HashJoin\n    TableScan emp e\n    TableScan dept d"
    );
}

#[test]
fn a_wrong_clause_is_named() {
    let faults = [
        ("PLAN AS XML FOR", ErrorKind::Unsupported, "use AS JSON or AS DOT"),
        ("PLAN WITH TYPE FOR", ErrorKind::Unsupported, "use DESCRIBE"),
        ("(ANALYZE)", ErrorKind::Unsupported, "use EXPLAIN ANALYZE"),
        ("PLAN AS JSN FOR", ErrorKind::Syntax, "did you mean JSON?"),
        ("PLAN AS JSON AS DOT FOR", ErrorKind::Syntax, "AS DOT cannot follow AS JSON"),
        ("PLAN", ErrorKind::Syntax, "or FOR"),
    ];
    for (clauses, kind, words) in faults {
        let error = lab("default").rows(&format!("EXPLAIN {clauses} SELECT 1")).unwrap_err();
        assert!(error.kind == kind && error.message.contains(words) && error.span.is_some(), "{error}");
    }
}

#[test]
fn json_has_the_documented_shape() {
    for profile in ["default", "calcite", "drill"] {
        let mut lab = lab(profile);
        let mut root = |before: &str, clauses: &str| {
            let all = document(&mut lab, &format!("EXPLAIN {before} PLAN {clauses} AS JSON FOR {QUERY}"));
            assert_eq!(
                (keys(&all).as_str(), all["profile"].as_str()),
                ("cost_unit plan profile", Some(profile))
            );
            all["plan"].clone()
        };
        assert_eq!(keys(&root("", "EXCLUDING ATTRIBUTES")), "id inputs operator");
        assert_eq!(keys(&root("", "")), "cost details id inputs operator rows");
        let full = root("ANALYZE", "INCLUDING ALL ATTRIBUTES");
        assert_eq!(
            keys(&full),
            "actual columns cost cost_working details id inputs operator rows rows_working"
        );
        assert_eq!(keys(&full["cost"]), "cpu io memory network rows total");
        assert_eq!(
            (keys(&full["actual"]).as_str(), &full["actual"]["rows"]),
            ("q_error rows runs", &2.into())
        );
    }
}

#[test]
fn a_users_text_stays_text_in_every_format() {
    let query = "SELECT name AS \"a\nb\" FROM emp WHERE name <> '\"]; x -> y \\N &lt;\n'";
    for profile in ["default", "calcite", "drill"] {
        let mut lab = lab(profile);
        let count = operators(&mut lab, "", query).len();
        assert_eq!(text(&mut lab, query).lines().count(), count);
        let dot = text(&mut lab, &format!("PLAN AS DOT FOR {query}"));
        assert!(dot.contains(r#"\"]; x -> y \\N &amp;lt; "#), "{dot}");
        assert_eq!(dot.lines().count(), 4 + count + (count - 1), "{dot}");
    }
}

#[test]
fn every_operator_has_words_in_every_profile() {
    let queries = [
        "WITH w AS (SELECT random() AS r FROM emp) SELECT rank() OVER (ORDER BY a.r) FROM w a, w b",
        "WITH RECURSIVE t(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM t WHERE n < 3) FROM t",
        "SELECT sal, count(*) FROM emp, unnest([id, 2]) u, generate_series(1, id) s GROUP BY ROLLUP (sal)",
        "SELECT id FROM emp INTERSECT ALL SELECT id FROM dept ORDER BY 1 DESC OFFSET 1",
        "SELECT id IN (SELECT dept_id FROM emp), (SELECT random() FROM bonus WHERE amt = quota) FROM dept ORDER BY name",
    ];
    for profile in ["default", "textbook", "calcite", "drill"] {
        for (query, depth) in queries.iter().flat_map(|query| ["WITH", "WITHOUT"].map(|depth| (query, depth)))
        {
            let clauses = format!("INCLUDING ALL ATTRIBUTES {depth} IMPLEMENTATION");
            for operator in operators(&mut lab(profile), &clauses, query) {
                assert!(operator["rows"].as_f64().unwrap() >= 0.0, "{operator}");
                assert!(operator["cost"]["total"].as_f64().unwrap() >= 0.0, "{operator}");
            }
        }
    }
}
