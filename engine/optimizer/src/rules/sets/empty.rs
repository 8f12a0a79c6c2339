//! Inputs that are known to have no rows.

use planlab_plan::{Aggregate, Expr, JoinKind, NamedExpr, Op, Plan, Project, Side, Value, Values};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, declined, fired, on_either_side};
use crate::rules::pass_through;
use crate::rules::wording::{listed, tables};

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
    summary: "Replaces a filter or an inner join whose condition is never true, or a LIMIT 0, with an empty input.",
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
    let constants = node.op().conjuncts().iter().filter_map(|conjunct| conjunct.expr.as_literal());
    let never = constants.into_iter().find(|value| value.as_bool() != Some(true)).map(Value::to_literal);
    let reason = match (node.op(), never) {
        (Op::Limit(limit), _) if limit.fetch == Some(0) => "LIMIT 0 keeps no row".to_owned(),
        (_, None) => return NO_MATCH,
        (op, Some(never)) => match op.any_join().map(|join| &join.kind) {
            None | Some(JoinKind::Inner | JoinKind::Semi) => format!("No row passes the condition {never}"),
            Some(kind) => {
                return declined(format!(
                    "No rows match, but the {} keeps rows that have no match.",
                    kind.words()
                ));
            }
        },
    };
    fired(node.with_op(no_rows(node, context)), format!("{reason}, whatever the input holds."))
}

pub(crate) const PROPAGATE_EMPTY: Rule = Rule {
    name: "propagate_empty",
    title: "Propagate an empty input",
    family: Family::Sets,
    summary: "Replaces an operator that can make no row of an empty input with an empty input.",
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
            return declined("An aggregate without keys gives one row even if no row reaches it.");
        }
        Op::Filter(_) | Op::Project(_) | Op::Aggregate(_) | Op::Limit(_) => {}
        Op::Union(union) if union.inputs.iter().all(|branch| is_empty(&branch.input)) => {}
        op => {
            let Some(join) = op.any_join() else { return NO_MATCH };
            if [Side::Left, Side::Right]
                .into_iter()
                .any(|side| join.kind.keeps_unmatched(side) && !is_empty(join.input(side)))
            {
                return NO_MATCH;
            }
        }
    }
    let reason =
        format!("Each row of this {} needs a row of an input that has none.", node.describe().operator);
    fired(empty.with_op(no_rows(node, context)), reason)
}

pub(crate) const REMOVE_EMPTY_SIDE: Rule = Rule {
    name: "remove_empty_side",
    title: "Remove a join with an empty side",
    family: Family::Sets,
    summary: "Replaces an outer, anti or mark join that has an empty side with its other side, padded as the join would pad it.",
    conditions: &["one side is empty", "the join keeps the other side's rows that have no match"],
    gain: "No join is left to run.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN (SELECT * FROM emp WHERE 1 = 0) e ON e.dept_id = d.id",
    counter_example: "SELECT d.name, e.name FROM dept d JOIN (SELECT * FROM emp WHERE 1 = 0) e ON e.dept_id = d.id",
    apply: remove_empty_side,
};

fn remove_empty_side(node: &Plan, context: &mut Context) -> Attempt {
    let Some(join) = node.op().any_join() else { return NO_MATCH };
    on_either_side(|side| {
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
    summary: "Removes an empty input from a union. If one input is left, a plain UNION still drops its repeated rows.",
    conditions: &["an input is empty", "repeated rows are treated as before"],
    gain: "One input fewer, and often no union at all.",
    example: "SELECT sal FROM emp UNION SELECT amt FROM bonus WHERE 1 = 0",
    counter_example: "SELECT sal FROM emp UNION ALL SELECT count(*) FROM bonus WHERE 1 = 0",
    apply: remove_empty_branch,
};

fn remove_empty_branch(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Union(union) = node.op() else { return NO_MATCH };
    let Some(index) = union.inputs.iter().position(|branch| is_empty(&branch.input)) else { return NO_MATCH };
    let mut rest = union.clone();
    let removed = rest.inputs.remove(index);
    let reason = format!("The input with {} has no rows to add.", listed(&removed.columns));
    let [only] = &rest.inputs[..] else { return fired(node.with_op(rest), reason) };
    let renames = union.columns.iter().zip(&only.columns);
    let items =
        renames.map(|(column, own)| NamedExpr { column: column.clone(), expr: Expr::column(own) }).collect();
    let input = only.input.clone();
    match union.all {
        true => fired(node.with_op(Project { input, items }), reason),
        false => fired(node.with_op(Aggregate { input, keys: items, calls: Vec::new() }), reason),
    }
}
