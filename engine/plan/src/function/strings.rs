//! Functions that build, encode and measure text.

use std::collections::BTreeMap;

use super::text::{one_text, text_and_count};
use super::{
    Definition, Risk, Signature, check_length, check_steps, integer_arg, optional_text, plain, quoted,
    text_arg,
};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const LPAD: Definition =
    Definition { risk: pad_risk, ..plain(pad_signature, |args, _| pad(args, true)) };

pub(super) const RPAD: Definition =
    Definition { risk: pad_risk, ..plain(pad_signature, |args, _| pad(args, false)) };

pub(super) const REPEAT: Definition = plain(text_and_count, |args, _| {
    let text = text_arg(args, 0)?;
    let count = if text.is_empty() { 0 } else { integer_arg(args, 1)?.max(0).unsigned_abs() };
    check_length(count * text.len() as u128)?;
    Ok(Value::text(text.repeat(count as usize)))
})
.may_overflow();

pub(super) const REVERSE: Definition =
    plain(one_text, |args, _| Ok(Value::text(text_arg(args, 0)?.chars().rev().collect::<String>())));

pub(super) const TRANSLATE: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text; 3], 0, Type::Text),
    |args, _| {
        let (mut replacements, mut to) = (BTreeMap::new(), text_arg(args, 2)?.chars());
        for from in text_arg(args, 1)?.chars() {
            replacements.entry(from).or_insert(to.next());
        }
        let translated = |letter| replacements.get(&letter).copied().unwrap_or(Some(letter));
        Ok(Value::text(text_arg(args, 0)?.chars().filter_map(translated).collect::<String>()))
    },
);

pub(super) const SPLIT_PART: Definition = Definition {
    risk: |args| match (quoted(&args[1]), args[2].as_literal()) {
        (Some(separator), Some(position)) if !separator.is_empty() && *position != Value::Integer(0) => {
            Risk::Never
        }
        _ => Risk::BadValue,
    },
    ..plain(|args| Signature::fixed(args, &[Type::Text, Type::Text, Type::BigInt], 0, Type::Text), split_part)
};

pub(super) const ASCII: Definition = plain(
    |args| Signature::fixed(args, &[Type::Text], 0, Type::Integer),
    |args, _| Ok(Value::Integer(text_arg(args, 0)?.chars().next().map_or(0, u32::from).into())),
);

pub(super) const CHR: Definition = plain(
    |args| Signature::fixed(args, &[Type::Integer], 0, Type::Text),
    |args, _| {
        let code = integer_arg(args, 0)?;
        let character = u32::try_from(code).ok().filter(|code| *code != 0).and_then(char::from_u32);
        let character =
            character.ok_or_else(|| Error::runtime(format!("no character has the code {code}")))?;
        Ok(Value::text(character.to_string()))
    },
)
.partial();

pub(super) const OCTET_LENGTH: Definition =
    plain(|args| of_bytes(args, Type::BigInt), |args, _| Ok(Value::Integer(bytes(&args[0]).len() as i128)));

pub(super) const HEX: Definition = plain(
    |args| of_bytes(args, Type::Text).or_else(|| Signature::fixed(args, &[Type::BigInt], 0, Type::Text)),
    |args, _| match &args[0] {
        Value::Integer(number) => Ok(Value::text(format!("{:X}", *number as i64))),
        value => {
            check_length(2 * bytes(value).len() as u128)?;
            let digits = bytes(value).iter().flat_map(|byte| [byte >> 4, byte & 15]);
            Ok(Value::text(
                digits.map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])).collect::<String>(),
            ))
        }
    },
);

pub(super) const MD5: Definition = plain(
    |args| of_bytes(args, Type::Text),
    |args, _| Ok(Value::text(format!("{:032x}", u128::from_be_bytes(md5::compute(bytes(&args[0])).0)))),
);

pub(super) const LEVENSHTEIN: Definition =
    plain(distance_signature, |args, _| distance(args, 1, strsim::levenshtein));

/// It keeps a table of all pairs of positions, and so may have fewer.
pub(super) const DAMERAU: Definition =
    plain(distance_signature, |args, _| distance(args, 50, strsim::damerau_levenshtein));

fn pad_signature(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text, Type::Integer, Type::Text], 1, Type::Text)
}

fn pad_risk(args: &[Expr]) -> Risk {
    match args.get(2).map(quoted) {
        Some(None | Some("")) => Risk::BadValue,
        _ if args[1].as_literal().is_some() => Risk::Never,
        _ => Risk::Overflow,
    }
}

fn pad(args: &[Value], at_start: bool) -> Result<Value> {
    let (length, filler) = (integer_arg(args, 1)?.max(0) as usize, optional_text(args, 2, " "));
    let kept: String = text_arg(args, 0)?.chars().take(length).collect();
    let missing = length - kept.chars().count();
    if missing > 0 && filler.is_empty() {
        return Err(Error::runtime(format!("cannot fill text to {length} characters with nothing")));
    }
    let widest = filler.chars().map(char::len_utf8).max().unwrap_or(0);
    check_length(kept.len() as u128 + missing as u128 * widest as u128)?;
    let filling: String = filler.chars().cycle().take(missing).collect();
    Ok(Value::text(if at_start { filling + &kept } else { kept + &filling }))
}

fn split_part(args: &[Value], _: Type) -> Result<Value> {
    let (text, separator, position) = (text_arg(args, 0)?, text_arg(args, 1)?, integer_arg(args, 2)?);
    if position == 0 || separator.is_empty() {
        return Err(Error::runtime(
            "split_part needs a separator that is not empty, and a position that is not 0",
        ));
    }
    let fields = text.split(separator);
    let index = if position > 0 { position - 1 } else { fields.clone().count() as i128 + position };
    Ok(Value::text(usize::try_from(index).ok().and_then(|index| { fields }.nth(index)).unwrap_or("")))
}

fn of_bytes(args: &[Expr], result: Type) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text], 0, result)
        .or_else(|| Signature::fixed(args, &[Type::Blob], 0, result))
}

fn bytes(value: &Value) -> &[u8] {
    value.as_bytes().unwrap_or_default()
}

fn distance_signature(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 2], 0, Type::BigInt)
}

fn distance(args: &[Value], cost: usize, measure: fn(&str, &str) -> usize) -> Result<Value> {
    let (a, b) = (text_arg(args, 0)?, text_arg(args, 1)?);
    check_steps((a.len() + 2).saturating_mul(cost), b.len() + 2, "an edit distance")?;
    Ok(Value::Integer(measure(a, b) as i128))
}
