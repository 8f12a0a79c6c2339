//! Each operator's rows and time, fragment by fragment.

use leptos::prelude::*;
use planlab_protocol::{PlanNode, QueryProfile};

use super::without_plan;
use crate::code::tone;
use crate::format::{count, duration, percent, title};
use crate::profile::{Skew, exchange_of, minors_of, rows_out, times_of};

const HEADINGS: [&str; 7] = ["Operator", "Id", "Rows", "Time", "Slowest", "Time skew", "Share"];

struct Row {
    place: String,
    title: String,
    detail: Option<String>,
    rows: u64,
    /// In each minor fragment.
    times: Vec<f64>,
}

pub fn table(profile: &QueryProfile) -> AnyView {
    let Some(plan) = &profile.plan else { return without_plan() };
    let all: f64 = profile.minors.iter().map(|run| run.busy_ms).sum();
    let fragment = |major: usize| {
        let rows = rows_of(profile, plan, major as u32).into_iter().map(|own| row(own, all)).collect_view();
        view! { <tbody class=tone(major)>{rows}</tbody> }
    };
    view! {
        <div class="cost-list operator-times" tabindex="0" role="group" aria-label="Operators" data-scrolls="">
            <table aria-label="The time of each operator">
                <thead><tr>{HEADINGS.map(|heading| view! { <th scope="col">{heading}</th> })}</tr></thead>
                {(0..profile.majors.len()).map(fragment).collect_view()}
            </table>
        </div>
    }
    .into_any()
}

fn rows_of(profile: &QueryProfile, plan: &PlanNode, major: u32) -> Vec<Row> {
    let minors = minors_of(profile, major);
    let sending = exchange_of(profile, major).map(|exchange| Row {
        place: format!("{major:02}-00"),
        title: "Send".to_owned(),
        detail: Some(format!("to the {}", exchange.operator)),
        rows: minors.iter().map(|run| rows_out(run)).sum(),
        times: minors.iter().map(|run| run.sending_ms).collect(),
    });
    let operator = |(id, place): &(u32, String)| {
        let (node, counted) = (plan.find(*id)?, profile.nodes.iter().find(|own| own.node == *id)?);
        let title = if counted.is_compiled { format!("{} (compiled)", title(node)) } else { title(node) };
        Some(Row {
            place: place.clone(),
            title,
            detail: node.lines.first().map(|line| line.text.clone()),
            rows: counted.rows,
            times: times_of(profile, *id),
        })
    };
    sending.into_iter().chain(profile.majors[major as usize].operators.iter().filter_map(operator)).collect()
}

fn row(Row { place, title, detail, rows, times }: Row, all_ms: f64) -> AnyView {
    let (total, slowest) = (times.iter().sum::<f64>(), times.iter().copied().fold(0.0, f64::max));
    let share = if total > 0.0 && all_ms > 0.0 { total / all_ms } else { 0.0 };
    // The clock is too coarse to compare shorter times.
    let skew = Skew::of(&times).filter(|_| slowest >= 1.0).map(Skew::words);
    let time = |ms: f64| if ms > 0.0 { duration(ms) } else { "–".to_owned() };
    view! {
        <tr data-testid="operator-time">
            <th scope="row"><strong>{title}</strong>" "<span class="quiet">{detail}</span></th>
            <td>{place}</td>
            <td>{count(rows)}</td>
            <td>{time(total)}</td>
            <td>{(times.len() > 1).then(|| time(slowest))}</td>
            <td>{skew}</td>
            <td class="share" style=format!("--share: {share:.3}")>{percent(share)}</td>
        </tr>
    }
    .into_any()
}
