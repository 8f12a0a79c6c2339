//! The inspector's two tables of column chunks.

use leptos::prelude::*;
use planlab_protocol::{ChunkLayout, FileLayout, GroupLayout, StatedBound};

use super::spread::spread;
use crate::browser;
use crate::format::{bytes, count};
use crate::view::widgets::button;

/// The id of the element around the table.
pub const FRAME: &str = "chunks";
const BOUNDS: [&str; 2] = ["Minimum", "Maximum"];
const STORAGE: [&str; 6] = ["NULLs", "Size", "Unpacked", "Codec", "Encodings", "Indexes"];
const NUMERIC: [&str; 4] = ["Rows", "NULLs", "Size", "Unpacked"];

/// A row for each row group. `name` is the column that the first file has at this place.
pub fn of_column(layout: &FileLayout, name: Option<&String>, opened: RwSignal<Option<u32>>) -> AnyView {
    let is_named = |chunk: &&ChunkLayout| Some(&chunk.column) == name;
    let chunks: Vec<_> = layout.groups.iter().map(|group| group.chunks.first().filter(is_named)).collect();
    let ends: Vec<_> = chunks
        .iter()
        .map(|chunk| chunk.and_then(|chunk| Some([&*chunk.min.as_ref()?.text, &*chunk.max.as_ref()?.text])))
        .collect();
    let has_parts = layout.files > 1;
    let row = |((group, chunk), range): ((&GroupLayout, &Option<&ChunkLayout>), Option<[f64; 2]>)| {
        let number = group.number;
        let open = move || {
            opened.set(Some(number));
            browser::focus(FRAME);
        };
        let link = button("link", format!("Group {}", count(u64::from(number) + 1)), open);
        let mut cells = vec![view! { <th scope="row">{link}</th> }.into_any()];
        cells.extend(has_parts.then(|| text(group.file.split_once('/').map_or(&group.file, |path| path.1))));
        cells.push(figure(count(group.rows)));
        match chunk {
            Some(chunk) => cells.extend(bounds(chunk).into_iter().chain([bar(range)]).chain(storage(chunk))),
            None => cells.push(
                view! { <td class="quiet" colspan="9">"This file has other columns. Open the group to see them."</td> }
                    .into_any(),
            ),
        }
        cells
    };
    let first: &[&str] = if has_parts { &["Row group", "File", "Rows"] } else { &["Row group", "Rows"] };
    let rows = layout.groups.iter().zip(&chunks).zip(spread(&ends)).map(row).collect();
    table(&[first, &BOUNDS, &["Range"], &STORAGE].concat(), rows)
}

/// A row for each column.
pub fn of_group(layout: &FileLayout) -> AnyView {
    let row = |chunk: &ChunkLayout| {
        let name =
            view! { <th scope="row" title=chunk.column.clone()>{chunk.column.clone()}</th> }.into_any();
        let logical = chunk.logical_type.as_ref().map(|logical| format!(", {logical}")).unwrap_or_default();
        let first = [name, text(&format!("{}{logical}", chunk.physical_type))];
        first.into_iter().chain(bounds(chunk)).chain(storage(chunk)).collect()
    };
    let rows = layout.groups.iter().flat_map(|group| &group.chunks).map(row).collect();
    table(&[&["Column", "Stored as"][..], &BOUNDS, &STORAGE].concat(), rows)
}

fn table(headings: &[&'static str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let heading =
        |name: &&'static str| view! { <th scope="col" class:numeric=NUMERIC.contains(name)>{*name}</th> };
    view! {
        <table class="plain-table">
            <thead><tr>{headings.iter().map(heading).collect_view()}</tr></thead>
            <tbody>{rows.into_iter().map(|cells| view! { <tr>{cells}</tr> }).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn bounds(chunk: &ChunkLayout) -> [AnyView; 2] {
    [&chunk.min, &chunk.max].map(|bound| match bound {
        None => absent("not stated"),
        Some(StatedBound { text: value, is_exact: true }) => text(value),
        Some(StatedBound { text: value, .. }) => text(&format!("≈ {value}")),
    })
}

fn storage(chunk: &ChunkLayout) -> [AnyView; 6] {
    let indexes = [(chunk.has_page_index, "pages"), (chunk.has_bloom_filter, "Bloom filter")];
    let indexes: Vec<_> = indexes.into_iter().filter_map(|(has, name)| has.then_some(name)).collect();
    [
        chunk.nulls.map_or_else(|| absent("not stated"), |nulls| figure(count(nulls))),
        figure(bytes(chunk.compressed_bytes)),
        figure(bytes(chunk.raw_bytes)),
        text(&chunk.codec),
        text(&chunk.encodings.join(", ")),
        if indexes.is_empty() { absent("none") } else { text(&indexes.join(", ")) },
    ]
}

fn cell(class: &'static str, text: String) -> AnyView {
    view! { <td class=class title=text.clone()>{text.clone()}</td> }.into_any()
}

fn text(text: &str) -> AnyView {
    cell("", text.to_owned())
}

fn figure(text: String) -> AnyView {
    cell("numeric", text)
}

fn absent(text: &str) -> AnyView {
    cell("absent", text.to_owned())
}

fn bar(range: Option<[f64; 2]>) -> AnyView {
    let style = |[from, to]: [f64; 2]| format!("--from: {from:.3}; --to: {to:.3}");
    view! { <td>{range.map(|range| view! { <span class="range" style=style(range)></span> })}</td> }
        .into_any()
}
