//! Making JSON objects, and taking their fields with a plain word for what is wrong.

use std::fmt::Debug;

use serde_json::Value as Json;

use crate::{Span, Type, comma_separated};

pub(super) type Read<T> = Result<T, String>;

/// Leaves out what is null or false, which a missing field stands for.
pub(super) fn object(fields: Vec<(&str, Json)>) -> Json {
    let mut object = serde_json::Map::new();
    for (name, value) in fields {
        if !matches!(value, Json::Null | Json::Bool(false)) {
            object.insert(name.to_owned(), value);
        }
    }
    Json::Object(object)
}

pub(super) fn array<T>(items: &[T], mut write: impl FnMut(&T) -> Json) -> Json {
    let mut array = Vec::with_capacity(items.len());
    for item in items {
        array.push(write(item));
    }
    Json::Array(array)
}

pub(super) fn numbers(numbers: &[usize]) -> Json {
    array(numbers, |number| (*number).into())
}

/// For an enum whose variants hold nothing.
pub(super) fn variant(value: impl Debug) -> Json {
    format!("{value:?}").into()
}

pub(super) fn place(span: Option<Span>) -> Json {
    span.map_or(Json::Null, |span| numbers(&[span.start, span.end]))
}

pub(super) fn position(value: &Json) -> Read<usize> {
    let position = value.as_u64().and_then(|number| usize::try_from(number).ok());
    position.ok_or_else(|| "a position must be a whole number".to_owned())
}

fn wrong(name: &str, expected: &str) -> String {
    format!("\"{name}\" must be {expected}")
}

pub(super) trait Fields {
    fn field(&self, name: &str) -> &Json;

    fn optional(&self, name: &str) -> Option<&Json> {
        Some(self.field(name)).filter(|value| !value.is_null())
    }

    fn text(&self, name: &str) -> Read<&str> {
        self.field(name).as_str().ok_or_else(|| wrong(name, "a string"))
    }

    fn number(&self, name: &str) -> Read<u64> {
        self.field(name).as_u64().ok_or_else(|| wrong(name, "a whole number"))
    }

    /// One that is small enough to be an id or a count of things in the plan.
    fn small(&self, name: &str) -> Read<u32> {
        let small = self.number(name).ok().filter(|number| *number < 1 << 24);
        small.map(|number| number as u32).ok_or_else(|| wrong(name, "a whole number below 16,777,216"))
    }

    fn flag(&self, name: &str) -> Read<bool> {
        self.optional(name).map_or(Some(false), Json::as_bool).ok_or_else(|| wrong(name, "true or false"))
    }

    fn list(&self, name: &str) -> Read<&[Json]> {
        self.field(name).as_array().map(Vec::as_slice).ok_or_else(|| wrong(name, "a list"))
    }

    fn ty(&self) -> Read<Type> {
        let name = self.text("type")?;
        Type::named(name).ok_or_else(|| format!("there is no type {name}"))
    }

    fn span(&self) -> Option<Span> {
        let at = self.field("at");
        Some(Span { start: position(at.get(0)?).ok()?, end: position(at.get(1)?).ok()? })
    }

    fn variant<T: Debug + Copy>(&self, name: &str, all: &[T]) -> Read<T> {
        let given = self.text(name)?;
        let names = || all.iter().map(|own| format!("{own:?}"));
        let found = names().position(|own| own == given).map(|at| all[at]);
        found.ok_or_else(|| wrong(name, &format!("one of {}", comma_separated(names()))))
    }
}

impl Fields for Json {
    fn field(&self, name: &str) -> &Json {
        &self[name]
    }
}

pub(super) fn each<T>(items: &[Json], mut read: impl FnMut(&Json) -> Read<T>) -> Read<Vec<T>> {
    let mut all = Vec::with_capacity(items.len());
    for item in items {
        all.push(read(item)?);
    }
    Ok(all)
}

pub(super) fn items(value: &Json) -> Read<&[Json]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| "a list is expected".to_owned())
}
