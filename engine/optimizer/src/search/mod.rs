//! The cost-based search, from the rewritten plan to a physical one. `docs/search.md` is its tour.

mod detour;
mod explore;
mod extract;
mod goals;
mod groups;
mod intake;
pub mod joins;
mod memo;
mod options;
mod parallel;
mod rules;
mod score;
mod searched;
mod step;
mod tasks;
mod traits;
mod turns;
mod ways;

use detour::Detour;
use goals::Terms;
use intake::Intake;
pub use memo::{
    Block, Event, Form, Goal, GoalId, Group, GroupId, Input, Logical, Member, MemberId, Memo, Note, Outcome,
    Physical, Subset, Winner,
};
pub use options::{JoinOrder, SearchOptions};
pub use parallel::Parallelism;
use planlab_plan::{Ids, NodeId, Plan};
pub use rules::{RULES, RuleKind, SearchRule};
pub use searched::{Alternative, Searched};
pub use step::CHOOSE_CHEAPEST_PLAN;
pub use traits::{Convention, Traits};

use crate::Estimator;
use crate::cost::CostModel;
use crate::reflection::Matching;

/// Finds the cheapest physical plan for a rewritten one. `ids` are those that its trace ended with.
pub fn search(plan: &Plan, mut ids: Ids, options: &SearchOptions, estimator: &mut Estimator) -> Searched {
    let (matching, ref plan) = Matching::of(plan, &options.reflections, &mut ids);
    let mut search = Search::new(Memo::default(), options, estimator);
    let (root, substitutes) = Intake::new(&mut search, &mut ids, &matching.substitutions).take(plan);
    let goal = search.memo.goal(root, Traits::default(), 1.0, Terms::default());
    search.make_room();
    search.solve(goal, f64::INFINITY);
    let goal = search.parallelize(goal, &mut ids);
    let best = search.memo.extract(goal, plan, &mut ids).expect("each operator has a way to run");
    search.note_methods_that_are_off(&best.members);
    let Search { memo, events, notes, .. } = search;
    Searched { memo, events, notes, best, root, options: options.clone(), ids, matching, substitutes }
}

/// A search while it runs.
struct Search<'a> {
    memo: Memo,
    events: Vec<Event>,
    notes: Vec<Note>,
    /// As the user set them.
    options: &'a SearchOptions,
    /// As the profile leaves them.
    narrowed: SearchOptions,
    model: &'static dyn CostModel,
    estimator: &'a mut Estimator,
    /// The physical members made so far.
    spent: u64,
    /// Whether the budget has cut a goal short.
    has_settled: bool,
    detour: Option<Detour>,
}

impl<'a> Search<'a> {
    fn new(memo: Memo, options: &'a SearchOptions, estimator: &'a mut Estimator) -> Search<'a> {
        Search {
            memo,
            events: Vec::new(),
            notes: Vec::new(),
            options,
            narrowed: options.narrowed(),
            model: options.profile.cost_model(),
            estimator,
            spent: 0,
            has_settled: false,
            detour: None,
        }
    }

    /// A logical member leads to about five more, with three events each. Growing by steps would copy them all.
    fn make_room(&mut self) {
        let expected = 5 * self.memo.members.len();
        self.memo.members.reserve(expected);
        self.events.reserve(3 * expected);
    }

    fn note_methods_that_are_off(&mut self, chosen: &[(NodeId, MemberId)]) {
        for &(_, member) in chosen {
            if let Some((logical, way)) = self.memo.way_of(member).filter(|(_, way)| way.is_off) {
                let (method, operator) = (way.switch(self.options).0, logical.node.describe());
                let text = format!("{method} is off, but nothing that is on can run this: {operator}.");
                self.note(self.memo[member].group, text);
            }
        }
    }
}
