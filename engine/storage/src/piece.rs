//! Rows in memory, and the bytes that stand for them in a snapshot.

use std::sync::OnceLock;

use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, ScalarBuffer};
use planlab_plan::{Error, Result, Type};

use crate::{Data, PIECE_ROWS, Pool, Vector, VectorBuilder};

/// Ends in the format's version.
const HEADER: &[u8] = b"planlab rows 1\n";

/// Up to [`PIECE_ROWS`] rows, as a vector for each column.
pub struct Piece {
    rows: usize,
    vectors: Vec<Vector>,
    /// The number under which a snapshot holds it, once one does.
    pub saved_as: OnceLock<u32>,
}

impl Piece {
    /// The vectors must share no buffers with larger ones, which they would keep alive: see [`Vector::compact`].
    pub fn new(rows: usize, vectors: Vec<Vector>) -> Piece {
        Piece { rows, vectors, saved_as: OnceLock::new() }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    pub fn memory(&self) -> usize {
        self.vectors.iter().map(Vector::memory).sum()
    }

    pub(crate) fn followed_by(&self, next: &Piece, types: &[Type]) -> Piece {
        let join = |((first, second), ty): ((&Vector, &Vector), &Type)| {
            let mut builder = VectorBuilder::new(*ty);
            builder.append(first);
            builder.append(second);
            builder.finish().as_dictionary()
        };
        Piece::new(
            self.rows + next.rows,
            self.vectors.iter().zip(&next.vectors).zip(types).map(join).collect(),
        )
    }

    /// The header and the number of rows. Then for each column: whether it has NULLs, a bit for each row if
    /// so, a letter for its kind, and its slots. Text goes on with its pool. Numbers are little-endian.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.memory() + 64);
        out.extend(HEADER);
        out.extend((self.rows as u32).to_le_bytes());
        for vector in &self.vectors {
            out.push(vector.nulls().is_some().into());
            if let Some(nulls) = vector.nulls() {
                out.extend(&nulls.inner().sliced()[..self.rows.div_ceil(8)]);
            }
            let (kind, slots) = match vector.data() {
                Data::Int32(values, _) => (b'i', values.inner()),
                Data::Int64(values, _) => (b'l', values.inner()),
                Data::Int128(values) => (b'h', values.inner()),
                Data::Float(values) => (b'f', values.inner()),
                Data::Text(codes, _) => (b't', codes.inner()),
            };
            out.push(kind);
            out.extend(slots.as_slice());
            if let Data::Text(_, pool) = vector.data() {
                out.extend((pool.len() as u32).to_le_bytes());
                for entry in (0..pool.len() as u32).map(|code| pool.get(code)) {
                    out.extend((entry.len() as u32).to_le_bytes());
                    out.extend(entry);
                }
            }
        }
        out
    }

    pub fn decode(bytes: &[u8], types: &[Type]) -> Result<Piece> {
        let piece = bytes.strip_prefix(HEADER).and_then(|rest| Decoder(rest).piece(types));
        piece.ok_or_else(|| Error::data("its saved rows are damaged, or of another version of planlab"))
    }
}

/// The bytes that are left.
struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    fn piece(mut self, types: &[Type]) -> Option<Piece> {
        let rows = self.count().filter(|rows| *rows <= PIECE_ROWS)?;
        let vectors = types.iter().map(|ty| self.vector(rows, *ty)).collect::<Option<_>>()?;
        self.0.is_empty().then(|| Piece::new(rows, vectors))
    }

    fn vector(&mut self, rows: usize, ty: Type) -> Option<Vector> {
        let nulls = match self.take(1)? {
            [0] => None,
            _ => {
                Some(NullBuffer::new(BooleanBuffer::new(Buffer::from(self.take(rows.div_ceil(8))?), 0, rows)))
            }
        };
        let data = match (self.take(1)?, ty) {
            (b"t", _) if ty.is_pooled() => self.text(rows)?,
            (b"f", Type::Real | Type::Double) => Data::Float(self.slots(rows)?),
            _ if ty.is_pooled() || ty.is_float() => return None,
            (b"i", _) => Data::from_i32(self.slots(rows)?),
            (b"l", _) => Data::from_i64(self.slots(rows)?),
            (b"h", _) => Data::Int128(self.slots(rows)?),
            _ => return None,
        };
        Some(Vector::new(data, nulls))
    }

    fn text(&mut self, rows: usize) -> Option<Data> {
        let (codes, mut pool) = (self.slots::<u32>(rows)?, Pool::default());
        for _ in 0..self.count()? {
            let length = self.count()?;
            pool.push(self.take(length)?);
        }
        codes.iter().all(|&code| (code as usize) < pool.len()).then(|| Data::Text(codes, pool.share()))
    }

    fn slots<T: ArrowNativeType>(&mut self, rows: usize) -> Option<ScalarBuffer<T>> {
        Some(Buffer::from(self.take(rows * size_of::<T>())?).into())
    }

    fn count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?) as usize)
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::Value;

    use super::*;

    const TYPES: [Type; 2] = [Type::Integer, Type::Text];
    const VERSION_1: &[u8] = b"planlab rows 1\n\x02\0\0\0\x01\x01i\x07\0\0\0\0\0\0\0\
        \0t\0\0\0\0\0\0\0\0\x01\0\0\0\x02\0\0\0ab";

    #[test]
    fn the_first_format_is_read_and_written() {
        let piece = Piece::decode(VERSION_1, &TYPES).unwrap();
        let row = |row| [0, 1].map(|column| piece.vectors()[column].value(row, TYPES[column]));
        assert_eq!(
            [row(0), row(1)],
            [[Value::Integer(7), Value::text("ab")], [Value::Null, Value::text("ab")]]
        );
        assert_eq!(piece.encode(), VERSION_1);
    }

    #[test]
    fn bytes_that_end_early_or_have_other_types_are_refused() {
        assert!((0..VERSION_1.len()).all(|length| Piece::decode(&VERSION_1[..length], &TYPES).is_err()));
        assert!(Piece::decode(VERSION_1, &[Type::Text, Type::Text]).is_err());
    }
}
