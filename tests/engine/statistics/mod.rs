//! Where statistics come from, and what the user can make of them.

mod collecting;
mod keeping;
mod what_if;

use planlab_plan::{Op, Plan, TableDef};
use planlab_tests::lab::Lab;

/// The first table of the script's last query, as the planner sees it.
fn planned(lab: &mut Lab, script: &str) -> TableDef {
    let traced = lab.trace(script).unwrap();
    let scan = |node: &Plan| match node.op() {
        Op::Scan(scan) => Some(TableDef::clone(&scan.table)),
        _ => None,
    };
    traced.plan(0).nodes().find_map(scan).unwrap()
}

/// "statistic|value|origin" for each figure of a column.
fn listed(lab: &mut Lab, table: &str, column: &str) -> Vec<String> {
    let filter = format!("table_name = '{table}' AND column_name = '{column}'");
    lab.rows(&format!("SELECT statistic, value, origin FROM sys.statistics WHERE {filter} ORDER BY 1"))
        .unwrap()
}
