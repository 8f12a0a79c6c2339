//! Values of the VARIANT type as JSON text. A file holds each as bytes, or shredded into typed columns.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_schema::DataType;
use planlab_plan::{Type, Value, json};

use super::arrow_types::arrow_type;
use super::cause::{Cause, corrupt};
use super::convert::arrow_vector;
use super::strings::uuid;
use crate::Vector;

const DEEPEST: usize = 100;

pub(super) struct Variants {
    /// For each row, the names that its objects use.
    metadata: Vector,
    root: Shredded,
}

/// The values at one place in the variants. Those that fit the typed part are there, and the others are bytes.
struct Shredded {
    bytes: Option<Vector>,
    typed: Option<(ArrayRef, Typed)>,
}

enum Typed {
    Leaf(Vector, Type),
    List(Box<Shredded>),
    Object(Vec<(String, Shredded)>),
}

impl Variants {
    pub fn new(array: &StructArray) -> Result<Variants, Cause> {
        let metadata = blobs(array, "metadata")?.ok_or_else(malformed)?;
        Ok(Variants { metadata, root: Shredded::new(array)? })
    }

    /// It stops early once the text has over `most` bytes.
    pub fn text(&self, row: usize, most: usize) -> Result<String, Cause> {
        let mut writer = Writer { out: String::new(), names: self.metadata.bytes(row), most };
        let is_whole = writer.shredded(&self.root, row).is_some();
        if is_whole || writer.out.len() > most { Ok(writer.out) } else { Err(malformed()) }
    }
}

fn malformed() -> Cause {
    corrupt("a variant does not decode")
}

fn blobs(array: &StructArray, name: &str) -> Result<Option<Vector>, Cause> {
    array.column_by_name(name).map(|blobs| arrow_vector(blobs, Type::Blob)).transpose()
}

impl Shredded {
    fn new(array: &StructArray) -> Result<Shredded, Cause> {
        let inner = |child: &ArrayRef| Shredded::new(child.as_struct_opt().ok_or_else(malformed)?);
        let bytes = blobs(array, "value")?;
        let Some((index, field)) = array.fields().find("typed_value") else {
            return Ok(Shredded { bytes, typed: None });
        };
        let values = array.column(index);
        let typed = match field.data_type() {
            DataType::List(_) => Typed::List(Box::new(inner(values.as_list::<i32>().values())?)),
            DataType::Struct(fields) => {
                let members = fields.iter().zip(values.as_struct().columns());
                let members = members.map(|(field, child)| Ok((field.name().clone(), inner(child)?)));
                Typed::Object(members.collect::<Result<_, Cause>>()?)
            }
            _ => arrow_type(field).and_then(|ty| Ok(Typed::Leaf(arrow_vector(values, ty)?, ty)))?,
        };
        Ok(Shredded { bytes, typed: Some((values.clone(), typed)) })
    }

    fn bytes(&self, row: usize) -> Option<&[u8]> {
        self.bytes.as_ref().filter(|bytes| !bytes.is_null(row)).map(|bytes| bytes.bytes(row))
    }

    fn typed(&self, row: usize) -> Option<&(ArrayRef, Typed)> {
        self.typed.as_ref().filter(|(array, _)| array.is_valid(row))
    }
}

/// Each step gives None if the bytes are malformed, or the text too long.
struct Writer<'a> {
    out: String,
    names: &'a [u8],
    most: usize,
}

impl<'a> Writer<'a> {
    fn shredded(&mut self, at: &Shredded, row: usize) -> Option<()> {
        match (at.typed(row), at.bytes(row)) {
            (None, None) => self.out.push_str("null"),
            (None, Some(bytes)) => self.value(bytes, 0)?,
            (Some((_, Typed::Leaf(vector, ty))), _) => {
                json::write(&mut self.out, &vector.value(row, *ty), *ty)
            }
            (Some((array, Typed::List(items))), _) => {
                let offsets = array.as_list::<i32>().value_offsets();
                self.out.push('[');
                for item in offsets[row]..offsets[row + 1] {
                    self.next(None)?;
                    self.shredded(items, item as usize)?;
                }
                self.out.push(']');
            }
            (Some((_, Typed::Object(members))), others) => {
                self.out.push('{');
                for (name, member) in members {
                    if member.typed(row).is_some() || member.bytes(row).is_some() {
                        self.next(Some(name))?;
                        self.shredded(member, row)?;
                    }
                }
                others.map_or(Some(()), |others| self.parts(others, true, 0))?;
                self.out.push('}');
            }
        }
        Some(())
    }

    /// Begins an item of a list, or a member of an object.
    fn next(&mut self, name: Option<&str>) -> Option<()> {
        self.out.push_str(if self.out.ends_with(['[', '{']) { "" } else { "," });
        if let Some(name) = name {
            json::write_string(&mut self.out, name);
            self.out.push(':');
        }
        (self.out.len() <= self.most).then_some(())
    }

    fn value(&mut self, bytes: &[u8], depth: usize) -> Option<()> {
        let (&first, rest) = bytes.split_first().filter(|_| depth < DEEPEST)?;
        match first & 3 {
            0 => json::write(&mut self.out, &primitive(first >> 2, rest)?, Type::Text),
            1 => {
                json::write_string(&mut self.out, str::from_utf8(rest.get(..usize::from(first >> 2))?).ok()?)
            }
            kind => {
                self.out.push(if kind == 2 { '{' } else { '[' });
                self.parts(bytes, kind == 2, depth)?;
                self.out.push(if kind == 2 { '}' } else { ']' });
            }
        }
        Some(())
    }

    /// After a byte of widths come the count, an object's name numbers, the offsets, and the values.
    fn parts(&mut self, bytes: &[u8], is_object: bool, depth: usize) -> Option<()> {
        let (&first, mut rest) = bytes.split_first()?;
        let width = |shift: u8| usize::from(first >> shift & 3) + 1;
        let (name_width, is_large) =
            if is_object { (width(4), first & 64 != 0) } else { (0, first & 16 != 0) };
        let count_width = if is_large { 4 } else { 1 };
        let count = nth(rest.split_off(..count_width)?, 0, count_width)?;
        let names = rest.split_off(..count.checked_mul(name_width)?)?;
        let offsets = rest.split_off(..count.checked_add(1)?.checked_mul(width(2))?)?;
        for part in 0..count {
            let name = if is_object { Some(self.name(nth(names, part, name_width)?)?) } else { None };
            self.next(name)?;
            self.value(rest.get(nth(offsets, part, width(2))?..)?, depth + 1)?;
        }
        Some(())
    }

    fn name(&self, number: usize) -> Option<&'a str> {
        let (&first, rest) = self.names.split_first()?;
        let width = usize::from(first >> 6) + 1;
        let count = nth(rest, 0, width).filter(|count| number < *count)?;
        let (numbers, text) = rest.split_at_checked(count.checked_add(2)?.checked_mul(width)?)?;
        str::from_utf8(text.get(nth(numbers, number + 1, width)?..nth(numbers, number + 2, width)?)?).ok()
    }
}

/// One of a run of little-endian unsigned numbers.
fn nth(bytes: &[u8], index: usize, width: usize) -> Option<usize> {
    Some(
        bytes
            .chunks_exact(width)
            .nth(index)?
            .iter()
            .rev()
            .fold(0, |number, byte| number << 8 | usize::from(*byte)),
    )
}

fn primitive(kind: u8, bytes: &[u8]) -> Option<Value> {
    let signed = |start: usize, width: usize| {
        let (&high, low) = bytes.get(start..start + width)?.split_last()?;
        Some(low.iter().rev().fold(i128::from(high as i8), |number, byte| number << 8 | i128::from(*byte)))
    };
    let string = || bytes.get(4..)?.get(..nth(bytes, 0, 4)?);
    Some(match kind {
        0 => Value::Null,
        1 | 2 => Value::Boolean(kind == 1),
        3..=6 => Value::Integer(signed(0, 1 << (kind - 3))?),
        7 => Value::Double(f64::from_le_bytes(*bytes.first_chunk()?)),
        8..=10 => {
            let scale =
                bytes.first().copied().filter(|scale| *scale <= planlab_plan::decimal::MAX_PRECISION)?;
            Value::Decimal { units: signed(1, 4 << (kind - 8))?, scale }
        }
        11 => Value::Date(signed(0, 4)? as i32),
        12 | 13 => Value::Timestamp(signed(0, 8)? as i64),
        14 => Value::Real(f32::from_le_bytes(*bytes.first_chunk()?)),
        15 => Value::Blob(string()?.into()),
        16 => Value::text(str::from_utf8(string()?).ok()?),
        17 => Value::Time(signed(0, 8)? as i64),
        18 | 19 => Value::Timestamp(signed(0, 8)?.div_euclid(1000) as i64),
        20 => Value::text(uuid(bytes.get(..16)?)),
        _ => return None,
    })
}
