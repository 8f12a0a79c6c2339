//! The calls that read files or run plans. They never hold the state across a pause.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{Error, Result};
use planlab_protocol::{Reply, Request, Run, TableInfo, TableSource, Workspace};
use planlab_sql::{Statement, parse_script};
use planlab_storage::Table;

use super::state::State;
use super::{Answer, unplaced};
use crate::Rows;
use crate::display::Script;
use crate::sample::Sample;
use crate::session::Handled;
use crate::tables::import;
use crate::task::Monitor;

pub(super) async fn answer(request: Request, state: Rc<RefCell<State>>, monitor: Rc<Monitor>) -> Answer {
    let call = LongCall { state: &state, monitor: &monitor };
    match request {
        Request::Submit { sql } => {
            let script = Rc::new(Script::new(&sql));
            call.submit(&sql, script.clone()).await.map_err(|error| script.failure(error))
        }
        Request::RunStep { trace, step, check } => call.run_step(trace, step as usize, check).await,
        Request::AddFile { file, file_name } => call.add_file(file, file_name).await.map_err(unplaced),
        Request::Restore(workspace) => call.restore(workspace).await.map_err(unplaced),
        Request::Preview { table, rows } => call.preview(&table, rows).await.map_err(unplaced),
        _ => Err(unplaced(Error::internal("a short call was queued"))),
    }
}

struct LongCall<'a> {
    state: &'a RefCell<State>,
    monitor: &'a Monitor,
}

impl LongCall<'_> {
    async fn submit(&self, sql: &str, script: Rc<Script>) -> Result<Reply> {
        let mut statements = parse_script(sql).into_iter().collect::<Result<Vec<_>>>()?;
        let last = statements.pop().ok_or_else(|| Error::syntax("there is no statement to run"))?;
        for earlier in &statements {
            self.execute(earlier).await?;
        }
        match last {
            Statement::Query(query) => self.state.borrow_mut().trace(query, script),
            other => {
                let rows = self.execute(&other).await?;
                Ok(Reply::Executed(rows.map(|rows| self.state.borrow_mut().keep(rows))))
            }
        }
    }

    async fn execute(&self, statement: &Statement) -> Result<Option<Rc<Rows>>> {
        let handled = self.state.borrow_mut().session.handle(statement)?;
        match handled {
            Handled::Done(rows) => Ok(rows),
            Handled::Planned(traced) => {
                Ok(Some(traced.run(traced.step_count() - 1, self.monitor).await?.rows))
            }
        }
    }

    async fn run_step(&self, trace: u32, step: usize, check: bool) -> Answer {
        let latest = self.state.borrow().latest(trace).map_err(unplaced)?;
        let ran =
            latest.traced.run(step, self.monitor).await.map_err(|error| latest.script.failure(error))?;
        let check = if check { Some(latest.traced.compare(step, &ran, self.monitor).await) } else { None };
        let result = self.state.borrow_mut().keep(ran.rows);
        Ok(Reply::Ran(Run {
            result,
            nodes: ran.nodes,
            rows_handled: ran.rows_handled,
            elapsed_ms: ran.elapsed_ms,
            check,
        }))
    }

    async fn add_file(&self, file: u32, file_name: String) -> Result<Reply> {
        let (data, bytes) = self.read(file, &file_name).await?;
        let tables = &mut self.state.borrow_mut().session.tables;
        let table = tables.make_room_for(&file_name);
        tables.put(&table, data, TableSource::File { file, file_name, bytes });
        Ok(Reply::TableAdded { table })
    }

    /// The table in an attached file, and the file's size.
    async fn read(&self, file: u32, file_name: &str) -> Result<(Table, u64)> {
        let attached = self.state.borrow_mut().files.remove(&file);
        let bytes =
            attached.ok_or_else(|| Error::data(format!("{file_name} is no longer at hand; add it again")))?;
        let size = bytes.size();
        Ok((import(file_name, bytes, self.monitor).await?, size))
    }

    /// Restores all that it can, and fails with the first thing that it could not.
    async fn restore(&self, workspace: Workspace) -> Result<Reply> {
        let mut outcome = Ok(());
        for table in workspace.tables {
            outcome = outcome.and(self.restore_table(table).await);
        }
        let options = &mut self.state.borrow_mut().session.options;
        workspace.settings.iter().try_for_each(|setting| options.restore(setting))?;
        outcome.map(|()| Reply::Done)
    }

    async fn restore_table(&self, table: TableInfo) -> Result<()> {
        match &table.source {
            TableSource::Sample { name } => {
                let sample = Sample::named(name)
                    .ok_or_else(|| Error::data(format!("there is no sample table {name}")))?;
                self.state.borrow_mut().session.tables.put_sample(&table.name, sample);
            }
            TableSource::File { file, file_name, .. } => {
                let (data, _) = self.read(*file, file_name).await?;
                self.state.borrow_mut().session.tables.put(&table.name, data, table.source);
            }
        }
        Ok(())
    }

    async fn preview(&self, table: &str, rows: u32) -> Result<Reply> {
        let sql = format!("SELECT * FROM \"{}\" LIMIT {rows}", table.replace('"', "\"\""));
        let mut cells = Vec::new();
        for statement in parse_script(&sql) {
            cells.extend(self.execute(&statement?).await?.iter().flat_map(|rows| rows.cells_from(0)));
        }
        Ok(Reply::Rows(cells))
    }
}
