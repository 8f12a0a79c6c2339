//! Aggregate calls that have a simpler form.

use std::collections::HashMap;

use planlab_plan::{
    Aggregate, AggregateCall, AggregateFunction, Expr, ExprKind, Function, GroupingSets, Op, Plan, Risk,
    Type, Value,
};

use super::{Call, as_aggregate, ill_typed};
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::rebuild::{check_repeatable, define, named};
use crate::rules::remedies;
use crate::rules::wording::brief;

/// The digits of an exact number, up to which ten billion of them still have a sum of 38 digits.
const SUMMABLE_DIGITS: u8 = 28;

/// The calls of an aggregate or of grouping sets, and their input.
fn calls_of(node: &Plan) -> Result<(&[Call], &Plan), Miss> {
    match node.op() {
        Op::Aggregate(Aggregate { calls, input, .. })
        | Op::GroupingSets(GroupingSets { calls, input, .. }) => Ok((calls, input)),
        _ => Err(Miss::NoMatch),
    }
}

/// The same node, with other calls in place of the one at `index`.
fn replace_call(node: &Plan, index: usize, others: impl IntoIterator<Item = Call>) -> Plan {
    let mut op = node.op().clone();
    if let Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) = &mut op {
        calls.splice(index..=index, others);
    }
    node.with_op(op)
}

/// Tries each call with its position, until the rule fires.
fn on_any_call<'a>(
    calls: &'a [Call],
    guard: Guard,
    mut attempt: impl FnMut(usize, &'a Call) -> Attempt,
) -> Attempt {
    let mut miss = Miss::NoMatch;
    for (index, call) in calls.iter().enumerate() {
        match guard.attempt(|| attempt(index, call)) {
            Err(why) => miss = miss.or(why),
            firing => return firing,
        }
    }
    Err(miss)
}

pub(crate) const COUNT_NOT_NULL_TO_COUNT_ROWS: Rule = Rule {
    name: "count_not_null_to_count_rows",
    title: "Turn count(x) into count(*)",
    family: Family::Aggregates,
    summary: "Counts rows instead of the values of an expression that is never NULL.",
    conditions: &["the argument is never NULL, and cannot fail", "the call has no DISTINCT"],
    gain: "The column need not be read.",
    example: "SELECT count(name) FROM emp",
    counter_example: "SELECT d.name, count(e.id) FROM dept d LEFT JOIN emp e ON e.dept_id = d.id GROUP BY d.name",
    apply: count_not_null_to_count_rows,
};

fn count_not_null_to_count_rows(node: &Plan, context: &mut Context) -> Attempt {
    let (calls, input) = calls_of(node)?;
    on_any_call(calls, context.guard(), |index, (column, call)| {
        let (AggregateFunction::Count, [value], false) = (call.function, &call.args[..], call.distinct)
        else {
            return NO_MATCH;
        };
        if !value.is_never_null(&input.props().not_null) {
            let why = format!("{} can be NULL, and count skips those rows.", brief(value));
            context.guard().refuse(Stake::Rows, why, remedies::NOT_NULL)?;
        }
        if value.risk() == Risk::BadValue {
            let why = format!("{} can fail, and the error would be lost.", brief(value));
            context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
        }
        let rows = AggregateCall { filter: call.filter.clone(), ..AggregateCall::count_rows() };
        let reason =
            format!("{} is never NULL in the rows that arrive here, so each of them counts.", brief(value));
        fired(replace_call(node, index, [(column.clone(), rows)]), reason)
    })
}

pub(crate) const SHARE_AGGREGATE_CALLS: Rule = Rule {
    name: "share_aggregate_calls",
    title: "Share equal aggregate calls",
    family: Family::Aggregates,
    summary: "Computes an aggregate call only once where other rules have turned two calls into the same one.",
    conditions: &["two calls are the same", "they are repeatable"],
    gain: "One state fewer for each group.",
    example: "SELECT count(*), count(id) FROM emp",
    counter_example: "SELECT max(random() * (1 + 1)) < 9, max(random() * 2) < 9 FROM emp",
    apply: share_aggregate_calls,
};

fn share_aggregate_calls(node: &Plan, context: &mut Context) -> Attempt {
    let (calls, _) = calls_of(node)?;
    let mut seen = HashMap::new();
    on_any_call(calls, context.guard(), |index, (column, call)| {
        let first = seen.insert(call, column).ok_or(Miss::NoMatch)?;
        check_repeatable(call.exprs(), context.guard())?;
        let reason = format!("{first} and {column} are both {} over the same rows.", brief(call));
        fired(
            define(replace_call(node, index, []), vec![named(column, Expr::column(first))], context),
            reason,
        )
    })
}

pub(crate) const EXTREME_OF_GROUP_KEY: Rule = Rule {
    name: "extreme_of_group_key",
    title: "Replace min or max of a group key",
    family: Family::Aggregates,
    summary: "Replaces the min or max of a group key with that key.",
    conditions: &["the argument is a key of a plain GROUP BY", "the call has no FILTER"],
    gain: "One state fewer for each group.",
    example: "SELECT max(dept_id), count(*) FROM emp GROUP BY dept_id",
    counter_example: "SELECT max(dept_id) FILTER (WHERE sal > 50) FROM emp GROUP BY dept_id",
    apply: extreme_of_group_key,
};

fn extreme_of_group_key(node: &Plan, context: &mut Context) -> Attempt {
    let Aggregate { keys, calls, .. } = as_aggregate(node)?;
    on_any_call(calls, context.guard(), |index, (column, call)| {
        let (AggregateFunction::Min | AggregateFunction::Max, [value]) = (call.function, &call.args[..])
        else {
            return NO_MATCH;
        };
        let key = keys.iter().find(|key| key.expr == *value).ok_or(Miss::NoMatch)?;
        check_repeatable([value], context.guard())?;
        if let Some(filter) = &call.filter {
            let why = format!(
                "The value of {column} is NULL for a group in which no row passes {}.",
                brief(filter)
            );
            context.guard().refuse(Stake::Rows, why, "Leave out the FILTER.")?;
        }
        let reason = format!("All rows of a group have the same {}, so that is {column} too.", key.column);
        fired(
            define(replace_call(node, index, []), vec![named(column, Expr::column(&key.column))], context),
            reason,
        )
    })
}

pub(crate) const CALL_FILTER_TO_WHERE: Rule = Rule {
    name: "call_filter_to_where",
    title: "Turn FILTER into WHERE",
    family: Family::Aggregates,
    summary: "Filters the input of an aggregate whose calls all have the same FILTER.",
    conditions: &["every call has the same repeatable FILTER", "there are no group keys"],
    gain: "The condition is tested once, and can move down to the scan.",
    example: "SELECT count(*) FILTER (WHERE sal > 50), sum(sal) FILTER (WHERE sal > 50) FROM emp",
    counter_example: "SELECT dept_id, count(*) FILTER (WHERE sal > 50) FROM emp GROUP BY dept_id",
    apply: call_filter_to_where,
};

fn call_filter_to_where(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let filter = aggregate.calls.first().and_then(|(_, call)| call.filter.as_ref()).ok_or(Miss::NoMatch)?;
    if let Some((column, _)) = aggregate.calls.iter().find(|(_, call)| call.filter.as_ref() != Some(filter)) {
        let why = format!("{column} needs rows that do not pass {}.", brief(filter));
        context.guard().refuse(Stake::Rows, why, "Give every call the same FILTER.")?;
    }
    if !aggregate.keys.is_empty() {
        let why = format!("A group in which no row passes {} must still come out.", brief(filter));
        context.guard().refuse(
            Stake::Rows,
            why,
            "Leave out the GROUP BY, or write WHERE if such groups may go.",
        )?;
    }
    check_repeatable([filter], context.guard())?;
    let mut plain = aggregate.clone();
    plain.calls.iter_mut().for_each(|(_, call)| call.filter = None);
    let condition = context.ids.conjunct(filter.clone());
    plain.input = context.filter(plain.input, vec![condition]);
    let reason = format!(
        "No call reads a row that does not pass {}, and the one group exists without rows too.",
        brief(filter)
    );
    fired(node.with_op(plain), reason)
}

pub(crate) const CASE_TO_CALL_FILTER: Rule = Rule {
    name: "case_to_call_filter",
    title: "Turn CASE in a call into FILTER",
    family: Family::Aggregates,
    summary: "Turns sum(CASE WHEN c THEN x END) into sum(x) FILTER (WHERE c), and likewise for other functions.",
    conditions: &["the CASE has one branch, and is NULL otherwise", "the function skips NULLs"],
    gain: "The call sees only the rows that count, which pays if they are few.",
    example: "SET rules.case_to_call_filter = on;\nSELECT dept_id, sum(CASE WHEN sal > 50 THEN sal END) FROM emp GROUP BY dept_id",
    counter_example: "SET rules.case_to_call_filter = on;\nSELECT dept_id, sum(CASE WHEN sal > 50 THEN sal ELSE 0 END) FROM emp GROUP BY dept_id",
    apply: case_to_call_filter,
};

fn case_to_call_filter(node: &Plan, context: &mut Context) -> Attempt {
    on_any_call(calls_of(node)?.0, context.guard(), |index, (column, call)| {
        let [argument] = &call.args[..] else { return NO_MATCH };
        let (ExprKind::Case, [condition, value, otherwise]) = (argument.kind(), argument.args()) else {
            return NO_MATCH;
        };
        let name = call.function.name();
        if !otherwise.as_literal().is_some_and(Value::is_null) {
            let why = format!(
                "ELSE {} is a value that {name} takes in, and FILTER would leave it out.",
                brief(otherwise)
            );
            context.guard().refuse(Stake::Rows, why, "Leave out the ELSE, or write ELSE NULL.")?;
        }
        if !call.skips_nulls() || !call.order.is_empty() {
            let why = format!("{} takes notice of the rows where its argument is NULL.", brief(call));
            context.guard().refuse(
                Stake::Rows,
                why,
                "Use a function that skips NULLs, such as sum, without an ORDER BY in the call.",
            )?;
        }
        // An earlier FILTER that is NULL must keep the condition from running, which AND would not.
        let filter = match &call.filter {
            Some(earlier) => Expr::case(vec![(earlier.clone(), condition.clone())], Expr::boolean(false))
                .map_err(ill_typed)?,
            None => condition.clone(),
        };
        let filtered = AggregateCall { args: vec![value.clone()], filter: Some(filter), ..call.clone() };
        let reason = format!("The CASE is NULL unless {} is true, and {name} skips NULLs.", brief(condition));
        fired(replace_call(node, index, [(column.clone(), filtered)]), reason)
    })
}

pub(crate) const AVG_TO_SUM_AND_COUNT: Rule = Rule {
    name: "avg_to_sum_and_count",
    title: "Turn avg into sum and count",
    family: Family::Aggregates,
    summary: "Computes avg(x) as sum(x) / count(x), dividing as DOUBLE.",
    conditions: &[
        "the argument is repeatable, and its sum cannot overflow",
        "the count skips the same NULLs as the sum",
    ],
    gain: "Sums and counts can be computed in parts, and so before a join or a union.",
    example: "SET rules.avg_to_sum_and_count = on;\nSELECT dept_id, avg(sal) FROM emp GROUP BY dept_id",
    counter_example: "SET rules.avg_to_sum_and_count = on;\nSELECT avg(CAST(sal AS DECIMAL(38, 0))) FROM emp",
    apply: avg_to_sum_and_count,
};

fn avg_to_sum_and_count(node: &Plan, context: &mut Context) -> Attempt {
    on_any_call(calls_of(node)?.0, context.guard(), |index, (column, call)| {
        let (AggregateFunction::Avg, [value], Type::Double) = (call.function, &call.args[..], call.ty) else {
            return NO_MATCH;
        };
        check_repeatable(call.exprs(), context.guard())?;
        if value.ty().whole_digits().is_some_and(|whole| whole + value.ty().scale() > SUMMABLE_DIGITS) {
            let why = format!(
                "{} is {}, so its sum can overflow where its average does not.",
                brief(value),
                value.ty()
            );
            context.guard().refuse(Stake::Errors, why, "Use a type of at most 28 digits.")?;
        }
        let mut parts = Vec::new();
        for function in [AggregateFunction::Sum, AggregateFunction::Count] {
            let part = AggregateCall::new(function, call.args.clone(), call.distinct).map_err(ill_typed)?;
            let part = AggregateCall { filter: call.filter.clone(), ..part };
            parts.push((context.ids.column(function.name(), part.to_string(), part.ty), part));
        }
        let doubles = parts
            .iter()
            .map(|(part, _)| Expr::cast(Expr::column(part), Type::Double))
            .collect::<Result<_, _>>();
        let quotient =
            doubles.and_then(|doubles| Expr::call(Function::Divide, doubles)).map_err(ill_typed)?;
        let reason = format!(
            "{column} is the sum of the values of {} over their count. Without values the sum is NULL, and so is the quotient.",
            brief(value)
        );
        fired(define(replace_call(node, index, parts), vec![named(column, quotient)], context), reason)
    })
}
