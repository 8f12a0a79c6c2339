//! Functions that test a text or pick a piece of it, where all other arguments are constants.

use planlab_plan::{Expr, Function, Matcher, Value};
use planlab_storage::{Data, Vector};

use super::text::map_entries;
use super::{Kernel, try_each};

pub(super) fn kernel(function: Function, args: &[Expr]) -> Option<Kernel> {
    let constants = args[1..].iter().map(Expr::constant_value).collect::<Option<Vec<Value>>>()?;
    let text = |index: usize| constants.get(index)?.as_text().map(str::to_owned);
    let count = |index: usize| usize::try_from(constants.get(index)?.as_exact()?.0).ok();
    Some(match function {
        _ if constants.iter().any(Value::is_null) => return None,
        Function::Contains | Function::StartsWith | Function::EndsWith => {
            let part = text(0)?;
            test(move |text| {
                Some(match function {
                    Function::StartsWith => text.starts_with(&part),
                    Function::EndsWith => text.ends_with(&part),
                    _ => text.contains(&part),
                })
            })
        }
        Function::RegexpMatches | Function::RegexpFullMatch => {
            let whole = function == Function::RegexpFullMatch;
            let matcher = Matcher::new(&text(0)?, &text(1).unwrap_or_default(), whole).ok()?;
            test(move |text| matcher.is_match(text).ok())
        }
        Function::Trim if constants.is_empty() => piece(|text| text.trim_matches(' ')),
        Function::LeftTrim if constants.is_empty() => piece(|text| text.trim_start_matches(' ')),
        Function::RightTrim if constants.is_empty() => piece(|text| text.trim_end_matches(' ')),
        Function::Left => {
            let count = count(0)?;
            piece(move |text| text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end]))
        }
        Function::Right => {
            let last = count(0)?.checked_sub(1)?;
            piece(move |text| text.char_indices().nth_back(last).map_or(text, |(start, _)| &text[start..]))
        }
        Function::SplitPart => {
            let (separator, index) = (text(0).filter(|text| !text.is_empty())?, count(1)?.checked_sub(1)?);
            piece(move |text| text.split(&separator).nth(index).unwrap_or(""))
        }
        _ => return None,
    })
}

fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

fn test(holds: impl Fn(&str) -> Option<bool> + 'static) -> Kernel {
    Box::new(move |args: &[Vector]| {
        let texts = &args[0];
        let truths =
            try_each(texts.len(), texts.nulls(), |row| holds(as_text(texts.bytes(row))).map(i32::from));
        Some(texts.with_data(Data::from_truths(truths?)))
    })
}

fn piece(pick: impl Fn(&str) -> &str + 'static) -> Kernel {
    Box::new(move |args| map_entries(&args[0], |text, pieces| pieces.push(pick(as_text(text)).as_bytes())))
}
