//! The choice of the map's constants, with their ranges and scales.

use leptos::prelude::*;
use planlab_protocol::{AxisRange, Constant};

use crate::format::gist;
use crate::scene::Target;
use crate::state::App;
use crate::view::step_list::departures;
use crate::view::widgets::{either, picker};

const NAMES: [&str; 2] = ["Across", "Up"];
const LONGEST_CHOICE: usize = 60;

pub fn axes() -> AnyView {
    let map = App::get().plan_map;
    let constants = Memo::new(move |_| map.constants().unwrap_or_default());
    let fields = move || {
        (0..constants.read().len().min(NAMES.len()))
            .map(|axis| untrack(|| axis_fields(constants, axis)))
            .collect_view()
    };
    view! {
        <section class="steps" aria-label="Constants">
            <div class="bar"><h2>"Constants"</h2></div>
            {departures}
            <div class="step-list">{fields}</div>
        </section>
    }
    .into_any()
}

/// The same constants, over the ranges that the statistics suggest.
pub fn suggested(constants: &[Constant], ranges: &[AxisRange]) -> Vec<AxisRange> {
    ranges
        .iter()
        .filter_map(|range| Some(constants.get(range.constant as usize)?.suggested.clone()))
        .collect()
}

/// Only the second axis may be left out, which is its first choice.
fn axis_fields(constants: Memo<Vec<Constant>>, axis: usize) -> AnyView {
    let (app, ranges) = (App::get(), App::get().plan_map.ranges);
    let position = Memo::new(move |_| ranges.read().get(axis).map(|range| range.constant as usize));
    let constant = move || constants.read().get(position.get()?).cloned();
    let mut choices = vec!["Nothing: show the cost".to_owned(); axis];
    choices.extend(
        constants
            .read()
            .iter()
            .map(|constant| gist(&format!("{} {}", constant.subject, constant.words), LONGEST_CHOICE)),
    );
    let choose = move |choice: usize| {
        let new = choice
            .checked_sub(axis)
            .and_then(|position| Some(constants.read_untracked().get(position)?.suggested.clone()));
        let spare = constants
            .read_untracked()
            .iter()
            .map(|it| it.suggested.clone())
            .find(|it| Some(it) != new.as_ref());
        ranges.update(|ranges| choose(ranges, axis, new, spare));
    };
    let chosen = Signal::derive(move || position.get().map_or(0, |position| position + axis));
    let point = move |_| {
        app.point_in_plan(untrack(constant).map(|constant| Target {
            node: u32::MAX,
            condition: None,
            range: Some(constant.range),
        }))
    };
    view! {
        <fieldset class="map-axis" on:pointerenter=point on:pointerleave=move |_| app.point_in_plan(None)>
            <legend class="eyebrow">{NAMES[axis]}</legend>
            {picker(format!("{}: constant", NAMES[axis]), &choices, chosen, Callback::new(choose))}
            {move || constant().map(|constant| range_fields(axis, constant.is_text))}
        </fieldset>
    }
    .into_any()
}

/// To choose the other axis's constant is to swap the two. If there was one axis, it takes the `spare` constant.
fn choose(ranges: &mut Vec<AxisRange>, axis: usize, new: Option<AxisRange>, spare: Option<AxisRange>) {
    match new {
        None => ranges.truncate(axis),
        Some(new) if ranges.iter().any(|range| range.constant == new.constant) => {
            ranges.extend(spare.filter(|_| axis == ranges.len()));
            ranges.reverse();
        }
        Some(new) if axis < ranges.len() => ranges[axis] = new,
        Some(new) => ranges.push(new),
    }
}

fn range_fields(axis: usize, is_text: bool) -> AnyView {
    let ranges = App::get().plan_map.ranges;
    let end = |name: &'static str, field: fn(&mut AxisRange) -> &mut String| {
        let value = move || ranges.get().get_mut(axis).map(|range| field(range).clone());
        let change = move |event| {
            ranges
                .write()
                .get_mut(axis)
                .into_iter()
                .for_each(|range| *field(range) = event_target_value(&event))
        };
        view! {
            <label>
                <span class="quiet">{name}</span>
                <input class="field" aria-label=format!("{}: {name}", NAMES[axis]) prop:value=value on:change=change />
            </label>
        }
    };
    let is_logarithmic =
        Signal::derive(move || ranges.read().get(axis).is_some_and(|range| range.is_logarithmic));
    let scale = Callback::new(move |chosen| {
        ranges.write().get_mut(axis).into_iter().for_each(|range| range.is_logarithmic = chosen)
    });
    view! {
        {end("from", |range| &mut range.from)}
        {end("to", |range| &mut range.to)}
        {(!is_text).then(|| either("Scale", ["Linear", "Logarithmic"], is_logarithmic, scale))}
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_constant_is_on_both_axes() {
        let range =
            |constant| AxisRange { constant, from: String::new(), to: String::new(), is_logarithmic: false };
        let mut ranges = vec![range(0)];
        let mut after = |axis, new: Option<u32>| {
            choose(&mut ranges, axis, new.map(range), Some(range(1)));
            ranges.iter().map(|range| range.constant).collect::<Vec<_>>()
        };
        assert_eq!(after(1, Some(0)), [1, 0]);
        assert_eq!(after(1, Some(2)), [1, 2]);
        assert_eq!(after(0, Some(2)), [2, 1]);
        assert_eq!(after(1, None), [2]);
    }
}
