//! `planlab inspect`: how each file was read, and how a Parquet file is laid out.

use std::io::{self, Write};

use planlab_protocol::{
    Choice, ChunkLayout, FileLayout, ImportReport, LayoutWindow, Remark, StatedBound, TYPE_OPTION_PREFIX,
};
use unicode_width::UnicodeWidthStr;

use crate::load::Loader;
use crate::report::printable;

pub fn run(Loader { session, tables, .. }: Loader, out: &mut dyn Write) -> io::Result<()> {
    if tables.is_empty() {
        return Err(io::Error::other("there is no file to inspect; name one with --data"));
    }
    for (index, (table, report)) in tables.iter().enumerate() {
        writeln!(out, "{}Table {}", if index == 0 { "" } else { "\n" }, printable(table))?;
        write_aligned(report.choices.iter().map(choice_cells).collect(), out)?;
        report
            .remarks
            .iter()
            .try_for_each(|remark| writeln!(out, "{}", remark_line(table, remark, report)))?;
        if let Some(layout) = session.inspect(table, LayoutWindow::ALL).map_err(io::Error::other)? {
            write_layout(&layout, out)?;
        }
    }
    Ok(())
}

/// A doubt is a warning, with the flags that would settle it.
pub fn remark_line(table: &str, remark: &Remark, report: &ImportReport) -> String {
    let Some(option) = &remark.doubt else { return printable(&format!("note: {table}: {}", remark.text)) };
    let choice = report.choices.iter().find(|choice| choice.option == *option);
    let offers = choice.map(|choice| format!(", one of: {}", offers_of(choice))).unwrap_or_default();
    printable(&format!("warning: {table}: {} Choose with --with {option}=VALUE{offers}", remark.text))
}

fn offers_of(choice: &Choice) -> String {
    let values = choice.offers.iter().map(|offer| quoted(&offer.value));
    values.chain(choice.takes_others.then(|| "…".to_owned())).collect::<Vec<_>>().join(" ")
}

fn choice_cells(choice: &Choice) -> Vec<String> {
    // The types on offer are the same for every column.
    let offers =
        if choice.option.starts_with(TYPE_OPTION_PREFIX) { String::new() } else { offers_of(choice) };
    vec![quoted(&format!("{}={}", choice.option, choice.value)), offers]
}

/// As a shell would need it.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-.=/:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn write_layout(layout: &FileLayout, out: &mut dyn Write) -> io::Result<()> {
    let FileLayout { files, bytes, rows, group_count, .. } = layout;
    writeln!(out, "\nFiles: {files}, row groups: {group_count}, rows: {rows}, bytes: {bytes}")?;
    layout.writers.iter().try_for_each(|writer| writeln!(out, "Written by {}", printable(writer)))?;
    for group in &layout.groups {
        writeln!(
            out,
            "\nRow group {} in {}, rows: {}",
            group.number + 1,
            printable(&group.file),
            group.rows
        )?;
        let header =
            ["column", "type", "codec", "encodings", "bytes", "raw bytes", "nulls", "minimum", "maximum"];
        let lines =
            std::iter::once(header.map(str::to_owned).to_vec()).chain(group.chunks.iter().map(chunk_cells));
        write_aligned(lines.collect(), out)?;
    }
    Ok(())
}

fn chunk_cells(chunk: &ChunkLayout) -> Vec<String> {
    let bound = |bound: &Option<StatedBound>| match bound {
        Some(StatedBound { text, is_exact: true }) => text.clone(),
        Some(StatedBound { text, .. }) => format!("{text} (a bound)"),
        None => "unknown".to_owned(),
    };
    vec![
        chunk.column.clone(),
        chunk.logical_type.clone().unwrap_or_else(|| chunk.physical_type.clone()),
        chunk.codec.clone(),
        chunk.encodings.join(","),
        chunk.compressed_bytes.to_string(),
        chunk.raw_bytes.to_string(),
        chunk.nulls.map_or_else(|| "unknown".to_owned(), |nulls| nulls.to_string()),
        bound(&chunk.min),
        bound(&chunk.max),
    ]
}

fn write_aligned(mut lines: Vec<Vec<String>>, out: &mut dyn Write) -> io::Result<()> {
    lines.iter_mut().flatten().for_each(|cell| *cell = printable(cell));
    let width_of = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).map(width_of).collect();
    for line in &lines {
        let padded =
            line.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()));
        writeln!(out, "  {}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
