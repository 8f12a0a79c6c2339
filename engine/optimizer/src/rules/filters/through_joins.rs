//! Moving conditions into and below joins. What is legal depends on which rows a join keeps and pads.

use planlab_plan::{ColumnSet, Expr, Filter, Join, JoinKind, Op, Plan, Risk, Side};

use super::movement::{Move, choose};
use crate::rule::{
    Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired, on_either_side,
};
use crate::rules::wording::{brief, conditions_that, listed, tables};
use crate::rules::{columns_read, remedies, with_conjuncts};

pub(crate) const FILTER_INTO_JOIN: Rule = Rule {
    name: "filter_into_join",
    title: "Turn filter into join condition",
    family: Family::Filters,
    summary: "Makes a join of a product and the filter above it, or adds the filter to an inner join's condition.",
    conditions: &["the join is a product or an inner join", "the condition reads both sides"],
    gain: "Pairs that do not match are never made. With an equality, a hash table finds those that do.",
    example: "SELECT e.name, d.name FROM emp e, dept d WHERE e.dept_id = d.id",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id\nWHERE coalesce(e.sal, 0) <= d.quota",
    apply: filter_into_join,
};

fn filter_into_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(filter) = node.op() else { return NO_MATCH };
    let Op::Join(join) = filter.input.op() else { return NO_MATCH };
    let chosen = choose(&filter.conjuncts, context.guard(), |condition| match join.kind {
        _ if !reads(condition, join, Side::Left) || !reads(condition, join, Side::Right) => {
            Err(Miss::NoMatch)
        }
        JoinKind::Inner => Ok(condition.clone()),
        _ => {
            let why = format!(
                "As part of ON, {} would no longer remove rows: the {} would pad them with NULLs instead.",
                brief(condition),
                join.kind.words()
            );
            context.guard().refuse(Stake::Rows, why, remedies::REJECT_PADDING)?;
            Ok(condition.clone())
        }
    })?;
    let reason = format!(
        "{} both sides, and an inner join is defined as the product of its sides, filtered by its condition.",
        conditions_that(&chosen.chosen, "reads", "read")
    );
    fired(chosen.absorb(node, &filter.input), reason)
}

pub(crate) const PUSH_FILTER_BELOW_JOIN: Rule = Rule {
    name: "push_filter_below_join",
    title: "Push filter below join",
    family: Family::Filters,
    summary: "Moves a condition that reads one side of a product or an inner join down to that side.",
    conditions: &[
        "the join is a product or an inner join",
        "the condition reads one side only",
        "it cannot fail on rows that the join would remove",
    ],
    gain: "Fewer rows enter the join.",
    example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.name = 'Eng'",
    counter_example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE 10 / d.quota > 5",
    apply: |node, context| {
        let is_inner = |op: &Op<Plan>| matches!(op, Op::Join(Join { kind: JoinKind::Inner, .. }));
        push_to_one_side(
            node,
            context,
            is_inner,
            "A row that does not pass there would not pass in any pair that it is part of.",
        )
    },
};

pub(crate) const PUSH_FILTER_BELOW_OUTER_JOIN: Rule = Rule {
    name: "push_filter_below_outer_join",
    title: "Push filter below outer join",
    family: Family::Filters,
    summary: "Moves a condition down to the side of an outer join that is never padded with NULLs.",
    conditions: &["the condition reads one side only", "the join never pads that side with NULLs"],
    gain: "Fewer rows enter the join.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE d.quota < 2",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE coalesce(e.sal, 0) < 50",
    apply: |node, context| {
        let is_outer = |op: &Op<Plan>| {
            matches!(op, Op::Join(Join { kind: JoinKind::Left | JoinKind::Right | JoinKind::Full, .. }))
        };
        push_to_one_side(
            node,
            context,
            is_outer,
            "The join never pads that side, so its values are the same above and below.",
        )
    },
};

pub(crate) const PUSH_FILTER_BELOW_SUBQUERY: Rule = Rule {
    name: "push_filter_below_subquery",
    title: "Push filter below subquery",
    family: Family::Filters,
    summary: "Moves a condition on the outer rows below a semi, anti, mark, single or dependent join.",
    conditions: &["the condition reads only the left side", "the join treats each left row by itself"],
    gain: "The subquery is answered for fewer rows.",
    example: "SELECT name FROM dept d\nWHERE quota > 1 AND EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    counter_example: "SELECT name FROM dept d\nWHERE quota = 0 OR EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    apply: |node, context| {
        push_to_one_side(
            node,
            context,
            is_subquery,
            "The join treats each left row by itself, and leaves its values as they are.",
        )
    },
};

fn is_subquery(op: &Op<Plan>) -> bool {
    match op {
        Op::Join(join) => join.kind == JoinKind::Single || !join.kind.outputs_right(),
        _ => matches!(op, Op::DependentJoin(_)),
    }
}

fn push_to_one_side(
    node: &Plan,
    context: &mut Context,
    applies: fn(&Op<Plan>) -> bool,
    why: &str,
) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Some(join) = below.op().any_join().filter(|_| applies(below.op())) else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        if side == Side::Right && is_subquery(below.op()) {
            return NO_MATCH;
        }
        let input = join.input(side);
        let others = below.props().column_set.difference(&input.props().column_set);
        let chosen = choose(conjuncts, context.guard(), |condition| {
            if condition.columns().intersects(&others) {
                if !is_subquery(below.op()) {
                    return Err(Miss::NoMatch);
                }
                let answers = condition.columns().intersection(&others);
                let answers = listed(below.props().columns_in(&answers));
                let why = format!("{} reads {answers}, which the subquery gives.", brief(condition));
                return declined(
                    why,
                    "Make the test of the outer row a condition of its own, joined to the rest by AND.",
                );
            }
            if join.kind.pads(side) {
                let why = format!(
                    "The {} pads {} with NULLs. Rows that {} removed below it would come back as padded rows.",
                    join.kind.words(),
                    tables(input),
                    brief(condition)
                );
                context.guard().refuse(Stake::Rows, why, remedies::REJECT_PADDING)?;
            }
            let join_drops_rows = !join.kind.keeps_unmatched(side) || join.kind == JoinKind::Anti;
            if join_drops_rows {
                safe_on_more_rows(condition, input, context.guard())
            } else {
                Ok(condition.clone())
            }
        })?;
        let reason = format!("{}. {why}", reads_only(&chosen, side, input));
        fired(chosen.sink(node, below, side as usize, context), reason)
    })
}

pub(crate) const PUSH_JOIN_CONDITION_DOWN: Rule = Rule {
    name: "push_join_condition_down",
    title: "Push ON condition down",
    family: Family::Filters,
    summary: "Turns a part of a join's condition that reads one side into a filter on that side.",
    conditions: &[
        "the condition reads one side only",
        "the join drops the rows of that side that have no match",
    ],
    gain: "Fewer rows enter the join, and fewer pairs are tested.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id AND e.sal > 50",
    counter_example: "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id AND d.name = 'Eng'",
    apply: push_join_condition_down,
};

fn push_join_condition_down(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let input = join.input(side);
        let chosen =
            choose(&join.on, context.guard(), |condition| match reads(condition, join, side.other()) {
                true => Err(Miss::NoMatch),
                false if join.kind.keeps_unmatched(side) => {
                    let why = format!(
                        "The {} keeps rows of {} that have no match. As a filter, {} would remove them.",
                        join.kind.words(),
                        tables(input),
                        brief(condition)
                    );
                    context.guard().refuse(
                        Stake::Rows,
                        why,
                        "Move the condition to WHERE, if the rows that fail it are meant to go.",
                    )?;
                    Ok(condition.clone())
                }
                false => safe_on_more_rows(condition, input, context.guard()),
            })?;
        let reason = format!(
            "{}. A row that does not pass there has no match, and the {} drops such rows of that side.",
            reads_only(&chosen, side, input),
            join.kind.words()
        );
        let filtered = context.filter(input.clone(), chosen.moved);
        fired(with_conjuncts(&node.with_input(side as usize, filtered), chosen.stayed), reason)
    })
}

fn reads(condition: &Expr, join: &Join<Plan>, side: Side) -> bool {
    condition.columns().intersects(&join.input(side).props().column_set)
}

fn reads_only(chosen: &Move, side: Side, input: &Plan) -> String {
    if !columns_read(&chosen.chosen).intersects(&input.props().column_set) {
        return format!(
            "{} neither side, and can go to the {side}",
            conditions_that(&chosen.chosen, "reads", "read")
        );
    }
    format!("{} only the {side} side ({})", conditions_that(&chosen.chosen, "reads", "read"), tables(input))
}

/// A query that works as written should not fail once it is optimized, so a condition that can fail does
/// not move to where it would see more rows. An equality between two tables does, or a product would remain.
fn safe_on_more_rows(condition: &Expr, input: &Plan, guard: Guard) -> Result<Expr, Miss> {
    if condition.risk() == Risk::BadValue && !is_join_key_within(condition, input) {
        let why = format!(
            "{} can fail, and below the join it would run on rows that the join removes.",
            brief(condition)
        );
        guard.refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
    }
    Ok(condition.clone())
}

fn is_join_key_within(condition: &Expr, plan: &Plan) -> bool {
    let covers = |input: &&Plan, columns: &ColumnSet| columns.is_subset(&input.props().column_set);
    match plan.op() {
        Op::Join(join) if join.equated(condition).is_some() => true,
        op => (op.inputs().into_iter().filter(|input| covers(input, condition.columns())))
            .any(|input| is_join_key_within(condition, input)),
    }
}
