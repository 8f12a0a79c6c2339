//! The pairs that a block offers to the search, by one of the strategies and within a budget.

use std::collections::HashSet;

use planlab_plan::Ids;

use super::greedy::Greedy;
use super::{JoinBlock, LeafSet, Pair, dphyp, left_deep};
use crate::Estimator;
use crate::search::JoinOrder;

/// How many sets may be looked at for each pair of the budget. Under hyperedges, most sets lead to none.
const STEPS_PER_PAIR: u64 = 16;

#[derive(Clone)]
pub struct Enumeration {
    /// By the size of their sets, so inputs come first. Those of one set are together, the incoming one first.
    /// Each is part of a tree of all leaves.
    pub pairs: Vec<Pair>,
    /// The strategy that was asked for.
    pub order: JoinOrder,
    /// Whether its exact search would have passed the budget.
    pub fell_back: bool,
    /// Then these are the sets that greedy put together, before the rest was searched exactly.
    pub merged: Vec<LeafSet>,
}

/// What an exact search has found, and how much more it may do.
pub(super) struct Found {
    pairs: Vec<Pair>,
    most: u64,
    steps_left: u64,
}

impl Found {
    fn within(most: u64, search: &dyn Fn(&mut Found) -> Option<()>) -> Option<Vec<Pair>> {
        let mut found = Found { pairs: Vec::new(), most, steps_left: most.saturating_mul(STEPS_PER_PAIR) };
        search(&mut found).map(|()| found.pairs)
    }

    pub fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    pub fn add(&mut self, pair: Pair) -> Option<()> {
        self.pairs.push(pair);
        (self.pairs.len() as u64 <= self.most).then_some(())
    }
}

impl JoinBlock {
    /// Takes the pairs that it offers from `budget`. One tree is offered whatever is left of that.
    pub fn enumerate(
        &self,
        order: JoinOrder,
        budget: &mut u64,
        estimator: &mut Estimator,
        ids: &mut Ids,
    ) -> Enumeration {
        let mut result = Enumeration { pairs: Vec::new(), order, fell_back: false, merged: Vec::new() };
        let mut greedy = Greedy::new(self, estimator, ids);
        match order {
            _ if self.leaves.len() == 2 => {}
            JoinOrder::AsWritten => {}
            JoinOrder::Greedy => result.pairs = greedy.tree(false).unwrap_or_default(),
            JoinOrder::DpHyp | JoinOrder::Selinger => {
                match self.exact(order, &[], (*budget).max(self.written.len() as u64)) {
                    Some(pairs) => result.pairs = pairs,
                    // Half is left for the query's other blocks.
                    None => self.fall_back(&mut result, *budget / 2, &mut greedy),
                }
            }
        }
        if order == JoinOrder::DpHyp || result.pairs.is_empty() {
            result.pairs.extend(self.written_tree());
        }
        result.pairs = self.useful(result.pairs);
        self.mark_written(&mut result.pairs);
        *budget = budget.saturating_sub(result.pairs.len() as u64);
        result
    }

    fn written_tree(&self) -> Vec<Pair> {
        self.written.iter().filter_map(|own| self.legal(own.left, own.right).ok()).collect()
    }

    pub(super) fn singles(&self) -> Vec<LeafSet> {
        self.all().iter().map(LeafSet::single).collect()
    }

    /// What is left to join once the joins of `done` are.
    fn parts_after(&self, done: &[Pair]) -> Vec<LeafSet> {
        let mut parts = self.singles();
        for pair in done {
            parts.retain(|part| !part.intersects(pair.set()));
            parts.push(pair.set());
        }
        parts
    }

    /// All the ways to go on from `done`, unless they take more than `most` pairs.
    fn exact(&self, order: JoinOrder, done: &[Pair], most: u64) -> Option<Vec<Pair>> {
        let parts = self.parts_after(done);
        if order == JoinOrder::DpHyp {
            return Found::within(most, &|found| dphyp::enumerate(self, &parts, found));
        }
        let starts = done.last().map_or(parts.clone(), |last| vec![last.set()]);
        let left_deep = |units: &[LeafSet]| {
            let pairs = Found::within(most, &|found| left_deep::enumerate(self, &starts, units, found))?;
            Some(self.useful([done, &pairs].concat()))
        };
        let pairs = left_deep(&parts)?;
        if !pairs.is_empty() {
            return Some(pairs);
        }
        // No left-deep tree is legal, so a side that must stay whole counts as one table.
        let sides =
            self.written.iter().filter(|written| !written.is_inner()).map(|written| written.sides()[1]);
        left_deep(&parts.iter().copied().chain(sides.filter(|side| side.len() > 1)).collect::<Vec<_>>())
    }

    /// Keeps as few of greedy's first choices as let an exact search of the rest fit.
    fn fall_back(&self, result: &mut Enumeration, most: u64, greedy: &mut Greedy) {
        result.fell_back = true;
        let left_deep = if result.order == JoinOrder::Selinger { greedy.tree(true) } else { None };
        let order = if left_deep.is_some() { JoinOrder::Selinger } else { JoinOrder::DpHyp };
        let tree = left_deep.or_else(|| greedy.tree(false)).unwrap_or_else(|| self.written_tree());
        let (mut too_few, mut enough) = (0, tree.len());
        while order == result.order && too_few + 1 < enough {
            let middle = (too_few + enough) / 2;
            match self.exact(order, &tree[..middle], most) {
                Some(pairs) => (enough, result.pairs) = (middle, pairs),
                None => too_few = middle,
            }
        }
        result.merged = self.parts_after(&tree[..enough]);
        result.merged.retain(|part| part.len() > 1);
        result.pairs.extend(tree);
    }

    /// In order and once each, the pairs that are part of a tree of all leaves.
    fn useful(&self, mut pairs: Vec<Pair>) -> Vec<Pair> {
        let key = |pair: &Pair| (pair.set().len(), pair.set(), pair.left.min(pair.right));
        pairs.sort_unstable_by_key(key);
        pairs.dedup_by_key(|pair| key(pair));
        let mut made: HashSet<LeafSet> = self.singles().into_iter().collect();
        pairs.retain(|pair| {
            let has_inputs = made.contains(&pair.left) && made.contains(&pair.right);
            made.extend(has_inputs.then(|| pair.set()));
            has_inputs
        });
        let mut wanted = HashSet::from([self.all()]);
        pairs.reverse();
        pairs.retain(|pair| {
            let is_wanted = wanted.contains(&pair.set());
            wanted.extend([pair.left, pair.right].into_iter().filter(|_| is_wanted));
            is_wanted
        });
        pairs.reverse();
        pairs
    }

    /// Puts each incoming pair first, and the way round that it came, so that it wins a tie.
    fn mark_written(&self, pairs: &mut [Pair]) {
        for ways in pairs.chunk_by_mut(|a, b| a.set() == b.set()) {
            let Some(written) = self.written.iter().find(|written| written.set() == ways[0].set()) else {
                continue;
            };
            if let Some(index) = ways.iter().position(|way| [way.left, way.right].contains(&written.left)) {
                let way = ways[index];
                let way = if way.commutes && way.left != written.left { way.flipped() } else { way };
                ways.swap(0, index);
                ways[0] = Pair { is_written: true, ..way };
            }
        }
    }
}
