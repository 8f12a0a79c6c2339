//! Holding rows in memory, within the limit.

use planlab_plan::{Error, Result, Type};
use planlab_storage::{Vector, VectorBuilder};

use crate::batch::Batch;
use crate::meter::{Account, Reservation};

/// Held rows are numbered in 32 bits.
pub(crate) const MOST_HELD_ROWS: usize = i32::MAX as usize;

/// Joins batches into one vector for each column.
pub(crate) struct Collector<'a> {
    columns: Vec<VectorBuilder>,
    rows: usize,
    bytes: usize,
    account: Account<'a>,
    reservation: Reservation<'a>,
}

pub(crate) struct Held<'a> {
    /// Of any length.
    pub rows: Batch,
    pub reservation: Reservation<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(types: impl IntoIterator<Item = Type>, account: Account<'a>) -> Collector<'a> {
        let columns = types.into_iter().map(VectorBuilder::new).collect();
        Collector { columns, rows: 0, bytes: 0, account, reservation: account.reservation() }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        self.rows += batch.rows();
        if self.rows > MOST_HELD_ROWS {
            return Err(too_many_rows(self.account));
        }
        for (builder, vector) in self.columns.iter_mut().zip(batch.columns()) {
            let before = builder.memory();
            builder.append(vector);
            let added = builder.memory() - before;
            self.bytes += added;
            self.account.work(added / 2);
            self.reservation.resize_growing(self.bytes)?;
        }
        self.account.note_time();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Held<'a>> {
        let rows = Batch::new(self.columns.into_iter().map(VectorBuilder::finish), self.rows);
        self.reservation.resize(rows.columns().map(Vector::memory).sum::<usize>() as u64)?;
        Ok(Held { rows, reservation: self.reservation })
    }
}

pub(crate) fn too_many_rows(account: Account) -> Error {
    let title = account.plan.describe().title();
    Error::limit(format!("{title} cannot hold more than two billion rows")).at(account.plan.span())
}
