//! Regular expressions, in the syntax that DuckDB has. None takes exponential time.

use std::cell::RefCell;
use std::rc::Rc;

use regex_lite::{Captures, Regex, RegexBuilder};

use super::text::recased_letter;
use super::{
    Definition, Risk, Signature, check_length, check_steps, integer_arg, integer_literal, optional_text,
    plain, quoted, respell, text_arg,
};
use crate::{Error, Expr, Result, Type, Value};

const MOST_PATTERN_BYTES: usize = 10_000;
const MOST_COMPILED_BYTES: usize = 256 << 10;
/// How many compiled patterns are kept, so that planning and all rows share one compilation.
const KEPT: usize = 16;
const MOST_GROUPS: i128 = 9;

pub(super) const MATCHES: Definition = Definition {
    risk: |args| pattern_risk(args, 2),
    prepare: |args| prepare(args, 2, ""),
    ..plain(test_signature, |args, _| test(args, false))
};

pub(super) const FULL_MATCH: Definition =
    Definition { eval: super::Eval::Plain(|args, _| test(args, true)), ..MATCHES };

pub(super) const EXTRACT: Definition = Definition {
    risk: |args| pattern_risk(args, 3),
    prepare: |args| {
        if let Some(group) = args.get_mut(2) {
            group.check_known()?;
            let Some(Value::Integer(number @ 0..=MOST_GROUPS)) = group.constant_value() else {
                let message = format!("the group must be a constant from 0 to {MOST_GROUPS}, but is {group}");
                return Err(Error::binding(message).at(group.span()));
            };
            *group = integer_literal(number as i32).at(group.span());
        }
        prepare(args, 3, "")
    },
    ..plain(
        |args| Signature::fixed(args, &[Type::Text, Type::Text, Type::Integer, Type::Text], 2, Type::Text),
        extract,
    )
};

pub(super) const REPLACE: Definition = Definition {
    risk: |args| {
        let fits = |(matcher, to): (Rc<Matcher>, &str)| matcher.replacement(to).is_ok();
        let is_sound = constant_matcher(args, 3).and_then(Result::ok).zip(quoted(&args[2])).is_some_and(fits);
        if is_sound { Risk::Never } else { Risk::BadValue }
    },
    prepare: |args| prepare(args, 3, "g"),
    ..plain(|args| Signature::fixed(args, &[Type::Text; 4], 1, Type::Text), replace)
};

/// A compiled pattern.
pub struct Matcher {
    key: (String, String, bool),
    regex: Regex,
    /// Whether the pattern is ordinary text, which is far quicker to search for.
    is_plain: bool,
    /// A bound on the steps for each byte of text.
    cost: usize,
}

impl Matcher {
    /// `whole` asks that it match all of a text.
    pub fn new(pattern: &str, flags: &str, whole: bool) -> Result<Rc<Matcher>> {
        thread_local!(static RECENT: RefCell<Vec<Rc<Matcher>>> = const { RefCell::new(Vec::new()) });
        RECENT.with_borrow_mut(|recent| {
            let is_same =
                |known: &&Rc<Matcher>| known.key.0 == pattern && known.key.1 == flags && known.key.2 == whole;
            if let Some(known) = recent.iter().find(is_same) {
                return Ok(known.clone());
            }
            let matcher = Rc::new(Matcher::compile(pattern, flags, whole)?);
            recent.truncate(KEPT - 1);
            recent.insert(0, matcher.clone());
            Ok(matcher)
        })
    }

    fn compile(pattern: &str, flags: &str, whole: bool) -> Result<Matcher> {
        if pattern.len() > MOST_PATTERN_BYTES {
            return Err(Error::runtime(format!(
                "a regular expression may have at most {MOST_PATTERN_BYTES} bytes"
            )));
        }
        let last_of = |choices: &str| flags.chars().rfind(|flag| choices.contains(*flag));
        let ignores_case = last_of("ci") == Some('i') || pattern.starts_with("(?i)");
        let by_lines = matches!(last_of("smn"), Some('m' | 'n'));
        let source = if ignores_case { with_both_cases(pattern) } else { pattern.to_owned() };
        let build = |source: &str, bytes: usize| {
            let mut builder = RegexBuilder::new(source);
            builder.case_insensitive(ignores_case).multi_line(by_lines).dot_matches_new_line(!by_lines);
            builder.size_limit(bytes).build()
        };
        let invalid =
            |error| Error::runtime(format!("'{pattern}' is not a valid regular expression: {error}"));
        // It is first compiled alone, since `a)(b` would be valid between parentheses.
        let mut regex = build(&source, MOST_COMPILED_BYTES).map_err(invalid)?;
        if whole {
            regex = build(&format!(r"\A(?:{source})\z"), 2 * MOST_COMPILED_BYTES).map_err(invalid)?;
        }
        // Only a counted repetition makes more states than the pattern has bytes.
        let bytes = [2 << 10, 16 << 10].into_iter().find(|bytes| build(&source, *bytes).is_ok());
        let cost =
            if pattern.contains('{') { bytes.unwrap_or(MOST_COMPILED_BYTES) / 32 } else { pattern.len() };
        let is_plain = !whole && !ignores_case && !pattern.contains(|c| r"\.+*?()|[]{}^$".contains(c));
        Ok(Matcher { key: (pattern.to_owned(), flags.to_owned(), whole), regex, is_plain, cost })
    }

    pub fn is_match(&self, text: &str) -> Result<bool> {
        if self.is_plain {
            return Ok(text.contains(&self.key.0));
        }
        self.check_steps(text.len()).map(|()| self.regex.is_match(text))
    }

    pub(super) fn groups(&self) -> usize {
        self.regex.captures_len() - 1
    }

    fn check_steps(&self, bytes: usize) -> Result<()> {
        check_steps(bytes, self.cost, "this regular expression")
    }

    /// Pairs of ordinary text and the group that follows it.
    fn replacement<'a>(&self, written: &'a str) -> Result<Vec<(&'a str, Option<usize>)>> {
        let (mut pieces, mut rest) = (Vec::new(), written);
        while let Some(at) = rest.find('\\') {
            pieces.push(match rest.as_bytes().get(at + 1) {
                Some(b'\\') => (&rest[..=at], None),
                Some(b'&') => (&rest[..at], Some(0)),
                Some(digit @ b'0'..=b'9') if usize::from(digit - b'0') <= self.groups() => {
                    (&rest[..at], Some(usize::from(digit - b'0')))
                }
                _ => {
                    return Err(Error::runtime(format!(
                        "in the replacement '{written}', \\ must be followed by \\, & or the number of a group"
                    )));
                }
            });
            rest = &rest[at + 2..];
        }
        pieces.push((rest, None));
        Ok(pieces)
    }
}

/// The library ignores only the case of ASCII, so other letters become classes that hold both.
fn with_both_cases(pattern: &str) -> String {
    let cases =
        |letter| [recased_letter(letter, char::to_lowercase), recased_letter(letter, char::to_uppercase)];
    let (mut text, mut class, mut letters) = (String::new(), None, pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        match (letter, class) {
            ('\\', _) => text.extend([letter].into_iter().chain(letters.next())),
            ('[', Some(_)) if letters.peek() == Some(&':') => {
                text.push(letter);
                text.extend(std::iter::from_fn(|| letters.next_if(|next| *next != ']')));
                text.extend(letters.next());
            }
            ('[', None) => {
                text.push(letter);
                text.extend(letters.next_if_eq(&'^'));
                class = Some(text.len());
            }
            (']', Some(start)) if text.len() > start => {
                text.push(letter);
                class = None;
            }
            _ if letter.is_ascii() => text.push(letter),
            (_, None) => text.extend([['['].as_slice(), &cases(letter), &[']']].concat()),
            (_, Some(_)) => {
                let mut ahead = letters.clone();
                let last = ahead.next_if_eq(&'-').and_then(|_| ahead.next_if(|last| !last.is_ascii()));
                text.push(letter);
                if let Some(last) = last {
                    text.extend(['-', last]);
                    letters = ahead;
                }
                let range = letter..=last.unwrap_or(letter);
                text.extend(range.clone().take(2000).flat_map(cases).filter(|other| !range.contains(other)));
            }
        }
    }
    text
}

fn constant_matcher(args: &[Expr], flags: usize) -> Option<Result<Rc<Matcher>>> {
    Some(Matcher::new(quoted(args.get(1)?)?, args.get(flags).map_or(Some(""), quoted)?, false))
}

fn pattern_risk(args: &[Expr], flags: usize) -> Risk {
    if matches!(constant_matcher(args, flags), Some(Ok(_))) { Risk::Never } else { Risk::BadValue }
}

fn prepare(args: &mut [Expr], flags: usize, further_flags: &str) -> Result<()> {
    let known = format!("cimns{further_flags}");
    respell(args.get_mut(flags), "flags", |flags| match flags.chars().find(|flag| !known.contains(*flag)) {
        Some(flag) => Err(Error::binding(format!("there is no flag '{flag}' here; the flags are '{known}'"))),
        None => Ok(flags.to_owned()),
    })?;
    constant_matcher(args, flags).transpose().map(drop).map_err(|error| error.at(args[1].span()))
}

fn test_signature(args: &[Expr]) -> Option<Signature> {
    Signature::fixed(args, &[Type::Text; 3], 1, Type::Boolean)
}

fn test(args: &[Value], whole: bool) -> Result<Value> {
    let matcher = Matcher::new(text_arg(args, 1)?, optional_text(args, 2, ""), whole)?;
    matcher.is_match(text_arg(args, 0)?).map(Value::Boolean)
}

fn group<'a>(found: &Captures<'a>, number: usize) -> &'a str {
    found.get(number).map_or("", |group| group.as_str())
}

fn extract(args: &[Value], _: Type) -> Result<Value> {
    let (text, matcher) =
        (text_arg(args, 0)?, Matcher::new(text_arg(args, 1)?, optional_text(args, 3, ""), false)?);
    let number = if args.len() > 2 { integer_arg(args, 2)?.clamp(0, MOST_GROUPS) as usize } else { 0 };
    matcher.check_steps(text.len())?;
    Ok(Value::text(matcher.regex.captures(text).map_or("", |found| group(&found, number))))
}

fn replace(args: &[Value], _: Type) -> Result<Value> {
    let (text, flags) = (text_arg(args, 0)?, optional_text(args, 3, ""));
    let matcher = Matcher::new(text_arg(args, 1)?, flags, false)?;
    let pieces = matcher.replacement(text_arg(args, 2)?)?;
    let (mut result, mut copied) = (String::new(), 0);
    matcher.check_steps(text.len())?;
    for (count, found) in
        matcher.regex.captures_iter(text).take(if flags.contains('g') { usize::MAX } else { 1 }).enumerate()
    {
        // Each search may read to the end of the text.
        check_steps(count, text.len() + pieces.len(), "replacing so many matches")?;
        let Some(whole) = found.get(0) else { continue };
        result += &text[copied..whole.start()];
        for (before, number) in &pieces {
            result.extend([*before, number.map_or("", |number| group(&found, number))]);
            check_length(result.len() as u128)?;
        }
        copied = whole.end();
    }
    Ok(Value::text(result + &text[copied..]))
}
