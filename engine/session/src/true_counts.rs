//! The rows that the latest runs counted, which `planner.true_counts` plans with.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use planlab_optimizer::{CountedRun, Profile, TrueCounts};
use planlab_plan::{NodeId, Plan};
use planlab_protocol::NodeRows;

const MOST_RUNS: usize = 64;

/// The latest first. Its clones share the runs, so a query that was planned long ago still adds to them.
#[derive(Clone, Default)]
pub(crate) struct RunHistory(Rc<RefCell<VecDeque<CountedRun>>>);

impl RunHistory {
    pub fn record(&self, plan: &Plan, counted: &[NodeRows]) {
        // A first phase looks like the whole operator, but has more rows.
        let partial = plan.nodes().filter_map(|node| Some((node, node.as_exchange()?)));
        let partial = partial.filter(|(_, exchange)| exchange.first_phase.is_some());
        let partial: Vec<u32> =
            partial.flat_map(|(node, exchange)| [node.id().0, exchange.input.id().0]).collect();
        let whole =
            counted.iter().filter(|node| node.runs == 1 && !node.is_partial && !partial.contains(&node.node));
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
