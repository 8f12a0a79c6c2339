//! A worker that runs minor fragments for another's session. It keeps the Parquet tables that it has opened, and
//! with them the columns of its row groups.

use std::sync::Arc;
use std::task::Poll;

use planlab_exec::{Budget, Execution, JoinFilters, Seat, Tactics};
use planlab_plan::{Error, Plan, Result, TableId, stir_random};
use planlab_storage::{ByteSource, DataFile, Import, ReadRequest, Table};

use super::letters::{Ending, Kind, Letter, Order, SharedTable, written};
use crate::LoadLater;
use crate::task::Clock;

pub struct Helper {
    number: usize,
    clock: Clock,
    later: LoadLater,
    tables: Vec<Kept>,
    /// The latest that it was told to start.
    run: u32,
    job: Option<Job>,
    /// Other helpers may write before the order has come, or while tables are being opened.
    early: Vec<Letter>,
    outgoing: Vec<(usize, Vec<u8>)>,
}

struct Kept {
    key: u32,
    files: Vec<Arc<dyn ByteSource>>,
    table: Option<Arc<Table>>,
}

enum Job {
    /// With the import of the first table that is not open yet.
    Opening(Order, Option<Box<Import>>),
    Running(Execution),
}

impl Helper {
    pub fn new(number: usize, clock: Clock, later: LoadLater) -> Helper {
        stir_random(clock().to_bits() ^ number as u64);
        Helper {
            number,
            clock,
            later,
            tables: Vec::new(),
            run: 0,
            job: None,
            early: Vec::new(),
            outgoing: Vec::new(),
        }
    }

    pub fn attach(&mut self, key: u32, files: Vec<Arc<dyn ByteSource>>) {
        self.tables.push(Kept { key, files, table: None });
    }

    pub fn receive(&mut self, letter: Vec<u8>) {
        if let Err(error) = Letter::open(letter).map_or(Ok(()), |letter| self.obey(letter)) {
            self.end(Some(error));
        }
    }

    /// Works for a millisecond or a few, and tells whether it could go on without a further letter.
    pub fn work(&mut self) -> bool {
        if let Err(error) = self.advance() {
            self.end(Some(error));
        }
        match &self.job {
            Some(Job::Running(execution)) => !execution.is_waiting(),
            job => job.is_some(),
        }
    }

    pub fn has_job(&self) -> bool {
        self.job.is_some()
    }

    /// Each with the worker that must get it, in this order.
    pub fn take_letters(&mut self) -> Vec<(usize, Vec<u8>)> {
        std::mem::take(&mut self.outgoing)
    }

    fn obey(&mut self, letter: Letter) -> Result<()> {
        match (letter.kind, &mut self.job) {
            (Kind::Start, _) => {
                self.run = letter.run;
                self.job = Some(Job::Opening(letter.read()?, None));
            }
            (Kind::Stop, Some(_)) if letter.run == self.run => self.end(None),
            (Kind::Forget, _) => self.tables.retain(|kept| kept.key.to_le_bytes() != *letter.body),
            (Kind::Exchange, Some(Job::Running(execution))) if letter.run == self.run => {
                execution.deliver(letter.body)?
            }
            (Kind::Exchange, job) if letter.run > self.run || (letter.run == self.run && job.is_some()) => {
                self.early.push(letter)
            }
            _ => {}
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        if let Some(Job::Opening(order, import)) = &mut self.job {
            if !open_some(&mut self.tables, order, import, self.later)? {
                return Ok(());
            }
            let execution = start(order, &self.tables, self.number, self.clock)?;
            self.job = Some(Job::Running(execution));
            self.post(0, Kind::Ready, Vec::new());
            std::mem::take(&mut self.early).into_iter().try_for_each(|letter| self.obey(letter))?;
        }
        let Some(Job::Running(execution)) = &mut self.job else { return Ok(()) };
        execution.advance()?;
        let is_done = execution.is_done();
        for (worker, letter) in execution.take_letters() {
            self.post(worker, Kind::Exchange, letter);
        }
        if is_done {
            self.end(None);
        }
        Ok(())
    }

    fn end(&mut self, error: Option<Error>) {
        let mut ending = Ending { reports: Vec::new(), fault: error.map(Into::into) };
        if let Some(Job::Running(mut execution)) = self.job.take() {
            execution.stop();
            ending.reports = execution.reports();
            for (worker, letter) in execution.take_letters() {
                self.post(worker, Kind::Exchange, letter);
            }
        }
        self.early.retain(|letter| letter.run > self.run);
        self.post(0, Kind::Ended, written(&ending));
    }

    fn post(&mut self, worker: usize, kind: Kind, body: Vec<u8>) {
        self.outgoing.push((worker, Letter { kind, run: self.run, from: self.number, body }.seal()));
    }
}

/// Tells whether all of the order's tables are open.
fn open_some(
    tables: &mut [Kept],
    order: &Order,
    import: &mut Option<Box<Import>>,
    later: LoadLater,
) -> Result<bool> {
    for shared in &order.tables {
        let kept = tables.iter_mut().find(|kept| kept.key == shared.key);
        let kept = kept.ok_or_else(|| Error::internal(format!("a worker was not given {}", shared.name)))?;
        if kept.table.is_some() {
            continue;
        }
        let Poll::Ready(later) = later()? else { return Ok(false) };
        let opening =
            import.get_or_insert_with(|| (later.import_parquet)(request(shared, &kept.files)).into());
        let Some(table) = opening.advance()? else { return Ok(false) };
        if table.rows() != shared.rows {
            return Err(Error::data(format!("{} has changed since it was added; add it again", shared.name)));
        }
        (kept.table, *import) = (Some(table.into()), None);
    }
    Ok(true)
}

fn request(shared: &SharedTable, files: &[Arc<dyn ByteSource>]) -> ReadRequest {
    let files = shared
        .paths
        .iter()
        .zip(files)
        .map(|(path, bytes)| DataFile { path: path.clone(), bytes: bytes.clone() });
    ReadRequest { options: shared.options.clone(), ..ReadRequest::of_files(&shared.name, files.collect()) }
}

fn start(order: &Order, tables: &[Kept], number: usize, clock: Clock) -> Result<Execution> {
    let table = |id: TableId| {
        let key = order.tables.iter().find(|shared| shared.id == id.0)?.key;
        tables.iter().find(|kept| kept.key == key)?.table.clone()
    };
    let join_filters = JoinFilters::ALL.get(order.join_filters).copied().unwrap_or_default();
    Execution::start_at(
        Seat { worker: number, workers: order.workers },
        &Plan::from_sibling(&order.plan)?,
        &table,
        Budget { rows: order.row_limit, memory_bytes: order.memory_limit },
        Tactics { mode: order.mode, join_filters, keeps_code: false, clock },
    )
}
