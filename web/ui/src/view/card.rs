//! The card that explains the step: its rule, why that is legal here, what changed, and what it gains.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::RuleInfo;

use super::declines::declines;
use super::estimates::misses;
use super::icons::{self, badge, icon};
use super::stops;
use super::verdict::run_report;
use super::widgets::{button, conditions, marked_text, rule_switch};
use crate::diff::Change;
use crate::format::{count, counted, duration, estimate, sentence};
use crate::state::{App, MainTab, Shown};

const MOST_CHANGES: usize = 5;
/// Larger counts are rounded, so that two fit on a line.
const LARGEST_EXACT: u64 = 99_999;
const DEARER: &str = "Legal is not always cheaper: a step may only clear the way for a later one.";

pub fn card() -> AnyView {
    let app = App::get();
    let index = Memo::new(move |_| app.shown.get().map(|shown| shown.index));
    let run = move |_| index.get_untracked().into_iter().for_each(|index| app.run_step(index));
    view! {
        <section
            class="card"
            data-testid="rule-card"
            aria-label="Explanation"
            hidden=move || index.get().is_none()
        >
            {move || app.shown.get().map(explanation)}
            <div class="card-foot">
                <div aria-live="polite">{move || index.get().and_then(run_report)}</div>
                <button class="button wide" on:click=run>{icon(icons::PLAY)}"Run this step"</button>
            </div>
        </section>
    }
    .into_any()
}

fn explanation(shown: Arc<Shown>) -> AnyView {
    let rule = shown.summary().rule.as_deref().and_then(|name| App::get().rule(name));
    let body = rule.map_or_else(
        || if shown.trace.is_submitted() { as_submitted(&shown) } else { as_written(&shown) },
        |rule| if shown.is_search() { search(&shown, rule) } else { firing(&shown, rule) },
    );
    let ending = (shown.index == shown.last() && !shown.trace.is_submitted()).then(|| ending(&shown));
    view! {
        <div class="card-body" tabindex="0" data-scrolls="">
            {stops::explanation(&shown)} {body} {misses(shown.step.plan.clone(), shown.index)}
            {ending} {declines(&shown)}
        </div>
    }
    .into_any()
}

fn as_submitted(shown: &Shown) -> AnyView {
    view! {
        <p class="eyebrow">"Step 0"</p>
        <h2>{shown.summary().phase.clone()}</h2>
        <p>{shown.summary().reason.clone()}</p>
        {work(shown)}
    }
    .into_any()
}

fn as_written(shown: &Shown) -> AnyView {
    let app = App::get();
    let rewrites = shown.trace.last_rewrite;
    let example = app.traced_example().map(super::examples::note_of);
    let ending = if shown.trace.is_physical(shown.last()) {
        ", and then searches for the cheapest way to run it"
    } else {
        ""
    };
    let invitation = (rewrites > 0).then(|| {
        let steps = counted(rewrites.into(), "step");
        view! {
            <p>"The optimizer rewrites it in "{steps}{ending}". A step is one firing of one rule."</p>
            <button class="button primary wide" on:click=move |_| app.go_to(1)>
                "See the first rewrite"
                {icon(icons::ARROW)}
            </button>
        }
    });
    view! {
        <p class="eyebrow">"Step 0"</p>
        <h2>"As written"</h2>
        {example}
        <p>"This plan says just what the SQL says. Rows flow up, from the tables to the result."</p>
        {invitation}
        {work(shown)}
        <h3>"Finding your way"</h3>
        <dl class="keys">
            <dt><kbd aria-label="Left arrow" role="img">{icon(icons::PREVIOUS)}</kbd>
                <kbd aria-label="Right arrow" role="img">{icon(icons::NEXT)}</kbd></dt>
            <dd>"Previous and next step"</dd>
            <dt><kbd>"1"</kbd>"–"<kbd>"9"</kbd></dt><dd>"The tabs above the plan"</dd>
            <dt><kbd>"E"</kbd></dt><dd>"Edit the SQL (Esc leaves it)"</dd>
            <dt><kbd>"?"</kbd></dt><dd>"All the keys"</dd>
        </dl>
        <p class="quiet">"Point at an operator to see its SQL. Click it for its rows, and for the rules that declined there."</p>
    }
    .into_any()
}

fn heading(shown: &Shown, rule: &RuleInfo) -> AnyView {
    view! {
        <div class="card-head">
            <p class="eyebrow">{shown.summary().phase.clone()}</p>
            <label>"Rule on" {rule_switch(rule.name.clone(), format!("Rule on: {}", rule.title))}</label>
        </div>
        <h2>{rule.title.clone()}</h2>
        <p class="quiet">{rule.summary.clone()}</p>
    }
    .into_any()
}

/// The search is one step here, and has its own tabs for the rest.
fn search(shown: &Shown, rule: RuleInfo) -> AnyView {
    let app = App::get();
    let reflections = move || {
        let open = move || app.open_tab(MainTab::Reflections);
        (!app.engine.workspace.read().reflections.is_empty())
            .then(|| button("link", "See what became of each reflection", open))
    };
    view! {
        {heading(shown, &rule)}
        <p class="reason">{sentence(&shown.summary().reason)}</p>
        {reflections}
        <div class="ways">
            {button("button primary", "Watch the search", move || app.open_tab(MainTab::Search))}
            {button("button", "See the costs", move || app.open_tab(MainTab::Physical))}
        </div>
        {shown.step.plan.fragment.map(|_| button("link", "See what each fragment did", move || app.open_tab(MainTab::Profile)))}
        {work(shown)}
    }
    .into_any()
}

fn firing(shown: &Shown, rule: RuleInfo) -> AnyView {
    let summary = shown.summary();
    let (app, name) = (App::get(), rule.name.clone());
    let dearer = |before: f64, after: f64| after > before && estimate(after) != estimate(before);
    let costs_more =
        shown.before.as_ref().is_some_and(|before| dearer(before.estimated_work, shown.step.estimated_work));
    let changes = &shown.diff.changes;
    let more = changes.len().checked_sub(MOST_CHANGES).filter(|more| *more > 0);
    view! {
        {heading(shown, &rule)}
        <h3>"Why it is legal here"</h3>
        <p class="reason">{sentence(&summary.reason)}</p>
        {conditions(rule.conditions)}
        {button("link", "See when it must not fire", move || app.panes.show_rule(name.clone()))}
        <h3>"What it gains"</h3>
        <p>{rule.gain}</p>
        {work(shown)}
        {costs_more.then(|| view! { <p class="quiet">{DEARER}</p> })}
        {(!changes.is_empty()).then(|| view! { <h3>"What changed"</h3> })}
        <ul class="changes">{changes.iter().take(MOST_CHANGES).map(change).collect_view()}</ul>
        {more.map(|more| view! { <p class="quiet">"And "{more}" more, which the text diff shows."</p> })}
    }
    .into_any()
}

fn change(change: &Change) -> AnyView {
    view! {
        <li>
            {badge(change.mark)}
            <div>
                <strong>{change.mark.name()}</strong>" "{change.place.clone()}
                {(!change.spans.is_empty()).then(|| view! { <code>{marked_text(&change.spans)}</code> })}
            </div>
        </li>
    }
    .into_any()
}

/// The rows that all operators produce, before and after the step.
fn work(shown: &Shown) -> AnyView {
    let (app, index) = (App::get(), shown.index);
    let row = |name: &'static str, before: Option<String>, after: String| {
        let before = before.filter(|before| *before != after);
        let before =
            before.map(|before| view! { {before}<span class="unseen">" to "</span>{icon(icons::ARROW)} });
        view! { <dt>{name}</dt><dd>{before}<strong>{after}</strong></dd> }
    };
    let short = |rows: u64| if rows > LARGEST_EXACT { estimate(rows as f64) } else { count(rows) };
    let real = move || {
        let before = index.checked_sub(1).and_then(|index| app.rows_handled(index));
        app.rows_handled(index).map(|after| row("Really handled", before.map(short), short(after)))
    };
    let before = shown.before.as_ref().map(|step| estimate(step.estimated_work));
    view! {
        <dl class="figures" title="The sum of the rows that all operators produce">
            {row("Rows handled, est.", before, estimate(shown.step.estimated_work))}
            {real}
        </dl>
    }
    .into_any()
}

fn ending(shown: &Shown) -> AnyView {
    view! {
        <h3>"This is the final plan"</h3>
        <p>{format!("Optimizing it took {}.", duration(shown.trace.planning_ms))}</p>
    }
    .into_any()
}
