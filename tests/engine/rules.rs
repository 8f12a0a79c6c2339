//! Each rule's two scripts, and the Examples menu.

use std::collections::HashSet;

use planlab_optimizer::all_rules;
use planlab_protocol::{Reply, Request, StopCause};
use planlab_tests::lab::Lab;

use crate::page::Page;

#[test]
fn there_are_a_hundred_rules_each_with_a_title_and_a_summary_of_its_own() {
    let rules = all_rules();
    assert!(rules.len() >= 100, "{}", rules.len());
    assert_eq!(rules.iter().map(|rule| rule.title).collect::<HashSet<_>>().len(), rules.len());
    assert_eq!(rules.iter().map(|rule| rule.summary).collect::<HashSet<_>>().len(), rules.len());
}

#[test]
fn each_example_fires_its_rule() {
    let mut lab = Lab::with_samples();
    for rule in all_rules() {
        let fired = lab.prove(rule.example).fired;
        assert!(fired.iter().any(|name| name == rule.name), "{} did not fire: {fired:?}", rule.name);
    }
}

#[test]
fn no_counter_example_fires_its_rule() {
    let mut lab = Lab::with_samples();
    for rule in all_rules() {
        let fired = lab.prove(rule.counter_example).fired;
        assert!(fired.iter().all(|name| name != rule.name), "{} fired: {fired:?}", rule.name);
    }
}

#[test]
fn each_counter_example_is_explained_by_a_decline_or_else_by_its_comment() {
    let mut page = Page::opened();
    for rule in all_rules() {
        let reply = page.call(Request::Illustrate { rule: rule.name.into() });
        let Ok(Reply::Illustrated(shown)) = reply else { panic!("{}: {reply:?}", rule.name) };
        assert!(shown.refusal.ends_with('.'), "{}: {}", rule.name, shown.refusal);
        assert!(!shown.counter_example.starts_with("--"), "{} shows its comment", rule.name);
        if shown.counter_example != rule.counter_example {
            let commented = format!("-- {}\n{}", shown.refusal, shown.counter_example);
            assert_eq!(commented, rule.counter_example, "{} declines, so its comment is unused", rule.name);
        }
    }
}

#[test]
fn no_rule_is_mandatory() {
    let mut lab = Lab::with_samples();
    for rule in all_rules() {
        let example = rule.example.replace(&format!("SET rules.{} = on;", rule.name), "");
        let proof = lab.prove(&format!("SET rules.{} = off; {example}", rule.name));
        assert!(proof.fired.iter().all(|name| name != rule.name), "{} fired while it was off", rule.name);
    }
}

#[test]
fn the_menu_has_a_dozen_examples_that_are_rewritten() {
    let (mut lab, examples) = (Lab::with_samples(), planlab_session::examples());
    assert!(examples.len() >= 12);
    for example in examples {
        if example.title == "Rules that loop" {
            let stops = lab.trace(&example.sql).unwrap().summary(0).stops;
            assert!(matches!(stops[0].cause, StopCause::Cycle { .. }));
            lab.rows("RESET ALL").unwrap();
        } else {
            assert!(lab.prove(&example.sql).fired.len() > 1, "{}", example.title);
        }
    }
}

#[test]
fn the_guide_to_adding_a_rule_quotes_real_code() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/optimizer/src/rules/filters");
    let read = |file: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(file.unwrap().path()).ok();
    let source: String = std::fs::read_dir(folder).unwrap().filter_map(read).collect();
    let blocks: Vec<_> = include_str!("../../docs/adding-a-rule.md").split("```rust\n").skip(1).collect();
    assert!(!blocks.is_empty());
    for line in blocks.iter().flat_map(|block| block.lines().take_while(|line| *line != "```")) {
        assert!(line.trim() == "…" || source.contains(line), "{line}");
    }
}

#[test]
fn a_refusal_is_recorded_with_the_column_at_fault() {
    let traced =
        Lab::with_samples().trace("SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)").unwrap();
    let declined = traced.declined(traced.last_rewrite());
    let refusal = declined.iter().find(|decline| decline.rule == "not_in_to_anti_join").unwrap();
    assert!(refusal.reason.contains("dept_id can be NULL"), "{}", refusal.reason);
}

#[test]
fn a_filter_crosses_a_chain_of_equalities_once_for_each_link() {
    let sql = "SELECT 1 FROM emp a, emp b, emp c, emp d WHERE a.id = b.id AND b.id = c.id AND c.id = d.id AND a.id > 1";
    let fired = Lab::with_samples().prove(sql).fired;
    assert_eq!(fired.iter().filter(|rule| *rule == "infer_transitive_filter").count(), 3);
}

#[test]
fn a_comma_join_and_a_written_join_reach_one_plan() {
    let mut lab = Lab::with_samples();
    let [comma, written] =
        ["emp e, dept d WHERE e.dept_id = d.id AND", "emp e JOIN dept d ON e.dept_id = d.id WHERE"].map(
            |from| {
                let traced = lab.trace(&format!("SELECT e.name FROM {from} d.name = 'Eng'")).unwrap();
                traced.plan(traced.last_rewrite()).to_string()
            },
        );
    assert_eq!(comma, written);
    assert_eq!(
        comma,
        "Output: e.name\n  Join: e.dept_id = d.id\n    Scan emp e: 2 of 4 columns: name, dept_id\n    Scan dept d: d.name = 'Eng'; 2 of 3 columns: id, name"
    );
}

#[test]
fn a_condition_keeps_its_identity_while_it_moves() {
    let traced = Lab::with_samples().trace("SELECT e.name FROM emp e, dept d WHERE d.name = 'Eng'").unwrap();
    let home = |step| {
        let holder = traced.plan(step).nodes().find(|node| !node.op().conjuncts().is_empty()).unwrap();
        let condition = &holder.op().conjuncts()[0];
        (holder.describe().operator, condition.id, condition.span)
    };
    let (first, last) = (home(0), home(traced.last_rewrite()));
    assert_eq!((first.0.as_str(), last.0.as_str()), ("Filter", "Scan"));
    assert_eq!((first.1, first.2), (last.1, last.2));
}
