//! A sliding aggregate in constant time for each row, on average: a queue that is made of two stacks.
//!
//! Nothing is ever subtracted, so a huge float that has left the frame leaves no rounding error behind.

use std::ops::Range;

use planlab_plan::{Accumulator, AggregateCall, Result, Value};

use super::aggregate::Members;
use super::frame::Pieces;
use crate::meter::{Account, Reservation};
use crate::op::aggregate::ACCUMULATOR_WORK;

/// One queue for each piece of a frame.
pub(super) struct Queues<'a> {
    queues: [Queue<'a>; 3],
}

struct Queue<'a> {
    held: Range<usize>,
    /// For each of the older members, the aggregate from it to the last of those. The oldest is on top.
    older: Vec<Accumulator>,
    /// The aggregate of the rest.
    newer: Accumulator,
    empty: Accumulator,
    arguments: Vec<Value>,
    account: Account<'a>,
    reservation: Reservation<'a>,
}

impl<'a> Queues<'a> {
    pub fn new(call: &AggregateCall, account: Account<'a>) -> Queues<'a> {
        let queue = |()| Queue {
            held: 0..0,
            older: Vec::new(),
            newer: call.accumulator(),
            empty: call.accumulator(),
            arguments: Vec::new(),
            account,
            reservation: account.reservation(),
        };
        Queues { queues: [(); 3].map(queue) }
    }

    pub async fn result(&mut self, members: &Members<'_>, pieces: &Pieces) -> Result<Value> {
        let mut total = self.queues[0].empty.clone();
        for (queue, piece) in self.queues.iter_mut().zip(pieces).filter(|(_, piece)| !piece.is_empty()) {
            queue.move_to(piece.clone(), members).await?;
            for part in queue.older.last().into_iter().chain([&queue.newer]) {
                total.merge(part)?;
            }
            queue.account.work(2 * ACCUMULATOR_WORK);
        }
        total.result()
    }
}

impl Queue<'_> {
    async fn move_to(&mut self, wanted: Range<usize>, members: &Members<'_>) -> Result<()> {
        if !self.held.contains(&wanted.start) || wanted.end < self.held.end {
            self.restart(wanted.start);
        }
        let leaving = wanted.start - self.held.start;
        match self.older.len().checked_sub(leaving) {
            Some(staying) => self.older.truncate(staying),
            None => self.restack(wanted.clone(), members).await?,
        }
        for member in self.held.end..wanted.end {
            members.measure.arguments(&members.values.rows, member, &mut self.arguments);
            self.newer.add(&self.arguments)?;
            self.account.pause_after(ACCUMULATOR_WORK).await;
        }
        self.held = wanted;
        Ok(())
    }

    fn restart(&mut self, at: usize) {
        self.held = at..at;
        self.older.clear();
        self.newer = self.empty.clone();
    }

    /// Makes all of `wanted` the older members.
    async fn restack(&mut self, wanted: Range<usize>, members: &Members<'_>) -> Result<()> {
        self.restart(wanted.end);
        let mut bytes = 0;
        for member in wanted.rev() {
            let mut from_here = self.empty.clone();
            members.measure.arguments(&members.values.rows, member, &mut self.arguments);
            from_here.add(&self.arguments)?;
            if let Some(later) = self.older.last() {
                from_here.merge(later)?;
            }
            bytes += size_of::<Accumulator>() + from_here.memory();
            self.account.check_room(2 * bytes as u64)?;
            self.older.push(from_here);
            self.account.pause_after(2 * ACCUMULATOR_WORK).await;
        }
        self.reservation.resize_growing(bytes)
    }
}
