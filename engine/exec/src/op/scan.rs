//! Reading a table, and skipping the row groups that its conditions rule out.

use std::cmp::Ordering;
use std::sync::Arc;

use planlab_plan::{self as plan, Column, Comparison, Error, Expr, ExprKind, Result, Value};
use planlab_storage::{ColumnReader, Table, ValueRange, Vector};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler};
use crate::expr::Conditions;
use crate::meter::Account;
use crate::node::{Flow, Operator, Outlet, Task};

/// The work of decoding one piece of a column: enough to end a turn.
const DECODING_WORK: usize = 1 << 20;

struct Scan {
    table: Arc<Table>,
    /// Positions in the table.
    columns: Vec<usize>,
    /// The row groups that may have rows that pass.
    groups: Vec<usize>,
    conditions: Conditions,
}

pub(crate) fn compile(compiler: &mut Compiler, scan: &plan::Scan) -> Result<Compiled> {
    let table = (compiler.tables)(scan.table.id);
    let table =
        table.ok_or_else(|| Error::binding(format!("the table {} has been removed", scan.table.name)))?;
    let may_pass = |group: &usize| {
        let range = |column: &Column| {
            let read = scan.columns.iter().find(|read| read.column == *column);
            read.map_or_else(ValueRange::default, |read| table.range(*group, read.index))
        };
        scan.filter.iter().all(|conjunct| may_hold(&conjunct.expr, &range))
    };
    let groups: Vec<usize> = (0..table.row_groups().len()).filter(may_pass).collect();
    compiler.rows_to_scan += groups.iter().map(|&group| table.row_groups()[group].rows()).sum::<u64>();
    let emitted: Vec<Column> = scan.columns.iter().map(|read| read.column.clone()).collect();
    let columns = scan.columns.iter().map(|read| read.index).collect();
    let conditions = compiler.conditions(&scan.filter, &emitted)?;
    Ok((Box::new(Scan { table, columns, groups, conditions }), emitted))
}

/// False only if no row whose values are in these ranges can make the condition true.
fn may_hold(condition: &Expr, range: &dyn Fn(&Column) -> ValueRange) -> bool {
    let may_compare =
        |value: &Expr, comparison: Comparison, other: &Expr| match (value.as_column(), other.as_literal()) {
            (Some(column), Some(constant)) if !comparison.is_null_safe() => {
                overlaps(&range(column), comparison, constant)
            }
            _ => true,
        };
    match (condition.kind(), condition.args()) {
        (ExprKind::And, terms) => terms.iter().all(|term| may_hold(term, range)),
        (ExprKind::Or, terms) => terms.iter().any(|term| may_hold(term, range)),
        (ExprKind::Compare(comparison), [a, b]) => {
            may_compare(a, *comparison, b) && may_compare(b, comparison.flipped(), a)
        }
        (ExprKind::Between, [value, low, high]) => {
            may_compare(value, Comparison::GreaterOrEqual, low)
                && may_compare(value, Comparison::LessOrEqual, high)
        }
        (ExprKind::InList, [value, list @ ..]) => {
            list.iter().any(|item| may_compare(value, Comparison::Equal, item))
        }
        _ => true,
    }
}

fn overlaps(range: &ValueRange, comparison: Comparison, constant: &Value) -> bool {
    let least = range.low.as_ref().map_or(Ordering::Less, |low| low.compare(constant));
    let greatest = range.high.as_ref().map_or(Ordering::Greater, |high| high.compare(constant));
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    orders.into_iter().any(|order| (least..=greatest).contains(&order) && comparison.holds(order))
}

impl Operator for Scan {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            for &group in &self.groups {
                let shape = self.table.row_groups()[group];
                let mut readers: Vec<_> =
                    self.columns.iter().map(|&at| self.table.reader(group, at)).collect();
                for piece in 0..shape.pieces() {
                    let mut vectors = Vec::with_capacity(readers.len());
                    for reader in &mut readers {
                        vectors.push(read(reader, piece, out.account).await?);
                    }
                    self.emit_piece(Batch::new(vectors, shape.rows_in(piece)), &mut out).await?;
                }
            }
            Ok(())
        })
    }
}

async fn read(reader: &mut ColumnReader<'_>, piece: usize, account: Account<'_>) -> Result<Vector> {
    let mut vector = reader.ready(piece);
    loop {
        if let Some(vector) = vector {
            return Ok(vector);
        }
        vector = reader.decode_towards(piece).map_err(|error| error.at(account.plan.span()))?;
        account.pause_after(DECODING_WORK).await;
    }
}

impl Scan {
    async fn emit_piece(&self, piece: Batch, out: &mut Outlet<'_>) -> Flow {
        for (_, batch) in piece.chunks() {
            let passed = self.conditions.filter(&batch, out.account)?;
            // A subquery that reads a table again for every outer row is a nested loop, and pays like one.
            if !out.is_first_run() {
                out.account.charge(batch.rows() - passed.rows())?;
            }
            out.emit(passed).await?;
            if out.is_first_run() {
                out.account.meter.scanned.update(|scanned| scanned + batch.rows() as u64);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::{Ids, Type};

    use super::*;

    #[test]
    fn a_row_group_is_skipped_exactly_when_no_value_in_its_range_passes() {
        use Comparison::{Distinct, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let x = Expr::column(&Ids::new().column("x", "x", Type::Integer));
        let number = |n: i128| Expr::literal(Value::Integer(n), Type::Integer);
        for (low, high, n) in (0..8).flat_map(|n| [(2, 2, n), (2, 5, n)]) {
            let mut conditions = vec![
                Expr::between(x.clone(), number(n), number(n + 1)).unwrap(),
                Expr::in_list(x.clone(), vec![number(n), number(9)]).unwrap(),
            ];
            for test in [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual] {
                conditions.push(Expr::comparison(test, x.clone(), number(n)));
                conditions.push(Expr::comparison(test, number(n), x.clone()));
            }
            let range =
                |_: &Column| ValueRange { low: Some(Value::Integer(low)), high: Some(Value::Integer(high)) };
            for condition in conditions {
                let passes = |value| condition.eval(&|_| Value::Integer(value)) == Ok(Value::Boolean(true));
                assert_eq!(may_hold(&condition, &range), (low..=high).any(passes), "{condition}");
                assert!(may_hold(&condition, &|_| ValueRange::default()));
            }
            // The range says nothing of NULLs, which are distinct from any constant.
            assert!(may_hold(&Expr::comparison(Distinct, x.clone(), number(n)), &range));
        }
    }
}
