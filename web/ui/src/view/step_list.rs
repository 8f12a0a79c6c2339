//! The steps of the trace by phase, and what was changed of the rules.

use leptos::html::Button;
use leptos::prelude::*;
use planlab_protocol::{Setting, StepSummary, Trace};

use super::stops;
use super::widgets::{button, rule_switch};
use super::work_chart::{Work, work_chart};
use crate::browser::reveal;
use crate::chart::WorkScale;
use crate::format::{counted, gist};
use crate::state::{App, Dialog};

const LONGEST_SETTING: usize = 400;

pub fn step_list() -> AnyView {
    let app = App::get();
    let trace = app.watch_trace();
    let current = Selector::new(move || app.shown.get().map(|shown| shown.index));
    let extent = move || trace.get().map(|trace| counted(trace.last_rewrite.into(), "rewrite"));
    view! {
        <nav class="steps" aria-label="Steps">
            <div class="bar">
                <h2>"Steps"</h2>
                <span class="quiet grow">{extent}</span>
                {button("link", "Reorder", move || app.dialog.set(Some(Dialog::Program)))}
                {button("link", "Run all", move || app.run_every_step())}
            </div>
            {chart(app)}
            {departures}
            <div class="step-list">{move || trace.get().map(|trace| phases(&trace, &current))}</div>
        </nav>
    }
    .into_any()
}

fn chart(app: App) -> AnyView {
    let work = Memo::new(move |_| Work::of(app.workload, |step| app.rows_handled(step)));
    let scale = Memo::new(move |_| WorkScale::of(work.read().values()));
    let current = Signal::derive(move || app.shown.get().map_or(0, |shown| shown.index));
    work_chart(
        "The work of each step".to_owned(),
        work,
        scale,
        current,
        Callback::new(move |step| app.go_to(step)),
    )
}

fn phases(trace: &Trace, current: &Selector<Option<u32>>) -> AnyView {
    let numbered: Vec<_> = (0..).zip(&trace.steps).collect();
    let phase = |steps: &[(u32, &StepSummary)]| {
        let (first, summary) = steps[0];
        let items = steps.iter().map(|(index, _)| step(trace, *index, current.clone())).collect_view();
        let heading = (first > 0).then(|| view! { <h3>{summary.phase.clone()}</h3> });
        view! { {heading} <ol start=first>{items}</ol> }
    };
    let groups = numbered.chunk_by(|(index, one), (_, next)| *index > 0 && one.phase == next.phase);
    groups.map(phase).collect_view().into_any()
}

fn step(trace: &Trace, index: u32, current: Selector<Option<u32>>) -> AnyView {
    let (app, summary) = (App::get(), &trace.steps[index as usize]);
    let is_current = Memo::new(move |_| current.selected(&Some(index)));
    let node = NodeRef::<Button>::new();
    Effect::new(move || {
        let Some(button) = node.get().filter(|_| is_current.get()) else { return };
        reveal(&button);
        if document().active_element().is_some_and(|focused| focused.class_list().contains("step")) {
            _ = button.focus();
        }
    });
    let title = app.step_title(summary.rule.as_deref());
    // One rule often fires on each scan in turn, and only the table tells those steps apart.
    let table = summary.place.strip_prefix("Scan ").map(str::to_owned);
    let tooltip = if index == 0 { title.clone() } else { format!("{title}, at {}", summary.place) };
    view! {
        <li class:cycle=stops::is_in_cycle(trace, index)>
            <button
                node_ref=node
                class="step"
                data-testid="step"
                title=tooltip
                tabindex=move || if is_current.get() { "0" } else { "-1" }
                aria-current=move || is_current.get().then_some("step")
                on:click=move |_| app.go_to(index)
            >
                <span class="number">{index}</span>
                " "
                <span>{title}</span>
                {table.map(|table| view! { " " <span class="quiet grow">{table}</span> })}
            </button>
            {stops::notes(trace, index)}
        </li>
    }
    .into_any()
}

/// How rewriting differs from the standard program under its default switches.
pub fn departures() -> Option<AnyView> {
    let app = App::get();
    let (rules, settings) = (app.flipped_rules(), app.program_settings());
    let setting = |setting: &Setting| {
        let text = gist(
            &format!("{} = {}", setting.name.trim_start_matches("planner."), setting.value),
            LONGEST_SETTING,
        );
        view! { <li><code title=text.clone()>{text.clone()}</code></li> }
    };
    let rule = |name: &String| {
        let title = app.rule_title(name);
        view! { <li><span>{title.clone()}</span>{rule_switch(name.clone(), title)}</li> }
    };
    let heading = match settings.is_empty() {
        true => format!("{} switched", counted(rules.len() as u64, "rule")),
        false if app.option("planner.program").is_some() => "Your own program".to_owned(),
        false => format!("{} changed", counted(settings.len() as u64, "option")),
    };
    (!rules.is_empty() || !settings.is_empty()).then(|| {
        view! {
            <div class="departures" role="group" aria-label="Changes to the rules">
                <p><strong>{heading}</strong>{button("link", "Reset", move || app.reset_planner())}</p>
                <ul>{settings.iter().map(setting).collect_view()}{rules.iter().map(rule).collect_view()}</ul>
            </div>
        }
        .into_any()
    })
}
