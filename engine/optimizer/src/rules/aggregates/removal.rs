//! Aggregates that have nothing to combine, or that take over the work of the operator below them.

use planlab_plan::{Aggregate, AggregateCall, AggregateFunction, Expr, NamedExpr, Op, Plan, Project, Value};

use super::stages::combiner;
use super::{Call, as_aggregate, ill_typed, key_columns};
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::rebuild::{check_repeatable, define, named};
use crate::rules::wording::{brief, listed};
use crate::rules::{inline, remedies};

pub(crate) const REMOVE_AGGREGATE_ON_KEY: Rule = Rule {
    name: "remove_aggregate_on_key",
    title: "Remove GROUP BY on a key",
    family: Family::Aggregates,
    summary: "Replaces an aggregate whose groups are single rows with a projection.",
    conditions: &[
        "the group keys include a key of the input that cannot repeat NULL",
        "the calls are count, sum, avg, min or max",
    ],
    gain: "No hash table of all rows.",
    example: "SELECT id, count(sal), sum(sal) FROM emp GROUP BY id",
    counter_example: "SELECT e.id, count(*) FROM emp e JOIN bonus b ON b.emp_id = e.id GROUP BY e.id",
    apply: remove_aggregate_on_key,
};

fn remove_aggregate_on_key(node: &Plan, context: &mut Context) -> Attempt {
    let Aggregate { input, keys, calls } = as_aggregate(node)?;
    let (props, columns) = (input.props(), key_columns(keys));
    if calls.is_empty() || (keys.is_empty() && !props.has_at_most_one_row()) {
        return NO_MATCH;
    }
    let grouped_by = listed(keys.iter().map(|key| &key.column));
    if !props.is_unique_on(&columns) {
        let (why, remedy) = match props.is_unique_without_nulls(&columns) {
            true => (
                format!("Several rows can have a NULL in {grouped_by}, and they make one group."),
                remedies::NOT_NULL,
            ),
            false => (format!("No key keeps two rows from agreeing on {grouped_by}."), remedies::UNIQUE_ROWS),
        };
        context.guard().refuse(Stake::Rows, why, remedy)?;
    }
    if keys.is_empty() && props.min_rows == 0 {
        context.guard().refuse(
            Stake::Rows,
            "The input may be empty, and an aggregate without keys then still gives a row.",
            remedies::GROUP_BY,
        )?;
    }
    let mut items = keys.clone();
    for (column, call) in calls {
        items.push(named(column, of_one_row(call)?));
    }
    let why = if keys.is_empty() {
        "The input has one row".to_owned()
    } else {
        format!("No two rows agree on {grouped_by}")
    };
    let reason = format!(
        "{why}, so each group is one row, from which {} can be computed.",
        listed(calls.iter().map(|(column, _)| column))
    );
    fired(node.with_op(Project { input: input.clone(), items }), reason)
}

pub(crate) fn of_one_row(call: &AggregateCall) -> Result<Expr, Miss> {
    use AggregateFunction::{Avg, Count, Max, Min, Sum};
    let only_if = |condition: Expr, value: Expr| {
        Expr::case(vec![(condition, value)], Expr::literal(call.of_nothing(), call.ty)).map_err(ill_typed)
    };
    let one = Expr::literal(Value::Integer(1), call.ty);
    let value = match (call.function, &call.args[..]) {
        (Count, []) => one,
        (Count, [value]) => only_if(Expr::not_null_test(value.clone()), one)?,
        (Sum | Avg | Min | Max, [value]) => value.clone().coerce(call.ty).map_err(ill_typed)?,
        _ => {
            let why = format!("{} of one row is not simply that row's value.", brief(call));
            return declined(why, "Use only count, sum, avg, min and max.");
        }
    };
    call.filter.clone().map_or(Ok(value.clone()), |filter| only_if(filter, value))
}

pub(crate) const MERGE_AGGREGATES: Rule = Rule {
    name: "merge_aggregates",
    title: "Merge aggregates",
    family: Family::Aggregates,
    summary: "Makes one aggregate of two, when the upper one only combines the groups of the lower one.",
    conditions: &[
        "the upper keys read only lower keys",
        "each upper call is a sum of sums or counts, a min of mins, a max of maxes, or ignores repeats of a lower key",
        "a sum of counts has group keys, since it is NULL for no rows",
    ],
    gain: "One hash table instead of two.",
    example: "SELECT dept_id, sum(n) FROM (SELECT dept_id, sal, count(*) AS n FROM emp GROUP BY dept_id, sal) t\nGROUP BY dept_id",
    counter_example: "SELECT sum(n) FROM (SELECT dept_id, count(*) AS n FROM emp WHERE sal > 500 GROUP BY dept_id) t",
    apply: merge_aggregates,
};

fn merge_aggregates(node: &Plan, context: &mut Context) -> Attempt {
    let upper = as_aggregate(node)?;
    let lower = as_aggregate(&upper.input)?;
    if lower.keys.is_empty() {
        context.guard().refuse(
            Stake::Rows,
            "The lower aggregate has no keys, so it gives a row even if its input has none.",
            "Give the inner query a GROUP BY.",
        )?;
    }
    check_repeatable(node.op().exprs().into_iter().chain(upper.input.op().exprs()), context.guard())?;
    let (mut keys, mut calls, mut casts) = (Vec::new(), Vec::new(), Vec::new());
    for key in &upper.keys {
        keys.push(named(&key.column, over_lower_keys(&key.expr, lower, context.guard())?));
    }
    for (column, call) in &upper.calls {
        let merged = merged_call(call, lower, context.guard())?;
        if merged.ty == column.ty() {
            calls.push((column.clone(), merged));
            continue;
        }
        if upper.keys.is_empty() {
            let why = format!("For no rows, {} is NULL, but {} would be 0.", brief(call), brief(&merged));
            context.guard().refuse(
                Stake::Rows,
                why,
                "Give the outer query a GROUP BY, so that no group is empty.",
            )?;
        }
        let count = context.ids.column("count", merged.to_string(), merged.ty);
        casts.push(named(column, Expr::column(&count).coerce(column.ty()).map_err(ill_typed)?));
        calls.push((count, merged));
    }
    let reason = format!(
        "Each group by {} lies within one group by {}, and the upper calls only combine them.",
        listed(lower.keys.iter().map(|key| &key.column)),
        listed(upper.keys.iter().map(|key| &key.column))
    );
    fired(define(node.with_op(Aggregate { input: lower.input.clone(), keys, calls }), casts, context), reason)
}

/// The expression in terms of the lower aggregate's input.
fn over_lower_keys(expr: &Expr, lower: &Aggregate<Plan>, guard: Guard) -> Result<Expr, Miss> {
    match lower.calls.iter().find(|(column, _)| expr.columns().contains(column)) {
        Some((column, _)) => {
            let why = format!("The upper aggregate needs the finished {column} of each lower group.");
            declined(why, "Take only a sum of sums or counts, a min of mins, or a max of maxes.")
        }
        None => inline(expr, &lower.keys, guard),
    }
}

/// The call on the lower aggregate's input that gives what `call` gives on its groups.
fn merged_call(call: &AggregateCall, lower: &Aggregate<Plan>, guard: Guard) -> Result<AggregateCall, Miss> {
    let is_argument = |(column, _): &&Call| call.exprs().map(Expr::as_column).eq([Some(column)]);
    if let Some((_, part)) = lower.calls.iter().find(is_argument)
        && combiner(part, guard)? == call.function
        && !call.distinct
    {
        return Ok(part.clone());
    }
    let mut merged = call.clone();
    for expr in merged.exprs_mut() {
        *expr = over_lower_keys(expr, lower, guard)?;
    }
    if !call.ignores_repeats() {
        let why = format!("{} takes each lower group once, however many rows it has.", brief(call));
        guard.refuse(Stake::Rows, why, remedies::IGNORES_REPEATS)?;
    }
    Ok(merged)
}

pub(crate) const MERGE_PROJECT_INTO_AGGREGATE: Rule = Rule {
    name: "merge_project_into_aggregate",
    title: "Merge projection into aggregate",
    family: Family::Aggregates,
    summary: "Lets an aggregate read past a projection that only gives columns other names.",
    conditions: &["each item of the projection is a column"],
    gain: "One operator fewer, and the rules that look below an aggregate see what is there.",
    example: "WITH paid AS (SELECT dept_id, sal FROM emp)\nSELECT dept_id, sum(sal) FROM paid GROUP BY dept_id",
    counter_example: "SELECT count(r) - count(DISTINCT r) FROM (SELECT random() AS r FROM emp) t",
    apply: merge_project_into_aggregate,
};

fn merge_project_into_aggregate(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = as_aggregate(node)?.input.op() else { return NO_MATCH };
    if project.items.iter().all(NamedExpr::is_pass_through) {
        return NO_MATCH;
    }
    if let Some(item) = project.items.iter().find(|item| item.expr.as_column().is_none()) {
        let why =
            format!("{} is computed, and the projection does that once for each row.", brief(&item.expr));
        context.guard().refuse(
            Stake::Work,
            why,
            "Select plain columns in the inner query, and compute in the aggregate call.",
        )?;
    }
    let mut op = node.with_input(0, project.input.clone()).op().clone();
    for expr in op.exprs_mut() {
        *expr = inline(expr, &project.items, context.guard())?;
    }
    let reason = format!(
        "The projection only renames columns, so the aggregate can read {} itself.",
        listed(project.items.iter().map(|item| &item.expr))
    );
    fired(node.with_op(op), reason)
}
