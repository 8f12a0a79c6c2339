//! The three parts in which a workspace is stored, each as JSON. `docs/workspace.md` describes them.

use leptos::prelude::*;
use planlab_protocol::{StoredWorkspace, TableInfo, TableSource, Workspace};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::history::Entry;
use super::{App, Pane, Tab};
use crate::format::gist;
use crate::store::Kept;

const GIST_CHARACTERS: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Tables,
    Desk,
    History,
}

impl Section {
    pub const ALL: [Section; 3] = [Section::Tables, Section::Desk, Section::History];

    fn name(self) -> &'static str {
        match self {
            Section::Tables => "tables",
            Section::Desk => "desk",
            Section::History => "history",
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Desk {
    pub tabs: Vec<Tab>,
    /// A position in `tabs`.
    pub active: usize,
    panes: Vec<StoredPane>,
}

impl Desk {
    pub fn of_one(tab: Tab) -> Desk {
        Desk { tabs: vec![tab], ..Desk::default() }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredPane {
    name: String,
    open: bool,
    size: Option<u32>,
}

/// What the store needs to know of a section, whose text it does not read.
#[derive(Default, Serialize)]
struct Outline {
    gist: String,
    sources: Vec<Source>,
    pieces: Vec<u32>,
}

#[derive(Serialize)]
struct Source {
    name: String,
    ids: Vec<u32>,
}

/// All that can be read of a stored workspace.
#[derive(Default)]
pub(super) struct Contents {
    /// None stands for the samples.
    pub tables: Option<Workspace>,
    pub desk: Desk,
    pub history: Vec<Entry>,
    pub is_damaged: bool,
}

impl Contents {
    pub fn of(kept: &Kept) -> Contents {
        let mut contents = Contents::default();
        contents.tables = contents.read::<StoredWorkspace>(kept, Section::Tables).map(Into::into);
        contents.desk = contents.read(kept, Section::Desk).unwrap_or_default();
        contents.history = contents.read(kept, Section::History).unwrap_or_default();
        contents
    }

    fn read<T: DeserializeOwned>(&mut self, kept: &Kept, section: Section) -> Option<T> {
        let value = serde_json::from_str(&kept.section(section.name())?).ok();
        self.is_damaged |= value.is_none();
        value
    }
}

impl App {
    /// Saves each section whenever it changes.
    pub(super) fn keep_saving(self) {
        for section in Section::ALL {
            Effect::new(move || self.hand_over(section, Kept::save));
        }
    }

    /// Tells the store of a section as it is now, which is not worth a write.
    pub(super) fn note(self, section: Section) {
        untrack(|| self.hand_over(section, Kept::note));
    }

    pub(super) fn arrange_panes(self, desk: &Desk) {
        for (name, pane, _) in self.named_panes() {
            let stored = desk.panes.iter().find(|stored| stored.name == name);
            pane.open.set(stored.is_none_or(|stored| stored.open));
            pane.size.set(stored.and_then(|stored| stored.size).map(f64::from));
        }
    }

    fn hand_over(self, section: Section, take: fn(&Kept, &str, &str, &str)) {
        let (text, outline) = match section {
            Section::Tables => {
                let workspace = self.engine.workspace.get();
                if !self.engine.has_workspace() {
                    return;
                }
                let outline = outline_of(&workspace);
                (serde_json::to_string(&StoredWorkspace::from(workspace)), outline)
            }
            Section::Desk => {
                let desk = self.desk();
                let gist = desk.tabs.get(desk.active).map(|tab| gist(&tab.sql, GIST_CHARACTERS));
                (
                    serde_json::to_string(&desk),
                    Outline { gist: gist.unwrap_or_default(), ..Outline::default() },
                )
            }
            Section::History => (serde_json::to_string(&*self.history.entries.read()), Outline::default()),
        };
        if let (Ok(text), Ok(outline)) = (text, serde_json::to_string(&outline)) {
            take(&self.shelf().current(), section.name(), &text, &outline);
        }
    }

    fn desk(self) -> Desk {
        let (tabs, active) = (self.tabs.all.get(), self.tabs.active.get());
        let stored = |(name, pane, folds_itself): (&str, Pane, bool)| StoredPane {
            name: name.to_owned(),
            open: folds_itself || pane.open.get(),
            size: pane.size.get().map(|size| size as u32),
        };
        let active = tabs.iter().position(|tab| tab.id == active).unwrap_or_default();
        Desk { tabs, active, panes: self.named_panes().map(stored).into() }
    }

    /// Each with whether the page folds and unfolds it, which is then no setting.
    fn named_panes(self) -> [(&'static str, Pane, bool); 5] {
        let panes = self.panes;
        [
            ("left", panes.left, false),
            ("right", panes.right, false),
            ("tables", panes.tables, false),
            ("editor", panes.editor, true),
            ("results", panes.results, true),
        ]
    }
}

fn outline_of(workspace: &Workspace) -> Outline {
    let own = workspace.all_tables().filter(|table| !matches!(table.source, TableSource::Sample { .. }));
    let names: Vec<&str> = own.map(|table| table.name.as_str()).collect();
    let sources = workspace.all_tables().filter_map(TableInfo::file_source).map(|source| Source {
        name: source.name.clone(),
        ids: source.files.iter().map(|file| file.id).collect(),
    });
    Outline {
        gist: gist(&names.join(", "), GIST_CHARACTERS),
        sources: sources.collect(),
        pieces: workspace.saved_parts().collect(),
    }
}
