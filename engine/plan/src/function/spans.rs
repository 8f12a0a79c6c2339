//! Functions that measure the time between two moments.

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use super::temporal::{micros_arg, moment_arg, part_arg, with_unit};
use super::{DatePart, Definition, Signature, mistyped, plain, quoted};
use crate::calendar::{self, MICROS_PER_DAY};
use crate::{Error, Expr, Interval, Result, Type, Value};

/// Monday, 2000-01-03.
const FIRST_BUCKET: i128 = 10_959 * MICROS_PER_DAY as i128;

pub(super) const DATE_DIFF: Definition = with_unit(two_moments, date_diff);

pub(super) const DATE_SUB: Definition = with_unit(two_moments, date_sub);

pub(super) const AGE: Definition =
    plain(|args| Signature::fixed(args, &[Type::Timestamp; 2], 0, Type::Interval), age).may_overflow();

pub(super) const TIME_BUCKET: Definition = plain(
    |args| {
        let ty = if args.get(1)?.ty() == Type::Date { Type::Date } else { Type::Timestamp };
        Signature::fixed(args, &[Type::Interval, ty], 0, ty)
    },
    time_bucket,
)
.partial();

fn two_moments(args: &[Expr]) -> Option<Signature> {
    let of = |ty| Signature::fixed(args, &[Type::Text, ty, ty], 0, Type::BigInt);
    let part = DatePart::named(quoted(args.first()?)?)?;
    of(Type::Timestamp).or_else(|| of(Type::Time).filter(|_| part.is_of_time()))
}

fn unit_arg(args: &[Value]) -> Result<Interval> {
    part_arg(args)?.length().ok_or_else(|| mistyped(args))
}

/// The months since the year 0 began.
fn months(moment: NaiveDateTime) -> i32 {
    moment.year() * 12 + moment.month0() as i32
}

fn time_of_day(moment: NaiveDateTime) -> i64 {
    calendar::from_datetime(moment).rem_euclid(MICROS_PER_DAY)
}

fn date_diff(args: &[Value], ty: Type) -> Result<Value> {
    let unit = unit_arg(args)?;
    let ordinal = |index: usize| -> Result<i128> {
        Ok(match unit {
            Interval { months: 12.., .. } => (moment_arg(args, index)?.year() / (unit.months / 12)).into(),
            Interval { months: 1.., .. } => (months(moment_arg(args, index)?) / unit.months).into(),
            Interval { days: 1.., .. } => micros_arg(args, index)?.div_euclid(MICROS_PER_DAY).into(),
            _ => micros_arg(args, index)?.div_euclid(unit.micros).into(),
        })
    };
    Value::exact(Some((ordinal(2)? - ordinal(1)?) / i128::from(unit.days.max(1))), ty)
}

fn date_sub(args: &[Value], ty: Type) -> Result<Value> {
    let unit = unit_arg(args)?;
    let elapsed = i128::from(micros_arg(args, 2)?) - i128::from(micros_arg(args, 1)?);
    if unit.months == 0 {
        return Value::exact(Some(elapsed / unit.nominal_micros()), ty);
    }
    let (a, b) = (moment_arg(args, 1)?, moment_arg(args, 2)?);
    let (start, end) = (a.min(b), a.max(b));
    // From the 31st, a month is complete on the last day of a shorter one.
    let due = (start.day().min(end.num_days_in_month().into()), start.time());
    let complete = months(end) - months(start) - i32::from((end.day(), end.time()) < due);
    Ok(Value::Integer(i128::from(complete / unit.months) * elapsed.signum()))
}

/// Subtracts field by field. A month that is borrowed has the length of the earlier moment's.
fn age(args: &[Value], ty: Type) -> Result<Value> {
    let (a, b) = (moment_arg(args, 0)?, moment_arg(args, 1)?);
    let (start, end) = (a.min(b), a.max(b));
    let micros = time_of_day(end) - time_of_day(start);
    let days = end.day() as i32 - start.day() as i32 - i32::from(micros < 0);
    let length = Interval {
        months: months(end) - months(start) - i32::from(days < 0),
        days: if days < 0 { days + i32::from(start.num_days_in_month()) } else { days },
        micros: micros.rem_euclid(MICROS_PER_DAY),
    };
    let signed = if a < b { length.negated() } else { Some(length) };
    signed.map(Value::Interval).ok_or_else(|| Error::overflow(ty))
}

fn time_bucket(args: &[Value], ty: Type) -> Result<Value> {
    let (width, moment) = (args[0].as_interval().ok_or_else(|| mistyped(args))?, moment_arg(args, 1)?);
    let start = match width {
        Interval { months: 1.., days: 0, micros: 0 } => {
            let first = months(moment).checked_sub((months(moment) - 2000 * 12).rem_euclid(width.months));
            first
                .and_then(|first| {
                    NaiveDate::from_ymd_opt(first.div_euclid(12), first.rem_euclid(12) as u32 + 1, 1)
                })
                .map(|day| i64::from(calendar::from_date(day)) * MICROS_PER_DAY)
        }
        Interval { months: 0, .. } if width.nominal_micros() > 0 => {
            let micros = i128::from(calendar::from_datetime(moment));
            i64::try_from(micros - (micros - FIRST_BUCKET).rem_euclid(width.nominal_micros())).ok()
        }
        _ => {
            let message =
                format!("a bucket must be a positive number of months, or of days and time, but is {width}");
            return Err(Error::runtime(message));
        }
    };
    let start =
        start.filter(|start| calendar::to_datetime(*start).is_some()).ok_or_else(|| Error::overflow(ty))?;
    if ty == Type::Date { Value::Timestamp(start).cast(ty) } else { Ok(Value::Timestamp(start)) }
}
