//! Rows as Apache Calcite estimates them without statistics.

use planlab_plan::{Expr, Op, Plan, Source, TableDef};

use super::guesses::{self, at_least_one};
use crate::RowModel;
use crate::formula::{Sheet, Term};

const ROWS_WITHOUT_STATISTICS: f64 = 100.0;

/// A CSV file does not say how many rows it has.
pub(super) fn table_rows(table: &TableDef) -> f64 {
    if table.is_csv() && table.rows_source != Source::User {
        ROWS_WITHOUT_STATISTICS
    } else {
        table.rows as f64
    }
}

pub(super) struct CalciteRows;

impl RowModel for CalciteRows {
    fn rows(&self, plan: &Plan, inputs: &[f64], sheet: &mut Sheet) -> Option<Term> {
        let rows = match plan.op() {
            // Conditions in a filterable table's scan do not lower its estimate.
            Op::Scan(scan) => sheet.term("table", table_rows(&scan.table)),
            Op::Join(join) => guesses::join_rows(join, inputs, sheet),
            _ => guesses::rows(plan, inputs, sheet)?,
        };
        Some(at_least_one(rows))
    }

    fn share(&self, conditions: &[&Expr]) -> f64 {
        guesses::share(conditions)
    }
}
