//! Join order: a block of joins as a hypergraph, and the pairs of its subsets that may be joined.
//!
//! A set of leaves has every edge applied that lies within it, and no other. So all trees of one set give the
//! same rows, and a set can stand for a group of the memo.

mod conflicts;
mod dphyp;
mod enumerate;
mod equalities;
mod greedy;
mod leaf_set;
mod left_deep;
mod pairs;
mod read;
mod refusals;

pub use conflicts::Conflict;
use conflicts::Written;
pub use enumerate::Enumeration;
use equalities::Class;
pub use leaf_set::LeafSet;
pub use pairs::Pair;
use planlab_plan::{Conjunct, JoinKind, Plan};
pub use refusals::Refusal;

use crate::rules::wording::listed;

#[derive(Clone, Default)]
pub struct JoinBlock {
    /// In the order of the incoming tree.
    pub leaves: Vec<Leaf>,
    pub edges: Vec<Edge>,
    /// The operators of the incoming tree, inputs first.
    written: Vec<Written>,
    classes: Vec<Class>,
    /// Each lists the parts of some inner joins that no condition links, so that only products can.
    islands: Vec<Vec<LeafSet>>,
}

#[derive(Clone)]
pub struct Leaf {
    pub name: String,
    /// None for a filter between joins. It is placed like a semi join, with this leaf for its right side.
    pub plan: Option<Plan>,
}

/// One condition of an inner join, or a whole join of another kind.
#[derive(Clone)]
pub struct Edge {
    pub kind: JoinKind,
    pub conditions: Vec<Conjunct>,
    /// The leaves that must be there when it is applied, by the side that they came in on.
    pub left: LeafSet,
    pub right: LeafSet,
    /// The leaves that its conditions name.
    pub reads: LeafSet,
    pub conflicts: Vec<Conflict>,
    role: Role,
    /// Its operator, among those of the incoming tree.
    source: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Of an inner join. If it can be a key, these are the leaves that each operand reads.
    Condition(Option<[LeafSet; 2]>),
    /// Of an inner join, and part of a [`Class`], which applies it or one that is as good.
    Equality,
    /// Of an inner join. It can fail, so it waits for all that it came after.
    Late,
    /// A join that keeps its conditions to itself, with this many keys among them.
    Whole { keys: u16 },
}

impl JoinBlock {
    pub fn all(&self) -> LeafSet {
        LeafSet::first_n(self.leaves.len())
    }

    /// "a, b and c".
    pub fn names(&self, set: LeafSet) -> String {
        listed(set.iter().map(|leaf| &self.leaves[leaf].name))
    }
}

impl Edge {
    fn needs(&self) -> LeafSet {
        self.left | self.right
    }

    fn is_whole(&self) -> bool {
        matches!(self.role, Role::Whole { .. })
    }
}
