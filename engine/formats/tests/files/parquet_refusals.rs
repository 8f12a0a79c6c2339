//! Parquet files that are cut off, corrupt, encrypted, or made to explode.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, Float64Array, Int32Array, Int64Array,
    ListArray, StringArray, StructArray,
};
use arrow_schema::Field;
use parquet::basic::{Compression, CompressionCodec, Encoding};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use planlab_plan::{Error, ErrorKind};
use planlab_protocol::LayoutWindow;
use planlab_storage::{Share, Table, Wanted};

use crate::fuzz::each_mutant;
use crate::parquet_tools::{array, footer_start, numbers_and_names, plain, with_chunks, write};
use crate::{column, import, refusal};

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

/// Reads all of a file, and gives the first error.
fn fault(bytes: Vec<u8>) -> Option<Error> {
    let read_all = |table: Table| {
        assert_eq!(table.layout(LayoutWindow::ALL).unwrap().rows, table.rows());
        (0..table.columns().len()).try_for_each(|at| column(&table, at).map(drop))
    };
    import("t.parquet", bytes).and_then(read_all).err()
}

fn with_footer(footer: &[u8]) -> Vec<u8> {
    [b"PAR1", footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn a_footer_is_looked_over_before_it_is_decoded() {
    const GROUP_OF_ONE: &[u8] = b"\x48\x01g\x15\x02\0";
    let deep = [b"\x29\xFC\x91\x4E", &GROUP_OF_ONE.repeat(10_000)[..], b"\x48\x01x\0\0"].concat();
    let cases: [(&[u8], &str); 4] = [
        (&deep, "its columns are nested more than 64 levels deep"),
        (b"\x49\xFC\xFF\xFF\xFF\xFF\x07\0", "it is corrupt"),
        (b"\x29\x1C\x48\x01g\x15\xFE\xFF\xFF\xFF\x0F\0\0", "it is corrupt"),
        (b"\x8C\x1C\0\0\0", "it is encrypted"),
    ];
    for (footer, cause) in cases {
        let message = refusal("t.parquet", with_footer(footer));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn a_footer_that_disagrees_with_the_pages_is_refused() {
    let good = numbers_and_names(10, WriterProperties::builder());
    let cases = [
        (with_chunks(&good, |chunk| chunk.into_builder().set_num_values(11)), "a row count is wrong"),
        (
            with_chunks(&good, |chunk| chunk.into_builder().set_total_compressed_size(1 << 40)),
            "outside the file",
        ),
        (
            with_chunks(&good, |chunk| chunk.into_builder().set_compression_codec(CompressionCodec::LZO)),
            "LZO",
        ),
        (
            with_chunks(&good, |chunk| chunk.into_builder().set_compression_codec(CompressionCodec::ZSTD)),
            "decompress",
        ),
        (with_chunks(&good, |chunk| chunk.into_builder().set_total_uncompressed_size(1 << 40)), "limit"),
    ];
    for (bytes, cause) in cases {
        let error = fault(bytes).unwrap();
        assert!(error.message.contains(cause) && error.message.contains("t.parquet"), "{error}");
    }
}

/// A column of one list, whose only page is this one.
fn list_with_page(page: &[u8]) -> Vec<u8> {
    let list = ListArray::from_iter_primitive::<Int64Type, _, _>([Some((0..20).map(Some))]);
    let mut bytes =
        write(vec![("l", array(list))], WriterProperties::builder().set_dictionary_enabled(false));
    bytes[4..4 + page.len()].copy_from_slice(page);
    bytes
}

#[test]
fn a_page_is_checked_before_it_is_decoded() {
    // Two runs of 2^31 - 1 levels: one row with that many NULL items.
    let levels = b"\x06\0\0\0\xFE\xFF\xFF\xFF\x0F\x01".repeat(2);
    let details = b"\x15\xFE\xFF\xFF\xFF\x0F\x15\0\x15\x06\x15\x06\0\0";
    let exploding =
        fault(list_with_page(&[b"\x15\0\x15\x28\x15\x28\x2C", &details[..], &levels].concat())).unwrap();
    assert!(exploding.kind == ErrorKind::Limit && exploding.message.contains("memory limit"), "{exploding}");
    let with_checksum = [b"\x15\0\x15\x28\x15\x28\x15\x02\x1C", &details[..], &levels].concat();
    assert!(fault(list_with_page(&with_checksum)).unwrap().message.contains("checksum does not match"));
}

#[test]
fn a_long_string_that_many_rows_share_is_held_once() {
    let long = array(StringArray::from(vec!["x".repeat(20_000)]));
    let shared = DictionaryArray::<Int32Type>::new(Int32Array::from(vec![0; 2000]), long);
    let table = import("t.parquet", plain(vec![("s", array(shared))])).unwrap();
    let vector = table.reader(0, 0).decode_towards(0).unwrap().unwrap();
    assert!(vector.len() == 2000 && vector.bytes(1999).len() == 20_000 && vector.memory() < 40_000);
}

#[test]
fn a_list_that_repeats_a_long_string_is_refused_unwritten() {
    let long = array(StringArray::from(vec!["x".repeat(100_000)]));
    let items = array(DictionaryArray::<Int32Type>::new(Int32Array::from(vec![0; 3000]), long));
    let item = Arc::new(Field::new_list_field(items.data_type().clone(), false));
    let list = ListArray::new(item, arrow_buffer::OffsetBuffer::from_lengths([3000]), items, None);
    let error = fault(plain(vec![("l", array(list))])).unwrap();
    assert!(error.kind == ErrorKind::Limit && error.message.contains("limit of 256 MB"), "{error}");
}

fn fuzzed_columns() -> Vec<ArrayRef> {
    let rows = || (0..60_i64).map(|n| (n % 7 != 0).then_some(n * n % 50));
    let texts = array(StringArray::from_iter(rows().map(|n| n.map(|n| format!("a longer text {n}")))));
    let decimals = Decimal128Array::from_iter(rows().map(|n| n.map(i128::from)));
    let lists =
        ListArray::from_iter_primitive::<Int64Type, _, _>(rows().map(|n| n.map(|n| (0..n % 4).map(Some))));
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for n in rows() {
        n.inspect(|_| map.keys().append_value("k")).inspect(|_| map.values().append_null());
        map.append(n.is_some()).unwrap();
    }
    let member =
        |name, values: ArrayRef| (Arc::new(Field::new(name, values.data_type().clone(), true)), values);
    vec![
        array(Int64Array::from_iter(rows())),
        array(Float64Array::from_iter_values((0..60).map(f64::from))),
        array(BooleanArray::from_iter(rows().map(|n| n.map(|n| n % 2 == 0)))),
        array(decimals.with_precision_and_scale(25, 2).unwrap()),
        array(StructArray::from(vec![member("s", texts.clone()), member("l", array(lists.clone()))])),
        texts,
        array(lists),
        array(map.finish()),
    ]
}

/// Each column by itself, in each encoding that it can have.
fn samples() -> Vec<Vec<u8>> {
    let base = || WriterProperties::builder().set_write_batch_size(20).set_data_page_row_count_limit(20);
    let encoded = |encoding| base().set_dictionary_enabled(false).set_encoding(encoding);
    let mut samples = Vec::new();
    for values in fuzzed_columns() {
        let second = || base().set_writer_version(WriterVersion::PARQUET_2_0);
        let mut styles =
            vec![base(), encoded(Encoding::PLAIN), second(), second().set_dictionary_enabled(false)];
        let unindexed =
            base().set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true);
        styles.push(unindexed);
        if values.data_type().is_numeric() {
            styles.push(encoded(Encoding::BYTE_STREAM_SPLIT));
        } else if values.as_any().is::<StringArray>() {
            styles.push(encoded(Encoding::DELTA_LENGTH_BYTE_ARRAY));
            let codecs = ["snappy", "lz4", "lz4_raw", "gzip(1)", "zstd(1)", "brotli(1)"];
            styles
                .extend(codecs.map(|codec| second().set_compression(codec.parse::<Compression>().unwrap())));
        }
        samples.extend(styles.into_iter().map(|style| write(vec![("c", values.clone())], style)));
    }
    samples
}

/// A browser cannot catch a panic, so it is not enough that one is turned into an error here.
fn assert_no_panic(bytes: Vec<u8>) {
    let skipping = import("t.parquet", bytes.clone()).and_then(|table| read_a_few_rows(&table));
    for error in skipping.err().into_iter().chain(fault(bytes)) {
        assert!(
            matches!(error.kind, ErrorKind::Data | ErrorKind::Limit) && error.message.contains("t.parquet")
        );
        assert!(!error.message.contains("the decoder gave up"), "{error}");
    }
}

/// Skips whole pages and parts of pages, by the page index if there is one.
fn read_a_few_rows(table: &Table) -> planlab_plan::Result<()> {
    if table.row_groups().first().is_some_and(|group| group.pieces() == 1 && group.rows() >= 60) {
        let wanted = [Wanted { piece: 0, runs: Some(vec![25..27, 35..36, 55..57]) }];
        let share = Share { read_ahead_bytes: 64, page_bytes: 0, may_cache: false };
        let mut reader = table.reader(0, 0);
        reader.page_summaries();
        while reader.decode(&wanted, share)?.is_none() {}
    }
    Ok(())
}

#[test]
fn fuzz_whole_files() {
    let samples = samples();
    assert!(samples.iter().all(|sample| fault(sample.clone()).is_none()));
    each_mutant(&samples, 3000, assert_no_panic);
}

#[test]
fn fuzz_pages_under_a_sound_footer() {
    for sample in samples() {
        let (pages, footer) = sample.split_at(footer_start(&sample));
        each_mutant(&[pages.to_vec()], 100, |mut mutant| {
            mutant.resize(pages.len(), 0);
            assert_no_panic([&mutant, footer].concat());
        });
    }
}
