//! Functions that take dates and times apart.

use chrono::NaiveDateTime;

use super::{DatePart, Definition, Signature, Syntax, mistyped, plain, quoted, respell, text_arg};
use crate::calendar::{self, MICROS_PER_DAY, MICROS_PER_SECOND};
use crate::{Error, Expr, Interval, Result, Type, Value};

pub(super) const EXTRACT: Definition = Definition {
    syntax: Syntax::Extract,
    prepare: |args| respell(args.first_mut(), "part", |name| Ok(DatePart::read(name)?.name().to_owned())),
    ..plain(extract_signature, extract).may_overflow()
};

pub(super) const DATE_TRUNC: Definition = with_unit(
    |args| Signature::fixed(args, &[Type::Text, Type::Timestamp], 0, Type::Timestamp),
    |args, ty| {
        part_arg(args)?
            .start_of(micros_arg(args, 1)?)
            .map(Value::Timestamp)
            .ok_or_else(|| Error::overflow(ty))
    },
);

/// A function whose first argument names a unit.
pub(super) const fn with_unit(
    signature: fn(&[Expr]) -> Option<Signature>,
    eval: fn(&[Value], Type) -> Result<Value>,
) -> Definition {
    Definition {
        prepare: |args| respell(args.first_mut(), "unit", |name| Ok(unit(name)?.0.name().to_owned())),
        ..plain(signature, eval).may_overflow()
    }
}

pub(super) fn unit(name: &str) -> Result<(DatePart, Interval)> {
    let part = DatePart::read(name)?;
    let length = part.length().ok_or_else(|| Error::binding(format!("{name} is not a unit of time")))?;
    Ok((part, length))
}

fn extract_signature(args: &[Expr]) -> Option<Signature> {
    let [part, moment] = args else { return None };
    let part = DatePart::named(quoted(part)?)?;
    let taken = match moment.ty() {
        _ if quoted(moment).is_some() => Type::Timestamp,
        Type::Null => Type::Timestamp,
        ty @ (Type::Date | Type::Timestamp) => ty,
        Type::Time if part.is_of_time() => Type::Time,
        Type::Interval => part.of_interval(Interval::default()).map(|_| Type::Interval)?,
        _ => return None,
    };
    Signature::new([Type::Text, taken], if part == DatePart::Epoch { Type::Double } else { Type::BigInt })
}

pub(super) fn part_arg(args: &[Value]) -> Result<DatePart> {
    DatePart::named(text_arg(args, 0)?).ok_or_else(|| mistyped(args))
}

/// A date, a time or a timestamp, as microseconds since 1970.
pub(super) fn micros_arg(args: &[Value], index: usize) -> Result<i64> {
    match args.get(index) {
        Some(Value::Time(micros) | Value::Timestamp(micros)) => Ok(*micros),
        Some(Value::Date(days)) => {
            i64::from(*days).checked_mul(MICROS_PER_DAY).ok_or_else(|| Error::overflow(Type::Date))
        }
        _ => Err(mistyped(args)),
    }
}

pub(super) fn moment_arg(args: &[Value], index: usize) -> Result<NaiveDateTime> {
    calendar::to_datetime(micros_arg(args, index)?).ok_or_else(|| Error::overflow(Type::Timestamp))
}

fn extract(args: &[Value], _: Type) -> Result<Value> {
    let part = part_arg(args)?;
    let number = match args[1] {
        Value::Interval(interval) => part.of_interval(interval),
        _ => {
            let micros = micros_arg(args, 1)?;
            part.of_moment(micros.div_euclid(MICROS_PER_DAY) as i32, micros.rem_euclid(MICROS_PER_DAY))
                .map(i128::from)
        }
    };
    let number = number.ok_or_else(|| Error::overflow(Type::Date))?;
    Ok(match part {
        DatePart::Epoch => Value::Double(number as f64 / MICROS_PER_SECOND as f64),
        _ => Value::Integer(number),
    })
}
