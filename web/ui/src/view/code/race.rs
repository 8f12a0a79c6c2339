//! The race of the interpreter against generated code, with each run's time as a bar.

use leptos::prelude::*;
use planlab_protocol::Race;

use super::offer;
use crate::code::{conclusion, median, time};
use crate::format::counted;
use crate::state::{App, Job, Stage};
use crate::view::icons::{self, icon};
use crate::view::search::frame;
use crate::view::verdict::against;

pub fn pane() -> AnyView {
    let code = App::get().code;
    offer::once_there(Job::Race, move || {
        let is_at_work = move || (code.stage(Job::Race) == Stage::AtWork).to_string();
        let content = move || code.race.get().map(|race| bars(&race));
        view! {
            <div class="race" data-testid="race" role="group" aria-label="Times" tabindex="0" data-scrolls="" aria-busy=is_at_work>
                {content}
            </div>
        }
        .into_any()
    })
}

fn bars(race: &Race) -> AnyView {
    let longest = race.interpreted_ms.iter().chain(&race.compiled_ms).fold(race.first_ms, |a, b| a.max(*b));
    let width =
        |milliseconds: f64| format!("width: {:.1}%", 100.0 * milliseconds / longest.max(f64::MIN_POSITIVE));
    let side = |class: &'static str, name: &'static str, times: &[f64]| {
        let bar = |own: &f64| view! { <li><span><i style=width(*own)></i></span>{time(*own)}</li> };
        view! {
            <section class=class>
                <h2>{name}<span>{format!("median {}", time(median(times)))}</span></h2>
                <ol>{times.iter().map(bar).collect_view()}</ol>
            </section>
        }
    };
    let (making, rest) = (race.compiling_ms.min(race.first_ms), (race.first_ms - race.compiling_ms).max(0.0));
    view! {
        {side("interpreted", "Interpreted", &race.interpreted_ms)}
        {side("compiled", "Compiled", &race.compiled_ms)}
        <section class="compiled">
            <h2>"Compiled, first run"<span>{format!("hatched: {} to make the code", time(making))}</span></h2>
            <ol><li><span><i class="making" style=width(making)></i><i style=width(rest)></i></span>{time(race.first_ms)}</li></ol>
        </section>
    }
    .into_any()
}

pub fn card() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    let outcome = move || match code.race.get() {
        None => view! { <h2>"Interpreted against compiled"</h2> }.into_any(),
        Some(race) => {
            let (headline, reason) = conclusion(&race);
            view! {
                <h2>{headline}</h2>
                <p class="reason">{reason}</p>
                <div class="run-report"><strong>{counted(race.rows, "row")}</strong>{against("the interpreter's", &race.verdict)}</div>
            }
            .into_any()
        }
    };
    let body = view! {
        <p class="eyebrow">"Race"</p>
        <div class="race-outcome" data-testid="race-outcome" aria-live="polite">{outcome}</div>
        <p class="quiet">"Both sides run the same plan. The interpreter takes a batch of rows through one operation at a time. Generated code takes one row through all operations of a pipeline."</p>
        <p class="quiet">"The code cache is emptied, so the first run has to make its code. The others find it there, and the browser may have optimized it by then."</p>
    };
    let has_run = Memo::new(move |_| code.race.read().is_some());
    let again = move || {
        let start = move |_| app.start_job(Job::Race);
        has_run.get().then(
            || view! { <button class="button wide" on:click=start>{icon(icons::PLAY)}"Race again"</button> },
        )
    };
    frame(body.into_any(), again.into_any())
}
