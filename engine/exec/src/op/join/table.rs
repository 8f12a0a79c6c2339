//! The held rows of a join, found by their keys.

use std::ops::Range;

use arrow_buffer::NullBuffer;
use planlab_plan::Result;
use planlab_storage::Vector;

use super::hash::Search;
use super::matcher::Places;
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::expr::{Conditions, Program, eval_all};
use crate::fused;
use crate::keys::{Found, MeteredKeys};
use crate::meter::{Account, Reservation};
use crate::node::Node;

/// For each row: its key's number and its own while the table is built, its place in a list, and a range.
const BYTES_PER_ROW: u64 = 20;

pub(crate) struct JoinTable<'a> {
    pub keys: MeteredKeys<'a>,
    /// None if each row has a key of its own, which then has the row's number.
    pub lists: Option<Lists>,
    _reservation: Reservation<'a>,
}

/// The rows of each key, one key after another.
pub(crate) struct Lists {
    /// Where each key's begin and end.
    pub ranges: Vec<[u32; 2]>,
    pub rows: Vec<u32>,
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
    /// `held` are the rows of `pipeline`.
    pub(super) async fn build(
        pipeline: &Node,
        held: &Batch,
        search: &Search,
        account: Account<'a>,
    ) -> Result<JoinTable<'a>> {
        let mut reservation = account.reservation();
        reservation.resize(BYTES_PER_ROW * held.rows() as u64)?;
        let empty = || MeteredKeys::new(search.held.keys.iter().map(Program::ty), held.rows(), account);
        let mut keys = empty();
        let mut ids = None;
        if search.held.filter.is_empty() {
            ids = fused::index(pipeline, held, &search.held.keys, &search.null_safe, &mut keys, account)
                .await?;
        }
        let ids = match ids {
            Some(ids) => ids,
            None => {
                keys = empty();
                number_rows(held, search, &mut keys, account).await?
            }
        };
        let lists = match keys.len() == held.rows() {
            true => None,
            false => Some(Lists::of(&ids, keys.len(), account).await),
        };
        reservation.resize(lists.as_ref().map_or(0, Lists::memory))?;
        Ok(JoinTable { keys, lists, _reservation: reservation })
    }

    /// None if each row has a key of its own.
    pub(super) fn places(&self) -> Places<'_> {
        self.lists.as_ref().map(|lists| lists.rows.as_slice())
    }

    /// The rows that are found are numbered as in the seekers' batch.
    pub(super) fn find(&mut self, seekers: &Seekers) -> Found {
        let found = self.keys.find(&seekers.keys, seekers.count);
        match &seekers.picks {
            Some(picks) => Found { rows: compose(picks, &found.rows), ..found },
            None => found,
        }
    }

    /// Where a key's rows are listed, for [`JoinTable::row`].
    #[inline]
    pub fn list(&self, id: u32) -> Range<u32> {
        self.lists
            .as_ref()
            .map_or(id..id + 1, |lists| lists.ranges[id as usize][0]..lists.ranges[id as usize][1])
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
        let [start, end] = &mut ranges[id as usize];
        let mut kept = *start;
        for place in *start..*end {
            let row = rows[place as usize];
            rows[kept as usize] = row;
            kept += u32::from(!is_settled(row));
        }
        *end = kept;
        *start..kept
    }
}

/// Inserts the keys, and gives each row's number for its key. A row that can match nothing gets one that no key has.
async fn number_rows(
    held: &Batch,
    search: &Search,
    keys: &mut MeteredKeys<'_>,
    account: Account<'_>,
) -> Result<Vec<u32>> {
    let mut ids = Vec::with_capacity(held.rows());
    for (start, batch) in held.chunks() {
        let seekers = Seekers::of(&batch, &search.held, &search.null_safe, account)?;
        let own = keys.insert(&seekers.keys, seekers.count)?.ids;
        match seekers.picks {
            None => ids.extend(own),
            Some(picks) => {
                ids.resize(start + batch.rows(), u32::MAX);
                picks.iter().zip(own).for_each(|(&row, id)| ids[start + row as usize] = id);
            }
        }
        account.pause_after(batch.rows()).await;
    }
    Ok(ids)
}

impl Lists {
    /// A counting sort of the rows by their `ids`.
    async fn of(ids: &[u32], keys: usize, account: Account<'_>) -> Lists {
        let mut ranges = vec![[0; 2]; keys];
        for ids in ids.chunks(BATCH_ROWS) {
            for &id in ids {
                ranges.get_mut(id as usize).into_iter().for_each(|[_, count]| *count += 1);
            }
            account.pause_after(4 * ids.len()).await;
        }
        let mut start = 0;
        for range in &mut ranges {
            start += std::mem::replace(range, [start; 2])[1];
        }
        let mut lists = Lists { ranges, rows: vec![0; start as usize] };
        for (first, ids) in (0..).step_by(BATCH_ROWS).zip(ids.chunks(BATCH_ROWS)) {
            lists.append(first, ids);
            account.pause_after(8 * ids.len()).await;
        }
        lists
    }

    fn append(&mut self, first: u32, ids: &[u32]) {
        for (row, &id) in (first..).zip(ids) {
            if let Some([_, end]) = self.ranges.get_mut(id as usize) {
                self.rows[*end as usize] = row;
                *end += 1;
            }
        }
    }

    fn memory(&self) -> u64 {
        (size_of_val(self.ranges.as_slice()) + size_of_val(self.rows.as_slice())) as u64
    }
}
