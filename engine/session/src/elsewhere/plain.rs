//! Whether a text file is plain: planlab reads many spellings, such as `1,234` and `NA`, that other engines do not.
//! Its start is read again as they would read it, and must give the table's first rows.

use planlab_plan::{ColumnDef, Type, Value, json};
use planlab_sql::script::{CsvLayout, FileFormat};
use planlab_storage::DataFile;
use serde_json::value::RawValue;

const MOST_BYTES: u64 = 4 << 20;

pub(super) struct Start<'a> {
    /// Whole lines.
    text: String,
    pub is_whole: bool,
    columns: &'a [ColumnDef],
    rows: &'a [Vec<Value>],
}

impl<'a> Start<'a> {
    /// None unless the file is UTF-8.
    pub fn of(file: &DataFile, columns: &'a [ColumnDef], rows: &'a [Vec<Value>]) -> Option<Start<'a>> {
        let mut bytes = vec![0; file.bytes.size().min(MOST_BYTES) as usize];
        file.bytes.read_at(0, &mut bytes).ok()?;
        let is_whole = file.bytes.size() <= MOST_BYTES;
        if !is_whole {
            bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n')? + 1);
        }
        Some(Start { text: String::from_utf8(bytes).ok()?, is_whole, columns, rows })
    }

    /// Whether the records are the first rows, and no more than the table has.
    fn agrees<R>(&self, records: &[R], is_row: &dyn Fn(&R, &[Value]) -> bool) -> bool {
        (records.len() <= self.rows.len() || self.rows.len() as u64 > super::MOST_ROWS)
            && records.iter().zip(self.rows).all(|(record, row)| is_row(record, row))
    }

    pub fn is_csv(&self, CsvLayout { separator, has_header }: CsvLayout) -> bool {
        let Some(records) = records(&self.text, separator) else { return false };
        let is_row = |fields: &Vec<Option<String>>, row: &[Value]| {
            let is_cell = |((field, value), column): ((&Option<String>, &Value), &ColumnDef)| match field {
                Some(field) => spells(field, value, column.ty),
                None => value.is_null(),
            };
            // Readers skip a blank line.
            fields.len() == self.columns.len()
                && *fields != [None]
                && fields.iter().zip(row).zip(self.columns).all(is_cell)
        };
        records.iter().all(|fields| fields.len() == self.columns.len())
            && self.agrees(records.get(usize::from(has_header)..).unwrap_or_default(), &is_row)
    }

    pub fn as_json(&self) -> Option<FileFormat> {
        let is_valid = |text: &str| serde_json::from_str::<&RawValue>(text).is_ok();
        let (format, records): (_, Vec<&str>) = match self.text.trim_start().starts_with('[') {
            true if self.is_whole && is_valid(&self.text) => {
                (FileFormat::JsonArray, json::items(self.text.trim()).collect())
            }
            true => return None,
            false => (
                FileFormat::JsonLines,
                self.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
            ),
        };
        let is_row = |record: &&str, row: &[Value]| {
            let is_cell = |(column, value): (&ColumnDef, &Value)| {
                let found = json::members(record).find(|(name, _)| json::unquoted(name) == column.name);
                match found.map_or("null", |(_, text)| text) {
                    "null" => value.is_null(),
                    text if column.ty.holds_json() => Value::parse(text, column.ty).as_ref() == Ok(value),
                    text => {
                        text.starts_with('"') != (column.ty.is_numeric() || column.ty == Type::Boolean)
                            && spells(&json::unquoted(text), value, column.ty)
                    }
                }
            };
            record.starts_with('{') && is_valid(record) && self.columns.iter().zip(row).all(is_cell)
        };
        self.agrees(&records, &is_row).then_some(format)
    }
}

/// Whether every engine reads the text as this value.
fn spells(text: &str, value: &Value, ty: Type) -> bool {
    match ty {
        _ if value.is_null() => false,
        Type::Text => value.as_text() == Some(text),
        Type::Boolean => text.eq_ignore_ascii_case(&value.to_string()),
        Type::Date | Type::Time | Type::Timestamp => text.replace('T', " ") == value.to_string(),
        _ => {
            let is_bare = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
            ty.is_numeric() && is_bare && Value::parse(text, ty).as_ref() == Ok(value)
        }
    }
}

/// By RFC 4180, where an empty field without quotes is None. None for a quote out of place.
fn records(text: &str, separator: char) -> Option<Vec<Vec<Option<String>>>> {
    let (mut records, mut fields, mut field) = (Vec::new(), Vec::new(), None::<String>);
    let (mut is_quoted, mut was_quoted) = (false, false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.next_if_eq(&'"').is_none() => {
                (is_quoted, was_quoted) = (false, true)
            }
            // Spark changes the line ends within quotes.
            '\r' if is_quoted => return None,
            _ if is_quoted => field.get_or_insert_default().push(character),
            '"' if field.is_none() => (is_quoted, field) = (true, Some(String::new())),
            '\r' if characters.peek() == Some(&'\n') => {}
            _ if character == separator || character == '\n' => {
                fields.push(field.take());
                was_quoted = false;
                if character == '\n' {
                    records.push(std::mem::take(&mut fields));
                }
            }
            _ if was_quoted || matches!(character, '"' | '\r') => return None,
            _ => field.get_or_insert_default().push(character),
        }
    }
    if !is_quoted && (field.is_some() || !fields.is_empty()) {
        fields.push(field);
        records.push(fields);
    }
    Some(records)
}
