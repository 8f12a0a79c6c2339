//! The Code tab: the plan beside its iterators, its Calc programs, its generated code or a race. The pipelines or the
//! call stack are on the left, and what is known of the chosen one is on the right.

mod calc;
mod iterators;
mod lines;
mod offer;
mod pipeline_card;
mod pipeline_list;
mod race;

use leptos::prelude::*;
use planlab_protocol::{CodeLine, CodeRun, CodeView, PipelineRun, Routine};

use super::main_tabs::Parts;
use super::plan::{Tree, accented_tree};
use crate::code::{Listing, pipeline_accents, pipeline_footers, pipeline_of};
use crate::state::{App, Job};

pub const PARTS: Parts = Parts { left, bar, stage, right, key };

fn with_pipeline<T>(app: App, read: impl FnOnce(&CodeRun, &PipelineRun) -> T) -> Option<T> {
    let run = app.code.run.get()?;
    Some(read(&run, run.pipelines.get(app.code.pipeline.get())?))
}

/// Made anew only when `pick` gives another part.
fn by_view(pick: fn(CodeView) -> usize, parts: &'static [fn() -> AnyView]) -> AnyView {
    let view = App::get().code.view;
    let index = Memo::new(move |_| pick(view.get()));
    (move || untrack(parts[index.get()])).into_any()
}

fn left() -> AnyView {
    by_view(|view| usize::from(view == CodeView::Iterators), &[pipeline_list::list, iterators::stack])
}

fn right() -> AnyView {
    let pick = |view| match view {
        CodeView::Iterators => 1,
        CodeView::Race => 2,
        _ => 0,
    };
    by_view(pick, &[pipeline_card::card, iterators::card, race::card])
}

fn bar() -> AnyView {
    let parts: &[fn() -> AnyView] =
        &[iterators::bar, calc::bar, pipeline_list::tally, pipeline_list::tally, pipeline_list::tally];
    by_view(|view| view as usize, parts)
}

fn stage() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    app.follow_trace_in_code();
    Effect::new(move || {
        if let (Some(node), Some(run)) = (app.selection.node.get(), code.run.get_untracked()) {
            code.choose_pipeline(pipeline_of(&run, node, code.pipeline.get_untracked()));
        }
    });
    let choice = move |view: CodeView| {
        let is_pressed = move || (code.view.get() == view).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| code.view.set(view)>{view.title()}</button> }
    };
    let panes: &[fn() -> AnyView] = &[
        iterators::pane,
        calc::pane,
        || generated("Listing", |routine| &routine.listing),
        || generated("WebAssembly text", |routine| &routine.wasm_text),
        race::pane,
    ];
    view! {
        <div class="search code" data-testid="code">
            <div class="timeline">
                <div class="tabs" role="group" aria-label="View">{CodeView::ALL.map(choice)}</div>
                {by_view(|view| usize::from(view == CodeView::Iterators), &[legend, iterators::controls])}
            </div>
            <div class="code-panes">
                <div class="code-plan">{plan()}</div>
                <div class="code-text">{by_view(|view| view as usize, panes)}</div>
            </div>
        </div>
    }
    .into_any()
}

fn legend() -> AnyView {
    view! { <span class="quiet code-legend">"Each pipeline has a number. Dashed means interpreted."</span> }
        .into_any()
}

fn plan() -> AnyView {
    let (app, code) = (App::get(), App::get().code);
    let run = Memo::new(move |_| code.run.get().filter(|_| code.view.get() != CodeView::Iterators));
    let tree = Memo::new(move |_| {
        let footers = run.get().map(|run| pipeline_footers(&run)).unwrap_or_default();
        Some(Tree::slender("The plan that runs", &code.step.get()?.plan, footers))
    });
    let accents = Memo::new(move |_| match code.view.get() {
        CodeView::Iterators => iterators::with_replay(app, |_, replay| replay.accents()).unwrap_or_default(),
        _ => run.get().map(|run| pipeline_accents(&run, code.pipeline.get())).unwrap_or_default(),
    });
    accented_tree(tree, app.selection.node, accents)
}

fn generated(name: &'static str, text_of: fn(&Routine) -> &[CodeLine]) -> AnyView {
    let code = App::get().code;
    let listing =
        Memo::new(move |_| code.run.get().map(|run| Listing::of_run(&run, text_of)).unwrap_or_default());
    offer::once_there(Job::Record, move || lines::lines(name, listing, Memo::new(|_| Vec::new())))
}

/// Up and down go through the pipelines, and left and right through whatever the view has.
fn key(app: App, key: &str) -> bool {
    let (code, view) = (app.code, app.code.view.get_untracked());
    let distance = match key {
        "v" | "V" => {
            let distance = if key == "v" { 1 } else { CodeView::ALL.len() - 1 };
            code.view.set(CodeView::ALL[(view as usize + distance) % CodeView::ALL.len()]);
            return true;
        }
        "ArrowLeft" | "ArrowUp" | "PageUp" => -1,
        "ArrowRight" | "ArrowDown" | "PageDown" => 1,
        "Home" => i32::MIN,
        "End" => i32::MAX,
        letter => return view == CodeView::Iterators && untrack(|| iterators::letter(app, letter)),
    };
    untrack(|| match view {
        CodeView::Iterators => iterators::step(app, distance),
        _ if matches!(key, "ArrowUp" | "ArrowDown") => pipeline_list::step(app, distance),
        CodeView::Calc => calc::step(app, distance),
        _ => _ = step_through_operators(app, distance),
    });
    true
}

fn moved(position: usize, distance: i32, count: usize) -> usize {
    position.saturating_add_signed(distance as isize).min(count.saturating_sub(1))
}

/// Pipeline by pipeline, in the order in which rows pass through them.
fn step_through_operators(app: App, distance: i32) -> Option<()> {
    let (run, chosen) = (app.code.run.get()?, app.code.pipeline.get());
    let mut stops = Vec::new();
    for (index, pipeline) in run.pipelines.iter().enumerate() {
        stops.extend(pipeline.nodes.iter().chain(&pipeline.consumer).map(|node| (index, Some(*node))));
    }
    let position = match stops.iter().position(|stop| *stop == (chosen, app.selection.node.get())) {
        Some(position) => moved(position, distance, stops.len()),
        None if matches!(distance, -1 | 1) => stops.iter().position(|stop| stop.0 == chosen)?,
        None => moved(0, distance, stops.len()),
    };
    let (pipeline, node) = *stops.get(position)?;
    app.code.choose_pipeline(pipeline);
    app.selection.node.set(node);
    Some(())
}
