//! A query's states and a bar for each minor fragment, along one axis of time.

use leptos::prelude::*;
use planlab_protocol::{FragmentState, MinorRun, QueryProfile};

use crate::code::tone;
use crate::format::{count, duration};
use crate::profile::{Axis, Skew, exchange_of, minors_of, state_words};
use crate::state::App;

pub fn timeline(profile: &QueryProfile) -> AnyView {
    let (axis, state_now) = (Axis::of(profile), profile.summary.state());
    let state = |(state, ms, stretch): (_, f64, crate::profile::Stretch)| {
        view! {
            <li class="lane" data-testid="state">
                <span>{state_words(state)}</span>
                <span class="track"><span class="span state" style=stretch.style()></span></span>
                <span>{duration(ms)}</span>
            </li>
        }
    };
    let majors = (0..profile.majors.len() as u32).filter(|_| !profile.minors.is_empty());
    let key = (!profile.minors.is_empty()).then(|| {
        view! { <p class="quiet">"A bar runs from a fragment's start to its end. Its solid part is how much of that it worked, and did not wait."</p> }
    });
    view! {
        <div class="lanes" tabindex="0" role="group" aria-label="Timeline" data-scrolls="">
            <div class="lane axis" aria-hidden="true">
                <span></span>
                <span class="track"><span>"0"</span><span>{duration(axis.length_ms)}</span></span>
                <span></span>
            </div>
            <ol aria-label="States">
                {axis.states(&profile.summary.states).into_iter().map(state).collect_view()}
                <li class="lane" data-testid="state"><strong>{state_words(state_now)}{(!state_now.is_final()).then_some("…")}</strong></li>
            </ol>
            {majors.map(|major| fragment(profile, major, axis)).collect_view()}
            {key}
        </div>
    }
    .into_any()
}

fn fragment(profile: &QueryProfile, major: u32, axis: Axis) -> AnyView {
    let (chosen, minors) = (App::get().profiling.major, minors_of(profile, major));
    let goal =
        exchange_of(profile, major).map_or("the result".to_owned(), |exchange| exchange.operator.clone());
    let skew = Skew::among(&minors, |run| run.rows_in as f64).map(|skew| {
        view! { <span class="skew" class:notable=skew.is_notable() data-testid="skew">"row skew "{skew.words()}</span> }
    });
    view! {
        <section class=format!("major {}", tone(major as usize)) data-testid="major-fragment">
            <h3>
                <button
                    aria-pressed=move || (chosen.get() == Some(major)).to_string()
                    on:click=move |_| chosen.update(|own| *own = Some(major).filter(|_| *own != Some(major)))
                >
                    <strong>{format!("Fragment {major:02}")}</strong>" "<span class="quiet">"to "{goal}</span>
                </button>
                " "{skew}
            </h3>
            <ol>{minors.into_iter().map(|run| bar(run, axis)).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn bar(run: &MinorRun, axis: Axis) -> AnyView {
    let span = run.began_at.map(|began| {
        let busy = (run.busy_ms / (run.ended_at - began).max(f64::MIN_POSITIVE)).min(1.0);
        let style = format!("{}; --busy: {busy:.3}", axis.stretch(began, run.ended_at).style());
        view! { <span class="span" class:cut-short=run.state != FragmentState::Finished style=style></span> }
    });
    let figures = match (run.began_at, run.state) {
        (None, _) => "not started".to_owned(),
        (_, FragmentState::Failed) => "failed".to_owned(),
        (_, FragmentState::Cancelled) => format!("{}, stopped", duration(run.busy_ms)),
        _ => format!("{} in · {}", count(run.rows_in), duration(run.busy_ms)),
    };
    view! {
        <li class="lane" data-testid="minor-fragment">
            <span>{format!("{:02}:{} on worker {}", run.major, run.minor, run.worker)}</span>
            <span class="track">{span}</span>
            <span>{figures}</span>
        </li>
    }
    .into_any()
}
