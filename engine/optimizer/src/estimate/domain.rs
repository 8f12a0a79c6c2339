//! What is guessed of a column's values.

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{ColumnDef, NodeId, Type, Value};

/// What is known of a column where it is made, before any filter.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    /// The operator that makes it, and that operator's rows.
    pub source: NodeId,
    pub rows: f64,
    pub distinct: Option<f64>,
    /// What bounds its values if they are not counted: the rows of the table that they come from.
    pub most_values: f64,
    /// Whether it seems to number the rows of its table.
    pub is_serial: bool,
    pub bounds: Option<(f64, f64)>,
    pub null_share: Option<f64>,
}

impl Domain {
    pub fn unknown(source: NodeId, rows: f64) -> Domain {
        let rows = rows.max(1.0);
        Domain {
            source,
            rows,
            most_values: rows,
            distinct: None,
            is_serial: false,
            bounds: None,
            null_share: None,
        }
    }

    pub fn of(column: &ColumnDef, source: NodeId, rows: f64) -> Domain {
        let (stats, rows) = (&column.stats, rows.max(1.0));
        let bounds = stats.min.as_ref().and_then(position).zip(stats.max.as_ref().and_then(position));
        let countable = column.ty.is_integer() || matches!(column.ty, Type::Date | Type::Boolean);
        let span = bounds.filter(|_| countable).map(|(min, max)| max - min + 1.0);
        let distinct = stats.distinct.map(|count| count as f64).or(span).map(|count| count.clamp(1.0, rows));
        let null_share = stats.nulls.map(|nulls| nulls as f64 / rows);
        Domain {
            source,
            rows,
            distinct,
            most_values: rows,
            is_serial: span == Some(rows) && distinct == span,
            bounds,
            null_share,
        }
    }

    /// The same values, in a column that another operator makes.
    pub fn copied_to(self, source: NodeId, rows: f64) -> Domain {
        Domain { source, rows: rows.max(1.0), ..self }
    }

    /// Of a column that has the values of both, which are taken to overlap.
    pub fn merged(self, other: Domain) -> Domain {
        Domain {
            distinct: self.distinct.zip(other.distinct).map(|(a, b)| a.max(b)),
            most_values: self.most_values.max(other.most_values),
            is_serial: false,
            bounds: self.bounds.zip(other.bounds).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            null_share: None,
            ..self
        }
    }
}

/// Where a value lies on the number line. Dates and timestamps count days.
pub(super) fn position(value: &Value) -> Option<f64> {
    match value {
        Value::Boolean(truth) => Some(u8::from(*truth).into()),
        Value::Date(days) => Some((*days).into()),
        Value::Timestamp(micros) => Some(*micros as f64 / MICROS_PER_DAY as f64),
        _ => value.as_f64().filter(|number| number.is_finite()),
    }
}
