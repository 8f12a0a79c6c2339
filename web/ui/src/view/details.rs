//! Everything about the operator that was clicked, with nothing cut short.

use leptos::prelude::*;
use planlab_protocol::{Aim, Line, PlanNode, ScanFigures, Situation, Tally};

use super::estimates::estimate_of;
use super::icons;
use super::later::deferred;
use super::widgets::{button, icon_button};
use crate::accuracy::rows_of;
use crate::format::{bytes, count, counted, title};
use crate::reading::{file_of, is_parquet};
use crate::scene::Target;
use crate::state::{App, Dialog, MainTab};

pub fn details() -> AnyView {
    let app = App::get();
    let panel = move || {
        let (id, shown) = (app.selection.node.get()?, app.shown.get()?);
        shown
            .step
            .plan
            .find(id)
            .map(|node| panel(node, shown.index, Some(deferred(|later| (later.why_not)()))))
    };
    panel.into_any()
}

/// `more` follows the operator's own lines.
pub fn panel(node: &PlanNode, index: u32, more: Option<AnyView>) -> AnyView {
    let (app, id) = (App::get(), node.id);
    let conditions = node.lines.iter().filter_map(|line| line.condition).count();
    let line = |line: &Line| {
        let target = Target { node: id, condition: line.condition, range: line.range.or(node.range) };
        let (code, aim) =
            (view! { <code>{line.text.clone()}</code> }, Aim { node: id, condition: line.condition });
        // With several conditions, each can be asked about by itself.
        let text = if line.condition.is_some()
            && conditions > 1
            && app.panes.tab.get_untracked() == MainTab::Rewrite
        {
            let is_chosen = move || app.selection.condition.get() == aim.condition;
            let choose = move |_| app.selection.condition.set(aim.condition.filter(|_| !untrack(is_chosen)));
            view! { <button aria-pressed=move || is_chosen().to_string() on:click=choose>{code}</button> }
                .into_any()
        } else {
            code.into_any()
        };
        view! {
            <li
                on:pointerenter=move |_| app.point_in_plan(Some(target))
                on:pointerleave=move |_| app.point_in_plan(None)
            >
                {text}
            </li>
        }
    };
    let reading = move || Some(account(&rows_of(&app.ran(index)?.nodes, id)?.scan?));
    let table = node.table.as_ref().and_then(|table| app.table(table));
    let inspect =
        table.filter(|table| file_of(table).is_some_and(|(_, report)| is_parquet(report))).map(|table| {
            button("link", "Inspect the file", move || {
                app.dialog.set(Some(Dialog::Inspector(table.name.clone())))
            })
        });
    let names = |heading: String, names: &[String]| {
        (!names.is_empty()).then(|| view! { <h3>{heading}</h3><code>{names.join(", ")}</code> })
    };
    let source = format!("{} in step {index}", title(node));
    let origin = node.made_by.as_ref().map_or_else(|| "The query".to_owned(), |rule| app.rule_title(rule));
    view! {
        <section class="details" aria-label="Operator details">
            <div class="bar">
                <h2 class="grow">{title(node)}</h2>
                {button("link", "Show its rows", move || app.show_rows_of(Situation::Step(index), id, source.clone()))}
                {icon_button(icons::CLOSE, "Close the details", move || app.selection.clear())}
            </div>
            <div class="details-body" tabindex="0" data-scrolls="">
                <ul class="lines">{node.lines.iter().map(line).collect_view()}</ul>
                {more}
                {estimate_of(node, index)}
                {reading}
                {inspect}
                {names("The right side runs for each".to_owned(), &node.parameters)}
                {names(counted(node.columns.len() as u64, "column"), &node.columns)}
                <h3>"Made by"</h3>
                <p>{origin}</p>
            </div>
        </section>
    }
    .into_any()
}

/// What became of a scan's files, row groups, pages and bytes.
fn account(scan: &ScanFigures) -> AnyView {
    let files = Some(scan.files).filter(|files| files.total() > 1).unwrap_or_default();
    let parts = [
        tally("Files", files, count),
        tally("Row groups", scan.row_groups, count),
        tally("Bytes", scan.bytes, bytes),
        tally("Pages", scan.pages, count),
    ];
    view! { <h3>"Read and skipped"</h3>{parts} }.into_any()
}

fn tally(name: &'static str, tally: Tally, shown: fn(u64) -> String) -> Option<AnyView> {
    let mut lines = vec![(name.to_owned(), tally.total()), ("Read".to_owned(), tally.read)];
    lines.extend((tally.cached > 0).then(|| ("Found in memory".to_owned(), tally.cached)));
    lines.extend(tally.reasons().map(|(why, amount)| (format!("Skipped {}", why.words()), amount)));
    let line = |(label, amount): (String, u64)| view! { <dt>{label}</dt><dd>{shown(amount)}</dd> };
    let lines = lines.into_iter().map(line).collect_view();
    (tally.total() > 0).then(|| view! { <dl class="figures tally">{lines}</dl> }.into_any())
}
