//! Sorting a file's records into the table's rows, and what is left out or refused.

use planlab_plan::{Error, Result, counted};
use planlab_protocol::Remark;

use super::footer::{TELLING_ROWS, footer_rows};
use super::records::{Lines, Record, Records};
use super::sample::{Row, filled_rows};
use super::settings::{FOOTER, Given, Layout, QUOTE, Ragged};
use crate::choices::remark;

pub(super) struct Sieve {
    layout: Layout,
    ragged: Ragged,
    is_quote_given: bool,
    names: Vec<String>,
    /// The number of rows below the table, once it is known.
    pub footer: Option<u64>,
    footer_remark: Option<Remark>,
    /// The records with values so far, with the header.
    filled: u64,
    rows: Vec<Record>,
    /// Blank lines that are a single column's NULLs, if a value follows.
    waiting: u64,
    without_values: Lines,
    repeated_headers: Lines,
    ragged_rows: Lines,
    overlong: Lines,
}

impl Sieve {
    pub fn new(layout: Layout, given: &Given, names: Vec<String>) -> Sieve {
        Sieve {
            layout,
            ragged: given.ragged,
            is_quote_given: given.quote.is_some(),
            names,
            footer: given.footer,
            footer_remark: None,
            filled: 0,
            rows: Vec::new(),
            waiting: 0,
            without_values: Lines::default(),
            repeated_headers: Lines::default(),
            ragged_rows: Lines::default(),
            overlong: Lines::default(),
        }
    }

    /// The records that are rows of the table. `is_last` tells whether the file ends with them.
    pub fn sift(&mut self, records: &Records, text: &[u8], is_last: bool) -> Result<&[Record]> {
        self.rows.clear();
        let end = if is_last { self.footer_line(records, text)? } else { u64::MAX };
        for &record in records.list.iter().take_while(|record| record.line < end) {
            let cell = |column| records.field(text, record, column);
            let is_blank = (0..record.length as usize).all(|column| cell(column).is_none_or(is_spaces));
            if is_blank {
                self.sift_blank(record, cell(0).is_some())?;
                continue;
            }
            self.filled += 1;
            let is_header =
                self.layout.has_header && (self.filled == 1 || self.is_repeated_header(record, cell));
            let is_rule =
                self.layout.has_header && self.filled == 2 && Row::new(records, text, record).is_rule();
            if is_header && self.filled > 1 {
                self.repeated_headers.add(record.line);
            }
            if !is_header && !is_rule && self.has_right_length(record, cell)? {
                self.keep(record);
            }
        }
        Ok(&self.rows)
    }

    #[inline]
    fn keep(&mut self, record: Record) {
        for _ in 0..std::mem::take(&mut self.waiting) {
            self.rows.push(record.emptied());
        }
        self.rows.push(record);
    }

    fn sift_blank(&mut self, record: Record, has_text: bool) -> Result<()> {
        const MOST_WAITING: u64 = 1 << 22;
        let is_bare = record.length == 1 && !has_text;
        match self.layout.keeps_blank_rows {
            _ if self.filled == 0 || (record.length == 1 && self.layout.width > 1) => {}
            true if is_bare => self.waiting += 1,
            true => self.keep(record),
            false if is_bare => {}
            false => self.without_values.add(record.line),
        }
        if self.waiting > MOST_WAITING {
            let cause = format!("millions of lines up to line {} are blank", record.line);
            return Err(Error::data(format!("{cause}; set the option blank_rows to skip")));
        }
        Ok(())
    }

    /// As happens when files are joined end to end.
    #[inline]
    fn is_repeated_header<'a>(&self, record: Record, cell: impl Fn(usize) -> Option<&'a [u8]>) -> bool {
        let is_name = |(column, name): (usize, &String)| {
            let text = cell(column).unwrap_or_default();
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii() == name.as_bytes()
        };
        record.length > 1 && self.layout.least_fields > 1 && self.names.iter().enumerate().all(is_name)
    }

    #[inline]
    fn has_right_length<'a>(
        &mut self,
        record: Record,
        cell: impl Fn(usize) -> Option<&'a [u8]>,
    ) -> Result<bool> {
        let (length, Layout { least_fields, width, .. }) = (record.length as usize, self.layout);
        let is_short = length < least_fields;
        if !is_short && (width..length).all(|column| cell(column).is_none_or(is_spaces)) {
            if length > width {
                self.overlong.add(record.line);
            }
            return Ok(true);
        }
        self.ragged_rows.add(record.line);
        match self.ragged {
            Ragged::Skip => Ok(false),
            Ragged::Fill if is_short => Ok(true),
            _ => Err(self.wrong_length(record, is_short)),
        }
    }

    fn wrong_length(&self, record: Record, is_short: bool) -> Error {
        let model = if self.layout.has_header { "the header has" } else { "other rows have" };
        let (wanted, advice) = match is_short {
            true => (self.layout.least_fields, "fill or skip"),
            false => (self.layout.width, "skip"),
        };
        Error::data(format!(
            "line {} has {}, but {model} {wanted}; correct it, or set the option ragged_rows to {advice}",
            record.line,
            counted(record.length, "field"),
        ))
    }

    /// The line at which the table is over.
    fn footer_line(&mut self, records: &Records, text: &[u8]) -> Result<u64> {
        let wanted = self.footer.map_or(TELLING_ROWS, |rows| usize::try_from(rows).unwrap_or(usize::MAX));
        let backwards = filled_rows(records, text, records.list.iter().rev());
        let from = backwards.take(wanted).last().map_or(u64::MAX, |row| row.line);
        let tail = records.list.iter().filter(|record| record.line >= from);
        let rows: Vec<Row> = filled_rows(records, text, tail).collect();
        if let Some(given) = self.footer {
            let cause =
                || format!("the option footer cannot be {given}; it takes a few rows at the file's end");
            return if rows.len() == wanted { Ok(from) } else { Err(Error::data(cause())) };
        }
        let count = footer_rows(&rows, self.layout.least_fields);
        self.footer = Some(count as u64);
        let Some(first) = rows.get(rows.len() - count) else { return Ok(u64::MAX) };
        self.footer_remark = Some(Remark {
            text: format!(
                "Left out below the table, as a total or a note: {}.",
                first.cite(count as u64, "row")
            ),
            doubt: Some(FOOTER.option.to_owned()),
        });
        Ok(first.line)
    }

    pub fn remarks(&self, records: &Records) -> Vec<Remark> {
        let ragged =
            if self.ragged == Ragged::Fill { "Filled up with NULLs" } else { "Left out for a wrong length" };
        // A separator at the end of every row is a habit of the writer, but that of a few may be a slip.
        let overlong = if self.overlong.count + 1 < self.filled { self.overlong } else { Lines::default() };
        let kinds = [
            (self.ragged_rows, ragged),
            (records.comments, "Left out as comments"),
            (self.repeated_headers, "Left out for repeating the header"),
            (self.without_values, "Left out for having no values"),
            (overlong, "Read without the empty fields after the last column"),
            (records.loose_quotes, "Read with quotes that do not enclose a field as part of its text"),
        ];
        let describe = |(lines, what): (Lines, &str)| match lines.count {
            0 => None,
            1 => Some(remark(format!("{what}: line {}.", lines.first))),
            count => Some(remark(format!("{what}: line {} and {} more.", lines.first, count - 1))),
        };
        let may_be_stray = records.merged.count > 0 && !records.has_long_fields && !self.is_quote_given;
        let merged = may_be_stray.then(|| Remark {
            text: format!(
                "A quote in line {} joins lines that each look like a row. With no quote, they stay apart.",
                records.merged.first
            ),
            doubt: Some(QUOTE.option.to_owned()),
        });
        kinds.into_iter().filter_map(describe).chain(merged).chain(self.footer_remark.clone()).collect()
    }
}

#[inline]
fn is_spaces(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}
