//! A session: tables and options, and a handler for each kind of statement.

use std::borrow::Cow;
use std::rc::Rc;

use planlab_optimizer::{Profile, Rule};
use planlab_plan::{Error, ErrorKind, Ids, Plan, Result, Span, same_name};
use planlab_protocol::{
    FileLayout, FileSource, ImportReport, LayoutWindow, QueryState, Setting, TableSource,
};
use planlab_sql::statement::{Change, Explain};
use planlab_sql::{Query, Statement, bind};
use planlab_storage::{Formats, ReadRequest};

use crate::change::{Changed, KeySets, Pending};
use crate::files::{Loader, put_tables};
use crate::lifecycle::{Foreman, History, QUERIES_TABLE};
use crate::options::{Limit, Options};
use crate::outcome::{Done, Handled, Outcome};
use crate::prepared::{PREPARED_TABLE, Prepared};
use crate::reflections::system_tables;
use crate::run::Runner;
use crate::statistics::{Need, STATISTICS_TABLE, listing};
use crate::tables::{Tables, no_table};
use crate::task::{Clock, Monitor, finish};
use crate::workers::{Pool, Studies, Workers};
use crate::{Later, LoadLater, Rows, Traced, function_list, sample};

const OPTIONS_TABLE: &str = "sys.options";
const FUNCTIONS_TABLE: &str = "sys.functions";

pub struct Session {
    pub(crate) tables: Tables,
    pub(crate) options: Options,
    pub(crate) key_sets: KeySets,
    pub(crate) prepared: Rc<Vec<Prepared>>,
    pub(crate) clock: Clock,
    /// What writes the files of reflections, and what reads them.
    pub(crate) formats: Option<(Rc<dyn Formats>, LoadLater)>,
    pub(crate) pool: Option<Rc<Pool>>,
    pub(crate) history: Rc<History>,
}

impl Session {
    pub fn new(clock: Clock) -> Session {
        Session {
            tables: Tables::default(),
            options: Options::default(),
            key_sets: KeySets::default(),
            prepared: Rc::default(),
            clock,
            formats: None,
            pool: None,
            history: Rc::default(),
        }
    }

    /// Without them, no reflection can be built.
    pub fn with_formats(self, formats: Rc<dyn Formats>) -> Session {
        Session { formats: Some((formats, Later::linked)), ..self }
    }

    /// Without them, all fragments of a plan take turns on the session's own thread.
    pub fn with_workers(self, workers: impl Workers + 'static) -> Session {
        Session { pool: Some(Rc::new(Pool::new(Box::new(workers)))), ..self }
    }

    pub fn load_samples(&mut self) {
        for sample in &sample::TABLES {
            self.tables.put_sample(sample.name, sample).constraints = sample.constraints();
        }
        self.tables.link();
    }

    /// Makes a table of files, under `name`. Without one, the file names it, and each sheet of a workbook is a table.
    /// Gives each table's name, and how it was read.
    pub fn load(
        &mut self,
        formats: &dyn Formats,
        name: Option<&str>,
        request: ReadRequest,
    ) -> Result<Vec<(String, ImportReport)>> {
        let source = FileSource { name: request.name.clone(), ..FileSource::default() };
        let request = ReadRequest { most_bytes: self.options.limit(Limit::Memory), ..request };
        let loader = Loader { formats, later: Later::linked, monitor: &Monitor::default() };
        let mut loaded = finish(loader.read_tables(request, name.is_none()))?;
        let names = match name {
            None => put_tables(&mut self.tables, &source, loaded),
            Some(name) => {
                loaded.remove(0).put_as(&mut self.tables, name, &source);
                self.tables.edit(name)?.is_named_by_user = true;
                vec![name.to_owned()]
            }
        };
        let with_report = |name: String| match &self.tables.get(&name)?.source {
            TableSource::File { report, .. } => Some((name, report.clone())),
            _ => None,
        };
        Ok(names.into_iter().filter_map(with_report).collect())
    }

    /// What the footers of a table's files say. None if it is not made of Parquet files.
    pub fn inspect(&self, table: &str, window: LayoutWindow) -> Result<Option<FileLayout>> {
        let entry = self.tables.get(table).ok_or_else(|| no_table(table))?;
        Ok(entry.data.as_ref().and_then(|data| data.layout(window)))
    }

    /// As `SET exec.memory_limit`, for files that are loaded before any statement runs.
    pub fn limit_memory(&mut self, size: &str) -> Result<()> {
        self.options.restore(&Setting { name: Limit::Memory.name().to_owned(), value: size.to_owned() })
    }

    /// Makes each phase try a rule that is not in the library, until the program is set or reset.
    pub fn add_rule(&mut self, rule: &'static Rule) {
        self.options.planner.add_rule(rule);
        self.forget_plans();
    }

    /// Runs a statement to its end, and gives its rows if it has any.
    pub fn execute(&mut self, statement: &Statement) -> Result<Option<Rc<Rows>>> {
        self.run(statement).map(Outcome::rows)
    }

    /// Runs a statement to its end.
    pub fn run(&mut self, statement: &Statement) -> Result<Outcome> {
        finish(self.run_in_slices(statement, None, &Monitor::default()))
    }

    /// The same under a Foreman, so that `sys.queries` lists it, even if it could not be parsed.
    pub fn submit(&mut self, text: &str, parsed: Result<Statement>) -> Result<Outcome> {
        let foreman = self.history.submit(text, self.clock);
        foreman.go(QueryState::Planning)?;
        let outcome =
            parsed.and_then(|own| finish(self.run_in_slices(&own, Some(&foreman), &Monitor::default())));
        self.tend_workers();
        foreman.end(outcome)
    }

    pub(crate) async fn run_in_slices(
        &mut self,
        statement: &Statement,
        foreman: Option<&Foreman>,
        monitor: &Monitor,
    ) -> Result<Outcome> {
        match self.handle(statement)?.run(foreman, monitor).await? {
            Done::Ended(outcome) => Ok(outcome),
            Done::Uncommitted(changed) => self.commit(*changed),
        }
    }

    pub(crate) fn tend_workers(&self) {
        self.pool.iter().for_each(|pool| pool.tend(self.options.exec.most_workers()));
    }

    /// A session with the same tables and the default options, whose changes stay its own.
    pub(crate) fn scratch(&self) -> Session {
        Session {
            tables: self.tables.clone(),
            prepared: self.prepared.clone(),
            formats: self.formats.clone(),
            pool: self.pool.clone(),
            history: self.history.clone(),
            ..Session::new(self.clock)
        }
    }

    /// Binds and plans a query, but runs nothing.
    pub fn trace(&mut self, query: &Query) -> Result<Traced> {
        let start = (self.clock)();
        match query.parameters.executed_at {
            Some(span) => self.trace_execution(query, start).map_err(|error| error.moved_to(span)),
            None => self.trace_at(query, start),
        }
    }

    /// `start` is what `now()` gives.
    pub(crate) fn trace_at(&mut self, query: &Query, start: f64) -> Result<Traced> {
        let offers = self.tables.offers(&self.options.reflections, start);
        let (tables, plan, ids) = self.bind_with_statistics(query, start)?;
        let mut runner = self.runner(query, tables, &self.options)?;
        runner.options.planner.fix_counts();
        let (workers, search) = (runner.options.exec.workers, &mut runner.options.planner.search);
        search.reflections = offers;
        search.parallel.shared_tables = runner.tables.shared();
        search.parallel.workers = self.workers_for(workers, search.profile);
        Ok(Traced::new(plan, ids, runner, start))
    }

    fn workers_for(&self, chosen: Option<u32>, profile: Profile) -> u32 {
        // The other profiles show how a planner thinks, which must not depend on the machine.
        let automatic = self.pool.as_ref().filter(|_| profile == Profile::Default);
        chosen.or(automatic.map(|pool| pool.host.automatic_count())).unwrap_or(1)
    }

    /// Has helpers collect a part of the statistics, for a query that will be spread.
    pub(crate) fn share_studies(&self, needs: &[Need], monitor: &Monitor) -> Option<Studies> {
        let search = &self.options.planner.search;
        let is_spread = |Need { table, .. }: &Need| {
            table.shareable().is_some() && search.parallel.repays_helpers(&table.def)
        };
        let is_due = !search.parallel.disable_exchanges && needs.iter().any(is_spread);
        let pool = self.pool.as_ref().filter(|pool| is_due && pool.is_free_for(monitor))?;
        Studies::begin(
            pool,
            self.workers_for(self.options.exec.workers, search.profile) as usize,
            needs,
            self.clock,
        )
    }

    pub(crate) fn runner(&self, query: &Query, tables: Tables, options: &Options) -> Result<Runner> {
        let (arguments, executed_at) = (query.parameters.values()?, query.parameters.executed_at);
        Ok(Runner { arguments, executed_at, ..Runner::of(self, tables, options) })
    }

    pub(crate) fn bind(&self, query: &Query) -> Result<(Plan, Ids)> {
        self.bind_with(query, |tables| bind(query, &tables.catalog())).map(|(_, bound)| bound)
    }

    /// The built-in tables take longer to make than most queries to plan, so they wait until a name is missing.
    pub(crate) fn bind_with<T>(
        &self,
        query: &Query,
        bind: impl Fn(&Tables) -> Result<T>,
    ) -> Result<(Tables, T)> {
        match bind(&self.tables) {
            Err(error) if error.kind == ErrorKind::Binding => {
                let mut tables = self.tables.clone();
                self.add_built_in_tables(&mut tables, query.table_names());
                tables.put_unlisted(query.table_names());
                bind(&tables).map(|bound| (tables, bound))
            }
            outcome => outcome.map(|bound| (self.tables.clone(), bound)),
        }
    }

    pub(crate) fn handle<'a>(&mut self, statement: &'a Statement) -> Result<Handled<'a>> {
        let listed = |rows| Handled::Ended(Outcome::Rows(Rc::new(rows)));
        let done = |()| Handled::Ended(Outcome::Done);
        match statement {
            Statement::Query(query) => self.handle_query(query, None),
            Statement::Explain(query, explain) => self.handle_query(query, Some(*explain)),
            Statement::Plan(text) => Ok(Handled::Planned(self.trace_plan(text)?.into())),
            Statement::Set { name, value } => self.options.set(name, value).map(done),
            Statement::Reset { name } => self.options.reset(name.as_ref()).map(done),
            Statement::Describe { table, query } => self.describe(table.as_ref(), query).map(listed),
            Statement::ShowTables => Ok(listed(self.show_tables())),
            Statement::Change(change, span) => Ok(self.handle_change(Cow::Borrowed(change), *span)),
            Statement::Prepare(prepare) => self.prepare(prepare).map(done),
            Statement::Deallocate { name } => self.deallocate(name.as_ref()).map(done),
            Statement::Execute(execute) => match self.executed(execute)? {
                Statement::Change(change, span) => Ok(self.handle_change(Cow::Owned(*change), span)),
                Statement::Query(query) | Statement::Explain(query, _) => {
                    self.handle_query(&query, execute.explain)
                }
                _ => Err(Error::internal("a statement of this kind cannot be prepared")),
            },
        }
    }

    fn handle_query(&mut self, query: &Query, explain: Option<Explain>) -> Result<Handled<'static>> {
        let traced = Box::new(self.trace(query)?);
        Ok(match explain {
            None => Handled::Planned(traced),
            Some(explain) if explain.analyze => Handled::Analyzed(traced, explain),
            Some(explain) => Handled::Ended(Outcome::Rows(Rc::new(traced.explain(explain)))),
        })
    }

    fn handle_change<'a>(&self, change: Cow<'a, Change>, span: Span) -> Handled<'a> {
        let mut session =
            Session { options: self.options.clone(), key_sets: self.key_sets.clone(), ..self.scratch() };
        // The rows that a statement writes keep the order in which they were read.
        session.options.exec.workers = Some(1);
        Handled::Pending(Box::new(Pending { session, change, span }))
    }

    /// The one moment at which a change takes effect.
    pub(crate) fn commit(&mut self, Changed { tables, base, summary }: Changed) -> Result<Outcome> {
        if self.tables.revision() != base {
            return Err(Error::runtime(
                "a table was renamed or removed while the statement ran, so it changed nothing",
            ));
        }
        self.tables = tables;
        self.key_sets.tidy();
        Ok(Outcome::Changed(summary))
    }

    /// The history takes long to write out, so it has rows only if one of `names`, or a view, may mean it.
    pub(crate) fn add_built_in_tables(&self, tables: &mut Tables, names: &[String]) {
        let is_read = names.iter().any(|name| same_name(name, QUERIES_TABLE) || tables.view(name).is_some());
        let history = if is_read { self.history.table() } else { History::default().table() };
        for (name, table) in [
            (OPTIONS_TABLE, self.options.table()),
            (FUNCTIONS_TABLE, function_list::table()),
            (STATISTICS_TABLE, listing(&[])),
            (QUERIES_TABLE, history),
            (PREPARED_TABLE, self.prepared_table()),
        ]
        .into_iter()
        .chain(system_tables(&self.tables, (self.clock)()))
        {
            tables.put(name, table, TableSource::Sample { name: name.to_owned() });
        }
    }
}
