//! What all rules that move conditions share: choosing which may go, and keeping the filter's identity.

use planlab_plan::{Conjunct, Expr, Filter, Plan, Risk, Type};

use crate::rule::{Context, Guard, Miss, Stake};
use crate::rules::lineage::equal_means_same;
use crate::rules::wording::brief;
use crate::rules::{remedies, with_conjuncts};

pub(super) struct Move {
    /// As they were written where they stood.
    pub chosen: Vec<Conjunct>,
    /// The same ones, as they are written where they go.
    pub moved: Vec<Conjunct>,
    pub stayed: Vec<Conjunct>,
}

/// Splits conditions by `destination`, which gives a condition's new form or says why it stays.
///
/// A volatile condition never moves, and one that can fail never overtakes another, which may be there to
/// shield it: `x <> 0 AND 10 / x > 1`.
pub(super) fn choose(
    conjuncts: &[Conjunct],
    guard: Guard,
    destination: impl Fn(&Expr) -> Result<Expr, Miss>,
) -> Result<Move, Miss> {
    let mut result = Move { chosen: Vec::new(), moved: Vec::new(), stayed: Vec::new() };
    let mut miss = Miss::NoMatch;
    for conjunct in conjuncts {
        let outcome = match guard.considers(conjunct) {
            true => guard.attempt(|| {
                let moved = destination(&conjunct.expr)?;
                check_leaving(&conjunct.expr, result.stayed.last(), guard).map(|()| moved)
            }),
            false => Err(Miss::NoMatch),
        };
        match outcome {
            Ok(moved) => {
                result.moved.push(conjunct.with_expr(moved));
                result.chosen.push(conjunct.clone());
            }
            Err(why) => {
                result.stayed.push(conjunct.clone());
                miss = miss.or(why);
            }
        }
    }
    if result.moved.is_empty() { Err(miss) } else { Ok(result) }
}

/// `shield` is the last condition before this one that stays.
fn check_leaving(condition: &Expr, shield: Option<&Conjunct>, guard: Guard) -> Result<(), Miss> {
    if condition.is_volatile() {
        let why = format!(
            "{} gives another answer each time, so it must run where it is written.",
            brief(condition)
        );
        guard.refuse(Stake::Rows, why, remedies::VOLATILE)?;
    }
    if let Some(shield) = shield.filter(|_| condition.risk() == Risk::BadValue) {
        let why =
            format!("{} can fail, so it must not run before {}.", brief(condition), brief(&shield.expr));
        guard.refuse(
            Stake::Errors,
            why,
            "Write it first, if it does not need the other condition to shield it.",
        )?;
    }
    Ok(())
}

/// For a condition that will see every row, where it saw one row of each set of equal ones.
pub(super) fn same_for_equal_rows(condition: &Expr, guard: Guard) -> Result<(), Miss> {
    let loosely_equal = |arg: &Expr| arg.as_column().is_some() && !equal_means_same(arg.ty());
    match condition.parts().find(|part| part.ty() != Type::Boolean && part.args().iter().any(loosely_equal)) {
        Some(part) => {
            let why = format!("{} can differ between values that count as equal.", brief(part));
            guard.refuse(Stake::Rows, why, remedies::LOOSELY_EQUAL)
        }
        None => Ok(()),
    }
}

impl Move {
    /// Puts the moved conditions of the filter `node` on input `index` of the operator `below` it.
    /// If all of them move, the filter itself is seen to move.
    pub fn sink(self, node: &Plan, below: &Plan, index: usize, context: &mut Context) -> Plan {
        let input = below.op().inputs()[index].clone();
        if self.stayed.is_empty() {
            return below.with_input(index, node.with_op(Filter { input, conjuncts: self.moved }));
        }
        let below = below.with_input(index, context.filter(input, self.moved));
        node.with_op(Filter { input: below, conjuncts: self.stayed })
    }

    /// Adds the moved conditions of the filter `node` to those of the operator `below` it.
    pub fn absorb(self, node: &Plan, below: &Plan) -> Plan {
        let below = with_conjuncts(below, [below.op().conjuncts(), &self.moved].concat());
        with_conjuncts(&node.with_input(0, below), self.stayed)
    }
}
