//! Telling a file's format by its first bytes, and then by its name.

use planlab_plan::{Error, Result};

use crate::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Json,
    Arrow,
    Excel,
}

const UNPACK: &str = "unpack it first";
const EXPORT: &str = "export its data as CSV or Parquet";
const NO_TABLE: &str = "it holds no table that can be read";

/// Binary files that are not read: a mark and its offset, what it marks, and what to do.
const FOREIGN: [(&[u8], usize, &str, &str); 25] = [
    (b"PAR1", 0, "a packed Parquet file", UNPACK),
    (b"\x1F\x8B\x08", 0, "packed twice", UNPACK),
    (b"BZh", 0, "packed with bzip2", UNPACK),
    (b"\xFD7zXZ", 0, "packed with xz", UNPACK),
    (b"\x04\x22\x4D\x18", 0, "packed with LZ4", UNPACK),
    (b"7z\xBC\xAF", 0, "a 7-Zip archive", UNPACK),
    (b"Rar!\x1A", 0, "a RAR archive", UNPACK),
    (b"ustar", 257, "a tar archive", UNPACK),
    (b"FEA1", 0, "a Feather file of version 1", "save it again as version 2"),
    (b"SQLite format 3", 0, "a SQLite database", EXPORT),
    (b"DUCK", 8, "a DuckDB database", EXPORT),
    (b"\0\x01\0\0Standard ", 0, "an Access database", EXPORT),
    (b"Obj\x01", 0, "an Avro file", EXPORT),
    (b"ORC", 0, "an ORC file", EXPORT),
    (b"\x89HDF", 0, "an HDF5 file", EXPORT),
    (b"\x93NUMPY", 0, "a NumPy array", EXPORT),
    (b"$FL2", 0, "an SPSS file", EXPORT),
    (b"<stata_dta>", 0, "a Stata file", EXPORT),
    (b"\x80\x04\x95", 0, "a Python pickle", EXPORT),
    (b"\x80\x05\x95", 0, "a Python pickle", EXPORT),
    (b"\x89PNG", 0, "a PNG image", NO_TABLE),
    (b"\xFF\xD8\xFF", 0, "a JPEG image", NO_TABLE),
    (b"GIF8", 0, "a GIF image", NO_TABLE),
    (b"RIFF", 0, "an image, a sound or a video", NO_TABLE),
    (b"ftyp", 4, "an image or a video", NO_TABLE),
];

const WEB_PAGE: (&str, &str) = ("an HTML page", "if it shows a table, save that as .xlsx or CSV");
/// Text files that are not read, by how they begin in lower case.
const FOREIGN_TEXT: [(&str, (&str, &str)); 10] = [
    ("%pdf-", ("a PDF document", NO_TABLE)),
    ("{\\rtf", ("an RTF document", NO_TABLE)),
    ("<!doctype html", WEB_PAGE),
    ("<html", WEB_PAGE),
    ("<head>", WEB_PAGE),
    ("<meta ", WEB_PAGE),
    ("<table", WEB_PAGE),
    ("mime-version:", WEB_PAGE),
    ("<?xml", ("an XML document", "if it holds a table, save that as .xlsx, CSV or JSON")),
    ("version https://git-lfs", ("a Git LFS pointer", "fetch the real file with git lfs pull")),
];

impl Format {
    pub const ALL: [Format; 4] = [Format::Csv, Format::Json, Format::Arrow, Format::Excel];

    pub fn name(self) -> &'static str {
        match self {
            Format::Csv => "csv",
            Format::Json => "json",
            Format::Arrow => "arrow",
            Format::Excel => "excel",
        }
    }

    pub fn of_name(path: &str) -> Format {
        match extension(path).as_str() {
            "json" | "jsonl" | "ndjson" | "geojson" => Format::Json,
            "arrow" | "arrows" | "feather" | "ipc" => Format::Arrow,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Format::Excel,
            _ => Format::Csv,
        }
    }
}

/// In lower case. That of `a.json.gz` is `json`.
pub(crate) fn extension(path: &str) -> String {
    let mut extensions = path.rsplit('.').map(str::to_ascii_lowercase);
    extensions.find(|last| !matches!(last.as_str(), "gz" | "gzip" | "zst" | "zstd")).unwrap_or_default()
}

/// `head` is the start of the file, unpacked. A format that is known but not read is refused by its name.
pub(crate) fn sniff(path: &str, head: &[u8]) -> Result<Format> {
    let refuse = |what: &str, advice: &str| Err(Error::data(format!("it is {what}; {advice}")));
    // A CSV file's first column may well be called ORCID or ARROW1.
    let is_binary = head.iter().any(|byte| matches!(byte, 0..=8));
    if is_binary {
        if head.starts_with(b"ARROW1") || head.starts_with(&[0xFF; 4]) {
            return Ok(Format::Arrow);
        }
        if [b"PK\x03\x04", b"PK\x05\x06", b"\xD0\xCF\x11\xE0"].iter().any(|mark| head.starts_with(*mark)) {
            return Ok(Format::Excel);
        }
        let is_marked = |mark, offset| head.get(offset..).is_some_and(|rest: &[u8]| rest.starts_with(mark));
        if let Some((.., what, advice)) = FOREIGN.iter().find(|(mark, offset, ..)| is_marked(mark, *offset)) {
            return refuse(what, advice);
        }
    }
    let text = roughly_ascii(head);
    let start = text.trim_ascii_start().to_ascii_lowercase();
    if let Some((_, (what, advice))) =
        FOREIGN_TEXT.iter().find(|(mark, _)| start.starts_with(mark.as_bytes()))
    {
        return refuse(what, advice);
    }
    let is_utf16 = head.starts_with(b"\xFF\xFE") || head.starts_with(b"\xFE\xFF");
    Ok(match Format::of_name(path) {
        Format::Json => Format::Json,
        named @ (Format::Arrow | Format::Excel) if is_binary && !is_utf16 => named,
        _ if json::looks_like_json(&text) => Format::Json,
        _ => Format::Csv,
    })
}

/// Text without its byte order mark, in which ASCII's characters are single bytes even if it was UTF-16.
fn roughly_ascii(head: &[u8]) -> Vec<u8> {
    let units = |rest: &[u8], read: fn([u8; 2]) -> u16| {
        rest.as_chunks().0.iter().map(|unit| u8::try_from(read(*unit)).unwrap_or(b'?')).collect()
    };
    match head {
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.to_vec(),
        [0xFF, 0xFE, rest @ ..] | rest @ [_, 0, ..] => units(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] | rest @ [0, ..] => units(rest, u16::from_be_bytes),
        _ => head.to_vec(),
    }
}
