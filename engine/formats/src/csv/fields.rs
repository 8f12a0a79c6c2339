//! Splitting a file into fields. The tokenizer accepts anything, so the checks for clean text are here.

use std::sync::Arc;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use planlab_storage::{ByteSource, read_up_to};

const BLOCK_BYTES: usize = 256 << 10;
const MOST_FIELD_BYTES: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const SEPARATORS: [u8; 4] = *b",\t;|";

pub(super) enum Next {
    /// Its content is in [`Fields::text`]. `blank_lines` came just before `line`, where it begins.
    Field {
        quoted: bool,
        ends_row: bool,
        blank_lines: u64,
        line: u64,
    },
    NeedsBytes,
    End,
}

pub(super) struct Fields {
    source: Arc<dyn ByteSource>,
    /// How much of the source has been fetched.
    fetched: u64,
    tokenizer: Reader,
    /// The bytes as written, from the start of the current field or earlier.
    raw: Vec<u8>,
    field_start: usize,
    position: usize,
    /// The field without its quoting: `filled` bytes so far, and `length` when it is complete.
    content: Vec<u8>,
    filled: usize,
    length: usize,
    line: u64,
    /// Whether the last field ended with a carriage return, which a line feed may belong to.
    after_return: bool,
}

impl Fields {
    pub fn open(source: Arc<dyn ByteSource>) -> Result<Fields, String> {
        let head = read_up_to(&*source, 0, 64 << 10).map_err(|error| error.to_string())?;
        let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head);
        if let Some(kind) = foreign_kind(text) {
            return Err(format!("it is {kind}, and only Parquet and UTF-8 CSV files can be read"));
        }
        Ok(Fields {
            fetched: (head.len() - text.len()) as u64,
            tokenizer: ReaderBuilder::new().delimiter(separator(text)).build(),
            source,
            raw: Vec::new(),
            field_start: 0,
            position: 0,
            content: Vec::new(),
            filled: 0,
            length: 0,
            line: 1,
            after_return: false,
        })
    }

    pub fn fraction(&self) -> f64 {
        self.fetched as f64 / self.source.size() as f64
    }

    pub fn refill(&mut self) -> Result<(), String> {
        self.raw.drain(..self.field_start);
        self.position -= std::mem::take(&mut self.field_start);
        if self.raw.len() > MOST_FIELD_BYTES {
            return Err(format!(
                "line {} has a field of over 64 MB, or a quote that is never closed",
                self.line
            ));
        }
        let block =
            read_up_to(&*self.source, self.fetched, BLOCK_BYTES).map_err(|error| error.to_string())?;
        self.fetched += block.len() as u64;
        self.raw.extend(block);
        self.content.resize(self.raw.len() + 1, 0);
        Ok(())
    }

    pub fn next(&mut self) -> Result<Next, String> {
        loop {
            let input = &self.raw[self.position..];
            if input.is_empty() && self.fetched < self.source.size() {
                return Ok(Next::NeedsBytes);
            }
            let (outcome, read, written) = self.tokenizer.read_field(input, &mut self.content[self.filled..]);
            self.position += read;
            self.filled += written;
            match outcome {
                ReadFieldResult::Field { record_end } => return self.end_field(record_end, read > 0),
                ReadFieldResult::End => return Ok(Next::End),
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            }
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.content[..self.length]
    }

    /// `delimited` is false if the end of the file ended the field.
    fn end_field(&mut self, ends_row: bool, delimited: bool) -> Result<Next, String> {
        self.length = std::mem::take(&mut self.filled);
        let start = std::mem::replace(&mut self.field_start, self.position);
        let spelled = &self.raw[start..self.position - usize::from(delimited)];
        let (breaks, spelled) = spelled.split_at(spelled.iter().take_while(|byte| is_break(byte)).count());
        let blank_lines =
            count_lines(breaks) - u64::from(self.after_return && breaks.first() == Some(&b'\n'));
        let line = self.line + blank_lines;
        let quoted = spelled.first() == Some(&b'"');
        let text = self.text();
        if quoted && !is_quoting_of(spelled, text) {
            return Err(format!("line {line} has a quote that is not closed where its field ends"));
        }
        if !text.iter().all(|byte| matches!(byte, 1..128))
            && (text.contains(&0) || str::from_utf8(text).is_err())
        {
            return Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"));
        }
        self.line = line + u64::from(ends_row) + if quoted { count_lines(text) } else { 0 };
        self.after_return = delimited && self.raw[self.position - 1] == b'\r';
        Ok(Next::Field { quoted, ends_row, blank_lines, line })
    }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn count_lines(bytes: &[u8]) -> u64 {
    let ends_line =
        |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..bytes.len()).filter(ends_line).count() as u64
}

/// Whether `spelled` is `text` in quotes, with each of its own quotes doubled.
fn is_quoting_of(spelled: &[u8], text: &[u8]) -> bool {
    let quotes = text.iter().filter(|byte| **byte == b'"').count();
    spelled.ends_with(b"\"") && spelled.len() == text.len() + quotes + 2
}

/// The separator that the header has most of, outside quotes. A comma wins a tie.
fn separator(head: &[u8]) -> u8 {
    let mut in_quotes = false;
    let outside_quotes = head.iter().skip_while(|byte| is_break(byte)).filter(|byte| {
        in_quotes ^= **byte == b'"';
        !in_quotes
    });
    let header: Vec<u8> = outside_quotes.take_while(|byte| !is_break(byte)).copied().collect();
    let count = |separator: &u8| header.iter().filter(|byte| *byte == separator).count();
    SEPARATORS.into_iter().rev().max_by_key(count).unwrap_or(b',')
}

/// What a file is, if its first bytes show that it is not CSV.
fn foreign_kind(head: &[u8]) -> Option<&'static str> {
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 14..=25);
    let first_marks: Vec<u8> =
        head.iter().filter(|byte| !byte.is_ascii_whitespace()).take(2).copied().collect();
    Some(match (head, &first_marks[..]) {
        ([0xFF, 0xFE, ..] | [0xFE, 0xFF, ..], _) => "UTF-16 text",
        ([0x1F, 0x8B, ..], _) => "compressed with gzip",
        ([b'P', b'K', 3, 4, ..], _) => "a zip archive or an Excel workbook",
        ([b'%', b'P', b'D', b'F', b'-', ..], _) => "a PDF document",
        _ if head.contains(&0) || head.iter().filter(|byte| is_control(byte)).count() > head.len() / 50 => {
            "binary data"
        }
        (_, b"{\"" | b"[{" | b"[[" | b"[\"") => "JSON",
        (_, b"<!" | b"<?" | b"<h") => "HTML or XML",
        _ => return None,
    })
}
