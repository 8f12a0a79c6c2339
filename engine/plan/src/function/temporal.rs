//! Functions that take dates and times apart.

use chrono::{Datelike, NaiveDate};

use super::{Definition, Risk, Signature, Syntax, mistyped, plain, text_arg};
use crate::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use crate::{Error, Expr, Interval, Result, Type, Value};

pub(super) const EXTRACT: Definition = Definition {
    syntax: Syntax::Extract,
    risk: |_| Risk::Overflow,
    ..plain(
        &["EXTRACT", "date_part"],
        "EXTRACT(part FROM date), where part is year, quarter, month, week, day, dow, isodow, doy, hour, minute, second or epoch",
        extract_signature,
        extract,
    )
};

pub(super) const DATE_TRUNC: Definition = Definition {
    risk: |_| Risk::Overflow,
    ..plain(
        &["date_trunc"],
        "date_trunc('part', date), where part is year, quarter, month, week, day, hour, minute or second",
        trunc_signature,
        date_trunc,
    )
};

/// What the first argument of EXTRACT and `date_trunc` names. It is always a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    /// The ISO week, which begins on Monday.
    Week,
    Day,
    Hour,
    Minute,
    Second,
    /// From Sunday as 0.
    DayOfWeek,
    /// From Monday as 1.
    IsoDayOfWeek,
    DayOfYear,
    /// Whole seconds since 1970.
    Epoch,
}

impl DatePart {
    pub fn named(name: &str) -> Option<DatePart> {
        Some(match name.to_lowercase().trim_end_matches('s') {
            "year" => DatePart::Year,
            "quarter" => DatePart::Quarter,
            "month" => DatePart::Month,
            "week" => DatePart::Week,
            "day" => DatePart::Day,
            "hour" => DatePart::Hour,
            "minute" => DatePart::Minute,
            "second" => DatePart::Second,
            "dow" | "dayofweek" => DatePart::DayOfWeek,
            "isodow" => DatePart::IsoDayOfWeek,
            "doy" | "dayofyear" => DatePart::DayOfYear,
            "epoch" => DatePart::Epoch,
            _ => return None,
        })
    }

    /// This part of the moment `micros` after the start of day `days`. None if the day is out of range.
    pub fn of_moment(self, days: i32, micros: i64) -> Option<i64> {
        let date = calendar::to_date(days)?;
        Some(match self {
            DatePart::Year => date.year().into(),
            DatePart::Quarter => date.quarter().into(),
            DatePart::Month => date.month().into(),
            DatePart::Week => date.iso_week().week().into(),
            DatePart::Day => date.day().into(),
            DatePart::Hour => micros / MICROS_PER_HOUR,
            DatePart::Minute => micros / MICROS_PER_MINUTE % 60,
            DatePart::Second => micros / MICROS_PER_SECOND % 60,
            DatePart::DayOfWeek => date.weekday().num_days_from_sunday().into(),
            DatePart::IsoDayOfWeek => date.weekday().number_from_monday().into(),
            DatePart::DayOfYear => date.ordinal().into(),
            DatePart::Epoch => (i64::from(days) * MICROS_PER_DAY + micros).div_euclid(MICROS_PER_SECOND),
        })
    }

    /// None for a part that an interval does not have.
    fn of_interval(self, interval: Interval) -> Option<i64> {
        match self {
            DatePart::Year => Some((interval.months / 12).into()),
            DatePart::Month => Some((interval.months % 12).into()),
            DatePart::Day => Some(interval.days.into()),
            DatePart::Hour | DatePart::Minute | DatePart::Second => self.of_moment(0, interval.micros),
            DatePart::Epoch => {
                // A whole year counts 365.25 days here, not twelve months of 30.
                let correction = i64::from(interval.months / 12) * 126 * 3600;
                Some((interval.nominal_micros() / i128::from(MICROS_PER_SECOND)) as i64 + correction)
            }
            _ => None,
        }
    }

    fn start_of(self, days: i32, micros: i64) -> Option<i64> {
        let date = calendar::to_date(days)?;
        let first_of = |month: u32| NaiveDate::from_ymd_opt(date.year(), month, 1).map(calendar::from_date);
        let (days, micros) = match self {
            DatePart::Year => (first_of(1)?, 0),
            DatePart::Quarter => (first_of(date.quarter() * 3 - 2)?, 0),
            DatePart::Month => (first_of(date.month())?, 0),
            DatePart::Week => (days - date.weekday().num_days_from_monday() as i32, 0),
            DatePart::Hour => (days, micros - micros % MICROS_PER_HOUR),
            DatePart::Minute => (days, micros - micros % MICROS_PER_MINUTE),
            DatePart::Second => (days, micros - micros % MICROS_PER_SECOND),
            _ => (days, 0),
        };
        Some(i64::from(days) * MICROS_PER_DAY + micros)
    }
}

fn part_and_type(args: &[Expr]) -> Option<(DatePart, Type)> {
    let [part, moment] = args else { return None };
    Some((DatePart::named(part.as_literal()?.as_text()?)?, moment.ty()))
}

fn extract_signature(args: &[Expr]) -> Option<Signature> {
    use DatePart::{Epoch, Hour, Minute, Second};
    let taken = match part_and_type(args)? {
        (_, Type::Null) => Type::Timestamp,
        (_, ty @ (Type::Date | Type::Timestamp)) | (Hour | Minute | Second | Epoch, ty @ Type::Time) => ty,
        (part, Type::Interval) => part.of_interval(Interval::default()).map(|_| Type::Interval)?,
        _ => return None,
    };
    Signature::new([Type::Text, taken], Type::BigInt)
}

fn trunc_signature(args: &[Expr]) -> Option<Signature> {
    part_and_type(args).filter(|(part, _)| *part <= DatePart::Second)?;
    Signature::fixed(args, &[Type::Text, Type::Timestamp], 0, Type::Timestamp)
}

/// The part that is asked for, the day, and the microseconds into that day.
fn part_and_moment(args: &[Value]) -> Result<(DatePart, i32, i64)> {
    let part = DatePart::named(text_arg(args, 0)?).ok_or_else(|| mistyped(args))?;
    Ok(match args[1] {
        Value::Date(days) => (part, days, 0),
        Value::Time(micros) | Value::Timestamp(micros) => {
            (part, micros.div_euclid(MICROS_PER_DAY) as i32, micros.rem_euclid(MICROS_PER_DAY))
        }
        _ => (part, 0, 0),
    })
}

fn extract(args: &[Value], _: Type) -> Result<Value> {
    let (part, days, micros) = part_and_moment(args)?;
    let number = match args[1] {
        Value::Interval(interval) => part.of_interval(interval),
        _ => part.of_moment(days, micros),
    };
    number.map(|number| Value::Integer(number.into())).ok_or_else(|| Error::overflow(Type::Date))
}

fn date_trunc(args: &[Value], ty: Type) -> Result<Value> {
    let (part, days, micros) = part_and_moment(args)?;
    part.start_of(days, micros).map(Value::Timestamp).ok_or_else(|| Error::overflow(ty))
}
