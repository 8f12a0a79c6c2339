//! Pools of strings, and ways to look at each string of a pool only once.

use std::sync::Arc;

use hashbrown::HashTable;
use planlab_plan::key_layout::mix;

/// Byte strings end to end, found by their codes. They need not be distinct.
#[derive(Clone, Debug)]
pub struct Pool {
    offsets: Vec<usize>,
    bytes: Vec<u8>,
}

impl Default for Pool {
    fn default() -> Pool {
        Pool { offsets: vec![0], bytes: Vec::new() }
    }
}

impl Pool {
    /// Adds an entry, and gives its code.
    #[inline]
    pub fn push(&mut self, entry: &[u8]) -> u32 {
        self.bytes.extend_from_slice(entry);
        self.offsets.push(self.bytes.len());
        self.len() as u32 - 1
    }

    #[inline]
    pub fn get(&self, code: u32) -> &[u8] {
        &self.bytes[self.offsets[code as usize]..self.offsets[code as usize + 1]]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where each entry begins and the last one ends, and the bytes.
    pub fn buffers(&self) -> (&[usize], &[u8]) {
        (&self.offsets, &self.bytes)
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(self.offsets.as_slice())
    }

    /// Makes it ready for a vector, in which a NULL has code 0.
    pub fn share(mut self) -> Arc<Pool> {
        if self.is_empty() {
            self.push(&[]);
        }
        self.offsets.shrink_to_fit();
        self.bytes.shrink_to_fit();
        Arc::new(self)
    }
}

/// A pool in which each string is once.
#[derive(Default)]
pub struct Interner {
    pool: Pool,
    /// Each entry's code and hash.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    pub fn intern(&mut self, entry: &[u8]) -> u32 {
        let hash = hash_bytes(entry);
        self.find_hashed(entry, hash).unwrap_or_else(|| {
            let code = self.pool.push(entry);
            self.table.insert_unique(both_halves(hash), (code, hash), |&(_, hash)| both_halves(hash));
            code
        })
    }

    pub fn find(&self, entry: &[u8]) -> Option<u32> {
        self.find_hashed(entry, hash_bytes(entry))
    }

    #[inline]
    fn find_hashed(&self, entry: &[u8], hash: u32) -> Option<u32> {
        let same = |&(code, own): &(u32, u32)| own == hash && self.pool.get(code) == entry;
        self.table.find(both_halves(hash), same).map(|&(code, _)| code)
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub(crate) fn into_pool(self) -> Pool {
        self.pool
    }

    pub fn memory(&self) -> usize {
        self.pool.memory() + self.table.allocation_size()
    }
}

/// The table reads the ends of a hash, and on 32-bit targets only its low half.
fn both_halves(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

pub fn hash_bytes(bytes: &[u8]) -> u32 {
    let last = match bytes.last_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let words = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    (mix(words.fold(bytes.len() as u64, mix), last) >> 32) as u32
}

/// Translates the codes of a pool into other codes, and remembers them while the pool stays the same.
#[derive(Default)]
pub struct Recoder {
    pool: Option<Arc<Pool>>,
    /// Each new code plus one, or zero if it is not known yet.
    known: Vec<u32>,
}

impl Recoder {
    /// Appends the new code of each of `codes` to `out`. `translate` must not give `u32::MAX`.
    pub fn recode(
        &mut self,
        codes: &[u32],
        pool: &Arc<Pool>,
        out: &mut Vec<u32>,
        translate: &mut dyn FnMut(&[u8]) -> u32,
    ) {
        if !self.pool.as_ref().is_some_and(|own| Arc::ptr_eq(own, pool)) {
            let bytes = || codes.iter().map(|&code| pool.get(code).len() as u64 + 16).sum::<u64>();
            // A few short strings from a large pool are less work than a table for all of it.
            if codes.len() < pool.len() / 16 && bytes() < pool.len() as u64 {
                return out.extend(codes.iter().map(|&code| translate(pool.get(code))));
            }
            self.known = vec![0; pool.len()];
            self.pool = Some(pool.clone());
        }
        let known = self.known.as_mut_slice();
        out.extend(codes.iter().map(|&code| {
            let known = &mut known[code as usize];
            if *known == 0 {
                *known = translate(pool.get(code)) + 1;
            }
            *known - 1
        }));
    }
}

/// Collects the strings of one piece of a column, as a dictionary for as long as they repeat.
#[derive(Default)]
pub struct TextEncoder {
    interner: Interner,
    /// Takes over from the interner once most strings have turned out to be new.
    plain: Option<Pool>,
    codes: Vec<u32>,
}

impl TextEncoder {
    /// How many more new strings than repeated ones it takes to give up on a dictionary.
    const PATIENCE: usize = 1024;

    #[inline]
    pub fn push(&mut self, entry: &[u8]) {
        if let Some(pool) = &mut self.plain {
            return self.codes.push(pool.push(entry));
        }
        self.codes.push(self.interner.intern(entry));
        if 2 * self.interner.pool.len() > self.codes.len() + Self::PATIENCE {
            self.plain = Some(std::mem::take(&mut self.interner).into_pool());
        }
    }

    pub(crate) fn last_code(&self) -> u32 {
        self.codes.last().copied().unwrap_or_default()
    }

    /// Adds a row with the text of an earlier one.
    #[inline]
    pub(crate) fn repeat(&mut self, code: u32) {
        self.codes.push(code);
    }

    pub fn push_null(&mut self) {
        self.codes.push(0);
    }

    pub fn memory(&self) -> usize {
        self.plain.as_ref().unwrap_or(&self.interner.pool).memory()
    }

    pub fn finish(self) -> super::Data {
        super::Data::Text(self.codes.into(), self.plain.unwrap_or(self.interner.pool).share())
    }
}
