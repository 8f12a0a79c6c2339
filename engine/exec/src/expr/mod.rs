//! Evaluating expressions on batches, with the same values and errors as the reference evaluator.
//!
//! A kernel never raises an error. When it cannot vouch for a batch it declines, and the reference
//! implementation runs on it row by row.

mod arithmetic;
mod cast;
mod compare;
mod in_list;
mod like;
mod logic;
mod math;
mod nested;
mod per_entry;
mod search;
mod temporal;
mod text;

use std::cell::RefCell;
use std::rc::Rc;

use arrow_buffer::NullBuffer;
use planlab_plan::{Column, Comparison, Error, Expr, ExprKind, Function, Result, Risk, Type, Value};
use planlab_storage::{Data, Vector, VectorBuilder};

pub(crate) use cast::doubles;
pub(crate) use compare::{comparable, float_key, vectors as compare_vectors, with_constant};
pub(crate) use logic::{Conditions, truths};
pub(crate) use nested::{json_text, sort_keys};

use crate::batch::{BATCH_ROWS, Batch, Slot};
use crate::meter::Account;
use in_list::ConstantList;
use per_entry::PerEntry;

/// The work of one call of the reference implementation.
const REFERENCE_WORK: usize = 150;
/// Reading a string is work by its length. A batch of strings this long ends a turn.
const MOST_TEXT_WORK: usize = 1024;

/// A column of an enclosing query, and its value in the current run of a dependent join.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub column: Column,
    pub value: Rc<RefCell<Value>>,
}

/// What an expression may read: the columns of its batches, and parameters.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub columns: &'a [Column],
    pub parameters: &'a [Parameter],
}

/// Takes all arguments, and gives None to decline.
type Kernel = Box<dyn Fn(&[Vector]) -> Option<Vector>>;

/// An expression that is ready to run.
pub(crate) struct Program {
    expr: Expr,
    step: Step,
    args: Vec<Program>,
}

enum Step {
    /// A column of the batch.
    Input(usize),
    /// The same for all rows: it reads these parameters at most.
    Scalar(Vec<Parameter>),
    PerEntry(Box<PerEntry>),
    InConstants(Box<ConstantList>),
    /// A cast or a call.
    Apply(Option<Kernel>),
    /// Any other kind of expression.
    Builtin,
}

impl Program {
    pub fn compile(expr: &Expr, scope: Scope) -> Result<Program> {
        match PerEntry::compile(expr, scope)? {
            Some(step) => {
                Ok(Program { expr: expr.clone(), step: Step::PerEntry(step.into()), args: Vec::new() })
            }
            None => Program::per_row(expr, scope, Program::compile),
        }
    }

    fn per_row(
        expr: &Expr,
        scope: Scope,
        compile_arg: fn(&Expr, Scope) -> Result<Program>,
    ) -> Result<Program> {
        let varies = expr.is_volatile() || scope.columns.iter().any(|column| expr.columns().contains(column));
        let (step, args) = match expr.kind() {
            _ if !varies => (Step::Scalar(parameters_of(expr, scope)?), &[][..]),
            ExprKind::Column(column) => {
                (Step::Input(scope.columns.iter().take_while(|own| *own != column).count()), &[][..])
            }
            ExprKind::InList => match ConstantList::compile(expr) {
                Some(list) => (Step::InConstants(list.into()), &expr.args()[..1]),
                None => (Step::Builtin, expr.args()),
            },
            ExprKind::Cast { .. } => (Step::Apply(cast::kernel(expr.args()[0].ty(), expr.ty())), expr.args()),
            ExprKind::Call(function) => (Step::Apply(kernel(*function, expr)), expr.args()),
            _ => (Step::Builtin, expr.args()),
        };
        let args = args.iter().map(|arg| compile_arg(arg, scope)).collect::<Result<_>>()?;
        Ok(Program { expr: expr.clone(), step, args })
    }

    pub fn ty(&self) -> Type {
        self.expr.ty()
    }

    /// The batch must have rows, since a constant part is evaluated even without them.
    pub fn eval(&self, batch: &Batch, account: Account) -> Result<Vector> {
        account.work(batch.rows() + 50);
        match &self.step {
            Step::Input(position) => {
                let column = batch.column(*position);
                if let Data::Text(_, pool) = column.data() {
                    account.work(batch.rows() * (pool.memory() / pool.len()).min(MOST_TEXT_WORK));
                }
                Ok(column.clone())
            }
            Step::Scalar(parameters) => {
                Ok(Vector::repeat(&eval_once(&self.expr, parameters)?, self.ty(), batch.rows()))
            }
            Step::PerEntry(per_entry) => per_entry.eval(batch, account),
            Step::InConstants(list) => Ok(list.test(&self.args[0].eval(batch, account)?)),
            Step::Apply(kernel) => {
                let args = eval_all(&self.args, batch, account)?;
                match kernel.as_ref().and_then(|kernel| kernel(&args)) {
                    Some(result) => Ok(result),
                    None => self.apply_by_row(&args, batch.rows(), account),
                }
            }
            Step::Builtin => self.builtin(batch, account),
        }
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// If it reads one column with a dictionary: that column, and the result for each entry and then for NULL.
    pub fn by_entry(&self, batch: &Batch, account: Account) -> Result<Option<(Vector, Vector)>> {
        match &self.step {
            Step::PerEntry(per_entry) => per_entry.by_entry(batch, batch.rows().max(BATCH_ROWS), account),
            _ => Ok(None),
        }
    }

    /// Leaves a column that only passes through ungathered.
    pub fn slot(&self, batch: &Batch, account: Account) -> Result<Slot> {
        match self.step {
            Step::Input(position) => Ok(batch.slot(position)),
            _ => self.eval(batch, account).map(Slot::from),
        }
    }

    /// Its value, if that is the same for all rows.
    pub fn scalar(&self) -> Result<Option<Value>> {
        match &self.step {
            Step::Scalar(parameters) => eval_once(&self.expr, parameters).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether it cannot fail, and is quicker to run on rows that do not matter than to pick the others out.
    fn is_cheap(&self) -> bool {
        let plain = |arg: &Program| match arg.step {
            Step::Input(_) | Step::Scalar(_) => !arg.ty().is_pooled() && arg.ty() != Type::Interval,
            _ => false,
        };
        let is_test = matches!(
            self.expr.kind(),
            ExprKind::Compare(_) | ExprKind::Between | ExprKind::IsNull | ExprKind::IsNotNull
        );
        is_test
            && matches!(self.step, Step::Builtin)
            && self.expr.risk() == Risk::Never
            && self.args.iter().all(plain)
    }

    fn builtin(&self, batch: &Batch, account: Account) -> Result<Vector> {
        let eval = |arg: &Program| arg.eval(batch, account);
        let compare = |value: &Vector, comparison, other: &Program| match other.scalar()? {
            Some(constant) => Ok(with_constant(value, comparison, &constant, other.ty())),
            None => Ok(compare::vectors(value, comparison, &eval(other)?, other.ty())),
        };
        match (self.expr.kind(), self.args.as_slice()) {
            (ExprKind::And, terms) => logic::connective(false, terms, batch, account),
            (ExprKind::Or, terms) => logic::connective(true, terms, batch, account),
            (ExprKind::Not, [term]) => Ok(logic::not(&eval(term)?)),
            (ExprKind::IsNull, [value]) => Ok(logic::null_test(&eval(value)?, true)),
            (ExprKind::IsNotNull, [value]) => Ok(logic::null_test(&eval(value)?, false)),
            (ExprKind::Compare(comparison), [a, b]) => match a.step {
                Step::Scalar(_) => compare(&eval(b)?, comparison.flipped(), a),
                _ => compare(&eval(a)?, *comparison, b),
            },
            (ExprKind::Between, [value, low, high]) => {
                let value = eval(value)?;
                let ends = [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)];
                logic::combine(
                    false,
                    ends.into_iter().map(|(test, end)| compare(&value, test, end)),
                    batch.rows(),
                )
            }
            (ExprKind::InList, [value, list @ ..]) => {
                let value = eval(value)?;
                logic::combine(
                    true,
                    list.iter().map(|item| compare(&value, Comparison::Equal, item)),
                    batch.rows(),
                )
            }
            (ExprKind::Case, args) => logic::case(args, self.ty(), batch, account),
            (ExprKind::Coalesce, args) => logic::coalesce(args, self.ty(), batch, account),
            _ => Err(Error::internal(format!("{} cannot be evaluated", self.expr))),
        }
    }

    fn apply_by_row(&self, args: &[Vector], rows: usize, account: Account) -> Result<Vector> {
        let mut results = VectorBuilder::new(self.ty());
        let mut values = vec![Value::Null; args.len()];
        for row in 0..rows {
            for ((value, vector), arg) in values.iter_mut().zip(args).zip(&self.args) {
                if row == 0 || !matches!(arg.step, Step::Scalar(_)) {
                    *value = vector.value(row, arg.ty());
                }
            }
            results.push(&self.expr.apply(&values).map_err(|error| error.at(self.expr.span()))?);
            account.check_room(2 * results.memory() as u64)?;
        }
        account.work(rows * REFERENCE_WORK + results.memory());
        Ok(results.finish())
    }
}

pub(crate) fn eval_all(programs: &[Program], batch: &Batch, account: Account) -> Result<Vec<Vector>> {
    programs.iter().map(|program| program.eval(batch, account)).collect()
}

/// For an expression that reads parameters at most.
pub(crate) fn eval_once(expr: &Expr, parameters: &[Parameter]) -> Result<Value> {
    expr.eval(&|column| {
        let bound = parameters.iter().rfind(|parameter| parameter.column == *column);
        bound.map_or(Value::Null, |parameter| parameter.value.borrow().clone())
    })
}

fn parameters_of(expr: &Expr, scope: Scope) -> Result<Vec<Parameter>> {
    let innermost = |column: &Column| {
        let bound = scope.parameters.iter().rev().find(|parameter| parameter.column == *column);
        bound.cloned().ok_or_else(|| Error::internal(format!("nothing supplies {column}")))
    };
    expr.parts().filter_map(Expr::as_column).map(innermost).collect()
}

fn kernel(function: Function, call: &Expr) -> Option<Kernel> {
    match function {
        Function::Like | Function::ILike => like::kernel(call.args(), function == Function::ILike),
        Function::Substring => text::substring(call.args()),
        Function::Lower => Some(Box::new(|args| text::recased(&args[0], <[u8]>::make_ascii_lowercase))),
        Function::Upper => Some(Box::new(|args| text::recased(&args[0], <[u8]>::make_ascii_uppercase))),
        Function::Append => Some(Box::new(|args| text::joined(args, true))),
        Function::Concat => Some(Box::new(|args| text::joined(args, false))),
        Function::Length => Some(Box::new(text::length)),
        Function::Extract => temporal::extract(call.args()),
        Function::DateTrunc => temporal::truncate(call.args()),
        _ if call.ty().holds_json() || call.args().iter().any(|arg| arg.ty().holds_json()) => {
            nested::kernel(function, call)
        }
        _ if call.args().iter().all(|arg| arg.ty().is_numeric()) => {
            arithmetic::kernel(function, call.ty()).or_else(|| math::kernel(function, call))
        }
        _ if call.args()[0].ty() == Type::Text => search::kernel(function, call.args()),
        _ => temporal::shift(function, call),
    }
}

/// The NULLs of a strict operation.
fn either_null(a: &Vector, b: &Vector) -> Option<NullBuffer> {
    NullBuffer::union(a.nulls(), b.nulls())
}

fn zip_with<A: Copy, R>(a: &[A], b: &[A], combine: impl Fn(A, A) -> R) -> Vec<R> {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

/// Computes each row that is not NULL, or declines if one of them does.
fn try_each<R: Default>(
    rows: usize,
    nulls: Option<&NullBuffer>,
    compute: impl Fn(usize) -> Option<R>,
) -> Option<Vec<R>> {
    let mut results = Vec::with_capacity(rows);
    for row in 0..rows {
        results.push(if nulls.is_some_and(|nulls| nulls.is_null(row)) {
            R::default()
        } else {
            compute(row)?
        });
    }
    Some(results)
}
