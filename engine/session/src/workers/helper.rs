//! A worker that runs minor fragments and studies columns for another's session. It keeps the Parquet tables that it
//! has opened, and with them the columns of its row groups.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

use planlab_exec::{Budget, Execution, JoinFilters, Seat, Tactics};
use planlab_plan::{Error, Plan, Result, TableId, stir_random};
use planlab_storage::{ByteSource, DataFile, Import, ReadRequest, Table};

use super::MAIL_EVERY_MS;
use super::letters::{Ending, Fragments, Kind, Letter, Order, SharedTable, Task, written};
use super::studies::study_all;
use crate::LoadLater;
use crate::task::{Clock, advance};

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
    /// With what has been found and not yet posted.
    Studying(Pin<Box<dyn Future<Output = ()>>>, Rc<RefCell<Vec<Vec<u8>>>>),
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

    /// Works for a few milliseconds, and tells whether it could go on without a further letter. `send` gets each
    /// letter with the worker that must get it, in this order.
    pub fn work(&mut self, send: &mut dyn FnMut(usize, Vec<u8>)) -> bool {
        let start = (self.clock)();
        loop {
            if let Err(error) = self.advance() {
                self.end(Some(error));
            }
            self.outgoing.drain(..).for_each(|(worker, letter)| send(worker, letter));
            let can_go_on = match &self.job {
                Some(Job::Running(execution)) => !execution.is_waiting(),
                // It may be waiting for the reader of Parquet, which only the host can bring.
                Some(Job::Opening(..)) => return true,
                job => job.is_some(),
            };
            // A clock may stand still, or be put back.
            if !can_go_on || !(f64::MIN_POSITIVE..MAIL_EVERY_MS).contains(&((self.clock)() - start)) {
                return can_go_on;
            }
        }
    }

    pub fn has_job(&self) -> bool {
        self.job.is_some()
    }

    fn obey(&mut self, letter: Letter) -> Result<()> {
        match (letter.kind, &mut self.job) {
            (Kind::Start, _) => {
                self.run = letter.run;
                self.job = Some(Job::Opening(Order::read(&letter.body)?, None));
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
            let table = |id: u32| {
                let key = order.tables.iter().find(|shared| shared.id == id)?.key;
                self.tables.iter().find(|kept| kept.key == key)?.table.clone()
            };
            self.job = Some(match &order.task {
                Task::Run(fragments) => Job::Running(start(fragments, &table, self.number, self.clock)?),
                Task::Study(columns) => {
                    let columns = columns.iter().filter_map(|&(id, column)| Some((id, table(id)?, column)));
                    let found = Rc::default();
                    Job::Studying(Box::pin(study_all(columns.collect(), Rc::clone(&found))), found)
                }
            });
            self.post(0, Kind::Ready, Vec::new());
            std::mem::take(&mut self.early).into_iter().try_for_each(|letter| self.obey(letter))?;
        }
        let (is_done, kind, letters) = match &mut self.job {
            Some(Job::Running(execution)) => {
                execution.advance()?;
                (execution.is_done(), Kind::Exchange, execution.take_letters())
            }
            Some(Job::Studying(task, found)) => {
                let is_done = advance(task.as_mut()).is_some();
                (is_done, Kind::Findings, found.take().into_iter().map(|body| (0, body)).collect())
            }
            _ => return Ok(()),
        };
        letters.into_iter().for_each(|(worker, body)| self.post(worker, kind, body));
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

fn start(
    order: &Fragments,
    table: &dyn Fn(u32) -> Option<Arc<Table>>,
    number: usize,
    clock: Clock,
) -> Result<Execution> {
    let join_filters = JoinFilters::ALL.get(order.join_filters).copied().unwrap_or_default();
    Execution::start_at(
        Seat { worker: number, workers: order.workers },
        &Plan::from_sibling(&order.plan)?,
        &|id: TableId| table(id.0),
        Budget { rows: order.row_limit, memory_bytes: order.memory_limit },
        Tactics { mode: order.mode, join_filters, keeps_code: false, clock },
    )
}
