//! What the planner knows of tables. Their rows are the storage crate's business.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Type, Value};

/// Stays with a table's data: a renamed table keeps it, and a replaced one gets another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId(pub u32);

#[derive(Clone, Debug)]
pub struct TableDef {
    pub id: TableId,
    pub name: String,
    pub columns: Vec<ColumnDef>,
    /// PRIMARY KEY and UNIQUE, as positions in `columns`. Rows with a NULL in a key may repeat it.
    pub keys: Vec<Vec<usize>>,
    pub foreign_keys: Vec<ForeignKey>,
    pub indexes: Vec<Index>,
    /// Raised by each statement that changes its rows.
    pub version: u64,
    /// For estimates only: no rewrite rests on it.
    pub rows: u64,
}

/// Each row without a NULL in `columns` has exactly one row in `table` that equals it on `referenced`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForeignKey {
    pub columns: Vec<usize>,
    pub table: TableId,
    /// A key of that table, in the order of `columns`.
    pub referenced: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub name: String,
    pub columns: Vec<usize>,
    /// A unique index is also among its table's keys.
    pub unique: bool,
}

#[derive(Clone, Debug)]
pub struct ColumnDef {
    pub name: String,
    pub ty: Type,
    /// Declared by the file's schema or by the table, and not merely true of today's rows.
    pub not_null: bool,
    pub stats: ColumnStats,
}

/// What is cheaply known of a column's values, for estimates only.
#[derive(Clone, Debug, Default)]
pub struct ColumnStats {
    pub min: Option<Value>,
    pub max: Option<Value>,
    pub distinct: Option<u64>,
    pub nulls: Option<u64>,
}

impl TableDef {
    /// Without keys or indexes.
    pub fn new(id: TableId, name: impl Into<String>, columns: Vec<ColumnDef>, rows: u64) -> TableDef {
        let name = name.into();
        TableDef {
            id,
            name,
            columns,
            keys: Vec::new(),
            foreign_keys: Vec::new(),
            indexes: Vec::new(),
            version: 1,
            rows,
        }
    }
}

impl PartialEq for TableDef {
    fn eq(&self, other: &TableDef) -> bool {
        self.id == other.id
    }
}

impl Eq for TableDef {}

impl Hash for TableDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// The tables that a query may name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    tables: Vec<Arc<TableDef>>,
}

impl Catalog {
    pub fn table(&self, name: &str) -> Option<&Arc<TableDef>> {
        self.tables.iter().find(|table| same_name(&table.name, name))
    }

    pub fn tables(&self) -> &[Arc<TableDef>] {
        &self.tables
    }
}

impl FromIterator<Arc<TableDef>> for Catalog {
    fn from_iter<I: IntoIterator<Item = Arc<TableDef>>>(tables: I) -> Catalog {
        Catalog { tables: tables.into_iter().collect() }
    }
}

/// Identifiers match without regard to case, quoted or not.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
