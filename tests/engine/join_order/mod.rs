//! Join order and the other logical alternatives of the search.

mod alternatives;
mod counts;
mod graphs;
mod legality;
mod optimal;
mod trees;

use planlab_optimizer::Estimator;
use planlab_optimizer::search::JoinOrder;
use planlab_optimizer::search::joins::{Enumeration, JoinBlock};
use planlab_plan::{Ids, Op, Plan};
use planlab_tests::lab::Lab;

const NO_LIMIT: u64 = 500_000;

/// The topmost block of joins that the search gets for a script.
fn block_of(lab: &mut Lab, script: &str) -> JoinBlock {
    let traced = lab.trace(&format!("SET rules.choose_cheapest_plan = off; {script}")).unwrap();
    lab.rows("RESET ALL").unwrap();
    traced.plan(traced.last_rewrite()).nodes().find_map(JoinBlock::of).expect("the query has a join")
}

fn enumerate(block: &JoinBlock, order: JoinOrder, mut budget: u64) -> Enumeration {
    block.enumerate(order, &mut budget, &mut Estimator::default(), &mut Ids::new())
}

fn joins(plan: &Plan) -> impl Iterator<Item = &Plan> {
    plan.nodes().filter(|node| matches!(node.op(), Op::Join(_)))
}
