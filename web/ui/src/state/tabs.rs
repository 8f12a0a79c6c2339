//! Query tabs. The editor shows one, and each holds its text as it is typed.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::App;
use crate::engine::Lane;

/// Stored as it is: see `docs/workspace.md` before changing it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    /// Never given twice on one page.
    #[serde(skip)]
    pub id: u32,
    pub name: String,
    pub sql: String,
    /// The text is an example's, so another may take its place.
    pub borrowed: bool,
    /// The text ends in a query that has run quickly, so its plan and rows come back with the tab.
    pub replays: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tabs {
    pub all: RwSignal<Vec<Tab>>,
    pub active: RwSignal<u32>,
    last_id: StoredValue<u32>,
}

impl Tabs {
    pub fn find(self, is_it: impl Fn(&Tab) -> bool) -> Option<Tab> {
        self.all.read_untracked().iter().find(|tab| is_it(tab)).cloned()
    }

    pub fn current(self) -> Tab {
        self.find(|tab| tab.id == self.active.get_untracked()).unwrap_or_default()
    }

    pub fn edit(self, id: u32, change: impl FnOnce(&mut Tab)) {
        self.all.write().iter_mut().find(|tab| tab.id == id).map(change);
    }

    pub fn rename(self, id: u32, name: String) {
        if self.find(|tab| tab.id == id && tab.name != name).is_some() && !name.is_empty() {
            self.edit(id, |tab| (tab.name, tab.borrowed) = (name, false));
        }
    }

    pub(super) fn text_changed(self, sql: String) {
        self.edit(self.active.get_untracked(), |tab| {
            (tab.sql, tab.borrowed, tab.replays) = (sql, false, false)
        });
    }

    /// Gives its id.
    fn push(self, mut tab: Tab) -> u32 {
        *self.last_id.write_value() += 1;
        tab.id = self.last_id.get_value();
        if tab.name.is_empty() {
            let mut names = (1..).map(|number: u32| format!("Query {number}"));
            tab.name =
                names.find(|name| self.find(|other| other.name == *name).is_none()).unwrap_or_default();
        }
        self.all.write().push(tab);
        self.last_id.get_value()
    }
}

impl App {
    pub fn add_tab(self) {
        self.switch_tab(self.tabs.push(Tab::default()));
        self.focus_editor();
    }

    pub fn switch_tab(self, id: u32) {
        self.panes.show_rules(false);
        if id == self.tabs.active.get_untracked() {
            return;
        }
        self.warn_of_settings_left();
        self.show_tab(id);
        // A run that the user started goes on, and keeps the panes.
        if !self.history.is_running() {
            self.clear_plan();
            spawn_local(self.replay());
        }
    }

    /// Options belong to the session, so those of an example would quietly change the plans of the user's own queries.
    fn warn_of_settings_left(self) {
        let Some(example) = self.traced_example().filter(|_| self.tabs.current().borrowed) else { return };
        let settings: Vec<&str> =
            example.sql.lines().filter_map(|line| line.strip_prefix("SET ")?.strip_suffix(';')).collect();
        if !settings.is_empty() {
            self.notices.inform(format!(
                "The example has set {}, which holds in all tabs. RESET ALL undoes that.",
                settings.join(" and ")
            ));
        }
    }

    /// Its text goes to the history, from where it can be opened again. Its query is canceled.
    pub fn close_tab(self, id: u32) {
        let all = self.tabs.all.get_untracked();
        let Some(index) = all.iter().position(|tab| tab.id == id) else { return };
        self.history.keep_closed(&all[index]);
        let has_the_plan = id == self.tabs.active.get_untracked() && !self.history.is_running();
        if has_the_plan || self.history.is_running_in(id) {
            self.engine.abandon(&[Lane::Query, Lane::Check]);
        }
        if self.history.is_running_in(id) {
            // The run hears first that it is over, and then leaves the panes to the tab that stays.
            spawn_local(async move {
                self.clear_plan();
                self.replay().await;
            });
        }
        self.tabs.all.write().remove(index);
        if id == self.tabs.active.get_untracked() {
            let neighbour = all.get(index + 1).or_else(|| all.get(index.checked_sub(1)?));
            self.switch_tab(neighbour.map_or_else(|| self.tabs.push(Tab::default()), |tab| tab.id));
        }
        self.editor.widget().forget_tab(id);
    }

    /// Shows text from the history, and does not run it.
    pub fn reopen(self, sql: String, name: Option<String>) {
        let open = self.tabs.find(|tab| tab.sql == sql).map(|tab| tab.id);
        let tab = Tab { sql, name: name.unwrap_or_default(), ..Tab::default() };
        self.switch_tab(open.unwrap_or_else(|| self.tabs.push(tab)));
        self.focus_editor();
    }

    /// Puts text that is not the user's in the editor, in a tab where it replaces none of theirs.
    pub(super) fn borrow(self, sql: &str) {
        let is_free = |tab: &Tab| tab.borrowed || tab.sql.trim().is_empty();
        let free = Some(self.tabs.current()).filter(is_free).or_else(|| self.tabs.find(|tab| tab.borrowed));
        let id = free.map_or_else(|| self.tabs.push(Tab::default()), |tab| tab.id);
        self.show_tab(id);
        self.editor.widget().set_text(sql);
        self.tabs.edit(id, |tab| tab.borrowed = true);
    }

    /// In place of all that there are.
    pub(super) fn open_tabs(self, mut tabs: Vec<Tab>, active: usize) {
        let old = std::mem::take(&mut *self.tabs.all.write());
        old.iter().for_each(|tab| self.editor.widget().forget_tab(tab.id));
        if tabs.is_empty() {
            tabs.push(Tab::default());
        }
        let ids: Vec<u32> = tabs.into_iter().map(|tab| self.tabs.push(tab)).collect();
        self.show_tab(ids.get(active).copied().unwrap_or(ids[0]));
    }

    pub(super) fn show_tab(self, id: u32) {
        self.editor.clear_problem();
        self.point_in_plan(None);
        self.tabs.active.set(id);
        self.editor.widget().show_tab(id, &self.tabs.current().sql);
    }
}
