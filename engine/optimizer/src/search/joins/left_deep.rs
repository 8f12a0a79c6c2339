//! Selinger's search: a set grows by one table at a time, and by a product only where nothing else is left.

use std::collections::HashSet;

use planlab_plan::JoinKind;

use super::enumerate::Found;
use super::{JoinBlock, LeafSet, Pair};

/// Searches the ways to grow each of `starts` by one of `units` after another. None once `found` is full.
pub(super) fn enumerate(
    block: &JoinBlock,
    starts: &[LeafSet],
    units: &[LeafSet],
    found: &mut Found,
) -> Option<()> {
    let (mut waiting, mut seen) = (starts.to_vec(), HashSet::new());
    while let Some(set) = waiting.pop() {
        for pair in extensions(block, set, units) {
            let is_new = seen.insert(pair.set());
            if is_new {
                waiting.push(pair.set());
            }
            // Two tables are found from both ends.
            if is_new || pair.set().len() > 2 {
                found.add(pair)?;
            }
        }
    }
    Some(())
}

/// The joins that have `set` on their left, and one of `units` on their right.
pub(super) fn extensions(block: &JoinBlock, set: LeafSet, units: &[LeafSet]) -> Vec<Pair> {
    let extension = |unit: &LeafSet| {
        let pair = block.legal(set, *unit).ok()?;
        let turns = pair.commutes || *block.kind(&pair) == JoinKind::Right;
        let pair = Some(pair).filter(|pair| pair.left == set).or(turns.then(|| pair.flipped()))?;
        Some(Pair { commutes: pair.commutes && pair.set().len() == 2, ..pair })
    };
    let mut pairs: Vec<Pair> =
        units.iter().filter(|unit| !unit.intersects(set)).filter_map(extension).collect();
    if !pairs.iter().all(|pair| pair.is_product()) {
        pairs.retain(|pair| !pair.is_product());
    }
    pairs
}
