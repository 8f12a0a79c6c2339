//! Which helpers are alive, which tables each has been given, and which still owe word of a run that is over.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync;

use planlab_plan::Error;
use planlab_storage::DataFile;

use super::letters::{Ending, Kind, Letter};
use super::{Arrival, Workers};
use crate::lifecycle::Record;
use crate::task::Monitor;

/// A helper that was told to stop this long ago, and has not answered, is replaced when it is next needed.
const PATIENCE_MS: f64 = 5000.0;

pub(crate) struct Pool {
    pub host: Box<dyn Workers>,
    /// For each helper that is alive: its number, and the keys of its tables.
    helpers: RefCell<Vec<(usize, Vec<u32>)>>,
    /// The open files of each table that has a key.
    shared: RefCell<Vec<(sync::Weak<dyn Any>, u32)>>,
    last_key: Cell<u32>,
    pub(super) last_run: Cell<u32>,
    /// Whether a run has the helpers, and reads the mail.
    pub(super) is_taken: Cell<bool>,
    debts: RefCell<Vec<Debt>>,
}

/// A helper that has been told to stop.
struct Debt {
    helper: usize,
    run: u32,
    since: f64,
    record: Weak<Record>,
}

/// What arrives for the run that has the helpers.
pub(super) enum News {
    Letter(Letter),
    Death(usize, Error),
}

impl Pool {
    pub fn new(host: Box<dyn Workers>) -> Pool {
        let (helpers, shared, last_key, last_run, is_taken, debts) = Default::default();
        Pool { host, helpers, shared, last_key, last_run, is_taken, debts }
    }

    /// Whether a job can have the helpers, and would get their letters.
    pub fn is_free_for(&self, monitor: &Monitor) -> bool {
        !self.is_taken.get() && (self.host.blocks() || monitor.has_event_loop)
    }

    /// Between runs: takes in late letters, and frees what is no longer needed.
    pub fn tend(&self, most_workers: usize) {
        if self.is_taken.get() {
            return;
        }
        while self.news().is_some() {}
        let extra: Vec<usize> =
            self.helpers.borrow().iter().map(|own| own.0).filter(|own| *own >= most_workers).collect();
        extra.into_iter().for_each(|helper| self.dismiss(helper));
        for (_, key) in self.shared.borrow_mut().extract_if(.., |(files, _)| files.strong_count() == 0) {
            for (helper, keys) in self.helpers.borrow_mut().iter_mut().filter(|(_, keys)| keys.contains(&key))
            {
                keys.retain(|own| *own != key);
                self.post(*helper, Kind::Forget, key.to_le_bytes().to_vec());
            }
        }
    }

    /// Starts it unless it is alive and answers.
    pub(super) fn enlist(&self, helper: usize, now: f64) {
        if self.debts.borrow().iter().any(|debt| debt.helper == helper && now - debt.since > PATIENCE_MS) {
            self.dismiss(helper);
        }
        let mut helpers = self.helpers.borrow_mut();
        if helpers.iter().all(|(own, _)| *own != helper) {
            helpers.push((helper, Vec::new()));
            self.host.start(helper);
        }
    }

    fn dismiss(&self, helper: usize) {
        self.host.stop(helper);
        self.helpers.borrow_mut().retain(|(own, _)| *own != helper);
        self.settle(|debt| debt.helper == helper, Ending::default());
    }

    /// The key under which helpers keep a table, and with it its decoded columns.
    pub(super) fn key_of(&self, open_files: sync::Weak<dyn Any>) -> u32 {
        let mut shared = self.shared.borrow_mut();
        let known = shared.iter().find(|(own, _)| own.ptr_eq(&open_files)).map(|(_, key)| *key);
        known.unwrap_or_else(|| {
            self.last_key.update(|key| key + 1);
            shared.push((open_files, self.last_key.get()));
            self.last_key.get()
        })
    }

    pub(super) fn share(&self, helper: usize, key: u32, files: &[DataFile]) {
        for (_, keys) in
            self.helpers.borrow_mut().iter_mut().filter(|own| own.0 == helper && !own.1.contains(&key))
        {
            keys.push(key);
            self.host.share(helper, key, files.iter().map(|file| file.bytes.clone()).collect());
        }
    }

    pub(super) fn post(&self, helper: usize, kind: Kind, body: Vec<u8>) {
        self.host.send(helper, Letter { kind, run: self.last_run.get(), from: 0, body }.seal());
    }

    /// Tells a helper to drop its fragments of the latest run. The record hears when it has.
    pub(super) fn call_off(&self, helper: usize, record: Option<&Rc<Record>>, now: f64) {
        self.post(helper, Kind::Stop, Vec::new());
        record.inspect(|record| record.await_worker());
        let record = record.map_or_else(Weak::new, Rc::downgrade);
        self.debts.borrow_mut().push(Debt { helper, run: self.last_run.get(), since: now, record });
    }

    /// The next that concerns the run which has the helpers. All else is dealt with here.
    pub(super) fn news(&self) -> Option<News> {
        loop {
            let letter = match self.host.receive()? {
                Arrival::Letter(bytes) => Letter::open(bytes),
                Arrival::Death { helper, cause } => {
                    self.dismiss(helper);
                    let message = format!(
                        "worker {helper} was lost: {cause}. A new one takes its place, so run the query again"
                    );
                    return Some(News::Death(helper, Error::runtime(message)));
                }
            };
            match letter {
                Some(letter) if self.is_taken.get() && letter.run == self.last_run.get() => {
                    return Some(News::Letter(letter));
                }
                Some(letter) if letter.kind == Kind::Ended => self.settle(
                    |debt| (debt.helper, debt.run) == (letter.from, letter.run),
                    letter.read().unwrap_or_default(),
                ),
                _ => {}
            }
        }
    }

    fn settle(&self, is_paid: impl Fn(&Debt) -> bool, mut ending: Ending) {
        for record in self
            .debts
            .borrow_mut()
            .extract_if(.., |debt| is_paid(debt))
            .filter_map(|debt| debt.record.upgrade())
        {
            record.release_worker(std::mem::take(&mut ending.reports));
        }
    }
}
