//! C_out: a plan costs the rows that its joins produce, and nothing else.

use super::{Cost, CostModel, Operation, Work};
use crate::formula::Sheet;

pub(crate) struct Textbook;

impl CostModel for Textbook {
    fn cost(&self, operation: &Operation, sheet: &mut Sheet) -> Cost {
        let rows = match operation.work {
            Work::HashJoin { .. }
            | Work::NestedLoop { .. }
            | Work::MergeJoin { .. }
            | Work::IndexJoin { .. }
            | Work::DependentJoin { .. } => sheet.term("output", operation.output.rows),
            _ => 0.0.into(),
        };
        Cost { rows: sheet.line("cost", rows).value, ..Cost::default() }
    }

    fn total(&self, cost: &Cost) -> f64 {
        cost.rows
    }

    fn unit(&self) -> &'static str {
        "rows that joins produce"
    }
}
