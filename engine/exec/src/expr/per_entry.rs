//! Evaluating an expression of one text column once for each entry of its dictionary, not for each row.

use std::cell::RefCell;
use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Expr, Result, Risk, Type};
use planlab_storage::{Data, Pool, Vector};

use super::{Program, Scope};
use crate::batch::Batch;
use crate::meter::Account;

/// Several batches share a pool, so it pays even with more entries than one batch has rows.
const ENTRIES_PER_ROW: usize = 2;

pub(super) struct PerEntry {
    position: usize,
    /// For batches of that column alone.
    program: Program,
    /// The last pool, with the result for each of its entries and then for NULL.
    known: RefCell<Option<(Arc<Pool>, Vector)>>,
}

impl PerEntry {
    /// Only for an expression that cannot fail, as it also meets entries that no row has.
    pub fn compile(expr: &Expr, scope: Scope) -> Result<Option<PerEntry>> {
        fn per_row(expr: &Expr, scope: Scope) -> Result<Program> {
            Program::per_row(expr, scope, per_row)
        }
        let suits = expr.columns().len() == 1 && expr.as_column().is_none() && !expr.is_volatile();
        let read = scope.columns.iter().position(|column| expr.columns().contains(column));
        let is_text = |ty: Type| ty == Type::Text || ty.holds_json();
        match read.filter(|&at| suits && expr.risk() == Risk::Never && is_text(scope.columns[at].ty())) {
            None => Ok(None),
            Some(position) => {
                let program = per_row(expr, Scope { columns: &scope.columns[position..=position], ..scope })?;
                Ok(Some(PerEntry { position, program, known: RefCell::default() }))
            }
        }
    }

    /// The column, and the result for each entry and then for NULL. None if that is too much work for so many rows.
    pub fn by_entry(&self, batch: &Batch, rows: usize, account: Account) -> Result<Option<(Vector, Vector)>> {
        let column = batch.column(self.position);
        let Data::Text(_, pool) = column.data() else { unreachable!("text is held in a pool") };
        let mut known = self.known.borrow_mut();
        let results = match &mut *known {
            Some((own, results)) if Arc::ptr_eq(own, pool) => &*results,
            _ if pool.len() > ENTRIES_PER_ROW * rows => return Ok(None),
            stale => &stale.insert((pool.clone(), self.program.eval(&entries_then_null(pool), account)?)).1,
        };
        Ok(Some((column.clone(), results.clone())))
    }

    pub fn eval(&self, batch: &Batch, account: Account) -> Result<Vector> {
        let Some((column, results)) = self.by_entry(batch, batch.rows(), account)? else {
            return self.program.eval(&batch.project(&[self.position]), account);
        };
        let Data::Text(codes, pool) = column.data() else { unreachable!("text is held in a pool") };
        Ok(match column.nulls() {
            None => results.slice(0, pool.len()).take(codes),
            Some(nulls) => {
                let code = |(&code, valid)| if valid { code } else { pool.len() as u32 };
                results.take(&codes.iter().zip(nulls).map(code).collect::<Vec<_>>())
            }
        })
    }
}

fn entries_then_null(pool: &Arc<Pool>) -> Batch {
    let codes: Vec<u32> = (0..pool.len() as u32).chain([0]).collect();
    let rows = codes.len();
    let nulls = NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| row < pool.len()));
    Batch::new([Vector::new(Data::Text(codes.into(), pool.clone()), Some(nulls))], rows)
}
