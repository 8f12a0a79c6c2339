//! Rows that are written out in the query.

use planlab_plan::{self as plan, Result, Type};
use planlab_storage::VectorBuilder;

use crate::batch::{BATCH_ROWS, Batch};
use crate::compile::{Compiled, Compiler};
use crate::expr::Program;
use crate::meter::Account;
use crate::node::{Operator, Outlet, Task};

struct Values {
    types: Vec<Type>,
    rows: Vec<Vec<Program>>,
}

pub(crate) fn compile(compiler: &Compiler, values: &plan::Values) -> Result<Compiled> {
    let rows = values.rows.iter().map(|row| compiler.programs(row, &[])).collect::<Result<_>>()?;
    let types = values.columns.iter().map(plan::Column::ty).collect();
    Ok((Box::new(Values { types, rows }), values.columns.clone()))
}

impl Operator for Values {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            for rows in self.rows.chunks(BATCH_ROWS) {
                out.emit(self.evaluate(rows, out.account)?).await?;
            }
            Ok(())
        })
    }
}

impl Values {
    fn evaluate(&self, rows: &[Vec<Program>], account: Account) -> Result<Batch> {
        let mut columns: Vec<_> = self.types.iter().map(|ty| VectorBuilder::new(*ty)).collect();
        for row in rows {
            for (column, cell) in columns.iter_mut().zip(row) {
                column.append(&cell.eval(&Batch::without_columns(1), account)?);
            }
        }
        Ok(Batch::new(columns.into_iter().map(VectorBuilder::finish), rows.len()))
    }
}
