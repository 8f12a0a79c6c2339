//! The plan as open/next/close iterators, and the steps of one run of them.

mod card;
mod controls;

pub use card::card;
pub use controls::{bar, controls, letter, step};
use leptos::prelude::*;
use planlab_protocol::Iteration;

use super::{lines, offer};
use crate::code::{PseudoCode, Replay};
use crate::format::{count, counted, title};
use crate::state::{App, Job};
use crate::view::widgets::button;

pub fn with_replay<T>(app: App, read: impl FnOnce(&Iteration, &Replay) -> T) -> Option<T> {
    let iteration = app.code.iteration.get()?;
    Some(read(&iteration, &Replay::at(&iteration, app.code.event.get())?))
}

fn name_of(app: App, node: u32) -> String {
    app.code.step.get().and_then(|step| step.plan.find(node).map(title)).unwrap_or_default()
}

pub fn pane() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    offer::once_there(Job::Iterate, move || {
        let written = move || Some(PseudoCode::new(&code.step.get()?.plan, &*code.iteration.get()?));
        let pseudo_code = Memo::new(move |_| written().unwrap_or_default());
        let listing = Memo::new(move |_| pseudo_code.read().listing.clone());
        let places = Memo::new(move |_| {
            with_replay(app, |_, replay| pseudo_code.read().places(replay)).unwrap_or_default()
        });
        let ending = move || code.iteration.get().and_then(|iteration| early_end(app, &iteration));
        (ending, lines::lines("Iterators", listing, places)).into_any()
    })
}

fn early_end(app: App, iteration: &Iteration) -> Option<AnyView> {
    const SMALL_QUERY: &str =
        "SELECT d.name, sum(e.sal)\nFROM emp e JOIN dept d ON e.dept_id = d.id\nGROUP BY d.name";
    let steps = counted(iteration.events.len() as u64, "step");
    let content = match &iteration.failure {
        Some(why) => format!("After {steps}, the run fails: {}", crate::format::sentence(why)).into_any(),
        None if iteration.is_cut_short => {
            let has_samples = ["emp", "dept"]
                .iter()
                .all(|name| app.engine.workspace.read().tables.iter().any(|table| table.name == *name));
            let open = move || app.run_script(crate::state::MainTab::Code, SMALL_QUERY, 0);
            let text = format!(
                "Too much data: the run was stopped after {steps}. The sample tables emp, dept and bonus are small enough. "
            );
            (text, has_samples.then(|| button("link", "Try a query on them", open))).into_any()
        }
        None => return None,
    };
    Some(view! { <p class="code-note" data-testid="early-end">{content}</p> }.into_any())
}

pub fn stack() -> AnyView {
    let app = App::get();
    let frames = move || {
        with_replay(app, |_, replay| {
            let stack = replay.stack();
            let frames = stack.iter().map(|frame| {
                let is_running = frame.info.node == replay.event.node;
                view! {
                    <li class="step" aria-current=is_running.then_some("true")>
                        <span class="grow">{name_of(app, frame.info.node)}</span>" "<span class="call">{frame.call.words()}</span>
                    </li>
                }
            });
            let calls = replay.frames.iter().map(|frame| {
                view! { <li class="step"><span class="grow">{name_of(app, frame.info.node)}</span>" "<span>{count(frame.next_calls)}</span></li> }
            });
            (frames.collect_view(), calls.collect_view())
        })
        .map(|(frames, calls)| {
            view! {
                <ol class="frames" data-testid="call-stack">{frames}</ol>
                <h3>"Calls of next() so far"</h3>
                <ul>{calls}</ul>
            }
        })
    };
    view! {
        <section class="steps" aria-label="Call stack">
            <div class="bar"><h2>"Call stack"</h2></div>
            <div class="step-list call-stack" tabindex="0" data-scrolls="">{frames}</div>
        </section>
    }
    .into_any()
}
