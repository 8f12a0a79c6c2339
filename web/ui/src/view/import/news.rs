//! What is being read, and what became of each file.

use leptos::prelude::*;
use planlab_protocol::{AUTO, Choice, TableInfo};

use crate::format::{count, counted, extent_of};
use crate::reading::{Doubt, detected, doubts, file_of};
use crate::state::{App, Arrival, Dialog, Refusal};
use crate::view::messages::{Tone, banner};
use crate::view::widgets::button;

/// More tables than this are announced together.
const MOST_ARRIVALS: usize = 3;
/// A doubt with more offers leaves them to the import panel.
const MOST_OFFERS: usize = 6;

pub fn news() -> AnyView {
    let app = App::get();
    let imports = app.imports;
    let is_busy = Memo::new(move |_| imports.is_busy());
    let refusals = move || imports.refusals.get().into_iter().map(refusal).collect_view();
    let questions = move || imports.asking.get().into_iter().map(questions).collect_view();
    view! {
        {move || is_busy.get().then(reading)}
        {refusals}
        <div role="status">{questions}{arrivals}</div>
    }
    .into_any()
}

fn reading() -> AnyView {
    let app = App::get();
    let queue = app.imports.queue;
    let name = move || match queue.read().front() {
        Some(import) => format!("Reading {}", import.source.name),
        None => "Looking through the folder".to_owned(),
    };
    let extent = move || {
        let queue = queue.read();
        let size = extent_of(&queue.front()?.source);
        Some(match queue.len() - 1 {
            0 => size,
            waiting => format!("{size}, and {} more to come", count(waiting as u64)),
        })
    };
    view! {
        <div class="reading working" data-testid="reading">
            <p class="grow"><strong>{name}</strong>" "<span class="quiet">{extent}</span></p>
            {progress_bar()}
            {button("button", "Cancel", move || app.cancel_imports())}
        </div>
    }
    .into_any()
}

pub fn progress_bar() -> AnyView {
    let progress = App::get().engine.progress;
    // Rows are handled by a query that the import waits for.
    let fraction = move || progress.get().filter(|progress| progress.rows_handled == 0)?.fraction;
    view! { <progress aria-label="Progress of the import" value=fraction></progress> }.into_any()
}

fn refusal(refusal: Refusal) -> AnyView {
    let app = App::get();
    let retry = refusal.retry.clone().map(|import| {
        button("button", "Import settings", move || app.dialog.set(Some(Dialog::Import(import.clone()))))
    });
    let text = refusal.text.clone().into_any();
    banner(Tone::Error, text, retry, move || app.imports.refusals.write().retain(|other| *other != refusal))
}

fn arrivals() -> AnyView {
    let app = App::get();
    app.engine.workspace.track();
    let with_table = |arrival: Arrival| Some((app.table(&arrival.table)?, arrival));
    let all: Vec<_> = app.imports.arrivals.get().into_iter().filter_map(with_table).collect();
    let is_many = all.len() > MOST_ARRIVALS;
    let (plain, told): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(table, arrival)| is_many && remarks(table, arrival).is_empty());
    let together = (!plain.is_empty()).then(|| together(plain.into_iter().map(|pair| pair.1).collect()));
    (together, told.iter().map(|(table, news)| arrival(table, news)).collect_view()).into_any()
}

fn together(arrivals: Vec<Arrival>) -> AnyView {
    let news = App::get().imports.arrivals;
    let name = |arrival: &Arrival| match arrival.verb {
        "added" => arrival.table.clone(),
        verb => format!("{} ({verb})", arrival.table),
    };
    let names = arrivals.iter().map(name).collect::<Vec<_>>().join(", ");
    let heading = format!("{} read: ", counted(arrivals.len() as u64, "table"));
    let text = view! { <strong>{heading}</strong>{names} }.into_any();
    banner(Tone::Arrival, text, None, move || news.write().retain(|other| !arrivals.contains(other)))
}

fn remarks(table: &TableInfo, arrival: &Arrival) -> Vec<String> {
    let all = file_of(table).into_iter().flat_map(|(_, report)| &report.remarks);
    let plain = all.filter(|remark| remark.doubt.is_none()).map(|remark| remark.text.clone());
    let loss =
        arrival.lost_changes.then(|| "The changes that SQL made to the old table are gone.".to_owned());
    loss.into_iter().chain(plain).collect()
}

fn arrival(table: &TableInfo, arrival: &Arrival) -> AnyView {
    let app = App::get();
    let shape = format!("{}, {}", counted(table.rows, "row"), counted(table.columns.len() as u64, "column"));
    let origin = file_of(table).map(|(source, report)| match source.files.len() {
        1 => format!("{} · {}", source.name, detected(report)),
        parts => format!("{} · {} · {}", source.name, counted(parts as u64, "file"), detected(report)),
    });
    let remark = |text: String| view! { <span class="remark">{text}</span> };
    let text = view! {
        <strong class="name">{table.name.clone()}</strong>
        {format!(" {}: {shape}. ", arrival.verb)}
        <span class="remark quiet">{origin}</span>
        {remarks(table, arrival).into_iter().map(remark).collect_view()}
    };
    let [queried, opened, dismissed] = [(); 3].map(|()| table.name.clone());
    let actions = (
        button("button", "Query", move || app.query_table(&queried)),
        button("button", "Import settings", move || app.open_import_panel(&opened)),
    );
    let dismiss = move || app.imports.arrivals.write().retain(|other| other.table != dismissed);
    banner(Tone::Arrival, text.into_any(), Some(actions.into_any()), dismiss)
}

fn questions(name: String) -> Option<AnyView> {
    let app = App::get();
    app.engine.workspace.track();
    let table = app.table(&name)?;
    let (source, report) = file_of(&table)?;
    let question = |doubt: Doubt| {
        let [settled, opened, dismissed] = [(); 3].map(|()| name.clone());
        let is_listed = |choice: &Choice| !choice.takes_others && choice.offers.len() <= MOST_OFFERS;
        let settings = (!doubt.choice.as_ref().is_some_and(is_listed))
            .then(|| button("button", "Import settings", move || app.open_import_panel(&opened)));
        let answers = answers(&doubt, move |option, value| app.settle_doubt(&settled, option, value));
        let text = view! { <strong class="name">{name.clone()}</strong>": "{doubt.text}{answers} }.into_any();
        banner(Tone::Doubt, text, settings, move || app.imports.stop_asking_about(&dismissed))
    };
    Some(doubts(report, &source.options).into_iter().map(question).collect_view().into_any())
}

/// A button for each other offer, and one that confirms the value in force.
pub fn answers(doubt: &Doubt, settle: impl Fn(&str, String) + Clone + 'static) -> Option<AnyView> {
    let choice = doubt.choice.as_ref()?;
    let answer = |label: &str, value: &str| {
        let (settle, option, value) = (settle.clone(), choice.option.clone(), value.to_owned());
        button("button", label, move || settle(&option, value.clone()))
    };
    let offers = choice.offers.iter().filter(|_| choice.offers.len() <= MOST_OFFERS);
    let others = offers.filter(|offer| offer.value != choice.value && offer.value != AUTO);
    let mut buttons: Vec<AnyView> = others.map(|offer| answer(&offer.label, &offer.value)).collect();
    buttons.push(answer("Keep as it is", &choice.value));
    let label = format!("{}:", choice.label);
    let group =
        view! { <span class="answers" role="group" aria-label=choice.label.clone()>{label}{buttons}</span> };
    Some(group.into_any())
}
