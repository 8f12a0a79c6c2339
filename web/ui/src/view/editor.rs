//! The editor's pane.

use leptos::html::Div;
use leptos::prelude::*;

use super::icons::{self, icon};
use crate::format;
use crate::state::App;

const GIST_CHARACTERS: usize = 600;

pub fn editor() -> AnyView {
    let app = App::get();
    let pane = app.panes.editor;
    let holder = NodeRef::<Div>::new();
    holder.on_load(move |holder| _ = holder.append_child(&app.editor.widget().dom()));
    // A folded editor shows the script on one line, or else the line that is pointed at.
    let gist = move || {
        let wanted = !pane.open.get() && app.pointed.get().is_none_or(|target| target.range.is_none());
        app.tabs.active.track();
        wanted.then(|| format::gist(&app.editor.revision().text(), GIST_CHARACTERS))
    };
    let on_apple = window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
    view! {
        <section
            class="editor-pane"
            class:folded=move || !pane.open.get()
            class:editing=app.panes.editing
            aria-label="Query"
            style=move || pane.style()
        >
            <button
                class="fold"
                aria-label="Editor"
                title="Fold or unfold the editor"
                aria-expanded=move || pane.open.get().to_string()
                on:click=move |_| pane.toggle()
            >
                {icon(icons::DOWN)}
            </button>
            <div class="editor" data-testid="editor" data-gist=gist node_ref=holder></div>
            <button class="button primary run" data-testid="run" on:click=move |_| app.run()>
                {icon(icons::PLAY)}
                "Run"
                <kbd aria-hidden="true">{if on_apple { "Cmd+Enter" } else { "Ctrl+Enter" }}</kbd>
            </button>
        </section>
    }
    .into_any()
}
