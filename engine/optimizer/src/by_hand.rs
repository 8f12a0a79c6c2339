//! Applying one rule where a person points: to ask why it does not fire, to break it, or to play the optimizer.

use planlab_plan::{ColumnSet, ConjunctId, Ids, NodeId, Origin, Plan, verify};

use crate::refusal::Inquiry;
use crate::rule::{Attempt, Context, Guard, Miss, Refusal, Stake, Surroundings};
pub use crate::rules::joins::by_hand::{JoinBuilder, JoinPiece};
use crate::{Estimator, Rule};

/// An operator, or one of its conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aim {
    pub node: NodeId,
    pub condition: Option<ConjunctId>,
}

/// A whole plan after one firing, with the ids to go on from it.
pub struct Rewritten {
    pub plan: Plan,
    pub ids: Ids,
    pub reason: String,
}

/// A firing in spite of conditions that failed. Its reason is worded as if they held.
pub struct Forced {
    pub rewritten: Rewritten,
    /// The most that any of them protects.
    pub stake: Stake,
    pub overridden: Vec<Refusal>,
}

pub enum Finding {
    Fires(Rewritten),
    Declines(Refusal),
}

/// One place in a plan, at which rules can be tried. Nothing that is tried changes it.
pub struct Hand<'a> {
    /// From the root down to the operator.
    path: Vec<&'a Plan>,
    needed: ColumnSet,
    condition: Option<ConjunctId>,
    ids: &'a Ids,
    /// Most rules do not match, and a copy of the ids for each would cost more than the try.
    scratch_ids: Ids,
    estimator: &'a mut Estimator,
}

impl<'a> Hand<'a> {
    /// None if the plan has no such operator.
    pub fn at(root: &'a Plan, aim: Aim, ids: &'a Ids, estimator: &'a mut Estimator) -> Option<Hand<'a>> {
        let path = root.path_to(aim.node)?;
        let needed = path.windows(2).fold(ColumnSet::new(), |needed, pair| {
            pair[0].op().needed_from_inputs(&needed).swap_remove(pair[0].position_of(pair[1]))
        });
        Some(Hand { path, needed, condition: aim.condition, ids, scratch_ids: ids.clone(), estimator })
    }

    /// None if the rule does not match, or has nothing to say of the chosen condition by itself.
    pub fn try_rule(&mut self, rule: &'static Rule) -> Option<Finding> {
        let inquiry = Inquiry { condition: self.condition, ..Inquiry::default() };
        let mut ids = std::mem::take(&mut self.scratch_ids);
        let outcome = self.attempt(rule, &inquiry, &mut ids);
        self.scratch_ids = ids;
        match outcome {
            _ if self.condition.is_some() && !inquiry.was_narrowed.get() => None,
            Ok(_) => self.rewrite(rule, &inquiry).map(Finding::Fires),
            Err(Miss::Declined(refusal)) => Some(Finding::Declines(refusal)),
            Err(Miss::NoMatch) => None,
        }
    }

    /// None unless the rule declines, and ignoring its conditions gives another plan that can be run.
    pub fn force(&mut self, rule: &'static Rule) -> Option<Forced> {
        let Finding::Declines(_) = self.try_rule(rule)? else { return None };
        let inquiry = Inquiry { condition: self.condition, forces: true, ..Inquiry::default() };
        let rewritten = self.rewrite(rule, &inquiry)?;
        let overridden = inquiry.overridden.into_inner();
        let stake = overridden.iter().map(|(stake, _)| *stake).max()?;
        let overridden = overridden.into_iter().map(|(_, refusal)| refusal).collect();
        let is_usable = rewritten.plan != *self.path[0] && verify(&rewritten.plan).is_ok();
        is_usable.then_some(Forced { rewritten, stake, overridden })
    }

    fn rewrite(&mut self, rule: &'static Rule, inquiry: &Inquiry) -> Option<Rewritten> {
        let mut ids = self.ids.clone();
        let firing = self.attempt(rule, inquiry, &mut ids).ok()?;
        Some(Rewritten { plan: Plan::replacing(&self.path, firing.replacement), ids, reason: firing.reason })
    }

    fn attempt(&mut self, rule: &'static Rule, inquiry: &Inquiry, ids: &mut Ids) -> Attempt {
        let mut upwards = self.path.iter().rev().copied();
        let (node, parent) = (upwards.next().unwrap_or(self.path[0]), upwards.next());
        let mut around = Surroundings::new(parent, self.path[0]);
        around.guard = Guard(Some(inquiry));
        ids.set_origin(Origin::Rule(rule.name));
        (rule.apply)(
            node,
            &mut Context { ids, needed: &self.needed, around: &around, estimator: self.estimator },
        )
    }
}
