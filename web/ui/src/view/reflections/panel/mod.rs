//! The Reflections panel. Each change is a statement, as the user could have typed it.

mod advice;
mod form;
mod list;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FailureKind, Request, TableSource};

use crate::format::sentence;
use crate::state::App;
use crate::view::overlays::modal;
use crate::view::widgets::{button, work_in_progress};

#[derive(Clone, Copy)]
struct Panel {
    app: App,
    is_busy: RwSignal<bool>,
    /// What the latest statements did, or why they failed.
    outcome: RwSignal<Option<Result<String, String>>>,
}

struct Script {
    sql: String,
    /// One that it makes for its reflection, and that has no use without it.
    view: Option<String>,
}

/// The form opens on `anchor`.
pub fn reflections_panel(anchor: Option<String>) -> AnyView {
    let app = App::get();
    let panel = Panel { app, is_busy: RwSignal::default(), outcome: RwSignal::default() };
    let foot = move || {
        match panel.outcome.get() {
        _ if panel.is_busy.get() => (work_in_progress(), button("button", "Cancel", move || app.cancel())).into_any(),
        Some(Ok(summary)) => view! { <p role="status">{summary}</p> }.into_any(),
        Some(Err(cause)) => view! { <p class="caution" role="alert">{sentence(&cause)}</p> }.into_any(),
        None => view! { <p class="quiet">"Answers never change. A reflection that is out of date is not used."</p> }.into_any(),
    }
    };
    let body = view! {
        <div class="reflection-columns" aria-busy=move || panel.is_busy.get().to_string()>
            <div class="dialog-body" tabindex="0" role="group" aria-label="Yours, and those recommended">
                {list::list(panel)}{advice::advice(panel)}
            </div>
            {form::form(panel, anchor)}
        </div>
        <div class="dialog-foot">{foot}</div>
    };
    modal("reflections", "Reflections".to_owned(), String::new(), body.into_any())
}

impl Panel {
    /// The opening of a statement on a table or view.
    fn alter(self, anchor: &str) -> String {
        let is_view =
            self.app.table(anchor).is_some_and(|own| matches!(own.source, TableSource::View { .. }));
        format!("ALTER {} {}", if is_view { "VIEW" } else { "TABLE" }, self.app.sql_name(anchor))
    }

    fn run(self, sql: String) {
        self.run_all(vec![Script { sql, view: None }]);
    }

    /// Goes on if the panel is closed, and stops at the first that fails.
    fn run_all(self, scripts: Vec<Script>) {
        if self.is_busy.get_untracked() {
            return;
        }
        self.is_busy.set(true);
        spawn_local(async move {
            let (app, mut summaries, mut fault) = (self.app, Vec::new(), None);
            for Script { sql, view } in scripts {
                let view = view.filter(|view| app.table(view).is_none());
                match app.alter_and_replan(sql).await {
                    Ok(summary) => {
                        let source = view.map(|view| format!(", on the new view {view}")).unwrap_or_default();
                        summaries.push(sentence(&(summary + &source)));
                    }
                    Err(failure) => {
                        if let Some(table) = view {
                            _ = app.engine.change(Request::RemoveTable { table }).await;
                        }
                        fault = Some(failure);
                        break;
                    }
                }
            }
            let outcome = match fault {
                Some(failure) if failure.kind != FailureKind::Canceled => Err(failure.message),
                canceled => Ok(summaries
                    .into_iter()
                    .chain(canceled.map(|_| "Canceled.".to_owned()))
                    .collect::<Vec<_>>()
                    .join(" ")),
            };
            if let Some(Some(Err(unseen))) = self.outcome.try_set(Some(outcome)) {
                app.notices.warn(sentence(&unseen));
            }
            self.is_busy.try_set(false);
        });
    }
}
