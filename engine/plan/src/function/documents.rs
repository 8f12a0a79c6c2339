//! Functions of JSON. They also take text, and lists, structs and maps.

use super::lists::{count, list_of};
use super::{Definition, Eval, Risk, Signature, evaluated, integer_arg, of_json, quoted};
use crate::{Expr, Result, Type, Value, json};

pub(super) const EXTRACT: Definition = along_path(of_json(
    |args| with_path(args, Type::Json),
    |whole, path, _| Ok(find(whole, path)?.map_or(Value::Null, compact)),
));

pub(super) const EXTRACT_STRING: Definition = along_path(of_json(
    |args| with_path(args, Type::Text),
    |whole, path, _| match find(whole, path)? {
        None | Some("null") => Ok(Value::Null),
        Some(text) if text.starts_with('"') => Ok(Value::text(json::unquoted(text))),
        Some(text) => Ok(compact(text)),
    },
));

pub(super) const ARRAY_LENGTH: Definition =
    of_json(|args| alone(args, Type::BigInt), |whole, _, _| Ok(count(whole)));

pub(super) const KEYS: Definition = of_json(
    |args| alone(args, Type::list(Type::Text).ok()?),
    |whole, _, _| {
        list_of(json::members(whole), |out, (name, _)| json::write_string(out, &json::unquoted(name)))
    },
);

pub(super) const TO_JSON: Definition = evaluated(
    |args| Signature::fixed(args, &[args.first()?.ty()], 0, Type::Json),
    Eval::Typed(|args, call| {
        let mut out = String::new();
        json::write(&mut out, &args[0], call.args()[0].ty());
        super::check_length(out.len() as u128).map(|()| Value::text(out))
    }),
);

const fn along_path(definition: Definition) -> Definition {
    Definition {
        makes_nulls: true,
        prepare: |args| {
            args.get(1).map_or(Ok(()), |path| check_path(path).map_err(|error| error.at(path.span())))
        },
        risk: |args| match args {
            [_, path] if path.ty() != Type::Text => Risk::Never,
            [_, path] if path.as_literal().is_some() && check_path(path).is_ok() => Risk::Never,
            _ => Risk::BadValue,
        },
        ..definition
    }
}

fn check_path(path: &Expr) -> Result<()> {
    json::at_path("", quoted(path).unwrap_or_default()).map(drop)
}

/// Text is checked on its way to JSON. The others are JSON as they are.
fn document_type(whole: &Expr) -> Option<Type> {
    match whole.ty() {
        Type::Text | Type::Null => Some(Type::Json),
        ty => ty.holds_json().then_some(ty),
    }
}

fn alone(args: &[Expr], result: Type) -> Option<Signature> {
    let [whole] = args else { return None };
    Signature::new([document_type(whole)?], result)
}

fn with_path(args: &[Expr], result: Type) -> Option<Signature> {
    let [whole, path] = args else { return None };
    let step = match path.ty() {
        Type::Text | Type::Null => Type::Text,
        ty => ty.is_integer().then_some(Type::BigInt)?,
    };
    Signature::new([document_type(whole)?, step], result)
}

fn find<'a>(whole: &'a str, path: &[Value]) -> Result<Option<&'a str>> {
    match path {
        [Value::Text(path)] => json::at_path(whole, path),
        _ => Ok(json::at_index(whole, integer_arg(path, 0)?)),
    }
}

fn compact(text: &str) -> Value {
    let mut out = String::new();
    json::write_compact(&mut out, text);
    Value::text(out)
}
