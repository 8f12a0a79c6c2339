//! Whether the workspace is saved, and what the user does with whole workspaces.

use std::rc::Rc;

use js_sys::JsString;
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FailureKind, Request};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::App;
use super::sections::Contents;
use crate::format::sentence;
use crate::store::{Kept, Shelf, is_true, outcome};

#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Status {
    pub name: String,
    pub state: Saving,
    pub troubles: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Saving {
    /// There is nothing to save yet.
    #[default]
    Untouched,
    #[serde(rename = "saving")]
    AtWork,
    Saved,
    /// But for some files.
    Partly,
    Failed,
}

/// A stored workspace that is not this tab's.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Other {
    pub id: String,
    pub name: String,
    pub saved_at: f64,
    pub gist: String,
    pub is_readable: bool,
}

/// What is asked before work is destroyed.
#[derive(Clone)]
pub struct Question {
    pub text: String,
    pub verb: &'static str,
    pub action: Rc<dyn Fn()>,
}

#[derive(Clone, Copy, Default)]
pub struct Workspaces {
    pub status: RwSignal<Status>,
    pub others: RwSignal<Vec<Other>>,
    pub question: RwSignal<Option<Question>, LocalStorage>,
    /// "Exporting…", while that takes its time.
    pub activity: RwSignal<Option<&'static str>>,
    /// The open one had no stored tables, so it may open on an example.
    pub(super) is_new: StoredValue<bool>,
}

impl App {
    pub(super) fn shelf(self) -> Shelf {
        self.host.read_value().shelf()
    }

    pub(super) fn listen_to_store(self) {
        let on_status = Closure::<dyn Fn(String)>::new(move |json: String| {
            self.workspaces.status.set(serde_json::from_str(&json).unwrap_or_default());
        });
        let on_notice = Closure::<dyn Fn(String)>::new(move |text: String| self.notices.inform(text));
        self.shelf()
            .listen(on_status.into_js_value().unchecked_ref(), on_notice.into_js_value().unchecked_ref());
    }

    pub fn save_again(self) {
        self.notices.clear();
        self.shelf().current().save_all();
    }

    pub fn list_workspaces(self) {
        spawn_local(async move {
            let json = outcome::<JsString>(self.shelf().list()).await.map(String::from).unwrap_or_default();
            self.workspaces.others.set(serde_json::from_str(&json).unwrap_or_default());
        });
    }

    pub fn export_workspace(self) {
        self.attempt("Exporting…", "The workspace could not be exported: ".to_owned(), async move {
            outcome::<JsValue>(self.shelf().export()).await.map(drop)
        });
    }

    /// Imports a dropped file if it is an exported workspace, and tells whether it is.
    pub(super) async fn import_if_workspace(self, file: &File) -> bool {
        let is_workspace = is_true(self.shelf().is_exported(file)).await;
        if is_workspace {
            self.import_workspace(file.clone());
        }
        is_workspace
    }

    pub fn import_workspace(self, file: File) {
        let name = file.name();
        self.attempt("Importing…", format!("{name} could not be imported: "), async move {
            let kept: Kept = outcome(self.shelf().import(&file)).await?;
            if Contents::of(&kept).is_damaged {
                return Err("it is damaged".to_owned());
            }
            self.leave_workspace(move || {
                let before = self.workspaces.status.get_untracked();
                self.switch_to(&kept);
                kept.save_all();
                self.notices.inform(match before.state {
                    Saving::Untouched | Saving::Failed => format!("{name} is imported."),
                    _ => format!(
                        "{name} is imported. Your earlier work is under Workspace, as {}.",
                        before.name
                    ),
                });
            })
            .await;
            Ok(())
        });
    }

    pub fn open_other_workspace(self, id: String) {
        let open = move || {
            let opening = self.shelf().open(&id);
            self.attempt("Opening…", String::new(), async move {
                outcome(opening).await.map(|kept| self.switch_to(&kept))
            });
        };
        spawn_local(self.leave_workspace(open));
    }

    pub fn start_workspace(self) {
        spawn_local(self.leave_workspace(move || self.switch_to_blank()));
    }

    pub fn clear_workspace(self) {
        let text = "Clear this workspace? Its tables, query tabs, history and settings are deleted for good. \
                    Your own files are not touched.";
        self.ask(text.to_owned(), "Clear", move || {
            self.attempt("Clearing…", "The workspace could not be cleared: ".to_owned(), async move {
                outcome::<JsValue>(self.shelf().clear()).await.map(|_| self.switch_to_blank())
            });
        });
    }

    pub fn delete_workspace(self, other: Other) {
        self.ask(format!("Delete {} for good?", other.name), "Delete", move || {
            let removal = self.shelf().remove(&other.id);
            self.attempt("Deleting…", String::new(), async move {
                outcome::<JsValue>(removal).await?;
                if !self.workspaces.status.read_untracked().troubles.is_empty() {
                    self.save_again();
                }
                Ok(())
            });
        });
    }

    pub fn resume_table(self, table: String) {
        spawn_local(async move {
            match self.engine.resume(table).await {
                Err(failure) if failure.kind != FailureKind::Canceled => {
                    self.notices.warn(sentence(&failure.message))
                }
                _ => {}
            }
        });
    }

    pub fn remove_waiting(self, table: String) {
        self.ask(
            format!("Remove {table} for good, with its constraints and changes?"),
            "Remove",
            move || {
                self.change_table(Request::RemoveWaiting { table: table.clone() });
            },
        );
    }

    /// Does `then` once the user's workspace is saved, or they agree to lose what is not. It may lie behind a visit.
    pub(super) async fn leave_workspace(self, then: impl Fn() + 'static) {
        let json = outcome::<JsString>(self.shelf().own_status()).await.map(String::from).unwrap_or_default();
        let loss = match serde_json::from_str::<Status>(&json).unwrap_or_default().state {
            Saving::Failed => Some("Your present work is not saved, and would be lost."),
            Saving::Partly => {
                Some("Some of your present files are not kept, and would have to be dropped again.")
            }
            Saving::Untouched | Saving::AtWork | Saving::Saved => None,
        };
        match loss {
            Some(loss) => self.ask(format!("{loss} Leave this workspace all the same?"), "Leave", then),
            None => then(),
        }
    }

    fn switch_to(self, kept: &Kept) {
        self.notices.clear();
        self.imports.clear_news();
        self.come_home();
        self.open_and_replay(kept);
    }

    /// It is stored at once, so that a reload does not open another in its place.
    fn switch_to_blank(self) {
        let kept = self.shelf().blank();
        self.switch_to(&kept);
        kept.save_all();
    }

    fn ask(self, text: String, verb: &'static str, action: impl Fn() + 'static) {
        self.workspaces.question.set(Some(Question { text, verb, action: Rc::new(action) }));
    }

    /// `lead` comes before the cause of a failure.
    fn attempt(
        self,
        activity: &'static str,
        lead: String,
        work: impl Future<Output = Result<(), String>> + 'static,
    ) {
        self.workspaces.activity.set(Some(activity));
        spawn_local(async move {
            if let Err(cause) = work.await {
                self.notices.warn(sentence(&format!("{lead}{cause}")));
            }
            self.workspaces.activity.set(None);
        });
    }
}
