//! Rebuilding a workspace in a fresh worker, from samples, files and saved rows. No statement runs again.

use std::sync::Arc;

use planlab_plan::{ColumnDef, ColumnStats, Error, Result, ViewDef};
use planlab_protocol::{ColumnInfo, Part, Reply, TableInfo, TableSource, Workspace};
use planlab_storage::{Draft, ReadRequest, Table};

use super::long_calls::LongCall;
use crate::change::type_named;
use crate::sample::Sample;
use crate::tables::Tables;

impl LongCall<'_> {
    /// Restores all that it can, and fails with the first thing that it could not.
    pub(super) async fn restore(&self, workspace: Workspace) -> Result<Reply> {
        let (mut tables, mut outcome) = (self.state.borrow().session.tables.clone(), Ok(()));
        for table in &workspace.tables {
            let name_table =
                |error: Error| Error { message: format!("{}: {}", table.name, error.message), ..error };
            outcome = outcome.and(self.restore_table(&mut tables, table).await.map_err(name_table));
        }
        // A foreign key goes here if the table that it refers to did not come back.
        tables.link();
        let session = &mut self.state.borrow_mut().session;
        session.tables = tables;
        workspace.settings.iter().try_for_each(|setting| session.options.restore(setting))?;
        outcome.map(|()| Reply::Done)
    }

    async fn restore_table(&self, tables: &mut Tables, table: &TableInfo) -> Result<()> {
        let entry = match (&table.source, &table.parts) {
            (TableSource::View { sql, columns }, _) => {
                tables.put_view(ViewDef {
                    name: table.name.clone(),
                    columns: columns.clone(),
                    sql: sql.clone(),
                });
                return Ok(());
            }
            (TableSource::Sample { name }, None) => tables.put_sample(&table.name, sample(name)?),
            _ => tables.put(&table.name, self.rows_of(table).await?, table.source.clone()),
        };
        entry.constraints.clone_from(&table.constraints);
        entry.def_mut().version = table.version;
        for (position, column) in table.columns.iter().enumerate().take(entry.defaults.len()) {
            entry.defaults[position].clone_from(&column.default);
            entry.def_mut().columns[position].not_null = column.not_null;
        }
        Ok(())
    }

    async fn rows_of(&self, table: &TableInfo) -> Result<Table> {
        let needs_source = table
            .parts
            .as_ref()
            .is_none_or(|parts| parts.iter().any(|part| matches!(part, Part::Original(_))));
        let mut data = match &table.source {
            TableSource::Sample { name } if needs_source => sample(name)?.table(),
            TableSource::File { source, report } if needs_source => {
                // What was detected then holds now, even if a reader has since learnt to guess otherwise.
                let (options, request) = (report.as_options(), self.request_for(source)?);
                self.loader().read(ReadRequest { options, most_bytes: u64::MAX, ..request }).await.0?
            }
            _ => Table::empty(table.columns.iter().map(column_def).collect::<Result<_>>()?),
        };
        if let Some(parts) = &table.parts {
            data = self.assemble(&data, parts).await?;
        }
        let listed = table.columns.iter().map(|column| (&column.name, column.type_name.clone()));
        let is_alike = data.columns().iter().map(|column| (&column.name, column.ty.to_string())).eq(listed);
        if is_alike && data.rows() == table.rows { Ok(data) } else { Err(has_changed()) }
    }

    async fn assemble(&self, source: &Table, parts: &[Part]) -> Result<Table> {
        let types: Vec<_> = source.columns().iter().map(|column| column.ty).collect();
        let mut draft = Draft::instead_of(source);
        for (index, part) in parts.iter().enumerate() {
            match *part {
                Part::Original(group) if group as usize >= source.row_groups().len() => {
                    return Err(has_changed());
                }
                Part::Original(group) => draft.keep(source, group as usize),
                Part::Saved(number) => {
                    draft.push_apart(Arc::new(self.state.borrow_mut().snapshot.load(number, &types)?))
                }
            }
            self.monitor.pause("Restoring tables", 0, Some(index as f64 / parts.len() as f64)).await;
        }
        Ok(draft.finish())
    }
}

fn sample(name: &str) -> Result<&'static Sample> {
    Sample::named(name).ok_or_else(|| Error::data(format!("there is no sample table {name}")))
}

fn column_def(column: &ColumnInfo) -> Result<ColumnDef> {
    let (name, ty) = (column.name.clone(), type_named(&column.type_name)?);
    Ok(ColumnDef { name, ty, not_null: column.not_null, stats: ColumnStats::default() })
}

fn has_changed() -> Error {
    Error::data("its file has changed; add it again")
}
