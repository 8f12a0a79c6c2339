//! The filters that reach one scan. The one that should drop most comes first, and one that drops little takes a rest.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use planlab_plan::{Column, Value};
use planlab_storage::{Summary, Table};

use super::{HeldKeys, Route};
use crate::batch::{Batch, Picks, compose};
use crate::meter::Account;

/// A sieve is judged after so many rows. If it passed more than this share of them, it leaves out the next many.
const TRIAL_ROWS: usize = 16 * 1024;
const MOST_PERCENT_PASSED: usize = 75;
const RESTING_ROWS: usize = 512 * 1024;

pub(crate) struct Sieves {
    /// Each with its column's position in the scan's batches.
    routes: Vec<(usize, Rc<Route>)>,
    active: RefCell<Vec<ActiveSieve>>,
}

pub(crate) struct ActiveSieve {
    route: Rc<Route>,
    position: usize,
    pub keys: Rc<HeldKeys>,
    /// The share of the column's range that its keys take.
    fullness: f64,
    /// The rows that came and that passed, since it was last judged.
    trial: Cell<(usize, usize)>,
    rest: Cell<usize>,
}

impl Sieves {
    pub fn new(routes: Vec<Rc<Route>>, columns: &[Column]) -> Sieves {
        let placed = |route: Rc<Route>| Some((columns.iter().position(|own| *own == route.column)?, route));
        Sieves { routes: routes.into_iter().filter_map(placed).collect(), active: RefCell::default() }
    }

    /// Picks up what the joins have made. `columns` has the positions in the table.
    pub fn begin(&self, table: &Table, columns: &[usize]) {
        let mut active: Vec<ActiveSieve> = Vec::new();
        for (position, route) in self.routes.iter().cloned() {
            let Some(keys) = route.filter.keys.borrow().clone() else { continue };
            let ranges =
                (0..table.row_groups().len()).map(|group| range_of(&table.summary(group, columns[position])));
            let (min, max) =
                ranges.fold((i64::MAX, i64::MIN), |(min, max), own| (min.min(own.0), max.max(own.1)));
            let fullness = keys.sieve.ones() as f64 / (max as f64 - min as f64 + 1.0);
            let at = active.partition_point(|other| other.fullness <= fullness);
            active.insert(
                at,
                ActiveSieve { route, position, keys, fullness, trial: Cell::default(), rest: Cell::new(0) },
            );
        }
        self.active.replace(active);
    }

    pub fn active(&self) -> Ref<'_, Vec<ActiveSieve>> {
        self.active.borrow()
    }

    /// Whether a row group lies outside the range of some join's keys.
    pub fn rule_out(&self, summaries: &[Summary]) -> bool {
        self.active().iter().any(|active| {
            let (min, max) = range_of(&summaries[active.position]);
            let is_outside = active.keys.bounds.is_none_or(|keys| keys.max < min || keys.min > max);
            active.route.has_dropped_rows.update(|before| before | is_outside);
            is_outside
        })
    }

    /// Those of the picked rows that may have a match. None stands for all rows.
    pub fn select(&self, batch: &Batch, mut picks: Option<Picks>, account: Account) -> Option<Picks> {
        for active in self.active().iter() {
            let rows = picks.as_ref().map_or(batch.rows(), |picks| picks.len());
            let mut passed = rows;
            if rows > 0 && active.is_on() && batch.column(active.position).bounds().is_some() {
                let survivors = active
                    .keys
                    .sieve
                    .survivors(batch.project(&[active.position]).keep(picks.as_ref()).column(0));
                account.work(2 * rows);
                passed = survivors.len();
                if passed < rows {
                    picks = Some(picks.map(|picks| compose(&picks, &survivors)).unwrap_or(survivors).into());
                }
            }
            active.note(rows, passed);
        }
        picks
    }
}

impl ActiveSieve {
    pub fn is_on(&self) -> bool {
        self.rest.get() == 0
    }

    pub fn for_generator(&self) -> planlab_codegen::Sieve<'_> {
        let meshing = self.keys.sieve.meshing;
        planlab_codegen::Sieve { join: self.route.filter.join, column: &self.route.column, meshing }
    }

    pub fn note(&self, came: usize, passed: usize) {
        self.route.has_dropped_rows.update(|before| before | (passed < came));
        if !self.is_on() {
            return self.rest.update(|rest| rest.saturating_sub(came));
        }
        let (came, passed) = (came + self.trial.get().0, passed + self.trial.get().1);
        self.trial.set(if came < TRIAL_ROWS { (came, passed) } else { (0, 0) });
        if came >= TRIAL_ROWS && 100 * passed > MOST_PERCENT_PASSED * came {
            self.rest.set(RESTING_ROWS);
        }
    }
}

/// As the integers that the column is held as. It is empty if all rows are NULL.
fn range_of(summary: &Summary) -> (i64, i64) {
    let held = |bound: &Option<Value>| bound.as_ref()?.held().try_into().ok();
    summary.range.as_ref().map_or((i64::MAX, i64::MIN), |range| {
        (held(&range.low).unwrap_or(i64::MIN), held(&range.high).unwrap_or(i64::MAX))
    })
}
