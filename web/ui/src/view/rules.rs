//! The panel that lists every rule, with its switch and its example.

use leptos::html::Input;
use leptos::prelude::*;
use planlab_protocol::RuleInfo;

use super::icons;
use super::widgets::{button, icon_button, rule_switch};
use crate::state::App;

pub fn rules() -> AnyView {
    let app = App::get();
    let search = RwSignal::new(String::new());
    let field = NodeRef::<Input>::new();
    field.on_load(|field| _ = field.focus());
    let list = move || {
        let families = families(&app.rules.get(), &search.read());
        if families.is_empty() {
            return view! { <p class="quiet empty">"No rule matches."</p> }.into_any();
        }
        let family = |rules: Vec<RuleInfo>| {
            let name = rules[0].family.replace(['_', '-'], " ");
            view! { <h3>{name}</h3> <ul>{rules.into_iter().map(rule).collect_view()}</ul> }
        };
        families.into_iter().map(family).collect_view().into_any()
    };
    view! {
        <section class="rules" aria-label="Rules" data-scrolls="">
            <div class="bar">
                <h2>"Rules"</h2>
                <span class="quiet grow">{move || app.rules.read().len()}</span>
                <button
                    class="button"
                    disabled=move || app.disabled_rules().is_empty()
                    on:click=move |_| app.switch_rules(untrack(|| app.disabled_rules()), true)
                >
                    "Switch all on"
                </button>
                {icon_button(icons::CLOSE, "Close the rules", move || app.panes.show_rules(false))}
            </div>
            <input
                node_ref=field
                class="field"
                type="search"
                placeholder="Search the rules"
                aria-label="Search the rules"
                on:input=move |event| search.set(event_target_value(&event))
            />
            <div class="rule-list">{list}</div>
        </section>
    }
    .into_any()
}

fn rule(rule: RuleInfo) -> AnyView {
    let app = App::get();
    let name = rule.name.clone();
    let firings = move || {
        let shown = app.shown.get()?;
        let mut fired = (0..).zip(&shown.trace.steps).filter(|(_, step)| step.rule.as_ref() == Some(&name));
        let (first, _) = fired.next()?;
        let label = match fired.count() {
            0 => format!("Fired at step {first}"),
            more => format!("Fired {} times, first at step {first}", more + 1),
        };
        Some(button("link", label, move || {
            app.panes.show_rules(false);
            app.go_to(first);
        }))
    };
    let open_example = move || {
        app.panes.show_rules(false);
        app.run_script(&rule.example);
    };
    view! {
        <li data-testid="rule">
            <h4>{rule.title.clone()}</h4>
            {rule_switch(rule.name, rule.title)}
            <p>{rule.summary}</p>
            <div class="links">{button("link", "Open example", open_example)} {firings}</div>
        </li>
    }
    .into_any()
}

/// The rules that hold every word of the search, by family in the order of first mention.
fn families(rules: &[RuleInfo], search: &str) -> Vec<Vec<RuleInfo>> {
    let mut families: Vec<Vec<RuleInfo>> = Vec::new();
    for rule in rules {
        let text = format!("{} {} {} {}", rule.name, rule.title, rule.family, rule.summary).to_lowercase();
        if !search.to_lowercase().split_whitespace().all(|word| text.contains(word)) {
            continue;
        }
        match families.iter_mut().find(|family| family[0].family == rule.family) {
            Some(family) => family.push(rule.clone()),
            None => families.push(vec![rule.clone()]),
        }
    }
    families
}
