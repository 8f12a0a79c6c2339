//! The state that outlives a query, and that a restarted worker gets back.

use serde::{Deserialize, Serialize};

use crate::{Constraint, FileSource, ImportReport, SavedReflection, SourceFile, StatisticsState};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// Views are among them.
    pub tables: Vec<TableInfo>,
    pub waiting: Vec<Waiting>,
    pub loose_keys: Vec<LooseKey>,
    pub reflections: Vec<SavedReflection>,
    /// Options that differ from their defaults, and the switches that were set.
    pub settings: Vec<Setting>,
    /// The rules that are off although they are on by default, and the reverse.
    pub flipped_rules: Vec<String>,
}

/// A table that did not come back. All that is known of it is kept, until it does or the user removes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub table: TableInfo,
    pub reason: String,
    /// It is tried again only when the user asks, since it may be what stopped the engine.
    pub is_set_aside: bool,
}

/// A foreign key that is not in force, because one of its tables is waiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LooseKey {
    pub table: String,
    pub constraint: Constraint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableInfo {
    pub name: String,
    pub source: TableSource,
    /// Those that it really has.
    pub rows: u64,
    /// Empty for a view that no longer binds.
    pub columns: Vec<ColumnInfo>,
    /// Indexes are among them.
    pub constraints: Vec<Constraint>,
    /// Raised by each statement that changes its rows.
    pub version: u64,
    /// By which reflections know it. It stays while rows are only added, and is 0 while none needs it.
    pub stamp: u64,
    /// Where its rows are, in their order. None while they are just those of its source.
    pub parts: Option<Vec<Part>>,
    pub statistics: StatisticsState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    /// The row group with this number in the table's source.
    Original(u32),
    /// Rows that the page holds under this number.
    Saved(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableSource {
    /// Built in, under this name at first.
    Sample { name: String },
    /// Files that the page holds, and how they were read.
    File { source: FileSource, report: ImportReport },
    /// Made by CREATE TABLE.
    Created,
    /// A query, with the names that CREATE VIEW gave to its first columns.
    View { sql: String, columns: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnInfo {
    pub name: String,
    pub type_name: String,
    pub not_null: bool,
    /// Whether the column is part of a declared key.
    pub in_key: bool,
    pub default: Option<ColumnDefault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnDefault {
    /// As SQL. It is computed anew for each row.
    Expression(String),
    /// One more than the last number that was given out, which this is.
    Serial(i64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

impl Workspace {
    /// With those that are waiting.
    pub fn all_tables(&self) -> impl Iterator<Item = &TableInfo> {
        self.tables.iter().chain(self.waiting.iter().map(|waiting| &waiting.table))
    }

    /// The numbers of all that the page holds for it: rows of tables, and files of reflections.
    pub fn saved_parts(&self) -> impl Iterator<Item = u32> {
        let of_reflections = self.reflections.iter().flat_map(|reflection| &reflection.parts).copied();
        self.all_tables().flat_map(TableInfo::saved_parts).chain(of_reflections)
    }
}

impl LooseKey {
    /// The table that has the key, and the one that it refers to.
    pub fn ends(&self) -> [&str; 2] {
        [self.table.as_str(), self.constraint.reference().map_or(&self.table, |to| &to.table).as_str()]
    }
}

impl ColumnInfo {
    pub fn is_numeric(&self) -> bool {
        let base = self.type_name.split('(').next().filter(|_| !self.type_name.ends_with("[]"));
        base.is_some_and(|base| {
            base.ends_with("INT") || matches!(base, "INTEGER" | "DECIMAL" | "DOUBLE" | "REAL" | "FLOAT")
        })
    }
}

impl TableInfo {
    /// Whether it has statistics that were set by hand, and no rows.
    pub fn is_made_up(&self) -> bool {
        self.rows == 0 && !self.statistics.edits.is_empty()
    }

    pub fn file_source(&self) -> Option<&FileSource> {
        match &self.source {
            TableSource::File { source, .. } => Some(source),
            _ => None,
        }
    }

    pub fn files(&self) -> &[SourceFile] {
        self.file_source().map_or(&[], |source| &source.files)
    }

    /// The numbers of its rows that the page holds.
    pub fn saved_parts(&self) -> impl Iterator<Item = u32> {
        self.parts.iter().flatten().filter_map(|part| match part {
            Part::Saved(number) => Some(*number),
            Part::Original(_) => None,
        })
    }
}
