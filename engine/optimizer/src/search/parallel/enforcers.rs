//! Exchanges, which give a group's rows a distribution that they do not have.

use planlab_plan::{Distribution, Exchange, FirstPhase, Op, Plan, Routing, Sort};
use smallvec::smallvec;

use crate::cost::Operation;
use crate::search::goals::Terms;
use crate::search::rules::{BROADCAST, HASH_EXCHANGE, MERGE_EXCHANGE, ROUND_ROBIN, SORT, UNION_EXCHANGE};
use crate::search::{Form, Goal, GoalId, Input, Member, MemberId, Memo, Search, Traits};

/// Whether no operator of the group can meet the goal by itself.
pub(in crate::search) fn is_enforced_only(goal: &Goal, memo: &Memo) -> bool {
    let placing = &memo[goal.group].placing;
    !placing.is_wide
        || goal.required.distribution == Distribution::Broadcast
        || (placing.first_phase.is_some() && !goal.progress.terms.is_unmoved)
}

impl Member {
    pub(in crate::search) fn is_exchange(&self) -> bool {
        self.physical().is_some_and(|physical| physical.way.is_none()) && *self.rule != SORT
    }
}

impl Memo {
    /// How many minor fragments the search takes there to be.
    pub(in crate::search) fn width(&self, goal: GoalId) -> u32 {
        if self[goal].required.distribution == Distribution::Singleton { 1 } else { self.workers }
    }

    /// The Sort or the exchange that an enforcer is.
    pub(in crate::search) fn enforcer(&self, member: MemberId, input: Plan) -> Option<Op<Plan>> {
        let physical = self[member].physical()?;
        Some(match self[member].is_exchange() {
            true => self.exchange(physical.goal, physical.inputs[0].goal, input).into(),
            false => Sort { input, order: self[physical.goal].required.order.clone() }.into(),
        })
    }

    fn exchange<C>(&self, goal: GoalId, below: GoalId, input: C) -> Exchange<C> {
        let Goal { required, group, .. } = &self[goal];
        let routing = Routing::enforcing(&required.distribution, &required.order);
        Exchange { input, routing, senders: self.width(below), first_phase: self[*group].placing.first_phase }
    }
}

impl Search<'_> {
    /// Whether the order of a parallel goal may come from a Sort at its top.
    pub(in crate::search) fn may_sort(&self, id: GoalId) -> bool {
        let (goal, profile) = (&self.memo[id], self.options.profile);
        let (group, terms, parallel) = (&self.memo[goal.group], goal.progress.terms, &self.options.parallel);
        match group.placing.first_phase {
            _ if !terms.is_parallel => true,
            Some(phase) => phase == FirstPhase::Aggregate && !terms.is_unmoved,
            None => {
                goal.required.distribution != Distribution::Singleton
                    || group.placing.is_bound
                    || !(parallel.is_insistent(profile) && parallel.is_large(group.rows, profile))
            }
        }
    }

    /// One for each place that the rows can be in before they are moved.
    pub(in crate::search) fn add_exchanges(&mut self, id: GoalId) {
        let Goal { group, required, share, progress, .. } = &self.memo[id];
        let (group, share, terms, placing) = (*group, *share, progress.terms, &self.memo[*group].placing);
        let rule = match (&required.distribution, required.order.is_empty()) {
            _ if !terms.is_parallel || terms.is_unmoved || placing.is_bound => return,
            (Distribution::Singleton, true) => &UNION_EXCHANGE,
            (Distribution::Singleton, false) => &MERGE_EXCHANGE,
            (_, false) => return,
            (Distribution::Random, _) => &ROUND_ROBIN,
            (Distribution::Hash(_), _) => &HASH_EXCHANGE,
            (Distribution::Broadcast, _) => &BROADCAST,
        };
        let origins = [
            (Distribution::Random, placing.is_wide),
            (Distribution::Singleton, placing.first_phase.is_none()),
        ];
        let origins =
            origins.into_iter().filter(|(origin, can_be)| *can_be && *origin != required.distribution);
        let asked: Vec<Traits> =
            origins.map(|(distribution, _)| Traits { distribution, ..required.clone() }).collect();
        for traits in asked {
            let below = self.memo.goal(group, traits, share, Terms { is_unmoved: true, ..terms });
            let rows = self.memo.flow(group).part(share);
            let operation = Operation::of_exchange(
                &self.memo.exchange(id, below, ()),
                &self.memo[group].plan,
                rows,
                self.memo.width(id),
            );
            let physical = self.costed(id, &operation, smallvec![Input { goal: below, runs: 1.0 }]);
            self.add_physical(Member { group, rule, source: None, form: Form::Physical(physical) });
        }
    }
}
