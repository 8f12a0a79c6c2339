//! Taking dates and timestamps apart, and moving them.

use planlab_plan::calendar::{self, MICROS_PER_DAY, MICROS_PER_SECOND};
use planlab_plan::{DatePart, Expr, Function, Interval, Type, Value};
use planlab_storage::{Data, Vector};

use super::arithmetic::{self, Operation, Range};
use super::{Kernel, try_each};

const SAFE_DAYS: Range = (-calendar::SAFE_DAYS as i128, calendar::SAFE_DAYS as i128);
const SAFE_MICROS: Range = (SAFE_DAYS.0 * MICROS_PER_DAY as i128, SAFE_DAYS.1 * MICROS_PER_DAY as i128);

pub(super) fn extract(args: &[Expr]) -> Option<Kernel> {
    let part = DatePart::named(args[0].as_literal()?.as_text()?)?;
    let of_slot: fn(DatePart, i64) -> Option<i64> = match args[1].ty() {
        Type::Date => |part, days| part.of_moment(days as i32, 0),
        Type::Time | Type::Timestamp => |part, micros| {
            part.of_moment(micros.div_euclid(MICROS_PER_DAY) as i32, micros.rem_euclid(MICROS_PER_DAY))
        },
        _ => return None,
    };
    Some(Box::new(move |args| {
        let parts = map_slots(&args[1], |slot| of_slot(part, slot))?;
        if part == DatePart::Epoch { in_seconds(&parts) } else { Some(parts) }
    }))
}

fn in_seconds(micros: &Vector) -> Option<Vector> {
    let seconds: Vec<f64> =
        micros.to_i64()?.iter().map(|slot| *slot as f64 / MICROS_PER_SECOND as f64).collect();
    Some(micros.with_data(Data::Float(seconds.into())))
}

pub(super) fn truncate(args: &[Expr]) -> Option<Kernel> {
    let part = DatePart::named(args[0].as_literal()?.as_text()?)?;
    Some(Box::new(move |args| map_slots(&args[1], |micros| part.start_of(micros))))
}

fn map_slots(vector: &Vector, map: impl Fn(i64) -> Option<i64>) -> Option<Vector> {
    let slots = vector.to_i64()?;
    let results = try_each(slots.len(), vector.nulls(), |row| map(slots[row]))?;
    Some(vector.with_data(Data::from_i64(results.into())))
}

/// For `+` and `-` with a date or a timestamp on the left.
pub(super) fn shift(function: Function, call: &Expr) -> Option<Kernel> {
    let [moved, amount] = call.args() else { return None };
    let operation = match function {
        Function::Add => Operation::Add,
        Function::Subtract => Operation::Subtract,
        _ => return None,
    };
    let range = match (moved.ty(), amount.ty()) {
        (Type::Date, Type::BigInt) => SAFE_DAYS,
        (Type::Date, Type::Date) => Type::BigInt.exact_range()?,
        (Type::Timestamp, Type::Interval) => return by_interval(operation, &amount.constant_value()?),
        _ => return None,
    };
    Some(Box::new(move |args| arithmetic::exact(operation, &args[0], &args[1], range)))
}

fn by_interval(operation: Operation, amount: &Value) -> Option<Kernel> {
    let Value::Interval(Interval { months, days, micros }) = *amount else { return None };
    let sign = if operation == Operation::Add { 1 } else { -1 };
    let (months, days) = (months.checked_mul(sign)?, days.checked_mul(sign)?);
    let length = Interval { months, days, micros: micros.checked_mul(sign.into())? };
    let is_short = months == 0 && days.unsigned_abs() < 1_000_000;
    Some(Box::new(move |args| {
        if is_short && arithmetic::within(args[0].bounds()?, SAFE_MICROS) {
            let micros =
                Vector::repeat(&Value::Integer(length.nominal_micros()), Type::HugeInt, args[0].len());
            return arithmetic::exact(Operation::Add, &args[0], &micros, SAFE_MICROS);
        }
        map_slots(&args[0], |micros| length.after(micros))
    }))
}
