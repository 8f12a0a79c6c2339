//! A few rows of a file, in a form that is easy to look at.

use planlab_plan::counted;

use super::records::{Dialect, Record, Records};
use crate::typing::{Conventions, DateOrder, DecimalMark, Spelling, shown};

const SAMPLE_BYTES: usize = 128 << 10;
const SAMPLE_ROWS: usize = 400;

/// The start of a file, or of what follows its first lines.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub text: &'a [u8],
    pub line: u64,
    /// Whether the file ends with it.
    pub is_all: bool,
}

/// A head, split in one dialect as far as that works.
pub(super) struct Sample<'a> {
    text: &'a [u8],
    pub records: Records,
    pub has_fault: bool,
}

impl<'a> Sample<'a> {
    pub fn new(head: Head<'a>, dialect: Dialect) -> Sample<'a> {
        let mut records = Records::from_line(head.line);
        let has_fault = records.split(head.text, SAMPLE_BYTES, head.is_all, dialect).is_err();
        Sample { text: head.text, records, has_fault }
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        filled_rows(&self.records, self.text, self.records.list.iter()).take(SAMPLE_ROWS).collect()
    }

    /// Whether a quote is somewhere that the dialect does not expect.
    pub fn has_odd_quotes(&self) -> bool {
        self.has_fault || self.records.loose_quotes.count > 0
    }
}

/// A record with at least one value.
pub(super) struct Row<'a> {
    pub line: u64,
    pub cells: Vec<&'a str>,
    /// Whether the record that was looked at before it has no value.
    pub follows_blank: bool,
}

pub(super) fn filled_rows<'a>(
    records: &'a Records,
    text: &'a [u8],
    list: impl Iterator<Item = &'a Record>,
) -> impl Iterator<Item = Row<'a>> {
    let mut follows_blank = false;
    list.filter_map(move |&record| {
        let row = Row { follows_blank, ..Row::new(records, text, record) };
        follows_blank = row.filled() == 0;
        (!follows_blank).then_some(row)
    })
}

impl<'a> Row<'a> {
    pub fn new(records: &'a Records, text: &'a [u8], record: Record) -> Row<'a> {
        let cell = |column| str::from_utf8(records.field(text, record, column).unwrap_or_default());
        let cells = (0..record.length as usize).map(|column| cell(column).unwrap_or_default()).collect();
        Row { line: record.line, cells, follows_blank: false }
    }

    /// Trimmed, and without the empty ones.
    pub fn values(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub fn filled(&self) -> usize {
        self.values().count()
    }

    /// The number of cells up to the last value.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.cells.get(column).map_or(Kind::Missing, |cell| Kind::of(cell))
    }

    /// Whether it is a line drawn under a header, as in Markdown.
    pub fn is_rule(&self) -> bool {
        self.values().all(|cell| cell.bytes().all(|byte| b"-:+= ".contains(&byte)))
            && self.values().any(|cell| cell.contains("---") || cell.contains(":-") || cell.contains("-:"))
    }

    /// Names `count` lines or rows that begin with this one.
    pub fn cite(&self, count: u64, noun: &str) -> String {
        let start = shown(&self.values().take(8).collect::<Vec<_>>().join(" "));
        match count {
            1 => format!("line {} ({start})", self.line),
            _ => format!("{} from line {} on ({start})", counted(count, noun), self.line),
        }
    }
}

/// What one cell looks like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Missing,
    Number,
    Moment,
    Boolean,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Kind {
        let cell = cell.trim();
        let reads = |spelling: Spelling, lenient| spelling.read(cell, lenient).is_some();
        if Conventions::default().is_missing(cell) {
            Kind::Missing
        } else if DecimalMark::ALL.into_iter().any(|mark| reads(Spelling::Number(mark), true)) {
            Kind::Number
        } else if DateOrder::ALL.map(Spelling::Moment).into_iter().any(|moment| reads(moment, false))
            || reads(Spelling::Time, false)
        {
            Kind::Moment
        } else if reads(Spelling::Boolean, false) {
            Kind::Boolean
        } else {
            Kind::Text
        }
    }

    pub fn is_typed(self) -> bool {
        !matches!(self, Kind::Missing | Kind::Text)
    }
}

/// The number of fields that most rows with a separator have, the larger on a tie. 1 if there are none.
pub(super) fn usual_width(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1).collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(1, |run| run[0])
}
