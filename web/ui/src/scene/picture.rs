//! The picture of one step.

use planlab_protocol::{FragmentPlace, Line, NodeKind, PlanNode, TextRange};

use super::label::Room;
use super::layout::{Item, LEVEL_GAP, place};
use super::notation::symbol;
use super::{Footer, Label, Rect, Size};
use crate::diff::{Mark, NodeDiff, PlanDiff, Span};
use crate::format::title;

/// Keeps the note on a scan's lower edge clear of the row counts of the next level.
const ROOM_BELOW_SCAN: f64 = 4.0;

/// Just enough for a row count.
const COMPACT_LEVEL_GAP: f64 = 15.0;

/// How a plan is written out.
#[derive(Clone, Copy)]
pub struct Style {
    /// For the text of the operators above the first fork.
    pub trunk: Room,
    pub is_algebra: bool,
    /// As low as it can be, so that it can be shown large.
    pub is_compact: bool,
}

impl From<Room> for Style {
    fn from(trunk: Room) -> Style {
        Style { trunk, is_algebra: false, is_compact: false }
    }
}

/// An operator, or one of its conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub node: u32,
    pub condition: Option<u32>,
    pub range: Option<TextRange>,
}

/// How a view sets an operator and its edge off, without moving them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accent {
    pub node: u32,
    pub class: String,
    pub edge_class: String,
    /// Beside the edge.
    pub note: String,
}

/// Which input of its parent an operator is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The first of several.
    Left,
    /// The right side of a dependent join, which runs once for each row of the left.
    Repeated,
    /// The top of a fragment, below its exchange.
    Sent,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SceneNode {
    pub id: u32,
    pub parent: Option<u32>,
    pub title: String,
    pub table: Option<String>,
    pub range: Option<TextRange>,
    /// All of its lines, also those that the label leaves out.
    pub lines: Vec<Line>,
    pub estimated_rows: f64,
    pub input: Input,
    pub fragment: Option<FragmentPlace>,
    pub mark: Option<Mark>,
    pub removed_above: Vec<String>,
    pub label: Label,
    pub footer: Option<Footer>,
    /// It stands for all that is below it.
    pub is_fold: bool,
    pub rect: Rect,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Parents come before their children.
    pub nodes: Vec<SceneNode>,
}

impl Scene {
    pub fn new(plan: &PlanNode, diff: &PlanDiff, style: impl Into<Style>) -> Scene {
        Scene::with_footers(plan, diff, style.into(), &[])
    }

    pub fn with_footers(plan: &PlanNode, diff: &PlanDiff, style: Style, footers: &[(u32, Footer)]) -> Scene {
        let mut nodes: Vec<SceneNode> = Vec::new();
        let mut items = Vec::new();
        let rooms = rooms_by_level(plan, style.trunk);
        let mut waiting = vec![(plan, None::<usize>, 0, Input::Other)];
        while let Some((node, parent, level, input)) = waiting.pop() {
            let node_diff = &diff.nodes[&node.id];
            let in_algebra = style.is_algebra.then(|| in_algebra(node, node_diff)).flatten();
            let mut label = Label::new(node, in_algebra.as_ref().unwrap_or(node_diff), rooms[level]);
            let footer = footers.iter().find(|(id, _)| *id == node.id).map(|(_, footer)| footer.clone());
            footer.iter().for_each(|footer| label.make_room_for(footer));
            for (side, child) in node.children.iter().enumerate().rev() {
                let input = match side {
                    0 if node.children.len() > 1 => Input::Left,
                    1 if node.kind == NodeKind::DependentJoin => Input::Repeated,
                    _ if node.kind == NodeKind::Exchange => Input::Sent,
                    _ => Input::Other,
                };
                waiting.push((child, Some(nodes.len()), level + 1, input));
            }
            let below = if node.table.is_some() { ROOM_BELOW_SCAN } else { 0.0 };
            items.push(Item { size: Size { height: label.size.height + below, ..label.size }, parent });
            nodes.push(SceneNode {
                id: node.id,
                parent: parent.map(|parent| nodes[parent].id),
                title: title(node),
                table: node.table.clone(),
                range: node.range,
                lines: node.lines.clone(),
                estimated_rows: node.estimated_rows,
                input,
                fragment: node.fragment,
                mark: node_diff.mark,
                removed_above: node_diff.removed_above.clone(),
                label,
                footer,
                is_fold: false,
                rect: Rect::default(),
            });
        }
        let level_gap = if style.is_compact { COMPACT_LEVEL_GAP } else { LEVEL_GAP };
        for (node, rect) in nodes.iter_mut().zip(place(&items, level_gap)) {
            node.rect = Rect { height: node.label.size.height, ..rect };
        }
        Scene { nodes }
    }

    pub fn folding(mut self, folds: &[u32]) -> Scene {
        self.nodes.iter_mut().for_each(|node| node.is_fold = folds.contains(&node.id));
        self
    }

    pub fn node(&self, id: u32) -> Option<&SceneNode> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn bounds(&self) -> Rect {
        self.nodes.iter().map(|node| node.rect).reduce(Rect::union).unwrap_or_default()
    }

    /// The region that the step changed. If that is too tall, the place where things arrived matters most.
    pub fn changed(&self, tallest: f64) -> Option<Rect> {
        let changed = self.nodes.iter().filter(|node| node.mark.is_some() || !node.removed_above.is_empty());
        let region = changed.map(|node| node.rect).reduce(Rect::union)?;
        let height = (region.height + LEVEL_GAP).min(tallest);
        Some(Rect { y: (region.bottom() - height).max(0.0), height: height.min(region.bottom()), ..region })
    }
}

impl Target {
    /// What the smallest range around a position of the SQL text became.
    pub fn at(plan: &PlanNode, position: u32) -> Option<Target> {
        let nodes: Vec<_> = plan.walk().collect();
        let targets = nodes.into_iter().rev().flat_map(|(node, _)| {
            let lines = node.lines.iter().map(|line| (line.condition, line.range));
            lines.chain([(None, node.range)]).map(|(condition, range)| Target {
                node: node.id,
                condition,
                range,
            })
        });
        let around = targets.filter_map(|target| {
            let range = target.range.filter(|range| (range.from..=range.to).contains(&position))?;
            Some((range.to - range.from, target))
        });
        around.min_by_key(|(length, _)| *length).map(|(_, target)| target)
    }
}

/// A symbol is wider than a letter, so a space follows it. Underlined as an edit, it would look like another symbol.
fn in_algebra(node: &PlanNode, diff: &NodeDiff) -> Option<NodeDiff> {
    let symbol = symbol(&node.operator)?;
    let text = if symbol.is_empty() { symbol } else { format!("{symbol}\u{a0}") };
    Some(NodeDiff { operator: Span::kept(&text), ..diff.clone() })
}

/// The more operators share a level, the narrower each must be.
fn rooms_by_level(plan: &PlanNode, trunk: Room) -> Vec<Room> {
    let (mut rooms, mut level, mut forked) = (Vec::new(), vec![plan], false);
    while !level.is_empty() {
        forked |= level.len() > 1;
        rooms.push(match level.len() {
            _ if !forked => trunk,
            1 => Room::NARROW,
            2 if trunk == Room::WIDE => Room::NARROW,
            _ => Room::TIGHT,
        });
        level = level.iter().flat_map(|node| &node.children).collect();
    }
    rooms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::pushdown;

    #[test]
    fn the_smallest_range_wins() {
        let (mut plan, _) = pushdown();
        plan.range = Some(TextRange { from: 10, to: 50 });
        plan.lines[1].range = Some(TextRange { from: 30, to: 50 });
        let conditions =
            [5, 20, 40].map(|position| Target::at(&plan, position).map(|target| target.condition));
        assert_eq!(conditions, [None, Some(None), Some(Some(11))]);
    }

    #[test]
    fn a_tall_change_is_cut_to_its_lower_end() {
        let (before, after) = pushdown();
        let scene = Scene::new(&after, &PlanDiff::new(&before, &after, None), Room::WIDE);
        let region = scene.changed(30.0).unwrap();
        assert_eq!((region.height, region.bottom()), (30.0, scene.node(5).unwrap().rect.bottom()));
    }
}
