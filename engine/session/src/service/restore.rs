//! Rebuilding a workspace in a fresh worker, from samples, files and saved rows. No statement runs again.

use std::sync::Arc;

use planlab_plan::{ColumnDef, ColumnStats, Error, Result, ViewDef};
use planlab_protocol::{
    ColumnInfo, ImportReport, LooseKey, Part, Reply, SavedReflection, TableInfo, TableSource, Waiting,
    Workspace,
};
use planlab_storage::{DataFile, Draft, ReadRequest, Table};

use super::long_calls::LongCall;
use crate::change::type_named;
use crate::reflections::{Opened, Reflection};
use crate::sample::Sample;
use crate::statistics::Edits;
use crate::tables::{Orphaned, Tables};

/// All that takes time or can fail in bringing a table back.
pub(super) enum Contents {
    View { sql: String, columns: Vec<String> },
    Sample(&'static Sample),
    Rows(Box<Table>, TableSource, Vec<DataFile>),
}

impl Contents {
    /// The caller links the tables.
    pub fn put(self, tables: &mut Tables, table: &TableInfo) {
        let entry = match self {
            Contents::View { sql, columns } => {
                return tables.put_view(ViewDef { name: table.name.clone(), columns, sql });
            }
            Contents::Sample(sample) => tables.put_sample(&table.name, sample),
            Contents::Rows(data, source, files) => {
                let entry = tables.put(&table.name, *data, source);
                entry.files = files;
                entry
            }
        };
        entry.constraints.clone_from(&table.constraints);
        entry.def_mut().version = table.version;
        entry.stamp = table.stamp;
        entry.edits = Edits::restored(&table.statistics, &entry.def);
        for (position, column) in table.columns.iter().enumerate().take(entry.defaults.len()) {
            entry.defaults[position].clone_from(&column.default);
            entry.def_mut().columns[position].not_null = column.not_null;
        }
    }
}

impl LongCall<'_> {
    pub(super) async fn restore(&self, workspace: Workspace) -> Reply {
        let mut losses = Vec::new();
        self.state.borrow_mut().snapshot.reserve(&workspace);
        let stamp = workspace.all_tables().map(|table| table.stamp).max().unwrap_or(0);
        self.state.borrow_mut().session.tables.reserve_stamp(stamp);
        for setting in &workspace.settings {
            if let Err(error) = self.state.borrow_mut().session.options.restore(setting) {
                losses
                    .push(format!("The setting {} is back at its default: {}", setting.name, error.message));
            }
        }
        let retried = workspace.waiting.iter().filter(|waiting| !waiting.is_set_aside);
        let retried: Vec<String> = retried.map(|waiting| waiting.table.name.clone()).collect();
        workspace.waiting.into_iter().for_each(|waiting| self.state.borrow_mut().await_table(waiting));
        self.state.borrow_mut().loose_keys = workspace.loose_keys;
        let mut tables = self.restore_tables(workspace.tables).await;
        for name in retried {
            tables.extend(self.bring_back(&name).await);
        }
        losses.extend(self.fasten_keys().await);
        for saved in workspace.reflections {
            self.restore_reflection(saved).await;
        }
        Reply::Restored { tables, losses }
    }

    /// One that cannot be opened is kept, with the reason.
    async fn restore_reflection(&self, saved: SavedReflection) {
        let parts = saved.parts.iter().map(|number| self.state.borrow().snapshot.file(*number)).collect();
        let mut reflection = Reflection::restored(saved, parts);
        if let Some(build) = &reflection.descriptor.build {
            let opened = Opened::of(&reflection.name, build, &reflection.parts, &self.loader()).await;
            reflection.data = opened.map(Into::into).map_err(|error| error.message);
        }
        self.state.borrow_mut().session.tables.put_reflection(reflection);
    }

    /// Gives the names of those that came back.
    async fn restore_tables(&self, listed: Vec<TableInfo>) -> Vec<String> {
        let (mut tables, mut names) = (self.state.borrow().session.tables.clone(), Vec::new());
        for table in listed {
            match self.contents_of(&table).await {
                Ok(contents) => {
                    contents.put(&mut tables, &table);
                    names.push(table.name);
                }
                Err(Error { message: reason, .. }) => {
                    self.state.borrow_mut().await_table(Waiting { table, reason, is_set_aside: false })
                }
            }
        }
        let loose = |Orphaned { table, constraint }| LooseKey { table: table.name().to_owned(), constraint };
        let state = &mut *self.state.borrow_mut();
        state.loose_keys.extend(tables.link().into_iter().map(loose));
        state.session.tables = tables;
        names
    }

    pub(super) async fn contents_of(&self, table: &TableInfo) -> Result<Contents> {
        let needs_source = table
            .parts
            .as_ref()
            .is_none_or(|parts| parts.iter().any(|part| matches!(part, Part::Original(_))));
        let (mut origin, mut files) = (table.source.clone(), Vec::new());
        let mut data = match &mut origin {
            TableSource::View { sql, columns } => {
                return Ok(Contents::View { sql: sql.clone(), columns: columns.clone() });
            }
            TableSource::Sample { name } if table.parts.is_none() => {
                return sample(name).map(Contents::Sample);
            }
            TableSource::Sample { name } if needs_source => sample(name)?.table(),
            TableSource::File { source, report } if needs_source => {
                // What was detected then holds now, even if a reader has since learnt to guess otherwise.
                let (options, request) = (report.as_options(), self.request_for(source)?);
                files.clone_from(&request.files);
                let (data, fresh) =
                    self.loader().read(ReadRequest { options, most_bytes: u64::MAX, ..request }).await;
                // With every option given, a reader has no doubts to remark on.
                *report = ImportReport { remarks: std::mem::take(&mut report.remarks), ..fresh };
                data?
            }
            _ => Table::empty(table.columns.iter().map(column_def).collect::<Result<_>>()?),
        };
        if let Some(parts) = &table.parts {
            data = self.assemble(&data, parts).await?;
        }
        let listed = table.columns.iter().map(|column| (&column.name, column.type_name.clone()));
        let is_alike = data.columns().iter().map(|column| (&column.name, column.ty.to_string())).eq(listed);
        if is_alike && data.rows() == table.rows {
            Ok(Contents::Rows(data.into(), origin, files))
        } else {
            Err(has_changed())
        }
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
                    draft.push_apart(Arc::new(self.state.borrow().snapshot.load(number, &types)?))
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
    Error::data("its file no longer gives the same table; add it again")
}
