//! What is worked out from statistics alone. It outlasts the nodes, which rewrites and the search keep making anew.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use planlab_plan::{ColumnId, Expr, NodeId};

use super::class::Class;
use super::domain::Domain;
use super::sample::Sampler;

#[derive(Default)]
pub(super) struct Memory {
    pub sampler: Sampler,
    /// A scan's column after some conditions, which left rows with these bits. Without any, it is as in the table.
    pub columns: Cache<(NodeId, ColumnId, Vec<Expr>, u64), Rc<Domain>>,
    /// Both by the addresses of their members' domains, which the classes keep alive.
    pub classes: Cache<Vec<usize>, Rc<Class>>,
    pub factors: Cache<Vec<usize>, f64>,
}

pub(super) struct Cache<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Cache<K, V> {
        Cache(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// `make` may use the cache too.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let made = make();
        self.0.borrow_mut().insert(key, made.clone());
        made
    }
}
