//! From one place in the search to the next.

use planlab_optimizer::search::GroupId;
use planlab_optimizer::search::joins::LeafSet;
use planlab_protocol::{EventKind, SearchMove, SearchPlace};

use super::graph::tables_of;
use super::index::{group_of, up_to};
use super::{GROUPS_PER_PAGE, SearchView};

impl SearchView<'_> {
    /// The end of the search, at the full set of its largest block of joins.
    pub(super) fn opening(&self) -> SearchPlace {
        let largest =
            (0..self.memo.blocks.len()).rev().max_by_key(|block| self.index.blocks[*block].tables.len());
        let mut place = SearchPlace {
            event: self.last(),
            block: largest.map(|block| block as u32),
            ..Default::default()
        };
        if let Some(block) = largest {
            self.select(&mut place, Some(self.memo.blocks[block].top));
        }
        place
    }

    /// A place that was taken in another search may name what this one lacks.
    pub(super) fn checked(&self, mut place: SearchPlace) -> SearchPlace {
        place.event = place.event.max(1).min(self.last());
        place.block = place.block.filter(|block| (*block as usize) < self.memo.blocks.len());
        place.selected = place.selected.filter(|group| (*group as usize) < self.memo.groups.len());
        let tables = place.block.map_or(0, |block| self.index.blocks[block as usize].tables.len());
        place.picked.retain(|table| (*table as usize) < tables);
        place
    }

    /// The groups of the list that is in view, as far as they have been made.
    pub(super) fn listed(&self, place: &SearchPlace) -> Vec<GroupId> {
        let mut groups = match place.block {
            Some(block) => self.index.subsets[block as usize].clone(),
            None => (0..self.memo.groups.len() as u32).map(GroupId).collect(),
        };
        groups.retain(|group| self.index.exists(*group, place.event));
        groups
    }

    /// Says why, if the move finds nothing.
    pub(super) fn apply(&self, place: &mut SearchPlace, step: SearchMove) -> Option<String> {
        match step {
            SearchMove::To(event) => self.go(place, event),
            SearchMove::By(distance) => self.go(place, place.event.saturating_add_signed(distance)),
            SearchMove::Seek(kind, is_forward) => return self.seek(place, kind, is_forward),
            SearchMove::List(block) => {
                *place = self.checked(SearchPlace { block, page: 0, picked: Vec::new(), ..place.clone() });
                if let Some(group) = self.in_light(place) {
                    self.turn_to(place, group);
                }
            }
            SearchMove::TurnGroups(distance) => place.page = place.page.saturating_add_signed(distance),
            SearchMove::TurnMembers(distance) => {
                place.member_page = place.member_page.saturating_add_signed(distance);
            }
            SearchMove::Size(size) => {
                let is_large = |group: &GroupId| self.tables(place.block, *group).len() >= size as usize;
                let Some(group) = self.listed(place).into_iter().find(is_large) else {
                    return Some(format!("No subset of {size} tables has a group yet."));
                };
                self.select(place, Some(group));
            }
            SearchMove::Select(group) => {
                self.select(
                    place,
                    group.filter(|group| (*group as usize) < self.memo.groups.len()).map(GroupId),
                );
            }
            SearchMove::Pick(table) => return self.pick(place, table),
        }
        None
    }

    pub(super) fn in_light(&self, place: &SearchPlace) -> Option<GroupId> {
        match place.follows_event {
            true => Some(group_of(self.searched, self.event(place.event))),
            false => place.selected.map(GroupId),
        }
    }

    fn go(&self, place: &mut SearchPlace, event: u32) {
        place.event = event.max(1).min(self.last());
        place.follows_event = true;
        let group = group_of(self.searched, self.event(place.event));
        self.enter_block_of(place, group);
        self.turn_to(place, group);
    }

    fn seek(&self, place: &mut SearchPlace, kind: Option<EventKind>, is_forward: bool) -> Option<String> {
        let events = match (kind, place.selected) {
            (Some(kind), _) => self.index.of_kind(kind),
            (None, Some(group)) => self.index.of_group(GroupId(group)),
            (None, None) => return Some("Select a group first, by clicking its name.".to_owned()),
        };
        let found = match is_forward {
            true => events.get(up_to(events, place.event).len()),
            false => up_to(events, place.event - 1).last(),
        };
        // From the finished search, looking ahead starts over.
        let found = found.or(events.first().filter(|_| is_forward && place.event == self.last()));
        let Some(event) = found else {
            return Some(format!("There is no {} such event.", if is_forward { "later" } else { "earlier" }));
        };
        self.go(place, *event);
        None
    }

    fn select(&self, place: &mut SearchPlace, group: Option<GroupId>) {
        place.selected = group.map(|group| group.0);
        place.member_page = 0;
        place.follows_event = false;
        place.picked.clear();
        if let Some(group) = group {
            self.show(place, group);
        }
    }

    fn pick(&self, place: &mut SearchPlace, table: u32) -> Option<String> {
        let block = place.block? as usize;
        let mut picked = std::mem::take(&mut place.picked);
        match picked.iter().position(|other| *other == table) {
            Some(position) => _ = picked.remove(position),
            None if (table as usize) < self.index.blocks[block].tables.len() => picked.push(table),
            None => {}
        }
        let wanted = picked.iter().fold(LeafSet::EMPTY, |set, table| set | LeafSet::single(*table as usize));
        let mut subsets = self.index.subsets[block].iter().copied();
        let group = subsets.find(|group| tables_of(self.memo, block, *group) == Some(wanted));
        self.select(place, group);
        place.picked = picked;
        match group {
            _ if wanted.is_empty() => None,
            None => Some(self.why_no_subset(block, wanted)),
            Some(group) if self.index.exists(group, place.event) => None,
            Some(group) => {
                Some(format!("Their group is made at event {}.", self.index.of_group(group).first()?))
            }
        }
    }

    /// Turns to a group, in the memo if no list of subsets has it.
    fn show(&self, place: &mut SearchPlace, group: GroupId) {
        if !self.enter_block_of(place, group) {
            place.block = None;
        }
        self.turn_to(place, group);
    }

    /// Says whether a list of subsets is in view that has the group.
    fn enter_block_of(&self, place: &mut SearchPlace, group: GroupId) -> bool {
        let Some(current) = place.block else { return false };
        let mut blocks = [current as usize].into_iter().chain(0..self.memo.blocks.len());
        let Some(block) = blocks.find(|block| tables_of(self.memo, *block, group).is_some()) else {
            return false;
        };
        if block != current as usize {
            place.block = Some(block as u32);
            place.picked.clear();
        }
        true
    }

    fn turn_to(&self, place: &mut SearchPlace, group: GroupId) {
        if let Some(position) = self.listed(place).iter().position(|listed| *listed == group) {
            place.page = (position / GROUPS_PER_PAGE) as u32;
        }
    }
}
