//! Functions on text. Positions count characters, from 1.

use super::{Definition, Risk, Signature, Syntax, check_length, check_steps, integer_arg, plain, text_arg};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const APPEND: Definition = Definition {
    syntax: Syntax::Concat,
    ..plain(|args| all_as_text(args).filter(|_| args.len() == 2), concat)
};

pub(super) const CONCAT: Definition = Definition { strict: false, ..plain(all_as_text, concat) };

pub(super) const CONCAT_WS: Definition = Definition {
    strict: false,
    ..plain(
        |args| all_as_text(args).filter(|_| args.len() > 1),
        |args, _| match args[0].as_text() {
            Some(separator) => joined(&args[1..], separator),
            None => Ok(Value::Null),
        },
    )
};

pub(super) const LENGTH: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text], 0, Type::BigInt),
    |args, _| Ok(Value::Integer(length(text_arg(args, 0)?))),
);

pub(super) const LOWER: Definition =
    plain(one_text, |args, _| Ok(recased(text_arg(args, 0)?, char::to_lowercase)));

pub(super) const UPPER: Definition =
    plain(one_text, |args, _| Ok(recased(text_arg(args, 0)?, char::to_uppercase)));

pub(super) const INITCAP: Definition = plain(one_text, |args, _| {
    let mut in_word = false;
    let recase = |letter: char| match std::mem::replace(&mut in_word, letter.is_alphanumeric()) {
        true => recased_letter(letter, char::to_lowercase),
        false => recased_letter(letter, char::to_uppercase),
    };
    Ok(Value::text(text_arg(args, 0)?.chars().map(recase).collect::<String>()))
});

pub(super) const OVERLAY: Definition = Definition {
    syntax: Syntax::Overlay,
    ..plain(
        |args| Signature::fixed(args, &[Type::Text, Type::Text, Type::BigInt, Type::BigInt], 1, Type::Text),
        |args, _| {
            let (text, part, start) = (text_arg(args, 0)?, text_arg(args, 1)?, integer_arg(args, 2)?);
            let replaced = if args.len() > 3 { integer_arg(args, 3)? } else { length(part) };
            if start < 1 || replaced < 0 {
                let message = format!("overlay cannot replace {replaced} characters from position {start}");
                return Err(Error::runtime(message));
            }
            joined(
                &[slice(text, 0, start - 1), args[1].clone(), slice(text, start - 1 + replaced, i128::MAX)],
                "",
            )
        },
    )
    .partial()
};

pub(super) const SUBSTRING: Definition = Definition {
    risk: |args| match args.get(2).map(Expr::as_literal) {
        None | Some(Some(Value::Integer(0..))) => Risk::Never,
        Some(_) => Risk::BadValue,
    },
    ..plain(
        |args| Signature::fixed(args, &[Type::Text, Type::BigInt, Type::BigInt], 1, Type::Text),
        substring,
    )
};

pub(super) const LEFT: Definition = plain(text_and_count, |args, _| {
    let (text, count) = (text_arg(args, 0)?, integer_arg(args, 1)?);
    Ok(slice(text, 0, if count < 0 { length(text) + count } else { count }))
});

pub(super) const RIGHT: Definition = plain(text_and_count, |args, _| {
    let (text, count) = (text_arg(args, 0)?, integer_arg(args, 1)?);
    Ok(slice(text, if count < 0 { -count } else { length(text) - count }, length(text)))
});

pub(super) const TRIM: Definition = plain(trim_signature, |args, _| trim(args, true, true));

pub(super) const LTRIM: Definition = plain(trim_signature, |args, _| trim(args, true, false));

pub(super) const RTRIM: Definition = plain(trim_signature, |args, _| trim(args, false, true));

pub(super) const REPLACE: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text; 3], 0, Type::Text),
    |args, _| match text_arg(args, 1)? {
        "" => Ok(args[0].clone()),
        from => {
            let (text, to) = (text_arg(args, 0)?, text_arg(args, 2)?);
            if to.len() > from.len() {
                check_length(
                    text.len() as u128 + text.matches(from).count() as u128 * (to.len() - from.len()) as u128,
                )?;
            }
            Ok(Value::text(text.replace(from, to)))
        }
    },
);

pub(super) const STRPOS: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text; 2], 0, Type::BigInt),
    |args, _| {
        let text = text_arg(args, 0)?;
        Ok(Value::Integer(text.find(text_arg(args, 1)?).map_or(0, |offset| length(&text[..offset]) + 1)))
    },
);

pub(super) const CONTAINS: Definition =
    plain(text_test, |args, _| Ok(Value::Boolean(text_arg(args, 0)?.contains(text_arg(args, 1)?))));

pub(super) const STARTS_WITH: Definition =
    plain(text_test, |args, _| Ok(Value::Boolean(text_arg(args, 0)?.starts_with(text_arg(args, 1)?))));

pub(super) const ENDS_WITH: Definition =
    plain(text_test, |args, _| Ok(Value::Boolean(text_arg(args, 0)?.ends_with(text_arg(args, 1)?))));

fn text_test(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 2], 0, Type::Boolean)
}

pub(super) fn one_text(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text], 0, Type::Text)
}

pub(super) fn text_and_count(args: &[Expr]) -> Option<Signature> {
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
    joined(args, "")
}

/// Skips NULLs.
fn joined(values: &[Value], separator: &str) -> Result<Value> {
    let parts: Vec<&str> = values.iter().filter_map(Value::as_text).collect();
    check_length(parts.iter().map(|part| (part.len() + separator.len()) as u128).sum())?;
    Ok(Value::text(parts.join(separator)))
}

fn recased<I: ExactSizeIterator<Item = char>>(text: &str, recase: fn(char) -> I) -> Value {
    Value::text(text.chars().map(|letter| recased_letter(letter, recase)).collect::<String>())
}

/// Leaves a letter that would become several, such as ß.
pub(super) fn recased_letter<I: ExactSizeIterator<Item = char>>(letter: char, recase: fn(char) -> I) -> char {
    Some(recase(letter)).filter(|to| to.len() == 1).and_then(Iterator::last).unwrap_or(letter)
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
    check_steps(text_arg(args, 0)?.len(), unwanted.len() / 16, "trim")?;
    let text = text_arg(args, 0)?.trim_start_matches(|c| start && unwanted.contains(c));
    Ok(Value::text(text.trim_end_matches(|c| end && unwanted.contains(c))))
}
