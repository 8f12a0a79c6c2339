//! What is known or supposed of a column's values. It steers choices, and no answer rests on it.

use std::fmt;
use std::sync::Arc;

use crate::{Value, counted};

/// A share is a part of all the table's rows. Those of NULL, the common values and the buckets add up to at most 1.
#[derive(Clone, Debug, Default)]
pub struct ColumnStats {
    pub min: Option<Value>,
    pub max: Option<Value>,
    /// NULL is not counted.
    pub distinct: Option<u64>,
    pub nulls: Option<u64>,
    /// The average bytes of a value that is not NULL.
    pub width: Option<f64>,
    /// Whether the rows are known to be stored in the order of this column.
    pub is_ascending: bool,
    /// The most common first. If there are as many as `distinct`, the column has no other values.
    pub common: Arc<[CommonValue]>,
    /// Of the values that are neither NULL nor common, in ascending order.
    pub histogram: Arc<[Bucket]>,
    /// The values of some rows, with NULLs, and shuffled so that any prefix is a sample too.
    /// All samples of one table that are not empty have the same rows in the same order.
    pub sample: Arc<[Value]>,
    pub sources: Sources,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommonValue {
    pub value: Value,
    pub share: f64,
}

/// The values from `low` to `high`, both included. Neighbours may share a bound, and need not have equal shares.
#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    pub low: Value,
    pub high: Value,
    pub share: f64,
}

/// Where each figure of a [`ColumnStats`] came from, if it is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    pub min: Source,
    pub max: Source,
    pub distinct: Source,
    pub nulls: Source,
    pub width: Source,
    pub common: Source,
    pub histogram: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// A Parquet file's footer.
    #[default]
    Metadata,
    /// Exact, from a look at every row.
    AllRows,
    /// Approximate, from a look at every row.
    Sketch,
    /// This many rows were looked at.
    Sample(u32),
    User,
    /// Made to agree with a figure that the user set.
    Adjusted,
}

impl ColumnStats {
    /// How many values lie from `min` to `max`, for a type whose values can be counted.
    pub fn possible_values(&self) -> Option<u64> {
        let number = |value: &Value| match *value {
            Value::Boolean(truth) => Some(truth.into()),
            Value::Date(days) => Some(days.into()),
            _ => value.as_exact().map(|(units, _)| units),
        };
        let steps: i128 = number(self.max.as_ref()?)?.checked_sub(number(self.min.as_ref()?)?)?;
        u64::try_from(steps).ok()?.checked_add(1)
    }
}

impl Sources {
    pub fn all(source: Source) -> Sources {
        Sources {
            min: source,
            max: source,
            distinct: source,
            nulls: source,
            width: source,
            common: source,
            histogram: source,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::Metadata => f.write_str("file metadata"),
            Source::AllRows => f.write_str("all rows"),
            Source::Sketch => f.write_str("sketch of all rows"),
            Source::Sample(rows) => write!(f, "sample of {}", counted(*rows as usize, "row")),
            Source::User => f.write_str("set by the user"),
            Source::Adjusted => f.write_str("adjusted to an edit"),
        }
    }
}
