//! Functions on text that work on its bytes, which are always valid UTF-8.

use planlab_plan::Expr;
use planlab_storage::{Data, Pool, Recoder, Vector};

use super::Kernel;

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
        let Data::Text(codes, pool) = args[0].data() else { return None };
        let (mut parts, mut part_codes) = (Pool::default(), Vec::with_capacity(codes.len()));
        Recoder::default().recode(codes, pool, &mut part_codes, &mut |text| {
            let rest = &text[after_characters(text, skipped).unwrap_or(text.len())..];
            parts.push(&rest[..after_characters(rest, kept).unwrap_or(rest.len())])
        });
        Some(args[0].with_data(Data::Text(part_codes.into(), parts.share())))
    }))
}
