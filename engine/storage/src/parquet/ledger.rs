//! Saying why the bytes of a column chunk that were not read were left.

use std::ops::Range;

use planlab_protocol::{Fate, Skip, Tally};

use crate::Reach;
use crate::reader::overlaps;

/// The rows that a reader has given, in order.
#[derive(Default)]
pub(super) struct Ledger {
    pub decoded: Vec<Range<u64>>,
    pub cached: Vec<Range<u64>>,
}

/// How much of a chunk met each fate other than being read.
pub(super) struct Weights<'a> {
    ledger: &'a Ledger,
    reach: &'a Reach<'a>,
    tally: Tally,
}

impl Ledger {
    pub fn weigh<'a>(&'a self, reach: &'a Reach<'a>) -> Weights<'a> {
        Weights { ledger: self, reach, tally: Tally::default() }
    }
}

impl Weights<'_> {
    /// Takes a page or a piece, and gives its fate unless it was decoded.
    pub fn add(&mut self, rows: &Range<u64>, weight: u64) -> Option<Fate> {
        let fate = match overlaps(&self.ledger.cached, rows) {
            _ if overlaps(&self.ledger.decoded, rows) => return None,
            true => Fate::Cached,
            false => Fate::Skipped(self.reach.why_left(rows)),
        };
        self.tally.add(fate, weight);
        Some(fate)
    }

    /// Adds all of `unread` to `bytes`, in proportion to the weights.
    pub fn share_out(&self, mut unread: u64, bytes: &mut Tally) {
        let mut left = self.tally.total();
        let skipped = self.tally.reasons().map(|(why, weight)| (Fate::Skipped(why), weight));
        for (fate, weight) in skipped.chain([(Fate::Cached, self.tally.cached)]) {
            let share = (u128::from(unread) * u128::from(weight) / u128::from(left.max(1))) as u64;
            bytes.add(fate, share);
            (unread, left) = (unread.saturating_sub(share), left.saturating_sub(weight));
        }
        // Some rows of every piece were decoded, and pages between them were passed over.
        bytes.add(Fate::Skipped(Skip::NoRowPassed), unread);
    }
}
