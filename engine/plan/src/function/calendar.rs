//! Functions that make dates and times of numbers, and that look a date up in the calendar.

use chrono::{Datelike, NaiveDate};

use super::temporal::{micros_arg, moment_arg};
use super::{Definition, Signature, float_arg, integer_arg, plain};
use crate::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use crate::{Error, Expr, Result, Type, Value, comma_separated};

/// From Sunday.
pub(super) const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

const FIELDS: [Type; 6] =
    [Type::BigInt, Type::BigInt, Type::BigInt, Type::BigInt, Type::BigInt, Type::Double];

pub(super) const MAKE_DATE: Definition =
    plain(|args| Signature::fixed(args, &FIELDS[..3], 0, Type::Date), |args, _| day(args).map(Value::Date))
        .partial();

pub(super) const MAKE_TIME: Definition =
    plain(|args| Signature::fixed(args, &FIELDS[3..], 0, Type::Time), |args, _| time(args).map(Value::Time))
        .partial();

pub(super) const MAKE_TIMESTAMP: Definition = plain(
    |args| Signature::fixed(args, if args.len() == 1 { &FIELDS[..1] } else { &FIELDS }, 0, Type::Timestamp),
    |args, ty| {
        let micros = match args.split_at_checked(3) {
            Some((date, clock)) => i64::from(day(date)?) * MICROS_PER_DAY + time(clock)?,
            None => integer_arg(args, 0)? as i64,
        };
        calendar::to_datetime(micros).map(|_| Value::Timestamp(micros)).ok_or_else(|| Error::overflow(ty))
    },
)
.partial();

pub(super) const LAST_DAY: Definition = plain(
    |args| one_moment(args, Type::Date),
    |args, _| {
        let date = moment_arg(args, 0)?.date();
        Ok(Value::Date(calendar::from_date(date) + i32::from(date.num_days_in_month()) - date.day() as i32))
    },
)
.may_overflow();

pub(super) const DAY_NAME: Definition = plain(
    |args| one_moment(args, Type::Text),
    |args, _| Ok(Value::text(DAYS[moment_arg(args, 0)?.weekday().num_days_from_sunday() as usize])),
)
.may_overflow();

pub(super) const MONTH_NAME: Definition = plain(
    |args| one_moment(args, Type::Text),
    |args, _| Ok(Value::text(MONTHS[moment_arg(args, 0)?.month0() as usize])),
)
.may_overflow();

pub(super) const EPOCH_US: Definition =
    plain(|args| one_moment(args, Type::BigInt), |args, _| Ok(Value::Integer(micros_arg(args, 0)?.into())));

fn one_moment(args: &[Expr], result: Type) -> Option<Signature> {
    Signature::fixed(args, &[Type::Timestamp], 0, result)
}

fn day(fields: &[Value]) -> Result<i32> {
    let (year, month, day) = (integer_arg(fields, 0)?, integer_arg(fields, 1)?, integer_arg(fields, 2)?);
    let date =
        || NaiveDate::from_ymd_opt(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    date().map(calendar::from_date).ok_or_else(|| {
        Error::runtime(format!("there is no date with the year, month and day {}", comma_separated(fields)))
    })
}

fn time(fields: &[Value]) -> Result<i64> {
    let (hour, minute) = (integer_arg(fields, 0)?, integer_arg(fields, 1)?);
    let micros = (float_arg(fields, 2)? * MICROS_PER_SECOND as f64).round();
    if !(0..24).contains(&hour)
        || !(0..60).contains(&minute)
        || !(0.0..MICROS_PER_MINUTE as f64).contains(&micros)
    {
        let fields = comma_separated(fields);
        return Err(Error::runtime(format!("there is no time with the hour, minute and seconds {fields}")));
    }
    Ok(hour as i64 * MICROS_PER_HOUR + minute as i64 * MICROS_PER_MINUTE + micros as i64)
}
