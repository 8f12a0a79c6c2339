//! Splitting text into records and fields.

use planlab_plan::{Error, Result};

use super::scanner::{Scanner, is_line_end, line_end_length};

/// A little more than a spreadsheet has.
const MOST_FIELDS: usize = 20_000;
/// Set in the start of a field whose text is in [`Records::unescaped`].
const UNESCAPED: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub separator: u8,
    pub quote: Option<u8>,
    /// Whether `\"` is a quote within quotes. `""` always is.
    pub has_backslashes: bool,
    pub comment: Option<u8>,
    /// Whether spaces around a field without quotes are left out.
    pub trims: bool,
    /// Whether `""` is empty text, and not NULL.
    pub has_empty_text: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    first_field: u32,
    pub length: u32,
    pub line: u64,
}

impl Record {
    pub fn emptied(self) -> Record {
        Record { length: 0, ..self }
    }
}

#[derive(Clone, Copy)]
struct Field {
    start: u32,
    end: u32,
}

/// Lines of one kind.
#[derive(Clone, Copy, Default)]
pub(super) struct Lines {
    pub count: u64,
    pub first: u64,
}

impl Lines {
    pub fn add(&mut self, line: u64) {
        self.first = if self.count == 0 { line } else { self.first };
        self.count += 1;
    }
}

/// The records of the text that was split last. A blank line is a record of one empty field.
#[derive(Default)]
pub(super) struct Records {
    pub list: Vec<Record>,
    fields: Vec<Field>,
    unescaped: Vec<u8>,
    /// Where the text that is not split yet begins.
    pub next_line: u64,
    pub quoted_fields: usize,
    /// With a field such as `"a" b`, which is kept as it is written.
    pub loose_quotes: Lines,
    pub comments: Lines,
    /// Of several lines that each have a row's separators, as when two stray quotes pair up.
    pub merged: Lines,
    /// Whether a record has several lines that are not like rows, so that quotes do enclose line ends.
    pub has_long_fields: bool,
}

/// What an opening quote turns out to begin.
enum Quoted {
    Field(Field),
    Loose,
    Unfinished,
}

impl Records {
    pub fn from_line(line: u64) -> Records {
        Records { next_line: line, ..Records::default() }
    }

    /// Takes the whole records that begin before `limit`, and says how many bytes they have. `is_all` tells
    /// whether the file ends with `text`. After an error, the records before it are there.
    pub fn split(&mut self, text: &[u8], limit: usize, is_all: bool, dialect: Dialect) -> Result<usize> {
        self.list.clear();
        self.fields.clear();
        self.unescaped.clear();
        let mut scanner = Scanner::new(text, is_all, dialect, self.next_line);
        let mut start = 0;
        while start < limit.min(text.len()) {
            let (first_field, line) = (self.fields.len(), self.next_line);
            let is_comment = Some(text[start]) == dialect.comment;
            let end = if is_comment { scanner.skip_line() } else { self.record(&mut scanner, start)? };
            let Some(next) = scanner.pass_line_end(end) else { break };
            let length = (self.fields.len() - first_field) as u32;
            match is_comment {
                true => self.comments.add(line),
                false => self.list.push(Record { first_field: first_field as u32, length, line }),
            }
            if scanner.line > line + 1 && !self.has_long_fields {
                self.note_lines(&text[start..end], line, length, dialect.separator);
            }
            (start, self.next_line) = (next, scanner.line);
        }
        Ok(start)
    }

    /// Looks at a record of `fields` fields that spans several lines.
    #[cold]
    fn note_lines(&mut self, record: &[u8], line: u64, fields: u32, separator: u8) {
        let mut lines = record.split(|byte| is_line_end(*byte)).filter(|text| !text.is_empty());
        if lines.clone().nth(1).is_none() {
            return;
        }
        let is_row = |text: &[u8]| memchr::memchr_iter(separator, text).count() + 1 == fields as usize;
        match fields > 1 && lines.all(is_row) {
            true => self.merged.add(line),
            false => self.has_long_fields = true,
        }
    }

    /// None for a field that is empty or absent. `text` is what was split.
    #[inline]
    pub fn field<'a>(&'a self, text: &'a [u8], record: Record, column: usize) -> Option<&'a [u8]> {
        if column >= record.length as usize {
            return None;
        }
        let Field { start, end } = self.fields[record.first_field as usize + column];
        match start & UNESCAPED {
            _ if start == end => None,
            0 => Some(&text[start as usize..end as usize]),
            _ => Some(&self.unescaped[(start ^ UNESCAPED) as usize..end as usize]),
        }
    }

    /// Adds the fields of one record, and says where they end.
    #[inline]
    fn record(&mut self, scanner: &mut Scanner, mut start: usize) -> Result<usize> {
        let (text, dialect) = (scanner.text, scanner.dialect);
        let most = self.fields.len() + MOST_FIELDS;
        let mut quoted = None;
        loop {
            let at = scanner.next_mark();
            let byte = text.get(at).copied().unwrap_or(b'\n');
            if byte == dialect.separator || is_line_end(byte) {
                self.fields.push(quoted.take().unwrap_or_else(|| bare_field(text, start, at, dialect.trims)));
                if byte != dialect.separator {
                    return Ok(at);
                }
                if self.fields.len() == most {
                    return Err(Error::data(format!(
                        "line {} has over {MOST_FIELDS} fields",
                        self.next_line
                    )));
                }
                start = at + 1;
            } else if Some(byte) == dialect.quote && text[start..at].iter().rev().all(|byte| *byte == b' ') {
                match self.quoted(scanner, at)? {
                    Quoted::Field(field) => quoted = Some(field),
                    Quoted::Loose => self.loose_quotes.add(scanner.line),
                    Quoted::Unfinished => return Ok(text.len()),
                }
            }
        }
    }

    /// Goes on to the quote that closes the one at `open`.
    fn quoted(&mut self, scanner: &mut Scanner, open: usize) -> Result<Quoted> {
        let (text, dialect, line) = (scanner.text, scanner.dialect, scanner.line);
        let quote = text[open];
        let (mut has_escapes, mut has_breaks) = (false, false);
        let close = loop {
            let at = scanner.next_mark();
            match text.get(at) {
                None if scanner.is_all => return Err(unclosed(line, "is never closed", false)),
                None => return Ok(Quoted::Unfinished),
                Some(_) if is_escape(&text[at..], quote, dialect) => {
                    has_escapes = true;
                    scanner.next_mark();
                }
                Some(&byte) if byte == quote => break at,
                Some(&byte) => {
                    has_breaks |= byte != b'\\';
                    scanner.line += u64::from(is_line_end(byte) && line_end_length(&text[at..]) == 1);
                }
            }
        };
        let next = text[close + 1..].iter().find(|byte| **byte != b' ' || dialect.separator == b' ');
        if next.is_some_and(|&byte| byte != dialect.separator && !is_line_end(byte)) {
            let follows_backslash = text[close - 1] == b'\\';
            return match has_breaks || follows_backslash {
                true => Err(unclosed(line, "is not closed where its field ends", follows_backslash)),
                false => Ok(Quoted::Loose),
            };
        }
        self.quoted_fields += 1;
        Ok(Quoted::Field(match has_escapes || (close == open + 1 && dialect.has_empty_text) {
            true => self.unescape(&text[open + 1..close], quote, dialect),
            false => Field { start: open as u32 + 1, end: close as u32 },
        }))
    }

    fn unescape(&mut self, mut content: &[u8], quote: u8, dialect: Dialect) -> Field {
        let start = self.unescaped.len() as u32 | UNESCAPED;
        while let Some(at) = memchr::memchr2(quote, b'\\', content) {
            let kept = at + usize::from(is_escape(&content[at..], quote, dialect));
            self.unescaped.extend(&content[..at]);
            self.unescaped.push(content[kept]);
            content = &content[kept + 1..];
        }
        self.unescaped.extend(content);
        Field { start, end: self.unescaped.len() as u32 }
    }
}

#[inline]
fn bare_field(text: &[u8], mut start: usize, mut end: usize, trims: bool) -> Field {
    if trims {
        start = end - text[start..end].trim_ascii_start().len();
        end = start + text[start..end].trim_ascii_end().len();
    }
    Field { start: start as u32, end: end as u32 }
}

/// Whether `text`, within quotes, begins with two bytes that stand for the second.
#[inline]
fn is_escape(text: &[u8], quote: u8, dialect: Dialect) -> bool {
    match *text {
        [b'\\', next, ..] => dialect.has_backslashes && (next == quote || next == b'\\'),
        [first, next, ..] => first == quote && next == quote,
        _ => false,
    }
}

fn unclosed(line: u64, fault: &str, follows_backslash: bool) -> Error {
    let advice = match follows_backslash {
        true => "if \\\" stands for a quote, set the option escape to backslash",
        false => "close it, or set the option quote to none",
    };
    Error::data(format!("line {line} has a quote that {fault}; {advice}"))
}
