//! A whole plan as boxes of one size, for the minimap. It needs no text, so it is quick for any plan.

use planlab_protocol::PlanNode;

use super::layout::{Item, place};
use super::{Point, Rect, Size};
use crate::diff::{Mark, PlanDiff};

const BOX: Size = Size { width: 96.0, height: 44.0 };
const GAP: f64 = 20.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    pub bones: Vec<Bone>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    pub id: u32,
    pub rect: Rect,
    pub mark: Option<Mark>,
}

impl Skeleton {
    pub fn new(plan: &PlanNode, diff: &PlanDiff) -> Skeleton {
        let (mut items, mut ancestors) = (Vec::new(), Vec::new());
        for (_, depth) in plan.walk() {
            ancestors.truncate(depth);
            items.push(Item { size: BOX, parent: ancestors.last().copied() });
            ancestors.push(items.len() - 1);
        }
        let bone = |((node, _), rect): ((&PlanNode, usize), Rect)| {
            let own = &diff.nodes[&node.id];
            Bone {
                id: node.id,
                rect,
                mark: own.mark.or((!own.removed_above.is_empty()).then_some(Mark::Removed)),
            }
        };
        Skeleton { bones: plan.walk().zip(place(&items, GAP)).map(bone).collect() }
    }

    pub fn bounds(&self) -> Rect {
        self.bones.iter().map(|bone| bone.rect).reduce(Rect::union).unwrap_or_default()
    }

    pub fn nearest(&self, to: Point) -> Option<u32> {
        let distance =
            |bone: &&Bone| (bone.rect.middle() - to.x).hypot(bone.rect.y + BOX.height / 2.0 - to.y);
        self.bones.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|bone| bone.id)
    }

    /// The chosen boxes as one SVG path.
    pub fn path(&self, is_chosen: impl Fn(&Bone) -> bool) -> String {
        let outline = |Bone { rect, .. }: &Bone| {
            format!("M{:.0} {:.0}h{2}v{3}h-{2}z", rect.x, rect.y, BOX.width, BOX.height)
        };
        self.bones.iter().filter(|bone| is_chosen(bone)).map(outline).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::pushdown;

    #[test]
    fn a_point_finds_its_operator_and_the_change_is_marked() {
        let (before, after) = pushdown();
        let skeleton = Skeleton::new(&after, &PlanDiff::new(&before, &after, None));
        let filter = skeleton.bones.iter().find(|bone| bone.id == 5).unwrap();
        assert_eq!(skeleton.nearest(Point { x: filter.rect.right(), y: filter.rect.y }), Some(5));
        assert_eq!(filter.mark, Some(Mark::New));
    }
}
