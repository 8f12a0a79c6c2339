//! The fields of a file's rows, and the columns that they become.

use std::borrow::Cow;

use planlab_plan::{Error, Result, Type, Value, json};
use planlab_protocol::Remark;
use planlab_storage::{Columns, ReadRequest, unique_names};

use super::keys::{Keys, each_member};
use super::scalars::Scalars;
use super::scan::with_finite_numbers;
use super::seen::{Room, Seen};
use crate::choices::remark;
use crate::columns::{about_columns, requested_types};
use crate::rows::Rows;
use crate::task::Outlet;
use crate::text_dates::TextDates;
use crate::typing::{plain_date, plain_timestamp};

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
    /// By the positions of the fields.
    dates: TextDates,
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

impl Fields {
    pub fn new(item_names: Vec<String>, dates: TextDates) -> Fields {
        let (keys, room) = (Keys::default(), Room(MOST_STRUCT_FIELDS));
        Fields {
            item_names,
            keys,
            fields: Vec::new(),
            room,
            dates,
            has_other_fields: false,
            columns: Vec::new(),
        }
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
            if text == "NaN" {
                return field.has_nan = true;
            }
            let before = field.seen.plain_type();
            field.seen.observe(text, 0, &mut self.room);
            // While a column keeps another type than text, its values are like the first of that type.
            let after = field.seen.plain_type();
            if text != "null" && (after == Some(Type::Text) || after != before) {
                self.dates.see(at, &json::unquoted(text), self.keys.row);
            }
        });
    }

    /// Decides on the columns, once all rows are observed.
    pub fn settle(&mut self, request: &ReadRequest, outlet: &Outlet) -> Result<&Columns> {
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
        let given = requested_types(request, &names)?;
        let is_text = |field: &&Field| field.seen.plain_type() == Some(Type::Text);
        let texts = self
            .fields
            .iter()
            .enumerate()
            .filter_map(|(at, field)| Some((at, Some(field).filter(is_text)?.column?)));
        let texts: Vec<(usize, usize)> =
            texts.filter(|(_, column)| given[*column] != Some(Type::Text)).collect();
        self.dates
            .decide(texts.iter().map(|&(at, column)| (at, names[column].as_str())).collect(), outlet)?;
        texts.into_iter().for_each(|(at, column)| types[column] = self.dates.ty(at).unwrap_or(Type::Text));
        let types = given.into_iter().zip(types).map(|(given, own)| given.unwrap_or(own));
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
        let mut set = |field: usize, column: usize, text: &str| {
            let (name, ty) = &self.columns[column];
            if self.dates.ty(field).is_some()
                && let Some(date) = self.dates.read(field, &json::unquoted(text), *ty)
            {
                return rows.set(column, &date);
            }
            if let (Ok(()), Err(error)) = (&outcome, set_value(rows, column, *ty, text)) {
                outcome = Err(Error::data(format!("column {name}: {}", error.message)));
            }
        };
        let mut others = String::new();
        self.keys.start_row();
        each_member(record, &self.item_names, |name, text| {
            match self.keys.find(name).and_then(|at| Some((at, self.fields[at].column?))) {
                Some((at, column)) => set(at, column, text),
                None => {
                    others.push(if others.is_empty() { '{' } else { ',' });
                    json::write_string(&mut others, name);
                    others.extend([":", text]);
                }
            }
        });
        if self.has_other_fields && !others.is_empty() {
            set(self.fields.len(), self.columns.len() - 1, &(others + "}"));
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
        _ => {
            let text = json::unquoted(text);
            let quick = match ty {
                Type::BigInt => text.parse::<i64>().ok().map(|integer| Value::Integer(integer.into())),
                Type::Date => plain_date(text.as_bytes()).map(Value::Date),
                Type::Timestamp => plain_timestamp(text.as_bytes()).map(Value::Timestamp),
                _ => None,
            };
            rows.set(column, &quick.map_or_else(|| Value::parse(&text, ty), Ok)?);
        }
    }
    Ok(())
}
