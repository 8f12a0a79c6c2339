//! What moves through the log: the step buttons, the slider and the jumps. And the choice of what is listed.

use leptos::prelude::*;
use planlab_protocol::{EventKind, JoinBlock, SearchMove};

use super::of_window;
use crate::format::{count, counted, gist};
use crate::state::App;
use crate::view::icons;
use crate::view::widgets::{either, icon_button, picker, step_buttons};

/// What can be jumped to, with the key that does so.
const JUMPS: [(Option<EventKind>, &str, &str); 8] = [
    (Some(EventKind::Winner), "winner", "w"),
    (Some(EventKind::Pruning), "pruning", "x"),
    (Some(EventKind::Cost), "cost", "c"),
    (Some(EventKind::Rule), "exploration", ""),
    (Some(EventKind::Group), "new group", ""),
    (Some(EventKind::Member), "new member", ""),
    (Some(EventKind::Goal), "goal", ""),
    (None, "in selected group", "g"),
];
const LONGEST_BLOCK_NAME: usize = 24;

/// A capital letter jumps back.
pub fn jump_by_key(app: App, key: &str) -> bool {
    let Some(position) = JUMPS.iter().position(|jump| jump.2.eq_ignore_ascii_case(key)) else { return false };
    app.search.sought.set(position);
    app.seek_in_search(JUMPS[position].0, key == JUMPS[position].2);
    true
}

/// The event on the page, and the last.
fn place(app: App) -> Memo<(u32, u32)> {
    let search = app.search;
    Memo::new(move |_| {
        let event = search.window.get().map_or(0, |window| window.place.event);
        (event, search.overview.get().map_or(0, |overview| overview.events))
    })
}

pub fn bar() -> AnyView {
    let app = App::get();
    let place = place(app);
    let ends = Memo::new(move |_| place.with(|(event, last)| [*event <= 1, event == last]));
    let position = of_window(|overview, window| {
        let [event, last] = [window.place.event, overview.events].map(|number| count(number.into()));
        let said = format!(". {}", window.note.as_ref().unwrap_or(&window.sentence));
        view! { {format!("Event {event} of {last}")}<span class="unseen">{said}</span> }.into_any()
    });
    view! {
        {step_buttons("event", ends, move |distance| app.step_search(SearchMove::By(distance)))}
        <p class="position grow" data-testid="search-position" aria-live="polite" aria-atomic="true">{position}</p>
    }
    .into_any()
}

fn joins_or_memo() -> AnyView {
    let app = App::get();
    let search = app.search;
    let is_memo = Memo::new(move |_| search.window.get().is_some_and(|window| window.place.block.is_none()));
    let has_joins = move || search.overview.get().is_some_and(|overview| !overview.blocks.is_empty());
    let list = move |wants_memo: bool| {
        search.opened.close();
        if wants_memo != is_memo.get_untracked() {
            app.move_in_search(SearchMove::List((!wants_memo).then_some(0)));
        }
    };
    view! { <div hidden=move || !has_joins()>{either("View", ["Joins", "Memo"], is_memo.into(), Callback::new(list))}</div> }.into_any()
}

pub fn timeline() -> AnyView {
    let app = App::get();
    let (search, place) = (app.search, place(app));
    let slide = move |event| {
        app.step_search(SearchMove::To(event_target_value(&event).parse().unwrap_or(1)));
    };
    // The browser cuts a value to the range that it knows, so the value is set again after the range.
    let slider = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        let Some(slider) = slider.get() else { return };
        slider.set_max(&place.get().1.to_string());
        slider.set_value(&search.aimed.get().to_string());
    });
    let seek = move |is_forward| app.seek_in_search(JUMPS[search.sought.get_untracked()].0, is_forward);
    let names = JUMPS.map(|(_, name, _)| name.to_owned());
    let sought = Callback::new(move |position| search.sought.set(position));
    let kinds = picker("Jump to".to_owned(), &names, search.sought.into(), sought);
    view! {
        <div class="timeline">
            {joins_or_memo()}
            {blocks()}
            <input node_ref=slider type="range" min="1" aria-label="Event" on:input=slide />
            <span class="quiet" aria-hidden="true">"Jump to"</span>
            {kinds}
            <div class="stepper">
                {icon_button(icons::PREVIOUS, "Jump back", move || seek(false))}
                {icon_button(icons::NEXT, "Jump ahead", move || seek(true))}
            </div>
        </div>
    }
    .into_any()
}

fn blocks() -> AnyView {
    let app = App::get();
    let chosen = Memo::new(move |_| app.search.window.get().and_then(|window| window.place.block));
    let name = |block: &JoinBlock| {
        let names: Vec<&str> = block.tables.iter().map(|table| table.name.as_str()).collect();
        format!("{}: {}", counted(names.len() as u64, "table"), gist(&names.join(", "), LONGEST_BLOCK_NAME))
    };
    let list = move || {
        let overview = app.search.overview.get().filter(|overview| overview.blocks.len() > 1)?;
        let names: Vec<String> = overview.blocks.iter().map(name).collect();
        let position = Signal::derive(move || chosen.get().unwrap_or(0) as usize);
        let choose = Callback::new(move |block| app.move_in_search(SearchMove::List(Some(block as u32))));
        Some(picker("Block of joins".to_owned(), &names, position, choose))
    };
    view! { <div hidden=move || chosen.get().is_none()>{list}</div> }.into_any()
}
