//! Tables, the column vectors that they are made of, and the Parquet reader.

mod cache;
pub mod choices;
mod draft;
mod formats;
mod grouping;
mod import;
mod index;
mod loading;
mod naming;
mod parquet;
mod partitions;
mod piece;
mod reader;
mod retype;
mod source;
mod stats;
mod stored;
mod summary;
mod table;
mod table_log;
mod vector;

pub use cache::{cached_bytes, limit_cache};
pub use draft::{Draft, TableBuilder};
pub use formats::{Columns, Formats, ReadRequest, Reader, Reading, Writer};
pub use grouping::{as_one_table, group_files};
pub use import::{Import, unreadable};
pub use index::IndexPart;
pub use naming::{is_data_file, table_name, unique_names};
pub use parquet::{arrow_remarks, arrow_type, arrow_vector};
pub use piece::Piece;
pub use reader::{ColumnReader, Reach, Share, Wanted};
pub use source::{ByteSource, DataFile, read_up_to};
pub use stats::{Depth, Study, pack_findings, unpack_findings};
pub use summary::{Summary, ValueRange};
pub use table::{PIECE_ROWS, RowGroup, Segment, Table};
pub use vector::{Bounds, Data, Interner, Pool, Recoder, TextEncoder, Vector, VectorBuilder, hash_bytes};
