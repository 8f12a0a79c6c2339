use planlab_plan::ErrorKind;
use planlab_storage::ReadRequest;

use crate::fuzz;
use crate::reading::{Outcome, gzip, parts, read, request, survives};

fn json(text: &str) -> Outcome {
    json_with(text, &[])
}

fn json_with(text: &str, options: &[(&str, &str)]) -> Outcome {
    read(request("t.json", text, options))
}

/// The one column that these values make, without its name.
fn column_of(values: &[&str]) -> String {
    let lines: String = values.iter().map(|value| format!("{{\"v\": {value}}}\n")).collect();
    json(&lines).table()[0].strip_prefix("v ").unwrap().to_owned()
}

#[test]
fn each_way_to_list_records_gives_the_same_table() {
    let (first, second) = (r#"{"b": 1, "a": "é"}"#, "{\n  \"c\": true,\n  \"b\": 2\n}");
    let array = format!("[{first}, {second}]");
    let utf16 = [0xFEFF].into_iter().chain(array.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("{first}\r\n\r\n{second}\r\n").into_bytes(),
        format!("{first}{second}").into_bytes(),
        format!("{first},\n{second},\n").into_bytes(),
        format!("[{first}]\n[{second},]").into_bytes(),
        format!("\x1E{first}\n\x1E{second}\n").into_bytes(),
        format!("\u{FEFF}{array}").into_bytes(),
        format!(r#"{{"ok": true, "result": {{"tags": [1], "rows": {array}}}}}"#).into_bytes(),
        gzip(array.as_bytes()),
        utf16,
    ] {
        let outcome = read(request("t.json", bytes, &[]));
        assert_eq!(outcome.table(), ["b BIGINT: 1 | 2", "a VARCHAR: é | NULL", "c BOOLEAN: NULL | true"]);
    }
}

#[test]
fn numbers_lose_no_digits() {
    assert_eq!(column_of(&["1", "2.5", "1e3"]), "DOUBLE: 1.0 | 2.5 | 1000.0");
    assert_eq!(
        column_of(&["0.30000000000000004", "0.10000000000000001"]),
        "DOUBLE: 0.30000000000000004 | 0.1"
    );
    assert_eq!(column_of(&["9223372036854775807", "-1"]), "BIGINT: 9223372036854775807 | -1");
    assert_eq!(column_of(&["18446744073709551615", "1"]), "HUGEINT: 18446744073709551615 | 1");
    assert_eq!(column_of(&["9007199254740993", "0.5"]), "DECIMAL(17,1): 9007199254740993.0 | 0.5");
    assert_eq!(column_of(&["1.00000000000000000001"]), "DECIMAL(21,20): 1.00000000000000000001");
    assert_eq!(column_of(&["1e999", "1"]), "VARCHAR: 1e999 | 1");
    assert_eq!(column_of(&[&"9".repeat(40)]), format!("VARCHAR: {}", "9".repeat(40)));
}

#[test]
fn nan_is_a_number_among_numbers_and_missing_among_others() {
    assert_eq!(column_of(&["1", "NaN", "-Infinity", "\"NaN\""]), "DOUBLE: 1.0 | NaN | -Infinity | NaN");
    assert_eq!(column_of(&["\"a\"", "NaN", "\"NaN\""]), "VARCHAR: a | NULL | NaN");
    assert_eq!(column_of(&["[NaN, \"NaN\", {}]", "[]"]), r#"JSON[]: ["NaN","NaN",{}] | []"#);
}

#[test]
fn strings_stay_text_unless_all_are_iso_dates_or_times() {
    assert_eq!(column_of(&["\"007\"", "\"12\"", "\"\""]), "VARCHAR: 007 | 12 | ");
    assert_eq!(column_of(&["1.50", "\"x\"", "true"]), "VARCHAR: 1.50 | x | true");
    assert_eq!(column_of(&["\"2024-02-29\"", "null"]), "DATE: 2024-02-29 | NULL");
    assert_eq!(column_of(&["\"2023-02-29\"", "\"2024-02-29\""]), "VARCHAR: 2023-02-29 | 2024-02-29");
    assert_eq!(column_of(&["\"12:30:05\""]), "TIME: 12:30:05");
    assert_eq!(column_of(&[r#""\ud83d\ude00\n\ud83d!""#]), "VARCHAR: 😀\n\u{FFFD}!");
    let outcome = json(r#"[{"t": "2024-01-31"}, {"t": "2024-01-31T12:00:00.5+02:00"}]"#);
    assert_eq!(outcome.table(), ["t TIMESTAMP: 2024-01-31 00:00:00 | 2024-01-31 10:00:00.5"]);
    assert_eq!(outcome.remarks(), ["In the column t, times with an offset are moved to UTC."]);
}

#[test]
fn dates_are_read_in_other_spellings_unless_they_are_ambiguous() {
    assert_eq!(
        column_of(&["\"31/01/2024\"", "null", "\"1/2/2024\""]),
        "DATE: 2024-01-31 | NULL | 2024-02-01"
    );
    let with_gaps = column_of(&["\"2024-01-31\"", "\"2024-01-31T01:00\"", "\"\""]);
    assert_eq!(with_gaps, "TIMESTAMP: 2024-01-31 00:00:00 | 2024-01-31 01:00:00 | NULL");
    assert_eq!(column_of(&["5", "\"31/01/2024\""]), "VARCHAR: 5 | 31/01/2024");
    let text = r#"[{"d": "01/02/2024"}]"#;
    assert_eq!(json(text).table(), ["d VARCHAR: 01/02/2024"]);
    assert_eq!(json(text).report.remarks[0].doubt.as_deref(), Some("date_order"));
    assert_eq!(json_with(text, &[("date_order", "mdy")]).table(), ["d DATE: 2024-01-02"]);
}

#[test]
fn nested_values_get_the_type_that_holds_them_all() {
    assert_eq!(column_of(&["[1, null]", "[]", "[2.5]"]), "DOUBLE[]: [1.0,null] | [] | [2.5]");
    assert_eq!(
        column_of(&[r#"{"x": 1}"#, r#"{"y": ["2024-01-31"], "x": 2}"#]),
        r#"STRUCT(x BIGINT, y DATE[]): {"x":1,"y":null} | {"x":2,"y":["2024-01-31"]}"#
    );
    assert_eq!(column_of(&["[1]", "\"a\"", "null"]), r#"JSON: [1] | "a" | NULL"#);
    assert_eq!(column_of(&[r#"{"x": 1, "x": 2}"#]), r#"JSON: {"x":1,"x":2}"#);
    let objects: Vec<String> = (0..300).map(|id| format!("{{\"id{id}\": {id}}}")).collect();
    let map = column_of(&objects.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(map.starts_with(r#"MAP(VARCHAR, BIGINT): {"id0":0} | {"id1":1}"#), "{map}");
}

#[test]
fn keys_that_repeat_or_differ_in_case_get_a_column_each() {
    let outcome = json(r#"[{"a": 1, "A": 2, "a": 3, "": 4}, {"a": 5}]"#);
    let expected =
        ["a BIGINT: 1 | 5", "A_2 BIGINT: 2 | NULL", "a_3 BIGINT: 3 | NULL", "column4 BIGINT: 4 | NULL"];
    assert_eq!(outcome.table(), expected);
    assert_eq!(outcome.remarks().len(), 1);
}

#[test]
fn keys_that_are_data_do_not_become_columns() {
    let lines: String = (0..3000).map(|id| format!("{{\"n\": {id}, \"k{id}\": 1}}\n")).collect();
    let outcome = json(&lines);
    let [_, others] = outcome.table() else { panic!("more than two columns") };
    assert!(others.starts_with(r#"other_fields JSON: {"k0":1} | "#) && others.ends_with(r#"{"k2999":1}"#));

    let members: Vec<String> = (0..300).map(|id| format!("\"u{id}\": {{\"age\": {id}}}")).collect();
    let outcome = json(&format!("{{{}}}", members.join(",")));
    let [key, age] = outcome.table() else { panic!("more than two columns") };
    assert!(key.starts_with("key VARCHAR: u0 | u1") && age.ends_with("298 | 299"));
}

#[test]
fn rows_may_be_arrays_or_plain_values() {
    assert_eq!(json("[1, null, 3]").table(), ["value BIGINT: 1 | NULL | 3"]);
    let unnamed = ["column1 BIGINT: 1 | 2", "column2 VARCHAR: a | NULL"];
    assert_eq!(json(r#"[[1, "a"], [2]]"#).table(), unnamed);
    assert_eq!(json("[1, \"a\"]\n[2]\n").table(), unnamed);
    assert_eq!(json(r#"[["n", "s"], [1, "a"]]"#).table(), ["n BIGINT: 1", "s VARCHAR: a"]);
    assert_eq!(json(r#"[["n"], ["a"]]"#).table(), ["column1 VARCHAR: n | a"]);
    assert_eq!(json_with(r#"[["n"], ["a"]]"#, &[("header", "true")]).table(), ["n VARCHAR: a"]);
}

#[test]
fn the_layouts_of_data_frames_are_tables() {
    for text in [
        r#"{"n": {"0": 1, "1": 2}, "s": {"0": "a", "1": null}}"#,
        r#"{"n": [1, 2], "s": ["a", null]}"#,
        r#"{"columns": ["n", "s"], "index": [0, 1], "data": [[1, "a"], [2, null]]}"#,
        r#"{"schema": {"fields": [{}, {}, {}]}, "data": [{"n": 1, "s": "a"}, {"n": 2}]}"#,
    ] {
        assert_eq!(json(text).table(), ["n BIGINT: 1 | 2", "s VARCHAR: a | NULL"]);
    }
    assert_eq!(read(request("t.jsonl", r#"{"n": [1, 2]}"#, &[])).table(), ["n BIGINT[]: [1,2]"]);
    assert_eq!(json(r#"{"7": {"n": 1}}"#).table(), ["key VARCHAR: 7", "n BIGINT: 1"]);
    assert_eq!(json(r#"{"n": {"7": 1}}"#).table(), ["index VARCHAR: 7", "n BIGINT: 1"]);
    assert_eq!(json_with(r#"{"n": [1, 2]}"#, &[("layout", "rows")]).table(), ["n BIGINT[]: [1,2]"]);
    assert_eq!(json(r#"{"n": [1, 2], "s": "a"}"#).table(), ["n BIGINT[]: [1,2]", "s VARCHAR: a"]);
}

#[test]
fn the_path_says_where_the_rows_are() {
    let text = r#"{"nodes": [{"id": 1}], "links": [{"to": 1}, {"to": 2}]}"#;
    let outcome = json(text);
    assert_eq!((outcome.choice("path"), outcome.table()), ("$.links", &["to BIGINT: 1 | 2".to_owned()][..]));
    assert_eq!(outcome.report.remarks[0].doubt.as_deref(), Some("path"));
    assert_eq!(json_with(text, &[("path", "nodes")]).table(), ["id BIGINT: 1"]);
    assert_eq!(json_with(text, &[("path", "$")]).table().len(), 2);
    assert_eq!(json_with(text, &[("path", "edges")]).cause(), "it has nothing at the path $.edges");
    assert_eq!(json_with(&text.repeat(2), &[("path", "nodes")]).table(), ["id BIGINT: 1 | 1"]);
    assert_eq!(json_with(&format!("[{text}]"), &[("path", "$[*].nodes")]).table(), ["id BIGINT: 1"]);
    assert_eq!(read(request("t.jsonl", text, &[])).table().len(), 2);
}

#[test]
fn an_array_that_may_be_part_of_one_record_is_doubted() {
    let doubt = |text| json(text).report.remarks[0].doubt.clone();
    let order = r#"{"id": 7, "items": [{"sku": "a"}]}"#;
    assert_eq!(doubt(order).as_deref(), Some("path"));
    assert_eq!(json_with(order, &[("path", "$")]).table()[0], "id BIGINT: 7");
    assert_eq!(doubt(r#"{"order": {"lines": [{"sku": "a"}], "id": 7}}"#).as_deref(), Some("path"));
    assert_eq!(doubt(r#"{"count": 1, "Results": [{"sku": "a"}]}"#), None);
    assert_eq!(doubt(r#"{"shop": {"items": [{"sku": "a", "n": 1}]}}"#), None);
}

#[test]
fn a_given_type_is_used_or_its_misfit_is_named() {
    let text = "{\"n\": \"007\"}\n{\"n\": \"x\"}";
    assert_eq!(json_with(&text[..12], &[("type.N", "int")]).table(), ["n INTEGER: 7"]);
    assert_eq!(
        json_with(text, &[("type.n", "BIGINT")]).cause(),
        "line 2, column n: 'x' is not a valid BIGINT"
    );
    assert!(
        json_with(text, &[("type.m", "BIGINT")]).cause().starts_with("the option type.m names no column")
    );
    assert!(json_with(text, &[("sheet", "a")]).cause().starts_with("there is no option sheet"));
}

#[test]
fn faults_are_named_with_their_line() {
    for (text, cause) in [
        ("[{\"a\": 1},\n{\"a\": 2}", "it is cut off at line 2, inside an array"),
        ("{\"a\": 1}\n{\"a\": \"b", "the value that begins on line 2 is cut off"),
        ("{\"a\": 1}\n{\"a\": tr", "the value that begins on line 2 is cut off"),
        ("[{\"a\": 1}\n{}]", "line 2 is not valid JSON: expected a comma or ], but found `{}]`"),
        ("\n[{'a': 1}]", "line 2 is not valid JSON: expected a name in double quotes, but found `'a': 1}]`"),
        ("{\"a\": 007}", "line 1 is not valid JSON: expected the end of the value, but found `07}`"),
        (
            "{\"a\": \"b\n\"}",
            "line 1 is not valid JSON: expected the string's closing quote, but found its end",
        ),
        ("1,2\n3,4", "line 1 is not valid JSON: expected a value, but found `,2`"),
        (&"[".repeat(100_000), "the value that begins on line 1 is nested too deeply"),
        ("[]", "it has no rows, so there are no columns to make a table of"),
    ] {
        assert_eq!(json(text).cause(), cause);
    }
}

#[test]
fn a_long_file_is_typed_as_a_whole_and_previewed_by_its_start() {
    let text = format!("[{}{{\"n\": 0.5, \"late\": 1}}]", "{\"n\": 1234567},\n".repeat(40_000));
    let outcome = json(&text);
    assert!(outcome.table()[0].starts_with("n DOUBLE") && outcome.table()[1].ends_with("NULL | 1"));
    let preview = ReadRequest { most_rows: Some(2), ..request("t.json", &*text, &[("type.late", "DOUBLE")]) };
    assert_eq!(read(preview).table(), ["n BIGINT: 1234567 | 1234567"]);
    let limited = read(ReadRequest { most_bytes: 100_000, ..request("t.json", &*text, &[]) });
    assert_eq!(limited.columns.unwrap_err().kind, ErrorKind::Limit);
    assert!(json(&(text + "\n?")).cause().starts_with("line 40002 "));
}

#[test]
fn parts_make_one_table_and_a_fault_names_its_part() {
    let files = |last: &str| {
        parts(vec![
            ("0.json", vec![]),
            ("1.json", br#"{"a": 1}"#.to_vec()),
            ("2.json.gz", gzip(last.as_bytes())),
        ])
    };
    assert_eq!(read(files(r#"[{"b": 2, "a": 0.5}]"#)).table(), ["a DOUBLE: 1.0 | 0.5", "b BIGINT: NULL | 2"]);
    assert!(read(files("{")).columns.unwrap_err().message.starts_with("cannot read parts/2.json.gz: "));
}

#[test]
fn fuzz_json() {
    let samples = [
        r#"[{"a": 1, "b": [1.5, {"c": null}], "d": "2024-01-31T12:00:00Z"}, {"a": -2e3, "e": "\u00e9\ud83d"}]"#,
        "{\"a\": NaN, \"a\": {\"x\": [true], \"y\": \"12:00:00\"}}\n{\"a\": 123456789012345678901.5}\n",
        r#"{"columns": ["a", "b"], "meta": {"n": [{"k": 1}]}, "data": [[1, "x"], [2, ["y"]]]}"#,
        r#"{"a": {"0": 1, "5": 2}, "b": {"0": "é", "5": [Infinity]}}"#,
    ];
    fuzz::each_mutant(&samples.map(Vec::from), 2000, |bytes| {
        // Whatever a strict parser takes is not called invalid.
        if serde_json::from_slice::<serde_json::Value>(&bytes).is_ok()
            && let Err(error) = read(request("t.json", bytes.clone(), &[])).columns
        {
            assert!(error.message.contains("no columns"), "{error}");
        }
        survives("t.json", bytes);
    });
}
