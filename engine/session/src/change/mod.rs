//! Statements that change tables. Each works on its own copy of the session, so an error, a limit or a cancel
//! leaves nothing behind.

mod actions;
mod alter;
mod create;
mod declare;
mod drop;
mod edit;
mod insert;
mod keys;
mod references;
mod reflect;
mod scan;
mod statistics;
mod update;
mod values;
mod verify;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use keys::KeySets;
use planlab_plan::{Error, Result, Span};
use planlab_sql::Fragment;
use planlab_sql::statement::Change;
use planlab_storage::{Draft, Piece, Table};
pub(crate) use values::{select_list, type_named};

use crate::options::Limit;
use crate::run::advice;
use crate::statistics::collect;
use crate::tables::Tables;
use crate::task::Monitor;
use crate::{Rows, Session};

/// A statement that has still to run.
pub(crate) struct Pending<'a> {
    pub session: Session,
    /// Owned if it was prepared. Its own places are then not those of the script.
    pub change: Cow<'a, Change>,
    pub span: Span,
}

/// The tables as a statement leaves them, for [`Session::commit`].
pub(crate) struct Changed {
    pub tables: Tables,
    /// The revision that it began from.
    pub base: u64,
    pub summary: String,
}

struct Work<'a> {
    session: Session,
    monitor: &'a Monitor,
    start: f64,
    rows_handled: Cell<u64>,
    /// Of the rows that it has added or copied.
    bytes: Cell<u64>,
    /// For each table in which it has set values, the rows before the first of those.
    originals: BTreeMap<String, Arc<Table>>,
}

impl Pending<'_> {
    pub async fn run(self, monitor: &Monitor) -> Result<Changed> {
        let (base, start) = (self.session.tables.revision(), (self.session.clock)());
        let mut work = Work {
            session: self.session,
            monitor,
            start,
            rows_handled: Cell::new(0),
            bytes: Cell::new(0),
            originals: BTreeMap::new(),
        };
        let summary = work.apply(&self.change).await.map_err(|error| match self.change {
            Cow::Borrowed(_) => error.at(self.span),
            Cow::Owned(_) => error.moved_to(self.span),
        })?;
        Ok(Changed { tables: work.session.tables, base, summary })
    }
}

impl Work<'_> {
    /// Says what it did.
    async fn apply(&mut self, change: &Change) -> Result<String> {
        match change {
            Change::CreateTable(table) => self.create_table(table).await,
            Change::CreateView { name, if_exists, columns, query } => {
                self.create_view(name, *if_exists, columns, query)
            }
            Change::CreateIndex { table, if_exists, index } => {
                self.create_index(table, *if_exists, index).await
            }
            Change::AlterTable { table, if_exists, alterations } => {
                self.alter_table(table, *if_exists, alterations).await
            }
            Change::Reflection { anchor, action } => self.reflect(anchor, action).await,
            Change::Drop { kind, names, if_exists, cascade } => {
                self.drop_all(*kind, names, *if_exists, *cascade)
            }
            Change::Insert { table, columns, source } => self.insert(table, columns, source).await,
            Change::Update { table, columns, rows } => self.update(table, columns, rows).await,
            Change::Delete { table, rows } => self.delete(table, rows.as_ref()).await,
            Change::Truncate { tables, cascade } => self.truncate(tables, *cascade).await,
            Change::Analyze(tables) => self.analyze(tables).await,
        }
    }

    /// Plans and runs a query like any other.
    async fn query(&mut self, query: &Fragment) -> Result<Rc<Rows>> {
        collect(&self.session.needs_of(query.query()), self.monitor).await;
        let traced = self.session.trace(query.query()).map_err(|error| query.place(error))?;
        let ran =
            traced.run(traced.step_count() - 1, self.monitor).await.map_err(|error| query.place(error))?;
        self.rows_handled.update(|rows| rows + ran.rows_handled);
        Ok(ran.rows)
    }

    /// To be called after every few milliseconds of work, with the rows that it dealt with.
    async fn pause(&self, rows: usize) -> Result<()> {
        let allowed = self.session.options.limit(Limit::Time);
        if (self.session.clock)() - self.start > allowed as f64 {
            return Err(past(Limit::Time, "time", allowed));
        }
        self.rows_handled.update(|handled| handled + rows as u64);
        self.monitor.pause("Running the statement", self.rows_handled.get(), None).await;
        Ok(())
    }

    async fn push(&self, draft: &mut Draft, piece: Piece) -> Result<()> {
        let rows = piece.rows();
        self.bytes.update(|bytes| bytes + piece.memory() as u64);
        self.check_memory(self.bytes.get())?;
        draft.push(piece);
        self.pause(rows).await
    }

    fn check_memory(&self, bytes: u64) -> Result<()> {
        let allowed = self.session.options.limit(Limit::Memory);
        if bytes > allowed { Err(past(Limit::Memory, "memory", allowed)) } else { Ok(()) }
    }
}

fn past(limit: Limit, what: &str, allowed: u64) -> Error {
    Error::limit(advice(
        &format!("the statement ran past the {what} limit of {}", limit.show(allowed)),
        limit,
    ))
}
