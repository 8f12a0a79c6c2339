//! Rows that were counted in earlier runs, to plan with in place of estimates.

use std::rc::Rc;

use planlab_plan::{Arrange, NodeId, Op, Plan};

use super::Estimator;
use super::signature::{Signature, Signatures};
use crate::Profile;

/// A join that gave no rows counts as this many when it corrects the joins above it, which divide by it.
const FEWEST_ROWS: f64 = 0.01;

/// A plan that was run, and the rows of those of its nodes that ran once and to their end.
pub struct CountedRun {
    pub plan: Plan,
    pub rows: Vec<(NodeId, u64)>,
}

/// Counts by what was computed, so that they hold in any plan that computes the same from the same rows.
#[derive(Clone, Default)]
pub struct TrueCounts(Vec<Count>);

#[derive(Clone)]
struct Count {
    signature: Rc<Signature>,
    rows: f64,
    /// For a join, its rows over the estimate from the true rows of its inputs.
    error: f64,
}

impl TrueCounts {
    /// Where two runs counted the same thing, the earlier in `runs` holds.
    pub fn new(runs: &[CountedRun], profile: Profile) -> TrueCounts {
        let (mut counts, mut joins) = (TrueCounts::default(), Vec::new());
        for run in runs {
            let (mut signatures, mut own) = (Signatures::default(), Vec::new());
            signatures.of(&run.plan);
            for node in repeatable_nodes(&run.plan) {
                let Some((_, rows)) = run.rows.iter().find(|(id, _)| *id == node.id()) else { continue };
                let count = Count { signature: signatures.of(node), rows: *rows as f64, error: 1.0 };
                if count.signature.is_join {
                    own.push((node, count));
                } else if counts.rows(&count.signature).is_none() {
                    counts.0.push(count);
                }
            }
            joins.push((&run.plan, own));
        }
        let of_inputs = Rc::new(counts.clone());
        for (root, own) in joins.into_iter().filter(|(_, own)| !own.is_empty()) {
            let mut estimator = Estimator {
                ignores_plans: true,
                ..Estimator::new(profile).with_counts(Some(of_inputs.clone()))
            };
            estimator.rows(root);
            for (node, count) in own {
                let estimated = estimator.estimate(node).unrounded;
                if counts.rows(&count.signature).is_none() {
                    let error = if estimated > 0.0 { count.rows.max(FEWEST_ROWS) / estimated } else { 1.0 };
                    counts.0.push(Count { error: error.clamp(1e-30, 1e30), ..count });
                }
            }
        }
        counts.0.arrange_by_key(|count| std::cmp::Reverse(count.signature.parts.len()));
        counts
    }

    pub(super) fn rows(&self, signature: &Signature) -> Option<f64> {
        self.0.iter().find(|count| count.signature.parts == signature.parts).map(|count| count.rows)
    }

    /// How far off the estimates were for the largest counted joins within this one that do not overlap.
    pub(super) fn error(&self, signature: &Signature) -> f64 {
        let (mut open, mut error) = (signature.parts.clone(), 1.0);
        for count in self.0.iter().filter(|count| count.signature.is_join) {
            let parts = &count.signature.parts;
            if parts.iter().all(|part| open.binary_search(part).is_ok()) {
                open.retain(|part| parts.binary_search(part).is_err());
                error *= count.error;
            }
        }
        error
    }
}

/// Those that would give as many rows wherever and whenever they ran. The rounds of a recursion would not.
fn repeatable_nodes(plan: &Plan) -> Vec<&Plan> {
    let (mut waiting, mut nodes) = (vec![plan], Vec::new());
    while let Some(node) = waiting.pop() {
        match node.op() {
            Op::Recursive(recursive) => waiting.push(&recursive.anchor.input),
            op => waiting.extend(op.inputs()),
        }
        if node.props().outer.is_empty() && !node.props().volatile {
            nodes.push(node);
        }
    }
    nodes
}
