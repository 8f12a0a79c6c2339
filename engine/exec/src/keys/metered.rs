//! A key table whose memory and work count against a query's budgets.

use planlab_plan::{Result, Type};
use planlab_storage::Vector;

use super::{Found, Inserted, KeyTable};
use crate::collect::{MOST_HELD_ROWS, too_many_rows};
use crate::meter::{Account, Reservation};

pub(crate) struct MeteredKeys<'a> {
    pub table: KeyTable,
    account: Account<'a>,
    reservation: Reservation<'a>,
}

impl<'a> MeteredKeys<'a> {
    pub fn new(types: impl IntoIterator<Item = Type>, rows_expected: usize, account: Account<'a>) -> Self {
        let table = KeyTable::new(types, rows_expected, account.room() / 16);
        MeteredKeys { table, account, reservation: account.reservation() }
    }

    pub fn len(&self) -> usize {
        self.table.len
    }

    pub fn insert(&mut self, keys: &[Vector], rows: usize) -> Result<Inserted> {
        let inserted = self.table.insert(keys, rows);
        if self.len() > MOST_HELD_ROWS {
            return Err(too_many_rows(self.account));
        }
        self.account.work(rows * self.table.work_per_row());
        self.reservation.resize_growing(self.table.memory())?;
        Ok(inserted)
    }

    /// See [`KeyTable::reserve`]. None if the memory might not be enough for a key in every row.
    pub fn reserve(&mut self, keys: &[Vector], rows: usize) -> Option<Vec<Vector>> {
        self.account.check_room(2 * rows as u64 * (16 + 8 * keys.len() as u64)).ok()?;
        let words = self.table.reserve(keys, rows);
        self.reservation.resize(self.table.memory() as u64).ok().map(|()| words)
    }

    pub fn find(&mut self, keys: &[Vector], rows: usize) -> Found {
        self.account.work(rows * self.table.work_per_row());
        self.table.find(keys, rows)
    }
}
