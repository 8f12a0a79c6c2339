//! Writes out the casts of an expression, since PostgreSQL and Spark would each choose others.

use planlab_plan::{Comparison, Expr, ExprKind, Function, Type, Value};

use super::Dialect;
use crate::print::typing::cast;

/// An expression for rendering only. Text that it computes compares by bytes wherever it goes.
pub(in crate::print) fn explicit(expr: &Expr, dialect: Dialect) -> Expr {
    by_bytes(with_casts(expr, dialect), dialect)
}

fn with_casts(expr: &Expr, dialect: Dialect) -> Expr {
    let kind = match expr.kind() {
        ExprKind::Column(_) | ExprKind::Literal(_) => return expr.clone(),
        ExprKind::Cast { .. } if expr.ty() == Type::Null || expr.args()[0].ty() == Type::Null => {
            return Expr::null(expr.ty());
        }
        ExprKind::Cast { .. } => match expr.args()[0].as_literal().and_then(|_| expr.constant_value()) {
            // Each engine reads text in its own way, so planlab does that.
            Some(value) => return Expr::literal(value, expr.ty()),
            None => ExprKind::Cast { implicit: false },
        },
        kind => kind.clone(),
    };
    let is_exact = mixes_exactly(expr);
    let arg = |arg: &Expr| with_casts(&if is_exact { narrowest(arg, expr) } else { arg.clone() }, dialect);
    let mut args: Vec<Expr> = expr.args().iter().map(arg).collect();
    if orders(&kind) && args.iter().all(|arg| arg.as_column().is_none()) {
        args[0] = by_bytes(args[0].clone(), dialect);
    }
    Expr::new(kind, args, expr.ty())
}

/// Whether all engines give the same value, whichever exact types the arguments have.
fn mixes_exactly(expr: &Expr) -> bool {
    let is_exact = |arg: &Expr| arg.ty().exact_range().is_some();
    match expr.kind() {
        ExprKind::Compare(_) | ExprKind::InList | ExprKind::Between => expr.args().iter().all(is_exact),
        ExprKind::Call(Function::Add | Function::Subtract | Function::Multiply) => {
            is_exact(expr)
                && expr.args().iter().all(is_exact)
                && expr.args().iter().any(|arg| sets_type(arg, expr))
        }
        _ => false,
    }
}

/// Whether this argument alone makes the engine compute in a type that holds the result.
fn sets_type(arg: &Expr, call: &Expr) -> bool {
    let own = before_widening(arg);
    own.as_literal().is_none()
        && if call.ty().is_decimal() { own.ty().is_decimal() } else { own.ty() == call.ty() }
}

fn before_widening(arg: &Expr) -> &Expr {
    match (arg.kind(), arg.args()) {
        (ExprKind::Cast { implicit: true }, [value]) if value.ty().exact_range().is_some() => value,
        _ => arg,
    }
}

fn narrowest(arg: &Expr, call: &Expr) -> Expr {
    let own = before_widening(arg);
    match own.as_literal().and_then(Value::as_exact) {
        // Beside a narrower integer, an INTEGER would widen the result.
        Some((units, 0))
            if i32::try_from(units).is_ok() && !matches!(call.ty(), Type::TinyInt | Type::SmallInt) =>
        {
            Expr::literal(Value::Integer(units), Type::Integer)
        }
        _ => own.clone(),
    }
}

fn orders(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Compare(comparison) => {
            !comparison.is_null_safe() && !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        }
        _ => matches!(kind, ExprKind::Between | ExprKind::Call(Function::Least | Function::Greatest)),
    }
}

/// PostgreSQL's phrase for a cast of text to text sets the collation. Each column has that already.
fn by_bytes(value: Expr, dialect: Dialect) -> Expr {
    let ty = value.ty();
    let has_collation = matches!(ty.item().unwrap_or(ty), Type::Text | Type::Json);
    if dialect == Dialect::Postgres && has_collation && value.as_column().is_none() {
        cast(value, ty)
    } else {
        value
    }
}
