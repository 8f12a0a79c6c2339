//! What the text formats share: a head, a line for each row, and a tail.

use planlab_plan::{Result, Value};
use planlab_storage::{Columns, Piece, Writer};

pub(super) trait TextFormat {
    fn head(&self, out: &mut String, columns: &Columns);

    fn row(&mut self, out: &mut String, values: &[Value], columns: &Columns);

    fn tail(&self, _out: &mut String) {}
}

pub(super) struct TextWriter<F> {
    format: F,
    columns: Columns,
    /// What has not been handed over.
    text: String,
}

impl<F: TextFormat> TextWriter<F> {
    pub fn new(format: F, columns: Columns) -> TextWriter<F> {
        let mut text = String::new();
        format.head(&mut text, &columns);
        TextWriter { format, columns, text }
    }
}

impl<F: TextFormat> Writer for TextWriter<F> {
    fn write(&mut self, piece: &Piece) -> Result<Vec<u8>> {
        let mut values = Vec::new();
        for row in 0..piece.rows() {
            let vectors = piece.vectors().iter().zip(&self.columns);
            values.clear();
            values.extend(vectors.map(|(vector, (_, ty))| vector.value(row, *ty)));
            self.format.row(&mut self.text, &values, &self.columns);
        }
        Ok(std::mem::take(&mut self.text).into_bytes())
    }

    fn finish(&mut self) -> Result<Vec<u8>> {
        self.format.tail(&mut self.text);
        Ok(std::mem::take(&mut self.text).into_bytes())
    }
}
