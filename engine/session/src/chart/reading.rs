//! Rows as places in a chart.

use std::collections::HashMap;

use planlab_plan::calendar::{MICROS_PER_DAY, to_date};
use planlab_plan::{Error, Result, Type, Value};
use planlab_protocol::{ChartAxis, ChartCounts, ChartKind, ChartSpec, MOST_SERIES};
use planlab_storage::{Columns, Piece};

use super::label;
use crate::Rows;
use crate::task::Monitor;

/// More bars than these would be too thin to see.
const MOST_BAR_CATEGORIES: usize = 100;
const MOST_CATEGORIES: usize = 2000;

/// One y value of one row.
#[derive(Clone)]
pub(super) struct Sample {
    pub series: usize,
    pub x: f64,
    pub y: f64,
    pub x_value: Value,
    pub y_value: Value,
}

/// Numbers values in the order in which they first come, as far as there is room.
struct Numbering {
    numbers: HashMap<Value, usize>,
    labels: Vec<String>,
    room: usize,
}

impl Numbering {
    fn with_room(room: usize) -> Numbering {
        Numbering { numbers: HashMap::new(), labels: Vec::new(), room }
    }

    fn number(&mut self, value: &Value) -> Option<usize> {
        if self.labels.len() < self.room && !self.numbers.contains_key(value) {
            self.numbers.insert(value.clone(), self.labels.len());
            self.labels.push(label(value));
        }
        self.numbers.get(value).copied()
    }
}

pub(super) struct Reader<'a> {
    rows: &'a Rows,
    spec: &'a ChartSpec,
    columns: Columns,
    categories: Numbering,
    groups: Numbering,
    pub axis: ChartAxis,
    /// Of the latest reading.
    pub counts: ChartCounts,
}

impl<'a> Reader<'a> {
    pub fn new(rows: &'a Rows, spec: &'a ChartSpec) -> Result<Reader<'a>> {
        let columns = rows.typed_columns();
        let type_of = |column: &u32| columns.get(*column as usize).map(|(_, ty)| *ty);
        if !(1..=MOST_SERIES).contains(&spec.ys.len())
            || !spec.ys.iter().all(|y| type_of(y).is_some_and(Type::is_numeric))
            || !spec.x.iter().chain(&spec.series).all(|column| type_of(column).is_some())
        {
            return Err(Error::runtime(format!("a chart needs 1 to {MOST_SERIES} columns of numbers")));
        }
        let is_bar = spec.kind == ChartKind::Bar;
        let axis = match spec.x.as_ref().and_then(type_of).unwrap_or(Type::BigInt) {
            _ if is_bar => ChartAxis::Categories,
            Type::Date => ChartAxis::Dates,
            Type::Timestamp => ChartAxis::Timestamps,
            Type::Time => ChartAxis::Times,
            ty if ty.is_numeric() => ChartAxis::Numbers,
            _ => ChartAxis::Categories,
        };
        let categories = Numbering::with_room(if is_bar { MOST_BAR_CATEGORIES } else { MOST_CATEGORIES });
        let groups = Numbering::with_room(MOST_SERIES / spec.ys.len());
        Ok(Reader { rows, spec, columns, categories, groups, axis, counts: ChartCounts::default() })
    }

    pub async fn read(&mut self, monitor: &Monitor, take: &mut dyn FnMut(Sample)) {
        self.counts = ChartCounts::default();
        let mut before = 0;
        for piece in self.rows.pieces() {
            (0..piece.rows()).for_each(|row| self.read_row(&piece, row, before, take));
            before += piece.rows();
            monitor.pause("Drawing the chart", 0, None).await;
        }
    }

    fn read_row(&mut self, piece: &Piece, row: usize, before: usize, take: &mut dyn FnMut(Sample)) {
        let value =
            |column: u32| piece.vectors()[column as usize].value(row, self.columns[column as usize].1);
        let x_value = self.spec.x.map_or(Value::Integer((before + row + 1) as i128), value);
        let (place, ys) = (place_of(&x_value), self.spec.ys.len());
        if x_value.is_null() || (place.is_none() && self.axis != ChartAxis::Categories) {
            self.counts.missing += ys as u64;
            return;
        }
        let Some(group) = self.spec.series.map_or(Some(0), |column| self.groups.number(&value(column)))
        else {
            self.counts.beyond_series += ys as u64;
            return;
        };
        let x = match self.axis {
            ChartAxis::Categories => self.categories.number(&x_value).map(|number| number as f64),
            _ => place,
        };
        let Some(x) = x else {
            self.counts.beyond_categories += ys as u64;
            return;
        };
        for (position, y_value) in self.spec.ys.iter().copied().map(value).enumerate() {
            match place_of(&y_value) {
                Some(y) => {
                    self.counts.used += 1;
                    take(Sample { series: group * ys + position, x, y, x_value: x_value.clone(), y_value });
                }
                None => self.counts.missing += 1,
            }
        }
    }

    pub fn categories(&self) -> Vec<String> {
        self.categories.labels.clone()
    }

    pub fn series_names(&self) -> Vec<String> {
        let ys = || self.spec.ys.iter().map(|y| self.columns[*y as usize].0.clone());
        let groups = self.groups.labels.iter();
        match (self.spec.series, self.spec.ys.len()) {
            (None, _) => ys().collect(),
            (Some(_), 1) => groups.cloned().collect(),
            (Some(_), _) => groups.flat_map(|group| ys().map(move |y| format!("{group}: {y}"))).collect(),
        }
    }
}

/// None for NULL, NaN, and an infinite number or date.
fn place_of(value: &Value) -> Option<f64> {
    let on_calendar = |days: i64| to_date(days.try_into().ok()?);
    match *value {
        Value::Date(days) => {
            on_calendar(days.into()).map(|_| f64::from(days) * (MICROS_PER_DAY / 1000) as f64)
        }
        Value::Time(micros) | Value::Timestamp(micros) => {
            on_calendar(micros / MICROS_PER_DAY).map(|_| micros as f64 / 1000.0)
        }
        _ => value.as_f64().filter(|number| number.is_finite()),
    }
}
