//! The Play tab: the user is the optimizer. Moves are on the left, their plan in the middle, and the rules on the right.

mod card;
mod joins;

use leptos::prelude::*;
use planlab_protocol::Move;

use super::icons;
use super::main_tabs::Parts;
use super::physical::nothing_to_show;
use super::plan::{Marked, legend, moving};
use super::widgets::{button, icon_button};
use crate::format::counted;
use crate::state::App;

pub const PARTS: Parts = Parts { left: moves, bar, stage, right: card::card, key };

fn title(app: App, made: &Move) -> String {
    match made {
        Move::Fire { rule, .. } => app.rule_title(rule),
        Move::Order { .. } => "Joins ordered by hand".to_owned(),
        Move::AllButOrder => "All but the join order".to_owned(),
    }
}

fn moves() -> AnyView {
    let app = App::get();
    let list = move || {
        let (made, undone) = (app.game.moves(), app.game.undone.get());
        let titles = made.iter().chain(undone.iter().rev()).map(|made| title(app, made));
        let item = |(count, title): (usize, String)| {
            view! {
                <li>
                    <button
                        class="step"
                        class:quiet={count > made.len()}
                        data-testid="move"
                        aria-current=(count == made.len()).then_some("step")
                        on:click=move |_| app.keep_moves(count)
                    >
                        <span class="number">{count}</span>" "<span>{title}</span>
                    </button>
                </li>
            }
        };
        ["As written".to_owned()].into_iter().chain(titles).enumerate().map(item).collect_view()
    };
    view! {
        <nav class="steps" aria-label="Your moves">
            <div class="bar"><h2>"Your moves"</h2></div>
            <ol class="step-list">{list}</ol>
        </nav>
    }
    .into_any()
}

fn bar() -> AnyView {
    let app = App::get();
    let position = move || {
        let moves = app.game.moves();
        let last = moves.last().map(|made| format!(": {}", title(app, made)));
        view! { {counted(moves.len() as u64, "move")}<span class="quiet">{last}</span> }
    };
    view! {
        {icon_button(icons::UNDO, "Undo", move || app.move_by(-1))}
        {icon_button(icons::REDO, "Redo", move || app.move_by(1))}
        <p class="position grow" data-testid="moves" aria-live="polite" aria-atomic="true">{position}</p>
        {button("button", "Start over", move || app.keep_moves(0))}
    }
    .into_any()
}

fn stage() -> AnyView {
    let (app, game) = (App::get(), App::get().game);
    let trace = app.watch_trace();
    let is_submitted = Memo::new(move |_| app.shows_submitted_plan());
    Effect::new(move || {
        if is_submitted.get() {
            game.standing.set(None);
            game.undone.set(Vec::new());
            game.selection.clear();
        } else if trace.read().is_some() {
            untrack(|| app.resume_game());
        }
    });
    let marked = Signal::derive(move || {
        let (standing, query) = (game.standing.get()?, app.shown.get_untracked()?.query);
        Some(Marked {
            series: (query, false),
            name: "Your plan".to_owned(),
            step: standing.step.clone(),
            diff: standing.diff.clone(),
        })
    });
    let is_there = Memo::new(move |_| game.standing.read().is_some());
    let refusal =
        move || is_submitted.get().then(|| nothing_to_show("a submitted plan runs as it stands".to_owned()));
    let is_ordering = Memo::new(move |_| game.ordering.read().is_some());
    view! {
        <div class="play" data-testid="play">
            <div class="plan">{move || is_there.get().then(|| untrack(|| moving(marked, game.selection, Memo::new(|_| None))))}{refusal}{legend()}</div>
            {move || is_ordering.get().then(|| untrack(joins::builder))}
        </div>
    }
    .into_any()
}

fn key(app: App, key: &str) -> bool {
    match key {
        "ArrowLeft" | "ArrowUp" | "PageUp" | "u" => app.move_by(-1),
        "ArrowRight" | "ArrowDown" | "PageDown" => app.move_by(1),
        "Home" => app.move_by(i32::MIN),
        "End" => app.move_by(i32::MAX),
        "Escape" => {
            app.game.selection.clear();
            app.game.ordering.set(None);
        }
        _ => return false,
    }
    true
}
