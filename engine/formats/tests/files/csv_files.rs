//! CSV files: encodings, dialects, and where the table is in them.

use planlab_plan::ErrorKind;
use planlab_storage::ReadRequest;

use crate::reading::{Outcome, gzip, parts, read, request};

pub fn csv(bytes: impl Into<Vec<u8>>) -> Outcome {
    csv_with(bytes, &[])
}

pub fn csv_with(bytes: impl Into<Vec<u8>>, options: &[(&str, &str)]) -> Outcome {
    read(request("t.csv", bytes, options))
}

#[track_caller]
pub fn assert_remark(outcome: &Outcome, words: &str, doubt: Option<&str>) {
    let remark = outcome.report.remarks.iter().find(|remark| remark.text.contains(words));
    assert_eq!(remark.map(|remark| remark.doubt.as_deref()), Some(doubt), "in {:?}", outcome.remarks());
}

const PETS: [&str; 2] = ["pet VARCHAR: Rex | Zoë", "age BIGINT: 9 | 2"];

#[test]
fn encodings_are_detected() {
    let text = "pet,age\r\nRex,9\r\nZoë,2\r\n";
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{text}");
    let files = [
        (marked.clone().into_bytes(), "utf-8"),
        (utf16(&marked, u16::to_le_bytes), "utf-16le"),
        (utf16(&marked, u16::to_be_bytes), "utf-16be"),
        (utf16(text, u16::to_le_bytes), "utf-16le"),
        (utf16(text, u16::to_be_bytes), "utf-16be"),
        (b"pet,age\r\nRex,9\r\nZo\xEB,2\r\n\x1A".to_vec(), "windows-1252"),
        (gzip(text.as_bytes()), "utf-8"),
    ];
    for (bytes, encoding) in files {
        let outcome = csv(bytes);
        assert_eq!((outcome.table(), outcome.choice("encoding")), (&PETS.map(String::from)[..], encoding));
    }
    assert_eq!(csv_with(*b"pet,age\nRex,9\nZo\x91,2", &[("encoding", "macintosh")]).table(), PETS);
}

#[test]
fn other_alphabets_are_guessed_with_a_doubt() {
    let cases = [
        (encoding_rs::WINDOWS_1251, ["Москва", "Новосибирск"]),
        (encoding_rs::SHIFT_JIS, ["東京都の人口です", "おおさかのまち"]),
    ];
    for (encoding, [first, second]) in cases {
        let outcome = csv(encoding.encode(&format!("city,n\n{first},1\n{second},2\n")).0);
        assert_eq!(outcome.table()[0], format!("city VARCHAR: {first} | {second}"));
        assert_remark(&outcome, first, Some("encoding"));
    }
}

#[test]
fn a_late_byte_decides_the_encoding() {
    let filler = format!("{},1\n", "x".repeat(200)).repeat(7000);
    let outcome = csv([b"a,b\n", filler.as_bytes(), b"caf\xE9,2\n"].concat());
    assert!(outcome.table()[0].ends_with("x | café"));
    let mixed = ["a,b\nné,0\n".as_bytes(), filler.as_bytes(), b"caf\xE9,2\n"].concat();
    assert!(csv(mixed.clone()).cause().starts_with("line 7003 is not utf-8 text"));
    let outcome = csv_with(mixed, &[("encoding", "mixed")]);
    assert!(outcome.table()[0].starts_with("a VARCHAR: né") && outcome.table()[0].ends_with("café"));
}

#[test]
fn dialects_and_surroundings_make_no_difference() {
    let files = [
        "pet;age\rRex;9\rZoë;2",
        "pet\tage\r\r\nRex\t9\r\r\nZoë\t2\r\r\n",
        "sep=:\npet:age\nRex:9\nZoë:2\n",
        "'pet','age'\n'Rex',9\n'Zoë',2\n",
        "pet, age\nRex, 9\n\"Zoë\", \"2\"\n",
        "| pet | age |\n|-----|----:|\n| Rex |   9 |\n| Zoë |   2 |\n",
        " pet | age\n-----+-----\n Rex |   9\n Zoë |   2\n(2 rows)\n",
        "```csv\npet,age\nRex,9\nZoë,2\n```\n",
        "pet,age,,\nRex,9,,\n,,,\n\nZoë,2,,\n,,,\n",
        "pet,age\nRex,9,\nZoë,2,\n",
        ",,\n,pet,age\n,Rex,9\n,Zoë,2\n",
        "Pets, by age\nas of May\n\npet;age\nRex;9\nZoë;2\n",
        "Pets;\n;\npet;age\nRex;9\nZoë;2\n;\nSource: the vet;\n",
        "Owner,Ana\nTown,Oslo\n\npet,age\nRex,9\nZoë,2\nTotal,11\n",
        "# made by hand, twice\npet,age\nRex,9\n# the cat\nZoë,2\n",
        "pet,age\nRex,9\nZoë,2\n\nPrinted on May 3, 2024\n",
        "pet,age\nRex,9\npet,age\nZoë,2\n",
    ];
    for text in files {
        assert_eq!(csv(text).columns, Ok(PETS.map(String::from).to_vec()), "{text:?}");
    }
}

#[test]
fn what_is_left_out_is_named_and_can_be_kept() {
    let text = "Report\n\npet,age\nRex,9\n,\nZoë,2\nTotal,11\n";
    let outcome = csv(text);
    assert_remark(&outcome, "line 1 ('Report')", None);
    assert_remark(&outcome, "no values: line 5", None);
    assert_remark(&outcome, "line 7 ('Total 11')", Some("footer"));
    assert_eq!((outcome.choice("skip"), outcome.choice("footer")), ("2", "1"));
    let kept = csv_with(text, &[("footer", "0"), ("blank_rows", "keep")]);
    assert_eq!(kept.table()[1], "age BIGINT: 9 | NULL | 2 | 11");
}

#[test]
fn rows_that_only_resemble_notes_stay() {
    assert_eq!(csv("pet,age,town\nRex,9,Oslo\nStray,,\n").table()[0], "pet VARCHAR: Rex | Stray");
    assert_eq!(csv("firm,land,n\nBP,UK,1\nEni,IT,2\nTotal,FR,3\n").table()[2], "n BIGINT: 1 | 2 | 3");
    assert_eq!(csv("#,tint\n1,#fff\n").table()[0], "# BIGINT: 1");
    assert_eq!(csv("tint,n\n#fff,1\nred,2\n#000,3\n").table()[1], "n BIGINT: 1 | 2 | 3");
}

#[test]
fn quotes_and_escapes() {
    let text = "\"a,b\",n\r\n\"say \"\"hi\"\"\r\nthere\",\"1\"\r\n\r\n\"\",3\r\n,2\r\n5\" nail,";
    let wanted = ["a,b VARCHAR: say \"hi\"\r\nthere |  | NULL | 5\" nail", "n BIGINT: 1 | 3 | 2 | NULL"];
    assert_eq!(csv(text).table(), wanted);
    assert_eq!(csv("a,n\n\"say \\\"hi\\\", \\\\\",1\n").table()[0], "a VARCHAR: say \"hi\", \\");
    assert_eq!(csv("a,n\n\"C:\\\",1\n").table()[0], "a VARCHAR: C:\\");
    assert_eq!(csv("\"a\",\"n\"\n\"\",\"1\"\n").table()[0], "a VARCHAR: NULL");
    let loose = csv("a\tn\n\"Hi\" she said\t1\n");
    assert_eq!(loose.table()[0], "a VARCHAR: \"Hi\" she said");
    assert_remark(&loose, "line 2", None);
    assert_eq!(csv_with("a\tn\n\"open\t1\n", &[("quote", "none")]).table()[0], "a VARCHAR: \"open");
}

#[test]
fn a_single_column_keeps_its_commas_and_blank_lines() {
    for text in ["n\n1\n\n2\n", "n\r\n1\r\n\r\n2\r\n\r\n", "n\r1\r\r2"] {
        assert_eq!(csv(text).table(), ["n BIGINT: 1 | NULL | 2"]);
    }
    assert_eq!(csv("price\n1,5\n2,25\n").table(), ["price DOUBLE: 1.5 | 2.25"]);
    assert_eq!(csv("name\nFox, Ed\nLee, Bo\n").table(), ["name VARCHAR: Fox, Ed | Lee, Bo"]);
}

#[test]
fn headers_of_all_kinds() {
    let names = |text: &str| -> Vec<String> {
        csv(text).table().iter().map(|column| column.split_once(": ").unwrap().0.to_owned()).collect()
    };
    assert_eq!(names("id,ID,\n1,2,3\n"), ["id BIGINT", "ID_2 BIGINT", "column3 BIGINT"]);
    assert_eq!(names("1,5;2,5\n3,5;4\n"), ["column1 DOUBLE", "column2 DOUBLE"]);
    assert_eq!(names("land,2023,2024\nNO,5,6\n"), ["land VARCHAR", "2023 BIGINT", "2024 BIGINT"]);
    assert_eq!(names("id,1,2\n7,0.5,3\n"), ["id BIGINT", "1 DOUBLE", "2 BIGINT"]);
    assert_eq!(names("NO:int,ZIP:string,AT:date\n1,2,\n"), ["NO INTEGER", "ZIP VARCHAR", "AT DATE"]);
    assert_eq!(names("a\tb\ng1\t1\t2\ng2\t3\t4\n"), ["column1 VARCHAR", "a BIGINT", "b BIGINT"]);
    assert_eq!(names("dc:date,title\nx,y\n"), ["dc:date VARCHAR", "title VARCHAR"]);
    assert_remark(&csv("Ada,1990\nBo,1985\n"), "looks like data", Some("header"));
    assert_eq!(csv_with("a,b\nc,d\n", &[("header", "false")]).table()[0], "column1 VARCHAR: a | c");
}

#[test]
fn a_faulty_row_is_named_by_its_line() {
    let cases: [(&[u8], &str); 9] = [
        (b"a,b\r\n\"1\r\n1\",2\r\n\r\n3\r\n4,5\r\n", "line 5 has 1 field, but the header has 2"),
        (b"a,b\n1,2,3\n", "line 2 has 3 fields, but the header has 2"),
        (b"a,b\nx,y,z\nu,v,w\n", "line 2 has 3 fields, but the header has 2"),
        (b"pet,age\nRex,9\nZo", "line 3 has 1 field"),
        (b"a,b\n1,\"open\n2,3\n", "line 2 has a quote that is never closed"),
        (b"a,b\n1,\"open\n2,\"x\"\n", "line 2 has a quote that is not closed where its field ends"),
        (b"a,b\n1,2\nx\0y,3\n", "line 3 holds binary data"),
        (b"\x07\x02\x90\x03\x04\x05\xFE\x11", "it is binary data"),
        (b"\n \n", "it is empty"),
    ];
    for (bytes, cause) in cases {
        assert!(csv(bytes).cause().starts_with(cause), "{}", csv(bytes).cause());
    }
}

#[test]
fn ragged_rows_can_be_filled_or_skipped() {
    let filled = csv_with("a,b\n1\n2,3\n", &[("ragged_rows", "fill")]);
    assert_eq!(filled.table(), ["a BIGINT: 1 | 2", "b BIGINT: NULL | 3"]);
    let skipped = csv_with("a,b\n1\n2,3\n4,5,6\n", &[("ragged_rows", "skip")]);
    assert_eq!(skipped.table(), ["a BIGINT: 2", "b BIGINT: 3"]);
    assert_remark(&skipped, "line 2 and 1 more", None);
}

#[test]
fn bad_options_are_refused_with_the_choices_still_there() {
    for (option, words) in
        [(("delimiter", ";"), "separator"), (("separator", "ab"), "tab"), (("skip", "9"), "9 lines")]
    {
        let outcome = csv_with("a,b\n1,2\n", &[option]);
        assert!(outcome.cause().contains(words), "{}", outcome.cause());
        assert_eq!(outcome.choice("header"), "auto");
    }
}

#[test]
fn parts_share_a_header_and_their_types() {
    let files = |last: &str| {
        parts(vec![
            ("0.csv", vec![]),
            ("1.csv", b"n,zip\n1,10001\n".to_vec()),
            ("2.csv.gz", gzip(last.as_bytes())),
        ])
    };
    assert_eq!(
        read(files("n,zip\n2.5,02134\n")).table(),
        ["n DOUBLE: 1.0 | 2.5", "zip VARCHAR: 10001 | 02134"]
    );
    let error = read(files("zip,n\n02134,2\n")).columns.unwrap_err();
    assert!(
        error.message.starts_with("cannot read parts/2.csv.gz: its column 1 is 'zip', but in parts/1.csv")
    );
}

#[test]
fn limits_are_kept() {
    let long: String = (0..200_000).map(|n| format!("{n},{n}\n")).collect();
    let text = format!("a,b\n{long}1,2,3\n");
    let preview = read(ReadRequest { most_rows: Some(10), ..request("t.csv", text.clone(), &[]) });
    assert!((10..50_000).contains(&preview.table()[0].split('|').count()));
    let tight = read(ReadRequest { most_bytes: 500_000, ..request("t.csv", text, &[]) });
    assert_eq!(tight.columns.unwrap_err().kind, ErrorKind::Limit);
    assert!(
        csv(format!("a,b\n1,\"{}", "x".repeat(40 << 20))).cause().starts_with("line 2 is over 32 MB long")
    );
    assert_eq!(csv(format!("a,b\n{}x", ",".repeat(30_000))).cause(), "line 2 has over 20000 fields");
}
