//! The costs of Apache Drill 1.1. It compares cpu + io + network + memory, and only shows the rows.

use planlab_plan::Side;

use super::{Cost, CostModel, Delivery, ExchangeWork, Flow, JoinWork, Operation, Work};
use crate::formula::{Sheet, Term};

/// The cpu that one row costs, for one key or one expression.
const COMPARE: f64 = 4.0;
const PROJECT: f64 = 4.0;
const HASH: f64 = 8.0;
const CALL: f64 = 12.0;
const NESTED_LOOP_FACTOR: f64 = 100.0;
/// Taking a row out of a batch, to send it.
const COPY: f64 = 8.0;
const NETWORK_PER_BYTE: f64 = 512.0;
/// In bytes.
const FIELD_WIDTH: f64 = 8.0;
const HASH_TABLE_FACTOR: f64 = 1.1;

pub(crate) struct Drill;

/// Rows, cpu and memory. Only an exchange uses the network, and 1.1 charges no io.
type Parts = [Term; 3];

impl CostModel for Drill {
    fn cost(&self, operation: &Operation, sheet: &mut Sheet) -> Cost {
        let [rows, cpu, memory] = parts(operation, sheet);
        let (rows, cpu) = (sheet.line("rows", rows), sheet.line("cpu", cpu));
        let mut cost = Cost { rows: rows.value, cpu: cpu.value, memory: memory.value, ..Cost::default() };
        let mut total = if memory.value > 0.0 { cpu + sheet.line("memory", memory) } else { cpu };
        if let Work::Exchange(work) = &operation.work {
            let network = sheet.line("network", network(work, sheet));
            (cost.network, total) = (network.value, total + network);
        }
        sheet.line("cost", total);
        cost
    }

    fn total(&self, cost: &Cost) -> f64 {
        (cost.cpu + cost.io + cost.network + cost.memory).min(f64::MAX)
    }

    fn unit(&self) -> &'static str {
        "cpu + io + network + memory"
    }
}

fn parts(operation: &Operation, sheet: &Sheet) -> Parts {
    let output = operation.output;
    let n = |flow: Flow| sheet.term("n", flow.rows);
    // Most operators cost some cpu for each row that they read.
    let per_row = |rows: Term, cpu: Term| [rows.clone(), rows * cpu, 0.0.into()];
    match operation.work {
        Work::Scan { table, .. } => per_row(n(table), sheet.term("columns", output.columns).max(1.0)),
        Work::IndexScan { fetched, .. } => {
            per_row(sheet.term("n", fetched), sheet.term("columns", output.columns).max(1.0))
        }
        Work::Filter { input, conditions } => {
            per_row(n(input), COMPARE * sheet.term("conditions", conditions))
        }
        Work::Project { computed: 0.0 } => [0.0; 3].map(Term::from),
        Work::Project { computed } => per_row(n(output), PROJECT * sheet.term("computed", computed)),
        Work::HashJoin { join, build } => hash_join(join, build, sheet),
        Work::MergeJoin { join, .. } | Work::IndexJoin { join, .. } => {
            let rows = sheet.term("L", join.left.rows) + sheet.term("R", join.right.rows);
            per_row(rows, COMPARE * sheet.term("k", join.keys))
        }
        Work::NestedLoop { join, .. } | Work::DependentJoin { join } => {
            let pairs = sheet.term("L", join.left.rows) * sheet.term("R", join.right.rows);
            let conditions = sheet.term("conditions", join.keys + join.conditions).max(1.0);
            per_row(pairs, conditions * COMPARE * NESTED_LOOP_FACTOR)
        }
        Work::HashAggregate(work) => {
            let (rows, keys) = (n(work.input), sheet.term("k", work.keys));
            let cpu = rows.clone() * (HASH * keys.clone() + CALL * sheet.term("calls", work.calls));
            [rows.clone(), cpu, hash_table(keys, rows)]
        }
        Work::StreamAggregate(work) => {
            let cpu = COMPARE * sheet.term("k", work.keys) + CALL * sheet.term("calls", work.calls);
            per_row(n(work.input), cpu)
        }
        Work::Sort { input, keys } => {
            let cpu = comparisons(n(input), keys, n(input), sheet);
            [n(input), cpu, FIELD_WIDTH * sheet.term("columns", input.columns) * n(input)]
        }
        Work::TopN { input, keys, kept } => {
            let kept = sheet.term("kept", kept.min(input.rows));
            [n(input), comparisons(n(input), keys, kept, sheet), 0.0.into()]
        }
        Work::Exchange(work) => match work.delivery {
            Delivery::Merge => per_row(n(work.rows), COPY + COMPARE * sheet.term("N", work.senders).log2()),
            Delivery::Hash => per_row(n(work.rows), HASH / sheet.term("k", work.keys) + COPY),
            _ => per_row(n(work.rows), COPY.into()),
        },
        Work::Limit { .. } => per_row(n(output), COMPARE.into()),
        Work::Window { input, .. } | Work::Share { input } => per_row(n(input), 1.0.into()),
        Work::Other { input } => per_row(sheet.term("n", input.rows.max(output.rows)), 1.0.into()),
        Work::Output { .. } => [0.1 * n(output), 0.1 * n(output), 0.0.into()],
    }
}

/// Drill orders a join so that R is the smaller input, and swaps sides only after it has compared costs.
fn hash_join(join: JoinWork, build: Side, sheet: &Sheet) -> Parts {
    let (left, right) =
        join.streamed_and_held(if join.left.rows < join.right.rows { build } else { Side::Right });
    let (left, right, keys) =
        (sheet.term("L", left.rows), sheet.term("R", right.rows), sheet.term("k", join.keys));
    let rows = left.clone() + right.clone();
    let cpu = HASH * keys.clone() * rows.clone() + COMPARE * keys.clone() * left;
    [rows, cpu, hash_table(keys, right)]
}

fn network(work: &ExchangeWork, sheet: &Sheet) -> Term {
    let bytes = sheet.term("n", work.rows.rows) * FIELD_WIDTH * sheet.term("columns", work.rows.columns);
    match work.delivery {
        Delivery::Broadcast => NETWORK_PER_BYTE * bytes * (sheet.term("N", work.receivers) - 0.9),
        _ => NETWORK_PER_BYTE * bytes,
    }
}

/// An entry has its keys, a hash value and a link.
fn hash_table(keys: Term, entries: Term) -> Term {
    (FIELD_WIDTH * keys + 8.0) * entries * HASH_TABLE_FACTOR
}

fn comparisons(rows: Term, keys: f64, among: Term, sheet: &Sheet) -> Term {
    COMPARE * sheet.term("k", keys) * rows * among.max(1.0).log2()
}
