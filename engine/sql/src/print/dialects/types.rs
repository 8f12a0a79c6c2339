//! The names of types.

use planlab_plan::{Field, Shape, Type, comma_separated};

use super::{Dialect, Target};
use crate::print::nested;

impl Target {
    /// A type that the engine lacks is called text, so that a table with such a column can still be made.
    pub fn type_name(&self, ty: Type) -> String {
        let text = if self.is_spark() { "STRING" } else { "TEXT" };
        self.own_type(ty).unwrap_or_else(|| text.to_owned())
    }

    pub fn has_type(&self, ty: Type) -> bool {
        self.own_type(ty).is_some()
    }

    pub(super) fn check_type(&self, ty: Type) {
        if !self.has_type(ty) {
            self.lacks(&format!("The type {ty}"), &format!("{} has nothing like it", self.dialect.title()));
        }
    }

    fn own_type(&self, ty: Type) -> Option<String> {
        let names = match ty {
            _ if !self.is_foreign() => return Some(nested::type_name(ty)),
            Type::Nested(_) => return self.nested_type(ty.shape()?),
            Type::Null => ["INTEGER", "INT"],
            Type::TinyInt => ["SMALLINT", "TINYINT"],
            Type::HugeInt => ["NUMERIC(39,0)", "DECIMAL(38,0)"],
            Type::Real => ["REAL", "FLOAT"],
            Type::Double => ["DOUBLE PRECISION", "DOUBLE"],
            // JSON is equal and sorts by its text.
            Type::Text | Type::Json => ["TEXT", "STRING"],
            Type::Blob => ["BYTEA", "BINARY"],
            Type::Interval => ["INTERVAL", "INTERVAL DAY TO SECOND"],
            Type::Time if self.is_spark() => return None,
            _ => return Some(ty.to_string()),
        };
        Some(names[usize::from(self.is_spark())].to_owned())
    }

    fn nested_type(&self, shape: &Shape) -> Option<String> {
        Some(match (self.dialect, shape) {
            (Dialect::Spark, Shape::List(item)) => format!("ARRAY<{}>", self.own_type(*item)?),
            (Dialect::Spark, Shape::Map(key, value)) => {
                format!("MAP<{}, {}>", self.own_type(*key)?, self.own_type(*value)?)
            }
            (Dialect::Spark, Shape::Struct(fields)) => {
                let field =
                    |field: &Field| Some(format!("{}: {}", self.name(&field.name), self.own_type(field.ty)?));
                format!("STRUCT<{}>", comma_separated(fields.iter().map(field).collect::<Option<Vec<_>>>()?))
            }
            // An array of arrays is a matrix there.
            (_, Shape::List(item)) if !item.is_nested() => self.own_type(*item)? + "[]",
            _ => return None,
        })
    }
}
