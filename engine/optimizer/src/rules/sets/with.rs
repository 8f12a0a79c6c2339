//! WITH queries that are not worth sharing.

use planlab_plan::{Expr, NamedExpr, NodeId, Op, Plan, Project, Renaming, With, WithColumn, WithId, WithRef};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::rebuild::check_copies;
use crate::rules::remedies;

/// The nodes of `plan` that read the WITH query `id`.
pub(crate) fn references(plan: &Plan, id: WithId) -> impl Iterator<Item = (&Plan, &WithRef)> {
    plan.nodes().filter_map(move |node| match node.op() {
        Op::WithRef(reference) if reference.id == id => Some((node, reference)),
        _ => None,
    })
}

pub(crate) const INLINE_WITH: Rule = Rule {
    name: "inline_with",
    title: "Inline a WITH query",
    family: Family::Sets,
    summary: "Puts a WITH query that is read once in the place where it is read.",
    conditions: &[
        "it has one reference, and is not declared MATERIALIZED",
        "it gives the same rows each time it runs",
        "the reference is not in a recursive step",
    ],
    gain: "Its rows are not stored, and filters can move into it.",
    example: "WITH paid AS (SELECT name, sal FROM emp)\nSELECT name FROM paid WHERE sal > 50",
    counter_example: "WITH paid AS (SELECT name, sal FROM emp)\nSELECT a.name FROM paid a JOIN paid b ON a.sal < b.sal",
    apply: inline_with,
};

fn inline_with(node: &Plan, context: &mut Context) -> Attempt {
    let Op::With(with) = node.op() else { return NO_MATCH };
    let readers: Vec<_> = references(&with.body, with.id).collect();
    if readers.is_empty() {
        return NO_MATCH;
    }
    if readers.len() > 1 {
        let why =
            format!("{} is read {} times, so it is computed once and shared.", with.name, readers.len());
        context.guard().refuse(
            Stake::Work,
            why,
            "Read it in one place only, or write it out in each place.",
        )?;
        check_copies(&with.definition, readers.len(), context)?;
    }
    check_inlinable(with, context.guard())?;
    let reason =
        format!("{} is read in one place only, where a name means the same as its query.", with.name);
    let mut body = with.body.clone();
    for (index, (place, reference)) in readers.into_iter().enumerate() {
        let (query, renaming) = match index {
            0 => (with.definition.clone(), Renaming::default()),
            _ => with.definition.copy(context.ids),
        };
        body = with_reference_replaced(&body, place, reference, query, &renaming).ok_or(Miss::NoMatch)?;
    }
    fired(body, reason)
}

/// Declines if the query must be computed once, and before its readers, however few they are.
pub(crate) fn check_inlinable(with: &With<Plan>, guard: Guard) -> Result<(), Miss> {
    if with.is_materialized {
        let why = format!("{} is declared MATERIALIZED, so it is computed by itself.", with.name);
        guard.refuse(Stake::Work, why, "Leave out MATERIALIZED.")?;
    }
    if with.definition.props().volatile {
        let why = format!("{} gives other rows each time, so it must run exactly once.", with.name);
        guard.refuse(Stake::Rows, why, remedies::VOLATILE)?;
    }
    for node in with.body.nodes() {
        if let Op::Recursive(recursive) = node.op()
            && references(&recursive.step.input, with.id).next().is_some()
        {
            let why = format!("{} would be computed again in each round of {}.", with.name, recursive.name);
            guard.refuse(Stake::Work, why, "Read it outside the recursive step.")?;
        }
    }
    Ok(())
}

/// `body` with `query` at the `place` of one reference. `renaming` leads from the WITH query's columns to its.
pub(crate) fn with_reference_replaced(
    body: &Plan,
    place: &Plan,
    reference: &WithRef,
    query: Plan,
    renaming: &Renaming,
) -> Option<Plan> {
    let item = |read: &WithColumn| NamedExpr {
        column: read.column.clone(),
        expr: Expr::column(&renaming.column(&read.source)),
    };
    let renamed =
        place.with_op(Project { input: query, items: reference.columns.iter().map(item).collect() });
    replace_node(body, place.id(), &renamed)
}

fn replace_node(plan: &Plan, target: NodeId, replacement: &Plan) -> Option<Plan> {
    if plan.id() == target {
        return Some(replacement.clone());
    }
    let mut inputs = plan.op().inputs().into_iter().enumerate();
    inputs.find_map(|(index, input)| Some(plan.with_input(index, replace_node(input, target, replacement)?)))
}

pub(crate) const REMOVE_UNUSED_WITH: Rule = Rule {
    name: "remove_unused_with",
    title: "Remove an unused WITH query",
    family: Family::Sets,
    summary: "Removes a WITH query that nothing reads.",
    conditions: &["it has no reference"],
    gain: "A smaller plan, with no work spent on optimizing what never runs.",
    example: "WITH paid AS (SELECT name, sal FROM emp)\nSELECT name FROM dept",
    counter_example: "-- The main FROM does not name paid, but the subquery reads it.\nWITH paid AS (SELECT dept_id FROM emp)\nSELECT name FROM dept WHERE id IN (SELECT dept_id FROM paid)",
    apply: |node, _| match node.op() {
        Op::With(with) if references(&with.body, with.id).next().is_none() => {
            fired(with.body.clone(), format!("Nothing reads {}, so it cannot affect the result.", with.name))
        }
        _ => NO_MATCH,
    },
};
