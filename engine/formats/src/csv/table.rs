//! The columns of a table while its files are read, cut into pieces.

use planlab_plan::{Error, Result};
use planlab_protocol::{ImportOptions, TYPE_OPTION_PREFIX};
use planlab_storage::{PIECE_ROWS, Piece, unique_names};

use super::column::Column;
use super::header::declaration;
use super::part::Batch;
use super::slots::Cells;
use crate::choices::given_types;
use crate::stream::too_large;
use crate::typing::{Conventions, Evidence};

/// A piece ends at this many cells or bytes of text, so that handing it over is quick.
const PIECE_CELLS: usize = 1 << 20;
const PIECE_BYTES: usize = 8 << 20;

pub(super) struct Table {
    pub columns: Vec<Column>,
    pub conventions: Conventions,
    /// The file and the number of rows of each piece.
    pub pieces: Vec<(usize, usize)>,
    pub rows: u64,
    piece_rows: usize,
    piece_bytes: usize,
    most_bytes: u64,
}

impl Table {
    pub fn new(
        header: &[String],
        has_types: bool,
        conventions: Conventions,
        options: &ImportOptions,
        most_bytes: u64,
    ) -> Result<Table> {
        let declared: Vec<_> = header.iter().map(|name| declaration(name).filter(|_| has_types)).collect();
        let names =
            header.iter().zip(&declared).map(|(name, own)| own.map_or(name.as_str(), |(name, _)| name));
        let names = unique_names(names.map(str::to_owned).collect());
        let types = given_types(options, &names)?.into_iter().zip(declared);
        let evidence = types.map(|(given, own)| Evidence::new(&conventions, given.or(own.map(|(_, ty)| ty))));
        let columns =
            names.into_iter().zip(evidence).map(|(name, evidence)| Column::new(name, evidence)).collect();
        Ok(Table {
            columns,
            conventions,
            pieces: Vec::new(),
            rows: 0,
            piece_rows: 0,
            piece_bytes: 0,
            most_bytes,
        })
    }

    /// Takes as many rows as the piece has room for, and gives the rest.
    pub fn push<'a>(&mut self, file: usize, batch: Batch<'a>) -> Result<Batch<'a>> {
        let most_rows = (PIECE_CELLS / self.columns.len()).clamp(1, PIECE_ROWS);
        let (batch, rest) = batch.split_at(most_rows - self.piece_rows);
        for (position, column) in self.columns.iter_mut().enumerate() {
            column.push(Cells { batch, column: position, conventions: &self.conventions })?;
        }
        self.rows += batch.rows.len() as u64;
        self.piece_rows += batch.rows.len();
        self.piece_bytes += batch.text.len();
        if self.piece_rows == most_rows || self.piece_bytes >= PIECE_BYTES {
            self.end_piece(file)?;
        }
        Ok(rest)
    }

    pub fn end_piece(&mut self, file: usize) -> Result<()> {
        self.piece_bytes = 0;
        if self.piece_rows > 0 {
            self.pieces.push((file, std::mem::take(&mut self.piece_rows)));
            self.columns.iter_mut().for_each(Column::end_piece);
        }
        let memory: u64 = self.columns.iter().map(|column| column.memory).sum();
        if memory > self.most_bytes { Err(too_large(self.most_bytes)) } else { Ok(()) }
    }

    /// Drops the columns at either side that have no name, no value and no option, as stray separators make.
    pub fn drop_margins(&mut self, header: &[String], has_header: bool, options: &ImportOptions) {
        let is_kept = |(name, column): (&String, &Column)| {
            !name.is_empty()
                || !column.is_all_null()
                || options.contains_key(&format!("{TYPE_OPTION_PREFIX}{}", column.name))
        };
        let kept: Vec<bool> = header.iter().zip(&self.columns).map(is_kept).collect();
        self.columns.truncate(kept.iter().rposition(|is_kept| *is_kept).unwrap_or(0) + 1);
        self.columns.drain(..kept.iter().position(|is_kept| *is_kept).filter(|_| has_header).unwrap_or(0));
    }

    pub fn take_piece(&mut self, rows: usize) -> Result<Piece> {
        let vector = |column: &mut Column| column.take_piece().filter(|vector| vector.len() == rows);
        let vectors = self.columns.iter_mut().map(vector).collect::<Option<_>>();
        Ok(Piece::new(rows, vectors.ok_or_else(|| Error::data("it changed while it was read"))?))
    }
}
