//! Rule programs, set from SQL: phases, match orders, match limits and loops.

use planlab_protocol::StopCause;
use planlab_tests::lab::Lab;

/// It follows any program.
const SEARCH: &str = "choose_cheapest_plan";
const JOIN: &str = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng' ORDER BY 1";

#[test]
fn phases_run_in_order_and_with_their_own_rules_alone() {
    let program = "SET planner.program = 'Split: split_conjunction; Sink: push_filter_below_join';";
    let mut lab = Lab::with_samples();
    let steps = lab.trace(&format!("{program} {JOIN}")).unwrap().summary(0).steps;
    let named: Vec<_> = steps[1..].iter().map(|step| (&*step.phase, step.rule.as_deref().unwrap())).collect();
    assert_eq!(
        named,
        [("Split", "split_conjunction"), ("Sink", "push_filter_below_join"), ("Search", SEARCH)]
    );

    let backwards = "SET planner.program = 'push_filter_below_join; split_conjunction';";
    let proof = lab.prove(&format!("{backwards} {JOIN}"));
    assert_eq!(
        (proof.fired, proof.rows),
        (vec!["split_conjunction".into(), SEARCH.into()], vec!["Ada".into(), "Bo".into()])
    );
}

#[test]
fn the_match_order_decides_which_node_is_rewritten_first() {
    let query = "SELECT x + (1 + 1) FROM (SELECT id * (2 + 3) AS x FROM emp) t";
    let first_reason = |order: &str| {
        let script = format!("SET planner.program = 'fold_constants ORDER {order}'; {query}");
        Lab::with_samples().trace(&script).unwrap().summary(0).steps[1].reason.clone()
    };
    assert!(first_reason("top_down").contains("1 + 1"));
    assert!(first_reason("bottom_up").contains("2 + 3"));
}

#[test]
fn every_example_gives_its_rows_in_every_match_order() {
    let mut lab = Lab::with_samples();
    for example in planlab_session::examples().iter().filter(|example| !example.sql.contains("shop_")) {
        if !example.sql.contains("planner.") {
            for order in ["bottom_up", "depth_first", "arbitrary"] {
                let proof = lab.prove(&format!("SET planner.match_order = {order}; {}", example.sql));
                assert!(!proof.fired.is_empty(), "{} in order {order}", example.title);
            }
        }
    }
}

#[test]
fn a_match_limit_leaves_a_plan_that_is_half_done_and_right() {
    let script = format!("SET planner.program = 'filters, split_conjunction LIMIT 2'; {JOIN}");
    let mut lab = Lab::with_samples();
    let stops = lab.trace(&script).unwrap().summary(0).stops;
    assert_eq!((stops[0].step, stops[0].cause), (2, StopCause::MatchLimit));
    assert_eq!(lab.prove(&script).rows, ["Ada", "Bo"]);
}

#[test]
fn rules_that_undo_each_other_are_stopped_and_the_next_phase_still_runs() {
    let program = "split_conjunction; Loop: filter_into_join, extract_join_filter; prune_scan_columns";
    let script = format!("SET planner.program = '{program}'; {JOIN}");
    let mut lab = Lab::with_samples();
    let summary = lab.trace(&script).unwrap().summary(0);
    let [stop] = summary.stops.as_slice() else { panic!("{:?}", summary.stops) };
    assert!(matches!(stop.cause, StopCause::Cycle { .. }));
    assert!(stop.message.contains("filter_into_join") && stop.message.contains("extract_join_filter"));
    assert_eq!(summary.steps[summary.steps.len() - 2].rule.as_deref(), Some("prune_scan_columns"));
    assert_eq!(lab.rows(&script).unwrap(), ["Ada", "Bo"]);
}

#[test]
fn a_phase_of_all_rules_at_once_ends_with_the_right_rows() {
    let mut names: Vec<_> = planlab_optimizer::all_rules().iter().map(|rule| rule.name).collect();
    names.reverse();
    let script = format!("SET planner.program = '{}'; {JOIN}", names.join(", "));
    assert_eq!(Lab::with_samples().rows(&script).unwrap(), ["Ada", "Bo"]);
}

#[test]
fn a_faulty_program_is_refused_and_the_old_one_stays() {
    let mut lab = Lab::with_samples();
    lab.rows("SET planner.program = 'split_conjunction'").unwrap();
    let error = lab.rows("SET planner.program = 'filters; split_conjuction'").unwrap_err();
    assert!(error.message.contains("phase 2") && error.message.contains("split_conjunction"), "{error}");
    assert_eq!(lab.prove(JOIN).fired, ["split_conjunction", SEARCH]);
}
