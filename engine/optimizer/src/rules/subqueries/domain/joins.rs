//! Moving a domain join below a join. The domain goes to a side whose rows are never padded.

use planlab_plan::{Column, Expr, ExprKind, Join, JoinKind, Op, Plan, Side};

use super::Descent;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, fired};
use crate::rules::subqueries::{defined, edit_join, extended};
use crate::rules::wording::tables;

pub(crate) const PUSH_DOMAIN_BELOW_JOIN: Rule = Rule {
    name: "push_domain_below_join",
    title: "Push domain below join",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain to the side of an inner join that reads it, or to both.",
    conditions: &["the left side is a domain", "if both sides get it, only rows of the same run are paired"],
    gain: "One join serves all outer values, and a side that does not read them runs once.",
    example: "SELECT name, (\n  SELECT count(*) FROM bonus b\n  JOIN (SELECT id FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 1) e ON b.emp_id = e.id\n) FROM dept d",
    counter_example: "-- This is a left join. Given to b alone, as for an inner join, the domain would be NULL in the padded rows.\nSELECT name, (\n  SELECT count(*) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id AND b.amt > 10 * d.quota\n) FROM dept d",
    apply: |node, context| {
        let (down, join) = above_join(node, |kind| *kind == JoinKind::Inner)?;
        let side = if down.is_read_by(&join.right) && !down.is_read_by(&join.left) {
            Side::Right
        } else {
            Side::Left
        };
        let why = format!(
            "Each pair has one row of {}, which can carry {} for it.",
            tables(join.input(side)),
            down.named()
        );
        push_to(side, &down, join, why, context)
    },
};

pub(crate) const PUSH_DOMAIN_BELOW_OUTER_JOIN: Rule = Rule {
    name: "push_domain_below_outer_join",
    title: "Push domain below outer join",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain to the kept side of a left or right join, even if only the padded side reads it.",
    conditions: &[
        "the left side is a domain",
        "the domain's columns come from the side that is never padded",
    ],
    gain: "One join serves all outer values.",
    example: "SELECT name, (\n  SELECT count(b.amt) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id AND b.amt > 10 * d.quota\n) FROM dept d",
    counter_example: "-- Only the WHERE above the left join reads the outer row. The join is the same in every run, so it needs no domain.\nSELECT name, (\n  SELECT count(b.amt) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id WHERE e.dept_id = d.id\n) FROM dept d",
    apply: |node, context| {
        let (down, join) = above_join(node, |kind| matches!(kind, JoinKind::Left | JoinKind::Right))?;
        let side = if join.kind == JoinKind::Left { Side::Left } else { Side::Right };
        let why = format!(
            "The {} keeps each row of {} in each run, with a match or without, so that side must carry {}.",
            join.kind.words(),
            tables(join.input(side)),
            down.named()
        );
        push_to(side, &down, join, why, context)
    },
};

pub(crate) const PUSH_DOMAIN_BELOW_SEMI_JOIN: Rule = Rule {
    name: "push_domain_below_semi_join",
    title: "Push domain below semi join",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain to the left side of a semi, anti, mark or single join.",
    conditions: &["the left side is a domain", "a row looks for its matches only in its own run"],
    gain: "A subquery within a subquery runs once, although it reads the outermost row.",
    example: "SELECT name FROM dept d WHERE EXISTS (\n  SELECT 1 FROM emp e\n  WHERE NOT EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id AND b.amt > 10 * d.quota)\n)",
    counter_example: "-- The NOT EXISTS reads e but not d, so its answers are the same in every run, and it needs no domain.\nSELECT name FROM dept d WHERE EXISTS (\n  SELECT 1 FROM emp e\n  WHERE e.dept_id = d.id AND NOT EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id)\n)",
    apply: |node, context| {
        let (down, join) = above_join(node, |kind| *kind == JoinKind::Single || !kind.outputs_right())?;
        let why = format!(
            "The {} answers each row of {} by itself, so that row can carry {}.",
            join.kind.words(),
            tables(&join.left),
            down.named()
        );
        push_to(Side::Left, &down, join, why, context)
    },
};

fn above_join(node: &Plan, applies: fn(&JoinKind) -> bool) -> Result<(Descent<'_>, &Join<Plan>), Miss> {
    let down = Descent::of(node)?;
    match down.below.op() {
        Op::Join(join) if applies(&join.kind) => Ok((down, join)),
        _ => Err(Miss::NoMatch),
    }
}

/// Gives the domain to `side`, and a copy of it to the other side if that reads it.
fn push_to(side: Side, down: &Descent, join: &Join<Plan>, why: String, context: &mut Context) -> Attempt {
    let (pushed, other) = (down.under(side as usize), join.input(side.other()));
    if !down.is_read_by(other) {
        return fired(pushed, format!("{why} The other side ({}) is the same in every run.", tables(other)));
    }
    let twin = down.twin_onto(other, context.ids);
    let on = [down.same_run(&twin.renaming, context.ids), join.on.clone()].concat();
    let replacement = edit_join(&pushed, |join| {
        *join.input_mut(side.other()) = twin.plan;
        join.on = on;
    });
    let reason = format!(
        "{why} The other side ({}) gets a copy of the domain, and only rows of the same run match.",
        tables(other)
    );
    fired(replacement, reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_FULL_JOIN: Rule = Rule {
    name: "push_domain_below_full_join",
    title: "Push domain below full join",
    family: Family::Subqueries,
    summary: "Gives each side of a full join its own copy of the domain, and takes the outer values from the side that is not padded.",
    conditions: &["the left side is a domain", "only rows of the same run are paired"],
    gain: "One join serves all outer values.",
    example: "SELECT name, (\n  SELECT count(*) FROM (SELECT id FROM emp WHERE dept_id = d.id) e\n  FULL JOIN bonus b ON b.emp_id = e.id\n) FROM dept d",
    counter_example: "-- A left join never pads its left side, so the outer values can always be taken from there, without coalesce.\nSELECT name, (\n  SELECT count(b.amt) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id AND b.amt > 10 * d.quota\n) FROM dept d",
    apply: push_domain_below_full_join,
};

fn push_domain_below_full_join(node: &Plan, context: &mut Context) -> Attempt {
    let (down, join) = above_join(node, |kind| *kind == JoinKind::Full)?;
    let [left, right] = [&join.left, &join.right].map(|input| down.twin_onto(input, context.ids));
    let mut on = down.same_run(&right.renaming, context.ids);
    on.extend(join.on.iter().cloned());
    on.iter_mut().for_each(|conjunct| conjunct.expr = left.renaming.expr(&conjunct.expr));
    let from_either = |column: &Column| {
        let either = [&left, &right].map(|twin| Expr::column(&twin.renaming.column(column)));
        defined(column, Expr::new(ExprKind::Coalesce, either.to_vec(), column.ty()))
    };
    let items = down.columns().iter().map(from_either).collect();
    let joined = down.below.with_op(Join::new(JoinKind::Full, left.plan, right.plan, on));
    let reason = format!(
        "A full join keeps the rows of both sides in each run, so both must carry {}. Either may be padded, so coalesce takes it from the other.",
        down.named()
    );
    fired(extended(joined, items, context), reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_SUBQUERY: Rule = Rule {
    name: "push_domain_below_subquery",
    title: "Push domain below subquery",
    family: Family::Subqueries,
    summary: "Moves the dependent join of a domain to the left side of another dependent join, whose subquery then finds all its outer values in one row.",
    conditions: &["the left side is a domain"],
    gain: "The inner subquery is one level less deep, and can get a domain of its own.",
    example: "SELECT name FROM dept d WHERE EXISTS (\n  SELECT 1 FROM emp e\n  WHERE d.quota = (SELECT count(*) FROM bonus b WHERE b.emp_id < e.id AND b.amt > 5 * d.id)\n)",
    counter_example: "-- The inner subquery reads e but not d, so it can be unnested by itself, without the domain of d.\nSELECT name FROM dept d WHERE EXISTS (\n  SELECT 1 FROM emp e WHERE d.quota = (SELECT count(*) FROM bonus b WHERE b.emp_id < e.id)\n)",
    apply: |node, _| {
        let down = Descent::of(node)?;
        let Op::DependentJoin(inner) = down.below.op() else { return NO_MATCH };
        let reason = format!(
            "The subquery on {} runs for each row of {}. Once those rows carry {}, it finds all that it reads in them.",
            tables(&inner.join.right),
            tables(&inner.join.left),
            down.named()
        );
        fired(down.under(0), reason)
    },
};
