//! Checking a workbook's zip archive before calamine opens it. Calamine holds some parts whole however large
//! they are, and leaves others before their checksum.

use std::io::{self, BufReader, Read};

use planlab_plan::{Error, Result};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::book::damaged;
use crate::stream::{Blocks, explosion, refuse_explosion, too_large};
use crate::task::Outlet;

const BYTES_IN_STEP: u64 = 2 << 20;
const EVENTS_IN_STEP: u64 = 20_000;
/// What calamine holds for each cell of an OpenDocument sheet, even an empty one.
const BYTES_PER_CELL: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Xlsx,
    Xlsb,
    Ods,
}

/// Gives the kind of workbook, and its size when unpacked.
pub(super) async fn check(bytes: Blocks, most_bytes: u64, outlet: &Outlet) -> Result<(Kind, u64)> {
    let cut_off = |_| Error::data("it is cut off, or is not a workbook: its zip directory cannot be read");
    let mut archive = ZipArchive::new(bytes).map_err(cut_off)?;
    let kind = kind_of(&mut archive)?;
    let (mut parts, mut size, mut packed) = (Vec::new(), 0_u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_ascii_lowercase();
        if part.encrypted() {
            return Err(super::book::encrypted());
        }
        // Only the sheets of Excel's own formats are read as a stream.
        if !name.contains("worksheets/") && !name.contains("pivotcache") && part.size() > most_bytes {
            return Err(explosion(part.size(), most_bytes));
        }
        if !name.contains("media/") && !name.contains("pivotcache") {
            (size, packed) =
                (size.saturating_add(part.size()), packed.saturating_add(part.compressed_size()));
            parts.push(index);
        }
    }
    refuse_explosion(size, size / packed.max(1), most_bytes)?;
    let mut done = 0;
    for index in parts {
        let mut part = archive.by_index(index).map_err(damaged)?;
        let end = done + part.size();
        while let read @ 1.. =
            io::copy(&mut part.by_ref().take(BYTES_IN_STEP), &mut io::sink()).map_err(damaged)?
        {
            done += read;
            if done > end {
                return Err(damaged("a part is longer than it is said to be"));
            }
            outlet.pause(done as f64 / size as f64).await;
        }
    }
    if kind == Kind::Ods {
        check_repeats(archive.by_name("content.xml").map_err(damaged)?, most_bytes, outlet).await?;
    }
    Ok((kind, size))
}

fn kind_of(archive: &mut ZipArchive<Blocks>) -> Result<Kind> {
    let names: Vec<String> = archive.file_names().flatten().map(|name| name.to_ascii_lowercase()).collect();
    let has = |start: &str| names.iter().any(|name| name.trim_start_matches('/').starts_with(start));
    let what = match () {
        () if has("xl/workbook.bin") => return Ok(Kind::Xlsb),
        () if has("xl/") || has("xl\\") || has("workbook.xml") => return Ok(Kind::Xlsx),
        () if has("encrypted-package") => return Err(super::book::encrypted()),
        () if has("content.xml") && has("mimetype") => return Ok(Kind::Ods),
        () if has("word/") => "a Word document, not a workbook",
        () if has("ppt/") => "a PowerPoint presentation, not a workbook",
        () if has("index/document.iwa") => "an Apple Numbers or Pages document; export it as .xlsx or CSV",
        () => "a zip archive; unpack it first",
    };
    Err(Error::data(format!("it is {what}")))
}

/// A few bytes of OpenDocument can repeat a row or a cell a million times, and calamine makes them all.
async fn check_repeats(content: impl Read, most_bytes: u64, outlet: &Outlet) -> Result<()> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().check_end_names = false;
    let (mut buffer, mut size) = (Vec::new(), Expansion::default());
    for events in 1_u64.. {
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(element) | Event::Empty(element) => size.open(&element),
            Event::Text(text) => size.add_text(text.len() as f64),
            Event::Eof => break,
            _ => {}
        }
        buffer.clear();
        if size.bytes() > most_bytes as f64 {
            return Err(too_large(most_bytes));
        }
        if events % EVENTS_IN_STEP == 0 {
            outlet.pause(1.0).await;
        }
    }
    Ok(())
}

/// Counts in floats, which cannot overflow.
#[derive(Default)]
struct Expansion {
    /// Of all text, and of the cells of earlier sheets.
    held: f64,
    /// The row and the column after the current cell, and how often each is repeated.
    end: (f64, f64),
    repeats: (f64, f64),
    has_value: bool,
    /// The row and the column after the last that have a value.
    filled: (f64, f64),
}

impl Expansion {
    fn open(&mut self, element: &BytesStart<'_>) {
        let attribute = |name| element.try_get_attribute(name).ok().flatten().map(|found| found.value);
        let count = |name| attribute(name).and_then(|count| count.parse::<u64>().ok()).unwrap_or(1) as f64;
        match element.name().0 {
            "table:table" => *self = Expansion { held: self.bytes(), ..Expansion::default() },
            "table:table-row" => {
                self.repeats = (count("table:number-rows-repeated"), 0.0);
                self.end = (self.end.0 + self.repeats.0, 0.0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.repeats.1 = count("table:number-columns-repeated");
                self.end.1 += self.repeats.1;
                self.has_value = element.contains("value") || element.contains("formula");
                if self.has_value {
                    self.filled = (self.end.0, self.filled.1.max(self.end.1));
                    self.add_text(element.len() as f64);
                }
            }
            "text:s" => self.add_text(count("text:c")),
            _ => {}
        }
    }

    fn add_text(&mut self, bytes: f64) {
        if self.has_value {
            self.held += bytes * self.repeats.0 * self.repeats.1;
        }
    }

    fn bytes(&self) -> f64 {
        self.held + self.filled.0 * self.filled.1 * BYTES_PER_CELL as f64
    }
}
