//! The evidence against a forced plan: on the real tables, and on small made-up ones.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{Cell, Contrast, Hunt, ResultColumn, RowChanges, RowSample, SmallTable};

use crate::format::{count, counted, sentence, shortened};
use crate::state::{App, Breached, Hunting};
use crate::view::widgets::button;

const MOST_KEPT_ROWS: usize = 6;
const LONGEST_CELL: usize = 40;

pub fn evidence(open: Arc<Breached>) -> AnyView {
    let app = App::get();
    let hunt = move || match app.breaking.hunt.get() {
        Hunting::NotAsked => None,
        Hunting::AtWork => {
            let fraction = move || app.engine.progress.read().as_ref().and_then(|progress| progress.fraction);
            let progress = view! { <progress aria-label="Progress" value=fraction></progress> };
            let cancel = button("button", "Cancel", move || app.cancel());
            Some(view! { <section><p class="working">"Searching small tables…"{progress}{cancel}</p></section> }.into_any())
        }
        Hunting::Done(hunt) => Some(hunted(&hunt)),
    };
    view! {
        <div class="evidence" tabindex="0" data-scrolls="" role="region" aria-label="Rows lost and gained" aria-live="polite">
            <section data-testid="contrast">
                <p><strong>"On your tables: "</strong>{headline(&open.broken.contrast)}</p>
                {changes(&open.broken.contrast)}
            </section>
            {hunt}
        </div>
    }
    .into_any()
}

fn headline(contrast: &Contrast) -> String {
    match contrast {
        Contrast::Same(rows) => format!("the same {}.", counted(*rows, "row")),
        Contrast::Undetermined(why) => format!("other rows, which proves nothing. {why}"),
        Contrast::Differs(RowChanges { lost, gained, .. }) => {
            format!("{} lost, {} gained.", counted(lost.count, "row"), count(gained.count))
        }
        Contrast::Fails(why) => format!("only the forced plan fails. {}", sentence(why)),
        Contrast::Unknown(why) => format!("the plans could not be compared. {}", sentence(why)),
    }
}

fn hunted(Hunt { tries, most_rows, found }: &Hunt) -> AnyView {
    let Some(found) = found else {
        let text = format!(
            "The plans agreed on {} of tables with up to {most_rows} rows each. That does not prove the rewrite right.",
            counted((*tries).into(), "set"),
        );
        return view! { <section data-testid="hunt"><p><strong>"No counter-example was found. "</strong>{text}</p></section> }.into_any();
    };
    let table = |SmallTable { name, columns, rows }: &SmallTable| {
        let rows: Vec<_> = rows.iter().map(|row| view! { <tr>{cells(row, columns)}</tr> }).collect();
        let empty = rows
            .is_empty()
            .then(|| view! { <tr><td class="quiet" colspan=columns.len()>"no rows"</td></tr> });
        view! { <table class="small-rows"><caption>{name.clone()}</caption><tr>{headings(columns)}</tr>{rows}{empty}</table> }
    };
    view! {
        <section data-testid="hunt">
            <p><strong>"On these small tables: "</strong>{headline(&found.contrast)}</p>
            <div class="small-tables">{found.tables.iter().map(table).collect_view()}{changes(&found.contrast)}</div>
        </section>
    }
    .into_any()
}

fn changes(contrast: &Contrast) -> Option<AnyView> {
    let Contrast::Differs(RowChanges { columns, kept, lost, gained }) = contrast else { return None };
    let part = |rows: &RowSample, fate: &'static str, sign: &'static str, most: usize| {
        let row = |row: &Vec<Cell>| view! { <tr class=fate><th scope="row">{sign}{fate}</th>{cells(row, columns)}</tr> };
        let more = rows.count.saturating_sub(rows.first_rows.len().min(most) as u64);
        let more = (more > 0).then(|| {
            view! { <tr class=fate><th scope="row">{sign}{fate}</th><td colspan=columns.len()>{format!("and {} more", count(more))}</td></tr> }
        });
        (rows.first_rows.iter().take(most).map(row).collect_view(), more)
    };
    let table = view! {
        <table class="small-rows">
            <caption>"Result"</caption>
            <tr><th scope="col"><span class="unseen">"Fate"</span></th>{headings(columns)}</tr>
            {part(lost, "lost", "− ", usize::MAX)}
            {part(gained, "gained", "+ ", usize::MAX)}
            {part(kept, "kept", "", MOST_KEPT_ROWS)}
        </table>
    };
    Some(table.into_any())
}

fn headings(columns: &[ResultColumn]) -> AnyView {
    columns
        .iter()
        .map(|column| view! { <th scope="col" class:number=column.numeric>{column.name.clone()}</th> })
        .collect_view()
        .into_any()
}

fn cells(row: &[Cell], columns: &[ResultColumn]) -> AnyView {
    let cell = |(cell, column): (&Cell, &ResultColumn)| {
        let text = cell.as_deref().map_or("NULL".to_owned(), |text| shortened(text, LONGEST_CELL));
        view! { <td class:number=column.numeric class:is-null=cell.is_none()>{text}</td> }
    };
    row.iter().zip(columns).map(cell).collect_view().into_any()
}
