//! The cost of a finished plan, node by node.

use planlab_plan::{NodeId, Plan};

use super::{Cost, CostModel, Demand, Flow, Implementation, Operation, Reading};
use crate::Estimator;
use crate::formula::{Formula, Sheet};

pub struct Priced {
    /// In the order of [`Plan::nodes`].
    pub nodes: Vec<NodeCost>,
    /// The number by which plans are compared.
    pub total: f64,
}

/// Costs are for one run of the node.
#[derive(Clone, Debug, Default)]
pub struct NodeCost {
    pub own: Cost,
    /// With its inputs, each as often as it runs.
    pub cumulative: Cost,
    /// How often it runs for one run of its parent. 0 for the table of an index join, which the join pays for.
    pub runs: f64,
    /// The share of its rows that is read before a LIMIT above has enough.
    pub share: f64,
    /// Of `own`.
    pub working: Vec<Formula>,
}

impl Priced {
    pub fn of(&self, plan: &Plan, node: NodeId) -> Option<&NodeCost> {
        self.nodes.get(plan.nodes().position(|own| own.id() == node)?)
    }
}

/// Costs a logical or a physical plan. For one that the search made, it gives the search's figure.
pub fn price(plan: &Plan, estimator: &mut Estimator, model: &dyn CostModel) -> Priced {
    estimator.rows(plan);
    let mut nodes: Vec<NodeCost> = Vec::new();
    let mut waiting = vec![(plan, Demand { share: 1.0, runs: 1.0, reading: Reading::Streams }, 1)];
    while let Some((node, Demand { share, runs, reading }, width)) = waiting.pop() {
        let (exchange, each) = (node.as_exchange(), model.share_of_one(width));
        let share = if model.stops_early() { share } else { 1.0 };
        let how = Implementation::of(node, estimator);
        let mut flow =
            |node: &Plan| Flow::of(node, node.planned_rows().unwrap_or_else(|| estimator.rows(node)));
        let inputs = node.op().inputs();
        let whole: Vec<Flow> = inputs.iter().map(|input| flow(input)).collect();
        let mut read = whole.clone();
        for (number, input) in inputs.into_iter().enumerate().rev() {
            let demand = how.demand(node.op(), number, &whole, share);
            let part = if model.stops_early() { demand.share } else { 1.0 };
            read[number] = whole[number].part(if input.is_broadcast() { part } else { part * each });
            waiting.push((input, demand, exchange.map_or(width, |exchange| exchange.senders)));
        }
        let operation = match exchange {
            Some(exchange) => {
                Operation::of_exchange(exchange, &exchange.input, flow(node).part(share), width)
            }
            None => how.operation(node.op(), &read, flow(node).part(share * each), share * each),
        };
        let mut sheet = Sheet::written();
        let own =
            if reading == Reading::LooksUp { Cost::default() } else { model.cost(&operation, &mut sheet) };
        nodes.push(NodeCost { own, cumulative: own, runs, share, working: sheet.into_lines() });
    }
    // Inputs are added from left to right, as Calcite does, so that even the last digits are its own.
    for (at, node) in plan.nodes().collect::<Vec<_>>().into_iter().enumerate().rev() {
        let mut below = at + 1;
        for input in node.op().inputs() {
            nodes[at].cumulative = nodes[at].cumulative + nodes[below].cumulative.times(nodes[below].runs);
            below += input.size();
        }
    }
    Priced { total: model.total(&nodes[0].cumulative), nodes }
}
