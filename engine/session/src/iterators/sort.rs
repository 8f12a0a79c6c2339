//! A sort or a top-N, which reads all of its input when it is opened.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::{OrderedExpr, Result, Value};
use planlab_protocol::Act;

use super::cursor::{Context, Operator};
use super::row::Row;

pub(super) struct Sort {
    order: Vec<OrderedExpr>,
    /// The places of the rows that are still to be handed up.
    wanted: Range<u64>,
    is_top_n: bool,
    /// In order.
    held: Vec<Held>,
}

struct Held {
    keys: Vec<Value>,
    row: Row,
    arrival: usize,
}

impl Sort {
    pub fn new(order: Vec<OrderedExpr>, offset: u64, fetch: Option<u64>, is_top_n: bool) -> Sort {
        let wanted = offset..offset.saturating_add(fetch.unwrap_or(u64::MAX));
        Sort { order, wanted, is_top_n, held: Vec::new() }
    }

    fn compare(&self, a: &[Value], b: &[Value]) -> Ordering {
        let by_key = |(key, (a, b)): (&OrderedExpr, (&Value, &Value))| match (a.is_null(), b.is_null()) {
            (false, false) if key.descending => b.compare(a),
            (false, false) => a.compare(b),
            (a, b) => (a != key.nulls_first).cmp(&(b != key.nulls_first)),
        };
        let mut orders = self.order.iter().zip(a.iter().zip(b)).map(by_key);
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn take(&mut self, own: &Context, row: Row) -> Result<()> {
        let mut keys = Vec::new();
        for key in &self.order {
            keys.push(row.eval(&key.expr)?);
        }
        let place = self.held.partition_point(|other| self.compare(&other.keys, &keys).is_le());
        let (arrival, values) = (self.held.len(), row.values(own.inputs[0].columns()));
        own.note(Act::Hold, &values, &[if self.is_top_n { place } else { arrival }])?;
        self.held.insert(place, Held { keys, row, arrival });
        if self.is_top_n && self.held.len() as u64 > self.wanted.end {
            let worst = self.held.pop().map(|worst| worst.row).unwrap_or_default();
            own.note(Act::Release, &worst.values(own.inputs[0].columns()), &[])?;
        }
        Ok(())
    }
}

impl Operator for Sort {
    fn open(&mut self, own: &mut Context) -> Result<()> {
        own.drain(&mut |own, row| self.take(own, row))?;
        if self.is_top_n {
            return Ok(());
        }
        own.note(Act::Sort, &[], &self.held.iter().map(|held| held.arrival).collect::<Vec<_>>())
    }

    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let Some(place) = self.wanted.next().filter(|&place| place < self.held.len() as u64) else {
            return Ok(None);
        };
        own.hand_up(Act::HandUp, self.held[place as usize].row.clone(), &[place as usize])
    }
}
