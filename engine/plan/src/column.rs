//! Columns, which are identified by a query-wide id and never by position.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(pub(crate) u32);

/// Made by [`crate::Ids::column`]. Cheap to clone, and equal by id.
#[derive(Clone)]
pub struct Column(Arc<ColumnData>);

struct ColumnData {
    id: ColumnId,
    name: String,
    label: String,
    ty: Type,
}

impl Column {
    pub(crate) fn new(id: ColumnId, name: String, label: String, ty: Type) -> Column {
        Column(Arc::new(ColumnData { id, name, label, ty }))
    }

    pub fn id(&self) -> ColumnId {
        self.0.id
    }

    /// A short name that other columns may share: `sal`, `sum`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What people see, unique in the query: `e.sal`, `sum(e.sal)`.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn ty(&self) -> Type {
        self.0.ty
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Column) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Column {}

impl Hash for Column {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

/// A set of column ids, as bits. The last word is never zero, so equal sets have equal words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ColumnSet(SmallVec<[u64; 2]>);

impl ColumnSet {
    pub fn new() -> ColumnSet {
        ColumnSet::default()
    }

    pub fn insert(&mut self, column: &Column) {
        let bit = column.id().0 as usize;
        self.grow_to(bit / 64 + 1);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    pub fn insert_all(&mut self, other: &ColumnSet) {
        self.grow_to(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    pub fn contains(&self, column: &Column) -> bool {
        let bit = column.id().0 as usize;
        self.word(bit / 64) & (1 << (bit % 64)) != 0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_subset(&self, other: &ColumnSet) -> bool {
        self.0.iter().enumerate().all(|(index, word)| word & !other.word(index) == 0)
    }

    pub fn intersects(&self, other: &ColumnSet) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    pub fn union(&self, other: &ColumnSet) -> ColumnSet {
        let mut both = self.clone();
        both.insert_all(other);
        both
    }

    pub fn intersection(&self, other: &ColumnSet) -> ColumnSet {
        self.masked(|index| other.word(index))
    }

    pub fn difference(&self, other: &ColumnSet) -> ColumnSet {
        self.masked(|index| !other.word(index))
    }

    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    fn grow_to(&mut self, words: usize) {
        if self.0.len() < words {
            self.0.resize(words, 0);
        }
    }

    fn masked(&self, mask: impl Fn(usize) -> u64) -> ColumnSet {
        let mut kept = self.clone();
        kept.0.iter_mut().enumerate().for_each(|(index, word)| *word &= mask(index));
        while kept.0.last() == Some(&0) {
            kept.0.pop();
        }
        kept
    }
}

impl<'a> Extend<&'a Column> for ColumnSet {
    fn extend<I: IntoIterator<Item = &'a Column>>(&mut self, columns: I) {
        columns.into_iter().for_each(|column| self.insert(column));
    }
}

impl<'a> FromIterator<&'a Column> for ColumnSet {
    fn from_iter<I: IntoIterator<Item = &'a Column>>(columns: I) -> ColumnSet {
        let mut set = ColumnSet::new();
        set.extend(columns);
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(ids: &[u32]) -> ColumnSet {
        let column = |id: &u32| Column::new(ColumnId(*id), String::new(), String::new(), Type::Integer);
        ids.iter().map(column).collect::<Vec<_>>().iter().collect()
    }

    #[test]
    fn sets_of_different_widths_compare_by_their_members() {
        assert_eq!(set(&[1, 200]).difference(&set(&[200])), set(&[1]));
        assert!(set(&[1, 200]).intersection(&set(&[2])).is_empty());
        assert!(set(&[1]).is_subset(&set(&[1, 200])));
        assert!(!set(&[1, 200]).is_subset(&set(&[1])));
        assert_eq!(set(&[1]).union(&set(&[70, 200])).len(), 3);
    }
}
