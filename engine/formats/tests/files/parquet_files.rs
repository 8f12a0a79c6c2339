//! Parquet files: codecs, encodings, footers and what the inspector shows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{Float64Array, StringArray};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use planlab_plan::Value;
use planlab_protocol::{LayoutWindow, StatedBound};
use planlab_storage::{ByteSource, ValueRange};

use crate::parquet_tools::{array, numbers_and_names, plain, with_chunks, write};
use crate::{column, import};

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
        table.summary(1, 0).range.unwrap(),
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
    assert!(table.summary(0, 0).may_be_nan && table.summary(0, 1).high_is_prefix);
    assert_eq!(table.summary(0, 1).range.unwrap().low, Some(Value::text("a")));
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

/// A file with a hole after its first four bytes.
struct Spread(Vec<u8>);

const HOLE: u64 = 5 << 30;

impl ByteSource for Spread {
    fn size(&self) -> u64 {
        self.0.size() + HOLE
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        if offset >= HOLE {
            return self.0.read_at(offset - HOLE, buffer);
        }
        assert!(offset == 0 && buffer.len() <= 4096, "the hole was read");
        buffer.fill(0);
        self.0.read_at(0, &mut buffer[..4])
    }
}

#[test]
fn pages_beyond_four_gigabytes_are_found() {
    let bytes = numbers_and_names(10, WriterProperties::builder().set_offset_index_disabled(true));
    let moved = with_chunks(&bytes, |chunk| {
        let (data, dictionary) = (chunk.data_page_offset(), chunk.dictionary_page_offset());
        let shift = |offset| offset + HOLE as i64;
        chunk
            .into_builder()
            .set_data_page_offset(shift(data))
            .set_dictionary_page_offset(dictionary.map(shift))
    });
    let table = import("t.parquet", Spread(moved)).unwrap();
    assert!(column(&table, 0).unwrap().into_iter().eq((0..10).map(Value::Integer)));
}

#[test]
fn the_inspector_shows_a_window_of_the_column_chunks() {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(100))
        .set_compression(Compression::SNAPPY)
        .set_bloom_filter_enabled(true)
        .set_created_by("a test".into());
    let table = import("t.parquet", numbers_and_names(250, properties)).unwrap();
    let layout = table.layout(LayoutWindow { first_group: 2, groups: 5, first_chunk: 1, chunks: 5 }).unwrap();
    assert_eq!((layout.files, layout.rows, layout.group_count, layout.chunk_count), (1, 250, 3, 2));
    assert_eq!(layout.writers, ["a test"]);
    let [group] = &layout.groups[..] else { panic!("one row group is in the window") };
    let [chunk] = &group.chunks[..] else { panic!("one chunk is in the window") };
    assert_eq!((group.number, group.rows, chunk.nulls), (2, 50, Some(10)));
    assert_eq!([&chunk.column, &chunk.physical_type, &chunk.codec], ["name", "BYTE_ARRAY", "SNAPPY"]);
    assert_eq!(chunk.logical_type.as_deref(), Some("STRING"));
    assert_eq!(chunk.max, Some(StatedBound { text: "name 249".into(), is_exact: true }));
    assert!(
        chunk.has_bloom_filter && chunk.has_page_index && chunk.compressed_bytes < group.compressed_bytes
    );
}

#[test]
fn the_inspector_tells_a_bound_that_was_cut_short() {
    let bytes = plain(vec![("s", array(StringArray::from(vec!["a".to_owned(), "y".repeat(500)])))]);
    let layout = import("t.parquet", bytes).unwrap().layout(LayoutWindow::ALL).unwrap();
    let chunk = &layout.groups[0].chunks[0];
    assert_eq!([&chunk.min, &chunk.max].map(|bound| bound.as_ref().unwrap().is_exact), [true, false]);
    assert_eq!(import("t.csv", b"a\n1\n".to_vec()).unwrap().layout(LayoutWindow::ALL), None);
}
