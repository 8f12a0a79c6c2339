//! Phases that were cut short: by a match limit, by a budget, or because they went round in a circle.

use std::ops::RangeInclusive;

use leptos::prelude::*;
use planlab_protocol::{Stop, StopCause, Trace};

use super::widgets::button;
use crate::state::{App, Shown};

/// The firings that lead from a plan back to the same plan.
fn cycle(stop: &Stop) -> Option<RangeInclusive<u32>> {
    match stop.cause {
        StopCause::Cycle { back_to } => Some(back_to + 1..=stop.step),
        _ => None,
    }
}

pub fn is_in_cycle(trace: &Trace, step: u32) -> bool {
    trace.stops.iter().filter_map(cycle).any(|steps| steps.contains(&step))
}

/// What the list of steps says under this one.
pub fn notes(trace: &Trace, step: u32) -> AnyView {
    let note = |stop: &Stop| {
        let text = match stop.cause {
            StopCause::Cycle { back_to } => format!("Loop stopped: same plan as step {back_to}"),
            StopCause::MatchLimit => "Match limit reached".to_owned(),
            StopCause::Budget => "Stopped at the budget".to_owned(),
        };
        view! { <p class="stop" title=stop.message.clone()>{text}</p> }
    };
    trace.stops.iter().filter(|stop| stop.step == step).map(note).collect_view().into_any()
}

/// What the card says of a stop at this step, or of the cycle that the step is part of.
pub fn explanation(shown: &Shown) -> AnyView {
    let (app, trace) = (App::get(), &shown.trace);
    let firing = |index: u32| {
        let title = app.step_title(trace.steps[index as usize].rule.as_deref());
        view! { <li value=index>{button("link", title, move || app.go_to(index))}</li> }
    };
    let concerns = |stop: &&Stop| {
        stop.step == shown.index || cycle(stop).is_some_and(|steps| steps.contains(&shown.index))
    };
    let explained = |stop: &Stop| {
        view! {
            <div class="stopped" data-testid="stop">
                <p>{stop.message.clone()}</p>
                {cycle(stop).map(|steps| view! { <ol aria-label="The cycle">{steps.map(firing).collect_view()}</ol> })}
            </div>
        }
    };
    trace.stops.iter().filter(concerns).map(explained).collect_view().into_any()
}
