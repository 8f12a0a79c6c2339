//! What ON DELETE and ON UPDATE do to the rows that refer to a key.
//!
//! Rows are matched by the values that they had before any was set, and a value that has changed does not change
//! again. So a row follows its own parent when keys trade places, and actions end even around a cycle.

use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Error, Result, Value};
use planlab_protocol::{Constraint, Reference, ReferenceAction};
use planlab_storage::{Interner, Table, VectorBuilder};

use super::Work;
use super::edit::Edit;
use super::scan::{Chunk, Scanner};
use super::values::{Defaults, converted_value};
use super::verify::paired_columns;
use crate::tables::Entry;

/// One end of a foreign key.
struct End {
    table: Rc<Entry>,
    columns: Vec<usize>,
    /// The rows before any value was set. They are in the same places as the `current` ones.
    original: Arc<Table>,
    current: Arc<Table>,
}

/// Finds rows by their numbers, which must not fall.
struct Seeker<'a> {
    scanner: Scanner<'a>,
    chunk: Chunk,
}

impl<'a> Seeker<'a> {
    fn new(table: &'a Table, columns: &'a [usize]) -> Seeker<'a> {
        let chunk = Chunk { first: 0, rows: 0, columns: Vec::new() };
        Seeker { scanner: Scanner::new(table, columns, 0), chunk }
    }

    async fn seek(&mut self, row: u64, work: &Work<'_>) -> Result<(&Chunk, usize)> {
        while row >= self.chunk.first + self.chunk.rows as u64 {
            let next = self.scanner.next(work).await?;
            self.chunk = next.ok_or_else(|| Error::internal("a row went while values were being set"))?;
        }
        Ok((&self.chunk, (row - self.chunk.first) as usize))
    }
}

impl Work<'_> {
    /// What ON DELETE CASCADE deletes, if `key` has that action.
    pub(super) async fn deletion(&mut self, table: &str, key: &Constraint) -> Result<Option<Edit>> {
        let Some(to) = key.reference().filter(|to| to.on_delete == ReferenceAction::Cascade) else {
            return Ok(None);
        };
        let [child, parent] = self.ends(table, key, to)?;
        Ok(Some(Edit { rows: self.orphans(&child, &parent).await?, values: Vec::new() }))
    }

    /// What `key` sets in its own table, after rows were deleted or set in the one that it refers to.
    pub(super) async fn setting(
        &mut self,
        table: &str,
        key: &Constraint,
        is_deletion: bool,
    ) -> Result<Option<Edit>> {
        let Some(to) = key.reference() else { return Ok(None) };
        let action = if is_deletion { to.on_delete } else { to.on_update };
        if action == ReferenceAction::Refuse || (is_deletion && action == ReferenceAction::Cascade) {
            return Ok(None);
        }
        let [child, parent] = self.ends(table, key, to)?;
        let (rows, new_keys) = match is_deletion {
            true => (self.orphans(&child, &parent).await?, Vec::new()),
            false => self.followers(&child, &parent).await?,
        };
        let mut defaults = Defaults::of(&child.table, self.start);
        let wanted = |row: usize, index: usize| match action {
            ReferenceAction::Cascade => {
                let ty = parent.table.def.columns[parent.columns[index]].ty;
                converted_value(&new_keys[row][index], ty, &child.table.def.columns[child.columns[index]])
            }
            ReferenceAction::SetDefault => defaults.value(child.columns[index]),
            _ => Ok(Value::Null),
        };
        let edit = self.first_changes(&child, &rows, wanted).await?;
        if !edit.rows.is_empty() {
            self.session.tables.edit(table)?.defaults = defaults.declared;
        }
        Ok(Some(edit))
    }

    fn ends(&mut self, table: &str, key: &Constraint, to: &Reference) -> Result<[End; 2]> {
        let (child, parent) = (self.session.tables.read(table)?, self.session.tables.read(&to.table)?);
        let [columns, referenced] = paired_columns(&child.0, key, &parent.0, to);
        Ok([(child, columns), (parent, referenced)].map(|((table, current), columns)| {
            let original = self.originals.get(table.name()).unwrap_or(&current).clone();
            End { table, columns, original, current }
        }))
    }

    /// Sets those of `rows` that lack their `wanted` values, unless one has been changed to something else.
    /// `wanted` takes a position in `rows` and one in the foreign key.
    async fn first_changes(
        &self,
        child: &End,
        rows: &[u64],
        mut wanted: impl FnMut(usize, usize) -> Result<Value>,
    ) -> Result<Edit> {
        const ROWS_BETWEEN_PAUSES: usize = 1024;
        let builder = |&column: &usize| VectorBuilder::new(child.table.def.columns[column].ty);
        let (mut changed, mut builders) = (Vec::new(), Vec::from_iter(child.columns.iter().map(builder)));
        let [mut before, mut now] =
            [&child.original, &child.current].map(|rows| Seeker::new(rows, &child.columns));
        for (position, &row) in rows.iter().enumerate() {
            let original = before.seek(row, self).await.map(|(chunk, row)| chunk.values(row))?;
            let current = now.seek(row, self).await.map(|(chunk, row)| chunk.values(row))?;
            let new = (0..current.len()).map(|index| wanted(position, index)).collect::<Result<Vec<_>>>()?;
            let is_open = |index: usize| current[index] == original[index] || current[index] == new[index];
            if new != current && (0..new.len()).all(is_open) {
                changed.push(row);
                builders.iter_mut().zip(&new).for_each(|(builder, value)| builder.push(value));
            }
            if (position + 1).is_multiple_of(ROWS_BETWEEN_PAUSES) {
                self.pause(0).await?;
            }
        }
        let vectors = builders.into_iter().map(|builder| builder.finish());
        Ok(Edit { rows: changed, values: child.columns.iter().copied().zip(vectors).collect() })
    }

    /// The rows whose parent has been deleted.
    async fn orphans(&self, child: &End, parent: &End) -> Result<Vec<u64>> {
        let remaining = self.key_set(&parent.original, &parent.columns).await?;
        let (mut rows, mut scanner) = (Vec::new(), Scanner::new(&child.original, &child.columns, 0));
        while let Some(chunk) = scanner.next(self).await? {
            rows.extend(chunk.rows_outside(&remaining).into_iter().map(|row| chunk.first + row as u64));
        }
        Ok(rows)
    }

    /// The rows whose parent's key has changed, and what it is now for each.
    async fn followers(&self, child: &End, parent: &End) -> Result<(Vec<u64>, Vec<Arc<[Value]>>)> {
        let (old_keys, new_keys) = self.changed_keys(parent).await?;
        let (mut found, mut bytes) = ((Vec::new(), Vec::new()), Vec::new());
        let mut scanner = Scanner::new(&child.original, &child.columns, 0);
        while let Some(chunk) = scanner.next(self).await? {
            found.extend((0..chunk.rows).filter_map(|row| {
                let code = old_keys.find(chunk.key(row, &mut bytes)?)?;
                Some((chunk.first + row as u64, new_keys[code as usize].clone()))
            }));
        }
        Ok(found)
    }

    /// The keys that have changed, and by the code of each what it has become.
    async fn changed_keys(&self, parent: &End) -> Result<(Interner, Vec<Arc<[Value]>>)> {
        let (mut old_keys, mut new_keys) = (Interner::default(), Vec::new());
        let (mut old_bytes, mut new_bytes) = (Vec::new(), Vec::new());
        // The two need not be cut into the same pieces.
        let mut before = Seeker::new(&parent.original, &parent.columns);
        let mut after = Scanner::new(&parent.current, &parent.columns, 0);
        while let Some(new) = after.next(self).await? {
            for row in 0..new.rows {
                let (old, old_row) = before.seek(new.first + row as u64, self).await?;
                let key = old.key(old_row, &mut old_bytes);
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
