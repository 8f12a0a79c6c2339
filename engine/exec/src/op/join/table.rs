//! The held rows of a join, found by their keys.

use std::ops::Range;

use arrow_buffer::NullBuffer;
use planlab_plan::Result;
use planlab_storage::Vector;

use super::hash::Search;
use super::matcher::Places;
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::expr::{Conditions, Program, eval_all};
use crate::keys::{Found, MeteredKeys};
use crate::meter::{Account, Reservation};

/// For each row: its key's number and its own while the table is built, its place in a list, and a range.
const BYTES_PER_ROW: u64 = 20;

pub(super) struct JoinTable<'a> {
    keys: MeteredKeys<'a>,
    /// None if each row has a key of its own, which then has the row's number.
    lists: Option<Lists>,
    _reservation: Reservation<'a>,
}

/// The rows of each key, one key after another.
struct Lists {
    ranges: Vec<Range<u32>>,
    rows: Vec<u32>,
}

pub(super) struct SearchSide {
    pub keys: Vec<Program>,
    /// Which rows take part.
    pub filter: Conditions,
}

/// The rows of a batch that can match at all, and their keys.
pub(super) struct Seekers {
    /// None for all rows.
    picks: Option<Picks>,
    pub keys: Vec<Vector>,
    pub count: usize,
}

impl Seekers {
    /// A seeker's number in its batch.
    pub fn row(&self, seeker: usize) -> u32 {
        self.picks.as_ref().map_or(seeker as u32, |picks| picks[seeker])
    }

    pub fn of(batch: &Batch, side: &SearchSide, null_safe: &[bool], account: Account) -> Result<Seekers> {
        let picks = side.filter.select(batch, account)?;
        let batch = batch.keep(picks.as_ref());
        let keys = if batch.rows() == 0 { Vec::new() } else { eval_all(&side.keys, &batch, account)? };
        let strict = keys.iter().zip(null_safe).filter(|(_, null_safe)| !**null_safe);
        let Some(nulls) = NullBuffer::union_many(strict.map(|(key, _)| key.nulls())) else {
            return Ok(Seekers { picks, keys, count: batch.rows() });
        };
        let present: Vec<u32> = nulls.inner().set_indices_u32().collect();
        let (keys, count) = (keys.iter().map(|key| key.take(&present)).collect(), present.len());
        Ok(Seekers {
            picks: Some(picks.map(|picks| compose(&picks, &present)).unwrap_or(present).into()),
            keys,
            count,
        })
    }
}

impl<'a> JoinTable<'a> {
    pub async fn build(held: &Batch, search: &Search, account: Account<'a>) -> Result<JoinTable<'a>> {
        let mut reservation = account.reservation();
        reservation.resize(BYTES_PER_ROW * held.rows() as u64)?;
        let mut keys = MeteredKeys::new(search.held.keys.iter().map(Program::ty), held.rows(), account);
        let (mut rows, mut ids) = (Vec::with_capacity(held.rows()), Vec::with_capacity(held.rows()));
        for (start, batch) in held.chunks() {
            let seekers = Seekers::of(&batch, &search.held, &search.null_safe, account)?;
            ids.extend(keys.insert(&seekers.keys, seekers.count)?.ids);
            match seekers.picks {
                Some(picks) => rows.extend(picks.iter().map(|row| start as u32 + row)),
                None => rows.extend(start as u32..(start + batch.rows()) as u32),
            }
            account.pause_after(batch.rows()).await;
        }
        let lists = match keys.len() == held.rows() {
            true => None,
            false => Some(Lists::of(&rows, &ids, keys.len(), account).await),
        };
        reservation.resize(lists.as_ref().map_or(0, Lists::memory))?;
        Ok(JoinTable { keys, lists, _reservation: reservation })
    }

    /// None if each row has a key of its own.
    pub fn places(&self) -> Places<'_> {
        self.lists.as_ref().map(|lists| lists.rows.as_slice())
    }

    /// The rows that are found are numbered as in the seekers' batch.
    pub fn find(&mut self, seekers: &Seekers) -> Found {
        let found = self.keys.find(&seekers.keys, seekers.count);
        match &seekers.picks {
            Some(picks) => Found { rows: compose(picks, &found.rows), ..found },
            None => found,
        }
    }

    /// Where a key's rows are listed, for [`JoinTable::row`].
    #[inline]
    pub fn list(&self, id: u32) -> Range<u32> {
        self.lists.as_ref().map_or(id..id + 1, |lists| lists.ranges[id as usize].clone())
    }

    #[inline]
    pub fn row(&self, place: u32) -> u32 {
        self.lists.as_ref().map_or(place, |lists| lists.rows[place as usize])
    }

    /// Takes rows that need no more matches out of a key's list for good, and gives what is left of it.
    #[inline]
    pub fn prune(&mut self, id: u32, is_settled: impl Fn(u32) -> bool) -> Range<u32> {
        let Some(Lists { ranges, rows }) = &mut self.lists else {
            return id..id + u32::from(!is_settled(id));
        };
        let range = &mut ranges[id as usize];
        let mut end = range.start;
        for place in range.clone() {
            let row = rows[place as usize];
            rows[end as usize] = row;
            end += u32::from(!is_settled(row));
        }
        range.end = end;
        range.clone()
    }
}

impl Lists {
    /// A counting sort of `rows` by their `ids`.
    async fn of(rows: &[u32], ids: &[u32], keys: usize, account: Account<'_>) -> Lists {
        let mut lists = Lists { ranges: vec![0..0; keys], rows: vec![0; rows.len()] };
        for ids in ids.chunks(BATCH_ROWS) {
            ids.iter().for_each(|&id| lists.ranges[id as usize].end += 1);
            account.pause_after(4 * ids.len()).await;
        }
        let mut start = 0;
        for range in &mut lists.ranges {
            start += std::mem::replace(range, start..start).end;
        }
        for (rows, ids) in rows.chunks(BATCH_ROWS).zip(ids.chunks(BATCH_ROWS)) {
            lists.append(rows, ids);
            account.pause_after(8 * ids.len()).await;
        }
        lists
    }

    fn append(&mut self, rows: &[u32], ids: &[u32]) {
        for (&row, &id) in rows.iter().zip(ids) {
            let range = &mut self.ranges[id as usize];
            self.rows[range.end as usize] = row;
            range.end += 1;
        }
    }

    fn memory(&self) -> u64 {
        (size_of_val(self.ranges.as_slice()) + size_of_val(self.rows.as_slice())) as u64
    }
}
