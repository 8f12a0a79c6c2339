//! How keys lie in a table, for the executor that fills it and for the generated code that reads it.
//!
//! A key is one 64-bit word for each of its columns. A table numbers its keys, and has two flat arrays: `words`, with
//! one key after another, and `places`, each of which holds a key's number plus one, or zero.

/// The lowest words stand for NULL, and then for integers that have no word of their own.
pub const NULL_WORD: i64 = i64::MIN;
pub const FIRST_PLAIN_WORD: i64 = i64::MIN + (1 << 33);

pub const MIX_ROTATION: u32 = 29;
pub const MIX_FACTORS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93];

/// How a key's place is found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placing {
    /// Like a cell of an array with one axis for each column, the last of which varies fastest.
    Grid(Vec<Axis>),
    /// From the high half of the [`mix`] of its words, and then by linear probing. The places are a power of two.
    Hashed { places: u32 },
}

/// It has `span` steps for words from `min` on, then one for all other words, then one for NULL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub min: i64,
    pub span: u32,
}

impl Axis {
    pub fn steps(self) -> u32 {
        self.span + 2
    }

    #[inline]
    pub fn step(self, word: i64) -> u32 {
        (word.wrapping_sub(self.min) as u64).min(self.span.into()) as u32
    }
}

/// Which bit of a sieve stands for a word. If that bit is not set, no key has the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meshing {
    /// The word's step.
    Exact(Axis),
    /// A Bloom filter with one hash, of a power of two of bits.
    Bloom { bits: u32 },
}

impl Meshing {
    #[inline]
    pub fn bit(self, word: i64) -> u32 {
        match self {
            Meshing::Exact(axis) => axis.step(word),
            Meshing::Bloom { bits } => (mix(0, word as u64) >> 32) as u32 & (bits - 1),
        }
    }
}

/// Stirs a word into a hash, whose high bits are the best. It has no seed, so every run is the same.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let stirred = (hash.rotate_left(MIX_ROTATION) ^ word).wrapping_mul(MIX_FACTORS[0]);
    (stirred ^ stirred >> 32).wrapping_mul(MIX_FACTORS[1])
}
