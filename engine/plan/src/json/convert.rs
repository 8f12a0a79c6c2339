//! Casts to and from the types whose values are JSON text.

use super::{conform, items, members, read, read_key, write, write_all, write_map, write_struct};
use crate::{Field, Result, Shape, Type, Value};

impl Value {
    /// What `CAST` makes of a value of the type `from`. [`Value::cast`] would take all JSON for plain text.
    pub fn cast_from(&self, from: Type, target: Type) -> Result<Value> {
        let mut out = String::new();
        match (self, from, target) {
            _ if from == Type::Text || !(from.holds_json() || target.holds_json()) => {
                return self.cast(target);
            }
            _ if self.is_null() || from == target || target == Type::Text => return Ok(self.clone()),
            (_, _, Type::Json) => write(&mut out, self, from),
            (Value::Text(text), Type::Json, _) => conform(&mut out, text, target)?,
            _ => convert(&mut out, self.as_text().unwrap_or_default(), from, target)?,
        }
        read(&out, target)
    }
}

fn convert(out: &mut String, text: &str, from: Type, target: Type) -> Result<()> {
    match from.shape().zip(target.shape()) {
        _ if from == target || text == "null" => out.push_str(text),
        Some((Shape::List(from), Shape::List(to))) => {
            write_all(out, "[]", items(text), |out, item| convert(out, item, *from, *to))?;
        }
        Some((Shape::Map(from_key, from), Shape::Map(to_key, to))) => {
            let key = |name| read_key(name, *from_key)?.cast_from(*from_key, *to_key);
            let mut entries = members(text).map(|(name, value)| (key(name), value));
            write_map(out, &mut entries, &|out, value| convert(out, value, *from, *to))?;
        }
        Some((Shape::Struct(from), Shape::Struct(to))) => {
            let values: Vec<&str> = members(text).map(|(_, value)| value).collect();
            write_struct(out, to, &mut |out, at| {
                let source = Field::position(from, &to[at].name);
                let found = source.and_then(|source| Some((*values.get(source)?, from[source].ty)));
                let (value, ty) = found.unwrap_or(("null", Type::Null));
                convert(out, value, ty, to[at].ty)
            })?;
        }
        _ => write(out, &read(text, from)?.cast_from(from, target)?, target),
    }
    Ok(())
}
