//! The name of a type, and the way back from it.

use std::fmt;

use super::{Field, Shape, Type};
use crate::decimal::MAX_PRECISION;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Decimal { precision, scale } => return write!(f, "DECIMAL({precision},{scale})"),
            Type::Nested(_) => return self.shape().map_or(Ok(()), |shape| shape.fmt(f)),
            Type::Null => "NULL",
            Type::Boolean => "BOOLEAN",
            Type::TinyInt => "TINYINT",
            Type::SmallInt => "SMALLINT",
            Type::Integer => "INTEGER",
            Type::BigInt => "BIGINT",
            Type::HugeInt => "HUGEINT",
            Type::Real => "REAL",
            Type::Double => "DOUBLE",
            Type::Text => "VARCHAR",
            Type::Blob => "BLOB",
            Type::Date => "DATE",
            Type::Time => "TIME",
            Type::Timestamp => "TIMESTAMP",
            Type::Interval => "INTERVAL",
            Type::Json => "JSON",
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::List(item) => write!(f, "{item}[]"),
            Shape::Map(key, value) => write!(f, "MAP({key}, {value})"),
            Shape::Struct(fields) => {
                f.write_str("STRUCT(")?;
                for (position, Field { name, ty }) in fields.iter().enumerate() {
                    f.write_str(if position == 0 { "" } else { ", " })?;
                    match name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word) {
                        true => write!(f, "{name} {ty}")?,
                        false => write!(f, "\"{}\" {ty}", name.replace('"', "\"\""))?,
                    }
                }
                f.write_str(")")
            }
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Type {
    /// The type that is displayed as `name`.
    pub fn named(name: &str) -> Option<Type> {
        let mut reader = Reader(name);
        reader.ty(0).filter(|_| reader.0.is_empty())
    }
}

/// The text that is left.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn ty(&mut self, depth: usize) -> Option<Type> {
        let mut ty = match self.word() {
            _ if depth > Type::MAX_DEPTH => return None,
            "DECIMAL" => self.decimal()?,
            "STRUCT" => self.structure(depth)?,
            "MAP" => {
                let key = self.skip("(")?.ty(depth + 1)?;
                let value = self.skip(", ")?.ty(depth + 1)?;
                self.skip(")")?;
                Type::map(key, value).ok()?
            }
            word => {
                use Type::*;
                let numbers = [TinyInt, SmallInt, Integer, BigInt, HugeInt, Real, Double];
                let others = [Null, Boolean, Text, Blob, Date, Time, Timestamp, Interval, Json];
                numbers.into_iter().chain(others).find(|ty| ty.to_string() == word)?
            }
        };
        while self.skip("[]").is_some() {
            ty = Type::list(ty).ok()?;
        }
        Some(ty)
    }

    fn decimal(&mut self) -> Option<Type> {
        let precision = self.skip("(")?.word().parse().ok()?;
        let scale = self.skip(",")?.word().parse().ok()?;
        self.skip(")")?;
        let is_valid = (1..=MAX_PRECISION).contains(&precision) && scale <= precision;
        is_valid.then_some(Type::Decimal { precision, scale })
    }

    fn structure(&mut self, depth: usize) -> Option<Type> {
        let mut fields = Vec::new();
        self.skip("(")?;
        while self.skip(")").is_none() {
            let name = self.skip(if fields.is_empty() { "" } else { ", " })?.name()?;
            fields.push(Field { name, ty: self.skip(" ")?.ty(depth + 1)? });
        }
        Type::structure(fields).ok()
    }

    fn name(&mut self) -> Option<String> {
        let mut parts = Vec::new();
        while self.skip("\"").is_some() {
            let (part, rest) = self.0.split_once('"')?;
            parts.push(part);
            self.0 = rest;
        }
        Some(if parts.is_empty() { self.word().to_owned() } else { parts.join("\"") })
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) = self.0.split_at(self.0.find(|c| !is_word(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        word
    }

    fn skip(&mut self, text: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(text)?;
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_reads_back() {
        for name in [
            "DECIMAL(15,2)[][]",
            "JSON",
            "STRUCT()",
            "MAP(VARCHAR, MAP(INTEGER, NULL[]))",
            r#"STRUCT(a BIGINT, A DATE, "" JSON, "1" BLOB, "x, ""y"")" STRUCT("é" TIME)[], """" REAL)"#,
        ] {
            assert_eq!(Type::named(name).map(|ty| ty.to_string()).as_deref(), Some(name));
        }
        assert_eq!(Type::named("BIGINT[]"), Type::list(Type::BigInt).ok());
    }

    #[test]
    fn other_text_names_no_type() {
        let (deep, open) = (format!("DATE{}", "[]".repeat(33)), "STRUCT(a ".repeat(100_000));
        for name in ["", "DATE[", "STRUCT(a DATE, a DATE)", "MAP(DATE)", "DECIMAL(2,3)", &deep, &open] {
            assert_eq!(Type::named(name), None);
        }
    }
}
