//! Names that are kept apart by a number.

use std::collections::HashMap;

/// Hands out names that differ even without regard to case.
#[derive(Clone, Debug, Default)]
pub struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    pub fn is_taken(&self, name: &str) -> bool {
        self.0.contains_key(&name.to_lowercase())
    }

    /// `wanted` itself, or with `_2`, `_3` and so on if it is taken.
    pub fn take(&mut self, wanted: &str) -> String {
        let key = wanted.to_lowercase();
        let mut suffix = self.0.get(&key).copied().unwrap_or(1);
        let mut name = wanted.to_owned();
        while self.is_taken(&name) {
            suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        self.0.insert(name.to_lowercase(), 1);
        self.0.insert(key, suffix);
        name
    }
}
