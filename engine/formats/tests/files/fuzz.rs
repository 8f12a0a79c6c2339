//! Seeded damage to good files. `PLANLAB_FUZZ_ROUNDS` sets how much of it is tried.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Bytes that mean something to one format or another.
const MARKS: &[u8] = b"\0\x01\x7F\x80\xFF\xEF\r\n\t ,;:.-+eE09\"'\\[]{}<>/&";
/// Lengths and offsets at which arithmetic goes wrong.
const EXTREMES: [u64; 8] = [0, 1, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, i64::MAX as u64, u64::MAX];

pub fn rounds(by_default: usize) -> usize {
    std::env::var("PLANLAB_FUZZ_ROUNDS").map_or(by_default, |rounds| rounds.parse().unwrap())
}

/// Gives `check` damaged copies of the samples, and names the round in which it panics.
pub fn each_mutant(samples: &[Vec<u8>], by_default: usize, mut check: impl FnMut(Vec<u8>)) {
    for round in 0..rounds(by_default) {
        let mutant = mutate(&mut Rng::with_seed(round as u64), &samples[round % samples.len()]);
        let outcome = catch_unwind(AssertUnwindSafe(|| check(mutant)));
        assert!(outcome.is_ok(), "round {round} failed, on sample {}", round % samples.len());
    }
}

/// A copy with one to four faults. Most leave the length alone, so that offsets in the file still hold.
pub fn mutate(rng: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..=4) {
        if bytes.is_empty() {
            break;
        }
        let start = rng.usize(..bytes.len());
        let end = bytes.len().min(start + rng.usize(1..=32));
        let mark = MARKS[rng.usize(..MARKS.len())];
        match rng.u8(..12) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => bytes.insert(start, mark),
            3 => {
                let copy = bytes[start..end].repeat(rng.usize(1..=40));
                bytes.splice(start..start, copy);
            }
            4 | 5 => bytes[start] = mark,
            6 | 7 => bytes[start] ^= 1 << rng.u8(..8),
            8 | 9 => bytes[start] = rng.u8(..),
            _ => {
                let extreme = EXTREMES[rng.usize(..EXTREMES.len())].to_le_bytes();
                let width = if rng.bool() { 4 } else { 8 };
                bytes[start / 4 * 4..].iter_mut().zip(&extreme[..width]).for_each(|(byte, new)| *byte = *new);
            }
        }
    }
    bytes
}
