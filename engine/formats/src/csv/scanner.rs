//! Finding the separators, quotes and line ends in text.

use super::records::Dialect;

#[inline]
pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Of the line end that `text` begins with. Python on Windows can write one with two carriage returns.
#[inline]
pub(super) fn line_end_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r', b'\r', b'\n', ..] => 3,
        _ => 1,
    }
}

/// The text after this many lines, if it has as many.
pub(super) fn after_lines(mut text: &[u8], lines: u64) -> Option<&[u8]> {
    for _ in 0..lines {
        text = &text[memchr::memchr2(b'\n', b'\r', text)?..];
        text = &text[line_end_length(text)..];
    }
    Some(text)
}

/// Goes from one separator, quote or line end to the next. It looks at 64 bytes at a time.
pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    pub is_all: bool,
    pub dialect: Dialect,
    pub line: u64,
    /// A bit for each mark that is still to come among the 64 bytes from `base`.
    marks: u64,
    base: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], is_all: bool, dialect: Dialect, line: u64) -> Scanner<'a> {
        Scanner { text, is_all, dialect, line, marks: marks_in(text, dialect), base: 0 }
    }

    /// The length of the text, if there are no more.
    #[inline]
    pub fn next_mark(&mut self) -> usize {
        while self.marks == 0 {
            self.base += 64;
            let Some(rest) = self.text.get(self.base..) else { return self.text.len() };
            self.marks = marks_in(rest, self.dialect);
        }
        let at = self.base + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        at
    }

    pub fn skip_line(&mut self) -> usize {
        loop {
            let at = self.next_mark();
            if self.text.get(at).is_none_or(|byte| is_line_end(*byte)) {
                return at;
            }
        }
    }

    /// Where the line after the one that ends at `end` begins. None if more text must come to tell.
    #[inline]
    pub fn pass_line_end(&mut self, end: usize) -> Option<usize> {
        if !self.is_all && end + 3 > self.text.len() {
            return None;
        }
        let length = line_end_length(&self.text[end..]);
        for _ in 1..length {
            self.next_mark();
        }
        self.line += 1;
        Some(self.text.len().min(end + length))
    }
}

/// A bit for each of the first 64 bytes. The loops are such that the compiler makes vector code of them.
#[inline]
fn marks_in(text: &[u8], dialect: Dialect) -> u64 {
    let mut padded = [0; 64];
    let bytes = text.first_chunk().unwrap_or_else(|| {
        padded[..text.len()].copy_from_slice(text);
        &padded
    });
    let (separator, quote) = (dialect.separator, dialect.quote.unwrap_or(b'\n'));
    let escape = if dialect.has_backslashes { b'\\' } else { quote };
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        let is_mark =
            (byte == separator) | (byte == quote) | (byte == escape) | (byte == b'\n') | (byte == b'\r');
        *flag = u8::from(is_mark);
    }
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | packed(eight))
}
