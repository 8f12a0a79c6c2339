//! A plan as nested open/next/close iterators, and the log of one run of them.

use serde::{Deserialize, Serialize};

use crate::Cell;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// Parents first. The operators below one that is [`IteratorKind::Whole`] are left out.
    pub iterators: Vec<IteratorInfo>,
    pub events: Vec<IteratorEvent>,
    /// The log was full before the last row, so the run ends there.
    pub is_cut_short: bool,
    /// The error that ended the run.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IteratorInfo {
    pub node: u32,
    pub kind: IteratorKind,
    /// Their nodes. A join has the side that it holds first.
    pub inputs: Vec<u32>,
    /// Of the rows that it hands up.
    pub columns: Vec<String>,
    /// Of the rows that it holds. A hash join's begin with its keys.
    pub held_columns: Vec<String>,
    /// What it tests, apart from keys.
    pub conditions: Vec<String>,
    /// What it hashes, groups or sorts by.
    pub keys: Vec<String>,
    /// What it computes: a projection's items, an aggregate's calls, or the keys that a hash join looks up.
    pub items: Vec<String>,
    pub offset: u64,
    pub fetch: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IteratorKind {
    Scan,
    /// It gets from its index just the rows that pass its conditions.
    IndexScan,
    Values,
    /// It has no iterator of its own. The executor computes its rows, with all that is below it.
    #[default]
    Whole,
    Filter,
    Project,
    Output,
    /// A hash join if it has keys, and else a nested loop.
    Join {
        hands_up_pairs: bool,
        /// For the side that it holds, and then for the other.
        alone: [Alone; 2],
    },
    HashAggregate,
    StreamAggregate,
    /// Also a Limit or an Output that sorts.
    Sort,
    TopN,
    Limit,
    UnionAll,
    Union,
}

/// When a join hands up a row of one side by itself, once all of its partners are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alone {
    Never,
    /// With NULLs for the other side, if it has no match.
    Padded,
    IfMatched,
    IfUnmatched,
    /// Always, with a column that says whether it has a match.
    Marked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IteratorEvent {
    pub node: u32,
    pub act: Act,
    pub row: Vec<Cell>,
    /// Positions among the rows that the iterator holds.
    pub places: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Act {
    /// The iterator is called.
    Open,
    Next,
    Close,
    /// `next()` returns the row.
    HandUp,
    /// A join returns a row of its streaming side by itself.
    HandUpAlone,
    /// It returns one of the side that it holds by itself.
    HandUpHeld,
    /// `next()` returns that there are no more rows.
    End,
    /// It passes over the row. A join passes over its pair with the held row at the place.
    Reject,
    /// A join notes that its row matches the held one at the place.
    Match,
    /// The row is a key, which the held rows at the places have.
    LookUp,
    /// The row is inserted at the place.
    Hold,
    /// The row replaces the one at the place.
    Update,
    /// The last of the held rows goes.
    Release,
    /// The places are the held rows' new order.
    Sort,
}

impl Act {
    pub fn hands_up(self) -> bool {
        matches!(self, Act::HandUp | Act::HandUpAlone | Act::HandUpHeld)
    }
}

impl Iteration {
    pub fn next_calls(&self) -> usize {
        self.events.iter().filter(|event| event.act == Act::Next).count()
    }

    pub fn is_result(&self, event: &IteratorEvent) -> bool {
        event.act.hands_up() && self.iterators.first().is_some_and(|root| root.node == event.node)
    }
}
