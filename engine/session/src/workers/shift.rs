//! Some helpers, for as long as one job has them.

use std::rc::Rc;

use planlab_plan::Error;
use planlab_protocol::TableSource;

use super::Pool;
use super::letters::{Ending, Kind, Letter, Order, SharedTable, Task};
use super::pool::News;
use crate::lifecycle::Record;
use crate::tables::Entry;
use crate::task::Clock;

/// Drop it to call off those that still work.
pub(super) struct Shift {
    pub pool: Rc<Pool>,
    working: Vec<usize>,
    /// Of the query that waits for them to stop.
    record: Option<Rc<Record>>,
    clock: Clock,
}

pub(super) enum Heard {
    Letter(Letter),
    /// A helper has done its task, has failed, or is gone.
    End(Ending),
}

impl Shift {
    /// Gives helper 1 the first task, and so on. None if one of the tables is not wholly in its files.
    pub fn begin(
        pool: &Rc<Pool>,
        entries: &[&Entry],
        tasks: Vec<Task>,
        record: Option<Rc<Record>>,
        clock: Clock,
    ) -> Option<Shift> {
        let tables: Vec<SharedTable> =
            entries.iter().map(|entry| shared(entry, pool)).collect::<Option<_>>()?;
        // A death that was not noticed yet is no fault of this job's.
        pool.tend(usize::MAX);
        pool.last_run.update(|run| run + 1);
        pool.is_taken.set(true);
        let working = Vec::from_iter(1..=tasks.len());
        working.iter().for_each(|helper| pool.enlist(*helper, clock()));
        for (&helper, task) in working.iter().zip(tasks) {
            tables.iter().zip(entries).for_each(|(table, entry)| pool.share(helper, table.key, &entry.files));
            pool.post(helper, Kind::Start, Order { tables: tables.clone(), task }.written());
        }
        Some(Shift { pool: pool.clone(), working, record, clock })
    }

    /// The next that has arrived.
    pub fn hear(&mut self) -> Option<Heard> {
        let failed = |error: Error| Ending { reports: Vec::new(), fault: Some(error.into()) };
        let (helper, ending) = loop {
            match self.pool.news()? {
                News::Letter(letter) if letter.kind != Kind::Ended => return Some(Heard::Letter(letter)),
                News::Letter(letter) => break (letter.from, letter.read().unwrap_or_else(failed)),
                News::Death(helper, error) if self.working.contains(&helper) => {
                    break (helper, failed(error));
                }
                News::Death(..) => {}
            }
        };
        self.working.retain(|own| *own != helper);
        Some(Heard::End(ending))
    }
}

impl Drop for Shift {
    fn drop(&mut self) {
        self.working
            .iter()
            .for_each(|helper| self.pool.call_off(*helper, self.record.as_ref(), (self.clock)()));
        self.pool.is_taken.set(false);
    }
}

fn shared(entry: &Entry, pool: &Pool) -> Option<SharedTable> {
    let TableSource::File { source, .. } = &entry.source else { return None };
    Some(SharedTable {
        id: entry.def.id.0,
        key: pool.key_of(entry.shareable()?),
        name: source.name.clone(),
        paths: entry.files.iter().map(|file| file.path.clone()).collect(),
        options: source.options.clone(),
        rows: entry.data.as_ref()?.rows(),
    })
}
