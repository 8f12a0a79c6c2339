//! The property test: every step of a random query gives step 0's rows, and DuckDB gives them too.

mod alternatives;
mod difference;
mod duckdb;
mod examine;
mod fault;
mod shrink;
mod tally;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub use duckdb::{DuckDb, SKIPPED};
pub use examine::Examiner;
pub use fault::{Failure, Fault};
pub use shrink::shrink;
pub use tally::Tally;

use crate::generate::{Case, SEEDS_PER_SCHEMA};

/// Unoptimized builds have large frames.
const STACK_BYTES: usize = 64 << 20;

pub struct Run {
    pub seeds: Range<u64>,
    pub threads: usize,
    /// How many failures of one kind are shrunk and reported. The rest are only counted.
    pub reports_per_fault: u64,
    pub uses_duckdb: bool,
}

/// What a run tells while it goes on.
pub enum News<'a> {
    Progress(&'a Tally),
    /// A failure, and the smallest script that was found to have it.
    Found(&'a str),
}

impl Run {
    pub fn start(&self, tell: &(dyn Fn(News) + Sync)) -> Tally {
        let (next, total, seen) =
            (AtomicU64::new(self.seeds.start), Mutex::new(Tally::default()), Mutex::new(BTreeMap::new()));
        let is_new = |fault: &Fault| {
            let mut seen = seen.lock().unwrap();
            let count = seen.entry(fault.clone()).or_insert(0);
            *count += 1;
            *count <= self.reports_per_fault
        };
        let work = || {
            let mut examiner = Examiner::new(DuckDb::from_environment().filter(|_| self.uses_duckdb), None);
            loop {
                let first = next.fetch_add(SEEDS_PER_SCHEMA, Ordering::Relaxed);
                if first >= self.seeds.end {
                    return;
                }
                let mut tally = Tally::default();
                for seed in first..self.seeds.end.min(first + SEEDS_PER_SCHEMA) {
                    let case = Case::new(seed);
                    let Err(failure) = examiner.examine(&case, &mut tally) else { continue };
                    tally.failures.entry(failure.fault.clone()).or_default().push(seed);
                    if is_new(&failure.fault) {
                        let (case, failure) = shrink(&mut examiner, case, failure);
                        tell(News::Found(&format!("-- seed {seed}: {failure}\n{}\n", case.script())));
                    }
                }
                let mut total = total.lock().unwrap();
                total.add(tally);
                tell(News::Progress(&total));
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..self.threads {
                std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, work)
                    .expect("a thread can start");
            }
        });
        total.into_inner().unwrap()
    }
}
