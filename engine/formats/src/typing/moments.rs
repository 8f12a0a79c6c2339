//! The spellings of dates, times and timestamps.

use chrono::NaiveDate;
use planlab_plan::Value;
use planlab_plan::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};

/// A year of two digits is in the hundred years from this one, as in POSIX.
pub(super) const FIRST_SHORT_YEAR: u32 = 1969;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more stand for a name.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// How to take a date that does not show the order of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateOrder {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

impl DateOrder {
    pub const ALL: [DateOrder; 3] =
        [DateOrder::DayMonthYear, DateOrder::MonthDayYear, DateOrder::YearMonthDay];

    pub fn name(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

/// A date or a timestamp, with what its spelling leaves open.
pub(super) struct Moment {
    pub value: Value,
    pub has_short_year: bool,
    pub has_offset: bool,
}

/// A time with an offset is moved to UTC.
pub(super) fn read_moment(text: &str, order: DateOrder) -> Option<Moment> {
    let mut rest = Rest(text);
    let (days, has_short_year) = rest.date(order)?;
    if rest.0.is_empty() {
        return Some(Moment { value: Value::Date(days), has_short_year, has_offset: false });
    }
    ["T", ", ", " at ", " ", ":"].into_iter().find(|gap| rest.skip(gap))?;
    rest.0 = rest.0.trim_start();
    let has_offset = rest.0.contains(['+', '-']);
    let micros = i64::from(days) * MICROS_PER_DAY + rest.time()? - rest.offset()?;
    rest.0.is_empty().then_some(Moment { value: Value::Timestamp(micros), has_short_year, has_offset })
}

pub(super) fn read_time(text: &str) -> Option<i64> {
    let mut rest = Rest(text);
    // 3:45 alone may as well be minutes and seconds, a score or a verse.
    rest.time().filter(|_| rest.0.is_empty() && text.len() > 4)
}

/// The quick way to read `2024-01-31`.
#[inline]
pub(crate) fn plain_date(text: &[u8]) -> Option<i32> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h] = text else { return None };
    days_of(pair(a, b)? * 100 + pair(c, d)?, pair(e, f)?, pair(g, h)?)
}

/// The quick way to read `2024-01-31 12:00:00`, with any fraction and offset.
#[inline]
pub(crate) fn plain_timestamp(text: &[u8]) -> Option<i64> {
    let (date, time) = text.split_at_checked(10)?;
    let [b' ' | b'T', a, b, b':', c, d, b':', e, f, more @ ..] = time else { return None };
    let mut micros = i64::from(plain_date(date)?) * MICROS_PER_DAY;
    micros += micros_of(pair(*a, *b)?, pair(*c, *d)?, pair(*e, *f)?)?;
    if more.is_empty() {
        return Some(micros);
    }
    let mut rest = Rest(str::from_utf8(more).ok()?);
    micros += rest.fraction()? - rest.offset()?;
    rest.0.is_empty().then_some(micros)
}

#[inline]
fn pair(tens: u8, ones: u8) -> Option<u32> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| u32::from(tens * 10 + ones))
}

#[inline]
fn days_of(year: u32, month: u32, day: u32) -> Option<i32> {
    NaiveDate::from_ymd_opt(year as i32, month, day).map(calendar::from_date)
}

#[inline]
fn micros_of(hour: u32, minute: u32, second: u32) -> Option<i64> {
    let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
    (hour < 24 && minute < 60 && second < 60).then_some(seconds * MICROS_PER_SECOND)
}

#[derive(Clone, Copy)]
enum DatePart {
    /// The value, and how many digits it is written with.
    Digits(u32, usize),
    Month(u32),
}

/// The text that is left to read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    /// The days since 1970, and whether the year has two digits.
    fn date(&mut self, order: DateOrder) -> Option<(i32, bool)> {
        use DatePart::{Digits, Month};
        self.skip_weekday();
        let (first, gap, second) = (self.date_part()?, self.gap()?, self.date_part()?);
        let (other_gap, third) = (self.gap()?, self.date_part()?);
        let (year, month, day) = match (first, second, third) {
            (Month(month), Digits(day, ..=2), year) => (year, month, day),
            (year @ Digits(_, 4), Month(month), Digits(day, ..=2)) => (year, month, day),
            (Digits(day, ..=2), Month(month), year) => (year, month, day),
            (year @ Digits(_, 4), Digits(month, ..=2), Digits(day, ..=2)) if gap == "年" => {
                self.skip("日");
                (year, month, day)
            }
            _ if gap != other_gap || !matches!(gap, "-" | "/" | "." | ". ") => return None,
            (year @ Digits(_, 4), Digits(month, ..=2), Digits(day, ..=2)) => (year, month, day),
            // 1.2.10 is a version.
            (Digits(_, 1), _, Digits(_, 2)) | (_, Digits(_, 1), Digits(_, 2)) if gap == "." => return None,
            (Digits(a, ..=2), Digits(b, ..=2), last @ Digits(c, digits)) => match order {
                DateOrder::DayMonthYear => (last, b, a),
                DateOrder::MonthDayYear => (last, a, b),
                DateOrder::YearMonthDay => (Some(first).filter(|_| digits <= 2)?, b, c),
            },
            _ => return None,
        };
        match year {
            Digits(year, 4) => Some((days_of(year, month, day)?, false)),
            Digits(year, 2) => {
                let year = FIRST_SHORT_YEAR + (year + 100 - FIRST_SHORT_YEAR % 100) % 100;
                Some((days_of(year, month, day)?, true))
            }
            _ => None,
        }
    }

    fn skip_weekday(&mut self) {
        let mut ahead = Rest(self.0);
        let word = ahead.letters();
        let starts = |day: &&str| day.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        if word.len() >= 3 && WEEKDAYS.iter().any(starts) && ahead.gap().is_some() {
            *self = ahead;
        }
    }

    fn date_part(&mut self) -> Option<DatePart> {
        if let Some((value, digits)) = self.digits(4) {
            ["st", "nd", "rd", "th"].into_iter().any(|ending| digits <= 2 && self.skip(ending));
            return Some(DatePart::Digits(value, digits));
        }
        let word = Some(self.letters()).filter(|word| (3..16).contains(&word.len()))?.to_lowercase();
        // "jui" begins both June and July in French.
        let is_named = |names: &&str| word != "jui" && names.split(' ').any(|name| name.starts_with(&word));
        MONTHS.iter().position(is_named).map(|month| DatePart::Month(month as u32 + 1))
    }

    fn gap(&mut self) -> Option<&'static str> {
        ["-", "/", ". ", ".", ", ", " de ", " ", "年", "月"].into_iter().find(|gap| self.skip(gap))
    }

    fn time(&mut self) -> Option<i64> {
        let (mut hour, _) = self.digits(2)?;
        let minute = self.sixtieths()?;
        let (second, fraction) =
            if self.0.starts_with(':') { (self.sixtieths()?, self.fraction()?) } else { (0, 0) };
        let mut ahead = Rest(self.0.trim_start());
        let is_morning = ["AM", "am", "a.m."].into_iter().any(|half| ahead.skip(half));
        if is_morning || ["PM", "pm", "p.m."].into_iter().any(|half| ahead.skip(half)) {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + if is_morning { 0 } else { 12 })?;
            *self = ahead;
        }
        Some(micros_of(hour, minute, second)? + fraction)
    }

    fn sixtieths(&mut self) -> Option<u32> {
        self.0 = self.0.strip_prefix(':')?;
        self.digits(2).filter(|(_, digits)| *digits == 2).map(|(value, _)| value)
    }

    /// Of a second, in microseconds.
    fn fraction(&mut self) -> Option<i64> {
        if !self.skip(".") && !self.skip(",") {
            return Some(0);
        }
        let (value, digits) = self.digits(9)?;
        Some(i64::from(value) * MICROS_PER_SECOND / 10_i64.pow(digits as u32))
    }

    /// How far the time is ahead of UTC.
    fn offset(&mut self) -> Option<i64> {
        self.0 = self.0.trim_start();
        ["Z", "UTC", "GMT"].into_iter().any(|zone| self.skip(zone));
        let is_behind = self.skip("-");
        if !is_behind && !self.skip("+") {
            return Some(0);
        }
        let (hours, minutes) = match self.digits(4)? {
            (both, 4) => (both / 100, both % 100),
            (hours, ..=2) if self.0.starts_with(':') => (hours, self.sixtieths()?),
            (hours, ..=2) => (hours, 0),
            _ => return None,
        };
        let micros = i64::from(hours) * MICROS_PER_HOUR + i64::from(minutes) * MICROS_PER_MINUTE;
        (hours < 16 && minutes < 60).then_some(if is_behind { -micros } else { micros })
    }

    /// A run of at most this many digits: its value and its length.
    fn digits(&mut self, most: usize) -> Option<(u32, usize)> {
        let length = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = (1..=most).contains(&length).then(|| self.0.split_at(length))?;
        self.0 = rest;
        Some((digits.bytes().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')), length))
    }

    fn letters(&mut self) -> &'a str {
        let (word, rest) = self.0.split_at(self.0.find(|c: char| !c.is_alphabetic()).unwrap_or(self.0.len()));
        self.0 = rest;
        word
    }

    #[inline]
    fn skip(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }
}
