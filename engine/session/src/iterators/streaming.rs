//! The iterators that hand a row up as soon as they have it.

use std::rc::Rc;

use planlab_plan::{Column, Expr, Result, Value};
use planlab_protocol::Act;

use super::cursor::{Context, Operator};
use super::row::{Row, are_same};
use crate::Rows;

/// What the executor gave for a leaf. An error counts only if the leaf is opened.
pub(super) type Supply = Result<Rc<Rows>>;

pub(super) struct Source {
    pub supply: Supply,
    pub conditions: Vec<Expr>,
    pub read: usize,
}

impl Operator for Source {
    fn open(&mut self, _: &mut Context) -> Result<()> {
        self.supply.clone().map(drop)
    }

    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let rows = self.supply.clone()?;
        while self.read < rows.count() {
            let row = Row::new(&own.columns, rows.values(self.read));
            self.read += 1;
            if row.passes(&self.conditions)? {
                return own.hand_up(Act::HandUp, row, &[]);
            }
            own.reject(&row)?;
        }
        Ok(None)
    }
}

pub(super) struct Values(pub std::vec::IntoIter<Vec<Expr>>);

impl Operator for Values {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let Some(exprs) = self.0.next() else { return Ok(None) };
        own.hand_up(Act::HandUp, Row::new(&own.columns, Row::default().eval_all(&exprs)?), &[])
    }
}

/// Without conditions, it is the root.
pub(super) struct Filter(pub Vec<Expr>);

impl Operator for Filter {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        while let Some(row) = own.inputs[0].next()? {
            if row.passes(&self.0)? {
                return own.hand_up(Act::HandUp, row, &[]);
            }
            own.reject(&row)?;
        }
        Ok(None)
    }
}

pub(super) struct Project(pub Vec<Expr>);

impl Operator for Project {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        let Some(row) = own.inputs[0].next()? else { return Ok(None) };
        own.hand_up(Act::HandUp, Row::new(&own.columns, row.eval_all(&self.0)?), &[])
    }
}

pub(super) struct Limit {
    pub to_skip: u64,
    pub wanted: u64,
}

impl Operator for Limit {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        while self.wanted > 0 {
            let Some(row) = own.inputs[0].next()? else { break };
            if self.to_skip == 0 {
                self.wanted -= 1;
                return own.hand_up(Act::HandUp, row, &[]);
            }
            self.to_skip -= 1;
            own.reject(&row)?;
        }
        Ok(None)
    }
}

pub(super) struct Union {
    /// Each input's column for each of its own.
    pub columns: Vec<Vec<Column>>,
    /// None if it keeps repeats.
    pub seen: Option<Vec<Vec<Value>>>,
    pub current: usize,
}

impl Operator for Union {
    fn next(&mut self, own: &mut Context) -> Result<Option<Row>> {
        while let Some(input) = own.inputs.get_mut(self.current) {
            let Some(row) = input.next()? else {
                input.close()?;
                self.current += 1;
                if let Some(following) = own.inputs.get_mut(self.current) {
                    following.open()?;
                }
                continue;
            };
            let values = row.values(&self.columns[self.current]);
            if let Some(seen) = &mut self.seen {
                if let Some(place) = seen.iter().position(|other| are_same(other, &values)) {
                    own.note(Act::Reject, &values, &[place])?;
                    continue;
                }
                own.note(Act::Hold, &values, &[seen.len()])?;
                seen.push(values.clone());
            }
            return own.hand_up(Act::HandUp, Row::new(&own.columns, values), &[]);
        }
        Ok(None)
    }
}
