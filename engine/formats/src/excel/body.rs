//! The columns of a sheet's table, their types, and their rows.

use std::collections::BTreeMap;

use planlab_plan::{Error, Interval, Result, Type, Value, calendar, counted};
use planlab_protocol::Remark;
use planlab_storage::{Columns, Pool, ReadRequest, unique_names};

use super::cell::{Content, cell_name, is_whole, text_of};
use super::grid::{CELLS_IN_STEP, Cell};
use crate::choices::remark;
use crate::columns::{about_columns, requested_types};
use crate::rows::{BYTES_PER_VALUE, Rows};
use crate::stream::too_large;
use crate::task::Outlet;
use crate::text_dates::TextDates;

/// The cells of a table, without its header.
pub(super) struct Body<'a> {
    pub cells: &'a [Cell],
    pub texts: &'a Pool,
}

/// What one column of the sheet holds.
#[derive(Default)]
struct Seen {
    /// From each row of the header.
    names: Vec<String>,
    /// The type of all cells but those of text.
    native: Option<Type>,
    /// The type of all cells of text, if they are read as values.
    spelled: Option<Type>,
}

impl Body<'_> {
    pub async fn give(&self, header: &[Cell], request: &ReadRequest, outlet: &Outlet) -> Result<()> {
        let mut dates = TextDates::new(&request.options)?;
        let (places, seen): (Vec<u32>, Vec<Seen>) =
            self.observe(header, &mut dates, outlet).await.into_iter().unzip();
        if self.rows().count() as u64 * seen.len() as u64 > request.most_bytes / BYTES_PER_VALUE {
            return Err(too_large(request.most_bytes));
        }
        let names = unique_names(seen.iter().map(|column| column.names.join(" ")).collect());
        let given = requested_types(request, &names)?;
        let may_be_dates =
            (0..seen.len()).filter(|at| seen[*at].native.is_none() && given[*at] != Some(Type::Text));
        dates.decide(may_be_dates.map(|at| (places[at] as usize, names[at].as_str())).collect(), outlet)?;
        let ty = |at: usize| given[at].or(dates.ty(places[at] as usize)).unwrap_or(seen[at].ty());
        let mixed = (0..seen.len()).filter(|at| given[*at].is_none() && seen[*at].is_mixed());
        let mixed =
            about_columns(mixed.map(|at| names[at].as_str()), "cells of different kinds are read as text");
        mixed.into_iter().chain(self.remark_on_errors()).for_each(|remark| outlet.remark(remark));
        let columns: Columns = names.into_iter().enumerate().map(|(at, name)| (name, ty(at))).collect();
        outlet.columns(&columns).await;
        outlet.stage(1.0);
        self.give_rows(&columns, &places, &dates, outlet).await
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|left, right| left.row == right.row)
    }

    /// By the sheet's columns. One with neither a name nor values is left out.
    async fn observe(&self, header: &[Cell], dates: &mut TextDates, outlet: &Outlet) -> BTreeMap<u32, Seen> {
        let mut seen: BTreeMap<u32, Seen> = BTreeMap::new();
        for cell in header.iter().filter(|cell| cell.content != Content::Error) {
            seen.entry(cell.column).or_default().names.push(self.name(cell));
        }
        for cells in self.cells.chunks(2 * CELLS_IN_STEP) {
            for cell in cells {
                seen.entry(cell.column).or_default().observe(cell.content, self.texts);
                if let Content::Text(code) | Content::Missing(code) = cell.content {
                    dates.see(cell.column as usize, text_of(self.texts, code), u64::from(cell.row) + 1);
                }
            }
            outlet.pause(1.0).await;
        }
        seen
    }

    /// A header's line breaks are only there to make it fit.
    fn name(&self, cell: &Cell) -> String {
        let text = cell.content.value(self.texts).to_string();
        text.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    fn remark_on_errors(&self) -> Option<Remark> {
        let mut errors = self.cells.iter().filter(|cell| cell.content == Content::Error);
        let first = errors.next().map(|cell| cell_name(cell.row, cell.column))?;
        let cells = counted(errors.count() as u64 + 1, "cell");
        Some(remark(format!("Errors such as #N/A are read as NULL, in {cells} from {first} on.")))
    }

    /// `places` has the sheet's column for each of the table's.
    async fn give_rows(
        &self,
        columns: &Columns,
        places: &[u32],
        dates: &TextDates,
        outlet: &Outlet,
    ) -> Result<()> {
        let (mut rows, mut done) = (Rows::new(columns), 0);
        for row in self.rows() {
            for cell in row {
                let column = places.partition_point(|place| *place < cell.column);
                let (name, ty) = &columns[column];
                let text = match cell.content {
                    Content::Text(code) | Content::Missing(code) => Some(text_of(self.texts, code)),
                    _ => None,
                };
                if let (Some(text), Type::Text) = (text, ty) {
                    rows.set_text(column, text);
                    continue;
                }
                let date = text.and_then(|text| dates.read(cell.column as usize, text, *ty));
                let value =
                    date.map_or_else(|| convert(cell.content, *ty, self.texts), Ok).map_err(|error| {
                        Error::data(format!(
                            "cell {}, column {name}: {error}",
                            cell_name(cell.row, cell.column)
                        ))
                    })?;
                rows.set(column, &value);
            }
            done += row.len();
            if rows.end_row() {
                rows.flush(0, outlet).await?;
                outlet.pause(done as f64 / self.cells.len() as f64).await;
            }
        }
        rows.flush(0, outlet).await
    }
}

impl Seen {
    fn observe(&mut self, content: Content, texts: &Pool) {
        let (known, ty) = match content {
            Content::Missing(_) | Content::Error => return,
            Content::Text(_) if self.spelled == Some(Type::Text) => return,
            Content::Text(code) => (&mut self.spelled, spelled_type(text_of(texts, code).trim())),
            Content::Number(number) => {
                (&mut self.native, if is_whole(number) { Type::BigInt } else { Type::Double })
            }
            Content::Truth(_) => (&mut self.native, Type::Boolean),
            Content::Moment(micros) if micros % calendar::MICROS_PER_DAY == 0 => {
                (&mut self.native, Type::Date)
            }
            Content::Moment(_) => (&mut self.native, Type::Timestamp),
            Content::Clock(_) => (&mut self.native, Type::Time),
            Content::Duration(_) => (&mut self.native, Type::Interval),
        };
        *known = Some(known.map_or(ty, |known| common(known, ty)));
    }

    /// Text is read as values only among values, since someone chose to store it as text.
    fn ty(&self) -> Type {
        self.native.map_or(Type::Text, |native| common(native, self.spelled.unwrap_or(Type::Null)))
    }

    fn is_mixed(&self) -> bool {
        self.native.is_some() && self.ty() == Type::Text
    }
}

fn common(left: Type, right: Type) -> Type {
    match (left, right) {
        (Type::Time, Type::Interval) | (Type::Interval, Type::Time) => Type::Interval,
        _ => left.common(right).unwrap_or(Type::Text),
    }
}

/// Only plain spellings count: `007`, `+49`, `1,5` and long strings of digits are text.
fn spelled_type(text: &str) -> Type {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_amount = are_digits(whole) && are_digits(fraction) && (whole == "0" || !whole.starts_with('0'));
    match text.as_bytes() {
        _ if is_amount && text.len() <= f64::DIGITS as usize => {
            if text.contains('.') {
                Type::Double
            } else {
                Type::BigInt
            }
        }
        [_, _, _, _, b'-', _, _, b'-', _, _] if calendar::parse_date(text).is_some() => Type::Date,
        [_, _, _, _, b'-', _, _, b'-', ..] if calendar::parse_timestamp(text).is_some() => Type::Timestamp,
        _ => Type::Text,
    }
}

fn convert(content: Content, ty: Type, texts: &Pool) -> Result<Value> {
    match (content, ty) {
        (Content::Missing(_) | Content::Error, _) => Ok(Value::Null),
        (Content::Number(number), _) if ty.is_numeric() && !ty.is_integer() => Value::Double(number).cast(ty),
        (Content::Number(number), Type::BigInt) if is_whole(number) => Ok(Value::Integer(number as i128)),
        (Content::Clock(micros), Type::Interval) => {
            Ok(Value::Interval(Interval { months: 0, days: 0, micros }))
        }
        (Content::Moment(micros), Type::Timestamp | Type::Date | Type::Time) => {
            Value::Timestamp(micros).cast(ty)
        }
        _ => Value::parse(&content.value(texts).to_string(), ty),
    }
}
