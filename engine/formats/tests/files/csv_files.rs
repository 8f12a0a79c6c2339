//! CSV files.

use planlab_plan::{Type, Value};

use crate::{column, describe, import, refusal};

fn read(text: &str) -> Vec<String> {
    describe(&import("t.csv", text.as_bytes().to_vec()).unwrap())
}

#[test]
fn each_column_gets_the_type_that_reads_all_of_it() {
    let text =
        "b,i,d,day,at,none\nTRUE,-1,1,2024-01-31,2024-01-31,\nfalse, 2 ,2.5e1,,2024-02-01T12:00:00Z,\n";
    let wanted = [
        "b BOOLEAN: true | false",
        "i BIGINT: -1 | 2",
        "d DOUBLE: 1.0 | 25.0",
        "day DATE: 2024-01-31 | NULL",
        "at TIMESTAMP: 2024-01-31 00:00:00 | 2024-02-01 12:00:00",
        "none VARCHAR: NULL | NULL",
    ];
    assert_eq!(read(text), wanted);
}

#[test]
fn what_a_number_or_a_date_would_change_stays_text() {
    let codes = [
        "007",
        "00.5",
        "99999999999999999999",
        "+4915112345678",
        "12E345",
        "2023-02-29",
        "1_000",
        "infinity",
    ];
    for code in codes {
        assert_eq!(read(&format!("c\n1\n{code}")), [format!("c VARCHAR: 1 | {code}")]);
    }
    assert_eq!(read("c\n0.5\n9007199254740993"), ["c VARCHAR: 0.5 | 9007199254740993"]);
}

#[test]
fn quotes_line_ends_and_a_byte_order_mark() {
    let text = "\u{feff}\"a,b\",n\r\n\"say \"\"hi\"\"\r\nthere\",\"1\"\r\n\r\n\"\",\"\"\r\n,2\r\n5\" nail,";
    assert_eq!(
        read(text),
        ["a,b VARCHAR: say \"hi\"\r\nthere |  | NULL | 5\" nail", "n BIGINT: 1 | NULL | 2 | NULL"]
    );
}

#[test]
fn a_blank_line_in_a_single_column_is_null() {
    for text in ["n\n1\n\n2\n", "n\r\n1\r\n\r\n2\r\n\r\n", "n\r1\r\r2"] {
        assert_eq!(read(text), ["n BIGINT: 1 | NULL | 2"]);
    }
}

#[test]
fn the_header_shows_the_separator() {
    for separator in ["\t", ";", "|"] {
        assert_eq!(
            read(&"a/\"b,c,d\"\n1,5/2\n".replace('/', separator)),
            ["a VARCHAR: 1,5", "b,c,d BIGINT: 2"]
        );
    }
}

#[test]
fn names_are_made_unique() {
    let table = import("t.csv", b"PARENT,parent,,parent_2\n".to_vec()).unwrap();
    let names: Vec<&str> = table.columns().iter().map(|column| column.name.as_str()).collect();
    assert_eq!((names, table.rows()), (vec!["PARENT", "parent_3", "column3", "parent_2"], 0));
}

#[test]
fn the_last_row_of_a_long_file_counts_for_types_and_statistics() {
    let rows: String = (0..100_000).map(|n| format!("{n},\"{}\",\"é\r\n{}\"\r\n", n % 7, n % 3)).collect();
    let table = import("t.csv", format!("n,late,text\r\n{rows}-5,x,").into_bytes()).unwrap();
    let types: Vec<Type> = table.columns().iter().map(|column| column.ty).collect();
    assert_eq!(types, [Type::BigInt, Type::Text, Type::Text]);
    assert!(column(&table, 0).unwrap().into_iter().eq((0..100_000).chain([-5]).map(Value::Integer)));
    let [numbers, _, texts] = [0, 1, 2].map(|position| &table.columns()[position].stats);
    assert_eq!((&numbers.min, &numbers.max), (&Some(Value::Integer(-5)), &Some(Value::Integer(99_999))));
    assert!((90_000..=100_001).contains(&numbers.distinct.unwrap()));
    assert_eq!((texts.distinct, texts.nulls), (Some(3), Some(1)));
}

#[test]
fn what_is_not_clean_is_refused_with_its_line() {
    let unclosed = "line 2 has a quote that is not closed where its field ends";
    let cases: [(&[u8], &str); 7] = [
        (b"a,b\r\n\"1\r\n1\",2\r\n\r\n3\r\n", "line 5 has 1 field, but the header has 2"),
        (b"a,b\n1,2,3\n", "line 2 has 3 fields, but the header has 2"),
        (b"a,b\n1,\"open\n2,3\n", unclosed),
        (b"a,b\n\"x\"y,2\n", unclosed),
        (b"a\nok\ncaf\xE9\n", "line 3 is not UTF-8 text; save the file as UTF-8"),
        (b"", "it is empty"),
        (b"\n\n", "it is empty"),
    ];
    for (bytes, cause) in cases {
        assert_eq!(refusal("t.csv", bytes), cause);
    }
}

#[test]
fn other_formats_are_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
        (b"\xFF\xFEa\0", "UTF-16"),
        (b"PK\x03\x04", "Excel"),
        (b"[\n {\"a\": 1}\n]", "JSON"),
    ];
    for (bytes, kind) in cases {
        assert!(refusal("t.csv", bytes).contains(kind), "{kind}");
    }
}
