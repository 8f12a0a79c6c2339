//! Detecting separators, quotes and comments.

use super::header::is_evident_header;
use super::records::Dialect;
use super::sample::{Head, Kind, Row, Sample, usual_width};
use super::scanner::after_lines;
use super::settings::{Given, is_mark};

/// The rarer one is in text, the earlier it is here: the first wins a tie.
const SEPARATORS: [u8; 5] = *b"\x01\t;|,";

/// The separator that a first line such as `sep=;` declares to Excel.
pub(super) fn declared_separator(text: &[u8]) -> Option<u8> {
    let (word, rest) = text.strip_prefix(b"\"").unwrap_or(text).split_at_checked(4)?;
    let (&separator, rest) = rest.split_first()?;
    let is_alone =
        rest.iter().find(|byte| ![b'"', separator].contains(byte)).is_some_and(|end| b"\r\n".contains(end));
    (word.eq_ignore_ascii_case(b"sep=") && is_mark(separator) && is_alone).then_some(separator)
}

pub(super) fn detect(head: Head, given: &Given) -> Dialect {
    let with_separator = |separator| with_quoting(head, given, separator);
    let dialect = given.separator.map_or_else(|| with_best_separator(head, given), with_separator);
    let sample = Sample::new(head, dialect);
    let rows = sample.rows();
    Dialect {
        comment: given.comment.unwrap_or_else(|| has_comments(&rows).then_some(b'#')),
        trims: given.trims.unwrap_or_else(|| is_padded(&rows, sample.records.quoted_fields)),
        has_empty_text: given
            .has_empty_text
            .unwrap_or_else(|| !quotes_its_nulls(head, dialect, &sample, &rows)),
        ..dialect
    }
}

fn with_best_separator(head: Head, given: &Given) -> Dialect {
    let is_present = |separator: &u8| memchr::memchr(*separator, head.text).is_some();
    let mut best: Option<(f64, Dialect)> = None;
    let mut splits_values = Vec::new();
    for separator in SEPARATORS.into_iter().filter(is_present) {
        let dialect = with_quoting(head, given, separator);
        let sample = Sample::new(head, dialect);
        let rows = sample.rows();
        if !makes_columns(&rows, separator)
            || (sample.records.quoted_fields == 0 && are_lists(&rows, separator))
        {
            splits_values.extend((usual_width(&rows) > 1).then_some(separator));
            continue;
        }
        let score = score(&rows) - if sample.has_odd_quotes() { 0.5 } else { 0.0 };
        if best.is_none_or(|(highest, _)| score > highest) {
            best = Some((score, dialect));
        }
    }
    // A single column gets a separator that leaves its values whole.
    let harmless = || SEPARATORS.into_iter().rev().find(|separator| !splits_values.contains(separator));
    best.map_or_else(|| with_quoting(head, given, harmless().unwrap_or(b',')), |(_, dialect)| dialect)
}

/// False if the rows are rather a single column, some of whose values hold the separator.
fn makes_columns(rows: &[Row], separator: u8) -> bool {
    let Some(first) = rows.iter().position(|row| row.cells.len() > 1) else { return false };
    let table = &rows[first..];
    if first == 0 || is_evident_header(table) {
        return true;
    }
    let split: Vec<&Row> = table.iter().filter(|row| row.cells.len() > 1).collect();
    let is_one_value = |row: &&Row| {
        row.cells[1..].iter().all(|cell| cell.starts_with(' '))
            || Kind::of(&row.cells.join(",")) != Kind::Text
    };
    let width = usual_width(table);
    let is_regular = 10 * split.iter().filter(|row| row.cells.len() == width).count() >= 8 * table.len();
    let is_set_off = table[0].follows_blank || rows[..first].iter().all(|row| row.cells[0].starts_with('#'));
    is_regular
        && (is_set_off || (split.len() > first && !(separator == b',' && split.iter().all(is_one_value))))
}

/// Whether one word is directly above rows such as `red;blue`, which nothing shows to be a table.
fn are_lists(rows: &[Row], separator: u8) -> bool {
    let [name, lists @ ..] = rows else { return false };
    let Some(first) = lists.first().filter(|first| !first.follows_blank) else { return false };
    let is_word =
        matches!(name.cells[..], [word] if !word.trim().contains(' ') && !word.starts_with(['#', '`']));
    let is_text = |row: &Row| row.values().all(|cell| !Kind::of(cell).is_typed());
    b";|".contains(&separator)
        && is_word
        && !is_evident_header(lists)
        && !lists.iter().any(Row::is_rule)
        && (lists.iter().all(is_text)
            || (!is_text(first) && lists.iter().any(|row| row.cells.len() != first.cells.len())))
}

/// High if the rows have one width, and their cells hold no other separator.
fn score(rows: &[Row]) -> f64 {
    let width = usual_width(rows);
    let regular = rows.iter().filter(|row| row.cells.len() == width).count();
    let cells: Vec<&str> = rows.iter().flat_map(Row::values).take(2000).collect();
    let is_clean =
        |cell: &&&str| !cell.bytes().any(|byte| SEPARATORS.contains(&byte)) || Kind::of(cell).is_typed();
    let clean = cells.iter().filter(is_clean).count();
    2.0 * regular as f64 / rows.len() as f64 + clean as f64 / cells.len() as f64
}

fn with_quoting(head: Head, given: &Given, separator: u8) -> Dialect {
    let mut dialect = Dialect {
        separator,
        quote: given.quote.unwrap_or(Some(b'"')),
        has_backslashes: given.has_backslashes.unwrap_or(false),
        comment: given.comment.flatten(),
        trims: false,
        has_empty_text: true,
    };
    let holds = |bytes: &[u8]| memchr::memmem::find(head.text, bytes).is_some();
    if given.quote.is_none() && holds(b"'") && has_single_quotes(head, dialect) {
        dialect.quote = Some(b'\'');
    }
    if given.has_backslashes.is_none() && dialect.quote.is_some_and(|quote| holds(&[b'\\', quote])) {
        let escaped = Dialect { has_backslashes: true, ..dialect };
        if Sample::new(head, dialect).has_odd_quotes() && !Sample::new(head, escaped).has_odd_quotes() {
            return escaped;
        }
    }
    dialect
}

/// Apostrophes are common, so most rows must have a field in them, and none a field in double quotes.
fn has_single_quotes(head: Head, dialect: Dialect) -> bool {
    let is_sound = |has_backslashes| {
        let single = Sample::new(head, Dialect { quote: Some(b'\''), has_backslashes, ..dialect });
        !single.has_odd_quotes() && 2 * single.records.quoted_fields >= single.records.list.len().max(1)
    };
    (is_sound(false) || is_sound(true)) && Sample::new(head, dialect).records.quoted_fields == 0
}

/// Lines that begin with # are comments if some are amid the table, and none looks like one of its rows.
/// Those above the table are left to `skip`, since the last of them may be its header.
fn has_comments(rows: &[Row]) -> bool {
    let is_marked = |row: &&Row| row.cells[0].starts_with('#');
    let Some(width) = rows.iter().find(|row| !is_marked(row)).map(|row| row.cells.len()) else {
        return false;
    };
    let mut marked = rows.iter().skip_while(is_marked).filter(is_marked).peekable();
    let is_comment =
        |row: &Row| row.cells.len() < width || (row.filled() == 1 && row.cells[0].starts_with("# "));
    width > 1 && marked.peek().is_some() && marked.all(is_comment)
}

/// Whether a space follows the separators, as in `a, b, c`.
fn is_padded(rows: &[Row], quoted_fields: usize) -> bool {
    let table = || rows.iter().filter(|row| row.cells.len() > 1 && !row.is_rule());
    let cells = || table().flat_map(|row| &row.cells[1..]).filter(|cell| !cell.is_empty());
    let padded = cells().filter(|cell| cell.starts_with(' ')).count();
    2 * padded >= table().count().max(1) && cells().count() - padded <= quoted_fields + padded / 10
}

/// Whether quotes are around plain words too, and no field is left empty without them.
fn quotes_its_nulls(head: Head, dialect: Dialect, sample: &Sample, rows: &[Row]) -> bool {
    let is_plain = |cell: &str| cell.chars().all(|c| c.is_alphanumeric() || " _".contains(c));
    let is_all_quoted = |row: &Row| {
        let line = first_line(after_lines(head.text, row.line - head.line).unwrap_or_default());
        let alone = Sample::new(Head { text: line, is_all: true, ..head }, dialect);
        alone.records.quoted_fields == row.cells.len() && row.values().any(is_plain)
    };
    let (list, width) = (&sample.records.list, usual_width(rows));
    let has_bare_empty = list.iter().filter(|record| record.length > 1).any(|&record| {
        (0..record.length as usize).any(|column| sample.records.field(head.text, record, column).is_none())
    });
    rows.iter().find(|row| row.cells.len() == width).is_some_and(is_all_quoted) && !has_bare_empty
}

fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}
