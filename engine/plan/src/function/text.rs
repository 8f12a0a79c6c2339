//! Functions on text. Positions count characters, from 1.

use super::{Definition, Risk, Signature, Syntax, integer_arg, plain, text_arg};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const APPEND: Definition = Definition {
    syntax: Syntax::Concat,
    ..plain(&["||"], "value || value", |args| all_as_text(args).filter(|_| args.len() == 2), concat)
};

pub(super) const CONCAT: Definition =
    Definition { strict: false, ..plain(&["concat"], "concat(value, …)", all_as_text, concat) };

pub(super) const LENGTH: Definition = plain(
    &["length", "char_length", "character_length"],
    "length(text)",
    |args| Signature::fixed(args, &[Type::Text], 0, Type::BigInt),
    |args, _| Ok(Value::Integer(length(text_arg(args, 0)?))),
);

pub(super) const LOWER: Definition =
    plain(&["lower"], "lower(text)", one_text, |args, _| Ok(recased(text_arg(args, 0)?, char::to_lowercase)));

pub(super) const UPPER: Definition =
    plain(&["upper"], "upper(text)", one_text, |args, _| Ok(recased(text_arg(args, 0)?, char::to_uppercase)));

pub(super) const SUBSTRING: Definition = Definition {
    risk: |args| match args.get(2).map(Expr::as_literal) {
        None | Some(Some(Value::Integer(0..))) => Risk::Never,
        Some(_) => Risk::BadValue,
    },
    ..plain(
        &["substring", "substr"],
        "substring(text, start [, length])",
        |args| Signature::fixed(args, &[Type::Text, Type::BigInt, Type::BigInt], 1, Type::Text),
        substring,
    )
};

pub(super) const LEFT: Definition = plain(&["left"], "left(text, length)", text_and_count, |args, _| {
    let (text, count) = (text_arg(args, 0)?, integer_arg(args, 1)?);
    Ok(slice(text, 0, if count < 0 { length(text) + count } else { count }))
});

pub(super) const RIGHT: Definition = plain(&["right"], "right(text, length)", text_and_count, |args, _| {
    let (text, count) = (text_arg(args, 0)?, integer_arg(args, 1)?);
    Ok(slice(text, if count < 0 { -count } else { length(text) - count }, length(text)))
});

pub(super) const TRIM: Definition =
    plain(&["trim", "btrim"], "trim(text [, characters])", trim_signature, |args, _| trim(args, true, true));

pub(super) const LTRIM: Definition =
    plain(&["ltrim"], "ltrim(text [, characters])", trim_signature, |args, _| trim(args, true, false));

pub(super) const RTRIM: Definition =
    plain(&["rtrim"], "rtrim(text [, characters])", trim_signature, |args, _| trim(args, false, true));

pub(super) const REPLACE: Definition = plain(
    &["replace"],
    "replace(text, from, to)",
    |args| Signature::fixed(args, &[Type::Text; 3], 0, Type::Text),
    |args, _| match text_arg(args, 1)? {
        "" => Ok(args[0].clone()),
        from => Ok(Value::text(text_arg(args, 0)?.replace(from, text_arg(args, 2)?))),
    },
);

pub(super) const STRPOS: Definition = plain(
    &["strpos", "instr"],
    "strpos(text, part)",
    |args| Signature::fixed(args, &[Type::Text; 2], 0, Type::BigInt),
    |args, _| {
        let text = text_arg(args, 0)?;
        Ok(Value::Integer(text.find(text_arg(args, 1)?).map_or(0, |offset| length(&text[..offset]) + 1)))
    },
);

pub(super) const STARTS_WITH: Definition = plain(
    &["starts_with"],
    "starts_with(text, prefix)",
    |args| Signature::fixed(args, &[Type::Text; 2], 0, Type::Boolean),
    |args, _| Ok(Value::Boolean(text_arg(args, 0)?.starts_with(text_arg(args, 1)?))),
);

fn one_text(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text], 0, Type::Text)
}

fn text_and_count(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text, Type::BigInt], 0, Type::Text)
}

fn trim_signature(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 2], 1, Type::Text)
}

fn all_as_text(args: &[Expr]) -> Option<Signature> {
    args.first().and(Signature::new(vec![Type::Text; args.len()], Type::Text))
}

fn length(text: &str) -> i128 {
    text.chars().count() as i128
}

/// The characters from `start` up to `end`, counted from 0, as far as the text has them.
fn slice(text: &str, start: i128, end: i128) -> Value {
    let position = |position: i128| usize::try_from(position.max(0)).unwrap_or(usize::MAX);
    Value::text(text.chars().take(position(end)).skip(position(start)).collect::<String>())
}

fn concat(args: &[Value], _: Type) -> Result<Value> {
    Ok(Value::text(args.iter().filter_map(Value::as_text).collect::<String>()))
}

/// Changes case letter by letter, and leaves a letter that would become several, such as ß.
fn recased<I: ExactSizeIterator<Item = char>>(text: &str, recase: fn(char) -> I) -> Value {
    let letter = |letter: char| {
        Some(recase(letter)).filter(|to| to.len() == 1).and_then(Iterator::last).unwrap_or(letter)
    };
    Value::text(text.chars().map(letter).collect::<String>())
}

fn substring(args: &[Value], _: Type) -> Result<Value> {
    let start = integer_arg(args, 1)? - 1;
    let end = match args.get(2).map(|_| integer_arg(args, 2)).transpose()? {
        Some(count @ ..0) => {
            return Err(Error::runtime(format!("substring cannot have the negative length {count}")));
        }
        Some(count) => start + count,
        None => i128::MAX,
    };
    Ok(slice(text_arg(args, 0)?, start, end))
}

fn trim(args: &[Value], start: bool, end: bool) -> Result<Value> {
    let unwanted = if args.len() > 1 { text_arg(args, 1)? } else { " " };
    let text = text_arg(args, 0)?.trim_start_matches(|c| start && unwanted.contains(c));
    Ok(Value::text(text.trim_end_matches(|c| end && unwanted.contains(c))))
}
