//! Everything about the operator that was clicked, with nothing cut short.

use leptos::prelude::*;
use planlab_protocol::{Line, PlanNode, ScanFigures, Tally};

use super::icons;
use super::widgets::{button, icon_button};
use crate::format::{bytes, count, counted, estimate, real_rows, title};
use crate::reading::{file_of, is_parquet};
use crate::scene::Target;
use crate::state::{App, Dialog};

pub fn details() -> AnyView {
    let app = App::get();
    let panel = move || {
        let (id, shown) = (app.selected.get()?, app.shown.get()?);
        find(&shown.step.plan, id).map(|node| panel(node, shown.index))
    };
    panel.into_any()
}

fn find(node: &PlanNode, id: u32) -> Option<&PlanNode> {
    if node.id == id { Some(node) } else { node.children.iter().find_map(|child| find(child, id)) }
}

fn panel(node: &PlanNode, index: u32) -> AnyView {
    let (app, id) = (App::get(), node.id);
    let line = |line: &Line| {
        let target = Target { node: id, condition: line.condition, range: line.range.or(node.range) };
        view! {
            <li
                on:pointerenter=move |_| app.point_in_plan(Some(target))
                on:pointerleave=move |_| app.point_in_plan(None)
            >
                <code>{line.text.clone()}</code>
            </li>
        }
    };
    let real = move || {
        let rows = *app.ran(index)?.nodes.iter().find(|rows| rows.node == id)?;
        Some(view! { <dt>"Real"</dt><dd>{real_rows(rows)}</dd> })
    };
    let reading = move || Some(account(&app.ran(index)?.nodes.iter().find(|rows| rows.node == id)?.scan?));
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
    let origin = node.made_by.as_ref().map_or_else(|| "The query".to_owned(), |rule| app.rule_title(rule));
    view! {
        <section class="details" aria-label="Operator details">
            <div class="bar">
                <h2 class="grow">{title(node)}</h2>
                {icon_button(icons::CLOSE, "Close the details", move || app.selected.set(None))}
            </div>
            <div class="details-body" tabindex="0" data-scrolls="">
                <ul class="lines">{node.lines.iter().map(line).collect_view()}</ul>
                <dl class="figures">
                    <dt>"Estimated rows"</dt><dd>{estimate(node.estimated_rows)}</dd>
                    {real}
                    <dt>"Made by"</dt><dd>{origin}</dd>
                </dl>
                {reading}
                {inspect}
                {names("The right side runs for each".to_owned(), &node.parameters)}
                {names(counted(node.columns.len() as u64, "column"), &node.columns)}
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
