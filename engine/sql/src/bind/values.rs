//! VALUES.

use planlab_plan::{
    Column, Expr, NamedExpr, OutputColumn, Plan, Project, Result, Span, Union, UnionInput, Values,
};

use super::scope::Scope;
use super::sets::check_width;
use super::subquery::columns_of;
use super::{Binder, Rows};
use crate::limits;
use crate::syntax::{self, Clause};

impl Binder<'_> {
    pub(super) fn values(
        &mut self,
        written: &[Clause<Vec<syntax::Expr>>],
        labels: &[&str],
        span: Span,
    ) -> Result<Rows> {
        let scope = Scope::new(Vec::new(), Some("VALUES"));
        Ok(self.within(scope, |this| this.written_rows(written, labels, span))?.0)
    }

    fn written_rows(
        &mut self,
        written: &[Clause<Vec<syntax::Expr>>],
        labels: &[&str],
        span: Span,
    ) -> Result<Rows> {
        let width = written[0].content.len();
        let mut rows = Vec::new();
        for row in written {
            check_width("row of VALUES", row.content.len(), width, row.span)?;
            rows.push(self.exprs(&row.content)?);
        }
        let mut columns = Vec::new();
        for index in 0..width {
            let values: Vec<Expr> = rows.iter().map(|row| row[index].clone()).collect();
            let ty =
                Expr::common_type(&values, "in one column of VALUES with").map_err(|error| error.at(span))?;
            for (row, value) in rows.iter_mut().zip(values) {
                row[index] = value.coerce(ty)?;
            }
            let name = format!("column{}", index + 1);
            let label = labels.get(index).copied().unwrap_or(&name);
            columns.push(OutputColumn { column: self.ids.column(label, label, ty), name });
        }
        let own = columns.iter().map(|named| named.column.clone()).collect();
        Ok(Rows { plan: self.runs_of_rows(own, &rows, span)?, columns, order: Vec::new() })
    }

    /// A row with a subquery needs an input to join it to, so it stands alone in a union with the others.
    fn runs_of_rows(&mut self, columns: Vec<Column>, rows: &[Vec<Expr>], span: Span) -> Result<Plan> {
        let attached = self.scope.columns.clone();
        let is_plain = |row: &Vec<Expr>| row.iter().all(|value| !value.columns().intersects(&attached));
        let runs: Vec<_> = rows.chunk_by(|row, next| is_plain(row) && is_plain(next)).collect();
        let plan_of = |this: &mut Self, columns: &[Column], run: &[Vec<Expr>]| match is_plain(&run[0]) {
            true => this.node(Values { columns: columns.to_vec(), rows: run.to_vec() }, span),
            false => this.selected_row(columns, run[0].clone(), span),
        };
        if let [only] = runs.as_slice() {
            return plan_of(self, &columns, only);
        }
        limits::check(runs.len(), limits::SET_OPERATIONS, "rows of VALUES with or between subqueries", span)?;
        let mut inputs = Vec::new();
        for run in runs {
            let twin = |column: &Column| self.ids.column(column.name(), column.name(), column.ty());
            let own: Vec<Column> = columns.iter().map(twin).collect();
            inputs.push(UnionInput { input: plan_of(self, &own, run)?, columns: own });
        }
        self.node(Union { inputs, columns, all: true }, span)
    }

    fn selected_row(&mut self, columns: &[Column], row: Vec<Expr>, span: Span) -> Result<Plan> {
        let input = self.one_row(span)?;
        let input = self.attach(input, &columns_of(&row))?;
        let items =
            columns.iter().cloned().zip(row).map(|(column, expr)| NamedExpr { column, expr }).collect();
        self.node(Project { input, items }, span)
    }
}
