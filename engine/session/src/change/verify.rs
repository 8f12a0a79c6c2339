//! Checking rows against constraints, and naming one that breaks them.

use std::sync::Arc;

use planlab_plan::{Arrange, Error, Result, Value, comma_separated};
use planlab_protocol::{Constraint, ConstraintKind, Reference};
use planlab_storage::{Interner, Table};

use super::Work;
use super::scan::{Chunk, Scanner};
use super::values::Condition;
use crate::tables::Entry;

/// How much of a row a message shows.
const SHOWN_COLUMNS: usize = 6;
const SHOWN_CHARACTERS: usize = 30;

/// The rows to check.
#[derive(Clone, Copy)]
pub(super) struct Suspects<'a> {
    pub table: &'a Entry,
    pub data: &'a Arc<Table>,
    pub kind: Suspicion,
}

#[derive(Clone, Copy)]
pub(super) enum Suspicion {
    /// All rows, as the constraint is new.
    Declared,
    /// All rows, as they or those that they refer to have changed.
    Changed,
    /// The rows from this one on.
    Inserted(u64),
}

impl<'a> Suspects<'a> {
    fn scan(&self, columns: &'a [usize]) -> Scanner<'a> {
        Scanner::new(self.data, columns, if let Suspicion::Inserted(first) = self.kind { first } else { 0 })
    }
}

/// A key's columns in the table's order, so that all who ask for its set ask for the same.
pub(super) fn key_columns(table: &Entry, key: &Constraint) -> Vec<usize> {
    let mut columns = table.positions(&key.columns);
    columns.arrange();
    columns
}

/// The columns of a foreign key and those that it refers to, in the order of [`key_columns`].
pub(super) fn paired_columns(
    child: &Entry,
    key: &Constraint,
    parent: &Entry,
    to: &Reference,
) -> [Vec<usize>; 2] {
    let mut pairs: Vec<_> =
        child.positions(&key.columns).into_iter().zip(parent.positions(&to.columns)).collect();
    pairs.arrange_by_key(|(_, referenced)| *referenced);
    <(Vec<_>, Vec<_>)>::from_iter(pairs).into()
}

impl Work<'_> {
    /// Inserted rows need [`Work::distinct_keys`] for a key, since they must also differ from the others.
    pub(super) async fn verify(&mut self, rows: Suspects<'_>, constraint: &Constraint) -> Result<()> {
        match &constraint.kind {
            ConstraintKind::Index { unique: false } => Ok(()),
            ConstraintKind::PrimaryKey | ConstraintKind::Unique | ConstraintKind::Index { .. } => {
                let keys = self.distinct_keys(rows, constraint, &Interner::default()).await?;
                self.session.key_sets.keep(rows.data, &key_columns(rows.table, constraint), keys.into());
                Ok(())
            }
            ConstraintKind::ForeignKey(reference) => self.verify_reference(rows, constraint, reference).await,
            ConstraintKind::Check { condition, table } => {
                self.verify_check(
                    rows,
                    constraint,
                    &Condition::bind(condition, table, &rows.table.def, self.start)?,
                )
                .await
            }
        }
    }

    pub(super) async fn verify_not_null(&self, rows: Suspects<'_>, column: usize) -> Result<()> {
        let (columns, name) = ([column], &rows.table.def.columns[column].name);
        let mut scanner = rows.scan(&columns);
        while let Some(chunk) = scanner.next(self).await? {
            let vector = &chunk.columns[0].0;
            if let Some(row) = vector.nulls().and_then(|nulls| nulls.iter().position(|is_valid| !is_valid)) {
                let is_primary =
                    |key: &&Constraint| key.kind == ConstraintKind::PrimaryKey && key.columns.contains(name);
                let key = rows.table.constraints.iter().find(is_primary);
                let broken = key.map_or_else(|| "NOT NULL".to_owned(), Constraint::to_string);
                return self
                    .offence(rows, chunk.first + row as u64, &broken, &format!("{name} is NULL"))
                    .await;
            }
        }
        Ok(())
    }

    /// The keys of these rows, if none repeats another or is among the `known`.
    pub(super) async fn distinct_keys(
        &self,
        rows: Suspects<'_>,
        key: &Constraint,
        known: &Interner,
    ) -> Result<Interner> {
        let columns = key_columns(rows.table, key);
        let (mut keys, mut bytes, mut scanner) = (Interner::default(), Vec::new(), rows.scan(&columns));
        while let Some(chunk) = scanner.next(self).await? {
            let repeats = |&row: &usize| {
                let count = keys.pool().len();
                chunk
                    .key(row, &mut bytes)
                    .is_some_and(|key| known.find(key).is_some() || (keys.intern(key) as usize) < count)
            };
            if let Some(row) = (0..chunk.rows).find(repeats) {
                let why = format!("{} is a duplicate", equalities(&rows.table.names(&columns), &chunk, row));
                return self.offence(rows, chunk.first + row as u64, &key.to_string(), &why).await;
            }
        }
        Ok(keys)
    }

    async fn verify_reference(&mut self, rows: Suspects<'_>, key: &Constraint, to: &Reference) -> Result<()> {
        if rows.data.rows() == 0 {
            return Ok(());
        }
        let (parent, parent_rows) = self.session.tables.read(&to.table)?;
        let [columns, referenced] = paired_columns(rows.table, key, &parent, to);
        let known = self.key_set(&parent_rows, &referenced).await?;
        let mut scanner = rows.scan(&columns);
        while let Some(chunk) = scanner.next(self).await? {
            if let Some(&row) = chunk.rows_outside(&known).first() {
                let wanted = equalities(&parent.names(&referenced), &chunk, row);
                let has = if matches!(rows.kind, Suspicion::Changed) { "would have" } else { "has" };
                let why = format!("{} {has} no row with {wanted}", to.table);
                return self.offence(rows, chunk.first + row as u64, &key.to_string(), &why).await;
            }
        }
        Ok(())
    }

    async fn verify_check(
        &self,
        rows: Suspects<'_>,
        check: &Constraint,
        condition: &Condition,
    ) -> Result<()> {
        const ROWS_BETWEEN_PAUSES: usize = 1024;
        let mut scanner = rows.scan(&condition.columns);
        while let Some(chunk) = scanner.next(self).await? {
            for row in 0..chunk.rows {
                if condition.fails_on(&chunk.values(row))? {
                    let why = match condition.columns.is_empty() {
                        true => "it is never true".to_owned(),
                        false => equalities(&rows.table.names(&condition.columns), &chunk, row),
                    };
                    return self.offence(rows, chunk.first + row as u64, &check.to_string(), &why).await;
                }
                if (row + 1).is_multiple_of(ROWS_BETWEEN_PAUSES) {
                    self.pause(0).await?;
                }
            }
        }
        Ok(())
    }

    /// Always an error.
    async fn offence<T>(&self, rows: Suspects<'_>, row: u64, broken: &str, why: &str) -> Result<T> {
        let width = rows.data.columns().len();
        let columns: Vec<usize> = (0..width.min(SHOWN_COLUMNS)).collect();
        let chunk = Scanner::new(rows.data, &columns, row).next(self).await?;
        let values =
            comma_separated(chunk.iter().flat_map(|chunk| chunk.values(0)).map(|value| shown(&value)));
        let values = format!("({values}{})", if width > SHOWN_COLUMNS { ", …" } else { "" });
        let table = rows.table.name();
        let subject = match rows.kind {
            Suspicion::Declared => format!("row {} of {table}, {values}, violates", row + 1),
            Suspicion::Changed => format!("the row {values} of {table} would violate"),
            Suspicion::Inserted(_) => format!("the new row {values} of {table} violates"),
        };
        Err(Error::runtime(format!("{subject} the constraint {broken}: {why}")))
    }
}

impl Chunk {
    /// The rows that have no NULL and are not among `keys`.
    pub fn rows_outside(&self, keys: &Interner) -> Vec<usize> {
        let mut bytes = Vec::new();
        (0..self.rows)
            .filter(|&row| self.key(row, &mut bytes).is_some_and(|key| keys.find(key).is_none()))
            .collect()
    }
}

/// "a = 1, b = 'x'".
fn equalities(names: &[String], chunk: &Chunk, row: usize) -> String {
    comma_separated(
        names.iter().zip(chunk.values(row)).map(|(name, value)| format!("{name} = {}", shown(&value))),
    )
}

fn shown(value: &Value) -> String {
    let text = match value {
        Value::Text(_) | Value::Null => value.to_literal(),
        _ => value.to_string(),
    };
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
