//! Rows as Apache Drill 1.1 estimates them: tables have their true counts, and a join as many as its larger input.

use planlab_plan::{Expr, Join, JoinKind, Op, Plan};

use super::guesses::{self, at_least_one, selectivity};
use crate::RowModel;
use crate::formula::{Sheet, Term};

pub(super) struct DrillRows;

impl RowModel for DrillRows {
    fn rows(&self, plan: &Plan, inputs: &[f64], sheet: &mut Sheet) -> Option<Term> {
        let rows = match plan.op() {
            Op::Scan(scan) if scan.filter.is_empty() => sheet.term("table", scan.table.rows as f64),
            Op::Scan(scan) => sheet.term("table", scan.table.rows as f64) * selectivity(&scan.filter, sheet),
            Op::Join(join) if join.kind.outputs_right() && join.kind != JoinKind::Single => {
                join_rows(join, inputs, sheet)
            }
            Op::Join(join) => guesses::join_rows(join, inputs, sheet),
            _ => guesses::rows(plan, inputs, sheet)?,
        };
        Some(at_least_one(rows))
    }

    fn share(&self, conditions: &[&Expr]) -> f64 {
        guesses::share(conditions)
    }
}

/// An inner join's other conditions count as the filter that they become.
fn join_rows(join: &Join<Plan>, inputs: &[f64], sheet: &mut Sheet) -> Term {
    let (left, right) = (sheet.term("L", inputs[0]), sheet.term("R", inputs[1]));
    let is_inner = join.kind == JoinKind::Inner;
    let others: Vec<_> = join.on.iter().filter(|on| is_inner && join.equated(&on.expr).is_none()).collect();
    let rows = if others.len() == join.on.len() { left * right } else { left.max(right) };
    if others.is_empty() { rows } else { rows * selectivity(others, sheet) }
}
