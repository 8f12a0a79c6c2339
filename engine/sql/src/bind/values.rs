//! VALUES.

use planlab_plan::{
    Column, Expr, NamedExpr, OutputColumn, Plan, Project, Result, Span, Union, UnionInput, Values,
};

use super::scope::Scope;
use super::sets::check_width;
use super::subquery::columns_of;
use super::{Binder, Rows};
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
        let plan = match self.scope.attachments.is_empty() {
            true => self.node(Values { columns: own, rows }, span)?,
            false => self.selected_rows(own, rows, span)?,
        };
        Ok(Rows { plan, columns, order: Vec::new() })
    }

    /// Rows with subqueries need an input to join them to, so each becomes a SELECT without FROM.
    fn selected_rows(&mut self, columns: Vec<Column>, mut rows: Vec<Vec<Expr>>, span: Span) -> Result<Plan> {
        if rows.len() == 1 {
            return self.selected_row(&columns, rows.remove(0), span);
        }
        let mut inputs = Vec::new();
        for row in rows {
            let twin = |column: &Column| self.ids.column(column.name(), column.name(), column.ty());
            let own: Vec<Column> = columns.iter().map(twin).collect();
            inputs.push(UnionInput { input: self.selected_row(&own, row, span)?, columns: own });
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
