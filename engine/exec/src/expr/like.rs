//! LIKE and ILIKE.

use memchr::memmem::Finder;
use planlab_plan::Expr;
use planlab_storage::{Data, Vector};

use super::text::{after_characters, starts_character};
use super::{Kernel, either_null};

/// The parts between the `%` signs. The first is tied to the start of the text, and the last to its end.
struct Pattern(Vec<Part>);

/// Runs of plain text, with a `_` between each two.
struct Part {
    runs: Vec<Vec<u8>>,
    characters: usize,
    /// Finds the first run.
    finder: Finder<'static>,
}

pub(super) fn kernel(args: &[Expr], ignore_case: bool) -> Option<Kernel> {
    let text_of = |arg: &Expr| arg.constant_value()?.as_text().map(str::to_owned);
    if args.len() == 2 && !ignore_case && !args[1].is_constant() {
        return Some(Box::new(|args| {
            let truths =
                (0..args[0].len()).map(|row| matches_unparsed(args[0].bytes(row), args[1].bytes(row)).into());
            Some(Vector::new(Data::from_truths(truths.collect()), either_null(&args[0], &args[1])))
        }));
    }
    let escape = args.get(2).map_or(Some(String::new()), text_of)?;
    let pattern = Pattern::parse(&text_of(&args[1])?, &escape, ignore_case)?;
    Some(Box::new(move |args| {
        let Data::Text(codes, pool) = args[0].data() else { return None };
        let mut folded = Vec::new();
        let truths = codes.iter().map(|&code| match ignore_case {
            true => pattern.matches(fold_text(pool.get(code), &mut folded)),
            false => pattern.matches(pool.get(code)),
        });
        Some(args[0].with_data(Data::from_truths(truths.map(i32::from).collect())))
    }))
}

/// For a pattern that changes from row to row, and so is not worth parsing.
fn matches_unparsed(mut text: &[u8], mut pattern: &[u8]) -> bool {
    // Only the latest % is ever tried again: the text from which it was, and the pattern after it.
    let mut latest_run = None;
    let after_one = |text: &[u8]| after_characters(text, 1).unwrap_or(text.len());
    while let Some(byte) = text.first() {
        (text, pattern) = match (pattern.split_first(), &mut latest_run) {
            (Some((b'%', rest)), latest) => *latest.insert((text, rest)),
            (Some((b'_', rest)), _) => (&text[after_one(text)..], rest),
            (Some((wanted, rest)), _) if wanted == byte => (&text[1..], rest),
            (_, Some(run)) => {
                run.0 = &run.0[after_one(run.0)..];
                *run
            }
            (_, None) => return false,
        };
    }
    pattern.iter().all(|byte| *byte == b'%')
}

fn fold(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn fold_text<'a>(text: &[u8], folded: &'a mut Vec<u8>) -> &'a [u8] {
    folded.clear();
    match text.is_ascii() {
        true => folded.extend(text.iter().map(u8::to_ascii_lowercase)),
        false => folded.extend(String::from_utf8_lossy(text).chars().map(fold).collect::<String>().bytes()),
    }
    folded
}

impl Pattern {
    /// None for a pattern or an escape that is an error.
    fn parse(pattern: &str, escape: &str, ignore_case: bool) -> Option<Pattern> {
        if escape.chars().count() > 1 {
            return None;
        }
        let mut parts = vec![vec![String::new()]];
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            let escaped = escape.starts_with(character);
            match if escaped { characters.next()? } else { character } {
                '%' if !escaped => parts.push(vec![String::new()]),
                '_' if !escaped => parts.last_mut()?.push(String::new()),
                plain => parts.last_mut()?.last_mut()?.push(if ignore_case { fold(plain) } else { plain }),
            }
        }
        Some(Pattern(parts.into_iter().map(Part::new).collect()))
    }

    fn matches(&self, text: &[u8]) -> bool {
        match self.0.as_slice() {
            [first, middle @ .., last] => {
                let rest = first.strip_from(text);
                let rest =
                    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| part.skip_past(rest)));
                rest.is_some_and(|rest| last.ends(rest))
            }
            whole => whole[0].strip_from(text).is_some_and(<[u8]>::is_empty),
        }
    }
}

impl Part {
    fn new(runs: Vec<String>) -> Part {
        let characters = runs.iter().map(|run| run.chars().count() + 1).sum::<usize>() - 1;
        let finder = Finder::new(&runs[0]).into_owned();
        Part { runs: runs.into_iter().map(String::into_bytes).collect(), characters, finder }
    }

    /// What follows the part, if the text begins with it.
    #[inline]
    fn strip_from<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        if self.characters == 0 {
            return Some(text);
        }
        self.strip_later_runs(text.strip_prefix(self.runs[0].as_slice())?)
    }

    #[inline]
    fn strip_later_runs<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        self.runs[1..]
            .iter()
            .try_fold(text, |rest, run| rest[after_characters(rest, 1)?..].strip_prefix(run.as_slice()))
    }

    /// What follows the first place where the part is.
    #[inline]
    fn skip_past<'a>(&self, mut text: &'a [u8]) -> Option<&'a [u8]> {
        loop {
            text = &text[self.finder.find(text)?..];
            if let Some(rest) = self.strip_later_runs(&text[self.runs[0].len()..]) {
                return Some(rest);
            }
            text = &text[after_characters(text, 1)?..];
        }
    }

    fn ends(&self, text: &[u8]) -> bool {
        if let [only] = self.runs.as_slice() {
            return text.ends_with(only);
        }
        let mut starts = (0..text.len()).rev().filter(|&at| starts_character(text[at]));
        starts.nth(self.characters - 1).is_some_and(|start| self.strip_from(&text[start..]).is_some())
    }
}
