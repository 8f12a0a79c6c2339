//! What lists, structs and maps are made of. Each shape is kept once, so a type stays a small number.

use std::collections::HashMap;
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

#[derive(Default)]
struct Shapes {
    /// Each shape with its depth.
    all: Vec<(&'static Shape, usize)>,
    ids: HashMap<&'static Shape, ShapeId>,
}

static SHAPES: LazyLock<RwLock<Shapes>> = LazyLock::new(RwLock::default);

impl ShapeId {
    fn entry(self) -> (&'static Shape, usize) {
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
        Type::of_shape(Shape::List(item), item.depth())
    }

    pub fn map(key: Type, value: Type) -> Result<Type> {
        Type::of_shape(Shape::Map(key, value), key.depth().max(value.depth()))
    }

    /// The names must differ, if only in case.
    pub fn structure(fields: Vec<Field>) -> Result<Type> {
        let mut seen = HashMap::new();
        if let Some(field) = fields.iter().find(|field| seen.insert(&field.name, ()).is_some()) {
            return Err(Error::binding(format!("a struct has two fields named {}", field.name)));
        }
        let depth = fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0);
        Type::of_shape(Shape::Struct(fields), depth)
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

    fn depth(self) -> usize {
        match self {
            Type::Nested(id) => id.entry().1,
            _ => 0,
        }
    }

    fn of_shape(shape: Shape, inner_depth: usize) -> Result<Type> {
        if inner_depth >= Type::MAX_DEPTH {
            let most = Type::MAX_DEPTH;
            return Err(Error::limit(format!("lists, structs and maps are nested more than {most} deep")));
        }
        let mut shapes = SHAPES.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = shapes.ids.get(&shape) {
            return Ok(Type::Nested(*id));
        }
        let id = ShapeId { index: shapes.all.len() as u32 };
        let shape: &'static Shape = Box::leak(Box::new(shape));
        shapes.all.push((shape, inner_depth + 1));
        shapes.ids.insert(shape, id);
        Ok(Type::Nested(id))
    }
}
