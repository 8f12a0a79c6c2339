//! Small workbooks for tests, written part by part.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub type Parts = Vec<(String, Vec<u8>)>;

const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/// By their positions: general, a date, a date and time, a time, a duration, and two with leading zeros.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
    <numFmt numFmtId="165" formatCode="000\-00"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>
    <xf numFmtId="22"/><xf numFmtId="21"/><xf numFmtId="46"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs>
    </styleSheet>"#;

pub fn zipped(parts: &Parts) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn part(name: &str, bytes: impl Into<Vec<u8>>) -> (String, Vec<u8>) {
    (name.to_owned(), bytes.into())
}

/// A row on each line, with `|` between cells. A cell is a number, `number@style`, `TRUE`, `#error`,
/// `=` for a formula, `=number` for one with its result, or text, which a `'` may force.
pub fn sheet(rows: &str, merged: &[&str]) -> String {
    let cell = |text: &str| match (text.split_once('@'), text.split_at_checked(1)) {
        (_, None) => "<c/>".to_owned(),
        (Some((number, style)), _) => format!("<c s=\"{style}\"><v>{number}</v></c>"),
        (_, Some(("=", result))) => format!("<c><f>A1</f><v>{result}</v></c>"),
        (_, Some(("#", _))) => format!("<c t=\"e\"><v>{text}</v></c>"),
        _ if text == "TRUE" => "<c t=\"b\"><v>1</v></c>".to_owned(),
        _ if text.parse::<f64>().is_ok() => format!("<c><v>{text}</v></c>"),
        _ => format!("<c t=\"inlineStr\"><is><t>{}</t></is></c>", text.trim_start_matches('\'')),
    };
    let row = |line: &str| format!("<row>{}</row>", line.split('|').map(cell).collect::<String>());
    let merged: String = merged.iter().map(|area| format!("<mergeCell ref=\"{area}\"/>")).collect();
    let rows: String = rows.lines().map(row).collect();
    format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")
}

fn relations(relations: impl Iterator<Item = (&'static str, String)>) -> String {
    let one = |(id, (kind, target))| {
        format!(r#"<Relationship Id="r{id}" Type="{RELATION}/{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", relations.enumerate().map(one).collect::<String>())
}

fn package(extension: &str, book: Vec<u8>, sheets: Vec<Vec<u8>>) -> Parts {
    let path = |at| format!("worksheets/sheet{at}.{extension}");
    let targets = (0..sheets.len()).map(|at| ("worksheet", path(at)));
    let mut parts = vec![
        part("_rels/.rels", relations([("officeDocument", format!("xl/workbook.{extension}"))].into_iter())),
        part(&format!("xl/_rels/workbook.{extension}.rels"), relations(targets)),
        part(&format!("xl/workbook.{extension}"), book),
    ];
    parts.extend(sheets.into_iter().enumerate().map(|(at, sheet)| part(&format!("xl/{}", path(at)), sheet)));
    parts
}

/// A sheet whose name begins with `_` is hidden.
pub fn xlsx(sheets: &[(&str, String)], counts_from_1904: bool) -> Parts {
    let entry = |(at, (name, _)): (usize, &(&str, String))| {
        let state = if name.starts_with('_') { "hidden" } else { "visible" };
        format!(r#"<sheet name="{name}" state="{state}" r:id="r{at}"/>"#)
    };
    let entries: String = sheets.iter().enumerate().map(entry).collect();
    let book = format!(
        r#"<workbook><workbookPr date1904="{counts_from_1904}"/><sheets>{entries}</sheets></workbook>"#
    );
    let mut parts = package("xml", book.into(), sheets.iter().map(|(_, xml)| xml.clone().into()).collect());
    parts.push(part("xl/styles.xml", STYLES));
    parts
}

/// One sheet, with `n` above the number 1.5.
pub fn xlsb() -> Parts {
    let record = |kind: u16, fields: &[&[u8]]| {
        let kind = if kind < 0x80 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
        [kind, vec![fields.concat().len() as u8], fields.concat()].concat()
    };
    let wide = |text: &str| {
        [vec![text.len() as u8, 0, 0, 0], text.bytes().flat_map(|it| [it, 0]).collect()].concat()
    };
    let book = [record(0x9C, &[&[0; 8], &wide("r0"), &wide("S")]), record(0x90, &[]), record(0x84, &[])];
    let sheet = [
        record(0x94, &[&[0; 16]]),
        record(0x91, &[]),
        record(0, &[&[0; 4]]),
        record(6, &[&[0; 8], &wide("n")]),
        record(0, &[&[1, 0, 0, 0]]),
        record(5, &[&[0; 8], &1.5_f64.to_le_bytes()]),
        record(0x92, &[]),
        record(0x82, &[]),
    ];
    package("bin", book.concat(), vec![sheet.concat()])
}

/// Takes the attributes of each row, and those of each of its cells.
pub fn ods(rows: &[(&str, &[&str])]) -> Parts {
    let row = |(own, cells): &(&str, &[&str])| {
        let cells: String = cells.iter().map(|cell| format!("<table:table-cell {cell}/>")).collect();
        format!("<table:table-row {own}>{cells}</table:table-row>")
    };
    let rows: String = rows.iter().map(row).collect();
    vec![
        part("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        part("META-INF/manifest.xml", "<manifest:manifest/>"),
        part("content.xml", format!(r#"<table:table table:name="S">{rows}</table:table>"#)),
    ]
}
