//! Making tables of files: reading them with pauses, naming the tables, and replacing those of an earlier drop.

use std::task::Poll;

use planlab_plan::{Error, ErrorKind, Result};
use planlab_protocol::{FileSource, ImportOptions, ImportReport, Remark, SHEET_OPTION, TableSource};
use planlab_storage::{DataFile, Formats, Import, ReadRequest, Table, table_name};

use crate::tables::Tables;
use crate::task::Monitor;
use crate::{Later, LoadLater};

pub(crate) struct Loader<'a> {
    pub formats: &'a dyn Formats,
    pub later: LoadLater,
    pub monitor: &'a Monitor,
}

/// A table that has no name yet.
pub(crate) struct Loaded {
    data: Table,
    options: ImportOptions,
    report: ImportReport,
    files: Vec<DataFile>,
}

impl Loader<'_> {
    /// Waits until a reader or a writer can be asked for.
    pub async fn load_formats(&self) -> Result<()> {
        self.wait_for("Loading the file formats", || self.formats.load()).await
    }

    pub async fn load_later(&self) -> Result<&'static Later> {
        self.wait_for("Loading the rest of the engine", self.later).await
    }

    async fn wait_for<T>(&self, activity: &str, load: impl Fn() -> Poll<T>) -> T {
        loop {
            match load() {
                Poll::Ready(outcome) => return outcome,
                Poll::Pending => self.monitor.wait(activity).await,
            }
        }
    }

    async fn start(&self, request: ReadRequest) -> Result<Import> {
        if Import::is_parquet(&request) {
            return Ok((self.load_later().await?.import_parquet)(request));
        }
        self.load_formats().await?;
        Ok(Import::of_other(request, self.formats))
    }

    /// The report comes even if the table does not.
    pub async fn read(&self, request: ReadRequest) -> (Result<Table>, ImportReport) {
        if request.files.is_empty() {
            return (
                Err(Error::data(format!("{} holds no data file", request.name))),
                ImportReport::default(),
            );
        }
        let activity = format!("Reading {}", request.name);
        let mut import = match self.start(request).await {
            Ok(import) => import,
            Err(error) => return (Err(error), ImportReport::default()),
        };
        loop {
            match import.advance().transpose() {
                Some(outcome) => return (outcome, import.report()),
                None => self.monitor.pause(&activity, 0, Some(import.fraction())).await,
            }
        }
    }

    /// The table that is asked for, and with `every_sheet` one for each other sheet of a workbook.
    pub async fn read_tables(&self, request: ReadRequest, every_sheet: bool) -> Result<Vec<Loaded>> {
        let (data, report) = self.read(request.clone()).await;
        let is_wanted = every_sheet && !request.options.contains_key(SHEET_OPTION);
        let other_sheets = if is_wanted { report.other_sheets.clone() } else { Vec::new() };
        let mut tables = vec![Loaded {
            data: data?,
            options: request.options.clone(),
            report,
            files: request.files.clone(),
        }];
        let mut most_bytes = request.most_bytes;
        for sheet in other_sheets {
            let options = ImportOptions::from([(SHEET_OPTION.to_owned(), sheet.clone())]);
            most_bytes = most_bytes.saturating_sub(tables.last().map_or(0, Loaded::memory));
            match self.read(ReadRequest { options: options.clone(), most_bytes, ..request.clone() }).await {
                (Ok(data), report) => {
                    tables.push(Loaded { data, options, report, files: request.files.clone() })
                }
                (Err(error), _) if error.kind == ErrorKind::Limit => return Err(error),
                (Err(error), _) => {
                    let text = format!("The sheet {sheet} is left out: {}.", error.message);
                    tables[0].report.remarks.push(Remark { text, doubt: Some(SHEET_OPTION.to_owned()) });
                }
            }
        }
        Ok(tables)
    }
}

impl Loaded {
    fn memory(&self) -> u64 {
        self.data
            .segments()
            .iter()
            .filter_map(|segment| segment.piece())
            .map(|piece| piece.memory() as u64)
            .sum()
    }

    pub fn put_as(self, tables: &mut Tables, name: &str, source: &FileSource) {
        let source = FileSource { options: self.options, ..source.clone() };
        tables.put(name, self.data, TableSource::File { source, report: self.report }).files = self.files;
    }
}

/// Puts a file's tables in place of all that a file of this name made before, and gives their names.
pub(crate) fn put_tables(tables: &mut Tables, source: &FileSource, loaded: Vec<Loaded>) -> Vec<String> {
    let mut earlier = tables.made_of(&source.name);
    let stem = table_name(source.name.rsplit(['/', '\\']).next().unwrap_or(&source.name));
    let mut names = Vec::new();
    for (index, table) in loaded.into_iter().enumerate() {
        let sheet = table.options.get(SHEET_OPTION).filter(|_| index > 0);
        let same = match sheet {
            None => (!earlier.is_empty()).then_some(0),
            Some(_) => earlier.iter().position(|(_, own)| own.as_ref() == sheet),
        };
        let name = match (same, sheet) {
            (Some(same), _) => earlier.remove(same).0,
            (None, None) => tables.make_room_for(&stem),
            (None, Some(sheet)) => {
                tables.make_room_for(&table_name(&format!("{stem}_{}", sheet.replace('.', "_"))))
            }
        };
        table.put_as(tables, &name, source);
        names.push(name);
    }
    for (gone, _) in earlier {
        _ = tables.remove(&gone);
    }
    names
}
