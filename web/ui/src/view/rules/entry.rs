//! One rule as a textbook entry: its conditions, a picture of a firing, and the query that it must leave alone.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Failure, Illustration, RuleInfo};

use crate::format::sentence;
use crate::state::App;
use crate::view::icons::{self, icon};
use crate::view::plan::still_pair;
use crate::view::widgets::{button, conditions, icon_button, rule_switch, sql_listing};

const OPTIONAL: &str = "It is off by default, because it pays only sometimes.";

pub fn entry(rule: RuleInfo) -> AnyView {
    let app = App::get();
    let illustration = RwSignal::new(None::<Result<Illustration, Failure>>);
    let name = rule.name.clone();
    spawn_local(async move { _ = illustration.try_set(Some(app.engine.illustrate(name).await)) });
    let (example, own) = (rule.example.clone(), rule.name.clone());
    let examples = move || {
        illustration.get().map(|outcome| match outcome {
            Ok(illustration) => examples(own.clone(), example.clone(), illustration),
            Err(failure) => view! { <p role="alert">{sentence(&failure.message)}</p> }.into_any(),
        })
    };
    view! {
        <article class="rule-entry" data-testid="rule-entry" tabindex="0" aria-label=rule.title.clone()>
            <div class="card-head">
                <p class="eyebrow">{rule.family}" · "<code>{rule.name.clone()}</code></p>
                <span class="grow">{firings(rule.name.clone())}</span>
                <label>"Rule on" {rule_switch(rule.name, format!("Rule on: {}", rule.title))}</label>
                {move || app.lessons.open.read().is_some().then(|| button("button", "Back to the lesson", move || app.panes.show_rules(false)))}
                {icon_button(icons::CLOSE, "Close the rules", move || app.panes.show_rules(false))}
            </div>
            <h2>{rule.title.clone()}</h2>
            <p class="lead">{rule.summary}</p>
            <div class="two-columns">
                <section><h3>"It fires when"</h3>{conditions(rule.conditions)}</section>
                <section>
                    <h3>"What it gains"</h3>
                    <p>{rule.gain}</p>
                    {(!rule.on_by_default).then(|| view! { <p class="quiet">{OPTIONAL}</p> })}
                </section>
            </div>
            {examples}
        </article>
    }
    .into_any()
}

fn examples(rule: String, example: String, shown: Illustration) -> AnyView {
    let (app, step) = (App::get(), shown.step);
    let (script, counter) = (example.clone(), shown.counter_example.clone());
    let forced = shown.can_be_forced.then(|| {
        let counter = counter.clone();
        button("button", "Break the rule there", move || {
            app.break_counter_example(counter.clone(), rule.clone())
        })
    });
    view! {
        <div class="two-columns">
            <section>
                <h3>"Example"</h3>
                {sql_listing(example)}
                <p class="outcome fires">{icon(icons::TICK)}<span>{sentence(&shown.reason)}</span></p>
                {button("button primary", "Open example", move || app.open_rule_example(script.clone(), step))}
            </section>
            <section>
                <h3>"Counter-example"</h3>
                {sql_listing(shown.counter_example)}
                <p class="outcome declines">{icon(icons::CLOSE)}<span>{sentence(&shown.refusal)}</span></p>
                <div class="actions">
                    {button("button", "Open counter-example", move || app.open_rule_example(counter.clone(), u32::MAX))}
                    {forced}
                </div>
            </section>
        </div>
        {still_pair(&shown.before, &shown.after)}
    }
    .into_any()
}

/// A link to the rule's first step in the trace on the page, if it has one.
fn firings(name: String) -> AnyView {
    let app = App::get();
    let link = move || {
        let shown = app.shown.get()?;
        let mut fired = (0..).zip(&shown.trace.steps).filter(|(_, step)| step.rule.as_ref() == Some(&name));
        let (first, _) = fired.next()?;
        let label = match fired.count() {
            0 => format!("Fired in your query at step {first}"),
            more => format!("Fired {} times in your query, first at step {first}", more + 1),
        };
        Some(button("link", label, move || {
            app.panes.show_rules(false);
            app.go_to(first);
        }))
    };
    link.into_any()
}
