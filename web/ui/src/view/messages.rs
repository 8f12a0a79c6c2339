//! The messages below the editor: what is wrong with the SQL, and other notices.

use leptos::prelude::*;
use planlab_protocol::FailureKind;

use super::icons::{self, icon};
use super::widgets::{button, icon_button};
use crate::state::{App, Notice, Problem};

pub fn messages() -> AnyView {
    let app = App::get();
    let notice = move |notice: Notice| {
        banner(notice.is_error, notice.text.clone().into_any(), None, move || app.notices.dismiss(&notice))
    };
    view! {
        <div class="messages" data-scrolls="">
            {move || app.editor.problem.get().map(problem)}
            <For each=move || app.notices.all() key=Notice::clone children=notice />
        </div>
    }
    .into_any()
}

fn problem(Problem { failure, place }: Problem) -> AnyView {
    let app = App::get();
    let kind = kind_name(failure.kind);
    let heading = place.map_or_else(|| kind.to_owned(), |place| format!("{kind} at {place}"));
    let fix = failure.suggestion.filter(|_| failure.range.is_some());
    let fix = fix.map(|fix| button("button", format!("Use {fix}"), move || app.apply_suggestion()));
    let text = view! { <strong>{heading}": "</strong>{failure.message} }.into_any();
    banner(true, text, fix, move || app.editor.clear_problem())
}

fn banner(is_error: bool, text: AnyView, action: Option<AnyView>, dismiss: impl Fn() + 'static) -> AnyView {
    let kind = if is_error { "error" } else { "notice" };
    view! {
        <div class=kind role="alert" data-testid=kind>
            {icon(icons::WARNING)}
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
