//! Functions on text that work on its bytes, which are always valid UTF-8.

use arrow_buffer::NullBuffer;
use planlab_plan::Expr;
use planlab_storage::{Data, Pool, Recoder, Vector};

use super::Kernel;

/// A batch with more new text than this is made row by row, which keeps to the memory limit.
const MOST_UNCOUNTED_BYTES: usize = 4 << 20;

pub(super) fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// Where the character after the first `count` begins, or None if there are fewer than `count`.
pub(super) fn after_characters(text: &[u8], count: usize) -> Option<usize> {
    (0..=text.len()).filter(|&at| text.get(at).is_none_or(|byte| starts_character(*byte))).nth(count)
}

pub(super) fn length(args: &[Vector]) -> Option<Vector> {
    let characters =
        |row| args[0].bytes(row).iter().map(|byte| i32::from(starts_character(*byte))).sum::<i32>();
    Some(args[0].with_data(Data::from_i32((0..args[0].len()).map(characters).collect())))
}

/// For a constant start and length.
pub(super) fn substring(args: &[Expr]) -> Option<Kernel> {
    let integer = |arg: &Expr| Some(arg.constant_value()?.as_exact()?.0);
    let start = integer(&args[1])? - 1;
    let end = match args.get(2) {
        Some(length) => start + integer(length).filter(|length| *length >= 0)?,
        None => i128::MAX,
    };
    let position = |position: i128| usize::try_from(position.max(0)).unwrap_or(usize::MAX);
    let (skipped, kept) = (position(start), position(end) - position(start));
    Some(Box::new(move |args| {
        map_entries(&args[0], |text, parts| {
            let rest = &text[after_characters(text, skipped).unwrap_or(text.len())..];
            parts.push(&rest[..after_characters(rest, kept).unwrap_or(rest.len())])
        })
    }))
}

/// Declines unless all the text is ASCII.
pub(super) fn recased(texts: &Vector, recase: fn(&mut [u8])) -> Option<Vector> {
    let (mut scratch, mut all_ascii) = (Vec::new(), true);
    let recased = map_entries(texts, |text, results| {
        all_ascii &= text.is_ascii();
        text.clone_into(&mut scratch);
        recase(&mut scratch);
        results.push(&scratch)
    });
    recased.filter(|_| all_ascii)
}

/// `map` adds the result for a string to a pool. Rows that share a long string share its result.
pub(super) fn map_entries(texts: &Vector, mut map: impl FnMut(&[u8], &mut Pool) -> u32) -> Option<Vector> {
    let Data::Text(codes, pool) = texts.data() else { return None };
    let (mut results, mut result_codes) = (Pool::default(), Vec::with_capacity(codes.len()));
    Recoder::default().recode(codes, pool, &mut result_codes, &mut |text| map(text, &mut results));
    Some(texts.with_data(Data::Text(result_codes.into(), results.share())))
}

/// `||` if `strict`, and else `concat`, which skips NULLs.
pub(super) fn joined(args: &[Vector], strict: bool) -> Option<Vector> {
    let (mut results, mut scratch) = (Pool::default(), Vec::new());
    for row in 0..args[0].len() {
        scratch.clear();
        for part in args.iter().filter(|arg| !arg.is_null(row)).map(|arg| arg.bytes(row)) {
            if results.memory() + scratch.len() + part.len() > MOST_UNCOUNTED_BYTES {
                return None;
            }
            scratch.extend_from_slice(part);
        }
        results.push(&scratch);
    }
    let nulls = NullBuffer::union_many(args.iter().filter(|_| strict).map(Vector::nulls));
    Some(Vector::new(Data::from_pool(results.share()), nulls))
}
