//! The parts of dates and times, which are also units.

use chrono::{Datelike, NaiveDate, Weekday};

use crate::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use crate::{Error, Interval, Result};
use DatePart::*;

/// What the first argument of EXTRACT and its kin names. It is always a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DatePart {
    Millennium,
    Century,
    Decade,
    Year,
    Quarter,
    Month,
    /// The ISO week, which begins on Monday.
    Week,
    Day,
    Hour,
    Minute,
    Second,
    /// With the seconds, as are the microseconds.
    Millisecond,
    Microsecond,
    /// From Sunday as 0.
    DayOfWeek,
    /// From Monday as 1.
    IsoDayOfWeek,
    DayOfYear,
    /// The year of the ISO week.
    IsoYear,
    /// Seconds since 1970, or in an interval. The only part with a fraction.
    Epoch,
}

/// The first name of each is the one that is printed.
const NAMES: [(DatePart, &str); 18] = [
    (Millennium, "millennium millennia"),
    (Century, "century centuries"),
    (Decade, "decade"),
    (Year, "year yr"),
    (Quarter, "quarter"),
    (Month, "month mon"),
    (Week, "week weekofyear"),
    (Day, "day dayofmonth"),
    (Hour, "hour hr"),
    (Minute, "minute min"),
    (Second, "second sec"),
    (Millisecond, "millisecond ms"),
    (Microsecond, "microsecond us"),
    (DayOfWeek, "dow dayofweek weekday"),
    (IsoDayOfWeek, "isodow"),
    (DayOfYear, "doy dayofyear"),
    (IsoYear, "isoyear"),
    (Epoch, "epoch"),
];

impl DatePart {
    pub fn named(name: &str) -> Option<DatePart> {
        let singular = name.strip_suffix(['s', 'S']).unwrap_or(name);
        let is_it = |own: &str| own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(singular);
        NAMES.iter().find(|(_, names)| names.split(' ').any(is_it)).map(|(part, _)| *part)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1.split(' ').next().unwrap_or_default()
    }

    /// Like [`DatePart::named`], with advice.
    pub(super) fn read(name: &str) -> Result<DatePart> {
        DatePart::named(name).ok_or_else(|| {
            let name = name.to_lowercase();
            if name == "julian" || name.starts_with("timezone") {
                return Error::unsupported(format!("the part {name} is not supported yet"));
            }
            let known = NAMES.iter().map(|(part, _)| part.name());
            let error = Error::binding(format!("a date has no part {name}")).did_you_mean(&name, known);
            // Both EXTRACT and the functions take a part in quotes.
            Error { suggestion: error.suggestion.as_ref().map(|part| format!("'{part}'")), ..error }
        })
    }

    /// One of it, if it is a unit.
    pub(super) fn length(self) -> Option<Interval> {
        Interval::unit(self.name())
    }

    /// This part of the moment `micros` after the start of day `days`. None if the day is out of range.
    /// The epoch is given in microseconds, here and for an interval.
    pub fn of_moment(self, days: i32, micros: i64) -> Option<i64> {
        let date = calendar::to_date(days)?;
        let ordinal = |years: i32| {
            if date.year() > 0 { (date.year() - 1) / years + 1 } else { date.year() / years - 1 }
        };
        Some(match self {
            Millennium => ordinal(1000).into(),
            Century => ordinal(100).into(),
            Decade => (date.year() / 10).into(),
            Year => date.year().into(),
            Quarter => date.quarter().into(),
            Month => date.month().into(),
            Week => date.iso_week().week().into(),
            Day => date.day().into(),
            Hour => micros / MICROS_PER_HOUR,
            Minute => micros / MICROS_PER_MINUTE % 60,
            Second => micros / MICROS_PER_SECOND % 60,
            Millisecond => micros % MICROS_PER_MINUTE / 1000,
            Microsecond => micros % MICROS_PER_MINUTE,
            DayOfWeek => date.weekday().num_days_from_sunday().into(),
            IsoDayOfWeek => date.weekday().number_from_monday().into(),
            DayOfYear => date.ordinal().into(),
            IsoYear => date.iso_week().year().into(),
            Epoch => i64::from(days) * MICROS_PER_DAY + micros,
        })
    }

    pub(super) fn is_of_time(self) -> bool {
        matches!(self, Hour | Minute | Second | Millisecond | Microsecond | Epoch)
    }

    /// None for a part that an interval does not have.
    pub(super) fn of_interval(self, interval: Interval) -> Option<i128> {
        match self {
            Millennium | Century | Decade | Year => Some((interval.months / self.length()?.months).into()),
            Month => Some((interval.months % 12).into()),
            Day => Some(interval.days.into()),
            Epoch => {
                // A whole year counts 365.25 days here, not twelve months of 30.
                let correction = i128::from(interval.months / 12) * i128::from(126 * MICROS_PER_HOUR);
                Some(interval.nominal_micros() + correction)
            }
            _ if self.is_of_time() => self.of_moment(0, interval.micros).map(i128::from),
            _ => None,
        }
    }

    /// The timestamp at which the unit that holds this one begins. None if that is out of range.
    pub fn start_of(self, timestamp: i64) -> Option<i64> {
        let days = timestamp.div_euclid(MICROS_PER_DAY) as i32;
        let date = calendar::to_date(days)?;
        let first_of =
            |year: i32, month: u32| NaiveDate::from_ymd_opt(year, month, 1).map(calendar::from_date);
        let cut = |unit: i64| Some(timestamp - timestamp.rem_euclid(unit));
        let first_day = match self {
            Millennium => first_of((date.year() - 1).div_euclid(1000) * 1000 + 1, 1)?,
            Century => first_of((date.year() - 1).div_euclid(100) * 100 + 1, 1)?,
            Decade => first_of(date.year() / 10 * 10, 1)?,
            Year => first_of(date.year(), 1)?,
            Quarter => first_of(date.year(), date.quarter() * 3 - 2)?,
            Month => days - date.day0() as i32,
            Week => calendar::from_date(date.week(Weekday::Mon).checked_first_day()?),
            Hour => return cut(MICROS_PER_HOUR),
            Minute => return cut(MICROS_PER_MINUTE),
            Second => return cut(MICROS_PER_SECOND),
            Millisecond => return cut(1000),
            Microsecond => return Some(timestamp),
            _ => days,
        };
        Some(i64::from(first_day) * MICROS_PER_DAY)
    }
}
