//! Joins, and their kinds.

use super::Conjunct;
use crate::Comparison::{Equal, NotDistinct};
use crate::{Column, ColumnSet, Expr, HasProps, Risk};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Join<C> {
    pub kind: JoinKind,
    pub left: C,
    pub right: C,
    /// Two rows match if all are true. An inner join without any is a product.
    pub on: Vec<Conjunct>,
    /// The input that the executor holds in memory while the other streams by. It never changes the rows.
    pub build: Side,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    /// Each matching pair.
    Inner,
    /// Also each left row without a match, padded with NULLs.
    Left,
    /// Also each right row without a match, padded with NULLs.
    Right,
    /// Also the rows of either side without a match.
    Full,
    /// Each left row that has a match, once.
    Semi,
    /// Each left row that has no match.
    Anti,
    /// A left join that fails if a left row has two matches: a scalar subquery.
    Single,
    /// Each left row once, with a boolean column. Without `test` (EXISTS), the column says whether the row
    /// has a match. With it (IN), it is the three-valued OR of `test` over the matches: true if any is true,
    /// else NULL if any is NULL, else false.
    Mark { column: Column, test: Option<Expr> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DependentJoin<C> {
    /// Never a right or a full join, and `build` means nothing.
    pub join: Join<C>,
    /// Under CASE: where this is not true for a left row, the right side is not run and counts as empty.
    pub guard: Option<Expr>,
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}

impl JoinKind {
    /// Whether the right side's columns are in the output.
    pub fn outputs_right(&self) -> bool {
        !matches!(self, JoinKind::Semi | JoinKind::Anti | JoinKind::Mark { .. })
    }

    /// Whether rows of this side that have no match are in the output.
    pub fn keeps_unmatched(&self, side: Side) -> bool {
        match side {
            Side::Left => !matches!(self, JoinKind::Inner | JoinKind::Right | JoinKind::Semi),
            Side::Right => matches!(self, JoinKind::Right | JoinKind::Full),
        }
    }

    /// Whether this side's columns can be padded with NULLs.
    pub fn pads(&self, side: Side) -> bool {
        self.outputs_right() && self.keeps_unmatched(side.other())
    }

    /// The comparison of an IN subquery.
    pub fn test(&self) -> Option<&Expr> {
        match self {
            JoinKind::Mark { test, .. } => test.as_ref(),
            _ => None,
        }
    }
}

impl<C> Join<C> {
    pub fn new(kind: JoinKind, left: C, right: C, on: Vec<Conjunct>) -> Join<C> {
        Join { kind, left, right, on, build: Side::Right }
    }

    pub fn input(&self, side: Side) -> &C {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    pub fn input_mut(&mut self, side: Side) -> &mut C {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}

impl<C: HasProps> Join<C> {
    /// If `condition` can be a key of a hash join, its two sides, the left one first.
    ///
    /// A key is computed for every row, so an equality that can fail is one only if nothing comes before it.
    pub fn equated<'a>(&self, condition: &'a Expr) -> Option<(&'a Expr, &'a Expr)> {
        if condition.risk() == Risk::BadValue && self.on.first().is_some_and(|first| first.expr != *condition)
        {
            return None;
        }
        let (Equal | NotDistinct, a, b) = condition.as_comparison().filter(|_| !condition.is_volatile())?
        else {
            return None;
        };
        let (left, right) = (&self.left.props().column_set, &self.right.props().column_set);
        let only = |expr: &Expr, own: &ColumnSet, other: &ColumnSet| {
            expr.columns().intersects(own) && !expr.columns().intersects(other)
        };
        [(a, b), (b, a)].into_iter().find(|(a, b)| only(a, left, right) && only(b, right, left))
    }
}
