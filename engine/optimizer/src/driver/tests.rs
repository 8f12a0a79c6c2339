//! The driver on chains of limits, with rules that only count.

use planlab_plan::{Limit, Op, Values};

use super::*;
use crate::rule::{Attempt, Context, NO_MATCH, declined, fired};

const fn rule(name: &'static str, apply: fn(&Plan, &mut Context) -> Attempt) -> Rule {
    let family = crate::Family::Limits;
    Rule {
        name,
        title: "",
        family,
        summary: "",
        conditions: &[],
        gain: "",
        example: "",
        counter_example: "",
        apply,
    }
}

fn offset_of(node: &Plan) -> Option<u64> {
    if let Op::Limit(limit) = node.op() { Some(limit.offset) } else { None }
}

fn set_offset(node: &Plan, next: impl FnOnce(u64) -> Option<u64>) -> Attempt {
    let Op::Limit(limit) = node.op() else { return NO_MATCH };
    let Some(offset) = next(limit.offset) else { return declined("It is done.", "Start again.") };
    fired(node.with_op(Limit { offset, ..limit.clone() }), "For the test.")
}

static FLIP: Rule = rule("flip", |node, _| set_offset(node, |offset| Some(offset ^ 1)));
static COUNT: Rule = rule("count", |node, _| set_offset(node, |offset| Some(offset + 1)));
static STACK: Rule =
    rule("stack", |node, context| fired(limit(node.clone(), 0, context.ids), "For the test."));
/// Fires once on each node whose offset is 1. One whose offset is 2 waits for the node two below it.
static CLEAR: Rule = rule("clear", |node, _| {
    let is_released = node.nodes().nth(2).and_then(offset_of) == Some(0);
    set_offset(node, |offset| (offset == 1 || (offset == 2 && is_released)).then_some(0))
});

fn limit(input: Plan, offset: u64, ids: &mut Ids) -> Plan {
    ids.node(Limit { input, order: Vec::new(), offset, fetch: None, top_n: false }, None)
}

/// `offsets` are those of the chain from its top.
fn trace(rule: &'static Rule, offsets: &[u64], order: MatchOrder, match_limit: Option<u64>) -> Trace {
    let mut ids = Ids::new();
    let leaf = ids.node(Values { columns: Vec::new(), rows: Vec::new() }, None);
    let plan = offsets.iter().rfold(leaf, |input, &offset| limit(input, offset, &mut ids));
    let mut program = Program::parse("Test: merge_filters").unwrap();
    program.add_rule(rule);
    optimize(
        plan,
        ids,
        &Settings {
            program: &program,
            enabled: &|_| true,
            order,
            limit: match_limit,
            estimator: &crate::Estimator::default(),
        },
    )
}

#[test]
fn each_match_order_visits_the_nodes_in_its_own_way() {
    let offsets = [2, 9, 1, 2, 9, 1, 1];
    let fired = MatchOrder::ALL.map(|order| {
        let trace = trace(&CLEAR, &offsets, order, None);
        let level = |step: &Step| offsets.len() + 1 - step.matched.as_ref().unwrap().depth();
        trace.steps[1..].iter().map(level).collect::<Vec<_>>()
    });
    assert_eq!(fired, [[2, 0, 5, 3, 6], [6, 5, 3, 2, 0], [2, 5, 6, 3, 0], [2, 5, 6, 0, 3]]);
}

#[test]
fn a_match_limit_ends_a_phase_and_is_reported_only_if_it_held_a_rule_back() {
    let cut = trace(&CLEAR, &[1, 1, 1], MatchOrder::TopDown, Some(2));
    assert_eq!((cut.steps.len(), cut.stops[0].cause), (3, Cause::MatchLimit));
    assert!(trace(&CLEAR, &[1, 1, 1], MatchOrder::TopDown, Some(3)).stops.is_empty());
}

#[test]
fn a_loop_is_stopped_once_its_cycle_is_in_the_trace() {
    let trace = trace(&FLIP, &[0], MatchOrder::TopDown, None);
    assert_eq!((trace.stops[0].step, trace.stops[0].cause), (2, Cause::Cycle { back_to: 0 }));
    assert_eq!(trace.steps[2].plan, trace.steps[0].plan);
    assert!(trace.stops[0].message.ends_with("step 2 has the same plan as step 0, after flip, flip."));
}

#[test]
fn a_rule_that_never_ends_meets_a_budget() {
    let counted = trace(&COUNT, &[0], MatchOrder::TopDown, None);
    assert_eq!((counted.steps.len(), counted.stops[0].cause), (MAX_STEPS + 1, Cause::Budget));
    let stacked = trace(&STACK, &[0], MatchOrder::TopDown, None);
    assert_eq!((stacked.last_plan().depth(), stacked.stops[0].cause), (MAX_DEPTH, Cause::Budget));
}

#[test]
fn a_decline_is_recorded_once_at_the_step_where_it_happened() {
    let trace = trace(&CLEAR, &[9, 1, 1], MatchOrder::TopDown, None);
    assert_eq!(trace.steps.iter().map(|step| step.declined.len()).collect::<Vec<_>>(), [1, 1, 1]);
    assert_eq!(trace.declined.len(), 3);
}

#[test]
fn a_later_phase_asks_again_only_where_an_answer_can_have_changed() {
    thread_local!(static ASKED: std::cell::Cell<usize> = 0.into());
    static ALONE: Rule = rule("alone", |_, _| {
        ASKED.set(ASKED.get() + 1);
        NO_MATCH
    });
    static NOSY: Rule = rule("nosy", |node, context| {
        context.around.parent();
        (ALONE.apply)(node, context)
    });
    let asked = [&ALONE, &NOSY].map(|rule| {
        let mut ids = Ids::new();
        let plan = ids.node(Values { columns: Vec::new(), rows: Vec::new() }, None);
        let mut program = Program::parse("merge_filters; merge_filters; merge_filters").unwrap();
        program.add_rule(rule);
        let order = MatchOrder::TopDown;
        optimize(
            plan,
            ids,
            &Settings {
                program: &program,
                enabled: &|_| true,
                order,
                limit: None,
                estimator: &crate::Estimator::default(),
            },
        );
        ASKED.take()
    });
    // The last plan's declines are looked for once more.
    assert_eq!(asked, [1 + 1, 3 + 1]);
}
