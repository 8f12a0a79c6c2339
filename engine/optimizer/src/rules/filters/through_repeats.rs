//! Moving conditions below the operators that repeat each row: series and UNNEST.

use planlab_plan::{Column, Expr, Filter, Op, Plan, Risk};

use super::movement::choose;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::remedies;
use crate::rules::wording::{brief, conditions_that, listed};

pub(crate) const PUSH_FILTER_BELOW_SERIES: Rule = Rule {
    name: "push_filter_below_series",
    title: "Push filter below series",
    family: Family::Filters,
    summary: "Moves a condition that does not read the values of generate_series below it.",
    conditions: &["the condition does not read the series", "it cannot fail on a row whose series is empty"],
    gain: "No series is made for a row that would be thrown away.",
    example: "SELECT name, n FROM dept, generate_series(1, quota) AS s(n) WHERE name = 'Eng'",
    counter_example: "SELECT name, n FROM dept, generate_series(1, quota) AS s(n) WHERE n > 1",
    apply: |node, context| {
        let Op::Filter(filter) = node.op() else { return NO_MATCH };
        let Op::Series(series) = filter.input.op() else { return NO_MATCH };
        push_below(node, filter, &[&series.column], ["series", "series"], context)
    },
};

pub(crate) const PUSH_FILTER_BELOW_UNNEST: Rule = Rule {
    name: "push_filter_below_unnest",
    title: "Push filter below UNNEST",
    family: Family::Filters,
    summary: "Moves a condition that does not read the items of UNNEST below it.",
    conditions: &[
        "the condition reads neither the items nor their position",
        "it cannot fail on a row whose list is empty",
    ],
    gain: "No list is taken apart for a row that would be thrown away.",
    example: "SELECT name, n FROM dept, unnest([id, quota]) AS u(n) WHERE name = 'Eng'",
    counter_example: "SELECT name, n FROM dept, unnest([id, quota]) AS u(n) WHERE n > 1",
    apply: |node, context| {
        let Op::Filter(filter) = node.op() else { return NO_MATCH };
        let Op::Unnest(unnest) = filter.input.op() else { return NO_MATCH };
        push_below(node, filter, &unnest.columns().collect::<Vec<_>>(), ["UNNEST", "list"], context)
    },
};

/// The operator under the filter adds the columns `made`, from the values of its `source`.
fn push_below(
    node: &Plan,
    filter: &Filter<Plan>,
    made: &[&Column],
    [operator, source]: [&str; 2],
    context: &mut Context,
) -> Attempt {
    let chosen = choose(&filter.conjuncts, context.guard(), |condition: &Expr| {
        if let Some(column) = made.iter().find(|column| condition.columns().contains(column)) {
            let why = format!("{} reads {column}, which the {operator} makes.", brief(condition));
            return declined(why, "Test only columns of the rows that are repeated.");
        }
        if condition.risk() == Risk::BadValue {
            let why =
                format!("{} can fail, and would also run on rows whose {source} is empty.", brief(condition));
            context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
        }
        Ok(condition.clone())
    })?;
    let reason = format!(
        "{} not read {}, so either all copies of a row pass or none does.",
        conditions_that(&chosen.chosen, "does", "do"),
        listed(made.iter().copied())
    );
    fired(chosen.sink(node, &filter.input, 0, context), reason)
}
