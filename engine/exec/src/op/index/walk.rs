//! Reading ranges of an index in its order. The runs are merged as it goes, so the order, which has equal
//! keys by row, does not depend on how the index came to be built.

use std::collections::VecDeque;
use std::ops::Range;

use planlab_plan::{Result, Type};
use planlab_storage::{Data, IndexPart, Vector};

use super::Access;
use crate::batch::Batch;
use crate::collect::Collector;
use crate::meter::Account;
use crate::sort::Order;

pub(crate) struct Walk<'a> {
    access: &'a Access,
    lanes: Vec<Lane<'a>>,
    backward: bool,
}

/// What is left to read of one run.
struct Lane<'a> {
    part: &'a IndexPart,
    ranges: VecDeque<Range<u32>>,
    /// The entries that come next, and their rows.
    entries: Vec<u32>,
    rows: Vec<u32>,
}

impl<'a> Walk<'a> {
    pub fn new(access: &'a Access, backward: bool) -> Walk<'a> {
        Walk { access, lanes: Vec::new(), backward }
    }

    /// The ranges must ascend, and not overlap.
    pub fn add(&mut self, part: &'a IndexPart, ranges: Vec<Range<u32>>) {
        self.lanes.push(Lane { part, ranges: ranges.into(), entries: Vec::new(), rows: Vec::new() });
    }

    /// The numbers of the next rows: `count` of them, unless fewer are left.
    pub async fn next(&mut self, count: usize, account: Account<'_>) -> Result<Vec<u32>> {
        for lane in &mut self.lanes {
            account.pause_after(lane.look_ahead(count, self.backward)).await;
        }
        self.lanes.retain(|lane| !lane.rows.is_empty());
        match self.lanes.as_mut_slice() {
            [] => Ok(Vec::new()),
            [only] => Ok(only.advance(count.min(only.rows.len()))),
            _ => self.merge(count, account).await,
        }
    }

    async fn merge(&mut self, count: usize, account: Account<'_>) -> Result<Vec<u32>> {
        let key_types = self.access.key.iter().map(|&at| self.access.table.columns()[at].ty);
        let types: Vec<Type> = key_types.chain([Type::Integer]).collect();
        let (mut heads, mut lane_of) = (Collector::new(types.iter().copied(), account), Vec::new());
        for (number, lane) in self.lanes.iter().enumerate() {
            let keys = lane.part.keys().iter().map(|key| key.take(&lane.entries));
            let rows = Vector::new(Data::from_i32(lane.rows.iter().map(|&row| row as i32).collect()), None);
            heads.append(&Batch::new(keys, lane.rows.len()).with(rows))?;
            lane_of.resize(heads.rows(), number);
        }
        let heads = heads.finish()?;
        let mut first = Order::ascending(&types).sort(&heads.rows, account).await?;
        if self.backward {
            first.reverse();
        }
        first.truncate(count);
        let mut taken = vec![0; self.lanes.len()];
        first.iter().for_each(|&head| taken[lane_of[head as usize]] += 1);
        for (lane, taken) in self.lanes.iter_mut().zip(taken) {
            lane.advance(taken);
        }
        Ok(first.iter().map(|&head| heads.rows.last_column().integer(head as usize) as u32).collect())
    }
}

impl Lane<'_> {
    /// Has `count` rows ready, unless fewer are left. Gives the work that this took.
    fn look_ahead(&mut self, count: usize, backward: bool) -> usize {
        let mut work = 0;
        while self.rows.len() < count {
            let Some(range) = (if backward { self.ranges.back_mut() } else { self.ranges.front_mut() })
            else {
                break;
            };
            let most = range.len().min(count - self.rows.len()) as u32;
            let entries =
                if backward { range.end - most..range.end } else { range.start..range.start + most };
            *range = if backward { range.start..entries.start } else { entries.end..range.end };
            if range.start == range.end {
                _ = if backward { self.ranges.pop_back() } else { self.ranges.pop_front() };
            }
            let known = self.rows.len();
            self.append(entries);
            if backward {
                self.entries[known..].reverse();
                self.rows[known..].reverse();
            }
            work += 8 + most as usize;
        }
        work
    }

    fn append(&mut self, entries: Range<u32>) {
        if let Some(rows) = self.part.aligned_rows(entries.clone()) {
            self.rows.extend_from_slice(rows);
            return self.entries.extend(entries);
        }
        for entry in entries {
            self.rows.extend(self.part.row(entry));
            self.entries.resize(self.rows.len(), entry);
        }
    }

    fn advance(&mut self, count: usize) -> Vec<u32> {
        self.entries.drain(..count);
        self.rows.drain(..count).collect()
    }
}
