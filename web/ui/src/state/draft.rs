//! The choices in the import panel, which change no table until they are applied.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    Failure, FailureKind, FileSource, ImportOptions, ImportPreview, SHEET_OPTION, TableInfo,
};

use super::{App, Destination, Import};
use crate::engine::Lane;
use crate::format::refusal;
use crate::reading::{file_of, has_sql_changes, is_type, only_listed, pinned, with_choice};

const PREVIEW_ROWS: u32 = 50;

/// The start of the table that the choices would make.
#[derive(Clone)]
pub struct Trial {
    pub preview: ImportPreview,
    /// The options for the types that go by these rows alone, and that later rows may change.
    pub guessed: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Draft {
    app: App,
    import: StoredValue<Import>,
    /// The table that Apply replaces.
    loaded: StoredValue<Option<TableInfo>>,
    pub options: RwSignal<ImportOptions>,
    pub trial: RwSignal<Option<Arc<Trial>>>,
    /// The trial is not yet that of the options.
    pub trying: RwSignal<bool>,
    pub applying: RwSignal<bool>,
    /// Why the first rows, or the whole file, could not be read.
    pub fault: RwSignal<Option<String>>,
    /// Counts the trials, so that only the latest is shown.
    round: StoredValue<u32>,
}

impl Draft {
    /// It lives as long as the calling view, and its work is canceled with it.
    pub fn open(app: App, import: Import) -> Draft {
        let loaded = match &import.destination {
            Destination::Table(table) => app.table(table),
            Destination::OfFile | Destination::New(_) => None,
        };
        let draft = Draft {
            app,
            options: RwSignal::new(import.source.options.clone()),
            import: StoredValue::new(import),
            loaded: StoredValue::new(loaded),
            trial: RwSignal::default(),
            trying: RwSignal::default(),
            applying: RwSignal::default(),
            fault: RwSignal::default(),
            round: StoredValue::default(),
        };
        draft.try_out(String::new());
        on_cleanup(move || {
            app.engine.abandon(&[Lane::Preview]);
            if draft.applying.try_get_untracked() == Some(true) {
                app.engine.stop();
            }
        });
        draft
    }

    pub fn choose(self, option: &str, value: Option<String>) {
        self.options.set(with_choice(self.options.get_untracked(), option, value));
        self.try_out(option.to_owned());
    }

    /// Leaves all but the sheet to the reader.
    pub fn detect_again(self) {
        self.options.write().retain(|option, _| option == SHEET_OPTION);
        self.try_out(String::new());
    }

    /// The table that would lose what SQL did to it.
    pub fn changed_table(self) -> Option<String> {
        let (import, workspace) = (self.import.read_value(), self.app.engine.workspace.read());
        let is_replaced = |table: &&TableInfo| match &import.destination {
            Destination::OfFile => {
                file_of(table).is_some_and(|(source, _)| source.name == import.source.name)
            }
            Destination::New(_) => false,
            Destination::Table(name) => table.name == *name,
        };
        let mut replaced = workspace.tables.iter().filter(is_replaced);
        replaced.find(|table| has_sql_changes(table)).map(|table| table.name.clone())
    }

    pub fn apply(self) {
        let mut import = self.import.get_value();
        import.source.options = self.options.get_untracked();
        self.applying.set(true);
        self.fault.set(None);
        spawn_local(async move {
            let outcome = self.app.import(import).await;
            if self.applying.try_set(false).is_some() {
                return;
            }
            match outcome {
                Ok(()) => self.app.dialog.set(None),
                Err(failure) => self.show_failure(&failure),
            }
        });
    }

    /// What went wrong when the whole file was read this way, which the first rows may not show.
    fn earlier_refusal(self, options: &ImportOptions) -> Option<String> {
        let import = self.import.get_value();
        let mut refusals = self.app.imports.refusals.get_untracked().into_iter();
        let refusal = refusals.find(|refusal| refusal.retry.as_ref() == Some(&import))?;
        (import.source.options == *options).then_some(refusal.text)
    }

    fn show_failure(self, failure: &Failure) {
        if failure.kind != FailureKind::Canceled {
            self.fault.set(Some(refusal(&self.import.read_value().source.name, &failure.message)));
        }
    }

    fn try_out(self, changed: String) {
        *self.round.write_value() += 1;
        let round = self.round.get_value();
        self.trying.set(true);
        self.app.engine.abandon(&[Lane::Preview]);
        let is_latest = move || self.round.try_get_value() == Some(round);
        spawn_local(async move {
            let Some(mut options) = self.options.try_get_untracked().filter(|_| is_latest()) else { return };
            let mut outcome = self.read(&options).await;
            if let Ok(Trial { preview, .. }) = &outcome
                && preview.failure.is_some()
                && is_latest()
            {
                // The fault may be an option that the change has made pointless.
                let fewer = only_listed(&options, &preview.report, &changed);
                if fewer != options
                    && let Ok(trial) = self.read(&fewer).await
                    && trial.preview.failure.is_none()
                {
                    (options, outcome) = (fewer, Ok(trial));
                }
            }
            if is_latest() {
                self.trying.set(false);
                match outcome {
                    Ok(trial) => self.show(trial, options, &changed),
                    Err(failure) => self.show_failure(&failure),
                }
            }
        });
    }

    async fn read(self, options: &ImportOptions) -> Result<Trial, Failure> {
        let known = self.loaded.read_value().as_ref().and_then(file_of).and_then(|(source, report)| {
            Some((pinned(&source.options, report, options)?, report.remarks.clone()))
        });
        let (options, remarks) =
            known.map_or_else(|| (options.clone(), None), |known| (known.0, Some(known.1)));
        let source = FileSource { options: options.clone(), ..self.import.get_value().source };
        let mut preview = self.app.engine.preview_file(source, PREVIEW_ROWS).await?;
        if let Some(remarks) = remarks {
            preview.report.remarks = remarks;
        }
        let is_cut = preview.rows.len() >= PREVIEW_ROWS as usize;
        let is_guessed = |option: &String| is_cut && is_type(option) && !options.contains_key(option);
        let guessed =
            preview.report.choices.iter().map(|choice| choice.option.clone()).filter(is_guessed).collect();
        Ok(Trial { preview, guessed })
    }

    fn show(self, mut trial: Trial, options: ImportOptions, changed: &str) {
        self.fault.set(self.earlier_refusal(&options));
        if let Some(failure) = trial.preview.failure.clone() {
            self.show_failure(&failure);
            match self.trial.get_untracked() {
                // The rows that do not fit the type stay in sight.
                Some(last) if is_type(changed) => trial = Trial::clone(&last),
                Some(last) => trial.keep_given_choices(&last, &options),
                None => {}
            }
            trial.preview.failure = Some(failure);
        }
        self.options.set(options);
        self.trial.set(Some(Arc::new(trial)));
    }
}

impl Trial {
    /// A reader that gives up early lists few choices, but one that was made must stay, to be taken back.
    fn keep_given_choices(&mut self, last: &Trial, options: &ImportOptions) {
        let choices = &mut self.preview.report.choices;
        for old in last.preview.report.choices.iter().filter(|old| options.contains_key(&old.option)) {
            if choices.iter().all(|new| new.option != old.option) {
                choices.push(old.clone());
            }
        }
    }
}
