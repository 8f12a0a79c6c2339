//! Clean CSV files. All rows are first read as text, so that each column's type can come from the whole file.

mod fields;
mod typing;

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_buffer::NullBufferBuilder;
use planlab_plan::{Error, Result, Type};
use planlab_protocol::ImportReport;
use planlab_storage::{ByteSource, PIECE_ROWS, Piece, Reader, Reading, TextEncoder, Vector, unreadable};

use fields::{Fields, Next};
use typing::Candidates;

/// A piece ends at about this many fields or bytes, so that giving it types is quick.
const PIECE_FIELDS: usize = 128 * 1024;
const PIECE_BYTES: usize = 8 << 20;
/// What can safely be held in the address space.
const MOST_BYTES_HELD: u64 = if usize::BITS == 32 { 1536 << 20 } else { 1 << 48 };
/// The share of the work that reading the text takes.
const READING_SHARE: f64 = 0.7;

pub(crate) struct CsvImport {
    name: String,
    fields: Fields,
    columns: Vec<TextColumn>,
    has_header: bool,
    /// The fields that the current row has had so far, and the line where it began.
    row_fields: usize,
    row_line: u64,
    piece_rows: usize,
    pieces: VecDeque<Vec<Vector>>,
    bytes_held: u64,
    /// Once all text is read: the number of pieces.
    typed: Option<usize>,
}

struct TextColumn {
    name: String,
    candidates: Candidates,
    text: TextEncoder,
    nulls: NullBufferBuilder,
}

impl CsvImport {
    pub fn start(name: &str, source: Arc<dyn ByteSource>) -> Result<CsvImport> {
        Ok(CsvImport {
            name: name.to_owned(),
            fields: Fields::open(source).map_err(|cause| unreadable(name, cause))?,
            columns: Vec::new(),
            has_header: false,
            row_fields: 0,
            row_line: 1,
            piece_rows: 0,
            pieces: VecDeque::new(),
            bytes_held: 0,
            typed: None,
        })
    }
}

impl Reader for CsvImport {
    fn report(&self) -> ImportReport {
        ImportReport::default()
    }

    fn advance(&mut self) -> Result<Reading> {
        if self.typed.is_none() {
            self.read_block().map_err(|cause| unreadable(&self.name, cause))?;
            if self.bytes_held > MOST_BYTES_HELD {
                let message = format!("{} is too large to hold in memory; convert it to Parquet", self.name);
                return Err(Error::limit(message));
            }
            let columns = self.columns.iter().map(|column| (column.name.clone(), column.ty()));
            return Ok(if self.typed.is_some() {
                Reading::Columns(columns.collect())
            } else {
                Reading::Working
            });
        }
        let Some(piece) = self.pieces.pop_front() else {
            return Ok(Reading::Done);
        };
        let typed = piece.iter().zip(&self.columns).map(|(text, column)| typing::convert(text, column.ty()));
        Ok(Reading::Rows { file: 0, piece: Piece::new(piece[0].len(), typed.collect()) })
    }

    fn fraction(&self) -> f64 {
        match self.typed {
            None => READING_SHARE * self.fields.fraction(),
            Some(all) => 1.0 - (1.0 - READING_SHARE) * self.pieces.len() as f64 / all.max(1) as f64,
        }
    }
}

impl CsvImport {
    fn read_block(&mut self) -> std::result::Result<(), String> {
        self.fields.refill()?;
        loop {
            match self.fields.next()? {
                Next::Field { quoted, ends_row, blank_lines, line } => {
                    if self.row_fields == 0 {
                        self.start_row(line, blank_lines);
                    }
                    self.add_field(quoted);
                    if ends_row {
                        self.end_row()?;
                    }
                }
                Next::NeedsBytes => break,
                Next::End => return self.end_text(),
            }
        }
        if self.row_fields == 0 && self.columns.iter().map(|c| c.text.memory()).sum::<usize>() > PIECE_BYTES {
            self.end_piece();
        }
        Ok(())
    }

    /// Blank lines mean nothing, except between the rows of a single column, where they are its NULLs.
    fn start_row(&mut self, line: u64, blank_lines: u64) {
        self.row_line = line;
        if self.has_header && self.columns.len() == 1 {
            for _ in 0..blank_lines {
                self.columns[0].push(None);
                self.count_row();
            }
        }
    }

    fn add_field(&mut self, quoted: bool) {
        let text = self.fields.text();
        if !self.has_header {
            self.columns.push(TextColumn::named(String::from_utf8_lossy(text).trim()));
        } else if let Some(column) = self.columns.get_mut(self.row_fields) {
            column.push((quoted || !text.is_empty()).then_some(text));
        }
        self.row_fields += 1;
    }

    fn end_row(&mut self) -> std::result::Result<(), String> {
        let (found, wanted) = (std::mem::take(&mut self.row_fields), self.columns.len());
        if found != wanted {
            let fields = if found == 1 { "field" } else { "fields" };
            return Err(format!("line {} has {found} {fields}, but the header has {wanted}", self.row_line));
        }
        if std::mem::replace(&mut self.has_header, true) {
            self.count_row();
        }
        Ok(())
    }

    fn count_row(&mut self) {
        self.piece_rows += 1;
        if self.piece_rows == PIECE_ROWS || self.piece_rows * self.columns.len() >= PIECE_FIELDS {
            self.end_piece();
        }
    }

    fn end_piece(&mut self) {
        if std::mem::take(&mut self.piece_rows) > 0 {
            let piece: Vec<Vector> = self.columns.iter_mut().map(TextColumn::take_piece).collect();
            self.bytes_held += piece.iter().map(|vector| vector.memory() as u64).sum::<u64>();
            self.pieces.push_back(piece);
        }
    }

    fn end_text(&mut self) -> std::result::Result<(), String> {
        if !self.has_header {
            return Err("it is empty".into());
        }
        self.end_piece();
        self.typed = Some(self.pieces.len());
        Ok(())
    }
}

impl TextColumn {
    fn named(name: &str) -> TextColumn {
        TextColumn {
            name: name.to_owned(),
            candidates: Candidates::default(),
            text: TextEncoder::default(),
            nulls: NullBufferBuilder::new(0),
        }
    }

    fn ty(&self) -> Type {
        self.candidates.best()
    }

    fn push(&mut self, field: Option<&[u8]>) {
        self.nulls.append(field.is_some());
        match field {
            Some(text) => self.text.push(text),
            None => self.text.push_null(),
        }
    }

    fn take_piece(&mut self) -> Vector {
        let piece = Vector::new(std::mem::take(&mut self.text).finish(), self.nulls.finish());
        self.candidates.narrow(&piece);
        piece
    }
}
