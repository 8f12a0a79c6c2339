//! Operators that make one row of each group.

use super::NamedExpr;
use crate::{AggregateCall, Column};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate<C> {
    pub input: C,
    pub keys: Vec<NamedExpr>,
    pub calls: Vec<(Column, AggregateCall)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupingSets<C> {
    pub input: C,
    /// The keys of all sets. In the rows of a set, those that it lacks are NULL.
    pub keys: Vec<NamedExpr>,
    /// At least one, each of columns of `keys`. A set may repeat. An empty set has a row even without input.
    pub sets: Vec<Vec<Column>>,
    /// Their arguments read the input, where no key has been padded.
    pub calls: Vec<(Column, AggregateCall)>,
    pub masks: Vec<GroupingMask>,
}

/// `GROUPING(a, b)`: a BIGINT with a bit for each key, the last key's lowest. It is set where the key is padded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupingMask {
    pub column: Column,
    pub keys: Vec<Column>,
}

impl GroupingMask {
    pub fn value_in(&self, set: &[Column]) -> i64 {
        self.keys.iter().fold(0, |bits, key| bits << 1 | i64::from(!set.contains(key)))
    }
}
