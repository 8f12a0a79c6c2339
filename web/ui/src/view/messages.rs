//! The messages below the editor: what is wrong with the SQL, and other notices.

use leptos::prelude::*;
use planlab_protocol::FailureKind;

use super::icons::{self, icon};
use super::import::news;
use super::widgets::{button, icon_button};
use crate::state::{App, Notice, Offline, Problem};

#[derive(Clone, Copy)]
pub enum Tone {
    Error,
    Notice,
    Doubt,
    Arrival,
}

pub fn messages() -> AnyView {
    let app = App::get();
    let notice = move |notice: Notice| {
        let tone = if notice.is_error { Tone::Error } else { Tone::Notice };
        banner(tone, notice.text.clone().into_any(), None, move || app.notices.dismiss(&notice))
    };
    view! {
        <div class="messages" data-scrolls="">
            {move || app.editor.problem.get().map(problem)}
            <For each=move || app.notices.all() key=Notice::clone children=notice />
            {news()}
            {move || (app.offline.get() == Some(Offline::Outdated)).then(update)}
        </div>
    }
    .into_any()
}

fn update() -> AnyView {
    let (app, text) =
        (App::get(), "A newer planlab is ready. This page goes on working until you reload it.");
    let reload = button("button", "Reload", || _ = window().location().reload());
    banner(Tone::Arrival, text.into_any(), Some(reload), move || app.offline.set(Some(Offline::Ready)))
}

fn problem(Problem { failure, place }: Problem) -> AnyView {
    let app = App::get();
    let kind = kind_name(failure.kind);
    let heading = place.map_or_else(|| kind.to_owned(), |place| format!("{kind} at {place}"));
    let fix = failure.suggestion.filter(|_| failure.range.is_some());
    let fix = fix.map(|fix| button("button", format!("Use {fix}"), move || app.apply_suggestion()));
    let text = view! { <strong>{heading}": "</strong>{failure.message} }.into_any();
    banner(Tone::Error, text, fix, move || app.editor.clear_problem())
}

pub fn banner(tone: Tone, text: AnyView, action: Option<AnyView>, dismiss: impl Fn() + 'static) -> AnyView {
    let (kind, sign, role) = match tone {
        Tone::Error => ("error", icons::WARNING, Some("alert")),
        Tone::Notice => ("notice", icons::WARNING, Some("alert")),
        Tone::Doubt => ("doubt", icons::WARNING, None),
        Tone::Arrival => ("arrival", icons::TICK, None),
    };
    view! {
        <div class=format!("banner {kind}") role=role data-testid=kind>
            {icon(sign)}
            <p>{text}</p>
            {action}
            {icon_button(icons::CLOSE, "Dismiss", dismiss)}
        </div>
    }
    .into_any()
}

fn kind_name(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Syntax => "Syntax error",
        FailureKind::Binding => "Error in the query",
        FailureKind::Unsupported => "Not supported yet",
        FailureKind::Data => "Bad data",
        FailureKind::Runtime => "Error while running",
        FailureKind::Limit => "Stopped at a limit",
        FailureKind::Canceled => "Canceled",
        FailureKind::Internal => "Internal error",
    }
}
