use planlab_plan::ErrorKind;
use planlab_storage::ReadRequest;

use crate::fuzz;
use crate::reading::{Outcome, read, request, survives};
use crate::workbooks::{Parts, ods, part, sheet, xlsb, xlsx, zipped};

const XLS: &[u8] = include_bytes!("fixtures/orders.xls");
const ENCRYPTED: &[u8] = include_bytes!("fixtures/encrypted.xlsx");

fn open(parts: &Parts, options: &[(&str, &str)]) -> Outcome {
    read(request("t.xlsx", zipped(parts), options))
}

fn book(rows: &str) -> Parts {
    xlsx(&[("S", sheet(rows, &[]))], false)
}

fn excel(rows: &str) -> Outcome {
    open(&book(rows), &[])
}

/// The one column that these cells make, without its name.
fn column_of(cells: &str) -> String {
    let outcome = open(&book(&format!("v\n{}", cells.replace('|', "\n"))), &[]);
    outcome.table()[0].strip_prefix("v ").unwrap().to_owned()
}

fn doubts(outcome: &Outcome) -> Vec<&str> {
    outcome.report.remarks.iter().filter_map(|remark| remark.doubt.as_deref()).collect()
}

fn open_document() -> Parts {
    let (day, time) = (r#"office:date-value="2024-01-31""#, r#"office:time-value="PT12H30M05.5S""#);
    ods(&[
        ("", &[r#"office:string-value="day""#, r#"office:string-value="time""#]),
        (r#"table:number-rows-repeated="2""#, &[day, time, r#"table:number-columns-repeated="16000""#]),
        (r#"table:number-rows-repeated="1048000""#, &[r#"table:number-columns-repeated="16384""#]),
    ])
}

#[test]
fn cells_keep_their_kinds() {
    assert_eq!(column_of("1|=2||3"), "BIGINT: 1 | 2 | 3");
    assert_eq!(column_of("1|2.5|1e20"), "DOUBLE: 1.0 | 2.5 | 1e+20");
    assert_eq!(column_of("TRUE"), "BOOLEAN: true");
    assert_eq!(column_of("'12|'13"), "VARCHAR: 12 | 13");
    assert_eq!(column_of("501@5|123456@5|1234@6"), "VARCHAR: 00501 | 123456 | 012-34");
}

#[test]
fn text_among_values_is_a_value_only_if_nothing_is_lost() {
    assert_eq!(column_of("1|'2.5|n/a|#DIV/0!"), "DOUBLE: 1.0 | 2.5 | NULL | NULL");
    assert_eq!(column_of("1|'007|NA"), "VARCHAR: 1 | 007 | NA");
    assert_eq!(column_of("1|'12345678901234567890"), "VARCHAR: 1 | 12345678901234567890");
    assert_eq!(column_of("45322@1|2024-02-01"), "DATE: 2024-01-31 | 2024-02-01");
    assert_eq!(column_of("45322@1|01/02/2024|2.5|TRUE"), "VARCHAR: 2024-01-31 | 01/02/2024 | 2.5 | true");
    assert_eq!(
        excel("v\n1\n#N/A").remarks(),
        ["Errors such as #N/A are read as NULL, in 1 cell from A3 on."]
    );
    assert!(
        excel("v|w\n1|=").remarks()[0].starts_with("The file has no results for formulas such as that in B2")
    );
}

#[test]
fn dates_and_times_count_from_1900_or_1904() {
    assert_eq!(column_of("1@1|59@1|61@1|45322@1"), "DATE: 1900-01-01 | 1900-02-28 | 1900-03-01 | 2024-01-31");
    assert_eq!(column_of("31.01.2024|n/a"), "DATE: 2024-01-31 | NULL");
    assert_eq!(column_of("60@1"), "VARCHAR: 1900-02-29");
    assert_eq!(
        column_of("45322@1|45322.333333333@2"),
        "TIMESTAMP: 2024-01-31 00:00:00 | 2024-01-31 08:00:00"
    );
    assert_eq!(column_of("0@3|0.75@3"), "TIME: 00:00:00 | 18:00:00");
    assert_eq!(column_of("1.5@4|0.5@3"), "INTERVAL: 36:00:00 | 12:00:00");
    let from_1904 = xlsx(&[("S", sheet("v\n1@1\n43860@1", &[]))], true);
    assert_eq!(open(&from_1904, &[]).table(), ["v DATE: 1904-01-02 | 2024-01-31"]);
}

#[test]
fn titles_notes_and_blank_rows_and_columns_are_left_out() {
    for (rows, range) in [
        ("\n\n|a||b|c\n|x||1|2\n\n|y||3|4", "A3"),
        ("Report\na|b|c\nx|1|2\ny|3|4", "A2"),
        ("Report\nDate:|45322@1\n\na|b|c\nx|1|2\ny|3|4\n\nSource: us\nPage 1", "A4:C6"),
        ("|Group\na|b|c\nx|1|2\ny|3|4", "A2"),
    ] {
        let outcome = excel(rows);
        assert_eq!(outcome.table(), ["a VARCHAR: x | y", "b BIGINT: 1 | 3", "c BIGINT: 2 | 4"], "{rows}");
        assert_eq!(outcome.choice("range"), range);
    }
    assert_eq!(excel("Report\na|b\nx|y\nz|w").remarks(), ["1 row is left out above the table, as a title."]);
    assert_eq!(open(&book("a|b|c\n1|2|3\n4|5|6"), &[("range", "b1:B2")]).table(), ["b BIGINT: 2"]);
    assert!(
        open(&book("a"), &[("range", "B2:A1")]).cause().starts_with("the option range cannot be 'B2:A1'")
    );
    assert_eq!(excel("a|b\nx|1\nTotal|1").report.remarks[0].doubt.as_deref(), Some("range"));
}

#[test]
fn labels_with_values_above_the_table_are_left_out() {
    for (rows, range, is_doubted) in [
        ("Account|123\nFrom|45292@1\n\nday|text|sum\n45293@1|a|5", "A4", false),
        ("Account|123\nFrom|45292@1\nday|text|sum\n45293@1|a|5", "A3", false),
        ("Bank\nAccount|123\n\nOwner|Ann\nFrom|45292@1\n\nday|text|sum\n45293@1|a|5", "A7", false),
        ("Account|Giro\nOwner|Ann\n\nday|sum\n45293@1|5", "A4", true),
        ("name|n\nx|1\n\nday|text|sum\n45293@1|a|5", "A4", true),
    ] {
        let outcome = excel(rows);
        assert_eq!(
            (outcome.choice("range"), &*outcome.table()[0]),
            (range, "day DATE: 2024-01-02"),
            "{rows}"
        );
        assert!(outcome.remarks()[0].contains("left out above the table"));
        assert_eq!(doubts(&outcome) == ["range"], is_doubted, "{rows}");
    }
    for rows in ["name|n\nx|1\n\ny|many\nz|3", "name|n\n\ny|many\nz|3", "a|b\nx|y\n\nz|w\nu|v"] {
        assert_eq!(excel(rows).choice("range"), "A1", "{rows}");
    }
}

#[test]
fn a_first_or_last_row_that_may_be_data_is_doubted() {
    for rows in ["Ann\nBo|1\nCy|2", "Ann|n/a|x\nBo|1|y"] {
        assert_eq!(doubts(&excel(rows)), ["header"], "{rows}");
    }
    for rows in ["|name\n0|Bo\n1|Cy", "name|n\nBo|1|2"] {
        assert!(doubts(&excel(rows)).is_empty(), "{rows}");
    }
    let parts = book("n|v\na|1\n\nc");
    let outcome = open(&parts, &[]);
    assert_eq!(doubts(&outcome), ["range"]);
    assert_eq!(
        outcome.remarks(),
        ["1 row is left out below the table, as a note: 'c' in A4. The range A1 keeps it."]
    );
    assert_eq!(open(&parts, &[("range", "A1")]).table()[0], "n VARCHAR: a | c");
}

#[test]
fn the_levels_of_a_header_from_pandas_are_joined() {
    for count in [1, 9] {
        let rows = format!("||v\n||sum|mean\na|b\n{}", "x|p|1|2\n".repeat(count));
        let outcome = open(&xlsx(&[("S", sheet(&rows, &["C1:D1"]))], false), &[]);
        let columns: Vec<&str> = outcome.table().iter().filter_map(|it| it.split(':').next()).collect();
        assert_eq!(columns, ["a VARCHAR", "b VARCHAR", "v sum BIGINT", "v mean BIGINT"]);
        assert_eq!(doubts(&outcome), ["header_rows"]);
        assert_eq!(doubts(&excel(&rows)), ["range"]);
    }
}

#[test]
fn a_header_is_told_from_data() {
    let names = |rows| {
        excel(rows).table().iter().map(|it| it.split(' ').next().unwrap()).collect::<Vec<_>>().join(",")
    };
    assert_eq!(names("a|A|\nx|y|z"), "a,A_2,column3");
    assert_eq!(names("|value\n0|1.5\n1|2.5"), "column1,value");
    assert_eq!(names("|value\nx|y\nz|w"), "column1,value");
    assert_eq!(names("land|2023|2024\nx|1|2"), "land,2023,2024");
    assert_eq!(names("land|45322@1\nx|1"), "land,2024-01-31");
    assert_eq!(names("x|1|2\ny|3|4"), "column1,column2,column3");
    assert_eq!(names("x|n/a|2\ny|3|4"), "column1,column2,column3");
    assert_eq!(names("x|1990|2020\ny|1991|2001"), "column1,column2,column3");
    assert_eq!(open(&book("a\nb"), &[("header", "no")]).table(), ["column1 VARCHAR: a | b"]);
    assert_eq!(excel("1\n2|3|4\n5|6|7").table()[0], "column1 BIGINT: 1 | 2 | 5");
    assert_eq!(excel("a|b").table(), ["a VARCHAR: ", "b VARCHAR: "]);
}

#[test]
fn merged_cells_are_repeated_on_request() {
    let parts = xlsx(&[("S", sheet("g|n|\nx|1|2\n|3|4", &["B1:C1", "A2:A3"]))], false);
    let outcome = open(&parts, &[]);
    assert_eq!(outcome.table(), ["g VARCHAR: x | NULL", "n BIGINT: 1 | 3", "n_2 BIGINT: 2 | 4"]);
    assert_eq!(outcome.report.remarks[0].doubt.as_deref(), Some("fill_merged"));
    assert_eq!(open(&parts, &[("fill_merged", "true")]).table()[0], "g VARCHAR: x | x");
}

#[test]
fn names_that_group_others_are_part_of_them() {
    let names = |rows, merged: &[&str], options: &[(&str, &str)]| {
        let outcome = open(&xlsx(&[("S", sheet(rows, merged))], false), options);
        outcome.table().iter().map(|it| it.split(':').next().unwrap()).collect::<Vec<_>>().join(", ")
    };
    let expected = "g VARCHAR, 2024 a BIGINT, 2024 b BIGINT";
    assert_eq!(names("g|2024\n|a|b\nx|1|2", &["A1:A2", "B1:C1"], &[]), expected);
    assert_eq!(names("Title\n|2024\ng|a|b\nx|1|2", &["A1:C1", "B2:C2"], &[]), expected);
    assert_eq!(names("g|2024|2024\n|a|b\nx|1|2", &[], &[("header_rows", "2")]), expected);
    assert_eq!(names("Title\ng|a|b\nx|1|2", &["A1:B1"], &[]), "g VARCHAR, a BIGINT, b BIGINT");
}

#[test]
fn the_first_visible_sheet_with_cells_is_read_and_the_others_are_named() {
    let sheets = [("Blank", "|"), ("_Lists", "h\n0"), ("One", "a\n1"), ("Two", "b\n2")];
    let parts = xlsx(&sheets.map(|(name, rows)| (name, sheet(rows, &[]))), false);
    let outcome = open(&parts, &[]);
    assert_eq!((outcome.choice("sheet"), &outcome.report.other_sheets[..]), ("One", &["Two".to_owned()][..]));
    assert_eq!(outcome.remarks(), ["Hidden sheets are left out: _Lists."]);
    assert_eq!(open(&parts, &[("sheet", "_lists")]).table(), ["h BIGINT: 0"]);
    let unknown = open(&parts, &[("sheet", "Six")]);
    assert_eq!(unknown.cause(), "the option sheet cannot be 'Six'; it takes Blank, _Lists, One or Two");
    assert_eq!(excel("").cause(), "all of its sheets are empty");
}

#[test]
fn a_given_type_is_used_or_its_misfit_is_named() {
    let parts = book("a|b\n1|'007\n45322.5@2|8");
    let outcome = open(&parts, &[("type.b", "BIGINT")]);
    assert_eq!(outcome.table(), ["a VARCHAR: 1 | 2024-01-31 12:00:00", "b BIGINT: 7 | 8"]);
    assert_eq!(open(&parts, &[("type.a", "DATE")]).cause(), "cell A2, column a: '1' is not a valid DATE");
}

#[test]
fn the_other_kinds_of_workbook_are_read() {
    let expected = ["item VARCHAR: thé | 007", "count BIGINT: 2 | NULL", "day DATE: 2024-01-31 | 1999-12-31"];
    assert_eq!(read(request("t.csv", XLS, &[])).table(), expected);
    assert_eq!(open(&xlsb(), &[]).table(), ["n DOUBLE: 1.5"]);
    let expected = ["day DATE: 2024-01-31 | 2024-01-31", "time TIME: 12:30:05.5 | 12:30:05.5"];
    assert_eq!(open(&open_document(), &[]).table(), expected);
}

#[test]
fn a_preview_stops_early() {
    let parts = book(&format!("n\n{}x", "1\n".repeat(500)));
    let preview = read(ReadRequest { most_rows: Some(5), ..request("t.xlsx", zipped(&parts), &[]) });
    assert!(
        preview.table()[0].starts_with("n BIGINT") && open(&parts, &[]).table()[0].starts_with("n VARCHAR")
    );
}

#[test]
fn encrypted_and_damaged_workbooks_are_refused() {
    let cause = |bytes: &[u8]| read(request("t.xlsx", bytes, &[])).cause().to_owned();
    assert_eq!(cause(ENCRYPTED), "it is encrypted; save a copy without the password");
    let mut bytes = zipped(&book("a\n1"));
    assert!(cause(&bytes[..bytes.len() / 2]).starts_with("it is cut off"));
    let name = bytes.windows(10).position(|window| window == b"sheet0.xml").unwrap();
    bytes[name + 40] ^= 1;
    assert!(cause(&bytes).starts_with("the workbook is damaged"));
}

#[test]
fn a_small_file_of_a_huge_table_is_refused() {
    let mut bomb = book("a");
    bomb.push(part("xl/sharedStrings.xml", vec![b' '; 2 << 20]));
    let diagonal: String = (0..600).map(|row| "|".repeat(row) + "1\n").collect();
    let cell = r#"office:value="1" table:number-columns-repeated="90""#;
    let repeats = ods(&[(r#"table:number-rows-repeated="1000000""#, &[cell])]);
    for parts in [bomb, book(&diagonal), repeats] {
        let outcome = read(ReadRequest { most_bytes: 1 << 20, ..request("t.xlsx", zipped(&parts), &[]) });
        assert_eq!(outcome.columns.unwrap_err().kind, ErrorKind::Limit);
    }
    let corners = r#"<worksheet><dimension ref="A1:XFD1048576"/><sheetData><row><c r="A1"><v>1</v></c></row>
        <row><c r="XFD1048576"><v>2</v></c></row></sheetData></worksheet>"#;
    let outcome = open(&xlsx(&[("S", corners.to_owned())], false), &[]);
    assert_eq!(outcome.table(), ["column1 BIGINT: 1 | NULL", "column2 BIGINT: NULL | 2"]);
}

#[test]
fn fuzz_workbooks() {
    let rows = "Title\n\na|b|c|d\nx|1.5|45322@1|501@5\n|=2|0.5@3|#N/A\nTotal|TRUE|1.5@4|=\n\nNote";
    let books = [xlsx(&[("S", sheet(rows, &["A4:A5", "C3:D3"]))], false), xlsb(), open_document()];
    let whole: Vec<Vec<u8>> = books.iter().map(zipped).chain([XLS.to_vec()]).collect();
    fuzz::each_mutant(&whole, 600, |bytes| survives("t.xlsx", bytes));
    // Checksums catch most damage to an archive, so its parts are also damaged before they are packed.
    for parts in &books {
        for (at, (_, sample)) in parts.iter().enumerate() {
            fuzz::each_mutant(std::slice::from_ref(sample), 60, |bytes| {
                let mut parts = parts.clone();
                parts[at].1 = bytes;
                survives("t.xlsx", zipped(&parts));
            });
        }
    }
}
