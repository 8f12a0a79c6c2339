//! A rule's condition that failed, and how a person can make the rule fire all the same.

use std::cell::{Cell, RefCell};

use planlab_plan::{Conjunct, ConjunctId};

use crate::rule::Miss;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The condition that failed, naming the real columns.
    pub reason: String,
    /// What would make it hold.
    pub remedy: &'static str,
}

/// What a condition protects, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stake {
    /// The rewrite is legal, but is not thought to pay.
    Work,
    /// It could raise an error that the query does not, or lose one. Where both plans run, their rows agree.
    Errors,
    /// It could change the rows, or their order.
    Rows,
}

impl Stake {
    /// For an expression that can fail or varies. Only one that varies can change the rows.
    pub(crate) fn of_risk(varies: bool) -> Stake {
        if varies { Stake::Rows } else { Stake::Errors }
    }
}

/// A person's question to a rule. The driver has none.
#[derive(Default)]
pub(crate) struct Inquiry {
    pub condition: Option<ConjunctId>,
    pub forces: bool,
    /// The rule has looked at `condition` by itself.
    pub was_narrowed: Cell<bool>,
    pub overridden: RefCell<Vec<(Stake, Refusal)>>,
}

/// Checks the conditions that a rule could do without, and still build a plan.
#[derive(Clone, Copy, Default)]
pub struct Guard<'a>(pub(crate) Option<&'a Inquiry>);

impl Guard<'_> {
    /// Declines, unless a person is breaking the rule. Then the caller goes on as if the condition held.
    pub fn refuse(self, stake: Stake, reason: impl Into<String>, remedy: &'static str) -> Result<(), Miss> {
        let refusal = Refusal { reason: reason.into(), remedy };
        let Some(inquiry) = self.0.filter(|inquiry| inquiry.forces) else {
            return Err(Miss::Declined(refusal));
        };
        let mut overridden = inquiry.overridden.borrow_mut();
        if overridden.iter().all(|known| (known.0, &known.1) != (stake, &refusal)) {
            overridden.push((stake, refusal));
        }
        Ok(())
    }

    /// Tries one of several ways to fire. If it misses, the conditions that it overrode are forgotten.
    pub fn attempt<T>(self, way: impl FnOnce() -> Result<T, Miss>) -> Result<T, Miss> {
        let before = self.0.map_or(0, |inquiry| inquiry.overridden.borrow().len());
        let outcome = way();
        if let (Some(inquiry), Err(_)) = (self.0, &outcome) {
            inquiry.overridden.borrow_mut().truncate(before);
        }
        outcome
    }

    /// False where a person asks about one condition, and so not about the operator's other expressions.
    pub fn considers_all(self) -> bool {
        self.0.is_none_or(|inquiry| inquiry.condition.is_none())
    }

    /// False where a person asks about another condition of the same operator.
    pub fn considers(self, conjunct: &Conjunct) -> bool {
        let Some(inquiry) = self.0 else { return true };
        inquiry.was_narrowed.set(true);
        inquiry.condition.is_none_or(|condition| condition == conjunct.id)
    }
}
