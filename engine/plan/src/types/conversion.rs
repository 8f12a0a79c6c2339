//! Which lists, structs and maps convert to which. Fields go by their names.

use super::{Field, Shape, Type};
use crate::same_name;

impl Field {
    /// The position of the field with this very name, or else of the first whose name differs in case alone.
    pub fn position(fields: &[Field], name: &str) -> Option<usize> {
        let exact = fields.iter().position(|field| field.name == name);
        exact.or_else(|| fields.iter().position(|field| same_name(&field.name, name)))
    }
}

impl Shape {
    pub(super) fn common(&self, other: &Shape) -> Option<Type> {
        match (self, other) {
            (Shape::List(a), Shape::List(b)) => Type::list(a.common(*b)?),
            (Shape::Map(key, value), Shape::Map(a, b)) => Type::map(key.common(*a)?, value.common(*b)?),
            (Shape::Struct(own), Shape::Struct(others)) => {
                let mut fields = own.clone();
                for other in others {
                    match Field::position(own, &other.name) {
                        Some(at) => fields[at].ty = fields[at].ty.common(other.ty)?,
                        None => fields.push(other.clone()),
                    }
                }
                let shares_a_field = fields.len() < own.len() + others.len();
                shares_a_field.then(|| Type::structure(fields))?
            }
            _ => return None,
        }
        .ok()
    }
}

impl Type {
    /// Whether the two have one kind of shape, and each part passes `test` with the one that it would become.
    pub(crate) fn all_parts(self, target: Type, test: fn(Type, Type) -> bool) -> bool {
        match self.shape().zip(target.shape()) {
            Some((Shape::List(from), Shape::List(to))) => test(*from, *to),
            Some((Shape::Map(key, value), Shape::Map(a, b))) => test(*key, *a) && test(*value, *b),
            Some((Shape::Struct(from), Shape::Struct(to))) => {
                let paired = |field: &Field| Some((from[Field::position(from, &field.name)?].ty, field.ty));
                let mut pairs = to.iter().filter_map(paired).peekable();
                pairs.peek().is_some() && pairs.all(|(from, to)| test(from, to))
            }
            _ => false,
        }
    }
}
