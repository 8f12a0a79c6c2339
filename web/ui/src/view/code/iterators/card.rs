//! What the step does, the rows that are held and those of the result, and how many calls it all takes.

use leptos::prelude::*;
use planlab_protocol::{Act, Cell, Iteration, IteratorKind};

use super::{name_of, with_replay};
use crate::code::{Replay, narrate};
use crate::format::{count, counted, shortened};
use crate::state::App;
use crate::view::search::{frame, heading, remark};
use crate::view::widgets::figure;

const MOST_ROWS: usize = 8;
const MOST_COLUMNS: usize = 8;
const LONGEST_CELL: usize = 40;

pub fn card() -> AnyView {
    let app = App::get();
    let sentence = move || {
        with_replay(app, |_, replay| narrate(replay, &|node| name_of(app, node))).unwrap_or_else(|| {
            "Each operator is an iterator, which gets its rows by calling next() on its inputs.".to_owned()
        })
    };
    // Playing would talk over itself.
    let politeness = move || if app.code.is_playing.get() { "off" } else { "polite" };
    let body = view! {
        <p class="eyebrow">"Iterators"</p>
        <p class="reason narration" data-testid="narration" aria-live=politeness>{sentence}</p>
        {move || with_replay(app, |_, replay| state(app, replay))}
    };
    frame(
        body.into_any(),
        (move || with_replay(app, |iteration, replay| calls(app, iteration, replay))).into_any(),
    )
}

fn state(app: App, replay: &Replay) -> AnyView {
    let (event, mut parts) = (replay.event, Vec::new());
    for frame in replay.frames.iter().filter(|frame| !frame.held.is_empty()) {
        let is_hashed = !frame.info.keys.is_empty();
        let (what, keys) = match frame.info.kind {
            IteratorKind::Join { .. } if is_hashed => ("Hash table", frame.info.keys.len()),
            IteratorKind::HashAggregate | IteratorKind::StreamAggregate => ("Groups", 0),
            _ => ("Rows", 0),
        };
        let mut columns = frame.info.held_columns.clone();
        columns.iter_mut().take(keys).for_each(|column| *column = "key".to_owned());
        let is_touched = frame.info.node == event.node && event.act != Act::Sort;
        let lit = if is_touched { &event.places[..] } else { &[] };
        parts.push(table(
            "held",
            format!("{what} of {}", name_of(app, frame.info.node)),
            &columns,
            &frame.held,
            lit,
        ));
    }
    let is_new = replay.stack().len() == 1 && event.act.hands_up();
    let newest = Vec::from_iter(is_new.then(|| replay.results.len() as u32 - 1));
    parts.push(match replay.results.is_empty() {
        true => (heading("Result so far".to_owned()), remark("quiet", "No row yet.".to_owned())).into_any(),
        false => table(
            "result-so-far",
            "Result so far".to_owned(),
            &replay.frames[0].info.columns,
            &replay.results,
            &newest,
        ),
    });
    // It comes and goes, so it stands last, where it moves nothing.
    if let Some(frame) = replay.frame(event.node).filter(|_| event.act.hands_up() && !is_new) {
        parts.push(table("handed-up", "Handed up".to_owned(), &frame.info.columns, &[&event.row], &[0]));
    }
    parts.into_any()
}

/// Of many rows, those around the first that is lit, or else the last.
fn table(id: &'static str, title: String, columns: &[String], rows: &[&[Cell]], lit: &[u32]) -> AnyView {
    let latest_start = rows.len().saturating_sub(MOST_ROWS);
    let start =
        lit.first().map_or(latest_start, |first| (*first as usize).saturating_sub(2).min(latest_start));
    let cell = |cell: &Cell| match cell {
        Some(text) => view! { <td>{shortened(text, LONGEST_CELL)}</td> }.into_any(),
        None => view! { <td class="absent">"NULL"</td> }.into_any(),
    };
    let row = |(index, row): (usize, &&[Cell])| {
        view! { <tr class:lit=lit.contains(&(index as u32))>{row.iter().take(MOST_COLUMNS).map(cell).collect_view()}</tr> }
    };
    let head = |name: &String| view! { <th scope="col" title=name.clone()>{name.clone()}</th> };
    let is_cut = rows.len() > MOST_ROWS || columns.len() > MOST_COLUMNS || columns.is_empty();
    let extent = format!(
        "{} of {} in all",
        counted(rows.len() as u64, "row"),
        counted(columns.len() as u64, "column")
    );
    view! {
        {heading(title)}
        <table class="few-rows" data-testid=id>
            <thead><tr>{columns.iter().take(MOST_COLUMNS).map(head).collect_view()}</tr></thead>
            <tbody>{rows.iter().enumerate().skip(start).take(MOST_ROWS).map(row).collect_view()}</tbody>
        </table>
        {is_cut.then(|| remark("quiet", extent))}
    }
    .into_any()
}

fn calls(app: App, iteration: &Iteration, replay: &Replay) -> AnyView {
    let more = if iteration.is_cut_short { "over " } else { "" };
    let own = format!("{} of {more}{}", count(replay.next_calls()), count(iteration.next_calls() as u64));
    let compiled = app.code.run.get().map(|run| {
        let routines = run.pipelines.iter().flat_map(|pipeline| &pipeline.routines);
        let calls: u64 = routines.map(|routine| u64::from(routine.calls)).sum();
        figure("Calls of compiled code", if calls == 0 { "none".to_owned() } else { count(calls) })
    });
    view! { <dl class="figures tight" data-testid="calls">{figure("Calls of next()", own)}{compiled}</dl> }
        .into_any()
}
