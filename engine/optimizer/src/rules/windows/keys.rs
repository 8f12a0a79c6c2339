//! Partition and order keys that change no result.

use planlab_plan::{Bound, ColumnSet, FrameUnit, Op, Plan, SortKey, Window, WindowCall, WindowFunction};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::limits::telling_keys;
use crate::rules::wording::listed;

/// Whether SQL allows its frame only with an ORDER BY.
pub(super) fn measures_along_order(call: &WindowCall) -> bool {
    let has_distance = [&call.frame.start, &call.frame.end]
        .iter()
        .any(|bound| matches!(bound, Bound::Preceding(_) | Bound::Following(_)));
    call.frame.unit == FrameUnit::Groups || (call.frame.unit == FrameUnit::Range && has_distance)
}

pub(crate) const SIMPLIFY_WINDOW_KEYS: Rule = Rule {
    name: "simplify_window_keys",
    title: "Drop constant and repeated window keys",
    family: Family::Windows,
    summary: "Removes the partition and order keys that have one value in all rows, or that repeat an earlier key.",
    conditions: &[
        "the key is constant within each partition, or repeats an earlier one",
        "no frame measures distances along it",
    ],
    gain: "Fewer columns to compare, and windows that differed only in those can merge.",
    example: "SELECT name, rank() OVER (PARTITION BY dept_id ORDER BY dept_id, sal) FROM emp",
    counter_example: "SELECT name, count(*) OVER (PARTITION BY sal ORDER BY sal RANGE BETWEEN 1 FOLLOWING AND 9 FOLLOWING) FROM emp",
    apply: simplify_window_keys,
};

fn simplify_window_keys(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Window(window) = node.op() else { return NO_MATCH };
    let ascending = |column| SortKey { column, descending: false, nulls_first: false };
    let partition: Vec<SortKey> = window.partition.iter().cloned().map(ascending).collect();
    let (partition, mut idle) = telling_keys(&window.input, ColumnSet::new(), &partition);
    let (mut order, idle_order) =
        telling_keys(&window.input, window.partition.iter().collect(), &window.order);
    match window.calls.iter().find(|(_, call)| order.is_empty() && measures_along_order(call)) {
        Some((result, _)) if idle.is_empty() => {
            let why = format!("The frame of {result} is measured along {}.", listed(&window.order));
            return declined(why, "Use a ROWS frame, which needs no key to measure along.");
        }
        Some(_) => order.clone_from(&window.order),
        None => idle.extend(idle_order),
    }
    if idle.is_empty() {
        return NO_MATCH;
    }
    let reason = format!(
        "Rows that tie on any earlier keys also agree on {}, so the partitions and the ties stay the same.",
        listed(&idle)
    );
    let partition = partition.into_iter().map(|key| key.column).collect();
    fired(node.with_op(Window { partition, order, ..window.clone() }), reason)
}

pub(crate) const REMOVE_WINDOW_ORDER: Rule = Rule {
    name: "remove_window_order",
    title: "Remove a window's needless order",
    family: Family::Windows,
    summary: "Removes the ORDER BY of a window whose functions all aggregate the whole partition.",
    conditions: &[
        "every frame is the whole partition, which the default frame is not",
        "no function depends on the order of its rows",
    ],
    gain: "The partitions need not be sorted.",
    example: "SELECT name, sum(sal) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM emp",
    counter_example: "SELECT name, sum(sal) OVER (ORDER BY id) FROM emp",
    apply: remove_window_order,
};

fn remove_window_order(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Window(window) = node.op() else { return NO_MATCH };
    if window.order.is_empty() {
        return NO_MATCH;
    }
    let ignores_order = |call: &WindowCall| match &call.function {
        WindowFunction::Aggregate(aggregate) => {
            call.frame.is_whole_partition()
                && !measures_along_order(call)
                && !aggregate.is_arbitrary()
                && aggregate.order.is_empty()
        }
        WindowFunction::Positional { .. } => false,
    };
    let order = listed(&window.order);
    if let Some((result, _)) = window.calls.iter().find(|(_, call)| !ignores_order(call)) {
        let why = format!("The value of {result} depends on the order by {order}.");
        context.guard().refuse(
            Stake::Rows,
            why,
            "Use aggregates over ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING.",
        )?;
        if window.calls.iter().any(|(_, call)| measures_along_order(call)) {
            return NO_MATCH;
        }
    }
    let reason = format!(
        "Each frame is the whole partition, whose aggregate is the same without the order by {order}."
    );
    fired(node.with_op(Window { order: Vec::new(), ..window.clone() }), reason)
}
