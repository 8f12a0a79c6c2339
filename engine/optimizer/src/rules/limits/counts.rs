//! Limits that are needless, or that add up.

use planlab_plan::{Limit, Op, Plan, comma_separated};

use super::MAX_COUNT;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};

pub(crate) const REMOVE_NEEDLESS_LIMIT: Rule = Rule {
    name: "remove_needless_limit",
    title: "Remove a needless limit",
    family: Family::Limits,
    summary: "Removes a limit whose input cannot have more rows than it keeps.",
    conditions: &["there is no OFFSET", "the bound on the input's rows holds for any data"],
    gain: "One operator fewer, and no sort for it.",
    example: "SELECT max(sal) FROM emp LIMIT 1",
    counter_example: "SELECT * FROM (VALUES (1), (2)) t(n) ORDER BY n LIMIT 5 OFFSET 1",
    apply: remove_needless_limit,
};

fn remove_needless_limit(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Limit(Limit { input, offset, fetch, .. }) = node.op() else { return NO_MATCH };
    if *offset > 0 {
        let why = format!("OFFSET {offset} skips rows, however few there are.");
        context.guard().refuse(Stake::Rows, why, "Leave out the OFFSET.")?;
    }
    let reason = match (fetch, input.props().max_rows) {
        (None, _) => "It neither skips nor cuts off any row.".to_owned(),
        (Some(fetch), Some(most)) if most <= *fetch => {
            format!("The input's row count is at most {most}, so LIMIT {fetch} cuts off nothing.")
        }
        (Some(fetch), _) => {
            let why = format!("The input may have more rows than LIMIT {fetch} keeps.");
            context.guard().refuse(
                Stake::Rows,
                why,
                "Limit an input with few rows on any data, such as a look-up by key or a total.",
            )?;
            format!("LIMIT {fetch} is taken to cut off nothing.")
        }
    };
    fired(input.clone(), reason)
}

pub(crate) const MERGE_LIMITS: Rule = Rule {
    name: "merge_limits",
    title: "Merge limits",
    family: Family::Limits,
    summary: "Makes one limit of two. The offsets add up, and the upper offset comes out of the lower count.",
    conditions: &[
        "the upper limit has no order, or its order is the start of the lower one's",
        "the sum of the offsets fits a BIGINT",
    ],
    gain: "One operator and one sort fewer, and fewer rows are kept.",
    example: "SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 3) t ORDER BY id LIMIT 5 OFFSET 1",
    counter_example: "SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 3) t ORDER BY id DESC LIMIT 1",
    apply: merge_limits,
};

fn merge_limits(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Limit(upper) = node.op() else { return NO_MATCH };
    let Op::Limit(lower) = upper.input.op() else { return NO_MATCH };
    if !lower.order.starts_with(&upper.order) {
        let why = format!(
            "The upper limit orders by {}, which is not how the lower one chose its rows.",
            comma_separated(&upper.order)
        );
        context.guard().refuse(
            Stake::Rows,
            why,
            "Give the outer query the same ORDER BY as the inner one, or none.",
        )?;
    }
    let Some(offset) = lower.offset.checked_add(upper.offset).filter(|sum| *sum <= MAX_COUNT) else {
        let why = format!("The offsets {} and {} add up to more than a BIGINT.", lower.offset, upper.offset);
        return declined(why, "Use smaller offsets.");
    };
    let left_over = lower.fetch.map(|fetch| fetch.saturating_sub(upper.offset));
    let fetch = left_over.into_iter().chain(upper.fetch).min();
    let kept = fetch.map_or_else(|| "the rest".to_owned(), |fetch| fetch.to_string());
    let reason = format!("Both count along the same order, so together they skip {offset} and keep {kept}.");
    fired(node.with_op(Limit { offset, fetch, ..lower.clone() }), reason)
}
