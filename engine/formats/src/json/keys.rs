//! The names of the members of rows.

use hashbrown::HashMap;
use planlab_plan::json;

/// Finds the field for a member. A name that comes twice in one row has two fields.
#[derive(Default)]
pub(super) struct Keys {
    all: Vec<Key>,
    by_name: HashMap<String, usize>,
    /// Members mostly come in the same order in each row.
    likely: usize,
    /// How many rows were started.
    pub row: u64,
}

struct Key {
    name: String,
    fields: Vec<usize>,
    last_row: u64,
    uses_in_row: usize,
}

impl Keys {
    pub fn start_row(&mut self) {
        (self.row, self.likely) = (self.row + 1, 0);
    }

    pub fn find(&mut self, name: &str) -> Option<usize> {
        let is_likely = self.all.get(self.likely).is_some_and(|key| key.name == name);
        let at = if is_likely { self.likely } else { *self.by_name.get(name)? };
        let key = &mut self.all[at];
        key.uses_in_row = if key.last_row == self.row { key.uses_in_row + 1 } else { 1 };
        (key.last_row, self.likely) = (self.row, at + 1);
        key.fields.get(key.uses_in_row - 1).copied()
    }

    /// Adds the field that [`Keys::find`] has just missed.
    pub fn add(&mut self, name: &str, field: usize) {
        let at = *self.by_name.entry_ref(name).or_insert(self.all.len());
        if at == self.all.len() {
            self.all.push(Key {
                name: name.to_owned(),
                fields: Vec::new(),
                last_row: self.row,
                uses_in_row: 1,
            });
        }
        self.all[at].fields.push(field);
    }
}

/// An array's items go by their places, and a plain value is called `value`.
pub(super) fn each_member(record: &str, item_names: &[String], mut visit: impl FnMut(&str, &str)) {
    match record.as_bytes().first() {
        Some(b'{') => json::members(record).for_each(|(name, text)| visit(&json::unquoted(name), text)),
        Some(b'[') => json::items(record).enumerate().for_each(|(at, text)| match item_names.get(at) {
            Some(name) => visit(name, text),
            None => visit(&format!("column{}", at + 1), text),
        }),
        Some(b'n') => {}
        _ => visit("value", record),
    }
}
