//! The open lesson, one page at a time, in the left column.

mod blocks;
mod exercise;
mod list;
mod prose;

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_lesson::{Block, Fault};

use super::icons;
use super::widgets::{button, either, icon_button};
use crate::address::Address;
use crate::format::counted;
use crate::state::{App, Dialog, OpenLesson};
pub use list::lessons_dialog;

pub fn panel() -> AnyView {
    let (app, lessons) = (App::get(), App::get().lessons);
    let tucked = lessons.is_tucked_away;
    let page = move || {
        Some((lessons.open.get()?, lessons.page.get()))
            .map(|(open, page)| untrack(|| page_of(app, open, page)))
    };
    view! {
        <div class="bar lesson-bar">
            {either("Left column", ["Lesson", "Tables and steps"], tucked.into(), Callback::new(move |is| tucked.set(is)))}
            {icon_button(icons::CLOSE, "Close the lesson", move || app.navigate(&Address::default()))}
        </div>
        <article class="lesson" data-testid="lesson" aria-label="Lesson" hidden=tucked>{page}</article>
    }
    .into_any()
}

fn page_of(app: App, open: Arc<OpenLesson>, page: usize) -> AnyView {
    let (lesson, pages) = (&open.lesson, open.lesson.sections.len());
    let text = NodeRef::<Div>::new();
    // A reader who has turned the page goes on at its top.
    Effect::new(move || {
        app.lessons.page.track();
        if let Some(text) = text.get().filter(|_| !app.journey.is_embedded()) {
            text.set_scroll_top(0);
            _ = text.focus();
        }
    });
    let turn = |label, class, to: usize| {
        let name = open.name.clone();
        button(class, label, move || app.open_lesson(name.clone(), to))
    };
    let is_last = page + 1 == pages;
    let question = (page == 0 && !lesson.question.is_empty())
        .then(|| view! { <p class="lesson-question">{lesson.question.clone()}</p> });
    let heading =
        Some(&lesson.sections[page].title).filter(|title| !title.is_empty()).unwrap_or(&lesson.title).clone();
    view! {
        <div node_ref=text class="lesson-text" tabindex="0" data-scrolls="" role="group" aria-label=heading.clone()>
            <p class="eyebrow">{lesson.title.clone()}</p>
            {question}
            <h2>{heading.clone()}</h2>
            {revealed(app, open.clone(), page, 0)}
            {is_last.then(|| ending(app, open.clone()))}
        </div>
        <nav class="lesson-foot" aria-label="Pages of the lesson">
            {page.checked_sub(1).map(|before| turn("Back", "button", before))}
            <span class="quiet grow" data-testid="lesson-page">{format!("Page {} of {pages}", page + 1)}</span>
            {(!is_last).then(|| turn("Next page", "button primary", page + 1))}
            {is_last.then(|| onward(app, open.name.clone()))}
        </nav>
    }
    .into_any()
}

/// The blocks of a page from one of them on, as far as the next prediction that is still open.
fn revealed(app: App, open: Arc<OpenLesson>, page: usize, from: usize) -> AnyView {
    let mut views = Vec::new();
    for (place, (number, block)) in open.page(page).enumerate().skip(from) {
        views.push(blocks::block(&open, number, block));
        if matches!(block, Block::Predict(_)) {
            let (is_answered, open) =
                (Memo::new(move |_| app.lessons.progress.read().choice(number).is_some()), open.clone());
            views.push(
                (move || is_answered.get().then(|| untrack(|| revealed(app, open.clone(), page, place + 1))))
                    .into_any(),
            );
            break;
        }
    }
    views.into_any()
}

fn onward(app: App, name: String) -> AnyView {
    button("button primary", "Next lesson", move || {
        let name = name.clone();
        spawn_local(async move {
            let all = app.list_lessons().await;
            let mut rest = all.iter().skip_while(|listed| listed.name != name);
            match rest.next().zip(rest.next()).filter(|(own, next)| own.is_own == next.is_own) {
                Some((_, next)) => app.open_lesson(next.name.clone(), 0),
                None => app.dialog.set(Some(Dialog::Lessons)),
            }
        })
    })
}

/// For the author of a lesson, and for a student who wants another go.
fn ending(app: App, open: Arc<OpenLesson>) -> AnyView {
    let (faults, name, cited) =
        (RwSignal::new(None::<Vec<Fault>>), open.name.clone(), open.lesson.citations.len());
    let check = move || {
        let open = open.clone();
        spawn_local(async move { _ = faults.try_set(Some(app.audit_lesson(&open.lesson).await)) });
    };
    let again = move || {
        app.note_progress(|progress| progress.forget());
        app.open_lesson(name.clone(), 0);
    };
    let report = move || {
        let faults = faults.get()?;
        let all_hold = faults
            .is_empty()
            .then(|| format!("Every query runs, and its {} hold.", counted(cited as u64, "citation")));
        Some(
            view! { {all_hold}<ul>{faults.iter().map(|fault| view! { <li class="failed">{fault.to_string()}</li> }).collect_view()}</ul> },
        )
    };
    view! {
        <div class="lesson-ending">
            {button("link", "Forget my answers", again)}
            {button("link", "For authors: check this file", check)}
            <div role="status" data-testid="lesson-audit">{report}</div>
        </div>
    }
    .into_any()
}
