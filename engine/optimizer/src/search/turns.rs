//! Which logical member a goal implements next, and which it can prune before they have any physical member.

use planlab_plan::Op;

use super::goals::Terms;
use super::score::exceeds;
use super::{Event, Form, Goal, GoalId, MemberId, Memo, Search};

/// A memo up to this size keeps every loser for people to look at. A larger one saves the time.
const MOST_GROUPS_WITH_ALL_LOSERS: usize = 40;

/// A goal's way through the logical members of its group.
#[derive(Clone, Default)]
pub(super) struct Turns {
    /// The position of the first that has had no turn.
    position: usize,
    /// The swapped twin of the one that had the last turn.
    twin: Option<MemberId>,
    /// Pruned while the goal had no winner, so a higher bound may still want them.
    passed_over: Vec<MemberId>,
    retries: Vec<MemberId>,
}

impl Turns {
    /// For a goal that implements these and their twins, and no other member of its group.
    pub fn only(members: &[MemberId]) -> Turns {
        Turns { position: usize::MAX, retries: members.to_vec(), ..Turns::default() }
    }

    pub fn retry_those_passed_over(&mut self) {
        self.retries.extend(self.passed_over.drain(..).rev());
    }
}

impl Goal {
    /// Whether it asks for all rows, and for nothing else but perhaps an order.
    fn is_whole(&self) -> bool {
        self.share == 1.0 && self.progress.terms == Terms::default()
    }

    pub(super) fn is_plain(&self) -> bool {
        self.is_whole() && self.required.order.is_empty()
    }
}

impl Memo {
    pub(super) fn is_large(&self) -> bool {
        self.groups.len() > MOST_GROUPS_WITH_ALL_LOSERS
    }

    /// Whether one logical member has had its turn, its twin too, and another waits.
    pub(super) fn has_other_turn(&self, id: GoalId) -> bool {
        let (turns, logical) = (&self[id].progress.turns, &self[self[id].group].logical);
        let is_left = logical.get(turns.position).is_some_and(|next| !self[*next].is_commuted());
        turns.position > 0 && turns.twin.is_none() && (is_left || !turns.retries.is_empty())
    }

    /// Twins are made during the search, so they stand last in a group, and get their turns from their sources.
    fn take_turn(&mut self, id: GoalId) -> Option<MemberId> {
        let turns = &mut self[id].progress.turns;
        if let Some(member) = turns.twin.take().or_else(|| turns.retries.pop()) {
            return Some(member);
        }
        let position = turns.position;
        let next = *self[self[id].group].logical.get(position).filter(|next| !self[**next].is_commuted())?;
        self[id].progress.turns.position += 1;
        Some(next)
    }

    /// Notes what a physical member came to, for a goal without an order, on the join that it implements.
    pub(super) fn note_least(&mut self, physical: MemberId, at_least: f64) {
        let Some(source) = self[physical].source else { return };
        let join = self[source].source.filter(|_| self[source].is_commuted()).unwrap_or(source);
        if let Form::Logical(logical) = &mut self[join].form {
            logical.least = Some(logical.least.map_or(at_least, |least| least.min(at_least)));
        }
    }

    /// No plan that begins with this join, either way round, costs less. None where that is hard to say.
    fn join_floor(&self, id: GoalId, member: MemberId) -> Option<f64> {
        let (goal, logical) = (&self[id], self[member].logical()?);
        let is_join = matches!(logical.node.op(), Op::Join(_)) && !self[member].is_commuted();
        if !is_join || !goal.is_whole() || self[goal.group].facts.has_aggregate {
            return None;
        }
        // An index join does not run the scan of its table.
        let inputs = logical.inputs.iter().map(|input| &self[*input]);
        let run = inputs.filter(|input| !matches!(input.plan.op(), Op::Scan(_)));
        let plain = run.filter_map(|input| input.goals.iter().find(|goal| self[**goal].is_plain()));
        let of_inputs: f64 = plain.map(|goal| self.floor(*goal)).sum();
        Some(of_inputs.max(logical.least.unwrap_or(0.0)))
    }
}

impl Search<'_> {
    /// Fires the implementation rules for the goal's next logical member, or prunes that. False if there is none.
    pub(super) fn implement_next(&mut self, goal: GoalId) -> bool {
        let Some(member) = self.memo.take_turn(goal) else { return false };
        if !self.prunes_whole(goal, member) {
            self.implement_all(goal, member);
            self.memo[goal].progress.turns.twin =
                self.memo[member].logical().and_then(|logical| logical.twin);
        }
        true
    }

    fn prunes_whole(&mut self, id: GoalId, member: MemberId) -> bool {
        let bound = self.memo[id].progress.bound;
        let floor = self.memo.is_large().then(|| self.memo.join_floor(id, member)).flatten();
        let Some(at_least) = floor.filter(|floor| exceeds(*floor, bound)) else { return false };
        let goal = &mut self.memo[id];
        goal.progress.floor = goal.progress.floor.min(at_least);
        if goal.winner.is_none() {
            goal.progress.turns.passed_over.push(member);
        }
        self.events.push(Event::JoinPruned { member, goal: id, at_least, bound });
        true
    }
}
