//! The profile and the switches of the search. Changing one plans the query again.

use leptos::prelude::*;
use planlab_protocol::SearchOption;

use super::with_plan;
use crate::state::App;
use crate::view::widgets::{button, picker, switch};

pub fn options() -> AnyView {
    let app = App::get();
    let all = Memo::new(move |_| with_plan(app, |physical| physical.options.clone()).unwrap_or_default());
    // The controls outlive their values, so that the one in use keeps the focus.
    let count = Memo::new(move |_| all.read().len());
    let rows = move || (0..count.get()).map(|index| untrack(|| option(all, index))).collect_view();
    let is_changed = move || !app.program_settings().is_empty();
    view! {
        <section class="steps" aria-label="Planner options">
            <div class="bar">
                <h2>"Planner"</h2>
                {move || is_changed().then(|| button("link", "Reset", move || app.reset_planner()))}
            </div>
            <div class="step-list planner-options">{rows}</div>
        </section>
    }
    .into_any()
}

fn option(all: Memo<Vec<SearchOption>>, index: usize) -> AnyView {
    let (app, SearchOption { name, description, choices, .. }) = (App::get(), all.read()[index].clone());
    let value = move || all.read().get(index).map(|option| option.value.clone()).unwrap_or_default();
    let (short, tip) = (name.trim_start_matches("planner.").to_owned(), format!("{name}: {description}"));
    let control = if choices.is_empty() {
        let turn = move |on| app.set_option(&name, if on { "on" } else { "off" });
        switch(short.clone(), Signal::derive(move || value() == "on"), Callback::new(turn))
    } else {
        let (known, offered) = (choices.clone(), choices.clone());
        let chosen = Signal::derive(move || known.iter().position(|choice| *choice == value()).unwrap_or(0));
        picker(
            short.clone(),
            &choices,
            chosen,
            Callback::new(move |index: usize| app.set_option(&name, &offered[index])),
        )
    };
    view! { <label title=tip><code class="grow">{short}</code>{control}</label> }.into_any()
}
