//! Telling the totals and notes below a table from its rows.

use super::sample::{Kind, Row};

/// This many rows at the end of a file are looked at.
pub(super) const TELLING_ROWS: usize = 24;

const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "total général",
    "total general",
    "totale",
    "totaal",
];

/// How many of a file's last rows are not part of a table with this many columns.
pub(super) fn footer_rows(rows: &[Row], width: usize) -> usize {
    let is_sentence = |row: &Row| row.cells[1..].iter().all(|cell| cell.starts_with(' '));
    let is_loose =
        |row: &Row| row.cells.len() < width || (width > 1 && (row.filled() == 1 || is_sentence(row)));
    let is_aside =
        |row: &&Row| is_total(row) || (is_loose(row) && row.kind(0) == Kind::Text) || row.is_rule();
    let run = rows.iter().rev().take_while(is_aside).count();
    let begins_footer = |at: &usize| {
        let (row, is_spaced) = (&rows[*at], rows[*at - 1].follows_blank);
        match is_total(row) {
            true => *at > 1 && !rows[..*at].iter().any(is_total),
            false => (row.follows_blank && !is_spaced) || is_note(row, width),
        }
    };
    ((rows.len() - run).max(1)..rows.len()).find(begins_footer).map_or(0, |start| rows.len() - start)
}

fn is_total(row: &Row) -> bool {
    let mut values = row.values();
    let label = values.next().unwrap_or_default().trim_end_matches([':', ' ']).to_lowercase();
    let kinds: Vec<Kind> = values.map(Kind::of).collect();
    TOTAL_LABELS.contains(&label.as_str())
        && kinds.contains(&Kind::Number)
        && kinds.iter().all(|kind| matches!(kind, Kind::Number | Kind::Missing))
}

/// Whether it reads like a note, and not like a row that lacks fields.
fn is_note(row: &Row, width: usize) -> bool {
    let text = row.cells[0].trim().to_lowercase();
    let is_labeled =
        ["source:", "sources:", "note:", "notes:", "quelle:", "©"].iter().any(|s| text.starts_with(s));
    let is_prose = text.contains(": ")
        || text.starts_with(['(', '#', '*', '-', '+', '=', '`'])
        || text.split(' ').count() > 2
        || [" rows", " records"].iter().any(|end| text.ends_with(end));
    is_labeled || (row.cells.len() == 1 && width > 1 && is_prose)
}
