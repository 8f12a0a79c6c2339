//! One file of a table, read as batches of the rows that belong to the table.

use planlab_plan::{Error, Result};
use planlab_protocol::Remark;
use planlab_storage::{DataFile, ReadRequest};

use super::layout::skipped;
use super::records::{Record, Records};
use super::sample::{Head, Sample};
use super::settings::{Given, Layout};
use super::sieve::Sieve;
use crate::text::TextStream;

const READ_BYTES: usize = 1 << 20;
/// Small enough to stay in the processor's cache while each column goes through it.
const BATCH_BYTES: usize = 128 << 10;
/// The last batch has at least this much, so that a footer is within it.
const TAIL_BYTES: usize = 64 << 10;
const MOST_ROW_BYTES: usize = 32 << 20;

/// A file whose first megabyte is read.
pub(super) struct Text {
    pub stream: TextStream,
    bytes: Vec<u8>,
    /// How many of the bytes are split already.
    used: usize,
    has_ended: bool,
}

impl Text {
    pub fn open(file: &DataFile, request: &ReadRequest) -> Result<Text> {
        let stream = TextStream::open(file, request)?;
        let mut text = Text { stream, bytes: Vec::new(), used: 0, has_ended: false };
        while text.bytes.len() < READ_BYTES && !text.has_ended {
            text.read_more()?;
        }
        Ok(text)
    }

    /// What is not split yet.
    pub fn head(&self) -> Head<'_> {
        Head { text: &self.bytes[self.used..], line: 1, is_all: self.has_ended }
    }

    fn read_more(&mut self) -> Result<()> {
        self.bytes.drain(..std::mem::take(&mut self.used));
        self.has_ended = self.stream.append(&mut self.bytes, READ_BYTES)? == 0;
        Ok(())
    }
}

pub(super) struct Part {
    pub text: Text,
    /// The cells of the header, trimmed. They are empty if there is none.
    pub names: Vec<String>,
    pub sieve: Sieve,
    layout: Layout,
    records: Records,
    /// How much text the next batch needs.
    wanted: usize,
    is_done: bool,
}

/// Rows of the table.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub rows: &'a [Record],
    pub text: &'a [u8],
    records: &'a Records,
}

impl<'a> Batch<'a> {
    /// None for NULL.
    #[inline]
    pub fn cell(&self, row: Record, column: usize) -> Option<&'a [u8]> {
        self.records.field(self.text, row, column)
    }

    pub fn split_at(self, rows: usize) -> (Batch<'a>, Batch<'a>) {
        let (first, others) = self.rows.split_at(rows.min(self.rows.len()));
        (Batch { rows: first, ..self }, Batch { rows: others, ..self })
    }
}

impl Part {
    pub fn new(mut text: Text, layout: Layout, given: &Given) -> Result<Part> {
        let head = skipped(text.head(), layout.skip)?;
        let mut names = vec![String::new(); layout.width];
        if layout.has_header
            && let Some(header) = Sample::new(head, layout.dialect).rows().first()
        {
            let unnamed = layout.has_row_names.then_some(&"");
            names = unnamed.into_iter().chain(&header.cells).map(|name| name.trim().to_owned()).collect();
        }
        text.used = text.bytes.len() - head.text.len();
        Ok(Part {
            text,
            sieve: Sieve::new(layout, given, names.clone()),
            names,
            layout,
            records: Records::from_line(layout.skip + 1),
            wanted: BATCH_BYTES + TAIL_BYTES,
            is_done: false,
        })
    }

    /// None at the end. A batch may be empty.
    pub fn next_batch(&mut self) -> Result<Option<Batch<'_>>> {
        if self.is_done {
            return Ok(None);
        }
        let is_short = |text: &Text| !text.has_ended && text.head().text.len() <= self.wanted;
        if is_short(&self.text) {
            self.text.read_more()?;
        }
        if is_short(&self.text) {
            return Ok(Some(Batch { rows: &[], text: &[], records: &self.records }));
        }
        let (rest, is_all) = (&self.text.bytes[self.text.used..], self.text.has_ended);
        let limit = if is_all && rest.len() <= BATCH_BYTES + TAIL_BYTES { rest.len() } else { BATCH_BYTES };
        let length = self.records.split(rest, limit, is_all, self.layout.dialect)?;
        if length == 0 && rest.len() > MOST_ROW_BYTES {
            let (line, most) = (self.records.next_line, MOST_ROW_BYTES >> 20);
            return Err(Error::data(format!(
                "line {line} is over {most} MB long, or has a quote that is never closed"
            )));
        }
        // Waiting for twice the text keeps a long row from being scanned over and over.
        self.wanted = if length == 0 { MOST_ROW_BYTES.min(2 * rest.len()) } else { BATCH_BYTES + TAIL_BYTES };
        self.is_done = is_all && length == rest.len();
        self.text.used += length;
        let rows = self.sieve.sift(&self.records, rest, self.is_done)?;
        Ok(Some(Batch { rows, text: &rest[..length], records: &self.records }))
    }

    /// On what was left out or guessed so far.
    pub fn remarks(&self) -> Vec<Remark> {
        self.text.stream.remark().into_iter().chain(self.sieve.remarks(&self.records)).collect()
    }
}
