//! The calls that read files, run plans or change tables. They never hold the state across a pause.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{Error, Result};
use planlab_protocol::{AlternativeRun, Effort, Experiment, QueryState, Reply, Request, Run, Verdict};
use planlab_sql::{Query, Statement, statements};
use planlab_storage::Formats;

use super::state::State;
use super::{Answer, unplaced};
use crate::display::Script;
use crate::lifecycle::Foreman;
use crate::outcome::{Done, Outcome};
use crate::quote::quoted;
use crate::run::Ran;
use crate::statistics::collect_beside;
use crate::tables::Tables;
use crate::task::Monitor;

/// Smaller pieces are saved only when the workspace is announced, as the next INSERT often replaces them.
const LARGE_PIECE_BYTES: usize = 64 << 10;

/// `foreman` is that of the query which the call plans or runs, if it does.
pub(super) async fn answer(
    request: Request,
    foreman: Option<Foreman>,
    state: Rc<RefCell<State>>,
    monitor: Rc<Monitor>,
) -> Answer {
    let formats = state.borrow().formats.clone();
    let call = LongCall { state: &state, monitor: &monitor, formats: &*formats };
    match request {
        Request::Submit { ref sql } | Request::Resubmit { ref sql } | Request::Launch { ref sql } => {
            let foreman = foreman.ok_or_else(|| unplaced(Error::internal("a query has no Foreman")))?;
            if let Request::Launch { .. } = request {
                return call.launch(sql, &foreman).await;
            }
            let may_change = matches!(request, Request::Submit { .. });
            call.submit(sql, may_change, foreman).await.map_err(|error| Script::new(sql).failure(error))
        }
        Request::Results { query } => call.results(&query),
        Request::RunStep { trace, step, check } => call.run_step(trace, step as usize, check, foreman).await,
        // The page asks for this one with each result, so it cannot wait for the later code.
        Request::Try { trace, experiment: Experiment::EstimatedWork } => {
            call.estimate_work(trace).await.map(Box::new).map(Reply::Found).map_err(unplaced)
        }
        // They wait for their turn, since a statement before them may still be changing tables.
        Request::KeepBase => Ok(state.borrow_mut().keep_base()),
        Request::BackToBase => state.borrow_mut().go_back_to_base().map_err(unplaced),
        Request::AddFile { source, table } => call.add_file(&source, table).await.map_err(unplaced),
        Request::PreviewFile { source, rows } => call.preview_file(&source, rows).await.map_err(unplaced),
        Request::InspectFile { table, window } => {
            state.borrow().session.inspect(&table, window).map(Reply::Inspected).map_err(unplaced)
        }
        Request::Restore(workspace) => Ok(call.restore(workspace).await),
        Request::Resume { table } => call.resume(&table).await.map_err(unplaced),
        Request::Preview { table, rows } => call.preview(&table, rows).await.map_err(unplaced),
        Request::Statistics { table, column } => {
            call.statistics(&table, column as usize).await.map_err(unplaced)
        }
        Request::Export { result, format } => call.export(result, format).await.map_err(unplaced),
        other => {
            let later = call.loader().load_later().await.map_err(unplaced)?;
            (later.answer)(call, other).await
        }
    }
}

pub(super) struct LongCall<'a> {
    pub state: &'a RefCell<State>,
    pub monitor: &'a Monitor,
    pub formats: &'a dyn Formats,
}

impl LongCall<'_> {
    async fn submit(&self, sql: &str, may_change: bool, foreman: Foreman) -> Result<Reply> {
        let last =
            self.run_all_but_last(sql, may_change, &foreman).await.map_err(|error| foreman.fail(error))?;
        let script = match &last {
            Statement::Query(query) => {
                self.collect_statistics(query).await;
                self.state.borrow().session.script_of(query, sql)
            }
            Statement::Plan(_) => Script::new(sql),
            _ if !may_change => return foreman.complete(None).map(|()| Reply::Done),
            other => {
                let outcome = foreman.end(self.execute_under(other, Some(&foreman)).await)?;
                return Ok(self.state.borrow_mut().reply_with(outcome));
            }
        };
        self.state.borrow_mut().trace(last, script.into(), foreman)
    }

    /// Gives the last statement, which is then to be planned. The earlier ones count as its preparation.
    pub(super) async fn run_all_but_last(
        &self,
        sql: &str,
        may_change: bool,
        foreman: &Foreman,
    ) -> Result<Statement> {
        let mut parsed = Vec::new();
        for statement in statements(sql) {
            if !parsed.is_empty() {
                self.monitor.pause("Reading the script", 0, None).await;
            }
            parsed.push(statement?);
        }
        let last = parsed.pop().ok_or_else(|| Error::syntax("there is no statement to run"))?;
        for (index, earlier) in parsed.iter().enumerate().filter(|_| may_change) {
            self.execute(earlier).await?;
            self.monitor.pause("Running the script", 0, Some(index as f64 / parsed.len() as f64)).await;
        }
        foreman.go(QueryState::Planning)?;
        let session = &mut self.state.borrow_mut().session;
        if !may_change {
            session.prepare_for(&last, &parsed)?;
        }
        Ok(session.resolve(&last)?.into_owned())
    }

    pub(super) async fn execute(&self, statement: &Statement) -> Result<Outcome> {
        self.execute_under(statement, None).await
    }

    pub(super) async fn execute_under(
        &self,
        statement: &Statement,
        foreman: Option<&Foreman>,
    ) -> Result<Outcome> {
        let statement = self.state.borrow_mut().session.resolve(statement)?;
        let statement = &*statement;
        if let Statement::Query(query) | Statement::Explain(query, _) = statement {
            self.collect_statistics(query).await;
        }
        let handled = self.state.borrow_mut().session.handle(statement)?;
        match handled.run(foreman, self.monitor).await? {
            Done::Ended(outcome) => Ok(outcome),
            Done::Uncommitted(changed) => {
                self.save_large_pieces(&changed.tables).await;
                self.state.borrow_mut().session.commit(*changed)
            }
        }
    }

    /// Tracing would do it too, but could not be canceled.
    async fn collect_statistics(&self, query: &Query) {
        let needs = self.state.borrow_mut().session.needs_of(query);
        let studies = self.state.borrow().session.share_studies(&needs, self.monitor);
        collect_beside(studies, &needs, self.monitor).await;
    }

    async fn statistics(&self, table: &str, column: usize) -> Result<Reply> {
        let need = self.state.borrow_mut().session.need_of_column(table, column)?;
        need.collect(self.monitor, false).await?;
        Ok(Reply::Statistics(Box::new(need.shown(column))))
    }

    async fn save_large_pieces(&self, tables: &Tables) {
        for piece in tables.changed_pieces() {
            if piece.saved_as.get().is_none() && piece.memory() > LARGE_PIECE_BYTES {
                self.state.borrow_mut().snapshot.save(piece);
                self.monitor.pause("Saving the rows", 0, None).await;
            }
        }
    }

    async fn run_step(&self, trace: u32, step: usize, check: bool, foreman: Option<Foreman>) -> Answer {
        let latest = self.state.borrow().latest(trace).map_err(unplaced)?;
        let ran = latest.traced.run_under(foreman.as_ref(), step, self.monitor).await;
        let ran = match &foreman {
            Some(foreman) => foreman.end(ran.clone().map(|ran| Outcome::Rows(ran.rows))).and(ran),
            None => ran,
        };
        let ran = ran.map_err(|error| latest.script.failure(error))?;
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

    pub(super) async fn run_alternative(&self, trace: u32, member: u32) -> Answer {
        let latest = self.state.borrow().latest(trace).map_err(unplaced)?;
        let outcome = latest.search_view().map_err(unplaced)?.run(member, self.monitor).await;
        let outcome = outcome.map_err(|error| latest.script.failure(error))?;
        Ok(Reply::AlternativeRan(Box::new(self.keep_second(outcome))))
    }

    pub(super) fn keep_second(&self, (runs, verdict): ([Ran; 2], Verdict)) -> AlternativeRun {
        let result = self.state.borrow_mut().keep(runs[1].rows.clone());
        AlternativeRun { result, runs: runs.map(Effort::from), verdict }
    }

    async fn preview(&self, table: &str, rows: u32) -> Result<Reply> {
        let sql = format!("SELECT * FROM {} LIMIT {rows}", quoted(table));
        let mut cells = Vec::new();
        for statement in statements(&sql) {
            cells.extend(self.execute(&statement?).await?.rows().iter().flat_map(|rows| rows.cells_from(0)));
        }
        Ok(Reply::Rows(cells))
    }
}
