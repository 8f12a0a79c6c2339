//! The shorthands for text and patterns.

use super::{again, appended};
use crate::function::Function::*;
use crate::function::{Matcher, constant_text, integer_literal, quoted, text_literal};
use crate::{Error, Expr, Result, Type, Value};

pub(super) fn bit_length(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    Multiply.bind(vec![OctetLength.bind(args)?, integer_literal(8)])
}

pub(super) fn to_hex(_: &str, mut args: Vec<Expr>, _: i64) -> Result<Expr> {
    if args[0].ty() == Type::Integer && !matches!(args[0].as_literal(), Some(Value::Integer(0..))) {
        // A negative INTEGER has eight digits, not sixteen.
        args.push(Expr::literal(Value::Integer(u32::MAX.into()), Type::BigInt));
        args = vec![BitAnd.bind(args)?];
    }
    Lower.bind(vec![Hex.bind(args)?])
}

pub(super) fn quoted_literal(value: Expr) -> Result<Expr> {
    let doubled = Replace.bind(vec![value.coerce(Type::Text)?, text_literal("'"), text_literal("''")])?;
    appended(vec![text_literal("'"), doubled, text_literal("'")])
}

/// The values of a `format`, which places take in turn or by their position.
struct Values<'a> {
    all: &'a [Expr],
    used: Vec<bool>,
    next: usize,
}

impl Values<'_> {
    fn take(&mut self, position: Option<usize>) -> Result<Expr> {
        let position = position.unwrap_or(self.next);
        let value =
            self.all.get(position).ok_or_else(|| Error::binding("the format has more places than values"))?;
        self.next = position + 1;
        if std::mem::replace(&mut self.used[position], true) { again(value) } else { Ok(value.clone()) }
    }

    /// Reads what follows a `%`.
    fn percent<'t>(&mut self, text: &'t str) -> Result<(Expr, &'t str)> {
        let (position, text) =
            match text.split_once('$').map(|(digits, rest)| (digits.parse::<usize>(), rest)) {
                Some((Ok(position @ 1..), rest)) => (Some(position - 1), rest),
                _ => (None, text),
            };
        let (width, text) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(0));
        let (value, rest) = match text.split_at_checked(1) {
            Some(("s", rest)) => (self.take(position)?, rest),
            Some(("L", rest)) => {
                (Expr::coalesce(vec![quoted_literal(self.take(position)?)?, text_literal("NULL")])?, rest)
            }
            _ => {
                return Err(Error::binding(
                    "format knows %s, %L and %%; for numbers such as %.2f, use printf",
                ));
            }
        };
        if width.is_empty() {
            return Ok((value, rest));
        }
        Ok((Printf.bind(vec![text_literal(&format!("%{width}s")), Concat.bind(vec![value])?])?, rest))
    }

    /// Reads what follows a `{`.
    fn braces<'t>(&mut self, text: &'t str) -> Result<(Expr, &'t str)> {
        let (place, rest) =
            text.split_once('}').ok_or_else(|| Error::binding("the format has a { without a }"))?;
        let (position, style) = place.split_once(':').unwrap_or((place, ""));
        let unreadable = || {
            Error::binding(format!("format knows {{}}, {{0}}, {{:05d}} and {{:.2f}}, but not {{{place}}}"))
        };
        let position =
            (!position.is_empty()).then(|| position.parse()).transpose().map_err(|_| unreadable())?;
        let value = self.take(position)?;
        if style.is_empty() {
            return Ok((value, rest));
        }
        let styled =
            style.ends_with(['d', 'f']).then(|| Printf.bind(vec![text_literal(&format!("%{style}")), value]));
        Ok((styled.and_then(Result::ok).ok_or_else(unreadable)?, rest))
    }
}

pub(super) fn format(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    let format = constant_text(&args[0], "format")?;
    let has_braces =
        format.contains('{') && !["%s", "%L", "$s", "$L"].iter().any(|place| format.contains(place));
    let (marks, doubled): (&[char], &[&str]) =
        if has_braces { (&['{', '}'], &["{{", "}}"]) } else { (&['%'], &["%%"]) };
    let mut values = Values { all: &args[1..], used: vec![false; args.len()], next: 0 };
    let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), format.as_str());
    while let Some(at) = rest.find(marks) {
        if doubled.iter().any(|pair| rest[at..].starts_with(pair)) {
            text += &rest[..=at];
            rest = &rest[at + 2..];
            continue;
        }
        parts.push(text_literal(&(std::mem::take(&mut text) + &rest[..at])));
        let place = if has_braces { values.braces(&rest[at + 1..]) } else { values.percent(&rest[at + 1..]) };
        let (value, after) = place.map_err(|error| error.at(args[0].span()))?;
        parts.push(value);
        rest = after;
    }
    parts.push(text_literal(&(text + rest)));
    parts.retain(|part| quoted(part) != Some(""));
    // PostgreSQL writes a NULL as nothing, and DuckDB gives NULL.
    if has_braces || parts.is_empty() { appended(parts) } else { Concat.bind(parts) }
}

pub(super) fn similar_to(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    if args[1..].iter().any(|arg| arg.as_literal().is_some_and(Value::is_null)) {
        return RegexpFullMatch.bind(vec![args[0].clone(), Expr::null(Type::Text)]);
    }
    let pattern = constant_text(&args[1], "pattern of SIMILAR TO")?;
    let escape = args.get(2).map_or(Ok("\\".to_owned()), |escape| constant_text(escape, "escape"))?;
    if escape.chars().count() > 1 {
        return Err(Error::binding(format!("ESCAPE takes one character, not '{escape}'")));
    }
    let (mut regex, mut brackets, mut letters) = (String::new(), 0, pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            _ if escape.starts_with(letter) => {
                let escaped = letters.next().ok_or_else(|| {
                    Error::binding(format!("the pattern '{pattern}' ends with its escape character"))
                })?;
                if "dDsSwW".contains(escaped) || r"\.+*?()|[]{}^$-".contains(escaped) {
                    regex.push('\\');
                }
                regex.push(escaped);
            }
            '[' if brackets == 0 || letters.peek() == Some(&':') => {
                brackets += 1;
                regex.push(letter);
            }
            ']' if brackets > 0 => {
                brackets -= 1;
                regex.push(letter);
            }
            '\\' | '[' => regex.extend(['\\', letter]),
            _ if brackets > 0 => regex.push(letter),
            '%' => regex += ".*",
            '_' => regex.push('.'),
            '.' | '^' | '$' => regex.extend(['\\', letter]),
            _ => regex.push(letter),
        }
    }
    RegexpFullMatch.bind(vec![args[0].clone(), text_literal(&regex).at(args[1].span())])
}

/// That group of the first match, or NULL if there is no match.
pub(super) fn first_match(mut args: Vec<Expr>, group: i32) -> Result<Expr> {
    let matches = RegexpMatches.bind(args.iter().map(again).collect::<Result<_>>()?)?;
    args.extend((group > 0).then(|| integer_literal(group)));
    Expr::case(vec![(matches, RegexpExtract.bind(args)?)], Expr::null(Type::Null))
}

/// `substring(text FROM 'pattern')`.
pub(in crate::function) fn substring_by_pattern(args: Vec<Expr>) -> Result<Expr> {
    let matcher = quoted(&args[1]).and_then(|pattern| Matcher::new(pattern, "", false).ok());
    first_match(args, matcher.is_some_and(|matcher| matcher.groups() > 0).into())
}

/// The text grows by one for each match that is given a character more.
pub(super) fn regexp_count(_: &str, mut args: Vec<Expr>, _: i64) -> Result<Expr> {
    let before = Length.bind(vec![again(&args[0])?])?;
    args.extend([text_literal("\\0+"), text_literal("g")]);
    Subtract.bind(vec![Length.bind(vec![RegexpReplace.bind(args)?])?, before])
}
