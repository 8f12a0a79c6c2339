//! Lists, structs and maps as JSON text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use planlab_plan::{Type, Value};

use super::{Cause, convert, schema};
use crate::Vector;

/// An array whose leaves have been turned into vectors.
pub(super) struct Nested {
    shape: Shape,
    nulls: Option<NullBuffer>,
}

enum Shape {
    Leaf(Vector, Type),
    List(OffsetBuffer<i32>, Box<Nested>),
    Map(OffsetBuffer<i32>, Box<Nested>, Box<Nested>),
    Struct(Vec<(String, Nested)>),
}

impl Nested {
    pub fn new(array: &ArrayRef) -> Result<Nested, Cause> {
        let boxed = |child| Nested::new(child).map(Box::new);
        let shape = match array.data_type() {
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Shape::List(list.offsets().clone(), boxed(list.values())?)
            }
            DataType::Map(..) => {
                let map = array.as_map();
                Shape::Map(map.offsets().clone(), boxed(map.keys())?, boxed(map.values())?)
            }
            DataType::Struct(fields) => {
                let members = fields.iter().zip(array.as_struct().columns());
                let members = members.map(|(field, child)| Ok((field.name().clone(), Nested::new(child)?)));
                Shape::Struct(members.collect::<Result<_, Cause>>()?)
            }
            other if other.is_nested() => return Err(format!("values of type {other} are not supported")),
            flat => {
                let ty = schema::sql_type(flat);
                Shape::Leaf(convert::to_vector(array, ty)?, ty)
            }
        };
        Ok(Nested { shape, nulls: array.nulls().cloned() })
    }

    pub fn text(&self, row: usize) -> String {
        let joined = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(",");
        match &self.shape {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => "null".to_owned(),
            Shape::Leaf(vector, ty) => scalar(&vector.value(row, *ty)),
            Shape::List(offsets, items) => {
                format!("[{}]", joined(&mut children(offsets, row).map(|item| items.text(item))))
            }
            Shape::Map(offsets, keys, values) => {
                let member = |entry| format!("{}:{}", keys.name(entry), values.text(entry));
                format!("{{{}}}", joined(&mut children(offsets, row).map(member)))
            }
            Shape::Struct(members) => {
                let member =
                    |(name, value): &(String, Nested)| format!("{}:{}", quoted(name), value.text(row));
                format!("{{{}}}", joined(&mut members.iter().map(member)))
            }
        }
    }

    /// A map's key, which JSON wants as a string.
    fn name(&self, row: usize) -> String {
        let text = self.text(row);
        if text.starts_with('"') { text } else { quoted(&text) }
    }
}

fn children(offsets: &OffsetBuffer<i32>, row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

fn scalar(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        _ if value.as_bool().is_some() || value.as_f64().is_some_and(f64::is_finite) => value.to_string(),
        _ => quoted(&value.to_string()),
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
