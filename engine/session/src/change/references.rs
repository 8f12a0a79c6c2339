//! What follows when rows are deleted or set: the actions of foreign keys, and then the checks on both sides.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use planlab_plan::Result;
use planlab_storage::Table;

use super::Work;
use super::edit::Edit;
use super::verify::{Suspects, Suspicion};

/// One step from a table's rows to its next.
#[derive(PartialEq)]
pub(super) struct Revision {
    table: String,
    /// The columns that were set, so that rows kept their places. None were if rows were deleted.
    columns: Vec<usize>,
}

/// What is to be checked of a table, by the position of the column or the constraint.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    NotNull(usize),
    Constraint(usize),
}

impl Work<'_> {
    pub(super) fn revise(&mut self, table: &str, new: Table, columns: Vec<usize>) -> Result<Revision> {
        let table = self.replace_rows(table, Arc::new(new))?.name().to_owned();
        Ok(Revision { table, columns })
    }

    /// None if it touches no row.
    pub(super) async fn edit(&mut self, table: &str, edit: &Edit) -> Result<Option<Revision>> {
        if edit.rows.is_empty() {
            return Ok(None);
        }
        let (entry, old) = self.session.tables.read(table)?;
        if !edit.values.is_empty() {
            self.originals.entry(entry.name().to_owned()).or_insert_with(|| old.clone());
        }
        let new = self.edited(&old, edit).await?;
        self.revise(table, new, edit.values.iter().map(|(column, _)| *column).collect()).map(Some)
    }

    /// Follows ON DELETE and ON UPDATE if `acts`, and then checks every constraint that could have broken.
    pub(super) async fn settle(&mut self, mut revisions: VecDeque<Revision>, acts: bool) -> Result<()> {
        if acts {
            revisions = self.spread_deletions(revisions).await?;
        }
        let mut doubts = BTreeSet::new();
        while let Some(revision) = revisions.pop_front() {
            let (table, _) = self.session.tables.read(&revision.table)?;
            let is_set = |names: &[String]| {
                table.positions(names).iter().any(|column| revision.columns.contains(column))
            };
            let not_null = revision.columns.iter().filter(|&&column| table.def.columns[column].not_null);
            doubts.extend(not_null.map(|&column| (revision.table.clone(), Doubt::NotNull(column))));
            let own =
                table.constraints.iter().enumerate().filter(|(_, constraint)| is_set(&constraint.columns));
            doubts.extend(own.map(|(index, _)| (revision.table.clone(), Doubt::Constraint(index))));

            for (child, key) in self.session.tables.referring_to(&revision.table) {
                let is_deletion = revision.columns.is_empty();
                if is_deletion || key.reference().is_some_and(|to| is_set(&to.columns)) {
                    let index = child.constraints.iter().position(|other| *other == key);
                    doubts.extend(index.map(|index| (child.name().to_owned(), Doubt::Constraint(index))));
                    if acts && let Some(edit) = self.setting(child.name(), &key, is_deletion).await? {
                        revisions.extend(self.edit(child.name(), &edit).await?);
                    }
                }
            }
        }
        for (name, doubt) in doubts {
            let (table, data) = self.session.tables.read(&name)?;
            let rows = Suspects { table: &table, data: &data, kind: Suspicion::Changed };
            match doubt {
                Doubt::NotNull(column) => self.verify_not_null(rows, column).await?,
                Doubt::Constraint(index) => self.verify(rows, &table.constraints[index]).await?,
            }
        }
        Ok(())
    }

    /// Follows ON DELETE CASCADE to its end, so that rows keep their places under the other actions.
    async fn spread_deletions(&mut self, mut waiting: VecDeque<Revision>) -> Result<VecDeque<Revision>> {
        let mut all = VecDeque::new();
        while let Some(revision) = waiting.pop_front() {
            if revision.columns.is_empty() {
                for (child, key) in self.session.tables.referring_to(&revision.table) {
                    if let Some(edit) = self.deletion(child.name(), &key).await? {
                        waiting.extend(self.edit(child.name(), &edit).await?);
                    }
                }
            }
            if !all.contains(&revision) {
                all.push_back(revision);
            }
        }
        Ok(all)
    }
}
