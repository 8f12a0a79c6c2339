//! The memo: groups of equivalent operators, and what the search found out about them. It only grows.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use planlab_plan::Plan;
use smallvec::SmallVec;

use super::goals::Progress;
use super::groups::Facts;
use super::joins::{JoinBlock, LeafSet};
use super::parallel::Placing;
use super::ways::Way;
use super::{JoinOrder, SearchRule, Traits};

#[derive(Clone, Default)]
pub struct Memo {
    pub groups: Vec<Group>,
    pub members: Vec<Member>,
    pub goals: Vec<Goal>,
    pub blocks: Vec<Block>,
    pub(super) ways: Vec<Way>,
    /// The width of each fragment that is spread, while plans are compared.
    pub(super) workers: u32,
}

/// Ways to make the same rows.
#[derive(Clone)]
pub struct Group {
    /// One logical plan for these rows, which gives the group its properties and its estimate.
    pub plan: Plan,
    pub rows: f64,
    /// Which leaves of a block of joins it covers. A group that tops one block and is a leaf of another has the first.
    pub subset: Option<Subset>,
    /// The physical members are listed by their goals.
    pub logical: Vec<MemberId>,
    pub goals: Vec<GoalId>,
    pub(super) facts: Facts,
    pub(super) placing: Placing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subset {
    /// Its position in [`Memo::blocks`].
    pub block: usize,
    pub leaves: LeafSet,
}

/// Joins that may be done in several orders.
#[derive(Clone)]
pub struct Block {
    pub graph: Arc<JoinBlock>,
    /// For each leaf of the graph. One that stands for a Filter has no group.
    pub leaves: Vec<Option<GroupId>>,
    /// The group of all leaves.
    pub top: GroupId,
    pub order: JoinOrder,
    /// Whether the budget was too small for `order`.
    pub fell_back: bool,
    /// The sets that were joined greedily, in order.
    pub merged: Vec<LeafSet>,
}

/// An operator whose inputs are groups.
#[derive(Clone)]
pub struct Member {
    pub group: GroupId,
    pub rule: &'static SearchRule,
    /// The logical member that the rule was applied to. Enforcers and what was copied in have none.
    pub source: Option<MemberId>,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Logical(Logical),
    Physical(Physical),
}

#[derive(Clone)]
pub struct Logical {
    /// The operator, over the plans of its input groups.
    pub node: Plan,
    pub inputs: SmallVec<[GroupId; 2]>,
    /// Whether the group has it with its inputs swapped too, or will have once it is searched.
    pub(super) commutes: bool,
    pub(super) twin: Option<MemberId>,
    /// Its part of the memo's ways, from when it is first searched.
    pub(super) ways: Option<Range<usize>>,
    /// The least that it or its twin was found to cost, where no order was required.
    pub(super) least: Option<f64>,
}

#[derive(Clone)]
pub struct Physical {
    /// What it was made for.
    pub goal: GoalId,
    /// What it asks of its inputs. An index join reads its table itself, and has only one.
    pub inputs: SmallVec<[Input; 2]>,
    /// Of the operator alone.
    pub own_cost: f64,
    pub outcome: Outcome,
    /// Its position among the memo's ways. An enforcer has none.
    pub(super) way: Option<u32>,
    /// Its own part of a [`super::score::Score`].
    pub(super) faults: u32,
    pub(super) effort: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub goal: GoalId,
    /// How often it runs for one run of the member.
    pub runs: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// Only while the search runs.
    Untried,
    /// With the best plans for its inputs.
    Costed { cost: f64 },
    /// It cannot cost less than `at_least`, and only up to `bound` was of use.
    Pruned { at_least: f64, bound: f64 },
}

/// A question put to a group: its cheapest plan with these traits.
#[derive(Clone)]
pub struct Goal {
    pub group: GroupId,
    pub required: Traits,
    /// The share of the rows that is read before a LIMIT above has enough. 1 for all of them.
    pub share: f64,
    /// The physical members that deliver what is required.
    pub members: Vec<MemberId>,
    /// None if it was never searched, or all its members were pruned.
    pub winner: Option<Winner>,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winner {
    pub member: MemberId,
    pub cost: f64,
}

/// A bound is infinite where no plan is known yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    GroupMade(GroupId),
    /// An exploration rule. The groups and members that it makes follow.
    RuleFired {
        rule: &'static SearchRule,
        group: GroupId,
    },
    /// A physical one is also the firing of its implementation rule.
    MemberAdded(MemberId),
    EnforcerAdded(MemberId),
    /// A goal that found nothing within its bound may be begun once more.
    GoalBegun {
        goal: GoalId,
        bound: f64,
    },
    Costed {
        member: MemberId,
        cost: f64,
    },
    WinnerChanged {
        member: MemberId,
        cost: f64,
    },
    Pruned {
        member: MemberId,
        at_least: f64,
        bound: f64,
    },
    /// A logical join gets no physical members for this goal, and neither does its twin.
    JoinPruned {
        member: MemberId,
        goal: GoalId,
        at_least: f64,
        bound: f64,
    },
    GoalEnded {
        goal: GoalId,
        winner: Option<MemberId>,
    },
    /// By its position among the notes.
    Noted(u32),
}

/// Something that the search had to do against its options, or left undone.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub group: GroupId,
    pub text: String,
}

macro_rules! positions {
    ($($id:ident $list:ident $item:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl Index<$id> for Memo {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Memo {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

positions!(GroupId groups Group, MemberId members Member, GoalId goals Goal);

impl Member {
    pub fn logical(&self) -> Option<&Logical> {
        match &self.form {
            Form::Logical(logical) => Some(logical),
            Form::Physical(_) => None,
        }
    }

    pub fn physical(&self) -> Option<&Physical> {
        match &self.form {
            Form::Physical(physical) => Some(physical),
            Form::Logical(_) => None,
        }
    }
}
