//! The way from one picture to another, as a function of time from 0 to 1.

use std::collections::HashMap;
use std::sync::Arc;

use super::{LabelLine, PADDING, Point, Rect, Scene, SceneNode};

/// More conditions than this in the air at once would be a blur.
const MOST_TRAVELLERS: usize = 4;

/// A condition on its way from one operator to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Traveller {
    pub line: LabelLine,
    from: Point,
    to: Point,
}

impl Traveller {
    pub fn at(&self, time: f64) -> Point {
        self.from.towards(self.to, eased(time, 0.15, 0.95))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    pub from: Arc<Scene>,
    pub to: Arc<Scene>,
    pub travellers: Vec<Traveller>,
    rects: HashMap<u32, (Option<Rect>, Option<Rect>)>,
}

impl Morph {
    pub fn new(from: Arc<Scene>, to: Arc<Scene>) -> Morph {
        let mut rects: HashMap<_, (Option<Rect>, Option<Rect>)> = HashMap::new();
        from.nodes.iter().for_each(|node| rects.entry(node.id).or_default().0 = Some(node.rect));
        to.nodes.iter().for_each(|node| rects.entry(node.id).or_default().1 = Some(node.rect));
        let lines = to.nodes.iter().flat_map(|node| node.label.lines.iter().map(move |line| (node, line)));
        let mut travellers: Vec<_> = lines.filter_map(|(node, line)| traveller(&from, node, line)).collect();
        if travellers.len() > MOST_TRAVELLERS {
            travellers.clear();
        }
        Morph { from, to, travellers, rects }
    }

    /// The operators of the first picture that the second lacks.
    pub fn leaving(&self) -> impl Iterator<Item = &SceneNode> {
        self.from.nodes.iter().filter(|node| self.rects[&node.id].1.is_none())
    }

    /// Where an operator is, and its opacity. What leaves goes first, and what is new comes last.
    pub fn pose(&self, id: u32, time: f64) -> (Rect, f64) {
        match self.rects.get(&id).copied().unwrap_or_default() {
            (Some(from), Some(to)) => (from.towards(to, eased(time, 0.15, 0.85)), 1.0),
            (Some(from), None) => (from, 1.0 - eased(time, 0.1, 0.5)),
            (None, Some(to)) => (to, eased(time, 0.45, 0.9)),
            (None, None) => (Rect::default(), 0.0),
        }
    }
}

fn traveller(from: &Scene, node: &SceneNode, line: &LabelLine) -> Option<Traveller> {
    let condition = Some(line.condition?);
    let source = from.nodes.iter().find(|node| node.lines.iter().any(|line| line.condition == condition))?;
    let drawn = source.label.lines.iter().find(|line| line.condition == condition);
    let within = |node: &SceneNode, at: Point| Point { x: node.rect.x + at.x, y: node.rect.y + at.y };
    (source.id != node.id).then(|| Traveller {
        line: line.clone(),
        from: within(source, drawn.map_or(PADDING, |line| line.at)),
        to: within(node, line.at),
    })
}

/// Rises smoothly from 0 at `start` to 1 at `end`.
fn eased(time: f64, start: f64, end: f64) -> f64 {
    let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::PlanDiff;
    use crate::fixtures::pushdown;
    use crate::scene::Room;

    fn morph() -> Morph {
        let (before, after) = pushdown();
        let scene = |plan| Arc::new(Scene::new(plan, &PlanDiff::new(&before, plan, None), Room::WIDE));
        Morph::new(scene(&before), scene(&after))
    }

    #[test]
    fn operators_move_fade_out_and_fade_in() {
        let morph = morph();
        assert_eq!(morph.pose(4, 0.0).0, morph.from.node(4).unwrap().rect);
        assert_eq!(morph.pose(4, 1.0).0.y, morph.to.node(4).unwrap().rect.y);
        assert_eq!([0.0, 1.0].map(|time| [1, 5].map(|id| morph.pose(id, time).1)), [[1.0, 0.0], [0.0, 1.0]]);
        assert_eq!(morph.leaving().map(|node| node.id).collect::<Vec<_>>(), [1]);
    }

    #[test]
    fn a_condition_travels_back_the_way_that_it_came() {
        let forward = morph();
        let backward = Morph::new(forward.to.clone(), forward.from.clone());
        let ends = |morph: &Morph| {
            let traveller = morph.travellers.iter().find(|traveller| traveller.line.condition == Some(10));
            traveller.map(|traveller| (traveller.from, traveller.to)).unwrap()
        };
        let (start, end) = ends(&forward);
        assert!(start.y < end.y);
        assert_eq!(ends(&backward), (end, start));
    }
}
