//! Decides which implicit casts and types of constants have to be written out.
//!
//! An operation is first tried as a person would write it, with no casts. The binder's own constructors say
//! whether that text would mean the same; only if not are the casts written.

use planlab_plan::{Expr, ExprKind, Function, Type, Value};

use super::gaps::{self, CanRepeat};
use super::nested;
use crate::number;

/// A DOUBLE of more digits does not survive being read as a decimal first.
const SAFE_DIGITS: usize = 15;

/// An expression, for rendering only, whose text has the value and the type of `expr`.
pub(super) fn written(expr: &Expr, can_repeat: CanRepeat) -> Expr {
    let with_args = |kind: &ExprKind, args: &[Expr]| {
        Expr::new(kind.clone(), args.iter().map(|arg| written(arg, can_repeat)).collect(), expr.ty())
    };
    match expr.kind() {
        ExprKind::Column(_) => expr.clone(),
        ExprKind::Literal(value) => typed_literal(value, expr.ty()),
        // Nothing but NULL has that type, and it has no name to cast to.
        ExprKind::Cast { .. } if expr.ty() == Type::Null => Expr::null(Type::Null),
        ExprKind::Cast { .. } => {
            cast(nested::by_way_of_json(written(&expr.args()[0], can_repeat), expr.ty()), expr.ty())
        }
        kind => match plain_args(expr) {
            Some(args) => gaps::bridged(with_args(kind, &args), can_repeat),
            None => {
                let exact = gaps::bridged(with_args(kind, expr.args()), can_repeat);
                let keeps_type =
                    rebuilt(kind, with_opaque_constants(expr)).is_none_or(|again| again.ty() == expr.ty());
                if keeps_type { exact } else { cast(exact, expr.ty()) }
            }
        },
    }
}

pub(super) fn cast(value: Expr, ty: Type) -> Expr {
    Expr::new(ExprKind::Cast { implicit: false }, vec![value], ty)
}

/// The arguments without implicit casts and with constants as they are read, if that means the same.
pub(super) fn plain_args(expr: &Expr) -> Option<Vec<Expr>> {
    let compares = matches!(expr.kind(), ExprKind::Compare(_) | ExprKind::InList | ExprKind::Between);
    let plain = |(index, arg): (usize, &Expr)| match (arg.kind(), arg.args()) {
        // DuckDB guesses its own type for a call of bare NULLs.
        (ExprKind::Literal(Value::Null), _) if matches!(expr.kind(), ExprKind::Call(_)) => arg.clone(),
        (ExprKind::Literal(value), _) => plain_literal(value, arg.ty()).unwrap_or_else(|| arg.clone()),
        (ExprKind::Cast { .. }, [value]) if value.ty().holds_json() => arg.clone(),
        (ExprKind::Cast { implicit: true }, [value])
            if compares || gaps::casts_alike(expr, index, value.ty()) =>
        {
            value.clone()
        }
        _ => arg.clone(),
    };
    let args: Vec<Expr> = expr.args().iter().enumerate().map(plain).collect();
    let is_exact = |arg: &Expr| arg.ty().exact_range().is_some();
    // Exact numbers compare alike in whichever type holds them all.
    let compares_exactly = compares && expr.args().iter().chain(&args).all(is_exact);
    (compares_exactly || rebuilt(expr.kind(), args.clone()).as_ref() == Some(expr)).then_some(args)
}

/// The arguments as the binder meets them when their types are written out: a cast constant is no literal.
fn with_opaque_constants(expr: &Expr) -> Vec<Expr> {
    let opaque =
        |arg: &Expr| arg.as_literal().map_or_else(|| arg.clone(), |value| typed_literal(value, arg.ty()));
    expr.args().iter().map(opaque).collect()
}

/// What the binder makes of these arguments. None where it takes them as they are, or not at all.
fn rebuilt(kind: &ExprKind, mut args: Vec<Expr>) -> Option<Expr> {
    match kind {
        ExprKind::Compare(comparison) => Expr::compare(*comparison, args[0].clone(), args[1].clone()),
        ExprKind::Between => Expr::between(args[0].clone(), args[1].clone(), args[2].clone()),
        ExprKind::InList => Expr::in_list(args.remove(0), args),
        ExprKind::Coalesce => Expr::coalesce(args),
        ExprKind::Call(function) => Expr::call(*function, args),
        ExprKind::Case => {
            let otherwise = args.pop()?;
            let branch = |pair: &[Expr]| Some((pair[0].clone().coerce(Type::Boolean).ok()?, pair[1].clone()));
            Expr::case(args.chunks(2).map(branch).collect::<Option<_>>()?, otherwise)
        }
        _ => return None,
    }
    .ok()
}

/// The constant that its shortest text is read as, unless that has another value.
fn plain_literal(value: &Value, ty: Type) -> Option<Expr> {
    if value.is_null() {
        return Some(Expr::null(Type::Null));
    }
    if !ty.is_numeric() {
        return Some(Expr::literal(value.clone(), ty));
    }
    let text = value.to_string();
    let (read, read_type) = number::read(&text)?;
    let is_safe =
        !ty.is_float() || read_type == ty || text.bytes().filter(u8::is_ascii_digit).count() <= SAFE_DIGITS;
    (is_safe && read.cast(ty).as_ref() == Ok(value)).then(|| Expr::literal(read, read_type))
}

/// A DOUBLE is left as a literal, which the printer writes with an exponent.
pub(super) fn typed_literal(value: &Value, ty: Type) -> Expr {
    if let Some(text) = value.as_text().filter(|_| ty.holds_json()) {
        return nested::literal(text, ty);
    }
    match plain_literal(value, ty) {
        _ if matches!(value, Value::Double(number) if number.is_finite()) => Expr::literal(value.clone(), ty),
        Some(plain) if plain.ty() == ty => plain,
        Some(plain) => cast(plain, ty),
        None => cast(Expr::literal(Value::text(value.to_string()), Type::Text), ty),
    }
}

/// For the calls that bridge a gap, whose arguments are already as they are to be written.
pub(super) fn call(function: Function, args: impl Into<Vec<Expr>>, ty: Type) -> Expr {
    Expr::new(ExprKind::Call(function), args.into(), ty)
}
