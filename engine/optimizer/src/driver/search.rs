//! Finding the next firing: the only code that walks the tree.

use std::collections::{HashMap, HashSet};

use planlab_plan::{ColumnSet, Ids, NodeId, Origin, Plan};

use crate::program::{MAX_PHASES, MatchOrder};
use crate::rule::{Attempt, Context, Miss, Refusal, Rule, Surroundings};
use crate::{Decline, Estimator};

#[derive(Default)]
pub(super) struct Search {
    pub ids: Ids,
    estimator: Estimator,
    /// Those of this phase, each with the earlier phases that had it.
    rules: Vec<(&'static Rule, Phases)>,
    phase: Phases,
    phases_of_rule: HashMap<&'static str, Phases>,
    order: MatchOrder,
    /// The subtrees to finish before the search goes back to the root, the innermost last.
    focus: Vec<Path>,
    settled: HashMap<NodeId, Settled>,
    known_declines: HashSet<(&'static str, NodeId, String)>,
    pub new_declines: Vec<Decline>,
}

/// A bit for each phase.
type Phases = u128;
const _: () = assert!(MAX_PHASES <= Phases::BITS as usize);

/// A subtree where no rule of some phase fired. Most rules are in several phases, and most nodes outlast them.
struct Settled {
    plan: Plan,
    needed: ColumnSet,
    last_phase: Phases,
    /// The phases whose rules all missed at its top node, without a look at the plan around it.
    missed: Phases,
}

/// Which input to take at each node, from the root down.
type Path = Vec<usize>;

pub(super) struct Found {
    pub rule: &'static Rule,
    pub reason: String,
    pub matched: Plan,
    /// The subtree that was searched, after the firing.
    pub plan: Plan,
    /// From the matched node up to that subtree's top.
    way_up: Vec<usize>,
}

/// A node, and what is above it.
struct Place<'a> {
    root: &'a Plan,
    node: &'a Plan,
    parent: Option<&'a Plan>,
    needed: ColumnSet,
}

impl<'a> Place<'a> {
    fn root(root: &'a Plan) -> Place<'a> {
        Place { root, node: root, parent: None, needed: ColumnSet::new() }
    }

    fn inputs(&self) -> impl Iterator<Item = Place<'a>> + use<'a> {
        let (root, parent, op) = (self.root, Some(self.node), self.node.op());
        let needs = op.needed_from_inputs(&self.needed);
        op.inputs().into_iter().zip(needs).map(move |(node, needed)| Place { root, node, parent, needed })
    }
}

impl Found {
    fn under(mut self, parent: &Plan, index: usize) -> Found {
        self.plan = parent.with_input(index, self.plan);
        self.way_up.push(index);
        self
    }
}

impl Search {
    pub fn new(ids: Ids, estimator: Estimator) -> Search {
        Search { ids, estimator, ..Search::default() }
    }

    pub fn begin_phase(&mut self, rules: Vec<&'static Rule>, order: MatchOrder) {
        let phase = (self.phase << 1).max(1);
        let with_history = rules.into_iter().map(|rule| {
            let phases = self.phases_of_rule.entry(rule.name).or_default();
            (rule, std::mem::replace(phases, *phases | phase))
        });
        (self.rules, self.order, self.phase) = (with_history.collect(), order, phase);
        self.focus.clear();
    }

    pub fn next_firing(&mut self, root: &Plan) -> Option<Found> {
        if self.rules.is_empty() {
            return None;
        }
        let found = loop {
            let path = self.focus.last().cloned().unwrap_or_default();
            match self.search_along(&path, Place::root(root)) {
                Some(found) => break found,
                None => self.focus.pop()?,
            };
        };
        let path: Path = found.way_up.iter().rev().copied().collect();
        match self.order {
            MatchOrder::DepthFirst if self.focus.last() != Some(&path) => self.focus.push(path),
            MatchOrder::Arbitrary => self.focus = vec![path],
            _ => {}
        }
        Some(found)
    }

    /// Every decline of these rules anywhere in the plan.
    pub fn declines_on(&mut self, root: &Plan, rules: &[&'static Rule]) -> Vec<Decline> {
        let (mut found, mut waiting) = (Vec::new(), vec![Place::root(root)]);
        while let Some(place) = waiting.pop() {
            let around = Surroundings::new(place.parent, root);
            for &rule in rules {
                if let Err(Miss::Declined(Refusal { reason, .. })) = self.attempt(rule, &place, &around) {
                    found.push(Decline { rule, node: place.node.id(), reason });
                }
            }
            let below = waiting.len();
            waiting.extend(place.inputs());
            waiting[below..].reverse();
        }
        found
    }

    fn search_along(&mut self, path: &[usize], place: Place) -> Option<Found> {
        let Some((&index, rest)) = path.split_first() else { return self.search(place) };
        Some(self.search_along(rest, place.inputs().nth(index)?)?.under(place.node, index))
    }

    fn search(&mut self, place: Place) -> Option<Found> {
        let node = place.node;
        let known = self.settled.get(&node.id());
        let known = known.filter(|known| known.plan.is(node) && known.needed == place.needed);
        if known.is_some_and(|known| known.last_phase == self.phase) {
            return None;
        }
        let mut missed = known.map_or(0, |known| known.missed);
        let found = match self.order {
            MatchOrder::BottomUp => self.search_inputs(&place).or_else(|| self.fire_at(&place, &mut missed)),
            _ => self.fire_at(&place, &mut missed).or_else(|| self.search_inputs(&place)),
        };
        if found.is_none() {
            let settled =
                Settled { plan: node.clone(), needed: place.needed, last_phase: self.phase, missed };
            self.settled.insert(node.id(), settled);
        }
        found
    }

    fn search_inputs(&mut self, place: &Place) -> Option<Found> {
        place
            .inputs()
            .enumerate()
            .find_map(|(index, input)| Some(self.search(input)?.under(place.node, index)))
    }

    fn fire_at(&mut self, place: &Place, missed: &mut Phases) -> Option<Found> {
        let (node, around) = (place.node, Surroundings::new(place.parent, place.root));
        for index in 0..self.rules.len() {
            let (rule, earlier_phases) = self.rules[index];
            if earlier_phases & *missed != 0 {
                continue;
            }
            match self.attempt(rule, place, &around) {
                Ok(firing) => {
                    let (reason, plan) = (firing.reason, firing.replacement);
                    return Some(Found { rule, reason, matched: node.clone(), plan, way_up: Vec::new() });
                }
                Err(Miss::Declined(Refusal { reason, .. }))
                    if self.known_declines.insert((rule.name, node.id(), reason.clone())) =>
                {
                    self.new_declines.push(Decline { rule, node: node.id(), reason });
                }
                Err(_) => {}
            }
        }
        if !around.was_read.get() {
            *missed |= self.phase;
        }
        None
    }

    fn attempt(&mut self, rule: &'static Rule, place: &Place, around: &Surroundings) -> Attempt {
        self.ids.set_origin(Origin::Rule(rule.name));
        let (ids, estimator) = (&mut self.ids, &mut self.estimator);
        (rule.apply)(place.node, &mut Context { ids, needed: &place.needed, around, estimator })
    }
}
