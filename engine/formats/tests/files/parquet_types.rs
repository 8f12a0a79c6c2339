//! The types of Parquet columns, as written and as asked for.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Date64Array, Decimal128Array, Decimal256Array,
    DictionaryArray, DurationSecondArray, Float32Array, Int8Array, LargeStringArray, ListArray, NullArray,
    StringArray, StructArray, Time32MillisecondArray, TimestampNanosecondArray, TimestampSecondArray,
    UInt32Array, UInt64Array,
};
use arrow_buffer::i256;
use arrow_schema::{DataType, Field};
use parquet::data_type::{ByteArrayType, FixedLenByteArrayType, Int96, Int96Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use planlab_plan::{Type, Value};

use crate::parquet_tools::{array, load, plain, write};
use crate::reading::request;
use crate::{describe, import};

#[test]
fn flat_types() {
    let decimals = |units: i128, precision| {
        Decimal128Array::from(vec![Some(units), None]).with_precision_and_scale(precision, 2)
    };
    let columns = vec![
        ("b", array(BooleanArray::from(vec![Some(true), None]))),
        ("i", array(Int8Array::from(vec![-128, 1]))),
        ("u", array(UInt32Array::from(vec![u32::MAX, 1]))),
        ("U", array(UInt64Array::from(vec![u64::MAX, 1]))),
        ("r", array(Float32Array::from(vec![0.1, f32::NAN]))),
        ("d", array(decimals(-150, 5).unwrap())),
        ("wide", array(decimals(10_i128.pow(25), 30).unwrap())),
        ("day", array(Date32Array::from(vec![-1, 0]))),
        ("time", array(Time32MillisecondArray::from(vec![1500, 0]))),
        ("ns", array(TimestampNanosecondArray::from(vec![-1, 1500]).with_timezone("+02:00"))),
        ("large", array(LargeStringArray::from(vec![Some(""), None]))),
        ("codes", array(DictionaryArray::<Int32Type>::from_iter(["é", "é"]))),
        ("bytes", array(BinaryArray::from_vec(vec![b"\xFF", b"a"]))),
        ("nothing", array(NullArray::new(2))),
    ];
    let wanted = [
        "b BOOLEAN: true | NULL",
        "i TINYINT: -128 | 1",
        "u BIGINT: 4294967295 | 1",
        "U_2 HUGEINT: 18446744073709551615 | 1",
        "r REAL: 0.1 | NaN",
        "d DECIMAL(5,2): -1.50 | NULL",
        "wide DECIMAL(30,2): 100000000000000000000000.00 | NULL",
        "day DATE: 1969-12-31 | 1970-01-01",
        "time TIME: 00:00:01.5 | 00:00:00",
        "ns TIMESTAMP: 1969-12-31 23:59:59.999999 | 1970-01-01 00:00:00.000001",
        "large VARCHAR:  | NULL",
        "codes VARCHAR: é | é",
        "bytes BLOB: \\xFF | a",
        "nothing INTEGER: NULL | NULL",
    ];
    assert_eq!(
        describe(&import("no extension", write(columns, WriterProperties::builder())).unwrap()),
        wanted
    );
}

#[test]
fn types_that_only_parquet_has() {
    let schema = "message m { required fixed_len_byte_array(16) id (UUID);
        required fixed_len_byte_array(12) span (INTERVAL); required fixed_len_byte_array(2) half (FLOAT16);
        required int96 at; }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for bytes in [(0..16).collect(), vec![14, 0, 0, 0, 2, 0, 0, 0, 250, 0, 0, 0], vec![0, 0x3E]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<FixedLenByteArrayType>().write_batch(&[bytes.into()], None, None).unwrap();
        column.close().unwrap();
    }
    let mut column = group.next_column().unwrap().unwrap();
    let last_day_of_9999 = Int96::from(vec![1000, 0, 5_373_484]);
    column.typed::<Int96Type>().write_batch(&[last_day_of_9999], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let wanted = [
        "id VARCHAR: 00010203-0405-0607-0809-0a0b0c0d0e0f",
        "span INTERVAL: 1 year 2 months 2 days 00:00:00.25",
        "half REAL: 1.5",
        "at TIMESTAMP: 9999-12-31 00:00:00.000001",
    ];
    assert_eq!(describe(&import("t.parquet", file.into_inner().unwrap()).unwrap()), wanted);
}

#[test]
fn nested_columns_come_as_json() {
    let list = ListArray::from_iter_primitive::<Int64Type, _, _>([Some(vec![Some(1), None]), None]);
    let member =
        |name, values: ArrayRef| (Arc::new(Field::new(name, values.data_type().clone(), true)), values);
    let texts = array(StringArray::from(vec!["say \"hi\"", ""]));
    let record = StructArray::from(vec![
        member("s", texts),
        member("d", array(Date32Array::from(vec![Some(0), None]))),
    ]);
    let mut map = MapBuilder::new(None, Int32Builder::new(), StringBuilder::new());
    map.keys().append_value(7);
    map.values().append_value("x");
    (0..2).for_each(|_| map.append(true).unwrap());
    let after = arrow_array::new_null_array(&DataType::Int32, 2);
    let columns =
        vec![("l", array(list)), ("r", array(record)), ("m", array(map.finish())), ("after", after)];
    let wanted = [
        "l BIGINT[]: [1,null] | NULL",
        r#"r STRUCT(s VARCHAR, d DATE): {"s":"say \"hi\"","d":"1970-01-01"} | {"s":"","d":null}"#,
        r#"m MAP(INTEGER, VARCHAR): {"7":"x"} | {}"#,
        "after INTEGER: NULL | NULL",
    ];
    assert_eq!(describe(&import("t.parquet", write(columns, WriterProperties::builder())).unwrap()), wanted);
}

#[test]
fn the_stored_arrow_schema_gives_the_types_that_parquet_lacks() {
    let bytes = plain(vec![
        ("span", array(DurationSecondArray::from(vec![129_600]))),
        ("at", array(TimestampSecondArray::from(vec![60]))),
        ("day", array(Date64Array::from(vec![86_400_000]))),
    ]);
    let wanted =
        ["span INTERVAL: 1 day 12:00:00", "at TIMESTAMP: 1970-01-01 00:01:00", "day DATE: 1970-01-02"];
    assert_eq!(load(request("t.parquet", bytes, &[])).table(), wanted);
}

#[test]
fn what_is_lost_is_remarked_and_another_type_keeps_it() {
    let units = i256::from_string(&"1".repeat(45)).unwrap();
    let bytes = plain(vec![
        ("at", array(TimestampNanosecondArray::from(vec![1500]).with_timezone("+02:00"))),
        ("huge", array(Decimal256Array::from(vec![-units]).with_precision_and_scale(50, 44).unwrap())),
    ]);
    let outcome = load(request("t.parquet", bytes.clone(), &[]));
    assert_eq!(outcome.table()[1], "huge DOUBLE: -1.1111111111111112");
    let remarks = outcome.remarks().join(" ");
    assert!(["UTC", "nanoseconds", "38 digits"].iter().all(|word| remarks.contains(word)), "{remarks}");
    let exact = load(request("t.parquet", bytes, &[("type.at", "bigint"), ("type.huge", "text")]));
    assert_eq!(exact.table(), ["at BIGINT: 1500".to_owned(), format!("huge VARCHAR: -1.{}", "1".repeat(44))]);
    assert!(exact.remarks().is_empty());
}

fn one_string(annotation: &str, bytes: &[u8]) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ required binary s {annotation}; }}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&[bytes.to_vec().into()], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn strings_are_checked_for_what_their_annotation_says() {
    let cases: [(&str, &[u8], Option<&str>, &str); 11] = [
        ("(ENUM)", b"red", None, "s VARCHAR: red"),
        ("(JSON)", b"[1]", None, "s JSON: [1]"),
        ("(BSON)", b"\x05", None, "s BLOB: \\x05"),
        ("", b"a\\x41", Some("VARCHAR"), "s VARCHAR: a\\x41"),
        ("", b"\xE9", Some("VARCHAR"), "its bytes are not all text in UTF-8"),
        ("(STRING)", b"\xE9", None, "its text is not UTF-8; give the column the type BLOB"),
        ("(ENUM)", b"\xE9", None, "its text is not UTF-8; give the column the type BLOB"),
        ("(STRING)", b"\xE9", Some("BLOB"), "s BLOB: \\xE9"),
        ("(JSON)", b"[1", None, "'[1' is not a valid JSON; give the column the type VARCHAR"),
        ("(JSON)", b"[1", Some("VARCHAR"), "s VARCHAR: [1"),
        ("(STRING)", b"12", Some("DECIMAL(4,1)"), "s DECIMAL(4,1): 12.0"),
    ];
    for (annotation, bytes, ty, wanted) in cases {
        let options = ty.map(|ty| ("type.s", ty));
        let outcome = load(request("t.parquet", one_string(annotation, bytes), options.as_slice()));
        assert_eq!(outcome.columns.as_ref().map_or_else(|_| outcome.cause(), |table| &table[0]), wanted);
    }
}

/// A column of one variant, whose member `n` is shredded.
fn variant(bytes: &[u8], n: Option<i32>) -> Vec<u8> {
    let schema = "message m { required group v (VARIANT) { required binary metadata; optional binary value;
        optional group typed_value { required group n { optional int32 typed_value; } } } }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for bytes in [b"\x01\x02\0\x01\x03abc", bytes] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&[bytes.to_vec().into()], Some(&[1]), None).unwrap();
        column.close().unwrap();
    }
    let mut column = group.next_column().unwrap().unwrap();
    let level = if n.is_some() { 2 } else { 0 };
    column.typed::<parquet::data_type::Int32Type>().write_batch(n.as_slice(), Some(&[level]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

/// `{"a": [-1, "x"], "bc": 1.25}`
const VARIANT_OBJECT: &[u8] = b"\x02\x02\0\x01\0\x09\x0F\x03\x02\0\x02\x04\x0C\xFF\x05x\x20\x02\x7D\0\0\0";

#[test]
fn a_variant_comes_as_json() {
    let read = |bytes, n| load(request("t.parquet", variant(bytes, n), &[]));
    assert_eq!(read(VARIANT_OBJECT, None).table(), [r#"v JSON: {"a":[-1,"x"],"bc":1.25}"#]);
    assert_eq!(read(VARIANT_OBJECT, Some(7)).table(), [r#"v JSON: {"n":7,"a":[-1,"x"],"bc":1.25}"#]);
    assert_eq!(read(&VARIANT_OBJECT[..12], None).cause(), "it is corrupt (a variant does not decode)");
}

#[test]
fn fuzz_variants() {
    crate::fuzz::each_mutant(&[VARIANT_OBJECT.to_vec()], 500, |mutant| {
        let outcome = load(request("t.parquet", variant(&mutant, None), &[]));
        match &outcome.columns {
            Ok(table) => {
                assert!(Value::parse(&table[0]["v JSON: ".len()..], Type::Json).is_ok(), "{table:?}")
            }
            Err(_) => assert_eq!(outcome.cause(), "it is corrupt (a variant does not decode)"),
        }
    });
}

#[test]
fn a_wrong_option_is_refused() {
    let cases = [
        (("separator", ";"), "there is no option separator"),
        (("type.t", "DATE"), "the option type.t names no column"),
        (("type.s", "DATE"), "the column s is BLOB, and cannot be DATE"),
    ];
    for (option, wanted) in cases {
        let outcome = load(request("t.parquet", one_string("", b"a"), &[option]));
        assert!(outcome.cause().starts_with(wanted), "{}", outcome.cause());
    }
}
