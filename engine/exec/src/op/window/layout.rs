//! The sorted rows of a window, and where their partitions and groups of peers begin.

use std::ops::Range;

use planlab_plan::Result;
use planlab_storage::{Data, Vector};

use super::runs;
use crate::batch::Batch;
use crate::expr::comparable;
use crate::meter::{Account, Reservation};
use crate::sort::{Order, OrderKey};

/// A number in each of the lists, three of which grow by doubling.
const BYTES_PER_ROW: u64 = 32;

pub(super) struct Layout<'a> {
    input: &'a Batch,
    /// The first key of the order, which RANGE measures.
    pub range_key: Option<OrderKey>,
    /// For each row, its place in the input, and its group of peers.
    sorted: Vec<u32>,
    group_of: Vec<u32>,
    /// For each group, its first row and its partition. The starts end with the number of rows.
    group_starts: Vec<u32>,
    partition_of: Vec<u32>,
    /// For each partition, its first group, and then the number of groups.
    partition_starts: Vec<u32>,
    _reservation: Reservation<'a>,
}

/// Where a row stands.
pub(super) struct Place {
    pub row: usize,
    pub peers: Range<usize>,
    pub partition: Range<usize>,
    /// The number of its group of peers, and those of all groups of its partition.
    pub group: usize,
    pub groups: Range<usize>,
}

impl<'a> Layout<'a> {
    /// The first `partition_keys` keys of the order tell partitions apart.
    pub async fn new(
        input: &'a Batch,
        order: &Order,
        partition_keys: usize,
        account: Account<'a>,
    ) -> Result<Layout<'a>> {
        let rows = input.rows();
        let sorted = order.sort(input, account).await?;
        let mut reservation = account.reservation();
        reservation.resize(BYTES_PER_ROW * rows as u64)?;
        let (mut group_starts, mut partition_starts) = (Vec::new(), Vec::new());
        let (mut group_of, mut partition_of) = (Vec::with_capacity(rows), Vec::new());
        for run in runs(rows) {
            // Each row is compared with the one before it, which may be in the run before.
            let first = run.start.saturating_sub(1);
            let read = |key: &OrderKey| {
                comparable(&input.column(key.position).take(&sorted[first..run.end]), key.ty)
            };
            let keys: Vec<Vector> = order.keys().iter().map(read).collect();
            for row in run.clone() {
                let changed =
                    if row == 0 { Some(0) } else { keys.iter().position(|key| !repeats(key, row - first)) };
                if row == 0 || changed.is_some_and(|key| key < partition_keys) {
                    partition_starts.push(group_starts.len() as u32);
                }
                if changed.is_some() {
                    group_starts.push(row as u32);
                    partition_of.push(partition_starts.len() as u32 - 1);
                }
                group_of.push(group_starts.len() as u32 - 1);
            }
            account.pause_after(run.len() * (4 + 8 * keys.len())).await;
        }
        partition_starts.push(group_starts.len() as u32);
        group_starts.push(rows as u32);
        let range_key = order.keys().get(partition_keys).copied();
        let _reservation = reservation;
        Ok(Layout {
            input,
            range_key,
            sorted,
            group_of,
            group_starts,
            partition_of,
            partition_starts,
            _reservation,
        })
    }

    pub fn rows(&self) -> usize {
        self.sorted.len()
    }

    pub fn has_only_peers(&self) -> bool {
        self.group_starts.len() == self.partition_starts.len()
    }

    /// The input's columns for some rows.
    pub fn batch(&self, rows: Range<usize>) -> Batch {
        self.input.take(self.sorted[rows].to_vec())
    }

    /// A column of the input, and where it has the value of a group.
    pub fn cell(&self, position: usize, group: usize) -> (&Vector, usize) {
        (self.input.column(position), self.sorted[self.group_start(group)] as usize)
    }

    /// Also takes the number of groups.
    pub fn group_start(&self, group: usize) -> usize {
        self.group_starts[group] as usize
    }

    /// The number of each row's partition.
    pub fn partitions_of(&self, rows: Range<usize>) -> Vec<u32> {
        self.group_of[rows].iter().map(|&group| self.partition_of[group as usize]).collect()
    }

    pub fn partition_count(&self) -> usize {
        self.partition_starts.len() - 1
    }

    pub fn partition_size(&self, partition: usize) -> usize {
        self.rows_of(&self.groups_of(partition)).len()
    }

    fn groups_of(&self, partition: usize) -> Range<usize> {
        self.partition_starts[partition] as usize..self.partition_starts[partition + 1] as usize
    }

    fn rows_of(&self, groups: &Range<usize>) -> Range<usize> {
        self.group_start(groups.start)..self.group_start(groups.end)
    }

    pub fn place(&self, row: usize) -> Place {
        let group = self.group_of[row] as usize;
        let groups = self.groups_of(self.partition_of[group] as usize);
        Place {
            row,
            peers: self.rows_of(&(group..group + 1)),
            partition: self.rows_of(&groups),
            group,
            groups,
        }
    }
}

/// Whether a row of a comparable vector has the value of the row before it.
fn repeats(key: &Vector, row: usize) -> bool {
    match key.data() {
        _ if key.is_null(row) || key.is_null(row - 1) => key.is_null(row) == key.is_null(row - 1),
        Data::Text(codes, _) => codes[row] == codes[row - 1] || key.bytes(row) == key.bytes(row - 1),
        _ => key.integer(row) == key.integer(row - 1),
    }
}
