//! Paths into JSON: `$.a[0]`, the pointer `/a/0`, or the name of one member.

use super::{items, members, unquoted};
use crate::{Error, Result};

/// The first member of an object that has this name.
pub(crate) fn member<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    members(text).find(|(own, _)| unquoted(own) == name).map(|(_, value)| value)
}

/// An item of an array: 0 is the first, and -1 the last.
pub(crate) fn at_index(text: &str, index: i128) -> Option<&str> {
    let from_start = if index < 0 { items(text).count() as i128 + index } else { index };
    items(text).nth(from_start.try_into().ok()?)
}

/// It fails on a path that is not valid, whatever the text.
pub(crate) fn at_path<'a>(text: &'a str, path: &str) -> Result<Option<&'a str>> {
    if let Some(pointer) = path.strip_prefix('/') {
        return Ok(pointer.split('/').try_fold(text, |text, step| match step.parse::<u32>() {
            Ok(index) if text.trim_ascii_start().starts_with('[') => at_index(text, index.into()),
            _ => member(text, &step.replace("~1", "/").replace("~0", "~")),
        }));
    }
    let Some(mut rest) = path.strip_prefix('$') else { return Ok(member(text, path)) };
    let mut found = Some(text.trim_ascii());
    while !rest.is_empty() {
        (found, rest) = step(found.unwrap_or_default(), rest).ok_or_else(|| {
            let forms = "its steps are .name, .\"name\", [0] and [#-1], without wildcards";
            Error::runtime(format!("'{path}' is not a valid JSON path; {forms}"))
        })?;
    }
    Ok(found)
}

/// What the first of `steps` finds, and the steps after it.
fn step<'a, 'p>(text: &'a str, steps: &'p str) -> Option<(Option<&'a str>, &'p str)> {
    if let Some(rest) = steps.strip_prefix('[') {
        let (index, rest) = rest.split_once(']')?;
        let index = index.strip_prefix('#').filter(|back| back.starts_with('-')).unwrap_or(index);
        return Some((at_index(text, index.parse::<i64>().ok()?.into()), rest));
    }
    let rest = steps.strip_prefix('.')?;
    let (name, rest) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => Some(rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())))
            .filter(|(name, _)| !matches!(*name, "" | "*" | "**"))?,
    };
    Some((member(text, name), rest))
}
