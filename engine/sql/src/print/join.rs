//! Joins that SQL writes in FROM.

use planlab_plan::{ColumnSet, Expr, Join, JoinKind, Plan, Side};

use super::Printer;
use super::block::{Block, From};
use super::expr::Term;

impl Printer<'_> {
    pub(super) fn join(
        &mut self,
        join: &Join<Plan>,
        guard: Option<&Expr>,
        needed: &ColumnSet,
        below: &[ColumnSet],
    ) -> Block {
        let left = self.block(&join.left, &below[0]);
        let words = match &join.kind {
            JoinKind::Inner => "JOIN",
            // Only CASE around a subquery keeps it from running.
            JoinKind::Left if guard.is_none() || !join.right.props().has_at_most_one_row() => "LEFT JOIN",
            JoinKind::Right => "RIGHT JOIN",
            JoinKind::Full => "FULL JOIN",
            JoinKind::Single
                if guard.is_none() && !join.on.is_empty() && join.matches_at_most_one(Side::Right) =>
            {
                "LEFT JOIN"
            }
            _ => return self.subquery_join(left, join, guard, needed, &below[1]),
        };
        let left = self.as_table(left);
        let right = self.block(&join.right, &below[1]);
        let right = match join.right.props().outer.intersects(&join.left.props().column_set) {
            true => self.lateral(right),
            false => self.as_table(right),
        };
        let on = guard.map(|guard| self.term(guard)).into_iter().chain(self.terms(&join.on)).collect();
        joined(left, words, right, on)
    }

    /// A block that is nothing but FROM.
    pub(super) fn as_table(&mut self, block: Block) -> Block {
        let is_bare =
            block.is_open() && block.from.is_some() && block.filter.is_empty() && block.grouping.is_none();
        if is_bare && block.needed.iter().all(|column| self.name_in_from(column).is_some()) {
            block
        } else {
            self.derive(block)
        }
    }

    pub(super) fn lateral(&mut self, block: Block) -> Block {
        let items = self.natural_items(&block);
        self.derive_with(block, items, "LATERAL ")
    }
}

/// Both blocks are nothing but FROM.
pub(super) fn joined(left: Block, words: &'static str, right: Block, on: Vec<Term>) -> Block {
    let from = left.from.zip(right.from).map(|(left, right)| match words {
        "JOIN" if on.is_empty() => From::Product(left.into(), right.into()),
        _ => From::Join { left: left.into(), words, right: right.into(), on },
    });
    let star = left.star.zip(right.star).map(|(left, right)| [left, right].concat());
    Block { with: [left.with, right.with].concat(), from, star, ..Block::default() }
}
