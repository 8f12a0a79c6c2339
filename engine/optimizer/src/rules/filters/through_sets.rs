//! Copying conditions into the inputs of UNION, INTERSECT and EXCEPT.

use planlab_plan::{Conjunct, Filter, Op, Plan, Risk};

use super::movement::{Move, choose, same_for_equal_rows};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::{brief, conditions_that};
use crate::rules::{inline, read_from_branch, remedies, with_conjuncts};

pub(crate) const PUSH_FILTER_BELOW_UNION: Rule = Rule {
    name: "push_filter_below_union",
    title: "Push filter below union",
    family: Family::Filters,
    summary: "Copies a filter into each input of a union.",
    conditions: &["the condition gives the same answer each time it is computed"],
    gain: "Each input is filtered early, and its copy can go on down to its own table.",
    example: "SELECT * FROM (SELECT sal AS n FROM emp UNION ALL SELECT amt FROM bonus) t WHERE n > 50",
    counter_example: "SET rules.union_to_distinct = off;\nSELECT * FROM (SELECT sal AS n FROM emp UNION SELECT amt FROM bonus) t WHERE n > random() - 1",
    apply: push_filter_below_union,
};

fn push_filter_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Union(union) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, context.guard(), |condition| {
        if !union.all {
            same_for_equal_rows(condition, context.guard())?;
        }
        Ok(condition.clone())
    })?;
    let reason = format!(
        "Each row of the union is a row of one of its {} inputs, where {} the same answer.",
        union.inputs.len(),
        conditions_that(&chosen.chosen, "gives", "give")
    );
    fired(copy_into_branches(node, below, chosen, context)?, reason)
}

pub(crate) const PUSH_FILTER_BELOW_SET_OPERATION: Rule = Rule {
    name: "push_filter_below_set_operation",
    title: "Push filter below INTERSECT or EXCEPT",
    family: Family::Filters,
    summary: "Copies a filter into both inputs of an INTERSECT or an EXCEPT.",
    conditions: &[
        "the condition gives the same answer for equal rows",
        "it cannot fail on rows that the operation removes",
    ],
    gain: "Fewer rows are compared, and each copy can go on down to its own table.",
    example: "SELECT * FROM (SELECT id FROM emp EXCEPT SELECT emp_id FROM bonus) t WHERE id > 2",
    counter_example: "SELECT * FROM (SELECT quota FROM dept INTERSECT SELECT id FROM emp) t WHERE 10 / quota > 5",
    apply: push_filter_below_set_operation,
};

fn push_filter_below_set_operation(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::SetOperation(set) = below.op() else { return NO_MATCH };
    let keyword = set.kind.keyword();
    let chosen = choose(conjuncts, context.guard(), |condition| {
        if condition.risk() == Risk::BadValue {
            let why =
                format!("{} can fail, and would also run on rows that {keyword} removes.", brief(condition));
            context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
        }
        same_for_equal_rows(condition, context.guard()).map(|()| condition.clone())
    })?;
    let reason = format!(
        "{keyword} compares a row only with rows that equal it, and {} all of those the same answer.",
        conditions_that(&chosen.chosen, "gives", "give")
    );
    fired(copy_into_branches(node, below, chosen, context)?, reason)
}

fn copy_into_branches(node: &Plan, below: &Plan, chosen: Move, context: &mut Context) -> Result<Plan, Miss> {
    let mut op = below.op().clone();
    for (index, branch) in op.branches_mut().into_iter().enumerate() {
        let renames = read_from_branch(&below.props().columns, branch);
        let mut copies = Vec::new();
        for conjunct in &chosen.moved {
            let expr = inline(&conjunct.expr, &renames, context.guard())?;
            // The first copy keeps the condition's identity, so that it is seen to move.
            let id = if index == 0 { conjunct.id } else { context.ids.conjunct(expr.clone()).id };
            copies.push(Conjunct { id, expr, ..conjunct.clone() });
        }
        branch.input = context.filter(branch.input.clone(), copies);
    }
    Ok(with_conjuncts(&node.with_input(0, below.with_op(op)), chosen.stayed))
}
