//! The difference between two lines, token by token.

use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Kept,
    Added,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub edit: Edit,
}

impl Span {
    pub fn kept(text: &str) -> Vec<Span> {
        vec![Span { text: text.to_owned(), edit: Edit::Kept }]
    }

    /// Appends text, joining it to the last span if that is of its kind.
    pub fn push(spans: &mut Vec<Span>, text: &str, edit: Edit) {
        match spans.last_mut() {
            Some(last) if last.edit == edit => last.text.push_str(text),
            _ if text.is_empty() => {}
            _ => spans.push(Span { text: text.to_owned(), edit }),
        }
    }
}

/// Beyond this many tokens the search takes too long, and the lines count as wholly different.
const MOST_TOKENS: usize = 4000;

/// Both lines in one: leaving out what was added gives `old`, and leaving out what was removed gives `new`.
pub fn diff_words(old: &str, new: &str) -> Vec<Span> {
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let mut spans = Vec::new();
    let (mut removed, mut added) = (String::new(), String::new());
    let mut flush = |removed: &str, added: &str, kept: &str| {
        Span::push(&mut spans, removed, Edit::Removed);
        Span::push(&mut spans, added, Edit::Added);
        Span::push(&mut spans, kept, Edit::Kept);
    };
    if old != new && old_tokens.len() + new_tokens.len() > MOST_TOKENS {
        flush(old, new, "");
        return spans;
    }
    for operation in capture_diff_slices(Algorithm::Myers, &old_tokens, &new_tokens) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old_text, new_text) = (old_tokens[old_range].concat(), new_tokens[new_range].concat());
        // A lone space in common would only chop one change into pieces.
        let bridges = old_text == " " && !removed.is_empty() && !added.is_empty();
        if tag == DiffTag::Equal && !bridges {
            flush(&std::mem::take(&mut removed), &std::mem::take(&mut added), &new_text);
        } else {
            removed += &old_text;
            added += &new_text;
        }
    }
    flush(&removed, &added, "");
    spans
}

/// From this likeness on, a line counts as an edit of another.
pub const ALIKE: f64 = 0.5;
/// A line is compared with no more others than this, so that a huge plan cannot stall the page.
pub const CANDIDATES: usize = 8;

/// From 0 to 1: how many of the shorter line's words the other has too.
pub fn likeness(old: &str, new: &str) -> f64 {
    let words = |line| {
        let words = tokens(line).into_iter().filter(|token| token.starts_with(is_word));
        words.collect::<std::collections::HashSet<_>>()
    };
    let (old, new) = (words(old), words(new));
    old.intersection(&new).count() as f64 / old.len().min(new.len()).max(1) as f64
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '\'')
}

/// Whole names such as `e.sal`, and every other character alone.
fn tokens(mut line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = line.chars().next() {
        let word = line.find(|character| !is_word(character)).unwrap_or(line.len());
        let (token, rest) = line.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        line = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(old: &str, new: &str) -> String {
        let show = |span: Span| match span.edit {
            Edit::Kept => span.text,
            Edit::Added => format!("[+{}]", span.text),
            Edit::Removed => format!("[-{}]", span.text),
        };
        diff_words(old, new).into_iter().map(show).collect()
    }

    #[test]
    fn only_the_changed_token_is_marked() {
        assert_eq!(shown("Left join", "Semi join"), "[-Left][+Semi] join");
        assert_eq!(shown("e.sal > é", "e.sal > 2"), "e.sal > [-é][+2]");
    }

    #[test]
    fn neighbouring_changes_are_one() {
        assert_eq!(shown("a b = x", "c d = x"), "[-a b][+c d] = x");
    }

    #[test]
    fn huge_lines_are_replaced_whole() {
        let (old, new) = ("1, ".repeat(MOST_TOKENS), "2, ".repeat(MOST_TOKENS));
        assert_eq!(shown(&old, &new), format!("[-{old}][+{new}]"));
    }
}
