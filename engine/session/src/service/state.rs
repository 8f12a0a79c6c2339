//! What the service remembers between calls, and the calls that it can answer at once.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Error, Result};
use planlab_protocol::{LooseKey, QueryState, Reply, Request, ResultInfo, Trace, Waiting};
use planlab_sql::{Query, Statement};
use planlab_storage::{ByteSource, Formats, group_files};

use super::queries::{Unfetched, profile};
use super::snapshot::Snapshot;
use super::{ExportPart, LoadLater};
use crate::display::Script;
use crate::illustrate::Illustrator;
use crate::lifecycle::Foreman;
use crate::plan_map::Winners;
use crate::search_view::Index;
use crate::tables::Tables;
use crate::task::Clock;
use crate::{Rows, Session, Traced, examples, rule_infos};

/// The page shows one result, and may be fetching a second.
const RESULTS_KEPT: usize = 3;
const FIRST_ROWS: usize = 100;

pub(super) struct State {
    pub session: Session,
    pub formats: Rc<dyn Formats>,
    pub later: LoadLater,
    /// Files that are attached, until no call waits.
    pub files: HashMap<u32, Arc<dyn ByteSource>>,
    pub snapshot: Snapshot,
    /// Until the worker takes them.
    pub exported: VecDeque<ExportPart>,
    pub waiting: Vec<Waiting>,
    pub loose_keys: Vec<LooseKey>,
    pub latest: Option<Rc<Latest>>,
    /// What came of launched queries, the newest first.
    pub unfetched: VecDeque<Unfetched>,
    /// What the latest is being compared with.
    aside: Option<Rc<Latest>>,
    /// The tables that each query of the open lesson begins with.
    base: Option<Tables>,
    results: VecDeque<(u32, Rc<Rows>)>,
    last_id: u32,
    illustrator: Illustrator,
}

/// The query that the page is stepping through.
pub(super) struct Latest {
    id: u32,
    /// A query, or an executable plan.
    pub statement: Statement,
    /// Until its last step is run.
    pub foreman: RefCell<Option<Foreman>>,
    pub script: Rc<Script>,
    pub traced: Traced,
    pub winners: Winners,
    pub search_index: OnceCell<Index>,
}

impl Latest {
    fn summary(&self) -> Trace {
        self.traced.summary(self.id)
    }
}

impl State {
    pub fn new(clock: Clock, formats: Rc<dyn Formats>, later: LoadLater) -> State {
        State {
            session: Session { formats: Some((formats.clone(), later)), ..Session::new(clock) },
            formats,
            later,
            files: HashMap::new(),
            snapshot: Snapshot::default(),
            waiting: Vec::new(),
            loose_keys: Vec::new(),
            exported: VecDeque::new(),
            latest: None,
            unfetched: VecDeque::new(),
            aside: None,
            base: None,
            results: VecDeque::new(),
            last_id: 0,
            illustrator: Illustrator::new(clock),
        }
    }

    /// None for a long call.
    pub fn answer_at_once(&mut self, request: &Request) -> Option<Result<Reply>> {
        let done = |()| Reply::Done;
        Some(match request {
            Request::Open => {
                self.session.load_samples();
                return self.answer_at_once(&Request::Describe);
            }
            Request::Describe => Ok(Reply::Opened { rules: rule_infos(), examples: examples() }),
            Request::RemoveWaiting { table } => {
                self.remove_waiting(table);
                Ok(Reply::Done)
            }
            Request::GroupFiles(files) => Ok(Reply::Grouped(group_files(files.clone()))),
            Request::RenameTable { table, new_name } => self.session.tables.rename(table, new_name).map(done),
            Request::RemoveTable { table } => self.session.tables.remove(table).map(|_| Reply::Done),
            Request::SwitchRule { rule, enabled } => {
                self.session.options.switch_rule(rule, *enabled).map(done)
            }
            Request::SetOption(setting) => self.session.options.restore(setting).map(done),
            Request::ResetPlanner => {
                self.session.options.planner = Default::default();
                Ok(Reply::Done)
            }
            Request::Program => Ok(Reply::Program(self.session.options.planner.phases())),
            Request::Illustrate { rule } => {
                self.illustrator.illustrate(rule).map(Box::new).map(Reply::Illustrated)
            }
            Request::ListReflections => {
                Ok(Reply::Reflections(self.session.tables.reflection_infos((self.session.clock)())))
            }
            Request::Retrace => self.retrace(),
            Request::Step { trace, step } => self.step(*trace, *step as usize),
            Request::Ask { trace, question } => self
                .latest(*trace)
                .and_then(|latest| latest.answer(question))
                .map(Box::new)
                .map(Reply::Answer),
            Request::Rows { result, offset, count } => self.rows(*result, *offset, *count),
            Request::History => Ok(Reply::Queries(self.session.history.summaries())),
            Request::Profile { query } => profile(self, query),
            Request::Cancel { .. } | Request::CancelQuery { .. } => Ok(Reply::Done),
            Request::Restore(_)
            | Request::Resume { .. }
            | Request::AddFile { .. }
            | Request::PreviewFile { .. }
            | Request::InspectFile { .. }
            | Request::Preview { .. }
            | Request::Statistics { .. }
            | Request::Recommend { .. }
            | Request::PlanPoints { .. }
            | Request::Try { .. }
            | Request::TraceAside { .. }
            | Request::Examine(_)
            | Request::KeepBase
            | Request::BackToBase
            | Request::RunAlternative { .. }
            | Request::Export { .. }
            | Request::Chart { .. }
            | Request::Launch { .. }
            | Request::Results { .. }
            | Request::Submit { .. }
            | Request::Resubmit { .. }
            | Request::RunStep { .. } => {
                return None;
            }
        })
    }

    /// Traces a query or a plan, and makes it the latest, which waits to be run.
    pub fn trace(&mut self, statement: Statement, script: Rc<Script>, foreman: Foreman) -> Result<Reply> {
        let traced = match &statement {
            Statement::Query(query) => self.session.trace(query),
            Statement::Plan(text) => self.session.trace_plan(text),
            _ => Err(Error::internal("only a query can be traced")),
        };
        let traced = traced.map_err(|error| foreman.fail(error))?;
        foreman.planned(&traced)?;
        let latest = self.numbered(traced, statement, script);
        latest.foreman.replace(Some(foreman));
        Ok(Reply::Traced(self.latest.insert(latest).summary()))
    }

    pub fn keep_aside(&mut self, traced: Traced, query: Query, script: Script) -> Trace {
        let aside = self.numbered(traced, Statement::Query(query), script.into());
        self.aside.insert(aside).summary()
    }

    fn numbered(&mut self, traced: Traced, statement: Statement, script: Rc<Script>) -> Rc<Latest> {
        let (winners, search_index, foreman) = Default::default();
        Rc::new(Latest { id: self.next_id(), statement, foreman, script, winners, search_index, traced })
    }

    pub fn latest(&self, trace: u32) -> Result<Rc<Latest>> {
        let held = self.latest.iter().chain(&self.aside).find(|latest| latest.id == trace);
        held.cloned().ok_or_else(|| Error::runtime("a newer trace has replaced this one"))
    }

    pub fn keep_base(&mut self) -> Reply {
        self.base = Some(self.session.tables.clone());
        Reply::Done
    }

    pub fn go_back_to_base(&mut self) -> Result<Reply> {
        let base = self.base.as_ref().ok_or_else(|| Error::runtime("no lesson is open"))?;
        self.session = Session { tables: base.back_from(&self.session.tables), ..self.session.scratch() };
        Ok(Reply::Done)
    }

    /// Outside a lesson, it has the tables as they are.
    pub fn session_at_base(&self) -> Session {
        let mut session = self.session.scratch();
        self.base.iter().for_each(|base| session.tables = base.clone());
        session
    }

    /// Keeps a result, so that pages of it can be asked for.
    pub fn keep(&mut self, rows: Rc<Rows>) -> ResultInfo {
        let info = ResultInfo {
            id: self.next_id(),
            columns: rows.columns().to_vec(),
            rows: rows.count() as u64,
            first_rows: rows.cells_from(0).take(FIRST_ROWS).collect(),
        };
        self.results.push_front((info.id, rows));
        self.results.truncate(RESULTS_KEPT);
        info
    }

    pub fn result(&self, result: u32) -> Result<Rc<Rows>> {
        let kept = self.results.iter().find(|(id, _)| *id == result).map(|(_, rows)| rows.clone());
        kept.ok_or_else(|| Error::runtime("this result is no longer kept; run the query again"))
    }

    fn retrace(&mut self) -> Result<Reply> {
        let latest = self.latest.clone().ok_or_else(|| Error::runtime("no query has been traced yet"))?;
        let foreman = self.session.history.submit(&latest.script.text, self.session.clock);
        foreman.go(QueryState::Planning)?;
        self.trace(latest.statement.clone(), latest.script.clone(), foreman)
    }

    fn step(&self, trace: u32, step: usize) -> Result<Reply> {
        let latest = self.latest(trace)?;
        Ok(Reply::Step(latest.traced.step(latest.traced.existing(step)?, &latest.script)))
    }

    fn rows(&self, result: u32, offset: u64, count: u32) -> Result<Reply> {
        let rows = self.result(result)?;
        Ok(Reply::Rows(
            rows.cells_from(usize::try_from(offset).unwrap_or(usize::MAX)).take(count as usize).collect(),
        ))
    }

    fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }
}
