//! ALTER TABLE, which is also how a new table gets its constraints and defaults.

use std::collections::VecDeque;
use std::sync::Arc;

use planlab_plan::{Arrange, ColumnDef, ColumnStats, Error, Result, Value, same_name};
use planlab_protocol::{ColumnDefault, ConstraintKind};
use planlab_sql::Word;
use planlab_sql::statement::{self, Alteration, Constraint, NewColumn};
use planlab_storage::{Draft, Piece, Table};

use super::Work;
use super::drop::allow_losses;
use super::scan::Scanner;
use super::values::{Defaults, check_assignable, converted_value, stored_value};
use super::verify::{Suspects, Suspicion};
use crate::tables::Entry;

impl Work<'_> {
    pub(super) async fn alter_table(
        &mut self,
        name: &Word,
        if_exists: bool,
        alterations: &[Alteration],
    ) -> Result<String> {
        match self.session.tables.find(name) {
            Ok(table) => {
                Ok(format!("Table {} altered{}", table.name(), self.alter(table.name(), alterations).await?))
            }
            Err(_) if if_exists && !self.session.tables.is_taken(&name.text) => {
                Ok("There is nothing to alter".to_owned())
            }
            Err(error) => Err(error),
        }
    }

    /// Says what else it changed.
    pub(super) async fn alter(&mut self, name: &str, alterations: &[Alteration]) -> Result<String> {
        let mut waiting = references_last(alterations);
        let (mut name, mut side_effects) = (name.to_owned(), String::new());
        let mut done = Vec::new();
        while let Some(alteration) = waiting.pop_front() {
            let (table, _) = self.session.tables.read(&name)?;
            match alteration {
                Alteration::Add(constraint) => drop(self.declare(&name, constraint).await?),
                Alteration::AddColumn(column) => {
                    let constraints = self.add_column(&name, column).await?;
                    waiting = references_last(constraints.into_iter().chain(waiting));
                }
                Alteration::DropConstraint { name: dropped, if_exists, cascade } => {
                    if !if_exists {
                        check_has_constraint(&table, dropped)?;
                    }
                    side_effects += &allow_losses(self.drop_constraint(&name, &dropped.text)?, *cascade)?;
                }
                Alteration::NotNull { column, not_null } => {
                    let outcome = self.set_not_null(&name, table.column(column)?, *not_null).await;
                    outcome.map_err(|error| error.at(column.span))?;
                }
                Alteration::Default { column, expression } => {
                    self.set_default(&table, column, expression.as_ref())?
                }
                Alteration::Serial { column } => {
                    self.start_counter(&table, column)?;
                    self.set_not_null(&name, table.column(column)?, true).await?
                }
                Alteration::Rename(new_name) => {
                    self.session
                        .tables
                        .rename(&name, &new_name.text)
                        .map_err(|error| error.at(new_name.span))?;
                    name = new_name.text.trim().to_owned();
                }
                Alteration::SetStatistics(settings) => self.set_statistics(&table, settings)?,
                Alteration::ResetStatistics { column, names } => {
                    self.reset_statistics(&table, column.as_ref(), names)?
                }
            }
            done.push(alteration);
            self.pause(0).await?;
        }
        self.check_statistics(&name, &done)?;
        Ok(side_effects)
    }

    pub(super) async fn set_not_null(&mut self, name: &str, position: usize, not_null: bool) -> Result<()> {
        let (table, data) = self.session.tables.read(name)?;
        let column = &table.def.columns[position];
        let primary_key = table.constraints.iter().find(|key| key.kind == ConstraintKind::PrimaryKey);
        if !not_null && primary_key.is_some_and(|key| key.columns.contains(&column.name)) {
            return Err(Error::binding(format!(
                "{} is in the primary key, and so cannot be NULL",
                column.name
            )));
        }
        if not_null && !column.not_null {
            self.verify_not_null(
                Suspects { table: &table, data: &data, kind: Suspicion::Declared },
                position,
            )
            .await?;
        }
        self.session.tables.edit(name)?.def_mut().columns[position].not_null = not_null;
        Ok(())
    }

    fn set_default(&mut self, table: &Entry, column: &Word, expression: Option<&Word>) -> Result<()> {
        let position = table.column(column)?;
        let column = &table.def.columns[position];
        if let Some(expression) = expression {
            let try_out = || {
                let value = stored_value(&expression.text, self.start)?;
                check_assignable(value.ty(), column)?;
                converted_value(&value.constant_value().unwrap_or(Value::Null), value.ty(), column)
            };
            try_out().map_err(|error| error.at(expression.span))?;
        }
        let default = expression.map(|expression| ColumnDefault::Expression(expression.text.clone()));
        self.session.tables.edit(table.name())?.defaults[position] = default;
        Ok(())
    }

    fn start_counter(&mut self, table: &Entry, column: &Word) -> Result<()> {
        let position = table.column(column)?;
        if !table.def.columns[position].ty.is_numeric() {
            return Err(Error::binding(format!("{} must be a number to count by itself", column.text))
                .at(column.span));
        }
        self.session.tables.edit(table.name())?.defaults[position] = Some(ColumnDefault::Serial(0));
        Ok(())
    }

    /// Gives the column's constraints, which are still to be declared.
    async fn add_column<'a>(&mut self, name: &str, new: &'a NewColumn) -> Result<Vec<&'a Alteration>> {
        let (table, data) = self.session.tables.read(name)?;
        match table.column(&new.name) {
            Ok(_) if new.if_not_exists => return Ok(Vec::new()),
            Ok(_) => {
                let message = format!("{name} has a column {} already", new.name.text);
                return Err(Error::binding(message).at(new.name.span));
            }
            Err(_) => {}
        }
        let entry = self.session.tables.edit(name)?;
        entry.defaults.push(None);
        entry.def_mut().columns.push(ColumnDef {
            name: new.name.text.clone(),
            ty: new.ty,
            not_null: false,
            stats: ColumnStats::default(),
        });
        let (table, mut constraints, mut counts) = (entry.clone(), Vec::new(), false);
        for option in &new.options {
            match option {
                Alteration::Default { column, expression } => {
                    self.set_default(&table, column, expression.as_ref())?
                }
                Alteration::Serial { column } => {
                    self.start_counter(&table, column)?;
                    counts = true;
                }
                constraint => constraints.push(constraint),
            }
        }
        self.fill_last_column(name, &data).await?;
        self.set_not_null(name, data.columns().len(), counts).await?;
        Ok(constraints)
    }

    /// Copies every row of `narrow`, which lacks that column, since a row group has one home for all its columns.
    async fn fill_last_column(&mut self, name: &str, narrow: &Table) -> Result<()> {
        let (table, _) = self.session.tables.read(name)?;
        let others: Vec<usize> = (0..narrow.columns().len()).collect();
        let (last, mut defaults) = (others.len(), Defaults::of(&table, self.start));
        let mut draft = Draft::after(&Table::empty(table.def.columns.clone()));
        let mut scanner = Scanner::new(narrow, &others, 0);
        while let Some(mut chunk) = scanner.next(self).await? {
            chunk.columns.push((defaults.vector(last, chunk.rows)?, table.def.columns[last].ty));
            let vectors = chunk.columns.iter().map(|(vector, ty)| vector.compact(*ty)).collect();
            self.push(&mut draft, Piece::new(chunk.rows, vectors)).await?;
        }
        self.replace_rows(name, Arc::new(draft.finish()))?.defaults = defaults.declared;
        Ok(())
    }
}

/// A foreign key may refer to a key of its own table that is declared after it.
fn references_last<'a>(alterations: impl IntoIterator<Item = &'a Alteration>) -> VecDeque<&'a Alteration> {
    let mut ordered = Vec::from_iter(alterations);
    ordered.arrange_by_key(|alteration| {
        matches!(
            alteration,
            Alteration::Add(Constraint { kind: statement::ConstraintKind::References { .. }, .. })
        )
    });
    ordered.into()
}

fn check_has_constraint(table: &Entry, name: &Word) -> Result<()> {
    let names: Vec<&str> = table.constraints.iter().map(|constraint| constraint.name.as_str()).collect();
    if names.iter().any(|own| same_name(own, &name.text)) {
        return Ok(());
    }
    let others = if names.is_empty() { String::new() } else { format!("; it has {}", names.join(", ")) };
    Err(Error::binding(format!("{} has no constraint {}{others}", table.name(), name.text)).at(name.span))
}
