//! Growing one vector out of values and other vectors.

use arrow_buffer::{ArrowNativeType, NullBufferBuilder, ScalarBuffer};
use planlab_plan::{Result, Type, Value, json};

use super::{Bounds, Data, Pool, Recoder, TextEncoder, Vector, bytes_of};

/// It copies what it is given, so the result keeps no other vector's pool alive.
pub struct VectorBuilder {
    values: Growing,
    /// Of the integers so far, while they fit 64 bits.
    bounds: Option<Bounds>,
    nulls: NullBufferBuilder,
}

enum Growing {
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int128(Vec<i128>),
    Float(Vec<f64>),
    Text { codes: Vec<u32>, pool: Pool, recoder: Recoder },
}

impl VectorBuilder {
    pub fn new(ty: Type) -> VectorBuilder {
        let values = match ty {
            Type::Real | Type::Double => Growing::Float(Vec::new()),
            _ if ty.is_pooled() => {
                Growing::Text { codes: Vec::new(), pool: Pool::default(), recoder: Recoder::default() }
            }
            _ => Growing::Int32(Vec::new()),
        };
        VectorBuilder { values, bounds: None, nulls: NullBufferBuilder::new(0) }
    }

    pub fn push(&mut self, value: &Value) {
        self.nulls.append(!value.is_null());
        let integer = value.held();
        self.make_room(i64::try_from(integer).ok().map(|only| Bounds { min: only, max: only }));
        match &mut self.values {
            Growing::Int32(values) => values.push(integer as i32),
            Growing::Int64(values) => values.push(integer as i64),
            Growing::Int128(values) => values.push(integer),
            Growing::Float(values) => values.push(value.as_f64().unwrap_or(0.0)),
            Growing::Text { codes, .. } if value.is_null() => codes.push(0),
            Growing::Text { codes, pool, .. } => codes.push(pool.push(bytes_of(value))),
        }
    }

    /// Takes a part of a nested value, as its JSON text. `ty` is the builder's type.
    pub fn push_json(&mut self, text: &str, ty: Type) -> Result<()> {
        match &mut self.values {
            Growing::Text { codes, pool, .. } if text != "null" && ty != Type::Blob => {
                let held = if ty == Type::Text { json::unquoted(text) } else { text.into() };
                codes.push(pool.push(held.as_bytes()));
                self.nulls.append_non_null();
            }
            _ => self.push(&json::read(text, ty)?),
        }
        Ok(())
    }

    /// Takes a vector of the builder's type.
    pub fn append(&mut self, vector: &Vector) {
        match vector.nulls() {
            Some(nulls) => self.nulls.append_buffer(nulls),
            None => self.nulls.append_n_non_nulls(vector.len()),
        }
        self.make_room(vector.bounds());
        match (&mut self.values, vector.data()) {
            (Growing::Int32(values), Data::Int32(more, _)) => values.extend_from_slice(more),
            (Growing::Int32(values), Data::Int64(more, _)) => values.extend(more.iter().map(|&x| x as i32)),
            (Growing::Int64(values), Data::Int32(more, _)) => {
                values.extend(more.iter().map(|&x| i64::from(x)))
            }
            (Growing::Int64(values), Data::Int64(more, _)) => values.extend_from_slice(more),
            (Growing::Int128(values), _) => values.extend((0..vector.len()).map(|row| vector.integer(row))),
            (Growing::Float(values), Data::Float(more)) => values.extend_from_slice(more),
            (Growing::Text { codes, pool, recoder }, Data::Text(more, source)) => {
                recoder.recode(more, source, codes, &mut |entry| pool.push(entry));
            }
            _ => unreachable!("a vector of another type was appended"),
        }
    }

    /// Widens integers so that they hold values within `bounds`, or any value if there are none.
    fn make_room(&mut self, bounds: Option<Bounds>) {
        self.bounds = bounds.map(|bounds| self.bounds.map_or(bounds, |own| own.union(bounds)));
        self.values = match (&self.values, bounds) {
            (Growing::Int32(values), Some(bounds)) if !bounds.fit_32_bits() => {
                Growing::Int64(values.iter().map(|&x| x.into()).collect())
            }
            (Growing::Int32(values), None) => Growing::Int128(values.iter().map(|&x| x.into()).collect()),
            (Growing::Int64(values), None) => Growing::Int128(values.iter().map(|&x| x.into()).collect()),
            _ => return,
        };
    }

    /// The bytes that the finished vector would take. Up to twice as many are allocated.
    pub fn memory(&self) -> usize {
        match &self.values {
            Growing::Int32(values) => size_of_val(values.as_slice()),
            Growing::Int64(values) => size_of_val(values.as_slice()),
            Growing::Int128(values) => size_of_val(values.as_slice()),
            Growing::Float(values) => size_of_val(values.as_slice()),
            Growing::Text { codes, pool, .. } => size_of_val(codes.as_slice()) + pool.memory(),
        }
    }

    pub fn finish(self) -> Vector {
        fn shrunk<T: ArrowNativeType>(mut values: Vec<T>) -> ScalarBuffer<T> {
            values.shrink_to_fit();
            values.into()
        }
        let bounds = self.bounds.unwrap_or(Bounds::ZERO);
        let data = match self.values {
            Growing::Int32(values) => Data::Int32(shrunk(values), bounds),
            Growing::Int64(values) => Data::Int64(shrunk(values), bounds),
            Growing::Int128(values) => Data::Int128(shrunk(values)),
            Growing::Float(values) => Data::Float(shrunk(values)),
            Growing::Text { codes, pool, .. } => Data::Text(shrunk(codes), pool.share()),
        };
        Vector::new(data, self.nulls.build())
    }
}

impl Vector {
    /// A copy for a table to keep: it holds on to no larger buffers, and text that repeats is in it once.
    pub fn compact(&self, ty: Type) -> Vector {
        let mut builder = VectorBuilder::new(ty);
        builder.append(&self.tightened());
        builder.finish().as_dictionary()
    }

    pub(crate) fn as_dictionary(&self) -> Vector {
        let Data::Text(codes, pool) = self.data() else { return self.clone() };
        let mut encoder = TextEncoder::default();
        (0..pool.len() as u32).for_each(|code| encoder.push(pool.get(code)));
        self.with_data(Vector::new(encoder.finish(), None).take(codes).data)
    }
}
