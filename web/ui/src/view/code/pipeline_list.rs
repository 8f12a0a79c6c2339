//! The pipelines in the order in which they ran, and the session's mode.

use leptos::html::Button;
use leptos::prelude::*;
use planlab_protocol::{ExecMode, PipelineRun};

use super::moved;
use crate::browser::reveal;
use crate::code::{Standing, tone};
use crate::format::{counted, gist};
use crate::state::{App, MODE_OPTION};
use crate::view::widgets::picker;

const LONGEST_TITLE: usize = 120;

pub fn list() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    let entries = move || {
        code.run
            .get()
            .map(|run| run.pipelines.iter().enumerate().map(|(index, own)| entry(index, own)).collect_view())
    };
    let names = ExecMode::ALL.map(|mode| mode.name().to_owned());
    let set = Callback::new(move |index: usize| app.set_option(MODE_OPTION, ExecMode::ALL[index].name()));
    let mode = picker(MODE_OPTION.to_owned(), &names, Signal::derive(move || app.exec_mode() as usize), set);
    view! {
        <nav class="steps" aria-label="Pipelines">
            <div class="bar"><h2>"Pipelines"</h2></div>
            <ol class="step-list pipelines">{entries}</ol>
            <label class="exec-mode" title="How your queries run. This tab always records a compiled run.">
                <code class="grow">{MODE_OPTION}</code>{mode}
            </label>
        </nav>
    }
    .into_any()
}

fn entry(index: usize, pipeline: &PipelineRun) -> AnyView {
    let (app, node) = (App::get(), NodeRef::<Button>::new());
    let is_current = move || app.code.pipeline.get() == index;
    Effect::new(move || node.get().filter(|_| is_current()).iter().for_each(|own| reveal(own)));
    view! {
        <li>
            <button
                node_ref=node
                class="step"
                data-testid="pipeline"
                aria-current=move || is_current().then_some("true")
                on:click=move |_| choose(app, index)
            >
                <b class=format!("pipeline-number {}", tone(index))>{index + 1}</b>
                <span>{gist(&pipeline.title, LONGEST_TITLE)}" "<span class="standing-of">{Standing::of(pipeline).words()}</span></span>
            </button>
        </li>
    }
    .into_any()
}

fn choose(app: App, index: usize) {
    app.selection.clear();
    app.code.choose_pipeline(index);
}

pub fn step(app: App, distance: i32) {
    let count = app.code.run.get().map_or(0, |run| run.pipelines.len());
    choose(app, moved(app.code.pipeline.get(), distance, count));
}

pub fn tally() -> AnyView {
    let run = App::get().code.run;
    let text = move || {
        let pipelines = &run.get()?.pipelines;
        let compiled = pipelines.iter().filter(|own| Standing::of(own) != Standing::Interpreted).count();
        Some(format!("{}, {compiled} compiled", counted(pipelines.len() as u64, "pipeline")))
    };
    view! { <p class="position grow" data-testid="pipeline-tally" aria-live="polite">{text}</p> }.into_any()
}
