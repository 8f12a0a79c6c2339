//! Functions of maps.

use super::lists::{list_of, search_types};
use super::{Definition, Signature, Syntax, of_json, text_arg};
use crate::{Error, Expr, Field, Result, Shape, Type, Value, json};

pub(super) const MAP: Definition = of_json(
    |args| {
        let [keys, values] = args else { return None };
        Signature::new([keys.ty(), values.ty()], Type::map(keys.ty().item()?, values.ty().item()?).ok()?)
    },
    paired,
)
.partial();

pub(super) const EXTRACT: Definition = Definition {
    syntax: Syntax::Subscript,
    makes_nulls: true,
    ..of_json(
        |args| searched(args, None),
        |map, args, call| json::read(value_at(map, &args[0]).unwrap_or("null"), call.ty()),
    )
};

pub(super) const CONTAINS: Definition = of_json(
    |args| searched(args, Some(Type::Boolean)),
    |map, args, _| Ok(Value::Boolean(value_at(map, &args[0]).is_some())),
);

pub(super) const KEYS: Definition = of_json(
    |args| listed(args, |key, _| Ok(key)),
    |map, _, call| list_of(json::members(map), |out, (name, _)| write_key(out, name, call)),
);

pub(super) const VALUES: Definition = of_json(
    |args| listed(args, |_, value| Ok(value)),
    |map, _, _| list_of(json::members(map), |out, (_, value)| out.push_str(value)),
);

pub(super) const ENTRIES: Definition = of_json(
    |args| {
        listed(args, |key, value| {
            Type::structure(vec![
                Field { name: "key".into(), ty: key },
                Field { name: "value".into(), ty: value },
            ])
        })
    },
    |map, _, call| {
        list_of(json::members(map), |out, (name, value)| {
            out.push_str("{\"key\":");
            write_key(out, name, call);
            out.extend([",\"value\":", value, "}"]);
        })
    },
);

/// The types of its keys and of its values.
fn parts(map: Type) -> Option<(Type, Type)> {
    match map.shape()? {
        Shape::Map(key, value) => Some((*key, *value)),
        _ => None,
    }
}

/// For a map and a key. The result is one of the map's values unless another type is given.
fn searched(args: &[Expr], result: Option<Type>) -> Option<Signature> {
    let [map, sought] = args else { return None };
    let (key, value) = parts(map.ty())?;
    let (key, sought) = search_types(key, sought)?;
    Signature::new([Type::map(key, value).ok()?, sought], result.unwrap_or(value))
}

fn listed(args: &[Expr], item: fn(Type, Type) -> Result<Type>) -> Option<Signature> {
    let [map] = args else { return None };
    let (key, value) = parts(map.ty())?;
    Signature::new([map.ty()], item(key, value).and_then(Type::list).ok()?)
}

fn value_at<'a>(map: &'a str, key: &Value) -> Option<&'a str> {
    match key {
        Value::Text(text) => json::member(map, text),
        _ => json::member(map, &key.to_string()),
    }
}

/// Appends a key of the map that `call` reads, as a value.
fn write_key(out: &mut String, name: &str, call: &Expr) {
    let ty = parts(call.args()[0].ty()).map_or(Type::Text, |(key, _)| key);
    json::write(out, &json::read_key(name, ty).unwrap_or(Value::Null), ty);
}

fn paired(keys: &str, args: &[Value], call: &Expr) -> Result<Value> {
    let (keys, values) = (json::items(keys), json::items(text_arg(args, 0)?));
    if keys.clone().count() != values.clone().count() {
        return Err(Error::runtime("a map needs as many values as keys"));
    }
    let ty = parts(call.ty()).map_or(Type::Text, |(key, _)| key);
    let key = |text| match text {
        "null" => Err(Error::runtime("a map's key cannot be NULL")),
        _ => json::read(text, ty),
    };
    let mut out = String::new();
    json::write_map(&mut out, &mut keys.map(key).zip(values), &|out, value| {
        out.push_str(value);
        Ok(())
    })?;
    Ok(Value::text(out))
}
