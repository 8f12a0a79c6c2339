//! Joins that become unions, or move into them.

use planlab_plan::{
    Comparison, Conjunct, Expr, ExprKind, Join, JoinKind, Op, Plan, Project, Renaming, Side, Union,
};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::rebuild::{
    as_nulls, check_copies, check_movable, check_repeatable, needed_columns, release, twin, union_of,
};
use crate::rules::wording::{brief, tables};
use crate::rules::{pass_through, remedies, with_conjuncts};

pub(crate) const PUSH_JOIN_BELOW_UNION: Rule = Rule {
    name: "push_join_below_union",
    title: "Push join below union",
    family: Family::Joins,
    summary: "Joins each input of a UNION ALL with its own copy of the other side.",
    conditions: &[
        "the union keeps repeated rows",
        "the join treats each row of the union by itself: it keeps no unmatched rows of the other side",
        "copies of the other side give the same rows",
    ],
    gain: "Each input gets a join order of its own, at the price of reading the other side again.",
    example: "SET rules.push_join_below_union = on;\nSELECT d.name, t.n\nFROM (SELECT dept_id AS n FROM emp UNION ALL SELECT emp_id FROM bonus) t JOIN dept d ON d.id = t.n",
    counter_example: "SET rules.push_join_below_union = on;\nSELECT d.name, t.n\nFROM dept d LEFT JOIN (SELECT dept_id AS n FROM emp UNION ALL SELECT emp_id FROM bonus) t ON d.id = t.n",
    apply: push_join_below_union,
};

fn push_join_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let Op::Union(union @ Union { all: true, .. }) = join.input(side).op() else { return NO_MATCH };
        let other = join.input(side.other());
        if join.kind.keeps_unmatched(side.other()) || (side == Side::Right && !join.kind.outputs_right()) {
            let why = format!(
                "The {} asks whether a row of {} has a match in any input, which no single input can tell.",
                join.kind.words(),
                tables(other)
            );
            context.guard().refuse(
                Stake::Rows,
                why,
                "Write an inner join, or put the union on the side whose rows the join keeps.",
            )?;
        }
        check_repeatable(node.op().exprs(), context.guard())?;
        check_copies(other, union.inputs.len() + 1, context)?;
        let mut joins = Vec::new();
        for branch in &union.inputs {
            let (copy, mut renaming) = other.copy(context.ids);
            union
                .columns
                .iter()
                .zip(&branch.columns)
                .for_each(|(old, own)| renaming.insert(old, own.clone()));
            let mut kind = join.kind.clone();
            if let JoinKind::Mark { column, test } = &mut kind {
                renaming.insert(column, twin(column, context.ids));
                (*column, *test) = (renaming.column(column), test.as_ref().map(|test| renaming.expr(test)));
            }
            let on =
                join.on.iter().map(|conjunct| context.ids.conjunct(renaming.expr(&conjunct.expr))).collect();
            let mut own = Join::new(kind, copy.clone(), copy, on);
            *own.input_mut(side) = branch.input.clone();
            joins.push((context.ids.node(own, node.span()), renaming));
        }
        let reason = format!(
            "The {} matches each row of the union with {} by itself, whichever input it comes from.",
            join.kind.words(),
            tables(other)
        );
        fired(union_of(node, needed_columns(node, context), joins, context.ids), reason)
    })
}

pub(crate) const OR_JOIN_TO_UNION: Rule = Rule {
    name: "or_join_to_union",
    title: "Split a join on OR",
    family: Family::Joins,
    summary: "Makes a hash join for each branch of an OR. Each leaves out the pairs that an earlier branch has made.",
    conditions: &[
        "the join is inner, and has no equality outside the OR",
        "every branch has an equality between the sides",
        "copies of both sides give the same rows",
    ],
    gain: "A few hash joins instead of a test of every pair.",
    example: "SET rules.or_join_to_union = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id OR e.id = d.quota",
    counter_example: "SET rules.or_join_to_union = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id OR e.id < d.quota",
    apply: or_join_to_union,
};

fn or_join_to_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    let has_key = |condition: &Expr| condition.and_terms().iter().any(|term| join.equated(term).is_some());
    let is_or_of_keys = |on: &Conjunct| *on.expr.kind() == ExprKind::Or && on.expr.args().iter().any(has_key);
    let index = join
        .on
        .iter()
        .position(|on| is_or_of_keys(on) && context.guard().considers(on))
        .ok_or(Miss::NoMatch)?;
    if join.on.iter().any(|conjunct| has_key(&conjunct.expr)) {
        return NO_MATCH;
    }
    let branches = join.on[index].expr.args();
    if join.kind != JoinKind::Inner {
        let why = format!("The {} must see all of a row's matches in one place.", join.kind.words());
        context.guard().refuse(Stake::Rows, why, remedies::INNER_JOIN)?;
    }
    if let Some(branch) = branches.iter().find(|branch| !has_key(branch)) {
        let why = format!("The branch {} has no equality, so it would still test every pair.", brief(branch));
        context.guard().refuse(
            Stake::Work,
            why,
            "Give every branch of the OR an equality between the two sides.",
        )?;
    }
    check_movable(node.op().exprs(), context.guard())?;
    check_copies(node, branches.len(), context)?;
    let mut joins = Vec::new();
    for (position, branch) in branches.iter().enumerate() {
        // NOT would also drop the pairs for which the earlier branch is NULL.
        let not_true =
            |earlier: &Expr| Expr::comparison(Comparison::Distinct, earlier.clone(), Expr::boolean(true));
        let own = branch.and_terms().iter().cloned().chain(branches[..position].iter().map(not_true));
        let mut on = join.on.clone();
        on.splice(index..=index, own.map(|condition| context.ids.conjunct(condition)));
        joins.push(with_conjuncts(node, on).copy(context.ids));
    }
    let reason = format!(
        "A pair that passes {} has a first branch that is true, and only that branch's join makes it.",
        brief(&join.on[index].expr)
    );
    fired(union_of(node, needed_columns(node, context), joins, context.ids), reason)
}

pub(crate) const FALSE_FULL_JOIN_TO_UNION: Rule = Rule {
    name: "false_full_join_to_union",
    title: "Turn a full join ON FALSE into a union",
    family: Family::Joins,
    summary: "Replaces a full join in which nothing matches with the rows of both sides, each padded with NULLs.",
    conditions: &["the join is a full join", "a condition is the constant FALSE or NULL"],
    gain: "No pair is tested, and neither side is held in memory.",
    example: "SELECT d.name, e.name FROM dept d FULL JOIN emp e ON 1 = 0",
    counter_example: "-- No salary is negative today, but only the data says so. The plan must be right for any rows.\nSELECT d.name, e.name FROM dept d FULL JOIN emp e ON e.sal < 0",
    apply: false_full_join_to_union,
};

fn false_full_join_to_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Full, .. }) = node.op() else { return NO_MATCH };
    let is_never_true =
        |on: &Conjunct| on.expr.as_literal().is_some_and(|value| value.as_bool() != Some(true));
    if !join.on.iter().any(is_never_true) {
        return NO_MATCH;
    }
    let columns = needed_columns(node, context);
    let mut padded = |side: Side| -> (Plan, Renaming) {
        let (input, other) = (join.input(side).clone(), join.input(side.other()).props());
        let items =
            [pass_through(&input, context.needed), as_nulls(other.columns_in(context.needed))].concat();
        release(&context.ids.node(Project { input, items }, node.span()), &columns, context.ids)
    };
    let sides = vec![padded(Side::Left), padded(Side::Right)];
    let reason = format!(
        "No pair matches, so the full join hands on each row of {} and each row of {} once, padded.",
        tables(&join.left),
        tables(&join.right)
    );
    fired(union_of(node, columns, sides, context.ids), reason)
}
