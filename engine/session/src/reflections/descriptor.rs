//! Version 1 of what is stored of a reflection besides its rows. `docs/reflections.md` describes it.
//!
//! Users hold data in this form. A change needs a new version, unless it adds a field that has a default.

use planlab_optimizer::reflection::{JoinDependency, JoinPair};
use planlab_plan::{ViewDef, counted};
use serde::{Deserialize, Serialize};

use crate::tables::Tables;

const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Descriptor {
    format: u32,
    /// Its kind, its columns, its layout and its lifetime, as the statement had them.
    pub definition: String,
    pub enabled: bool,
    /// Why it has no data.
    pub refusal: Option<String>,
    pub build: Option<Build>,
}

/// Times are milliseconds since 1970.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Build {
    /// The plan, as the query that binds to it with `views` at the time `refreshed_at`.
    pub plan: String,
    /// Each with its name, its column names and its query.
    pub views: Vec<(String, Vec<String>, String)>,
    pub normalization: u32,
    /// In hexadecimal.
    pub hash: String,
    /// The name and the type of each.
    pub columns: Vec<(String, String)>,
    /// The positions of those that are no measures, of those that it is laid out by, and of those that number buckets.
    pub dimensions: Vec<usize>,
    pub clustered: Vec<usize>,
    pub buckets: Vec<usize>,
    pub tables: Vec<SourceTable>,
    pub joins: Vec<StoredJoin>,
    /// The bytes of each Parquet file.
    pub files: Vec<u64>,
    pub rows: u64,
    pub refreshed_at: f64,
    pub expires_at: Option<f64>,
    pub took_ms: f64,
    pub method: Method,
    pub why: String,
}

/// A table as it was at the refresh.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SourceTable {
    pub name: String,
    /// See [`crate::tables::Entry::stamp`].
    pub stamp: u64,
    pub rows: u64,
    /// Why new rows of it call for a full refresh, if they do.
    pub needs_full: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredJoin {
    pub table: String,
    pub parent: String,
    pub columns: Vec<(String, String)>,
    pub with_null: u64,
    pub unmatched: u64,
    pub repeated: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    Full,
    Incremental,
    Skipped,
}

/// How the sources have changed since a refresh.
pub(crate) enum Drift<'a> {
    None,
    /// Each of these tables has so many more rows, and nothing else is new.
    Appended(Vec<(&'a SourceTable, u64)>),
    /// As this says.
    Other(String),
}

impl Descriptor {
    pub fn new(definition: &str) -> Descriptor {
        Descriptor {
            format: FORMAT,
            definition: definition.to_owned(),
            enabled: true,
            refusal: None,
            build: None,
        }
    }

    pub fn read(json: &str) -> Result<Descriptor, &'static str> {
        let damaged = "its descriptor is damaged";
        match serde_json::from_str::<Descriptor>(json) {
            Ok(descriptor) if descriptor.format == FORMAT => Ok(descriptor),
            _ if json.starts_with(r#"{"format":"#)
                && !json.starts_with(&format!(r#"{{"format":{FORMAT},"#)) =>
            {
                Err("it was made by a newer version of planlab")
            }
            _ => Err(damaged),
        }
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Build {
    pub fn source_names(&self) -> impl Iterator<Item = String> {
        self.tables.iter().map(|table| &table.name).chain(self.views.iter().map(|(name, ..)| name)).cloned()
    }

    pub fn drift(&self, tables: &Tables) -> Drift<'_> {
        for (name, columns, sql) in &self.views {
            match tables.view(name).map(|view| &**view) {
                Some(ViewDef { columns: own, sql: text, .. }) if (own, text) == (columns, sql) => {}
                Some(_) => return Drift::Other(format!("the view {name} has changed")),
                None => return Drift::Other(format!("there is no view {name} any more")),
            }
        }
        let mut appended = Vec::new();
        for source @ SourceTable { name, .. } in &self.tables {
            let Some(entry) = tables.get(name) else {
                return Drift::Other(format!("there is no table {name} any more"));
            };
            match entry
                .def
                .rows
                .checked_sub(source.rows)
                .filter(|_| entry.stamp == source.stamp && entry.stamp != 0)
            {
                Some(0) => {}
                Some(new) => appended.push((source, new)),
                None => return Drift::Other(format!("rows of {name} were changed, deleted or replaced")),
            }
        }
        if appended.is_empty() { Drift::None } else { Drift::Appended(appended) }
    }
}

impl Drift<'_> {
    pub fn words(&self) -> Option<String> {
        match self {
            Drift::None => None,
            Drift::Appended(tables) => {
                let each = tables
                    .iter()
                    .map(|(table, new)| format!("{} has {}", table.name, counted(*new, "new row")));
                Some(each.collect::<Vec<_>>().join(" and "))
            }
            Drift::Other(why) => Some(why.clone()),
        }
    }
}

impl Method {
    pub fn word(self) -> &'static str {
        ["full", "incremental", "skipped"][self as usize]
    }
}

impl StoredJoin {
    pub fn pair(&self) -> JoinPair {
        JoinPair { table: self.table.clone(), parent: self.parent.clone(), columns: self.columns.clone() }
    }

    pub fn dependency(&self) -> JoinDependency {
        let StoredJoin { with_null, unmatched, repeated, .. } = *self;
        JoinDependency { pair: self.pair(), with_null, unmatched, repeated }
    }
}
