//! The calls that read the files that the page has attached.

use planlab_plan::{Error, Result};
use planlab_protocol::{FileSource, ImportPreview, Reply, SourceFile, TableSource};
use planlab_sql::statements;
use planlab_storage::{DataFile, ReadRequest, Table};

use super::growth::inherit_stamp;
use super::long_calls::LongCall;
use super::unplaced;
use crate::files::{Loader, put_tables};
use crate::options::Limit;
use crate::{Rows, Session};

impl LongCall<'_> {
    pub(super) fn loader(&self) -> Loader<'_> {
        Loader { formats: self.formats, later: self.state.borrow().later, monitor: self.monitor }
    }

    pub(super) fn request_for(&self, source: &FileSource) -> Result<ReadRequest> {
        let state = self.state.borrow();
        let attached = |file: &SourceFile| match state.files.get(&file.id) {
            Some(bytes) => Ok(DataFile { path: file.path.clone(), bytes: bytes.clone() }),
            None => Err(Error::data(format!("{} is no longer at hand; add it again", file.path))),
        };
        let files = source.files.iter().map(attached).collect::<Result<_>>()?;
        Ok(ReadRequest {
            options: source.options.clone(),
            most_bytes: state.session.options.limit(Limit::Memory),
            ..ReadRequest::of_files(&source.name, files)
        })
    }

    pub(super) async fn add_file(&self, source: &FileSource, table: Option<String>) -> Result<Reply> {
        let grown = self.grown_from(source, &self.request_for(source)?.files).await;
        let source = grown.as_ref().map_or(source, |(_, ordered)| ordered);
        let mut loaded = self.loader().read_tables(self.request_for(source)?, table.is_none()).await?;
        let tables = &mut self.state.borrow_mut().session.tables;
        let Some(table) = table else {
            let names = put_tables(tables, source, loaded);
            grown.iter().for_each(|(earlier, _)| inherit_stamp(tables, earlier));
            return Ok(Reply::TablesAdded(names));
        };
        let is_replaced =
            tables.get(&table).is_some_and(|old| matches!(old.source, TableSource::File { .. }));
        let name = if is_replaced { table } else { tables.make_room_for(&table) };
        loaded.remove(0).put_as(tables, &name, source);
        Ok(Reply::TablesAdded(vec![name]))
    }

    pub(super) async fn preview_file(&self, source: &FileSource, rows: u32) -> Result<Reply> {
        let request = ReadRequest { most_rows: Some(rows.into()), ..self.request_for(source)? };
        let (table, report) = self.loader().read(request).await;
        let first_rows = match table {
            Ok(table) => self.first_rows(table, rows).await,
            Err(error) => Err(error),
        };
        Ok(Reply::FilePreviewed(match first_rows {
            Ok(rows) => {
                let (columns, rows) = (rows.columns().to_vec(), rows.cells_from(0).collect());
                ImportPreview { report, columns, rows, failure: None }
            }
            Err(error) => ImportPreview {
                report,
                columns: Vec::new(),
                rows: Vec::new(),
                failure: Some(unplaced(error)),
            },
        }))
    }

    async fn first_rows(&self, table: Table, rows: u32) -> Result<std::rc::Rc<Rows>> {
        let mut session = Session::new(self.state.borrow().session.clock);
        session.tables.put("preview", table, TableSource::Created);
        let sql = format!("SELECT * FROM preview LIMIT {rows}");
        let Some(planlab_sql::Statement::Query(query)) = statements(&sql).next().transpose()? else {
            return Err(Error::internal("the preview is not a query"));
        };
        let traced = session.trace(&query)?;
        Ok(traced.run(traced.step_count() - 1, self.monitor).await?.rows)
    }
}
