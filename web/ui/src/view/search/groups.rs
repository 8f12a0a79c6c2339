//! A page of groups with their members: the subsets of a block of joins by size, or all of the memo.

use leptos::prelude::*;
use planlab_protocol::{
    ANY_ORDER, GroupRow, ListPage, MemberRow, SearchMove, SearchOverview, SearchWindow, Standing,
};

use super::log::follow;
use super::of_window;
use crate::format::{cost, count, counted, estimate};
use crate::state::App;
use crate::view::icons::{self, icon};
use crate::view::pager::page_buttons;
use crate::view::widgets::{button, picker};

pub fn groups() -> AnyView {
    follow(".groups [data-in-light]", "none");
    view! {
        <section class="groups" aria-label="Groups">
            {of_window(head)}
            <div class="groups-scroll" data-scrolls="">{of_window(table)}</div>
        </section>
    }
    .into_any()
}

fn pages(noun: &'static str, page: ListPage, turn: fn(i32) -> SearchMove) -> Option<AnyView> {
    let app = App::get();
    let [first, last, total] =
        [page.first + 1, page.first + page.count, page.total].map(|it| count(it.into()));
    let place = format!("{first}–{last} of {total}").into_any();
    (page.count < page.total).then(|| page_buttons(noun, place, move |by| app.move_in_search(turn(by))))
}

fn head(overview: &SearchOverview, window: &SearchWindow) -> AnyView {
    let app = App::get();
    let block = window.place.block.and_then(|block| overview.blocks.get(block as usize));
    let title = if block.is_some() { "Subsets" } else { "Memo" };
    let pages = pages(title, window.group_page, SearchMove::TurnGroups);
    let sizes = block.filter(|_| pages.is_some()).map(|block| {
        let sizes: Vec<_> = (1..=block.tables.len() as u64).map(|size| counted(size, "table")).collect();
        let selected = window.groups.iter().find(|group| Some(group.id) == window.place.selected);
        let size = selected.or(window.groups.first()).map_or(1, |group| group.size) as usize;
        let choose = Callback::new(move |position| app.move_in_search(SearchMove::Size(position as u32 + 1)));
        picker("Size of the subsets".to_owned(), &sizes, Signal::stored(size.saturating_sub(1)), choose)
    });
    view! {
        <div class="pane-head"><h2 class="eyebrow">{title}</h2>{sizes}{pages}</div>
        {window.note.clone().map(|note| view! { <p class="search-note" data-testid="search-note">{note}</p> })}
    }
    .into_any()
}

fn table(_: &SearchOverview, window: &SearchWindow) -> AnyView {
    let is_memo = window.place.block.is_none();
    if window.groups.is_empty() {
        return view! { <p class="quiet empty">"No subset has a group yet."</p> }.into_any();
    }
    let sizes_before = [0].into_iter().chain(window.groups.iter().map(|group| group.size));
    let groups = window.groups.iter().zip(sizes_before).map(|(row, before)| group(row, before, window));
    view! {
        <table class:memo=is_memo>
            <thead>
                <tr>
                    <th scope="col">{if is_memo { "Group" } else { "Subset" }}</th>
                    <th scope="col">"Plan"</th>
                    <th scope="col">"Cost"</th>
                </tr>
            </thead>
            {groups.collect_view()}
        </table>
    }
    .into_any()
}

/// A row that is not a member's.
fn wide_row(class: &'static str, content: AnyView) -> AnyView {
    view! { <tr class=class><td colspan="2">{content}</td></tr> }.into_any()
}

fn group(group: &GroupRow, size_before: u32, window: &SearchWindow) -> AnyView {
    let (app, id, place) = (App::get(), group.id, &window.place);
    let is_selected = place.selected == Some(id);
    let select = move || app.move_in_search(SearchMove::Select((!is_selected).then_some(id)));
    let is_in_light = if place.follows_event { group.is_changed } else { is_selected };
    let has_changed_member = group.members.iter().any(|member| member.is_changed);

    let mut rows = Vec::new();
    let mut order = ANY_ORDER;
    for row in &group.members {
        if row.order != order {
            order = &row.order;
            rows.push(wide_row("order", order.to_owned().into_any()));
        }
        rows.push(member(row, place.follows_event));
    }
    rows.extend(without_winner(group, window).map(|why| wide_row("order", why.into_any())));
    let hidden = group.member_page.total - group.member_page.count;
    let more = match is_selected {
        true => pages("Members", group.member_page, SearchMove::TurnMembers),
        false => (hidden > 0).then(|| button("link", format!("{} more", count(hidden.into())), select)),
    };
    rows.extend(more.map(|more| wide_row("more", more)));

    let heading = (group.size != size_before).then(|| {
        let text = counted(group.size.into(), "table");
        view! { <tbody class="size"><tr><th colspan="3" scope="colgroup">{text}</th></tr></tbody> }
    });
    let rows_text = estimate(group.rows);
    let noun = if rows_text == "1" { "row" } else { "rows" };
    let name = view! {
        <button
            aria-expanded=is_selected.to_string()
            data-in-light=is_in_light && !(place.follows_event && has_changed_member)
            on:click=move |_| select()
        >
            <strong>{group.name.clone()}</strong>
            <span class="quiet">{format!(" {rows_text} {noun}")}</span>
            {group.is_chosen.then(|| view! { <span class="chosen">" in the plan"</span> })}
        </button>
    };
    view! {
        {heading}
        <tbody data-testid="search-group" class:changed=group.is_changed && place.follows_event class:selected=is_selected>
            <tr><th scope="rowgroup" rowspan=rows.len() + 1>{name}</th><td colspan="2"></td></tr>
            {rows}
        </tbody>
    }
    .into_any()
}

/// Why a group has no winner, once the search is over.
fn without_winner(group: &GroupRow, window: &SearchWindow) -> Option<&'static str> {
    let is_over = App::get().search.overview.read().as_ref()?.events == window.place.event;
    let has = |standing| group.members.iter().any(|member| member.standing == standing);
    match has(Standing::Lost) || has(Standing::Pruned) {
        _ if !is_over || has(Standing::Winner) || group.member_page.first > 0 => None,
        true => Some("given up: nothing within the bound"),
        false => Some("not searched: no plan needed it"),
    }
}

fn member(member: &MemberRow, follows_event: bool) -> AnyView {
    let (app, id) = (App::get(), member.id);
    let (standing, sign) = match member.standing {
        Standing::Winner => ("winner", icons::TICK),
        Standing::Lost => ("lost", ""),
        Standing::Pruned => ("pruned", icons::CLOSE),
        Standing::Waiting => ("undecided", ""),
        Standing::Logical => ("logical", ""),
    };
    let figure = match (member.cost, member.standing) {
        (Some(value), Standing::Pruned) => format!("≥ {}", cost(value)),
        (Some(value), _) => cost(value),
        (None, Standing::Waiting) => "…".to_owned(),
        (None, _) => String::new(),
    };
    let halves = Some(member.halves.clone()).filter(|halves| !halves[1].is_empty());
    let MemberRow { operator, inputs, detail, .. } = member;
    let is_changed = member.is_changed && follows_event;
    view! {
        <tr
            class="member"
            data-standing=standing
            data-changed=is_changed
            data-testid="search-member"
            on:pointermove=move |_| point(app, &halves)
            on:pointerleave=move |_| point(app, &None)
        >
            <td>
                <button
                    title=format!("{operator} {inputs} ({standing})\n{detail}")
                    data-in-light=is_changed
                    on:click=move |_| app.open_alternative(id)
                >
                    {icon(sign)}
                    <span class="unseen">{format!("{standing}: ")}</span>
                    <span class="name">{operator.clone()}</span>
                    <span class="grow">{format!(" {inputs} ")}<span class="quiet">{detail.clone()}</span></span>
                </button>
            </td>
            <td>{figure}</td>
        </tr>
    }
    .into_any()
}

fn point(app: App, halves: &Option<[Vec<u32>; 2]>) {
    if *app.search.pointed.read_untracked() != *halves {
        app.search.pointed.set(halves.clone());
    }
}
