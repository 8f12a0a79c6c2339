//! All that a table asks of its Parquet files. Nothing else leads from a table to the reader, so a browser can
//! leave that code out until a file is opened.

use planlab_plan::{Result, Value};
use planlab_protocol::{Fate, FileLayout, LayoutWindow, ScanFigures};

use crate::{Reach, RowGroup, Share, Summary, Vector, Wanted};

pub(crate) trait StoredFile: Send + Sync {
    fn summary(&self, group: usize, column: usize) -> Summary;

    fn is_partition(&self, column: usize) -> bool;

    /// The number of the part that holds a row group, and the group's compressed size.
    fn group_place(&self, group: usize) -> (usize, u64);

    /// Compressed, and about how many once decoded.
    fn chunk_bytes(&self, group: usize, column: usize) -> (u64, u64);

    /// None for a column whose values are not stored.
    fn chunk(
        &self,
        group: usize,
        column: usize,
        shape: RowGroup,
        is_aside: bool,
    ) -> Option<Box<dyn StoredChunk + '_>>;

    fn layout(&self, window: LayoutWindow) -> FileLayout;
}

/// One pass over one column of one row group. [`crate::ColumnReader`] says what each method does.
pub(crate) trait StoredChunk {
    fn is_cached(&self, piece: usize) -> bool;

    fn cached(&mut self, piece: usize) -> Option<Vector>;

    fn decode(&mut self, wanted: &[Wanted], share: Share) -> Result<Option<Vector>>;

    fn page_summaries(&mut self) -> Option<Vec<(u64, Summary)>>;

    fn lacks_all(&mut self, values: &[Value]) -> bool;

    fn memory(&self) -> u64;

    fn report(&self, reach: &Reach, figures: &mut ScanFigures) -> Option<Fate>;

    fn report_lookups(&self, figures: &mut ScanFigures);
}
