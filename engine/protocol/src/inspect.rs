//! What the footers of a table's Parquet files say of its row groups and column chunks.

use serde::{Deserialize, Serialize};

/// A stretch of row groups, and a stretch of the column chunks of each. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayoutWindow {
    pub first_group: u32,
    pub groups: u32,
    pub first_chunk: u32,
    pub chunks: u32,
}

/// The totals are of all the table's files, whatever the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileLayout {
    pub files: u32,
    pub bytes: u64,
    pub rows: u64,
    pub group_count: u32,
    /// The most that any row group has. A nested column has one for each of its leaves.
    pub chunk_count: u32,
    /// The programs that wrote the files, each once.
    pub writers: Vec<String>,
    /// Those in the window.
    pub groups: Vec<GroupLayout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupLayout {
    /// From 0, through all files.
    pub number: u32,
    /// The path of the file that holds it.
    pub file: String,
    pub rows: u64,
    pub compressed_bytes: u64,
    pub raw_bytes: u64,
    /// Those in the window.
    pub chunks: Vec<ChunkLayout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChunkLayout {
    /// With dots for a leaf of a nested column.
    pub column: String,
    /// As Parquet names it: `INT64`.
    pub physical_type: String,
    /// `TIMESTAMP(MICROS, UTC)`.
    pub logical_type: Option<String>,
    pub codec: String,
    pub encodings: Vec<String>,
    pub compressed_bytes: u64,
    pub raw_bytes: u64,
    pub nulls: Option<u64>,
    pub min: Option<StatedBound>,
    pub max: Option<StatedBound>,
    pub has_page_index: bool,
    pub has_bloom_filter: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatedBound {
    /// A long one ends in "…".
    pub text: String,
    /// False if the writer cut the value short, or may have.
    pub is_exact: bool,
}

impl LayoutWindow {
    pub const ALL: LayoutWindow =
        LayoutWindow { first_group: 0, groups: u32::MAX, first_chunk: 0, chunks: u32::MAX };
}
