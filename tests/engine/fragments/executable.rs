use planlab_tests::lab::{Lab, sorted};
use serde_json::{Value as Json, json};

use super::SPREAD;

/// As version 1 wrote it. It must run in every later release.
const VERSION_1: &str = include_str!("plan-1.json");

#[test]
fn a_plan_of_version_1_still_runs() {
    let rows = Lab::with_samples().rows(VERSION_1).unwrap();
    assert_eq!(rows, ["ENG|2|1"]);
}

#[test]
fn an_exported_plan_gives_the_rows_of_its_query() {
    let lab = &mut Lab::with_samples();
    for query in [
        "SELECT d.name, avg(e.sal) FROM dept d LEFT JOIN emp e ON e.dept_id = d.id GROUP BY d.name",
        "SELECT name, lag(sal) OVER (ORDER BY id) FROM emp WHERE sal NOT IN (SELECT quota FROM dept)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n",
        "SELECT [1, NULL], {'a': DATE '2024-02-29'}, 1e308, INTERVAL 3 DAY, 0.10 FROM dept",
    ] {
        let traced = lab.trace(&format!("{SPREAD}{query}")).unwrap();
        let plan = traced.plan(traced.step_count() - 1).to_executable();
        assert_eq!(sorted(lab.rows(&plan).unwrap()), sorted(lab.rows(query).unwrap()), "{query}");
    }
}

#[test]
fn the_example_of_each_scalar_function_is_read_back() {
    let lab = &mut Lab::empty();
    let mut refused = Vec::new();
    let examples = lab.rows("SELECT example FROM sys.functions").unwrap();
    let bound: Vec<_> = examples.iter().filter_map(|own| lab.trace(&format!("SELECT {own}")).ok()).collect();
    for traced in &bound {
        refused.extend(lab.0.trace_plan(&traced.plan(0).to_executable()).err().map(|error| error.message));
    }
    assert!(bound.len() > 150 && refused.is_empty(), "{}: {refused:#?}", bound.len());
}

#[test]
fn every_function_keeps_its_name_in_a_plan() {
    let is_gone = |name: &&str| planlab_plan::Function::ALL.iter().all(|own| own.identifier() != *name);
    assert_eq!(include_str!("functions-1.txt").split_whitespace().find(is_gone), None);
}

#[test]
fn a_plan_that_does_not_fit_is_refused_with_the_cause() {
    for (setup, plan, cause) in [
        ("SELECT 1", VERSION_1.replace("\"version\": 1", "\"version\": 2"), "has version 2"),
        ("SELECT 1", VERSION_1[..200].to_owned(), "not JSON"),
        ("SELECT 1", "{}".to_owned(), "is no plan"),
        ("DROP TABLE bonus; DROP TABLE emp", VERSION_1.to_owned(), "emp"),
    ] {
        let mut lab = Lab::with_samples();
        lab.rows(setup).unwrap();
        let error = lab.rows(&plan).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

fn pointers(json: &Json, at: String, all: &mut Vec<String>) {
    match json {
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all))
        }
        Json::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn no_change_to_one_value_of_a_plan_brings_the_engine_down() {
    let (lab, plan) = (&mut Lab::with_samples(), serde_json::from_str::<Json>(VERSION_1).unwrap());
    let mut places = Vec::new();
    pointers(&plan, String::new(), &mut places);
    let mut refused = 0;
    for place in &places {
        for value in
            [json!(0), json!(1), json!(3), json!(1u64 << 40), json!("VARCHAR"), json!([]), Json::Null]
        {
            let mut changed = plan.clone();
            *changed.pointer_mut(place).unwrap() = value.clone();
            if let Err(error) = lab.rows(&changed.to_string()) {
                assert_ne!(error.kind, planlab_session::ErrorKind::Internal, "{place} = {value}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > places.len());
}
