//! The steps of both traces in one list, lined up by their rules.

use leptos::prelude::*;

use super::SIDES;
use crate::diff::lined_up;
use crate::state::App;
use crate::view::step_list::departures;

pub fn steps() -> AnyView {
    let (app, sides) = (App::get(), App::get().comparison.sides);
    let current = sides.map(|side| Selector::new(move || side.wanted.get()));
    let list = move || {
        let traces = [sides[0].trace.get()?, sides[1].trace.get()?];
        let row = |steps: [Option<u32>; 2]| {
            let side = usize::from(steps[0].is_none());
            let title = app.step_title(traces[side].steps[steps[side]? as usize].rule.as_deref());
            let number = |side: usize| match (steps[side], current[side].clone()) {
                (Some(step), current) => view! {
                    <button
                        tabindex="-1"
                        aria-label=format!("{}: step {step}, {title}", SIDES[side])
                        aria-pressed=move || current.selected(&step).to_string()
                        on:click=move |_| app.compare_step(side, step)
                    >
                        {step}
                    </button>
                }
                .into_any(),
                (None, _) => view! { <span class="absent">"–"</span> }.into_any(),
            };
            Some(
                view! { <li class:alone=steps.contains(&None) data-testid="compared-step">{number(0)}{number(1)}<span>{title.clone()}</span></li> },
            )
        };
        Some(lined_up([&traces[0], &traces[1]]).into_iter().filter_map(row).collect_view())
    };
    view! {
        <nav class="steps" aria-label="Steps of A and B">
            <div class="bar"><h2>"Steps of A and B"</h2></div>
            {departures}
            <ol class="step-list lined-up" tabindex="0" aria-label="Steps, lined up by their rules">{list}</ol>
        </nav>
    }
    .into_any()
}
