//! Scalar expressions.

use planlab_plan::{Comparison, Error, Expr, Result, Type, Value};

use super::Binder;
use super::subquery::is_true;
use crate::syntax::{self, Form};

impl Binder<'_> {
    pub(super) fn expr(&mut self, written: &syntax::Expr) -> Result<Expr> {
        self.named_expr(written, None)
    }

    /// `alias` labels the column that an aggregate or a subquery makes, if that is the whole expression.
    pub(super) fn named_expr(&mut self, written: &syntax::Expr, alias: Option<&str>) -> Result<Expr> {
        match self.nested(|this| this.unplaced_expr(written, alias)) {
            Ok(expr) => {
                self.infer_from(&expr);
                Ok(expr.at(written.span))
            }
            Err(error) => Err(error.at(written.span)),
        }
    }

    fn unplaced_expr(&mut self, written: &syntax::Expr, alias: Option<&str>) -> Result<Expr> {
        let syntax::Expr { form, args, span } = written;
        match form {
            Form::Column { table: None, name } => self.column(None, name),
            Form::Column { table: Some(table), name } => self.qualified_name(table, name),
            Form::Path(names) => self.path(names),
            Form::Literal(value, ty) => Ok(Expr::literal(value.clone(), *ty)),
            Form::Parameter(index) => self.parameter(*index),
            Form::And => self.conditions(args, "AND").map(Expr::and),
            Form::Or => self.conditions(args, "OR").map(Expr::or),
            Form::Not => self.condition(&args[0], "NOT").map(Expr::negation),
            Form::IsTruth { truth, negated } => {
                Ok(truth_test(self.condition(&args[0], "IS")?, *truth, *negated))
            }
            Form::Case { has_operand } => self.case(args, *has_operand),
            Form::Call(call) => self.call(call, args, alias, *span),
            Form::Scalar(query) => self.scalar_subquery(query, alias, *span),
            Form::Exists(query) => self.exists(query, alias, *span),
            Form::Any(comparison, query) => self.any(*comparison, &args[0], query, alias, *span),
            _ if matches!(form, Form::Row) || args.iter().any(|arg| matches!(arg.form, Form::Row)) => {
                self.row_test(written)
            }
            _ => operation(form, self.exprs(args)?),
        }
    }

    pub(super) fn exprs(&mut self, written: &[syntax::Expr]) -> Result<Vec<Expr>> {
        let mut exprs = Vec::with_capacity(written.len());
        for expr in written {
            exprs.push(self.expr(expr)?);
        }
        Ok(exprs)
    }

    /// A boolean. `place` is the keyword that asks for one.
    pub(super) fn condition(&mut self, written: &syntax::Expr, place: &str) -> Result<Expr> {
        let expr = self.expr(written)?;
        let takes_any_type = expr.ty() == Type::Null || matches!(expr.as_literal(), Some(Value::Text(_)));
        match expr.clone().coerce(Type::Boolean) {
            Ok(condition) if takes_any_type || expr.ty() == Type::Boolean => Ok(condition),
            _ => {
                let message = format!("{place} needs a condition, but {expr} is {}", expr.ty());
                Err(Error::binding(message).at(written.span))
            }
        }
    }

    fn conditions(&mut self, written: &[syntax::Expr], place: &str) -> Result<Vec<Expr>> {
        written.iter().map(|term| self.condition(term, place)).collect()
    }

    pub(super) fn case(&mut self, args: &[syntax::Expr], has_operand: bool) -> Result<Expr> {
        let (operand, parts) = args.split_at(has_operand.into());
        let operand = operand.first().map(|operand| self.pinned_expr(operand)).transpose()?;
        let outer_guard = self.scope.guard.len();
        let (mut branches, mut otherwise) = (Vec::new(), Expr::null(Type::Null));
        let last_subquery = parts.iter().rposition(needs_guard);
        for (index, part) in (0..).step_by(2).zip(parts.chunks(2)) {
            let [when, then] = part else {
                otherwise = self.expr(&part[0])?;
                break;
            };
            let mut condition = self.case_condition(when, operand.as_ref())?;
            if last_subquery > Some(index) {
                condition = self.pin(condition, when.span)?;
            }
            self.scope.guard.push(condition.clone());
            branches.push((condition.clone(), self.expr(then)?));
            self.scope.guard.pop();
            self.scope.guard.push(is_true(condition, false));
        }
        self.scope.guard.truncate(outer_guard);
        Expr::case(branches, otherwise)
    }

    pub(super) fn pinned_expr(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let value = self.expr(written)?;
        self.pin(value, written.span)
    }

    fn case_condition(&mut self, when: &syntax::Expr, operand: Option<&Expr>) -> Result<Expr> {
        let Some(operand) = operand else { return self.condition(when, "WHEN") };
        self.repeat(operand, when.span)?;
        let equality = Expr::compare(Comparison::Equal, operand.clone(), self.expr(when)?);
        equality.map(|equality| equality.at(when.span)).map_err(|error| error.at(when.span))
    }

    pub(super) fn coalesce(&mut self, args: &[syntax::Expr]) -> Result<Expr> {
        let outer_guard = self.scope.guard.len();
        let last_subquery = args.iter().rposition(needs_guard);
        let mut values = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let value = if last_subquery > Some(index) { self.pinned_expr(arg)? } else { self.expr(arg)? };
            self.scope.guard.push(Expr::null_test(value.clone()).at(arg.span));
            values.push(value);
        }
        self.scope.guard.truncate(outer_guard);
        Expr::coalesce(values)
    }
}

/// Whether binding it may make an attachment, whose guard then repeats the conditions before it.
pub(super) fn needs_guard(expr: &syntax::Expr) -> bool {
    matches!(expr.form, Form::Scalar(_) | Form::Exists(_) | Form::Any(..) | Form::Case { has_operand: true })
        || expr.args.iter().any(needs_guard)
}

fn truth_test(condition: Expr, truth: Option<bool>, negated: bool) -> Expr {
    let comparison = if negated { Comparison::Distinct } else { Comparison::NotDistinct };
    match truth {
        Some(truth) => Expr::comparison(comparison, condition, Expr::boolean(truth)),
        None => null_test(condition, negated),
    }
}

pub(super) fn null_test(value: Expr, negated: bool) -> Expr {
    if negated { Expr::not_null_test(value) } else { Expr::null_test(value) }
}

/// The forms that treat all their arguments as plain values.
#[inline(never)] // Its many locals would otherwise be on the stack once for each level of an expression.
fn operation(form: &Form, args: Vec<Expr>) -> Result<Expr> {
    let arg = |index: usize| args[index].clone();
    match form {
        Form::Plus if arg(0).ty().is_numeric() || matches!(arg(0).ty(), Type::Null | Type::Interval) => {
            Ok(arg(0))
        }
        Form::Plus => Err(Error::binding(format!("+ needs a number, but {} is {}", arg(0), arg(0).ty()))),
        Form::Compare(comparison) => Expr::compare(*comparison, arg(0), arg(1)),
        Form::IsNull { negated } => Ok(null_test(arg(0), *negated)),
        Form::InList => Expr::in_list(arg(0), args[1..].to_vec()),
        Form::Between => Expr::between(arg(0), arg(1), arg(2)),
        Form::Cast(ty) => Expr::cast(arg(0), *ty),
        Form::Field(name) => super::access::field(arg(0), name),
        Form::Subscript => Expr::subscript(arg(0), arg(1)),
        Form::Apply(function) => function.bind(args),
        _ => Err(Error::internal("an expression was bound as a plain operation, but is none")),
    }
}
