//! From constraints to the keys that rules rely on. This is the only place where a table gets them.

use std::rc::Rc;

use planlab_plan::ForeignKey;
use planlab_protocol::{Constraint, Reference};

use super::{Entry, Tables};

/// A foreign key that went, because the table or the key that it referred to did.
pub(crate) struct Orphaned {
    pub table: Rc<Entry>,
    pub constraint: Constraint,
}

impl Tables {
    /// Brings each table's keys, foreign keys and indexes in line with its constraints.
    pub fn link(&mut self) -> Vec<Orphaned> {
        let mut orphaned = Vec::new();
        for index in 0..self.entries.len() {
            let table = self.entries[index].clone();
            let (mut constraints, mut foreign_keys) = (Vec::new(), Vec::new());
            for constraint in table.constraints.iter().cloned() {
                match constraint.reference().map(|reference| self.foreign_key(&table, &constraint, reference))
                {
                    Some(None) => orphaned.push(Orphaned { table: table.clone(), constraint }),
                    key => {
                        foreign_keys.extend(key.flatten());
                        constraints.push(constraint);
                    }
                }
            }
            let (keys, indexes, def) = (table.keys(), table.indexes(), &table.def);
            let is_in_line = (&keys, &foreign_keys, &indexes) == (&def.keys, &def.foreign_keys, &def.indexes);
            if !is_in_line || constraints.len() < table.constraints.len() {
                let entry = Rc::make_mut(&mut self.entries[index]);
                entry.constraints = constraints;
                let def = entry.def_mut();
                (def.keys, def.foreign_keys, def.indexes) = (keys, foreign_keys, indexes);
            }
        }
        orphaned
    }

    /// Each foreign key that refers to this table, with the table that has it.
    pub fn referring_to(&self, name: &str) -> Vec<(Rc<Entry>, Constraint)> {
        let refers = |constraint: &&Constraint| constraint.reference().is_some_and(|to| to.table == name);
        let mut found = Vec::new();
        for entry in &self.entries {
            found.extend(entry.constraints.iter().filter(refers).map(|key| (entry.clone(), key.clone())));
        }
        found
    }

    fn foreign_key(
        &self,
        table: &Entry,
        constraint: &Constraint,
        reference: &Reference,
    ) -> Option<ForeignKey> {
        let parent = self.get(&reference.table).filter(|parent| parent.has_key(&reference.columns))?;
        Some(ForeignKey {
            columns: table.positions(&constraint.columns),
            table: parent.def.id,
            referenced: parent.positions(&reference.columns),
        })
    }
}
