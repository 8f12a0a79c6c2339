//! From any JSON to the text of a value of a given type.

use std::collections::HashSet;

use super::{items, members, read, read_key, scan, unquoted, write, write_key, write_string};
use crate::{Error, Field, Result, Shape, Type, Value};

/// Appends valid JSON as a value of `ty`, or fails on a part that is not of its type. A struct's missing
/// fields are NULL, and members that it has no field for are left out. Any value makes a VARCHAR.
pub fn conform(out: &mut String, text: &str, ty: Type) -> Result<()> {
    let text = text.trim_ascii();
    match (ty.shape(), text.as_bytes().first()) {
        _ if text == "null" => out.push_str(text),
        (None, _) if ty == Type::Json => scan::write_compact(out, text),
        (None, _) => write(out, &scalar(text, ty)?, ty),
        (Some(Shape::List(item)), Some(b'[')) => {
            out.push('[');
            for (position, text) in items(text).enumerate() {
                out.push_str(if position == 0 { "" } else { "," });
                conform(out, text, *item)?;
            }
            out.push(']');
        }
        (Some(Shape::Struct(fields)), Some(b'{')) => structure(out, text, fields)?,
        (Some(Shape::Map(key, value)), Some(b'{')) => map(out, text, *key, *value)?,
        _ => return Err(Error::not_valid(text, ty)),
    }
    Ok(())
}

fn structure(out: &mut String, text: &str, fields: &[Field]) -> Result<()> {
    let mut found = vec!["null"; fields.len()];
    let mut next = 0;
    for (name, value) in members(text) {
        let name = unquoted(name);
        // Members mostly come in the order of the fields.
        if let Some(at) = (next..fields.len()).chain(0..next).find(|&at| fields[at].name == name) {
            (found[at], next) = (value, at + 1);
        }
    }
    out.push('{');
    for (position, (field, value)) in fields.iter().zip(found).enumerate() {
        out.push_str(if position == 0 { "" } else { "," });
        write_string(out, &field.name);
        out.push(':');
        conform(out, value, field.ty)?;
    }
    out.push('}');
    Ok(())
}

fn map(out: &mut String, text: &str, key_type: Type, value_type: Type) -> Result<()> {
    let mut keys = HashSet::new();
    out.push('{');
    for (name, value) in members(text) {
        out.push_str(if keys.is_empty() { "" } else { "," });
        let key = read_key(name, key_type)?;
        write_key(out, &key);
        if !keys.insert(key) {
            return Err(Error::runtime(format!("a map has the key {name} twice")));
        }
        out.push(':');
        conform(out, value, value_type)?;
    }
    out.push('}');
    Ok(())
}

/// A number or a truth value converts as it does in a cast, so 1.0 makes an integer.
fn scalar(text: &str, ty: Type) -> Result<Value> {
    let cast = || match text {
        _ if !ty.is_numeric() && ty != Type::Boolean => None,
        "true" | "false" => Value::Boolean(text == "true").cast(ty).ok(),
        _ => Value::Double(text.parse().ok()?).cast(ty).ok(),
    };
    read(text, ty).or_else(|error| cast().ok_or(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conformed(text: &str, ty: &str) -> String {
        Value::parse(text, Type::named(ty).unwrap()).map_or_else(|error| error.message, |it| it.to_string())
    }

    #[test]
    fn equal_values_get_the_same_text() {
        let ty = "STRUCT(a DOUBLE[], b VARCHAR, c JSON, d MAP(INTEGER, DATE))";
        assert_eq!(
            conformed(r#"{"c": [1, " "], "x": 0, "a": [1, 2.50, null], "b": "\u0041"}"#, ty),
            r#"{"a":[1.0,2.5,null],"b":"A","c":[1," "],"d":null}"#
        );
    }

    #[test]
    fn a_part_of_another_type_is_named() {
        assert_eq!(conformed(r#"[1, "x"]"#, "INTEGER[]"), "'x' is not a valid INTEGER");
        assert_eq!(conformed("[1]", "INTEGER[][]"), "'1' is not a valid INTEGER[]");
        assert_eq!(conformed("[1", "JSON"), "'[1' is not a valid JSON");
        assert_eq!(conformed(r#"{"1":1,"01":2}"#, "MAP(INTEGER, JSON)"), "a map has the key \"01\" twice");
    }
}
