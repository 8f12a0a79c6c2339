//! The record of a search as the page shows it. A log may have millions of events, so the page gets an overview
//! once, and after that only what is in view, already in words.

mod alternative;
mod graph;
mod index;
mod moves;
mod replay;
mod window;
mod wording;

use std::cell::OnceCell;

pub(crate) use index::Index;
use planlab_optimizer::Profile;
use planlab_optimizer::search::{Event, Memo, Searched};
use planlab_plan::Result;
use planlab_protocol::{SearchOverview, Setting, StrategyOutcome};

use crate::Traced;
use crate::physical::distinct_notes;
use crate::run::Runner;

const GROUPS_PER_PAGE: usize = 24;

pub(crate) struct SearchView<'a> {
    traced: &'a Traced,
    searched: &'a Searched,
    memo: &'a Memo,
    index: &'a Index,
}

impl<'a> SearchView<'a> {
    /// The index is made when the search is first looked at.
    pub fn new(traced: &'a Traced, index: &'a OnceCell<Index>) -> Result<SearchView<'a>> {
        let searched = traced.searched()?;
        Ok(SearchView {
            traced,
            searched,
            memo: searched.memo(),
            index: index.get_or_init(|| Index::new(searched)),
        })
    }

    pub fn overview(&self) -> SearchOverview {
        let options = &self.traced.runner.options.planner.search;
        SearchOverview {
            events: self.last(),
            profile: options.profile.name().to_owned(),
            profiles: Profile::ALL.iter().map(|profile| profile.name().to_owned()).collect(),
            unit: self.traced.cost_model().unit().to_owned(),
            notes: [
                Vec::from_iter(self.searched.matching().summary(self.searched.plan())),
                distinct_notes(self.searched),
            ]
            .concat(),
            strategy: options.join_order.name().to_owned(),
            outcome: outcome(self.searched),
            blocks: self.index.blocks.clone(),
        }
    }

    /// Plans the query from its first step with another join strategy, since that also steers the rewrites.
    pub fn try_strategy(&self, strategy: &str) -> Result<StrategyOutcome> {
        let Runner { options, clock, .. } = &self.traced.runner;
        if options.planner.search.join_order.name() == strategy {
            return Ok(outcome(self.searched));
        }
        let mut runner = self.traced.runner.clone();
        runner
            .options
            .restore(&Setting { name: "planner.join_order".to_owned(), value: strategy.to_owned() })?;
        let other = Traced::new(self.traced.plan(0).clone(), self.traced.trace.ids.clone(), runner, clock());
        other.searched().map(outcome)
    }

    fn last(&self) -> u32 {
        self.searched.events().len() as u32
    }

    fn event(&self, number: u32) -> &'a Event {
        &self.searched.events()[number as usize - 1]
    }
}

fn outcome(searched: &Searched) -> StrategyOutcome {
    let Memo { blocks, groups, .. } = searched.memo();
    let joined = groups.iter().filter(|group| group.subset.is_some_and(|subset| subset.leaves.len() > 1));
    StrategyOutcome {
        cost: searched.best().cost.min(f64::MAX),
        joins: joined.map(|group| group.logical.len() as u32).sum(),
        fell_back: blocks.iter().any(|block| block.fell_back),
    }
}
