//! The right input of a merge join, cut so that no run of equal keys is split. A run that reaches the end of a
//! batch is gathered by itself, and all other rows stay where they are.

use std::cmp::Ordering;

use planlab_plan::Result;
use planlab_storage::{Data, Vector};

use crate::batch::Batch;
use crate::collect::Collector;
use crate::cursor::Cursor;
use crate::expr::Program;
use crate::meter::{Account, Reservation};
use crate::node::{Flow, Node};
use crate::sort::{compare_slots, orderable};

/// Rows that ascend by their keys.
pub(super) struct Keyed<'a> {
    pub rows: Batch,
    /// Ready for [`Keyed::compare`].
    pub keys: Vec<Vector>,
    reservation: Reservation<'a>,
}

impl<'a> Keyed<'a> {
    /// There must be rows.
    pub async fn new(rows: Batch, programs: &[Program], account: Account<'a>) -> Result<Keyed<'a>> {
        let (mut keys, mut reservation) = (Vec::new(), account.reservation());
        for key in programs {
            keys.push(orderable(&key.eval(&rows, account)?, key.ty(), &mut reservation, account).await?);
        }
        Ok(Keyed { rows, keys, reservation })
    }

    pub fn len(&self) -> usize {
        self.rows.rows()
    }

    #[inline]
    pub fn compare(&self, row: usize, other: &Keyed, other_row: usize) -> Ordering {
        let mut by_key = self.keys.iter().zip(&other.keys).map(|(a, b)| compare_slots(a, row, b, other_row));
        by_key.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// The most common kind of key: one column of narrow integers, without NULLs.
    pub fn as_integers(&self) -> Option<&[i32]> {
        match (self.keys[0].data(), self.keys[0].nulls(), self.keys.len()) {
            (Data::Int32(values, _), None, 1) => Some(values),
            _ => None,
        }
    }

    fn slice(&self, start: usize, end: usize, account: Account<'a>) -> Keyed<'a> {
        let keys = self.keys.iter().map(|key| key.slice(start, end - start)).collect();
        Keyed { rows: self.rows.slice(start, end - start), keys, reservation: account.reservation() }
    }
}

pub(super) struct Runs<'a> {
    node: &'a Node,
    keys: &'a [Program],
    cursor: Cursor<'a>,
    /// The latest batch, and its first row that has not been given out.
    batch: Option<(Keyed<'a>, usize)>,
    account: Account<'a>,
}

impl<'a> Runs<'a> {
    pub fn new(node: &'a Node, keys: &'a [Program], account: Account<'a>) -> Runs<'a> {
        Runs { node, keys, cursor: Cursor::new(node, account.meter), batch: None, account }
    }

    /// The next rows, which are one or more whole runs.
    pub async fn next(&mut self) -> Flow<Option<Keyed<'a>>> {
        if self.batch.is_none() {
            self.batch = self.pull().await?.map(|batch| (batch, 0));
        }
        let Some((batch, start)) = self.batch.take() else { return Ok(None) };
        let last = batch.len() - 1;
        let last_run =
            (start..last).rfind(|&row| batch.compare(row, &batch, last).is_ne()).map_or(start, |row| row + 1);
        if start < last_run {
            let whole_runs = batch.slice(start, last_run, self.account);
            self.batch = Some((batch, last_run));
            return Ok(Some(whole_runs));
        }
        let mut run = Collector::new(self.node.types(), self.account);
        run.append(&batch.rows.slice(start, batch.len() - start))?;
        while let Some(next) = self.pull().await? {
            let same = (0..next.len()).take_while(|&row| next.compare(row, &batch, last).is_eq()).count();
            run.append(&next.rows.slice(0, same))?;
            if same < next.len() {
                self.batch = Some((next, same));
                break;
            }
        }
        self.keyed(run).await
    }

    /// All rows at once, in place of [`Runs::next`].
    pub async fn all(&mut self) -> Flow<Option<Keyed<'a>>> {
        let mut rows = Collector::new(self.node.types(), self.account);
        while let Some(batch) = self.cursor.next().await? {
            rows.append(&batch)?;
        }
        self.keyed(rows).await
    }

    pub async fn close(&mut self) -> Flow {
        self.cursor.close().await
    }

    async fn pull(&mut self) -> Flow<Option<Keyed<'a>>> {
        let Some(batch) = self.cursor.next().await? else { return Ok(None) };
        self.account.work(4 * batch.rows());
        Ok(Some(Keyed::new(batch, self.keys, self.account).await?))
    }

    async fn keyed(&self, rows: Collector<'a>) -> Flow<Option<Keyed<'a>>> {
        if rows.rows() == 0 {
            return Ok(None);
        }
        let held = rows.finish()?;
        let mut keyed = Keyed::new(held.rows, self.keys, self.account).await?;
        keyed.reservation.adopt(held.reservation.detach());
        Ok(Some(keyed))
    }
}
