//! The record of a search: the winner, all that lost, and what happened in which order.

use planlab_plan::{Description, Plan};

use super::{Event, GroupId, MemberId, Memo, Note, Traits};
use crate::Estimator;

pub struct Searched {
    pub(super) memo: Memo,
    pub(super) events: Vec<Event>,
    pub(super) notes: Vec<Note>,
    pub(super) best: Alternative,
}

/// A physical plan for the whole query.
#[derive(Clone)]
pub struct Alternative {
    pub plan: Plan,
    pub cost: f64,
    /// The part of `plan` that begins at the member which was asked for.
    pub subplan: Plan,
    /// The physical members that it is made of.
    pub members: Vec<MemberId>,
}

impl Searched {
    pub fn plan(&self) -> &Plan {
        &self.best.plan
    }

    pub fn best(&self) -> &Alternative {
        &self.best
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

    /// The group of the whole query.
    pub fn root(&self) -> GroupId {
        GroupId(0)
    }

    /// A few words for people: `d ⋈ e`, `Aggregate of d, e`.
    pub fn label(&self, group: GroupId) -> String {
        self.memo[group].plan.describe().title()
    }

    /// A member's operator, as a plan would show it.
    pub fn describe(&self, member: MemberId) -> Description {
        self.memo[self.memo[member].group].plan.describe()
    }

    pub fn delivered(&self, _member: MemberId) -> Traits {
        Traits::ordered(Vec::new())
    }

    /// The cheapest plan for the whole query that uses `member`, even if that is logical or was pruned.
    pub fn alternative(&self, _member: MemberId, _estimator: &mut Estimator) -> Option<Alternative> {
        None
    }
}
