//! Version 1 of the form in which a browser keeps a [`Workspace`]. `docs/workspace.md` describes it.
//!
//! Users hold data in this form, so it has types of its own, which share nothing with the messages. A change to
//! them needs a new version, unless it adds a field that has a default and that an older page may lose.

mod constraint;
mod table;

use constraint::StoredConstraint;
use serde::{Deserialize, Serialize};
use table::StoredTable;

use crate::{LooseKey, SavedReflection, Setting, Waiting, Workspace};

#[derive(Serialize, Deserialize)]
pub struct StoredWorkspace {
    tables: Vec<StoredTable>,
    waiting: Vec<StoredWaiting>,
    loose_keys: Vec<(String, StoredConstraint)>,
    settings: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reflections: Vec<StoredReflection>,
}

/// Its name, its anchor, its sources, its descriptor and the numbers of its files.
type StoredReflection = (String, String, Vec<String>, String, Vec<u32>);

#[derive(Serialize, Deserialize)]
struct StoredWaiting {
    table: StoredTable,
    reason: String,
    set_aside: bool,
}

fn each<A, B>(items: Vec<A>, convert: fn(A) -> B) -> Vec<B> {
    items.into_iter().map(convert).collect()
}

impl From<Workspace> for StoredWorkspace {
    fn from(
        Workspace { tables, waiting, loose_keys, reflections, settings, flipped_rules: _ }: Workspace,
    ) -> Self {
        StoredWorkspace {
            tables: each(tables, Into::into),
            waiting: each(waiting, |Waiting { table, reason, is_set_aside }| StoredWaiting {
                table: table.into(),
                reason,
                set_aside: is_set_aside,
            }),
            loose_keys: each(loose_keys, |LooseKey { table, constraint }| (table, constraint.into())),
            settings: each(settings, |Setting { name, value }| (name, value)),
            reflections: each(reflections, |own| {
                (own.name, own.anchor, own.sources, own.descriptor, own.parts)
            }),
        }
    }
}

/// What follows from the rest is left blank, until the engine has restored the workspace.
impl From<StoredWorkspace> for Workspace {
    fn from(StoredWorkspace { tables, waiting, loose_keys, settings, reflections }: StoredWorkspace) -> Self {
        Workspace {
            tables: each(tables, Into::into),
            waiting: each(waiting, |StoredWaiting { table, reason, set_aside }| Waiting {
                table: table.into(),
                reason,
                is_set_aside: set_aside,
            }),
            loose_keys: each(loose_keys, |(table, key)| LooseKey { table, constraint: key.into() }),
            settings: each(settings, |(name, value)| Setting { name, value }),
            reflections: each(reflections, |(name, anchor, sources, descriptor, parts)| SavedReflection {
                name,
                anchor,
                sources,
                descriptor,
                parts,
            }),
            flipped_rules: Vec::new(),
        }
    }
}
