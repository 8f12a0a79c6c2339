//! Inputs that are known to have no rows.

use planlab_plan::{
    Aggregate, Expr, JoinKind, NamedExpr, Op, Plan, Project, Recursive, SetKind, SetOperation, Side, Union,
    Value, Values, WithId,
};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::wording::{listed, tables};
use crate::rules::{pass_through, read_from_branch, remedies};

fn is_empty(plan: &Plan) -> bool {
    matches!(plan.op(), Op::Values(values) if values.rows.is_empty())
}

/// No rows, with the columns of `node` that are needed.
fn no_rows(node: &Plan, context: &Context) -> Values {
    Values { columns: node.props().columns_in(context.needed).cloned().collect(), rows: Vec::new() }
}

pub(crate) const FALSE_CONDITION_TO_EMPTY: Rule = Rule {
    name: "false_condition_to_empty",
    title: "Replace a false filter with no rows",
    family: Family::Sets,
    summary: "Replaces a filter or an inner join whose condition is never true, or a limit that keeps no row, with an empty input.",
    conditions: &[
        "a condition is the constant FALSE or NULL",
        "the operator drops the rows that do not pass it",
    ],
    gain: "Nothing below it is read at all.",
    example: "SELECT count(*) FROM emp WHERE 1 = 0",
    counter_example: "SELECT d.name, e.name FROM dept d FULL JOIN emp e ON 1 = 0",
    apply: false_condition_to_empty,
};

fn false_condition_to_empty(node: &Plan, context: &mut Context) -> Attempt {
    let constants = node
        .op()
        .conjuncts()
        .iter()
        .filter(|conjunct| context.guard().considers(conjunct))
        .filter_map(|conjunct| conjunct.expr.as_literal());
    let never = constants.into_iter().find(|value| value.as_bool() != Some(true)).map(Value::to_literal);
    let reason = match (node.op(), never) {
        (Op::Limit(limit), _) if limit.fetch == Some(0) => "LIMIT 0 keeps no row".to_owned(),
        (Op::Limit(limit), _) if limit.offset > 0 && node.props().max_rows == Some(0) => {
            format!("OFFSET {} skips all the rows that there can be", limit.offset)
        }
        (_, None) => return NO_MATCH,
        (op, Some(never)) => match op.any_join().map(|join| &join.kind) {
            None | Some(JoinKind::Inner | JoinKind::Semi) => format!("No row passes the condition {never}"),
            Some(kind) => {
                let why = format!("No rows match, but the {} keeps rows that have no match.", kind.words());
                context.guard().refuse(Stake::Rows, why, remedies::KEEPS_UNMATCHED)?;
                format!("No pair passes the condition {never}")
            }
        },
    };
    fired(node.with_op(no_rows(node, context)), format!("{reason}, whatever the input holds."))
}

pub(crate) const PROPAGATE_EMPTY: Rule = Rule {
    name: "propagate_empty",
    title: "Propagate an empty input",
    family: Family::Sets,
    summary: "Replaces an operator with an empty input if it can make no rows because one of its own inputs is empty.",
    conditions: &[
        "an input is empty",
        "the operator is not an aggregate without keys, or a join that keeps the other side",
    ],
    gain: "Whole branches of the plan disappear.",
    example: "SELECT e.name FROM emp e JOIN (SELECT * FROM dept WHERE 1 = 0) d ON e.dept_id = d.id",
    counter_example: "SELECT count(*) FROM emp WHERE 1 = 0",
    apply: propagate_empty,
};

fn propagate_empty(node: &Plan, context: &mut Context) -> Attempt {
    let Some(empty) = node.op().inputs().into_iter().find(|input| is_empty(input)) else { return NO_MATCH };
    match node.op() {
        Op::Aggregate(aggregate) if aggregate.keys.is_empty() => {
            context.guard().refuse(
                Stake::Rows,
                "An aggregate without keys gives one row even if no row reaches it.",
                remedies::GROUP_BY,
            )?;
        }
        Op::GroupingSets(grouping) if grouping.sets.iter().any(Vec::is_empty) => {
            context.guard().refuse(
                Stake::Rows,
                "The empty grouping set gives one row even if no row reaches it.",
                remedies::EMPTY_SET,
            )?;
        }
        Op::Recursive(recursive) if !is_empty(&recursive.anchor.input) => return NO_MATCH,
        Op::Recursive(Recursive { id, name, step, .. }) if !needs_rows_of(&step.input, *id) => {
            let why = format!("The recursive step of {name} may make rows without reading any.");
            context.guard().refuse(
                Stake::Rows,
                why,
                "Let the step only filter, project or inner-join the rows of the round before.",
            )?;
        }
        Op::Union(union) if union.inputs.iter().any(|branch| !is_empty(&branch.input)) => return NO_MATCH,
        Op::SetOperation(set) if set.kind == SetKind::Except && !is_empty(&set.left.input) => {
            context.guard().refuse(
                Stake::Rows,
                "EXCEPT keeps the left rows that the right side lacks, which here is all of them.",
                "Put the empty input on the left of EXCEPT, or write INTERSECT.",
            )?;
        }
        Op::With(_) | Op::Output(_) => return NO_MATCH,
        op => {
            if let Some(join) = op.any_join()
                && let Some(side) = [Side::Left, Side::Right]
                    .into_iter()
                    .find(|side| join.kind.keeps_unmatched(*side) && !is_empty(join.input(*side)))
            {
                let (kind, kept) = (join.kind.words(), tables(join.input(side)));
                let why = format!("The {kind} keeps rows of {kept} that have no match.");
                context.guard().refuse(Stake::Rows, why, remedies::KEEPS_UNMATCHED)?;
            }
        }
    }
    let reason =
        format!("Each row of this {} needs a row of an input that has none.", node.describe().operator);
    fired(empty.with_op(no_rows(node, context)), reason)
}

/// Whether `plan` certainly has no rows while the WITH query `id` has none.
fn needs_rows_of(plan: &Plan, id: WithId) -> bool {
    match plan.op() {
        Op::WithRef(reference) => reference.id == id,
        Op::Filter(_) | Op::Project(_) => needs_rows_of(plan.op().inputs()[0], id),
        Op::Join(join) => {
            join.kind == JoinKind::Inner && (needs_rows_of(&join.left, id) || needs_rows_of(&join.right, id))
        }
        _ => is_empty(plan),
    }
}

pub(crate) const AGGREGATE_OF_NOTHING: Rule = Rule {
    name: "aggregate_of_nothing",
    title: "Answer an aggregate of no rows",
    family: Family::Sets,
    summary: "Replaces an aggregate without keys over an empty input with its one row: 0 for a count, and NULL for the rest.",
    conditions: &["the input is empty", "the aggregate has no keys"],
    gain: "The row is known while planning, so the operators above can be worked out too.",
    example: "SELECT count(*), sum(sal) FROM emp WHERE 1 = 0",
    counter_example: "SET rules.propagate_empty = off;\nSELECT count(*), sum(sal) FROM emp WHERE 1 = 0 GROUP BY dept_id",
    apply: aggregate_of_nothing,
};

fn aggregate_of_nothing(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Aggregate(Aggregate { input, keys, calls }) = node.op() else { return NO_MATCH };
    if !is_empty(input) {
        return NO_MATCH;
    }
    if !keys.is_empty() {
        let why = format!("Without rows there is no group of {}, and so no row.", listed(keys));
        context.guard().refuse(
            Stake::Rows,
            why,
            "Leave out the GROUP BY: only then is there a row for an empty input.",
        )?;
    }
    let row: Vec<Expr> = calls.iter().map(|(_, call)| Expr::literal(call.of_nothing(), call.ty)).collect();
    let results = calls.iter().zip(&row).map(|((column, _), value)| format!("{column} = {value}"));
    let reason =
        format!("An aggregate without keys gives one row even for an empty input, with {}.", listed(results));
    let row = keys.iter().map(|key| Expr::null(key.column.ty())).chain(row).collect();
    fired(node.with_op(Values { columns: node.props().columns.clone(), rows: vec![row] }), reason)
}

pub(crate) const REMOVE_EMPTY_SIDE: Rule = Rule {
    name: "remove_empty_side",
    title: "Remove a join with an empty side",
    family: Family::Sets,
    summary: "Replaces an outer, anti or mark join that has an empty side with its other side, padded as the join would pad it.",
    conditions: &["one side is empty", "the join keeps the other side's rows that have no match"],
    gain: "No join is left to run.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN (SELECT * FROM emp WHERE 1 = 0) e ON e.dept_id = d.id",
    counter_example: "-- An inner join keeps no unmatched rows, so with one side empty the result is empty, and not the other side.\nSELECT d.name, e.name FROM dept d JOIN (SELECT * FROM emp WHERE 1 = 0) e ON e.dept_id = d.id",
    apply: remove_empty_side,
};

fn remove_empty_side(node: &Plan, context: &mut Context) -> Attempt {
    let Some(join) = node.op().any_join() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let kept = join.input(side);
        if !is_empty(join.input(side.other())) || !join.kind.keeps_unmatched(side) {
            return NO_MATCH;
        }
        let added = context.needed.difference(&kept.props().column_set);
        let is_mark = matches!(join.kind, JoinKind::Mark { .. });
        let padding = node.props().columns_in(&added).map(|column| NamedExpr {
            column: column.clone(),
            expr: if is_mark { Expr::boolean(false) } else { Expr::null(column.ty()) },
        });
        let items = pass_through(kept, context.needed).into_iter().chain(padding).collect();
        let reason = format!(
            "No row of {} can have a match, so the {} hands on each of them once.",
            tables(kept),
            join.kind.words()
        );
        fired(node.with_op(Project { input: kept.clone(), items }), reason)
    })
}

pub(crate) const REMOVE_EMPTY_BRANCH: Rule = Rule {
    name: "remove_empty_branch",
    title: "Remove an empty union input",
    family: Family::Sets,
    summary: "Removes an empty input from a union, or from the right of an EXCEPT. If one input is left, its repeated rows are still dropped unless ALL was asked for.",
    conditions: &["an input is empty", "repeated rows are treated as before"],
    gain: "One input fewer, and often no union at all.",
    example: "SELECT sal FROM emp UNION SELECT amt FROM bonus WHERE 1 = 0",
    counter_example: "-- The second input is not empty: count(*) without GROUP BY gives one row, 0, even for no rows.\nSELECT sal FROM emp UNION ALL SELECT count(*) FROM bonus WHERE 1 = 0",
    apply: remove_empty_branch,
};

fn remove_empty_branch(node: &Plan, _: &mut Context) -> Attempt {
    let all = match node.op() {
        Op::Union(union) => union.all,
        Op::SetOperation(SetOperation { kind: SetKind::Except, right, all, .. })
            if is_empty(&right.input) =>
        {
            *all
        }
        Op::Recursive(Recursive { step, all, .. }) if is_empty(&step.input) => *all,
        _ => return NO_MATCH,
    };
    let mut rest = node.op().branches();
    let Some(removed) = rest.iter().copied().rfind(|branch| is_empty(&branch.input)) else { return NO_MATCH };
    let first = rest[0];
    rest.retain(|branch| !is_empty(&branch.input));
    let verb = if matches!(node.op(), Op::SetOperation(_)) { "remove" } else { "add" };
    let reason = format!("The input that selects {} has no rows to {verb}.", listed(&removed.columns));
    let columns = &node.props().columns;
    if rest.len() > 1 {
        let inputs = rest.into_iter().cloned().collect();
        return fired(node.with_op(Union { inputs, columns: columns.clone(), all }), reason);
    }
    let only = rest.first().copied().unwrap_or(first);
    let (input, items) = (only.input.clone(), read_from_branch(columns, only));
    match all {
        true => fired(node.with_op(Project { input, items }), reason),
        false => fired(node.with_op(Aggregate { input, keys: items, calls: Vec::new() }), reason),
    }
}
