//! Making a link: a small exported workspace, of one query and the tables that it needs.

use js_sys::JsString;
use leptos::prelude::*;
use planlab_protocol::{StoredWorkspace, TableInfo, TableSource, Waiting, Workspace};

use super::journey::url_of;
use super::sections::Desk;
use super::{App, Tab};
use crate::address::{Address, Place};
use crate::format::count;
use crate::store::outcome;

/// Every browser opens an address of this many characters.
const LONGEST: usize = 60_000;
/// No table of more bytes packs into a link, so it is not tried.
const LARGEST_TABLE: u64 = 1 << 20;

#[derive(Clone)]
pub struct Link {
    pub address: Address,
    /// The tables whose rows it holds.
    pub included: Vec<String>,
    /// With the bytes of each.
    pub too_large: Vec<(TableInfo, u64)>,
    /// The reflections that the query uses and that were too large.
    pub lost_reflections: Vec<String>,
    /// The editor's text is not the one whose plan is on the page.
    pub is_of_earlier_text: bool,
}

impl Link {
    pub fn url(&self, is_embedded: bool) -> String {
        url_of(&Address { is_embedded, ..self.address.clone() })
    }
}

impl App {
    pub async fn make_link(self) -> Result<Link, String> {
        let written = self.editor.revision().text();
        let traced = self
            .traced_script()
            .map(|script| script.text())
            .filter(|_| !self.has_earlier_plan.get_untracked());
        let (mut scanned, mut reflected) = (Vec::new(), Vec::new());
        if let Some(last) = self.last_step().filter(|_| traced.is_some()) {
            (scanned, reflected) = (self.scanned_in(0).await, self.scanned_in(last).await);
        }
        let sql = traced.unwrap_or_else(|| written.clone());
        let mut whole = self.engine.workspace.get_untracked();
        let is_named = |name: &str| names(&sql.to_lowercase(), &name.to_lowercase());
        // Its name alone may be that of a column, and its tables would then leave with the link.
        whole.reflections.retain(|own| {
            (reflected.contains(&own.name) && !scanned.contains(&own.name))
                || (is_named(&own.name) && is_named(&own.anchor))
        });
        let mut workspace = needed_by(&sql, &scanned, whole.clone());
        let (kept, mut too_large, mut lost_reflections) = (self.shelf().current(), Vec::new(), Vec::new());
        let bytes = |table: &TableInfo| {
            table
                .files()
                .iter()
                .map(|file| file.bytes)
                .chain(table.saved_parts().map(|id| kept.piece_bytes(id) as u64))
                .sum::<u64>()
        };
        let contents = loop {
            let largest = (0..workspace.tables.len()).max_by_key(|at| bytes(&workspace.tables[*at]));
            let largest =
                largest.map(|at| (at, bytes(&workspace.tables[at]))).filter(|(_, bytes)| *bytes > 0);
            let stored = workspace
                .reflections
                .iter()
                .flat_map(|own| &own.parts)
                .map(|id| kept.piece_bytes(*id) as u64);
            if largest.is_none_or(|(_, bytes)| bytes <= LARGEST_TABLE) && stored.sum::<u64>() <= LARGEST_TABLE
            {
                let contents = self.pack_link(&sql, &workspace).await?;
                if contents.len() <= LONGEST {
                    break contents;
                }
            }
            if !whole.reflections.is_empty() {
                lost_reflections = whole.reflections.drain(..).map(|own| own.name).collect();
                workspace = needed_by(&sql, &scanned, whole.clone());
                continue;
            }
            let (at, bytes) = largest.ok_or_else(|| {
                format!(
                    "The query is too long for a link of {} characters. Export the workspace instead.",
                    count(LONGEST as u64)
                )
            })?;
            let table = workspace.tables.remove(at);
            too_large.push((table.clone(), bytes));
            workspace.waiting.push(Waiting {
                table,
                reason: "it was too large for the link".to_owned(),
                is_set_aside: true,
            });
        };
        let address = Address {
            step: self.shown.get_untracked().map_or(0, |shown| shown.index),
            tab: self.panes.tab.get_untracked(),
            is_algebra: self.look.algebra.get_untracked(),
            ..Address::of(Place::Link(contents))
        };
        let included = workspace
            .tables
            .iter()
            .filter(|table| bytes(table) > 0)
            .map(|table| table.name.clone())
            .chain(workspace.reflections.iter().map(|own| format!("the reflection {}", own.name)))
            .collect();
        Ok(Link { address, included, too_large, lost_reflections, is_of_earlier_text: sql != written })
    }

    async fn scanned_in(self, step: u32) -> Vec<String> {
        let step = self.step_of_trace(step).await.ok();
        step.iter().flat_map(|step| step.plan.walk()).filter_map(|(node, _)| node.table.clone()).collect()
    }

    async fn pack_link(self, sql: &str, workspace: &Workspace) -> Result<String, String> {
        let ids = |tables: Vec<&TableInfo>| {
            tables.into_iter().flat_map(TableInfo::files).map(|file| file.id).collect()
        };
        let files = ids(workspace.tables.iter().collect());
        let withheld = ids(workspace.waiting.iter().map(|waiting| &waiting.table).collect());
        let reflected = workspace.reflections.iter().flat_map(|own| own.parts.iter().copied());
        let pieces = workspace.tables.iter().flat_map(TableInfo::saved_parts).chain(reflected).collect();
        let tab =
            Tab { name: "Shared query".to_owned(), sql: sql.to_owned(), replays: true, ..Tab::default() };
        let tables = serde_json::to_string(&StoredWorkspace::from(workspace.clone()))
            .map_err(|error| error.to_string())?;
        let desk = serde_json::to_string(&Desk::of_one(tab)).map_err(|error| error.to_string())?;
        let packed =
            outcome::<JsString>(self.shelf().pack_link(&tables, &desk, files, withheld, pieces)).await;
        packed.map(String::from).map_err(|why| format!("The link could not be made: {why}."))
    }
}

/// Nothing else of the user's may leave with a link. The samples cost nothing, and keep the examples working.
fn needed_by(sql: &str, scanned: &[String], mut workspace: Workspace) -> Workspace {
    let (mut texts, mut kept) = (vec![sql.to_lowercase()], Vec::new());
    // Without a plan, the tables go by their names, as views always do.
    while let Some(text) = texts.pop() {
        for table in &workspace.tables {
            let view = if let TableSource::View { sql, .. } = &table.source { Some(sql) } else { None };
            let is_sample = matches!(table.source, TableSource::Sample { .. }) && table.parts.is_none();
            let is_named = (view.is_some() || scanned.is_empty()) && names(&text, &table.name.to_lowercase());
            let is_source = workspace.reflections.iter().any(|own| own.sources.contains(&table.name));
            if (is_sample || is_named || is_source || scanned.contains(&table.name))
                && !kept.contains(&table.name)
            {
                kept.push(table.name.clone());
                texts.extend(view.map(|sql| sql.to_lowercase()));
            }
        }
    }
    workspace.tables.retain(|table| kept.contains(&table.name));
    for table in &mut workspace.tables {
        table
            .constraints
            .retain(|constraint| constraint.reference().is_none_or(|to| kept.contains(&to.table)));
    }
    Workspace { waiting: Vec::new(), loose_keys: Vec::new(), ..workspace }
}

fn names(text: &str, name: &str) -> bool {
    let is_of_a_word =
        |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
    text.match_indices(name).any(|(at, _)| {
        !is_of_a_word(text[..at].chars().next_back()) && !is_of_a_word(text[at + name.len()..].chars().next())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(name: &str, source: TableSource) -> TableInfo {
        let (columns, constraints, statistics) = Default::default();
        TableInfo {
            name: name.into(),
            source,
            rows: 0,
            columns,
            constraints,
            version: 1,
            stamp: 0,
            parts: None,
            statistics,
        }
    }

    #[test]
    fn only_what_the_query_reads_and_the_samples_go_into_a_link() {
        let view = |sql: &str| TableSource::View { sql: sql.into(), columns: Vec::new() };
        let tables = vec![
            table("inner_view", view("SELECT * FROM marks")),
            table("emp", TableSource::Sample { name: "emp".into() }),
            table("marks", TableSource::Created),
            table("salary", TableSource::Created),
            table("Top", view("SELECT * FROM inner_view")),
            table("to", view("SELECT 1")),
        ];
        let kept = needed_by(
            "SELECT salary FROM top",
            &["marks".into()],
            Workspace { tables, ..Workspace::default() },
        );
        assert_eq!(
            kept.tables.iter().map(|table| &table.name).collect::<Vec<_>>(),
            ["inner_view", "emp", "marks", "Top"]
        );
    }
}
