//! The control for one choice: a list of its offers, and a field where it takes other values.

use leptos::ev::Event;
use leptos::html::Input;
use leptos::prelude::*;
use planlab_protocol::Choice;

use crate::reading::is_type;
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
    let given = Memo::new(move |_| draft.options.read().get(&*option.read_value()).cloned());
    let typing = RwSignal::new(false);
    let choose = move |value: Option<String>| draft.choose(&option.get_value(), value);
    let pick = move |event: Event| {
        let entry = event_target_value(&event);
        typing.set(entry == OTHER);
        if entry != OTHER {
            choose(entry.strip_prefix('=').map(str::to_owned));
        }
    };
    let list = move || {
        let ((choice, is_guess), given) = (choice.get()?, given.get());
        let current = match &given {
            _ if typing.get() => OTHER.to_owned(),
            Some(value) => format!("={value}"),
            None => DETECT.to_owned(),
        };
        // Until the next trial, the choice still has the value that was taken back.
        let detected = (given.is_none() && !draft.trying.get()).then_some(is_guess);
        let entry = |(value, label): (String, String)| {
            let is_current = value == current;
            view! { <option value=value prop:selected=is_current>{label}</option> }
        };
        Some(entries(&choice, given, detected).into_iter().map(entry).collect_view())
    };
    let field_label = format!("{label}: another value");
    let field = move || {
        let node = NodeRef::<Input>::new();
        node.on_load(|input| _ = input.focus());
        let value = choice.get_untracked().map(|(choice, _)| choice.value);
        view! {
            <input
                node_ref=node
                class="field"
                aria-label=field_label.clone()
                spellcheck="false"
                value=given.get_untracked().or(value)
                on:change=move |event| choose(Some(event_target_value(&event)))
            />
        }
    };
    view! {
        <select
            class="field"
            class:given=move || given.read().is_some()
            aria-label=label
            disabled=move || draft.applying.get()
            on:change=pick
        >
            {list}
        </select>
        {move || typing.get().then(&field)}
    }
    .into_any()
}

/// `detected` is present if the choice's value is the reader's own, and says whether that is only a guess.
fn entries(choice: &Choice, given: Option<String>, detected: Option<bool>) -> Vec<(String, String)> {
    let offered = |value: &str| choice.offers.iter().find(|offer| offer.value == value);
    let shown = offered(&choice.value).map_or(&choice.value, |offer| &offer.label);
    let detect = match detected {
        None => "Detect".to_owned(),
        Some(true) => format!("{shown} so far"),
        Some(false) if is_type(&choice.option) => format!("{shown} (auto)"),
        Some(false) if shown.is_empty() => "None (detected)".to_owned(),
        Some(false) => format!("{shown} (detected)"),
    };
    let mut entries = vec![(DETECT.to_owned(), detect)];
    entries.extend(choice.offers.iter().map(|offer| (format!("={}", offer.value), offer.label.clone())));
    entries.extend(given.filter(|value| offered(value).is_none()).map(|value| (format!("={value}"), value)));
    entries.extend(choice.takes_others.then(|| (OTHER.to_owned(), "Other…".to_owned())));
    entries
}
