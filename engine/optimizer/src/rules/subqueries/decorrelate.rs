//! Freeing the right side of a dependent join from the left row, until it can run once.

use planlab_plan::{Conjunct, DependentJoin, Join, JoinKind, NamedExpr, Op, Plan, Project, Risk};

use super::correlation::Lifter;
use super::domain::is_domain_join;
use super::{DRAWS_FOR_EACH_ROW, edit_join};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::{brief, conditions_that, listed, tables};
use crate::rules::{inline, pass_through, remedies};

pub(crate) const REMOVE_DEPENDENCY: Rule = Rule {
    name: "remove_dependency",
    title: "Run the subquery once",
    family: Family::Subqueries,
    summary: "Turns a dependent join into an ordinary join once its right side no longer reads the left row.",
    conditions: &["the right side reads no column of the left side", "under CASE, nothing in it can fail"],
    gain: "The subquery runs once instead of once for each outer row, and a hash table can find the matches.",
    example: "SELECT name FROM emp WHERE sal > (SELECT avg(sal) FROM emp)",
    counter_example: DRAWS_FOR_EACH_ROW,
    apply: remove_dependency,
};

fn remove_dependency(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(dependent) = node.op() else { return NO_MATCH };
    let Join { left, right, .. } = &dependent.join;
    if is_correlated(&dependent.join) {
        let read = listed(left.props().columns_in(&right.props().outer));
        let why = format!("The subquery still reads {read} of the outer row.");
        return declined(why, "Let another rule move the correlated condition into the join first.");
    }
    let on = guarded_conditions(dependent, dependent.join.on.clone(), right, context)?;
    let why = match right.props().volatile {
        true => "SQL runs it only once, even though it calls random()",
        false => "every run of it gives the same rows",
    };
    let reason = format!("The right side ({}) reads nothing of the left row, so {why}.", tables(right));
    fired(node.with_op(Join { on, ..dependent.join.clone() }), reason)
}

pub(super) fn is_correlated(join: &Join<Plan>) -> bool {
    join.right.props().outer.intersects(&join.left.props().column_set)
}

/// The condition of the ordinary join with `right` that replaces a dependent one: its guard, then `on`.
pub(super) fn guarded_conditions(
    dependent: &DependentJoin<Plan>,
    mut on: Vec<Conjunct>,
    right: &Plan,
    context: &mut Context,
) -> Result<Vec<Conjunct>, Miss> {
    let Some(guard) = &dependent.guard else { return Ok(on) };
    let conditions = on.iter().map(|conjunct| &conjunct.expr).chain(dependent.join.kind.test());
    let below = right.nodes().flat_map(|node| node.op().exprs());
    // Under a guard even an overflow counts, and so does a WITH query, which is computed only if it is read.
    let is_unsafe = conditions.chain(below).any(|expr| expr.risk() != Risk::Never)
        || right.nodes().any(|node| matches!(node.op(), Op::WithRef(_)));
    if is_unsafe || right.props().can_fail || guard.is_volatile() || guard.risk() == Risk::BadValue {
        let why = format!("The subquery can fail, so it may run only for rows where {}.", brief(guard));
        context.guard().refuse(Stake::of_risk(guard.is_volatile()), why, remedies::GUARDED)?;
    }
    on.insert(0, context.ids.conjunct(guard.clone()));
    Ok(on)
}

pub(crate) const PULL_UP_CORRELATED_FILTER: Rule = Rule {
    name: "pull_up_correlated_filter",
    title: "Pull up the correlated filter",
    family: Family::Subqueries,
    summary: "Moves the conditions that read the outer row out of the subquery, into the condition of its join.",
    conditions: &[
        "no limit, union, padding or ungrouped aggregate stands above them",
        "nothing else in the subquery reads the outer row",
    ],
    gain: "The subquery no longer depends on the outer row, so it can run once.",
    example: "SELECT name FROM emp e\nWHERE EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id AND b.amt > 15)",
    counter_example: DRAWS_FOR_EACH_ROW,
    apply: pull_up_correlated_filter,
};

fn pull_up_correlated_filter(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, .. }) = node.op() else { return NO_MATCH };
    if !is_correlated(join) {
        return NO_MATCH;
    }
    let lifted = Lifter { outer: &join.left, guard: context.guard(), ids: context.ids }.lift(&join.right)?;
    let reason = format!(
        "{} which rows of the subquery belong to an outer row, and that is just what a join condition does.",
        conditions_that(&lifted.conditions, "decides", "decide")
    );
    let on = [lifted.conditions, join.on.clone()].concat();
    fired(edit_join(node, |join| (join.right, join.on) = (lifted.plan, on)), reason)
}

pub(crate) const PULL_UP_SUBQUERY_PROJECT: Rule = Rule {
    name: "pull_up_subquery_project",
    title: "Pull up the subquery's select list",
    family: Family::Subqueries,
    summary: "Computes the select list of a correlated subquery after the join instead of before it.",
    conditions: &["the subquery always has a row, or each expression is NULL when its inputs are"],
    gain: "What is below the select list, often an aggregate, comes within reach of the other rules.",
    example: "SELECT name FROM emp e\nWHERE sal > (SELECT 2 * sum(b.amt) FROM bonus b WHERE b.emp_id = e.id)",
    counter_example: "SELECT name, (SELECT coalesce(e.sal, d.quota) FROM emp e WHERE e.id = d.id + 2) FROM dept d",
    apply: pull_up_subquery_project,
};

fn pull_up_subquery_project(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard }) = node.op() else { return NO_MATCH };
    let Op::Project(project) = join.right.op() else { return NO_MATCH };
    if !join.kind.outputs_right() || !is_correlated(join) || is_domain_join(node) {
        return NO_MATCH;
    }
    let never_pads = join.kind == JoinKind::Inner
        || (guard.is_none() && join.on.is_empty() && join.right.props().min_rows > 0);
    let below = &project.input.props().column_set;
    if let Some(item) = project.items.iter().find(|item| !never_pads && !item.expr.is_null_when(below)) {
        let why = format!(
            "A subquery without a row must give NULL, but above the join {} would not.",
            brief(&item.expr)
        );
        context.guard().refuse(Stake::Rows, why, remedies::NULL_WHEN_PADDED)?;
    }
    let tolerated = if guard.is_some() { Risk::Never } else { Risk::Overflow };
    if let Some(item) = project.items.iter().find(|item| !never_pads && item.expr.risk() > tolerated) {
        let why =
            format!("{} can fail, and above the join it would also run for padded rows.", brief(&item.expr));
        context.guard().refuse(Stake::Errors, why, remedies::CAN_OVERFLOW)?;
    }
    let mut on = join.on.clone();
    for conjunct in &mut on {
        conjunct.expr = inline(&conjunct.expr, &project.items, context.guard())?;
    }
    let input = edit_join(node, |join| (join.right, join.on) = (project.input.clone(), on));
    if project.items.iter().all(NamedExpr::is_pass_through) {
        let columns = listed(project.items.iter().map(|item| &item.column));
        return fired(
            input,
            format!("The select list only hands on {columns}, which the join can do by itself."),
        );
    }
    let items = [pass_through(&join.left, context.needed), project.items.clone()].concat();
    let why = if never_pads {
        "no row is ever padded with NULLs"
    } else {
        "a row that is padded with NULLs still gives NULL"
    };
    let reason = format!(
        "{} can as well be computed after the join, since {why}.",
        listed(project.items.iter().map(|item| &item.expr))
    );
    fired(join.right.with_op(Project { input, items }), reason)
}
