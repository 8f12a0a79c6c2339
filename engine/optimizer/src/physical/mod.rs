//! The passes that follow the search, in Drill's order. Each firing is a step, like a rule's.

mod exchanges;
mod names;
mod swap;

use planlab_plan::{Ids, Origin, Plan};

use crate::search::SearchOptions;
use crate::{Profile, Rule, Step, Trace};

const PHASE: &str = "Physical passes";

struct Pass {
    rule: &'static Rule,
    /// Column ids, and a search that costs both sides of a join, leave nothing for it to do in other profiles.
    is_drills: bool,
    /// Finds the next place where it has work to do.
    fire: fn(&Plan, &SearchOptions, &mut Ids) -> Option<Firing>,
}

struct Firing {
    matched: Plan,
    /// The whole plan.
    plan: Plan,
    reason: String,
}

static PASSES: [Pass; 6] = [
    Pass { rule: &names::ADD_TOP_PROJECT, is_drills: true, fire: names::add_top_project },
    Pass { rule: &names::EXPAND_STAR, is_drills: true, fire: names::expand_star },
    Pass { rule: &names::RENAME_JOIN_COLUMNS, is_drills: true, fire: names::rename_join_columns },
    Pass { rule: &swap::SWAP_HASH_JOIN, is_drills: true, fire: swap::swap_hash_join },
    Pass { rule: &exchanges::SET_FRAGMENT_WIDTHS, is_drills: false, fire: exchanges::set_fragment_widths },
    Pass {
        rule: &exchanges::REMOVE_NEEDLESS_EXCHANGE,
        is_drills: false,
        fire: exchanges::remove_needless_exchange,
    },
];

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    PASSES.iter().map(|pass| pass.rule)
}

/// Whether this is the projection that gives the result's columns their names.
pub fn is_top_project(node: &Plan) -> bool {
    node.origin() == Origin::Rule(names::ADD_TOP_PROJECT.name)
}

impl Trace {
    /// Goes on from the winner of the search.
    pub(crate) fn run_passes(
        &mut self,
        options: &SearchOptions,
        is_on: &dyn Fn(&Rule) -> bool,
        ids: &mut Ids,
    ) {
        let applies =
            |pass: &&Pass| (!pass.is_drills || options.profile == Profile::Drill) && is_on(pass.rule);
        for pass in PASSES.iter().filter(applies) {
            ids.set_origin(Origin::Rule(pass.rule.name));
            while let Some(Firing { matched, plan, reason }) = (pass.fire)(self.last_plan(), options, ids) {
                let (phase, rule, matched) = (PHASE.into(), Some(pass.rule), Some(matched));
                self.steps.push(Step { phase, rule, reason, matched, plan, declined: Vec::new() });
            }
        }
    }
}

/// The plan with `replacement` in place of the operator that has the id of `node`.
fn replace(root: &Plan, node: &Plan, replacement: Plan) -> Option<Plan> {
    Some(Plan::replacing(&root.path_to(node.id())?, replacement))
}
