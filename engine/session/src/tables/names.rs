//! How a file gets its table's name, and how a table gets another.

use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Error, Result, same_name};
use planlab_protocol::{ConstraintKind, SHEET_OPTION, TableSource};

use super::Tables;

impl Tables {
    pub fn is_taken(&self, name: &str) -> bool {
        self.get(name).is_some() || self.view(name).is_some()
    }

    /// The tables that a file of this name made and named, each with the sheet that was asked for.
    pub fn made_of(&self, file_name: &str) -> Vec<(String, Option<String>)> {
        let made = self.entries.iter().filter_map(|entry| match &entry.source {
            TableSource::File { source, .. } if source.name == file_name && !entry.is_named_by_user => {
                Some((entry.name().to_owned(), source.options.get(SHEET_OPTION).cloned()))
            }
            _ => None,
        });
        made.collect()
    }

    /// A free name for a file's table: `wanted` itself, unless one of the user's tables has it.
    pub fn make_room_for(&mut self, wanted: &str) -> String {
        self.move_sample_aside(wanted);
        self.free_name(wanted)
    }

    /// A sample table gives up its name, so that the user's own SQL runs as written. Gives its new one.
    pub fn move_sample_aside(&mut self, name: &str) -> Option<String> {
        let sample = self.get(name).filter(|entry| entry.is_sample())?;
        let new_name = self.free_name(&format!("sample_{}", sample.name()));
        self.set_name(name, &new_name);
        Some(new_name)
    }

    /// Renames a table or a view.
    pub fn rename(&mut self, table: &str, new_name: &str) -> Result<()> {
        if self.view(table).is_none() {
            self.position(table)?;
        }
        let new_name = new_name.trim();
        let is_word = new_name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_word || !new_name.starts_with(|first: char| !first.is_numeric()) {
            return Err(Error::binding(format!(
                "'{new_name}' cannot name a table: use letters, digits and _, and do not begin with a digit"
            )));
        }
        if self.is_taken(new_name) && !same_name(table, new_name) {
            return Err(Error::binding(format!("there is already a table {new_name}")));
        }
        self.set_name(table, new_name);
        Ok(())
    }

    /// Foreign keys follow the table. Views do not, as they bind when they are used.
    fn set_name(&mut self, old_name: &str, new_name: &str) {
        self.revision += 1;
        for view in self.views.iter_mut().filter(|view| same_name(&view.name, old_name)) {
            Arc::make_mut(view).name = new_name.to_owned();
        }
        for reflection in
            Rc::make_mut(&mut self.reflections).iter_mut().filter(|own| same_name(&own.anchor, old_name))
        {
            Rc::make_mut(reflection).anchor = new_name.to_owned();
        }
        for entry in self.entries.iter_mut().map(Rc::make_mut) {
            if same_name(entry.name(), old_name) {
                entry.def_mut().name = new_name.to_owned();
            }
            for constraint in &mut entry.constraints {
                if let ConstraintKind::ForeignKey(reference) = &mut constraint.kind
                    && same_name(&reference.table, old_name)
                {
                    reference.table = new_name.to_owned();
                }
            }
        }
    }

    fn free_name(&self, wanted: &str) -> String {
        first_free(wanted, |name| self.is_taken(name))
    }
}

/// `wanted` itself, or with `_2`, `_3` and so on.
pub(crate) fn first_free(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut suffix = 1;
    while is_taken(&name) {
        suffix += 1;
        name = format!("{wanted}_{suffix}");
    }
    name
}
