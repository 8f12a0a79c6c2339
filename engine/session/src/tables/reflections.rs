//! The reflections among the tables, and the stamps by which they know that a table has not changed.

use std::rc::Rc;

use planlab_plan::{Result, same_name};

use super::Tables;
use crate::reflections::{Expansions, Reflection};

impl Tables {
    pub fn reflections(&self) -> &[Rc<Reflection>] {
        &self.reflections
    }

    pub fn reflections_on(&self, anchor: &str) -> Vec<Rc<Reflection>> {
        self.reflections.iter().filter(|own| same_name(&own.anchor, anchor)).cloned().collect()
    }

    /// Adds a reflection, in place of any of its name and anchor.
    pub fn put_reflection(&mut self, reflection: Reflection) {
        self.revision += 1;
        let stamps =
            reflection.descriptor.build.iter().flat_map(|build| &build.tables).map(|table| table.stamp);
        self.reserve_stamp(stamps.max().unwrap_or(0));
        let all = Rc::make_mut(&mut self.reflections);
        match all
            .iter_mut()
            .find(|own| same_name(&own.name, &reflection.name) && same_name(&own.anchor, &reflection.anchor))
        {
            Some(own) => *own = reflection.into(),
            None => all.push(reflection.into()),
        }
    }

    /// Without a name, all of the anchor's.
    pub fn remove_reflections(&mut self, anchor: &str, name: Option<&str>) {
        self.revision += 1;
        let goes = |own: &Reflection| {
            same_name(&own.anchor, anchor) && name.is_none_or(|name| same_name(&own.name, name))
        };
        Rc::make_mut(&mut self.reflections).retain(|own| !goes(own));
    }

    /// The table's stamp, which it gets now if it has none.
    pub fn stamp(&mut self, table: &str) -> Result<u64> {
        if self.entries[self.position(table)?].stamp == 0 {
            self.last_stamp += 1;
            self.edit(table)?.stamp = self.last_stamp;
        }
        Ok(self.entries[self.position(table)?].stamp)
    }

    /// No table will get this stamp or a lower one anew.
    pub fn reserve_stamp(&mut self, stamp: u64) {
        self.last_stamp = self.last_stamp.max(stamp);
    }

    /// They are worked out when a query first needs them after a change.
    pub fn expansions(&self) -> Rc<Expansions> {
        if let Some((_, known)) =
            self.expansions.borrow().as_ref().filter(|(revision, _)| *revision == self.revision)
        {
            return known.clone();
        }
        let expansions = Rc::new(Expansions::of(self));
        self.expansions.replace(Some((self.revision, expansions.clone())));
        expansions
    }
}
