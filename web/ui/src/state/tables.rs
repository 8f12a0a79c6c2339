//! Querying, previewing, renaming and removing tables.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{ColumnInfo, Failure, FailureKind, Request, ResultColumn, ResultInfo, TableInfo};

use super::{App, Import, MainTab};
use crate::engine::Lane;
use crate::format::sentence;

const PREVIEW_ROWS: u32 = 200;
const QUERIED_ROWS: u32 = 100;

#[derive(Clone)]
pub enum Dialog {
    Preview(Arc<Preview>),
    Import(Import),
    /// With the text that it opens on.
    Paste(String),
    /// Of the table with this name.
    Inspector(String),
    /// Of the table with this name.
    Statistics(String),
    TableOfStatistics,
    /// With the table or view that its form opens on.
    Reflections(Option<String>),
    Lessons,
    Share,
    Elsewhere,
    Program,
    Help,
}

pub struct Preview {
    pub table: TableInfo,
    /// All of its rows are at hand.
    pub rows: Arc<ResultInfo>,
}

impl App {
    pub fn table(self, name: &str) -> Option<TableInfo> {
        self.engine.workspace.read_untracked().tables.iter().find(|table| table.name == name).cloned()
    }

    pub fn taken_names(self) -> Vec<String> {
        self.engine.workspace.read_untracked().all_tables().map(|table| table.name.clone()).collect()
    }

    pub fn query_table(self, table: &str) {
        let name = self.sql_name(table);
        self.run_script(MainTab::Rewrite, &format!("SELECT * FROM {name} LIMIT {QUERIED_ROWS}"), 0);
    }

    pub fn open_preview(self, table: TableInfo) {
        spawn_local(async move {
            match self.engine.preview(table.name.clone(), PREVIEW_ROWS).await {
                Ok(first_rows) => {
                    let columns = table.columns.iter().map(result_column).collect();
                    let rows = ResultInfo { id: 0, columns, rows: first_rows.len() as u64, first_rows };
                    self.dialog.set(Some(Dialog::Preview(Arc::new(Preview { table, rows: rows.into() }))));
                }
                Err(Failure { kind: FailureKind::Canceled, .. }) => {}
                Err(failure) => self.notices.warn(sentence(&failure.message)),
            }
        });
    }

    /// Runs the statement, and then has the query on the page planned and run again.
    pub async fn alter_and_replan(self, sql: String) -> Result<String, Failure> {
        // The statement would wait for a query that is about to run again anyway.
        let was_running = self.engine.is_busy_with(Lane::Query);
        self.engine.abandon(&[Lane::Query]);
        let outcome = self.engine.alter(sql).await;
        if outcome.is_ok() || was_running {
            self.is_outdated.set(true);
        }
        outcome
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
    ResultColumn {
        name: column.name.clone(),
        type_name: column.type_name.clone(),
        numeric: column.is_numeric(),
    }
}
