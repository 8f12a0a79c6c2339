//! A session: tables and options, and a handler for each kind of statement.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use planlab_optimizer::Rule;
use planlab_plan::Result;
use planlab_protocol::{TableSource, Workspace};
use planlab_sql::{Query, Statement, bind};
use planlab_storage::ByteSource;

use crate::options::Options;
use crate::run::Runner;
use crate::tables::{Tables, import};
use crate::task::{Clock, Monitor, finish};
use crate::{Rows, Traced, sample};

const OPTIONS_TABLE: &str = "sys.options";

pub struct Session {
    pub(crate) tables: Tables,
    pub(crate) options: Options,
    clock: Clock,
}

/// What is left to do for a statement once its handler has returned.
pub(crate) enum Handled {
    Done(Option<Rc<Rows>>),
    /// A query, whose last step is still to be run.
    Planned(Box<Traced>),
}

impl Session {
    pub fn new(clock: Clock) -> Session {
        Session { tables: Tables::default(), options: Options::default(), clock }
    }

    pub fn load_samples(&mut self) {
        sample::TABLES.iter().for_each(|sample| self.tables.put_sample(sample.name, sample));
        self.tables.link_samples();
    }

    /// Makes a table of a file, under `name` or else one made from `file_name`.
    pub fn load_file(
        &mut self,
        name: Option<&str>,
        file_name: &str,
        bytes: Arc<dyn ByteSource>,
    ) -> Result<()> {
        // A table that the user named is not replaced when its file is loaded again under the file's own name.
        let origin = name.map_or_else(|| file_name.to_owned(), |name| format!("{name}={file_name}"));
        let source = TableSource::File { file: 0, file_name: origin, bytes: bytes.size() };
        let table = finish(import(file_name, bytes, &Monitor::default()))?;
        let name = name.map_or_else(|| self.tables.make_room_for(file_name), str::to_owned);
        self.tables.put(&name, table, source);
        Ok(())
    }

    /// Makes each phase try a rule that is not in the library, until the program is set or reset.
    pub fn add_rule(&mut self, rule: &'static Rule) {
        self.options.planner.add_rule(rule);
    }

    /// Runs a statement to its end.
    pub fn execute(&mut self, statement: &Statement) -> Result<Option<Rc<Rows>>> {
        match self.handle(statement)? {
            Handled::Done(rows) => Ok(rows),
            Handled::Planned(traced) => traced.answer().map(Some),
        }
    }

    /// Binds and rewrites a query, but runs nothing.
    pub fn trace(&mut self, query: &Query) -> Result<Traced> {
        let start = (self.clock)();
        let mut tables = self.tables.clone();
        tables.put(
            OPTIONS_TABLE,
            self.options.table(),
            TableSource::Sample { name: OPTIONS_TABLE.to_owned() },
        );
        let (plan, ids) = bind(query, &tables.catalog())?;
        if self.tables.fill_samples(&plan) {
            // This plan was bound without their statistics.
            return self.trace(query);
        }
        let trace = self.options.planner.rewrite(plan, ids);
        let runner = Runner { tables, options: self.options.clone(), clock: self.clock };
        Ok(Traced { trace, runner, planning_ms: (self.clock)() - start, baseline: OnceCell::new() })
    }

    pub(crate) fn handle(&mut self, statement: &Statement) -> Result<Handled> {
        match statement {
            Statement::Query(query) => Ok(Handled::Planned(Box::new(self.trace(query)?))),
            Statement::Explain(query) => Ok(Handled::Done(Some(Rc::new(self.trace(query)?.explain())))),
            Statement::Set { name, value } => self.options.set(name, value).map(|()| Handled::Done(None)),
            Statement::Reset { name } => self.options.reset(name.as_ref()).map(|()| Handled::Done(None)),
        }
    }

    pub(crate) fn workspace(&self) -> Workspace {
        Workspace {
            tables: self.tables.infos(),
            settings: self.options.settings(),
            flipped_rules: self.options.flipped_rules(),
        }
    }
}
