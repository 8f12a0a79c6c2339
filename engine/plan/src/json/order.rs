//! The order of lists, structs and maps: by their first part that differs, with NULL as the largest.

use super::{items, members, read, read_key};
use crate::{Shape, Type, Value};

/// Each part begins with one of these, so that a list comes before those that go on from it.
const END: u8 = 0;
const PRESENT: u8 = 1;
const NULL: u8 = 2;

/// Appends bytes that sort as the value does. Two values have the same bytes only if they have the same text.
pub fn write_sort_key(out: &mut Vec<u8>, text: &str, ty: Type) {
    let Some(shape) = ty.shape().filter(|_| text != "null") else {
        return write_leaf(out, &read(text, ty).unwrap_or(Value::Null));
    };
    out.push(PRESENT);
    match shape {
        Shape::List(item) => items(text).for_each(|text| write_sort_key(out, text, *item)),
        Shape::Struct(fields) => {
            members(text).zip(fields).for_each(|((_, text), field)| write_sort_key(out, text, field.ty));
        }
        Shape::Map(key, value) => members(text).for_each(|(name, text)| {
            match read_key(name, *key).unwrap_or(Value::Null) {
                Value::Text(nested) if key.is_nested() => write_sort_key(out, &nested, *key),
                leaf => write_leaf(out, &leaf),
            }
            write_sort_key(out, text, *value);
        }),
    }
    out.push(END);
}

fn write_leaf(out: &mut Vec<u8>, value: &Value) {
    out.push(if value.is_null() { NULL } else { PRESENT });
    match *value {
        Value::Null => {}
        Value::Boolean(truth) => out.push(truth.into()),
        Value::Integer(units) | Value::Decimal { units, .. } => write_integer(out, units),
        Value::Date(days) => write_integer(out, days.into()),
        Value::Time(micros) | Value::Timestamp(micros) => write_integer(out, micros.into()),
        Value::Interval(span) => {
            let parts = [span.nominal_micros(), span.months.into(), span.days.into()];
            parts.into_iter().for_each(|part| write_integer(out, part));
        }
        Value::Real(_) | Value::Double(_) => {
            let bits = value.as_f64().unwrap_or_default().to_bits();
            out.extend(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }.to_be_bytes());
        }
        Value::Text(_) | Value::Blob(_) => {
            for &byte in value.as_bytes().unwrap_or_default() {
                out.extend(&[byte, PRESENT][..if byte == END { 2 } else { 1 }]);
            }
            out.extend([END, END]);
        }
    }
}

/// Its sign and length in one byte, and then only the bytes that matter.
fn write_integer(out: &mut Vec<u8>, number: i128) {
    let skipped = (if number < 0 { !number } else { number }.leading_zeros() / 8) as u8;
    out.push(if number < 0 { skipped } else { u8::MAX - skipped });
    out.extend(&number.to_be_bytes()[skipped.into()..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_ascending(ty: &str, texts: &str) {
        let key = |text| {
            let mut key = Vec::new();
            write_sort_key(&mut key, text, Type::named(ty).unwrap());
            key
        };
        assert!(texts.split(' ').map(key).is_sorted_by(|a, b| a < b), "{texts}");
    }

    #[test]
    fn keys_sort_by_value_and_not_by_text() {
        assert_ascending("BIGINT[]", "[] [-257] [-256] [-2] [-1] [0] [9] [9,1] [9,null] [10] [256] [null]");
        assert_ascending(
            "DOUBLE[]",
            r#"["-Infinity"] [-1.5] [0.0] [2.0] [1e+20] ["Infinity"] ["NaN"] [null]"#,
        );
        assert_ascending("VARCHAR[]", r#"[""] ["a"] ["a","z"] ["a\u0000"] ["a\n"] ["a!"] ["a\""]"#);
        assert_ascending("MAP(INTEGER, DATE)", r#"{} {"9":"2024-01-01"} {"9":null} {"10":null}"#);
    }
}
