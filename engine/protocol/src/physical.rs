//! The plan that the search chose, with its costs.

use serde::{Deserialize, Serialize};

use crate::{Formula, PlanNode};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PricedPlan {
    pub plan: PlanNode,
    pub cost: f64,
    /// Parents first, and inputs in order.
    pub nodes: Vec<NodeCost>,
}

/// Costs are over all the runs that are expected of the operator, so the own costs add up to the plan's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeCost {
    pub node: u32,
    pub own: f64,
    /// With its inputs.
    pub cumulative: f64,
    /// More than 1 inside a dependent join, and 0 for a table that an index join reads by itself.
    pub runs: f64,
    /// The order that its rows certainly come in, or empty.
    pub order: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhysicalPlan {
    pub priced: PricedPlan,
    /// What a cost counts: "rows that joins produce".
    pub unit: String,
    /// What the search had to do against its options, or left undone.
    pub notes: Vec<String>,
    pub options: Vec<SearchOption>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchOption {
    pub name: String,
    pub value: String,
    pub description: String,
    /// Empty for a switch, which is on or off.
    pub choices: Vec<String>,
}

/// Why one operator of the chosen plan costs what it does, and what else could have made its rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OperatorChoice {
    pub node: u32,
    /// For one run.
    pub working: Vec<Formula>,
    /// Its group in the memo.
    pub group: Option<u32>,
    /// The order that was required of it, or empty.
    pub required: String,
    /// The chosen one first, then the cheapest of the others.
    pub candidates: Vec<Candidate>,
    /// How many are not listed.
    pub more: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub operator: String,
    pub detail: String,
    /// With its inputs.
    pub cost: f64,
    /// The search gave it up when it had come to `cost`.
    pub is_pruned: bool,
}

/// What planning with the row counts of a run came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hindsight {
    /// Of the plan that the estimates led to: by those, and by the true counts.
    pub believed_cost: f64,
    pub true_cost: f64,
    /// Of the plan that is chosen now.
    pub cost: f64,
    pub is_same_plan: bool,
    /// The operators that the earlier plan did not have.
    pub new_operators: Vec<String>,
}

impl PricedPlan {
    /// The part of the plan's cost that this is, from 0 to 1.
    pub fn share(&self, cost: f64) -> f64 {
        if self.cost > 0.0 { (cost / self.cost).min(1.0) } else { 0.0 }
    }
}
