//! Saving the whole result as a file, or copying it.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{ExportFormat, FailureKind, ResultInfo};
use wasm_bindgen_futures::JsFuture;

use super::{App, Output};
use crate::browser;
use crate::format::{bytes, counted, sentence};

/// More would stall the tab, and the program that it is pasted into.
const CLIPBOARD_BYTES: u64 = 10_000_000;
/// The least that a cell takes in Markdown.
const CELL_BYTES: u64 = 3;
const CONFIRMED_FOR: Duration = Duration::from_secs(6);
const WAY_OUT: &str = "Export it as a Markdown file instead.";

#[derive(Clone, Copy)]
pub enum Export {
    /// With the file's name.
    File(ExportFormat, &'static str),
    Clipboard,
}

impl App {
    pub fn export(self, export: Export) {
        let Output::Rows { result, generation, .. } = self.output.get_untracked() else { return };
        self.confirmation.set(None);
        spawn_local(async move {
            let outcome = match export {
                Export::File(format, name) => self.save_result(&result, generation, format, name).await,
                Export::Clipboard => self.copy_result(&result, generation).await,
            };
            match outcome {
                Ok(text) => self.confirm(text),
                Err(Some(problem)) => self.notices.warn(problem),
                Err(None) => self.confirm("The export was canceled.".to_owned()),
            }
        });
    }

    async fn save_result(
        self,
        result: &ResultInfo,
        generation: u32,
        format: ExportFormat,
        name: &str,
    ) -> Told {
        let size = self.write_result(result, generation, format).await?;
        self.host.read_value().save_export(name);
        Ok(format!("Exported {} to {name} ({}).", counted(result.rows, "row"), bytes(size)))
    }

    async fn copy_result(self, result: &ResultInfo, generation: u32) -> Told {
        let too_large =
            format!("The result is too large for the clipboard (over {}). {WAY_OUT}", bytes(CLIPBOARD_BYTES));
        if result.rows * result.columns.len() as u64 * CELL_BYTES > CLIPBOARD_BYTES {
            return Err(Some(too_large));
        }
        let size = self.write_result(result, generation, ExportFormat::Markdown).await?;
        let file = self.host.read_value().take_export();
        let file = file.filter(|_| size <= CLIPBOARD_BYTES).ok_or(too_large)?;
        match JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string()) {
            Some(text) if browser::copy(&text).await => {
                Ok(format!("Copied {} as Markdown.", counted(result.rows, "row")))
            }
            _ => Err(Some(format!("The browser did not let the result onto the clipboard. {WAY_OUT}"))),
        }
    }

    async fn write_result(self, result: &ResultInfo, generation: u32, format: ExportFormat) -> Told<u64> {
        self.engine.export(result.id, generation, format).await.map_err(|failure| {
            (failure.kind != FailureKind::Canceled)
                .then(|| sentence(&format!("Nothing was exported: {}", failure.message)))
        })
    }

    fn confirm(self, text: String) {
        let own = Some(text);
        self.confirmation.set(own.clone());
        let expire = move || {
            if self.confirmation.get_untracked() == own {
                self.confirmation.set(None);
            }
        };
        set_timeout(expire, CONFIRMED_FOR);
    }
}

/// The error is a sentence for the user, or none if they canceled.
type Told<T = String> = Result<T, Option<String>>;
