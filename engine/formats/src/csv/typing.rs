//! Finding the type of a column of text, and converting to it. When in doubt, text stays text.

use arrow_buffer::NullBuffer;
use planlab_plan::{Type, Value, calendar};

use planlab_storage::{Data, Pool, Vector, VectorBuilder};

/// The most digits that a double is sure to keep.
const DOUBLE_DIGITS: usize = 15;
/// With this many digits, what follows a plus sign is likely a telephone number.
const TELEPHONE_DIGITS: usize = 7;

/// The types that can read every value so far, the best first.
pub(super) struct Candidates {
    types: Vec<Type>,
    has_values: bool,
}

impl Default for Candidates {
    fn default() -> Candidates {
        let types = vec![Type::Boolean, Type::BigInt, Type::Double, Type::Date, Type::Timestamp];
        Candidates { types, has_values: false }
    }
}

impl Candidates {
    pub fn narrow(&mut self, piece: &Vector) {
        let Data::Text(_, pool) = piece.data() else { return };
        for text in entries(pool).filter(|text| !text.is_empty()) {
            self.has_values = true;
            let mut is_date = false;
            self.types.retain(|&ty| {
                let reads = (is_date && ty == Type::Timestamp) || read(text, ty).is_some();
                is_date = reads && ty == Type::Date;
                reads
            });
            if self.types.is_empty() {
                break;
            }
        }
    }

    pub fn best(&self) -> Type {
        self.types.first().filter(|_| self.has_values).copied().unwrap_or(Type::Text)
    }
}

/// Reads each entry of the pool once. Empty text is NULL in any other type.
pub(super) fn convert(piece: &Vector, ty: Type) -> Vector {
    let (Data::Text(codes, pool), false) = (piece.data(), ty == Type::Text) else { return piece.clone() };
    let mut values = VectorBuilder::new(ty);
    entries(pool).for_each(|text| values.push(&read(text, ty).unwrap_or(Value::Null)));
    let values = values.finish().take(codes);
    Vector::new(values.data().clone(), NullBuffer::union(values.nulls(), piece.nulls()))
}

fn entries(pool: &Pool) -> impl Iterator<Item = &str> {
    (0..pool.len() as u32).map(|code| str::from_utf8(pool.get(code).trim_ascii()).unwrap_or_default())
}

fn read(text: &str, ty: Type) -> Option<Value> {
    match ty {
        Type::Boolean if text.eq_ignore_ascii_case("true") => Some(Value::Boolean(true)),
        Type::Boolean if text.eq_ignore_ascii_case("false") => Some(Value::Boolean(false)),
        Type::BigInt => whole_digits(text).and(text.parse::<i64>().ok()).map(|n| Value::Integer(n.into())),
        Type::Double => read_double(text).map(Value::Double),
        Type::Date if starts_as_date(text) => calendar::parse_date(text).map(Value::Date),
        Type::Timestamp if starts_as_date(text) => calendar::parse_timestamp(text).map(Value::Timestamp),
        _ => None,
    }
}

fn read_double(text: &str) -> Option<f64> {
    if matches!(text, "NaN" | "nan" | "inf" | "-inf" | "Inf" | "-Inf" | "Infinity" | "-Infinity") {
        return text.parse().ok();
    }
    let loses_digits = whole_digits(text)? > DOUBLE_DIGITS && !text.contains(['.', 'e', 'E']);
    text.parse().ok().filter(|number: &f64| number.is_finite() && !loses_digits)
}

/// The number of digits before any point. None if they are spelled like a code and not like an amount.
fn whole_digits(text: &str) -> Option<usize> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
    let is_code =
        (digits > 1 && unsigned.starts_with('0')) || (digits >= TELEPHONE_DIGITS && text.starts_with('+'));
    (!is_code).then_some(digits)
}

fn starts_as_date(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, ..])
}
