//! DROP TABLE, DROP VIEW and DROP INDEX.

use planlab_plan::{Error, Result, comma_separated, same_name};
use planlab_protocol::Constraint;
use planlab_sql::Word;
use planlab_sql::statement::ObjectKind;

use super::Work;
use crate::tables::Orphaned;

impl Work<'_> {
    /// With `cascade`, foreign keys and views that need them go too. Without it, a foreign key stands in the
    /// way and a view does not.
    pub(super) fn drop_all(
        &mut self,
        kind: ObjectKind,
        names: &[Word],
        if_exists: bool,
        cascade: bool,
    ) -> Result<String> {
        let sound_before = if cascade { self.session.tables.sound_views() } else { Vec::new() };
        let (mut dropped, mut orphaned) = (Vec::new(), Vec::new());
        for name in names {
            match self.drop_one(kind, name, if_exists)? {
                Some(lost) => orphaned.extend(lost),
                None => continue,
            }
            dropped.push(name.text.as_str());
        }
        if dropped.is_empty() {
            return Ok("There is nothing to drop".to_owned());
        }
        orphaned.retain(|lost| self.session.tables.get(lost.table.name()).is_some());
        let mut summary = format!("{} dropped{}", comma_separated(dropped), allow_losses(orphaned, cascade)?);
        let sound = if sound_before.is_empty() { Vec::new() } else { self.session.tables.sound_views() };
        for view in sound_before.iter().filter(|view| !sound.contains(view)) {
            if self.session.tables.remove(view).is_ok() {
                summary += &format!("; the view {view} is dropped");
            }
        }
        Ok(summary)
    }

    /// None if there is no such thing, and that is allowed.
    fn drop_one(&mut self, kind: ObjectKind, name: &Word, if_exists: bool) -> Result<Option<Vec<Orphaned>>> {
        let (tables, text) = (&self.session.tables, name.text.as_str());
        let fail = |message: String| Error::binding(message).at(name.span);
        match kind {
            ObjectKind::Index => match self.table_of_index(text) {
                Some(table) => self.drop_constraint(&table, text).map(Some),
                None if if_exists => Ok(None),
                None => Err(fail(format!("there is no index {text}"))),
            },
            _ if if_exists && !tables.is_taken(text) => Ok(None),
            ObjectKind::Table => {
                let table = tables.find(name)?;
                self.session.tables.remove(table.name()).map(Some)
            }
            ObjectKind::View if tables.view(text).is_some() => self.session.tables.remove(text).map(Some),
            ObjectKind::View if tables.is_taken(text) => {
                Err(fail(format!("{text} is a table, and not a view")))
            }
            ObjectKind::View => {
                let views = tables.views().iter().map(|view| view.name.as_str());
                Err(fail(format!("there is no view {text}")).did_you_mean(text, views))
            }
        }
    }

    pub(super) fn drop_constraint(&mut self, table: &str, name: &str) -> Result<Vec<Orphaned>> {
        self.session.tables.edit(table)?.constraints.retain(|constraint| !same_name(&constraint.name, name));
        Ok(self.session.tables.link())
    }

    pub(super) fn table_of_index(&self, name: &str) -> Option<String> {
        let is_it = |constraint: &Constraint| constraint.is_index() && same_name(&constraint.name, name);
        let table = self.session.tables.entries().iter().find(|table| table.constraints.iter().any(is_it))?;
        Some(table.name().to_owned())
    }
}

/// Fails if a foreign key would go without CASCADE. Those of the samples never stand in a user's way.
pub(super) fn allow_losses(orphaned: Vec<Orphaned>, cascade: bool) -> Result<String> {
    match orphaned.iter().find(|lost| !cascade && !lost.table.is_sample()) {
        Some(Orphaned { table, constraint }) => Err(Error::binding(format!(
            "{} depends on it through the constraint {constraint}; CASCADE drops that constraint too",
            table.name()
        ))),
        None => Ok(losses(&orphaned)),
    }
}

/// To follow what a statement says that it did.
pub(super) fn losses(orphaned: &[Orphaned]) -> String {
    orphaned.iter().map(|lost| format!("; {} loses its {}", lost.table.name(), lost.constraint)).collect()
}
