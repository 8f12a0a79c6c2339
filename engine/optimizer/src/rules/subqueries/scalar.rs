//! Subqueries that give one value.

use planlab_plan::{
    Aggregate, Column, DependentJoin, Expr, ExprKind, GroupingSets, Ids, Join, JoinKind, NamedExpr, Op, Plan,
    Side, Value,
};

use super::correlation::Lifter;
use super::decorrelate::{guarded_conditions, is_correlated};
use super::{defined, edit_join, extended, only_when};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::{conditions_that, listed, tables};

pub(crate) const SUBQUERY_TO_GROUPED_JOIN: Rule = Rule {
    name: "subquery_to_grouped_join",
    title: "Group once, then join",
    family: Family::Subqueries,
    summary: "Computes a correlated aggregate for all outer rows at once: it groups by the correlated columns, and left-joins the groups.",
    conditions: &[
        "the subquery is an aggregate without GROUP BY",
        "it is tied to the outer row by equalities alone",
        "an outer row without a group is kept, and its count is 0",
    ],
    gain: "One pass over the inner table instead of one for each outer row.",
    example: "SELECT name FROM dept d\nWHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)",
    counter_example: "SELECT name, (SELECT count(*) FROM emp other WHERE other.sal > e.sal) FROM emp e",
    apply: subquery_to_grouped_join,
};

fn subquery_to_grouped_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(dependent @ DependentJoin { join, guard }) = node.op() else { return NO_MATCH };
    let Op::Aggregate(aggregate) = join.right.op() else { return NO_MATCH };
    if !aggregate.keys.is_empty() || !join.kind.outputs_right() || !join.on.is_empty() || !is_correlated(join)
    {
        return NO_MATCH;
    }
    let grouped = Lifter { outer: &join.left, guard: context.guard(), ids: context.ids }
        .group_by_correlation(&join.right, aggregate)?;
    let mut reason = format!(
        "{} one group of {} for each outer row. The left join keeps outer rows that have no group",
        conditions_that(&grouped.conditions, "picks", "pick"),
        tables(&join.right)
    );
    let on = guarded_conditions(dependent, grouped.conditions, &grouped.plan, context)?;
    let (groups, mut repairs) = repair_counts(&grouped.plan, context.ids);
    let joined = node.with_op(Join::new(JoinKind::Left, join.left.clone(), groups, on));
    if repairs.is_empty() {
        return fired(joined, reason + ", and gives them NULL, as the aggregate of no rows would.");
    }
    reason += &format!(
        ". A count of no rows is 0 and not NULL, so coalesce repairs {}.",
        listed(repairs.iter().map(|item| &item.column))
    );
    if let Some(guard) = guard {
        repairs.iter_mut().for_each(|item| item.expr = only_when(guard.clone(), item.expr.clone()));
    }
    fired(extended(joined, repairs, context), reason)
}

/// Gives a new column to each result of a grouping that is not NULL for no rows, such as a count.
/// The items define its old column again, also for a row that a left join has padded.
pub(super) fn repair_counts(grouping: &Plan, ids: &mut Ids) -> (Plan, Vec<NamedExpr>) {
    let mut repairs = Vec::new();
    let mut repair = |column: &mut Column, of_nothing: Value| {
        if !of_nothing.is_null() {
            let (name, ty) = (format!("group_{}", column.name()), column.ty());
            let per_group = ids.column(&name, &name, ty);
            let either = vec![Expr::column(&per_group), Expr::literal(of_nothing, ty)];
            repairs.push(defined(column, Expr::new(ExprKind::Coalesce, either, ty)));
            *column = per_group;
        }
    };
    let mut op = grouping.op().clone();
    if let Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) = &mut op {
        calls.iter_mut().for_each(|(column, call)| repair(column, call.of_nothing()));
    }
    if let Op::GroupingSets(GroupingSets { masks, .. }) = &mut op {
        for mask in masks {
            let of_total = Value::Integer(mask.value_in(&[]).into());
            repair(&mut mask.column, of_total);
        }
    }
    (grouping.with_op(op), repairs)
}

pub(crate) const SINGLE_JOIN_TO_PLAIN: Rule = Rule {
    name: "single_join_to_plain",
    title: "Drop the one-row check",
    family: Family::Subqueries,
    summary: "Turns the single join of a scalar subquery into a left join if it cannot have two rows, and into a product if it always has one.",
    conditions: &["the subquery has at most one row for each outer row, by a key or an aggregate"],
    gain: "The rules for ordinary joins now apply, and the join can be reordered.",
    example: "SELECT name, (SELECT d.name FROM dept d WHERE d.id = e.dept_id) FROM emp e",
    counter_example: "SELECT name, (SELECT b.amt FROM bonus b WHERE b.emp_id = e.id AND b.amt > 15) FROM emp e",
    apply: single_join_to_plain,
};

fn single_join_to_plain(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Single, .. }) = node.op() else { return NO_MATCH };
    let subquery = tables(&join.right);
    let (kind, reason) = if join.on.is_empty() && join.right.props().has_exactly_one_row() {
        (
            JoinKind::Inner,
            format!(
                "The subquery on {subquery} always has exactly one row, so nothing is padded and nothing can fail."
            ),
        )
    } else if join.matches_at_most_one(Side::Right) {
        (
            JoinKind::Left,
            format!(
                "No outer row can match two rows of {subquery}, so the check for a second row can never fail."
            ),
        )
    } else {
        let why =
            format!("No key shows that {subquery} has at most one match, and a second one must be an error.");
        context.guard().refuse(
            Stake::Rows,
            why,
            "Equate a key of the table in the subquery, or use an aggregate such as max.",
        )?;
        (JoinKind::Left, format!("The subquery on {subquery} is taken to have at most one match."))
    };
    fired(edit_join(node, |join| join.kind = kind), reason)
}
