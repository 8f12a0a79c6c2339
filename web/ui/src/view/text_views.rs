//! The step as text: its plan against the one before, and its SQL.

use leptos::html::{Div, Pre};
use leptos::prelude::*;

use super::widgets::{copy_button, marked_text};
use crate::browser::reveal;
use crate::diff::{DiffLine, Edit, diff_lines};
use crate::state::App;

pub fn text_diff() -> AnyView {
    let app = App::get();
    let lines = move || {
        let shown = app.shown.get()?;
        let lines = diff_lines(&shown.before.as_ref().unwrap_or(&shown.step).text, &shown.step.text);
        let first_change = lines.iter().position(|line| line.edit != Edit::Kept);
        let rows = lines.iter().enumerate().map(|(index, line)| diff_row(line, Some(index) == first_change));
        Some(view! { {copy_button(shown.step.text.clone())}<div class="diff">{rows.collect_view()}</div> })
    };
    view! { <div class="text-view" data-testid="text-diff" tabindex="0" data-scrolls="">{lines}</div> }
        .into_any()
}

fn diff_row(line: &DiffLine, revealed: bool) -> AnyView {
    let (class, sign) = match line.edit {
        Edit::Kept => ("kept", " "),
        Edit::Added => ("added", "+"),
        Edit::Removed => ("removed", "−"),
    };
    let node = NodeRef::<Div>::new();
    if revealed {
        node.on_load(|row| reveal(&row));
    }
    view! {
        <div node_ref=node class=class style=format!("--indent: {}ch", line.indent)>
            <span class="sign">{sign}</span>
            <span>{marked_text(&line.spans)}</span>
        </div>
    }
    .into_any()
}

pub fn sql() -> AnyView {
    let app = App::get();
    let node = NodeRef::<Pre>::new();
    let text = Memo::new(move |_| app.shown.get().map(|shown| shown.step.sql.clone()).unwrap_or_default());
    Effect::new(move || _ = node.get().map(|pre| app.host.read_value().render_sql(&pre, &text.read())));
    view! {
        <div class="text-view" data-testid="step-sql" tabindex="0" data-scrolls="">
            {move || copy_button(text.get())}
            <pre node_ref=node></pre>
        </div>
    }
    .into_any()
}
