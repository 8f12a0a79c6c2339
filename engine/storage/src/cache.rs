//! The decoded pieces of Parquet columns, their page indexes, and ordered indexes. All tables share one cache, as
//! they share one memory. An engine keeps to one thread, so each thread has its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;

use crate::Vector;
use crate::index::SortedRun;

/// What keeping an entry takes besides its contents.
const ENTRY_BYTES: u64 = 96;

thread_local! {
    static CACHE: RefCell<Cache> = const { RefCell::new(Cache::new()) };
}

/// Lets the cache hold this many bytes from now on, and evicts what has gone unread for longest.
pub fn limit_cache(bytes: u64) {
    CACHE.with_borrow_mut(|cache| {
        cache.limit = bytes;
        cache.evict();
    });
}

/// What the cache holds now.
pub fn cached_bytes() -> u64 {
    CACHE.with_borrow(|cache| cache.bytes)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceId {
    pub column: usize,
    pub group: usize,
    pub piece: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Piece(PieceId),
    /// That some rows of this piece have been read.
    Mark(PieceId),
    /// A page index or a Bloom filter, as it is in the file.
    Index {
        part: usize,
        offset: u64,
    },
    /// An ordered index, by a hash of its columns.
    Runs(u64),
}

#[derive(Clone)]
enum Entry {
    Piece(Vector),
    Bytes(Bytes),
    Runs(Vec<Arc<SortedRun>>),
}

impl Entry {
    fn memory(&self) -> u64 {
        let contents = match self {
            Entry::Piece(vector) => vector.memory() as u64,
            Entry::Bytes(bytes) => bytes.len() as u64,
            Entry::Runs(runs) => runs.iter().map(|run| run.memory()).sum(),
        };
        ENTRY_BYTES + contents
    }
}

/// One table's share of the cache. Its pieces go when it does.
pub(crate) struct Shelf(u64);

impl Shelf {
    pub fn new() -> Shelf {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Shelf(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn has(&self, item: Item) -> bool {
        CACHE.with_borrow_mut(|cache| cache.entries.contains_key(&(self.0, item)))
    }

    pub fn piece(&self, id: PieceId) -> Option<Vector> {
        let entry = CACHE.with_borrow_mut(|cache| cache.get((self.0, Item::Piece(id))))?;
        if let Entry::Piece(vector) = entry { Some(vector) } else { None }
    }

    pub fn bytes(&self, item: Item) -> Option<Bytes> {
        let entry = CACHE.with_borrow_mut(|cache| cache.get((self.0, item)))?;
        if let Entry::Bytes(bytes) = entry { Some(bytes) } else { None }
    }

    pub fn runs(&self, index: u64) -> Vec<Arc<SortedRun>> {
        let entry = CACHE.with_borrow_mut(|cache| cache.get((self.0, Item::Runs(index))));
        if let Some(Entry::Runs(runs)) = entry { runs } else { Vec::new() }
    }

    pub fn put_runs(&self, index: u64, runs: Vec<Arc<SortedRun>>) {
        CACHE.with_borrow_mut(|cache| cache.put((self.0, Item::Runs(index)), Entry::Runs(runs)));
    }

    pub fn put_piece(&self, id: PieceId, vector: Vector) {
        CACHE.with_borrow_mut(|cache| cache.put((self.0, Item::Piece(id)), Entry::Piece(vector)));
    }

    pub fn put_bytes(&self, item: Item, bytes: Bytes) {
        CACHE.with_borrow_mut(|cache| cache.put((self.0, item), Entry::Bytes(bytes)));
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        // At the end of a thread the cache may have gone first.
        _ = CACHE.try_with(|cache| cache.borrow_mut().keep(|(shelf, _), _| *shelf != self.0));
    }
}

type Key = (u64, Item);

struct Cache {
    /// Each entry, and when it was last used.
    entries: BTreeMap<Key, (Entry, u64)>,
    clock: u64,
    bytes: u64,
    limit: u64,
}

impl Cache {
    const fn new() -> Cache {
        Cache { entries: BTreeMap::new(), clock: 0, bytes: 0, limit: 256 << 20 }
    }

    fn get(&mut self, key: Key) -> Option<Entry> {
        let (entry, used) = self.entries.get_mut(&key)?;
        self.clock += 1;
        *used = self.clock;
        Some(entry.clone())
    }

    fn put(&mut self, key: Key, entry: Entry) {
        self.clock += 1;
        self.bytes += entry.memory();
        if let Some((replaced, _)) = self.entries.insert(key, (entry, self.clock)) {
            self.bytes -= replaced.memory();
        }
        self.evict();
    }

    /// Drops the oldest eighth at a time, so that a full cache is not searched for every new entry.
    fn evict(&mut self) {
        while self.bytes > self.limit {
            let mut uses: Vec<u64> = self.entries.values().map(|(_, used)| *used).collect();
            let newest_to_go = *uses.select_nth_unstable(self.entries.len() / 8).1;
            self.keep(|_, used| used > newest_to_go);
        }
    }

    fn keep(&mut self, wanted: impl Fn(&Key, u64) -> bool) {
        self.entries.retain(|key, (_, used)| wanted(key, *used));
        self.bytes = self.entries.values().map(|(entry, _)| entry.memory()).sum();
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::{Type, Value};

    use super::*;

    fn id(piece: usize) -> Item {
        Item::Piece(PieceId { column: 0, group: 0, piece })
    }

    fn piece_of_400_bytes() -> Entry {
        Entry::Piece(Vector::repeat(&Value::Integer(1), Type::Integer, 100))
    }

    #[test]
    fn the_piece_that_was_read_longest_ago_goes_first() {
        let mut cache = Cache { limit: 1000, ..Cache::new() };
        cache.put((0, id(0)), piece_of_400_bytes());
        cache.put((0, id(1)), piece_of_400_bytes());
        cache.get((0, id(0)));
        cache.put((0, id(2)), piece_of_400_bytes());
        assert_eq!([0, 1, 2].map(|piece| cache.get((0, id(piece))).is_some()), [true, false, true]);
    }
}
