//! A vector: some rows of one column, in Arrow buffers.

mod builder;
mod pool;

use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use planlab_plan::{Type, Value};

pub use builder::VectorBuilder;
pub use pool::{Interner, Pool, Recoder, TextEncoder, hash_bytes};

/// Cheap to clone and to slice. A NULL's slot holds any value within the bounds, or any code of the pool.
#[derive(Clone, Debug)]
pub struct Vector {
    data: Data,
    nulls: Option<NullBuffer>,
}

/// Booleans, exact numbers, dates, times and packed intervals are all integers. Their width follows the
/// values and not the declared type, so two vectors of one column may differ in it.
#[derive(Clone, Debug)]
pub enum Data {
    Int32(ScalarBuffer<i32>, Bounds),
    Int64(ScalarBuffer<i64>, Bounds),
    Int128(ScalarBuffer<i128>),
    /// A REAL is held as the double that equals it.
    Float(ScalarBuffer<f64>),
    /// Text, blobs or the JSON of nested values, as positions in a pool.
    Text(ScalarBuffer<u32>, Arc<Pool>),
}

/// No slot lies outside these, though none need reach them. They let kernels rule out overflow at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: i64,
    pub max: i64,
}

impl Bounds {
    const ZERO: Bounds = Bounds { min: 0, max: 0 };

    fn of<T: Copy + Ord + Into<i64>>(values: &[T]) -> Bounds {
        let Some(&first) = values.first() else { return Bounds::ZERO };
        let (min, max) = values.iter().fold((first, first), |(min, max), &x| (min.min(x), max.max(x)));
        Bounds { min: min.into(), max: max.into() }
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn fit_32_bits(self) -> bool {
        self.min >= i32::MIN.into() && self.max <= i32::MAX.into()
    }
}

impl Data {
    pub fn from_i32(values: ScalarBuffer<i32>) -> Data {
        let bounds = Bounds::of(&values);
        Data::Int32(values, bounds)
    }

    /// Takes the narrowest width that holds the values.
    pub fn from_i64(values: ScalarBuffer<i64>) -> Data {
        // WebAssembly's SIMD has no minimum of 64-bit lanes, so bounds are taken after narrowing.
        if values.iter().fold(0, |high, &x| high | (x.wrapping_add(1 << 31) as u64) >> 32) == 0 {
            return Data::from_i32(values.iter().map(|&x| x as i32).collect::<Vec<_>>().into());
        }
        let bounds = Bounds::of(&values);
        Data::Int64(values, bounds)
    }

    /// Takes the narrowest width that holds the values.
    pub fn from_i128(values: ScalarBuffer<i128>) -> Data {
        match values.iter().all(|&x| i64::try_from(x).is_ok()) {
            true => Data::from_i64(values.iter().map(|&x| x as i64).collect::<Vec<_>>().into()),
            false => Data::Int128(values),
        }
    }

    /// Booleans, from ones and zeros.
    pub fn from_truths(truths: Vec<i32>) -> Data {
        Data::Int32(truths.into(), Bounds { min: 0, max: 1 })
    }

    /// One row for each entry of the pool.
    pub fn from_pool(pool: Arc<Pool>) -> Data {
        Data::Text((0..pool.len() as u32).collect::<Vec<_>>().into(), pool)
    }

    fn repeat_integer(value: i128, rows: usize) -> Data {
        let bounds = Bounds { min: value as i64, max: value as i64 };
        match (i32::try_from(value), i64::try_from(value)) {
            (Ok(value), _) => Data::Int32(vec![value; rows].into(), bounds),
            (_, Ok(value)) => Data::Int64(vec![value; rows].into(), bounds),
            _ => Data::Int128(vec![value; rows].into()),
        }
    }
}

impl Vector {
    pub fn new(data: Data, nulls: Option<NullBuffer>) -> Vector {
        Vector { data, nulls: nulls.filter(|nulls| nulls.null_count() > 0) }
    }

    /// One value of type `ty`, many times.
    pub fn repeat(value: &Value, ty: Type, rows: usize) -> Vector {
        let data = match ty {
            Type::Real | Type::Double => Data::Float(vec![value.as_f64().unwrap_or(0.0); rows].into()),
            _ if ty.is_pooled() => {
                let mut pool = Pool::default();
                pool.push(bytes_of(value));
                Data::Text(vec![0; rows].into(), Arc::new(pool))
            }
            _ => Data::repeat_integer(value.held(), rows),
        };
        Vector::new(data, value.is_null().then(|| NullBuffer::new_null(rows)))
    }

    pub fn from_values<'a>(values: impl IntoIterator<Item = &'a Value>, ty: Type) -> Vector {
        let mut builder = VectorBuilder::new(ty);
        values.into_iter().for_each(|value| builder.push(value));
        builder.finish()
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    /// None if no row is NULL.
    pub fn nulls(&self) -> Option<&NullBuffer> {
        self.nulls.as_ref()
    }

    /// Other values with the same NULLs.
    pub fn with_data(&self, data: Data) -> Vector {
        Vector { data, nulls: self.nulls.clone() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.data {
            Data::Int32(values, _) => values.len(),
            Data::Int64(values, _) => values.len(),
            Data::Int128(values) => values.len(),
            Data::Float(values) => values.len(),
            Data::Text(codes, _) => codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// None unless it holds integers of 32 or 64 bits.
    pub fn bounds(&self) -> Option<Bounds> {
        match self.data {
            Data::Int32(_, bounds) | Data::Int64(_, bounds) => Some(bounds),
            _ => None,
        }
    }

    /// The same rows with exact bounds, in the narrowest width.
    pub fn tightened(&self) -> Vector {
        self.with_data(match &self.data {
            Data::Int32(values, _) => Data::from_i32(values.clone()),
            Data::Int64(values, _) => Data::from_i64(values.clone()),
            Data::Int128(values) => Data::from_i128(values.clone()),
            other => other.clone(),
        })
    }

    /// The slots as 64-bit integers. None unless it has [`Vector::bounds`].
    pub fn to_i64(&self) -> Option<ScalarBuffer<i64>> {
        match &self.data {
            Data::Int32(values, _) => Some(values.iter().map(|&x| i64::from(x)).collect::<Vec<_>>().into()),
            Data::Int64(values, _) => Some(values.clone()),
            _ => None,
        }
    }

    /// The slot of a vector of integers.
    #[inline]
    pub fn integer(&self, row: usize) -> i128 {
        match &self.data {
            Data::Int32(values, _) => values[row].into(),
            Data::Int64(values, _) => values[row].into(),
            Data::Int128(values) => values[row],
            Data::Float(_) | Data::Text(..) => 0,
        }
    }

    /// The slot of a vector of text or blobs.
    #[inline]
    pub fn bytes(&self, row: usize) -> &[u8] {
        match &self.data {
            Data::Text(codes, pool) => pool.get(codes[row]),
            _ => &[],
        }
    }

    pub fn value(&self, row: usize, ty: Type) -> Value {
        match (ty, &self.data) {
            _ if self.is_null(row) => Value::Null,
            (Type::Real, Data::Float(values)) => Value::Real(values[row] as f32),
            (_, Data::Float(values)) => Value::Double(values[row]),
            (Type::Blob, _) => Value::Blob(self.bytes(row).into()),
            _ if ty.is_pooled() => Value::text(String::from_utf8_lossy(self.bytes(row))),
            _ => Value::from_held(self.integer(row), ty),
        }
    }

    pub fn slice(&self, start: usize, rows: usize) -> Vector {
        let data = match &self.data {
            Data::Int32(values, bounds) => Data::Int32(values.slice(start, rows), *bounds),
            Data::Int64(values, bounds) => Data::Int64(values.slice(start, rows), *bounds),
            Data::Int128(values) => Data::Int128(values.slice(start, rows)),
            Data::Float(values) => Data::Float(values.slice(start, rows)),
            Data::Text(codes, pool) => Data::Text(codes.slice(start, rows), pool.clone()),
        };
        Vector::new(data, self.nulls.as_ref().map(|nulls| nulls.slice(start, rows)))
    }

    /// The given rows, in that order. They may repeat.
    pub fn take(&self, rows: &[u32]) -> Vector {
        fn gather<T: arrow_buffer::ArrowNativeType>(values: &[T], rows: &[u32]) -> ScalarBuffer<T> {
            rows.iter().map(|&row| values[row as usize]).collect::<Vec<_>>().into()
        }
        let data = match &self.data {
            Data::Int32(values, bounds) => Data::Int32(gather(values, rows), *bounds),
            Data::Int64(values, bounds) => Data::Int64(gather(values, rows), *bounds),
            Data::Int128(values) => Data::Int128(gather(values, rows)),
            Data::Float(values) => Data::Float(gather(values, rows)),
            Data::Text(codes, pool) => Data::Text(gather(codes, rows), pool.clone()),
        };
        let gather_nulls = |nulls: &NullBuffer| {
            NullBuffer::new(BooleanBuffer::collect_bool(rows.len(), |i| nulls.is_valid(rows[i] as usize)))
        };
        Vector::new(data, self.nulls.as_ref().map(gather_nulls))
    }

    /// The bytes that its rows take, with all of its pool.
    pub fn memory(&self) -> usize {
        let values = match &self.data {
            Data::Int32(values, _) => values.inner().len(),
            Data::Int64(values, _) => values.inner().len(),
            Data::Int128(values) => values.inner().len(),
            Data::Float(values) => values.inner().len(),
            Data::Text(codes, pool) => codes.inner().len() + pool.memory(),
        };
        values + self.nulls.as_ref().map_or(0, |nulls| nulls.len() / 8)
    }
}

fn bytes_of(value: &Value) -> &[u8] {
    match value {
        Value::Text(text) => text.as_bytes(),
        Value::Blob(bytes) => bytes,
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(vector: &Vector, ty: Type) -> Vec<Value> {
        (0..vector.len()).map(|row| vector.value(row, ty)).collect()
    }

    #[test]
    fn a_builder_widens_as_the_values_grow() {
        let numbers = [Value::Integer(1), Value::Null, Value::Integer(1 << 40), Value::Integer(i128::MIN)];
        let mut builder = VectorBuilder::new(Type::HugeInt);
        numbers.iter().chain(&numbers).for_each(|n| builder.append(&Vector::repeat(n, Type::HugeInt, 1)));
        assert_eq!(values(&builder.finish().slice(4, 4), Type::HugeInt), numbers);
        let narrow = Vector::from_values(&numbers[..2], Type::HugeInt);
        assert!(matches!(narrow.data(), Data::Int32(..)));
    }

    #[test]
    fn negative_parts_of_an_interval_survive_packing() {
        let interval = [Value::Interval(planlab_plan::Interval { months: -1, days: -2, micros: -3 })];
        assert_eq!(values(&Vector::from_values(&interval, Type::Interval), Type::Interval), interval);
    }

    #[test]
    fn repeated_text_is_copied_once() {
        let long = Value::text("x".repeat(10_000));
        let mut builder = VectorBuilder::new(Type::Text);
        builder.append(&Vector::repeat(&long, Type::Text, 1000));
        let vector = builder.finish();
        assert!(vector.memory() < 20_000);
        assert_eq!(vector.value(999, Type::Text), long);
    }
}
