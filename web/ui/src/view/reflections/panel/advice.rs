//! The reflections that the history of queries suggests.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FailureKind, Recommendation};

use super::{Panel, Script};
use crate::engine::Lane;
use crate::format::{bytes, counted, gist, sentence};
use crate::view::widgets::{button, sql_listing};

const LONGEST_GIST: usize = 130;
/// Costs leave out what any query takes, however few rows it reads.
const LARGEST_TELLING_GAIN: f64 = 100.0;

pub fn advice(panel: Panel) -> AnyView {
    let (app, found) = (panel.app, RwSignal::new(None::<Result<Vec<Recommendation>, String>>));
    Effect::new(move || {
        app.engine.abandon(&[Lane::Preview]);
        if panel.is_busy.get() {
            return;
        }
        found.set(None);
        let history = app.history.entries.get_untracked().into_iter();
        let history =
            history.filter(|own| !own.failed && own.closed_tab.is_none()).map(|own| own.sql).collect();
        spawn_local(async move {
            match app.engine.recommend(history).await {
                Err(failure) if failure.kind == FailureKind::Canceled => {}
                other => _ = found.try_set(Some(other.map_err(|failure| failure.message))),
            }
        });
    });
    on_cleanup(move || app.engine.abandon(&[Lane::Preview]));
    let remark = |text: String| view! { <p class="quiet">{text}</p> }.into_any();
    let body = move || {
        match found.get() {
        None => remark("Trying reflections on your queries…".to_owned()),
        Some(Err(why)) => remark(sentence(&why)),
        Some(Ok(all)) if all.is_empty() => {
            remark("Nothing to add: no new reflection would halve the cost of a query that you have run.".to_owned())
        }
        Some(Ok(all)) => {
            view! { <ul class="reflection-list">{all.into_iter().map(|own| entry(panel, own)).collect_view()}</ul> }.into_any()
        }
    }
    };
    let create_all = move || {
        let all = found.get()?.ok().filter(|all| all.len() > 1)?;
        Some(button("link", "Create all", move || panel.run_all(all.iter().map(script).collect())))
    };
    view! {
        <div class="reflection-head"><h3 class="grow">"Recommended from your history"</h3>{create_all}</div>
        <div data-testid="advice">{body}</div>
    }
    .into_any()
}

fn script(recommendation: &Recommendation) -> Script {
    Script { sql: recommendation.sql.clone(), view: recommendation.view.clone() }
}

fn entry(panel: Panel, own: Recommendation) -> AnyView {
    let gain = |(sql, gain): &(String, f64)| {
        let is_cut = gist(sql, LONGEST_GIST + 1).chars().count() > LONGEST_GIST;
        let times = if *gain > LARGEST_TELLING_GAIN {
            format!("Over {LARGEST_TELLING_GAIN}")
        } else {
            format!("About {gain:.0}")
        };
        view! {
            <li><strong>{times}"× cheaper"</strong>" "<code title=sql.clone()>{gist(sql, LONGEST_GIST)}{is_cut.then_some("…")}</code></li>
        }
    };
    let (gains, sql) = (own.gains.iter().map(gain).collect_view(), sql_listing(own.sql.clone()));
    let size = format!("est. {}, {}", counted(own.rows.round() as u64, "row"), bytes(own.bytes as u64));
    view! {
        <li data-testid="recommendation">
            <div class="reflection-head">
                <strong>{own.name.clone()}</strong>
                <span class="quiet grow">{size}</span>
                {button("button", "Create", move || panel.run_all(vec![script(&own)]))}
            </div>
            <ul class="gains" aria-label="Estimated gains">{gains}</ul>
            <details><summary class="quiet">"Its SQL"</summary>{sql}</details>
        </li>
    }
    .into_any()
}
