//! Moving a limit, or a copy of it, closer to where the rows are made.

use planlab_plan::{Column, Expr, ExprKind, JoinKind, Limit, Op, Plan, Side, SortKey};

use super::MAX_COUNT;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::remedies;
use crate::rules::wording::{listed, tables};

/// How many rows from the start of its order a limit looks at.
pub(super) fn reach(limit: &Limit<Plan>) -> Result<u64, Miss> {
    match limit.fetch.and_then(|fetch| fetch.checked_add(limit.offset)).filter(|rows| *rows <= MAX_COUNT) {
        Some(rows) => Ok(rows),
        None => {
            let why = format!("All rows after OFFSET {} may be wanted.", limit.offset);
            declined(why, "Add a LIMIT, so that only the first rows are wanted.")
        }
    }
}

/// A new limit to the first `rows` of `input`, unless that never has more.
pub(super) fn first_rows(
    input: &Plan,
    order: Vec<SortKey>,
    rows: u64,
    node: &Plan,
    context: &mut Context,
) -> Option<Plan> {
    let limit = Limit { input: input.clone(), order, offset: 0, fetch: Some(rows), top_n: false };
    input.props().max_rows.is_none_or(|most| most > rows).then(|| context.ids.node(limit, node.span()))
}

pub(crate) const PUSH_LIMIT_BELOW_PROJECT: Rule = Rule {
    name: "push_limit_below_project",
    title: "Push limit below project",
    family: Family::Limits,
    summary: "Picks the rows first, and computes the projection for those alone.",
    conditions: &[
        "each sort key is a column of the projection's input, or a cast of one that keeps its order",
    ],
    gain: "The projection runs on a few rows instead of all.",
    example: "SELECT id, upper(name) FROM emp ORDER BY id LIMIT 2",
    counter_example: "SELECT id, -id AS back FROM emp ORDER BY back LIMIT 2",
    apply: push_limit_below_project,
};

fn push_limit_below_project(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Limit(limit) = node.op() else { return NO_MATCH };
    let Op::Project(project) = limit.input.op() else { return NO_MATCH };
    let below = |key: &SortKey| {
        let item = project.items.iter().find(|item| item.column == key.column);
        let source = item.and_then(|item| sorts_like(&item.expr));
        match source.filter(|source| project.input.props().column_set.contains(source)) {
            Some(source) => Ok(SortKey { column: source.clone(), ..key.clone() }),
            None => {
                let why = format!("The rows are ordered by {}, which the projection computes.", key.column);
                declined(why, "Order by a column of the input, not by a computed one.")
            }
        }
    };
    let order = limit.order.iter().map(below).collect::<Result<_, _>>()?;
    let reason = format!(
        "A projection makes one row of each row, and its input can be put in the same order, so {} can be computed afterwards.",
        listed(project.items.iter().map(|item| &item.column))
    );
    let lowered = node.with_op(Limit { input: project.input.clone(), order, ..limit.clone() });
    fired(limit.input.with_input(0, lowered), reason)
}

/// The column that has the same order and the same ties as `expr`.
fn sorts_like(expr: &Expr) -> Option<&Column> {
    match (expr.kind(), expr.args()) {
        (ExprKind::Cast { .. }, [value]) if value.ty().widens_to(expr.ty()) => sorts_like(value),
        _ => expr.as_column(),
    }
}

pub(crate) const PUSH_LIMIT_BELOW_OUTER_JOIN: Rule = Rule {
    name: "push_limit_below_outer_join",
    title: "Push limit below outer join",
    family: Family::Limits,
    summary: "Copies a limit to the side of a left or right join whose rows all come through. The limit above stays.",
    conditions: &[
        "every row of that side gives at least one row, and the side is never padded",
        "the order reads only that side",
        "the copy keeps offset + count rows, and skips none",
    ],
    gain: "Only a few rows are joined.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id\nORDER BY d.id LIMIT 2",
    counter_example: "SELECT d.name, e.name FROM dept d JOIN emp e ON e.dept_id = d.id ORDER BY d.id DESC LIMIT 1",
    apply: push_limit_below_outer_join,
};

fn push_limit_below_outer_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Limit(limit) = node.op() else { return NO_MATCH };
    let Op::Join(join) = limit.input.op() else { return NO_MATCH };
    let kind = join.kind.words();
    let is_right = |key: &SortKey| join.right.props().column_set.contains(&key.column);
    let side_with_order = || if limit.order.first().is_some_and(is_right) { Side::Right } else { Side::Left };
    let side = match join.kind {
        JoinKind::Left | JoinKind::Mark { .. } => Side::Left,
        JoinKind::Right => Side::Right,
        JoinKind::Full => {
            context.guard().refuse(
                Stake::Rows,
                "A row cut off from one side of a full join would leave its matches padded.",
                "Write a left or right join, and order by the side that it keeps.",
            )?;
            side_with_order()
        }
        JoinKind::Single => return NO_MATCH,
        _ => {
            let why = format!("The {kind} drops rows, so the first rows of a side may not be enough.");
            context.guard().refuse(
                Stake::Rows,
                why,
                "Write a left join, which gives at least one row for each left row.",
            )?;
            side_with_order()
        }
    };
    let input = join.input(side);
    if let Some(key) = limit.order.iter().find(|key| !input.props().column_set.contains(&key.column)) {
        let why = format!("The order reads {}, which is known only after the {kind}.", key.column);
        return declined(why, "Order only by columns of the side whose rows the join keeps.");
    }
    let rows = reach(limit)?;
    let limited = first_rows(input, limit.order.clone(), rows, node, context).ok_or(Miss::NoMatch)?;
    let reason = format!(
        "The {kind} makes at least one row of each row of {}, so the first {rows} of those are enough for its own first {rows}.",
        tables(input)
    );
    fired(node.with_input(0, limit.input.with_input(side as usize, limited)), reason)
}

pub(crate) const PUSH_LIMIT_BELOW_UNION: Rule = Rule {
    name: "push_limit_below_union",
    title: "Push limit below union",
    family: Family::Limits,
    summary: "Copies a limit into each input of a UNION ALL. The limit above stays.",
    conditions: &["the union keeps repeated rows", "each copy keeps offset + count rows, and skips none"],
    gain: "Each input hands on only a few rows, and its copy can go on down.",
    example: "SELECT id FROM emp UNION ALL SELECT amt FROM bonus ORDER BY id LIMIT 2 OFFSET 1",
    counter_example: "SET rules.union_to_distinct = off;\nSELECT dept_id FROM emp UNION SELECT amt FROM bonus ORDER BY dept_id LIMIT 2",
    apply: push_limit_below_union,
};

fn push_limit_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Limit(limit) = node.op() else { return NO_MATCH };
    let Op::Union(union) = limit.input.op() else { return NO_MATCH };
    if !union.all {
        let why = format!(
            "The first rows of an input may be repeats of {}, which UNION drops.",
            listed(&union.columns)
        );
        context.guard().refuse(Stake::Rows, why, remedies::UNION_ALL)?;
    }
    let rows = reach(limit)?;
    let mut limited = union.clone();
    for branch in &mut limited.inputs {
        let own = |key: &SortKey| {
            let place = union.columns.iter().position(|column| *column == key.column)?;
            Some(SortKey { column: branch.columns[place].clone(), ..key.clone() })
        };
        let order = limit.order.iter().map(own).collect::<Option<_>>().ok_or(Miss::NoMatch)?;
        if let Some(input) = first_rows(&branch.input, order, rows, node, context) {
            branch.input = input;
        }
    }
    if limited == *union {
        return NO_MATCH;
    }
    let reason =
        format!("A row among the first {rows} of the union is among the first {rows} of its own input.");
    fired(node.with_input(0, limit.input.with_op(limited)), reason)
}
