//! Where each operator of a plan is, and which ones moved between two plans.

use std::collections::{HashMap, HashSet};

use planlab_protocol::{Line, PlanNode};
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub struct PlanIndex<'a> {
    /// Parents before their children, and left before right.
    pub order: Vec<&'a PlanNode>,
    pub nodes: HashMap<u32, &'a PlanNode>,
    pub conditions: HashMap<u32, (&'a PlanNode, &'a Line)>,
    parents: HashMap<u32, u32>,
}

impl<'a> PlanIndex<'a> {
    pub fn new(root: &'a PlanNode) -> Self {
        let mut index = Self {
            order: Vec::new(),
            nodes: HashMap::new(),
            conditions: HashMap::new(),
            parents: HashMap::new(),
        };
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            index.order.push(node);
            index.nodes.insert(node.id, node);
            index
                .conditions
                .extend(node.lines.iter().filter_map(|line| Some((line.condition?, (node, line)))));
            index.parents.extend(node.children.iter().map(|child| (child.id, node.id)));
            waiting.extend(node.children.iter().rev());
        }
        index
    }

    pub fn has(&self, id: u32) -> bool {
        self.nodes.contains_key(&id)
    }

    fn ancestors(&self, id: u32) -> impl Iterator<Item = u32> {
        // The bound keeps a repeated id from looping.
        let parent = |id: &u32| self.parents.get(id).copied();
        std::iter::successors(parent(&id), parent).take(self.order.len())
    }
}

/// The operators that sank below one that they were above, and the roots of subtrees that changed sides.
pub fn moved_nodes(old: &PlanIndex, new: &PlanIndex) -> HashSet<u32> {
    let mut moved = HashSet::new();
    for node in &new.order {
        let above_now: HashSet<u32> = new.ancestors(node.id).collect();
        let mut below_before: Vec<_> =
            old.nodes.get(&node.id).iter().flat_map(|node| &node.children).collect();
        while let Some(below) = below_before.pop() {
            if above_now.contains(&below.id) {
                moved.insert(node.id);
                break;
            }
            below_before.extend(&below.children);
        }
    }
    let staying = |plan: &PlanIndex, other: &PlanIndex| -> Vec<u32> {
        plan.order.iter().map(|node| node.id).filter(|id| other.has(*id) && !moved.contains(id)).collect()
    };
    let (old_order, new_order) = (staying(old, new), staying(new, old));
    let operations = capture_diff_slices(Algorithm::Myers, &old_order, &new_order);
    let changed = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    let reordered: HashSet<u32> =
        changed.flat_map(|operation| &new_order[operation.new_range()]).copied().collect();
    let carried = |id: u32| new.ancestors(id).next().is_some_and(|parent| reordered.contains(&parent));
    moved.extend(reordered.iter().filter(|id| !carried(**id)));
    moved
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{node, scan};

    fn moved(old: &PlanNode, new: &PlanNode) -> Vec<u32> {
        moved_nodes(&PlanIndex::new(old), &PlanIndex::new(new)).into_iter().collect()
    }

    #[test]
    fn the_filter_moves_and_not_the_join_that_it_passed() {
        let old = node(1, "Filter", &[], vec![node(2, "Join", &[], vec![scan(3), scan(4)])]);
        let new = node(2, "Join", &[], vec![node(1, "Filter", &[], vec![scan(3)]), scan(4)]);
        assert_eq!(moved(&old, &new), [1]);
    }

    #[test]
    fn the_smaller_side_of_a_swap_moves() {
        let large = || node(2, "Join", &[], vec![scan(3), scan(4)]);
        let small = || node(5, "Filter", &[], vec![scan(6)]);
        let (old, new) =
            (node(1, "Join", &[], vec![large(), small()]), node(1, "Join", &[], vec![small(), large()]));
        assert_eq!(moved(&old, &new), [5]);
    }

    #[test]
    fn losing_a_parent_is_not_a_move() {
        assert_eq!(moved(&node(1, "Project", &[], vec![scan(2)]), &scan(2)), [0; 0]);
    }
}
