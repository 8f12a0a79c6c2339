//! A table: row groups, each cut into pieces that are read one column at a time.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Weak};

use planlab_plan::{ColumnDef, ColumnStats, Type};

use crate::cache::Shelf;
use crate::stats::{Findings, Survey};
use crate::stored::StoredFile;
use crate::{Data, Piece, Summary, Vector, unique_names};

/// The most rows in a piece: few enough that one column of them decodes in a few milliseconds.
pub const PIECE_ROWS: usize = 32 * 1024;

/// Never changed. A changed table is another one, which shares the row groups that stayed the same.
#[derive(Clone)]
pub struct Table {
    pub(crate) columns: Vec<ColumnDef>,
    pub(crate) groups: Vec<RowGroup>,
    /// Where the rows of each group are.
    pub(crate) segments: Vec<Segment>,
    /// For each column, of the rows in memory.
    pub(crate) surveys: Vec<Survey>,
    pub(crate) findings: Findings,
    pub(crate) file: Option<Arc<OpenFile>>,
    /// The position of a column that numbers the rows.
    pub(crate) numbering: Option<usize>,
    /// Shared by all versions of the table.
    pub(crate) indexes: Arc<Shelf>,
}

/// The rows of one row group.
#[derive(Clone)]
pub enum Segment {
    /// The row group with this number in the table's Parquet file.
    InFile(usize),
    /// The row group with this number when the table was first made, as from a CSV file.
    Loaded(usize, Arc<Piece>),
    /// Rows that were added or changed since.
    Changed(Arc<Piece>),
}

pub(crate) struct OpenFile {
    pub parquet: Box<dyn StoredFile>,
    /// Of all its rows, whether or not the table still has them.
    pub stats: Vec<ColumnStats>,
    pub rows: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct RowGroup {
    pub(crate) rows: u64,
    pub(crate) piece_rows: usize,
}

impl RowGroup {
    pub fn rows(self) -> u64 {
        self.rows
    }

    pub fn pieces(self) -> usize {
        self.rows.div_ceil(self.piece_rows as u64) as usize
    }

    pub fn rows_in(self, piece: usize) -> usize {
        (self.rows - piece as u64 * self.piece_rows as u64).min(self.piece_rows as u64) as usize
    }

    /// The rows of a piece, counted from the row group's first.
    pub fn span(self, piece: usize) -> Range<u64> {
        let start = piece as u64 * self.piece_rows as u64;
        start..start + self.rows_in(piece) as u64
    }
}

impl Segment {
    pub fn piece(&self) -> Option<&Piece> {
        match self {
            Segment::InFile(_) => None,
            Segment::Loaded(_, piece) | Segment::Changed(piece) => Some(piece),
        }
    }
}

impl Table {
    /// Names that repeat get `_2`, `_3` and so on.
    pub fn empty(mut columns: Vec<ColumnDef>) -> Table {
        let names = unique_names(columns.iter().map(|column| column.name.clone()).collect());
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        let surveys = vec![Survey::default(); columns.len()];
        let (groups, segments, indexes) = (Vec::new(), Vec::new(), Arc::new(Shelf::new()));
        Table {
            columns,
            groups,
            segments,
            surveys,
            findings: Findings::default(),
            file: None,
            numbering: None,
            indexes,
        }
    }

    pub(crate) fn of_file(
        columns: Vec<ColumnDef>,
        groups: Vec<RowGroup>,
        parquet: Box<dyn StoredFile>,
    ) -> Table {
        let stats = columns.iter().map(|column| column.stats.clone()).collect();
        let file = OpenFile { parquet, stats, rows: groups.iter().map(|group| group.rows).sum() };
        let segments = (0..groups.len()).map(Segment::InFile).collect();
        Table { groups, segments, file: Some(Arc::new(file)), ..Table::empty(columns) }
    }

    /// The same rows with one more column, which numbers them from 0.
    pub fn numbered(&self, name: &str) -> Table {
        let stats = ColumnStats { distinct: Some(self.rows()), ..ColumnStats::default() };
        let mut table = Table { numbering: Some(self.columns.len()), ..self.clone() };
        table.columns.push(ColumnDef { name: name.to_owned(), ty: Type::BigInt, not_null: true, stats });
        table
    }

    /// If its rows are just those of its Parquet files, so that another worker can open it from those: a handle
    /// that lives as long as the open files do.
    pub fn whole_file(&self) -> Option<Weak<dyn Any>> {
        let file = self.file.as_ref().filter(|file| file.rows == self.rows() && self.numbering.is_none())?;
        let is_in_place =
            |(at, segment): (usize, &Segment)| matches!(segment, Segment::InFile(own) if *own == at);
        self.segments.iter().enumerate().all(is_in_place).then(|| Arc::downgrade(file) as Weak<dyn Any>)
    }

    /// One for each row group.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn columns(&self) -> &[ColumnDef] {
        &self.columns
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows).sum()
    }

    pub fn row_groups(&self) -> &[RowGroup] {
        &self.groups
    }

    /// What is certain of one column of one row group without reading it.
    pub fn summary(&self, group: usize, column: usize) -> Summary {
        let ty = self.columns[column].ty;
        match self.in_file(group, column) {
            Some((file, group)) => file.summary(group, column),
            None => {
                let vector = self.segments[group].piece().and_then(|rows| rows.vectors().get(column));
                vector.map_or_else(|| Summary::unknown(ty), |vector| Summary::of_vector(vector, ty))
            }
        }
    }

    /// Whether its values come from the names of folders.
    pub fn is_partition(&self, group: usize, column: usize) -> bool {
        self.in_file(group, column).is_some_and(|(file, _)| file.is_partition(column))
    }

    /// The number of the file that holds a row group, and the bytes that the group takes there.
    pub fn place_of(&self, group: usize) -> Option<(usize, u64)> {
        match (&self.segments[group], &self.file) {
            (Segment::InFile(group), Some(file)) => Some(file.parquet.group_place(*group)),
            _ => None,
        }
    }

    /// The bytes that one column of a row group takes in its file, and about how many it takes decoded.
    pub fn chunk_bytes(&self, group: usize, column: usize) -> (u64, u64) {
        self.in_file(group, column).map_or((0, 0), |(file, group)| file.chunk_bytes(group, column))
    }

    /// A piece of a column that needs no decoding.
    pub(crate) fn unstored(&self, group: usize, column: usize, piece: usize) -> Option<Vector> {
        match self.in_file(group, column) {
            Some((file, number)) => {
                let value = file.summary(number, column).constant?;
                Some(Vector::repeat(&value, self.columns[column].ty, self.groups[group].rows_in(piece)))
            }
            None if self.numbering == Some(column) => Some(self.row_numbers(group, piece)),
            None => self.segments[group].piece().map(|rows| rows.vectors()[column].clone()),
        }
    }

    /// The file that holds this column of this row group, and the group's number there.
    pub(crate) fn in_file(&self, group: usize, column: usize) -> Option<(&dyn StoredFile, usize)> {
        match (&self.segments[group], &self.file) {
            (Segment::InFile(group), Some(file)) if self.numbering != Some(column) => {
                Some((&*file.parquet, *group))
            }
            _ => None,
        }
    }

    fn row_numbers(&self, group: usize, piece: usize) -> Vector {
        let shape = self.groups[group];
        let before: u64 = self.groups[..group].iter().map(|earlier| earlier.rows).sum();
        let first = (before + piece as u64 * shape.piece_rows as u64) as i64;
        Vector::new(Data::from_i64((first..).take(shape.rows_in(piece)).collect()), None)
    }
}
