//! The plan that a prepared query keeps, and when it has to be made again.
//!
//! Planning is certain only of what is declared, and of a reflection's being fresh. Rows merely feed estimates, so a
//! plan outlives a change to them until it is likely to be slow.

use std::rc::{Rc, Weak};

use planlab_optimizer::Trace;
use planlab_optimizer::reflection::Offers;
use planlab_optimizer::search::Searched;
use planlab_plan::{Catalog, Ids, Result, TableId};
use planlab_protocol::{Setting, StatisticsState};
use planlab_sql::Query;

use crate::options::Options;
use crate::reflections::Reflection;
use crate::{Session, Traced};

/// A table may grow or shrink by this factor, and by [`FEW_ROWS`] more.
const DRIFT: u64 = 2;
const FEW_ROWS: u64 = 100;

/// It holds no rows, so a dropped table's memory is freed.
pub(crate) struct KeptPlan {
    trace: Rc<Trace>,
    searched: Option<Rc<Searched>>,
    bound_ids: Ids,
    options: Options,
    /// The rest is what it was planned under.
    parameters: String,
    settings: Vec<Setting>,
    catalog: Catalog,
    reflections: Vec<Weak<Reflection>>,
    tables: Vec<ReadTable>,
}

struct ReadTable {
    id: TableId,
    rows: u64,
    edits: StatisticsState,
}

impl Session {
    pub(crate) fn trace_execution(&mut self, query: &Query, start: f64) -> Result<Traced> {
        if let Some(kept) = self.kept_plan(query, start) {
            let runner = self.runner(query, self.tables.clone(), &kept.options)?;
            return Ok(Traced::of(
                kept.trace.clone(),
                kept.searched.clone(),
                kept.bound_ids.clone(),
                runner,
                start,
            ));
        }
        let traced = self.trace_at(query, start)?;
        if let Some(position) = self.prepared_as(query) {
            let plan = self.worth_keeping(query, &traced).map(Rc::new);
            let prepared = &mut Rc::make_mut(&mut self.prepared)[position];
            prepared.plan = plan;
            prepared.times_planned += 1;
        }
        Ok(traced)
    }

    /// None unless it still holds.
    pub(crate) fn kept_plan(&self, query: &Query, now: f64) -> Option<&KeptPlan> {
        let kept = self.prepared[self.prepared_as(query)?].plan.as_deref()?;
        let is_near = |a: u64, b: u64| a.max(b) <= a.min(b).saturating_mul(DRIFT).saturating_add(FEW_ROWS);
        // A sample table has no rows until a plan is made for it.
        let is_alike = |old: &ReadTable| {
            self.tables.data(old.id).is_some()
                && self
                    .read_table(old.id)
                    .is_some_and(|new| is_near(old.rows, new.rows) && old.edits == new.edits)
        };
        let offered = |offers: &Offers| offers.all.iter().map(|own| own.table.id).collect::<Vec<_>>();
        let holds = query.parameters.as_bound().is_ok_and(|bound| bound == kept.parameters)
            && kept.settings == self.options.settings()
            && kept.catalog.declares_the_same(&self.tables.catalog())
            && kept.tables.iter().all(is_alike)
            && kept.reflections.iter().map(Weak::as_ptr).eq(self.tables.reflections().iter().map(Rc::as_ptr))
            && offered(&kept.options.planner.search.reflections)
                == offered(&self.tables.offers(&self.options.reflections, now));
        holds.then_some(kept)
    }

    pub(crate) fn forget_plans(&mut self) {
        Rc::make_mut(&mut self.prepared).iter_mut().for_each(|prepared| prepared.plan = None);
    }

    /// None for a plan that holds the time, goes by true counts, or reads a table that is made for each query.
    fn worth_keeping(&self, query: &Query, traced: &Traced) -> Option<KeptPlan> {
        if self.options.planner.true_counts || self.inferred(query).ok()?.reads_clock {
            return None;
        }
        Some(KeptPlan {
            trace: traced.trace.clone(),
            searched: traced.searched.clone(),
            bound_ids: traced.bound_ids.clone(),
            options: traced.runner.options.clone(),
            parameters: query.parameters.as_bound().ok()?,
            settings: self.options.settings(),
            catalog: self.tables.catalog(),
            reflections: self.tables.reflections().iter().map(Rc::downgrade).collect(),
            tables: traced
                .plan(0)
                .scans()
                .map(|scan| self.read_table(scan.table.id))
                .collect::<Option<_>>()?,
        })
    }

    fn read_table(&self, id: TableId) -> Option<ReadTable> {
        let entry = self.tables.entries().iter().find(|entry| entry.def.id == id)?;
        Some(ReadTable { id, rows: entry.def.rows, edits: entry.edits.state(&entry.def) })
    }
}
