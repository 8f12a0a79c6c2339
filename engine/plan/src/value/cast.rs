//! What `CAST` does to one value.

use serde_json::value::RawValue;

use super::calendar::{self, MICROS_PER_DAY};
use super::{Interval, Value, decimal};
use crate::{Error, Result, Type, json};

impl Value {
    pub fn cast(&self, target: Type) -> Result<Value> {
        match (self, target) {
            (Value::Null, _) => Ok(Value::Null),
            (Value::Text(text), _) => Value::parse(text, target),
            (_, Type::Text) => Ok(Value::text(self.to_string())),
            (Value::Date(days), Type::Timestamp) => {
                let micros = i64::from(*days).checked_mul(MICROS_PER_DAY);
                micros.map(Value::Timestamp).ok_or_else(|| Error::overflow(target))
            }
            (Value::Timestamp(micros), Type::Date) => {
                Ok(Value::Date(micros.div_euclid(MICROS_PER_DAY) as i32))
            }
            (Value::Timestamp(micros), Type::Time) => Ok(Value::Time(micros.rem_euclid(MICROS_PER_DAY))),
            (Value::Boolean(truth), _) if target.is_numeric() => Value::Integer((*truth).into()).cast(target),
            _ => match self.as_f64() {
                Some(number) => self.cast_number(number, target),
                None => Ok(self.clone()),
            },
        }
    }

    fn cast_number(&self, number: f64, target: Type) -> Result<Value> {
        let units = match (target, self.as_exact()) {
            (Type::Boolean, _) => return Ok(Value::Boolean(number != 0.0)),
            (Type::Double, _) => return Ok(Value::Double(number)),
            (Type::Real, _) if number.is_finite() && !(number as f32).is_finite() => None,
            (Type::Real, _) => return Ok(Value::Real(number as f32)),
            (_, Some((units, scale))) => decimal::rescale(units, scale, target.scale()),
            // Going by the shortest text makes 2.675 round up, as its reader expects.
            (Type::Decimal { scale, .. }, None) => decimal::parse(&self.to_string(), scale),
            (_, None) => (number.abs() < i128::MAX as f64).then(|| number.round_ties_even() as i128),
        };
        Value::exact(units, target)
            .map_err(|_| Error::runtime(format!("overflow: {self} is out of range for {target}")))
    }

    /// Reads text as a value of `target`.
    pub fn parse(text: &str, target: Type) -> Result<Value> {
        let trimmed = text.trim();
        let value = match target {
            Type::Null => None,
            Type::Text => Some(Value::text(text)),
            Type::Blob => parse_blob(text),
            Type::Boolean => match trimmed.to_lowercase().as_str() {
                "true" | "t" | "yes" | "y" | "on" | "1" => Some(Value::Boolean(true)),
                "false" | "f" | "no" | "n" | "off" | "0" => Some(Value::Boolean(false)),
                _ => None,
            },
            Type::TinyInt | Type::SmallInt | Type::Integer | Type::BigInt | Type::HugeInt => {
                Value::exact(trimmed.parse().ok(), target).ok()
            }
            Type::Decimal { scale, .. } => Value::exact(decimal::parse(trimmed, scale), target).ok(),
            Type::Real => trimmed.parse().ok().map(Value::Real),
            Type::Double => trimmed.parse().ok().map(Value::Double),
            Type::Date => calendar::parse_timestamp(trimmed)
                .and_then(|_| calendar::parse_date(trimmed.split([' ', 'T']).next()?))
                .map(Value::Date),
            Type::Time => calendar::parse_time(trimmed).map(Value::Time),
            Type::Timestamp => calendar::parse_timestamp(trimmed).map(Value::Timestamp),
            Type::Interval => Interval::parse(trimmed).map(Value::Interval),
            Type::Json | Type::Nested(_) if serde_json::from_str::<&RawValue>(text).is_err() => None,
            Type::Json => Some(Value::text(text)),
            Type::Nested(_) => {
                let mut held = String::new();
                json::conform(&mut held, text, target)?;
                Some(json::read(&held, target)?)
            }
        };
        value.ok_or_else(|| Error::not_valid(text, target))
    }
}

/// Takes the bytes of the text, with `\xFF` for any one byte.
fn parse_blob(text: &str) -> Option<Value> {
    let mut pieces = text.split("\\x");
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(Value::Blob(bytes.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CENTS: Type = Type::Decimal { precision: 4, scale: 2 };

    fn cast(value: Value, target: Type) -> String {
        value.cast(target).map_or_else(|error| error.message, |value| value.to_string())
    }

    #[test]
    fn numbers_round_as_in_postgresql() {
        assert_eq!(cast(Value::Double(2.5), Type::Integer), "2");
        assert_eq!(cast(Value::Decimal { units: 25, scale: 1 }, Type::Integer), "3");
        assert_eq!(cast(Value::Double(2.675), CENTS), "2.68");
    }

    #[test]
    fn a_value_that_does_not_fit_is_named() {
        assert_eq!(cast(Value::Integer(100), CENTS), "overflow: 100 is out of range for DECIMAL(4,2)");
        assert_eq!(cast(Value::Double(f64::NAN), Type::BigInt), "overflow: NaN is out of range for BIGINT");
        assert_eq!(cast(Value::text("1.5"), Type::Integer), "'1.5' is not a valid INTEGER");
    }

    #[test]
    fn a_blob_reads_its_own_text() {
        let blob = Value::Blob([0, b'a', b'\\', 255].into());
        assert_eq!(Value::parse(&blob.to_string(), Type::Blob), Ok(blob));
    }
}
