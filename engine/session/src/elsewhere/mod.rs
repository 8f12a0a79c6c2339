//! A step as a script for another engine, and where that script gets each table's rows.

mod files;
mod plain;

use std::rc::Rc;

use planlab_plan::{
    Error, Ids, Limit, Output, OutputColumn, Result, Scan, ScanColumn, TableDef, Type, Value,
};
use planlab_protocol::{ExportFormat, ExportedScript, OtherEngine, ScriptGap};
use planlab_sql::script::{CsvLayout, FileFormat, Files, Source, Table, script};
use planlab_sql::{Dialect, Gap, identifier};
use planlab_storage::table_name;

use crate::run::Allowance;
use crate::tables::first_free;
use crate::task::{Monitor, finish};
use crate::{Rows, Session, Traced};

/// A larger table is not written into the script.
const MOST_ROWS: u64 = 10_000;
const MOST_BYTES: usize = 2 << 20;

/// A file that a script reads, and that the caller has to write.
pub struct TableCopy {
    pub path: String,
    pub format: ExportFormat,
    pub rows: Rc<Rows>,
}

impl Session {
    /// The files that tables were read from, which no copy may replace.
    pub fn file_paths(&self) -> impl Iterator<Item = &str> {
        self.tables.entries().iter().flat_map(|entry| &entry.files).map(|file| file.path.as_str())
    }
}

impl Traced {
    /// With a `folder`, the tables that fit neither the engine's readers nor the script are to be copied there.
    pub fn elsewhere(
        &self,
        step: usize,
        engine: OtherEngine,
        folder: Option<&str>,
    ) -> Result<(ExportedScript, Vec<TableCopy>)> {
        let dialect = match engine {
            OtherEngine::Spark => Dialect::Spark,
            OtherEngine::DuckDb => Dialect::DuckDb,
            OtherEngine::Postgres => Dialect::Postgres,
        };
        let title = self.title_of(step)?;
        let plan = self.runner.bound(self.plan(step));
        let mut fetcher = Fetcher {
            traced: self,
            dialect,
            folder,
            gaps: Vec::new(),
            stems: Vec::new(),
            copies: Vec::new(),
        };
        let mut tables: Vec<Table> = Vec::new();
        for scan in plan.scans() {
            if tables.iter().all(|table| table.def.id != scan.table.id) {
                tables.push(Table { def: &scan.table, source: fetcher.source(scan)? });
            }
        }
        let script = script(&plan, dialect, &title, &tables, &fetcher.gaps);
        let gap = |Gap { what, why, is_blocking }| ScriptGap { what, why, is_blocking };
        Ok((
            ExportedScript { text: script.text, gaps: script.gaps.into_iter().map(gap).collect() },
            fetcher.copies,
        ))
    }

    fn title_of(&self, step: usize) -> Result<String> {
        let last = self.last_rewrite();
        match step {
            0 => Ok("the query as written".to_owned()),
            _ if step < last => Ok(format!("step {step} of {last}")),
            _ if step == last => Ok(format!("the final logical plan, step {last}")),
            _ if step < self.step_count() => Err(Error::unsupported(format!(
                "step {step} is the physical plan, whose methods SQL cannot say; the logical steps are 0 to {last}"
            ))),
            _ => Err(Error::binding(format!("there is no step {step}; the logical steps are 0 to {last}"))),
        }
    }
}

struct Fetcher<'a> {
    traced: &'a Traced,
    dialect: Dialect,
    folder: Option<&'a str>,
    gaps: Vec<Gap>,
    /// The names of the files that are asked for so far.
    stems: Vec<String>,
    copies: Vec<TableCopy>,
}

impl Fetcher<'_> {
    fn source(&mut self, scan: &Scan) -> Result<Source> {
        let entry = self.traced.runner.tables.entries().iter().find(|entry| entry.def.id == scan.table.id);
        let start = self.first_rows(scan, Some(MOST_ROWS + 1))?;
        let rows: Vec<Vec<Value>> = (0..start.count()).map(|index| start.values(index)).collect();
        let obstacle = match entry.and_then(|entry| files::readable(entry, self.dialect, &rows)) {
            Some(Ok(files)) => return Ok(Source::Files(files)),
            Some(Err(obstacle)) => format!("{} {obstacle}, and ", self.dialect.title()),
            None => String::new(),
        };
        let bytes: usize = rows.iter().flatten().map(|value| value.to_string().len()).sum();
        if rows.len() as u64 <= MOST_ROWS && bytes <= MOST_BYTES {
            return Ok(Source::Rows(rows));
        }
        self.copy(scan, &obstacle).map(Source::Files)
    }

    /// The file that planlab can write for the engine. Without a folder, that is left to the user.
    fn copy(&mut self, scan: &Scan, obstacle: &str) -> Result<Files> {
        let table: &TableDef = &scan.table;
        let (format, written, extension) = match self.dialect {
            Dialect::Postgres => {
                (FileFormat::Csv(CsvLayout { separator: ',', has_header: true }), ExportFormat::Csv, "csv")
            }
            _ => (FileFormat::Parquet, ExportFormat::Parquet, "parquet"),
        };
        let stem = first_free(table_name(&table.name).trim_start_matches('_'), |stem| {
            self.stems.iter().any(|own| own == stem)
        });
        let folder =
            self.folder.map(|folder| format!("{}/", folder.trim_end_matches('/'))).unwrap_or_default();
        let path = format!("{folder}{stem}.{extension}");
        self.stems.push(stem);
        let mut lacks = |what: String, why: String| self.gaps.push(Gap { what, why, is_blocking: true });
        let is_unreadable = |ty: Type| match self.dialect {
            Dialect::Postgres => ty == Type::Blob || ty.item().is_some_and(|item| !item.is_nested()),
            Dialect::Spark => matches!(ty, Type::Time | Type::Interval),
            _ => false,
        };
        for column in table.columns.iter().filter(|column| is_unreadable(column.ty)) {
            let why = format!(
                "{} cannot read {} from the file that planlab writes",
                self.dialect.title(),
                column.ty
            );
            lacks(format!("The column {} of {}", column.name, table.name), why);
        }
        if !files::is_plain_path(&path) || table.name.contains(char::is_control) {
            lacks(
                format!("The file {path}"),
                "the engine would misread its path or its table's name".to_owned(),
            );
        }
        match self.folder {
            Some(_) => self.copies.push(TableCopy {
                path: path.clone(),
                format: written,
                rows: self.first_rows(scan, None)?,
            }),
            None => lacks(
                format!("The rows of {}", table.name),
                format!(
                    "{obstacle}they are too many to write out, so the script expects them in {path}. To make that file, \
                     export the result of `SELECT * FROM {}`, or use `planlab export --data-dir`",
                    identifier(&table.name)
                ),
            ),
        }
        Ok(Files { format, paths: vec![path], partitioned_in: None, partition_columns: 0 })
    }

    /// All columns of the scan's table.
    fn first_rows(&self, scan: &Scan, fetch: Option<u64>) -> Result<Rc<Rows>> {
        let mut ids = Ids::new();
        let (mut columns, mut shown) = (Vec::new(), Vec::new());
        for (index, own) in scan.table.columns.iter().enumerate() {
            let column = ids.column(&own.name, &own.name, own.ty);
            shown.push(OutputColumn { name: own.name.clone(), column: column.clone() });
            columns.push(ScanColumn { column, index });
        }
        let input = ids.node(Scan { columns, filter: Vec::new(), ..scan.clone() }, None);
        let input = ids.node(Limit { input, order: Vec::new(), offset: 0, fetch, top_n: false }, None);
        let plan = ids.node(Output { input, columns: shown, order: Vec::new() }, None);
        let runner = self.traced.runner.aside();
        Ok(finish(runner.run(&plan, Allowance::Query, "", &Monitor::default()))?.rows)
    }
}
