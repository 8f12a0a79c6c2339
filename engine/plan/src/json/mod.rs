//! The text in which lists, structs and maps are held. Equal values have the same text.
//!
//! It is JSON without spaces. A list is an array. A struct is an object with all of its fields, in their
//! order. A map is an object whose names are the text of its keys. Booleans and finite numbers are written
//! bare, with all of their digits. Any other value, NaN included, is a string with the text that
//! `CAST(… AS VARCHAR)` gives. The type says how to read it back.

mod conform;
mod convert;
mod order;
mod path;
mod scan;

use std::collections::HashSet;
use std::fmt::Write;

pub use conform::conform;
pub use order::write_sort_key;
pub(crate) use path::{at_index, at_path, member};
pub(crate) use scan::write_compact;
pub use scan::{items, members, unquoted};

use crate::calendar::MICROS_PER_DAY;
use crate::{Error, Field, Result, Type, Value};

/// Appends a value of type `ty`.
pub fn write(out: &mut String, value: &Value, ty: Type) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Text(text) if ty == Type::Json => write_compact(out, text),
        Value::Text(text) if ty.is_nested() => out.push_str(text),
        Value::Text(text) => write_string(out, text),
        _ if value.as_bool().is_some() || value.as_f64().is_some_and(f64::is_finite) => {
            _ = write!(out, "{value}");
        }
        _ => write_string(out, &value.to_string()),
    }
}

/// Appends a map's key, as the name of a member.
pub fn write_key(out: &mut String, key: &Value) {
    match key {
        Value::Text(text) => write_string(out, text),
        _ => write_string(out, &key.to_string()),
    }
}

/// Appends text in quotes, with the fewest escapes that JSON allows.
pub fn write_string(out: &mut String, text: &str) {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        out.extend(["\"", text, "\""]);
    } else {
        out.push_str(&serde_json::to_string(text).unwrap_or_default());
    }
}

/// Appends `parts` between a pair of `brackets`, with commas.
pub(crate) fn write_all<T>(
    out: &mut String,
    brackets: &str,
    parts: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T) -> Result<()>,
) -> Result<()> {
    out.push_str(&brackets[..1]);
    for (position, part) in parts.into_iter().enumerate() {
        out.push_str(if position == 0 { "" } else { "," });
        write(out, part)?;
    }
    out.push_str(&brackets[1..]);
    Ok(())
}

/// Appends a struct. `write` appends the value of the field at a position.
pub(crate) fn write_struct(
    out: &mut String,
    fields: &[Field],
    write: &mut dyn FnMut(&mut String, usize) -> Result<()>,
) -> Result<()> {
    write_all(out, "{}", 0..fields.len(), |out, at| {
        write_string(out, &fields[at].name);
        out.push(':');
        write(out, at)
    })
}

/// Appends a map, whose keys must differ. `write` appends a value, given its text in `entries`.
pub(crate) fn write_map(
    out: &mut String,
    entries: &mut dyn Iterator<Item = (Result<Value>, &str)>,
    write: &dyn Fn(&mut String, &str) -> Result<()>,
) -> Result<()> {
    let mut keys = HashSet::new();
    write_all(out, "{}", entries, |out, (key, value)| {
        let key = key?;
        write_key(out, &key);
        out.push(':');
        match keys.replace(key) {
            Some(key) => Err(Error::runtime(format!("a map has the key {} twice", key.to_literal()))),
            None => write(out, value),
        }
    })
}

/// The value that [`write`] wrote as `text`, which is one of the [`items`] or [`members`] of another.
pub fn read(text: &str, ty: Type) -> Result<Value> {
    match ty {
        _ if text == "null" => Ok(Value::Null),
        _ if ty.holds_json() => Ok(Value::text(text)),
        _ => read_key(text, ty),
    }
}

/// The key that [`write_key`] wrote as `name`, quotes included.
pub fn read_key(name: &str, ty: Type) -> Result<Value> {
    let text = unquoted(name);
    // Files hold these, though SQL has no literals for them.
    Ok(match ty {
        Type::Date if text == "infinity" => Value::Date(i32::MAX),
        Type::Date if text == "-infinity" => Value::Date(-i32::MAX),
        Type::Timestamp if text.starts_with("infinity") => Value::Timestamp(i64::MAX),
        Type::Timestamp if text.starts_with("-infinity") => Value::Timestamp(-i64::MAX),
        Type::Time if text == "24:00:00" => Value::Time(MICROS_PER_DAY),
        _ => Value::parse(&text, ty)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interval;

    #[test]
    fn each_kind_of_value_reads_back() {
        for (value, ty) in [
            (Value::Integer(i128::MIN), Type::HugeInt),
            (Value::Decimal { units: 10_i128.pow(37) + 1, scale: 30 }, Type::decimal_with(8, 30)),
            (Value::Double(f64::NAN), Type::Double),
            (Value::Double(-2.5e-300), Type::Double),
            (Value::Real(f32::NEG_INFINITY), Type::Real),
            (Value::Boolean(false), Type::Boolean),
            (Value::text(" null, \"\\\n\u{1}é]"), Type::Text),
            (Value::text("null"), Type::Text),
            (Value::Blob([0, b'"', b'\\', b'x', 255].into()), Type::Blob),
            (Value::Date(-800_000), Type::Date),
            (Value::Date(i32::MAX), Type::Date),
            (Value::Time(1), Type::Time),
            (Value::Timestamp(-1), Type::Timestamp),
            (Value::Interval(Interval { months: -13, days: 2, micros: -3 }), Type::Interval),
        ] {
            let mut text = "{".to_owned();
            write_key(&mut text, &value);
            text.push(':');
            write(&mut text, &value, ty);
            text.push('}');
            assert!(Value::parse(&text, Type::Json).is_ok(), "{text}");
            let (key, held) = members(&text).next().unwrap();
            assert_eq!((read_key(key, ty), read(held, ty)), (Ok(value.clone()), Ok(value)));
        }
    }
}
