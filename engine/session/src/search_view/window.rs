//! What is in view at one place: a page of the log, a page of groups, and a few members of each.

use planlab_optimizer::search::{GroupId, MemberId};
use planlab_protocol::{
    ANY_ORDER, EventKind, GroupRow, ListPage, LogLine, MemberRow, SearchMove, SearchPlace, SearchWindow,
    Standing,
};

use super::index::{group_of, kind_of, member_of, up_to};
use super::replay::Entry;
use super::{GROUPS_PER_PAGE, SearchView};

const EVENTS_PER_PAGE: u32 = 40;
const MEMBERS_PER_PAGE: usize = 30;
/// What a group shows of itself until it is selected.
const WINNERS_SHOWN: usize = 3;
const OTHERS_SHOWN: usize = 3;
const LOGICAL_SHOWN: usize = 2;

const COUNTED: [EventKind; 4] = [EventKind::Group, EventKind::Member, EventKind::Cost, EventKind::Pruning];

impl SearchView<'_> {
    /// Makes the moves from a place, or from where the search opens.
    pub fn window(&self, place: Option<SearchPlace>, moves: &[SearchMove]) -> SearchWindow {
        let mut place = place.map_or_else(|| self.opening(), |place| self.checked(place));
        let mut note = None;
        for step in moves {
            note = self.apply(&mut place, *step);
        }
        let listed = self.listed(&place);
        let (group_page, shown) = page_of(&listed, &mut place.page, GROUPS_PER_PAGE);
        let groups = shown.iter().map(|group| self.group_row(*group, &mut place)).collect();
        // The last page is a full one too.
        let last_page = self.last().saturating_sub(EVENTS_PER_PAGE);
        let first = ((place.event - 1) / EVENTS_PER_PAGE * EVENTS_PER_PAGE).min(last_page) + 1;
        let log = (first..first + EVENTS_PER_PAGE).take_while(|number| *number <= self.last());
        SearchWindow {
            sentence: self.sentence(place.event),
            working: self.sum(place.event),
            subject: member_of(self.event(place.event)).map(|member| member.0),
            log: log.map(|number| self.log_line(number)).collect(),
            counts: COUNTED.map(|kind| up_to(self.index.of_kind(kind), place.event).len() as u32),
            groups,
            group_page,
            lit: self.lit(&place),
            note,
            place,
        }
    }

    fn log_line(&self, number: u32) -> LogLine {
        let event = self.event(number);
        let place = self.name(group_of(self.searched, event));
        LogLine { event: number, kind: kind_of(event), title: self.title(event), place }
    }

    fn group_row(&self, group: GroupId, place: &mut SearchPlace) -> GroupRow {
        let event = self.event(place.event);
        let (changed, entries) = (member_of(event), self.entries(group, place.event));
        let (member_page, shown) = if place.selected == Some(group.0) {
            let position = entries.iter().position(|entry| Some(entry.member) == changed);
            if let Some(position) = position.filter(|_| place.follows_event) {
                place.member_page = (position / MEMBERS_PER_PAGE) as u32;
            }
            let (page, shown) = page_of(&entries, &mut place.member_page, MEMBERS_PER_PAGE);
            (page, shown.to_vec())
        } else {
            let shown = self.digest(&entries, changed.filter(|_| place.follows_event), place.block);
            (ListPage { first: 0, count: shown.len() as u32, total: entries.len() as u32 }, shown)
        };
        let tables = self.tables(place.block, group);
        GroupRow {
            id: group.0,
            name: match place.block {
                Some(block) => self.set_name(block, &tables, " "),
                None => format!("G{} {}", group.0, self.name(group)),
            },
            size: tables.len() as u32,
            rows: self.memo[group].rows,
            is_changed: group_of(self.searched, event) == group,
            is_chosen: place.event == self.last() && self.index.chosen.contains(&group),
            members: shown.iter().map(|entry| self.member_row(entry, changed, place.block)).collect(),
            member_page,
        }
    }

    /// The winners, the member that has just changed, and the best of the rest. Among those, another way to
    /// split the tables says more than another method for the same split.
    fn digest(&self, entries: &[Entry], changed: Option<MemberId>, block: Option<u32>) -> Vec<Entry> {
        let with = |standing| (0..entries.len()).filter(move |at| entries[*at].standing == standing);
        let mut kept: Vec<usize> = with(Standing::Winner).take(WINNERS_SHOWN).collect();
        let rivals = (0..entries.len()).take_while(|at| entries[*at].goal == entries[0].goal);
        let mut splits = Vec::new();
        let others = rivals.clone().filter(|at| {
            let inputs = self.inputs(entries[*at].member);
            let split = (inputs.iter().min().copied(), inputs.iter().max().copied());
            (!splits.contains(&split)).then(|| splits.push(split)).is_some()
        });
        let most = kept.len() + OTHERS_SHOWN;
        for position in others.chain(rivals) {
            if kept.len() == most {
                break;
            }
            if !kept.contains(&position) {
                kept.push(position);
            }
        }
        kept.extend(with(Standing::Logical).take(if block.is_none() { LOGICAL_SHOWN } else { 0 }));
        let is_shown = |(at, entry): &(usize, &Entry)| kept.contains(at) || Some(entry.member) == changed;
        entries.iter().enumerate().filter(is_shown).map(|(_, entry)| *entry).collect()
    }

    fn member_row(&self, entry: &Entry, changed: Option<MemberId>, block: Option<u32>) -> MemberRow {
        let (description, halves) = (self.searched.describe(entry.member), self.halves(block, entry.member));
        let inputs = match block {
            Some(block) if !halves[1].is_empty() => self.split_name(block, &halves),
            _ => {
                let groups = self.inputs(entry.member).into_iter().filter(|_| block.is_none());
                let groups = groups.map(|group| format!("G{}", group.0));
                planlab_plan::comma_separated(description.subject.clone().into_iter().chain(groups))
            }
        };
        // The graph has the conditions of a join.
        let details =
            description.details.into_iter().filter(|it| it.conjunct.is_none() || halves[1].is_empty());
        let details = details.map(|detail| detail.text);
        MemberRow {
            id: entry.member.0,
            operator: description.operator,
            inputs,
            detail: details.chain(self.traits(entry.member)).collect::<Vec<_>>().join("; "),
            order: match entry.goal {
                Some(goal) => self.requirement(goal).unwrap_or_else(|| ANY_ORDER.to_owned()),
                None => "logical".to_owned(),
            },
            standing: entry.standing,
            cost: entry.cost.filter(|cost| cost.is_finite()),
            halves,
            is_changed: changed == Some(entry.member),
        }
    }

    fn lit(&self, place: &SearchPlace) -> [Vec<u32>; 3] {
        let Some(group) = self.in_light(place) else { return [Vec::new(), Vec::new(), place.picked.clone()] };
        let member = match place.follows_event {
            true => member_of(self.event(place.event)),
            false => {
                let entries = self.entries(group, place.event);
                entries.iter().find(|entry| entry.standing == Standing::Winner).map(|entry| entry.member)
            }
        };
        match member.map(|member| self.halves(place.block, member)) {
            Some([first, second]) if !second.is_empty() => [first, second, Vec::new()],
            _ => [Vec::new(), Vec::new(), self.tables(place.block, group)],
        }
    }
}

/// Turns `page` back to the last, if it is beyond that.
fn page_of<'a, T>(items: &'a [T], page: &mut u32, size: usize) -> (ListPage, &'a [T]) {
    *page = (*page).min((items.len().saturating_sub(1) / size) as u32);
    let first = *page as usize * size;
    let shown = &items[first..items.len().min(first + size)];
    (ListPage { first: first as u32, count: shown.len() as u32, total: items.len() as u32 }, shown)
}
