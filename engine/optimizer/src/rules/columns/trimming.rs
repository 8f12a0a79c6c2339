//! Calcite's way to read fewer columns: first a projection on the scan, which another rule may push into it.

use planlab_plan::{NamedExpr, Op, Plan, Project};

use super::pruning::keep_needed;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};

pub(crate) const TRIM_SCAN_FIELDS: Rule = Rule {
    name: "trim_scan_fields",
    title: "Trim a scan's fields",
    family: Family::Columns,
    summary: "Puts a projection on a scan that hands on only the columns in use. The calcite profile begins with it.",
    conditions: &["no operator above reads some of the scan's columns", "no projection is on the scan yet"],
    gain: "Narrower rows, even from a table that must read all its columns.",
    example: "SET planner.profile = 'calcite';\nSELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id",
    counter_example: "-- The projection on the scan already drops the other columns.\nSET planner.profile = 'calcite';\nSELECT name FROM emp",
    apply: trim_scan_fields,
};

fn trim_scan_fields(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Scan(scan) = node.op() else { return NO_MATCH };
    let (kept, unused) = keep_needed(&scan.columns, context.needed, |read| &read.column)?;
    if context.around.parent().is_some_and(|parent| matches!(parent.op(), Op::Project(_))) {
        return NO_MATCH;
    }
    let items = kept.iter().map(|read| NamedExpr::pass_through(&read.column)).collect();
    let trimmed = context.ids.node(Project { input: node.clone(), items }, node.span());
    fired(trimmed, format!("{unused} A projection gives as many rows whatever its items are."))
}
