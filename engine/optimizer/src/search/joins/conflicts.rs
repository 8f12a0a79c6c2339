//! Which joins may pass each other: the conflict detector CD-C of Moerkotte, Fender and Eich (SIGMOD 2013).

use planlab_plan::{JoinKind, Op, Plan};

use super::LeafSet;

/// A join may not take in a leaf of `when` unless it has all of `then`.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub when: LeafSet,
    pub then: LeafSet,
    /// The operator of the incoming tree that must then come first.
    pub(super) with: usize,
}

/// Kinds of operator that obey the same laws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Algebra {
    Inner,
    /// It answers a question about each row of one side: a semi, anti, mark or single join, or a filter.
    Probe,
    /// A left or right join.
    Outer,
    Full,
}

/// An operator of the incoming tree.
#[derive(Clone)]
pub(super) struct Written {
    pub plan: Plan,
    pub algebra: Algebra,
    pub left: LeafSet,
    pub right: LeafSet,
    /// A set that holds these has the operator applied.
    pub needs: LeafSet,
}

impl Written {
    pub fn set(&self) -> LeafSet {
        self.left | self.right
    }

    pub fn is_inner(&self) -> bool {
        self.algebra == Algebra::Inner
    }

    fn is_right_join(&self) -> bool {
        matches!(self.plan.op(), Op::Join(join) if join.kind == JoinKind::Right)
    }

    /// With a right join seen as the left join that mirrors it.
    pub fn sides(&self) -> [LeafSet; 2] {
        if self.is_right_join() { [self.right, self.left] } else { [self.left, self.right] }
    }

    /// The sides that it pads or hides. No inner join moves into one, or out of it.
    pub fn closed_sides(&self) -> [LeafSet; 2] {
        match self.algebra {
            Algebra::Inner => [LeafSet::EMPTY; 2],
            Algebra::Probe | Algebra::Outer => [LeafSet::EMPTY, self.sides()[1]],
            Algebra::Full => self.sides(),
        }
    }

    /// The rules that keep it from passing those of `earlier` that it may not pass.
    pub fn conflicts(&self, earlier: &[Written]) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for (with, lower) in earlier.iter().enumerate().filter(|(_, lower)| lower.set().is_subset(self.set()))
        {
            let sides = lower.sides().into_iter().enumerate();
            let barred = sides.filter(|(side, _)| !self.may_sink(lower, *side));
            let when = barred.fold(LeafSet::EMPTY, |when, (_, leaves)| when | leaves);
            if !when.is_empty() {
                conflicts.push(Conflict { when, then: lower.needs, with });
            }
        }
        conflicts
    }

    /// Whether it may be applied to one of the [`Self::sides`] of `lower`, before `lower` is. These are the
    /// paper's tables for assoc, l-asscom and r-asscom, with their footnotes on NULLs.
    fn may_sink(&self, lower: &Written, side: usize) -> bool {
        use Algebra::*;
        let rejects = |operator: &Written| {
            let input = lower.plan.op().inputs().get(side ^ usize::from(lower.is_right_join())).copied();
            input.is_some_and(|input| {
                let nulls = &input.props().column_set;
                operator.plan.op().conjuncts().iter().any(|conjunct| conjunct.expr.rejects_nulls(nulls))
            })
        };
        let is_below_left = lower.set().is_subset(self.sides()[0]);
        match (self.algebra, lower.algebra, side) {
            (Full, Full, _) => rejects(self) && rejects(lower),
            (Full, Outer, 0) => rejects(lower),
            (Full, ..) => false,
            (Outer, Outer, 0) if !is_below_left => rejects(lower),
            _ if !is_below_left => false,
            (_, Inner, _) | (_, Probe | Outer, 0) => true,
            (Outer, Outer | Full, _) => rejects(self),
            _ => false,
        }
    }
}

/// `leaves`, and all that the rules then ask for.
pub(super) fn with_consequences(mut leaves: LeafSet, conflicts: &[Conflict]) -> LeafSet {
    while let Some(conflict) = conflicts.iter().find(|conflict| conflict.forbids(leaves)) {
        leaves |= conflict.then;
    }
    leaves
}

impl Conflict {
    pub(super) fn forbids(&self, set: LeafSet) -> bool {
        self.when.intersects(set) && !self.then.is_subset(set)
    }
}
