//! The result of a statement.

use planlab_exec::ResultSet;
use planlab_plan::{Op, Plan, Type, Value};
use planlab_protocol::{Cell, ResultColumn};

pub struct Rows {
    columns: Vec<ResultColumn>,
    content: Content,
}

enum Content {
    Executed(ResultSet),
    /// The lines of a text, as one column.
    Lines(Vec<String>),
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
        Rows {
            columns: vec![result_column(column, Type::Text)],
            content: Content::Lines(text.lines().map(str::to_owned).collect()),
        }
    }

    pub fn columns(&self) -> &[ResultColumn] {
        &self.columns
    }

    pub fn count(&self) -> usize {
        match &self.content {
            Content::Executed(result) => result.len(),
            Content::Lines(lines) => lines.len(),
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
            Content::Lines(lines) => vec![Value::text(&lines[index])],
        }
    }
}
