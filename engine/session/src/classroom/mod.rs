//! What a student can do with a traced query besides stepping through it.
//!
//! No plan that is made here is kept: each request names its moves or its breach, and they are made again.

mod duel;
mod hunt;
mod measure;
mod node_rows;
mod play;
mod small_tables;
mod why_not;

use planlab_optimizer::by_hand::{self, Hand};
use planlab_optimizer::{Estimator, Rule, all_rules};
use planlab_plan::{ConjunctId, Error, Ids, NodeId, Plan, Result};
use planlab_protocol::{Aim, Situation};

use crate::Traced;

/// A plan, with the ids that a rewrite of it goes on from.
#[derive(Clone)]
struct Board {
    plan: Plan,
    ids: Ids,
    /// Why the move that made it was legal.
    reason: String,
    /// The operator of the plan before at which that move was made.
    matched: Option<u32>,
}

impl Traced {
    fn board(&self, situation: &Situation) -> Result<Board> {
        match situation {
            Situation::Step(step) => {
                Ok(Board::new(self.plan(self.existing(*step as usize)?).clone(), self.trace.ids.clone()))
            }
            Situation::Played(moves) => self.play(moves),
        }
    }

    /// Rules see no physical plan, so the last rewrite stands in for the search's step.
    fn logical(&self, situation: &Situation) -> Situation {
        match situation {
            Situation::Step(step) => Situation::Step((*step).min(self.last_rewrite() as u32)),
            played => played.clone(),
        }
    }
}

impl Board {
    fn new(plan: Plan, ids: Ids) -> Board {
        Board { plan, ids, reason: String::new(), matched: None }
    }

    fn hand<'a>(&'a self, aim: Aim, estimator: &'a mut Estimator) -> Option<Hand<'a>> {
        let aim = by_hand::Aim { node: NodeId(aim.node), condition: aim.condition.map(ConjunctId) };
        Hand::at(&self.plan, aim, &self.ids, estimator)
    }

    fn operators(&self) -> impl Iterator<Item = Aim> {
        self.plan.nodes().map(|node| Aim { node: node.id().0, condition: None })
    }
}

pub(crate) fn rule_named(name: &str) -> Result<&'static Rule> {
    let unknown = || {
        Error::binding(format!("there is no rule {name}"))
            .did_you_mean(name, all_rules().iter().map(|rule| rule.name))
    };
    all_rules().iter().copied().find(|rule| rule.name == name).ok_or_else(unknown)
}
