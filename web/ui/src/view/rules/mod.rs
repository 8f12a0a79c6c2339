//! The Rules page: a list to search, beside the entry of the chosen rule.

mod entry;
mod list;

use leptos::prelude::*;

use crate::state::App;

pub fn rules() -> AnyView {
    let app = App::get();
    let chosen = Memo::new(move |_| {
        let named = app.panes.chosen_rule.get().and_then(|name| app.rule(&name));
        named.or_else(|| app.rules.read().first().cloned())
    });
    view! {
        <main class="rules" aria-label="Rules" data-scrolls="">
            {list::list(chosen)}
            {move || chosen.get().map(entry::entry)}
        </main>
    }
    .into_any()
}
