//! Column pruning in set operations and WITH queries. Where whole rows are compared, every column counts.

use planlab_plan::{
    Column, ColumnSet, Op, Plan, Recursive, SetOperation, Union, UnionInput, With, WithId, WithRef,
};

use super::pruning::{at_needed_places, keep_needed};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::remedies;
use crate::rules::sets::references;

pub(crate) const PRUNE_UNION: Rule = Rule {
    name: "prune_union",
    title: "Drop unused union columns",
    family: Family::Columns,
    summary: "Removes the columns of a UNION ALL that nothing reads, from all of its inputs.",
    conditions: &["no operator above reads the column", "the union keeps repeated rows"],
    gain: "Each input can then be pruned too.",
    example: "SELECT n FROM (SELECT id, sal AS n FROM emp UNION ALL SELECT emp_id, amt FROM bonus) t",
    counter_example: "SET rules.union_to_distinct = off;\nSELECT n FROM (SELECT id, sal AS n FROM emp UNION SELECT emp_id, amt FROM bonus) t",
    apply: prune_union,
};

fn prune_union(node: &Plan, context: &mut Context) -> Attempt {
    let (Op::Union(Union { columns, .. }) | Op::SetOperation(SetOperation { columns, .. })) = node.op()
    else {
        return NO_MATCH;
    };
    let (kept, unused) = keep_needed(columns, context.needed, |column| column)?;
    let compares_rows = match node.op() {
        Op::Union(Union { all: true, .. }) => None,
        Op::SetOperation(set) => Some(format!("{unused} But {} compares whole rows.", set.kind.keyword())),
        _ => Some(format!("{unused} But UNION compares whole rows to find the repeated ones.")),
    };
    if let Some(why) = compares_rows {
        context.guard().refuse(Stake::Rows, why, remedies::UNION_ALL)?;
        // SQL has no way to compare rows without columns.
        if kept.is_empty() {
            return NO_MATCH;
        }
    }
    let mut op = node.op().clone();
    op.branches_mut().into_iter().for_each(|branch| *branch = narrowed(branch, columns, context.needed));
    if let Op::Union(Union { columns, .. }) | Op::SetOperation(SetOperation { columns, .. }) = &mut op {
        *columns = kept;
    }
    fired(node.with_op(op), format!("{unused} UNION ALL hands on every row, whatever its columns are."))
}

fn narrowed(branch: &UnionInput<Plan>, columns: &[Column], needed: &ColumnSet) -> UnionInput<Plan> {
    UnionInput { input: branch.input.clone(), columns: at_needed_places(&branch.columns, columns, needed) }
}

/// The columns of the WITH query `id` that the references in `plan` read.
fn sources_read(plan: &Plan, id: WithId) -> ColumnSet {
    references(plan, id).flat_map(|(_, reference)| &reference.columns).map(|read| &read.source).collect()
}

pub(crate) const PRUNE_RECURSION: Rule = Rule {
    name: "prune_recursion",
    title: "Drop unused recursive columns",
    family: Family::Columns,
    summary: "Removes the columns of a recursive WITH query that neither its readers nor its next round read.",
    conditions: &[
        "neither an operator above nor the recursive step reads the column",
        "the recursion is by UNION ALL",
    ],
    gain: "Less to compute and to keep from round to round.",
    example: "WITH RECURSIVE t(n, square) AS (\n  SELECT 1, 1 UNION ALL SELECT n + 1, (n + 1) * (n + 1) FROM t WHERE n < 4\n)\nSELECT n FROM t",
    counter_example: "WITH RECURSIVE t(n, total) AS (\n  SELECT 1, 1 UNION ALL SELECT n + 1, total + n FROM t WHERE n < 4\n)\nSELECT total FROM t",
    apply: prune_recursion,
};

fn prune_recursion(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Recursive(recursive @ Recursive { anchor, step, columns, .. }) = node.op() else {
        return NO_MATCH;
    };
    let (_, unused) = keep_needed(columns, context.needed, |column| column)?;
    if !recursive.all {
        let why = format!("{unused} But UNION compares whole rows to tell when the recursion ends.");
        context.guard().refuse(Stake::Rows, why, remedies::UNION_ALL)?;
    }
    let mut needed = context.needed.union(&sources_read(&step.input, recursive.id));
    // SQL has no way to write a recursive query without columns.
    if needed.is_empty() {
        needed.extend(columns.first());
    }
    let Ok((kept, unused)) = keep_needed(columns, &needed, |column| column) else {
        let why =
            format!("The rounds of {} need all its columns, although its readers do not.", recursive.name);
        return declined(why, "Leave a column that the recursive step does not read either.");
    };
    let (anchor, step) = (narrowed(anchor, columns, &needed), narrowed(step, columns, &needed));
    let reason = format!("{unused} That goes for the next round of {} too.", recursive.name);
    fired(node.with_op(Recursive { anchor, step, columns: kept, ..recursive.clone() }), reason)
}

pub(crate) const PRUNE_WITH: Rule = Rule {
    name: "prune_with",
    title: "Drop unused WITH columns",
    family: Family::Columns,
    summary: "Narrows each reference to a shared WITH query, and then the query itself to what some reference reads.",
    conditions: &["no operator reads the column through this reference, or through any reference"],
    gain: "Less is computed and kept in memory.",
    example: "WITH paid AS (SELECT * FROM emp)\nSELECT a.name FROM paid a JOIN paid b ON a.sal < b.sal",
    counter_example: "-- SELECT * reads every column of paid, through both references.\nWITH paid AS (SELECT name, sal FROM emp)\nSELECT * FROM paid a JOIN paid b ON a.sal < b.sal",
    apply: prune_with,
};

fn prune_with(node: &Plan, context: &mut Context) -> Attempt {
    match node.op() {
        Op::WithRef(reference) => {
            let (columns, unused) = keep_needed(&reference.columns, context.needed, |read| &read.column)?;
            let reason = format!("{unused} Other references to {} keep their own columns.", reference.name);
            fired(node.with_op(WithRef { columns, ..reference.clone() }), reason)
        }
        Op::With(with) => {
            let read = sources_read(&with.body, with.id);
            let (columns, unused) = keep_needed(&with.columns, &read, |column| column)?;
            fired(
                node.with_op(With { columns, ..with.clone() }),
                format!("{unused} That goes for every reference to {}.", with.name),
            )
        }
        _ => NO_MATCH,
    }
}
