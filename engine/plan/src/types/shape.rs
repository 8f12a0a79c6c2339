//! What lists, structs and maps are made of. Each shape is kept once, so a type stays a small number.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{LazyLock, PoisonError, RwLock};

use super::Type;
use crate::{Error, Result};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    List(Type),
    Struct(Vec<Field>),
    /// The types of the keys and of the values.
    Map(Type, Type),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

/// Stands for a shape within one process. Elsewhere a type goes by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShapeId {
    index: u32,
}

/// How large a type is when it is written out, which its shared shapes do not show.
#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    /// About the length of its name.
    bytes: usize,
}

const LEAF: Extent = Extent { depth: 0, bytes: 10 };
const MOST_NAME_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Shapes {
    all: Vec<(&'static Shape, Extent)>,
    ids: HashMap<&'static Shape, ShapeId>,
}

static SHAPES: LazyLock<RwLock<Shapes>> = LazyLock::new(RwLock::default);

impl Shape {
    fn extent(&self) -> Extent {
        let around = |whole: Extent, name: &str, part: Type| {
            let part = if let Type::Nested(id) = part { id.entry().1 } else { LEAF };
            Extent {
                depth: whole.depth.max(part.depth + 1),
                bytes: whole.bytes.saturating_add(name.len() + part.bytes),
            }
        };
        let empty = Extent { depth: 1, ..LEAF };
        match self {
            Shape::List(item) => around(empty, "", *item),
            Shape::Map(key, value) => around(around(empty, "", *key), "", *value),
            Shape::Struct(fields) => {
                fields.iter().fold(empty, |whole, field| around(whole, &field.name, field.ty))
            }
        }
    }
}

impl ShapeId {
    fn entry(self) -> (&'static Shape, Extent) {
        SHAPES.read().unwrap_or_else(PoisonError::into_inner).all[self.index as usize]
    }
}

impl fmt::Debug for ShapeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Type::Nested(*self))
    }
}

impl Type {
    /// How many lists, structs and maps can be inside each other. It bounds all recursion over a type.
    pub const MAX_DEPTH: usize = 32;

    pub fn list(item: Type) -> Result<Type> {
        Type::of_shape(Shape::List(item))
    }

    pub fn map(key: Type, value: Type) -> Result<Type> {
        Type::of_shape(Shape::Map(key, value))
    }

    /// The names must differ, if only in case.
    pub fn structure(fields: Vec<Field>) -> Result<Type> {
        let mut seen = HashSet::new();
        if let Some(field) = fields.iter().find(|field| !seen.insert(&field.name)) {
            return Err(Error::binding(format!("a struct has two fields named {}", field.name)));
        }
        Type::of_shape(Shape::Struct(fields))
    }

    /// None unless it is a list, a struct or a map.
    pub fn shape(self) -> Option<&'static Shape> {
        match self {
            Type::Nested(id) => Some(id.entry().0),
            _ => None,
        }
    }

    /// The type of a list's items.
    pub fn item(self) -> Option<Type> {
        match self.shape()? {
            Shape::List(item) => Some(*item),
            _ => None,
        }
    }

    /// The fields of a struct.
    pub fn fields(self) -> Option<&'static [Field]> {
        match self.shape()? {
            Shape::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    fn of_shape(shape: Shape) -> Result<Type> {
        let extent = shape.extent();
        if extent.depth > Type::MAX_DEPTH {
            let most = Type::MAX_DEPTH;
            return Err(Error::limit(format!("lists, structs and maps are nested more than {most} deep")));
        }
        if extent.bytes > MOST_NAME_BYTES {
            let most = MOST_NAME_BYTES >> 20;
            return Err(Error::limit(format!(
                "a type has so many fields that its name would be over {most} MB"
            )));
        }
        let mut shapes = SHAPES.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = shapes.ids.get(&shape) {
            return Ok(Type::Nested(*id));
        }
        let id = ShapeId { index: shapes.all.len() as u32 };
        let shape: &'static Shape = Box::leak(Box::new(shape));
        shapes.all.push((shape, extent));
        shapes.ids.insert(shape, id);
        Ok(Type::Nested(id))
    }
}
