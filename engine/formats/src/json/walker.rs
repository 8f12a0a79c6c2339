//! Going through a JSON file value by value, so that only the current value is in memory.

use planlab_plan::{Error, Result, json};

use super::Part;
use super::scan::{Scanner, Stop, WANTED_COLON, WANTED_NAME, closer_of, comma_or_end};
use crate::choices::remark;
use crate::stream::megabytes;
use crate::task::Outlet;
use crate::text::{ENCODING, TextStream};

const BLOCK_BYTES: usize = 256 << 10;
const MOST_VALUE_BYTES: usize = 64 << 20;
/// What stands between the values of a JSON text sequence.
const RECORD_SEPARATOR: u8 = 0x1E;

pub(super) struct Walker {
    text: TextStream,
    outlet: Outlet,
    /// The position of the file among the parts, and their number.
    part: (usize, usize),
    buffer: Vec<u8>,
    /// Where the last value that was taken begins, and where the unread bytes do.
    taken: usize,
    at: usize,
    has_ended: bool,
    /// The line ends that have left the buffer.
    lines: u64,
    open: Vec<Open>,
    /// Whether the last value at the top was an array or an object, which a comma may follow.
    takes_comma: bool,
    path: String,
}

/// An array or an object that was entered.
struct Open {
    closer: u8,
    has_values: bool,
    path_length: usize,
}

impl Walker {
    pub fn open(part: &Part<'_>) -> Result<Walker> {
        Ok(Walker {
            text: TextStream::open(&part.request.files[part.position], part.request)?,
            outlet: part.outlet.clone(),
            part: (part.position, part.request.files.len()),
            buffer: Vec::new(),
            taken: 0,
            at: 0,
            has_ended: false,
            lines: 0,
            open: Vec::new(),
            takes_comma: false,
            path: String::new(),
        })
    }

    /// Moves to the next value and gives its first byte. It must then be entered or taken.
    pub async fn next(&mut self) -> Result<Option<u8>> {
        while let Some(&Open { closer, has_values, path_length }) = self.open.last() {
            let in_object = closer == b'}';
            if has_values && self.mark_inside().await? != closer {
                self.expect(b',', comma_or_end(in_object)).await?;
                self.at += 1;
            }
            if self.mark_inside().await? == closer {
                self.at += 1;
                self.open.pop();
                continue;
            }
            self.open.iter_mut().rev().take(1).for_each(|open| open.has_values = true);
            self.path.truncate(path_length);
            if in_object {
                self.expect(b'"', WANTED_NAME).await?;
                let step = format!(".{}", json::unquoted(self.take().await?));
                self.path.push_str(&step);
                self.expect(b':', WANTED_COLON).await?;
                self.at += 1;
            } else {
                self.path.push_str("[*]");
            }
            return self.mark_inside().await.map(Some);
        }
        self.path.replace_range(.., "$");
        loop {
            match self.mark().await? {
                Some(RECORD_SEPARATOR) => self.at += 1,
                Some(b',') if std::mem::take(&mut self.takes_comma) => self.at += 1,
                first => {
                    self.takes_comma = matches!(first, Some(b'[' | b'{'));
                    return Ok(first);
                }
            }
        }
    }

    /// Goes into the array or the object that is next.
    pub fn enter(&mut self) {
        let closer = closer_of(self.buffer[self.at]);
        self.open.push(Open { closer, has_values: false, path_length: self.path.len() });
        self.at += 1;
    }

    /// The text of the value that is next.
    pub async fn take(&mut self) -> Result<&str> {
        loop {
            let mut scanner = Scanner::new(&self.buffer[self.at..]);
            match scanner.value() {
                Ok(length) => {
                    for digits in scanner.lone_surrogates {
                        self.buffer[self.at + digits..][..4].copy_from_slice(b"FFFD");
                        self.outlet.remark(remark("Escapes for half of a character are read as \u{FFFD}."));
                    }
                    (self.taken, self.at) = (self.at, self.at + length);
                    let text = simdutf8::basic::from_utf8(&self.buffer[self.taken..self.at]);
                    return text.map_err(|_| Error::data(format!("line {} is not UTF-8", self.line())));
                }
                Err(Stop::Unexpected { at, wanted }) => return Err(self.unexpected(self.at + at, wanted)),
                Err(Stop::TooDeep) => return Err(self.refuse_value("is nested too deeply")),
                Err(Stop::Short) if self.has_ended => return Err(self.refuse_value("is cut off")),
                Err(Stop::Short) => self.read_on_in_value().await?,
            }
        }
    }

    /// Of the value that is next, as in `$.data[*]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path of the array or the object that the value is in, and the rest of its own.
    pub fn split_path(&self) -> (&str, &str) {
        self.path.split_at(self.open.last().map_or(0, |open| open.path_length))
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_in_array(&self) -> bool {
        self.open.last().is_some_and(|open| open.closer == b']')
    }

    /// Where the last value that was taken begins.
    pub fn line(&self) -> u64 {
        self.line_at(self.taken)
    }

    /// Reports the encoding, as far as the bytes that were read show it.
    pub fn report_encoding(&self) {
        self.outlet.choose(ENCODING.choice(self.text.encoding()));
        self.text.remark().into_iter().for_each(|remark| self.outlet.remark(remark));
    }

    /// Doubles what there is of the value, so that scanning it again and again costs little in all.
    async fn read_on_in_value(&mut self) -> Result<()> {
        let known = self.buffer.len() - self.at;
        if known >= MOST_VALUE_BYTES {
            let most = megabytes(MOST_VALUE_BYTES as u64);
            return Err(self.refuse_value(&format!("is too large for one row, which can have {most}")));
        }
        while !self.has_ended && self.buffer.len() - self.at < MOST_VALUE_BYTES.min(2 * known) {
            self.read_block().await?;
        }
        Ok(())
    }

    async fn read_block(&mut self) -> Result<()> {
        self.lines = self.line_at(self.at) - 1;
        self.buffer.drain(..self.at);
        (self.taken, self.at) = (0, 0);
        self.has_ended = self.text.append(&mut self.buffer, BLOCK_BYTES)? == 0;
        if self.has_ended {
            // It shows the scanner where a last number ends.
            self.buffer.push(b' ');
        }
        self.outlet.pause((self.part.0 as f64 + self.text.fraction()) / self.part.1 as f64).await;
        Ok(())
    }

    /// The next byte that is not a space, which is left unread.
    async fn mark(&mut self) -> Result<Option<u8>> {
        loop {
            self.at = self.buffer.len() - self.buffer[self.at..].trim_ascii_start().len();
            if self.at < self.buffer.len() || self.has_ended {
                return Ok(self.buffer.get(self.at).copied());
            }
            self.read_block().await?;
        }
    }

    async fn mark_inside(&mut self) -> Result<u8> {
        self.mark().await?.ok_or_else(|| {
            let open = if self.is_in_array() { "an array" } else { "an object" };
            Error::data(format!("it is cut off at line {}, inside {open}", self.line_at(self.at)))
        })
    }

    async fn expect(&mut self, mark: u8, wanted: &str) -> Result<()> {
        if self.mark_inside().await? == mark { Ok(()) } else { Err(self.unexpected(self.at, wanted)) }
    }

    fn line_at(&self, at: usize) -> u64 {
        self.lines + memchr::memchr_iter(b'\n', &self.buffer[..at]).count() as u64 + 1
    }

    fn refuse_value(&self, fault: &str) -> Error {
        Error::data(format!("the value that begins on line {} {fault}", self.line_at(self.at)))
    }

    fn unexpected(&self, at: usize, wanted: &str) -> Error {
        if self.has_ended && at + 1 == self.buffer.len() {
            return self.refuse_value("is cut off");
        }
        let rest = String::from_utf8_lossy(&self.buffer[at..self.buffer.len().min(at + 80)]);
        let shown: String = rest.chars().take_while(|next| !next.is_control()).take(20).collect();
        let found = match self.buffer[at] {
            b'\r' | b'\n' => "its end".to_owned(),
            _ if shown.is_empty() => "a control character".to_owned(),
            _ => format!("`{}`", shown.trim_end()),
        };
        Error::data(format!(
            "line {} is not valid JSON: expected {wanted}, but found {found}",
            self.line_at(at)
        ))
    }
}
