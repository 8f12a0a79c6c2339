//! The form for a new reflection: a table or view, and what to do with each of its columns.

use leptos::prelude::*;
use planlab_protocol::{ColumnInfo, TableInfo};

use super::Panel;
use crate::blueprint::{Blueprint, Part};
use crate::state::App;
use crate::view::widgets::{either, main_button, picker};

const KINDS: [&str; 2] = [
    "Keeps some columns of each row. Sort or partition it by what queries filter on.",
    "Keeps one row for each group. Make a dimension of what queries group by or filter on.",
];

pub fn form(panel: Panel, wanted: Option<String>) -> AnyView {
    let app = panel.app;
    let chosen = RwSignal::new(wanted.or_else(|| largest_scanned(app)));
    let anchors = Memo::new(move |_| {
        let mut tables = app.engine.workspace.read().tables.clone();
        tables.retain(|table| !table.is_made_up() && !table.columns.is_empty());
        tables.into_iter().map(|TableInfo { name, columns, .. }| (name, columns)).collect::<Vec<_>>()
    });
    let position = Memo::new(move |_| {
        anchors.read().iter().position(|(name, _)| Some(name) == chosen.read().as_ref()).unwrap_or(0)
    });
    let anchor = Memo::new(move |_| anchors.read().get(position.get()).cloned().unwrap_or_default());
    let (blueprint, typed) = (RwSignal::new(Blueprint::of_kind(true)), RwSignal::new(String::new()));
    let is_aggregate = Memo::new(move |_| blueprint.read().is_aggregate);
    let restart = move |is_aggregate| blueprint.set(Blueprint::of_kind(is_aggregate));
    let count = Memo::new(move |_| app.engine.workspace.read().reflections.len());
    Effect::watch(
        move || count.get(),
        move |now, before, _| (Some(now) > before).then(|| restart(is_aggregate.get_untracked())),
        false,
    );
    let anchor_picker = move || {
        let names: Vec<String> = anchors.read().iter().map(|(name, _)| name.clone()).collect();
        let choose = move |at: usize| {
            chosen.set(anchors.read_untracked().get(at).map(|(name, _)| name.clone()));
            restart(is_aggregate.get_untracked());
        };
        picker("Table or view".to_owned(), &names, position.into(), Callback::new(choose))
    };
    let free_name = Memo::new(move |_| {
        let stem = format!("{}_{}", anchor.read().0, if is_aggregate.get() { "totals" } else { "rows" });
        let is_free =
            |name: &String| app.engine.workspace.read().reflections.iter().all(|own| own.name != *name);
        [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}_{number}")))
            .find(is_free)
            .unwrap_or(stem)
    });
    let sql = Memo::new(move |_| {
        let name = Some(typed.read().trim().to_owned()).filter(|name| !name.is_empty());
        let (name, (anchor, columns)) = (name.unwrap_or_else(|| free_name.get()), anchor.get());
        let create = blueprint.read().sql(&name, &columns, &|name| app.sql_name(name));
        (!blueprint.read().is_empty()).then(|| format!("{} {create}", panel.alter(&anchor)))
    });
    let ticks = move || {
        let (columns, _) = (anchor.get().1, is_aggregate.get());
        untrack(|| grid(blueprint, columns))
    };
    let is_ready = move || sql.read().is_some() && !panel.is_busy.get();
    view! {
        <section class="reflection-form" aria-label="New reflection">
            <h3>"New reflection"</h3>
            <div class="reflection-head">
                {anchor_picker}
                {either("Kind", ["Raw", "Aggregate"], is_aggregate.into(), Callback::new(restart))}
                <input
                    class="field grow"
                    aria-label="Name"
                    spellcheck="false"
                    placeholder=free_name
                    on:input=move |event| typed.set(event_target_value(&event))
                />
            </div>
            <p class="quiet">{move || KINDS[usize::from(is_aggregate.get())]}</p>
            <div class="ticks">{ticks}</div>
            <div class="reflection-head">
                <p class="statement grow" data-testid="new-reflection">{sql}</p>
                {main_button("Create reflection", is_ready, move || sql.get_untracked().into_iter().for_each(|sql| panel.run(sql)))}
            </div>
        </section>
    }
    .into_any()
}

fn largest_scanned(app: App) -> Option<String> {
    let shown = app.shown.get_untracked()?;
    let tables = shown.step.plan.walk().filter_map(|(node, _)| app.table(node.table.as_ref()?));
    tables.max_by_key(|table| table.rows).map(|table| table.name)
}

fn grid(blueprint: RwSignal<Blueprint>, columns: Vec<ColumnInfo>) -> AnyView {
    let parts: Vec<(Part, &str)> =
        blueprint.with(|own| own.parts(&columns).into_iter().map(|part| (part, own.title(part))).collect());
    let line = |(at, column): (usize, &ColumnInfo)| {
        let cell = |&(part, title): &(Part, &str)| {
            let tick = part.is_for(column).then(|| {
                view! {
                    <input
                        type="checkbox"
                        aria-label=format!("{title}: {}", column.name)
                        prop:checked=move || blueprint.read().has(at, part)
                        on:change=move |event| blueprint.write().tick(at, part, event_target_checked(&event))
                    />
                }
            });
            view! { <td><label>{tick}</label></td> }
        };
        let title = format!("{} {}", column.name, column.type_name);
        view! { <tr><th scope="row" title=title>{column.name.clone()}</th>{parts.iter().map(cell).collect_view()}</tr> }
    };
    let headings = parts.iter().map(|(_, title)| view! { <th scope="col">{*title}</th> }).collect_view();
    view! {
        <table>
            <thead><tr><th scope="col">"Column"</th>{headings}</tr></thead>
            <tbody>{columns.iter().enumerate().map(line).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
