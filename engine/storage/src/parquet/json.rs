//! Arrow's lists, structs and maps: their types, and their values as JSON text.

use std::collections::HashSet;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field as ArrowField};
use planlab_plan::{Field, Shape, Type, json};

use super::arrow_types::{arrow_type, flat_type};
use super::strings::within_limit;
use super::{Cause, convert};
use crate::{Vector, unique_names};

/// The type of a field that has no dictionary or runs around it.
pub(super) fn nested_type(held: &ArrowField) -> Result<Type, Cause> {
    let ty = match held.data_type() {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::FixedSizeList(item, _)
        | DataType::ListView(item)
        | DataType::LargeListView(item) => Type::list(arrow_type(item)?),
        DataType::Map(entry, _) => match arrow_type(entry)?.fields() {
            Some([key, value]) => Type::map(key.ty, value.ty),
            _ => return Err("a map's entries are not pairs".into()),
        },
        DataType::Struct(fields) => {
            let mut names: Vec<String> = fields.iter().map(|field| field.name().clone()).collect();
            if names.iter().collect::<HashSet<_>>().len() < names.len() {
                names = unique_names(names);
            }
            let mut typed = Vec::new();
            for (name, field) in names.into_iter().zip(fields) {
                typed.push(Field { name, ty: arrow_type(field)? });
            }
            Type::structure(typed)
        }
        _ => Ok(flat_type(held)),
    };
    ty.map_err(|error| error.message)
}

/// An array whose leaves have been turned into vectors.
pub(super) struct Nested {
    parts: Parts,
    nulls: Option<NullBuffer>,
}

enum Parts {
    Leaf(Vector, Type),
    /// Where the items of each row are.
    List(Vec<Range<usize>>, Box<Nested>),
    Map(Vec<Range<usize>>, Vector, Type, Box<Nested>),
    /// Each field's name as it is written, with its colon.
    Struct(Vec<(String, Nested)>),
}

impl Nested {
    /// `ty` is what [`nested_type`] gave for the array.
    pub fn new(array: &ArrayRef, ty: Type) -> Result<Nested, Cause> {
        let unfit = || format!("values of type {} cannot be read as {ty}", array.data_type());
        let is_wrapped = matches!(array.data_type(), DataType::Dictionary(..) | DataType::RunEndEncoded(..));
        let parts = match ty.shape().filter(|_| !is_wrapped) {
            None => Parts::Leaf(leaf(array, ty)?, ty),
            Some(Shape::List(item)) => {
                let (mut ranges, items) = list_parts(array).ok_or_else(unfit)?;
                let used = rebase(&mut ranges);
                Parts::List(ranges, Box::new(Nested::new(&items.slice(used.start, used.len()), *item)?))
            }
            Some(Shape::Map(key, value)) => {
                let map = array.as_map_opt().ok_or_else(unfit)?;
                let mut ranges = between(map.offsets());
                let used = rebase(&mut ranges);
                let [keys, values] = [map.keys(), map.values()].map(|all| all.slice(used.start, used.len()));
                Parts::Map(ranges, leaf(&keys, *key)?, *key, Box::new(Nested::new(&values, *value)?))
            }
            Some(Shape::Struct(fields)) => {
                let mut members = Vec::new();
                for (field, child) in fields.iter().zip(array.as_struct_opt().ok_or_else(unfit)?.columns()) {
                    let mut name = String::new();
                    json::write_string(&mut name, &field.name);
                    members.push((name + ":", Nested::new(child, field.ty)?));
                }
                Parts::Struct(members)
            }
        };
        Ok(Nested { parts, nulls: array.nulls().cloned() })
    }

    /// Appends a row's text. It stops early once `out` has over `most` bytes.
    pub fn write(&self, out: &mut String, row: usize, most: usize) {
        match &self.parts {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => out.push_str("null"),
            Parts::Leaf(vector, ty) => json::write(out, &vector.value(row, *ty), *ty),
            Parts::List(ranges, items) => {
                write_each(out, "[]", ranges[row].clone(), most, &|out, item| items.write(out, item, most));
            }
            Parts::Map(ranges, keys, ty, values) => {
                write_each(out, "{}", ranges[row].clone(), most, &|out, entry| {
                    json::write_key(out, &keys.value(entry, *ty));
                    out.push(':');
                    values.write(out, entry, most);
                });
            }
            Parts::Struct(members) => write_each(out, "{}", 0..members.len(), most, &|out, member| {
                out.push_str(&members[member].0);
                members[member].1.write(out, row, most);
            }),
        }
    }
}

/// A string that a vector holds once is written out each time, so the sum is checked before any is.
fn leaf(array: &ArrayRef, ty: Type) -> Result<Vector, Cause> {
    let vector = convert::arrow_vector(array, ty)?;
    if ty.is_pooled() {
        let present = (0..vector.len()).filter(|row| !vector.is_null(*row));
        within_limit(present.map(|row| vector.bytes(row).len()).fold(0, usize::saturating_add))?;
    }
    Ok(vector)
}

/// A slice of lists still has the items of all. This gives the stretch that is used, and counts from its start.
fn rebase(ranges: &mut [Range<usize>]) -> Range<usize> {
    let start = ranges.iter().map(|range| range.start).min().unwrap_or(0);
    let end = ranges.iter().map(|range| range.end).max().unwrap_or(0);
    ranges.iter_mut().for_each(|range| *range = range.start - start..range.end - start);
    start..end
}

fn write_each(
    out: &mut String,
    brackets: &str,
    parts: Range<usize>,
    most: usize,
    write: &dyn Fn(&mut String, usize),
) {
    out.push_str(&brackets[..1]);
    for part in parts.clone() {
        if out.len() > most {
            return;
        }
        out.push_str(if part == parts.start { "" } else { "," });
        write(out, part);
    }
    out.push_str(&brackets[1..]);
}

fn list_parts(array: &ArrayRef) -> Option<(Vec<Range<usize>>, &ArrayRef)> {
    fn of_width<O: OffsetSizeTrait>(array: &ArrayRef) -> Option<(Vec<Range<usize>>, &ArrayRef)> {
        if let Some(list) = array.as_list_opt::<O>() {
            return Some((between(list.offsets()), list.values()));
        }
        let view = array.as_list_view_opt::<O>()?;
        let range = |(start, size): (&O, &O)| start.as_usize()..start.as_usize() + size.as_usize();
        Some((view.offsets().iter().zip(view.sizes()).map(range).collect(), view.values()))
    }
    if let Some(list) = array.as_fixed_size_list_opt() {
        let size = list.value_length() as usize;
        return Some(((0..list.len()).map(|row| row * size..(row + 1) * size).collect(), list.values()));
    }
    of_width::<i32>(array).or_else(|| of_width::<i64>(array))
}

fn between<O: OffsetSizeTrait>(offsets: &[O]) -> Vec<Range<usize>> {
    offsets.windows(2).map(|pair| pair[0].as_usize()..pair[1].as_usize()).collect()
}
