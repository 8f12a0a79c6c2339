//! An exercise: a script that the engine marks, or a value to work out.

use std::sync::Arc;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_lesson::{Check, Cited, Exercise, Goal};

use super::prose::Prose;
use crate::format::sentence;
use crate::state::{App, OpenLesson};
use crate::view::icons::{self, icon};
use crate::view::widgets::sql_listing;

pub fn exercise(open: Arc<OpenLesson>, number: usize, exercise: &Exercise) -> AnyView {
    let (app, lesson) = (App::get(), &open.lesson);
    let prose = Prose { lesson, has_links: true };
    let (work, solution) = match &exercise.goal {
        Goal::Script { start, solution, checks } => (
            script(app, (number, *solution), start.clone(), checks.clone()),
            sql_listing(lesson.queries[*solution].sql.clone()),
        ),
        Goal::Value(cited) => {
            let shown = prose.one(&planlab_lesson::Markup::Citation(*cited));
            (value(app, number, lesson.citations[*cited].cited.clone()), view! { <p>{shown}</p> }.into_any())
        }
    };
    let hint = (!exercise.hint.is_empty())
        .then(|| view! { <details><summary>"A hint"</summary>{prose.all(&exercise.hint)}</details> });
    let (because, own) = (exercise.because.clone(), open.clone());
    let is_solved = Memo::new(move |_| app.lessons.progress.read().answer(number).is_some());
    let praise = move || {
        let because = || Prose { lesson: &own.lesson, has_links: true }.all(&because);
        is_solved.get().then(|| view! { <div class="reason" data-testid="solved"><strong>"Solved. "</strong>{because()}</div> })
    };
    view! {
        <div class="lesson-block" data-testid="exercise">
            <h3>"Exercise"</h3>
            <div>{prose.all(&exercise.task)}</div>
            {work}
            <div role="status">{praise}</div>
            {hint}
            <details><summary>"A solution"</summary>{solution}</details>
        </div>
    }
    .into_any()
}

fn script(app: App, (number, solution): (usize, usize), start: String, checks: Vec<Check>) -> AnyView {
    let checks = StoredValue::new(checks);
    let is_begun = Memo::new(move |_| app.lessons.exercise.get() == Some((number, solution)));
    let marks = RwSignal::new(None::<Result<Vec<Option<String>>, String>>);
    // One who comes back to a solved exercise finds their own answer, and can still start again.
    let begin = move |_| {
        let own = app.lessons.progress.read_untracked().answer(number).map(str::to_owned);
        app.start_exercise(
            number,
            solution,
            own.as_ref().filter(|_| !is_begun.get_untracked()).unwrap_or(&start),
        );
        marks.set(None);
    };
    let check = move |_| {
        let (answer, checks) = (app.editor.revision().text(), checks.get_value());
        spawn_local(async move {
            let marked = app.mark_answer(&checks).await;
            let passes = marked.as_ref().is_ok_and(|objections| objections.iter().all(Option::is_none));
            if marks.try_set(Some(marked)).is_none() && passes {
                app.note_progress(|progress| progress.solve(number, answer));
            }
        });
    };
    let list = move || {
        let objections = marks.get().and_then(Result::ok);
        let item = |(at, check): (usize, &Check)| {
            let (class, sign, said) = match objections.as_ref().map(|all| &all[at]) {
                None => ("", icons::CIRCLE, None),
                Some(None) => {
                    ("passed", icons::TICK, Some(view! { <span class="unseen">{" Yes.".to_owned()}</span> }))
                }
                Some(Some(why)) => (
                    "failed",
                    icons::CLOSE,
                    Some(
                        view! { <span class="objection">{format!(" Not yet: {}.", why.trim_end_matches('.'))}</span> },
                    ),
                ),
            };
            view! { <li class=class>{icon(sign)}<span>{sentence(&check.text)}{said}</span></li> }
        };
        let error = marks.get().and_then(Result::err).map(
            |why| view! { <p class="failed">{format!("The script fails: {why}. Run it to see where.")}</p> },
        );
        view! { <ul class="checks" data-testid="checks">{checks.read_value().iter().enumerate().map(item).collect_view()}</ul>{error} }
    };
    view! {
        <p class="quiet" hidden=move || !is_begun.get()>"Change the SQL in the editor. Run shows what it does."</p>
        <div aria-live="polite">{list}</div>
        <div class="actions">
            <button class="button primary" hidden=move || !is_begun.get() on:click=check>"Check my answer"</button>
            <button class="button" class:primary=move || !is_begun.get() on:click=begin>
                {move || if is_begun.get() { "Start again" } else { "Start in the editor" }}
            </button>
        </div>
    }
    .into_any()
}

fn value(app: App, number: usize, cited: Cited) -> AnyView {
    let known = app.lessons.progress.read_untracked().answer(number).unwrap_or_default().to_owned();
    let (typed, missed) = (RwSignal::new(known), RwSignal::new(None));
    let check = move |event: SubmitEvent| {
        event.prevent_default();
        let answer = typed.get_untracked();
        missed.set(Some(answer.clone()).filter(|answer| !cited.accepts(answer)));
        if cited.accepts(&answer) {
            app.note_progress(|progress| progress.solve(number, answer));
        }
    };
    view! {
        <form class="actions" on:submit=check>
            <input class="field" aria-label="Your answer" placeholder="Your answer" autocomplete="off" bind:value=typed />
            <button class="button primary">"Check my answer"</button>
        </form>
        <p class="failed" role="status">{move || missed.get().map(|answer| format!("It is not “{answer}”. Try again."))}</p>
    }
    .into_any()
}
