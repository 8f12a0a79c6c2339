//! The interface that all iterators share, with each call and each answer logged.

use std::cell::RefCell;

use planlab_plan::{Column, Result, Value};
use planlab_protocol::Act;

use super::log::Log;
use super::row::Row;

pub(super) trait Operator {
    fn open(&mut self, own: &mut Context) -> Result<()> {
        own.inputs.first_mut().map_or(Ok(()), Cursor::open)
    }

    fn next(&mut self, own: &mut Context) -> Result<Option<Row>>;
}

/// What an operator works with.
pub(super) struct Context<'a> {
    pub node: u32,
    pub columns: Vec<Column>,
    pub inputs: Vec<Cursor<'a>>,
    pub log: &'a RefCell<Log>,
}

pub(super) struct Cursor<'a> {
    operator: Box<dyn Operator>,
    own: Context<'a>,
    is_open: bool,
}

impl Context<'_> {
    pub fn note(&self, act: Act, values: &[Value], places: &[usize]) -> Result<()> {
        self.log.borrow_mut().add(self.node, act, values, places)
    }

    pub fn reject(&self, row: &Row) -> Result<()> {
        self.note(Act::Reject, &row.values(&self.columns), &[])
    }

    /// The answer of `next` for a row. `places` are those of the held rows that it is made of.
    pub fn hand_up(&self, act: Act, row: Row, places: &[usize]) -> Result<Option<Row>> {
        self.note(act, &row.values(&self.columns), places)?;
        Ok(Some(row))
    }

    /// Reads the first input from its opening to its closing.
    pub fn drain(&mut self, take: &mut dyn FnMut(&Context, Row) -> Result<()>) -> Result<()> {
        self.inputs[0].open()?;
        while let Some(row) = self.inputs[0].next()? {
            take(self, row)?;
        }
        self.inputs[0].close()
    }
}

impl<'a> Cursor<'a> {
    pub fn new(operator: Box<dyn Operator>, own: Context<'a>) -> Cursor<'a> {
        Cursor { operator, own, is_open: false }
    }

    pub fn columns(&self) -> &[Column] {
        &self.own.columns
    }

    pub fn open(&mut self) -> Result<()> {
        self.is_open = true;
        self.own.note(Act::Open, &[], &[])?;
        self.operator.open(&mut self.own)
    }

    pub fn next(&mut self) -> Result<Option<Row>> {
        self.own.note(Act::Next, &[], &[])?;
        let row = self.operator.next(&mut self.own)?;
        if row.is_none() {
            self.own.note(Act::End, &[], &[])?;
        }
        Ok(row)
    }

    pub fn close(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_open) {
            self.own.note(Act::Close, &[], &[])?;
            self.own.inputs.iter_mut().try_for_each(Cursor::close)?;
        }
        Ok(())
    }
}
