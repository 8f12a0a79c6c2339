//! Drill's way with conditions: an inner join keeps only its equalities, and a filter above it has the rest.

use planlab_plan::{Conjunct, Join, JoinKind, Op, Plan};

use super::movement::choose;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::{brief, conditions_that};
use crate::rules::{remedies, with_conjuncts};

pub(crate) const EQUALITY_INTO_JOIN: Rule = Rule {
    name: "equality_into_join",
    title: "Turn equality into join condition",
    family: Family::Filters,
    summary: "Moves only the equalities of a filter into the inner join below it. The drill profile has it in place of filter_into_join.",
    conditions: &["the join is a product or an inner join", "the condition equates its two sides"],
    gain: "A hash or merge join can find the pairs that match, and needs to test nothing else.",
    example: "SET planner.profile = 'drill';\nSELECT e.name, d.name FROM emp e, dept d WHERE e.dept_id = d.id AND e.name < d.name",
    counter_example: "SET planner.profile = 'drill';\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE e.name < d.name",
    apply: equality_into_join,
};

fn equality_into_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(filter) = node.op() else { return NO_MATCH };
    let Op::Join(join @ Join { kind: JoinKind::Inner, .. }) = filter.input.op() else { return NO_MATCH };
    let chosen = choose(&filter.conjuncts, context.guard(), |condition| {
        let reads = |input: &Plan| condition.columns().intersects(&input.props().column_set);
        match join.equated(condition) {
            Some(_) => Ok(condition.clone()),
            None if reads(&join.left) && reads(&join.right) => {
                let why = format!("{} is no key of a join, and so stays above it.", brief(condition));
                context.guard().refuse(
                    Stake::Work,
                    why,
                    "Compare the two sides with =, or use the default profile.",
                )?;
                Ok(condition.clone())
            }
            None => Err(Miss::NoMatch),
        }
    })?;
    let reason = format!(
        "{} the two sides, and an inner join is defined as the product of its sides, filtered by its condition.",
        conditions_that(&chosen.chosen, "equates", "equate")
    );
    fired(chosen.absorb(node, &filter.input), reason)
}

pub(crate) const KEEP_ONLY_EQUALITIES: Rule = Rule {
    name: "keep_only_equalities",
    title: "Keep only equalities in a join",
    family: Family::Filters,
    summary: "Moves the conditions of an inner join that are no equalities to a filter above it.",
    conditions: &["the join is inner", "none of its conditions varies from one evaluation to the next"],
    gain: "None in speed. It suits an executor whose joins can only compare keys.",
    example: "SET rules.keep_only_equalities = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id AND e.name < d.name",
    counter_example: "SET rules.keep_only_equalities = on;\nSELECT e.name, d.name FROM emp e LEFT JOIN dept d ON e.dept_id = d.id AND e.name < d.name",
    apply: keep_only_equalities,
};

fn keep_only_equalities(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    let stays =
        |conjunct: &Conjunct| join.equated(&conjunct.expr).is_some() || !context.guard().considers(conjunct);
    if join.on.iter().all(stays) {
        return NO_MATCH;
    }
    let (keys, others): (Vec<_>, Vec<_>) = join.on.iter().cloned().partition(stays);
    if join.kind != JoinKind::Inner {
        let why = format!(
            "{} which rows match, and the {} does more than keep the matching pairs.",
            conditions_that(&others, "decides", "decide"),
            join.kind.words()
        );
        context.guard().refuse(Stake::Rows, why, remedies::INNER_JOIN)?;
    }
    if let Some(volatile) = others.iter().find(|conjunct| conjunct.expr.is_volatile()) {
        let why = format!(
            "{} gives another answer each time, so it must run where it is written.",
            brief(&volatile.expr)
        );
        context.guard().refuse(Stake::Rows, why, remedies::VOLATILE)?;
    }
    let reason = format!(
        "{} no key, and an inner join gives the same pairs whether it or a filter above it tests them.",
        conditions_that(&others, "is", "are")
    );
    fired(context.filter(with_conjuncts(node, keys), others), reason)
}
