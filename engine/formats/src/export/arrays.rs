//! Vectors as Arrow arrays, for the two formats that keep types. A value is written exactly, or refused.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    IntervalMonthDayNanoType, Time64MicrosecondType, TimestampMicrosecondType,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, FixedSizeBinaryArray, ListArray, MapArray,
    NullArray, PrimitiveArray, RecordBatch, StringArray, StructArray,
};
use arrow_buffer::{IntervalMonthDayNano, OffsetBuffer};
use arrow_schema::{Field, FieldRef, Schema, SchemaRef};
use planlab_plan::decimal::MAX_PRECISION;
use planlab_plan::{Error, Interval, Result, Shape, Type, Value, json};
use planlab_storage::{Columns, Data, Piece, Vector, VectorBuilder};

pub(super) const PARQUET_INTERVAL_BYTES: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Arrow,
    Parquet,
}

impl Target {
    pub fn schema(self, columns: &Columns) -> Result<SchemaRef> {
        let field = |(name, ty): &(String, Type)| {
            Ok(field_of(name, *ty, &self.array(&VectorBuilder::new(*ty).finish(), *ty)?))
        };
        Ok(Arc::new(Schema::new(columns.iter().map(field).collect::<Result<Vec<_>>>()?)))
    }

    pub fn batch(self, piece: &Piece, columns: &Columns, schema: &SchemaRef) -> Result<RecordBatch> {
        let array = |(vector, (name, ty)): (&Vector, &(String, Type))| {
            self.array(vector, *ty).map_err(|cause| self.failed(format!("in the column {name}, {cause}")))
        };
        let arrays = piece.vectors().iter().zip(columns).map(array).collect::<Result<_>>()?;
        RecordBatch::try_new(schema.clone(), arrays).map_err(|cause| self.failed(cause))
    }

    pub fn failed(self, cause: impl Display) -> Error {
        Error::runtime(format!("cannot write the result as {self:?}: {cause}"))
    }

    fn array(self, vector: &Vector, ty: Type) -> Result<ArrayRef> {
        let rows = || (0..vector.len()).map(|row| (!vector.is_null(row)).then_some(row));
        Ok(match ty {
            Type::Null => Arc::new(NullArray::new(vector.len())),
            Type::Boolean => {
                Arc::new(BooleanArray::from_iter(rows().map(|row| Some(vector.integer(row?) != 0))))
            }
            Type::TinyInt => integers::<Int8Type>(vector, ty)?,
            Type::SmallInt => integers::<Int16Type>(vector, ty)?,
            Type::Integer => integers::<Int32Type>(vector, ty)?,
            Type::BigInt => integers::<Int64Type>(vector, ty)?,
            Type::HugeInt => decimals(vector, MAX_PRECISION, 0)?,
            Type::Decimal { precision, scale } => decimals(vector, precision, scale)?,
            Type::Real => floats::<Float32Type>(vector, |number| number as f32),
            Type::Double => floats::<Float64Type>(vector, |number| number),
            Type::Text | Type::Json => Arc::new(StringArray::from_iter(
                rows().map(|row| Some(String::from_utf8_lossy(vector.bytes(row?)))),
            )),
            Type::Blob => Arc::new(BinaryArray::from_iter(rows().map(|row| Some(vector.bytes(row?))))),
            Type::Date => integers::<Date32Type>(vector, ty)?,
            Type::Time => integers::<Time64MicrosecondType>(vector, ty)?,
            Type::Timestamp => integers::<TimestampMicrosecondType>(vector, ty)?,
            Type::Interval if self == Target::Parquet => parquet_intervals(vector)?,
            Type::Interval => arrow_intervals(vector)?,
            Type::Nested(_) => {
                match ty.shape().ok_or_else(|| Error::internal("a nested type has no shape"))? {
                    Shape::List(item) => self.lists(vector, *item)?,
                    Shape::Struct(fields) => self.structs(vector, fields)?,
                    Shape::Map(key, value) => self.maps(vector, *key, *value)?,
                }
            }
        })
    }

    fn lists(self, vector: &Vector, ty: Type) -> Result<ArrayRef> {
        let mut items = VectorBuilder::new(ty);
        let offsets = offsets(vector, &mut |list| {
            json::items(list).try_fold(0, |count, item| {
                items.push(&json::read(item, ty)?);
                Ok(count + 1)
            })
        })?;
        let items = self.array(&items.finish(), ty)?;
        let field = field_of(if self == Target::Parquet { "element" } else { "item" }, ty, &items);
        Ok(Arc::new(ListArray::try_new(field, offsets, items, vector.nulls().cloned()).map_err(rejected)?))
    }

    fn maps(self, vector: &Vector, key_type: Type, value_type: Type) -> Result<ArrayRef> {
        let (mut keys, mut values) = (VectorBuilder::new(key_type), VectorBuilder::new(value_type));
        let offsets = offsets(vector, &mut |map| {
            json::members(map).try_fold(0, |count, (key, value)| {
                keys.push(&json::read_key(key, key_type)?);
                values.push(&json::read(value, value_type)?);
                Ok(count + 1)
            })
        })?;
        let (keys, values) =
            (self.array(&keys.finish(), key_type)?, self.array(&values.finish(), value_type)?);
        let fields = vec![required("key", &keys), field_of("value", value_type, &values)];
        let entries = StructArray::try_new(fields.into(), vec![keys, values], None).map_err(rejected)?;
        let field = required(if self == Target::Parquet { "key_value" } else { "entries" }, &entries);
        Ok(Arc::new(
            MapArray::try_new(field, offsets, entries, vector.nulls().cloned(), false).map_err(rejected)?,
        ))
    }

    fn structs(self, vector: &Vector, fields: &[planlab_plan::Field]) -> Result<ArrayRef> {
        let mut builders: Vec<_> = fields.iter().map(|field| VectorBuilder::new(field.ty)).collect();
        for text in texts(vector) {
            let mut members = json::members(text);
            for (builder, field) in builders.iter_mut().zip(fields) {
                builder.push(&json::read(members.next().map_or("null", |(_, value)| value), field.ty)?);
            }
        }
        let (mut described, mut arrays) = (Vec::new(), Vec::new());
        for (builder, field) in builders.into_iter().zip(fields) {
            let array = self.array(&builder.finish(), field.ty)?;
            described.push(field_of(&field.name, field.ty, &array));
            arrays.push(array);
        }
        let nulls = vector.nulls().cloned();
        Ok(Arc::new(
            StructArray::try_new_with_length(described.into(), arrays, nulls, vector.len())
                .map_err(rejected)?,
        ))
    }
}

fn field_of(name: &str, ty: Type, array: &ArrayRef) -> FieldRef {
    let mut field = Field::new(name, array.data_type().clone(), true);
    if ty == Type::Json {
        field.metadata_mut().insert("ARROW:extension:name".to_owned(), "arrow.json".to_owned());
        field.metadata_mut().insert("ARROW:extension:metadata".to_owned(), String::new());
    }
    Arc::new(field)
}

fn required(name: &str, array: &dyn arrow_array::Array) -> FieldRef {
    Arc::new(Field::new(name, array.data_type().clone(), false))
}

fn rejected(cause: impl Display) -> Error {
    Error::runtime(cause.to_string())
}

/// The JSON of each nested value. That of a NULL is empty.
fn texts(vector: &Vector) -> impl Iterator<Item = &str> {
    let text = |row| if vector.is_null(row) { "" } else { str::from_utf8(vector.bytes(row)).unwrap_or("") };
    (0..vector.len()).map(text)
}

/// `take_apart` gives the number of parts that a value has.
fn offsets(vector: &Vector, take_apart: &mut dyn FnMut(&str) -> Result<usize>) -> Result<OffsetBuffer<i32>> {
    Ok(OffsetBuffer::from_lengths(texts(vector).map(take_apart).collect::<Result<Vec<_>>>()?))
}

/// Each integer slot in another form. `rule` says which values have one.
fn converted<T>(
    vector: &Vector,
    ty: Type,
    rule: &str,
    convert: impl Fn(i128) -> Option<T>,
) -> Result<Vec<Option<T>>> {
    let refusal = |value: Value| Error::runtime(format!("{value} does not fit: {rule}. Cast it to VARCHAR"));
    let slot = |row| match vector.is_null(row) {
        true => Ok(None),
        false => convert(vector.integer(row)).map(Some).ok_or_else(|| refusal(vector.value(row, ty))),
    };
    (0..vector.len()).map(slot).collect()
}

fn integers<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(vector: &Vector, ty: Type) -> Result<ArrayRef> {
    let slots = converted(vector, ty, &format!("its type is {ty}"), |held| T::Native::try_from(held).ok())?;
    Ok(Arc::new(PrimitiveArray::<T>::from_iter(slots)))
}

fn decimals(vector: &Vector, precision: u8, scale: u8) -> Result<ArrayRef> {
    let (ty, limit) = (Type::Decimal { precision, scale }, 10_u128.pow(precision.into()));
    let rule = format!("it is written as {ty}");
    let slots = converted(vector, ty, &rule, |units| (units.unsigned_abs() < limit).then_some(units))?;
    let array = PrimitiveArray::<Decimal128Type>::from_iter(slots);
    Ok(Arc::new(array.with_precision_and_scale(precision, scale as i8).map_err(rejected)?))
}

fn floats<T: ArrowPrimitiveType>(vector: &Vector, narrow: fn(f64) -> T::Native) -> ArrayRef {
    let slots = match vector.data() {
        Data::Float(numbers) => numbers.iter().copied().map(narrow).collect(),
        _ => vec![T::Native::default(); vector.len()],
    };
    Arc::new(PrimitiveArray::<T>::new(slots.into(), vector.nulls().cloned()))
}

fn arrow_intervals(vector: &Vector) -> Result<ArrayRef> {
    let slots =
        converted(vector, Type::Interval, "the hours of an interval must be under 292 years", |held| {
            let span = Interval::from_held(held);
            Some(IntervalMonthDayNano::new(span.months, span.days, span.micros.checked_mul(1000)?))
        })?;
    Ok(Arc::new(PrimitiveArray::<IntervalMonthDayNanoType>::from_iter(slots)))
}

/// Arrow has no type for Parquet's unsigned months, days and milliseconds.
fn parquet_intervals(vector: &Vector) -> Result<ArrayRef> {
    let rule = "a Parquet interval has no negative part, no microseconds, and at most 1193 hours";
    let slots = converted(vector, Type::Interval, rule, |held| {
        let span = Interval::from_held(held);
        let millis = (span.micros % 1000 == 0).then_some(span.micros / 1000)?;
        let parts = [span.months.into(), span.days.into(), millis].map(|part: i64| u32::try_from(part).ok());
        Some([parts[0]?, parts[1]?, parts[2]?].map(u32::to_le_bytes).concat())
    })?;
    let array =
        FixedSizeBinaryArray::try_from_sparse_iter_with_size(slots.into_iter(), PARQUET_INTERVAL_BYTES);
    Ok(Arc::new(array.map_err(rejected)?))
}
