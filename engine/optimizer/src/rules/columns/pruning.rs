//! Column pruning. Group keys and the columns of a plain UNION are never pruned: they decide which rows
//! count as the same.

use planlab_plan::{Aggregate, Column, ColumnSet, Op, Plan, Project, Scan, With, WithRef};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, declined, fired};
use crate::rules::wording::listed;

/// The items whose columns are needed, and a sentence that names the others. No match if all are needed.
fn keep_needed<T: Clone>(
    items: &[T],
    needed: &ColumnSet,
    column: impl Fn(&T) -> &Column,
) -> Result<(Vec<T>, String), Miss> {
    let (kept, unused): (Vec<&T>, Vec<&T>) = items.iter().partition(|item| needed.contains(column(item)));
    if unused.is_empty() {
        return Err(Miss::NoMatch);
    }
    let sentence = format!("No operator reads {}.", listed(unused.into_iter().map(column)));
    Ok((kept.into_iter().cloned().collect(), sentence))
}

pub(crate) const PRUNE_SCAN_COLUMNS: Rule = Rule {
    name: "prune_scan_columns",
    title: "Scan fewer columns",
    family: Family::Columns,
    summary: "Tells a scan to read only the columns that the query uses.",
    conditions: &["neither the scan's own filter nor any operator above reads the column"],
    gain: "Less to read and decode. In a Parquet file, the other columns are never touched.",
    example: "SELECT name FROM emp",
    counter_example: "SELECT count(*) FROM (SELECT DISTINCT emp_id, amt FROM bonus) t",
    apply: prune_scan_columns,
};

fn prune_scan_columns(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Scan(scan) = node.op() else { return NO_MATCH };
    let (columns, unused) =
        keep_needed(&scan.columns, &context.needed.union(&node.op().reads()), |read| &read.column)?;
    let reason = format!(
        "{unused} The scan gives the same rows with {} of its {} columns.",
        columns.len(),
        scan.table.columns.len()
    );
    fired(node.with_op(Scan { columns, ..scan.clone() }), reason)
}

pub(crate) const PRUNE_PROJECT: Rule = Rule {
    name: "prune_project",
    title: "Drop unused expressions",
    family: Family::Columns,
    summary: "Removes the items of a projection that nothing reads.",
    conditions: &["no operator above reads the item"],
    gain: "Less to compute, and the columns that it read can be pruned further down.",
    example: "SELECT count(*), max(yearly) FROM (SELECT upper(name), sal * 12 AS yearly FROM emp) t",
    counter_example: "SELECT sal FROM (SELECT DISTINCT upper(name), sal FROM emp) t",
    apply: prune_project,
};

fn prune_project(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    let (items, unused) = keep_needed(&project.items, context.needed, |item| &item.column)?;
    let reason = format!("{unused} A projection gives as many rows whatever its items are.");
    fired(node.with_op(Project { input: project.input.clone(), items }), reason)
}

pub(crate) const PRUNE_AGGREGATE: Rule = Rule {
    name: "prune_aggregate",
    title: "Drop unused aggregates",
    family: Family::Columns,
    summary: "Removes the aggregate calls that nothing reads. Unused group keys stay, because they make the groups.",
    conditions: &["no operator above reads the call", "it is not a group key"],
    gain: "Less state for each group, and the columns that it read can be pruned further down.",
    example: "SELECT dept_id, n FROM (SELECT dept_id, count(*) AS n, sum(sal) AS pay FROM emp GROUP BY dept_id) t",
    counter_example: "SELECT n FROM (SELECT dept_id, count(*) AS n FROM emp GROUP BY dept_id) t",
    apply: prune_aggregate,
};

fn prune_aggregate(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Aggregate(aggregate) = node.op() else { return NO_MATCH };
    let (calls, unused) = keep_needed(&aggregate.calls, context.needed, |(column, _)| column)?;
    fired(
        node.with_op(Aggregate { calls, ..aggregate.clone() }),
        format!("{unused} The keys alone decide the groups, and they stay."),
    )
}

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
    let Op::Union(union) = node.op() else { return NO_MATCH };
    let (columns, unused) = keep_needed(&union.columns, context.needed, |column| column)?;
    if !union.all {
        return declined(format!("{unused} But UNION compares whole rows to find the repeated ones."));
    }
    let mut pruned = union.clone();
    for branch in &mut pruned.inputs {
        let mut kept = union.columns.iter().map(|column| context.needed.contains(column));
        branch.columns.retain(|_| kept.next() == Some(true));
    }
    pruned.columns = columns;
    fired(node.with_op(pruned), format!("{unused} UNION ALL hands on every row, whatever its columns are."))
}

pub(crate) const PRUNE_WITH: Rule = Rule {
    name: "prune_with",
    title: "Drop unused WITH columns",
    family: Family::Columns,
    summary: "Narrows each reference to a shared WITH query, and then the query itself to what some reference reads.",
    conditions: &["no operator reads the column through this reference, or through any reference"],
    gain: "Less is computed and kept in memory.",
    example: "WITH paid AS (SELECT * FROM emp)\nSELECT a.name FROM paid a JOIN paid b ON a.sal < b.sal",
    counter_example: "WITH paid AS (SELECT name, sal FROM emp)\nSELECT * FROM paid a JOIN paid b ON a.sal < b.sal",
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
            let references = crate::rules::sets::references(with);
            let read: ColumnSet =
                references.flat_map(|(_, reference)| &reference.columns).map(|read| &read.source).collect();
            let (columns, unused) = keep_needed(&with.columns, &read, |column| column)?;
            fired(
                node.with_op(With { columns, ..with.clone() }),
                format!("{unused} That goes for every reference to {}.", with.name),
            )
        }
        _ => NO_MATCH,
    }
}
