//! From the winners in the memo to a plan.

use planlab_plan::{Ids, Method, NodeId, Op, Origin, Plan};

use super::ways::Way;
use super::{Alternative, GoalId, Logical, MemberId, Memo};

impl Memo {
    /// What a physical member implements, and how. None for an enforcer.
    pub(super) fn way_of(&self, member: MemberId) -> Option<(&Logical, &Way)> {
        let member = &self[member];
        Some((self[member.source?].logical()?, &self.ways[member.physical()?.way? as usize]))
    }

    /// None if the goal has no winner. `rewritten` lends its nodes' identities to the joins that are new.
    pub(super) fn extract(&self, root: GoalId, rewritten: &Plan, ids: &mut Ids) -> Option<Alternative> {
        let winners = self.winners_below(root)?;
        let nodes = winners.iter().filter_map(|(_, member)| self.way_of(*member));
        let mut spare = SpareJoins::new(rewritten, nodes.map(|(logical, _)| logical.node.id()).collect());
        let (mut built, mut members, mut subplan) = (Vec::<Plan>::new(), Vec::new(), None);
        for &(goal, member) in winners.iter().rev() {
            let node = match self.way_of(member) {
                Some((logical, way)) => {
                    let mut op = logical.node.op().clone();
                    for (number, input) in op.inputs_mut().into_iter().enumerate() {
                        *input = match way.how.method {
                            Method::IndexJoin { .. } if number == 1 => input
                                .implemented(input.op().clone(), Method::IndexLookup)
                                .planned_for(self[logical.inputs[1]].rows),
                            _ => built.pop()?,
                        };
                    }
                    way.how.apply(spare.identity_for(&logical.node), op)
                }
                None => {
                    let enforcer = self.enforcer(member, built.pop()?)?;
                    let span = enforcer.exprs().first().and_then(|key| key.span());
                    ids.set_origin(Origin::Rule(self[member].rule.name));
                    let node = ids.node(enforcer, span);
                    node.implemented(node.op().clone(), Method::Plain)
                }
            };
            let node = node.planned_for(self[self[goal].group].rows);
            // Inputs come first, so nothing recurses when a parent's properties are worked out.
            node.props();
            if subplan.is_none() && self[goal].progress.terms.is_detour {
                subplan = Some(node.clone());
            }
            members.push((node.id(), member));
            built.push(node);
        }
        let plan = built.pop()?;
        members.reverse();
        Some(Alternative {
            cost: self[root].winner?.cost,
            subplan: subplan.unwrap_or(plan.clone()),
            plan,
            members,
        })
    }

    /// Parents first, and inputs in order.
    pub(super) fn winners_below(&self, root: GoalId) -> Option<Vec<(GoalId, MemberId)>> {
        let (mut winners, mut waiting) = (Vec::new(), vec![root]);
        while let Some(goal) = waiting.pop() {
            let member = self[goal].winner?.member;
            waiting.extend(self[member].physical()?.inputs.iter().rev().map(|input| input.goal));
            winners.push((goal, member));
        }
        Some(winners)
    }
}

/// The joins of the rewritten plan, so that the page can show one of them moving where the search made a new one.
struct SpareJoins<'a> {
    joins: Vec<&'a Plan>,
    taken: Vec<NodeId>,
}

impl<'a> SpareJoins<'a> {
    fn new(rewritten: &'a Plan, taken: Vec<NodeId>) -> SpareJoins<'a> {
        SpareJoins {
            joins: rewritten.nodes().filter(|node| matches!(node.op(), Op::Join(_))).collect(),
            taken,
        }
    }

    /// For a new join, one that is in no use: best that which had one of its conditions.
    fn identity_for(&mut self, node: &'a Plan) -> &'a Plan {
        if !matches!(node.op(), Op::Join(_)) || self.joins.iter().any(|join| join.id() == node.id()) {
            return node;
        }
        let shares_a_condition = |join: &Plan| {
            join.op().conjuncts().iter().any(|old| node.op().conjuncts().iter().any(|own| own.id == old.id))
        };
        let shares_a_table = |join: &Plan| join.props().column_set.intersects(&node.props().column_set);
        let free = || self.joins.iter().copied().filter(|join| !self.taken.contains(&join.id()));
        let spare =
            free().find(|join| shares_a_condition(join)).or_else(|| free().find(|join| shares_a_table(join)));
        self.taken.extend(spare.map(|join| join.id()));
        spare.unwrap_or(node)
    }
}
