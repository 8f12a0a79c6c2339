//! The shorthands for dates and times.

use super::templates;
use crate::function::Function::{Add, Age, Divide, EpochMicros, Extract, LastDay, MakeTimestamp, Multiply};
use crate::function::temporal::unit;
use crate::function::{Function, constant_text, integer_literal, text_literal};
use crate::{Error, Expr, Result, Type, Value};

pub(super) fn now(micros: i64, ty: Type) -> Result<Expr> {
    Expr::literal(Value::Timestamp(micros), Type::Timestamp).coerce(ty)
}

pub(super) fn age(_: &str, args: Vec<Expr>, micros: i64) -> Result<Expr> {
    Age.bind([vec![now(micros, Type::Date)?], args].concat())
}

pub(super) fn part(name: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    Extract.bind([vec![text_literal(name)], args].concat())
}

pub(super) fn days_in_month(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    Extract.bind(vec![text_literal("day"), LastDay.bind(args)?])
}

/// So many of the named unit.
pub(super) fn amount(name: &str, count: Expr) -> Result<Expr> {
    let count = if count.ty() == Type::Null { count.coerce(Type::Integer)? } else { count };
    Multiply.bind(vec![count, Expr::literal(Value::Interval(unit(name)?.1), Type::Interval)])
}

pub(super) fn date_add(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    let [name, count, moment] = args.as_slice() else { return Add.bind(args) };
    let length =
        amount(&constant_text(name, "unit")?, count.clone()).map_err(|error| error.at(name.span()))?;
    let moment = match moment.as_literal() {
        Some(Value::Text(_) | Value::Null) => moment.clone().coerce(Type::Timestamp)?,
        _ => moment.clone(),
    };
    Add.bind(vec![moment, length])
}

pub(super) fn make_interval(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    let units = ["year", "month", "week", "day", "hour", "minute", "second"];
    let amounts = units.into_iter().zip(args).map(|(name, count)| amount(name, count));
    amounts
        .reduce(|sum, more| Add.bind(vec![sum?, more?]))
        .unwrap_or_else(|| amount("day", integer_literal(0)))
}

pub(super) fn epoch_ms(_: &str, mut args: Vec<Expr>, _: i64) -> Result<Expr> {
    if args[0].ty().is_integer() {
        let millis = args.remove(0).coerce(Type::BigInt)?;
        return MakeTimestamp.bind(vec![Multiply.bind(vec![millis, integer_literal(1000)])?]);
    }
    // Cutting first rounds a moment before 1970 down, as it does a later one.
    let whole = Function::DateTrunc.bind(vec![text_literal("millisecond"), args.remove(0)])?;
    Divide.bind(vec![EpochMicros.bind(vec![whole])?, integer_literal(1000)])
}

pub(super) fn to_timestamp(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    let [seconds] = args.as_slice() else { return templates::read(args) };
    if !seconds.ty().is_numeric() && seconds.ty() != Type::Null {
        let message =
            format!("to_timestamp needs seconds, or text and a template, but {seconds} is {}", seconds.ty());
        return Err(Error::binding(message));
    }
    let micros = Multiply.bind(vec![seconds.clone(), Expr::literal(Value::Double(1e6), Type::Double)])?;
    MakeTimestamp.bind(vec![Expr::cast(micros, Type::BigInt)?])
}
