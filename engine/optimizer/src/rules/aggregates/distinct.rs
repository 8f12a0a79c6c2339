//! DISTINCT inside aggregate calls.

use planlab_plan::{Aggregate, AggregateCall, Comparison, Expr, Join, JoinKind, Plan};

use super::stages::Stages;
use super::{Call, as_aggregate, key_columns, same_keys};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::rebuild::{check_copies, check_repeatable, item_for};
use crate::rules::wording::{brief, listed};

pub(crate) const REMOVE_DISTINCT_IN_CALL: Rule = Rule {
    name: "remove_distinct_in_call",
    title: "Remove DISTINCT from a call",
    family: Family::Aggregates,
    summary: "Removes DISTINCT from an aggregate call that repeats cannot change, or that never sees one.",
    conditions: &[
        "the function ignores repeats, or its argument and the group keys include a key of the input",
    ],
    gain: "No set of values is kept for each group.",
    example: "SELECT dept_id, count(DISTINCT id) FROM emp GROUP BY dept_id",
    counter_example: "SELECT dept_id, count(DISTINCT sal) FROM emp GROUP BY dept_id",
    apply: remove_distinct_in_call,
};

fn remove_distinct_in_call(node: &Plan, context: &mut Context) -> Attempt {
    let (aggregate, mut outcome) = (as_aggregate(node)?, NO_MATCH);
    let input = aggregate.input.props();
    for (index, (_, call)) in aggregate.calls.iter().enumerate().filter(|(_, (_, call))| call.distinct) {
        let plain = AggregateCall { distinct: false, ..call.clone() };
        let mut columns = key_columns(&aggregate.keys);
        columns.extend(call.args.iter().filter_map(Expr::as_column));
        let skips_the_repeats = call.skips_nulls()
            && input.is_unique_without_nulls(&call.args.iter().take(1).filter_map(Expr::as_column).collect());
        let reason = if plain.ignores_repeats() {
            format!("{} gives the same result however often a value comes.", brief(&plain))
        } else if input.is_unique_on(&columns) || skips_the_repeats {
            format!(
                "A key of the input ensures that no value of {} comes twice in a group.",
                listed(&call.args)
            )
        } else {
            let why = format!("No key keeps a value of {} from coming twice in a group.", listed(&call.args));
            if let Err(refusal) = context.guard().refuse(
                Stake::Rows,
                why,
                "Take the DISTINCT of a column that is declared PRIMARY KEY or UNIQUE.",
            ) {
                outcome = Err(refusal);
                continue;
            }
            format!("The values of {} are taken to differ.", listed(&call.args))
        };
        let mut simpler = aggregate.clone();
        simpler.calls[index].1 = plain;
        return fired(node.with_op(simpler), reason);
    }
    outcome
}

/// The calls that have DISTINCT and the arguments of the first that has it, and the others.
fn by_first_distinct(aggregate: &Aggregate<Plan>) -> Result<(Vec<Call>, Vec<Call>), Miss> {
    let (_, first) = aggregate.calls.iter().find(|(_, call)| call.distinct).ok_or(Miss::NoMatch)?;
    Ok(aggregate.calls.iter().cloned().partition(|(_, call)| call.distinct && call.args == first.args))
}

pub(crate) const EXPAND_DISTINCT_CALL: Rule = Rule {
    name: "expand_distinct_call",
    title: "Turn DISTINCT in a call into a grouping",
    family: Family::Aggregates,
    summary: "Groups by the keys and the DISTINCT argument first, so that an ordinary call then sees each value once.",
    conditions: &[
        "all DISTINCT calls have the same one argument, and no FILTER or ORDER BY",
        "the other calls are count, sum, min or max",
    ],
    gain: "Two plain groupings, which other rules can move.",
    example: "SET rules.expand_distinct_call = on;\nSELECT dept_id, count(DISTINCT sal), count(*) FROM emp GROUP BY dept_id",
    counter_example: "SET rules.expand_distinct_call = on;\nSELECT count(DISTINCT sal), count(DISTINCT dept_id) FROM emp",
    apply: expand_distinct_call,
};

fn expand_distinct_call(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let (distinct, others) = by_first_distinct(aggregate)?;
    if let Some((_, call)) = distinct.iter().find(|(_, call)| call.exprs().count() > 1) {
        let why = format!("{} reads more of a row than one value.", brief(call));
        return declined(why, "Give the DISTINCT call one argument, and no FILTER or ORDER BY.");
    }
    let value = distinct[0].1.args.first().ok_or(Miss::NoMatch)?;
    check_repeatable([value], context.guard())?;
    let mut stages = Stages::default();
    others.iter().try_for_each(|call| stages.split(call, context))?;
    let mut keys = aggregate.keys.clone();
    let position = keys.iter().position(|key| key.expr == *value).unwrap_or_else(|| {
        keys.push(item_for(value, &aggregate.input, "value", context.ids));
        keys.len() - 1
    });
    let args = vec![Expr::column(&keys[position].column)];
    stages.upper.extend(distinct.iter().map(|(column, call)| {
        (column.clone(), AggregateCall { args: args.clone(), distinct: false, ..call.clone() })
    }));
    let lower = Aggregate { input: aggregate.input.clone(), keys, calls: stages.lower.clone() };
    let lower = context.ids.node(lower, node.span());
    let reason = format!(
        "Grouping by {} too leaves each of its values once in each group, as DISTINCT does.",
        brief(value)
    );
    fired(stages.finish(node, lower, same_keys(&aggregate.keys), context), reason)
}

pub(crate) const SPLIT_DISTINCT_CALLS: Rule = Rule {
    name: "split_distinct_calls",
    title: "Compute DISTINCT calls apart",
    family: Family::Aggregates,
    summary: "Gives the calls with one DISTINCT argument an aggregate of their own, and joins the groups again.",
    conditions: &[
        "the DISTINCT calls have different arguments",
        "copies of the input give the same rows",
        "the join counts NULL keys as equal",
    ],
    gain: "Each aggregate has one DISTINCT argument, which a grouping can replace.",
    example: "SET rules.split_distinct_calls = on;\nSELECT dept_id, count(DISTINCT sal), count(DISTINCT name) FROM emp GROUP BY dept_id",
    counter_example: "SET rules.split_distinct_calls = on;\nSELECT count(DISTINCT sal), count(DISTINCT name) FROM (SELECT * FROM emp WHERE random() < 2) t",
    apply: split_distinct_calls,
};

fn split_distinct_calls(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let (mut moved, calls) = by_first_distinct(aggregate)?;
    if calls.iter().all(|(_, call)| !call.distinct) {
        return NO_MATCH;
    }
    check_copies(node, 2, context)?;
    let reason = format!(
        "Both aggregates make the same groups, so each has one match, if NULL keys count as equal. {} can be computed by the second.",
        listed(moved.iter().map(|(column, _)| column))
    );
    let (twin, renaming) =
        node.with_op(Aggregate { calls: Vec::new(), ..aggregate.clone() }).copy(context.ids);
    moved.iter_mut().flat_map(|(_, call)| call.exprs_mut()).for_each(|expr| *expr = renaming.expr(expr));
    let second = twin.with_op(Aggregate { calls: moved, ..as_aggregate(&twin)?.clone() });
    let on = aggregate.keys.iter().map(|key| {
        let [own, other] = [&key.column, &renaming.column(&key.column)].map(Expr::column);
        context.ids.conjunct(Expr::comparison(Comparison::NotDistinct, own, other))
    });
    let first = node.with_op(Aggregate { calls, ..aggregate.clone() });
    let join = Join::new(JoinKind::Inner, first, second, on.collect());
    fired(context.ids.node(join, node.span()), reason)
}
