//! The rules by family, narrowed by a search.

use leptos::html::{Button, Input};
use leptos::prelude::*;
use planlab_protocol::RuleInfo;

use crate::browser::reveal;
use crate::state::App;
use crate::view::widgets::rule_switch;

pub fn list(chosen: Memo<Option<RuleInfo>>) -> AnyView {
    let app = App::get();
    let (search, only) = (RwSignal::new(String::new()), RwSignal::new(None::<String>));
    let found = Memo::new(move |_| families(&app.rules.read(), &search.read(), only.read().as_deref()));
    let current = Selector::new(move || chosen.read().as_ref().map(|rule| rule.name.clone()));
    let field = NodeRef::<Input>::new();
    field.on_load(|field| _ = field.focus());
    // The entry follows the search, so that it never shows a rule that the list has lost.
    Effect::new(move || {
        let found = found.read();
        let is_listed = found.iter().flatten().any(|rule| Some(rule) == chosen.read_untracked().as_ref());
        if let Some(first) = found.iter().flatten().next().filter(|_| !is_listed) {
            app.panes.chosen_rule.set(Some(first.name.clone()));
        }
    });
    let chips = move || {
        let all = families(&app.rules.read(), "", None);
        let named = all.iter().map(|rules| (Some(rules[0].family.clone()), rules.len()));
        [(None, app.rules.read().len())]
            .into_iter()
            .chain(named)
            .map(|(family, count)| chip(family, count, only))
            .collect_view()
    };
    let items = move || {
        let family = |rules: Vec<RuleInfo>| {
            let name = rules[0].family.clone();
            view! { <h2 class="eyebrow">{name}</h2> <ul>{rules.into_iter().map(|rule| item(rule, current.clone())).collect_view()}</ul> }
        };
        match found.get() {
            found if found.is_empty() => view! { <p class="quiet empty">"No rule matches."</p> }.into_any(),
            found => found.into_iter().map(family).collect_view().into_any(),
        }
    };
    view! {
        <nav class="rule-index" aria-label="All rules">
            <input
                node_ref=field
                class="field"
                type="search"
                placeholder="Search the rules"
                aria-label="Search the rules"
                on:input=move |event| search.set(event_target_value(&event))
            />
            <div class="families" role="group" aria-label="Family">{chips}</div>
            <div class="rule-list">{items}</div>
        </nav>
    }
    .into_any()
}

fn chip(family: Option<String>, count: usize, only: RwSignal<Option<String>>) -> AnyView {
    let (label, own) = (family.clone().unwrap_or_else(|| "all".to_owned()), family.clone());
    view! {
        <button aria-pressed=move || (*only.read() == own).to_string() on:click=move |_| only.set(family.clone())>
            {label}" "<span class="quiet">{count}</span>
        </button>
    }
    .into_any()
}

fn item(rule: RuleInfo, current: Selector<Option<String>>) -> AnyView {
    let app = App::get();
    let (name, own) = (Some(rule.name.clone()), Some(rule.name.clone()));
    let node = NodeRef::<Button>::new();
    let is_current = Memo::new(move |_| current.selected(&own));
    Effect::new(move || node.get().filter(|_| is_current.get()).iter().for_each(|button| reveal(button)));
    view! {
        <li data-testid="rule">
            <button
                node_ref=node
                class="rule-name"
                aria-current=move || is_current.get().then_some("true")
                on:click=move |_| app.panes.chosen_rule.set(name.clone())
            >
                {rule.title.clone()}
            </button>
            {rule_switch(rule.name, rule.title)}
        </li>
    }
    .into_any()
}

/// The rules that hold every word of the search, by family in the order of first mention.
fn families(rules: &[RuleInfo], search: &str, only: Option<&str>) -> Vec<Vec<RuleInfo>> {
    let mut families: Vec<Vec<RuleInfo>> = Vec::new();
    for rule in rules.iter().filter(|rule| only.is_none_or(|family| rule.family == family)) {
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
