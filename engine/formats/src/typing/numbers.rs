//! The spellings of numbers.

/// The most digits that a double is sure to keep.
const DOUBLE_DIGITS: usize = 15;
/// With this many digits, what follows a plus sign is likely a telephone number.
const TELEPHONE_DIGITS: usize = 7;
/// Longer text is no number.
const MOST_BYTES: usize = 96;
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// Marks between thousands that go with either decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const UNITS: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '%'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub const ALL: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

    pub fn name(self) -> &'static str {
        if self == DecimalMark::Point { "point" } else { "comma" }
    }

    pub fn byte(self) -> u8 {
        if self == DecimalMark::Point { b'.' } else { b',' }
    }

    fn group_mark(self) -> char {
        if self == DecimalMark::Point { ',' } else { '.' }
    }
}

/// A number in Rust's own spelling.
pub(super) struct Number {
    bytes: [u8; MOST_BYTES + 1],
    length: usize,
    /// Whether it has neither a fraction nor an exponent.
    pub is_whole: bool,
    /// Whether it is spelled like a code, or has a unit, so that the number alone would lose something.
    pub is_lossy: bool,
}

impl Number {
    pub fn read(text: &str, mark: DecimalMark) -> Option<Number> {
        if text.len() > MOST_BYTES {
            return None;
        }
        let mut number = Number { bytes: [0; MOST_BYTES + 1], length: 0, is_whole: true, is_lossy: false };
        let (is_negative, unsigned) = number.undress(text);
        if is_negative && unsigned != "0" {
            number.push("-");
        }
        if matches!(unsigned, "NaN" | "nan" | "inf" | "Inf" | "Infinity") {
            number.is_whole = false;
            number.push(unsigned);
            return Some(number);
        }
        let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (whole, fraction) = match mantissa.split_once(char::from(mark.byte())) {
            Some((whole, fraction)) => (whole, Some(fraction)),
            None => (mantissa, None),
        };
        let digits = number.push_whole(whole, mark)?;
        let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
        if !fraction.map_or(digits > 0, is_digits) || !power.is_none_or(is_digits) {
            return None;
        }
        if let Some(fraction) = fraction {
            number.push(".");
            number.push(fraction);
        }
        number.push(exponent);
        number.is_whole = fraction.is_none() && exponent.is_empty();
        number.is_lossy |= (digits > 1 && whole.starts_with('0'))
            || (number.is_whole && digits >= TELEPHONE_DIGITS && text.starts_with('+'))
            || (!number.is_whole && digits > DOUBLE_DIGITS + 1);
        Some(number)
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }

    /// None if it is too large for a double.
    pub fn float(&self) -> Option<f64> {
        let is_word = !self.text().ends_with(|last: char| last.is_ascii_digit());
        self.text().parse().ok().filter(|number: &f64| number.is_finite() || is_word)
    }

    /// Takes off the sign and the unit, and says whether the number is negative.
    fn undress<'a>(&mut self, text: &'a str) -> (bool, &'a str) {
        let bare = |text: &'a str| text.trim_matches(UNITS).trim();
        let inner = bare(text);
        self.is_lossy = inner.len() < text.len();
        let bracketed = inner.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let (is_negative, rest) =
            match (bracketed.or(inner.strip_suffix('-')), inner.strip_prefix(['-', '−'])) {
                (Some(rest), _) => {
                    // An accountant's minus, unless it is a footnote (1) or the years 1990-.
                    self.is_lossy |= is_digits(rest);
                    (true, rest)
                }
                (None, Some(rest)) => (true, rest),
                (None, None) => (false, inner.strip_prefix('+').unwrap_or(inner)),
            };
        self.is_lossy |= bare(rest).len() < rest.len();
        (is_negative, bare(rest))
    }

    /// Adds the digits before the decimal mark, and counts them.
    fn push_whole(&mut self, whole: &str, mark: DecimalMark) -> Option<usize> {
        let Some(between) = whole.chars().find(|character| !character.is_ascii_digit()) else {
            self.push(whole);
            return Some(whole.len());
        };
        let is_group_mark = between == mark.group_mark() || GROUP_MARKS.contains(&between);
        let (first, rest) = whole.split_once(between)?;
        let (middle, last) = rest.rsplit_once(between).map_or((None, rest), |(a, b)| (Some(a), b));
        let all_have =
            |size| middle.is_none_or(|middle| middle.split(between).all(|part| part.len() == size));
        // India writes 12,34,567.
        let is_regular = all_have(3) || (between == ',' && first.len() < 3 && all_have(2));
        if !is_group_mark || !is_regular || first.len() > 3 || first.starts_with('0') || last.len() != 3 {
            return None;
        }
        let start = self.length;
        for group in whole.split(between) {
            is_digits(group).then(|| self.push(group))?;
        }
        Some(self.length - start)
    }

    fn push(&mut self, text: &str) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is a number with a currency, a percent sign or an accountant's minus.
pub(super) fn is_amount(text: &str) -> bool {
    (text.contains(UNITS) || text.ends_with([')', '-']))
        && DecimalMark::ALL.into_iter().any(|mark| Number::read(text, mark).is_some())
}

/// Whether it has an exponent but neither a sign nor a fraction, as the code 12E3 has.
pub(super) fn is_like_code(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['e', 'E']).is_some_and(is_digits)
}

/// Whether it has a fraction, and too many digits before it for a double.
pub(super) fn is_too_precise(text: &str, mark: DecimalMark) -> bool {
    let has_long_whole = |number: Number| number.text().find('.').is_some_and(|at| at > DOUBLE_DIGITS + 1);
    Number::read(text, mark).is_some_and(has_long_whole)
}

/// Whether a double holds the integer, and all smaller ones.
pub(crate) fn fits_double(integer: i128) -> bool {
    integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS
}

/// The quick way to read an integer of at most 15 digits, with no marks and no leading zero.
#[inline]
pub(crate) fn plain_integer(text: &[u8]) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    if matches!(digits, [] | [b'0', _, ..]) || digits.len() > DOUBLE_DIGITS {
        return None;
    }
    let mut integer = 0;
    for digit in digits.iter().map(|byte| byte.wrapping_sub(b'0')) {
        if digit > 9 {
            return None;
        }
        integer = integer * 10 + i64::from(digit);
    }
    Some(if is_negative { -integer } else { integer })
}

/// The quick way to read digits with at most a decimal mark among them.
#[inline]
pub(crate) fn plain_float(text: &[u8], mark: u8) -> Option<f64> {
    let (is_negative, unsigned) = split_sign(text);
    if matches!(unsigned, [] | [b'0', b'0'..=b'9', ..]) || text == b"-0" {
        return None;
    }
    let (mut units, mut whole) = (0_u64, unsigned.len());
    for (at, &byte) in unsigned.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..=9 => units = units.wrapping_mul(10).wrapping_add(digit.into()),
            _ if byte == mark && whole == unsigned.len() && at + 1 < whole => whole = at,
            _ => return None,
        }
    }
    if whole > DOUBLE_DIGITS {
        return None;
    }
    if unsigned.len() > DOUBLE_DIGITS + 1 {
        return str::from_utf8(text).ok()?.parse().ok();
    }
    // Both are exact as doubles, so their quotient is rounded correctly.
    let size = units as i64 as f64 / POWERS_OF_TEN[(unsigned.len() - whole).saturating_sub(1)];
    Some(if is_negative { -size } else { size })
}

/// Whether the digits that [`plain_float`] takes are also an integer with points between its thousands.
#[inline]
pub(crate) fn may_be_thousands(text: &[u8]) -> bool {
    let digits = split_sign(text).1;
    matches!(digits, [b'1'..=b'9', .., b'.', _, _, _] if digits.len() <= 7) || !digits.contains(&b'.')
}

#[inline]
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, text),
    }
}
