//! The Export menu of the results.

use leptos::prelude::*;
use planlab_protocol::ExportFormat;

use super::menu::{described_item, menu};
use crate::browser;
use crate::state::{App, Export};

const BUTTON: &str = "export";
const ITEMS: [(&str, &str, Export); 7] = [
    ("CSV", "Exact values", Export::File(ExportFormat::Csv, "result.csv")),
    (
        "CSV for spreadsheets",
        "No text becomes a formula",
        Export::File(ExportFormat::SpreadsheetCsv, "result.csv"),
    ),
    ("JSON", "An object for each row", Export::File(ExportFormat::Json, "result.json")),
    ("Parquet", "With types, compressed", Export::File(ExportFormat::Parquet, "result.parquet")),
    ("Arrow", "With types", Export::File(ExportFormat::Arrow, "result.arrow")),
    ("Markdown", "A table, as a file", Export::File(ExportFormat::Markdown, "result.md")),
    ("Copy as Markdown", "To the clipboard", Export::Clipboard),
];

pub fn export_menu() -> AnyView {
    menu(BUTTON, "menu", "Export", items)
}

fn items(open: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let item = move |(title, note, export): (&'static str, &'static str, Export)| {
        described_item(title, note, move || {
            open.set(false);
            browser::focus(BUTTON);
            app.export(export);
        })
    };
    view! { <div class="menu" role="menu" aria-label="Export">{ITEMS.map(item)}</div> }.into_any()
}
