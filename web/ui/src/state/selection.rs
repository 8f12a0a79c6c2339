//! The operator, and perhaps the one condition of it, that the user has chosen in a plan.

use leptos::prelude::*;
use planlab_protocol::{Aim, PlanNode};

#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub node: RwSignal<Option<u32>>,
    pub condition: RwSignal<Option<u32>>,
    /// The operators that invite a click, since a rule can fire there.
    pub open: RwSignal<Vec<u32>>,
}

impl Selection {
    pub fn of(node: RwSignal<Option<u32>>) -> Selection {
        Selection { node, ..Selection::default() }
    }

    pub fn clear(self) {
        self.node.set(None);
        self.condition.set(None);
    }

    pub fn choose(self, Aim { node, condition }: Aim) {
        self.node.set(Some(node));
        self.condition.set(condition);
    }

    pub fn toggle(self, aim: Aim) {
        let is_chosen =
            self.node.get_untracked() == Some(aim.node) && self.condition.get_untracked() == aim.condition;
        if is_chosen { self.clear() } else { self.choose(aim) }
    }

    /// The condition counts only while that operator has it.
    pub fn aim_at(self, node: &PlanNode) -> Aim {
        let is_own = |id: &u32| node.lines.iter().any(|line| line.condition == Some(*id));
        Aim { node: node.id, condition: self.condition.get().filter(is_own) }
    }
}
