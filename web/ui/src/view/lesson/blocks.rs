//! The live parts of a lesson: queries, counter-examples and predictions.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use planlab_lesson::{Block, Lesson, Predict};
use planlab_protocol::Mistake;

use super::exercise::exercise;
use super::prose::Prose;
use crate::browser;
use crate::state::{App, OpenLesson};
use crate::view::icons::{self, icon};
use crate::view::widgets::{button, sql_listing};

pub fn block(open: &Arc<OpenLesson>, number: usize, block: &Block) -> AnyView {
    let lesson = &open.lesson;
    match block {
        Block::Text(markup) => Prose { lesson, has_links: true }.one(markup),
        Block::Query(query) => live_query(lesson, *query, None),
        Block::CounterExample(query) => live_query(lesson, *query, Some("Counter-example")),
        Block::Predict(predict) => prediction(open.clone(), number, predict),
        Block::Exercise(own) => exercise(open.clone(), number, own),
    }
}

fn live_query(lesson: &Lesson, number: usize, heading: Option<&'static str>) -> AnyView {
    let (app, query) = (App::get(), &lesson.queries[number]);
    let (label, wrong) = match &query.mistake {
        Some(Mistake::Rule(rule, _)) => (format!("Force “{}”", app.rule_title(rule)), None),
        Some(Mistake::Query(sql)) => ("Run both, and compare".to_owned(), Some(sql.clone())),
        None => ("Show its plan".to_owned(), None),
    };
    let class = if query.mistake.is_some() { "button primary" } else { "button" };
    let is_live = move || app.lessons.live.get() == Some(number);
    view! {
        <div class="lesson-block" class:live=is_live data-testid="lesson-query">
            {heading.map(|heading| view! { <h3>{heading}</h3> })}
            {sql_listing(query.sql.clone())}
            {wrong.map(|sql| view! { <h3>"The tempting mistake"</h3>{sql_listing(sql)} })}
            <div class="actions">
                {button(class, label, move || app.show_lesson_query(number, None, true))}
                {query.mistake.is_none().then(|| view! { <span class="quiet" hidden=move || !is_live()>"It is shown now."</span> })}
            </div>
        </div>
    }
    .into_any()
}

fn prediction(open: Arc<OpenLesson>, number: usize, predict: &Predict) -> AnyView {
    let (app, lesson, query, right) = (App::get(), &open.lesson, predict.query, predict.right);
    let chosen = Memo::new(move |_| app.lessons.progress.read().choice(number));
    let choices = NodeRef::<Div>::new();
    let choose = move |at| {
        app.predict(number, at, query);
        // What the answer reveals would otherwise lie below the edge of the column.
        request_animation_frame(move || {
            choices.try_get_untracked().flatten().iter().for_each(|own| browser::raise(own))
        });
    };
    let choice = |(at, text): (usize, &Vec<_>)| {
        let sign = move || match chosen.get()? {
            _ if at == right => {
                Some((icon(icons::TICK), view! { <span class="unseen">"The right answer: "</span> }))
            }
            own => (own == at)
                .then(|| (icon(icons::CLOSE), view! { <span class="unseen">"Your answer: "</span> })),
        };
        view! {
            <button
                class="offer"
                class:right=move || chosen.get().is_some() && at == right
                class:wrong=move || chosen.get() == Some(at) && at != right
                data-testid="choice"
                aria-pressed=move || (chosen.get() == Some(at)).to_string()
                on:click=move |_| if chosen.get_untracked().is_none() { choose(at) }
            >
                {sign}<span>{Prose { lesson, has_links: false }.all(text)}</span>
            </button>
        }
    };
    let (because, own) = (predict.because.clone(), open.clone());
    let reveal = move || {
        let verdict = if chosen.get()? == right { "Right. " } else { "Not quite. " };
        let again = query
            .map(|query| button("link", "Show its plan", move || app.show_lesson_query(query, None, false)));
        Some(
            view! { <div><strong>{verdict}</strong>{Prose { lesson: &own.lesson, has_links: true }.all(&because)}</div>{again} },
        )
    };
    view! {
        <div class="lesson-block predict" data-testid="predict">
            <h3>"Predict"</h3>
            {query.map(|query| sql_listing(lesson.queries[query].sql.clone()))}
            <div>{Prose { lesson, has_links: true }.all(&predict.ask)}</div>
            <div node_ref=choices class="offers">{predict.choices.iter().enumerate().map(choice).collect_view()}</div>
            <div role="status">{reveal}</div>
        </div>
    }
    .into_any()
}
