//! The import panel: how a file is read, with each choice open to change.

use leptos::prelude::*;
use planlab_protocol::SHEET_OPTION;

use super::news::{answers, progress_bar};
use super::picker::picker;
use super::trial::first_rows;
use crate::format::extent_of;
use crate::reading::{Doubt, doubts, is_type};
use crate::state::{App, Draft, Import};
use crate::view::icons::{self, icon};
use crate::view::overlays::modal;
use crate::view::widgets::{button, main_button};

pub fn import_panel(import: Import) -> AnyView {
    let subject = format!("{} · {}", import.source.name, extent_of(&import.source));
    let draft = Draft::open(App::get(), import);
    let fault = move || draft.fault.get().map(|text| note("error", text, None));
    let body = view! {
        <div class="dialog-body">
            {choices(draft)}
            <div class="trial" aria-busy=move || draft.trying.get().to_string()>
                <div class="notes" tabindex="-1">
                    <div role="alert">{fault}</div>
                    {move || remarks(draft)}
                </div>
                {first_rows(draft)}
            </div>
        </div>
        {foot(draft)}
    };
    modal("import", "Import settings".to_owned(), subject, body.into_any())
}

fn choices(draft: Draft) -> AnyView {
    let listed = move || {
        let trial = draft.trial.get();
        let choices = trial.iter().flat_map(|trial| &trial.preview.report.choices);
        let general = choices.filter(|choice| !is_type(&choice.option));
        general.map(|choice| (choice.option.clone(), choice.label.clone())).collect::<Vec<_>>()
    };
    let choice = move |(option, label): (String, String)| {
        view! { <li><span aria-hidden="true">{label.clone()}</span>{picker(draft, option, label.clone())}</li> }
    };
    let has_choices = Memo::new(move |_| draft.options.read().keys().any(|option| option != SHEET_OPTION));
    view! {
        <div class="choices">
            <ul><For each=listed key=Clone::clone children=choice /></ul>
            {move || has_choices.get().then(|| button("link", "Detect all again", move || draft.detect_again()))}
        </div>
    }
    .into_any()
}

fn remarks(draft: Draft) -> Option<AnyView> {
    let trial = draft.trial.get()?;
    let report = &trial.preview.report;
    let question = |doubt: Doubt| {
        let answers = answers(&doubt, move |option, value| draft.choose(option, Some(value)));
        note("doubt", doubt.text, answers)
    };
    let questions = doubts(report, &draft.options.read()).into_iter().map(question);
    let plain = report.remarks.iter().filter(|remark| remark.doubt.is_none());
    Some(
        questions
            .chain(plain.map(|remark| note("remark", remark.text.clone(), None)))
            .collect_view()
            .into_any(),
    )
}

fn note(kind: &'static str, text: String, answers: Option<AnyView>) -> AnyView {
    let sign = if kind == "remark" { icons::INFO } else { icons::WARNING };
    view! { <div class=format!("banner {kind}") data-testid=format!("import-{kind}")>{icon(sign)}<p>{text}{answers}</p></div> }
        .into_any()
}

fn foot(draft: Draft) -> AnyView {
    let app = App::get();
    let status = move || {
        if draft.applying.get() {
            return view! { <p class="working">"Reading the whole file"{progress_bar()}</p> }.into_any();
        }
        let loss = draft.changed_table().map(|table| {
            format!("Apply reads the file again. The changes and constraints that SQL made to {table} will be lost.")
        });
        view! { <p class="caution">{loss}</p> }.into_any()
    };
    let cancel =
        move || if draft.applying.get_untracked() { app.engine.stop() } else { app.dialog.set(None) };
    let is_ready = move || {
        let is_read = draft.trial.read().as_ref().is_some_and(|trial| trial.preview.failure.is_none());
        !draft.applying.get() && (is_read || draft.trying.get())
    };
    view! {
        <div class="dialog-foot">
            {status}
            {button("button", "Cancel", cancel)}
            {main_button("Apply", is_ready, move || draft.apply())}
        </div>
    }
    .into_any()
}
