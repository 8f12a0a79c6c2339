//! The record of a search: the winner, all that lost, and what happened in which order.

use planlab_plan::{Description, Ids, Method, NodeId, Op, Plan};

use super::detour::Detour;
use super::goals::Terms;
use super::{Convention, Event, Form, GroupId, MemberId, Memo, Note, Search, SearchOptions, Traits};
use crate::Estimator;
use crate::reflection::Matching;
use crate::rules::wording::tables;

pub struct Searched {
    pub(super) memo: Memo,
    pub(super) events: Vec<Event>,
    pub(super) notes: Vec<Note>,
    pub(super) best: Alternative,
    pub(super) root: GroupId,
    pub(super) options: SearchOptions,
    pub(super) ids: Ids,
    pub(super) matching: Matching,
    /// For each of its substitutions.
    pub(super) substitutes: Vec<Option<MemberId>>,
}

/// A physical plan for the whole query.
#[derive(Clone)]
pub struct Alternative {
    pub plan: Plan,
    pub cost: f64,
    /// The part of `plan` that begins at the member which was asked for.
    pub subplan: Plan,
    /// The physical members of the record that it is made of, parents first. The winner has one for each node
    /// that is costed. Another plan lacks those that were made for it alone.
    pub members: Vec<(NodeId, MemberId)>,
}

impl Alternative {
    pub fn member_of(&self, node: NodeId) -> Option<MemberId> {
        self.members.iter().find(|(own, _)| *own == node).map(|(_, member)| *member)
    }
}

impl Searched {
    pub fn plan(&self) -> &Plan {
        &self.best.plan
    }

    pub fn best(&self) -> &Alternative {
        &self.best
    }

    /// For making more operators beside those of its plans.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    pub fn memo(&self) -> &Memo {
        &self.memo
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn matching(&self) -> &Matching {
        &self.matching
    }

    /// The logical member that the substitution at this position became.
    pub fn member_of_substitution(&self, position: usize) -> Option<MemberId> {
        self.substitutes[position]
    }

    /// The group of the whole query.
    pub fn root(&self) -> GroupId {
        self.root
    }

    /// A few words for people: the tables that it joins, or its top operator and the tables below that.
    pub fn label(&self, group: GroupId) -> String {
        let group = &self.memo[group];
        match (group.subset, group.plan.op()) {
            (Some(subset), _) if subset.leaves.len() > 1 => {
                self.memo.blocks[subset.block].graph.names(subset.leaves)
            }
            (_, op) if op.inputs().is_empty() => group.plan.describe().title(),
            _ => format!("{} of {}", group.plan.describe().title(), tables(&group.plan)),
        }
    }

    /// A member's operator, as a plan would show it.
    pub fn describe(&self, member: MemberId) -> Description {
        self.node(member).describe()
    }

    /// What is required of a physical member, or the longer order that it has anyway.
    pub fn delivered(&self, member: MemberId) -> Traits {
        let Some(physical) = self.memo[member].physical() else {
            return Traits { convention: Convention::Logical, ..Traits::default() };
        };
        let (node, required) = (self.node(member), &self.memo[physical.goal].required);
        let own = match (node.op(), node.method()) {
            (_, Method::IndexScan { .. } | Method::MergeJoin { .. } | Method::InOrder) => node.order(),
            (Op::Limit(limit), _) if limit.top_n => node.order(),
            (_, Method::StreamAggregate) => self.memo[physical.inputs[0].goal].required.order.clone(),
            _ => Vec::new(),
        };
        if own.len() > required.order.len() {
            Traits { order: own, ..required.clone() }
        } else {
            required.clone()
        }
    }

    /// The cheapest plan for the whole query that uses `member`, even if that is logical or was pruned.
    /// None if all methods for a logical member are off, and its group has another that can run.
    pub fn alternative(&self, member: MemberId, estimator: &mut Estimator) -> Option<Alternative> {
        let rewritten = &self.memo[self.root].plan;
        estimator.rows(rewritten);
        let mut search = Search::new(self.memo.clone(), &self.options, estimator);
        search.detour = Some(Detour::to(member, &self.memo));
        let goal = self.memo[member].physical().map(|physical| &self.memo[physical.goal]);
        let is_parallel = goal.is_some_and(|goal| goal.progress.terms.is_parallel);
        let terms = Terms { is_detour: true, is_parallel, ..Terms::default() };
        let goal = search.memo.goal(self.root, Traits::default(), 1.0, terms);
        search.solve(goal, f64::INFINITY);
        let mut found = search.memo.extract(goal, rewritten, &mut self.ids.clone())?;
        found.members.retain(|(_, own)| (own.0 as usize) < self.memo.members.len());
        Some(found)
    }

    /// The member over the logical plans of its inputs.
    fn node(&self, id: MemberId) -> Plan {
        let member = &self.memo[id];
        match (&member.form, self.memo.way_of(id)) {
            (Form::Logical(logical), _) => logical.node.clone(),
            (_, Some((logical, way))) => way.how.apply(&logical.node, logical.node.op().clone()),
            (Form::Physical(_), None) => {
                let plan = &self.memo[member.group].plan;
                self.memo
                    .enforcer(id, plan.clone())
                    .map_or(plan.clone(), |op| plan.implemented(op, Method::Plain))
            }
        }
    }
}
