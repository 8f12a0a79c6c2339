//! The four forms that a query takes on its way.

use leptos::prelude::*;
use planlab_protocol::QueryProfile;

use super::without_plan;
use crate::state::App;
use crate::view::widgets::copy_button;

const NAMES: [&str; 4] = ["As written", "Logical", "Physical", "Executable"];

pub fn stages(profile: &QueryProfile) -> AnyView {
    if profile.stages.is_empty() {
        return without_plan();
    }
    let (chosen, mut texts) = (App::get().profiling.stage, profile.stages.clone());
    if !profile.summary.sql.trim_start().starts_with('{') {
        texts[0] = format!("{}\n\n{}", profile.summary.sql.trim(), texts[0]);
    }
    let text = Signal::derive(move || texts.get(chosen.get()).cloned().unwrap_or_default());
    let choice = move |(index, name): (usize, &'static str)| {
        view! { <button aria-pressed=move || (chosen.get() == index).to_string() on:click=move |_| chosen.set(index)>{name}</button> }
    };
    view! {
        <div class="stage-texts">
            <div class="timeline">
                <div class="tabs" role="group" aria-label="Stage">{NAMES.into_iter().enumerate().map(choice).collect_view()}</div>
                <span class="grow"></span>
                {move || copy_button(text.get())}
            </div>
            <pre tabindex="0" role="group" aria-label="Text of the stage" data-testid="stage-text" data-scrolls="">{text}</pre>
        </div>
    }
    .into_any()
}
