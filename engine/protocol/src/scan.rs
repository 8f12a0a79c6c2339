//! What a scan read, and what it did not.

use serde::{Deserialize, Serialize};

/// Over all runs of one Scan node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScanFigures {
    /// A folder has several.
    pub files: Tally,
    /// Those of a table in memory count as cached.
    pub row_groups: Tally,
    /// Pages that were not read are counted only in column chunks whose pages were located.
    pub pages: Tally,
    /// Compressed, as in the file. Those read include indexes.
    pub bytes: Tally,
    /// The calls that fetched those bytes.
    pub reads: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub read: u64,
    /// Needed, and found in memory.
    pub cached: u64,
    /// In the order of [`Skip::ALL`].
    skipped: [u64; Skip::ALL.len()],
}

/// Why something was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    Partition,
    Statistics,
    BloomFilter,
    PageIndex,
    NoRowPassed,
    ColumnNotNeeded,
    LimitReached,
    JoinFilter,
}

/// What became of a file, a row group, a page or a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Read,
    Cached,
    Skipped(Skip),
}

impl Skip {
    pub const ALL: [Skip; 8] = [
        Skip::Partition,
        Skip::Statistics,
        Skip::BloomFilter,
        Skip::PageIndex,
        Skip::NoRowPassed,
        Skip::ColumnNotNeeded,
        Skip::LimitReached,
        Skip::JoinFilter,
    ];

    /// To follow "3 skipped".
    pub fn words(self) -> &'static str {
        match self {
            Skip::Partition => "by partition",
            Skip::Statistics => "by statistics",
            Skip::BloomFilter => "by Bloom filter",
            Skip::PageIndex => "by the page index",
            Skip::NoRowPassed => "as no row passed",
            Skip::ColumnNotNeeded => "in unused columns",
            Skip::LimitReached => "after enough rows",
            Skip::JoinFilter => "by a join's filter",
        }
    }
}

impl Fate {
    /// Of a whole with these parts: read if any was read, or else cached if any was.
    pub fn foremost(parts: impl Iterator<Item = Fate>) -> Option<Fate> {
        parts.filter(|fate| !matches!(fate, Fate::Skipped(_))).max_by_key(|fate| *fate == Fate::Read)
    }
}

impl ScanFigures {
    pub(crate) fn plus(self, other: ScanFigures) -> ScanFigures {
        ScanFigures {
            files: self.files.plus(other.files),
            row_groups: self.row_groups.plus(other.row_groups),
            pages: self.pages.plus(other.pages),
            bytes: self.bytes.plus(other.bytes),
            reads: self.reads + other.reads,
        }
    }
}

impl Tally {
    fn plus(mut self, other: Tally) -> Tally {
        self.add(Fate::Read, other.read);
        self.add(Fate::Cached, other.cached);
        other.reasons().for_each(|(why, amount)| self.add(Fate::Skipped(why), amount));
        self
    }

    pub fn add(&mut self, fate: Fate, amount: u64) {
        let count = match fate {
            Fate::Read => &mut self.read,
            Fate::Cached => &mut self.cached,
            Fate::Skipped(why) => &mut self.skipped[why as usize],
        };
        *count = count.saturating_add(amount);
    }

    /// Each reason that applied, with its amount.
    pub fn reasons(&self) -> impl Iterator<Item = (Skip, u64)> + use<> {
        Skip::ALL.into_iter().zip(self.skipped).filter(|(_, amount)| *amount > 0)
    }

    pub fn skipped(&self) -> u64 {
        self.skipped.into_iter().fold(0, u64::saturating_add)
    }

    pub fn total(&self) -> u64 {
        self.read.saturating_add(self.cached).saturating_add(self.skipped())
    }
}
