//! One row, and expressions on it.

use planlab_plan::{Column, Expr, Result, Value};

/// A column that it lacks is NULL, which pads the rows of an outer join.
#[derive(Clone, Default)]
pub(super) struct Row(pub Vec<(Column, Value)>);

impl Row {
    pub fn new(columns: &[Column], values: Vec<Value>) -> Row {
        Row(columns.iter().cloned().zip(values).collect())
    }

    pub fn beside(&self, other: &Row) -> Row {
        Row([&self.0[..], &other.0[..]].concat())
    }

    fn get(&self, column: &Column) -> Value {
        self.0.iter().find(|(own, _)| own == column).map_or(Value::Null, |(_, value)| value.clone())
    }

    pub fn values(&self, columns: &[Column]) -> Vec<Value> {
        columns.iter().map(|column| self.get(column)).collect()
    }

    pub fn eval(&self, expr: &Expr) -> Result<Value> {
        expr.eval(&|column| self.get(column))
    }

    pub fn eval_all(&self, exprs: &[Expr]) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    /// Each term shields those after it.
    pub fn passes(&self, conditions: &[Expr]) -> Result<bool> {
        for term in conditions.iter().flat_map(Expr::and_terms) {
            if self.eval(term)?.as_bool() != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// NULL equals NULL here. The log keeps all tables small, so they are searched from end to end.
pub(super) fn are_same(a: &[Value], b: &[Value]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.compare(b).is_eq())
}
