//! A result as aligned columns, for a terminal.

use std::io::{self, Write};

use planlab_protocol::Cell;
use planlab_session::Rows;
use unicode_width::UnicodeWidthStr;

use crate::report::printable;

pub fn write_table(rows: &Rows, out: &mut dyn Write) -> io::Result<()> {
    let header: Vec<Cell> = rows.columns().iter().map(|column| Some(column.name.clone())).collect();
    let lines =
        || std::iter::once(header.clone()).chain(rows.cells_from(0)).map(|row| row.into_iter().map(shown));
    let mut widths = vec![0; header.len()];
    for line in lines() {
        widths.iter_mut().zip(line).for_each(|(width, text)| *width = text.width().max(*width));
    }
    for (index, line) in lines().enumerate() {
        let padded = line.zip(&widths).zip(rows.columns()).map(|((text, width), column)| {
            let padding = " ".repeat(width - text.width());
            if column.numeric { padding + &text } else { text + &padding }
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join(" | ").trim_end())?;
        if index == 0 {
            writeln!(
                out,
                "{}",
                widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-+-")
            )?;
        }
    }
    writeln!(out, "({} row{})", rows.count(), if rows.count() == 1 { "" } else { "s" })
}

fn shown(cell: Cell) -> String {
    cell.map_or_else(|| "NULL".to_owned(), |text| printable(&text))
}
