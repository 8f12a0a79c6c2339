//! The queries of this session, and how many workers the next may use.

use leptos::html::Button;
use leptos::prelude::*;
use planlab_protocol::{QueryState, QuerySummary};

use crate::browser::reveal;
use crate::format::{duration, gist};
use crate::profile::state_words;
use crate::state::App;
use crate::view::widgets::picker;

const WORKERS_OPTION: &str = "exec.workers";
const WORKER_CHOICES: [&str; 6] = ["auto", "1", "2", "3", "4", "8"];
const LONGEST_TEXT: usize = 80;

pub fn list() -> AnyView {
    let (app, profiling) = (App::get(), App::get().profiling);
    let current = Memo::new(move |_| profiling.current().map(|own| own.id));
    let workers =
        Memo::new(move |_| app.option(WORKERS_OPTION).unwrap_or_else(|| WORKER_CHOICES[0].to_owned()));
    let choices = move || {
        let mut names = WORKER_CHOICES.map(str::to_owned).to_vec();
        names.extend(Some(workers.get()).filter(|own| !WORKER_CHOICES.contains(&own.as_str())));
        let chosen = names.iter().position(|own| *own == workers.get()).unwrap_or(0);
        let offered = names.clone();
        let set = Callback::new(move |index: usize| app.set_option(WORKERS_OPTION, &offered[index]));
        picker(WORKERS_OPTION.to_owned(), &names, Signal::stored(chosen), set)
    };
    view! {
        <nav class="steps" aria-label="Queries">
            <div class="bar"><h2>"Queries"</h2></div>
            <ol class="step-list queries">
                <For each=move || profiling.queries.get() key=|own| (own.id.clone(), own.states.len()) let:summary>
                    {entry(summary, current)}
                </For>
            </ol>
            <label class="exec-mode" title="The most workers that one query may use">
                <code class="grow">{WORKERS_OPTION}</code>{choices}
            </label>
        </nav>
    }
    .into_any()
}

fn entry(summary: QuerySummary, current: Memo<Option<String>>) -> AnyView {
    let (picked, node, state) = (App::get().profiling.picked, NodeRef::<Button>::new(), summary.state());
    let id = StoredValue::new(summary.id.clone());
    let is_current = move || current.read().as_ref() == Some(&*id.read_value());
    Effect::new(move || node.get().filter(|_| is_current()).iter().for_each(|own| reveal(own)));
    let time = state.is_final().then(|| format!(" · {}", duration(summary.elapsed_ms())));
    let workers = (summary.workers > 1).then(|| format!(" · {} workers", summary.workers));
    view! {
        <li>
            <button
                node_ref=node
                class="step"
                data-testid="query"
                aria-current=move || is_current().then_some("true")
                on:click=move |_| picked.set(Some(id.get_value()))
            >
                <code>{what_it_was(&summary.sql)}</code>
                " "
                <span class="quiet" class:failed=state == QueryState::Failed>{state_words(state)}{time}{workers}</span>
            </button>
        </li>
    }
    .into_any()
}

/// A script's settings come first, and say least.
fn what_it_was(sql: &str) -> String {
    let statements = sql.split(";\n").map(str::trim).filter(|own| !own.is_empty());
    match sql.trim_start().starts_with('{') {
        true => "An executable plan".to_owned(),
        false => gist(statements.last().unwrap_or_default(), LONGEST_TEXT),
    }
}
