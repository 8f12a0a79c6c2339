use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal256Array, DictionaryArray, Float64Array, Int32Array,
    Int64Array, LargeStringArray, ListArray, NullArray, RecordBatch, RunArray, StringArray, StringViewArray,
    TimestampNanosecondArray,
};
use arrow_buffer::i256;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field, Schema};
use planlab_plan::ErrorKind;
use planlab_storage::ReadRequest;

use crate::fuzz;
use crate::reading::{gzip, parts, read, request, survives};

const CODECS: [Option<CompressionType>; 3] =
    [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)];

fn batch(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn options(codec: Option<CompressionType>) -> IpcWriteOptions {
    IpcWriteOptions::default().try_with_compression(codec).unwrap()
}

fn file(batches: &[RecordBatch], codec: Option<CompressionType>) -> Vec<u8> {
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options(codec)).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn stream(batches: &[RecordBatch], codec: Option<CompressionType>) -> Vec<u8> {
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options(codec)).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

/// A file and a stream with each codec, each in two batches.
fn samples() -> Vec<Vec<u8>> {
    let runs =
        RunArray::<Int32Type>::try_new(&Int32Array::from(vec![2, 3]), &StringArray::from(vec!["r", "s"]));
    let lists = [Some(vec![Some(1), None]), None, Some(vec![])];
    let all = batch(vec![
        ("n", Arc::new(Int64Array::from(vec![Some(1), None, Some(i64::MAX)]))),
        ("N", Arc::new(BooleanArray::from(vec![Some(true), Some(false), None]))),
        ("day", Arc::new(Date32Array::from(vec![0, 1, -1]))),
        ("large", Arc::new(LargeStringArray::from(vec![Some("é"), Some(""), None]))),
        ("view", Arc::new(StringViewArray::from(vec!["a", "longer than twelve", "c"]))),
        ("coded", Arc::new([Some("x"), None, Some("x")].into_iter().collect::<DictionaryArray<Int8Type>>())),
        ("runs", Arc::new(runs.unwrap())),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
        ("none", Arc::new(NullArray::new(3))),
    ]);
    let halves = [all.slice(0, 2), all.slice(2, 1)];
    CODECS.into_iter().flat_map(|codec| [file(&halves, codec), stream(&halves, codec)]).collect()
}

#[test]
fn files_and_streams_give_the_same_table_with_any_codec() {
    let expected = [
        "n BIGINT: 1 | NULL | 9223372036854775807",
        "N_2 BOOLEAN: true | false | NULL",
        "day DATE: 1970-01-01 | 1970-01-02 | 1969-12-31",
        "large VARCHAR: é |  | NULL",
        "view VARCHAR: a | longer than twelve | c",
        "coded VARCHAR: x | NULL | x",
        "runs VARCHAR: r | r | s",
        "list INTEGER[]: [1,null] | NULL | []",
        "none VARCHAR: NULL | NULL | NULL",
    ];
    for bytes in samples() {
        assert_eq!(read(request("t.gz", gzip(&bytes), &[])).table(), expected);
        assert_eq!(read(request("t", bytes, &[])).table(), expected);
    }
}

#[test]
fn a_long_batch_is_cut_into_pieces_and_a_preview_stops_early() {
    let bytes = file(&[batch(vec![("n", Arc::new(Int32Array::from_iter_values(0..70_000)))])], None);
    let numbers: Vec<String> = (0..70_000).map(|n| n.to_string()).collect();
    assert_eq!(
        read(request("t.arrow", &*bytes, &[])).table(),
        [format!("n INTEGER: {}", numbers.join(" | "))]
    );
    let preview = ReadRequest { most_rows: Some(2), ..request("t.arrow", bytes, &[("type.n", "DOUBLE")]) };
    assert_eq!(read(preview).table(), ["n DOUBLE: 0.0 | 1.0"]);
}

#[test]
fn a_given_type_can_keep_what_the_usual_one_rounds() {
    let wide =
        Decimal256Array::from(vec![i256::from_i128(i128::MAX)]).with_precision_and_scale(50, 2).unwrap();
    let columns =
        batch(vec![("d", Arc::new(wide)), ("t", Arc::new(TimestampNanosecondArray::from(vec![1])))]);
    let outcome = read(request("t", file(&[columns], None), &[("type.d", "text"), ("type.t", "bigint")]));
    assert_eq!(outcome.table(), ["d VARCHAR: 1701411834604692317316873037158841057.27", "t BIGINT: 1"]);
}

#[test]
fn the_columns_of_parts_are_matched_by_name() {
    let part = |columns| file(&[batch(columns)], None);
    let first = || ("1.arrow", part(vec![("a", Arc::new(Int32Array::from(vec![1])))]));
    let text = || Arc::new(StringArray::from(vec!["x"])) as ArrayRef;
    let wider = part(vec![("b", text()), ("a", Arc::new(Float64Array::from(vec![0.5])))]);
    assert_eq!(
        read(parts(vec![first(), ("2.arrow", wider)])).table(),
        ["a DOUBLE: 1.0 | 0.5", "b VARCHAR: NULL | x"]
    );
    let clash = read(parts(vec![first(), ("2.arrow", part(vec![("a", text())]))])).columns.unwrap_err();
    assert_eq!(
        clash.message,
        "cannot read parts/2.arrow: its column a is VARCHAR, but INTEGER in an earlier file"
    );
}

#[test]
fn an_integer_of_128_bits_is_named_as_unsupported() {
    for nest in [|ty| ty, |ty| DataType::new_list(ty, true)] {
        let [mut bytes, other] = [DataType::Int32, DataType::Int64].map(|ty| {
            let schema = Schema::new(vec![Field::new("big", nest(ty), true)]);
            StreamWriter::try_new(Vec::new(), &schema).unwrap().into_inner().unwrap()
        });
        let width = bytes.iter().zip(&other).position(|(left, right)| left != right).unwrap();
        bytes[width] = 128;
        assert_eq!(
            read(request("t.arrow", bytes, &[])).cause(),
            "column big: the type Int128 is not supported"
        );
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    for bytes in samples() {
        assert_eq!(
            read(request("t.arrow", &bytes[..bytes.len() - 20], &[])).cause(),
            "its Arrow data is cut off"
        );
    }
}

#[test]
fn a_small_file_of_a_huge_table_is_refused() {
    let zeros = batch(vec![("n", Arc::new(Int64Array::from(vec![0; 1 << 18])))]);
    let nulls = batch(vec![("n", Arc::new(NullArray::new(1 << 40)))]);
    let runs = RunArray::<Int32Type>::try_new(&Int32Array::from(vec![i32::MAX]), &Int32Array::from(vec![1]));
    let runs = batch(vec![("n", Arc::new(runs.unwrap()))]);
    for huge in [zeros, nulls, runs] {
        let bytes = stream(&[huge], Some(CompressionType::ZSTD));
        let outcome = read(ReadRequest { most_bytes: 1 << 20, ..request("t.arrow", bytes, &[]) });
        assert_eq!(outcome.columns.unwrap_err().kind, ErrorKind::Limit);
    }
}

#[test]
fn fuzz_arrow() {
    fuzz::each_mutant(&samples(), 3000, |bytes| survives("t.arrow", bytes));
}
