//! What was run and how it ended, and the text of closed tabs.

use leptos::prelude::*;
use planlab_protocol::{Failure, FailureKind};
use serde::{Deserialize, Serialize};

use super::{App, Output, Tab};
use crate::browser;
use crate::format::{counted, duration};

const MOST_ENTRIES: usize = 200;
const MOST_BYTES: usize = 2 << 20;
const LONGEST_OUTCOME: usize = 200;
/// A slower query is not run unasked when its tab comes back.
const REPLAY_WITHIN_MS: f64 = 3000.0;
/// What an entry says until its run ends, and so for good if the page ends first.
const UNFINISHED: &str = "Not finished";

/// Stored as it is: see `docs/workspace.md` before changing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub sql: String,
    /// Milliseconds since 1970.
    pub at: u64,
    pub outcome: String,
    pub failed: bool,
    /// The name of the tab, if that was closed.
    pub closed_tab: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub struct History {
    /// The latest first.
    pub entries: RwSignal<Vec<Entry>>,
    /// The tab of each script that is running.
    running: StoredValue<Vec<u32>>,
}

impl History {
    pub fn is_running(self) -> bool {
        !self.running.read_value().is_empty()
    }

    pub(super) fn is_running_in(self, tab: u32) -> bool {
        self.running.read_value().contains(&tab)
    }

    pub(super) fn keep_closed(self, tab: &Tab) {
        if !tab.borrowed && !tab.sql.trim().is_empty() {
            self.add(tab.sql.clone(), format!("Closed tab: {}", tab.name), Some(tab.name.clone()));
        }
    }

    fn add(self, sql: String, outcome: String, closed_tab: Option<String>) -> Entry {
        let entry = Entry { sql, at: js_sys::Date::now() as u64, outcome, failed: false, closed_tab };
        push(&mut self.entries.write(), entry.clone());
        entry
    }
}

/// Running the same text again renews its entry. The latest entry stays, whatever its size.
fn push(entries: &mut Vec<Entry>, entry: Entry) {
    if entries.first().is_some_and(|last| last.sql == entry.sql && last.closed_tab == entry.closed_tab) {
        entries.remove(0);
    }
    let mut bytes = 0;
    entries.truncate(MOST_ENTRIES - 1);
    entries.retain(|older| {
        bytes += older.sql.len();
        bytes <= MOST_BYTES
    });
    entries.insert(0, entry);
}

impl App {
    /// Runs `work` on the text of the active tab, and notes how that went.
    pub(super) async fn recorded(
        self,
        sql: String,
        work: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        if sql.trim().is_empty() {
            return work.await;
        }
        let (history, tab, start) = (self.history, self.tabs.active.get_untracked(), browser::now());
        let begun = history.add(sql, UNFINISHED.to_owned(), None);
        self.tabs.edit(tab, |tab| tab.replays = false);
        history.running.write_value().push(tab);
        let result = work.await;
        history
            .running
            .update_value(|tabs| _ = tabs.iter().position(|own| *own == tab).map(|at| tabs.remove(at)));

        let elapsed = browser::now() - start;
        let output = self.output.get_untracked();
        if result.is_ok() && matches!(output, Output::Rows { step: Some(_), .. }) {
            self.tabs.edit(tab, |tab| tab.replays = tab.sql == begun.sql && elapsed < REPLAY_WITHIN_MS);
        }
        let (outcome, failed) = match (&result, output) {
            (Err(Failure { kind: FailureKind::Canceled, .. }), _) => ("Canceled".to_owned(), false),
            (Err(failure), _) => (failure.message.chars().take(LONGEST_OUTCOME).collect(), true),
            (Ok(()), Output::Rows { result, .. }) => {
                (format!("{} in {}", counted(result.rows, "row"), duration(elapsed)), false)
            }
            (Ok(()), Output::Note(note)) => (note, false),
            (Ok(()), Output::Empty) => ("Done".to_owned(), false),
        };
        if let Some(entry) = history.entries.write().iter_mut().find(|entry| **entry == begun) {
            (entry.outcome, entry.failed) = (outcome, failed);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history_of(scripts: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut entries = Vec::new();
        for sql in scripts {
            push(&mut entries, Entry { sql, at: 0, outcome: String::new(), failed: false, closed_tab: None });
        }
        entries.into_iter().map(|entry| entry.sql).collect()
    }

    #[test]
    fn a_repeated_run_has_one_entry() {
        assert_eq!(history_of(["a", "b", "b", "a"].map(String::from)), ["a", "b", "a"]);
    }

    #[test]
    fn the_oldest_entries_go_first() {
        let many = history_of((0..500).map(|number| number.to_string()));
        assert_eq!((many.len(), many[0].as_str()), (MOST_ENTRIES, "499"));
        assert_eq!(history_of(["a", "b", "c", "d"].map(|text| text.repeat(MOST_BYTES))).len(), 2);
    }
}
