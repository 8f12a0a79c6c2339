//! Bringing in files, folders and pasted text, one table after another.

use std::collections::VecDeque;

use js_sys::{Array, Promise};
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Failure, FailureKind, FileSource, SourceFile};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

use super::{App, Dialog, MainTab};
use crate::format::{refusal, sentence};
use crate::host::PickedFile;
use crate::reading::{file_of, free_name, has_sql_changes, looks_like_rows, with_choice};
use crate::store::outcome;

/// How an executable plan begins, without its spaces.
const PLAN_START: &str = r#"{"format":"planlabplan""#;
const PASTED_SOURCE: &str = "Pasted text";
const PASTED_TABLE: &str = "pasted";

/// Files to read, and where their rows go.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub source: FileSource,
    pub destination: Destination,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// Named after the file, in place of what a file of that name made before.
    OfFile,
    /// A table of this name, or of one like it if that is taken.
    New(String),
    /// The table that these files made.
    Table(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arrival {
    pub table: String,
    /// "added", "replaced" or "read again".
    pub verb: &'static str,
    /// The table that it replaced had been changed by SQL.
    pub lost_changes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub text: String,
    /// Present if other options might help.
    pub retry: Option<Import>,
}

#[derive(Clone, Copy, Default)]
pub struct Imports {
    /// The first is being read.
    pub queue: RwSignal<VecDeque<Import>>,
    /// The drops whose files are still being listed.
    pub listing: RwSignal<u32>,
    cancels: StoredValue<u32>,
    pub arrivals: RwSignal<Vec<Arrival>>,
    pub refusals: RwSignal<Vec<Refusal>>,
    /// The tables whose doubts are put to the user.
    pub asking: RwSignal<Vec<String>>,
}

impl Imports {
    pub fn is_busy(self) -> bool {
        self.listing.get() > 0 || !self.queue.read().is_empty()
    }

    /// Doubts stay, since a query on a misread column would go unnoticed.
    pub fn clear_news(self) {
        self.arrivals.write().clear();
        self.refusals.write().clear();
    }

    pub fn ask_about(self, table: String) {
        self.stop_asking_about(&table);
        self.asking.write().push(table);
    }

    pub fn stop_asking_about(self, table: &str) {
        self.asking.write().retain(|other| other != table);
    }

    fn refuse(self, text: String, retry: Option<Import>) {
        self.refusals.write().push(Refusal { text, retry });
    }
}

async fn saved_plan(file: &File) -> Option<String> {
    let text = async |part: &Blob| JsFuture::from(part.text()).await.ok()?.as_string();
    let start = text(&file.slice_with_i32_and_i32(0, 100).ok()?).await?;
    let start: String = start.split_whitespace().collect();
    if start.starts_with(PLAN_START) { text(file).await } else { None }
}

impl App {
    /// Takes a promise of [`PickedFile`]s.
    pub fn add_files(self, listing: Promise) {
        let imports = self.imports;
        self.make_way_for_import();
        let cancels = imports.cancels.get_value();
        *imports.listing.write() += 1;
        spawn_local(async move {
            let sources = self.sources_of(listing).await;
            match sources {
                _ if imports.cancels.get_value() != cancels => {}
                Ok(sources) => {
                    for source in sources {
                        self.enqueue(Import { source, destination: Destination::OfFile });
                    }
                }
                Err(text) => imports.refuse(text, None),
            }
            *imports.listing.write() -= 1;
        });
    }

    async fn sources_of(self, listing: Promise) -> Result<Vec<FileSource>, String> {
        let picked = JsFuture::from(listing).await.map_err(|error| {
            let cause = String::from(error.unchecked_into::<js_sys::Error>().message());
            format!("The folder could not be read: {}", sentence(&cause))
        })?;
        let picked = Array::from(&picked);
        if picked.length() == 1
            && self.open_if_no_data(&picked.get(0).unchecked_into::<PickedFile>().file()).await
        {
            return Ok(Vec::new());
        }
        let lessons = outcome::<Array>(self.host.read_value().lessons().among(&picked));
        if let Some(lessons) = lessons.await.ok().filter(|lessons| lessons.length() > 0) {
            self.later(move |later| (later.take_lessons)(self, lessons, picked));
            return Ok(Vec::new());
        }
        let hold = |picked: PickedFile| self.engine.hold_file(picked.file(), picked.path());
        let files: Vec<SourceFile> = picked.iter().map(JsCast::unchecked_into).map(hold).collect();
        let sources = self.engine.group_files(files).await.map_err(|failure| sentence(&failure.message))?;
        if sources.is_empty() {
            return Err("The folder holds no Parquet, CSV, JSON, Arrow or Excel file.".to_owned());
        }
        Ok(sources)
    }

    /// Says whether it was a workspace or a saved plan.
    async fn open_if_no_data(self, file: &File) -> bool {
        let Some(plan) = saved_plan(file).await else { return self.import_if_workspace(file).await };
        self.run_script(MainTab::Rewrite, &plan, 0);
        true
    }

    /// Text that is plainly rows becomes a table at once, and other text is shown first.
    pub fn paste(self, text: String) {
        if looks_like_rows(&text) {
            self.add_text(&text, PASTED_TABLE.to_owned());
        } else {
            self.dialog.set(Some(Dialog::Paste(text)));
        }
    }

    pub fn name_for_paste(self) -> String {
        free_name(PASTED_TABLE, &self.taken_names())
    }

    pub fn add_text(self, text: &str, table: String) {
        self.make_way_for_import();
        let Ok(file) = File::new_with_str_sequence(&Array::of1(&text.into()), PASTED_SOURCE) else {
            return self.imports.refuse("The browser has no room for the pasted text.".to_owned(), None);
        };
        let files = vec![self.engine.hold_file(file, PASTED_SOURCE.to_owned())];
        let source = FileSource { name: PASTED_SOURCE.to_owned(), files, ..FileSource::default() };
        self.enqueue(Import { source, destination: Destination::New(table) });
    }

    /// Reads a table's file again under one more option. If that would lose something, the panel says so first.
    pub fn settle_doubt(self, table: &str, option: &str, value: String) {
        let Some(mut import) = self.import_of(table) else { return };
        import.source.options = with_choice(import.source.options, option, Some(value));
        if self.table(table).is_some_and(|table| has_sql_changes(&table)) {
            self.dialog.set(Some(Dialog::Import(import)));
        } else {
            self.enqueue(import);
        }
    }

    pub fn open_import_panel(self, table: &str) {
        self.dialog.set(self.import_of(table).map(Dialog::Import));
    }

    pub fn cancel_imports(self) {
        *self.imports.cancels.write_value() += 1;
        self.imports.queue.write().truncate(1);
        self.cancel();
    }

    fn import_of(self, table: &str) -> Option<Import> {
        let table = self.table(table)?;
        Some(Import { source: file_of(&table)?.0.clone(), destination: Destination::Table(table.name) })
    }

    fn make_way_for_import(self) {
        self.dialog.set(None);
        self.panes.show_rules(false);
        if !untrack(|| self.imports.is_busy()) {
            self.notices.clear();
            self.imports.clear_news();
        }
    }

    fn enqueue(self, import: Import) {
        let queue = self.imports.queue;
        queue.write().push_back(import);
        if queue.read_untracked().len() > 1 {
            return;
        }
        spawn_local(async move {
            while let Some(import) = queue.with_untracked(|queue| queue.front().cloned()) {
                if let Err(failure) = self.import(import.clone()).await {
                    self.report_refusal(import, &failure);
                }
                queue.write().pop_front();
            }
        });
    }

    fn report_refusal(self, import: Import, failure: &Failure) {
        let name = &import.source.name;
        if failure.kind == FailureKind::Canceled {
            self.imports.queue.write().truncate(1);
            return self.notices.inform(format!("The import of {name} was canceled."));
        }
        let mut text = refusal(name, &failure.message);
        let workspace = self.engine.workspace.read_untracked();
        let older =
            workspace.tables.iter().find(|table| file_of(table).is_some_and(|old| old.0.name == *name));
        if let Some(older) = older.filter(|_| !matches!(import.destination, Destination::New(_))) {
            text = format!("{text} The table {} is as it was.", older.name);
        }
        let has_bytes = import.source.files.iter().any(|file| file.bytes > 0);
        self.imports.refuse(text, (failure.kind == FailureKind::Data && has_bytes).then_some(import));
    }

    /// Makes the tables, and announces them.
    pub(super) async fn import(self, Import { source, destination }: Import) -> Result<(), Failure> {
        let (table, verb) = match destination {
            Destination::OfFile => (None, "replaced"),
            Destination::New(wanted) => (Some(free_name(&wanted, &self.taken_names())), "added"),
            Destination::Table(table) => (Some(table), "read again"),
        };
        let file = source.name.clone();
        let before = self.engine.workspace.get_untracked().tables;
        let tables = self.engine.add_file(source, table).await?;
        let imports = self.imports;
        imports.refusals.write().retain(|old| old.retry.as_ref().is_none_or(|old| old.source.name != file));
        self.panes.left.open.set(true);
        self.panes.tables.open.set(true);
        self.newest_table.set(tables.first().cloned());
        for table in tables {
            let old = before.iter().find(|old| old.name == table && file_of(old).is_some());
            imports.ask_about(table.clone());
            imports.arrivals.update(|arrivals| {
                arrivals.retain(|other| other.table != table);
                let lost_changes = old.is_some_and(has_sql_changes);
                arrivals.push(Arrival { table, verb: old.map_or("added", |_| verb), lost_changes });
            });
        }
        Ok(())
    }
}
