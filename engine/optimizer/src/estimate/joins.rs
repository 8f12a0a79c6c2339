//! The rows of each kind of join.

use planlab_plan::{Expr, Join, JoinKind, Plan, Side};

use super::block::{Block, SemiJoin};
use super::class::{Member, repeated_cuts};
use super::domain::NOTHING;
use super::range::{Brief, bare};
use super::{Estimator, conditions_of, product};
use crate::formula::{Sheet, Term};

/// People seldom ask for the rows without a match when there are none.
const FEWEST_UNMATCHED: f64 = 0.05;

/// What one row of a join's side finds on the other.
pub(super) struct Matches {
    /// How many rows, on average.
    pub count: Term,
    /// The chance that it finds any.
    pub chance: Term,
    /// The sides of the most selective equality, its own first.
    key: Option<[Member; 2]>,
}

impl Estimator {
    /// A join that is not inner multiplies the rows of the side that it keeps, and carries on that side's block. So it
    /// can change places with the inner joins there and leave the estimate as it is.
    pub(super) fn join_rows(&mut self, join: &Join<Plan>, sheet: &mut Sheet) -> (Term, Block) {
        if join.kind == JoinKind::Inner {
            let (share, block) = self.combine(&[&join.left, &join.right], &conditions_of(&join.on), sheet);
            let pairs =
                self.input("left rows", &join.left, sheet) * self.input("right rows", &join.right, sheet);
            return (if join.on.is_empty() { pairs } else { pairs * share }, block);
        }
        let side = if join.kind == JoinKind::Right { Side::Right } else { Side::Left };
        let kept =
            self.input(if side == Side::Left { "left rows" } else { "right rows" }, join.input(side), sheet);
        let mut block = Block { is_join: true, ..Block::clone(&self.block(join.input(side))) };
        if matches!(join.kind, JoinKind::Single | JoinKind::Mark { .. }) {
            return (kept, block);
        }
        let Matches { count, chance, key } = self.matches(join, side, sheet);
        let mut factor = match join.kind {
            JoinKind::Semi => chance,
            JoinKind::Anti if !self.is_textbook() && 1.0 - chance.value < FEWEST_UNMATCHED => {
                (1.0 - chance).max(FEWEST_UNMATCHED)
            }
            JoinKind::Anti => 1.0 - chance,
            _ => count + (1.0 - chance),
        };
        if let Some([key, other]) = key.filter(|_| !join.kind.outputs_right()) {
            let is_new = |cut: &&(u64, f64)| {
                join.kind == JoinKind::Semi && key.domain.cuts.iter().all(|own| own.0 != cut.0)
            };
            let cuts = other.domain.cuts.iter().filter(is_new).copied().collect();
            block.semi_joins.push(SemiJoin { key, share: factor.value, cuts }.into());
            factor = self.settle(&mut block, sheet).into_iter().fold(factor, |all, one| all * one);
        }
        if join.kind != JoinKind::Full {
            return (kept * factor, block);
        }
        let matched = self.matches(join, Side::Right, &mut Sheet::silent()).chance.value;
        let unmatched = self.input("right rows", &join.right, sheet)
            * (1.0 - sheet.term("chance of a match for a right row", matched));
        (kept * factor + unmatched, Block::default())
    }

    pub(super) fn matches(&mut self, join: &Join<Plan>, side: Side, sheet: &mut Sheet) -> Matches {
        let (own, other) = (join.input(side), join.input(side.other()));
        let mut conditions = conditions_of(&join.on);
        conditions.extend(join.kind.test().into_iter().flat_map(Expr::and_terms));
        let (mut block, mut shares, mut others) = (Block::default(), Vec::new(), Vec::new());
        let (inputs, mut keys) = ([self.block(own), self.block(other)], Vec::new());
        let mut best: Option<(Term, [Member; 2])> = None;
        for condition in conditions {
            let Some(sides) = self.key_sides(join, side, condition) else {
                others.push(condition);
                continue;
            };
            // After `a = b` on one side, `a = c` and `b = c` are one key.
            let is_twin =
                |earlier: &[Member; 2]| (0..2).all(|i| inputs[i].are_equal(&earlier[i].expr, &sides[i].expr));
            if keys.iter().any(is_twin) {
                continue;
            }
            keys.push(sides.clone());
            shares.push(self.equate(&mut block, condition, sides.clone(), sheet));
            let found = self.found(&block, &sides, sheet);
            if best.as_ref().is_none_or(|(least, _)| found.value < least.value) {
                best = Some((found, sides));
            }
        }
        block.sort();
        shares.extend(self.settle(&mut block, sheet));
        let name = if side == Side::Left { "right rows" } else { "left rows" };
        let candidates = shares.into_iter().fold(self.input(name, other, sheet), |rows, share| rows * share);
        let candidates = sheet.line("matches per row", candidates);
        let (found, key) = best.map_or((1.0.into(), None), |(found, sides)| (found, Some(sides)));
        let found = sheet.line("chance of a match", found.min(candidates.clone()));
        if others.is_empty() {
            return Matches { count: candidates, chance: found, key };
        }
        let scope = self.scope(&[own, other], &others);
        let (of_own, of_both): (Vec<&Expr>, Vec<&Expr>) =
            others.iter().partition(|c| !c.columns().intersects(&other.props().column_set));
        let (mut count, mut chance) = (vec![candidates.clone()], vec![found.clone()]);
        if !of_both.is_empty() {
            let share = self.share(&of_both, &scope, sheet);
            let tries = candidates / found.max(NOTHING);
            let all_fail = (1.0 - share.value).max(0.0).powf(tries.value.max(1.0));
            chance.push(1.0 - Term::call("power", all_fail, [1.0 - share.clone(), tries]));
            count.push(share);
        }
        if !of_own.is_empty() {
            let share = self.share(&of_own, &scope, sheet);
            chance.push(share.clone());
            count.push(share);
        }
        let count = sheet.line("full matches per row", product(count));
        Matches { count, chance: sheet.line("chance of a full match", product(chance)), key }
    }

    /// The sides of an equality between the inputs, that of `side` first.
    fn key_sides(&mut self, join: &Join<Plan>, side: Side, condition: &Expr) -> Option<[Member; 2]> {
        let (left, right) = join.equated(condition)?;
        let (own, other) =
            if side == Side::Left { (bare(left), bare(right)) } else { (bare(right), bare(left)) };
        let scope = self.scope(&[join.input(side)], &[own]);
        let own = Member::new(own, self.expression(own, &scope)?);
        let scope = self.final_scope(join.input(side.other()), &[other]);
        Some([own, Member::new(other, self.expression(other, &scope)?)])
    }

    /// The chance that a row's value is among those of the other side.
    fn found(&self, block: &Block, [own, other]: &[Member; 2], sheet: &mut Sheet) -> Term {
        let class = block
            .classes
            .iter()
            .find_map(|class| Some((class, class.position(&own.expr)?, class.position(&other.expr)?)));
        let Some((class, a, b)) = class else { return 1.0.into() };
        let ((mine, in_range), (theirs, _)) = (&class.inside[a], &class.inside[b]);
        let offered =
            sheet.term(format_args!("values left of {}", Brief(&[&other.expr], "")), theirs.distinct);
        let mut found = offered / sheet.term("values to choose from", mine.values.max(theirs.values));
        if !self.is_textbook() {
            let present = if class.is_null_safe { 1.0 } else { 1.0 - own.domain.nulls };
            let repeated = repeated_cuts(mine.cuts.iter().chain(&theirs.cuts));
            if repeated < 1.0 {
                found =
                    (found / sheet.term("values left by a filter that both have passed", repeated)).min(1.0);
            }
            if in_range * present < 1.0 {
                found = found * sheet.term("rows that are not NULL and in its range", in_range * present);
            }
        }
        sheet.line(format_args!("found({})", Brief(&[&own.expr], "")), found)
    }
}
