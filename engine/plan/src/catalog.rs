//! What the planner knows of tables. Their rows are the storage crate's business.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{ColumnStats, Source, Type};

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
    /// For estimates only: the user may have made it up.
    pub rows: u64,
    pub rows_source: Source,
    /// None if it was not made of a file.
    pub file: Option<TableFile>,
    /// Set for the stored rows of a reflection, which no query can name.
    pub reflection: Option<Arc<Reflected>>,
}

#[derive(Clone, Debug)]
pub struct Reflected {
    /// A query that gives the same rows from the base tables, which it names in `tables`.
    pub sql: String,
    pub tables: Vec<String>,
    /// The columns by which its rows are laid out, so that a condition on one skips row groups.
    pub clustered: Vec<usize>,
    pub row_groups: usize,
}

#[derive(Clone, Debug)]
pub struct TableFile {
    pub path: String,
    /// As the `format` option names it: "csv", "parquet".
    pub format: String,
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

/// A way to reach a table's rows by the values of some columns, ascending, with NULLs last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessPath<'a> {
    /// None for the index that a key has by itself.
    pub name: Option<&'a str>,
    pub columns: &'a [usize],
}

#[derive(Clone, Debug)]
pub struct ColumnDef {
    pub name: String,
    pub ty: Type,
    /// Declared by the file's schema or by the table, and not merely true of today's rows.
    pub not_null: bool,
    pub stats: ColumnStats,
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
            rows_source: Source::AllRows,
            file: None,
            reflection: None,
        }
    }

    fn declares_the_same(&self, other: &TableDef) -> bool {
        let is_same =
            |(a, b): (&ColumnDef, &ColumnDef)| a.name == b.name && a.ty == b.ty && a.not_null == b.not_null;
        self.id == other.id
            && self.name == other.name
            && self.keys == other.keys
            && self.foreign_keys == other.foreign_keys
            && self.indexes == other.indexes
            && self.columns.len() == other.columns.len()
            && self.columns.iter().zip(&other.columns).all(is_same)
    }

    pub fn is_csv(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.format == "csv")
    }

    /// Its indexes, and then the keys that have none.
    pub fn access_paths(&self) -> impl Iterator<Item = AccessPath<'_>> {
        let named =
            self.indexes.iter().map(|index| AccessPath { name: Some(&index.name), columns: &index.columns });
        let bare = self.keys.iter().filter(|key| self.indexes.iter().all(|index| index.columns != **key));
        named.chain(bare.map(|columns| AccessPath { name: None, columns }))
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

/// A stored query. It is parsed and bound each time that it is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewDef {
    pub name: String,
    /// Names for its first columns, if CREATE VIEW gave any.
    pub columns: Vec<String>,
    /// One query. Its places are not those of the script that uses the view.
    pub sql: String,
}

/// The tables and views that a query may name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    tables: Vec<Arc<TableDef>>,
    views: Vec<Arc<ViewDef>>,
    /// The name or path of each file that became a table.
    files: Vec<(String, TableId)>,
    now: i64,
}

impl Catalog {
    /// When the statement began, in microseconds since 1970 in UTC. All its steps share that moment.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// Takes milliseconds since 1970.
    pub fn at(self, time: f64) -> Catalog {
        Catalog { now: (time * 1000.0) as i64, ..self }
    }

    pub fn add_view(&mut self, view: Arc<ViewDef>) {
        self.views.push(view);
    }

    pub fn add_file(&mut self, path: &str, table: TableId) {
        self.files.push((path.to_owned(), table));
    }

    pub fn view(&self, name: &str) -> Option<&Arc<ViewDef>> {
        self.views.iter().find(|view| same_name(&view.name, name))
    }

    pub fn views(&self) -> &[Arc<ViewDef>] {
        &self.views
    }

    /// The table that was made of a file, whatever it is called now. A browser gives no folders, so where
    /// no path is the same, the last parts decide, provided that only one file has that name.
    pub fn table_of_file(&self, path: &str) -> Option<&Arc<TableDef>> {
        fn base_name(path: &str) -> &str {
            path.rsplit(['/', '\\']).next().unwrap_or(path)
        }
        let mut namesakes = self.files.iter().filter(|(own, _)| same_name(base_name(own), base_name(path)));
        let exact = self.files.iter().find(|(own, _)| own == path);
        let (_, id) = exact.or_else(|| namesakes.next().filter(|_| namesakes.next().is_none()))?;
        self.tables.iter().find(|table| table.id == *id)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, _)| path.as_str())
    }

    pub fn table(&self, name: &str) -> Option<&Arc<TableDef>> {
        self.tables.iter().find(|table| same_name(&table.name, name))
    }

    pub fn tables(&self) -> &[Arc<TableDef>] {
        &self.tables
    }

    /// Whether every plan that is right under one is right under the other. Rows and statistics may differ.
    pub fn declares_the_same(&self, other: &Catalog) -> bool {
        self.views == other.views
            && self.files == other.files
            && self.tables.len() == other.tables.len()
            && self.tables.iter().zip(&other.tables).all(|(a, b)| a.declares_the_same(b))
    }
}

impl FromIterator<Arc<TableDef>> for Catalog {
    fn from_iter<I: IntoIterator<Item = Arc<TableDef>>>(tables: I) -> Catalog {
        Catalog { tables: tables.into_iter().collect(), ..Catalog::default() }
    }
}

/// Identifiers match without regard to case, quoted or not.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
