//! The Examples menu, and an example's note beside its plan.

use leptos::prelude::*;
use planlab_protocol::Example;

use crate::state::{App, MainTab};

const HINT: &str = "Each example runs at once, and says what to watch for.";

/// Titles alone fit on one screen. The note of the one that is pointed at or has the focus stands below them.
pub fn examples(open: RwSignal<bool>) -> AnyView {
    let (app, note) = (App::get(), RwSignal::new(HINT.to_owned()));
    let item = move |example: &Example| {
        let (title, description) = (example.title.clone(), example.note.clone());
        let example = StoredValue::new(example.clone());
        let preview = move || note.set(example.read_value().note.clone());
        let choose = move |_| {
            let example = example.get_value();
            open.set(false);
            app.open_example(example);
        };
        view! {
            <button
                role="menuitem"
                aria-description=description
                on:click=choose
                on:pointerenter=move |_| preview()
                on:focus=move |_| preview()
            >
                {title}
            </button>
        }
    };
    let topic = move |examples: &[Example]| {
        view! {
            <p class="eyebrow" aria-hidden="true">{examples[0].topic.clone()}</p>
            {examples.iter().map(item).collect_view()}
        }
    };
    let items = move || app.examples.read().chunk_by(|a, b| a.topic == b.topic).map(topic).collect_view();
    view! {
        <div class="menu examples" role="menu" aria-label="Examples">
            {items}
            <p class="preview quiet" aria-hidden="true">{note}</p>
        </div>
    }
    .into_any()
}

pub fn note_of(example: Example) -> AnyView {
    view! { <p class="reason" data-testid="example-note"><strong>{example.title}". "</strong>{example.note}</p> }
        .into_any()
}

/// For an example that opens on another tab than Rewrite, whose first card has the note.
pub fn note_on_its_tab() -> AnyView {
    let app = App::get();
    let example = Memo::new(move |_| {
        app.shown.track();
        app.traced_example()
            .filter(|example| example.tab != MainTab::Rewrite && example.tab == app.panes.tab.get())
    });
    (move || example.get().map(note_of)).into_any()
}
