//! One pass over a search's log, after which any window on it needs only the events of the groups in view.

use planlab_optimizer::search::{Event, GroupId, MemberId, Searched};
use planlab_plan::Arrange;
use planlab_protocol::{EventKind, JoinBlock};

use super::graph;

const KINDS: usize = EventKind::Note as usize + 1;

/// Events are known by their numbers, which count from 1 and ascend in each list.
pub(crate) struct Index {
    of_kind: [Vec<u32>; KINDS],
    of_group: Vec<Vec<u32>>,
    pub(super) blocks: Vec<JoinBlock>,
    /// For each block, its groups by size.
    pub(super) subsets: Vec<Vec<GroupId>>,
    /// The groups that the winning plan goes through.
    pub(super) chosen: Vec<GroupId>,
}

impl Index {
    pub fn new(searched: &Searched) -> Index {
        let memo = searched.memo();
        let (mut of_kind, mut of_group) =
            ([const { Vec::new() }; KINDS], vec![Vec::new(); memo.groups.len()]);
        for (number, event) in (1..).zip(searched.events()) {
            of_kind[kind_of(event) as usize].push(number);
            of_group[group_of(searched, event).0 as usize].push(number);
        }
        let subsets = |block: usize| {
            let groups = (0..memo.groups.len() as u32).map(GroupId);
            let keyed = groups.filter_map(|group| {
                let tables = graph::tables_of(memo, block, group)?;
                // As in a dictionary, by the first table and then by the next.
                Some((tables.len() as u64, !tables.0.reverse_bits(), group.0))
            });
            sorted(keyed.collect()).map(GroupId).collect()
        };
        Index {
            of_kind,
            of_group,
            blocks: (0..memo.blocks.len()).map(|block| graph::describe(memo, block)).collect(),
            subsets: (0..memo.blocks.len()).map(subsets).collect(),
            chosen: searched.best().members.iter().map(|(_, member)| memo[*member].group).collect(),
        }
    }

    pub(super) fn of_kind(&self, kind: EventKind) -> &[u32] {
        &self.of_kind[kind as usize]
    }

    pub(super) fn of_group(&self, group: GroupId) -> &[u32] {
        &self.of_group[group.0 as usize]
    }

    pub(super) fn exists(&self, group: GroupId, event: u32) -> bool {
        self.of_group(group).first().is_some_and(|first| *first <= event)
    }
}

/// Those of some events that have happened.
pub(super) fn up_to(events: &[u32], event: u32) -> &[u32] {
    &events[..events.partition_point(|number| *number <= event)]
}

/// Numbers in the order of the keys before them.
pub(super) fn sorted(mut keyed: Vec<(u64, u64, u32)>) -> impl Iterator<Item = u32> {
    keyed.arrange();
    keyed.into_iter().map(|(.., number)| number)
}

pub(super) fn kind_of(event: &Event) -> EventKind {
    match event {
        Event::GroupMade(_) => EventKind::Group,
        Event::RuleFired { .. } => EventKind::Rule,
        Event::MemberAdded(_) | Event::EnforcerAdded(_) => EventKind::Member,
        Event::GoalBegun { .. } | Event::GoalEnded { .. } => EventKind::Goal,
        Event::Costed { .. } => EventKind::Cost,
        Event::WinnerChanged { .. } => EventKind::Winner,
        Event::Pruned { .. } | Event::JoinPruned { .. } => EventKind::Pruning,
        Event::Noted(_) => EventKind::Note,
    }
}

pub(super) fn member_of(event: &Event) -> Option<MemberId> {
    match *event {
        Event::MemberAdded(member)
        | Event::EnforcerAdded(member)
        | Event::Costed { member, .. }
        | Event::WinnerChanged { member, .. }
        | Event::Pruned { member, .. }
        | Event::JoinPruned { member, .. } => Some(member),
        Event::GoalEnded { winner, .. } => winner,
        Event::GroupMade(_) | Event::RuleFired { .. } | Event::GoalBegun { .. } | Event::Noted(_) => None,
    }
}

pub(super) fn group_of(searched: &Searched, event: &Event) -> GroupId {
    let memo = searched.memo();
    match *event {
        Event::GroupMade(group) | Event::RuleFired { group, .. } => group,
        Event::GoalBegun { goal, .. } | Event::GoalEnded { goal, .. } => memo[goal].group,
        Event::Noted(note) => searched.notes()[note as usize].group,
        _ => member_of(event).map_or(searched.root(), |member| memo[member].group),
    }
}
