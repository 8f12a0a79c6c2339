//! A workbook of any kind, opened by calamine, and the cells of its sheets one by one.

use std::fmt::Display;
use std::sync::Arc;

use calamine::{
    Data, DataRef, Dimensions, Ods, OdsError, Reader, Sheet, SheetType, Sheets, Style, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx, XlsxError,
};
use planlab_plan::{Error, Result};
use planlab_storage::{ByteSource, read_up_to};

use super::archive::{self, Kind};
use crate::stream::{Blocks, failed_read, too_large};
use crate::task::Outlet;

/// How the compound files of Office begin: .xls files, and workbooks of any kind that are encrypted.
const COMPOUND_MARK: &[u8] = b"\xD0\xCF\x11\xE0";
/// Calamine holds an .xls sheet, and hands out a copy of it.
const XLS_BYTES_PER_CELL: u64 = 2 * size_of::<Data>() as u64;
/// Unpacked, the size of a workbook that can be read again without a pause.
const QUICK_BYTES: u64 = 8 << 20;

pub(super) struct Book {
    sheets: Sheets<Blocks>,
    /// Whether [`Book::merged_cells`] takes little time.
    pub is_quick: bool,
}

/// A cell as calamine gives it.
pub(super) struct RawCell<'a> {
    pub row: u32,
    pub column: u32,
    pub value: DataRef<'a>,
    /// Its number format, if that is digits with leading zeros, as in `000-00-0000`.
    pub padding: Option<Arc<str>>,
}

pub(super) struct Cells<'a> {
    /// The last row, as far as the file can be trusted.
    pub last_row: u32,
    /// Row by row. Some may be empty.
    pub all: Box<dyn Iterator<Item = Result<RawCell<'a>>> + 'a>,
}

impl Book {
    pub async fn open(source: Arc<dyn ByteSource>, most_bytes: u64, outlet: &Outlet) -> Result<Book> {
        let bytes = || Blocks::new(source.clone());
        if read_up_to(&*source, 0, COMPOUND_MARK.len()).map_err(failed_read)? == COMPOUND_MARK {
            return match Xlsx::new(bytes()) {
                Err(XlsxError::Password) => Err(encrypted()),
                _ if source.size() > most_bytes => Err(too_large(most_bytes)),
                _ => open_xls(bytes(), most_bytes)
                    .map(|book| Book { sheets: Sheets::Xls(book), is_quick: true }),
            };
        }
        let (kind, size) = archive::check(bytes(), most_bytes, outlet).await?;
        let sheets = match kind {
            Kind::Xlsx => Sheets::Xlsx(Xlsx::new(bytes()).map_err(damaged)?),
            Kind::Xlsb => Sheets::Xlsb(Xlsb::new(bytes()).map_err(damaged)?),
            Kind::Ods => Sheets::Ods(Ods::new(bytes()).map_err(|error| match error {
                OdsError::Password => encrypted(),
                OdsError::InvalidMime(_) => Error::data("it is an OpenDocument file, but not a spreadsheet"),
                other => damaged(other),
            })?),
        };
        Ok(Book { sheets, is_quick: size <= QUICK_BYTES })
    }

    /// Those that have cells, and are not charts or macros.
    pub fn sheets(&self) -> Vec<Sheet> {
        self.sheets
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .cloned()
            .collect()
    }

    pub fn counts_from_1904(&self) -> bool {
        match &self.sheets {
            Sheets::Xlsx(book) => book.has_1904_epoch(),
            Sheets::Xlsb(book) => book.has_1904_epoch(),
            Sheets::Xls(book) => book.has_1904_epoch(),
            Sheets::Ods(_) => false,
        }
    }

    pub fn cells(&mut self, sheet: &str) -> Result<Cells<'_>> {
        Ok(match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                let paddings: Vec<_> = reader.styles().iter().map(padding).collect();
                let last_row = reader.dimensions().end.0;
                let next = std::iter::from_fn(move || reader.next_cell_with_style_id().transpose());
                let all = next.map(move |next| {
                    let (cell, style) = next.map_err(damaged)?;
                    Ok(RawCell { padding: paddings.get(style).cloned().flatten(), ..RawCell::of(&cell) })
                });
                Cells { last_row, all: Box::new(all) }
            }
            Sheets::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                let last_row = reader.dimensions().end.0;
                let next = std::iter::from_fn(move || reader.next_cell().transpose());
                Cells { last_row, all: Box::new(next.map(|next| Ok(RawCell::of(&next.map_err(damaged)?)))) }
            }
            book => {
                let range = book.worksheet_range(sheet).map_err(damaged)?;
                let ((top, left), (last_row, right)) = range.start().zip(range.end()).unwrap_or_default();
                let places =
                    (top..=last_row).flat_map(move |row| (left..=right).map(move |column| (row, column)));
                let all = places.map(move |(row, column)| {
                    let value = range.get_value((row, column)).map_or(DataRef::Empty, borrowed_form);
                    Ok(RawCell { row, column, value, padding: None })
                });
                Cells { last_row, all: Box::new(all) }
            }
        })
    }

    /// Reads the whole sheet again, in one go.
    pub fn merged_cells(&mut self, sheet: &str) -> Result<Vec<Dimensions>> {
        match &mut self.sheets {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Ods(_) => Ok(Vec::new()),
        }
    }

    /// The first formula whose result the file does not hold, as when a program wrote it. Only the first
    /// `most_cells` cells are looked at.
    pub fn uncalculated_formula(&mut self, sheet: &str, most_cells: usize) -> Option<(u32, u32)> {
        let Sheets::Xlsx(book) = &mut self.sheets else { return None };
        let mut reader = book.worksheet_cells_reader(sheet).ok()?;
        let cells = std::iter::from_fn(|| reader.next_cell_with_formula_metadata().ok()?);
        cells
            .take(most_cells)
            .find(|cell| cell.formula.is_some() && cell.value == DataRef::Empty)
            .map(|cell| cell.pos)
    }
}

impl<'a> RawCell<'a> {
    fn of(cell: &calamine::Cell<DataRef<'a>>) -> RawCell<'a> {
        let (row, column) = cell.get_position();
        RawCell { row, column, value: cell.get_value().clone(), padding: None }
    }
}

fn open_xls(bytes: Blocks, most_bytes: u64) -> Result<Xls<Blocks>> {
    let mut options = XlsOptions::default();
    options.max_cells = (options.max_cells as u64).min(most_bytes / XLS_BYTES_PER_CELL) as usize;
    Xls::new_with_options(bytes, options).map_err(|error| match error {
        XlsError::Password => encrypted(),
        XlsError::CellLimitExceeded { .. } => too_large(most_bytes),
        other => {
            Error::data(format!("it is a damaged workbook, or another kind of Office document ({other})"))
        }
    })
}

fn borrowed_form(value: &Data) -> DataRef<'static> {
    match value.clone() {
        Data::Int(number) => DataRef::Int(number),
        Data::Float(number) => DataRef::Float(number),
        Data::String(text) => DataRef::String(text),
        Data::Bool(truth) => DataRef::Bool(truth),
        Data::DateTime(moment) => DataRef::DateTime(moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text),
        Data::DurationIso(text) => DataRef::DurationIso(text),
        Data::Error(error) => DataRef::Error(error),
        Data::Empty => DataRef::Empty,
    }
}

fn padding(style: &Style) -> Option<Arc<str>> {
    let code = style.number_format.as_ref()?.format_code.replace(['\\', '"'], "");
    (code.starts_with("00") && code.chars().all(|mark| matches!(mark, '0' | '-' | ' '))).then(|| code.into())
}

pub(super) fn encrypted() -> Error {
    Error::data("it is encrypted; save a copy without the password")
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::data(format!("the workbook is damaged ({cause})"))
}
