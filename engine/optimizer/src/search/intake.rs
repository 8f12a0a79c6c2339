//! Copying a logical plan into the memo: a group for each operator, and for each set of tables that can be joined.

use std::collections::HashMap;
use std::sync::Arc;

use planlab_plan::{Ids, JoinKind, NamedExpr, NodeId, Op, Origin, Plan, Project, WithId};
use smallvec::SmallVec;

use super::explore::Explorer;
use super::groups::Facts;
use super::joins::{Enumeration, JoinBlock, LeafSet};
use super::rules::{COPY_IN, ENUMERATE_JOINS, USE_REFLECTION};
use super::{Block, Event, GroupId, Logical, MemberId, Search, SearchRule, Subset};
use crate::reflection::Substitution;

pub(super) struct Intake<'s, 'a> {
    search: &'s mut Search<'a>,
    ids: &'s mut Ids,
    /// What is left of it.
    join_budget: u64,
    /// The subtrees that have a group. Two versions of a node can have one id.
    copied: HashMap<NodeId, SmallVec<[GroupId; 1]>>,
    /// The WITH queries whose rows come from a recursive one.
    endless: Vec<WithId>,
    substitutions: &'s [Substitution],
}

/// The group that an exploration rule's plan is an alternative for.
#[derive(Clone, Copy)]
struct Home {
    group: GroupId,
    rule: &'static SearchRule,
    source: Option<MemberId>,
}

enum Visit {
    Enter(Plan),
    /// Once its inputs, or the leaves of its block, have their groups.
    Leave(Plan, Option<Box<JoinBlock>>),
}

impl<'s, 'a> Intake<'s, 'a> {
    pub fn new(
        search: &'s mut Search<'a>,
        ids: &'s mut Ids,
        substitutions: &'s [Substitution],
    ) -> Intake<'s, 'a> {
        let join_budget = search.options.join_budget;
        Intake { search, ids, join_budget, copied: HashMap::new(), endless: Vec::new(), substitutions }
    }

    /// The group of the whole plan. Its own joins come first, and so get the budget before those of alternatives.
    /// Also gives the member that each substitution has become.
    pub fn take(mut self, plan: &Plan) -> (GroupId, Vec<Option<MemberId>>) {
        let root = self.copy_in(plan, None);
        let members = self.substitutions.iter().map(|substitution| self.substitute(substitution)).collect();
        let options = self.search.narrowed.clone();
        let mut explorer = Explorer::new(&options);
        let mut source = MemberId(0);
        while let Some(member) = self.search.memo.members.get(source.0 as usize) {
            let (group, node) = (member.group, member.logical().map(|logical| &logical.node));
            let tops_a_block = || self.search.memo.blocks.iter().any(|block| block.top == group);
            let node = node.filter(|node| {
                !matches!(node.op(), Op::Join(_)) || (member.rule == &COPY_IN && tops_a_block())
            });
            let found = node.map(|node| explorer.alternatives(node, self.search.estimator, self.ids));
            for (rule, plan) in found.into_iter().flatten() {
                self.search.events.push(Event::RuleFired { rule, group });
                let plan = self.fitted(plan, group);
                self.copy_in(&plan, Some(Home { group, rule, source: Some(source) }));
            }
            source.0 += 1;
        }
        (root, members)
    }

    /// None for one that was made outright, and so is a part of the plan already.
    fn substitute(&mut self, substitution: &Substitution) -> Option<MemberId> {
        let group = self.group_of(substitution.home.as_ref()?)?;
        self.search.events.push(Event::RuleFired { rule: &USE_REFLECTION, group });
        let source = self.search.memo[group].logical.first().copied();
        self.copy_in(&substitution.replacement, Some(Home { group, rule: &USE_REFLECTION, source }));
        self.search.memo[group].logical.last().copied()
    }

    /// All members of a group have the same columns, and are operators that have no group of their own.
    fn fitted(&mut self, plan: Plan, group: GroupId) -> Plan {
        let wanted = self.search.memo[group].plan.props();
        if plan.props().column_set == wanted.column_set && self.group_of(&plan).is_none() {
            return plan;
        }
        let items = wanted.columns.iter().map(NamedExpr::pass_through).collect();
        self.ids.node(Project { input: plan, items }, None)
    }

    fn copy_in(&mut self, plan: &Plan, home: Option<Home>) -> GroupId {
        self.search.estimator.rows(plan);
        let (mut visits, mut made) = (vec![Visit::Enter(plan.clone())], Vec::new());
        while let Some(visit) = visits.pop() {
            match visit {
                Visit::Enter(node) => match self.group_of(&node) {
                    Some(group) => made.push(group),
                    None => self.enter(node, &mut visits),
                },
                Visit::Leave(node, block) => {
                    let inputs = made.split_off(made.len() - parts(&node, block.as_deref()).len());
                    let home = home.filter(|_| visits.is_empty());
                    let group = match block {
                        Some(block) => self.add_block(&node, *block, &inputs, home),
                        None => self.add_operator(&node, &inputs, home),
                    };
                    self.copied.entry(node.id()).or_default().push(group);
                    made.push(group);
                }
            }
        }
        made[0]
    }

    fn group_of(&self, node: &Plan) -> Option<GroupId> {
        self.copied.get(&node.id())?.iter().copied().find(|group| self.search.memo[*group].plan.is(node))
    }

    fn enter(&mut self, node: Plan, visits: &mut Vec<Visit>) {
        if let Op::With(with) = node.op()
            && with.definition.nodes().any(|part| self.is_endless(part))
        {
            self.endless.push(with.id);
        }
        let block = JoinBlock::of(&node).map(Box::new);
        let parts = parts(&node, block.as_deref());
        visits.push(Visit::Leave(node, block));
        visits.extend(parts.into_iter().rev().map(Visit::Enter));
    }

    fn is_endless(&self, node: &Plan) -> bool {
        match node.op() {
            Op::WithRef(reference) => self.endless.contains(&reference.id),
            op => matches!(op, Op::Recursive(_)),
        }
    }

    fn add_group(&mut self, node: &Plan, inputs: &[GroupId], is_reordered: bool) -> GroupId {
        let mut facts = Facts::above(node.op(), inputs.iter().map(|input| &self.search.memo[*input].facts));
        facts.is_endless |= self.is_endless(node);
        facts.is_reordered |= is_reordered;
        facts.is_substituted |= self.substitutions.iter().flat_map(|own| &own.home).any(|home| home.is(node));
        self.search.add_group(node.clone(), facts)
    }

    fn add_operator(&mut self, node: &Plan, inputs: &[GroupId], home: Option<Home>) -> GroupId {
        let group = home.map_or_else(|| self.add_group(node, inputs, false), |home| home.group);
        let (rule, source) = home.map_or((&COPY_IN, None), |home| (home.rule, home.source));
        self.search.add_logical(group, rule, source, Logical::new(node.clone(), inputs.into()));
        group
    }

    /// `inputs` are the groups of the leaves that have a plan.
    fn add_block(
        &mut self,
        node: &Plan,
        graph: JoinBlock,
        inputs: &[GroupId],
        home: Option<Home>,
    ) -> GroupId {
        let (block, is_reordered) = (self.search.memo.blocks.len(), graph.leaves.len() > 2);
        let top = home.map_or_else(|| self.add_group(node, inputs, is_reordered), |home| home.group);
        let mut inputs = inputs.iter().copied();
        let leaves: Vec<_> =
            graph.leaves.iter().map(|leaf| leaf.plan.as_ref().and_then(|_| inputs.next())).collect();
        let singles =
            leaves.iter().enumerate().filter_map(|(at, leaf)| Some((LeafSet::single(at), (*leaf)?)));
        let mut groups: HashMap<LeafSet, GroupId> = HashMap::new();
        for (leaves, group) in singles.chain([(graph.all(), top)]) {
            self.search.memo[group].subset.get_or_insert(Subset { block, leaves });
            groups.insert(leaves, group);
        }
        self.ids.set_origin(Origin::Rule(ENUMERATE_JOINS.name));
        self.search.events.push(Event::RuleFired { rule: &ENUMERATE_JOINS, group: top });
        let Enumeration { pairs, order, fell_back, merged } = graph.enumerate(
            self.search.narrowed.join_order,
            &mut self.join_budget,
            self.search.estimator,
            self.ids,
        );
        if fell_back {
            let text = format!(
                "The join of {} has too many orders for a budget of {} pairs (planner.join_budget), so some of its joins were chosen greedily.",
                graph.names(graph.all()),
                self.search.options.join_budget
            );
            self.search.note(top, text);
        }
        for pair in pairs {
            let sides = [pair.left, pair.right];
            let inputs: SmallVec<[GroupId; 2]> =
                sides.iter().filter_map(|set| groups.get(set).copied()).collect();
            let plan = |input: &GroupId| self.search.memo[*input].plan.clone();
            let join = graph.join(&pair, plan(&inputs[0]), inputs.get(1).map(plan), self.ids);
            let group = *groups.entry(pair.set()).or_insert_with(|| {
                let group = self.add_group(&join, &inputs, is_reordered);
                self.search.memo[group].subset = Some(Subset { block, leaves: pair.set() });
                group
            });
            let commutes = pair.commutes && *graph.kind(&pair) == JoinKind::Inner;
            let (rule, source) = match home {
                Some(home) if group == top && pair.is_written => (home.rule, home.source),
                _ if pair.is_written => (&COPY_IN, None),
                _ => (&ENUMERATE_JOINS, None),
            };
            self.search.add_logical(group, rule, source, Logical { commutes, ..Logical::new(join, inputs) });
        }
        self.search.memo.blocks.push(Block { graph: Arc::new(graph), leaves, top, order, fell_back, merged });
        top
    }
}

/// What must have a group before the node can.
fn parts(node: &Plan, block: Option<&JoinBlock>) -> Vec<Plan> {
    match block {
        Some(block) => block.leaves.iter().filter_map(|leaf| leaf.plan.clone()).collect(),
        None => node.op().inputs().into_iter().cloned().collect(),
    }
}
