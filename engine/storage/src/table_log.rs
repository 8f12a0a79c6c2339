//! Delta Lake, Iceberg and Hudi folders, in which a log says which Parquet files hold today's rows.

use std::collections::BTreeMap;

use planlab_plan::Result;
use serde::Deserialize;

use crate::partitions::percent_decoded;
use crate::{DataFile, ReadRequest, read_up_to, unreadable};

const MOST_COMMIT_BYTES: u64 = 128 << 20;
const WAY_OUT: &str = "export the table as plain Parquet files";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LogKind {
    Delta,
    Iceberg,
    Hudi,
}

/// If this is a file of a table's log: the table's folder, and its kind.
pub(crate) fn log_of(path: &str) -> Option<(&str, LogKind)> {
    let (folder, name) = path.rsplit_once('/')?;
    let (table, folder) = folder.rsplit_once('/').unwrap_or(("", folder));
    match folder {
        "_delta_log" if name.ends_with(".json") || name.ends_with(".parquet") => {
            Some((table, LogKind::Delta))
        }
        "metadata" if name.ends_with(".metadata.json") => Some((table, LogKind::Iceberg)),
        ".hoodie" if name == "hoodie.properties" => Some((table, LogKind::Hudi)),
        _ => None,
    }
}

/// A file of a log that was given by itself is read like any other.
pub(crate) fn has_table_log(request: &ReadRequest) -> bool {
    request.files.iter().any(|file| file.path != request.name && log_of(&file.path).is_some())
}

/// Goes through the commits of a Delta table, one in each turn.
pub(crate) struct Replay {
    request: ReadRequest,
    by_path: BTreeMap<String, DataFile>,
    version: u64,
    /// The files that have been added and not removed, each with whether some of its rows are deleted.
    live: BTreeMap<String, bool>,
}

/// One line of a commit.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action {
    add: Option<FileAction>,
    remove: Option<FileAction>,
    meta_data: Option<TableSettings>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileAction {
    path: String,
    deletion_vector: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TableSettings {
    #[serde(default)]
    configuration: BTreeMap<String, String>,
    #[serde(default)]
    partition_columns: Vec<String>,
}

impl Replay {
    pub fn new(request: ReadRequest) -> Replay {
        let by_path = request.files.iter().map(|file| (file.path.clone(), file.clone())).collect();
        Replay { request, by_path, version: 0, live: BTreeMap::new() }
    }

    /// In the end, gives the request with only the files of the latest version.
    pub fn advance(&mut self) -> Result<Option<ReadRequest>> {
        self.step().map_err(|cause| unreadable(&self.request.name, cause))
    }

    fn step(&mut self) -> std::result::Result<Option<ReadRequest>, String> {
        let folder = match self.by_path.keys().find_map(|path| log_of(path)) {
            Some(("", LogKind::Delta)) => String::new(),
            Some((folder, LogKind::Delta)) => format!("{folder}/"),
            Some((_, LogKind::Iceberg)) => return Err(refused("an Iceberg table")),
            _ => return Err(refused("a Hudi table")),
        };
        let next = format!("{folder}_delta_log/{:020}", self.version);
        if let Some(commit) = self.by_path.get(&format!("{next}.json")).cloned() {
            self.version += 1;
            return self.apply(&commit, &folder).map(|()| None);
        }
        let is_later = |path: &String| *path >= next && log_of(path).is_some();
        if self.by_path.keys().any(|path| !path.starts_with(&folder)) {
            return Err(format!("it holds the Delta table {folder} among other files; load that by itself"));
        } else if self.by_path.keys().any(is_later) {
            return Err(refused("a Delta table whose early commits are gone"));
        } else if self.live.values().any(|has_deletions| *has_deletions) {
            return Err(refused("a Delta table with deletion vectors"));
        } else if self.live.is_empty() {
            return Err("it is a Delta table without any rows".into());
        }
        let file =
            |path| self.by_path.get(path).cloned().ok_or_else(|| format!("its part {path} is missing"));
        let files = self.live.keys().map(file).collect::<std::result::Result<_, _>>()?;
        Ok(Some(ReadRequest { files, ..self.request.clone() }))
    }

    fn apply(&mut self, commit: &DataFile, folder: &str) -> std::result::Result<(), String> {
        let damaged = |error: &dyn ToString| format!("{} is damaged ({})", commit.path, error.to_string());
        if commit.bytes.size() > MOST_COMMIT_BYTES {
            return Err(refused("a Delta table with a very large commit"));
        }
        let bytes = read_up_to(&*commit.bytes, 0, usize::MAX).map_err(|error| damaged(&error))?;
        let text = String::from_utf8(bytes).map_err(|error| damaged(&error))?;
        let mut added = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let action: Action = serde_json::from_str(line).map_err(|error| damaged(&error))?;
            let path = |file: &FileAction| format!("{folder}{}", percent_decoded(&file.path));
            action.remove.and_then(|file| self.live.remove(&path(&file)));
            added.extend(action.add.map(|file| (path(&file), file.deletion_vector.is_some())));
            if let Some(TableSettings { configuration, partition_columns }) = action.meta_data {
                let setting = |name: &str| configuration.get(name).map(String::as_str);
                if setting("delta.columnMapping.mode").is_some_and(|mode| mode != "none") {
                    return Err(refused("a Delta table with mapped column names"));
                } else if !partition_columns.is_empty()
                    && setting("delta.randomizeFilePrefixes") == Some("true")
                {
                    return Err(refused("a Delta table whose folders do not name its partitions"));
                }
            }
        }
        self.live.extend(added);
        Ok(())
    }
}

fn refused(what: &str) -> String {
    format!("it is {what}, and its files alone do not tell today's rows; {WAY_OUT}")
}
