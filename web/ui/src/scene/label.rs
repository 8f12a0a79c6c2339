//! The text in an operator's box, cut to a size that keeps a large plan readable.

use planlab_protocol::{PlanNode, TextRange};

use super::wrap::{Row, cells, wrap};
use super::{Point, Size};
use crate::diff::{Edit, Mark, NodeDiff, Span};

/// Of the fixed-width font, at the size that `plan.css` gives it.
const CHARACTER_WIDTH: f64 = 7.2;
pub const ROW_HEIGHT: f64 = 15.0;
/// From the top of a row to the line that its letters stand on.
pub const BASELINE: f64 = 11.5;
pub const PADDING: Point = Point { x: 8.0, y: 4.0 };
/// The cells that a table's colour chip takes.
const CHIP_CELLS: usize = 2;
/// The cells that " +12" takes.
const MORE_CELLS: usize = 4;
/// How the line begins that names a hash join's build side. It ends the title's row.
const BUILD_SIDE: &str = "build ";
/// A title is cut at this many cells.
const LONGEST_TITLE: usize = 36;

pub const FOOTER_HEIGHT: f64 = 14.0;
/// On average, in the font that `plan.css` gives a footer.
const FOOTER_CHARACTER_WIDTH: f64 = 5.6;

/// A few words along the bottom of a box, over a bar.
#[derive(Clone, Debug, PartialEq)]
pub struct Footer {
    pub text: String,
    /// The length of the bar, from 0 to 1.
    pub share: f64,
    /// A row above the bar, unless it is empty.
    pub remark: String,
}

/// How much text a box may hold.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    width: usize,
    rows: usize,
}

impl Room {
    /// For the operators above the first fork. Their lines stand beside the title, which saves height.
    pub const WIDE: Room = Room { width: 72, rows: 4 };
    pub const NARROW: Room = Room { width: 33, rows: 3 };
    /// For half of the stage, where each line matters.
    pub const TALL: Room = Room { width: 40, rows: 7 };
    /// For a level of the tree that many operators share.
    pub const TIGHT: Room = Room { width: 22, rows: 3 };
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
    fn is_build_side(&self) -> bool {
        let start = self.rows.first().and_then(|row| row.first());
        self.condition.is_none() && start.is_some_and(|span| span.text.starts_with(BUILD_SIDE))
    }

    pub fn size(&self) -> Size {
        let widest = self.rows.iter().map(|row| cells(row)).max().unwrap_or(0);
        Size { width: widest as f64 * CHARACTER_WIDTH, height: self.rows.len() as f64 * ROW_HEIGHT }
    }
}

impl Label {
    pub fn new(node: &PlanNode, diff: &NodeDiff, room: Room) -> Label {
        let one_row = |spans: &[Span], width| wrap(spans, width, 1).pop().unwrap_or_default();
        let chip = if node.table.is_some() { CHIP_CELLS } else { 0 };
        let operator = one_row(&diff.operator, LONGEST_TITLE);
        let space = if cells(&operator) > 0 { " " } else { "" };
        let subject = node.subject.as_ref().map(|subject| Span::kept(&format!("{space}{subject}")));
        let subject = one_row(&subject.unwrap_or_default(), LONGEST_TITLE.saturating_sub(cells(&operator)));
        let title_cells = chip + cells(&operator) + cells(&subject);

        let mut lines = chosen_lines(node, diff, room);
        let hidden = node.lines.len() - lines.len();
        let build = lines.pop_if(|line| line.is_build_side());
        let kept_free = build.as_ref().map_or(0, |line| cells(&line.rows[0]) + 1);
        let first_row = Room { width: room.width.saturating_sub(kept_free), ..room };
        let on_one_row = hidden == 0 && run_together(&mut lines, title_cells, first_row);
        if !on_one_row {
            let beside = room == Room::WIDE && subject.is_empty();
            stack(&mut lines, if beside { at_cell(title_cells + 1, 0) } else { at_cell(0, 1) });
        }
        let title_end = at_cell(title_cells, 1);
        if let Some(build) = build {
            let beside = lines.iter().filter(|line| line.at.y == PADDING.y);
            let end = beside.map(|line| line.at.x + line.size().width).fold(title_end.x, f64::max);
            lines.push(LabelLine { at: Point { x: end + CHARACTER_WIDTH, y: PADDING.y }, ..build });
        }
        let (mut right, mut bottom) = (title_end.x, title_end.y);
        let more = if hidden > 0 { MORE_CELLS as f64 * CHARACTER_WIDTH } else { 0.0 };
        right += more;
        for line in &lines {
            // The count of hidden lines ends the title's row.
            let after = if line.at.y == PADDING.y { more } else { 0.0 };
            right = right.max(line.at.x + line.size().width + after);
            bottom = bottom.max(line.at.y + line.size().height);
        }
        let size = Size { width: right + PADDING.x, height: bottom + PADDING.y };
        Label { operator, subject, title_x: at_cell(chip, 0).x, lines, hidden, size }
    }

    pub fn make_room_for(&mut self, footer: &Footer) {
        let longest = footer.text.chars().count().max(footer.remark.chars().count());
        self.size.width = self.size.width.max(longest as f64 * FOOTER_CHARACTER_WIDTH + 2.0 * PADDING.x);
        self.size.height += (FOOTER_HEIGHT - 2.0) * if footer.remark.is_empty() { 1.0 } else { 2.0 };
    }
}

fn at_cell(column: usize, row: usize) -> Point {
    Point { x: PADDING.x + column as f64 * CHARACTER_WIDTH, y: PADDING.y + row as f64 * ROW_HEIGHT }
}

/// Puts all lines on the title's row if they fit there, and says whether they did. Several conditions
/// always get a row each, since they move one by one.
fn run_together(lines: &mut [LabelLine], title_cells: usize, room: Room) -> bool {
    let alone = lines.len() == 1;
    let short = lines.iter().all(|line| line.rows.len() == 1 && (alone || line.condition.is_none()));
    let needed =
        title_cells + lines.iter().flat_map(|line| &line.rows).map(|row| cells(row) + 2).sum::<usize>();
    if !short || needed > room.width + 1 {
        return false;
    }
    let (mut column, count) = (title_cells + 1, lines.len());
    for (index, line) in lines.iter_mut().enumerate() {
        if index + 1 < count {
            Span::push(&mut line.rows[0], ";", Edit::Kept);
        }
        line.at = at_cell(column, 0);
        column += cells(&line.rows[0]) + 1;
    }
    true
}

fn stack(lines: &mut [LabelLine], mut next: Point) {
    for line in lines {
        line.at = next;
        next.y += line.size().height;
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
            None if line.text.starts_with(BUILD_SIDE) => 1,
            None if line_diff.mark.is_some() => usize::from(used < room.rows),
            // Its keys say little without its functions.
            None if node.operator == "Aggregate" => usize::from(used < 2 || room == Room::TALL),
            None => usize::from(used < room.rows / 2),
        };
        if most_rows > 0 {
            let rows = wrap(&line_diff.spans, room.width, most_rows);
            used = room.rows.min(used + rows.len());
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
    fn in_a_wide_box_conditions_stack_beside_the_title() {
        let filter = node(1, "Filter", &[(1, "a"), (2, "b")], vec![]);
        let label = Label::new(&filter, &PlanDiff::new(&filter, &filter, None).nodes[&1], Room::WIDE);
        assert_eq!(
            label.lines.iter().map(|line| line.at).collect::<Vec<_>>(),
            [at_cell(7, 0), at_cell(7, 1)]
        );
    }

    #[test]
    fn the_build_side_is_shown_and_takes_no_row() {
        let mut join =
            node(1, "HashJoin", &[(1, "n1.n_regionkey = r_regionkey"), (2, "build right")], vec![]);
        join.lines[1].condition = None;
        let label = Label::new(&join, &PlanDiff::new(&join, &join, None).nodes[&1], Room::NARROW);
        assert_eq!((label.hidden, label.size.height), (0, 2.0 * ROW_HEIGHT + 2.0 * PADDING.y));
        assert_eq!(label.lines[1].at.y, PADDING.y);
    }

    #[test]
    fn a_changed_line_is_never_the_hidden_one() {
        let lines = [(1, "a"), (2, "b"), (3, "c"), (4, "d"), (5, "e")];
        let label = label(&lines[..4], &lines);
        assert_eq!(label.lines.iter().filter_map(|line| line.condition).collect::<Vec<_>>(), [1, 2, 5]);
        assert_eq!(label.hidden, 2);
    }
}
