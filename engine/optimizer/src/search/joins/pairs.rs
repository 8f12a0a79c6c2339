//! Whether two sets of leaves may be joined, and the join that does it.

use planlab_plan::{Conjunct, Filter, Ids, Join, JoinKind, Op, Plan, Span};

use super::equalities::Link;
use super::{Conflict, Edge, JoinBlock, LeafSet, Role};

/// One legal join of two disjoint sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    pub left: LeafSet,
    pub right: LeafSet,
    /// Whether [`Self::flipped`] is on offer too.
    pub commutes: bool,
    /// Whether the incoming tree has it.
    pub is_written: bool,
    /// Whether `right` is the leaf of a filter, which has `left` for its only input.
    pub is_filter: bool,
    /// The equalities that can be keys.
    pub keys: u16,
    /// The other conditions.
    pub conditions: u16,
    /// The position of its edge, unless it is an inner join that takes whatever conditions it can.
    pub(super) whole: Option<u32>,
}

/// Why two sets may not be joined.
pub(super) enum Obstacle<'a> {
    /// The edge is due, but this rule of it is not met.
    Conflict(&'a Edge, &'a Conflict),
    /// The edge is due, but its sides are not the two sets.
    Split(&'a Edge),
    /// Both edges are due, and the first shares its join with no other.
    Crowded(&'a Edge, &'a Edge),
    /// This set is inside a side that the edge pads or hides, and the other is not.
    Inside(&'a Edge, LeafSet),
}

impl Pair {
    pub fn set(self) -> LeafSet {
        self.left | self.right
    }

    pub fn flipped(self) -> Pair {
        Pair { left: self.right, right: self.left, ..self }
    }

    pub(super) fn is_product(self) -> bool {
        self.whole.is_none() && self.keys == 0 && self.conditions == 0
    }
}

impl JoinBlock {
    /// The edges that a join of `a` and `b` must apply.
    fn due(&self, a: LeafSet, b: LeafSet) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges.iter().enumerate().filter(move |(_, edge)| edge.needs().spans(a, b))
    }

    /// The join of two sets that can each be made, even if it is a needless product.
    pub(super) fn legal(&self, a: LeafSet, b: LeafSet) -> Result<Pair, Obstacle<'_>> {
        let (mut keys, mut conditions) = (0, 0);
        for (index, edge) in self.due(a, b) {
            match edge.role {
                Role::Whole { keys } => return self.legal_whole(index, keys, a, b),
                Role::Equality => {}
                Role::Condition(Some(operands)) if are_apart(operands, a, b) => keys += 1,
                Role::Condition(_) | Role::Late => conditions += 1,
            }
        }
        for edge in self.edges.iter().filter(|edge| edge.is_whole()) {
            for side in self.written[edge.source].closed_sides() {
                let is_inside = |set: LeafSet| set.intersects(side) && !edge.needs().is_subset(set);
                if is_inside(a) != is_inside(b) {
                    return Err(Obstacle::Inside(edge, if is_inside(a) { a } else { b }));
                }
            }
        }
        keys += self.classes.iter().map(|class| class.link_count(a, b)).sum::<usize>();
        let (keys, conditions) = (capped(keys), capped(conditions));
        Ok(Pair { left: a, right: b, commutes: true, keys, conditions, ..Pair::default() })
    }

    fn legal_whole(&self, index: usize, keys: u16, a: LeafSet, b: LeafSet) -> Result<Pair, Obstacle<'_>> {
        let edge = &self.edges[index];
        if let Some(conflict) = edge.conflicts.iter().find(|conflict| conflict.forbids(a | b)) {
            return Err(Obstacle::Conflict(edge, conflict));
        }
        if !are_apart([edge.left, edge.right], a, b) {
            return Err(Obstacle::Split(edge));
        }
        if let Some((_, other)) = self.due(a, b).find(|(other, _)| *other != index) {
            return Err(Obstacle::Crowded(edge, other));
        }
        let (left, right) = if edge.left.is_subset(a) { (a, b) } else { (b, a) };
        Ok(Pair {
            left,
            right,
            commutes: matches!(edge.kind, JoinKind::Inner | JoinKind::Full),
            is_written: false,
            is_filter: matches!(self.written[edge.source].plan.op(), Op::Filter(_)),
            keys,
            conditions: capped(edge.conditions.len()).saturating_sub(keys),
            whole: Some(index as u32),
        })
    }

    /// The join of two sets, unless it is illegal or a needless product.
    pub(super) fn linked(&self, a: LeafSet, b: LeafSet) -> Option<Pair> {
        let holds_one =
            |set: LeafSet, islands: &[LeafSet]| islands.iter().any(|island| island.is_subset(set));
        let is_needed = || self.islands.iter().any(|islands| holds_one(a, islands) && holds_one(b, islands));
        self.legal(a, b).ok().filter(|pair| !pair.is_product() || is_needed())
    }

    fn whole_edge(&self, pair: &Pair) -> Option<&Edge> {
        Some(&self.edges[pair.whole? as usize])
    }

    pub fn kind(&self, pair: &Pair) -> &JoinKind {
        match self.whole_edge(pair) {
            Some(edge) if edge.kind == JoinKind::Right && edge.left.is_subset(pair.right) => &JoinKind::Left,
            Some(edge) => &edge.kind,
            None => &JoinKind::Inner,
        }
    }

    /// The pair's conditions, in the order in which they run. Its keys are among them.
    fn links(&self, pair: &Pair) -> Vec<Link<'_>> {
        let mut links: Vec<Link> =
            self.classes.iter().flat_map(|class| class.links(pair.left, pair.right)).collect();
        for is_late in [false, true] {
            for (_, edge) in self.due(pair.left, pair.right) {
                if edge.role != Role::Equality && (edge.role == Role::Late) == is_late {
                    links.extend(edge.conditions.iter().map(Link::Stated));
                }
            }
        }
        links
    }

    /// The pair's operator, over plans for its two sets. A filter has no `right`.
    pub fn join(&self, pair: &Pair, left: Plan, right: Option<Plan>, ids: &mut Ids) -> Plan {
        let conjunct = |link| match link {
            Link::Stated(conjunct) => Conjunct::clone(conjunct),
            Link::Implied(equality) => ids.conjunct(equality),
        };
        let conjuncts: Vec<Conjunct> = self.links(pair).into_iter().map(conjunct).collect();
        let span = conjuncts.iter().filter_map(|conjunct| conjunct.span).reduce(Span::to);
        let op: Op<Plan> = match right {
            Some(right) => Join::new(self.kind(pair).clone(), left, right, conjuncts).into(),
            None => Filter { input: left, conjuncts }.into(),
        };
        // Keeping an operator's identity lets the page show it moving. Each is taken at most once in a tree.
        let same = match self.whole_edge(pair) {
            Some(edge) => Some(&self.written[edge.source]),
            None => self.written.iter().find(|written| written.is_inner() && written.set() == pair.set()),
        };
        match same {
            Some(written) => written.plan.with_op(op),
            None => ids.node(op, span),
        }
    }
}

/// Whether one of `sides` lies within `a`, and the other within `b`.
fn are_apart([x, y]: [LeafSet; 2], a: LeafSet, b: LeafSet) -> bool {
    (x.is_subset(a) && y.is_subset(b)) || (x.is_subset(b) && y.is_subset(a))
}

fn capped(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}
