//! The profiles, their published figures, and EXPLAIN.

mod calcite;
mod drill;
mod explain;
mod lessons;

use planlab_tests::lab::{Lab, sorted};
use serde_json::Value;

fn lab(profile: &str) -> Lab {
    let mut lab = Lab::with_samples();
    lab.rows(&format!("SET planner.profile = {profile}")).unwrap();
    lab
}

fn text(lab: &mut Lab, query: &str) -> String {
    lab.rows(&format!("EXPLAIN {query}")).unwrap().join("\n")
}

fn document(lab: &mut Lab, statement: &str) -> Value {
    serde_json::from_str(&lab.rows(statement).unwrap()[0]).unwrap()
}

/// The operators of an EXPLAIN with these clauses, parents first.
fn operators(lab: &mut Lab, clauses: &str, query: &str) -> Vec<Value> {
    let mut waiting =
        vec![document(lab, &format!("EXPLAIN PLAN {clauses} AS JSON FOR {query}"))["plan"].clone()];
    let mut found = Vec::new();
    while let Some(operator) = waiting.pop() {
        waiting.extend(operator["inputs"].as_array().unwrap().iter().rev().cloned());
        found.push(operator);
    }
    found
}

/// Each operator's name and rows, and then these parts of its cumulative cost, to three decimals.
fn figures(operators: &[Value], parts: &[&str]) -> Vec<String> {
    let rounded = |number: &Value| ((number.as_f64().unwrap() * 1000.0).round() / 1000.0).to_string();
    let line = |operator: &Value| {
        let cost: Vec<String> = parts.iter().map(|part| rounded(&operator["cost"][part])).collect();
        format!(
            "{} {} ({})",
            operator["operator"].as_str().unwrap(),
            rounded(&operator["rows"]),
            cost.join(", ")
        )
    };
    operators.iter().map(line).collect()
}

#[test]
fn every_profile_gives_the_same_rows_for_every_example() {
    let examples = planlab_session::examples();
    let queries = examples.iter().filter_map(|example| example.sql.rsplit(';').next());
    for query in
        queries.filter(|query| !["shop_", "lesson.", "whatif_"].iter().any(|table| query.contains(table)))
    {
        let expected = sorted(Lab::with_samples().rows(query).unwrap());
        for settings in ["textbook", "calcite", "calcite; SET planner.filterable_tables = on", "drill"] {
            assert_eq!(sorted(lab(settings).prove(query).rows), expected, "{settings}: {query}");
        }
    }
}

#[test]
fn the_switches_work_under_every_profile() {
    let query = "SELECT d.name, sum(e.sal) FROM emp e JOIN dept d ON e.dept_id + 1 = d.quota + 1 \
        GROUP BY d.name ORDER BY 2 LIMIT 1";
    let cases: [(&[&str], &[&str], &[&str]); 6] = [
        (&["mergejoin", "nestedloopjoin"], &["HashJoin"], &["MergeJoin", "NestedLoop"]),
        (&["hashjoin", "nestedloopjoin"], &["MergeJoin"], &["HashJoin", "NestedLoop"]),
        (&["hashjoin", "mergejoin"], &["NestedLoopJoin"], &["HashJoin", "MergeJoin"]),
        (&["hashagg"], &["StreamAgg", "SortedAggregate"], &["HashAgg", "EnumerableAggregate"]),
        (&["streamagg"], &["HashAgg", "EnumerableAggregate"], &["StreamAgg", "SortedAggregate"]),
        (&["topn"], &["Limit"], &["TopN", "LimitSort"]),
    ];
    for profile in ["default", "textbook", "calcite", "drill"] {
        for (switches, one_of, none_of) in cases {
            let mut lab = lab(profile);
            for switch in switches {
                lab.rows(&format!("ALTER SESSION SET `planner.enable_{switch}` = false")).unwrap();
            }
            let plan = text(&mut lab, query);
            let has = |name: &&str| plan.contains(name);
            assert!(one_of.iter().any(has) && !none_of.iter().any(has), "{profile} {switches:?}\n{plan}");
            assert_eq!(lab.rows(query).unwrap(), ["Eng|40"]);
        }
    }
}

#[test]
fn without_the_swap_a_hash_join_holds_the_table_that_is_written_second() {
    let (mut lab, query) =
        (lab("default"), "SELECT p.name FROM shop_products p JOIN shop_items i ON i.product_id = p.id");
    let holds_items =
        |plan: String| plan.contains("build right") == (plan.find("shop_items") > plan.find("shop_products"));
    lab.rows("SET planner.enable_indexjoin = off").unwrap();
    assert!(!holds_items(text(&mut lab, query)));
    lab.rows("ALTER SYSTEM SET `planner.enable_hashjoin_swap` = false").unwrap();
    assert!(holds_items(text(&mut lab, query)));
}

#[test]
fn only_the_fullest_explain_says_that_a_method_which_is_off_was_needed() {
    let mut lab = lab("default");
    lab.rows("SET planner.enable_nestedloopjoin = off").unwrap();
    let mut has_note = |clauses| {
        let lines = lab.rows(&format!("EXPLAIN {clauses} SELECT 1 FROM emp, dept")).unwrap();
        lines.iter().any(|line| line.starts_with("Note: "))
    };
    assert!(has_note("PLAN INCLUDING ALL ATTRIBUTES FOR") && !has_note(""));
}

#[test]
fn a_program_follows_the_profile_where_it_says_standard() {
    let query = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.quota > 1 + 0";
    let fires = |settings: &str, rule: &str| {
        Lab::with_samples().prove(&format!("{settings}; {query}")).fired.iter().any(|name| name == rule)
    };
    let (program, drill) =
        ("SET planner.program = 'split_conjunction; standard'", "SET planner.profile = drill");
    assert!(fires(&format!("{program}; {drill}"), "equality_into_join"));
    assert!(fires(&format!("{drill}; {program}"), "equality_into_join"));
    assert!(fires(&format!("{drill}; RESET planner.profile"), "filter_into_join"));
    assert!(!fires(&format!("SET planner.program = 'split_conjunction'; {drill}"), "equality_into_join"));
    assert!(fires(drill, "fold_constants"));
    assert!(!fires(&format!("{drill}; SET planner.enable_constant_folding = false"), "fold_constants"));
}

#[test]
fn the_tables_of_the_examples_are_unlisted_and_give_way() {
    let mut lab = Lab::empty();
    assert_eq!(lab.rows("CREATE VIEW v AS FROM drill.nation; SELECT count(*) FROM v").unwrap(), ["25"]);
    assert_eq!(lab.rows("SHOW TABLES").unwrap(), ["v"]);
    assert!(lab.rows("DELETE FROM drill.nation").unwrap_err().message.contains("copy it"));
    let own =
        "CREATE TABLE drill.region AS SELECT 1 AS n; SELECT count(*) FROM drill.region r, drill.nation n";
    assert_eq!(lab.rows(own).unwrap(), ["25"]);
}
