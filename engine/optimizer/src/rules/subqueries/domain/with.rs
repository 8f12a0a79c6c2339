//! Moving a domain join below WITH. The stored rows then say which run they belong to.

use planlab_plan::{Column, DependentJoin, Ids, Op, Plan, Renaming, With, WithColumn, WithId, WithRef};

use super::Descent;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::sets::references;
use crate::rules::wording::brief;

pub(crate) const PUSH_DOMAIN_BELOW_WITH: Rule = Rule {
    name: "push_domain_below_with",
    title: "Push domain below WITH",
    family: Family::Subqueries,
    summary: "Computes a WITH query inside a subquery once for all outer values. Each reference picks the rows of its own run.",
    conditions: &[
        "the left side is a domain",
        "if the WITH query can fail, no CASE decides whether it is read",
    ],
    gain: "The WITH query is computed once, and not once for each outer row.",
    example: "SELECT name, (\n  WITH staff AS (SELECT sal FROM emp WHERE dept_id = d.id)\n  SELECT count(*) FROM staff a JOIN staff b ON a.sal = b.sal\n) FROM dept d",
    counter_example: "SELECT name, (\n  WITH share AS (SELECT sal / d.quota AS part FROM emp)\n  SELECT CASE WHEN d.quota > 0\n    THEN (SELECT count(*) FROM share a JOIN share b ON a.part = b.part) END\n) FROM dept d",
    apply: push_domain_below_with,
};

fn push_domain_below_with(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::With(with) = down.below.op() else { return NO_MATCH };
    if !down.is_read_by(&with.definition) {
        return fired(
            down.under(1),
            format!("{} does not read {}, so it is the same in every run.", with.name, down.named()),
        );
    }
    let guard = with.body.nodes().find_map(|node| match node.op() {
        Op::DependentJoin(DependentJoin { join, guard }) if reads(&join.right, with.id) => guard.as_ref(),
        _ => None,
    });
    if let Some(guard) = guard.filter(|_| with.definition.props().can_fail) {
        let why =
            format!("{} can fail, so it may be computed only for runs where {}.", with.name, brief(guard));
        context.guard().refuse(
            Stake::Errors,
            why,
            "Read the WITH query outside CASE, or leave out of it what can fail.",
        )?;
    }
    let twin = down.twin_onto(&with.definition, context.ids);
    let stored = down.columns_in(&twin.renaming);
    let body = down.onto(&picking_own_run(&with.body, with.id, &stored, &down, context));
    let columns = [with.columns.clone(), stored].concat();
    let reason = format!(
        "{} now holds the rows of all runs, each with its value of {}, and each reference keeps those of its own run.",
        with.name,
        down.named()
    );
    fired(down.below.with_op(With { definition: twin.plan, columns, body, ..with.clone() }), reason)
}

pub(super) fn reads(plan: &Plan, id: WithId) -> bool {
    references(plan, id).next().is_some()
}

/// Puts a filter on each reference, which compares the `stored` columns with the domain's.
pub(super) fn picking_own_run(
    plan: &Plan,
    id: WithId,
    stored: &[Column],
    down: &Descent,
    context: &mut Context,
) -> Plan {
    let mut op = plan.op().clone();
    if let Op::WithRef(reference) = &mut op
        && reference.id == id
    {
        let twins = read_also(reference, stored, down, context.ids);
        let conditions = down.same_run(&twins, context.ids);
        return context.filter(plan.with_op(op), conditions);
    }
    for input in op.inputs_mut() {
        *input = picking_own_run(input, id, stored, down, context);
    }
    plan.with_op(op)
}

/// Makes the reference read the `stored` form of the domain's columns, and gives what it calls them.
pub(super) fn read_also(
    reference: &mut WithRef,
    stored: &[Column],
    down: &Descent,
    ids: &mut Ids,
) -> Renaming {
    let mut twins = Renaming::default();
    for (own, source) in down.columns().iter().zip(stored) {
        let column = ids.column(own.name(), format!("{}.{}", reference.alias, own.name()), own.ty());
        twins.insert(own, column.clone());
        reference.columns.push(WithColumn { column, source: source.clone() });
    }
    twins
}
