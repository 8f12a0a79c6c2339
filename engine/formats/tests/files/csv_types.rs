//! The types of CSV columns, and the spellings of their values.

use planlab_plan::{Type, Value};

use crate::csv_files::{assert_remark, csv, csv_with};
use crate::reading::Outcome;
use crate::{column, import};

/// A file whose column `c` has these values.
fn file_of(values: &[&str], options: &[(&str, &str)]) -> Outcome {
    let rows: String = values.iter().map(|value| format!("{value};1\n")).collect();
    csv_with(format!("c;n\n{rows}"), options)
}

#[track_caller]
fn assert_reads(cases: &[(&[&str], &str)]) {
    for (values, wanted) in cases {
        assert_eq!(file_of(values, &[]).table()[0], format!("c {wanted}"));
    }
}

#[test]
fn numbers_in_their_usual_spellings() {
    assert_reads(&[
        (&["-1", " 2 ", "+3", "9223372036854775807"], "BIGINT: -1 | 2 | 3 | 9223372036854775807"),
        (&["1", "2.5e1", ".5", "−2", "NaN", "-inf"], "DOUBLE: 1.0 | 25.0 | 0.5 | -2.0 | NaN | -Infinity"),
        (&["1.234,5", "2,25", "1.000"], "DOUBLE: 1234.5 | 2.25 | 1000.0"),
        (&["1,234.5", "12,34,567"], "DOUBLE: 1234.5 | 1234567.0"),
        (&["1 234", "1\u{a0}234\u{a0}567", "1'000"], "BIGINT: 1234 | 1234567 | 1000"),
        (&["1.234", "1.234.567"], "BIGINT: 1234 | 1234567"),
        (&["1.234", "0.125"], "DOUBLE: 1.234 | 0.125"),
        (&["(1.50)", "2.25-"], "DOUBLE: -1.5 | -2.25"),
        (&["0.1", "0.30000000000000004"], "DOUBLE: 0.1 | 0.30000000000000004"),
        (&["TRUE", "false", "WAHR"], "BOOLEAN: true | false | true"),
    ]);
}

#[test]
fn what_a_number_or_a_date_would_change_stays_text() {
    let codes =
        ["007", "00.5", "99999999999999999999", "+4915112345678", "12E345", "1_000", "1,23,4", "(1)", "5%"];
    for code in codes {
        assert_reads(&[(&["1", code], &format!("VARCHAR: 1 | {code}"))]);
    }
    assert_reads(&[
        (&["0.5", "9007199254740993"], "VARCHAR: 0.5 | 9007199254740993"),
        (&["=\"007\"", "\"=\"\"12\"\"\""], "VARCHAR: 007 | 12"),
        (&["2023-02-28", "2023-02-29"], "VARCHAR: 2023-02-28 | 2023-02-29"),
        (&["192.168.100.200"], "VARCHAR: 192.168.100.200"),
        (&["1.2.10", "1.3.11"], "VARCHAR: 1.2.10 | 1.3.11"),
        (&["13/01/2024", "01/13/2024"], "VARCHAR: 13/01/2024 | 01/13/2024"),
    ]);
}

#[test]
fn dates_and_times_in_their_usual_spellings() {
    let dates = [
        "2024/1/31",
        "31.01.2024",
        "31/01/24",
        "1/31/2024",
        "31-Jan-24",
        "January 31st, 2024",
        "Wed, 31 Jan 2024",
        "31. Januar 2024",
        "31 janv. 2024",
        "2024年1月31日",
    ];
    dates.into_iter().for_each(|date| assert_reads(&[(&[date], "DATE: 2024-01-31")]));
    let moments = [
        "2024-01-31T13:05:00Z",
        "2024-01-31 18:35:00+05:30",
        "2024-01-31 08:05:00.000 -0500",
        "1/31/2024 1:05 PM",
        "31.01.2024, 13:05",
        "Wed, 31 Jan 2024 13:05:00 GMT",
    ];
    moments.into_iter().for_each(|moment| assert_reads(&[(&[moment], "TIMESTAMP: 2024-01-31 13:05:00")]));
    assert_reads(&[
        (
            &["2024-01-31", "2024-02-01 12:00:00.25"],
            "TIMESTAMP: 2024-01-31 00:00:00 | 2024-02-01 12:00:00.25",
        ),
        (&["12:30 AM", "23:59:59"], "TIME: 00:30:00 | 23:59:59"),
        (&["01.02.2024"], "DATE: 2024-02-01"),
        (&["01/02/2024", "01/13/69"], "DATE: 2024-01-02 | 1969-01-13"),
    ]);
}

#[test]
fn what_can_be_read_in_two_ways_stays_text_until_an_option_says_which() {
    let cases = [
        ("01/02/2024", "date_order", [("dmy", "DATE: 2024-02-01"), ("mdy", "DATE: 2024-01-02")]),
        ("24-01-31", "date_order", [("dmy", "DATE: 2031-01-24"), ("ymd", "DATE: 2024-01-31")]),
        ("1.234", "decimal", [("point", "DOUBLE: 1.234"), ("comma", "BIGINT: 1234")]),
    ];
    for (value, option, answers) in cases {
        let open = file_of(&[value], &[]);
        assert_eq!(open.table()[0], format!("c VARCHAR: {value}"));
        assert_remark(&open, &format!("Column c stays text, because '{value}' in line 2"), Some(option));
        for (answer, wanted) in answers {
            assert_eq!(file_of(&[value], &[(option, answer)]).table()[0], format!("c {wanted}"));
        }
    }
    assert!(file_of(&["01/02/2024"], &[("type.c", "DATE")]).cause().ends_with("date_order to dmy or mdy"));
}

#[test]
fn the_rest_of_the_file_settles_a_doubt() {
    let outcome = csv("a;b;c;d\n1.234;2,5;01/02/2024;01/31/2024\n");
    assert_eq!([&outcome.table()[0], &outcome.table()[2]], ["a BIGINT: 1234", "c DATE: 2024-01-02"]);
    assert_eq!((outcome.choice("decimal"), outcome.choice("date_order")), ("comma", "mdy"));
    assert_eq!(csv("a;b;c\n1.234;2,5;2.5\n").table(), ["a VARCHAR: 1.234", "b DOUBLE: 2.5", "c DOUBLE: 2.5"]);
    let commas = csv("a,b\n1.234,\"1,234\"\n");
    assert_eq!(commas.table(), ["a DOUBLE: 1.234", "b BIGINT: 1234"]);
    assert_remark(&commas, "In column b", Some("decimal"));
}

#[test]
fn one_late_value_settles_a_long_column() {
    let rows = "1.234;1\n-12.345;1\n7;1\n".repeat(20_000);
    let cases = [
        ("0.125", "DOUBLE: 1.234"),
        ("1234.567", "DOUBLE: 1.234"),
        ("2,5", "DOUBLE: 1234.0"),
        ("1.000", "VARCHAR"),
    ];
    for (last, wanted) in cases {
        assert!(
            csv(format!("c;n\n{rows}{last};1\n")).table()[0].starts_with(&format!("c {wanted}")),
            "{last}"
        );
    }
}

#[test]
fn a_few_lists_among_integers_are_no_decimals() {
    let lists = csv("a,n\n2,1\n0,1\n\"2,4\",1\n");
    assert_eq!(lists.table()[0], "a VARCHAR: 2 | 0 | 2,4");
    assert_remark(&lists, "'2,4' in line 4", Some("decimal"));
    assert_eq!(csv("a,n\n\"2,5\",1\n\"0,25\",1\n").table()[0], "a DOUBLE: 2.5 | 0.25");
}

#[test]
fn missing_words_are_null_except_in_text() {
    let text = "n,land,day\n1,NA,-\nNA,NO,2024-01-31\n-999,null,#N/A\n";
    let wanted =
        ["n BIGINT: 1 | NULL | -999", "land VARCHAR: NA | NO | null", "day DATE: NULL | 2024-01-31 | NULL"];
    assert_eq!(csv(text).table(), wanted);
    let given = csv_with(text, &[("missing", "-999, null")]);
    assert_eq!(given.table()[..2], ["n BIGINT: 1 | NULL | NULL", "land VARCHAR: NA | NO | NULL"]);
    assert_eq!(csv_with(text, &[("missing", "none")]).table()[0], "n VARCHAR: 1 | NA | -999");
}

#[test]
fn the_value_that_keeps_a_column_text_is_named() {
    assert_remark(&file_of(&["1", "2", "about 3"], &[]), "'about 3' in line 4 is not like its numbers", None);
    assert_remark(&file_of(&["912 345 678"], &[]), "set type.c to VARCHAR", None);
    assert_remark(&file_of(&["1", "+4915112345678"], &[]), "keeps its spelling", None);
    assert_remark(&file_of(&["9007199254740993", "1.5"], &[]), "no type holds both '1.5'", None);
    assert_remark(&file_of(&["2024-01-31 12:00:00+01:00"], &[]), "moved to UTC", None);
    assert_remark(&file_of(&["$1.50"], &[]), "Set type.c to DOUBLE", None);
    assert!(file_of(&["red", "green", "7"], &[]).remarks().is_empty());
}

#[test]
fn a_type_can_be_set() {
    let cases: [(&[&str], &str, &str); 6] = [
        (&["007", "2.0"], "INTEGER", "7 | 2"),
        (&["$1,234.50", "(3)"], "DECIMAL(8,2)", "1234.50 | -3.00"),
        (&["1", "NA"], "VARCHAR", "1 | NA"),
        (&["yes", "0"], "BOOLEAN", "true | false"),
        (&["20240131"], "DATE", "2024-01-31"),
        (&["99999999999999999999"], "HUGEINT", "99999999999999999999"),
    ];
    for (values, ty, wanted) in cases {
        assert_eq!(file_of(values, &[("type.c", ty)]).table()[0], format!("c {ty}: {wanted}"));
    }
    for (value, ty) in [("x", "DOUBLE"), ("1.5", "BIGINT"), ("300", "TINYINT")] {
        let wanted = format!("line 3 has '{value}' in column c, which is not a valid {ty}");
        assert!(file_of(&["1", value], &[("type.c", ty)]).cause().starts_with(&wanted));
    }
}

#[test]
fn the_last_row_of_a_long_file_counts_for_types_and_statistics() {
    let row = |n| format!("{n};{};{};;1.00{};01/02/2024;\"é\r\n{}\"\r\n", n % 7, n % 5, n % 10, n % 3);
    let rows: String = (0..100_000).map(row).collect();
    let text = format!("n;code;kg;sparse;sum;day;text\r\n{rows}-5;x;0,5;7;1;01/13/2024;");
    let table = import("t.csv", text.into_bytes()).unwrap();
    let types: Vec<Type> = table.columns().iter().map(|column| column.ty).collect();
    use Type::{BigInt, Date, Double, Text};
    assert_eq!(types, [BigInt, Text, Double, BigInt, BigInt, Date, Text]);
    assert!(column(&table, 0).unwrap().into_iter().eq((0..100_000).chain([-5]).map(Value::Integer)));
    let ends = [1, 2, 3, 4, 5].map(|position| {
        let values = column(&table, position).unwrap();
        format!("{} {}", values[1], values[100_000])
    });
    assert_eq!(ends, ["1 x", "1.0 0.5", "NULL 7", "1001 1", "2024-01-02 2024-01-13"]);
    let [numbers, texts] = [0, 6].map(|position| &table.columns()[position].stats);
    assert_eq!((&numbers.min, &numbers.max), (&Some(Value::Integer(-5)), &Some(Value::Integer(99_999))));
    assert!((90_000..=100_001).contains(&numbers.distinct.unwrap()));
    assert_eq!((texts.distinct, texts.nulls), (Some(3), Some(1)));
}
