//! What each rule has to say at one place of a plan.

use planlab_optimizer::by_hand::Finding;
use planlab_optimizer::{all_rules, rule};
use planlab_plan::{NodeId, Op, Plan, Result};
use planlab_protocol::{Aim, Obstacle, RuleAnswer, Situation, Stake};

use super::Board;
use crate::Traced;

pub(super) fn stake_of(stake: rule::Stake) -> Stake {
    match stake {
        rule::Stake::Work => Stake::Work,
        rule::Stake::Errors => Stake::Errors,
        rule::Stake::Rows => Stake::Rows,
    }
}

impl Traced {
    /// A rule that would change an operator often begins at the one above it, so that one is asked too.
    pub(crate) fn why_not(&self, situation: &Situation, aim: Aim) -> Result<Vec<RuleAnswer>> {
        let board = self.board(&self.logical(situation))?;
        let path = board.plan.path_to(NodeId(aim.node)).unwrap_or_default();
        let Some(node) = path.last() else { return Ok(Vec::new()) };
        let mut answers = self.answers_at(&board, aim);
        let whole = Aim { condition: None, ..aim };
        match aim.condition {
            // What is said of a lone condition's operator is said of that condition.
            Some(_) if node.op().conjuncts().len() == 1 => answers = self.answers_at(&board, whole),
            Some(_) => {}
            None => {
                self.add_answers_by_condition(&board, node, &mut answers);
                let parent = path.iter().nth_back(1).filter(|parent| !matches!(parent.op(), Op::Output(_)));
                if let Some(parent) = parent {
                    answers.extend(self.answers_at(&board, Aim { node: parent.id().0, condition: None }));
                }
            }
        }
        Ok(answers)
    }

    /// A rule names only its first refusal, and none if it can fire for another condition.
    fn add_answers_by_condition(&self, board: &Board, node: &Plan, answers: &mut Vec<RuleAnswer>) {
        const MOST_CONDITIONS: usize = 12;
        for conjunct in node.op().conjuncts().iter().take(MOST_CONDITIONS) {
            let own = self.answers_at(board, Aim { node: node.id().0, condition: Some(conjunct.id.0) });
            for answer in own.into_iter().filter(|answer| answer.obstacle.is_some()) {
                match answers
                    .iter_mut()
                    .find(|known| known.rule == answer.rule && known.reason == answer.reason)
                {
                    Some(known) => *known = answer,
                    None => answers.push(answer),
                }
            }
        }
    }

    pub(super) fn answers_at(&self, board: &Board, aim: Aim) -> Vec<RuleAnswer> {
        let mut estimator = self.estimator();
        let Some(mut hand) = board.hand(aim, &mut estimator) else { return Vec::new() };
        let answer = |&rule: &&'static rule::Rule| {
            let (reason, obstacle) = match hand.try_rule(rule)? {
                Finding::Fires(rewritten) => (rewritten.reason, None),
                Finding::Declines(refusal) => {
                    let stake = hand.force(rule).map(|forced| stake_of(forced.stake));
                    (refusal.reason, Some(Obstacle { remedy: refusal.remedy.to_owned(), stake }))
                }
            };
            let is_on = self.trace.rules.contains(&rule);
            Some(RuleAnswer { rule: rule.name.to_owned(), aim, reason, obstacle, is_on })
        };
        all_rules().iter().filter_map(answer).collect()
    }
}
