//! The decoded pieces of Parquet columns. All tables share one cache, as they share one memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Vector;

static CACHE: Mutex<Cache> = Mutex::new(Cache::new());

/// Lets the cache hold this many bytes from now on, and evicts what has gone unread for longest.
pub fn limit_cache(bytes: u64) {
    let mut cache = shared();
    cache.limit = bytes;
    cache.evict();
}

fn shared() -> MutexGuard<'static, Cache> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceId {
    pub column: usize,
    pub group: usize,
    pub piece: usize,
}

/// One table's share of the cache. Its pieces go when it does.
pub(crate) struct Shelf(u64);

impl Shelf {
    pub fn new() -> Shelf {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Shelf(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn get(&self, id: PieceId) -> Option<Vector> {
        shared().get((self.0, id))
    }

    pub fn put(&self, id: PieceId, vector: Vector) {
        shared().put((self.0, id), vector);
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        shared().keep(|(shelf, _), _| *shelf != self.0);
    }
}

type Key = (u64, PieceId);

struct Cache {
    /// Each piece, and when it was last used.
    pieces: BTreeMap<Key, (Vector, u64)>,
    clock: u64,
    bytes: u64,
    limit: u64,
}

impl Cache {
    const fn new() -> Cache {
        Cache { pieces: BTreeMap::new(), clock: 0, bytes: 0, limit: 256 << 20 }
    }

    fn get(&mut self, key: Key) -> Option<Vector> {
        let (vector, used) = self.pieces.get_mut(&key)?;
        self.clock += 1;
        *used = self.clock;
        Some(vector.clone())
    }

    fn put(&mut self, key: Key, vector: Vector) {
        self.clock += 1;
        self.bytes += vector.memory() as u64;
        if let Some((replaced, _)) = self.pieces.insert(key, (vector, self.clock)) {
            self.bytes -= replaced.memory() as u64;
        }
        self.evict();
    }

    /// Drops the oldest eighth at a time, so that a full cache is not searched for every new piece.
    fn evict(&mut self) {
        while self.bytes > self.limit {
            let mut uses: Vec<u64> = self.pieces.values().map(|(_, used)| *used).collect();
            let newest_to_go = *uses.select_nth_unstable(self.pieces.len() / 8).1;
            self.keep(|_, used| used > newest_to_go);
        }
    }

    fn keep(&mut self, wanted: impl Fn(&Key, u64) -> bool) {
        self.pieces.retain(|key, (_, used)| wanted(key, *used));
        self.bytes = self.pieces.values().map(|(vector, _)| vector.memory() as u64).sum();
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::{Type, Value};

    use super::*;

    fn id(piece: usize) -> PieceId {
        PieceId { column: 0, group: 0, piece }
    }

    fn piece_of_400_bytes() -> Vector {
        Vector::repeat(&Value::Integer(1), Type::Integer, 100)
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

    #[test]
    fn pieces_go_with_their_table() {
        let shelf = Shelf::new();
        let key = (shelf.0, id(0));
        shelf.put(id(0), piece_of_400_bytes());
        assert!(shared().get(key).is_some());
        drop(shelf);
        assert!(shared().get(key).is_none());
    }
}
