//! Which columns of which tables a query filters, joins or groups on.

use planlab_plan::{Aggregate, Column, ColumnSet, GroupingSets, Op, Plan, TableId};

use super::STATISTICS_TABLE;

pub(super) fn reads_listing(plan: &Plan) -> bool {
    plan.scans().any(|scan| scan.table.name == STATISTICS_TABLE)
}

/// Each table that is scanned, with the positions of those columns.
pub(super) fn weighed_columns(plan: &Plan) -> Vec<(TableId, Vec<usize>)> {
    let mut weighed = ColumnSet::new();
    plan.nodes().for_each(|node| add_compared(node.op(), &mut weighed));
    // A column may be made anywhere in the plan: to the left of a subquery that reads it, or in a WITH query.
    let mut known = 0;
    while std::mem::replace(&mut known, weighed.len()) < weighed.len() {
        plan.nodes().for_each(|node| add_origins(node.op(), &mut weighed));
    }
    let mut tables: Vec<(TableId, Vec<usize>)> = Vec::new();
    for scan in plan.scans() {
        let positions = scan.columns.iter().filter(|own| weighed.contains(&own.column)).map(|own| own.index);
        match tables.iter_mut().find(|(id, _)| *id == scan.table.id) {
            Some((_, known)) => known.extend(positions),
            None => tables.push((scan.table.id, positions.collect())),
        }
    }
    tables
}

fn add_compared(op: &Op<Plan>, weighed: &mut ColumnSet) {
    op.conjuncts().iter().for_each(|conjunct| weighed.insert_all(conjunct.expr.columns()));
    match op {
        Op::Join(_) | Op::DependentJoin(_) | Op::SetOperation(_) => weighed.insert_all(&op.reads()),
        Op::Union(union) if !union.all => weighed.insert_all(&op.reads()),
        Op::Aggregate(Aggregate { keys, .. }) | Op::GroupingSets(GroupingSets { keys, .. }) => {
            keys.iter().for_each(|key| weighed.insert_all(key.expr.columns()))
        }
        Op::Window(window) => weighed.extend(&window.partition),
        _ => {}
    }
}

/// Adds the columns from which this operator makes those that are weighed.
fn add_origins(op: &Op<Plan>, weighed: &mut ColumnSet) {
    let lined_up: &[Column] = match op {
        Op::Union(union) => &union.columns,
        Op::Recursive(recursive) => &recursive.columns,
        _ => &[],
    };
    for (position, column) in lined_up.iter().enumerate() {
        if weighed.contains(column) {
            weighed.extend(op.branches().into_iter().map(|branch| &branch.columns[position]));
        }
    }
    match op {
        Op::Project(project) => {
            for item in &project.items {
                if weighed.contains(&item.column) {
                    weighed.insert_all(item.expr.columns());
                }
            }
        }
        Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) => {
            for (column, call) in calls {
                if weighed.contains(column) {
                    call.exprs().for_each(|expr| weighed.insert_all(expr.columns()));
                }
            }
        }
        Op::WithRef(reference) => {
            for own in &reference.columns {
                if weighed.contains(&own.column) {
                    weighed.insert(&own.source);
                }
            }
        }
        _ => {}
    }
}
