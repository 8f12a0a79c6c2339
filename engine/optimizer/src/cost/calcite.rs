//! The costs of Apache Calcite's enumerable operators. They have three parts, of which it compares only the rows.

use planlab_plan::Side;

use super::{Cost, CostModel, Flow, JoinWork, Operation, Work};
use crate::formula::{Sheet, Term};

pub(crate) struct Calcite;

impl CostModel for Calcite {
    fn cost(&self, operation: &Operation, sheet: &mut Sheet) -> Cost {
        let (rows, cpu) = rows_and_cpu(operation, sheet);
        let (rows, cpu) = (sheet.line("rows", rows), sheet.line("cpu", cpu));
        Cost { rows: sheet.line("cost", rows).value, cpu: cpu.value, ..Cost::default() }
    }

    fn total(&self, cost: &Cost) -> f64 {
        cost.rows
    }

    fn unit(&self) -> &'static str {
        "the rows part of Calcite's cost"
    }
}

fn rows_and_cpu(operation: &Operation, sheet: &mut Sheet) -> (Term, Term) {
    let output = sheet.term("output", operation.output.rows);
    let without_cpu = |rows: Term| (rows, 0.0.into());
    match operation.work {
        // Only a filterable table takes conditions, and it is read by an interpreter, whose cost hides the scan's.
        Work::Scan { conditions, .. } if conditions > 0.0 => (0.5 * output.clone(), 0.5 * output),
        Work::Scan { table, .. } => scan(table, operation.output.columns, sheet),
        Work::IndexScan { table, fetched, .. } => {
            scan(Flow { rows: fetched, ..table }, operation.output.columns, sheet)
        }
        Work::Filter { input, .. } => (output, sheet.term("input", input.rows)),
        Work::Output { input } if input.columns == operation.output.columns => without_cpu(0.0.into()),
        Work::Project { .. } | Work::Output { .. } => {
            (output.clone(), output * sheet.term("expressions", operation.output.columns))
        }
        Work::HashJoin { .. } | Work::NestedLoop { .. } if operation.is_logical => without_cpu(output),
        Work::HashJoin { join, build } => without_cpu(hash_join(output, join, build, sheet)),
        Work::MergeJoin { join, .. } => {
            without_cpu(sheet.term("L", join.left.rows) + sheet.term("R", join.right.rows) + output)
        }
        Work::NestedLoop { .. } => without_cpu(10.0 * output),
        Work::IndexJoin { join, .. } | Work::DependentJoin { join } => {
            without_cpu(output + sheet.term("L", join.left.rows))
        }
        Work::HashAggregate(work) | Work::StreamAggregate(work) => {
            let (calls, sums) = (sheet.term("calls", work.calls), sheet.term("sums", work.sums));
            without_cpu(output * (1.0 + 0.125 * calls + 0.0125 * sums))
        }
        Work::Sort { input, .. } => sort(input, input.rows, sheet),
        Work::TopN { input, kept, .. } => sort(input, kept.min(input.rows), sheet),
        Work::Window { input, keys, calls } => {
            let rows = sheet.term("input", input.rows);
            (rows.clone(), rows * (1.0 + sheet.term("keys", keys) + sheet.term("calls", calls)))
        }
        Work::Share { input } => (sheet.term("input", input.rows), sheet.term("input", input.rows)),
        Work::Limit { .. } | Work::Exchange(_) | Work::Other { .. } => (output.clone(), output),
    }
}

/// Of a filterable table's scan, which the interpreter above it leaves out of its own cumulative cost.
pub fn bindable_scan_cost(rows: f64, fields_read: usize, fields: usize) -> Cost {
    let (rows, cpu) = scan(Flow { rows, columns: fields as f64 }, fields_read as f64, &mut Sheet::silent());
    Cost { rows: rows.value, cpu: cpu.value, ..Cost::default() }.times(0.01 * 0.5)
}

fn scan(table: Flow, read: f64, sheet: &mut Sheet) -> (Term, Term) {
    let rows = sheet.term("table", table.rows);
    let share = (sheet.term("fields read", read) + 2.0) / (sheet.term("fields", table.columns) + 2.0);
    let share = sheet.line("share", share);
    (rows.clone() * share.clone(), (rows + 1.0) * share)
}

/// Calcite always holds its right input, so L is the side that streams by.
fn hash_join(output: Term, join: JoinWork, build: Side, sheet: &mut Sheet) -> Term {
    let (streamed, held) = join.streamed_and_held(build);
    let left = sheet.term("L", streamed.rows);
    let output = match output.value {
        // It makes one order of the inputs a little dearer, so that the two never tie.
        _ if streamed.columns > held.columns => output,
        ..10.0 => output * 1.001,
        _ => output + 1.0,
    };
    output + n_log_n(left.clone(), left) + sheet.term("R", held.rows)
}

fn sort(input: Flow, kept: f64, sheet: &mut Sheet) -> (Term, Term) {
    let kept = sheet.term("kept", kept);
    let comparisons = n_log_n(sheet.term("input", input.rows), kept.clone());
    (kept, comparisons * 4.0 * (sheet.term("columns", input.columns) + 3.0))
}

fn n_log_n(rows: Term, among: Term) -> Term {
    if among.value < std::f64::consts::E { rows } else { rows * among.ln() }
}
