//! Adding, previewing, renaming and removing tables.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    ColumnInfo, Failure, FailureKind, FileSource, Request, ResultColumn, ResultInfo, TableInfo,
};
use web_sys::File;

use super::App;
use crate::format::sentence;

const PREVIEW_ROWS: u32 = 200;

pub struct Preview {
    pub table: TableInfo,
    /// All of its rows are at hand.
    pub rows: Arc<ResultInfo>,
}

impl App {
    /// Adds files one by one, so that a bad one does not stop the rest.
    pub fn add_files(self, files: Vec<File>) {
        self.notices.clear();
        spawn_local(async move {
            for file in files {
                let name = file.name();
                let files = vec![self.engine.hold_file(file, name.clone())];
                let source = FileSource { name: name.clone(), files, ..FileSource::default() };
                match self.engine.add_file(source, None).await {
                    Ok(tables) => {
                        self.panes.left.open.set(true);
                        self.panes.tables.open.set(true);
                        self.newest_table.set(tables.into_iter().next());
                    }
                    Err(Failure { kind: FailureKind::Canceled, .. }) => break,
                    Err(Failure { message, .. }) if message.contains(&name) => {
                        self.notices.warn(sentence(&message))
                    }
                    Err(Failure { message, .. }) => {
                        self.notices.warn(format!("{name}: {}", sentence(&message)))
                    }
                }
            }
        });
    }

    pub fn open_preview(self, table: TableInfo) {
        spawn_local(async move {
            match self.engine.preview(table.name.clone(), PREVIEW_ROWS).await {
                Ok(first_rows) => {
                    let columns = table.columns.iter().map(result_column).collect();
                    let rows = ResultInfo { id: 0, columns, rows: first_rows.len() as u64, first_rows };
                    self.preview.set(Some(Arc::new(Preview { table, rows: rows.into() })));
                }
                Err(Failure { kind: FailureKind::Canceled, .. }) => {}
                Err(failure) => self.notices.warn(sentence(&failure.message)),
            }
        });
    }

    pub fn change_table(self, request: Request) {
        self.notices.clear();
        spawn_local(async move {
            if let Err(failure) = self.engine.change(request).await {
                self.notices.warn(sentence(&failure.message));
            }
        });
    }
}

fn result_column(column: &ColumnInfo) -> ResultColumn {
    let base_type = column.type_name.split('(').next().unwrap_or_default();
    let numeric = base_type.ends_with("INT")
        || matches!(base_type, "INTEGER" | "DECIMAL" | "DOUBLE" | "REAL" | "FLOAT");
    ResultColumn { name: column.name.clone(), type_name: column.type_name.clone(), numeric }
}
