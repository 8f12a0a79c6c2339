//! Any member of the memo beside the winner: as a tree, and run.

use planlab_optimizer::formula::figure;
use planlab_optimizer::search::{Alternative, MemberId, Outcome};
use planlab_plan::{Error, NodeId, Result};
use planlab_protocol::{Formula, PlanComparison, PricedPlan, Verdict};

use super::SearchView;
use super::wording::pruning;
use crate::display::{Script, working};
use crate::run::{Allowance, Ran};
use crate::task::Monitor;

impl SearchView<'_> {
    /// Within the whole query, if its group has no other winner to compare it with.
    pub fn compare(&self, member: u32, is_whole: bool, script: &Script) -> Result<PlanComparison> {
        let (alternative, member) = (self.alternative(member)?, MemberId(member));
        let rival = self.rival(member).filter(|rival| *rival != member);
        let winner = rival.filter(|_| !is_whole).map(|rival| self.alternative(rival.0)).transpose()?;
        let is_whole = winner.is_none();
        let winner = winner.as_ref().unwrap_or(self.searched.best());
        let side = |alternative: &Alternative| {
            let top = if is_whole { &alternative.plan } else { &alternative.subplan };
            let whole = self.traced.priced(&alternative.plan, script);
            let priced = part_of(&whole, top.id().0).unwrap_or(whole);
            let lines = self.traced.price(&alternative.plan).nodes.into_iter().zip(alternative.plan.nodes());
            let lines =
                lines.filter(|(_, node)| priced.nodes.iter().any(|own| NodeId(own.node) == node.id()));
            let lines: Vec<Vec<Formula>> = lines.map(|(cost, _)| working(cost.working)).collect();
            (priced, lines)
        };
        let (plans, working) = [winner, &alternative].into_iter().map(side).unzip();
        Ok(PlanComparison {
            operator: self.searched.describe(member).operator,
            fate: format!("{} {}", self.phrase(member), self.fate(member)),
            is_whole,
            has_rival: rival.is_some(),
            plans,
            working,
            node: alternative.subplan.id().0,
            query_costs: [self.searched.best().cost, alternative.cost].map(|cost| cost.min(f64::MAX)),
        })
    }

    /// Runs the query through a member under the step budget, and then the winner. Gives the winner's run first.
    pub async fn run(&self, member: u32, monitor: &Monitor) -> Result<([Ran; 2], Verdict)> {
        let (plan, winner, runner) =
            (self.alternative(member)?.plan, self.searched.plan(), &self.traced.runner);
        let ran = runner.run(&plan, Allowance::Step, "Running the alternative", monitor).await?;
        let expected = runner.run(winner, Allowance::Query, "Running the winner", monitor).await?;
        let verdict = self.traced.verdict(winner, &expected, &ran, monitor).await;
        Ok(([expected, ran], verdict))
    }

    fn alternative(&self, member: u32) -> Result<Alternative> {
        let best = self.searched.best();
        let node = best.members.iter().find(|(_, own)| own.0 == member).map(|(node, _)| *node);
        if let Some(subplan) = best.plan.nodes().find(|own| Some(own.id()) == node) {
            return Ok(Alternative { subplan: subplan.clone(), ..best.clone() });
        }
        let member = Some(MemberId(member)).filter(|_| (member as usize) < self.memo.members.len());
        let alternative =
            member.and_then(|member| self.searched.alternative(member, &mut self.traced.estimator()));
        alternative.ok_or_else(|| {
            Error::runtime("No plan can use this member: each of its methods is switched off.")
        })
    }

    /// The winner of a member's goal. A logical member has none, and takes the cheapest of its group.
    fn rival(&self, member: MemberId) -> Option<MemberId> {
        let member = &self.memo[member];
        let own = member.physical().map(|physical| physical.goal);
        let goals = self.memo[member.group].goals.iter().filter(|goal| own.is_none_or(|own| own == **goal));
        let winners = goals.filter_map(|goal| self.memo[*goal].winner);
        winners.min_by(|one, other| one.cost.total_cmp(&other.cost)).map(|winner| winner.member)
    }

    /// The rest of a sentence that begins with its name.
    fn fate(&self, member: MemberId) -> String {
        let Some(physical) = self.memo[member].physical() else {
            return "is logical, and has no cost of its own. This is the cheapest way to run it.".to_owned();
        };
        let goal = self.goal(physical.goal);
        match (physical.outcome, self.memo[physical.goal].winner) {
            _ if self.searched.best().members.iter().any(|(_, own)| *own == member) => {
                "is part of the chosen plan.".to_owned()
            }
            (_, Some(winner)) if winner.member == member => {
                format!("won for {goal}, but the chosen plan has no use for that.")
            }
            (Outcome::Costed { cost }, Some(winner)) if figure(cost) == figure(winner.cost) => {
                format!("tied for {goal}, at {}.", figure(cost))
            }
            (Outcome::Costed { cost }, Some(winner)) => {
                format!("lost for {goal}, at {} against {}.", figure(cost), figure(winner.cost))
            }
            (Outcome::Costed { cost }, None) => {
                format!("was over the bound for {goal}, at {}.", figure(cost))
            }
            (Outcome::Pruned { at_least, bound }, _) => {
                format!("was pruned, and is completed here. {}", pruning(at_least, bound))
            }
            (Outcome::Untried, _) => "was never costed, and is completed here.".to_owned(),
        }
    }
}

/// The operator with this id and all below it, at the costs that they have in the whole.
fn part_of(whole: &PricedPlan, id: u32) -> Option<PricedPlan> {
    let (plan, first) = (whole.plan.find(id)?, whole.nodes.iter().position(|cost| cost.node == id)?);
    let nodes = whole.nodes.get(first..first + plan.walk().count())?.to_vec();
    Some(PricedPlan { plan: plan.clone(), cost: nodes[0].cumulative, nodes })
}
