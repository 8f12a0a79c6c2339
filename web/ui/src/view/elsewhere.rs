//! The dialog that gives the query, or one of its steps, as a script for another engine.

use leptos::prelude::*;
use planlab_protocol::{Answer, ExportedScript, OtherEngine, Question, ScriptGap};

use super::icons::{self, icon};
use super::overlays::modal;
use super::widgets::{button, copy_button, picker, sql_listing};
use crate::format::{count, sentence};
use crate::state::{App, Asked};

/// Each with its name, and that of its file.
const ENGINES: [(OtherEngine, &str, &str); 3] = [
    (OtherEngine::Spark, "Spark SQL", "query.spark.sql"),
    (OtherEngine::DuckDb, "DuckDB", "query.duckdb.sql"),
    (OtherEngine::Postgres, "PostgreSQL", "query.postgres.sql"),
];

/// Of a longer script, the middle is not drawn. It holds the tables' rows.
const MOST_SHOWN_LINES: usize = 1000;

pub fn elsewhere_dialog() -> AnyView {
    let app = App::get();
    let (shown, last) =
        app.shown.get_untracked().map_or((0, 0), |shown| (shown.index, shown.trace.last_rewrite));
    let (steps, step_names, first_choice) = step_choices(shown, last);
    let (engine, step) = (RwSignal::new(0), RwSignal::new(first_choice));
    let asked = Asked::default();
    app.keep_asking(
        asked,
        Box::new(move || Some(Question::Elsewhere(*steps.get(step.get())?, ENGINES.get(engine.get())?.0))),
    );
    let choice = |label: &str, names: &[String], chosen: RwSignal<usize>| {
        let list =
            picker(label.to_owned(), names, chosen.into(), Callback::new(move |index| chosen.set(index)));
        view! { <label>{label.to_owned()}{list}</label> }
    };
    let answer = move || match (read(asked), asked.refusal()) {
        (Some(script), _) => exported(app, script, ENGINES[engine.get_untracked()].2),
        (None, Some(why)) => view! { <p role="alert">{sentence(&why)}</p> }.into_any(),
        (None, None) => view! { <p class="quiet">"Writing the script…"</p> }.into_any(),
    };
    let body = view! {
        <div class="elsewhere-body">
            <div class="elsewhere-row">
                {choice("Dialect", &ENGINES.map(|(_, name, _)| name.to_owned()), engine)}
                {choice("Step", &step_names, step)}
            </div>
            {answer}
        </div>
    };
    modal("elsewhere", "Take this query elsewhere".to_owned(), String::new(), body.into_any())
}

/// The steps on offer, their names, and the position of the one that is shown. A physical step counts as the last.
fn step_choices(shown: u32, last: u32) -> (Vec<u32>, Vec<String>, usize) {
    let mut steps = vec![0, shown.min(last), last];
    steps.dedup();
    let name = |step: &u32| match *step {
        0 => "As written".to_owned(),
        step if step == last => format!("After all rewrites (step {step})"),
        step => format!("The step shown ({step})"),
    };
    let names = steps.iter().map(name).collect();
    (steps, names, usize::from(shown.min(last) > 0))
}

fn read(asked: Asked) -> Option<ExportedScript> {
    match &*asked.answer()? {
        Answer::Elsewhere(json) => serde_json::from_str(json).ok(),
        _ => None,
    }
}

fn exported(app: App, ExportedScript { text, gaps }: ExportedScript, file: &'static str) -> AnyView {
    let gap = |ScriptGap { what, why, is_blocking }: ScriptGap| {
        let verdict =
            if is_blocking { "Cannot give the same rows. " } else { "May differ for some values. " };
        view! {
            <p class="warning" data-testid="gap">
                {icon(icons::WARNING)}
                <span><strong>{verdict}</strong>{format!("{what}: {why}.")}</span>
            </p>
        }
    };
    let (listing, copy) = (sql_listing(shortened(&text)), copy_button(text.clone()));
    let download = button("button primary", "Download", move || app.host.read_value().save_text(file, &text));
    view! {
        <div class="elsewhere-script" data-testid="script" role="region" aria-label="Script" tabindex="0">
            {gaps.into_iter().map(gap).collect_view()}
            {listing}
        </div>
        <div class="elsewhere-row"><span class="grow"></span>{copy}{download}</div>
    }
    .into_any()
}

fn shortened(script: &str) -> String {
    let lines: Vec<&str> = script.lines().collect();
    let (half, hidden) = (MOST_SHOWN_LINES / 2, lines.len().saturating_sub(MOST_SHOWN_LINES));
    if hidden == 0 {
        return script.to_owned();
    }
    let (start, end) = (lines[..half].join("\n"), lines[half + hidden..].join("\n"));
    format!(
        "{start}\n-- Copy and Download also have the {} lines that are not shown here.\n{end}",
        count(hidden as u64)
    )
}
