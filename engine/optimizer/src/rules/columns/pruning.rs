//! Column pruning. Group keys are never pruned: they decide which rows count as the same.

use planlab_plan::{
    Aggregate, Column, ColumnSet, GroupingSets, NamedExpr, Op, Plan, Project, Scan, Values, Window,
};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::listed;

/// The items whose columns are needed, and a sentence that names the others. No match if all are needed.
pub(super) fn keep_needed<T: Clone>(
    items: &[T],
    needed: &ColumnSet,
    column: impl Fn(&T) -> &Column,
) -> Result<(Vec<T>, String), Miss> {
    if items.iter().all(|item| needed.contains(column(item))) {
        return Err(Miss::NoMatch);
    }
    let (kept, unused): (Vec<&T>, Vec<&T>) = items.iter().partition(|item| needed.contains(column(item)));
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
    counter_example: "-- The result shows neither column, but DISTINCT compares both, so both must be read.\nSELECT count(*) FROM (SELECT DISTINCT emp_id, amt FROM bonus) t",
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
    fired(node.with_op(Scan { columns, beside_star: None, ..scan.clone() }), reason)
}

pub(crate) const PRUNE_PROJECT: Rule = Rule {
    name: "prune_project",
    title: "Drop unused expressions",
    family: Family::Columns,
    summary: "Removes the items of a projection that nothing reads.",
    conditions: &["no operator above reads the item"],
    gain: "Less to compute, and the columns that it read can be pruned further down.",
    example: "SELECT count(*), max(yearly) FROM (SELECT upper(name), sal * 12 AS yearly FROM emp) t",
    counter_example: "-- The result does not show upper(name), but DISTINCT compares it. Without it, Ada and Bo would be one row.\nSELECT sal FROM (SELECT DISTINCT upper(name), sal FROM emp) t",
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
    let (Op::Aggregate(Aggregate { keys, calls, .. }) | Op::GroupingSets(GroupingSets { keys, calls, .. })) =
        node.op()
    else {
        return NO_MATCH;
    };
    let results = &node.props().columns[keys.len()..];
    let Ok((_, unused)) = keep_needed(results, context.needed, |column| column) else {
        return prune_keys(node, keys, context);
    };
    let calls = calls.iter().filter(|(column, _)| context.needed.contains(column)).cloned().collect();
    let mut pruned = node.op().clone();
    match &mut pruned {
        Op::GroupingSets(grouping) => {
            grouping.calls = calls;
            grouping.masks.retain(|mask| context.needed.contains(&mask.column));
        }
        Op::Aggregate(aggregate) => aggregate.calls = calls,
        _ => {}
    }
    fired(node.with_op(pruned), format!("{unused} The keys alone decide the groups, and they stay."))
}

/// Never legal, but as tempting as any other pruning.
fn prune_keys(node: &Plan, keys: &[NamedExpr], context: &Context) -> Attempt {
    let (keys, unused) = keep_needed(keys, context.needed, |key| &key.column)?;
    let why = format!("{unused} But the keys decide which rows make a group.");
    let remedy = "Take the column out of DISTINCT or GROUP BY, if rows that differ only in it may merge.";
    context.guard().refuse(Stake::Rows, why, remedy)?;
    let Op::Aggregate(aggregate) = node.op() else { return NO_MATCH };
    fired(node.with_op(Aggregate { keys, ..aggregate.clone() }), unused)
}

pub(crate) const PRUNE_WINDOW: Rule = Rule {
    name: "prune_window",
    title: "Drop unused window functions",
    family: Family::Windows,
    summary: "Removes the window functions that nothing reads, and the window if none is left.",
    conditions: &["no operator above reads the function's result"],
    gain: "Less to compute, and often no sort at all.",
    example: "SELECT name FROM (SELECT name, rank() OVER (ORDER BY sal) AS place FROM emp) t",
    counter_example: "-- The result does not show place, but the filter reads it.\nSELECT name FROM (SELECT name, rank() OVER (ORDER BY sal) AS place FROM emp) t WHERE place = 2",
    apply: prune_window,
};

fn prune_window(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Window(window) = node.op() else { return NO_MATCH };
    let (calls, unused) = keep_needed(&window.calls, context.needed, |(column, _)| column)?;
    let reason = format!("{unused} A window only adds columns, and hands on each row once.");
    match calls.is_empty() {
        true => fired(window.input.clone(), reason),
        false => fired(node.with_op(Window { calls, ..window.clone() }), reason),
    }
}

pub(crate) const PRUNE_VALUES: Rule = Rule {
    name: "prune_values",
    title: "Drop unused VALUES columns",
    family: Family::Columns,
    summary: "Removes the columns of a VALUES list that nothing reads.",
    conditions: &["no operator above reads the column"],
    gain: "Less to compute and to hand on.",
    example: "SELECT n FROM (VALUES (1, 'one'), (2, 'two')) t(n, word)",
    counter_example: "-- The result does not show word, but ORDER BY reads it.\nSELECT n FROM (VALUES (1, 'one'), (2, 'two')) t(n, word) ORDER BY word",
    apply: prune_values,
};

fn prune_values(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Values(values) = node.op() else { return NO_MATCH };
    let (columns, unused) = keep_needed(&values.columns, context.needed, |column| column)?;
    let rows = values.rows.iter().map(|row| at_needed_places(row, &values.columns, context.needed)).collect();
    fired(
        node.with_op(Values { columns, rows }),
        format!("{unused} The list has as many rows whatever its columns are."),
    )
}

/// Of `items`, which line up with `columns`, those whose column is needed.
pub(super) fn at_needed_places<T: Clone>(items: &[T], columns: &[Column], needed: &ColumnSet) -> Vec<T> {
    items
        .iter()
        .zip(columns)
        .filter(|(_, column)| needed.contains(column))
        .map(|(item, _)| item.clone())
        .collect()
}
