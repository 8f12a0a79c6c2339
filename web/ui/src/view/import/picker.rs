//! The control for one choice: a list of its offers, and a field where it takes other values.

use leptos::ev::Event;
use leptos::html::Input;
use leptos::prelude::*;
use planlab_protocol::{AUTO, Choice};

use crate::state::Draft;

/// The entries of the list that are not values. Those that are begin with `=`.
const DETECT: &str = "detect";
const OTHER: &str = "other";

/// It stays on the page from trial to trial, and so keeps the focus.
pub fn picker(draft: Draft, option: String, label: String) -> AnyView {
    let option = StoredValue::new(option);
    let choice = Memo::new(move |_| {
        let trial = draft.trial.get()?;
        let choice =
            trial.preview.report.choices.iter().find(|choice| choice.option == *option.read_value())?;
        Some((choice.clone(), trial.guessed.contains(&choice.option)))
    });
    let given = Memo::new(move |_| {
        draft.options.read().get(&*option.read_value()).filter(|value| *value != AUTO).cloned()
    });
    let typing = RwSignal::new(false);
    let choose = move |value: Option<String>| draft.choose(&option.get_value(), value);
    let pick = move |event: Event| {
        let entry = event_target_value(&event);
        typing.set(entry == OTHER);
        if entry != OTHER {
            choose(entry.strip_prefix('=').map(str::to_owned));
        }
    };
    let automatic = move || {
        let (choice, is_guess) = choice.get()?;
        // Until the next trial, the choice still has the value that was taken back.
        let is_detected = given.read().is_none() && !draft.trying.get();
        Some(if is_detected { detected(&choice, is_guess) } else { "Detect".to_owned() })
    };
    let list = move || {
        let ((choice, _), given) = (choice.get()?, given.get());
        let current = match &given {
            _ if typing.get() => OTHER.to_owned(),
            Some(value) => format!("={value}"),
            None => DETECT.to_owned(),
        };
        let entry = |(value, label): (String, String)| {
            let is_current = value == current;
            view! { <option value=value prop:selected=is_current>{label}</option> }
        };
        Some(entries(&choice, given, automatic()?).into_iter().map(entry).collect_view())
    };
    let has_offers =
        Memo::new(move |_| choice.read().as_ref().is_none_or(|(choice, _)| !choice.offers.is_empty()));
    let name = StoredValue::new(label);
    let field = move || {
        let node = NodeRef::<Input>::new();
        let mut label = name.get_value();
        if has_offers.get() {
            label += ": another value";
            node.on_load(|input| _ = input.focus());
        }
        view! {
            <input
                node_ref=node
                class="field"
                class:given=move || given.read().is_some()
                aria-label=label
                spellcheck="false"
                placeholder=automatic
                disabled=move || draft.applying.get()
                prop:value=move || given.get().unwrap_or_default()
                on:change=move |event| choose(Some(event_target_value(&event)).filter(|value| !value.is_empty()))
            />
        }
    };
    let select = move || {
        view! {
            <select
                class="field"
                class:given=move || given.read().is_some()
                aria-label=name.get_value()
                disabled=move || draft.applying.get()
                on:change=pick
            >
                {list}
            </select>
        }
    };
    (move || has_offers.get().then(select), move || (typing.get() || !has_offers.get()).then(field))
        .into_any()
}

fn detected(choice: &Choice, is_guess: bool) -> String {
    let offer = choice.offers.iter().find(|offer| offer.value == choice.value);
    match offer.map_or(choice.value.as_str(), |offer| &offer.label) {
        AUTO | "" => "Detect".to_owned(),
        shown if choice.value == AUTO => shown.to_owned(),
        shown if is_guess => format!("{shown} so far"),
        shown => format!("{shown} (auto)"),
    }
}

fn entries(choice: &Choice, given: Option<String>, automatic: String) -> Vec<(String, String)> {
    let offers = || choice.offers.iter().filter(|offer| offer.value != AUTO);
    let typed = given.filter(|value| offers().all(|offer| offer.value != *value));
    let mut entries = vec![(DETECT.to_owned(), automatic)];
    entries.extend(offers().map(|offer| (format!("={}", offer.value), offer.label.clone())));
    entries.extend(typed.map(|value| (format!("={value}"), value)));
    entries.extend(choice.takes_others.then(|| (OTHER.to_owned(), "Other…".to_owned())));
    entries
}
