//! Drill knows no schema while it plans, so to it `*` is one field, whatever the table's columns are.

use planlab_plan::{ColumnSet, Op, Plan, Scan, ScanColumn};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, declined, fired};
use crate::rules::wording::listed;

pub(crate) const READ_AS_STAR: Rule = Rule {
    name: "read_as_star",
    title: "Read a whole row as *",
    family: Family::Columns,
    summary: "Asks a table for * and the columns that are used by name, in place of a list of all. The drill profile has it.",
    conditions: &["the result has every column of the table", "some of them are only handed on"],
    gain: "None in speed, since the same columns are read. Drill's costs count * as one column.",
    example: "SET planner.profile = 'drill';\nSELECT * FROM emp WHERE sal > 50",
    counter_example: "SET planner.profile = 'drill';\nSELECT id, name, dept_id FROM emp WHERE sal > 50",
    apply: read_as_star,
};

fn read_as_star(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Scan(scan @ Scan { beside_star: None, .. }) = node.op() else { return NO_MATCH };
    if scan.columns.len() < scan.table.columns.len() {
        return NO_MATCH;
    }
    let root = context.around.root();
    let Op::Output(output) = root.op() else { return NO_MATCH };
    let shown: ColumnSet = output.columns.iter().map(|named| &named.column).collect();
    if let Some(read) = scan.columns.iter().find(|read| !shown.contains(&read.column)) {
        let why = format!("The result does not have {}.", read.column);
        return declined(why, "Select every column of the table, as SELECT * does.");
    }
    let mut used: ColumnSet = output.order.iter().map(|key| &key.column).collect();
    for reader in root.nodes().skip(1) {
        match reader.op() {
            Op::Project(project) => (project.items.iter().filter(|item| !item.is_pass_through()))
                .for_each(|item| used.insert_all(item.expr.columns())),
            op => used.insert_all(&op.reads()),
        }
    }
    let (named, others): (Vec<&ScanColumn>, Vec<_>) =
        scan.columns.iter().partition(|read| used.contains(&read.column));
    if others.is_empty() {
        return NO_MATCH;
    }
    let reason = format!(
        "The result has every column of {}, and no operator looks at {}.",
        scan.table.name,
        listed(others.iter().map(|read| &read.column))
    );
    let beside_star = Some(named.iter().map(|read| read.index).collect());
    fired(node.with_op(Scan { beside_star, ..scan.clone() }), reason)
}
