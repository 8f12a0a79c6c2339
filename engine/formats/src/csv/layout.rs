//! Working out, from the start of a file, how its table is laid out.

use planlab_plan::{Error, Result, counted};
use planlab_protocol::Remark;

use super::records::{Dialect, Records};
use super::sample::{Head, Kind, Row, Sample, usual_width};
use super::scanner::after_lines;
use super::settings::{Given, HEADER, Layout, Ragged, SEPARATOR, SKIP};
use super::{dialect, header};
use crate::choices::remark;

pub(super) fn detect(file: Head, given: &Given, remarks: &mut Vec<Remark>) -> Result<Layout> {
    let declared = dialect::declared_separator(file.text);
    let given = &Given { separator: given.separator.or(declared), ..given.clone() };
    let mut skip = given.skip.unwrap_or(declared.is_some().into());
    let dialect = dialect::detect(skipped(file, skip)?, given);
    let sample = Sample::new(skipped(file, skip)?, dialect);
    let rows = sample.rows();
    let titles = if given.skip.is_some() { 0 } else { header::title_rows(&rows) };
    if let Some(first) = rows.get(titles).filter(|_| titles > 0) {
        skip = first.line - 1;
        let cited = rows[0].cite(titles as u64, "line");
        let text = format!("Left out above the table: {cited}.");
        let may_be_data = rows[..titles].iter().any(|row| row.cells.len() >= first.cells.len().max(2))
            && (!first.follows_blank || rows[..titles].iter().any(|row| row.filled() > 1));
        remarks.push(Remark { text, doubt: may_be_data.then(|| SKIP.option.to_owned()) });
    }
    // The sample is taken again, so that it is the same when `skip` is given.
    let head = skipped(file, skip)?;
    let sample = Sample::new(head, dialect);
    let rows = sample.rows();
    let Some(first) = rows.first() else {
        Records::from_line(head.line).split(head.text, usize::MAX, head.is_all, dialect)?;
        return Err(Error::data(match head.is_all {
            true => "it is empty",
            false => "no row ends in its first megabyte; it may have a quote that is never closed",
        }));
    };
    let has_header = given.has_header.unwrap_or_else(|| header::has_header(&rows));
    if given.has_header.is_none() {
        remarks.extend(header_doubt(&rows, has_header));
    }
    if let Some(rival) = header::rival_header(&rows).filter(|_| given.skip.is_none()) {
        let (cited, lines) = (rival.cite(1, "line"), rival.line - 1);
        let text = format!("The table may begin only at {cited}, with {} to skip.", counted(lines, "line"));
        remarks.push(Remark { text, doubt: Some(SKIP.option.to_owned()) });
    }
    let has_row_names = has_header && header::lacks_first_name(&rows) && is_from_r(head, dialect, &rows);
    if has_row_names {
        let text = "The header has one name too few, so the first column is taken to label the rows, as R \
                    writes them. If the rows have a field too many instead, the names are above the wrong columns.";
        let doubt = given.has_header.is_none().then(|| HEADER.option.to_owned());
        remarks.push(Remark { text: text.to_owned(), doubt });
    }
    let unnamed = usize::from(has_row_names);
    let width = match (has_header, given.ragged) {
        (true, _) => unnamed + first.cells.len(),
        (false, Ragged::Fill) => rows.iter().map(|row| row.cells.len()).max().unwrap_or(1),
        (false, _) => usual_width(&rows),
    };
    if width == 1 && given.separator.is_none() {
        remarks.extend(other_separator(&rows));
    }
    Ok(Layout {
        dialect,
        skip,
        has_header,
        has_row_names,
        // A single column has no other way to write NULL.
        keeps_blank_rows: given.keeps_blank_rows.unwrap_or(width == 1),
        least_fields: if has_header { unnamed + first.extent() } else { width },
        width,
    })
}

/// Whether rows with a field more than the header are as R writes them, and not faulty.
fn is_from_r(head: Head, dialect: Dialect, rows: &[Row]) -> bool {
    let is_quoted =
        |row: &Row| after_lines(head.text, row.line - head.line).is_some_and(|line| line.starts_with(b"\""));
    let is_numbered = |row: &Row| row.cells[0].parse::<u64>().is_ok();
    let is_of_matrix =
        |row: &Row| !is_numbered(row) && (1..row.cells.len()).all(|column| row.kind(column) != Kind::Text);
    // A comma or a semicolon too many is a common slip, so with those only R's own numbering counts.
    let is_blank_separated = dialect.separator.is_ascii_whitespace();
    match rows.iter().take(3).all(is_quoted) {
        true => {
            is_blank_separated || rows[1..].iter().zip(1_u64..).all(|(row, n)| row.cells[0].parse() == Ok(n))
        }
        false => is_blank_separated && rows[1..].iter().all(is_of_matrix),
    }
}

/// Points out a separator that would split the values of a single column.
fn other_separator(rows: &[Row]) -> Option<Remark> {
    let values = rows.get(1..).filter(|values| !values.is_empty())?;
    let splits_evenly = |mark: &char| {
        let count = |row: &Row| row.cells[0].matches(*mark).count();
        values.len() > 1 && values.iter().all(|row| count(row) > 0 && count(row) == count(&values[0]))
    };
    if let Some(mark) = [';', '|'].into_iter().find(splits_evenly) {
        let text =
            format!("It is read as one column, but may be a title above columns that {mark} separates.");
        return Some(Remark { text, doubt: Some(SEPARATOR.option.to_owned()) });
    }
    let is_spaced = |row: &Row| row.cells[0].trim().contains(' ') && row.kind(0) == Kind::Text;
    let has_fields = |row: &Row| {
        let mut words = row.cells[0].split_whitespace();
        words.clone().count() > 2 || words.any(|word| Kind::of(word).is_typed())
    };
    (rows.iter().all(is_spaced) && values.iter().all(has_fields))
        .then(|| remark("It is read as one column. If spaces separate its columns, set separator to space."))
}

fn header_doubt(rows: &[Row], has_header: bool) -> Option<Remark> {
    let cited = rows[0].cite(1, "line");
    let text = match has_header {
        false => format!("The first row, {cited}, looks like data, so it is not taken for the names."),
        true if header::is_doubtful(rows) => {
            format!("The names are taken from {cited}, which may be a row of data.")
        }
        true => return None,
    };
    Some(Remark { text, doubt: Some(HEADER.option.to_owned()) })
}

pub(super) fn skipped(file: Head, lines: u64) -> Result<Head> {
    let text = after_lines(file.text, lines).ok_or_else(|| {
        let part = if file.is_all { "it" } else { "its first megabyte" };
        Error::data(format!("{part} has nothing after the {} to skip", counted(lines, "line")))
    })?;
    Ok(Head { text, line: lines + 1, ..file })
}
