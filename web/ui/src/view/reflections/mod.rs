//! Reflections: the panel that manages them, and the tab that shows what a query made of them.

mod panel;
mod tab;

use leptos::prelude::*;
pub use panel::reflections_panel;
pub use tab::PARTS;

const WHAT_THEY_ARE: &str = "A reflection is a stored copy of some columns or totals of a table or view. Queries stay \
                             as they are: the planner reads the copy wherever that is right and cheaper.";

/// A state or a stage, in its colour.
fn standing(word: &'static str) -> AnyView {
    view! { <span class=format!("standing is-{word}")>{word}</span> }.into_any()
}
