//! The type that holds a set of JSON's numbers, strings and truth values, without losing any of their digits.

use planlab_plan::{Type, calendar, decimal};

use crate::typing::plain_date;

/// The most digits that a double is sure to keep.
const DOUBLE_DIGITS: usize = 15;

const BOOLEAN: u16 = 1;
const INTEGER: u16 = 1 << 1;
const HUGE_INTEGER: u16 = 1 << 2;
const ENDLESS_INTEGER: u16 = 1 << 3;
const FRACTION: u16 = 1 << 4;
const NON_FINITE: u16 = 1 << 5;
/// The string "NaN" or the like, which is a number only among numbers.
const QUOTED_NON_FINITE: u16 = 1 << 6;
const DATE: u16 = 1 << 7;
const TIMESTAMP: u16 = 1 << 8;
const TIME: u16 = 1 << 9;
const TEXT: u16 = 1 << 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Scalars {
    /// A bit for each kind that was seen.
    kinds: u16,
    /// The most digits of a number before its point, and after it.
    whole: u8,
    scale: u8,
    exceeds_double: bool,
    pub has_offsets: bool,
    pub has_nanoseconds: bool,
}

impl Scalars {
    pub fn observe(&mut self, text: &str) {
        self.kinds |= match text.as_bytes() {
            _ if self.kinds & TEXT != 0 => return,
            [b't' | b'f', ..] => BOOLEAN,
            [b'"', ..] => self.string(&planlab_plan::json::unquoted(text)),
            [b'N' | b'I', ..] | [b'-', b'I', ..] => NON_FINITE,
            _ => self.number(text),
        };
    }

    pub fn merge(&mut self, other: Scalars) {
        self.kinds |= other.kinds;
        (self.whole, self.scale) = (self.whole.max(other.whole), self.scale.max(other.scale));
        self.exceeds_double |= other.exceeds_double;
        self.has_offsets |= other.has_offsets;
        self.has_nanoseconds |= other.has_nanoseconds;
    }

    pub fn ty(&self) -> Type {
        let only = |kinds: u16| self.kinds & !kinds == 0;
        let finite = INTEGER | HUGE_INTEGER | FRACTION;
        match self.kinds {
            0 | QUOTED_NON_FINITE => Type::Text,
            BOOLEAN => Type::Boolean,
            INTEGER => Type::BigInt,
            DATE => Type::Date,
            TIME => Type::Time,
            _ if only(DATE | TIMESTAMP) => Type::Timestamp,
            _ if only(INTEGER | HUGE_INTEGER) => Type::HugeInt,
            _ if only(finite | NON_FINITE | QUOTED_NON_FINITE) && !self.exceeds_double => Type::Double,
            _ if only(finite) && self.whole.saturating_add(self.scale) <= decimal::MAX_PRECISION => {
                Type::decimal_with(self.whole, self.scale)
            }
            _ => Type::Text,
        }
    }

    /// Whether it is text only because no type of numbers has the digits.
    pub fn has_too_many_digits(&self) -> bool {
        self.kinds & (BOOLEAN | DATE | TIMESTAMP | TIME | TEXT) == 0
            && self.exceeds_double
            && self.ty() == Type::Text
    }

    fn number(&mut self, text: &str) -> u16 {
        let unsigned = text.trim_start_matches('-');
        let whole = unsigned.bytes().take_while(u8::is_ascii_digit).count();
        let (fraction, exponent) = match unsigned[whole..].split_once(['e', 'E']) {
            Some((fraction, exponent)) => (fraction, exponent.parse().unwrap_or(i16::MAX)),
            None => (&unsigned[whole..], 0),
        };
        let digits = |count: i64| count.clamp(0, u8::MAX.into()) as u8;
        self.whole = self.whole.max(digits(whole as i64 + i64::from(exponent)));
        self.scale = self.scale.max(digits(fraction.len().saturating_sub(1) as i64 - i64::from(exponent)));
        if !self.exceeds_double && (unsigned.len() > DOUBLE_DIGITS || exponent.unsigned_abs() > 290) {
            self.exceeds_double = !fits_double(unsigned, whole == unsigned.len());
        }
        match whole == unsigned.len() {
            false => FRACTION,
            true if whole <= DOUBLE_DIGITS || text.parse::<i64>().is_ok() => INTEGER,
            true if text.parse::<i128>().is_ok() => HUGE_INTEGER,
            true => ENDLESS_INTEGER,
        }
    }

    fn string(&mut self, text: &str) -> u16 {
        match text.as_bytes() {
            [b'0'..=b'9', _, _, _, b'-', b'0'..=b'9', _, b'-', b'0'..=b'9', b'0'..=b'9', rest @ ..] => {
                match rest {
                    [] if plain_date(text.as_bytes()).is_some() => DATE,
                    [b'T' | b' ', _, _, b':', ..] => match calendar::parse_with_offset(text) {
                        Some((_, offset)) => self.clock(text, offset, TIMESTAMP),
                        None => TEXT,
                    },
                    _ => TEXT,
                }
            }
            [b'0'..=b'9', _, b':', _, _, b':', b'0'..=b'5', _, ..]
                if calendar::parse_time(text).is_some() =>
            {
                self.clock(text, 0, TIME)
            }
            b"NaN" | b"Infinity" | b"-Infinity" => QUOTED_NON_FINITE,
            _ => TEXT,
        }
    }

    fn clock(&mut self, text: &str, offset: i64, kind: u16) -> u16 {
        let fraction = text.split_once('.').map_or("", |(_, fraction)| fraction);
        self.has_nanoseconds |=
            fraction.bytes().take_while(u8::is_ascii_digit).skip(6).any(|digit| digit != b'0');
        self.has_offsets |= offset != 0;
        kind
    }
}

/// Whether the nearest double, printed again, has the digits of this number.
fn fits_double(unsigned: &str, is_integer: bool) -> bool {
    fn digits(number: &str) -> Vec<u8> {
        let mantissa = number.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
        let mut digits = Vec::with_capacity(number.len());
        digits.extend(mantissa.filter(u8::is_ascii_digit).skip_while(|digit| *digit == b'0'));
        digits.truncate(digits.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1));
        digits
    }
    if is_integer {
        return unsigned.parse().is_ok_and(|whole: u64| whole <= 1 << f64::MANTISSA_DIGITS);
    }
    let (written, double) = (digits(unsigned), unsigned.parse().unwrap_or(f64::INFINITY));
    let precision = written.len().clamp(1, 100) - 1;
    // Programs print a double in the fewest digits that tell it apart, or in a fixed number of them.
    double.is_finite()
        && (digits(&format!("{double:e}")) == written || digits(&format!("{double:.precision$e}")) == written)
}
