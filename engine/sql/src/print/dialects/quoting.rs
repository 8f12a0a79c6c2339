//! Names and text in each engine's quotes.

use std::fmt::Write;

use super::{Dialect, Target};
use crate::words::{identifier, is_plain, table_identifier};

/// PostgreSQL cuts a longer name.
const MOST_NAME_BYTES: usize = 63;

impl Target {
    pub fn name(&self, name: &str) -> String {
        if self.dialect == Dialect::Portable {
            return identifier(name);
        }
        if name.contains('\0') {
            self.lacks("A name with the character 0", "a script cannot hold it");
        }
        match self.dialect {
            Dialect::Postgres if name.len() > MOST_NAME_BYTES => self.name(&shortened(name)),
            // It folds a bare name to small letters.
            Dialect::Postgres if is_plain(name) && name != name.to_lowercase() => format!("\"{name}\""),
            _ => identifier(name),
        }
    }

    /// Elsewhere a dot is part of the name, since the script makes no schemas.
    pub fn table_name(&self, name: &str) -> String {
        if self.dialect == Dialect::Portable { table_identifier(name) } else { self.name(name) }
    }

    pub(super) fn check_result_name(&self, name: &str) {
        if self.dialect == Dialect::Postgres && name.len() > MOST_NAME_BYTES {
            self.may_differ("A result column's long name", "PostgreSQL takes 63 bytes, so it is shortened");
        }
    }

    pub(super) fn check_text(&self, text: &str) {
        if !self.is_spark() && text.contains('\0') {
            self.lacks("Text with the character 0", "a constant cannot hold it");
        }
    }

    /// Changes standard quotes to the engine's own. The text must have no comments.
    pub fn finished(&self, sql: String) -> String {
        if !self.is_spark() {
            return sql;
        }
        let (mut out, mut open_quote) = (String::with_capacity(sql.len()), None);
        let mut characters = sql.chars().peekable();
        while let Some(character) = characters.next() {
            let is_doubled = open_quote == Some(character) && characters.next_if_eq(&character).is_some();
            match (open_quote, character) {
                (Some('\''), '\'') if is_doubled => out += "\\'",
                (Some('"'), '"') if is_doubled => out.push('"'),
                (None, '\'' | '"') | (Some('\''), '\'') | (Some('"'), '"') => {
                    open_quote = open_quote.xor(Some(character));
                    out.push(if character == '"' { '`' } else { character });
                }
                (Some('"'), '`') => out += "``",
                (Some('\''), '\\') => out += "\\\\",
                (Some('\''), _) if character.is_control() => _ = write!(out, "\\u{:04X}", character as u32),
                _ => out.push(character),
            }
        }
        out
    }
}

/// Its start and a checksum, so that names which begin alike stay apart.
fn shortened(name: &str) -> String {
    let checksum = name.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let start = (0..=MOST_NAME_BYTES - "_00000000".len()).rev().find_map(|end| name.get(..end));
    format!("{}_{checksum:08x}", start.unwrap_or_default())
}

/// In parentheses, unless it is one word, constant or call.
pub(super) fn enclosed(sql: String) -> String {
    let (mut depth, mut open_quote, mut is_whole) = (0, None, true);
    for character in sql.replace(") OVER (", ")(").replace(") FILTER (", ")(").chars() {
        match (character, open_quote) {
            ('\'' | '"', None) => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            ('(' | '[', None) => depth += 1,
            (')' | ']', None) => depth -= 1,
            (' ' | '\n' | '-', None) if depth == 0 => is_whole = false,
            _ => {}
        }
    }
    if is_whole { sql } else { format!("({sql})") }
}
