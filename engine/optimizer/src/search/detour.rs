//! Searching again, for the best plan that goes through a given member.

use super::goals::Terms;
use super::{Form, GoalId, GroupId, Logical, Member, MemberId, Memo, Outcome, Physical, Search};

pub(super) struct Detour {
    target: MemberId,
    /// For each group, whether one of its plans can contain the target.
    leads_there: Vec<bool>,
}

impl Detour {
    pub fn to(target: MemberId, memo: &Memo) -> Detour {
        let mut detour = Detour { target, leads_there: vec![false; memo.groups.len()] };
        detour.leads_there[memo[target].group.0 as usize] = true;
        // Inputs mostly come before what reads them, so few rounds are needed.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for member in &memo.members {
                let inputs = member.logical().map_or(&[][..], |logical| &logical.inputs);
                if !detour.leads(member.group) && inputs.iter().any(|input| detour.leads(*input)) {
                    (detour.leads_there[member.group.0 as usize], has_grown) = (true, true);
                }
            }
        }
        detour
    }

    fn leads(&self, group: GroupId) -> bool {
        self.leads_there[group.0 as usize]
    }

    /// None if a logical member is off the way. Otherwise the input by which it goes on, unless it ends here.
    pub fn input_of(&self, member: MemberId, logical: &Logical) -> Option<Option<usize>> {
        if member == self.target {
            return Some(None);
        }
        logical.inputs.iter().position(|input| self.leads(*input)).map(Some)
    }
}

impl Search<'_> {
    /// If the target is physical and was made for a goal like this one, it becomes this one's only member.
    pub(super) fn ends_detour(&mut self, id: GoalId) -> bool {
        let goal = &self.memo[id];
        let Some(detour) = self.detour.as_ref().filter(|_| goal.progress.terms.is_detour) else {
            return false;
        };
        let target = self.memo[detour.target].clone();
        let Some(physical) = target.physical().filter(|_| target.group == goal.group) else { return false };
        let terms = Terms { is_detour: false, ..goal.progress.terms };
        if self.memo.goal(target.group, goal.required.clone(), goal.share, terms) != physical.goal {
            return false;
        }
        let form = Form::Physical(Physical { goal: id, outcome: Outcome::Untried, ..physical.clone() });
        self.add_physical(Member { form, ..target });
        true
    }
}
