//! Rewrites that pay only sometimes. Each is offered beside the plan that it would replace, and cost decides.

mod early;
mod inline;
mod pull_up;

pub(super) use early::without_averages;
use planlab_plan::{Ids, NodeId, Op, Origin, Plan};

use super::rules::{AGGREGATE_EARLY, INLINE_WITH, PULL_UP_PROJECT};
use super::{JoinOrder, SearchOptions, SearchRule};
use crate::Estimator;
use crate::rule::Context;
use crate::rules::columns::MERGE_PROJECTS;

/// How many operators all the alternatives of one query may have. An alternative has alternatives of its own,
/// so without a bound, each further WITH query would double the work.
const MAX_OPERATORS: usize = 400;

pub(super) struct Explorer<'a> {
    options: &'a SearchOptions,
    operators_left: usize,
    /// The lower stages of the aggregates that it has split. Neither stage is split again.
    lower_stages: Vec<NodeId>,
}

impl<'a> Explorer<'a> {
    pub fn new(options: &'a SearchOptions) -> Explorer<'a> {
        Explorer { options, operators_left: MAX_OPERATORS, lower_stages: Vec::new() }
    }

    /// Other plans for the rows and columns of `node`, which share the subtrees that they leave alone.
    /// Of the joins of a block, it expects only the top of the incoming tree.
    pub fn alternatives(
        &mut self,
        node: &Plan,
        estimator: &mut Estimator,
        ids: &mut Ids,
    ) -> Vec<(&'static SearchRule, Plan)> {
        let (rule, plans) = match node.op() {
            Op::Aggregate(_) if self.options.early_aggregation => {
                ids.set_origin(Origin::Rule(AGGREGATE_EARLY.name));
                (&AGGREGATE_EARLY, self.aggregated_early(node, estimator, ids))
            }
            Op::With(with) if self.options.inline_with => {
                ids.set_origin(Origin::Rule(INLINE_WITH.name));
                (&INLINE_WITH, Vec::from_iter(self.inlined(with, estimator, ids)))
            }
            Op::Join(_) if matches!(self.options.join_order, JoinOrder::DpHyp | JoinOrder::Selinger) => {
                ids.set_origin(Origin::Rule(PULL_UP_PROJECT.name));
                (&PULL_UP_PROJECT, Vec::from_iter(self.pulled_up(node, estimator, ids)))
            }
            _ => return Vec::new(),
        };
        plans.into_iter().map(|plan| (rule, plan)).collect()
    }

    fn spend(&mut self, operators: usize) -> Option<()> {
        self.operators_left = self.operators_left.checked_sub(operators)?;
        Some(())
    }
}

/// `project` over `input`, as one operator if that is a projection too.
pub(super) fn stacked(project: &Plan, input: Plan, context: &mut Context) -> Plan {
    let both = project.with_input(0, input);
    (MERGE_PROJECTS.apply)(&both, context).map_or(both, |firing| firing.replacement)
}
