//! Putting a workspace on the page: at the start, and when another takes its place.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FailureKind, Reply};

use super::sections::{Contents, Section};
use super::{App, Output};
use crate::address::{Address, Place};
use crate::browser;
use crate::engine::{Lane, set_aside};
use crate::store::Kept;
use crate::view::PLAN_PANE;

/// The stages of opening. One that is still noted at the next start has crashed or hung the tab.
const TABLES_STAGE: &str = "tables";
const QUERY_STAGE: &str = "query";

impl App {
    pub fn open(self) {
        self.create_editor();
        self.follow_replaced_tables();
        self.listen_to_store();
        self.recall_notation();
        // The shelf looked at the address earlier. Whatever workspace it opened must be on the page before any saving.
        let (kept, Address { place, is_embedded, .. }) = (self.shelf().current(), self.journey.address());
        if !kept.is_guest() {
            self.journey.place.set(Some(Place::Own));
            self.journey.here.set_value(self.journey.stored_waypoint());
            self.offer_tour();
            self.open_and_replay(&kept);
        }
        if kept.is_guest() || place != Place::Own {
            self.journey.is_embedded.set_value(is_embedded && place != Place::Own);
            self.later(move |later| (later.arrive)(self));
        }
        self.keep_saving();
        self.keep_a_journal();
        self.keep_estimating();
    }

    pub(super) fn open_and_replay(self, kept: &Kept) {
        let (opened, kept) = (self.open_workspace(kept, Contents::of(kept)), kept.clone());
        spawn_local(async move {
            if opened.await {
                self.show_first_query(&kept).await;
            }
            self.stock_up();
        });
    }

    /// Says whether the tables came back undisturbed.
    pub(super) fn open_workspace(
        self,
        kept: &Kept,
        contents: Contents,
    ) -> impl Future<Output = bool> + use<> {
        let Contents { mut tables, mut desk, history, is_damaged } = contents;
        let unfinished = kept.unfinished();
        if is_damaged {
            kept.leave_stored();
            self.notices.inform("A part of the stored workspace is damaged. It is left as it is, and this tab works on a copy of the rest.",
            );
        }
        self.shelf().adopt(kept);
        self.clear_plan();
        self.history.entries.set(history);
        self.arrange_panes(&desk);
        if unfinished.as_deref() == Some(QUERY_STAGE) {
            desk.tabs.iter_mut().for_each(|tab| tab.replays = false);
        }
        self.open_tabs(desk.tabs, desk.active);
        if let Some(tables) = tables.as_mut().filter(|_| unfinished.as_deref() == Some(TABLES_STAGE)) {
            set_aside(tables, "the page crashed while it restored its tables");
        }
        let is_new = tables.is_none();
        kept.set_unfinished(Some(TABLES_STAGE).filter(|_| !is_new));
        let (opened, restored) = self.engine.open(tables);
        Section::ALL.into_iter().for_each(|section| self.note(section));
        if unfinished.is_some() {
            kept.save_all();
        }

        let kept = kept.clone();
        self.workspaces.is_new.set_value(is_new);
        async move {
            match opened.await {
                Ok((rules, examples)) => {
                    self.rules.set(rules.into());
                    self.examples.set(examples);
                }
                Err(failure) if failure.kind == FailureKind::Canceled => {}
                Err(failure) => {
                    self.notices.warn(format!("{} Reload the page to try again.", failure.message))
                }
            }
            let is_restored = restored.await;
            kept.set_unfinished(None);
            is_restored
        }
    }

    /// On a slow line, the user may have begun to type or to run.
    pub(super) async fn show_first_query(self, kept: &Kept) {
        if self.history.is_running() || self.shown.read_untracked().is_some() {
            return;
        }
        let is_blank = self.tabs.find(|tab| !tab.sql.is_empty()).is_none();
        let example = self.examples.read_untracked().first().map(|first| first.sql.clone());
        if let Some(example) = example.filter(|_| self.workspaces.is_new.get_value() && is_blank) {
            self.borrow(&example);
            self.tabs.edit(self.tabs.active.get_untracked(), |tab| tab.replays = true);
            self.note(Section::Desk);
        }
        if self.tabs.current().replays {
            self.focus_plan_if_idle();
        }
        kept.set_unfinished(Some(QUERY_STAGE));
        self.replay().await;
        kept.set_unfinished(None);
    }

    /// An embedded page that took the focus would scroll the page around it.
    pub(super) fn focus_plan_if_idle(self) {
        if document().active_element() == document().body().map(Into::into) && !self.journey.is_embedded() {
            browser::focus_in_place(PLAN_PANE);
        }
    }

    /// Brings back the plan and the rows of the active tab, if that is quick. No statement runs again.
    pub(super) async fn replay(self) {
        let (tab, script) = (self.tabs.current(), self.editor.revision());
        if !tab.replays {
            return;
        }
        // The user did not ask, so a failure is not reported.
        if let Ok(Reply::Traced(trace)) = self.engine.resubmit(script.text()).await {
            self.panes.begin_query();
            self.adopt(trace, script, false);
            // After a reload, the browser's entry knows the step.
            if let Some(here) = self.journey.here.get_value().filter(|here| here.query.sql == tab.sql) {
                self.want(here.step);
                self.panes.tab.set(here.tab);
            }
            _ = self.show_and_run().await;
        }
    }

    pub(super) fn clear_plan(self) {
        self.engine.abandon(&[Lane::Query, Lane::Check]);
        self.drop_trace();
        self.selection.clear();
        self.runs.write().clear();
        self.output.set(Output::Empty);
    }
}
