//! Counting rows, memory and work: for the budgets, and to know when to hand control back.

use std::cell::Cell;
use std::task::Poll;

use planlab_plan::{Error, Plan, Resource, Result};

use crate::Tactics;
use crate::stopwatch::Stopwatch;

/// The work between two pauses. A unit is one simple step on one row: a nanosecond or two.
const WORK_PER_TURN: u64 = 1 << 20;
/// More than this cannot safely be allocated in the address space.
const MOST_MEMORY: u64 = if usize::BITS == 32 { 2 << 30 } else { 1 << 48 };

/// The pages and buffers of a scan of an ordinary file fit in this.
const ORDINARY_BUFFERS: u64 = 32 << 20;

/// What one run of a plan may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The rows that all operators produce, the pairs that joins reject, and a charge for each run of a subquery.
    pub rows: u64,
    /// What operators and the result hold. Cached Parquet columns get what is left.
    pub memory_bytes: u64,
}

pub(crate) struct Meter {
    pub tactics: Tactics,
    /// How many pipelines have begun.
    pub begun: Cell<u32>,
    pub watch: Stopwatch,
    budget: Budget,
    charged: Cell<u64>,
    memory: Cell<u64>,
    work: Cell<u64>,
    /// The table rows that scans are done with, on their first runs.
    pub scanned: Cell<u64>,
}

impl Meter {
    pub fn new(budget: Budget, tactics: Tactics) -> Meter {
        let budget = Budget { memory_bytes: budget.memory_bytes.min(MOST_MEMORY), ..budget };
        planlab_storage::limit_cache(budget.memory_bytes);
        let zero = Cell::default;
        Meter {
            tactics,
            begun: Cell::new(0),
            watch: Stopwatch::new(tactics.clock),
            budget,
            charged: zero(),
            memory: zero(),
            work: zero(),
            scanned: zero(),
        }
    }

    pub fn begin_turn(&self) {
        self.work.set(0);
    }

    pub fn is_turn_over(&self) -> bool {
        self.work.get() >= WORK_PER_TURN
    }
}

/// The meter, as one operator uses it.
#[derive(Clone, Copy)]
pub(crate) struct Account<'a> {
    pub meter: &'a Meter,
    /// Who is named when a budget runs out.
    pub plan: &'a Plan,
}

impl<'a> Account<'a> {
    pub fn work(self, units: usize) {
        self.meter.work.update(|work| work + units as u64);
        self.meter.watch.count(units as u64);
    }

    /// Counts work, and suspends the query if its turn is over.
    pub fn pause_after(self, units: usize) -> impl Future<Output = ()> {
        self.work(units);
        self.note_time();
        let mut is_due = self.meter.is_turn_over();
        std::future::poll_fn(
            move |_| if std::mem::take(&mut is_due) { Poll::Pending } else { Poll::Ready(()) },
        )
    }

    /// Takes the time since the last operator did this as its own.
    pub fn note_time(self) {
        self.meter.watch.lap_if_due(self.plan.id());
    }

    /// Takes rows out of the budget.
    pub fn charge(self, rows: usize) -> Result<()> {
        self.meter.charged.update(|charged| charged + rows as u64);
        if self.meter.charged.get() <= self.meter.budget.rows {
            return Ok(());
        }
        Err(self.over_budget(
            Resource::Rows,
            &format!("went over the budget of {} rows", grouped(self.meter.budget.rows)),
        ))
    }

    /// Fails now if rows that are certain to come cannot be paid for.
    pub fn foresee(self, rows: u64) -> Result<()> {
        let budget = self.meter.budget.rows;
        if rows <= budget.saturating_sub(self.meter.charged.get()) {
            return Ok(());
        }
        let (rows, budget) = (rounded_down(rows), grouped(budget));
        Err(self.over_budget(
            Resource::Rows,
            &format!("would make at least {rows} rows, and the budget is {budget} rows"),
        ))
    }

    /// The bytes that may still be reserved.
    pub fn room(self) -> u64 {
        self.meter.budget.memory_bytes - self.meter.memory.get()
    }

    /// Fails if this many more bytes would be too many.
    pub fn check_room(self, bytes: u64) -> Result<()> {
        if bytes <= self.room() { Ok(()) } else { Err(self.out_of_memory()) }
    }

    pub fn memory_limit(self) -> u64 {
        self.meter.budget.memory_bytes
    }

    pub fn out_of_memory(self) -> Error {
        let limit = self.memory_limit();
        let shown = match limit >> 20 {
            0 => format!("{} bytes", grouped(limit)),
            megabytes => format!("{} MB", grouped(megabytes)),
        };
        self.over_budget(Resource::Memory, &format!("went over the memory limit of {shown}"))
    }

    pub fn reservation(self) -> Reservation<'a> {
        Reservation { account: self, bytes: 0 }
    }

    /// Gives an error the operator's place in the SQL, unless it has a more exact one.
    pub fn locate(self, error: Error) -> Error {
        error.at(self.plan.span())
    }

    fn over_budget(self, resource: Resource, what_happened: &str) -> Error {
        let error = Error::limit(format!("{} {what_happened}", self.plan.describe().title()));
        self.locate(Error { exceeded: Some(resource), ..error })
    }
}

/// Memory that counts against the limit until this is dropped.
pub(crate) struct Reservation<'a> {
    account: Account<'a>,
    bytes: u64,
}

impl Reservation<'_> {
    pub fn resize(&mut self, bytes: u64) -> Result<()> {
        self.account.check_room(bytes.saturating_sub(self.bytes))?;
        self.set(bytes);
        Ok(())
    }

    /// For buffers that now hold `bytes` and double when they are full. Counting the next doubling
    /// means that the limit is met before the allocation that would pass it.
    pub fn resize_growing(&mut self, bytes: usize) -> Result<()> {
        self.resize(2 * bytes as u64)
    }

    /// For the buffers of a scan. Ordinary ones never fail, and take at most a quarter of a small limit, so
    /// that the operator which hoards the memory is the one that is named.
    pub fn resize_buffers(&mut self, bytes: u64) -> Result<()> {
        let most = (self.account.memory_limit() / 4).min(self.bytes + self.account.room());
        self.resize(if bytes > ORDINARY_BUFFERS { bytes } else { bytes.min(most) })
    }

    /// Keeps the memory counted until the query ends, or [`Reservation::adopt`] takes it back.
    pub fn detach(mut self) -> u64 {
        std::mem::take(&mut self.bytes)
    }

    pub fn adopt(&mut self, detached: u64) {
        self.bytes += detached;
    }

    fn set(&mut self, bytes: u64) {
        if bytes != self.bytes {
            self.account.meter.memory.update(|memory| memory - self.bytes + bytes);
            self.bytes = bytes;
            planlab_storage::limit_cache(self.account.room());
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// Exact up to a billion, and then in words: "1.7 billion".
fn rounded_down(number: u64) -> String {
    let units = [(1_000_000_000_000, "trillion"), (1_000_000_000, "billion")];
    let Some((unit, name)) = units.into_iter().find(|(unit, _)| number >= *unit) else {
        return grouped(number);
    };
    match (number / unit, number % unit / (unit / 10)) {
        (1_000_000.., _) => format!("a million {name}"),
        (whole @ ..100, tenths @ 1..) => format!("{whole}.{tenths} {name}"),
        (whole, _) => format!("{} {name}", grouped(whole)),
    }
}

/// 1,234,567
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_counts_are_readable() {
        let counts = [6_000_050, 1_799_999_999, 2_000_000_000, 1_351_287_000_000_000, u64::MAX];
        let wanted = ["6,000,050", "1.7 billion", "2 billion", "1,351 trillion", "a million trillion"];
        assert_eq!(counts.map(rounded_down), wanted);
    }
}
