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
    /// It could raise an error that the query does not.
    Errors,
    /// It could change the rows.
    Rows,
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
        match self.0.filter(|inquiry| inquiry.forces) {
            Some(inquiry) => {
                inquiry.overridden.borrow_mut().push((stake, refusal));
                Ok(())
            }
            None => Err(Miss::Declined(refusal)),
        }
    }

    /// False where a person asks about another condition of the same operator.
    pub fn considers(self, conjunct: &Conjunct) -> bool {
        let Some(inquiry) = self.0 else { return true };
        inquiry.was_narrowed.set(true);
        inquiry.condition.is_none_or(|condition| condition == conjunct.id)
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Refusal {
        Refusal { reason, remedy: "" }
    }
}
