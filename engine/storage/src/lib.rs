//! Tables, the column vectors that they are made of, and the readers for Parquet and CSV files.

mod cache;
mod csv;
mod draft;
mod import;
mod parquet;
mod piece;
mod source;
mod stats;
mod table;
mod vector;

pub use cache::limit_cache;
pub use draft::{Draft, TableBuilder};
pub use import::{Import, is_data_file, table_name};
pub use piece::Piece;
pub use source::ByteSource;
pub use table::{ColumnReader, PIECE_ROWS, RowGroup, Segment, Table, ValueRange};
pub use vector::{Bounds, Data, Interner, Pool, Recoder, Vector, VectorBuilder, mix, unpack_interval};
