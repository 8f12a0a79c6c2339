//! `strftime` and `strptime`, with DuckDB's codes. Those of chrono differ in meaning and in what they accept.

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};

use super::calendar::{DAYS, MONTHS};
use super::temporal::moment_arg;
use super::{Definition, Signature, plain, quoted, respell, text_arg};
use crate::calendar::{self, MICROS_PER_HOUR, MICROS_PER_MINUTE};
use crate::{Error, Expr, Result, Type, Value};

const WRITTEN_CODES: &str = "aAbBdfgGHIjmMpSuUVwWyYz%";
const READ_CODES: &str = "aAbBdfgHIjmMpSyYz%";
/// The codes that have a form without leading zeros, as in `%-d`.
const PADDED_CODES: &str = "dHIjmMSy";

/// Codes that stand for others.
const ABBREVIATIONS: [(&str, &str); 8] = [
    ("Fx", "%Y-%m-%d"),
    ("TX", "%H:%M:%S"),
    ("c", "%Y-%m-%d %H:%M:%S"),
    ("D", "%m/%d/%y"),
    ("R", "%H:%M"),
    ("r", "%I:%M:%S %p"),
    ("h", "%b"),
    ("n", "%f000"),
];

pub(super) const STRFTIME: Definition = Definition {
    prepare: |args| {
        // SQLite and DuckDB also take the format first.
        if matches!(args.as_slice(), [format, _] if quoted(format).is_some_and(|format| format.contains('%')))
        {
            args.swap(0, 1);
        }
        respell(args.get_mut(1), "format", |format| spelled_out(format, WRITTEN_CODES))
    },
    ..plain(|args| Signature::fixed(args, &[Type::Timestamp, Type::Text], 0, Type::Text), strftime)
        .may_overflow()
};

pub(super) const STRPTIME: Definition = Definition {
    prepare: |args| respell(args.get_mut(1), "format", |format| spelled_out(format, READ_CODES)),
    ..plain(reads_text, |args, _| {
        let (text, format) = (text_arg(args, 0)?, text_arg(args, 1)?);
        read(text, format).ok_or_else(|| {
            let shown: String = text.chars().take(60).collect();
            Error::runtime(format!("'{shown}' is not a date or time in the format '{format}'"))
        })
    })
    .partial()
};

pub(super) const TRY_STRPTIME: Definition = Definition {
    makes_nulls: true,
    prepare: STRPTIME.prepare,
    ..plain(reads_text, |args, _| Ok(read(text_arg(args, 0)?, text_arg(args, 1)?).unwrap_or(Value::Null)))
};

fn reads_text(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 2], 0, Type::Timestamp)
}

#[derive(Clone, Copy)]
enum Piece {
    Exactly(char),
    Code { code: char, padded: bool },
}

fn pieces(format: &str) -> impl Iterator<Item = Piece> {
    let mut letters = format.chars().peekable();
    std::iter::from_fn(move || match letters.next()? {
        '%' => {
            let padded = letters.next_if_eq(&'-').is_none();
            Some(Piece::Code { code: letters.next().unwrap_or(' '), padded })
        }
        letter => Some(Piece::Exactly(letter)),
    })
}

/// The format without abbreviations, if it has only `known` codes.
fn spelled_out(format: &str, known: &str) -> Result<String> {
    if format.is_empty() {
        return Err(Error::binding("a format cannot be empty"));
    }
    let spelled = |piece| {
        let (code, padded) = match piece {
            Piece::Exactly(letter) => return Ok(letter.to_string()),
            Piece::Code { code, padded } => (code, padded),
        };
        let written = format!("%{}{code}", if padded { "" } else { "-" });
        match ABBREVIATIONS.iter().find(|(codes, _)| padded && codes.contains(code)) {
            Some((_, meaning)) => Ok((*meaning).to_owned()),
            None if known.contains(code) && (padded || PADDED_CODES.contains(code)) => Ok(written),
            None => {
                Err(Error::binding(format!("a format cannot have '{written}' here; the codes are {known}")))
            }
        }
    };
    pieces(format).map(spelled).collect()
}

/// The most digits of a numeric code.
fn width(code: char) -> usize {
    match code {
        'f' => 6,
        'Y' | 'G' => 4,
        'j' | 'g' => 3,
        'u' | 'w' => 1,
        _ => 2,
    }
}

fn number(code: char, moment: NaiveDateTime) -> i64 {
    let weekday = moment.weekday();
    i64::from(match code {
        'Y' => return moment.year().into(),
        'G' => return moment.iso_week().year().into(),
        'y' => moment.year().unsigned_abs() % 100,
        'm' => moment.month(),
        'd' => moment.day(),
        'j' => moment.ordinal(),
        'H' => moment.hour(),
        'I' => moment.hour12().1,
        'M' => moment.minute(),
        'S' => moment.second(),
        'f' => moment.nanosecond() / 1000,
        'g' => moment.nanosecond() / 1_000_000,
        'u' => weekday.number_from_monday(),
        'w' => weekday.num_days_from_sunday(),
        'U' => (moment.ordinal() + 6 - weekday.num_days_from_sunday()) / 7,
        'W' => (moment.ordinal() + 6 - weekday.num_days_from_monday()) / 7,
        _ => moment.iso_week().week(),
    })
}

fn strftime(args: &[Value], _: Type) -> Result<Value> {
    let moment = moment_arg(args, 0)?;
    let (day, month) =
        (DAYS[moment.weekday().num_days_from_sunday() as usize], MONTHS[moment.month0() as usize]);
    let mut text = String::new();
    for piece in pieces(text_arg(args, 1)?) {
        match piece {
            Piece::Exactly(letter) | Piece::Code { code: letter @ '%', .. } => text.push(letter),
            Piece::Code { code: 'a', .. } => text += &day[..3],
            Piece::Code { code: 'A', .. } => text += day,
            Piece::Code { code: 'b', .. } => text += &month[..3],
            Piece::Code { code: 'B', .. } => text += month,
            Piece::Code { code: 'p', .. } => text += if moment.hour() < 12 { "AM" } else { "PM" },
            Piece::Code { code: 'z', .. } => text += "+00",
            Piece::Code { code, padded } => {
                let number = number(code, moment);
                text += &format!(
                    "{number:0digits$}",
                    digits = if padded && number >= 0 { width(code) } else { 1 }
                );
            }
        }
    }
    Ok(Value::text(text))
}

/// What is left of a text that is being read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    /// The number, and how many digits it had.
    fn digits(&mut self, most: usize) -> Option<(u32, usize)> {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take(most).take_while(u8::is_ascii_digit).count());
        Some((digits.parse().ok()?, digits.len()))
    }

    /// The position of the name that comes next, of which only the first `letters` are expected.
    fn name(&mut self, names: &[&str], letters: usize) -> Option<u32> {
        (0..).zip(names).find_map(|(position, name)| {
            let (start, rest) = self.0.split_at_checked(name.len().min(letters))?;
            start.eq_ignore_ascii_case(&name[..start.len()]).then(|| {
                self.0 = rest;
                position
            })
        })
    }

    /// `+02`, `-0330` or `+05:30`, in microseconds.
    fn offset(&mut self) -> Option<i64> {
        let sign = if self.name(&["+", "-"], 1)? == 0 { 1 } else { -1 };
        let (hours, _) = self.digits(2).filter(|(_, digits)| *digits == 2)?;
        self.0 = self.0.strip_prefix(':').unwrap_or(self.0);
        let (minutes, _) = self.digits(2).unwrap_or_default();
        Some(sign * (i64::from(hours) * MICROS_PER_HOUR + i64::from(minutes) * MICROS_PER_MINUTE))
    }
}

fn read(text: &str, format: &str) -> Option<Value> {
    let (mut year, mut month, mut day, mut day_of_year) = (1900, 1, 1, None);
    let (mut hour, mut minute, mut second, mut micros, mut half, mut offset) = (0, 0, 0, 0, None, 0);
    let mut reader = Reader(text.trim_ascii_start());
    let mut after_space = true;
    for piece in pieces(format) {
        let is_space = matches!(piece, Piece::Exactly(letter) if letter.is_ascii_whitespace());
        match piece {
            _ if is_space && after_space => {}
            _ if is_space => {
                reader.0 = reader.0.strip_prefix(|c: char| c.is_ascii_whitespace())?.trim_ascii_start()
            }
            Piece::Exactly(letter) | Piece::Code { code: letter @ '%', .. } => {
                reader.0 = reader.0.strip_prefix(letter)?
            }
            Piece::Code { code: 'a', .. } => _ = reader.name(&DAYS, 3)?,
            Piece::Code { code: 'A', .. } => _ = reader.name(&DAYS, usize::MAX)?,
            Piece::Code { code: 'b', .. } => month = reader.name(&MONTHS, 3)? + 1,
            Piece::Code { code: 'B', .. } => month = reader.name(&MONTHS, usize::MAX)? + 1,
            Piece::Code { code: 'p', .. } => half = Some(reader.name(&["AM", "PM"], 2)?),
            Piece::Code { code: 'z', .. } => offset = reader.offset()?,
            Piece::Code { code, .. } => match (code, reader.digits(width(code))?) {
                ('Y', (number, _)) => year = number,
                ('y', (number, _)) => year = number + if number < 69 { 2000 } else { 1900 },
                ('m', (number, _)) => month = number,
                ('d', (number, _)) => day = number,
                ('j', (number, _)) => day_of_year = Some(number),
                ('H', (number, _)) | ('I', (number @ 1..=12, _)) => hour = number,
                ('M', (number, _)) => minute = number,
                ('S', (number, _)) => second = number,
                ('f' | 'g', (number, digits)) => micros = number * 10_u32.pow(6 - digits as u32),
                _ => return None,
            },
        }
        after_space = is_space;
    }
    if let Some(half) = half {
        hour = (hour <= 12).then_some(hour % 12 + 12 * half)?;
    }
    let date = match day_of_year {
        Some(ordinal) => NaiveDate::from_yo_opt(year as i32, ordinal)?,
        None => NaiveDate::from_ymd_opt(year as i32, month, day)?,
    };
    let moment = calendar::from_datetime(date.and_hms_micro_opt(hour, minute, second, micros)?);
    reader.0.trim_ascii().is_empty().then_some(Value::Timestamp(moment - offset))
}
