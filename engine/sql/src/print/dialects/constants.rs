//! Constants for PostgreSQL and Spark.

use planlab_plan::{Expr, ExprKind, Function, Interval, Shape, Type, Value, comma_separated, json};

use super::quoting::enclosed;
use super::{Spell, Target};

const MICROS_PER_DAY: i128 = planlab_plan::calendar::MICROS_PER_DAY as i128;

impl Target {
    /// Text that has this value and this type.
    pub(in crate::print) fn literal(&self, value: &Value, ty: Type) -> String {
        let cast = |text: &str| format!("CAST({text} AS {})", self.type_name(ty));
        let is_plain = match value {
            Value::Null => ty == Type::Null,
            Value::Integer(number) => match ty {
                Type::Integer => true,
                _ => ty == Type::BigInt && i32::try_from(*number).is_err(),
            },
            Value::Decimal { scale, .. } => *scale > 0,
            Value::Double(number) if number.is_finite() && self.is_spark() => return format!("{value}D"),
            Value::Real(_) | Value::Double(_) => return cast(&format!("'{value}'")),
            _ => !ty.is_nested(),
        };
        let text = self.cell(value, ty);
        if is_plain { text } else { cast(&text) }
    }

    /// Text that gives this value once it is converted to its type.
    pub fn cell(&self, value: &Value, ty: Type) -> String {
        match value {
            Value::Null => value.to_literal(),
            _ if !self.has_type(ty) => Value::text(value.to_string()).to_literal(),
            Value::Real(_) | Value::Double(_) => format!("'{value}'"),
            Value::Text(text) if ty.is_nested() && self.is_foreign() => self.nested(text, ty),
            Value::Text(_) if ty.is_nested() => format!("CAST({} AS JSON)", value.to_literal()),
            Value::Text(text) => {
                self.check_text(text);
                value.to_literal()
            }
            _ if !self.is_foreign() => value.to_literal(),
            Value::Blob(bytes) => {
                let hex: String =
                    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(hex_digit).collect();
                if self.is_spark() { format!("X'{hex}'") } else { format!("BYTEA '\\x{hex}'") }
            }
            Value::Interval(length) if self.is_spark() => self.days_and_time(*length),
            Value::Date(_) | Value::Timestamp(_) => {
                let text = value.to_string();
                if text.find('-') != Some(4) || text.starts_with("0000") {
                    self.lacks(
                        "A date outside the years 1 to 9999",
                        "the engines write and bound those differently",
                    );
                }
                value.to_literal()
            }
            _ => value.to_literal(),
        }
    }

    fn nested(&self, text: &str, ty: Type) -> String {
        let part = |text: &str, ty: Type| self.literal(&json::read(text, ty).unwrap_or(Value::Null), ty);
        let (function, parts): (_, Vec<String>) = match ty.shape() {
            Some(Shape::List(item)) => ("array", json::items(text).map(|text| part(text, *item)).collect()),
            Some(Shape::Map(key, value)) => {
                let entry = |(name, text)| {
                    let name = json::read_key(&json::unquoted(name), *key).unwrap_or(Value::Null);
                    format!("{}, {}", self.literal(&name, *key), part(text, *value))
                };
                ("map", json::members(text).map(entry).collect())
            }
            _ => {
                let fields = ty.fields().unwrap_or_default().iter().map(|field| {
                    let found = json::members(text).find(|(name, _)| json::unquoted(name) == field.name);
                    let value = part(found.map_or("null", |(_, text)| text), field.ty);
                    format!("{}, {value}", Value::text(&field.name).to_literal())
                });
                ("named_struct", fields.collect())
            }
        };
        let parts = comma_separated(parts);
        match self.is_spark() {
            true => format!("{function}({parts})"),
            false if parts.is_empty() => "'{}'".to_owned(),
            false => format!("ARRAY[{parts}]"),
        }
    }

    fn days_and_time(&self, length: Interval) -> String {
        if length.months != 0 {
            self.lacks(
                "An interval of months",
                "Spark cannot mix it with others, so it can only be added to a date",
            );
        }
        let micros = length.nominal_micros();
        let (sign, days) = (if micros < 0 { "-" } else { "" }, micros.abs() / MICROS_PER_DAY);
        match (micros.abs() % MICROS_PER_DAY) as i64 {
            0 => format!("INTERVAL '{sign}{days}' DAY"),
            rest => format!("INTERVAL '{sign}{days} {}' DAY TO SECOND", Value::Time(rest)),
        }
    }

    /// What [`has_months`] accepts, as Spark's interval that only a date can take.
    pub(super) fn calendar_interval(&self, length: &Expr, spell: Spell) -> String {
        match length.as_literal() {
            Some(Value::Interval(Interval { months, days: 0, micros: 0 })) => {
                format!("INTERVAL '{months}' MONTH")
            }
            Some(Value::Interval(Interval { months, days, micros })) => {
                let seconds = Value::Decimal { units: (*micros).into(), scale: 6 };
                format!("make_interval(0, {months}, 0, {days}, 0, 0, {seconds})")
            }
            _ if has_months(length) => {
                let factors =
                    length.args().iter().map(|factor| enclosed(self.calendar_interval(factor, spell)));
                factors.collect::<Vec<_>>().join(" * ")
            }
            _ => spell(length),
        }
    }
}

fn hex_digit(digit: u8) -> Option<char> {
    char::from_digit(digit.into(), 16)
}

/// Whether it is a constant interval with months, or a whole multiple of one.
pub(super) fn has_months(length: &Expr) -> bool {
    let is_whole = |factor: &Expr| match factor.kind() {
        ExprKind::Cast { .. } => factor.args()[0].ty().is_integer(),
        _ => factor.as_literal().and_then(Value::as_f64).is_some_and(|number| number.fract() == 0.0),
    };
    match length.kind() {
        ExprKind::Literal(Value::Interval(length)) => length.months != 0,
        ExprKind::Call(Function::Multiply) => {
            length.args().iter().any(has_months) && length.args().iter().any(is_whole)
        }
        _ => false,
    }
}
