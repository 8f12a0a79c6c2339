//! One sheet of an Excel or OpenDocument workbook.

mod archive;
mod body;
mod book;
mod cell;
mod grid;
mod header;
mod range;
mod sheet;

use calamine::SheetVisible;
use planlab_plan::{Error, Result};
use planlab_protocol::{Choice, SHEET_OPTION};
use planlab_storage::ReadRequest;

use crate::choices::{Setting, listed, offer, refuse_unknown, remark};
use crate::columns::HEADER;
use crate::stream::unpacked;
use crate::task::Outlet;
use crate::typing::DATE_ORDER;
use book::Book;
use grid::Grid;
use range::Range;
use sheet::{FILL_MERGED, HEADER_ROWS, RANGE, Sheet};

const SHEET: Setting = Setting { option: SHEET_OPTION, label: "Sheet", offers: &[], takes_others: true };

pub(crate) async fn read(request: ReadRequest, outlet: Outlet) -> Result<()> {
    refuse_unknown(&request.options, &[&SHEET, &RANGE, &HEADER, &HEADER_ROWS, &FILL_MERGED, &DATE_ORDER])?;
    let [file] = &request.files[..] else {
        return Err(Error::data("several workbooks cannot make one table; add them one by one"));
    };
    outlet.stage(0.1);
    let source = unpacked(file, request.most_bytes, &outlet).await?;
    let mut book = Book::open(source, request.most_bytes, &outlet).await?;
    let name = choose_sheet(&mut book, &request, &outlet).await?;
    outlet.stage(0.9);
    Sheet { book, name, request: &request, outlet: &outlet }.read().await
}

/// The one that is asked for, or the first that is visible and holds anything.
async fn choose_sheet(book: &mut Book, request: &ReadRequest, outlet: &Outlet) -> Result<String> {
    let (sheets, mut visible, mut hidden) = (book.sheets(), Vec::new(), Vec::new());
    for sheet in &sheets {
        // One that is damaged says so when it is read.
        let first_row = Grid::read(book, &sheet.name, Range::default(), (0, u64::MAX), outlet).await;
        if first_row.map_or(true, |grid| grid.is_partial) {
            let list = if sheet.visible == SheetVisible::Visible { &mut visible } else { &mut hidden };
            list.push(sheet.name.as_str());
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
