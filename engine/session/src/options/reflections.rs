//! The options that say which reflections a query may use. The names are Dremio's.

use planlab_plan::{Result, same_name};

use super::{on_or_off, parse_switch};

/// Each with its description. All but the first take names with commas between them.
pub(super) const NAMED: [(&str, &str); 4] = [
    ("reflections.planning.no_reflections", "Whether queries leave all reflections aside"),
    (
        "reflections.planning.consider_reflections",
        "The only reflections that queries may use, if any are named",
    ),
    ("reflections.planning.exclude_reflections", "Reflections that queries may not use"),
    (
        "reflections.planning.choose_reflections",
        "Reflections that are used wherever they match, whatever that costs",
    ),
];

#[derive(Clone, Default)]
pub(crate) struct ReflectionOptions {
    pub is_off: bool,
    /// In the order of [`NAMED`].
    lists: [String; 3],
}

impl ReflectionOptions {
    pub(super) fn set(&mut self, position: usize, value: &str) -> Result<()> {
        match position.checked_sub(1) {
            Some(list) => value.trim().clone_into(&mut self.lists[list]),
            None => self.is_off = parse_switch("this option", value)?,
        }
        Ok(())
    }

    pub(super) fn show(&self, position: usize) -> String {
        position.checked_sub(1).map_or(on_or_off(self.is_off), |list| &self.lists[list]).to_owned()
    }

    /// The option that keeps the reflection from being used.
    pub fn objection(&self, name: &str) -> Option<&'static str> {
        let [considered, excluded, _] = &self.lists;
        let objects = [self.is_off, !considered.is_empty() && !has(considered, name), has(excluded, name)];
        objects.into_iter().position(|objects| objects).map(|position| NAMED[position].0)
    }

    pub fn forces(&self, name: &str) -> bool {
        has(&self.lists[2], name)
    }
}

fn has(list: &str, name: &str) -> bool {
    !list.is_empty() && list.split(',').any(|own| same_name(own.trim(), name))
}
