//! Reading text in one spelling, as a value of one type.

use planlab_plan::calendar::{self, MICROS_PER_DAY};
use planlab_plan::{Type, Value};

use super::moments::{read_moment, read_time};
use super::numbers::{Number, fits_double};
use super::{Conventions, DateOrder, DecimalMark, plain_date};

/// As spreadsheets write them in English, German, French, Spanish, Italian, Portuguese and Dutch.
const TRUE_WORDS: [&str; 7] = ["true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"];
const FALSE_WORDS: [&str; 5] = ["false", "falsch", "faux", "falso", "onwaar"];

/// One way in which all values of a column may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Boolean,
    Number(DecimalMark),
    /// Dates and timestamps.
    Moment(DateOrder),
    Time,
    /// Whatever a cast from text takes.
    Cast,
}

impl Spelling {
    /// Reads trimmed text as the narrowest type that holds it. Only a `lenient` reading may lose something,
    /// such as a leading zero.
    pub fn read(self, text: &str, lenient: bool) -> Option<Value> {
        match self {
            Spelling::Boolean => {
                let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
                match is_among(&TRUE_WORDS) || is_among(&FALSE_WORDS) {
                    true => Some(Value::Boolean(is_among(&TRUE_WORDS))),
                    false => lenient.then(|| Value::parse(text, Type::Boolean).ok())?,
                }
            }
            Spelling::Number(mark) => {
                let number = Number::read(text, mark).filter(|number| lenient || !number.is_lossy)?;
                match number.text().parse::<i64>() {
                    Ok(integer) => Some(Value::Integer(integer.into())),
                    Err(_) => number.float().filter(|_| lenient || !number.is_whole).map(Value::Double),
                }
            }
            Spelling::Moment(order) => match *text.as_bytes() {
                [a, b, c, d, e, f, g, h] if lenient && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                    plain_date(&[a, b, c, d, b'-', e, f, b'-', g, h]).map(Value::Date)
                }
                _ => read_moment(text, order).map(|moment| moment.value),
            },
            Spelling::Time => {
                read_time(text).or_else(|| lenient.then(|| calendar::parse_time(text))?).map(Value::Time)
            }
            Spelling::Cast => Some(Value::Null),
        }
    }

    /// Whether both are of numbers, or both of dates, or both the same.
    pub fn is_akin(self, other: Spelling) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parser {
    pub ty: Type,
    pub spelling: Spelling,
    /// Whether the type was set, and not found.
    pub is_forced: bool,
}

impl Parser {
    pub const TEXT: Parser = Parser { ty: Type::Text, spelling: Spelling::Cast, is_forced: false };

    /// NULL for a missing value, and None for text that does not fit.
    pub fn read(&self, text: &str, conventions: &Conventions) -> Option<Value> {
        let trimmed = text.trim();
        match self.ty {
            _ if conventions.is_missing_text(text.as_bytes()) => Some(Value::Null),
            Type::Text => Some(Value::text(text)),
            _ if conventions.is_missing(trimmed) => Some(Value::Null),
            _ => self.read_present(trimmed),
        }
    }

    /// Reads trimmed text that is no missing value.
    pub fn read_present(&self, text: &str) -> Option<Value> {
        match (self.spelling, self.is_forced) {
            (Spelling::Cast, _) => Value::parse(text, self.ty).ok(),
            (Spelling::Number(mark), true) => self.forced_number(&Number::read(text, mark)?),
            (spelling, lenient) => match (spelling.read(text, lenient)?, self.ty) {
                (Value::Integer(integer), Type::Double) => {
                    fits_double(integer).then_some(Value::Double(integer as f64))
                }
                (Value::Date(days), Type::Timestamp) => {
                    Some(Value::Timestamp(i64::from(days) * MICROS_PER_DAY))
                }
                (Value::Timestamp(micros), Type::Date) if lenient => {
                    Some(Value::Date(micros.div_euclid(MICROS_PER_DAY) as i32))
                }
                (Value::Timestamp(_), Type::Date) | (Value::Double(_), Type::BigInt) => None,
                (value, _) => Some(value),
            },
        }
    }

    fn forced_number(&self, number: &Number) -> Option<Value> {
        let text = match number.text().split_once('.') {
            Some((whole, zeros)) if self.ty.is_integer() && zeros.bytes().all(|digit| digit == b'0') => whole,
            _ => number.text(),
        };
        number.float().and(Value::parse(text, self.ty).ok())
    }
}
