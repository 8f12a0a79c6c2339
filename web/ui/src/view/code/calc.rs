//! How the chosen pipeline's filters and projections became Calc programs, one step at a time.

use leptos::prelude::*;
use planlab_protocol::CalcStep;

use super::{lines, moved, offer, with_pipeline};
use crate::code::Listing;
use crate::format::sentence;
use crate::state::{App, Job};
use crate::view::widgets::step_buttons;

/// The step that is shown, and how many there are.
fn place(app: App) -> (usize, usize) {
    let count = with_pipeline(app, |_, pipeline| pipeline.calc_steps.len()).unwrap_or(0);
    (moved(app.code.calc_step.get(), 0, count), count)
}

fn shown(app: App) -> Option<CalcStep> {
    with_pipeline(app, |_, pipeline| pipeline.calc_steps.get(place(app).0).cloned())?
}

pub fn step(app: App, distance: i32) {
    let (position, count) = untrack(|| place(app));
    app.code.calc_step.set(moved(position, distance, count));
}

pub fn bar() -> AnyView {
    let app = App::get();
    let ends = Memo::new(move |_| {
        let (position, count) = place(app);
        [position == 0, position + 1 >= count]
    });
    let text = move || match place(app) {
        (_, 0) => "No steps".to_owned(),
        (position, count) => format!("Step {} of {count}", position + 1),
    };
    view! {
        {step_buttons("Calc step", ends, move |distance| step(app, distance))}
        <p class="position grow" data-testid="calc-position" aria-live="polite">{text}</p>
    }
    .into_any()
}

pub fn pane() -> AnyView {
    let app = App::get();
    offer::once_there(Job::Record, move || {
        let step = Memo::new(move |_| shown(app));
        let listing = Memo::new(move |_| {
            let mut listing = Listing::default();
            step.read().iter().for_each(|step| listing.extend(&step.program, app.code.pipeline.get()));
            listing
        });
        let has_step = Memo::new(move |_| step.read().is_some());
        let rule = move || step.read().as_ref().map(|step| step.rule.clone());
        let reason = move || step.read().as_ref().map(|step| sentence(&step.reason));
        let content = move || {
            match has_step.get() {
            true => view! {
                <p class="calc-reason" data-testid="calc-reason" aria-live="polite"><code>{rule}</code>" "{reason}</p>
                {untrack(|| lines::lines("Calc program", listing, Memo::new(|_| Vec::new())))}
            }
            .into_any(),
            false => view! { <div class="empty"><p class="quiet">{move || nothing(app)}</p></div> }.into_any(),
        }
        };
        content.into_any()
    })
}

fn nothing(app: App) -> String {
    let other =
        app.code.run.get().and_then(|run| run.pipelines.iter().position(|own| !own.calc_steps.is_empty()));
    match other {
        Some(index) => format!("This pipeline has no Calc program. Pipeline {} has one.", index + 1),
        None => "No pipeline of this plan has a Calc program, which is made of filters and projections."
            .to_owned(),
    }
}
