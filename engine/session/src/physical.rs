//! The plan that the search chose, as the page shows it: with costs, their working, and the plans that lost.

use planlab_optimizer::cost::{CostModel, Priced, price};
use planlab_optimizer::search::{MemberId, Outcome, Searched};
use planlab_plan::{Distribution, Error, NodeId, Plan, Result, comma_separated};
use planlab_protocol::{Candidate, Formula, Hindsight, NodeCost, OperatorChoice, PhysicalPlan, PricedPlan};

use crate::Traced;
use crate::display::{Script, working};
use crate::plan_map::{shape, without_rows};

const MOST_CANDIDATES: usize = 6;

impl Traced {
    pub(crate) fn cost_model(&self) -> &'static dyn CostModel {
        self.runner.options.planner.search.profile.cost_model()
    }

    pub(crate) fn cost_of(&self, plan: &Plan) -> f64 {
        self.price(plan).total.min(f64::MAX)
    }

    pub(crate) fn price(&self, plan: &Plan) -> Priced {
        price(plan, &mut self.estimator(), self.cost_model())
    }

    pub(crate) fn priced(&self, plan: &Plan, script: &Script) -> PricedPlan {
        let (mut estimator, model) = (self.estimator(), self.cost_model());
        let priced = price(plan, &mut estimator, model);
        // How often the parent of each node that is still to come runs.
        let mut parents = vec![1.0];
        let nodes = plan.nodes().zip(&priced.nodes).map(|(node, cost)| {
            let runs = (parents.pop().unwrap_or(1.0) * cost.runs).min(f64::MAX);
            parents.extend(node.op().inputs().iter().map(|_| runs));
            let over_all_runs = |cost| (model.total(cost) * runs).min(f64::MAX);
            NodeCost {
                node: node.id().0,
                own: over_all_runs(&cost.own),
                cumulative: over_all_runs(&cost.cumulative),
                runs,
                order: comma_separated(node.order()),
            }
        });
        PricedPlan {
            nodes: nodes.collect(),
            plan: script.node(plan, &mut estimator),
            cost: priced.total.min(f64::MAX),
        }
    }

    /// A submitted plan has costs too, but no rivals.
    fn physical_plan(&self) -> Result<(&Plan, Option<&Searched>)> {
        match self.is_submitted() {
            true => Ok((self.trace.last_plan(), None)),
            false => self.searched().map(|searched| (searched.plan(), Some(searched))),
        }
    }

    pub(crate) fn physical(&self, script: &Script) -> Result<PhysicalPlan> {
        let (plan, searched) = self.physical_plan()?;
        Ok(PhysicalPlan {
            priced: self.priced(plan, script),
            unit: self.cost_model().unit().to_owned(),
            notes: searched.map(distinct_notes).unwrap_or_default(),
            options: self.runner.options.search_options(),
        })
    }

    pub(crate) fn uses_true_counts(&self) -> bool {
        let (plan, mut estimator) = (self.trace.last_plan(), self.estimator());
        estimator.rows(plan);
        plan.nodes().any(|node| estimator.is_counted(node))
    }

    /// Compares its plan with that of the same query by estimates alone.
    pub(crate) fn hindsight(&self, estimated: &Traced) -> Hindsight {
        let (before, after) = (estimated.trace.last_plan(), self.trace.last_plan());
        let (old, mut new) = (shape(before), shape(after));
        new.operators.retain(|operator| !operator.is_empty() && !old.operators.contains(operator));
        let (cost, is_same_plan) = (self.cost_of(after), old.key == new.key);
        Hindsight {
            believed_cost: estimated.cost_of(before),
            true_cost: if is_same_plan { cost } else { self.cost_of(&without_rows(before)) },
            cost,
            is_same_plan,
            new_operators: new.operators,
        }
    }

    pub(crate) fn estimate_working(&self, step: usize, node: u32) -> Result<Vec<Formula>> {
        let (plan, mut estimator) = (self.plan(self.existing(step)?), self.estimator());
        let node = plan.nodes().find(|own| own.id().0 == node).ok_or_else(|| no_operator(node))?;
        // A part of a plan may read WITH queries and outer columns, which are defined above it.
        estimator.rows(plan);
        Ok(working(estimator.explain(node)))
    }

    pub(crate) fn operator_choice(&self, node: u32) -> Result<OperatorChoice> {
        let (plan, searched) = self.physical_plan()?;
        let priced = self.price(plan);
        let cost = priced.of(plan, NodeId(node)).ok_or_else(|| no_operator(node))?;
        let mut choice =
            OperatorChoice { node, working: working(cost.working.clone()), ..OperatorChoice::default() };
        let Some(searched) = searched else { return Ok(choice) };
        let (memo, chosen) = (searched.memo(), searched.best().member_of(NodeId(node)));
        let Some((chosen, physical)) = chosen.and_then(|id| Some((id, memo[id].physical()?))) else {
            return Ok(choice);
        };
        let goal = &memo[physical.goal];
        let others = goal.members.iter().copied().filter(|member| *member != chosen);
        let mut others: Vec<_> =
            others.filter_map(|member| Some((member, standing(searched, member)?))).collect();
        choice
            .candidates
            .extend(standing(searched, chosen).map(|standing| candidate(searched, chosen, standing)));
        while choice.candidates.len() < MOST_CANDIDATES
            && let Some(cheapest) = (0..others.len()).min_by(|a, b| others[*a].1.0.total_cmp(&others[*b].1.0))
        {
            let (member, standing) = others.remove(cheapest);
            choice.candidates.push(candidate(searched, member, standing));
        }
        let spread = Some(&goal.required.distribution).filter(|own| **own != Distribution::Singleton);
        let required = comma_separated(
            goal.required.order.iter().map(ToString::to_string).chain(spread.map(ToString::to_string)),
        );
        Ok(OperatorChoice { group: Some(goal.group.0), required, more: others.len() as u32, ..choice })
    }
}

pub(crate) fn distinct_notes(searched: &Searched) -> Vec<String> {
    let mut notes = Vec::new();
    for note in searched.notes() {
        if !notes.contains(&note.text) {
            notes.push(note.text.clone());
        }
    }
    notes
}

/// What a member came to, and whether it was pruned there. None if its turn never came.
fn standing(searched: &Searched, member: MemberId) -> Option<(f64, bool)> {
    match searched.memo()[member].physical()?.outcome {
        Outcome::Costed { cost } => Some((cost, false)),
        Outcome::Pruned { at_least, .. } => Some((at_least, true)),
        Outcome::Untried => None,
    }
}

fn candidate(searched: &Searched, member: MemberId, (cost, is_pruned): (f64, bool)) -> Candidate {
    let (memo, description) = (searched.memo(), searched.describe(member));
    let inputs = memo[member].physical().into_iter().flat_map(|physical| &physical.inputs);
    let inputs: Vec<_> = inputs.map(|input| searched.label(memo[input.goal].group)).collect();
    let of = (!inputs.is_empty()).then(|| format!("of {}", inputs.join(" and ")));
    // The candidates share their conditions, which would only hide how they differ.
    let own = description
        .details
        .iter()
        .filter(|detail| detail.conjunct.is_none())
        .map(|detail| detail.text.clone());
    let detail = of.into_iter().chain(own).collect::<Vec<_>>().join("; ");
    Candidate { operator: description.title(), detail, cost: cost.min(f64::MAX), is_pruned }
}

fn no_operator(node: u32) -> Error {
    Error::runtime(format!("the plan has no operator {node}"))
}
