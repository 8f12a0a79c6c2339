//! The difference between two plans, by the ids of their operators and conditions.

use std::collections::HashMap;

use planlab_protocol::{Line, PlanNode};

use super::moves::{PlanIndex, moved_nodes};
use super::pairing::Pairing;
use super::shape::unshared;
use super::words::{Span, diff_words};
use crate::format::title;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Moved,
    New,
    Edited,
    Removed,
    /// The rule fired here.
    Matched,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Mark::Moved => "moved",
            Mark::New => "new",
            Mark::Edited => "edited",
            Mark::Removed => "removed",
            Mark::Matched => "matched",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LineDiff {
    pub mark: Option<Mark>,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeDiff {
    pub mark: Option<Mark>,
    pub operator: Vec<Span>,
    /// One for each of the node's lines.
    pub lines: Vec<LineDiff>,
    /// The operators that stood just above it, and are gone.
    pub removed_above: Vec<String>,
}

/// One change in words: "Filter to Scan dept", with the text that it concerns.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub mark: Mark,
    pub place: String,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanDiff {
    /// One for each node of the plan that is drawn.
    pub nodes: HashMap<u32, NodeDiff>,
    pub changes: Vec<Change>,
}

impl PlanDiff {
    /// Marks `new` with how it differs from `old`.
    pub fn new(old: &PlanNode, new: &PlanNode, matched: Option<u32>) -> Self {
        let (old, new) = (PlanIndex::new(old), PlanIndex::new(new));
        let moved = moved_nodes(&old, &new);
        let mut diff = Self::default();
        for node in &new.order {
            let mut node_diff = diff.compare(node, &old, &new);
            if moved.contains(&node.id) {
                node_diff.mark = Some(Mark::Moved);
                diff.note(Mark::Moved, title(node), first_line(node));
            }
            node_diff.mark = node_diff.mark.or((matched == Some(node.id)).then_some(Mark::Matched));
            diff.nodes.insert(node.id, node_diff);
        }
        for node in old.order.iter().filter(|node| !new.has(node.id)) {
            diff.note_removed(node, &new);
        }
        diff.changes.sort_by_key(|change| change.mark);
        diff
    }

    pub fn unmarked(plan: &PlanNode) -> Self {
        Self::new(plan, plan, None)
    }

    /// Marks just these operators.
    pub fn marking(plan: &PlanNode, marks: &[(u32, Mark)]) -> Self {
        let mut diff = Self::unmarked(plan);
        for (id, mark) in marks {
            diff.nodes.entry(*id).and_modify(|node| node.mark = Some(*mark));
        }
        diff
    }

    /// Marks what each of two plans has that the other lacks.
    pub fn unshared([one, other]: [&PlanNode; 2]) -> [Self; 2] {
        [Self::marking(one, &unshared(one, other)), Self::marking(other, &unshared(other, one))]
    }

    /// Marks `old` with what is about to happen to it.
    pub fn foretold(old: &PlanNode, new: &PlanNode, matched: Option<u32>) -> Self {
        let moved = moved_nodes(&PlanIndex::new(old), &PlanIndex::new(new));
        let mut diff = Self::new(new, old, None);
        let turned = |mark| if mark == Mark::New { Mark::Removed } else { mark };
        for (id, node) in &mut diff.nodes {
            let changed = node.mark.filter(|mark| *mark != Mark::Moved).map(turned);
            let is_matched = (matched == Some(*id)).then_some(Mark::Matched);
            node.mark = moved.contains(id).then_some(Mark::Moved).or(changed).or(is_matched);
            node.lines.iter_mut().for_each(|line| line.mark = line.mark.map(turned));
            node.removed_above.clear();
        }
        diff
    }

    fn compare(&mut self, node: &PlanNode, old: &PlanIndex, new: &PlanIndex) -> NodeDiff {
        let before = old.nodes.get(&node.id).copied();
        let pairing = Pairing::new(before.map_or(&[], |before| &before.lines), &node.lines);
        let sources = node.lines.iter().zip(pairing.sources).map(|(line, paired)| match line.condition {
            Some(id) => (line, old.conditions.get(&id).copied()),
            None => (line, before.zip(paired)),
        });
        let lines: Vec<_> =
            sources.map(|(line, source)| self.compare_line(line, source, node, before.is_none())).collect();
        let operator = diff_words(&before.unwrap_or(node).operator, &node.operator);
        let mark = match before {
            None => {
                let arrived = lines.iter().any(|line| line.mark == Some(Mark::Moved));
                self.note(Mark::New, title(node), if arrived { Vec::new() } else { first_line(node) });
                Some(Mark::New)
            }
            Some(before) => {
                if before.operator != node.operator {
                    self.note(
                        Mark::Edited,
                        format!("{} becomes {}", before.operator, title(node)),
                        Vec::new(),
                    );
                }
                let gone = |line: &&Line| line.condition.is_some_and(|id| !new.conditions.contains_key(&id));
                for line in before.lines.iter().filter(gone).chain(pairing.dropped) {
                    self.note(Mark::Removed, format!("from {}", title(before)), Span::kept(&line.text));
                }
                let edited = before.operator != node.operator
                    || before.lines.len() != lines.len()
                    || lines.iter().any(|line| line.mark.is_some());
                edited.then_some(Mark::Edited)
            }
        };
        NodeDiff { mark, operator, lines, removed_above: Vec::new() }
    }

    /// `source` is the line as it was, with the operator that held it.
    fn compare_line(
        &mut self,
        line: &Line,
        source: Option<(&PlanNode, &Line)>,
        node: &PlanNode,
        node_is_new: bool,
    ) -> LineDiff {
        let spans = diff_words(source.map_or(&line.text, |(_, source)| &source.text), &line.text);
        let (mark, place) = match source {
            Some((holder, _)) if holder.id != node.id => {
                (Mark::Moved, format!("from {} to {}", title(holder), whereabouts(node)))
            }
            Some((_, source)) if source.text != line.text => (Mark::Edited, format!("in {}", title(node))),
            None if !node_is_new => (Mark::New, format!("in {}", title(node))),
            // The mark of a new node stands for its new lines too.
            _ => return LineDiff { mark: None, spans },
        };
        self.note(mark, place, spans.clone());
        LineDiff { mark: Some(mark), spans }
    }

    fn note_removed(&mut self, node: &PlanNode, new: &PlanIndex) {
        let lives_on = |line: &Line| line.condition.is_some_and(|id| new.conditions.contains_key(&id));
        let text = if node.lines.iter().any(lives_on) { Vec::new() } else { first_line(node) };
        self.note(Mark::Removed, title(node), text);
        if let [child] = &node.children[..]
            && let Some(below) = self.nodes.get_mut(&child.id)
        {
            below.removed_above.push(node.operator.clone());
        }
    }

    fn note(&mut self, mark: Mark, place: String, spans: Vec<Span>) {
        self.changes.push(Change { mark, place, spans });
    }
}

/// A plan has many filters, so an operator with one input is told apart by that.
fn whereabouts(node: &PlanNode) -> String {
    match &node.children[..] {
        [input] => format!("{} above {}", title(node), title(input)),
        _ => title(node),
    }
}

fn first_line(node: &PlanNode) -> Vec<Span> {
    node.lines.first().map(|line| Span::kept(&line.text)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{node, pushdown, scan};

    fn changes(diff: &PlanDiff) -> Vec<String> {
        diff.changes.iter().map(|change| format!("{} {}", change.mark.name(), change.place)).collect()
    }

    #[test]
    fn conditions_are_followed_from_node_to_node() {
        let (before, after) = pushdown();
        let diff = PlanDiff::new(&before, &after, Some(1));
        let expected = [
            "moved from Filter to Join",
            "moved from Filter to Filter above Scan",
            "new Filter",
            "edited Product becomes Join",
            "removed Filter",
        ];
        assert_eq!(changes(&diff), expected);
        assert_eq!([2, 3, 5].map(|id| diff.nodes[&id].mark), [Some(Mark::Edited), None, Some(Mark::New)]);
        assert_eq!(diff.nodes[&2].removed_above, ["Filter"]);
    }

    #[test]
    fn the_plan_before_shows_what_will_go() {
        let (before, after) = pushdown();
        let diff = PlanDiff::foretold(&before, &after, Some(1));
        assert_eq!(diff.nodes[&1].mark, Some(Mark::Removed));
        assert_eq!(diff.nodes[&1].lines[0].mark, Some(Mark::Moved));
    }

    #[test]
    fn an_unchanged_plan_shows_only_the_match() {
        let (plan, _) = pushdown();
        let diff = PlanDiff::new(&plan, &plan, Some(2));
        assert!(diff.changes.is_empty());
        assert_eq!([1, 2].map(|id| diff.nodes[&id].mark), [None, Some(Mark::Matched)]);
    }

    #[test]
    fn a_dropped_condition_edits_its_node() {
        let filter = |conditions| node(1, "Filter", conditions, vec![scan(2)]);
        let diff = PlanDiff::new(&filter(&[(7, "a"), (8, "TRUE")]), &filter(&[(7, "a")]), None);
        assert_eq!(changes(&diff), ["removed from Filter"]);
        assert_eq!(diff.nodes[&1].mark, Some(Mark::Edited));
    }

    #[test]
    fn lines_without_ids_are_paired_by_their_words() {
        let reading = |text: &str| PlanNode {
            lines: vec![Line { text: text.to_owned(), condition: None, range: None }],
            ..scan(1)
        };
        let diff = PlanDiff::new(&reading("id, name, sal"), &reading("id, sal"), None);
        assert_eq!(changes(&diff), ["edited in Scan"]);
    }
}
