//! The arithmetic operators, on numbers, dates and intervals.

use super::{Definition, Risk, Signature, Syntax, float_arg, float_result, integer_arg, plain};
use crate::calendar::{self, MICROS_PER_DAY};
use crate::decimal::{self, MAX_PRECISION};
use crate::{Error, Expr, Interval, Result, Type, Value};

pub(super) const ADD: Definition =
    Definition { syntax: Syntax::Sum, risk: overflow_risk, ..plain(add_signature, add) };

pub(super) const SUBTRACT: Definition =
    Definition { syntax: Syntax::Sum, risk: overflow_risk, ..plain(subtract_signature, subtract) };

pub(super) const MULTIPLY: Definition =
    Definition { syntax: Syntax::Product, risk: overflow_risk, ..plain(multiply_signature, multiply) };

pub(super) const DIVIDE: Definition =
    Definition { syntax: Syntax::Product, risk: divisor_risk, ..plain(divide_signature, divide) };

pub(super) const REMAINDER: Definition =
    Definition { syntax: Syntax::Product, risk: divisor_risk, ..plain(remainder_signature, remainder) };

pub(super) const NEGATE: Definition =
    Definition { syntax: Syntax::Sign, risk: overflow_risk, ..plain(negate_signature, negate) };

/// The result of narrow decimals is declared wide enough for any of their values.
fn overflow_risk(args: &[Expr]) -> Risk {
    let digits = |arg: &Expr| match arg.ty() {
        Type::Decimal { precision, .. } => precision,
        _ => MAX_PRECISION,
    };
    if args.iter().map(digits).sum::<u8>() < MAX_PRECISION { Risk::Never } else { Risk::Overflow }
}

fn divisor_risk(args: &[Expr]) -> Risk {
    let divisor = args.get(1).and_then(Expr::as_literal).and_then(Value::as_f64);
    if divisor.is_some_and(|divisor| divisor != 0.0) { Risk::Overflow } else { Risk::BadValue }
}

/// The types of two operands. A NULL takes the other's, and beside a decimal an integer constant counts
/// only its own digits, so that `1 - discount` stays narrow.
fn operand_types(args: &[Expr]) -> Option<(Type, Type)> {
    let [a, b] = args else { return None };
    let beside = |own: &Expr, other: &Expr| match (own.as_literal(), own.ty(), other.ty()) {
        (_, Type::Null, Type::Null) => Type::Integer,
        (_, Type::Null, other) => other,
        (Some(Value::Integer(units)), _, Type::Decimal { .. }) => {
            Type::decimal_with(decimal::digits(*units), 0)
        }
        (_, own, _) => own,
    };
    Some((beside(a, b), beside(b, a)))
}

/// The same for `*` and `/`, where a NULL beside an interval can only be a number.
fn factor_types(args: &[Expr]) -> Option<(Type, Type)> {
    match args {
        [a, b] if (a.ty(), b.ty()) == (Type::Null, Type::Interval) => Some((Type::Double, Type::Interval)),
        [a, b] if (a.ty(), b.ty()) == (Type::Interval, Type::Null) => Some((Type::Interval, Type::Double)),
        _ => operand_types(args),
    }
}

fn common_number(a: Type, b: Type) -> Option<Type> {
    a.common(b).filter(|common| common.is_numeric())
}

/// Decimals are brought to one scale, and the result has room for a carry.
fn sum_signature(a: Type, b: Type) -> Option<Signature> {
    let common = common_number(a, b)?;
    let Type::Decimal { precision, scale } = common else { return Signature::new([common; 2], common) };
    let rescaled = |ty: Type| Some(Type::decimal_with(ty.whole_digits()?, scale));
    Signature::new([rescaled(a)?, rescaled(b)?], Type::decimal_with(precision - scale + 1, scale))
}

/// What `+` and `-` share: a moment or an interval, moved by an amount.
fn shift_signature(moved: Type, amount: Type) -> Option<Signature> {
    match (moved, amount) {
        (Type::Date, _) if amount.is_integer() => Signature::new([Type::Date, Type::BigInt], Type::Date),
        (Type::Date | Type::Timestamp, Type::Interval) => {
            Signature::new([Type::Timestamp, amount], Type::Timestamp)
        }
        (Type::Time | Type::Interval, Type::Interval) => Signature::new([moved, amount], moved),
        _ => None,
    }
}

fn add_signature(args: &[Expr]) -> Option<Signature> {
    let (a, b) = operand_types(args)?;
    let swapped = |mut signature: Signature| {
        signature.params.reverse();
        signature
    };
    let by_unknown = || (args[1].ty() == Type::Null).then(|| shift_signature(a, Type::Interval))?;
    let is_day_and_time = matches!((a, b), (Type::Date, Type::Time) | (Type::Time, Type::Date));
    sum_signature(a, b)
        .or_else(|| is_day_and_time.then(|| Signature::new([a, b], Type::Timestamp))?)
        .or_else(|| shift_signature(a, b))
        .or_else(|| shift_signature(b, a).map(swapped))
        .or_else(by_unknown)
}

fn subtract_signature(args: &[Expr]) -> Option<Signature> {
    let (a, b) = operand_types(args)?;
    match a.common(b) {
        Some(Type::Date) => Signature::new([Type::Date; 2], Type::BigInt),
        Some(moment @ (Type::Timestamp | Type::Time)) => Signature::new([moment; 2], Type::Interval),
        _ => sum_signature(a, b).or_else(|| shift_signature(a, b)),
    }
}

/// Decimals keep their own scales, which add up in the result.
fn multiply_signature(args: &[Expr]) -> Option<Signature> {
    match factor_types(args)? {
        (Type::Interval, factor) if factor.is_numeric() => {
            Signature::new([Type::Interval, Type::Double], Type::Interval)
        }
        (factor, Type::Interval) if factor.is_numeric() => {
            Signature::new([Type::Double, Type::Interval], Type::Interval)
        }
        (a, b) => match common_number(a, b)? {
            Type::Decimal { .. } if a.scale() + b.scale() > MAX_PRECISION => {
                Signature::new([Type::Double; 2], Type::Double)
            }
            Type::Decimal { .. } => {
                let (a_whole, b_whole) = (a.whole_digits()?, b.whole_digits()?);
                let params = [Type::decimal_with(a_whole, a.scale()), Type::decimal_with(b_whole, b.scale())];
                Signature::new(params, Type::decimal_with(a_whole + b_whole, a.scale() + b.scale()))
            }
            common => Signature::new([common; 2], common),
        },
    }
}

fn divide_signature(args: &[Expr]) -> Option<Signature> {
    match factor_types(args)? {
        (Type::Interval, divisor) if divisor.is_numeric() => {
            Signature::new([Type::Interval, Type::Double], Type::Interval)
        }
        (a, b) => match common_number(a, b)? {
            Type::Decimal { .. } => Signature::new([Type::Double; 2], Type::Double),
            common => Signature::new([common; 2], common),
        },
    }
}

fn remainder_signature(args: &[Expr]) -> Option<Signature> {
    let (a, b) = operand_types(args)?;
    let common = common_number(a, b)?;
    Signature::new([common; 2], common)
}

fn negate_signature(args: &[Expr]) -> Option<Signature> {
    match args {
        [only] if only.ty() == Type::Interval => Signature::new([Type::Interval], Type::Interval),
        _ => super::math::keeps_type(args),
    }
}

/// Applies the exact or the floating form of an operation, as the result type asks.
fn numeric(
    args: &[Value],
    ty: Type,
    exact: fn(i128, i128) -> Option<i128>,
    float: fn(f64, f64) -> f64,
) -> Result<Value> {
    if ty.is_float() {
        return float_result(float(float_arg(args, 0)?, float_arg(args, 1)?), args, ty);
    }
    Value::exact(exact(integer_arg(args, 0)?, integer_arg(args, 1)?), ty)
}

fn shifted(moved: &Value, amount: &Value, ty: Type) -> Result<Value> {
    let value = match (moved, amount) {
        (Value::Date(day), Value::Integer(days)) => i32::try_from(i128::from(*day) + days)
            .ok()
            .filter(|day| calendar::to_date(*day).is_some())
            .map(Value::Date),
        (Value::Timestamp(micros), Value::Interval(length)) => length.after(*micros).map(Value::Timestamp),
        (Value::Time(micros), Value::Interval(length)) => {
            Some(Value::Time((micros + length.micros % MICROS_PER_DAY).rem_euclid(MICROS_PER_DAY)))
        }
        (Value::Interval(a), Value::Interval(b)) => a.plus(*b).map(Value::Interval),
        _ => None,
    };
    value.ok_or_else(|| Error::overflow(ty))
}

fn interval_result(interval: Option<Interval>) -> Result<Value> {
    interval.map(Value::Interval).ok_or_else(|| Error::overflow(Type::Interval))
}

fn add(args: &[Value], ty: Type) -> Result<Value> {
    match args {
        [Value::Date(day), Value::Time(micros)] | [Value::Time(micros), Value::Date(day)] => {
            shifted(&Value::Date(*day).cast(ty)?, &Value::Interval(Interval::of_micros(*micros)), ty)
        }
        [amount @ (Value::Integer(_) | Value::Interval(_)), moved] if !ty.is_numeric() => {
            shifted(moved, amount, ty)
        }
        [moved, amount] if !ty.is_numeric() => shifted(moved, amount, ty),
        _ => numeric(args, ty, i128::checked_add, |a, b| a + b),
    }
}

fn subtract(args: &[Value], ty: Type) -> Result<Value> {
    match args {
        [Value::Date(a), Value::Date(b)] => Ok(Value::Integer(i128::from(*a) - i128::from(*b))),
        [Value::Timestamp(a), Value::Timestamp(b)] | [Value::Time(a), Value::Time(b)] => {
            interval_result(a.checked_sub(*b).map(Interval::of_micros))
        }
        [moved, Value::Integer(days)] if !ty.is_numeric() => shifted(moved, &Value::Integer(-days), ty),
        [moved, Value::Interval(length)] => shifted(moved, &interval_result(length.negated())?, ty),
        _ => numeric(args, ty, i128::checked_sub, |a, b| a - b),
    }
}

fn multiply(args: &[Value], ty: Type) -> Result<Value> {
    match args {
        [Value::Interval(length), Value::Double(factor)]
        | [Value::Double(factor), Value::Interval(length)] => interval_result(length.times(*factor)),
        _ => numeric(args, ty, i128::checked_mul, |a, b| a * b),
    }
}

fn nonzero_divisor(args: &[Value]) -> Result<f64> {
    let divisor = float_arg(args, 1)?;
    if divisor == 0.0 { Err(Error::division_by_zero()) } else { Ok(divisor) }
}

fn divide(args: &[Value], ty: Type) -> Result<Value> {
    let divisor = nonzero_divisor(args)?;
    match args {
        [Value::Interval(length), _] => interval_result(length.times(1.0 / divisor)),
        _ => numeric(args, ty, i128::checked_div, |a, b| a / b),
    }
}

fn remainder(args: &[Value], ty: Type) -> Result<Value> {
    nonzero_divisor(args)?;
    numeric(args, ty, |a, b| Some(a.wrapping_rem(b)), |a, b| a % b)
}

fn negate(args: &[Value], ty: Type) -> Result<Value> {
    match args {
        [Value::Interval(length)] => interval_result(length.negated()),
        _ if ty.is_float() => float_result(-float_arg(args, 0)?, args, ty),
        _ => Value::exact(integer_arg(args, 0)?.checked_neg(), ty),
    }
}
