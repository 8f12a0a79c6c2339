//! Rewrites that change how often a row comes, below an operator that does not care.

use planlab_plan::{Aggregate, ColumnSet, JoinKind, Op, Plan};

use super::elimination::unused_padded_side;
use super::graph::{as_inner_join, products};
use super::semi::semi_join_keeping;
use crate::rule::{Attempt, Family, Firing, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::rebuild::check_repeatable;
use crate::rules::remedies;
use crate::rules::wording::{brief, tables};

/// Rewrites a subtree, of which these columns are needed, into one that has the same set of rows.
type SameSet = fn(&Plan, &ColumnSet, Guard) -> Attempt;

/// Applies `rewrite` somewhere below `node`, if `node` gives the same rows however often its input repeats one.
fn where_repeats_are_ignored(node: &Plan, needed: &ColumnSet, rewrite: SameSet, guard: Guard) -> Attempt {
    let (index, calls) = match node.op() {
        Op::Aggregate(Aggregate { calls, .. }) => (0, &calls[..]),
        Op::Join(join) if !join.kind.outputs_right() => (1, &[][..]),
        _ => return NO_MATCH,
    };
    let Firing { replacement, reason } = in_input(node, index, needed, rewrite, guard)?;
    if let Some((_, call)) = calls.iter().find(|(_, call)| !call.ignores_repeats()) {
        let why = format!("{reason} But {} depends on how often a row comes.", brief(call));
        guard.refuse(Stake::Rows, why, remedies::IGNORES_REPEATS)?;
    }
    let above = node.op().any_join().map_or("grouping", |join| join.kind.words());
    fired(replacement, format!("{reason} The {above} above gives the same rows however often one comes."))
}

fn in_input(node: &Plan, index: usize, needed: &ColumnSet, rewrite: SameSet, guard: Guard) -> Attempt {
    let (input, needed) = (node.op().inputs()[index], &node.op().needed_from_inputs(needed)[index]);
    let passes_repeats_on = match input.op() {
        Op::Filter(_) | Op::Project(_) | Op::Union(_) => input.op().inputs().len(),
        Op::Join(join) if join.kind == JoinKind::Single || !join.kind.outputs_right() => 1,
        Op::Join(_) => 2,
        _ => 0,
    };
    let firing = (0..passes_repeats_on).fold(rewrite(input, needed, guard), |attempt, below| {
        attempt.or_else(|miss| in_input(input, below, needed, rewrite, guard).map_err(|later| miss.or(later)))
    })?;
    check_repeatable(node.op().exprs(), guard)?;
    fired(node.with_input(index, firing.replacement), firing.reason)
}

pub(crate) const REMOVE_OUTER_JOIN_UNDER_DISTINCT: Rule = Rule {
    name: "remove_outer_join_under_distinct",
    title: "Remove an outer join under DISTINCT",
    family: Family::Joins,
    summary: "Removes an outer join whose padded side nothing reads, where repeated rows make no difference.",
    conditions: &[
        "nothing above reads the padded side",
        "the rows go to a DISTINCT, to aggregates that are all DISTINCT, min or max, or to an EXISTS or IN",
    ],
    gain: "A whole table is not read, although it has no key.",
    example: "SELECT count(DISTINCT e.dept_id) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id",
    counter_example: "SELECT count(e.dept_id) FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id",
    apply: |node, context| where_repeats_are_ignored(node, context.needed, drop_outer_join, context.guard()),
};

fn drop_outer_join(node: &Plan, needed: &ColumnSet, _: Guard) -> Attempt {
    let Some((join, side)) = unused_padded_side(node, needed) else { return NO_MATCH };
    let kept = join.input(side.other());
    let reason = format!(
        "Nothing reads {}, so the {} can only repeat rows of {}.",
        tables(join.input(side)),
        join.kind.words(),
        tables(kept)
    );
    fired(kept.clone(), reason)
}

pub(crate) const JOIN_UNDER_DISTINCT_TO_SEMI: Rule = Rule {
    name: "join_under_distinct_to_semi",
    title: "Make a join under DISTINCT a semi join",
    family: Family::Joins,
    summary: "Turns an inner join into a semi join if nothing reads one side, and repeated rows make no difference.",
    conditions: &[
        "nothing above reads one side, which can match a row several times",
        "the rows go to a DISTINCT, to aggregates that are all DISTINCT, min or max, or to an EXISTS or IN",
    ],
    gain: "A row comes out once, instead of once for each match.",
    example: "SELECT DISTINCT e.name FROM emp e JOIN bonus b ON b.emp_id = e.id",
    counter_example: "SELECT e.name, count(*) FROM emp e JOIN bonus b ON b.emp_id = e.id GROUP BY e.name",
    apply: |node, context| {
        where_repeats_are_ignored(node, context.needed, stop_at_first_match, context.guard())
    },
};

fn stop_at_first_match(node: &Plan, needed: &ColumnSet, guard: Guard) -> Attempt {
    let join = as_inner_join(node).ok_or(Miss::NoMatch)?;
    on_either_side(guard, |kept| {
        let unused = join.input(kept.other());
        if needed.intersects(&unused.props().column_set) || join.matches_at_most_one(kept.other()) {
            return NO_MATCH;
        }
        if products(unused) > 0 {
            let why = format!(
                "The joins of {} have a product, which no order could avoid once they are one side of a semi join.",
                tables(unused)
            );
            guard.refuse(
                Stake::Work,
                why,
                "Link all tables of that side to each other by join conditions.",
            )?;
        }
        let reason = format!("Nothing reads {}, so a second match there only repeats a row.", tables(unused));
        fired(node.with_op(semi_join_keeping(join, kept, unused.clone())), reason)
    })
}
