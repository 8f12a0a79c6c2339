//! The choice of a chart's kind and columns.

use leptos::prelude::*;
use planlab_protocol::{ChartKind, ChartSpec, MOST_SERIES, ResultColumn};

use crate::format::shortened;

const KINDS: [ChartKind; 3] = [ChartKind::Bar, ChartKind::Line, ChartKind::Scatter];
const LONGEST_NAME: usize = 60;

type Offers = Vec<(Option<u32>, String)>;

/// A choice among the positions of columns or of kinds.
#[derive(Clone, Copy)]
enum Slot {
    Kind,
    X,
    Y(usize),
    Series,
}

impl Slot {
    fn get(self, spec: &ChartSpec) -> Option<u32> {
        match self {
            Slot::Kind => KINDS.iter().position(|kind| *kind == spec.kind).map(|position| position as u32),
            Slot::X => spec.x,
            Slot::Y(index) => spec.ys.get(index).copied(),
            Slot::Series => spec.series,
        }
    }

    fn set(self, spec: &mut ChartSpec, choice: Option<u32>) {
        match self {
            Slot::Kind => spec.kind = KINDS[choice.unwrap_or(0) as usize],
            Slot::X => spec.x = choice,
            Slot::Y(index) => {
                let later = spec.ys.split_off(index.min(spec.ys.len()));
                spec.ys.extend(choice.into_iter().chain(later.into_iter().skip(1)));
            }
            Slot::Series => spec.series = choice,
        }
    }
}

pub fn pickers(columns: &[ResultColumn], spec: RwSignal<ChartSpec>) -> AnyView {
    let offers = |none: Option<&str>, only_numbers: bool| -> Offers {
        let fitting = (0..).zip(columns).filter(|(_, column)| column.numeric || !only_numbers);
        let named = fitting.map(|(position, column)| (Some(position), shortened(&column.name, LONGEST_NAME)));
        none.map(|text| (None, text.to_owned())).into_iter().chain(named).collect()
    };
    let kinds = (0..).zip(KINDS).map(|(position, kind)| (Some(position), format!("{kind:?}"))).collect();
    let mut all = vec![
        picker("", "Kind of chart".to_owned(), Slot::Kind, kinds, spec),
        picker("X", "X".to_owned(), Slot::X, offers(Some("Row number"), false), spec),
        picker("Y", "Y".to_owned(), Slot::Y(0), offers(None, true), spec),
    ];
    for index in 1..offers(None, true).len().min(MOST_SERIES) {
        all.push(picker("and", format!("Y {}", index + 1), Slot::Y(index), offers(Some("None"), true), spec));
    }
    all.push(picker("Series", "Series".to_owned(), Slot::Series, offers(Some("None"), false), spec));
    view! { <div class="chart-pickers">{all}</div> }.into_any()
}

fn picker(
    caption: &'static str,
    name: String,
    slot: Slot,
    offers: Offers,
    spec: RwSignal<ChartSpec>,
) -> AnyView {
    let key = |choice: Option<u32>| choice.map(|position| position.to_string()).unwrap_or_default();
    let first = slot.get(&spec.read_untracked());
    let option = |(choice, text): (Option<u32>, String)| {
        let is_chosen = choice == first;
        view! { <option value=key(choice) selected=is_chosen>{text}</option> }
    };
    // There is one empty slot after the last y column.
    let is_hidden = move || matches!(slot, Slot::Y(index) if index > spec.read().ys.len());
    view! {
        <label hidden=is_hidden>
            <span aria-hidden="true">{caption}</span>
            <select
                class="field"
                aria-label=name
                prop:value=move || key(slot.get(&spec.read()))
                on:change=move |event| slot.set(&mut spec.write(), event_target_value(&event).parse().ok())
            >
                {offers.into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}
