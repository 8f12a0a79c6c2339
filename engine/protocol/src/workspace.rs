//! The state that outlives a query, and that a restarted worker gets back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    pub tables: Vec<TableInfo>,
    /// Options that differ from their defaults, and the switches that were set.
    pub settings: Vec<Setting>,
    /// The rules that are off although they are on by default, and the reverse.
    pub flipped_rules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableInfo {
    pub name: String,
    pub source: TableSource,
    pub rows: u64,
    pub columns: Vec<ColumnInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableSource {
    /// Built in, under this name at first.
    Sample { name: String },
    /// A file that the page holds under this id.
    File { file: u32, file_name: String, bytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnInfo {
    pub name: String,
    pub type_name: String,
    pub not_null: bool,
    /// Whether the column is part of a declared key.
    pub in_key: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
}
