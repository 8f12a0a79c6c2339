//! The card that explains the event, or sums the search up once it is over.

use leptos::prelude::*;
use planlab_protocol::{SearchMove, SearchOverview, SearchWindow};

use super::of_window;
use super::strategies::strategies;
use crate::format::{cost, count, counted};
use crate::state::{App, STRATEGIES};
use crate::view::widgets::button;
use crate::view::working::working;

const COUNTS: [&str; 4] = ["Groups", "Members", "Costed", "Pruned"];

pub fn card() -> AnyView {
    let body = of_window(|overview, window| match window.place.event == overview.events {
        true => summary(overview, window),
        false => event(window),
    });
    frame(body, strategies())
}

pub fn frame(body: AnyView, foot: AnyView) -> AnyView {
    view! {
        <section class="card" data-testid="search-card" aria-label="Explanation">
            <div class="card-body" tabindex="0" data-scrolls="">{body}</div>
            <div class="card-foot">{foot}</div>
        </section>
    }
    .into_any()
}

pub fn opening(eyebrow: String, title: String, text: String) -> AnyView {
    view! { <p class="eyebrow">{eyebrow}</p><h2>{title}</h2><p class="reason">{text}</p> }.into_any()
}

pub fn remark(class: &'static str, text: String) -> AnyView {
    view! { <p class=class>{text}</p> }.into_any()
}

pub fn heading(text: String) -> AnyView {
    view! { <h3>{text}</h3> }.into_any()
}

fn counts(window: &SearchWindow) -> AnyView {
    let figure = |(name, value): (&'static str, u32)| view! { <div><dt>{name}</dt><dd>{count(value.into())}</dd></div> };
    let figures = COUNTS.into_iter().zip(window.counts).map(figure).collect_view();
    view! { <dl class="search-counts">{figures}</dl> }.into_any()
}

fn summary(overview: &SearchOverview, window: &SearchWindow) -> AnyView {
    let (app, outcome) = (App::get(), &overview.outcome);
    let strategy = STRATEGIES.iter().find(|(name, ..)| *name == overview.strategy).map_or("", |it| it.1);
    let joins = counted(outcome.joins.into(), "join");
    let ordering = match outcome.fell_back {
        _ if overview.blocks.is_empty() => "There are no joins to order.".to_owned(),
        true => format!("{strategy} ran out of its budget and fell back to greedy, with {joins} offered."),
        false => format!("{strategy} offered {joins}."),
    };
    let text =
        format!("The cheapest plan found costs {} ({}). {ordering}", cost(outcome.cost), overview.unit);
    let mut parts = vec![opening("Search".to_owned(), "The search is over".to_owned(), text), counts(window)];
    parts.extend(overview.notes.iter().map(|note| remark("search-note", note.clone())));
    parts.extend([
        button("button primary wide", "Watch it from the start", move || {
            app.step_search(SearchMove::To(1));
            crate::browser::focus(crate::view::PLAN_PANE);
        }),
        remark(
            "quiet",
            "Click any plan in the table to compare it with the winner, and to run it.".to_owned(),
        ),
        keys(),
        heading("The last event".to_owned()),
        remark("quiet", window.sentence.clone()),
    ]);
    parts.into_any()
}

fn keys() -> AnyView {
    let key = |(key, text): (&'static str, &'static str)| view! { <dt><kbd>{key}</kbd></dt><dd>{text}</dd> };
    let keys =
        [("W", "Next winner (Shift goes back)"), ("X", "Next pruning"), ("G", "Next in the selected group")];
    view! { <dl class="keys">{keys.into_iter().map(key).collect_view()}</dl> }.into_any()
}

fn event(window: &SearchWindow) -> AnyView {
    let (app, event) = (App::get(), window.place.event);
    let line = window.log.iter().find(|line| line.event == event);
    let title = line.map(|line| line.title.clone()).unwrap_or_default();
    let mut parts = vec![opening(format!("Event {}", count(event.into())), title, window.sentence.clone())];
    parts.extend((!window.working.is_empty()).then(|| working(&window.working)));
    let open = |member| button("link", "Open this plan", move || app.open_alternative(member));
    parts.extend(window.subject.map(open));
    parts.extend([heading("So far".to_owned()), counts(window)]);
    parts.into_any()
}
