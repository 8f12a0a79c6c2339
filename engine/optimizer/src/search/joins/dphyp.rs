//! DPhyp, of Moerkotte and Neumann (SIGMOD 2008): each pair of a connected set and a connected complement, once.

use std::collections::HashSet;

use super::enumerate::Found;
use super::{JoinBlock, LeafSet};

/// Searches the ways to join `parts`, each of which stays in one piece. None once `found` is full.
pub(super) fn enumerate(block: &JoinBlock, parts: &[LeafSet], found: &mut Found) -> Option<()> {
    let mut search = DpHyp::new(block, parts, found);
    for first in (0..block.leaves.len()).rev() {
        let part = search.part_of[first];
        if part.first() == first {
            search.find_complements(part)?;
            search.grow(part, search.up_to(first), None)?;
        }
    }
    Some(())
}

struct DpHyp<'a> {
    block: &'a JoinBlock,
    /// By leaf, as is `adjacent`.
    part_of: Vec<LeafSet>,
    /// The leaves that a simple edge leads to.
    adjacent: Vec<LeafSet>,
    /// The first leaf of each part, which stands for it.
    heads: LeafSet,
    /// What each edge of more than two leaves needs.
    hyperedges: Vec<LeafSet>,
    connected: HashSet<LeafSet>,
    found: &'a mut Found,
}

impl<'a> DpHyp<'a> {
    fn new(block: &'a JoinBlock, parts: &[LeafSet], found: &'a mut Found) -> DpHyp<'a> {
        let mut part_of = vec![LeafSet::EMPTY; block.leaves.len()];
        let (mut adjacent, mut heads) = (part_of.clone(), LeafSet::EMPTY);
        for part in parts {
            part.iter().for_each(|leaf| part_of[leaf] = *part);
            heads |= LeafSet::single(part.first());
        }
        let (simple, hyperedges): (Vec<_>, _) =
            block.edges.iter().map(|edge| edge.needs()).partition(|needs| needs.len() == 2);
        for clique in simple.into_iter().chain(block.classes.iter().map(|class| class.leaves)) {
            clique.iter().for_each(|leaf| adjacent[leaf] |= clique);
        }
        DpHyp {
            block,
            part_of,
            adjacent,
            heads,
            hyperedges,
            connected: parts.iter().copied().collect(),
            found,
        }
    }

    fn whole_parts(&self, leaves: LeafSet) -> LeafSet {
        leaves.iter().fold(LeafSet::EMPTY, |parts, leaf| parts | self.part_of[leaf])
    }

    /// The parts that start no later than `leaf`.
    fn up_to(&self, leaf: usize) -> LeafSet {
        self.whole_parts(LeafSet::first_n(leaf + 1))
    }

    /// Parts outside `excluded`, of which any larger connected set must have one.
    fn neighbours(&self, set: LeafSet, excluded: LeafSet) -> LeafSet {
        let adjacent = set.iter().fold(LeafSet::EMPTY, |all, leaf| all | self.adjacent[leaf]);
        let mut neighbours = self.whole_parts(adjacent - set - excluded);
        let reached =
            self.block.islands.iter().filter(|islands| islands.iter().any(|own| own.is_subset(set)));
        for far in self.hyperedges.iter().filter(|needs| needs.intersects(set)).chain(reached.flatten()) {
            let rest = *far - set;
            if !rest.is_empty() && !rest.intersects(excluded | neighbours) {
                neighbours |= self.part_of[rest.first()];
            }
        }
        neighbours
    }

    /// Visits the connected supersets of `set`: as complements of `partner`, or else to find their own.
    fn grow(&mut self, set: LeafSet, excluded: LeafSet, partner: Option<LeafSet>) -> Option<()> {
        let neighbours = self.neighbours(set, excluded);
        for heads in (neighbours & self.heads).subsets() {
            self.found.step()?;
            let grown = set | self.whole_parts(heads);
            match partner {
                _ if !self.connected.contains(&grown) => {}
                Some(partner) => self.offer(partner, grown)?,
                None => self.find_complements(grown)?,
            }
        }
        (neighbours & self.heads)
            .subsets()
            .try_for_each(|heads| self.grow(set | self.whole_parts(heads), excluded | neighbours, partner))
    }

    fn find_complements(&mut self, set: LeafSet) -> Option<()> {
        let mut excluded = set | self.up_to(set.first());
        for head in (self.neighbours(set, excluded) & self.heads).iter() {
            let part = self.part_of[head];
            excluded |= part;
            self.found.step()?;
            self.offer(set, part)?;
            self.grow(part, excluded, Some(set))?;
        }
        Some(())
    }

    fn offer(&mut self, a: LeafSet, b: LeafSet) -> Option<()> {
        let Some(pair) = self.block.linked(a, b) else { return Some(()) };
        self.connected.insert(a | b);
        self.found.add(pair)
    }
}
