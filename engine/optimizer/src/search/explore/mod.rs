//! Rewrites that pay only sometimes. Each is offered beside the plan that it would replace, and cost decides.

mod early;
mod inline;

use planlab_plan::{Ids, NodeId, Op, Origin, Plan};

use super::rules::{AGGREGATE_EARLY, INLINE_WITH};
use super::{SearchOptions, SearchRule};
use crate::Estimator;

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
            _ => return Vec::new(),
        };
        plans.into_iter().map(|plan| (rule, plan)).collect()
    }

    fn spend(&mut self, operators: usize) -> Option<()> {
        self.operators_left = self.operators_left.checked_sub(operators)?;
        Some(())
    }
}
