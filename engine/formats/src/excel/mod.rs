//! One sheet of an Excel or OpenDocument workbook.

mod archive;
mod body;
mod book;
mod cell;
mod grid;
mod range;

use calamine::SheetVisible;
use planlab_plan::{Error, Result};
use planlab_protocol::{Choice, Remark, SHEET_OPTION};
use planlab_storage::ReadRequest;

use crate::choices::{Setting, YES_OR_NO, counted, listed, offer, refuse_unknown, remark};
use crate::columns::HEADER;
use crate::stream::unpacked;
use crate::task::Outlet;
use body::Body;
use book::Book;
use cell::{Content, cell_name, text_of};
use grid::{Cell, Grid};
use range::{Range, SAMPLE_ROWS, has_header};

const SHEET: Setting = Setting { option: SHEET_OPTION, label: "Sheet", offers: &[], takes_others: true };
const RANGE: Setting = Setting { option: "range", label: "Cells", offers: &[], takes_others: true };
const FILL_MERGED: Setting =
    Setting { option: "fill_merged", label: "Repeat merged cells", offers: YES_OR_NO, takes_others: false };

/// A second look at a sheet cannot pause, so it is taken unasked only at this many cells.
const QUICK_CELLS: usize = 100_000;

/// The sheet that is being read.
struct Sheet<'a> {
    book: Book,
    name: String,
    request: &'a ReadRequest,
    outlet: &'a Outlet,
}

pub(crate) async fn read(request: ReadRequest, outlet: Outlet) -> Result<()> {
    refuse_unknown(&request.options, &[&SHEET, &RANGE, &HEADER, &FILL_MERGED])?;
    let [file] = &request.files[..] else {
        return Err(Error::data("several workbooks cannot make one table; add them one by one"));
    };
    outlet.stage(0.1);
    let source = unpacked(file, request.most_bytes, &outlet).await?;
    let mut book = Book::open(source, request.most_bytes, &outlet).await?;
    let name = choose_sheet(&mut book, &request, &outlet).await?;
    outlet.stage(0.9);
    let mut sheet = Sheet { book, name, request: &request, outlet: &outlet };
    let mut grid = sheet.read_range().await?;

    let sample: Vec<&[Cell]> = grid.rows().take(SAMPLE_ROWS).collect();
    let given = HEADER.flag(&request.options)?;
    let has_header = given.unwrap_or_else(|| has_header(&sample, true));
    outlet.choose(HEADER.choice(has_header));
    if given.is_none() && !has_header {
        outlet.remark(doubt(&HEADER, "The first row looks like data, so the columns are numbered.".into()));
    }
    sheet.spread_merged_cells(&mut grid, has_header)?;
    sheet.remark_on_doubts(&grid);
    let header_cells = grid.rows().next().filter(|_| has_header).map_or(0, <[Cell]>::len);
    let (header, cells) = grid.cells().split_at(header_cells);
    Body { cells, texts: grid.texts() }.give(header, &request, &outlet).await
}

/// The one that is asked for, or the first that is visible and holds anything.
async fn choose_sheet(book: &mut Book, request: &ReadRequest, outlet: &Outlet) -> Result<String> {
    let (sheets, mut visible, mut hidden) = (book.sheets(), Vec::new(), Vec::new());
    for sheet in &sheets {
        // One that is damaged says so when it is read.
        let first_row = Grid::read(book, &sheet.name, Range::default(), (0, u64::MAX), outlet).await;
        if first_row.map_or(true, |grid| grid.is_partial) {
            if sheet.visible == SheetVisible::Visible { &mut visible } else { &mut hidden }
                .push(sheet.name.as_str());
        }
        outlet.pause(1.0).await;
    }
    let names = || sheets.iter().map(|sheet| sheet.name.as_str());
    let given = SHEET.given(&request.options)?;
    let chosen = match given {
        Some(given) => names()
            .find(|name| *name == given)
            .or_else(|| names().find(|name| name.to_lowercase() == given.to_lowercase())),
        None => visible.iter().chain(&hidden).next().copied(),
    };
    let offers = visible.iter().map(|name| offer(name, name));
    let offers = offers.chain(hidden.iter().map(|name| offer(name, &format!("{name} (hidden)")))).collect();
    outlet.choose(Choice { offers, takes_others: false, ..SHEET.choice(chosen.or(given).unwrap_or("")) });
    let chosen = chosen.ok_or_else(|| match given {
        Some(given) => SHEET.refuse(given, &listed(names(), "or")),
        None => Error::data("all of its sheets are empty"),
    })?;
    hidden.retain(|name| *name != chosen);
    if given.is_none() && !hidden.is_empty() {
        outlet.remark(remark(format!("Hidden sheets are left out: {}.", listed(hidden, "and"))));
    }
    let others = visible.into_iter().filter(|name| *name != chosen).map(str::to_owned).collect();
    outlet.report(|report| report.other_sheets = others);
    Ok(chosen.to_owned())
}

impl Sheet<'_> {
    async fn read_range(&mut self) -> Result<Grid> {
        let wanted = "a first cell such as A3, or a range such as A3:F90";
        let parse = |text| Range::parse(text).ok_or_else(|| RANGE.refuse(text, wanted));
        let given = RANGE.given(&self.request.options)?;
        self.outlet.choose(RANGE.choice(given.unwrap_or("A1")));
        let given = given.map(parse).transpose()?;
        let most_rows = self.request.most_rows.unwrap_or(u64::MAX).saturating_add(SAMPLE_ROWS as u64);
        let limits = (most_rows, self.request.most_bytes);
        let mut grid =
            Grid::read(&mut self.book, &self.name, given.unwrap_or_default(), limits, self.outlet).await?;
        let range = given.unwrap_or_else(|| Range::detect(&grid));
        self.outlet.choose(RANGE.choice(range));
        let above = grid.rows().take_while(|row| row[0].row < range.top).count();
        let below =
            grid.rows().rev().take_while(|row| range.bottom.is_some_and(|last| row[0].row > last)).count();
        for (rows, place) in [(above, "above the table, as a title"), (below, "below the table, as a note")] {
            if rows > 0 {
                let verb = if rows == 1 { "is" } else { "are" };
                self.outlet
                    .remark(remark(format!("{} {verb} left out {place}.", counted(rows as u64, "row"))));
            }
        }
        grid.keep(range);
        match grid.cells().is_empty() {
            true => Err(Error::data(format!("the sheet {} is empty at {range}", self.name))),
            false => Ok(grid),
        }
    }

    /// Names are always spread. Values are only on request, since a number would then count twice.
    fn spread_merged_cells(&mut self, grid: &mut Grid, has_header: bool) -> Result<()> {
        let given = FILL_MERGED.flag(&self.request.options)?;
        let fills = given.unwrap_or(false);
        self.outlet.choose(FILL_MERGED.choice(fills));
        if !fills && (grid.is_partial || grid.listed > QUICK_CELLS) {
            return Ok(());
        }
        let header_row = grid.cells().first().map(|cell| cell.row).filter(|_| has_header);
        let (mut spread, mut first_left) = (Vec::new(), None);
        for mut area in self.book.merged_cells(&self.name)? {
            let Some(content) = grid.get(area.start) else { continue };
            if Some(area.start.0) == header_row {
                area.end.0 = area.start.0;
            } else if !fills {
                first_left = first_left.or(Some(area.start));
                continue;
            }
            spread.push((area, content));
        }
        if let (Some((row, column)), None) = (first_left, given) {
            let text = format!(
                "Merged cells, as at {}, have their value once and are NULL beside it.",
                cell_name(row, column)
            );
            self.outlet.remark(doubt(&FILL_MERGED, text));
        }
        if spread.is_empty() { Ok(()) } else { grid.spread(&spread, self.request.most_bytes) }
    }

    fn remark_on_doubts(&mut self, grid: &Grid) {
        let formula = grid.lists_empty_cells.then(|| self.book.uncalculated_formula(&self.name, QUICK_CELLS));
        if let Some((row, column)) = formula.flatten() {
            self.outlet.remark(remark(format!(
                "The file has no results for formulas such as that in {}, so they are NULL. A spreadsheet program adds them when it saves.",
                cell_name(row, column)
            )));
        }
        if let Some(&[Cell { row, content: Content::Text(code), .. }, _, ..]) = grid.rows().skip(1).last()
            && ["total", "totals", "grand total", "sum"]
                .contains(&text_of(grid.texts(), code).trim_matches([' ', ':']).to_lowercase().as_str())
        {
            let text = format!(
                "Row {} looks like a total. It is part of the table, unless the range ends above it.",
                u64::from(row) + 1
            );
            self.outlet.remark(doubt(&RANGE, text));
        }
    }
}

fn doubt(setting: &Setting, text: String) -> Remark {
    Remark { text, doubt: Some(setting.option.to_owned()) }
}
