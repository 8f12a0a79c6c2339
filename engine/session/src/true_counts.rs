//! The rows that the latest runs counted, which `planner.true_counts` plans with.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use planlab_exec::Execution;
use planlab_optimizer::{CountedRun, Profile, TrueCounts};
use planlab_plan::{NodeId, Plan};

const MOST_RUNS: usize = 64;

/// The latest first. Its clones share the runs, so a query that was planned long ago still adds to them.
#[derive(Clone, Default)]
pub(crate) struct RunHistory(Rc<RefCell<VecDeque<CountedRun>>>);

impl RunHistory {
    pub fn record(&self, plan: &Plan, ended: &Execution) {
        let whole = ended.node_rows().into_iter().filter(|node| node.runs == 1 && !node.is_partial);
        let rows = whole.map(|node| (NodeId(node.node), node.rows)).collect();
        let mut runs = self.0.borrow_mut();
        runs.retain(|run| run.plan != *plan);
        runs.push_front(CountedRun { plan: plan.clone(), rows });
        runs.truncate(MOST_RUNS);
    }

    pub fn counts(&self, profile: Profile) -> TrueCounts {
        TrueCounts::new(self.0.borrow_mut().make_contiguous(), profile)
    }
}
