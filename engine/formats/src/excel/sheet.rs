//! Finding the table in a sheet, and saying what is doubtful about it.

use calamine::Dimensions;
use planlab_plan::{Error, Result, counted};
use planlab_protocol::{Choice, Remark};
use planlab_storage::ReadRequest;

use super::body::Body;
use super::book::Book;
use super::cell::{Content, cell_name, text_of};
use super::grid::{Cell, Grid};
use super::header::{
    groups_next_row, has_header, is_above_index_names, is_table, left_edge, may_lack_values,
};
use super::range::{Range, SAMPLE_ROWS};
use crate::choices::{Setting, YES_OR_NO, offer, remark};
use crate::columns::HEADER;
use crate::task::Outlet;

pub(super) const RANGE: Setting =
    Setting { option: "range", label: "Cells", offers: &[], takes_others: true };
pub(super) const HEADER_ROWS: Setting = Setting {
    option: "header_rows",
    label: "Rows of names",
    offers: &[("1", "1"), ("2", "2"), ("3", "3")],
    takes_others: true,
};
pub(super) const FILL_MERGED: Setting =
    Setting { option: "fill_merged", label: "Repeat merged cells", offers: YES_OR_NO, takes_others: false };

const MOST_HEADER_ROWS: u64 = 10;
/// How many cells are looked at for a formula without a result.
const FORMULA_SAMPLE: usize = 50_000;
const MOST_QUOTED_CHARS: usize = 40;
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub(super) struct Sheet<'a> {
    pub book: Book,
    pub name: String,
    pub request: &'a ReadRequest,
    pub outlet: &'a Outlet,
}

impl Sheet<'_> {
    pub async fn read(mut self) -> Result<()> {
        let options = &self.request.options;
        let fills = FILL_MERGED.flag(options)?;
        let given = self.given_range()?;
        let most_rows = self.request.most_rows.unwrap_or(u64::MAX).saturating_add(SAMPLE_ROWS as u64);
        let limits = (most_rows, self.request.most_bytes);
        let mut grid =
            Grid::read(&mut self.book, &self.name, given.unwrap_or_default(), limits, self.outlet).await?;
        let merged = match fills == Some(true) || self.book.is_quick {
            true => self.book.merged_cells(&self.name)?,
            false => Vec::new(),
        };
        let range = given.unwrap_or_else(|| Range::detect(&grid, &merged));
        self.cut(&mut grid, range)?;
        let body_top = self.find_header(&grid, &merged)?;
        self.spread(&mut grid, merged, body_top, fills)?;
        self.remark_on_formulas(&grid);
        self.remark_on_total(&grid, range);
        let (header, cells) =
            grid.cells().split_at(grid.cells().partition_point(|cell| u64::from(cell.row) < body_top));
        Body { cells, texts: grid.texts() }.give(header, self.request, self.outlet).await
    }

    fn given_range(&self) -> Result<Option<Range>> {
        let given = RANGE.given(&self.request.options)?;
        self.outlet.choose(RANGE.choice(given.unwrap_or("A1")));
        let wanted = "a first cell such as A3, or a range such as A3:F90";
        given.map(|text| Range::parse(text).ok_or_else(|| RANGE.refuse(text, wanted))).transpose()
    }

    fn cut(&self, grid: &mut Grid, range: Range) -> Result<()> {
        self.outlet.choose(RANGE.choice(range));
        self.remark_on_titles(grid, range);
        self.remark_on_notes(grid, range);
        grid.keep(range);
        match grid.cells().is_empty() {
            true => Err(Error::data(format!("the sheet {} is empty at {range}", self.name))),
            false => Ok(()),
        }
    }

    fn remark_on_titles(&self, grid: &Grid, range: Range) {
        let sample: Vec<&[Cell]> = grid.rows().take(SAMPLE_ROWS).collect();
        let count = sample.iter().take_while(|row| !range.contains(row[0].row, row[0].column)).count();
        let (titles, table) = sample.split_at(count);
        let (Some(last), Some(first)) = (titles.last(), table.first()) else { return };
        let text = format!("{} above the table, as a title.", left_out(count));
        let may_be_names = last[0].row + 1 == first[0].row && last[0].column > left_edge(table);
        let is_as_wide = titles.iter().any(|row| row.len() > 1 && row.len() >= first.len());
        let pairs = &titles[titles.iter().take_while(|row| row.len() == 1).count()..];
        if may_be_names {
            let (number, longer) = (last[0].row + 1, range.starting_at(last[0].row));
            self.offer_ranges((range, "Without the row above"), (longer, "With the row above"));
            let advice =
                format!("If row {number} has names too, set range to {longer} and raise header_rows.");
            self.doubt(&RANGE, format!("{text} {advice}"));
        } else if is_as_wide || is_table(pairs) {
            let whole = range.starting_at(titles[0][0].row);
            self.offer_ranges((range, "Without the rows above"), (whole, "With the rows above"));
            self.doubt(&RANGE, format!("{text} The range {whole} includes the title."));
        } else {
            self.outlet.remark(remark(text));
        }
    }

    /// A note cannot be told from a row that has only its first value.
    fn remark_on_notes(&self, grid: &Grid, range: Range) {
        let notes: Vec<&[Cell]> =
            grid.rows().rev().take_while(|row| !range.contains(row[0].row, row[0].column)).collect();
        let Some([first, ..]) = notes.last() else { return };
        let mut quoted = first.content.value(grid.texts()).to_string().replace(['\r', '\n'], " ");
        if let Some((end, _)) = quoted.char_indices().nth(MOST_QUOTED_CHARS) {
            quoted.replace_range(end.., "…");
        }
        let (rows, cell) = (left_out(notes.len()), cell_name(first.row, first.column));
        let whole = range.without_end();
        self.offer_ranges((range, "Without the note"), (whole, "With the note"));
        self.doubt(
            &RANGE,
            format!("{rows} below the table, as a note: '{quoted}' in {cell}. The range {whole} keeps it."),
        );
    }

    /// Gives the sheet's first row that is not part of the header.
    fn find_header(&self, grid: &Grid, merged: &[Dimensions]) -> Result<u64> {
        let options = &self.request.options;
        let sample: Vec<&[Cell]> = grid.rows().take(SAMPLE_ROWS).collect();
        let has_groups = groups_next_row(&sample, merged) && has_header(&sample[1..], false);
        let (given, given_rows) = (HEADER.flag(options)?, HEADER_ROWS.count(options)?);
        let has_header =
            given.unwrap_or_else(|| given_rows.is_some() || has_groups || has_header(&sample, true));
        self.outlet.choose(HEADER.choice(has_header));
        if !has_header {
            let text = "The first row looks like data, so the columns are numbered.";
            if given.is_none() {
                self.doubt(&HEADER, text.to_owned());
            }
            return Ok(0);
        }
        if given.is_none() && given_rows.is_none() && !has_groups && may_lack_values(&sample) {
            let text = "The first row is read as the names, but may be data with empty cells.";
            self.doubt(&HEADER, text.to_owned());
        }
        let rows = given_rows.unwrap_or_else(|| if has_groups { self.grouped_rows(&sample) } else { 1 });
        self.outlet.choose(HEADER_ROWS.choice(rows));
        if !(1..=MOST_HEADER_ROWS).contains(&rows) {
            return Err(
                HEADER_ROWS.refuse(&rows.to_string(), &format!("a number from 1 to {MOST_HEADER_ROWS}"))
            );
        }
        Ok(u64::from(sample[0][0].row) + rows)
    }

    /// How many rows a header takes whose first row groups the second.
    fn grouped_rows(&self, sample: &[&[Cell]]) -> u64 {
        if !is_above_index_names(&sample[1..]) || sample[0][0].column <= sample[2][0].column {
            return 2;
        }
        let number = u64::from(sample[2][0].row) + 1;
        self.doubt(
            &HEADER_ROWS,
            format!("Row {number} is read as the names of the first columns, not as data."),
        );
        (number - u64::from(sample[0][0].row)).min(MOST_HEADER_ROWS)
    }

    /// Names are always repeated. Values are only on request, since a number would then count twice.
    fn spread(
        &self,
        grid: &mut Grid,
        merged: Vec<Dimensions>,
        body_top: u64,
        fills: Option<bool>,
    ) -> Result<()> {
        self.outlet.choose(FILL_MERGED.choice(fills == Some(true)));
        let (mut spread, mut first_unfilled) = (Vec::new(), None);
        for mut area in merged {
            let Some(content) = grid.get(area.start) else { continue };
            if u64::from(area.start.0) < body_top {
                area.end.0 = area.start.0;
            } else if fills != Some(true) {
                first_unfilled = first_unfilled.or(Some(cell_name(area.start.0, area.start.1)));
                continue;
            }
            spread.push((area, content));
        }
        if let (Some(cell), None) = (first_unfilled, fills) {
            self.doubt(
                &FILL_MERGED,
                format!("Merged cells, as at {cell}, have their value once and are NULL beside it."),
            );
        }
        if spread.is_empty() { Ok(()) } else { grid.spread(&spread, self.request.most_bytes) }
    }

    fn remark_on_formulas(&mut self, grid: &Grid) {
        if grid.lists_empty_cells
            && let Some((row, column)) = self.book.uncalculated_formula(&self.name, FORMULA_SAMPLE)
        {
            self.outlet.remark(remark(format!(
                "The file has no results for formulas such as that in {}, so they are NULL. \
                 A spreadsheet program adds them when it saves.",
                cell_name(row, column)
            )));
        }
    }

    fn remark_on_total(&self, grid: &Grid, range: Range) {
        let Some(&[Cell { row: row @ 1.., content: Content::Text(code), .. }, _, ..]) =
            grid.rows().next_back()
        else {
            return;
        };
        let label = text_of(grid.texts(), code).trim_matches([' ', ':']).to_lowercase();
        if TOTALS.contains(&label.as_str()) && row > grid.cells()[0].row {
            let shorter = range.ending_at(row - 1, grid);
            self.offer_ranges((range, "With the total"), (shorter, "Without the total"));
            let number = u64::from(row) + 1;
            self.doubt(
                &RANGE,
                format!("Row {number} looks like a total. The range {shorter} leaves it out."),
            );
        }
    }

    fn offer_ranges(&self, chosen: (Range, &str), other: (Range, &str)) {
        let offers = [chosen, other].map(|(range, label)| offer(&range.to_string(), label)).into();
        self.outlet.choose(Choice { offers, ..RANGE.choice(chosen.0) });
    }

    fn doubt(&self, setting: &Setting, text: String) {
        self.outlet.remark(Remark { text, doubt: Some(setting.option.to_owned()) });
    }
}

fn left_out(rows: usize) -> String {
    format!("{} {} left out", counted(rows, "row"), if rows == 1 { "is" } else { "are" })
}
