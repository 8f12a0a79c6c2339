//! Computing an expression on the other side of a join.

use planlab_plan::{ColumnSet, Expr, Join, NamedExpr, Op, Plan, Project, Side};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::rebuild::{check_movable, check_repeatable, define, item_for};
use crate::rules::wording::{brief, listed, tables};
use crate::rules::{inline, pass_through, remedies};

/// Declines unless the item is the same whether it is computed before or after the join pads `input`.
fn check_padding(
    item: &NamedExpr,
    join: &Join<Plan>,
    side: Side,
    input: &Plan,
    guard: Guard,
) -> Result<(), Miss> {
    if !join.kind.pads(side) {
        return Ok(());
    }
    if !item.expr.is_null_when(&input.props().column_set) {
        let why = format!(
            "The {} pads {} with NULLs, and {} need not be NULL for such a row.",
            join.kind.words(),
            tables(input),
            brief(&item.expr)
        );
        guard.refuse(Stake::Rows, why, remedies::NULL_WHEN_PADDED)?;
    }
    check_movable([&item.expr], guard)
}

/// The join `node`, whose `side` also computes `items`, and of which `needed` is read.
fn computing(
    node: &Plan,
    side: Side,
    items: Vec<NamedExpr>,
    needed: &ColumnSet,
    context: &mut Context,
) -> Plan {
    let input = node.op().inputs()[side as usize].clone();
    let read = node.op().reads().union(needed);
    let items = [pass_through(&input, &read), items].concat();
    node.with_input(side as usize, context.ids.node(Project { input, items }, node.span()))
}

pub(crate) const PUSH_PROJECT_BELOW_JOIN: Rule = Rule {
    name: "push_project_below_join",
    title: "Push expression below join",
    family: Family::Joins,
    summary: "Computes an expression that reads one side of a join before the join.",
    conditions: &[
        "it reads one side only, cannot fail, and is repeatable",
        "if the join pads that side, it is NULL when its columns are",
    ],
    gain: "It is computed once for each row of that side, which pays if the join repeats them.",
    example: "SET rules.push_project_below_join = on;\nSELECT e.name, upper(d.name) FROM emp e JOIN dept d ON e.dept_id = d.id",
    counter_example: "SET rules.push_project_below_join = on;\nSELECT e.name, coalesce(d.name, 'none') FROM emp e LEFT JOIN dept d ON e.dept_id = d.id",
    apply: push_project_below_join,
};

fn push_project_below_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    let Op::Join(join) = project.input.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let (input, mut outcome) = (join.input(side), NO_MATCH);
        for (index, item) in project.items.iter().enumerate() {
            let read = item.expr.columns();
            if item.expr.args().is_empty() || read.is_empty() || !read.is_subset(&input.props().column_set) {
                continue;
            }
            if let Err(why) = check_movable([&item.expr], context.guard())
                .and_then(|()| check_padding(item, join, side, input, context.guard()))
            {
                outcome = Err(why);
                continue;
            }
            let mut items = project.items.clone();
            items[index] = NamedExpr::pass_through(&item.column);
            let upper = node.with_op(Project { input: project.input.clone(), items });
            let lower = computing(&project.input, side, vec![item.clone()], &upper.op().reads(), context);
            let reason = format!(
                "{} reads only {}, and has the same value before the {} as after it.",
                brief(&item.expr),
                tables(input),
                join.kind.words()
            );
            return fired(upper.with_input(0, lower), reason);
        }
        outcome
    })
}

pub(crate) const PUSH_JOIN_KEY_DOWN: Rule = Rule {
    name: "push_join_key_down",
    title: "Compute a join key below the join",
    family: Family::Joins,
    summary: "Moves an expression that a join equates into a projection, so that the join compares columns.",
    conditions: &["the expression is one side of an equality between the inputs", "it cannot fail"],
    gain: "The join's key is a column, which an order or an index could serve.",
    example: "SET rules.push_join_key_down = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id + 1 = d.id",
    counter_example: "SET rules.push_join_key_down = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON 100 / e.sal = d.id",
    apply: push_join_key_down,
};

fn push_join_key_down(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let guard = context.guard();
        let equated = join
            .on
            .iter()
            .filter(|conjunct| guard.considers(conjunct))
            .filter_map(|conjunct| join.equated(&conjunct.expr));
        let mut own = equated.map(|(left, right)| if side == Side::Left { left } else { right });
        let key = own.find(|key| key.as_column().is_none()).ok_or(Miss::NoMatch)?;
        check_movable([key], guard)?;
        let item = item_for(key, join.input(side), "join_key", context.ids);
        let mut op = node.op().clone();
        for expr in op.exprs_mut() {
            *expr = expr.replace(&mut |part| (part == key).then(|| Expr::column(&item.column)));
        }
        let reason = format!(
            "{} reads only {} and cannot fail, so it can be computed for each row before the join.",
            brief(key),
            tables(join.input(side))
        );
        fired(computing(&node.with_op(op), side, vec![item], context.needed, context), reason)
    })
}

pub(crate) const PULL_PROJECT_ABOVE_JOIN: Rule = Rule {
    name: "pull_project_above_join",
    title: "Pull projection above join",
    family: Family::Joins,
    summary: "Computes the expressions of a join's input after the join, and writes them into its condition.",
    conditions: &["they are repeatable", "if the join pads that side, each is NULL when its columns are"],
    gain: "They are computed only for rows that match, and the joins on both sides of them can be reordered together.",
    example: "SET rules.pull_project_above_join = on;\nSELECT e.name, d.loud FROM emp e JOIN (SELECT id, upper(name) AS loud FROM dept) d ON e.dept_id = d.id",
    counter_example: "SET rules.pull_project_above_join = on;\nSELECT e.name, d.found FROM emp e LEFT JOIN (SELECT id, 1 AS found FROM dept) d ON e.dept_id = d.id",
    apply: |node, context| on_either_side(context.guard(), |side| pull_project(node, side, context)),
};

pub(crate) fn pull_project(node: &Plan, side: Side, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    let Op::Project(project) = join.input(side).op() else { return NO_MATCH };
    let computed: Vec<NamedExpr> =
        project.items.iter().filter(|item| !item.is_pass_through()).cloned().collect();
    if computed.is_empty() {
        return NO_MATCH;
    }
    check_repeatable(computed.iter().map(|item| &item.expr), context.guard())?;
    for item in computed.iter().filter(|item| context.needed.contains(&item.column)) {
        check_padding(item, join, side, &project.input, context.guard())?;
    }
    let mut op = node.with_input(side as usize, project.input.clone()).op().clone();
    for expr in op.exprs_mut() {
        *expr = inline(expr, &computed, context.guard())?;
    }
    let reason = format!(
        "The {} hands on the columns of {}, from which {} can be computed just as well afterwards.",
        join.kind.words(),
        tables(&project.input),
        listed(computed.iter().map(|item| &item.column))
    );
    fired(define(node.with_op(op), computed, context), reason)
}
