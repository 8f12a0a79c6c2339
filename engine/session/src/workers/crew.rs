//! One run of a plan, supervised: this worker's fragments, the helpers that have the others, and the mail between.

use std::rc::Rc;

use planlab_exec::{Budget, Execution, ResultSet, Seat, Tactics};
use planlab_plan::{Plan, Result};
use planlab_protocol::{QueryState, TableSource};
use planlab_storage::DataFile;

use super::Pool;
use super::letters::{Ending, Kind, Order, SharedTable, written};
use super::pool::News;
use crate::lifecycle::Foreman;
use crate::run::Runner;
use crate::task::{Clock, Monitor};

/// Drop it to stop all fragments, wherever they run.
pub(crate) struct Supervised<'a> {
    pub execution: Execution,
    /// None if this worker runs all fragments.
    pool: Option<&'a Pool>,
    /// The helpers whose fragments have not ended.
    working: Vec<usize>,
    unready: usize,
    foreman: Option<&'a Foreman>,
    clock: Clock,
}

impl<'a> Supervised<'a> {
    pub fn start(
        runner: &'a Runner,
        plan: &Plan,
        (budget, tactics): (Budget, Tactics),
        foreman: Option<&'a Foreman>,
        monitor: &Monitor,
    ) -> Result<Supervised<'a>> {
        let widest = plan.fragments().iter().map(|fragment| fragment.width).max().unwrap_or(1);
        let wanted = widest.min(runner.options.exec.most_workers());
        let can_serve = |pool: &&Pool| {
            wanted > 1 && !pool.is_taken.get() && (pool.host.blocks() || monitor.has_event_loop)
        };
        let shared = runner
            .pool
            .as_deref()
            .filter(can_serve)
            .and_then(|pool| Some((pool, shared_tables(runner, plan, pool)?)));
        let workers = if shared.is_some() { wanted } else { 1 };
        foreman.map(|foreman| foreman.start(workers)).transpose()?;
        let seat = Seat { worker: 0, workers };
        let execution = Execution::start_at(seat, plan, &|id| runner.tables.data(id), budget, tactics)?;
        let (working, clock) = (Vec::from_iter(1..workers), runner.clock);
        let mut supervised =
            Supervised { execution, pool: None, working, unready: workers - 1, foreman, clock };
        if let Some((pool, tables)) = shared {
            let (tables, files): (Vec<_>, Vec<_>) = tables.into_iter().unzip();
            let order = Order {
                plan: plan.for_sibling(),
                workers,
                tables,
                row_limit: budget.rows,
                memory_limit: budget.memory_bytes,
                mode: tactics.mode,
                join_filters: tactics.join_filters as usize,
            };
            supervised.summon(pool, &order, &files);
        }
        Ok(supervised)
    }

    fn summon(&mut self, pool: &'a Pool, order: &Order, files: &[&[DataFile]]) {
        // A death that was not noticed yet is no fault of this query's.
        pool.tend(usize::MAX);
        pool.last_run.update(|run| run + 1);
        pool.is_taken.set(true);
        self.pool = Some(pool);
        self.working.iter().for_each(|helper| pool.enlist(*helper, (self.clock)()));
        let body = written(order);
        for &helper in &self.working {
            order.tables.iter().zip(files).for_each(|(table, files)| pool.share(helper, table.key, files));
            pool.post(helper, Kind::Start, body.clone());
        }
    }

    /// One turn. This worker does not wait for the others to be ready, since rows flow only where they are asked for.
    pub fn advance(&mut self) -> Result<Option<ResultSet>> {
        while let Some(news) = self.pool.and_then(Pool::news) {
            self.hear(news)?;
        }
        if let Some(foreman) = self.foreman.filter(|_| self.unready == 0) {
            foreman.hurry_to(QueryState::Running)?;
        }
        let outcome = self.execution.advance();
        for (helper, letter) in self.execution.take_letters() {
            self.pool.inspect(|pool| pool.post(helper, Kind::Exchange, letter));
        }
        outcome
    }

    fn hear(&mut self, news: News) -> Result<()> {
        let (helper, ending) = match news {
            News::Letter(letter) if letter.kind == Kind::Exchange => {
                return self.execution.deliver(letter.body);
            }
            News::Letter(letter) if letter.kind == Kind::Ended => (letter.from, letter.read::<Ending>()?),
            News::Letter(_) => {
                self.unready = self.unready.saturating_sub(1);
                return Ok(());
            }
            News::Death(helper, _) if !self.working.contains(&helper) => return Ok(()),
            News::Death(helper, error) => (helper, Ending { reports: Vec::new(), fault: Some(error.into()) }),
        };
        self.working.retain(|own| *own != helper);
        // The rows that a fragment failed on were not needed, if the root has all of its own.
        let is_harmless = self.execution.has_result() && !ending.reports.is_empty();
        self.execution.hear(ending.reports);
        ending.fault.filter(|_| !is_harmless).map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Between two turns. With helpers at work, the host gets a chance to bring their letters.
    pub async fn pause(&self, activity: &str, monitor: &Monitor) {
        if let Some(pool) = self.pool {
            if self.execution.is_waiting() {
                pool.host.wait();
            }
            monitor.end_slice();
        }
        monitor.pause(activity, self.execution.rows_handled(), self.execution.fraction()).await;
    }
}

impl Drop for Supervised<'_> {
    fn drop(&mut self) {
        self.execution.stop();
        let record: Option<&Rc<_>> = self.foreman.map(|foreman| &foreman.record);
        record.inspect(|record| record.hear(self.execution.reports()));
        if let Some(pool) = self.pool {
            self.working.iter().for_each(|helper| pool.call_off(*helper, record, (self.clock)()));
            pool.is_taken.set(false);
        }
    }
}

/// Those that helpers scan, each with its files. None if one has changed since the plan was made, and is now
/// partly in this worker's memory.
fn shared_tables<'a>(
    runner: &'a Runner,
    plan: &Plan,
    pool: &Pool,
) -> Option<Vec<(SharedTable, &'a [DataFile])>> {
    let mut tables: Vec<(SharedTable, &[DataFile])> = Vec::new();
    for fragment in plan.fragments().iter().filter(|fragment| fragment.width > 1) {
        for id in fragment.operators().into_iter().filter_map(|node| Some(node.as_scan()?.table.id)) {
            if tables.iter().any(|(known, _)| known.id == id.0) {
                continue;
            }
            let entry = runner.tables.entries().iter().find(|entry| entry.def.id == id)?;
            let (TableSource::File { source, .. }, Some(open_files)) = (&entry.source, entry.shareable())
            else {
                return None;
            };
            let table = SharedTable {
                id: id.0,
                key: pool.key_of(open_files),
                name: source.name.clone(),
                paths: entry.files.iter().map(|file| file.path.clone()).collect(),
                options: source.options.clone(),
                rows: entry.data.as_ref()?.rows(),
            };
            tables.push((table, &entry.files));
        }
    }
    Some(tables)
}
