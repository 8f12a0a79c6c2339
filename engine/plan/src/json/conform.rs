//! From any JSON to the text of a value of a given type.

use super::{
    items, members, read, read_key, unquoted, write, write_all, write_compact, write_map, write_struct,
};
use crate::{Error, Field, Result, Shape, Type, Value};

/// Appends valid JSON as a value of `ty`, or fails on a part that is not of its type. A struct's missing
/// fields are NULL, and members that it has no field for are left out. Any value makes a VARCHAR.
pub fn conform(out: &mut String, text: &str, ty: Type) -> Result<()> {
    let text = text.trim_ascii();
    match (ty.shape(), text.as_bytes().first()) {
        _ if text == "null" => out.push_str(text),
        (None, _) if ty == Type::Json => write_compact(out, text),
        (None, _) => write(out, &scalar(text, ty)?, ty),
        (Some(Shape::List(item)), Some(b'[')) => {
            write_all(out, "[]", items(text), |out, text| conform(out, text, *item))?;
        }
        (Some(Shape::Struct(fields)), Some(b'{')) => {
            let found = values_of(fields, text);
            write_struct(out, fields, &mut |out, at| conform(out, found[at], fields[at].ty))?;
        }
        (Some(Shape::Map(key, value)), Some(b'{')) => {
            let mut entries = members(text).map(|(name, text)| (read_key(name, *key), text));
            write_map(out, &mut entries, &|out, text| conform(out, text, *value))?;
        }
        _ => return Err(Error::not_valid(text, ty)),
    }
    Ok(())
}

fn values_of<'a>(fields: &[Field], object: &'a str) -> Vec<&'a str> {
    let mut found = vec!["null"; fields.len()];
    let mut next = 0;
    for (name, value) in members(object) {
        let name = unquoted(name);
        // Members mostly come in the order of the fields.
        if let Some(at) = (next..fields.len()).chain(0..next).find(|&at| fields[at].name == name) {
            (found[at], next) = (value, at + 1);
        }
    }
    found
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
        assert_eq!(conformed(r#"{"1":1,"01":2}"#, "MAP(INTEGER, JSON)"), "a map has the key 1 twice");
    }
}
