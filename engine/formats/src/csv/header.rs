//! Where a table begins, and whether its first row has the names.

use std::collections::BTreeSet;

use planlab_plan::Type;

use super::sample::{Kind, Row, usual_width};

const MOST_TITLE_ROWS: usize = 200;
/// This many rows below a possible header show what its columns hold.
const TELLING_ROWS: usize = 30;
/// This many rows can be titles even above a shorter table.
const FEW_TITLE_ROWS: usize = 10;
const TELLING_COLUMNS: usize = 100;

const DECLARED_TYPES: [(&str, Type); 12] = [
    ("string", Type::Text),
    ("char", Type::Text),
    ("boolean", Type::Boolean),
    ("byte", Type::TinyInt),
    ("short", Type::SmallInt),
    ("int", Type::Integer),
    ("long", Type::BigInt),
    ("float", Type::Double),
    ("double", Type::Double),
    ("date", Type::Date),
    ("time", Type::Time),
    ("timestamp", Type::Timestamp),
];

/// How many of the rows are titles, notes or comments above the table.
pub(super) fn title_rows(rows: &[Row]) -> usize {
    let comments = leading_comments(rows);
    comments + titles(&rows[comments..])
}

/// The last line that begins with # is the header, if it is as wide as the table and no other follows.
fn leading_comments(rows: &[Row]) -> usize {
    let is_comment = |row: &&Row| ["# ", "##"].iter().any(|mark| row.cells[0].starts_with(mark));
    let count = rows.iter().take_while(is_comment).count();
    let Some(next) = rows.get(count).filter(|_| count > 0) else { return 0 };
    let is_as_wide =
        rows[count - 1].cells.len() == next.cells.len() && rows[count - 1].filled() == next.filled();
    count - usize::from(is_as_wide && !is_evident_header(&rows[count..]))
}

fn titles(rows: &[Row]) -> usize {
    let width = usual_width(rows);
    if width == 1 {
        let is_set_off = rows.get(1).is_some_and(|row| row.follows_blank) && is_evident_header(&rows[1..]);
        return usize::from(is_set_off);
    }
    if let Some(start) = (1..rows.len().min(TELLING_ROWS)).find(|&at| widens_to_table(rows, at)) {
        return start;
    }
    let lone = rows.iter().take_while(|row| row.cells.len() == 1).count();
    let fullest = rows.iter().filter(|row| row.cells.len() == width).map(Row::filled).max().unwrap_or(0);
    let is_full =
        |row: &Row| row.extent() <= width && row.cells.len() >= fullest && 2 * row.filled() > fullest;
    let Some(first) = rows.iter().take(MOST_TITLE_ROWS).position(is_full) else { return lone };
    // Lines such as "Account;123" can be as wide as the table, but then a blank line sets them off.
    let begins_table =
        |at: &usize| rows[*at].follows_blank && is_full(&rows[*at]) && is_evident_header(&rows[*at..]);
    if let Some(start) = (first..rows.len().min(TELLING_ROWS)).find(begins_table)
        && (start <= first + 2 || !is_evident_header(&rows[first..start]))
    {
        return start;
    }
    if is_evident_header(&rows[lone..]) && rows[lone].filled() > 1 && !is_evident_header(&rows[first..]) {
        return lone;
    }
    let has_names = (0..width).all(|column| !rows[first].kind(column).is_typed());
    let is_title =
        |row: &Row| row.filled() == 1 && (row.cells.len() == 1 || (fullest > 2 && row.extent() < 3));
    let is_set_off = rows[first].follows_blank || rows[..first].iter().all(is_title);
    if is_evident_header(&rows[first..]) || (has_names && is_set_off) { first } else { lone }
}

/// Whether a blank row is followed by names that reach further right than any value above them.
fn widens_to_table(rows: &[Row], at: usize) -> bool {
    let (above, table) = rows.split_at(at);
    let (names, body) = (&table[0], &table[1..table.len().min(TELLING_ROWS)]);
    let reach = above.iter().map(Row::extent).max().unwrap_or(0);
    let is_widest = reach < names.extent() && body.iter().all(|row| row.extent() <= names.extent());
    if !is_set_off_names(names) || !is_widest || at > FEW_TITLE_ROWS.max(table.len()) {
        return false;
    }
    // A spreadsheet pads its titles with separators.
    let is_padded = above.iter().all(|row| row.cells.len() >= names.extent());
    is_evident_header(table)
        || (is_padded && 2 * body.iter().filter(|row| row.extent() > reach).count() > body.len())
}

fn is_set_off_names(row: &Row) -> bool {
    row.follows_blank && row.filled() > 1 && row.values().all(|cell| Kind::of(cell) == Kind::Text)
}

/// A row after a blank one that has more names than the first row, so that the table may begin there.
pub(super) fn rival_header<'a>(rows: &'a [Row<'a>]) -> Option<&'a Row<'a>> {
    let first = rows.first().filter(|first| !first.cells[0].is_empty())?;
    let is_rival = |row: &&Row| is_set_off_names(row) && row.filled() > first.filled();
    rows[..rows.len() - 1].iter().take(FEW_TITLE_ROWS).find(is_rival)
}

/// Whether the first row is unlike the rows below it in some column, and like them in no typed one.
pub(super) fn is_evident_header(rows: &[Row]) -> bool {
    let Likeness { words, others, alike, .. } = compare_first(rows);
    words + others > 0 && alike == 0
}

/// Whether the first row has the names. It has, unless it looks like data.
pub(super) fn has_header(rows: &[Row]) -> bool {
    let Some(first) = rows.first() else { return true };
    let Likeness { words, others, alike, .. } = compare_first(rows);
    let is_counting = first.filled() > 2 && first.values().zip(0..).all(|(cell, n)| cell.parse() == Ok(n));
    match rows.len() {
        1 => first.values().all(|cell| !Kind::of(cell).is_typed()),
        _ => words > 0 || others >= alike || is_counting,
    }
}

/// Whether each row begins with a label of its own, and has one field more than the header.
pub(super) fn lacks_first_name(rows: &[Row]) -> bool {
    let [header, others @ ..] = rows else { return false };
    let width = header.cells.len() + 1;
    let labels: BTreeSet<&str> =
        others.iter().filter(|row| row.cells.len() == width).map(|row| row.cells[0]).collect();
    others.len() > 1 && labels.len() == others.len() && others.iter().any(|row| row.extent() == width)
}

/// Whether a first row that is taken for the header may as well be data.
pub(super) fn is_doubtful(rows: &[Row]) -> bool {
    let typed = rows[0].values().filter(|name| Kind::of(name).is_typed()).count();
    let Likeness { words, others, alike, missing } = compare_first(rows);
    typed == 1 || alike > 0 || (missing > 0 && words + others == 0) || names_recur(rows)
}

/// Whether a name is also a value further down in its column.
fn names_recur(rows: &[Row]) -> bool {
    let Some((first, others)) = rows.split_first() else { return false };
    let recurs = |(column, name): (usize, &&str)| {
        !name.is_empty()
            && others.iter().any(|row| row.cells.get(column) == Some(name) && row.cells != first.cells)
    };
    !is_evident_header(rows) && first.cells.iter().enumerate().any(recurs)
}

/// How many columns of numbers, dates or booleans have what in their first row.
#[derive(Default)]
struct Likeness {
    words: usize,
    /// Values of another kind, such as dates or years above amounts.
    others: usize,
    alike: usize,
    /// No value, unless it is the unnamed index that pandas and R write first.
    missing: usize,
}

fn compare_first(rows: &[Row]) -> Likeness {
    let mut likeness = Likeness::default();
    let Some((first, others)) = rows.split_first() else { return likeness };
    let others = &others[..others.len().min(TELLING_ROWS)];
    let years: Vec<u32> = first.values().filter_map(year).collect();
    let is_series = years.len() > 2 && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1);
    for (column, cell) in first.cells.iter().enumerate().take(TELLING_COLUMNS) {
        let kinds: Vec<Kind> =
            others.iter().map(|row| row.kind(column)).filter(|kind| *kind != Kind::Missing).collect();
        let is_usual = |kind: &Kind| 2 * kinds.iter().filter(|other| *other == kind).count() > kinds.len();
        let Some(usual) = [Kind::Number, Kind::Moment, Kind::Boolean].into_iter().find(is_usual) else {
            continue;
        };
        let has_year = |row: &Row| row.cells.get(column).is_some_and(|cell| year(cell).is_some());
        // A table with a column for each year.
        let names_year = year(cell).is_some() && (is_series || (column > 0 && !others.iter().any(has_year)));
        match Kind::of(cell) {
            Kind::Missing => likeness.missing += usize::from(column > 0 || !cell.is_empty()),
            kind if kind == usual && !names_year => likeness.alike += 1,
            Kind::Text => likeness.words += 1,
            _ => likeness.others += 1,
        }
    }
    likeness
}

fn year(cell: &str) -> Option<u32> {
    cell.trim().parse().ok().filter(|year| (1900..=2100).contains(year))
}

/// Whether the names are as Calcite writes them, such as `EMPNO:int`.
pub(super) fn declares_types(names: &[String]) -> bool {
    let declared = names.iter().filter(|name| declaration(name).is_some()).count();
    2 * declared > names.len() && declared == names.iter().filter(|name| name.contains(':')).count()
}

pub(super) fn declaration(name: &str) -> Option<(&str, Type)> {
    let (name, ty) = name.rsplit_once(':')?;
    let known = DECLARED_TYPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(ty)).map(|(_, ty)| *ty);
    let decimal = || Type::named(&ty.to_ascii_uppercase().replace(' ', "")).filter(|ty| ty.is_decimal());
    Some((name, known.or_else(decimal)?))
}
