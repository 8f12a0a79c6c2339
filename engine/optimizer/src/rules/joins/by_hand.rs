//! A block of inner joins, put together in the order that a person chooses.

use planlab_plan::{Error, Ids, NodeId, Op, Origin, Plan, Result, Risk};

use super::graph::{JoinGraph, as_inner_join};
use crate::rules::wording::tables;

/// The block's inputs, and then the joins that have been made of them.
pub struct JoinBuilder<'a> {
    /// From the root down to the top of the block.
    path: Vec<&'a Plan>,
    graph: JoinGraph,
    pub pieces: Vec<JoinPiece>,
    pub ids: Ids,
}

#[derive(Clone)]
pub struct JoinPiece {
    pub plan: Plan,
    pub name: String,
    /// It is not yet part of a join.
    pub is_free: bool,
    is_input: bool,
}

impl<'a> JoinBuilder<'a> {
    /// The top of each block that has an order to choose.
    pub fn blocks(root: &Plan) -> Vec<NodeId> {
        let below_others = root.nodes().filter(|node| as_inner_join(node).is_none());
        let tops = below_others.flat_map(|node| node.op().inputs());
        tops.filter(|top| JoinGraph::of(top).leaves.len() > 2).map(Plan::id).collect()
    }

    pub fn new(root: &'a Plan, top: NodeId, mut ids: Ids) -> Result<JoinBuilder<'a>> {
        let path = root.path_to(top).filter(|_| JoinBuilder::blocks(root).contains(&top));
        let path = path.ok_or_else(|| Error::runtime("the plan has no such block of inner joins"))?;
        let graph = JoinGraph::of(path[path.len() - 1]);
        let all = graph.conditions.iter().chain(&graph.last_conditions);
        let mut keys = graph.conditions.iter();
        if let Some(fixed) = (all.clone().find(|condition| condition.expr.is_volatile()))
            .or_else(|| keys.find(|key| key.expr.risk() == Risk::BadValue))
        {
            return Err(Error::runtime(format!(
                "these joins must stay as they are, because {} can fail or vary",
                fixed.expr
            )));
        }
        let input =
            |plan: &Plan| JoinPiece { plan: plan.clone(), name: tables(plan), is_free: true, is_input: true };
        ids.set_origin(Origin::Query);
        Ok(JoinBuilder { pieces: graph.leaves.iter().map(input).collect(), path, graph, ids })
    }

    /// Joins two free pieces, with every condition that can now be checked.
    pub fn join(&mut self, pair: [usize; 2]) -> Result<()> {
        let is_free = |number: &usize| self.pieces.get(*number).is_some_and(|piece| piece.is_free);
        if pair[0] == pair[1] || !pair.iter().all(is_free) {
            return Err(Error::runtime("a join takes two inputs that are not yet joined"));
        }
        let [left, right] = pair.map(|number| {
            self.pieces[number].is_free = false;
            self.pieces[number].clone()
        });
        let (outer, is_last) = (&self.top().props().outer, self.pieces.iter().all(|piece| !piece.is_free));
        let plan = self.graph.join(left.plan.clone(), right.plan.clone(), outer, is_last, &mut self.ids);
        let sign = if plan.op().conjuncts().is_empty() { '×' } else { '⋈' };
        let name = format!("{} {sign} {}", left.as_operand(), right.as_operand());
        self.pieces.push(JoinPiece { plan, name, is_free: true, is_input: false });
        Ok(())
    }

    /// What [`JoinBuilder::join`] would make.
    pub fn prospect(&self, pair: [usize; 2]) -> Option<JoinPiece> {
        let (path, graph) = (self.path.clone(), self.graph.clone());
        let mut trial = JoinBuilder { path, graph, pieces: self.pieces.clone(), ids: self.ids.clone() };
        trial.join(pair).ok()?;
        trial.pieces.pop()
    }

    pub fn has_filter_above(&self) -> bool {
        self.path.iter().nth_back(1).is_some_and(|parent| matches!(parent.op(), Op::Filter(_)))
    }

    /// The whole plan, once one piece is left.
    pub fn finish(&self) -> Result<Plan> {
        match self.pieces.iter().filter(|piece| piece.is_free).collect::<Vec<_>>().as_slice() {
            [only] => Ok(Plan::replacing(&self.path, only.plan.clone())),
            _ => Err(Error::runtime("some inputs are not yet joined")),
        }
    }

    fn top(&self) -> &'a Plan {
        self.path[self.path.len() - 1]
    }
}

impl JoinPiece {
    /// Those of its own join.
    pub fn conditions(&self) -> Vec<String> {
        let own = self.plan.op().conjuncts().iter().filter(|_| !self.is_input);
        own.map(|conjunct| conjunct.expr.to_string()).collect()
    }

    fn as_operand(&self) -> String {
        if self.name.contains(' ') { format!("({})", self.name) } else { self.name.clone() }
    }
}
