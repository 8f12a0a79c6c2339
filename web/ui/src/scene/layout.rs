//! Placing the boxes of a tree: root on top, level below level, subtrees as close as their outlines allow.

use super::{Rect, Size};

/// Between levels. It holds an edge and its row count.
pub const LEVEL_GAP: f64 = 19.0;
const SIBLING_GAP: f64 = 16.0;
/// Narrow boxes are kept this far apart, so that the row counts above them do not meet.
const LEAST_WIDTH: f64 = 96.0;

/// What fits the plan's pane on a laptop.
const USUAL_WIDTH: f64 = 900.0;

/// A box of a tree that is listed with parents before their children, and left before right.
pub struct Item {
    pub size: Size,
    pub parent: Option<usize>,
}

/// The left and right ends of each level of a subtree, from the middle of its root.
type Outline = Vec<(f64, f64)>;

/// The middle of the root's top side is the origin, so the root stays put from step to step.
pub fn place(items: &[Item], level_gap: f64) -> Vec<Rect> {
    // Leaning narrows a chain of joins but widens a bushy tree. It is kept unless that width counts.
    let excess = |rects: &Vec<Rect>| {
        rects.iter().copied().reduce(Rect::union).unwrap_or_default().width.max(USUAL_WIDTH)
    };
    let tries = [2, 1, 0].into_iter().map(|lean| place_leaning(items, lean, level_gap));
    tries.min_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or_default()
}

fn place_leaning(items: &[Item], lean: i32, level_gap: f64) -> Vec<Rect> {
    let offsets = offsets_from_parents(items, lean);
    let mut levels: Vec<usize> = Vec::new();
    let mut heights: Vec<f64> = Vec::new();
    for item in items {
        let level = item.parent.map_or(0, |parent| levels[parent] + 1);
        levels.push(level);
        heights.resize(heights.len().max(level + 1), 0.0);
        heights[level] = heights[level].max(item.size.height);
    }
    let mut rects: Vec<Rect> = Vec::new();
    for (item, offset) in items.iter().zip(offsets) {
        let (middle, y) = item.parent.map_or((0.0, 0.0), |parent| {
            (rects[parent].middle() + offset, rects[parent].y + heights[levels[parent]] + level_gap)
        });
        let Size { width, height } = item.size;
        rects.push(Rect { x: middle - width / 2.0, y, width, height });
    }
    rects
}

/// A parent stands nearer to the child with more leaves, the more so the greater `lean` is.
fn offsets_from_parents(items: &[Item], lean: i32) -> Vec<f64> {
    let mut children = vec![Vec::new(); items.len()];
    for (index, item) in items.iter().enumerate() {
        item.parent.into_iter().for_each(|parent| children[parent].push(index));
    }
    let mut offsets = vec![0.0; items.len()];
    let mut outlines = vec![Outline::new(); items.len()];
    let mut leaves = vec![1.0_f64; items.len()];
    for (index, item) in items.iter().enumerate().rev() {
        let mut below = Outline::new();
        for &child in &children[index] {
            offsets[child] = append(&mut below, &outlines[child]);
        }

        leaves[index] = children[index].iter().map(|child| leaves[*child]).sum::<f64>().max(1.0);
        let weight = |child: &usize| leaves[*child].powi(lean);
        let total: f64 = children[index].iter().map(weight).sum();
        let middle: f64 = children[index].iter().map(|child| offsets[*child] * weight(child) / total).sum();
        children[index].iter().for_each(|child| offsets[*child] -= middle);
        let half = item.size.width.max(LEAST_WIDTH) / 2.0;
        outlines[index].push((-half, half));
        outlines[index].extend(below.iter().map(|(left, right)| (left - middle, right - middle)));
    }
    offsets
}

/// Puts a subtree to the right of those in `row`, and returns where its root went.
fn append(row: &mut Outline, subtree: &Outline) -> f64 {
    let clearances = row.iter().zip(subtree).map(|((_, right), (left, _))| right - left + SIBLING_GAP);
    let offset = clearances.fold(0.0, f64::max);
    for (level, (left, right)) in subtree.iter().enumerate() {
        match row.get_mut(level) {
            Some(ends) => ends.1 = right + offset,
            None => row.push((left + offset, right + offset)),
        }
    }
    offset
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(parent: Option<usize>, width: f64, height: f64) -> Item {
        Item { size: Size { width, height }, parent }
    }

    /// Every tree of `count` boxes: each new box hangs from one on the path to the last.
    fn all_trees(count: usize) -> Vec<Vec<Option<usize>>> {
        (1..count).fold(vec![vec![None]], |trees, last| {
            let grow = |tree: &Vec<Option<usize>>| -> Vec<_> {
                let path = std::iter::successors(Some(last - 1), |index| tree[*index]);
                path.map(|parent| [&tree[..], &[Some(parent)]].concat()).collect()
            };
            trees.iter().flat_map(grow).collect()
        })
    }

    #[test]
    fn boxes_never_overlap_and_keep_their_order() {
        for parents in all_trees(8) {
            let sized =
                |(index, parent)| item(parent, [250.0, 60.0, 140.0][index % 3], [23.0, 68.0][index % 2]);
            let rects = place(&parents.iter().copied().enumerate().map(sized).collect::<Vec<_>>(), LEVEL_GAP);
            for (index, rect) in rects.iter().enumerate() {
                assert!(parents[index].is_none_or(|parent| rects[parent].bottom() < rect.y));
                for earlier in &rects[..index] {
                    let apart = earlier.bottom() < rect.y || rect.bottom() < earlier.y;
                    assert!(apart || earlier.right() < rect.x, "{parents:?}");
                }
            }
        }
    }

    #[test]
    fn a_chain_of_seven_joins_stays_narrow() {
        let mut items = vec![item(None, 240.0, 23.0)];
        items.extend((0..7).map(|parent| item(Some(parent), 240.0, 23.0)));
        items.extend((0..7).rev().map(|parent| item(Some(parent), 240.0, 23.0)));
        let bounds = place(&items, LEVEL_GAP).into_iter().reduce(Rect::union).unwrap();
        assert!(bounds.width <= USUAL_WIDTH, "{bounds:?}");
    }
}
