//! Writing results, and reading them back.

use planlab_formats::AllFormats;
use planlab_plan::{Result, Type, Value};
use planlab_protocol::ExportFormat;
use planlab_storage::{Formats, PIECE_ROWS, Piece, Vector};

use crate::{describe, import};

/// A name, a type and the text of each value, in which `NULL` is NULL.
type Column<'a> = (&'a str, &'a str, &'a [&'a str]);

const EVERY_TYPE: &[Column] = &[
    ("truth", "BOOLEAN", &["true", "NULL", "false"]),
    ("tiny", "TINYINT", &["-128", "NULL", "127"]),
    ("small", "SMALLINT", &["-32768", "NULL", "32767"]),
    ("int", "INTEGER", &["-2147483648", "NULL", "0"]),
    ("big", "BIGINT", &["9223372036854775807", "NULL", "-1"]),
    ("price", "DECIMAL(5,2)", &["-999.99", "NULL", "0.10"]),
    ("wide", "DECIMAL(38,10)", &["9999999999999999999999999999.9999999999", "NULL", "0.0000000001"]),
    ("real", "REAL", &["0.1", "NULL", "-Infinity"]),
    ("double", "DOUBLE", &["NaN", "NULL", "2.5e-300"]),
    ("text", "VARCHAR", &["", "NULL", "é\n\"😀"]),
    ("blob", "BLOB", &["\\x00\\xFF", "NULL", ""]),
    ("day", "DATE", &["0001-01-01", "NULL", "9999-12-31"]),
    ("clock", "TIME", &["23:59:59.999999", "NULL", "00:00:00"]),
    ("moment", "TIMESTAMP", &["1969-12-31 23:59:59.000001", "NULL", "2024-02-29 12:00:00"]),
    ("span", "INTERVAL", &["1 year 2 months 3 days 04:05:06.007", "NULL", "1 day"]),
    ("any", "JSON", &["{\"a\":[1]}", "NULL", "2"]),
    ("list", "INTEGER[][]", &["[[1,null],[],null]", "NULL", "[]"]),
    (
        "pair",
        "STRUCT(a DATE, b INTERVAL)",
        &["{\"a\":\"2024-01-01\",\"b\":\"1 day\"}", "NULL", "{\"a\":null,\"b\":null}"],
    ),
    ("map", "MAP(INTEGER, VARCHAR[])", &["{\"1\":[\"x\"],\"2\":null}", "NULL", "{}"]),
];

fn type_of(name: &str) -> Type {
    Type::named(name).unwrap()
}

fn vector((_, ty, texts): &Column) -> Vector {
    let value =
        |text: &&str| if *text == "NULL" { Value::Null } else { Value::parse(text, type_of(ty)).unwrap() };
    Vector::from_values(&texts.iter().map(value).collect::<Vec<_>>(), type_of(ty))
}

fn written(format: ExportFormat, columns: &[Column]) -> Result<Vec<u8>> {
    let named = columns.iter().map(|(name, ty, _)| (name.to_string(), type_of(ty))).collect();
    let (mut writer, mut bytes) = (AllFormats.writer(format, named)?, Vec::new());
    let vectors: Vec<Vector> = columns.iter().map(vector).collect();
    for row in 0..columns[0].2.len() {
        bytes.extend(
            writer.write(&Piece::new(1, vectors.iter().map(|vector| vector.slice(row, 1)).collect()))?,
        );
    }
    bytes.extend(writer.finish()?);
    Ok(bytes)
}

fn text(format: ExportFormat, columns: &[Column]) -> String {
    String::from_utf8(written(format, columns).unwrap()).unwrap()
}

fn read_back(format: ExportFormat, columns: &[Column]) -> Vec<String> {
    describe(
        &import(&format!("result.{format:?}").to_lowercase(), written(format, columns).unwrap()).unwrap(),
    )
}

fn described(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|(name, ty, texts)| format!("{name} {}: {}", type_of(ty), texts.join(" | "))).collect()
}

#[test]
fn parquet_and_arrow_keep_every_type_with_or_without_rows() {
    let empty: Vec<Column> = EVERY_TYPE.iter().map(|(name, ty, _)| (*name, *ty, &[][..])).collect();
    for format in [ExportFormat::Parquet, ExportFormat::Arrow] {
        assert_eq!(read_back(format, EVERY_TYPE), described(EVERY_TYPE));
        assert_eq!(read_back(format, &empty), described(&empty));
    }
}

#[test]
fn a_hugeint_is_a_decimal_and_repeated_names_are_kept_apart() {
    let digits = "9".repeat(38);
    for format in [ExportFormat::Parquet, ExportFormat::Arrow] {
        let table = read_back(format, &[("n", "HUGEINT", &[&digits]), ("n", "INTEGER", &["1"])]);
        assert_eq!(table, described(&[("n", "DECIMAL(38,0)", &[&digits]), ("n_2", "INTEGER", &["1"])]));
    }
}

#[test]
fn a_value_that_the_format_cannot_hold_is_refused() {
    let most = i128::MAX.to_string();
    for (format, ty, value) in [
        (ExportFormat::Arrow, "HUGEINT", most.as_str()),
        (ExportFormat::Parquet, "HUGEINT", most.as_str()),
        (ExportFormat::Parquet, "INTERVAL", "-1 day"),
        (ExportFormat::Parquet, "INTERVAL", "00:00:00.000001"),
        (ExportFormat::Parquet, "INTERVAL", "2000 hours"),
        (ExportFormat::Arrow, "INTERVAL", "9000000 hours"),
    ] {
        let message = written(format, &[("c", ty, &[value])]).unwrap_err().message;
        assert!(message.contains("in the column c, ") && message.contains("does not fit"), "{message}");
    }
    let narrow = Type::Decimal { precision: 2, scale: 1 };
    let piece = Piece::new(1, vec![Vector::repeat(&Value::Decimal { units: 100, scale: 1 }, narrow, 1)]);
    let mut writer = AllFormats.writer(ExportFormat::Parquet, vec![("c".to_owned(), narrow)]).unwrap();
    assert!(writer.write(&piece).unwrap_err().message.contains("10.0 does not fit"));
}

#[test]
fn parquet_row_groups_leave_as_they_fill() {
    let mut writer = AllFormats.writer(ExportFormat::Parquet, vec![("n".to_owned(), Type::BigInt)]).unwrap();
    let numbers: Vec<Value> = (0..PIECE_ROWS as i128).map(Value::Integer).collect();
    let piece = Piece::new(PIECE_ROWS, vec![Vector::from_values(&numbers, Type::BigInt)]);
    let mut bytes: Vec<u8> = (0..5).flat_map(|_| writer.write(&piece).unwrap()).collect();
    assert!(bytes.len() > PIECE_ROWS);
    bytes.extend(writer.finish().unwrap());
    assert_eq!(import("many.parquet", bytes).unwrap().row_groups().len(), 2);
}

#[test]
fn csv_tells_null_from_empty_text_and_reads_back() {
    let columns: &[Column] = &[
        ("n", "BIGINT", &["-1", "2", "NULL", "4"]),
        ("a,b", "VARCHAR", &["", "NULL", "say \"hi\"\r\n", "=1"]),
    ];
    assert_eq!(text(ExportFormat::Csv, columns), "n,\"a,b\"\n-1,\"\"\n2,\n,\"say \"\"hi\"\"\r\n\"\n4,=1\n");
    assert_eq!(read_back(ExportFormat::Csv, columns), described(columns));
}

#[test]
fn no_text_is_a_formula_to_a_spreadsheet_but_numbers_stay_numbers() {
    let texts = ["=1+1", "+1", "-1", "@A1", "\tx", "\rx", " =1", "a;b;=1", "a-b"];
    assert_eq!(
        text(ExportFormat::SpreadsheetCsv, &[("=h", "VARCHAR", &texts)]),
        "\u{feff}'=h\r\n'=1+1\r\n'+1\r\n'-1\r\n'@A1\r\n\"'\tx\"\r\n\"'\rx\"\r\n' =1\r\n\"a;b;'=1\"\r\na-b\r\n"
    );
    let others: &[Column] = &[
        ("n", "DOUBLE", &["-1.5", "-Infinity"]),
        ("d", "DECIMAL(3,1)", &["-0.5", "NULL"]),
        ("b", "BLOB", &["=", "x"]),
    ];
    assert_eq!(
        text(ExportFormat::SpreadsheetCsv, others),
        "\u{feff}n,d,b\r\n-1.5,-0.5,'=\r\n'-Infinity,,x\r\n"
    );
}

#[test]
fn json_loses_no_digit_and_no_column() {
    let columns: &[Column] = &[
        ("n", "DECIMAL(30,2)", &["1234567890123456789012345678.90", "NULL"]),
        ("n", "DOUBLE", &["NaN", "1e+20"]),
        ("\"", "VARCHAR[]", &["[\"a\\n\"]", "[]"]),
    ];
    assert_eq!(
        text(ExportFormat::Json, columns),
        "[\n{\"n\":1234567890123456789012345678.90,\"n_2\":\"NaN\",\"\\\"\":[\"a\\n\"]},\n\
         {\"n\":null,\"n_2\":1e+20,\"\\\"\":[]}\n]\n"
    );
    assert_eq!(text(ExportFormat::Json, &[("n", "INTEGER", &[])]), "[]\n");
    let all: serde_json::Value = serde_json::from_str(&text(ExportFormat::Json, EVERY_TYPE)).unwrap();
    assert_eq!(all[0]["any"]["a"][0], 1);
}

#[test]
fn markdown_cells_stay_text() {
    let columns: &[Column] = &[
        ("dept_id", "INTEGER", &["1", "NULL"]),
        ("<b>", "VARCHAR", &["a|b\\|`c`\r\nd", "_x_ [y](z) &amp;"]),
    ];
    assert_eq!(
        text(ExportFormat::Markdown, columns),
        "| dept_id | &lt;b&gt; |\n| ---: | --- |\n| 1 | a\\|b\\\\\\|\\`c\\`<br>d |\n\
         | *NULL* | \\_x\\_ \\[y\\](z) &amp;amp; |\n"
    );
}
