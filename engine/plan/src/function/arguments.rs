//! What the implementations share: reading arguments, and keeping results within bounds.

use super::{MOST_STEPS, MOST_TEXT_BYTES};
use crate::{Error, Expr, Result, Type, Value};

/// For arguments that the signature should have ruled out.
pub(super) fn mistyped(args: &[Value]) -> Error {
    Error::internal(format!("a function got arguments of the wrong types: {args:?}"))
}

pub(super) fn text_arg(args: &[Value], index: usize) -> Result<&str> {
    args.get(index).and_then(Value::as_text).ok_or_else(|| mistyped(args))
}

pub(super) fn integer_arg(args: &[Value], index: usize) -> Result<i128> {
    args.get(index).and_then(Value::as_exact).map(|(units, _)| units).ok_or_else(|| mistyped(args))
}

pub(super) fn float_arg(args: &[Value], index: usize) -> Result<f64> {
    args.get(index).and_then(Value::as_f64).ok_or_else(|| mistyped(args))
}

pub(super) fn optional_text<'a>(args: &'a [Value], index: usize, default: &'a str) -> &'a str {
    args.get(index).and_then(Value::as_text).unwrap_or(default)
}

pub(super) fn quoted(arg: &Expr) -> Option<&str> {
    arg.as_literal().filter(|_| arg.ty() == Type::Text)?.as_text()
}

pub(super) fn text_literal(text: &str) -> Expr {
    Expr::literal(Value::text(text), Type::Text)
}

pub(super) fn integer_literal(number: i32) -> Expr {
    Expr::literal(Value::Integer(number.into()), Type::Integer)
}

/// The text of an argument that must be known before any row is.
pub(super) fn constant_text(arg: &Expr, role: &str) -> Result<String> {
    arg.check_known()?;
    arg.constant_value().as_ref().and_then(Value::as_text).map(str::to_owned).ok_or_else(|| {
        Error::binding(format!("the {role} must be constant text, but is {arg}")).at(arg.span())
    })
}

/// Replaces such an argument, if it is given, by the literal that `spell` makes of it.
pub(super) fn respell(
    arg: Option<&mut Expr>,
    role: &str,
    spell: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    let Some(arg) = arg else { return Ok(()) };
    let text = spell(&constant_text(arg, role)?).map_err(|error| error.at(arg.span()))?;
    *arg = text_literal(&text).at(arg.span());
    Ok(())
}

/// Asked before text of that length is made.
pub(super) fn check_length(bytes: u128) -> Result<()> {
    match bytes <= MOST_TEXT_BYTES as u128 {
        true => Ok(()),
        false => {
            Err(Error::limit(format!("a function may make text of at most {} MB", MOST_TEXT_BYTES >> 20)))
        }
    }
}

pub(super) fn check_steps(a: usize, b: usize, work: &str) -> Result<()> {
    match (a as u64).saturating_mul(b as u64) <= MOST_STEPS {
        true => Ok(()),
        false => Err(Error::limit(format!("{work} would take too long on text of this length"))),
    }
}

/// A REAL or a DOUBLE. Reaching infinity from finite arguments is an overflow.
pub(super) fn float_result(number: f64, args: &[Value], ty: Type) -> Result<Value> {
    let value = if ty == Type::Real { Value::Real(number as f32) } else { Value::Double(number) };
    let infinite = |value: &Value| value.as_f64().is_some_and(f64::is_infinite);
    if infinite(&value) && !args.iter().any(infinite) { Err(Error::overflow(ty)) } else { Ok(value) }
}
