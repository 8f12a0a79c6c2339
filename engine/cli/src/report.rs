//! Errors as people and programs read them.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use planlab_session::{Error, Result, failure_kind};

/// How much of a long line is shown on each side of the fault.
const CONTEXT_CHARACTERS: usize = 60;

/// [`guarded`] reports panics, in the format that was asked for.
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Turns a panic, which is always a fault of ours or of a library's, into an error of that one statement.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format!("internal error: {}", text.unwrap_or("unknown cause"))))
    })
}

/// Control characters are escaped, so that a file's text can neither break a table nor steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Where in a script an error is.
struct Place<'a> {
    line: usize,
    /// The faulty words, and the rest of their first line.
    before: &'a str,
    words: &'a str,
    after: &'a str,
}

impl<'a> Place<'a> {
    fn of(error: &Error, script: &'a str) -> Option<Place<'a>> {
        let span = error.span?;
        let (head, tail) = script.split_at_checked(span.start)?;
        let rest = tail.lines().next().unwrap_or("");
        let (words, after) = rest.split_at_checked((span.end - span.start).min(rest.len()))?;
        Some(Place { line: head.matches('\n').count() + 1, before: head.rsplit('\n').next()?, words, after })
    }

    fn column(&self) -> usize {
        self.before.chars().count() + 1
    }

    /// The line, and carets under the words.
    fn excerpt(&self) -> String {
        let clip = |text: &str, skipped: usize| -> String {
            text.replace('\t', " ").chars().skip(skipped).take(CONTEXT_CHARACTERS).collect()
        };
        let before = clip(self.before, (self.column() - 1).saturating_sub(CONTEXT_CHARACTERS));
        let words = clip(self.words, 0);
        let after = if words.len() == self.words.len() { clip(self.after, 0) } else { "…".to_owned() };
        let carets = "^".repeat(words.chars().count().max(1));
        format!("  {before}{words}{after}\n  {}{carets}", " ".repeat(before.chars().count()))
    }
}

fn placed_message(error: &Error, script: &str) -> String {
    match Place::of(error, script) {
        Some(place) => format!("line {}, column {}: {}", place.line, place.column(), error.message),
        None => error.message.clone(),
    }
}

/// Writes the error to standard error, and with `as_json` as a line of the output too.
pub fn report(error: &Error, script: &str, as_json: bool, out: &mut dyn Write) -> io::Result<()> {
    let message = placed_message(error, script);
    if as_json {
        writeln!(
            out,
            "{}",
            serde_json::json!({"error": {"kind": failure_kind(error.kind), "message": message}})
        )?;
    }
    out.flush()?;
    eprintln!("error: {message}");
    if let Some(place) = Place::of(error, script).filter(|_| !as_json) {
        eprintln!("{}", place.excerpt());
    }
    Ok(())
}
