//! A group's members as they stood after an event, found by playing that group's events alone.

use planlab_optimizer::search::{Event, GoalId, GroupId, MemberId};
use planlab_protocol::Standing;

use super::SearchView;
use super::index::{member_of, sorted, up_to};

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub member: MemberId,
    /// None for a logical member, unless it was pruned.
    pub goal: Option<GoalId>,
    pub standing: Standing,
    pub cost: Option<f64>,
}

impl SearchView<'_> {
    /// Goal by goal, each with its winner first and then the others by cost. The logical members come last.
    pub(super) fn entries(&self, group: GroupId, event: u32) -> Vec<Entry> {
        let mut entries = self.play(group, event);
        if let Some(member) = self.about_to_lead(event) {
            entries
                .iter_mut()
                .filter(|entry| entry.member == member)
                .for_each(|it| it.standing = Standing::Waiting);
        }
        let key = |(position, entry): (u32, &Entry)| {
            let goal = entry.goal.map_or(u64::MAX >> 8, |goal| {
                let is_ordered = !self.memo[goal].required.order.is_empty();
                u64::from(is_ordered) << 32 | u64::from(goal.0)
            });
            // No cost is negative, so costs are in the order of their bits.
            (goal << 8 | entry.standing as u64, entry.cost.map_or(u64::MAX, f64::to_bits), position)
        };
        sorted((0..).zip(&entries).map(key).collect()).map(|position| entries[position as usize]).collect()
    }

    /// In the order in which they were added, which is that of their ids.
    fn play(&self, group: GroupId, event: u32) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut leaders: Vec<usize> = Vec::new();
        for number in up_to(self.index.of_group(group), event) {
            let event = self.event(*number);
            let Some(member) = member_of(event) else { continue };
            let position = entries.partition_point(|entry| entry.member < member);
            if entries.get(position).is_none_or(|entry| entry.member != member) {
                let goal = self.memo[member].physical().map(|physical| physical.goal);
                let standing = if goal.is_some() { Standing::Waiting } else { Standing::Logical };
                entries.insert(position, Entry { member, goal, standing, cost: None });
                leaders.iter_mut().for_each(|leader| *leader += usize::from(*leader >= position));
                self.revive_source(member, &mut entries);
            }
            let (standing, cost) = match *event {
                Event::Costed { cost, .. } => (Standing::Lost, cost),
                Event::Pruned { at_least, .. } => (Standing::Pruned, at_least),
                // It stands among the losers of the first goal that had no use for it.
                Event::JoinPruned { goal, at_least, .. } if entries[position].goal.is_none() => {
                    entries[position].goal = Some(goal);
                    (Standing::Pruned, at_least)
                }
                Event::WinnerChanged { cost, .. } => {
                    let goal = entries[position].goal;
                    if let Some(old) = leaders.iter().position(|leader| entries[*leader].goal == goal) {
                        entries[leaders.swap_remove(old)].standing = Standing::Lost;
                    }
                    leaders.push(position);
                    (Standing::Winner, cost)
                }
                _ => continue,
            };
            entries[position] = Entry { standing, cost: Some(cost), ..entries[position] };
        }
        entries
    }

    /// A join that a goal pruned whole is no loser once that goal, under a higher bound, tries it after all.
    fn revive_source(&self, member: MemberId, entries: &mut [Entry]) {
        let (Some(source), Some(physical)) = (self.memo[member].source, self.memo[member].physical()) else {
            return;
        };
        if let Ok(position) = entries.binary_search_by_key(&source, |entry| entry.member)
            && entries[position].goal == Some(physical.goal)
        {
            entries[position] = Entry { member: source, goal: None, standing: Standing::Logical, cost: None };
        }
    }

    /// A cost arrives one event before it takes the lead. Costs alone do not tell, since ties are broken.
    pub(super) fn about_to_lead(&self, event: u32) -> Option<MemberId> {
        match self.searched.events().get(event as usize)? {
            Event::WinnerChanged { member, .. } => Some(*member),
            _ => None,
        }
    }

    /// The member that led a goal after an event, with its cost.
    pub(super) fn leader(&self, goal: GoalId, event: u32) -> Option<(MemberId, f64)> {
        let events = up_to(self.index.of_group(self.memo[goal].group), event);
        events.iter().rev().find_map(|number| match *self.event(*number) {
            Event::WinnerChanged { member, cost } if self.memo[member].physical()?.goal == goal => {
                Some((member, cost))
            }
            _ => None,
        })
    }
}
