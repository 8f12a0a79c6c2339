//! Sets of a block's leaves.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A bit for each position in [`super::JoinBlock::leaves`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LeafSet(pub u64);

impl LeafSet {
    pub const CAPACITY: usize = u64::BITS as usize;
    pub const EMPTY: LeafSet = LeafSet(0);

    pub fn single(leaf: usize) -> LeafSet {
        LeafSet(1 << leaf)
    }

    pub fn first_n(count: usize) -> LeafSet {
        LeafSet(1_u64.checked_shl(count as u32).unwrap_or(0).wrapping_sub(1))
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn is_subset(self, other: LeafSet) -> bool {
        (self - other).is_empty()
    }

    pub fn intersects(self, other: LeafSet) -> bool {
        !(self & other).is_empty()
    }

    /// The lowest position. The set must not be empty.
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let leaf = (!self.is_empty()).then(|| self.first())?;
            self.0 &= self.0 - 1;
            Some(leaf)
        })
    }

    /// All but the empty one, each after its own subsets.
    pub(super) fn subsets(self) -> impl Iterator<Item = LeafSet> {
        let mut subset = 0_u64;
        std::iter::from_fn(move || {
            subset = subset.wrapping_sub(self.0) & self.0;
            (subset != 0).then_some(LeafSet(subset))
        })
    }

    /// Whether it lies within `a` and `b` together, but within neither alone.
    pub(super) fn spans(self, a: LeafSet, b: LeafSet) -> bool {
        self.is_subset(a | b) && self.intersects(a) && self.intersects(b)
    }
}

impl BitOr for LeafSet {
    type Output = LeafSet;

    fn bitor(self, other: LeafSet) -> LeafSet {
        LeafSet(self.0 | other.0)
    }
}

impl BitOrAssign for LeafSet {
    fn bitor_assign(&mut self, other: LeafSet) {
        self.0 |= other.0;
    }
}

impl BitAnd for LeafSet {
    type Output = LeafSet;

    fn bitand(self, other: LeafSet) -> LeafSet {
        LeafSet(self.0 & other.0)
    }
}

impl Sub for LeafSet {
    type Output = LeafSet;

    fn sub(self, other: LeafSet) -> LeafSet {
        LeafSet(self.0 & !other.0)
    }
}
