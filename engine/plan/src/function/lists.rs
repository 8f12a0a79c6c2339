//! Functions of lists.

use super::{
    Definition, Function, Signature, Syntax, check_length, integer_arg, of_json, plain, quoted, text_arg,
};
use crate::{Expr, Result, Type, Value, json};

pub(super) const VALUE: Definition = Definition {
    syntax: Syntax::List,
    strict: false,
    prepare: |args| Expr::common_type(args, "in one list with").and_then(Type::list).map(drop),
    ..plain(
        |args| {
            let item = Expr::common_type(args, "").ok()?;
            Signature::new(vec![item; args.len()], Type::list(item).ok()?)
        },
        |args, ty| {
            let item = ty.item().unwrap_or(Type::Null);
            list_of(args, |out, value| json::write(out, value, item))
        },
    )
};

pub(super) const EXTRACT: Definition = Definition {
    syntax: Syntax::Subscript,
    makes_nulls: true,
    ..of_json(
        |args| with_positions(args, 1, item_type(args.first()?)?),
        |list, args, call| {
            let found = match integer_arg(args, 0)? {
                0 => None,
                position => json::at_index(list, if position > 0 { position - 1 } else { position }),
            };
            json::read(found.unwrap_or("null"), call.ty())
        },
    )
};

pub(super) const SLICE: Definition = Definition {
    syntax: Syntax::Subscript,
    ..of_json(|args| with_positions(args, 2, args.first()?.ty()), slice)
};

pub(super) const LENGTH: Definition = Definition {
    prepare: |args| {
        // PostgreSQL asks for a dimension.
        if matches!(args.as_slice(), [_, dimension] if dimension.as_literal() == Some(&Value::Integer(1))) {
            args.pop();
        }
        if let [map] = args.as_mut_slice()
            && let Ok(keys) = Expr::call(Function::MapKeys, vec![map.clone()])
        {
            *map = keys.at(map.span());
        }
        Ok(())
    },
    ..of_json(|args| with_positions(args, 0, Type::BigInt), |list, _, _| Ok(count(list)))
};

pub(super) const CONTAINS: Definition = of_json(
    |args| searched(args, Type::Boolean),
    |list, args, call| Ok(Value::Boolean(position(list, &args[0], call).is_some())),
);

pub(super) const POSITION: Definition = Definition {
    strict: false,
    makes_nulls: true,
    ..of_json(
        |args| searched(args, Type::Integer),
        |list, args, call| {
            Ok(position(list, &args[0], call).map_or(Value::Null, |at| Value::Integer(at as i128 + 1)))
        },
    )
};

pub(super) const EQUALS_ANY: Definition = Definition {
    syntax: Syntax::Any,
    strict: false,
    makes_nulls: true,
    ..of_json(
        |args| searched(args, Type::Boolean),
        |list, args, call| {
            let is_unknown = |item| item == "null" || args[0].is_null();
            let is_found = !args[0].is_null() && position(list, &args[0], call).is_some();
            Ok((is_found || !json::items(list).any(is_unknown)).then_some(is_found).into())
        },
    )
};

pub(super) const APPEND: Definition = Definition {
    syntax: Syntax::Concat,
    ..plain(
        |args| {
            let ty = Expr::common_type(args, "").ok().filter(|ty| args.len() == 2 && ty.item().is_some())?;
            Signature::new([ty, ty], ty)
        },
        |args, _| {
            list_of(json::items(text_arg(args, 0)?).chain(json::items(text_arg(args, 1)?)), String::push_str)
        },
    )
};

pub(super) const SPLIT: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text; 2], 0, Type::list(Type::Text).ok()?),
    |args, _| match (text_arg(args, 0)?, text_arg(args, 1)?) {
        (text, "") if !text.is_empty() => list_of(text.split_inclusive(|_| true), json::write_string),
        ("", _) => list_of([""], json::write_string),
        (text, separator) => list_of(text.split(separator), json::write_string),
    },
);

pub(super) const JOIN: Definition = of_json(
    |args| {
        item_type(args.first()?).filter(|item| !item.is_nested())?;
        Signature::fixed(args, &[args[0].ty(), Type::Text], 0, Type::Text)
    },
    |list, args, call| {
        let (item, separator) = (item_type(&call.args()[0]).unwrap_or(Type::Null), text_arg(args, 0)?);
        let present = json::items(list).filter(|text| *text != "null");
        check_length(present.clone().count() as u128 * separator.len() as u128)?;
        let texts = present.map(|text| if item == Type::Json { text.into() } else { json::unquoted(text) });
        Ok(Value::text(texts.collect::<Vec<_>>().join(separator)))
    },
);

/// The function that a name which it shares with a function of text means for these arguments.
pub(super) fn overload(function: Function, args: &[Expr]) -> Function {
    match function {
        Function::Length if args.first().is_some_and(|arg| arg.ty().is_nested()) => Function::ListLength,
        Function::Contains if args.first().is_some_and(|arg| arg.ty().is_nested()) => Function::ListContains,
        Function::Append if args.iter().any(|arg| arg.ty().item().is_some()) => Function::ListAppend,
        _ => function,
    }
}

pub(super) fn list_of<T>(
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut String, T),
) -> Result<Value> {
    let mut out = String::new();
    json::write_all(&mut out, "[]", items, |out, item| {
        write(out, item);
        check_length(out.len() as u128)
    })?;
    Ok(Value::text(out))
}

pub(super) fn count(list: &str) -> Value {
    Value::Integer(json::items(list).count() as i128)
}

/// The type to give the `held` values of a list or a map, and the one to give a value that is looked for.
pub(super) fn search_types(held: Type, sought: &Expr) -> Option<(Type, Type)> {
    let ty = match sought.ty() {
        // They are written alike.
        ty if ty.is_integer() && held.is_integer() => return Some((held, ty)),
        _ if quoted(sought).is_some() && held != Type::Null => held,
        ty => held.common(ty)?,
    };
    Some((ty, ty))
}

/// A bare NULL passes for a list.
fn item_type(list: &Expr) -> Option<Type> {
    if list.ty() == Type::Null { Some(Type::Null) } else { list.ty().item() }
}

/// For a list and so many whole numbers.
fn with_positions(args: &[Expr], count: usize, result: Type) -> Option<Signature> {
    item_type(args.first()?)?;
    Signature::fixed(args, &[args[0].ty(), Type::BigInt, Type::BigInt][..=count], 0, result)
}

fn searched(args: &[Expr], result: Type) -> Option<Signature> {
    let [list, value] = args else { return None };
    let (item, sought) = search_types(item_type(list)?, value)?;
    Signature::new([Type::list(item).ok()?, sought], result)
}

/// Of the first item that equals the second argument of `call`, counting from 0.
fn position(list: &str, sought: &Value, call: &Expr) -> Option<usize> {
    let ty = call.args()[1].ty();
    // Only these have equal values that are written differently.
    if ty.is_float() || ty == Type::Interval {
        return json::items(list)
            .position(|item| json::read(item, ty).is_ok_and(|it| it.compare(sought).is_eq()));
    }
    let mut text = String::new();
    json::write(&mut text, sought, ty);
    json::items(list).position(|item| item == text)
}

fn slice(list: &str, bounds: &[Value], _: &Expr) -> Result<Value> {
    let length = json::items(list).count() as i128;
    let from_start = |bound: i128| if bound < 0 { length + bound + 1 } else { bound };
    let skipped = (from_start(integer_arg(bounds, 0)?) - 1).clamp(0, length);
    let last = from_start(integer_arg(bounds, 1)?).clamp(0, length);
    list_of(json::items(list).take(last as usize).skip(skipped as usize), String::push_str)
}
