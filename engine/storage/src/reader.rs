//! Reading one column of one row group: all of it, or only the rows that are wanted.

use std::ops::Range;

use planlab_plan::{Result, Value};
use planlab_protocol::{Fate, ScanFigures, Skip};

use crate::stored::StoredChunk;
use crate::{Summary, Table, Vector};

/// Fewer rows than this take less time to decode than to skip.
const SHORTEST_GAP: usize = 64;
/// The pieces that a reader of all rows announces at a time.
const PIECES_AHEAD: usize = 64;

/// The rows of one piece that are to be read.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub piece: usize,
    /// In order, counted from the piece's first row. None for all rows.
    pub runs: Option<Vec<Range<usize>>>,
}

impl Wanted {
    pub fn whole(piece: usize) -> Wanted {
        Wanted { piece, runs: None }
    }

    /// At least the rows `needed` of a piece of `rows` rows, and more where skipping would not pay.
    pub fn covering(piece: usize, rows: usize, needed: &mut dyn Iterator<Item = Range<usize>>) -> Wanted {
        let (mut runs, mut covered) = (Vec::<Range<usize>>::new(), 0);
        for mut run in needed {
            if let Some(last) = runs.pop_if(|last| run.start < last.end + SHORTEST_GAP) {
                covered -= last.len();
                run.start = last.start;
            }
            covered += run.len();
            if covered > rows / 2 {
                return Wanted::whole(piece);
            }
            runs.push(run);
        }
        Wanted { piece, runs: Some(runs) }
    }
}

/// What a reader may use.
#[derive(Clone, Copy)]
pub struct Share {
    /// The most to fetch before it is needed.
    pub read_ahead_bytes: u64,
    /// The most for the pages of one piece.
    pub page_bytes: u64,
    pub may_cache: bool,
}

/// How far a scan came in a row group, which says why the rows that it did not read were left.
pub struct Reach<'a> {
    /// The rows that no page index ruled out, in order.
    pub candidates: &'a [Range<u64>],
    /// It stopped before this row.
    pub end: u64,
}

impl Reach<'_> {
    pub(crate) fn why_left(&self, rows: &Range<u64>) -> Skip {
        match overlaps(self.candidates, rows) {
            false => Skip::PageIndex,
            true if rows.start >= self.end => Skip::LimitReached,
            true => Skip::NoRowPassed,
        }
    }
}

/// `ranges` are in order.
pub(crate) fn overlaps(ranges: &[Range<u64>], other: &Range<u64>) -> bool {
    let first = ranges.partition_point(|range| range.end <= other.start);
    ranges.get(first).is_some_and(|range| range.start < other.end)
}

/// Reads the pieces of one column of one row group, in order.
pub struct ColumnReader<'a> {
    table: &'a Table,
    group: usize,
    column: usize,
    /// None unless the values are in a file.
    chunk: Option<Box<dyn StoredChunk + 'a>>,
}

impl Table {
    pub fn reader(&self, group: usize, column: usize) -> ColumnReader<'_> {
        self.open_reader(group, column, false)
    }

    /// One that neither finds what scans have cached nor leaves anything for them.
    pub(crate) fn reader_aside(&self, group: usize, column: usize) -> ColumnReader<'_> {
        self.open_reader(group, column, true)
    }

    fn open_reader(&self, group: usize, column: usize, is_aside: bool) -> ColumnReader<'_> {
        let in_file = self.in_file(group, column);
        let chunk =
            in_file.and_then(|(file, number)| file.chunk(number, column, self.groups[group], is_aside));
        ColumnReader { table: self, group, column, chunk }
    }
}

impl ColumnReader<'_> {
    pub fn is_ready(&self, piece: usize) -> bool {
        self.chunk.as_ref().is_none_or(|chunk| chunk.is_cached(piece))
    }

    /// The piece, if it is in memory.
    pub fn ready(&mut self, piece: usize) -> Option<Vector> {
        match &mut self.chunk {
            Some(chunk) => chunk.cached(piece),
            None => self.table.unstored(self.group, self.column, piece),
        }
    }

    /// Works for a few milliseconds towards the first of `wanted`, and gives that piece once it is there.
    /// Rows of it that were not wanted hold any value. The rest of `wanted` is what will be asked for next.
    pub fn decode(&mut self, wanted: &[Wanted], share: Share) -> Result<Option<Vector>> {
        match &mut self.chunk {
            Some(chunk) => chunk.decode(wanted, share),
            None => Ok(self.ready(wanted[0].piece)),
        }
    }

    /// [`ColumnReader::decode`] for one who reads all rows.
    pub fn decode_towards(&mut self, piece: usize) -> Result<Option<Vector>> {
        let ahead = (piece..self.table.groups[self.group].pieces()).take(PIECES_AHEAD);
        let read_ahead_bytes = (256 << 20) / self.table.columns.len().max(32) as u64;
        let share = Share { read_ahead_bytes, page_bytes: 1 << 30, may_cache: true };
        self.decode(&ahead.map(Wanted::whole).collect::<Vec<_>>(), share)
    }

    /// The first row of each page, and what its statistics say. None without a usable page index.
    pub fn page_summaries(&mut self) -> Option<Vec<(u64, Summary)>> {
        self.chunk.as_mut()?.page_summaries()
    }

    /// True if a Bloom filter shows that none of the values occurs.
    pub fn lacks_all(&mut self, values: &[Value]) -> bool {
        self.chunk.as_mut().is_some_and(|chunk| chunk.lacks_all(values))
    }

    /// What its buffers, its pages and the latest piece take.
    pub fn memory(&self) -> u64 {
        self.chunk.as_ref().map_or(0, |chunk| chunk.memory())
    }

    /// Adds what became of its pages and bytes, and says what became of it as a whole, if it was used.
    pub fn report(&self, reach: &Reach, figures: &mut ScanFigures) -> Option<Fate> {
        self.chunk.as_ref()?.report(reach, figures)
    }

    /// Adds the reads of indexes, for a row group that they ruled out.
    pub fn report_lookups(&self, figures: &mut ScanFigures) {
        if let Some(chunk) = &self.chunk {
            chunk.report_lookups(figures);
        }
    }
}
