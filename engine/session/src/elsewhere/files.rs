//! Whether another engine can read a table's files as planlab did.

use planlab_plan::{Type, Value};
use planlab_protocol::{ImportOptions, ImportReport, LayoutWindow, TYPE_OPTION_PREFIX, TableSource};
use planlab_sql::Dialect;
use planlab_sql::script::{CsvLayout, FileFormat, Files};
use planlab_storage::is_data_file;

use super::plain::Start;
use crate::tables::Entry;

const NOT_PLAIN: &str = "would not read its file as planlab does";

/// Each option of the text readers that other engines lack, with the values at which it does nothing.
const IDLE_OPTIONS: [(&str, &[&str]); 11] = [
    ("encoding", &["utf-8"]),
    ("header_types", &["false"]),
    ("skip", &["0"]),
    ("footer", &["0"]),
    ("ragged_rows", &["refuse"]),
    ("quote", &["\""]),
    ("escape", &["doubled"]),
    ("comment", &["none"]),
    ("trim", &["false"]),
    ("missing", &["auto", "none"]),
    ("path", &["$"]),
];

/// Spark and DuckDB take these for wildcards, and psql's command ends with its line.
pub(super) fn is_plain_path(path: &str) -> bool {
    !path.contains(|character: char| "*?[]{},\\".contains(character) || character.is_control())
}

/// None if the table is not just its files. The error completes a sentence about the engine. `rows` are the first.
pub(super) fn readable(
    entry: &Entry,
    dialect: Dialect,
    rows: &[Vec<Value>],
) -> Option<Result<Files, &'static str>> {
    match &entry.source {
        TableSource::File { source, report } if entry.def.version == 1 => {
            let is_retyped = source.options.keys().any(|option| option.starts_with(TYPE_OPTION_PREFIX));
            Some(
                Reading { entry, dialect, report, options: report.as_options(), is_retyped }
                    .files(&source.name, rows),
            )
        }
        _ => None,
    }
}

struct Reading<'a> {
    entry: &'a Entry,
    dialect: Dialect,
    report: &'a ImportReport,
    options: ImportOptions,
    is_retyped: bool,
}

impl Reading<'_> {
    fn option(&self, name: &str) -> &str {
        self.options.get(name).map_or("", String::as_str)
    }

    fn files(&self, folder: &str, rows: &[Vec<Value>]) -> Result<Files, &'static str> {
        let Entry { def, files, .. } = self.entry;
        let is_postgres = self.dialect == Dialect::Postgres;
        let mut paths: Vec<String> = files.iter().map(|file| file.path.clone()).collect();
        let is_hidden =
            |path: &String| path.rsplit('/').next().is_some_and(|name| name.starts_with(['_', '.']));
        if !paths.iter().all(|path| is_plain_path(path) && !is_hidden(path))
            || def.name.contains(char::is_control)
        {
            return Err("would misread the name of its file");
        }
        let is_partitioned = self.option("partitions") == "true";
        let is_key = |name: &str| paths.iter().any(|path| path.contains(&format!("/{name}=")));
        let keys =
            def.columns.iter().rev().take_while(|column| is_partitioned && is_key(&column.name)).count();
        let stored = &def.columns[..def.columns.len() - keys];
        let format = match self.option("format") {
            _ if is_postgres && is_partitioned => return Err("reads no partitioned folders"),
            // Pasted text and a pipe leave no file behind.
            _ if files.len() == 1 && !is_data_file(&paths[0]) => return Err("has no file to read"),
            "parquet" if !is_postgres => {
                paths = self.parquet_paths().ok_or(NOT_PLAIN)?;
                FileFormat::Parquet
            }
            format @ ("csv" | "json") if format == "csv" || !is_postgres => {
                let start = files.first().and_then(|file| Start::of(file, stored, rows)).ok_or(NOT_PLAIN)?;
                let is_checked_whole = start.is_whole && files.len() == 1 && rows.len() as u64 == def.rows;
                self.text_format(&start)
                    .filter(|_| is_checked_whole || self.is_unremarkable())
                    .ok_or(NOT_PLAIN)?
            }
            _ => return Err("does not read files of its format"),
        };
        let is_odd =
            |ty: Type| matches!(ty, Type::Time | Type::Interval | Type::HugeInt | Type::Json | Type::Null);
        if self.dialect == Dialect::Spark && def.columns.iter().any(|column| is_odd(column.ty)) {
            return Err("does not read all of its columns' types");
        }
        Ok(Files {
            format,
            paths,
            partitioned_in: is_partitioned.then(|| folder.to_owned()),
            partition_columns: keys,
        })
    }

    /// Whether the part of the files that was not compared is likely to be as plain as their start.
    fn is_unremarkable(&self) -> bool {
        self.report.remarks.is_empty() && !self.is_retyped
    }

    fn text_format(&self, start: &Start) -> Option<FileFormat> {
        let is_idle = |(option, values): &(&str, &[&str])| {
            self.options.get(*option).is_none_or(|value| values.contains(&value.as_str()))
        };
        if !IDLE_OPTIONS.iter().all(is_idle) {
            return None;
        }
        if self.option("format") == "json" {
            return start.as_json();
        }
        let separator = match self.option("separator") {
            "tab" => '\t',
            "space" | "\\" => return None,
            mark => mark.chars().next()?,
        };
        let layout = CsvLayout { separator, has_header: self.option("header") == "true" };
        start.is_csv(layout).then_some(FileFormat::Csv(layout))
    }

    /// The files that hold its rows, which in a Delta Lake folder are not all. None if a type is in the way.
    fn parquet_paths(&self) -> Option<Vec<String>> {
        let layout = self.entry.data.as_ref()?.layout(LayoutWindow::ALL)?;
        // DuckDB's columns are cast, but Spark's are only declared.
        let unknown: &[&str] = match self.dialect {
            Dialect::Spark => &["NANOS", "UUID", "FLOAT16", "VARIANT", "ENUM"],
            _ => &["VARIANT"],
        };
        let mut types = layout
            .groups
            .iter()
            .flat_map(|group| &group.chunks)
            .filter_map(|chunk| chunk.logical_type.as_ref());
        let mut paths: Vec<String> = layout.groups.iter().map(|group| group.file.clone()).collect();
        paths.dedup();
        let is_known = !types.any(|ty| unknown.iter().any(|word| ty.contains(word)));
        (is_known && !self.is_retyped && !paths.is_empty()).then_some(paths)
    }
}
