//! The result of a statement.

use planlab_exec::ResultSet;
use planlab_plan::{Op, Plan, Type, Value};
use planlab_protocol::{Cell, ResultColumn};
use planlab_storage::Vector;

pub struct Rows {
    columns: Vec<ResultColumn>,
    content: Content,
}

enum Content {
    Executed(ResultSet),
    /// Rows of text that no plan computed.
    Listed(Vec<Vec<Value>>),
}

fn result_column(name: &str, ty: Type) -> ResultColumn {
    ResultColumn { name: name.to_owned(), type_name: ty.to_string(), numeric: ty.is_numeric() }
}

impl Rows {
    pub(crate) fn executed(plan: &Plan, result: ResultSet) -> Rows {
        let columns = match plan.op() {
            Op::Output(output) => {
                output.columns.iter().map(|named| result_column(&named.name, named.column.ty())).collect()
            }
            _ => Vec::new(),
        };
        Rows { columns, content: Content::Executed(result) }
    }

    pub(crate) fn lines(column: &str, text: &str) -> Rows {
        Rows::listed(&[column], text.lines().map(|line| vec![Value::text(line)]).collect())
    }

    pub(crate) fn listed(columns: &[&str], rows: Vec<Vec<Value>>) -> Rows {
        let columns = columns.iter().map(|name| result_column(name, Type::Text)).collect();
        Rows { columns, content: Content::Listed(rows) }
    }

    pub fn columns(&self) -> &[ResultColumn] {
        &self.columns
    }

    pub fn count(&self) -> usize {
        match &self.content {
            Content::Executed(result) => result.len(),
            Content::Listed(rows) => rows.len(),
        }
    }

    /// The rows from `offset` on, as exact text.
    pub fn cells_from(&self, offset: usize) -> impl Iterator<Item = Vec<Cell>> {
        let cell = |value: Value| (!value.is_null()).then(|| value.to_string());
        (offset..self.count()).map(move |index| self.values(index).into_iter().map(cell).collect())
    }

    pub(crate) fn values(&self, index: usize) -> Vec<Value> {
        match &self.content {
            Content::Executed(result) => result.row(index),
            Content::Listed(rows) => rows[index].clone(),
        }
    }

    /// Some rows of a query's result, column by column.
    pub(crate) fn vectors(&self, start: usize, rows: usize) -> Vec<(Vector, Type)> {
        match &self.content {
            Content::Executed(result) => result.vectors(start, rows),
            Content::Listed(_) => Vec::new(),
        }
    }
}
