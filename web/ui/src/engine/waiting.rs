//! Tables that did not come back: setting them aside, trying again, and knowing their files when they are dropped.

use leptos::prelude::*;
use planlab_protocol::{
    Failure, FileSource, Reply, Request, SHEET_OPTION, SourceFile, TableInfo, TableSource, Waiting, Workspace,
};

use super::{Engine, Lane};
use crate::format::sentence;
use crate::store::is_true;

/// Makes the tables that hold the user's rows wait until they are asked for, and gives their names.
pub fn set_aside(workspace: &mut Workspace, reason: &str) -> Vec<String> {
    let own = workspace.tables.extract_if(.., |table| !table.files().is_empty() || table.parts.is_some());
    let waiting = own.map(|table| Waiting { table, reason: reason.to_owned(), is_set_aside: true });
    let earlier = workspace.waiting.len();
    workspace.waiting.extend(waiting);
    workspace.waiting.iter_mut().for_each(|waiting| waiting.is_set_aside = true);
    workspace.waiting[earlier..].iter().map(|waiting| waiting.table.name.clone()).collect()
}

impl Engine {
    pub fn lacks_files_of(self, table: &TableInfo) -> bool {
        let files = self.kept().files();
        table.files().iter().any(|file| files.blob(file.id).is_none())
    }

    /// Gives the name that the table is back under.
    pub async fn resume(self, table: String) -> Result<Vec<String>, Failure> {
        Ok(self.restored(self.call(Lane::Table, Request::Resume { table }).await?))
    }

    pub(super) fn restored(self, reply: Reply) -> Vec<String> {
        let Reply::Restored { tables, losses } = reply else { return Vec::new() };
        losses.iter().for_each(|loss| self.notices.warn(sentence(loss)));
        tables
    }

    /// Adds a file, which brings back the tables that wait for it, or replaces them if it is another by that name.
    pub(super) async fn add_awaited(self, source: FileSource) -> Result<Vec<String>, Failure> {
        let waiting =
            self.workspace.read_untracked().waiting.clone().into_iter().map(|waiting| waiting.table);
        let is_awaited = |table: &TableInfo| table.file_source().is_some_and(|old| old.name == source.name);
        let awaited: Vec<TableInfo> = waiting.filter(is_awaited).collect();
        let (mut names, mut replaced) = (Vec::new(), Vec::new());
        for table in awaited {
            // What the user has chosen for the file now is meant to hold.
            let is_same = source.options.is_empty() && self.is_same(table.files(), &source.files).await;
            match is_same {
                true => names.extend(self.resume(table.name).await?),
                false => replaced.push(table),
            }
        }
        if !names.is_empty() {
            return Ok(names);
        }
        let heir = match &replaced[..] {
            [only] if self.is_all_of_its_file(only) => Some(only.name.clone()),
            _ => None,
        };
        let file = source.name.clone();
        names = self.read_file(source, heir).await?;
        for TableInfo { name, .. } in replaced {
            self.notices.inform(format!(
                "{file} is not as it was before, so {name} starts anew, without its earlier options, constraints and changes."
            ));
            self.change(Request::RemoveWaiting { table: name }).await?;
        }
        Ok(names)
    }

    /// Whether a new file can simply take this waiting table's name. A workbook names its own tables.
    fn is_all_of_its_file(self, table: &TableInfo) -> bool {
        let is_sheet = matches!(&table.source, TableSource::File { report, .. }
            if report.as_options().contains_key(SHEET_OPTION));
        !is_sheet && self.workspace.read_untracked().tables.iter().all(|other| other.name != table.name)
    }

    async fn is_same(self, old: &[SourceFile], new: &[SourceFile]) -> bool {
        let is_alike =
            |(old, new): (&SourceFile, &SourceFile)| old.path == new.path && old.bytes == new.bytes;
        let ids = |files: &[SourceFile]| files.iter().map(|file| file.id).collect();
        old.len() == new.len()
            && old.iter().zip(new).all(is_alike)
            && is_true(self.kept().files().recognize(ids(old), ids(new))).await
    }
}
