//! Adding groups and logical members, and what the search must know of each group.

use std::sync::OnceLock;

use planlab_plan::{Join, Op, OrderedExpr, Plan, Props};
use smallvec::SmallVec;

use super::rules::COMMUTE_JOIN;
use super::{Event, Form, Group, GroupId, Logical, Member, MemberId, Note, Search, SearchRule};

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// Whether its rows come from a recursive query, which may never end.
    pub is_endless: bool,
    /// Whether an aggregate lies below it. That suits its input's order to the one required of it, so asking for
    /// an order can turn up a cheaper plan than asking for none.
    pub has_aggregate: bool,
    /// Whether its keys come from joins that are reordered. Another order may not show that they are keys.
    pub is_reordered: bool,
    /// Whether a reflection can stand in at or below it. Its plan cannot show the keys and equal columns of the tables.
    pub is_substituted: bool,
    keyless: OnceLock<Box<Props>>,
}

impl Facts {
    /// Of an operator over groups with these facts.
    pub fn above<'a>(op: &Op<Plan>, inputs: impl Iterator<Item = &'a Facts>) -> Facts {
        let is_aggregate = matches!(op, Op::Aggregate(_));
        let own = Facts {
            is_endless: matches!(op, Op::Recursive(_)),
            has_aggregate: is_aggregate,
            ..Facts::default()
        };
        inputs.fold(own, |facts, input| Facts {
            is_endless: facts.is_endless || input.is_endless,
            has_aggregate: facts.has_aggregate || input.has_aggregate,
            is_reordered: facts.is_reordered || (input.is_reordered && !is_aggregate),
            is_substituted: facts.is_substituted || input.is_substituted,
            ..facts
        })
    }
}

impl Group {
    /// Whether one goal serves for both orders. Many joins ask a set of tables for one of several equal columns.
    /// Other orders are kept apart even if they come to the same, so that each goes down as the verifier follows it.
    pub(super) fn has_as_one(&self, a: &[OrderedExpr], b: &[OrderedExpr]) -> bool {
        let ([x], [y], Some(_)) = (a, b, self.subset) else { return a == b };
        let classes = &self.order_props().equivalences;
        let are_equal = |(x, y)| classes.iter().any(|class| class.contains(x) && class.contains(y));
        (x.descending, x.nulls_first) == (y.descending, y.nulls_first)
            && (x.expr == y.expr || x.expr.as_column().zip(y.expr.as_column()).is_some_and(are_equal))
    }

    /// What every plan of the group can prove of itself, as far as orders depend on it.
    pub(super) fn order_props(&self) -> &Props {
        let props = self.plan.props();
        if self.facts.is_substituted || self.placing.first_phase.is_some() {
            let (columns, column_set) = (&props.columns, &props.column_set);
            let bare =
                || Props { columns: columns.clone(), column_set: column_set.clone(), ..Props::default() };
            return self.facts.keyless.get_or_init(|| Box::new(bare()));
        }
        if !self.facts.is_reordered || (props.keys.is_empty() && !props.has_at_most_one_row()) {
            return props;
        }
        self.facts
            .keyless
            .get_or_init(|| Box::new(Props { keys: Vec::new(), max_rows: None, ..props.clone() }))
    }
}

impl Search<'_> {
    pub(super) fn add_group(&mut self, plan: Plan, facts: Facts) -> GroupId {
        let (id, rows) = (GroupId(self.memo.groups.len() as u32), self.estimator.rows(&plan));
        self.memo.groups.push(Group {
            plan,
            rows,
            subset: None,
            logical: Vec::new(),
            goals: Vec::new(),
            facts,
            placing: Default::default(),
        });
        self.events.push(Event::GroupMade(id));
        id
    }

    pub(super) fn add_member(&mut self, member: Member) -> MemberId {
        let id = MemberId(self.memo.members.len() as u32);
        let is_enforcer = member.physical().is_some_and(|physical| physical.way.is_none());
        self.events.push(if is_enforcer { Event::EnforcerAdded(id) } else { Event::MemberAdded(id) });
        self.memo.members.push(member);
        id
    }

    pub(super) fn add_logical(
        &mut self,
        group: GroupId,
        rule: &'static SearchRule,
        source: Option<MemberId>,
        logical: Logical,
    ) -> MemberId {
        let id = self.add_member(Member { group, rule, source, form: Form::Logical(logical) });
        self.memo[group].logical.push(id);
        id
    }

    /// Gives a join its twin, which has the inputs swapped.
    pub(super) fn commute(&mut self, source: MemberId) {
        let (member, group) = (&self.memo[source], self.memo[source].group);
        let Some(logical) = member.logical().filter(|logical| logical.commutes && !member.is_commuted())
        else {
            return;
        };
        let Op::Join(join) = logical.node.op() else { return };
        let swapped = Join::new(join.kind.clone(), join.right.clone(), join.left.clone(), join.on.clone());
        let twin =
            Logical::new(logical.node.with_op(swapped), logical.inputs.iter().rev().copied().collect());
        self.events.push(Event::RuleFired { rule: &COMMUTE_JOIN, group });
        let twin = self.add_logical(group, &COMMUTE_JOIN, Some(source), Logical { commutes: true, ..twin });
        if let Form::Logical(logical) = &mut self.memo[source].form {
            logical.twin = Some(twin);
        }
    }

    pub(super) fn note(&mut self, group: GroupId, text: String) {
        self.events.push(Event::Noted(self.notes.len() as u32));
        self.notes.push(Note { group, text });
    }
}

impl Logical {
    pub(super) fn new(node: Plan, inputs: SmallVec<[GroupId; 2]>) -> Logical {
        Logical { node, inputs, commutes: false, twin: None, ways: None, least: None }
    }
}

impl Member {
    pub(super) fn is_commuted(&self) -> bool {
        std::ptr::eq(self.rule, &COMMUTE_JOIN)
    }
}
