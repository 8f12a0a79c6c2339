//! Telling formats apart, and unpacking.

use planlab_plan::ErrorKind;
use planlab_storage::ReadRequest;

use crate::fuzz;
use crate::reading::{gzip, read, request, survives};
use crate::workbooks::{part, zipped};

const LINE: &[u8] = b"{\"a\": 1}\n";

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn content_counts_for_more_than_the_name() {
    for (name, text, format) in [
        ("pasted", " [{\"a\": 1}]", "json"),
        ("t.txt", "{\"a\": 1}\n{\"a\": 2}", "json"),
        ("t.csv", "[{\"a\": 1,, }]", "json"),
        ("t.json", "a,b\n1,2", "json"),
        ("t.csv", "[id],[name]\n1,x", "csv"),
        ("t.csv", "{\"a\": 1},x\n{\"a\": 2},y", "csv"),
        ("t.csv", "ORCID,ARROW1\n1,2", "csv"),
        ("t.xls", "a\tb\n1\t2", "csv"),
    ] {
        let outcome = read(request(name, text, &[]));
        assert_eq!(
            (&*outcome.report.choices[0].option, outcome.choice("format")),
            ("format", format),
            "{text}"
        );
    }
}

#[test]
fn the_option_counts_for_more_than_the_content() {
    assert_eq!(read(request("t.json", "a\n1", &[("format", "CSV")])).table(), ["a BIGINT: 1"]);
    let unknown = read(request("t.json", LINE, &[("format", "xml")]));
    assert_eq!(
        unknown.cause(),
        "the option format cannot be 'xml'; it takes parquet, csv, json, arrow or excel"
    );
    let misfit = read(request("t.json", LINE, &[("format", "arrow")]));
    assert_eq!(misfit.cause(), "it does not begin as an Arrow file or stream does");
}

#[test]
fn other_kinds_of_file_are_refused_by_name() {
    for (bytes, what) in [
        (vec![], "it is empty"),
        (gzip(b""), "it is empty"),
        (zipped(&vec![part("a.csv", "a")]), "it is a zip archive; unpack it first"),
        (zipped(&vec![part("word/document.xml", "a")]), "it is a Word document"),
        (b"SQLite format 3\0\x10".to_vec(), "it is a SQLite database"),
        (b"%PDF-1.7\n".to_vec(), "it is a PDF document"),
        (b"\x89PNG\r\n\x1A\n\0\0".to_vec(), "it is a PNG image"),
        (b"FEA1\0\0\0\0".to_vec(), "it is a Feather file of version 1"),
        (gzip(b"PAR1\x15\0"), "it is a packed Parquet file"),
        (b"\xEF\xBB\xBF\n<HTML><table>".to_vec(), "it is an HTML page"),
    ] {
        let outcome = read(request("t.xls", bytes, &[]));
        assert!(outcome.cause().starts_with(what), "{}", outcome.cause());
    }
}

#[test]
fn packed_files_may_have_several_members_but_no_faults() {
    for (codec, packed) in [("gzip", gzip(LINE)), ("zstd", zstd(LINE))] {
        assert_eq!(read(request("t", packed.repeat(2), &[])).table(), ["a BIGINT: 1 | 1"]);
        let cut = read(request("t", &packed[..packed.len() - 3], &[]));
        assert_eq!(cut.cause(), format!("its {codec} data is cut off"));
    }
    let mut packed = gzip(LINE);
    packed[12] ^= 1;
    assert!(read(request("t", packed, &[])).cause().starts_with("its gzip data is damaged"));
}

#[test]
fn a_file_that_would_unpack_to_terabytes_is_refused_by_its_start() {
    let packed = zstd(&vec![b' '; 16 << 20]).repeat(100_000);
    let error =
        read(ReadRequest { most_bytes: 1 << 30, ..request("t.json", packed, &[]) }).columns.unwrap_err();
    assert!(error.kind == ErrorKind::Limit && error.message.contains("it unpacks to about"), "{error}");
}

#[test]
fn fuzz_sniffing() {
    let utf16 = "\u{FEFF}[{\"a\": [1]}]".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let marks = [&b"ARROW1\0\0ARROW1"[..], b"\xFF\xFF\xFF\xFF\x08\0\0\0", b"PK\x03\x04\0", b"[a],[b]\n1,2"];
    let samples: Vec<Vec<u8>> =
        marks.map(Vec::from).into_iter().chain([gzip(LINE), zstd(LINE), utf16]).collect();
    fuzz::each_mutant(&samples, 2000, |bytes| survives("t", bytes));
}
