//! Choosing how a limit with an order runs.

use planlab_plan::{Limit, Op, Plan, comma_separated};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, declined, fired};

pub(crate) const LIMIT_TO_TOP_N: Rule = Rule {
    name: "limit_to_top_n",
    title: "Turn sort + limit into top-N",
    family: Family::Limits,
    summary: "Keeps only the best rows seen so far, instead of sorting all rows and throwing most away.",
    conditions: &["there is an ORDER BY", "there is a LIMIT, and not only an OFFSET"],
    gain: "Memory for N rows instead of all of them, and most rows are dismissed with one comparison.",
    example: "SELECT id, day FROM shop_orders ORDER BY day DESC, id LIMIT 5",
    counter_example: "SELECT name FROM emp ORDER BY id OFFSET 1",
    apply: limit_to_top_n,
};

fn limit_to_top_n(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Limit(limit @ Limit { top_n: false, .. }) = node.op() else { return NO_MATCH };
    if limit.order.is_empty() {
        return NO_MATCH;
    }
    let Some(fetch) = limit.fetch else {
        return declined(
            "Without a LIMIT, all rows after the offset are wanted.",
            "Add a LIMIT, so that only the first rows are wanted.",
        );
    };
    let reason = format!(
        "The result ends at row {} of the order by {}, so a row that has that many before it can be forgotten.",
        limit.offset.saturating_add(fetch),
        comma_separated(&limit.order)
    );
    fired(node.with_op(Limit { top_n: true, ..limit.clone() }), reason)
}
