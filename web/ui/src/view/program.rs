//! The dialog that reorders the phases of the rule program, and the rules within each.

use leptos::ev::DragEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::Phase;

use super::icons::{self, icon};
use super::overlays::modal;
use super::widgets::button;
use crate::format::counted;
use crate::state::App;

pub fn program_dialog() -> AnyView {
    let app = App::get();
    let (phases, chosen) = (RwSignal::new(Vec::<Phase>::new()), RwSignal::new(0));
    spawn_local(async move { _ = phases.try_set(app.engine.program().await.unwrap_or_default()) });
    let fired = app.shown.get_untracked().map(|shown| shown.trace.clone());
    let firings = StoredValue::new(fired.map(|trace| trace.steps.clone()).unwrap_or_default());
    let times = |count: usize| if count == 0 { String::new() } else { counted(count as u64, "firing") };
    let titles = Signal::derive(move || {
        let fired =
            |phase: &Phase| firings.read_value().iter().filter(|step| step.phase == phase.title).count();
        phases.read().iter().map(|phase| (phase.title.clone(), times(fired(phase)))).collect()
    });
    let rules = Signal::derive(move || {
        let Some(phase) = phases.read().get(chosen.get()).cloned() else { return Vec::new() };
        let fired = |rule: &String| {
            firings
                .read_value()
                .iter()
                .filter(|step| step.phase == phase.title && step.rule.as_ref() == Some(rule))
                .count()
        };
        phase.rules.iter().map(|rule| (app.rule_title(rule), times(fired(rule)))).collect()
    });
    let move_phase = Callback::new(move |(from, to)| {
        moved(&mut phases.write(), from, to);
        chosen.set(to);
    });
    let move_rule =
        Callback::new(move |(from, to)| moved(&mut phases.write()[chosen.get_untracked()].rules, from, to));
    let apply = move |compares| app.apply_program(&Phase::program_text(&phases.read_untracked()), compares);
    let body = view! {
        <div class="program">
            <section>
                <h3>"Phases, in the order in which they run"</h3>
                {sortable("phase", titles, Some(chosen), move_phase)}
            </section>
            <section>
                <h3>{move || phases.read().get(chosen.get()).map(|phase| format!("Rules of “{}”, in the order in which they are tried", phase.title))}</h3>
                {sortable("rule", rules, None, move_rule)}
            </section>
        </div>
        <div class="dialog-foot">
            <p class="quiet">"Drag a line, or use its arrows. Any order gives the same rows."</p>
            {button("button", "Standard order", move || app.apply_program("standard", false))}
            {button("button", "Apply and compare", move || apply(true))}
            {button("button primary", "Apply", move || apply(false))}
        </div>
    };
    modal("program-dialog", "Reorder the rules".to_owned(), String::new(), body.into_any())
}

fn moved<T>(items: &mut Vec<T>, from: usize, to: usize) {
    let item = items.remove(from);
    items.insert(to, item);
}

/// Each item is a name and a remark.
fn sortable(
    noun: &'static str,
    items: Signal<Vec<(String, String)>>,
    chosen: Option<RwSignal<usize>>,
    shift: Callback<(usize, usize)>,
) -> AnyView {
    let dragged = StoredValue::new(None);
    let row = move |at: usize, last: usize, (name, remark): (String, String)| {
        let arrow = |path, way: &'static str, to: Option<usize>| {
            let id = move |at: usize| format!("{noun}-{at}-{way}");
            // The focus follows the line, so that the key can be pressed again.
            let press = move |_| {
                let Some(to) = to else { return };
                shift.run((at, to));
                crate::browser::focus(&id(to));
            };
            let label = format!("Move {name} {way}");
            view! { <button id=id(at) class="icon-button" aria-label=label aria-disabled=to.is_none().to_string() on:click=press>{icon(path)}</button> }
        };
        let begin = move |event: DragEvent| {
            // Firefox drags nothing that has no data.
            event.data_transfer().inspect(|data| _ = data.set_data("text/x-planlab", noun));
            dragged.set_value(Some(at));
        };
        let end = move |event: DragEvent| {
            event.prevent_default();
            dragged.write_value().take().into_iter().for_each(|from| shift.run((from, at)));
        };
        let title = match chosen {
            Some(chosen) => {
                let is_chosen = move || (chosen.get() == at).to_string();
                view! { <button class="grow" aria-pressed=is_chosen on:click=move |_| chosen.set(at)>{name.clone()}</button> }.into_any()
            }
            None => view! { <span class="grow">{name.clone()}</span> }.into_any(),
        };
        view! {
            <li draggable="true" data-testid=noun on:dragstart=begin on:dragover=|event| event.prevent_default() on:drop=end on:dragend=move |_| dragged.set_value(None)>
                {title}
                <span class="quiet">{remark}</span>
                {arrow(icons::UP, "up", at.checked_sub(1))}
                {arrow(icons::DOWN, "down", (at < last).then_some(at + 1))}
            </li>
        }
    };
    let rows = move || {
        let items = items.get();
        let last = items.len().saturating_sub(1);
        items.into_iter().enumerate().map(|(at, item)| row(at, last, item)).collect_view()
    };
    view! { <ol>{rows}</ol> }.into_any()
}
