//! The fields of a file's rows, and the columns that they become.

use std::borrow::Cow;

use hashbrown::HashMap;
use planlab_plan::{Error, Result, Type, Value, json};
use planlab_protocol::Remark;
use planlab_storage::{Columns, ReadRequest, unique_names};

use super::scalars::Scalars;
use super::scan::with_finite_numbers;
use super::seen::{Room, Seen};
use crate::choices::remark;
use crate::columns::{about_columns, requested_types};
use crate::rows::Rows;

/// With more distinct names than this, names are likely to be data.
pub(super) const MANY_KEYS: usize = 256;
pub(super) const MOST_COLUMNS: usize = 2000;
const MOST_STRUCT_FIELDS: usize = 20_000;
/// Among many names, one that is in fewer than one of this many rows gets no column.
const RARE: u64 = 20;
const OTHER_FIELDS: &str = "other_fields";

/// Sees every row twice: to find the columns, and to fill them.
pub(super) struct Fields {
    /// The names of the items of a row that is an array.
    item_names: Vec<String>,
    keys: Keys,
    fields: Vec<Field>,
    room: Room,
    has_other_fields: bool,
    columns: Columns,
}

struct Field {
    name: String,
    seen: Seen,
    rows: u64,
    /// Python writes a missing value of any type as NaN.
    has_nan: bool,
    column: Option<usize>,
}

/// Finds the field for a member. A name that comes twice in one row has two fields.
#[derive(Default)]
struct Keys {
    all: Vec<Key>,
    by_name: HashMap<String, usize>,
    /// Members mostly come in the same order in each row.
    likely: usize,
    row: u64,
}

struct Key {
    name: String,
    fields: Vec<usize>,
    last_row: u64,
    uses_in_row: usize,
}

impl Fields {
    pub fn new(item_names: Vec<String>) -> Fields {
        let (keys, room) = (Keys::default(), Room(MOST_STRUCT_FIELDS));
        Fields { item_names, keys, fields: Vec::new(), room, has_other_fields: false, columns: Vec::new() }
    }

    pub fn observe(&mut self, record: &str) {
        self.keys.start_row();
        each_member(record, &self.item_names, |name, text| {
            let at = match self.keys.find(name) {
                Some(at) => at,
                None if self.fields.len() == MOST_COLUMNS => return self.has_other_fields = true,
                None => {
                    self.keys.add(name, self.fields.len());
                    let (name, seen) = (name.to_owned(), Seen::Nothing);
                    self.fields.push(Field { name, seen, rows: 0, has_nan: false, column: None });
                    self.fields.len() - 1
                }
            };
            let field = &mut self.fields[at];
            field.rows += 1;
            match text {
                "NaN" => field.has_nan = true,
                _ => field.seen.observe(text, 0, &mut self.room),
            }
        });
    }

    /// Decides on the columns, once all rows are observed.
    pub fn settle(&mut self, request: &ReadRequest) -> Result<&Columns> {
        let least_rows =
            if self.fields.len() > MANY_KEYS { (self.keys.row / RARE).max(2).min(self.keys.row) } else { 0 };
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for field in &mut self.fields {
            if field.rows < least_rows {
                self.has_other_fields = true;
                continue;
            }
            field.column = Some(names.len());
            names.push(field.name.clone());
            types.push(field.ty());
        }
        if self.has_other_fields {
            names.push(OTHER_FIELDS.to_owned());
            types.push(Type::Json);
        }
        if names.is_empty() {
            let cause = if self.keys.row == 0 { "it has no rows" } else { "its rows have no fields" };
            return Err(Error::data(format!("{cause}, so there are no columns to make a table of")));
        }
        let names = unique_names(names);
        let types =
            requested_types(request, &names)?.into_iter().zip(types).map(|(given, own)| given.unwrap_or(own));
        self.columns = names.into_iter().zip(types).collect();
        Ok(&self.columns)
    }

    pub fn remarks(&self) -> Vec<Remark> {
        let about = |test: &dyn Fn(&Field, &str, Type) -> bool, what| {
            let columns = self.fields.iter().filter_map(|field| Some((field, &self.columns[field.column?])));
            let chosen = columns.filter(|(field, (name, ty))| test(field, name, *ty));
            about_columns(chosen.map(|(_, (name, _))| name.as_str()), what)
        };
        let typed = |test: fn(&Scalars) -> bool| {
            move |field: &Field, _: &str, ty| ty == field.ty() && field.seen.any(test)
        };
        let others = self.columns.last().filter(|_| self.has_other_fields);
        let remarks = [
            about(
                &|field, name, _| field.name != name,
                "the key is empty or repeats another, so it is renamed",
            ),
            about(
                &typed(|it| it.has_offsets && it.ty() == Type::Timestamp),
                "times with an offset are moved to UTC",
            ),
            about(&typed(|it| it.has_nanoseconds && it.ty() != Type::Text), "times are cut to microseconds"),
            about(
                &typed(Scalars::has_too_many_digits),
                "numbers are kept as text, so that they lose no digits",
            ),
            others.map(|(name, _)| {
                remark(format!("There are too many keys for a column each. The rest are in {name}."))
            }),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// Sets the columns of one row.
    pub fn fill(&mut self, record: &str, rows: &mut Rows) -> Result<()> {
        let mut outcome = Ok(());
        let mut set = |column: usize, text: &str| {
            let (name, ty) = &self.columns[column];
            if let (Ok(()), Err(error)) = (&outcome, set_value(rows, column, *ty, text)) {
                outcome = Err(Error::data(format!("column {name}: {}", error.message)));
            }
        };
        let mut others = String::new();
        self.keys.start_row();
        each_member(record, &self.item_names, |name, text| {
            match self.keys.find(name).and_then(|at| self.fields[at].column) {
                Some(column) => set(column, text),
                None => {
                    others.push(if others.is_empty() { '{' } else { ',' });
                    json::write_string(&mut others, name);
                    others.extend([":", text]);
                }
            }
        });
        if self.has_other_fields && !others.is_empty() {
            set(self.columns.len() - 1, &(others + "}"));
        }
        outcome
    }
}

impl Field {
    fn ty(&self) -> Type {
        match self.seen {
            Seen::Nothing if self.has_nan => Type::Double,
            Seen::Scalars(scalars) if self.has_nan => {
                let mut with_nan = scalars;
                with_nan.observe("NaN");
                if with_nan.ty() == Type::Double { Type::Double } else { scalars.ty() }
            }
            _ => self.seen.ty(),
        }
    }
}

impl Keys {
    fn start_row(&mut self) {
        (self.row, self.likely) = (self.row + 1, 0);
    }

    fn find(&mut self, name: &str) -> Option<usize> {
        let is_likely = self.all.get(self.likely).is_some_and(|key| key.name == name);
        let at = if is_likely { self.likely } else { *self.by_name.get(name)? };
        let key = &mut self.all[at];
        key.uses_in_row = if key.last_row == self.row { key.uses_in_row + 1 } else { 1 };
        (key.last_row, self.likely) = (self.row, at + 1);
        key.fields.get(key.uses_in_row - 1).copied()
    }

    /// Adds the field that [`Keys::find`] has just missed.
    fn add(&mut self, name: &str, field: usize) {
        let at = *self.by_name.entry_ref(name).or_insert(self.all.len());
        if at == self.all.len() {
            self.all.push(Key {
                name: name.to_owned(),
                fields: Vec::new(),
                last_row: self.row,
                uses_in_row: 1,
            });
        }
        self.all[at].fields.push(field);
    }
}

/// An array's items go by their places, and a plain value is called `value`.
fn each_member(record: &str, item_names: &[String], mut visit: impl FnMut(&str, &str)) {
    match record.as_bytes().first() {
        Some(b'{') => json::members(record).for_each(|(name, text)| visit(&json::unquoted(name), text)),
        Some(b'[') => json::items(record).enumerate().for_each(|(at, text)| match item_names.get(at) {
            Some(name) => visit(name, text),
            None => visit(&format!("column{}", at + 1), text),
        }),
        Some(b'n') => {}
        _ => visit("value", record),
    }
}

fn set_value(rows: &mut Rows, column: usize, ty: Type, text: &str) -> Result<()> {
    match ty {
        _ if text == "null" || (text == "NaN" && !ty.is_float()) => {}
        Type::Text => rows.set_text(column, &json::unquoted(text)),
        _ if ty.holds_json() => {
            let proper = match text {
                "Infinity" | "-Infinity" => format!("\"{text}\"").into(),
                _ if text.contains("NaN") || text.contains("Infinity") => with_finite_numbers(text).into(),
                _ => Cow::Borrowed(text),
            };
            let mut held = String::with_capacity(text.len());
            json::conform(&mut held, &proper, ty)?;
            rows.set_text(column, &held);
        }
        _ if text == "\"\"" => {}
        _ => rows.set(column, &Value::parse(&json::unquoted(text), ty)?),
    }
    Ok(())
}
