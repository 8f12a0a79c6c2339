//! Parquet files.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array,
    Float64Array, Int8Array, Int64Array, LargeStringArray, ListArray, NullArray, RecordBatch, StringArray,
    StructArray, Time32MillisecondArray, TimestampNanosecondArray, UInt32Array, UInt64Array,
};
use arrow_schema::{DataType, Field};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{FixedLenByteArrayType, Int96, Int96Type};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use planlab_plan::{ErrorKind, Value};
use planlab_storage::{ByteSource, ValueRange};

use crate::{column, describe, import, refusal};

fn write(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let field = |(name, values): (_, ArrayRef)| (name, values.clone(), values.logical_null_count() > 0);
    let batch = RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(field)).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn numbers_and_names(rows: i64, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let names = StringArray::from_iter((0..rows).map(|n| (n % 5 != 0).then(|| format!("name {}", n % 3000))));
    write(vec![("n", array(Int64Array::from_iter_values(0..rows))), ("name", array(names))], properties)
}

#[test]
fn every_codec_and_a_row_group_of_several_pieces() {
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
        Compression::ZSTD(Default::default()),
    ];
    let name = |n: i128| if n % 5 == 0 { Value::Null } else { Value::text(format!("name {}", n % 3000)) };
    for codec in codecs {
        let table = import(
            "t.parquet",
            numbers_and_names(70_000, WriterProperties::builder().set_compression(codec)),
        )
        .unwrap();
        assert_eq!(table.row_groups()[0].pieces(), 3);
        assert!(column(&table, 0).unwrap().into_iter().eq((0..70_000).map(Value::Integer)), "{codec:?}");
        assert!(column(&table, 1).unwrap().into_iter().eq((0..70_000).map(name)), "{codec:?}");
    }
}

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
fn statistics_come_from_the_footer() {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(100));
    let table = import("t.parquet", numbers_and_names(250, properties)).unwrap();
    let [numbers, names] = table.columns() else { panic!("two columns were written") };
    assert_eq!((numbers.not_null, names.not_null, names.stats.nulls), (true, false, Some(50)));
    assert_eq!(
        (&numbers.stats.min, &numbers.stats.max),
        (&Some(Value::Integer(0)), &Some(Value::Integer(249)))
    );
    assert_eq!(
        table.range(1, 0),
        ValueRange { low: Some(Value::Integer(100)), high: Some(Value::Integer(199)) }
    );
}

#[test]
fn a_maximum_that_may_be_too_low_is_not_trusted() {
    let long = "z".repeat(500);
    let columns = vec![
        ("x", array(Float64Array::from(vec![1.0, f64::NAN]))),
        ("s", array(StringArray::from(vec!["a", &long]))),
    ];
    let table = import("t.parquet", write(columns, WriterProperties::builder())).unwrap();
    assert_eq!((table.range(0, 0).high, table.range(0, 1).high), (None, None));
    assert_eq!(table.range(0, 1).low, Some(Value::text("a")));
}

struct Counted(Vec<u8>, Arc<AtomicUsize>);

impl ByteSource for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn a_column_chunk_is_fetched_in_one_read_and_only_once() {
    let reads = Arc::new(AtomicUsize::new(0));
    let bytes = numbers_and_names(70_000, WriterProperties::builder().set_data_page_row_count_limit(1000));
    let table = import("t.parquet", Counted(bytes, reads.clone())).unwrap();
    assert_eq!(reads.swap(0, Ordering::Relaxed), 3);
    assert_eq!(column(&table, 0), column(&table, 0));
    assert_eq!(reads.load(Ordering::Relaxed), 1);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let good = numbers_and_names(10, WriterProperties::builder());
    let with_end = |end: &[u8]| [&good[..good.len() - end.len()], end].concat();
    let cases = [
        (Vec::new(), "it is empty"),
        (b"a,b\n1,2\n".to_vec(), "it is not a Parquet file"),
        (b"PAR1".to_vec(), "it is cut off"),
        (good[..good.len() / 2].to_vec(), "it is cut off"),
        (with_end(b"PARE"), "it is encrypted"),
        (with_end(b"\xFF\xFF\xFF\x7FPAR1"), "it is corrupt"),
        (with_end(b"\x09\0\0\0PAR1"), "it is corrupt"),
    ];
    for (bytes, cause) in cases {
        let message = refusal("t.parquet", bytes);
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn no_damaged_byte_gives_anything_but_rows_or_a_data_error() {
    let good = numbers_and_names(10, WriterProperties::builder());
    let mut refused = 0;
    for position in 0..good.len() {
        let mut bytes = good.clone();
        bytes[position] ^= 0x55;
        let read_all = |table: planlab_storage::Table| {
            (0..table.columns().len()).try_for_each(|at| column(&table, at).map(drop))
        };
        if let Err(error) = import("t.parquet", bytes).and_then(read_all) {
            assert!(error.kind == ErrorKind::Data && error.message.contains("t.parquet"), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 100);
}
