//! LIKE and ILIKE. As in the SQL standard, there is no escape character unless ESCAPE names one.

use smallvec::SmallVec;

use super::{Definition, Risk, Signature, Syntax, check_steps, plain, text_arg};
use crate::{Error, Expr, Result, Type, Value};

pub(super) const LIKE: Definition =
    Definition { syntax: Syntax::Pattern, risk, ..plain(signature, |args, _| like(args, |c| c)) };

pub(super) const ILIKE: Definition = Definition {
    syntax: Syntax::Pattern,
    risk,
    ..plain(signature, |args, _| like(args, |c| c.to_lowercase().next().unwrap_or(c)))
};

fn signature(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 3], 1, Type::Boolean)
}

fn risk(args: &[Expr]) -> Risk {
    let constant = |arg: &Expr| arg.as_literal()?.as_text().map(str::to_owned);
    match args {
        [_, pattern, escape] => match constant(pattern).zip(constant(escape)) {
            Some((pattern, escape)) if parse(&pattern, &escape).is_ok() => Risk::Never,
            _ => Risk::BadValue,
        },
        _ => Risk::Never,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Exactly(char),
    AnyOne,
    AnyRun,
}

/// The planner tries a pattern on each sampled row, so short ones and short texts stay off the heap.
type Short<T> = SmallVec<[T; 32]>;

fn parse(pattern: &str, escape: &str) -> Result<Short<Piece>> {
    if escape.chars().count() > 1 {
        return Err(Error::runtime(format!("ESCAPE takes one character, not '{escape}'")));
    }
    let mut characters = pattern.chars();
    let mut pieces = Short::new();
    while let Some(character) = characters.next() {
        pieces.push(match character {
            _ if escape.starts_with(character) => Piece::Exactly(characters.next().ok_or_else(|| {
                Error::runtime(format!("the pattern '{pattern}' ends with its escape character"))
            })?),
            '%' => Piece::AnyRun,
            '_' => Piece::AnyOne,
            _ => Piece::Exactly(character),
        });
    }
    Ok(pieces)
}

fn like(args: &[Value], fold: fn(char) -> char) -> Result<Value> {
    let text: Short<char> = text_arg(args, 0)?.chars().map(fold).collect();
    let pieces = parse(text_arg(args, 1)?, if args.len() > 2 { text_arg(args, 2)? } else { "" })?;
    check_steps(text.len(), pieces.len(), "LIKE")?;
    let (text, pieces) = (&text[..], &pieces[..]);
    let (mut read, mut matched) = (0, 0);
    // Only the latest % is ever tried again, so no pattern takes exponential time.
    let mut latest_run = None;
    while read < text.len() {
        match (pieces.get(matched), latest_run) {
            (Some(Piece::AnyRun), _) => {
                matched += 1;
                latest_run = Some((read, matched));
            }
            (Some(Piece::AnyOne), _) => (read, matched) = (read + 1, matched + 1),
            (Some(Piece::Exactly(wanted)), _) if fold(*wanted) == text[read] => {
                (read, matched) = (read + 1, matched + 1)
            }
            (_, Some((run_end, after_run))) => {
                (read, matched) = (run_end + 1, after_run);
                latest_run = Some((read, matched));
            }
            (_, None) => return Ok(Value::Boolean(false)),
        }
    }
    Ok(Value::Boolean(pieces[matched..].iter().all(|piece| *piece == Piece::AnyRun)))
}
