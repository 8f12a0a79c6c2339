//! The figures of the query that is looked at, or of one of its fragments.

use leptos::prelude::*;
use planlab_protocol::{MinorRun, QueryProfile, QueryState};

use super::of_profile;
use crate::format::{bytes, count, counted, duration, particulars, sentence};
use crate::profile::{Skew, exchange_of, minors_of, rows_out, state_words};
use crate::state::{App, MainTab};
use crate::view::search::{frame, heading, remark};
use crate::view::widgets::{button, figure};

const EXECUTABLE: usize = 3;

pub fn card() -> AnyView {
    let body = of_profile(|profile| match App::get().profiling.major.get() {
        Some(major) if (major as usize) < profile.majors.len() => fragment(profile, major),
        _ => query(profile),
    });
    frame(body, of_profile(actions))
}

fn query(profile: &QueryProfile) -> AnyView {
    let summary = &profile.summary;
    let mut figures =
        vec![figure("Submitted", App::get().host.read_value().format_time(summary.submitted_at()))];
    figures.extend(summary.rows.map(|rows| figure("Rows", count(rows))));
    figures.extend(summary.ms_in(QueryState::Planning).map(|ms| figure("Planning", duration(ms))));
    if !profile.minors.is_empty() {
        let running =
            [QueryState::Starting, QueryState::Running].into_iter().filter_map(|own| summary.ms_in(own));
        figures.push(figure("Starting and running", duration(running.sum())));
        figures.push(figure(
            "Work of all fragments",
            duration(profile.minors.iter().map(|run| run.busy_ms).sum()),
        ));
    }
    if summary.workers > 1 && !profile.minors.is_empty() {
        figures.push(figure(
            "Sent between workers",
            bytes(profile.nodes.iter().map(|node| node.shipped_bytes).sum()),
        ));
    }
    let advice = match profile.majors.len() {
        0 => None,
        _ if profile.minors.is_empty() => {
            (!summary.state().is_final()).then_some("The figures of its fragments come when it ends.")
        }
        1 => Some(
            "The plan has no exchange, so one worker runs all of it. Large Parquet tables are spread where that pays. To spread any table, set exec.workers and lower planner.slice_target.",
        ),
        _ => Some(
            "Exchanges cut the plan into major fragments, and each runs as one or more minor fragments. Click a fragment for its rows, and for where they went.",
        ),
    };
    view! {
        <p class="eyebrow">"Query"</p>
        <h2>{state_words(summary.state())}</h2>
        <p><code class="query-id" data-testid="query-id">{summary.id.clone()}</code></p>
        {summary.error.as_ref().map(|error| remark("reason", sentence(error)))}
        <dl class="figures tight">{figures}</dl>
        {advice.map(|text| remark("quiet", text.to_owned()))}
    }
    .into_any()
}

fn fragment(profile: &QueryProfile, major: u32) -> AnyView {
    let (chosen, minors) = (App::get().profiling.major, minors_of(profile, major));
    let role = exchange_of(profile, major).map_or("It makes the result.".to_owned(), |exchange| {
        format!("It sends its rows to a {}: {}.", exchange.operator, particulars(exchange))
    });
    let skew_of = |load| Skew::among(&minors, load);
    let skews = [
        ("Skew of rows in", skew_of(|run| run.rows_in as f64)),
        ("Skew of time", skew_of(|run| run.busy_ms)),
    ];
    let skews: Vec<_> =
        skews.into_iter().filter_map(|(name, skew)| Some(figure(name, skew?.words()))).collect();
    let skews = (!skews.is_empty()).then(|| {
        view! {
            <dl class="figures tight">{skews}</dl>
            <p class="quiet">"Skew is the largest load over the mean. The fragment ends only when its busiest copy does."</p>
        }
    });
    let minor = |run: &&MinorRun| {
        view! { <tr><th scope="row">{run.minor}</th><td>{count(run.rows_in)}</td><td>{count(rows_out(run))}</td><td>{duration(run.busy_ms)}</td></tr> }
    };
    view! {
        <p class="eyebrow">{counted(profile.majors[major as usize].width.into(), "minor fragment")}</p>
        <h2>{format!("Fragment {major:02}")}</h2>
        <p class="reason">{role}</p>
        <table class="minors" data-testid="minors">
            <thead><tr>{["Minor", "Rows in", "Rows out", "Work"].map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
            <tbody>{minors.iter().map(minor).collect_view()}</tbody>
        </table>
        {skews}
        {traffic(&minors)}
        {button("link", "Back to the query", move || chosen.set(None))}
    }
    .into_any()
}

fn traffic(minors: &[&MinorRun]) -> Option<AnyView> {
    let links = minors
        .iter()
        .flat_map(|run| (0..).zip(&run.sent).map(|(to, traffic): (u32, _)| (run.minor, to, *traffic)));
    let link = |(from, to, traffic): (u32, u32, planlab_protocol::Traffic)| {
        let size = if traffic.bytes == 0 { "–".to_owned() } else { bytes(traffic.bytes) };
        view! { <tr><th scope="row">{format!("{from} to {to}")}</th><td>{count(traffic.rows)}</td><td>{size}</td></tr> }
    };
    let links: Vec<_> = links.map(link).collect();
    (!links.is_empty()).then(|| {
        view! {
            {heading("Where its rows went".to_owned())}
            <table class="minors" data-testid="traffic">
                <thead><tr>{["Minor", "Rows", "Bytes"].map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                <tbody>{links}</tbody>
            </table>
            <p class="quiet">"Rows that stay on their worker are handed over as they are, and count no bytes."</p>
        }
        .into_any()
    })
}

fn actions(profile: &QueryProfile) -> AnyView {
    let app = App::get();
    let Some(plan) = profile.stages.get(EXECUTABLE).cloned().map(StoredValue::new) else {
        return ().into_any();
    };
    view! {
        <div class="ways">
            {button("button", "Run this plan", move || app.run_script(MainTab::Profile, &plan.read_value(), 0))}
            {button("button", "Save the plan", move || app.host.read_value().save_text("plan.json", &plan.read_value()))}
        </div>
    }
    .into_any()
}
