//! What a cell holds, and how cells are named.

use calamine::{DataRef, ExcelDateTime};
use planlab_plan::calendar::{self, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use planlab_plan::{Interval, Value};
use planlab_storage::{Interner, Pool};

use super::book::RawCell;
use crate::typing::MISSING_WORDS;

/// From here on, floats skip whole numbers.
const MOST_WHOLE: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// The serial numbers of 1970-01-01 in the two systems of dates.
const EPOCH_FROM_1900: i64 = 25_569;
const EPOCH_FROM_1904: i64 = 24_107;
/// Excel counts a 29 February 1900, which never was.
const FALSE_LEAP_DAY: i64 = 60;
/// The serial number of 10000-01-01.
const END_OF_DATES: f64 = 2_958_466.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Number(f64),
    /// A code in the sheet's pool.
    Text(u32),
    /// Text such as `n/a`, which is NULL in any column but one of text.
    Missing(u32),
    Truth(bool),
    /// Microseconds since 1970.
    Moment(i64),
    /// Microseconds since midnight.
    Clock(i64),
    Duration(i64),
    /// Such as `#DIV/0!`.
    Error,
}

impl Content {
    /// None if it is empty.
    pub fn of(cell: &RawCell<'_>, counts_from_1904: bool, texts: &mut Interner) -> Option<Content> {
        let mut text = |text: &str| match text.trim() {
            "" => None,
            word if MISSING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)) => {
                Some(Content::Missing(texts.intern(text.as_bytes())))
            }
            _ => Some(Content::Text(texts.intern(text.as_bytes()))),
        };
        match (&cell.value, &cell.padding) {
            (DataRef::Float(number), Some(format)) if is_whole(*number) && *number >= 0.0 => {
                text(&padded(*number as u64, format))
            }
            (DataRef::Float(number), _) => Some(Content::Number(*number)),
            (DataRef::Int(number), _) => Some(Content::Number(*number as f64)),
            (DataRef::String(own), _) => text(own),
            (DataRef::SharedString(own), _) => text(own),
            (DataRef::Bool(truth), _) => Some(Content::Truth(*truth)),
            (DataRef::DateTime(serial), _) => {
                of_serial(serial, counts_from_1904).or_else(|| text("1900-02-29"))
            }
            (DataRef::DateTimeIso(iso), _) => (calendar::parse_timestamp(iso).map(Content::Moment))
                .or_else(|| calendar::parse_time(iso).map(Content::Clock))
                .or_else(|| text(iso)),
            (DataRef::DurationIso(iso), _) => of_iso_duration(iso).or_else(|| text(iso)),
            (DataRef::Error(_), _) => Some(Content::Error),
            (DataRef::Empty, _) => None,
        }
    }

    /// In the narrowest type that holds it.
    pub fn value(self, texts: &Pool) -> Value {
        match self {
            Content::Number(number) if is_whole(number) => Value::Integer(number as i128),
            Content::Number(number) => Value::Double(number),
            Content::Text(code) | Content::Missing(code) => Value::text(text_of(texts, code)),
            Content::Truth(truth) => Value::Boolean(truth),
            Content::Moment(micros) if micros % MICROS_PER_DAY == 0 => {
                Value::Date((micros / MICROS_PER_DAY) as i32)
            }
            Content::Moment(micros) => Value::Timestamp(micros),
            Content::Clock(micros) => Value::Time(micros),
            Content::Duration(micros) => Value::Interval(Interval { months: 0, days: 0, micros }),
            Content::Error => Value::Null,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Content::Text(_))
    }

    pub fn is_missing(self) -> bool {
        matches!(self, Content::Missing(_) | Content::Error)
    }
}

pub(super) fn text_of(texts: &Pool, code: u32) -> &str {
    str::from_utf8(texts.get(code)).unwrap_or_default()
}

pub(super) fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < MOST_WHOLE
}

/// The digits of `number` in place of the zeros of `format`, from the right.
fn padded(number: u64, format: &str) -> String {
    let digits = number.to_string();
    let mut digits = digits.chars().rev();
    let mut reversed: Vec<char> = format
        .chars()
        .rev()
        .map(|mark| if mark == '0' { digits.next().unwrap_or('0') } else { mark })
        .collect();
    reversed.extend(digits);
    reversed.into_iter().rev().collect()
}

/// None for the false leap day. A number that is no date stays a number.
fn of_serial(serial: &ExcelDateTime, counts_from_1904: bool) -> Option<Content> {
    let days = serial.as_f64();
    if !(-END_OF_DATES..END_OF_DATES).contains(&days) {
        return Some(Content::Number(days));
    }
    // Excel's times are exact to the millisecond; the rest is the error of a float.
    let micros = (days * (MICROS_PER_DAY / 1000) as f64).round() as i64 * 1000;
    let epoch = match micros.div_euclid(MICROS_PER_DAY) {
        _ if serial.is_duration() => return Some(Content::Duration(micros)),
        0 => return Some(Content::Clock(micros)),
        _ if counts_from_1904 => EPOCH_FROM_1904,
        FALSE_LEAP_DAY => return None,
        1..FALSE_LEAP_DAY => EPOCH_FROM_1900 - 1,
        _ => EPOCH_FROM_1900,
    };
    Some(Content::Moment(micros - epoch * MICROS_PER_DAY))
}

/// OpenDocument writes times of day and durations alike, as in `PT12H30M05.5S`.
fn of_iso_duration(text: &str) -> Option<Content> {
    let parts = text.trim_start_matches('-').strip_prefix('P')?.replace('T', "");
    let mut micros = 0.0;
    for part in parts.split_inclusive(char::is_alphabetic) {
        let units = [
            ('D', MICROS_PER_DAY),
            ('H', MICROS_PER_HOUR),
            ('M', MICROS_PER_MINUTE),
            ('S', MICROS_PER_SECOND),
        ];
        let (count, unit) =
            units.iter().find_map(|(letter, unit)| Some((part.strip_suffix(*letter)?, unit)))?;
        micros += count.parse::<f64>().ok()? * *unit as f64;
    }
    Some(match (if text.starts_with('-') { -micros } else { micros }).round() as i64 {
        micros @ 0..MICROS_PER_DAY => Content::Clock(micros),
        micros => Content::Duration(micros),
    })
}

/// As in `B3`, for row 2 and column 1.
pub(super) fn cell_name(row: u32, column: u32) -> String {
    let (mut name, mut rest) = ((u64::from(row) + 1).to_string(), u64::from(column) + 1);
    while rest > 0 {
        name.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    name
}

/// The row and the column of `B3` or `$B$3`. A name such as `B` has no row.
pub(super) fn cell_named(name: &str) -> Option<(Option<u32>, u32)> {
    let name = name.trim().replace('$', "").to_ascii_uppercase();
    let (letters, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_uppercase).count().min(3));
    let column = letters.bytes().fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1);
    let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    Some((row, column.checked_sub(1)?))
}
