//! What steers the search.

use super::Parallelism;
use crate::reflection::Offers;
use crate::rules::joins::{
    HOLD_LEFT_SIDE, ORDER_JOINS_GREEDILY, PUSH_JOIN_BELOW_OUTER_JOIN, PUSH_SEMI_JOIN_DOWN, SWAP_JOIN_INPUTS,
    SWAP_SEMI_JOINS,
};
use crate::{Profile, Rule};

#[derive(Clone)]
pub struct SearchOptions {
    pub profile: Profile,
    pub join_order: JoinOrder,
    /// The most pairs of subsets that one query's joins may offer before the rest is ordered greedily.
    pub join_budget: u64,
    /// The most physical members. After that, each goal settles for the first plan that it finds.
    pub search_budget: u64,
    /// One that is off is still used where nothing else can run the operator.
    pub hash_join: bool,
    pub merge_join: bool,
    pub nested_loop: bool,
    pub index_scan: bool,
    pub index_join: bool,
    pub hash_aggregate: bool,
    pub stream_aggregate: bool,
    pub top_n: bool,
    /// Whether a hash join may hold either input.
    pub hash_join_swap: bool,
    /// Under the drill profile, whether a nested loop runs only what no other join can.
    pub nested_loop_for_scalars_only: bool,
    /// Without it, joins stay as written whatever `join_order` is.
    pub join_optimization: bool,
    pub early_aggregation: bool,
    pub inline_with: bool,
    /// The rules that may rewrite the copies of an inlined WITH query: those that were on for the trace.
    pub rewrites: Vec<&'static str>,
    /// Branch and bound. It never changes the winner's cost.
    pub pruning: bool,
    pub reflections: Offers,
    pub parallel: Parallelism,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JoinOrder {
    /// Every bushy tree without a needless product.
    #[default]
    DpHyp,
    /// Every such tree that is left-deep.
    Selinger,
    Greedy,
    AsWritten,
}

impl JoinOrder {
    pub const ALL: [JoinOrder; 4] = [Self::DpHyp, Self::Selinger, Self::Greedy, Self::AsWritten];

    pub fn name(self) -> &'static str {
        match self {
            Self::DpHyp => "dphyp",
            Self::Selinger => "selinger",
            Self::Greedy => "greedy",
            Self::AsWritten => "as_written",
        }
    }
}

impl SearchOptions {
    /// Whether a rewrite may fire by default. One that does what the search is told not to do may not.
    pub fn allow(&self, rule: &Rule) -> bool {
        let movers =
            [&ORDER_JOINS_GREEDILY, &PUSH_SEMI_JOIN_DOWN, &SWAP_SEMI_JOINS, &PUSH_JOIN_BELOW_OUTER_JOIN];
        let may_move = self.join_optimization && self.join_order != JoinOrder::AsWritten;
        (may_move || !movers.contains(&rule))
            && (self.hash_join_swap || ![&SWAP_JOIN_INPUTS, &HOLD_LEFT_SIDE].contains(&rule))
    }
}

impl Default for SearchOptions {
    fn default() -> SearchOptions {
        SearchOptions {
            profile: Profile::default(),
            join_order: JoinOrder::default(),
            join_budget: 5000,
            search_budget: 100_000,
            hash_join: true,
            merge_join: true,
            nested_loop: true,
            index_scan: true,
            index_join: true,
            hash_aggregate: true,
            stream_aggregate: true,
            top_n: true,
            hash_join_swap: true,
            nested_loop_for_scalars_only: true,
            join_optimization: true,
            early_aggregation: true,
            inline_with: true,
            rewrites: Vec::new(),
            pruning: true,
            reflections: Offers::default(),
            parallel: Parallelism::default(),
        }
    }
}
