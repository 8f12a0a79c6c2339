//! The choice of a profile, and of a join strategy by what each comes to.

use leptos::prelude::*;
use planlab_protocol::{SearchOverview, StrategyOutcome};

use crate::format::{cost, counted};
use crate::search::ratio;
use crate::state::{App, STRATEGIES};
use crate::view::widgets::picker;

pub fn strategies() -> AnyView {
    let app = App::get();
    let choices = move || {
        let overview = app.search.overview.get()?;
        let (profiles, outcomes) = (overview.profiles.clone(), app.search.strategies.get());
        let chosen = profiles.iter().position(|profile| *profile == overview.profile).unwrap_or_default();
        let choose =
            Callback::new(move |position: usize| app.set_option("planner.profile", &profiles[position]));
        let rows = (0..STRATEGIES.len()).map(|position| strategy(position, &overview, &outcomes));
        Some(view! {
            <div class="strategies" role="group" aria-label="Join strategy" hidden=overview.blocks.is_empty()>
                <p class="eyebrow"><span>"Join strategy"</span><span>"Cost"</span></p>
                {rows.collect_view()}
            </div>
            <label class="profile">
                <span class="eyebrow">"Profile"</span>
                {picker("Profile".to_owned(), &overview.profiles, Signal::stored(chosen), choose)}
            </label>
        })
    };
    choices.into_any()
}

fn strategy(position: usize, overview: &SearchOverview, outcomes: &[StrategyOutcome]) -> AnyView {
    let (app, (name, title, tries)) = (App::get(), STRATEGIES[position]);
    let least = outcomes.iter().map(|outcome| outcome.cost).fold(overview.outcome.cost, f64::min);
    let outcome = outcomes.get(position);
    let (figure, excess, tooltip) = match outcome {
        Some(outcome) => (
            cost(outcome.cost),
            Some(ratio(outcome.cost, least)).filter(|ratio| ratio != "same").unwrap_or_default(),
            format!("{tries}: {} offered", counted(outcome.joins.into(), "join")),
        ),
        None => ("…".to_owned(), String::new(), tries.to_owned()),
    };
    let fell_back = if outcome.is_some_and(|outcome| outcome.fell_back) { " fell back " } else { " " };
    view! {
        <button
            data-testid="strategy"
            title=tooltip
            aria-pressed=(overview.strategy == name).to_string()
            on:click=move |_| app.set_option("planner.join_order", name)
        >
            <span class="grow">{title}<span class="quiet">{fell_back}</span></span>
            <span class="excess">{format!("{excess} ")}</span>
            <span class="figure">{figure}</span>
        </button>
    }
    .into_any()
}
