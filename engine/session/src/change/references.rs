//! What follows when rows are deleted or set: the actions of foreign keys, and then the checks on both sides.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use planlab_plan::{Result, Value};
use planlab_protocol::{Constraint, ReferenceAction};
use planlab_storage::{Interner, Table, Vector};

use super::Work;
use super::edit::Edit;
use super::scan::Scanner;
use super::values::converted_value;
use super::verify::{Suspects, Suspicion, paired_columns};
use crate::tables::Entry;

/// One step from a table's rows to its next.
pub(super) struct Revision {
    table: String,
    old: Arc<Table>,
    new: Arc<Table>,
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
        let ((entry, old), new) = (self.session.tables.read(table)?, Arc::new(new));
        self.replace_rows(table, new.clone())?;
        Ok(Revision { table: entry.name().to_owned(), old, new, columns })
    }

    /// None if it touches no row.
    pub(super) async fn edit(&mut self, table: &str, edit: &Edit) -> Result<Option<Revision>> {
        if edit.rows.is_empty() {
            return Ok(None);
        }
        let (_, old) = self.session.tables.read(table)?;
        let new = self.edited(&old, edit).await?;
        self.revise(table, new, edit.values.iter().map(|(column, _)| *column).collect()).map(Some)
    }

    /// Follows ON DELETE and ON UPDATE if `acts`, and then checks every constraint that could have broken.
    pub(super) async fn settle(&mut self, mut revisions: VecDeque<Revision>, acts: bool) -> Result<()> {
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
                if revision.columns.is_empty() || key.reference().is_some_and(|to| is_set(&to.columns)) {
                    let index = child.constraints.iter().position(|other| *other == key);
                    doubts.extend(index.map(|index| (child.name().to_owned(), Doubt::Constraint(index))));
                    if acts && let Some(edit) = self.action(&revision, &child, &key).await? {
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

    /// What a foreign key does to its own table after a revision of the one that it refers to.
    async fn action(&mut self, revision: &Revision, child: &Entry, key: &Constraint) -> Result<Option<Edit>> {
        let Some(to) = key.reference() else { return Ok(None) };
        let is_deletion = revision.columns.is_empty();
        let action = if is_deletion { to.on_delete } else { to.on_update };
        if action == ReferenceAction::Refuse {
            return Ok(None);
        }
        let (parent, parent_rows) = self.session.tables.read(&revision.table)?;
        let (_, child_rows) = self.session.tables.read(child.name())?;
        let [columns, referenced] = paired_columns(child, key, &parent, to);
        let (rows, new_keys) = match is_deletion {
            true => {
                let remaining = self.key_set(&parent_rows, &referenced).await?;
                (self.orphans(&child_rows, &columns, &remaining).await?, Vec::new())
            }
            false => self.followers(&child_rows, &columns, revision, &referenced).await?,
        };
        let mut values = Vec::new();
        for (index, &position) in columns.iter().enumerate() {
            let column = &child.def.columns[position];
            if action == ReferenceAction::SetNull {
                values.push((position, Vector::repeat(&Value::Null, column.ty, rows.len())));
            } else if !is_deletion {
                let new = new_keys.iter().map(|key| converted_value(&key[index], column));
                values.push((position, Vector::from_values(&new.collect::<Result<Vec<_>>>()?, column.ty)));
            }
        }
        Ok(Some(Edit { rows, values }))
    }

    /// The rows that refer to a key that is not among the `remaining`.
    async fn orphans(&self, table: &Table, columns: &[usize], remaining: &Interner) -> Result<Vec<u64>> {
        let (mut rows, mut scanner) = (Vec::new(), Scanner::new(table, columns, 0));
        while let Some(chunk) = scanner.next(self).await? {
            rows.extend(chunk.rows_outside(remaining).into_iter().map(|row| chunk.first + row as u64));
        }
        Ok(rows)
    }

    /// The rows that refer to a key which `revision` has changed, and what it is now for each.
    async fn followers(
        &self,
        table: &Table,
        columns: &[usize],
        revision: &Revision,
        referenced: &[usize],
    ) -> Result<(Vec<u64>, Vec<Arc<[Value]>>)> {
        let (old_keys, new_keys) = self.changed_keys(revision, referenced).await?;
        let (mut found, mut bytes, mut scanner) =
            ((Vec::new(), Vec::new()), Vec::new(), Scanner::new(table, columns, 0));
        while let Some(chunk) = scanner.next(self).await? {
            found.extend((0..chunk.rows).filter_map(|row| {
                let code = old_keys.find(chunk.key(row, &mut bytes)?)?;
                Some((chunk.first + row as u64, new_keys[code as usize].clone()))
            }));
        }
        Ok(found)
    }

    /// The keys that have changed, and by the code of each what it has become.
    async fn changed_keys(
        &self,
        revision: &Revision,
        columns: &[usize],
    ) -> Result<(Interner, Vec<Arc<[Value]>>)> {
        let (mut old_keys, mut new_keys) = (Interner::default(), Vec::new());
        let (mut old_bytes, mut new_bytes) = (Vec::new(), Vec::new());
        let [mut before, mut after] =
            [&revision.old, &revision.new].map(|table| Scanner::new(table, columns, 0));
        let mut old = before.next(self).await?;
        // The two need not be cut into the same pieces.
        while let Some(new) = after.next(self).await? {
            for row in 0..new.rows {
                let number = new.first + row as u64;
                if old.as_ref().is_some_and(|old| number == old.first + old.rows as u64) {
                    old = before.next(self).await?;
                }
                let key = old.as_ref().and_then(|old| old.key((number - old.first) as usize, &mut old_bytes));
                if let Some(key) = key.filter(|key| Some(*key) != new.key(row, &mut new_bytes))
                    && old_keys.intern(key) as usize == new_keys.len()
                {
                    new_keys.push(new.values(row).into());
                }
            }
        }
        Ok((old_keys, new_keys))
    }
}
