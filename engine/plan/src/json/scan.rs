//! Finds the parts of valid JSON without building a tree. Other text gives some parts, and no panic.

use std::borrow::Cow;

/// The text of each item of an array. Anything else has none.
pub fn items(text: &str) -> impl Iterator<Item = &str> + Clone {
    Parts::inside(text, '[')
}

/// The name, with its quotes, and the text of each member of an object. Anything else has none.
pub fn members(text: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    let mut parts = Parts::inside(text, '{');
    std::iter::from_fn(move || Some((parts.next()?, parts.next()?)))
}

/// What a string stands for. Any other value stands for its text.
pub fn unquoted(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str(text).map_or(inner.into(), Cow::Owned),
        inner => inner.unwrap_or(text).into(),
    }
}

/// Appends JSON without the spaces between its parts.
pub(crate) fn write_compact(out: &mut String, mut text: &str) {
    while let Some(at) = text.find(|c: char| c == '"' || c.is_ascii_whitespace()) {
        let end = if text.as_bytes()[at] == b'"' { string_end(text.as_bytes(), at) } else { at };
        out.push_str(&text[..end]);
        text = text[end..].trim_ascii_start();
    }
    out.push_str(text);
}

/// The text from the next part of an array or an object on.
#[derive(Clone)]
struct Parts<'a>(&'a str);

impl<'a> Parts<'a> {
    fn inside(text: &'a str, opening: char) -> Parts<'a> {
        Parts(text.trim_ascii_start().strip_prefix(opening).unwrap_or(""))
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (part, rest) = self.0.split_at(part_end(self.0.as_bytes()));
        self.0 = rest.strip_prefix([',', ':']).unwrap_or("");
        Some(part.trim_ascii()).filter(|part| !part.is_empty())
    }
}

/// Where the comma, colon or bracket is that ends the first value.
fn part_end(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = string_end(bytes, at) - 1,
            b'[' | b'{' => depth += 1,
            b',' | b':' | b']' | b'}' if depth == 0 => break,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

/// The position after the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#" { "a\"" : [1, {"b": "],é\\"}, [] ] , "c":null } "#;

    #[test]
    fn parts_end_outside_strings_and_brackets() {
        let found: Vec<_> = members(TEXT).collect();
        assert_eq!((unquoted(found[0].0).as_ref(), found[1]), ("a\"", ("\"c\"", "null")));
        assert_eq!(items(found[0].1).collect::<Vec<_>>(), ["1", r#"{"b": "],é\\"}"#, "[]"]);
        assert_eq!(items("[ ]").chain(items(TEXT)).count(), 0);
    }

    #[test]
    fn text_that_is_cut_off_has_no_more_parts_than_the_whole() {
        for (end, _) in TEXT.char_indices() {
            let mut compact = String::new();
            write_compact(&mut compact, &TEXT[..end]);
            assert!(members(&TEXT[..end]).count() <= 2 && compact.len() <= end);
        }
    }
}
