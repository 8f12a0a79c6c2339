//! Scans that read less than all of a file: the same rows, true figures, and bounded memory.

mod figures;
mod memory;
mod same_rows;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use planlab_formats::AllFormats;
use planlab_session::{ByteSource, DataFile, ReadRequest};
use planlab_tests::lab::Lab;

pub fn write(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn layout(group_rows: usize, page_rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_max_row_group_row_count(Some(group_rows))
        .set_data_page_row_count_limit(page_rows)
        .set_write_batch_size(page_rows)
}

/// `id` counts up, `scattered` has the same numbers doubled and in no order, and `note` spells `id`.
fn numbered_notes(rows: i64, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("id", Arc::new(Int64Array::from_iter_values(0..rows))),
        ("scattered", Arc::new(Int64Array::from_iter_values((0..rows).map(|id| id * 7919 % rows * 2)))),
        ("note", Arc::new(StringArray::from_iter_values((0..rows).map(|id| format!("note {id:020}"))))),
    ];
    write(columns, properties.set_dictionary_enabled(false))
}

/// What has been asked of some files.
#[derive(Default)]
pub struct Reads {
    calls: AtomicU64,
    bytes: AtomicU64,
    largest: AtomicU64,
}

impl Reads {
    /// The calls and the bytes since it was last asked.
    pub fn take(&self) -> (u64, u64) {
        (self.calls.swap(0, Ordering::Relaxed), self.bytes.swap(0, Ordering::Relaxed))
    }
}

struct Counted(Vec<u8>, Arc<Reads>);

impl ByteSource for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        self.1.calls.fetch_add(1, Ordering::Relaxed);
        self.1.bytes.fetch_add(buffer.len() as u64, Ordering::Relaxed);
        self.1.largest.fetch_max(buffer.len() as u64, Ordering::Relaxed);
        self.0.read_at(offset, buffer)
    }
}

/// A session with these files as the table `t`, and the reads of them since it was opened. Only scans read them.
fn open(files: Vec<(&str, Vec<u8>)>) -> (Lab, Arc<Reads>) {
    let (mut lab, reads) = (Lab::empty(), Arc::<Reads>::default());
    let count = |(path, bytes): (&str, _)| DataFile {
        path: path.into(),
        bytes: Arc::new(Counted(bytes, reads.clone())),
    };
    let request = ReadRequest::of_files("t", files.into_iter().map(count).collect());
    lab.0.load(&AllFormats, Some("t"), request).unwrap();
    lab.rows("SET statistics.on_first_use = off").unwrap();
    reads.take();
    (lab, reads)
}

pub fn open_one(bytes: Vec<u8>) -> (Lab, Arc<Reads>) {
    open(vec![("t.parquet", bytes)])
}
