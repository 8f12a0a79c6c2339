//! Tables that did not come back, and the foreign keys that wait with them.

use planlab_plan::{Error, Result};
use planlab_protocol::{Constraint, ConstraintKind, LooseKey, Reply, Waiting};
use planlab_sql::statements;

use super::long_calls::LongCall;
use super::state::State;
use crate::quote::quoted;
use crate::tables::first_free;

impl State {
    /// Lists a table as waiting, under a name that no other waiting table has.
    pub(super) fn await_table(&mut self, mut waiting: Waiting) {
        waiting.table.name = first_free(&waiting.table.name, |name| self.is_waiting(name));
        self.waiting.push(waiting);
    }

    pub(super) fn remove_waiting(&mut self, table: &str) {
        self.waiting.retain(|waiting| waiting.table.name != table);
        self.loose_keys.retain(|key| !key.ends().contains(&table));
        if !self.session.tables.is_taken(table) {
            self.session.tables.remove_reflections(table, None);
        }
    }

    fn is_waiting(&self, table: &str) -> bool {
        self.waiting.iter().any(|waiting| waiting.table.name == table)
    }
}

impl LongCall<'_> {
    pub(super) async fn resume(&self, table: &str) -> Result<Reply> {
        let name = self.bring_back(table).await?;
        Ok(Reply::Restored { tables: vec![name], losses: self.fasten_keys().await })
    }

    /// Gives the table's name, which is another if its own has been taken since.
    pub(super) async fn bring_back(&self, old_name: &str) -> Result<String> {
        let gone = || Error::binding(format!("no table {old_name} is waiting"));
        let is_it = |waiting: &Waiting| waiting.table.name == old_name;
        let waiting = self.state.borrow().waiting.iter().find(|waiting| is_it(waiting)).cloned();
        let mut table = waiting.ok_or_else(gone)?.table;
        let contents = self.contents_of(&table).await;

        let state = &mut *self.state.borrow_mut();
        let index = state.waiting.iter().position(is_it).ok_or_else(gone)?;
        let contents = contents.inspect_err(|error| {
            state.waiting[index].reason.clone_from(&error.message);
            state.waiting[index].is_set_aside = false;
        })?;
        state.waiting.remove(index);
        let keys = table.constraints.extract_if(.., |constraint| constraint.reference().is_some());
        state.loose_keys.extend(keys.map(|constraint| LooseKey { table: old_name.to_owned(), constraint }));
        table.name = state.session.tables.make_room_for(old_name);
        state.loose_keys.iter_mut().for_each(|key| follow_table(key, old_name, &table.name));
        contents.put(&mut state.session.tables, &table);
        state.session.tables.link();
        Ok(table.name)
    }

    /// Declares the foreign keys whose tables are both back, and tells of those that no longer hold.
    /// One of the two may have changed while the other waited, so each key is checked.
    pub(super) async fn fasten_keys(&self) -> Vec<String> {
        let mut losses = Vec::new();
        let keys = self.state.borrow().loose_keys.clone();
        for key in keys {
            if key.ends().iter().any(|table| self.state.borrow().is_waiting(table)) {
                continue;
            }
            if let Err(error) = self.declare(&key).await {
                losses.push(format!("{} has lost its {}: {}", key.table, key.constraint, error.message));
            }
            self.state.borrow_mut().loose_keys.retain(|other| *other != key);
        }
        losses
    }

    async fn declare(&self, key: &LooseKey) -> Result<()> {
        let quote = |name: &mut String| *name = quoted(name);
        let LooseKey { mut table, mut constraint } = key.clone();
        let Constraint { name, columns, kind } = &mut constraint;
        [&mut table, name].into_iter().chain(columns).for_each(quote);
        if let ConstraintKind::ForeignKey(reference) = kind {
            reference.columns.iter_mut().chain([&mut reference.table]).for_each(quote);
        }
        let sql = format!("ALTER TABLE {table} ADD CONSTRAINT {} {constraint}", constraint.name);
        for statement in statements(&sql) {
            self.execute(&statement?).await?;
        }
        Ok(())
    }
}

fn follow_table(key: &mut LooseKey, old_name: &str, new_name: &str) {
    let ConstraintKind::ForeignKey(reference) = &mut key.constraint.kind else { return };
    for end in [&mut key.table, &mut reference.table].into_iter().filter(|end| *end == old_name) {
        new_name.clone_into(end);
    }
}
