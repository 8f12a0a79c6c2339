//! The statements that give another engine a table. They make only temporary objects, and can run again.

use planlab_plan::{ColumnDef, TableDef, Type, Value, comma_separated};

use crate::Dialect;
use crate::print::Target;

pub struct Table<'a> {
    pub def: &'a TableDef,
    pub source: Source,
}

pub enum Source {
    Rows(Vec<Vec<Value>>),
    Files(Files),
}

/// The engine must be able to read them as they are. PostgreSQL takes only CSV without partitions.
pub struct Files {
    pub format: FileFormat,
    pub paths: Vec<String>,
    /// The folder, if its inner folders give the last `partition_columns` columns their values.
    pub partitioned_in: Option<String>,
    pub partition_columns: usize,
}

#[derive(Clone, Copy)]
pub enum FileFormat {
    Parquet,
    Csv(CsvLayout),
    JsonLines,
    JsonArray,
}

/// Quotes are `"`, and are doubled within quotes. An empty field without quotes is NULL.
#[derive(Clone, Copy)]
pub struct CsvLayout {
    pub separator: char,
    pub has_header: bool,
}

fn quoted(text: impl AsRef<str>) -> String {
    Value::text(text).to_literal()
}

fn lines(items: impl Iterator<Item = String>) -> String {
    format!("\n  {}", items.collect::<Vec<_>>().join(",\n  "))
}

impl Table<'_> {
    pub(super) fn definition(&self, target: &Target) -> String {
        let name = target.table_name(&self.def.name);
        let columns = self.columns(target);
        match (target.dialect, &self.source) {
            (Dialect::Postgres, source) => {
                let filling = match source {
                    Source::Rows(rows) => self.insert(target, &name, rows),
                    Source::Files(files) => copy(&name, files),
                };
                format!(
                    "DROP TABLE IF EXISTS pg_temp.{name};\nCREATE TEMP TABLE {name} {columns};{filling}\nANALYZE {name};"
                )
            }
            (Dialect::Spark, Source::Rows(rows)) => {
                format!("CREATE OR REPLACE TEMP VIEW {name} AS\n{};", self.spark_rows(target, rows))
            }
            (Dialect::Spark, Source::Files(files)) => {
                format!("CREATE OR REPLACE TEMP VIEW {name} {columns}\nUSING {};", spark_reader(files))
            }
            (_, Source::Rows(rows)) => {
                format!("CREATE OR REPLACE TEMP TABLE {name} {columns};{}", self.insert(target, &name, rows))
            }
            (_, Source::Files(files)) => {
                let (list, reader) = (self.typed_list(target), self.duckdb_reader(target, files));
                format!("CREATE OR REPLACE TEMP VIEW {name} AS\nSELECT{list}\nFROM {reader};")
            }
        }
    }

    fn columns(&self, target: &Target) -> String {
        let column = |ColumnDef { name, ty, .. }: &ColumnDef| {
            let is_text = matches!(ty.item().unwrap_or(*ty), Type::Text | Type::Json);
            let collation =
                if is_text && target.dialect == Dialect::Postgres { " COLLATE \"C\"" } else { "" };
            format!("{} {}{collation}", target.name(name), target.type_name(*ty))
        };
        format!("({}\n)", lines(self.def.columns.iter().map(column)))
    }

    fn typed_list(&self, target: &Target) -> String {
        let typed = |column: &ColumnDef| {
            let name = target.name(&column.name);
            format!("CAST({name} AS {}) AS {name}", target.type_name(column.ty))
        };
        lines(self.def.columns.iter().map(typed))
    }

    fn values(&self, target: &Target, rows: &[Vec<Value>]) -> String {
        let cell = |(value, column): (&Value, &ColumnDef)| target.cell(value, column.ty);
        let row =
            |row: &Vec<Value>| format!("({})", comma_separated(row.iter().zip(&self.def.columns).map(cell)));
        format!("VALUES{}", lines(rows.iter().map(row)))
    }

    fn insert(&self, target: &Target, name: &str, rows: &[Vec<Value>]) -> String {
        if rows.is_empty() {
            String::new()
        } else {
            format!("\nINSERT INTO {name} {};", self.values(target, rows))
        }
    }

    /// A table would be written to its warehouse, so the rows are a view.
    fn spark_rows(&self, target: &Target, rows: &[Vec<Value>]) -> String {
        let names = comma_separated(self.def.columns.iter().map(|column| target.name(&column.name)));
        let (values, end) = match rows {
            [] => (self.values(target, &[vec![Value::Null; self.def.columns.len()]]), "\nWHERE FALSE"),
            _ => (self.values(target, rows), ""),
        };
        format!("SELECT{}\nFROM ({values}\n) AS t ({names}){end}", self.typed_list(target))
    }

    fn duckdb_reader(&self, target: &Target, files: &Files) -> String {
        let stored = &self.def.columns[..self.def.columns.len().saturating_sub(files.partition_columns)];
        let typed =
            |column: &ColumnDef| format!("{}: {}", quoted(&column.name), quoted(target.type_name(column.ty)));
        let columns = format!("columns = {{{}}}", comma_separated(stored.iter().map(typed)));
        let (function, options) = match files.format {
            FileFormat::Parquet => ("read_parquet", "union_by_name = true".to_owned()),
            FileFormat::Csv(CsvLayout { separator, has_header }) => (
                "read_csv",
                format!(
                    "auto_detect = false, header = {has_header}, delim = {}, quote = '\"', escape = '\"',\n  \
                     allow_quoted_nulls = false, {columns}",
                    quoted(separator.to_string())
                ),
            ),
            FileFormat::JsonLines => ("read_json", format!("format = 'newline_delimited', {columns}")),
            FileFormat::JsonArray => ("read_json", format!("format = 'array', {columns}")),
        };
        let partitions =
            if files.partitioned_in.is_some() { "true, hive_types_autocast = false" } else { "false" };
        let paths = comma_separated(files.paths.iter().map(quoted));
        format!("{function}(\n  [{paths}], hive_partitioning = {partitions},\n  {options}\n)")
    }
}

/// psql's command, which reads the file on the client's side.
fn copy(name: &str, files: &Files) -> String {
    let FileFormat::Csv(CsvLayout { separator, has_header }) = files.format else { return String::new() };
    let options = format!("FORMAT csv, HEADER {has_header}, DELIMITER {}", quoted(separator.to_string()));
    files.paths.iter().map(|path| format!("\n\\copy {name} FROM {} WITH ({options})", quoted(path))).collect()
}

fn spark_reader(files: &Files) -> String {
    let (format, options) = match files.format {
        FileFormat::Parquet => ("parquet", String::new()),
        // Unless another text stands for NULL, so does "".
        FileFormat::Csv(CsvLayout { separator, has_header }) => (
            "csv",
            format!(
                ", header '{has_header}', sep {}, escape '\"', multiLine 'true', nullValue '\u{1}',\n  \
                 positiveInf 'Infinity', negativeInf '-Infinity', mode 'FAILFAST'",
                quoted(separator.to_string())
            ),
        ),
        FileFormat::JsonLines => ("json", ", mode 'FAILFAST'".to_owned()),
        FileFormat::JsonArray => ("json", ", multiLine 'true', mode 'FAILFAST'".to_owned()),
    };
    let base = files.partitioned_in.as_ref().map(|folder| format!(", basePath {}", quoted(folder)));
    let place = match files.paths.as_slice() {
        [only] => format!("path {}", quoted(only)),
        paths => format!("path {}", quoted(as_glob(paths))),
    };
    format!("{format} OPTIONS (\n  {place}{}{options}\n)", base.unwrap_or_default())
}

/// Names just these files, since their folder may hold others.
fn as_glob(paths: &[String]) -> String {
    let first = paths.first().map_or("", String::as_str);
    let folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    let folder =
        folders.into_iter().find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or("");
    format!("{folder}{{{}}}", paths.iter().map(|path| &path[folder.len()..]).collect::<Vec<_>>().join(","))
}
