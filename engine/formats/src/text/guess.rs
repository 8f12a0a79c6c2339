//! Telling an encoding by the bytes alone.

use std::collections::BTreeSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The detector is slow, and this much is plenty for it.
const SAMPLE_BYTES: usize = 16 << 10;
/// With fewer distinct words beyond ASCII, the detector mixes up the Latin alphabets.
const TELLING_WORDS: usize = 8;
/// Western words hardly ever have this many bytes beyond ASCII in a row.
const TELLING_RUN: usize = 4;

/// Separators, digits and line ends leave zeros in one half of UTF-16's units.
pub(super) fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let units = head.as_chunks::<2>().0;
    let zeros = |half: usize| units.iter().filter(|unit| unit[half] == 0).count();
    let is_high = |half: usize| zeros(half) > units.len() / 8 + 1 && zeros(half) > 4 * zeros(1 - half);
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|(half, _)| is_high(*half)).map(|(_, encoding)| encoding)
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    // Hive separates fields with the byte 1.
    let controls = sample.iter().filter(|byte| matches!(byte, 0 | 2..=8 | 14..=25)).count();
    controls > sample.len() / 50 + 1
}

/// Whether it has as many well-formed characters beyond ASCII as faults.
pub(super) fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut characters, mut faults) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        characters += chunk.valid().bytes().filter(|byte| byte.leading_ones() > 1).count();
        faults += chunk.invalid().len();
    }
    characters >= faults
}

/// The encoding of text that is not Unicode. Without good signs of another, it is Windows-1252.
pub(super) fn legacy(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut words, mut fed) = (BTreeSet::new(), 0);
    // No encoding uses a byte below the digits within a character.
    for word in bytes.split(|byte| *byte < b'0' || *byte == b';').filter(|word| !word.is_ascii()) {
        let word = &word[..word.len().min(SAMPLE_BYTES)];
        if words.insert(word) {
            detector.feed(word, false);
            detector.feed(b" ", false);
        }
        fed += word.len();
        if fed > SAMPLE_BYTES {
            break;
        }
    }
    let has_run = |word: &&[u8]| word.split(u8::is_ascii).any(|run| run.len() >= TELLING_RUN);
    // Amounts such as £5 and 20° are no words.
    let spelled = words.iter().filter(|word| !word.iter().any(u8::is_ascii_digit)).count();
    match spelled >= TELLING_WORDS || words.iter().any(has_run) {
        true => detector.guess(None, Utf8Detection::Deny),
        false => WINDOWS_1252,
    }
}
