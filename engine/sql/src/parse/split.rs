//! Finds the statements of a script without reading them, so that a broken one does not stop the next.

use planlab_plan::Span;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// From the first word of each statement up to its semicolon.
pub(super) fn statements(script: &str) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = None;
        while let Some(first) = script[at..].chars().next() {
            let (length, is_content) = piece(&script[at..], first);
            let begins = at;
            at += length;
            match (first, start) {
                (';', Some(start)) => return Some(Span { start, end: begins }),
                (_, None) if is_content => start = Some(begins),
                _ => {}
            }
        }
        start.map(|start| Span { start, end: script.len() })
    })
}

/// The length of the literal, comment or character that `rest` begins with, and whether it is part of a
/// statement. A plain quote that is never closed counts alone, and so hides no later statement.
fn piece(rest: &str, first: char) -> (usize, bool) {
    match first {
        '\'' | '"' | '`' => (rest[1..].find(first).map_or(1, |inside| inside + 2), true),
        'e' | 'E' if rest[1..].starts_with('\'') => (escaped_length(rest).unwrap_or(rest.len()), true),
        '$' => (dollar_quoted_length(rest).unwrap_or(1), true),
        // A whole word, whose last letter or dollar begins no text.
        _ if first.is_alphabetic() || first == '_' => {
            (rest.find(|next| !is_word_part(next) && next != '$').unwrap_or(rest.len()), true)
        }
        '-' if rest.starts_with("--") => (rest.find('\n').unwrap_or(rest.len()), false),
        '/' if rest.starts_with("/*") => comment_length(rest).map_or((rest.len(), true), |end| (end, false)),
        _ => (first.len_utf8(), !(first.is_whitespace() || first == ';' || first == BYTE_ORDER_MARK)),
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `E'…'`, where a backslash keeps the next character from ending it.
fn escaped_length(rest: &str) -> Option<usize> {
    let (bytes, mut at) = (rest.as_bytes(), 2);
    loop {
        at += match (bytes.get(at)?, bytes.get(at + 1)) {
            (b'\\', _) | (b'\'', Some(b'\'')) => 2,
            (b'\'', _) => return Some(at + 1),
            _ => 1,
        };
    }
}

/// `$$…$$` or `$tag$…$tag$`. One that is never closed runs to the end, or each `$` would start a long search.
fn dollar_quoted_length(rest: &str) -> Option<usize> {
    let tag_end = 1 + rest[1..].find(|next| !is_word_part(next))?;
    let quote = rest.get(..=tag_end).filter(|quote| quote.ends_with('$'))?;
    Some(rest[quote.len()..].find(quote).map_or(rest.len(), |inside| inside + 2 * quote.len()))
}

/// Comments nest. None if this one is never closed.
fn comment_length(rest: &str) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match rest.as_bytes().get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
