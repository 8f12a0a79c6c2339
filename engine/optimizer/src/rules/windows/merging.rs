//! Windows that can share one sort.

use planlab_plan::{ColumnSet, Op, Plan, Window};

use super::keys::measures_along_order;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::listed;

pub(crate) const MERGE_WINDOWS: Rule = Rule {
    name: "merge_windows",
    title: "Merge windows",
    family: Family::Windows,
    summary: "Makes one window of two that have the same partition and order. Each function keeps its frame.",
    conditions: &[
        "both have the same partition keys and the same order",
        "the upper one reads no result of the lower one",
    ],
    gain: "The rows are partitioned and sorted once.",
    example: "SELECT name, place, sum(sal) OVER (ORDER BY sal) FROM (\n  SELECT name, sal, rank() OVER (ORDER BY sal) AS place FROM emp\n) t",
    counter_example: "SELECT name, sum(place) OVER (ORDER BY sal) FROM (\n  SELECT name, sal, rank() OVER (ORDER BY sal) AS place FROM emp\n) t",
    apply: merge_windows,
};

fn merge_windows(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Window(upper) = node.op() else { return NO_MATCH };
    let Op::Window(lower) = upper.input.op() else { return NO_MATCH };
    let results = |window: &Window<Plan>| listed(window.calls.iter().map(|(result, _)| result));
    let read = node.op().reads();
    if let Some((result, _)) = lower.calls.iter().find(|(result, _)| read.contains(result)) {
        let why = format!("The upper window reads {result}, which must be complete first.");
        return declined(
            why,
            "Let the upper function read only columns that the lower window gets as input.",
        );
    }
    if ColumnSet::from_iter(&upper.partition) != ColumnSet::from_iter(&lower.partition)
        || upper.order != lower.order
    {
        let why =
            format!("{} and {} need other partitions or another order.", results(lower), results(upper));
        context.guard().refuse(Stake::Rows, why, "Give both the same PARTITION BY and the same ORDER BY.")?;
        // Such a frame may mean nothing along another order.
        if upper.order != lower.order && upper.calls.iter().any(|(_, call)| measures_along_order(call)) {
            return NO_MATCH;
        }
    }
    let reason = format!(
        "The functions behind {} and {} see the same partitions in the same order, and do not read each other.",
        results(lower),
        results(upper)
    );
    let calls = [&lower.calls[..], &upper.calls].concat();
    fired(upper.input.with_op(Window { calls, ..lower.clone() }), reason)
}
