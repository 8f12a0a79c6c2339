//! Single values: for literals, statistics and the reference evaluator, never for a hot path.

pub mod calendar;
mod cast;
pub mod decimal;
mod format;
mod interval;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use interval::Interval;

use crate::{Error, Result, Type};

/// `==` asks whether two values are the same constant, so NULL equals NULL. SQL's order is [`Value::compare`].
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Boolean(bool),
    /// A value of any of the integer types.
    Integer(i128),
    /// `units` divided by ten to the power of `scale`, which is always its type's scale.
    Decimal {
        units: i128,
        scale: u8,
    },
    Real(f32),
    Double(f64),
    Text(Arc<str>),
    Blob(Arc<[u8]>),
    /// Days since 1970-01-01.
    Date(i32),
    /// Microseconds since midnight.
    Time(i64),
    /// Microseconds since 1970-01-01 00:00:00.
    Timestamp(i64),
    Interval(Interval),
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Value {
        Value::Text(text.as_ref().into())
    }

    /// An integer or a decimal of type `ty` with this many units, or an overflow error.
    pub fn exact(units: Option<i128>, ty: Type) -> Result<Value> {
        match (units, ty.exact_range()) {
            (Some(units), Some((least, most))) if (least..=most).contains(&units) => Ok(match ty {
                Type::Decimal { scale, .. } => Value::Decimal { units, scale },
                _ => Value::Integer(units),
            }),
            _ => Err(Error::overflow(ty)),
        }
    }

    /// The value of type `ty` that a vector holds as this integer.
    #[inline]
    pub fn from_held(held: i128, ty: Type) -> Value {
        match ty {
            Type::Boolean => Value::Boolean(held != 0),
            Type::Decimal { scale, .. } => Value::Decimal { units: held, scale },
            Type::Date => Value::Date(held as i32),
            Type::Time => Value::Time(held as i64),
            Type::Timestamp => Value::Timestamp(held as i64),
            Type::Interval => Value::Interval(Interval::from_held(held)),
            _ => Value::Integer(held),
        }
    }

    /// The integer as which a vector holds it. 0 for NULL, floats and text.
    #[inline]
    pub fn held(&self) -> i128 {
        match *self {
            Value::Boolean(truth) => truth.into(),
            Value::Integer(units) | Value::Decimal { units, .. } => units,
            Value::Date(days) => days.into(),
            Value::Time(micros) | Value::Timestamp(micros) => micros.into(),
            Value::Interval(Interval { months, days, micros }) => {
                i128::from(months) << 96 | i128::from(days as u32) << 64 | i128::from(micros as u64)
            }
            _ => 0,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Boolean(truth) => Some(*truth),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The bytes of a text or a blob.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Value::Text(text) => Some(text.as_bytes()),
            Value::Blob(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn as_interval(&self) -> Option<Interval> {
        match self {
            Value::Interval(interval) => Some(*interval),
            _ => None,
        }
    }

    /// The units and scale of an integer or a decimal.
    pub fn as_exact(&self) -> Option<(i128, u8)> {
        match *self {
            Value::Integer(units) => Some((units, 0)),
            Value::Decimal { units, scale } => Some((units, scale)),
            _ => None,
        }
    }

    /// Any number, as the nearest double.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Value::Real(number) => Some(number.into()),
            Value::Double(number) => Some(number),
            _ => self.as_exact().map(|(units, scale)| decimal::to_f64(units, scale)),
        }
    }

    /// SQL's order of two values of one type. NULL is the largest value, and NaN the largest number.
    pub fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
            (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
            (Value::Decimal { units: a, .. }, Value::Decimal { units: b, .. }) => a.cmp(b),
            (Value::Real(a), Value::Real(b)) => compare_floats((*a).into(), (*b).into()),
            (Value::Double(a), Value::Double(b)) => compare_floats(*a, *b),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Blob(a), Value::Blob(b)) => a.cmp(b),
            (Value::Date(a), Value::Date(b)) => a.cmp(b),
            (Value::Time(a), Value::Time(b)) | (Value::Timestamp(a), Value::Timestamp(b)) => a.cmp(b),
            (Value::Interval(a), Value::Interval(b)) => a.nominal_micros().cmp(&b.nominal_micros()),
            _ => self.is_null().cmp(&other.is_null()),
        }
    }

    fn identity(&self) -> (std::mem::Discriminant<Value>, i128, i64, &[u8]) {
        let (number, detail, bytes): (i128, i64, &[u8]) = match self {
            Value::Null => (0, 0, &[]),
            Value::Boolean(truth) => ((*truth).into(), 0, &[]),
            Value::Integer(units) => (*units, 0, &[]),
            Value::Decimal { units, scale } => (*units, (*scale).into(), &[]),
            Value::Real(number) => (number.to_bits().into(), 0, &[]),
            Value::Double(number) => (number.to_bits().into(), 0, &[]),
            Value::Text(text) => (0, 0, text.as_bytes()),
            Value::Blob(bytes) => (0, 0, bytes),
            Value::Date(days) => ((*days).into(), 0, &[]),
            Value::Time(micros) | Value::Timestamp(micros) => ((*micros).into(), 0, &[]),
            Value::Interval(span) => {
                ((i128::from(span.months) << 64) + i128::from(span.days), span.micros, &[])
            }
        };
        (std::mem::discriminant(self), number, detail, bytes)
    }
}

fn compare_floats(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Value {
        truth.map_or(Value::Null, Value::Boolean)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nan_is_the_largest_number_and_null_the_largest_value() {
        let nan = Value::Double(f64::NAN);
        assert_eq!(nan.compare(&nan), Ordering::Equal);
        assert_eq!(nan.compare(&Value::Double(f64::INFINITY)), Ordering::Greater);
        assert_eq!(nan.compare(&Value::Null), Ordering::Less);
        assert_eq!(Value::Double(-0.0).compare(&Value::Double(0.0)), Ordering::Equal);
    }
}
