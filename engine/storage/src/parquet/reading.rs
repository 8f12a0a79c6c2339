//! One pass over a column chunk. It decides which pieces to decode whole and cache, and which in part.
//!
//! A piece of which few rows are wanted is decoded for those rows alone, and only a mark is cached. If it is
//! wanted again it is decoded whole, so a query that is repeated comes to read nothing.

use std::collections::VecDeque;
use std::ops::Range;

use bytes::Bytes;
use planlab_plan::{Result, Value};
use planlab_protocol::{Fate, ScanFigures};

use super::chunk::{ChunkDecoder, Chunks};
use super::index::Indexes;
use super::ledger::Ledger;
use super::pages::Allowance;
use super::window::Traffic;
use super::{Cause, ParquetFile, Place, Stored, guarded, refusal};
use crate::cache::{Item, PieceId, Shelf};
use crate::stored::StoredChunk;
use crate::{Reach, RowGroup, Share, Summary, Vector, VectorBuilder, Wanted};

/// Without an offset index a decoder finds its first row from the chunk's start, so only this many are made.
const MOST_SEARCHES: usize = 8;
/// After this many, the pages of a flat column are located once and for all.
const SEARCHES_BEFORE_A_WALK: usize = 2;
/// Nested rows are skipped by decoding their levels, and nothing can pause that.
const MOST_NESTED_BYTES_SEARCHED: u64 = 64 << 20;

pub(super) struct ChunkReading<'a> {
    file: &'a ParquetFile,
    shelf: &'a Shelf,
    stored: Stored<'a>,
    /// The row group's number in the file, and the column's in the table.
    place: (usize, usize),
    shape: RowGroup,
    indexes: Indexes<'a>,
    traffic: Traffic,
    ledger: Ledger,
    decoder: Option<ChunkDecoder>,
    decoders_made: usize,
    /// What the decoder gives next.
    planned: VecDeque<Wanted>,
    /// The piece that follows those, if the decoder goes on to the chunk's end.
    goes_on_at: Option<usize>,
    /// The rows so far of the first planned piece.
    parts: Vec<Vector>,
    latest_bytes: usize,
}

impl ParquetFile {
    pub(super) fn reading(
        &self,
        group: usize,
        column: usize,
        shape: RowGroup,
        is_aside: bool,
    ) -> Option<ChunkReading<'_>> {
        let Place::Stored(stored) = self.place(group, column) else { return None };
        let shelf = if is_aside { &self.side_shelf } else { &self.shelf };
        Some(ChunkReading {
            file: self,
            shelf,
            stored,
            place: (group, column),
            shape,
            indexes: Indexes::new(stored, shelf),
            traffic: Traffic::default(),
            ledger: Ledger::default(),
            decoder: None,
            decoders_made: 0,
            planned: VecDeque::new(),
            goes_on_at: None,
            parts: Vec::new(),
            latest_bytes: 0,
        })
    }
}

impl ChunkReading<'_> {
    fn id(&self, piece: usize) -> PieceId {
        PieceId { group: self.place.0, column: self.place.1, piece }
    }

    fn plan(&mut self, wanted: &[Wanted], share: Share) -> std::result::Result<(), Cause> {
        let mut missing = self.missing(wanted, share);
        let (first, end) = (wanted[0].piece, missing.back().map_or(0, |last| last.piece + 1));
        let next = self.goes_on_at.map(|after| self.planned.front().map_or(after, |next| next.piece));
        let next = next.filter(|next| *next <= first);
        let is_whole = missing.iter().all(|piece| piece.runs.is_none());
        let mut is_unbroken = is_whole && missing.len() == end - first;
        let goes_straight_on = is_unbroken && first == next.unwrap_or(0);
        if !goes_straight_on && !self.can_skip() {
            missing = (next.unwrap_or(0)..end).map(Wanted::whole).collect();
            is_unbroken = true;
        }

        let mut spans: Vec<Range<u64>> = missing.iter().flat_map(|piece| self.spans(piece)).collect();
        let foreseen = self.indexes.bytes_of(&spans);
        let mut log = self.traffic.log();
        log.foreseen = foreseen;
        log.read_ahead_bytes = share.read_ahead_bytes / self.stored.column.leaves.max(1) as u64;
        drop(log);

        if !(is_unbroken && next == Some(missing[0].piece)) {
            let mut batch_rows = self.shape.rows_in(0);
            if is_unbroken {
                spans.truncate(1);
                spans[0].end = self.shape.rows();
            } else if !is_whole {
                // Few enough that one batch does not reach through many pieces, holding all their pages.
                let rows: u64 = spans.iter().map(|span| span.end - span.start).sum();
                batch_rows = (rows / missing.len() as u64).div_ceil(2) as usize;
            }
            let chunks = Chunks {
                stored: self.stored,
                locations: self.indexes.locations.as_ref(),
                allowance: Allowance::new(share.page_bytes),
                traffic: &self.traffic,
            };
            self.decoder = Some(ChunkDecoder::open(chunks, &spans, batch_rows)?);
            self.decoders_made += 1;
            self.parts.clear();
        }
        self.goes_on_at = is_unbroken.then_some(end);
        self.planned = missing;
        Ok(())
    }

    /// The first piece and those that are not cached, each with the rows to decode.
    fn missing(&self, wanted: &[Wanted], share: Share) -> VecDeque<Wanted> {
        let later = wanted[1..].iter().filter(|later| !self.is_cached(later.piece));
        let widened = |wanted: &Wanted| {
            let is_repeat = wanted.runs.is_some() && self.shelf.has(Item::Mark(self.id(wanted.piece)));
            if is_repeat && share.may_cache { Wanted::whole(wanted.piece) } else { wanted.clone() }
        };
        wanted[..1].iter().chain(later).map(widened).collect()
    }

    fn can_skip(&mut self) -> bool {
        let is_flat = self.stored.leaves().iter().all(|leaf| leaf.column_descr().max_rep_level() == 0);
        self.indexes.locate().is_some()
            || (self.decoders_made < MOST_SEARCHES
                && (is_flat || self.stored.bytes() <= MOST_NESTED_BYTES_SEARCHED))
    }

    /// The rows, counted from the row group's first.
    fn spans(&self, wanted: &Wanted) -> Vec<Range<u64>> {
        let all = self.shape.span(wanted.piece);
        match &wanted.runs {
            Some(runs) => {
                runs.iter().map(|run| all.start + run.start as u64..all.start + run.end as u64).collect()
            }
            None => Vec::from([all]),
        }
    }

    /// Decodes one batch of the first planned piece, and gives that if it is complete and is `asked`.
    fn step(&mut self, asked: usize, share: Share) -> std::result::Result<Option<Vector>, Cause> {
        let (Some(decoder), Some(next)) = (&mut self.decoder, self.planned.front()) else {
            return Err("nothing of it was planned to be read".into());
        };
        let piece_rows = self.shape.rows_in(next.piece);
        let rows = next.runs.as_ref().map_or(piece_rows, |runs| runs.iter().map(Range::len).sum());
        let left = rows - self.parts.iter().map(Vector::len).sum::<usize>();
        let part = self.stored.column.vector(&decoder.next(left)?)?;
        let is_complete = part.len() >= left;
        self.parts.push(part);
        let Some(done) = is_complete.then(|| self.planned.pop_front()).flatten() else { return Ok(None) };

        let mut vector = self.join_parts();
        let (id, spans) = (self.id(done.piece), self.spans(&done));
        self.ledger.decoded.extend(spans);
        match &done.runs {
            Some(runs) => {
                vector = spread(&vector, runs, piece_rows);
                self.shelf.put_bytes(Item::Mark(id), Bytes::new());
            }
            None if share.may_cache => self.shelf.put_piece(id, vector.clone()),
            None => {}
        }
        self.latest_bytes = vector.memory();
        Ok((done.piece == asked).then_some(vector))
    }

    fn join_parts(&mut self) -> Vector {
        if self.parts.len() == 1 {
            return self.parts.remove(0);
        }
        let mut builder = VectorBuilder::new(self.stored.column.ty);
        self.parts.drain(..).for_each(|part| builder.append(&part));
        builder.finish().as_dictionary()
    }
}

impl StoredChunk for ChunkReading<'_> {
    fn is_cached(&self, piece: usize) -> bool {
        self.shelf.has(Item::Piece(self.id(piece)))
    }

    fn cached(&mut self, piece: usize) -> Option<Vector> {
        let vector = self.shelf.piece(self.id(piece))?;
        self.ledger.cached.push(self.shape.span(piece));
        Some(vector)
    }

    fn decode(&mut self, wanted: &[Wanted], share: Share) -> Result<Option<Vector>> {
        let decoded = guarded(|| {
            let piece = wanted[0].piece;
            if self.planned.binary_search_by_key(&piece, |planned| planned.piece).is_err() {
                if self.decoders_made >= SEARCHES_BEFORE_A_WALK && !self.indexes.walk() {
                    return Ok(None);
                }
                self.plan(wanted, share)?;
            }
            self.step(piece, share)
        });
        decoded.map_err(|cause| {
            let (column, Stored { part, group, .. }) = (&self.file.columns[self.place.1].name, self.stored);
            refusal(&format!("column {column} in row group {} of {}", group + 1, part.path), cause)
        })
    }

    fn page_summaries(&mut self) -> Option<Vec<(u64, Summary)>> {
        self.indexes.page_summaries()
    }

    fn lacks_all(&mut self, values: &[Value]) -> bool {
        // Testing the values themselves is quicker than unpacking a filter.
        !self.is_cached(0) && self.indexes.lacks_all(values) == Some(true)
    }

    fn memory(&self) -> u64 {
        let parts: usize = self.parts.iter().map(Vector::memory).sum();
        self.traffic.log().bytes_held + (parts + self.latest_bytes) as u64
    }

    fn report(&self, reach: &Reach, figures: &mut ScanFigures) -> Option<Fate> {
        self.report_lookups(figures);
        let log = self.traffic.log();
        figures.reads += log.reads;
        figures.bytes.add(Fate::Read, log.bytes_read);
        figures.pages.add(Fate::Read, log.pages_read);
        let unread = self.stored.bytes().saturating_sub(log.bytes_read);
        let mut weights = self.ledger.weigh(reach);
        match &self.indexes.locations {
            Some(locations) => {
                for (rows, bytes) in (0..self.stored.leaves().len()).flat_map(|leaf| locations.pages(leaf)) {
                    if let Some(fate) = weights.add(&rows, bytes.end - bytes.start) {
                        figures.pages.add(fate, 1);
                    }
                }
            }
            None => {
                for rows in (0..self.shape.pieces()).map(|piece| self.shape.span(piece)) {
                    weights.add(&rows, rows.end - rows.start);
                }
            }
        }
        weights.share_out(unread, &mut figures.bytes);
        if log.reads > 0 {
            Some(Fate::Read)
        } else {
            (!self.ledger.cached.is_empty()).then_some(Fate::Cached)
        }
    }

    fn report_lookups(&self, figures: &mut ScanFigures) {
        figures.reads += self.indexes.reads;
        figures.bytes.add(Fate::Read, self.indexes.bytes_read);
    }
}

/// Puts the rows of `runs` back in their places among `rows` rows. The others repeat the first.
fn spread(decoded: &Vector, runs: &[Range<usize>], rows: usize) -> Vector {
    let mut places = vec![0; rows];
    runs.iter().cloned().flatten().zip(0..).for_each(|(row, place)| places[row] = place);
    decoded.take(&places)
}
