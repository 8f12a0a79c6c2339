//! Goals, and the physical members that can meet them: traits go down to the inputs, or an enforcer adds them.

use planlab_plan::{Delivery, Distribution, Method, Op, OrderedExpr, Spread};
use smallvec::{SmallVec, smallvec};

use super::parallel::is_enforced_only;
use super::rules::SORT;
use super::score::{Score, effort};
use super::turns::Turns;
use super::ways::{Site, Way};
use super::{
    Form, Goal, GoalId, GroupId, Input, Logical, Member, MemberId, Memo, Outcome, Physical, Search, Traits,
};
use crate::cost::{Flow, Operation, Reading, Work};
use crate::formula::Sheet;

/// How far the search of a goal has come.
#[derive(Clone, Default)]
pub(super) struct Progress {
    pub terms: Terms,
    pub turns: Turns,
    pub was_begun: bool,
    /// Whether the winner is final, or it is certain that there is none.
    pub is_solved: bool,
    /// The most that a plan may cost and still be of use.
    pub bound: f64,
    /// No plan costs less. While the goal is searched, the least of its members so far.
    pub floor: f64,
    pub score: Score,
}

/// What tells goals apart, besides their traits and their share.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Terms {
    /// Whether only a LIMIT above may ever end its rows.
    pub must_stream: bool,
    /// Whether its plan must use the member that an alternative is wanted for.
    pub is_detour: bool,
    /// Whether its plan may have exchanges.
    pub is_parallel: bool,
    /// Whether an exchange reads it, so that its own top may not be another.
    pub is_unmoved: bool,
}

type Orders = SmallVec<[Vec<OrderedExpr>; 2]>;

impl Memo {
    /// Made if the group has none like it. An order that its rows cannot fail to have counts as none.
    pub(super) fn goal(&mut self, id: GroupId, required: Traits, share: f64, mut terms: Terms) -> GoalId {
        let group = &self[id];
        if !group.placing.is_wide && required.distribution == Distribution::Singleton {
            (terms.is_parallel, terms.is_unmoved) = (false, false);
        }
        let fits = |goal: &Goal| {
            goal.share == share
                && goal.progress.terms == terms
                && goal.required.distribution == required.distribution
                && group.has_as_one(&goal.required.order, &required.order)
        };
        if let Some(found) = group.goals.iter().find(|goal| fits(&self[**goal])) {
            return *found;
        }
        if !required.order.is_empty() && group.order_props().order_implies(&[], &required.order) {
            return self.goal(id, required.unordered(), share, terms);
        }
        let progress = Progress { terms, ..Progress::default() };
        let mut goal = Goal { group: id, required, share, members: Vec::new(), winner: None, progress };
        if terms.is_parallel {
            goal.progress.turns =
                Turns::only(if is_enforced_only(&goal, self) { &[] } else { &group.placing.members });
        }
        let made = GoalId(self.goals.len() as u32);
        self.goals.push(goal);
        self[id].goals.push(made);
        made
    }

    /// No plan for the goal costs less. An order is never free, so the same rows without one bound it too.
    pub(super) fn floor(&self, id: GoalId) -> f64 {
        let goal = &self[id];
        let group = &self[goal.group];
        if goal.progress.is_solved
            || goal.required.order.is_empty()
            || group.facts.has_aggregate
            || goal.progress.terms.is_parallel
        {
            return goal.progress.floor;
        }
        let unordered = group.goals.iter().map(|other| &self[*other]).find(|other| {
            other.required.order.is_empty()
                && other.share == goal.share
                && other.progress.terms == Terms::default()
        });
        goal.progress.floor.max(unordered.map_or(0.0, |other| other.progress.floor))
    }

    pub(super) fn flow(&self, group: GroupId) -> Flow {
        Flow::of(&self[group].plan, self[group].rows)
    }

    /// The order that a way needs of each input to deliver what the goal requires. None if it cannot.
    fn input_orders(&self, goal: &Goal, logical: &Logical, way: &Way) -> Option<Orders> {
        let (op, method, wanted) = (logical.node.op(), &way.how.method, &goal.required.order);
        let delivery = match method {
            Method::IndexScan { backward: true, .. } if wanted.is_empty() => return None,
            _ if wanted.is_empty() => Delivery::Certain,
            // The node says which side is held, and the way may say otherwise.
            _ if op.any_join().is_some_and(|join| join.build != way.how.build) => {
                let node = way.how.apply(&logical.node, op.clone());
                node.op().delivery(method, self[goal.group].order_props(), wanted)
            }
            _ => op.delivery(method, self[goal.group].order_props(), wanted),
        };
        let passed = match delivery {
            Delivery::Certain => None,
            // To sort below a LIMIT that has no order of its own would pick other rows, and save nothing.
            Delivery::IfInput(..) if matches!(op, Op::Limit(_)) => return None,
            Delivery::IfInput(input, order) => Some((input, order)),
            Delivery::Never => return None,
        };
        if *method == Method::StreamAggregate {
            return Some(smallvec![grouping_order(passed.map_or(Vec::new(), |(_, order)| order), way)?]);
        }
        let mut orders: Orders =
            (0..logical.inputs.len()).map(|input| op.needed_order(method, input)).collect();
        if let Some((input, order)) = passed {
            let (props, needed) = (self[logical.inputs[input]].order_props(), &orders[input]);
            if !needed.is_empty() && !props.order_implies(&order, needed) {
                return None;
            }
            orders[input] = order;
        }
        Some(orders)
    }
}

/// `start`, if it has only keys of a streaming aggregate, and then the other keys.
fn grouping_order(mut start: Vec<OrderedExpr>, way: &Way) -> Option<Vec<OrderedExpr>> {
    let has = |order: &[OrderedExpr], key: &OrderedExpr| order.iter().any(|own| own.expr == key.expr);
    if !start.iter().all(|key| has(&way.sequence, key)) {
        return None;
    }
    for key in &way.sequence {
        if !has(&start, key) {
            start.push(key.clone());
        }
    }
    Some(start)
}

impl Search<'_> {
    /// Sorts the group's best plan without an order, if the goal requires one.
    pub(super) fn add_sort(&mut self, id: GoalId) {
        let goal = &self.memo[id];
        if goal.required.order.is_empty() || !self.may_sort(id) {
            return;
        }
        let (group, terms) = (goal.group, goal.progress.terms);
        let flow = self.memo.flow(group).part(self.model.share_of_one(self.memo.width(id)));
        let work = Work::Sort { input: flow, keys: goal.required.order.len() as f64 };
        let operation = Operation { work, output: flow.part(goal.share), is_logical: false };
        let below = Terms { must_stream: false, is_unmoved: false, ..terms };
        let inputs = smallvec![Input {
            goal: self.memo.goal(group, goal.required.unordered(), 1.0, below),
            runs: 1.0
        }];
        let physical = Physical { faults: terms.must_stream.into(), ..self.costed(id, &operation, inputs) };
        self.add_physical(Member { group, rule: &SORT, source: None, form: Form::Physical(physical) });
    }

    pub(super) fn implement_all(&mut self, goal: GoalId, source: MemberId) {
        let ways = self.ways(source);
        for way in ways.clone() {
            if !self.memo[goal].progress.terms.is_parallel {
                self.implement(goal, source, way, &Spread::new());
                continue;
            }
            for spread in self.spreads(goal, source, &self.memo.ways[way], &self.memo.ways[ways.clone()]) {
                self.implement(goal, source, way, &spread);
            }
        }
    }

    fn ways(&mut self, source: MemberId) -> std::ops::Range<usize> {
        let member = &self.memo[source];
        let Some(logical) = member.logical() else { return 0..0 };
        if let Some(known) = &logical.ways {
            return known.clone();
        }
        let sides = [0, 1].map(|side| logical.inputs.get(side).map_or(0.0, |input| self.memo[*input].rows));
        let (options, narrowed, estimator) = (self.options, &self.narrowed, &mut *self.estimator);
        let (is_commuted, is_endless) = (member.is_commuted(), self.memo[member.group].facts.is_endless);
        let mut ways = Site { logical, is_commuted, sides, is_endless, options, narrowed, estimator }.ways();
        // A nested loop would only lose to the hash join beside it.
        if self.memo.is_large() && ways.iter().any(|way| way.how.method == Method::HashJoin) {
            ways.retain(|way| way.how.method != Method::NestedLoop);
        }
        let range = self.memo.ways.len()..self.memo.ways.len() + ways.len();
        self.memo.ways.extend(ways);
        if let Form::Logical(logical) = &mut self.memo[source].form {
            logical.ways = Some(range.clone());
        }
        self.commute(source);
        range
    }

    /// An input for which `spread` has no distribution is in the same one fragment.
    fn implement(&mut self, id: GoalId, source: MemberId, position: usize, spread: &Spread) -> Option<()> {
        let (goal, logical, way) = (&self.memo[id], self.memo[source].logical()?, &self.memo.ways[position]);
        let (group, share, terms, op) = (goal.group, goal.share, goal.progress.terms, logical.node.op());
        let detour = if terms.is_detour { self.detour.as_ref()?.input_of(source, logical)? } else { None };
        let orders = self.memo.input_orders(goal, logical, way)?;
        let whole: SmallVec<[Flow; 2]> = logical.inputs.iter().map(|input| self.memo.flow(*input)).collect();
        let (mut read, mut faults) = (whole.clone(), u32::from(way.is_off));
        let each = self.model.share_of_one(self.memo.width(id));
        let mut asked: SmallVec<[_; 2]> = SmallVec::new();
        for (number, (&input, order)) in logical.inputs.iter().zip(orders).enumerate() {
            let demand = way.how.demand(op, number, &whole, share);
            let share = if self.model.stops_early() { demand.share } else { 1.0 };
            let (is_endless, is_detour) = (self.memo[input].facts.is_endless, detour == Some(number));
            let must_stream = match demand.reading {
                Reading::LooksUp if is_detour => return None,
                Reading::LooksUp => continue,
                Reading::Streams => is_endless && terms.must_stream,
                Reading::Stops => is_endless,
                Reading::Drains => false,
            };
            faults += u32::from(is_endless && terms.must_stream && !must_stream);
            let distribution = spread.get(number).cloned().unwrap_or_default();
            read[number] = whole[number].part(if distribution == Distribution::Broadcast {
                share
            } else {
                share * each
            });
            // A fragment runs only once.
            let is_repeated = matches!((op, number), (Op::DependentJoin(_), 1) | (Op::Recursive(_), _));
            let is_parallel = terms.is_parallel && !is_repeated;
            let terms = Terms { must_stream, is_detour, is_parallel, is_unmoved: false };
            asked.push((
                input,
                Traits { order, distribution, ..Traits::default() },
                share,
                terms,
                demand.runs,
            ));
        }
        let (rule, own) = (way.rule, share * each);
        let operation = way.how.operation(op, &read, self.memo.flow(group).part(own), own);
        let reads_reflection = matches!(op, Op::Scan(scan) if scan.table.reflection.is_some());
        let mut inputs = SmallVec::new();
        for (input, required, share, terms, runs) in asked {
            inputs.push(Input { goal: self.memo.goal(input, required, share, terms), runs });
        }
        let mut physical =
            Physical { way: Some(position as u32), faults, ..self.costed(id, &operation, inputs) };
        // A tie goes to the reflection, which was made to be read.
        if reads_reflection {
            physical.effort /= 2.0;
        }
        self.add_physical(Member { group, rule, source: Some(source), form: Form::Physical(physical) });
        Some(())
    }

    pub(super) fn costed(
        &self,
        goal: GoalId,
        operation: &Operation,
        inputs: SmallVec<[Input; 2]>,
    ) -> Physical {
        let own_cost = self.model.total(&self.model.cost(operation, &mut Sheet::silent())).min(f64::MAX);
        let effort = effort(operation).min(f64::MAX);
        Physical { goal, inputs, own_cost, outcome: Outcome::Untried, way: None, faults: 0, effort }
    }

    pub(super) fn add_physical(&mut self, member: Member) {
        let Some(goal) = member.physical().map(|physical| physical.goal) else { return };
        let id = self.add_member(member);
        self.memo[goal].members.push(id);
        self.spent += 1;
    }
}
