//! The dialog that lists the keys, and says whether the site works offline.

use leptos::prelude::*;

use super::overlays::modal;
use super::widgets::button;
use crate::state::{App, Offline};

const KEYS: [(&str, &[(&str, &str)]); 2] = [
    (
        "Anywhere",
        &[
            ("Ctrl+Enter", "Run the SQL"),
            ("← →", "Previous and next step. PageUp and PageDown do the same"),
            ("Home End", "First and last step"),
            ("1 – 9", "The tabs above the plan"),
            ("E", "Edit the SQL. Esc leaves the editor"),
            ("Tab Enter", "Reach an operator of the plan, and select it"),
            ("O", "The plan as an outline of text, and back"),
            ("A", "Operators in relational algebra, or in words"),
            ("F", "Give the plan more room"),
            ("P", "Present, and end the presentation"),
            ("?", "This list"),
        ],
    ),
    (
        "In a presentation",
        &[
            ("Space", "Next step"),
            ("S R L", "Show the SQL, the rows or the lesson"),
            ("B .", "Black the screen out"),
        ],
    ),
];

pub fn help_dialog() -> AnyView {
    let app = App::get();
    let key = |&(keys, what): &(&'static str, &'static str)| {
        let shown = |key: &'static str| {
            if key == "–" { key.into_any() } else { view! { <kbd>{key}</kbd> }.into_any() }
        };
        view! { <dt>{keys.split(' ').map(shown).collect_view()}</dt><dd>{what}</dd> }
    };
    let group = |(heading, keys): (&'static str, &'static [_])| view! { <h3>{heading}</h3><dl class="keys">{keys.iter().map(key).collect_view()}</dl> };
    let offline = move || match app.offline.get() {
        None | Some(Offline::Keeping) => "planlab is being stored in this browser, for use with no network.",
        Some(Offline::Ready) => {
            "planlab is stored in this browser, with its lessons, and opens with no network."
        }
        Some(Offline::Outdated) => "A newer planlab is stored in this browser. Reload the page to use it.",
        Some(Offline::Unavailable) => {
            "This browser cannot store planlab for use with no network. That takes https, and storage that is not blocked."
        }
    };
    let body = view! {
        <div class="dialog-body" tabindex="0">
            {KEYS.map(group)}
            <h3>"Offline"</h3>
            <p data-testid="offline">{offline}</p>
        </div>
        <div class="dialog-foot">{button("button", "Take the tour", move || app.begin_tour())}</div>
    };
    modal("help", "Keys and help".to_owned(), String::new(), body.into_any())
}
