//! Reading one row group: first the columns that the conditions test, then the others for the rows that pass.

use std::ops::Range;

use planlab_plan::Result;
use planlab_protocol::{ExecMode, Fate, ScanFigures, Skip};
use planlab_storage::{ColumnReader, Reach, RowGroup, Summary, Vector, Wanted};

use super::{DECODING_WORK, Scan, blame, note_progress, share};
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::meter::{Account, Reservation};
use crate::node::{Flow, Outlet};

/// The pieces that are tested before their other columns are fetched, all in one go.
const MOST_PIECES_AHEAD: usize = 64;

/// What one run of a scan carries from row group to row group.
pub(super) struct Pace {
    /// Under a limit it starts at one and doubles, so that the first rows come at once.
    pieces_ahead: usize,
    /// A scan that cannot fit in the cache would only push everything else out of it.
    bytes_to_cache: u64,
}

impl Pace {
    pub fn new(scan: &Scan, account: Account) -> Pace {
        let limit = account.memory_limit();
        Pace {
            pieces_ahead: if scan.all_rows { MOST_PIECES_AHEAD } else { 1 },
            bytes_to_cache: if scan.decoded_bytes <= limit { u64::MAX } else { limit / 16 },
        }
    }
}

/// A piece whose rows have been tested, and which waits for its other columns.
struct Sifted {
    tested: Batch,
    /// For each batch.
    passed: Vec<Passed>,
    /// Whether the page index ruled out none of its rows.
    is_whole: bool,
}

struct Passed {
    /// None if all rows did.
    picks: Option<Picks>,
    /// The rows that passed the conditions, but not the filter of a join.
    sifted: usize,
}

pub(super) struct GroupScan<'a> {
    scan: &'a Scan,
    group: usize,
    shape: RowGroup,
    pace: &'a mut Pace,
    account: Account<'a>,
    readers: Vec<ColumnReader<'a>>,
    /// The rows that no page index rules out.
    candidates: Vec<Range<u64>>,
    /// The rows before this one have been dealt with.
    reached: u64,
    waiting: Vec<Sifted>,
    /// For each of `waiting`.
    wanted: Vec<Wanted>,
    waiting_bytes: u64,
    reader_bytes: u64,
    reservation: Reservation<'a>,
}

impl<'a> GroupScan<'a> {
    pub fn new(scan: &'a Scan, group: usize, pace: &'a mut Pace, account: Account<'a>) -> GroupScan<'a> {
        let shape = scan.table.row_groups()[group];
        GroupScan {
            scan,
            group,
            shape,
            pace,
            account,
            readers: scan.columns.iter().map(|&at| scan.table.reader(group, at)).collect(),
            candidates: std::iter::once(0..shape.rows()).collect(),
            reached: 0,
            waiting: Vec::new(),
            wanted: Vec::new(),
            waiting_bytes: 0,
            reader_bytes: 0,
            reservation: account.reservation(),
        }
    }

    /// Asks the Bloom filters and page indexes which rows may pass. Says why, if none can.
    pub async fn narrow(&mut self, summaries: Vec<Summary>) -> Option<Skip> {
        let test = &self.scan.test;
        if !test.outcomes(&summaries).may_be_rejected() {
            return None;
        }
        if test.required_values().iter().any(|(column, values)| self.readers[*column].lacks_all(values)) {
            return Some(Skip::BloomFilter);
        }
        let mut pages = Vec::new();
        for column in (0..self.scan.tested).filter(|column| test.is_bounded_by(*column)) {
            let of_column = self.readers[column].page_summaries().unwrap_or_default();
            pages.extend(of_column.into_iter().map(|(first_row, summary)| (first_row, column, summary)));
        }
        if !pages.is_empty() {
            self.candidates = test.candidates(summaries, pages, self.shape.rows(), self.account).await;
        }
        self.candidates.is_empty().then_some(Skip::PageIndex)
    }

    pub async fn run(&mut self, out: &mut Outlet<'_>) -> Flow {
        let tested = 0..self.scan.tested;
        let others = tested.end..self.readers.len();
        let pieces = self.candidate_pieces();
        // Generated code tests the conditions itself, so it needs all columns of all rows at once.
        let reads_whole = self.account.meter.tactics.mode == ExecMode::Compiled;
        let mut unread = self.shape.rows();
        for (index, wanted) in pieces.iter().enumerate() {
            unread -= self.shape.rows_in(wanted.piece) as u64;
            let is_ready = |reader: &ColumnReader| reader.is_ready(wanted.piece);
            if self.waiting.is_empty() && (reads_whole || self.readers[others.clone()].iter().all(is_ready)) {
                let piece = self.fetch(0..others.end, &pieces[index..]).await?;
                self.reached = self.shape.span(wanted.piece).end;
                let taken = if wanted.runs.is_none() { offer(&piece, out).await? } else { 0 };
                for (start, batch) in piece.slice(taken, piece.rows() - taken).chunks() {
                    pass_on(&batch, &self.select(&batch, start, wanted, out)?, out).await?;
                }
                continue;
            }
            let piece = self.fetch(tested.clone(), &pieces[index..]).await?;
            // The rows before one that fails go first, since a limit may be content with them.
            let outcome = self.sift(piece, wanted, out).await;
            let ahead = self.wanted.first().map_or(0, |first| wanted.piece + 1 - first.piece);
            if outcome.is_err()
                || ahead >= self.pace.pieces_ahead
                || self.waiting_bytes > self.account.room() / 8
            {
                self.flush(out).await?;
            }
            outcome?;
        }
        self.flush(out).await?;
        self.reached = self.shape.rows();
        note_progress(out, unread);
        Ok(())
    }

    fn candidate_pieces(&self) -> Vec<Wanted> {
        let within = |piece: usize| {
            let span = self.shape.span(piece);
            let first = self.candidates.partition_point(|rows| rows.end <= span.start);
            let overlapping = self.candidates[first..].iter().take_while(|rows| rows.start < span.end);
            let place = |row: u64| (row.clamp(span.start, span.end) - span.start) as usize;
            let mut runs = overlapping.map(|rows| place(rows.start)..place(rows.end)).peekable();
            runs.peek().is_some().then(|| Wanted::covering(piece, self.shape.rows_in(piece), &mut runs))
        };
        (0..self.shape.pieces()).filter_map(within).collect()
    }

    /// The rows that pass of a batch that begins at row `start` of its piece.
    fn select(&self, batch: &Batch, start: usize, wanted: &Wanted, out: &Outlet) -> Result<Passed> {
        let conditions = &self.scan.conditions;
        let passed = match &wanted.runs {
            None => conditions.select(batch, self.account)?,
            Some(runs) => {
                let place = |row: usize| (row.clamp(start, start + batch.rows()) - start) as u32;
                let read: Picks = runs.iter().flat_map(|run| place(run.start)..place(run.end)).collect();
                let passed = if read.is_empty() {
                    None
                } else {
                    conditions.select(&batch.take(read.clone()), self.account)?
                };
                Some(passed.map_or_else(|| read.clone(), |passed| compose(&read, &passed).into()))
            }
        };
        // A subquery that reads a table again for every outer row is a nested loop, and pays like one.
        if !out.is_first_run() {
            self.account.charge(passed.as_ref().map_or(0, |passed| batch.rows() - passed.len()))?;
        }
        let rows = |picks: &Option<Picks>| picks.as_ref().map_or(batch.rows(), |picks| picks.len());
        let before = rows(&passed);
        let picks = self.scan.sieves.select(batch, passed, self.account);
        Ok(Passed { sifted: before - rows(&picks), picks })
    }

    /// Tests a piece, and lets it wait if rows pass. After an error it waits with those that passed before.
    async fn sift(&mut self, tested: Batch, candidates: &Wanted, out: &Outlet<'_>) -> Result<()> {
        let (mut passed, mut outcome) = (Vec::new(), Ok(()));
        for (start, batch) in tested.chunks() {
            match self.select(&batch, start, candidates, out) {
                Ok(picks) => passed.push(picks),
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
            self.account.pause_after(batch.rows()).await;
        }
        let rows = tested.rows();
        let wanted = Wanted::covering(candidates.piece, rows, &mut runs_of(&passed, rows));
        if wanted.runs.as_ref().is_some_and(Vec::is_empty) {
            note_read(out, rows);
            return outcome.and_then(|()| out.note_sifted(passed.iter().map(|passed| passed.sifted).sum()));
        }
        let picks: usize =
            passed.iter().flat_map(|passed| &passed.picks).map(|picks| picks.inner().len()).sum();
        self.waiting_bytes += (tested.columns().map(Vector::memory).sum::<usize>() + picks) as u64;
        self.waiting.push(Sifted { tested, passed, is_whole: candidates.runs.is_none() && outcome.is_ok() });
        self.wanted.push(wanted);
        outcome.and_then(|()| self.reservation.resize_buffers(self.reader_bytes + self.waiting_bytes))
    }

    /// Fetches the other columns of the pieces that wait, and passes their rows on.
    async fn flush(&mut self, out: &mut Outlet<'_>) -> Flow {
        let (waiting, wanted) = (std::mem::take(&mut self.waiting), std::mem::take(&mut self.wanted));
        for (index, Sifted { tested, passed, is_whole }) in waiting.into_iter().enumerate() {
            let others = self.fetch(self.scan.tested..self.readers.len(), &wanted[index..]).await?;
            self.reached = self.shape.span(wanted[index].piece).end;
            let piece = tested.beside(others);
            // A piece that was decoded in part has fillers, which no code may see.
            let taken = if is_whole && wanted[index].runs.is_none() { offer(&piece, out).await? } else { 0 };
            for ((_, batch), passed) in piece.chunks().zip(&passed).skip(taken.div_ceil(BATCH_ROWS)) {
                pass_on(&batch, passed, out).await?;
            }
        }
        self.waiting_bytes = 0;
        if !wanted.is_empty() {
            self.pace.pieces_ahead = MOST_PIECES_AHEAD.min(2 * self.pace.pieces_ahead);
        }
        Ok(())
    }

    /// These columns of the first of `wanted`.
    async fn fetch(&mut self, columns: Range<usize>, wanted: &[Wanted]) -> Result<Batch> {
        let mut vectors = Vec::with_capacity(columns.len());
        for column in columns {
            vectors.push(match self.readers[column].ready(wanted[0].piece) {
                Some(vector) => vector,
                None => self.decode(column, wanted).await?,
            });
        }
        Ok(Batch::new(vectors, self.shape.rows_in(wanted[0].piece)))
    }

    async fn decode(&mut self, column: usize, wanted: &[Wanted]) -> Result<Vector> {
        let share = share(self.account, self.readers.len(), self.pace.bytes_to_cache > 0);
        loop {
            let reader = &mut self.readers[column];
            self.reader_bytes -= reader.memory();
            let decoded = reader.decode(wanted, share).map_err(|error| blame(error, self.account))?;
            self.reader_bytes += reader.memory();
            self.reservation.resize_buffers(self.reader_bytes + self.waiting_bytes)?;
            self.account.pause_after(DECODING_WORK).await;
            if let Some(vector) = decoded {
                self.pace.bytes_to_cache = self.pace.bytes_to_cache.saturating_sub(vector.memory() as u64);
                return Ok(vector);
            }
        }
    }

    /// Adds what became of the row group's pages and bytes, and says what became of it as a whole.
    pub fn report(&self, figures: &mut ScanFigures) -> Fate {
        let Some((_, bytes)) = self.scan.table.place_of(self.group) else { return Fate::Cached };
        let used = self.scan.columns.iter().map(|&at| self.scan.table.chunk_bytes(self.group, at).0);
        let unused = Fate::Skipped(Skip::ColumnNotNeeded);
        figures.bytes.add(unused, used.fold(bytes, u64::saturating_sub));
        let reach = Reach { candidates: &self.candidates, end: self.reached };
        Fate::foremost(self.readers.iter().filter_map(|reader| reader.report(&reach, figures)))
            .unwrap_or(unused)
    }

    pub fn report_lookups(&self, figures: &mut ScanFigures) {
        self.readers.iter().for_each(|reader| reader.report_lookups(figures));
    }
}

fn note_read(out: &Outlet, rows: usize) {
    out.counts().read.update(|before| before + rows as u64);
    note_progress(out, rows as u64);
}

/// Gives how many of the piece's rows generated code took: all, or some whole batches.
async fn offer(piece: &Batch, out: &mut Outlet<'_>) -> Flow<usize> {
    let taken = out.offer(piece, false).await?;
    note_read(out, taken);
    Ok(taken)
}

async fn pass_on(batch: &Batch, passed: &Passed, out: &mut Outlet<'_>) -> Flow {
    out.note_sifted(passed.sifted)?;
    let rows = batch.keep(passed.picks.as_ref());
    if rows.rows() == 0 || out.offer(&rows, true).await? == 0 {
        out.emit(rows).await?;
    }
    note_read(out, batch.rows());
    Ok(())
}

/// The rows that passed, counted from the first of a piece of `rows` rows.
fn runs_of(passed: &[Passed], rows: usize) -> impl Iterator<Item = Range<usize>> {
    passed.iter().zip((0..).step_by(BATCH_ROWS)).flat_map(move |(Passed { picks, .. }, start): (_, usize)| {
        let all = picks.is_none().then(|| start..rows.min(start + BATCH_ROWS));
        let some = picks.iter().flatten().map(move |&row| start + row as usize..start + row as usize + 1);
        all.into_iter().chain(some)
    })
}
