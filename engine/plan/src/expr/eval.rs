//! The reference evaluator: one row at a time, written to be obviously right.
//! Constant folding uses it, and the executor's kernels are tested against it.

use super::{Comparison, Expr, ExprKind};
use crate::{Column, Error, Result, Value};

type Row<'a> = &'a dyn Fn(&Column) -> Value;

impl Expr {
    /// The value on the row whose columns `row` gives.
    pub fn eval(&self, row: Row) -> Result<Value> {
        self.eval_unplaced(row).map_err(|error| error.at(self.span()))
    }

    /// The value of an expression that is constant and does not fail.
    pub fn constant_value(&self) -> Option<Value> {
        self.is_constant().then(|| self.eval(&|_| Value::Null).ok())?
    }

    /// The value of a call or a cast, given those of its arguments.
    pub fn apply(&self, values: &[Value]) -> Result<Value> {
        match self.kind() {
            ExprKind::Call(function) => function.eval(values, self),
            _ => values[0].cast_from(self.args()[0].ty(), self.ty()),
        }
    }

    fn eval_unplaced(&self, row: Row) -> Result<Value> {
        let truths = || self.args().iter().map(|term| Ok(term.eval(row)?.as_bool()));
        Ok(match (self.kind(), self.args()) {
            (ExprKind::Column(column), _) => row(column),
            (ExprKind::Literal(value), _) => value.clone(),
            (ExprKind::Parameter(index), _) => return Err(Error::awaiting(*index)),
            (ExprKind::And, _) => decided_by(false, truths())?,
            (ExprKind::Or, _) => decided_by(true, truths())?,
            (ExprKind::Not, [term]) => term.eval(row)?.as_bool().map(|truth| !truth).into(),
            (ExprKind::IsNull, [value]) => Value::Boolean(value.eval(row)?.is_null()),
            (ExprKind::IsNotNull, [value]) => Value::Boolean(!value.eval(row)?.is_null()),
            (ExprKind::Compare(comparison), [a, b]) => comparison.eval(&a.eval(row)?, &b.eval(row)?).into(),
            (ExprKind::InList, [value, list @ ..]) => {
                let value = value.eval(row)?;
                let list = eval_all(list, row)?;
                decided_by(true, list.iter().map(|item| Ok(Comparison::Equal.eval(&value, item))))?
            }
            (ExprKind::Between, [value, low, high]) => {
                let value = value.eval(row)?;
                let above = Comparison::GreaterOrEqual.eval(&value, &low.eval(row)?);
                let below = Comparison::LessOrEqual.eval(&value, &high.eval(row)?);
                decided_by(false, [Ok(above), Ok(below)].into_iter())?
            }
            (ExprKind::Case, [branches @ .., otherwise]) => {
                for branch in branches.chunks(2) {
                    if branch[0].eval(row)?.as_bool() == Some(true) {
                        return branch[1].eval(row);
                    }
                }
                otherwise.eval(row)?
            }
            (ExprKind::Coalesce, args) => {
                let mut values = args.iter().map(|arg| arg.eval(row));
                values.find(|value| !matches!(value, Ok(Value::Null))).unwrap_or(Ok(Value::Null))?
            }
            (ExprKind::Cast { .. } | ExprKind::Call(_), args) => self.apply(&eval_all(args, row)?)?,
            (kind, args) => return Err(Error::internal(format!("{kind:?} has {} arguments", args.len()))),
        })
    }
}

fn eval_all(exprs: &[Expr], row: Row) -> Result<Vec<Value>> {
    exprs.iter().map(|expr| expr.eval(row)).collect()
}

/// Three-valued OR when `decisive` is true, and AND when it is false.
fn decided_by(decisive: bool, truths: impl Iterator<Item = Result<Option<bool>>>) -> Result<Value> {
    let mut undecided = Value::Boolean(!decisive);
    for truth in truths {
        match truth? {
            Some(truth) if truth == decisive => return Ok(Value::Boolean(decisive)),
            Some(_) => {}
            None => undecided = Value::Null,
        }
    }
    Ok(undecided)
}

impl Comparison {
    /// None stands for NULL.
    pub fn eval(self, left: &Value, right: &Value) -> Option<bool> {
        let known = self.is_null_safe() || !(left.is_null() || right.is_null());
        known.then(|| self.holds(left.compare(right)))
    }
}
