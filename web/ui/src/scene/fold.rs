//! Folding the parts of a large plan that a step leaves alone.

use std::collections::HashMap;

use planlab_protocol::{Line, PlanNode};

use crate::diff::PlanDiff;

/// A smaller subtree takes hardly more room than its fold.
const SMALLEST_FOLD: usize = 3;

/// A plan in which some operators stand for all that is below them.
pub struct Folded {
    pub plan: PlanNode,
    pub diff: PlanDiff,
    pub folds: Vec<u32>,
}

/// Keeps what changed, the operators in `opened`, and the way from each to the root. None if nothing changed.
pub fn fold(plan: &PlanNode, diff: &PlanDiff, opened: &[u32]) -> Option<Folded> {
    let is_changed =
        |id: &u32| diff.nodes.get(id).is_some_and(|own| own.mark.is_some() || !own.removed_above.is_empty());
    diff.nodes.keys().any(is_changed).then_some(())?;
    let mut sizes = HashMap::new();
    measure(plan, &|id| is_changed(&id) || opened.contains(&id), &mut sizes);
    let mut folded = Folder { sizes, diff, kept: PlanDiff::default(), folds: Vec::new() };
    let plan = folded.copy(plan);
    Some(Folded { plan, diff: folded.kept, folds: folded.folds })
}

/// Notes the size of each subtree that has nothing to keep.
fn measure(node: &PlanNode, keeps: &dyn Fn(u32) -> bool, sizes: &mut HashMap<u32, usize>) -> Option<usize> {
    let below: Vec<_> = node.children.iter().map(|child| measure(child, keeps, sizes)).collect();
    let size = 1 + below.into_iter().sum::<Option<usize>>().filter(|_| !keeps(node.id))?;
    sizes.insert(node.id, size);
    Some(size)
}

struct Folder<'a> {
    sizes: HashMap<u32, usize>,
    diff: &'a PlanDiff,
    kept: PlanDiff,
    folds: Vec<u32>,
}

impl Folder<'_> {
    fn copy(&mut self, node: &PlanNode) -> PlanNode {
        let mut own = PlanNode {
            operator: node.operator.clone(),
            subject: node.subject.clone(),
            table: node.table.clone(),
            lines: node.lines.clone(),
            columns: Vec::new(),
            parameters: Vec::new(),
            made_by: None,
            children: Vec::new(),
            ..*node
        };
        match self.sizes.get(&node.id).filter(|size| **size >= SMALLEST_FOLD) {
            Some(size) => {
                own.subject = Some(format!("+{}", size - 1));
                own.lines = vec![Line { text: tables_below(node), condition: None, range: None }];
                self.kept.nodes.extend(PlanDiff::unmarked(&own).nodes);
                self.folds.push(node.id);
            }
            None => {
                self.kept.nodes.insert(node.id, self.diff.nodes[&node.id].clone());
                own.children = node.children.iter().map(|child| self.copy(child)).collect();
            }
        }
        own
    }
}

fn tables_below(node: &PlanNode) -> String {
    let mut names = Vec::new();
    for (leaf, _) in node.walk().filter(|(leaf, _)| leaf.children.is_empty()) {
        let name = leaf.table.as_deref().or(leaf.subject.as_deref()).unwrap_or(&leaf.operator);
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{node, scan};

    /// Two joins of two scans under a union, and the same with a condition in the first.
    fn change() -> (PlanNode, PlanDiff) {
        let plan = |on: &[(u32, &str)]| {
            let joins = vec![
                node(2, "Join", on, vec![scan(3), scan(4)]),
                node(5, "Join", &[], vec![scan(6), scan(7)]),
            ];
            node(1, "Union", &[], joins)
        };
        let after = plan(&[(9, "a = b")]);
        let diff = PlanDiff::new(&plan(&[]), &after, None);
        (after, diff)
    }

    fn shown(folded: &Folded) -> Vec<u32> {
        folded.plan.walk().map(|(node, _)| node.id).collect()
    }

    #[test]
    fn what_changed_stays_with_its_way_to_the_root() {
        let (plan, diff) = change();
        let folded = fold(&plan, &diff, &[]).unwrap();
        assert_eq!((shown(&folded), &folded.folds), (vec![1, 2, 3, 4, 5], &vec![5]));
        assert_eq!(folded.plan.children[1].subject.as_deref(), Some("+2"));
        assert_eq!(folded.diff.nodes[&2], diff.nodes[&2]);
    }

    #[test]
    fn an_opened_operator_is_shown_and_a_plan_without_changes_is_whole() {
        let (plan, diff) = change();
        assert_eq!(shown(&fold(&plan, &diff, &[7]).unwrap()).len(), 7);
        assert!(fold(&plan, &PlanDiff::unmarked(&plan), &[]).is_none());
    }
}
