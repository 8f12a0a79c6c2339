//! The text in an operator's box, cut to a size that keeps a large plan readable.

use planlab_protocol::{PlanNode, TextRange};

use super::wrap::{Row, cells, wrap};
use super::{Point, Size};
use crate::diff::{Mark, NodeDiff, Span};

/// Of the fixed-width font, at the size that `plan.css` gives it.
const CHARACTER_WIDTH: f64 = 7.2;
pub const ROW_HEIGHT: f64 = 15.0;
pub const PADDING: Point = Point { x: 8.0, y: 4.0 };
/// The cells that a table's colour chip takes.
const CHIP_CELLS: usize = 2;
/// The cells that " +12" takes.
const MORE_CELLS: usize = 4;

/// How much text a box may hold.
#[derive(Clone, Copy)]
pub struct Room {
    width: usize,
    rows: usize,
}

impl Room {
    /// For an operator that has its level of the tree to itself.
    pub const WIDE: Room = Room { width: 72, rows: 4 };
    pub const NARROW: Room = Room { width: 33, rows: 3 };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub operator: Row,
    pub subject: Row,
    pub title_x: f64,
    pub lines: Vec<LabelLine>,
    /// The number of lines that found no room.
    pub hidden: usize,
    pub size: Size,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LabelLine {
    pub condition: Option<u32>,
    pub range: Option<TextRange>,
    pub mark: Option<Mark>,
    pub rows: Vec<Row>,
    /// The top left corner, from that of the box.
    pub at: Point,
}

impl LabelLine {
    pub fn size(&self) -> Size {
        let widest = self.rows.iter().map(|row| cells(row)).max().unwrap_or(0);
        Size { width: widest as f64 * CHARACTER_WIDTH, height: self.rows.len() as f64 * ROW_HEIGHT }
    }
}

impl Label {
    pub fn new(node: &PlanNode, diff: &NodeDiff, room: Room) -> Label {
        let one_row = |spans: &[Span], width| wrap(spans, width, 1).pop().unwrap_or_default();
        let chip = if node.table.is_some() { CHIP_CELLS } else { 0 };
        let operator = one_row(&diff.operator, room.width);
        let subject = node.subject.as_ref().map(|subject| Span::kept(&format!(" {subject}")));
        let subject =
            one_row(&subject.unwrap_or_default(), room.width.saturating_sub(chip + cells(&operator)));
        let title_cells = chip + cells(&operator) + cells(&subject);

        let mut lines = chosen_lines(node, diff, room);
        let hidden = node.lines.len() - lines.len();
        let title_width = (title_cells + if hidden > 0 { MORE_CELLS } else { 0 }) as f64 * CHARACTER_WIDTH;
        let beside_title = subject.is_empty()
            && hidden == 0
            && matches!(&lines[..], [line] if line.rows.len() == 1 && title_cells + cells(&line.rows[0]) < room.width);
        let mut next = match beside_title {
            true => Point { x: PADDING.x + title_width + CHARACTER_WIDTH, y: PADDING.y },
            false => Point { x: PADDING.x, y: PADDING.y + ROW_HEIGHT },
        };
        let mut right = PADDING.x + title_width;
        for line in &mut lines {
            line.at = next;
            next.y += line.size().height;
            right = right.max(next.x + line.size().width);
        }
        let size = Size { width: right + PADDING.x, height: next.y + PADDING.y };
        Label { operator, subject, title_x: PADDING.x + chip as f64 * CHARACTER_WIDTH, lines, hidden, size }
    }
}

/// Changed lines get rows first. Conditions may wrap, while other lines, such as lists of columns, get one
/// row each, and only near the top.
fn chosen_lines(node: &PlanNode, diff: &NodeDiff, room: Room) -> Vec<LabelLine> {
    let mut order: Vec<usize> = (0..node.lines.len()).collect();
    order.sort_by_key(|index| diff.lines[*index].mark.is_none());
    let mut chosen = Vec::new();
    let mut used = 0;
    for index in order {
        let (line, line_diff) = (&node.lines[index], &diff.lines[index]);
        let most_rows = match line.condition {
            Some(_) => room.rows - used,
            None if line_diff.mark.is_some() => usize::from(used < room.rows),
            None => usize::from(used < room.rows / 2),
        };
        if most_rows > 0 {
            let rows = wrap(&line_diff.spans, room.width, most_rows);
            used += rows.len();
            let (condition, range, mark) = (line.condition, line.range, line_diff.mark);
            chosen.push((index, LabelLine { condition, range, mark, rows, at: Point::default() }));
        }
    }
    chosen.sort_by_key(|(index, _)| *index);
    chosen.into_iter().map(|(_, line)| line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::PlanDiff;
    use crate::fixtures::node;

    fn label(before: &[(u32, &str)], after: &[(u32, &str)]) -> Label {
        let (before, after) = (node(1, "Filter", before, vec![]), node(1, "Filter", after, vec![]));
        Label::new(&after, &PlanDiff::new(&before, &after, None).nodes[&1], Room::NARROW)
    }

    #[test]
    fn a_short_line_shares_the_row_of_the_title() {
        assert_eq!(label(&[(1, "a = 1")], &[(1, "a = 1")]).size.height, ROW_HEIGHT + 2.0 * PADDING.y);
    }

    #[test]
    fn a_huge_condition_does_not_grow_the_box() {
        let text = "a = 1 AND ".repeat(40);
        let size = label(&[], &[(1, &text)]).size;
        assert!(size.width <= Room::NARROW.width as f64 * CHARACTER_WIDTH + 2.0 * PADDING.x);
        assert_eq!(size.height, (1 + Room::NARROW.rows) as f64 * ROW_HEIGHT + 2.0 * PADDING.y);
    }

    #[test]
    fn a_changed_line_is_never_the_hidden_one() {
        let lines = [(1, "a"), (2, "b"), (3, "c"), (4, "d"), (5, "e")];
        let label = label(&lines[..4], &lines);
        assert_eq!(label.lines.iter().filter_map(|line| line.condition).collect::<Vec<_>>(), [1, 2, 5]);
        assert_eq!(label.hidden, 2);
    }
}
