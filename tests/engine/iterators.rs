//! The iterators of the Code tab give the executor's rows, and their log is one of nested calls.

use std::collections::BTreeSet;

use planlab_protocol::{Act, Cell, Iteration, IteratorKind};
use planlab_tests::generate::{Case, SEEDS_PER_SCHEMA};
use planlab_tests::lab::{Lab, sorted};

/// Zero has no sign, and the order of a sum decides a double's last digits.
fn line(cells: &[Cell]) -> String {
    let text = |cell: &Cell| match cell.as_deref().map(|text| (text, text.parse::<f64>())) {
        Some((_, Ok(number))) => format!("{:.8e}", number + 0.0),
        Some((text, _)) => format!("'{text}'"),
        None => "NULL".to_owned(),
    };
    cells.iter().map(text).collect::<Vec<_>>().join("|")
}

fn results(iteration: &Iteration) -> Vec<String> {
    iteration.events.iter().filter(|event| iteration.is_result(event)).map(|event| line(&event.row)).collect()
}

/// The log, and the executor's rows for the same plan.
fn both(lab: &mut Lab, script: &str) -> (Iteration, Vec<String>) {
    let traced = lab.trace(script).unwrap_or_else(|error| panic!("{error}\n{script}"));
    let rows = traced.rows_of(traced.plan(traced.step_count() - 1)).unwrap();
    lab.rows("RESET ALL").unwrap();
    (traced.iterate(), rows.cells_from(0).map(|row| line(&row)).collect())
}

fn iterate(script: &str) -> Iteration {
    Lab::with_samples().trace(script).unwrap().iterate()
}

fn assert_well_nested(iteration: &Iteration, script: &str) {
    for info in &iteration.iterators {
        let (mut is_open, mut is_asked, mut has_ended, mut held) = (false, false, false, 0);
        for event in iteration.events.iter().filter(|event| event.node == info.node) {
            let is_in_turn = match event.act {
                Act::Open => !std::mem::replace(&mut is_open, true),
                Act::Close => std::mem::take(&mut is_open) && !is_asked,
                Act::Next => is_open && !has_ended && !std::mem::replace(&mut is_asked, true),
                Act::End => std::mem::take(&mut is_asked) && !std::mem::replace(&mut has_ended, true),
                act if act.hands_up() => {
                    std::mem::take(&mut is_asked) && event.row.len() == info.columns.len()
                }
                Act::Hold | Act::Update => event.row.len() == info.held_columns.len(),
                _ => is_open,
            };
            held = held + u32::from(event.act == Act::Hold) - u32::from(event.act == Act::Release);
            assert!(is_in_turn && event.places.iter().all(|place| *place < held), "{event:?} in\n{script}");
        }
        assert!(!is_open, "{info:?} stays open in\n{script}");
    }
}

#[test]
fn random_queries_give_the_executors_rows() {
    let (mut lab, mut kinds, mut compared) = (Lab::empty(), BTreeSet::new(), 0);
    for seed in 0..2000 {
        let case = Case::new(seed);
        if seed % SEEDS_PER_SCHEMA == 0 {
            lab = Lab::empty();
            lab.rows(&case.tables.to_string()).unwrap();
        }
        let (iteration, expected) =
            both(&mut lab, &format!("{}{}{}", case.settings, case.search, case.query));
        assert_eq!(iteration.failure, None, "{}", case.script());
        if !iteration.is_cut_short {
            assert_eq!(sorted(results(&iteration)), sorted(expected), "{}", case.script());
            assert_well_nested(&iteration, &case.script());
            kinds.extend(iteration.iterators.iter().map(|info| format!("{:?}", info.kind)));
            compared += 1;
        }
    }
    assert!(compared > 1900, "only {compared} were small enough");
    // Fourteen kinds that are no join, and joins of each kind that hold either side.
    assert!(kinds.len() >= 14 + 10, "{kinds:#?}");
}

#[test]
fn rows_come_in_the_order_that_the_query_asks_for() {
    let queries = [
        "SELECT name FROM emp ORDER BY sal DESC, name",
        "SELECT name, name, sal FROM emp ORDER BY sal NULLS FIRST, id DESC",
        "SELECT name FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 2 OFFSET 1",
        "SELECT id FROM emp ORDER BY id DESC LIMIT 3",
        "SELECT dept_id, count(DISTINCT sal), sum(sal) FILTER (WHERE id > 1) FROM emp GROUP BY 1 ORDER BY 1",
        "SELECT name, rank() OVER (ORDER BY sal) FROM emp ORDER BY 2, 1",
        "SELECT name, [id * 5], name FROM emp ORDER BY 2 DESC",
        "SELECT string_agg(name, '' ORDER BY id DESC) FROM emp",
        "SELECT id FROM shop_orders WHERE id < 20 ORDER BY id DESC",
    ];
    let mut lab = Lab::with_samples();
    for query in queries {
        for settings in ["", "SET rules.choose_cheapest_plan = off;"] {
            let (iteration, expected) = both(&mut lab, &format!("{settings}{query}"));
            if !(iteration.is_cut_short && query.contains("shop_")) {
                assert_eq!(results(&iteration), expected, "{settings}{query}");
            }
        }
    }
}

#[test]
fn a_limit_stops_asking_however_large_the_table_is() {
    let iteration = iterate("SELECT quantity FROM shop_items LIMIT 3");
    let scan = iteration.iterators.last().unwrap().node;
    let calls = iteration.events.iter().filter(|event| event.node == scan && event.act == Act::Next);
    assert_eq!((calls.count(), iteration.is_cut_short), (3, false));
}

#[test]
fn many_rows_or_long_texts_cut_the_run_short() {
    for query in [
        "SELECT sum(quantity) FROM shop_items",
        "SELECT quantity FROM shop_items WHERE quantity + line < 0",
        "SELECT repeat(name, 400000) FROM emp",
    ] {
        let iteration = iterate(query);
        assert!(iteration.is_cut_short && iteration.failure.is_none(), "{query}");
        assert!(iteration.events.len() <= 5000);
    }
}

#[test]
fn the_steps_before_an_error_are_kept() {
    let iteration = iterate("SELECT 10 / quota FROM dept");
    assert_eq!(results(&iteration).len(), 2);
    assert!(iteration.failure.unwrap().contains("division by zero"));
    let iteration = iterate("SELECT (SELECT amt FROM bonus WHERE emp_id = e.id) FROM emp e");
    assert!(iteration.failure.unwrap().contains("more than one row"));
}

#[test]
fn an_operator_without_an_iterator_says_so_and_calls_nothing() {
    let iteration = iterate("SELECT name, rank() OVER (ORDER BY sal) FROM emp");
    let last = iteration.iterators.last().unwrap();
    assert_eq!((last.kind, last.inputs.len()), (IteratorKind::Whole, 0));
}
