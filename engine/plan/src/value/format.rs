//! The exact text of a value, as a result shows it and as `CAST(… AS VARCHAR)` gives it.

use std::fmt;

use super::{Value, calendar, decimal};

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Boolean(truth) => write!(f, "{truth}"),
            Value::Integer(number) => write!(f, "{number}"),
            Value::Decimal { units, scale } => f.write_str(&decimal::format(*units, *scale)),
            Value::Real(number) => write_float(f, &format!("{number:?}")),
            Value::Double(number) => write_float(f, &format!("{number:?}")),
            Value::Text(text) => f.write_str(text),
            Value::Blob(bytes) => bytes.iter().try_for_each(|byte| match byte {
                b' '..=b'~' if !b"\\'\"".contains(byte) => write!(f, "{}", char::from(*byte)),
                _ => write!(f, "\\x{byte:02X}"),
            }),
            Value::Date(days) => f.write_str(&calendar::format_date(*days)),
            Value::Time(micros) => f.write_str(&calendar::format_clock(micros.unsigned_abs())),
            Value::Timestamp(micros) => f.write_str(&calendar::format_timestamp(*micros)),
            Value::Interval(interval) => write!(f, "{interval}"),
        }
    }
}

/// Takes Rust's shortest text that reads back the same, and spells it as databases do.
fn write_float(f: &mut fmt::Formatter<'_>, shortest: &str) -> fmt::Result {
    match shortest.split_once('e') {
        Some((mantissa, exponent)) => match exponent.strip_prefix('-') {
            Some(digits) => write!(f, "{mantissa}e-{digits:0>2}"),
            None => write!(f, "{mantissa}e+{exponent:0>2}"),
        },
        None => f.write_str(&shortest.replace("inf", "Infinity")),
    }
}

impl Value {
    /// The value as one would write it in SQL.
    pub fn to_literal(&self) -> String {
        let quoted = || format!("'{}'", self.to_string().replace('\'', "''"));
        match self {
            Value::Boolean(true) => "TRUE".to_owned(),
            Value::Boolean(false) => "FALSE".to_owned(),
            Value::Text(_) => quoted(),
            Value::Blob(_) => format!("CAST({} AS BLOB)", quoted()),
            Value::Date(_) => format!("DATE {}", quoted()),
            Value::Time(_) => format!("TIME {}", quoted()),
            Value::Timestamp(_) => format!("TIMESTAMP {}", quoted()),
            Value::Interval(_) => format!("INTERVAL {}", quoted()),
            _ => self.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_short_and_exact() {
        let texts =
            [1.0, 0.1, 1e20, 2.5e-7, f64::NEG_INFINITY, f64::NAN].map(|x| Value::Double(x).to_string());
        assert_eq!(texts, ["1.0", "0.1", "1e+20", "2.5e-07", "-Infinity", "NaN"]);
        assert_eq!(Value::Real(0.1).to_string(), "0.1");
    }

    #[test]
    fn a_literal_escapes_its_quotes() {
        assert_eq!(Value::text("it's").to_literal(), "'it''s'");
    }
}
