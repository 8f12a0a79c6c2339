//! Outer joins whose padded rows are thrown away.

use planlab_plan::{Conjunct, Join, JoinKind, Op, Plan, Side};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::wording::{brief, tables};

pub(crate) const OUTER_JOIN_TO_INNER: Rule = Rule {
    name: "outer_join_to_inner",
    title: "Turn outer join into inner",
    family: Family::Joins,
    summary: "Stops an outer join from padding a side with NULLs when a condition above removes all such rows. A full join becomes a left or right join first.",
    conditions: &[
        "a filter or a join condition right above reads the padded side",
        "it cannot be true when that side is NULL",
    ],
    gain: "Filters can move to both sides of an inner join, and it can be reordered.",
    example: "SELECT d.name, e.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.sal > 50",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL",
    apply: outer_join_to_inner,
};

fn outer_join_to_inner(node: &Plan, context: &mut Context) -> Attempt {
    match node.op() {
        Op::Filter(filter) => strengthen(node, 0, &filter.conjuncts, context.guard()),
        // A join's condition filters a side only if the join drops that side's unmatched rows.
        Op::Join(join) => on_either_side(context.guard(), |side| match join.kind.keeps_unmatched(side) {
            true => NO_MATCH,
            false => strengthen(node, side as usize, &join.on, context.guard()),
        }),
        _ => NO_MATCH,
    }
}

/// Looks at input `index` of `node`, whose rows must pass `conditions`.
fn strengthen(node: &Plan, index: usize, conditions: &[Conjunct], guard: Guard) -> Attempt {
    let below = node.op().inputs()[index];
    let Op::Join(join) = below.op() else { return NO_MATCH };
    on_either_side(guard, |side| {
        let stronger = match (&join.kind, side) {
            (JoinKind::Left, Side::Right) | (JoinKind::Right, Side::Left) => JoinKind::Inner,
            (JoinKind::Full, Side::Left) => JoinKind::Left,
            (JoinKind::Full, Side::Right) => JoinKind::Right,
            _ => return NO_MATCH,
        };
        let padded = join.input(side);
        let nulls = &padded.props().column_set;
        let readers = || {
            conditions
                .iter()
                .filter(|conjunct| guard.considers(conjunct))
                .map(|conjunct| &conjunct.expr)
                .filter(|expr| expr.columns().intersects(nulls))
        };
        let rejecter = match readers().find(|condition| condition.rejects_nulls(nulls)) {
            Some(rejecter) => rejecter,
            None => {
                let reader = readers().next().ok_or(Miss::NoMatch)?;
                let why = format!(
                    "{} is not known to reject the rows that have NULLs in place of {}.",
                    brief(reader),
                    tables(padded)
                );
                guard.refuse(
                    Stake::Rows,
                    why,
                    "Add a condition that a NULL cannot pass, such as a comparison of a padded column.",
                )?;
                reader
            }
        };
        let reason = format!(
            "{} cannot be true for a row that has NULLs in place of {}, so the {} makes those rows in vain.",
            brief(rejecter),
            tables(padded),
            join.kind.words()
        );
        fired(node.with_input(index, below.with_op(Join { kind: stronger, ..join.clone() })), reason)
    })
}
