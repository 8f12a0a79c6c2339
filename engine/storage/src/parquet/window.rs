//! Fetching the bytes of a column chunk in a few large reads, and counting what is fetched and held.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;

use super::pages::{ChunkBytes, Pages};
use crate::ByteSource;

/// A read that was not foreseen takes this much more, which holds the next page's header.
const HEADER_BYTES: u64 = 1024;

/// What the reader of a column shares with the windows and page readers of its leaves.
#[derive(Clone, Default)]
pub(super) struct Traffic(Arc<Mutex<Log>>);

#[derive(Default)]
pub(super) struct Log {
    /// The parts of the file that will be needed, in order.
    pub foreseen: Vec<Range<u64>>,
    /// The most to fetch of them in one read.
    pub read_ahead_bytes: u64,
    pub reads: u64,
    pub bytes_read: u64,
    pub pages_read: u64,
    /// By the windows, dictionaries and current pages.
    pub bytes_held: u64,
}

impl Traffic {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hold(&self, before: usize, now: usize) {
        let mut log = self.log();
        log.bytes_held = (log.bytes_held + now as u64).saturating_sub(before as u64);
    }
}

/// Serves the many small reads of a column chunk from a stretch of it that is held in memory.
pub(super) struct Window {
    source: Arc<dyn ByteSource>,
    /// Where the column chunk ends.
    end: u64,
    traffic: Traffic,
    ahead: (u64, Bytes),
    /// For a dictionary, which may be read after the first page that needs it.
    behind: (u64, Bytes),
}

impl Window {
    pub fn new(source: Arc<dyn ByteSource>, end: u64, traffic: Traffic) -> Window {
        Window { source, end, traffic, ahead: Default::default(), behind: Default::default() }
    }

    /// Where a read should end that must cover `needed`.
    fn end_of_read(&self, needed: &Range<u64>) -> u64 {
        let log = self.traffic.log();
        let next = log.foreseen.get(log.foreseen.partition_point(|range| range.end < needed.end));
        let end = match next {
            Some(range) if range.start < needed.end => range.end.min(needed.start + log.read_ahead_bytes),
            _ => needed.end + HEADER_BYTES,
        };
        let last = if needed.start < self.ahead.0 { self.ahead.0 } else { self.end };
        end.min(last).min(self.source.size()).max(needed.end)
    }
}

impl ChunkBytes for Window {
    fn starting_at(&mut self, start: u64, length: usize) -> io::Result<Bytes> {
        let needed = start..start.saturating_add(length as u64);
        if needed.end > self.source.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let end = self.end_of_read(&needed);
        let held = if start < self.ahead.0 { &mut self.behind } else { &mut self.ahead };
        let kept = match start.checked_sub(held.0) {
            Some(offset) if offset <= held.1.len() as u64 => held.1.slice(offset as usize..),
            _ => Bytes::new(),
        };
        if kept.len() >= length {
            return Ok(kept);
        }
        let mut bytes = vec![0; (end - start) as usize];
        let (old, new) = bytes.split_at_mut(kept.len());
        old.copy_from_slice(&kept);
        self.source.read_at(start + kept.len() as u64, new)?;
        let fetched = new.len() as u64;
        self.traffic.hold(held.1.len(), bytes.len());
        let mut log = self.traffic.log();
        log.reads += 1;
        log.bytes_read += fetched;
        *held = (start, bytes.into());
        Ok(held.1.clone())
    }
}

/// Notes the pages that go to the decoder, which keeps the dictionary and the latest of the others.
pub(super) struct CountedPages {
    pages: Pages,
    traffic: Traffic,
    latest_bytes: usize,
}

impl CountedPages {
    pub fn new(pages: Pages, traffic: Traffic) -> CountedPages {
        CountedPages { pages, traffic, latest_bytes: 0 }
    }

    fn note(&mut self, page: &Page) {
        let bytes = page.buffer().len();
        if page.is_dictionary_page() {
            return self.traffic.hold(0, bytes);
        }
        self.traffic.hold(std::mem::replace(&mut self.latest_bytes, bytes), bytes);
        self.traffic.log().pages_read += 1;
    }
}

impl PageReader for CountedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        Ok(self.pages.get_next_page()?.inspect(|page| self.note(page)))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn supports_deferred_dictionary(&self) -> bool {
        self.pages.supports_deferred_dictionary()
    }

    fn take_deferred_dictionary(&mut self) -> Result<Option<Page>> {
        Ok(self.pages.take_deferred_dictionary()?.inspect(|page| self.note(page)))
    }
}

impl Iterator for CountedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
