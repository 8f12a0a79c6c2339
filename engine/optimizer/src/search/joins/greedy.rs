//! Greedy operator ordering: always the join with the fewest estimated rows next.

use planlab_plan::{Ids, Plan};

use super::{JoinBlock, LeafSet, Pair, left_deep};
use crate::Estimator;

pub(super) struct Greedy<'a> {
    block: &'a JoinBlock,
    estimator: &'a mut Estimator,
    ids: &'a mut Ids,
    /// By leaf: the plan of the part that starts with it.
    plans: Vec<Option<Plan>>,
    /// The joins that could be next, with their rows.
    candidates: Vec<(Pair, f64)>,
}

impl<'a> Greedy<'a> {
    pub fn new(block: &'a JoinBlock, estimator: &'a mut Estimator, ids: &'a mut Ids) -> Greedy<'a> {
        Greedy { block, estimator, ids, plans: Vec::new(), candidates: Vec::new() }
    }

    /// The joins of one tree, in the order chosen. None if its choices leave no legal way to go on.
    pub fn tree(&mut self, is_left_deep: bool) -> Option<Vec<Pair>> {
        let block = self.block;
        let mut parts = block.singles();
        self.plans = block.leaves.iter().map(|leaf| leaf.plan.clone()).collect();
        self.candidates.clear();
        for index in 0..parts.len() {
            self.consider(
                parts[index],
                if is_left_deep { &parts } else { &parts[index + 1..] },
                is_left_deep,
            );
        }
        let mut tree = Vec::new();
        while parts.len() > 1 {
            let (pair, _) = *self.candidates.iter().min_by(|(a, a_rows), (b, b_rows)| {
                a.is_product().cmp(&b.is_product()).then(a_rows.total_cmp(b_rows))
            })?;
            let set = pair.set();
            self.plans[set.first()] = self.join(&pair);
            self.candidates.retain(|(other, _)| !is_left_deep && !other.set().intersects(set));
            parts.retain(|part| !part.intersects(set));
            self.consider(set, &parts, is_left_deep);
            parts.push(set);
            tree.push(pair);
        }
        Some(tree)
    }

    fn consider(&mut self, part: LeafSet, others: &[LeafSet], is_left_deep: bool) {
        let pairs = match is_left_deep {
            true => left_deep::extensions(self.block, part, others),
            false => others.iter().filter_map(|other| self.block.linked(part, *other)).collect(),
        };
        for pair in pairs {
            // There can be thousands of products, and their rows are known without a plan.
            let plans = match pair.is_product() {
                true => [self.plan(pair.left), self.plan(pair.right)],
                false => [self.join(&pair), None],
            };
            let rows = plans.iter().flatten().map(|plan| self.estimator.rows(plan)).product();
            self.candidates.push((pair, rows));
        }
    }

    fn plan(&self, part: LeafSet) -> Option<Plan> {
        self.plans[part.first()].clone()
    }

    fn join(&mut self, pair: &Pair) -> Option<Plan> {
        Some(self.block.join(pair, self.plan(pair.left)?, self.plan(pair.right), self.ids))
    }
}
