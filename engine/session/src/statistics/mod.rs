//! The statistics that a query is planned with: those found in the rows, and over them the user's edits.
//!
//! A table's own definition keeps its true row count. Made-up figures exist only in the copy that the scans of a
//! plan get here, so no statement that changes rows or checks a constraint can see them.

mod consistency;
mod edit;
mod figures;
mod listing;
mod needs;
mod what_if;

use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use edit::Edits;
pub(crate) use listing::{STATISTICS_TABLE, listing};
use planlab_plan::{Ids, Op, Plan, Result, Scan, Source, TableDef};
use planlab_protocol::ShownStatistics;
use planlab_sql::{Query, bind};
use planlab_storage::{Depth, Table};

use crate::Session;
use crate::tables::{Entry, Tables};
use crate::task::{Monitor, finish};
use crate::workers::Studies;

/// A table, and the columns of it whose distribution matters.
pub(crate) struct Need {
    pub table: Rc<Entry>,
    pub columns: Vec<(usize, Depth)>,
}

impl Session {
    /// Binds a query, and gives its scans their statistics. Those that [`Session::needs_of`] would list are
    /// collected without a pause.
    pub(crate) fn bind_with_statistics(&mut self, query: &Query, now: f64) -> Result<(Tables, Plan, Ids)> {
        let (mut tables, (plan, ids)) = self.bind_filled(query, now)?;
        let needs = self.needs_in(&plan, &tables);
        let monitor = Monitor::default();
        finish(collect_beside(self.share_studies(&needs, &monitor), &needs, &monitor));
        let mut informed: Vec<Arc<TableDef>> = needs.iter().map(|need| need.definition().into()).collect();
        if needs::reads_listing(&plan) {
            let entry = tables.edit(STATISTICS_TABLE)?;
            entry.hold(Arc::new(listing(&self.needs_of_listing())));
            informed.push(entry.def.clone());
        }
        Ok((tables, with_tables(&plan, &informed), ids))
    }

    /// What a caller who can pause should collect before it traces a query.
    pub(crate) fn needs_of(&mut self, query: &Query) -> Vec<Need> {
        let may_take_long = |entry: &Rc<Entry>| {
            entry.edits.has_analyzed() || entry.data.as_ref().is_some_and(|data| data.is_in_file())
        };
        if !self.tables.entries().iter().any(may_take_long) || self.kept_plan(query, (self.clock)()).is_some()
        {
            return Vec::new();
        }
        // Tracing the query will report its errors.
        self.bind_filled(query, 0.0)
            .map(|(tables, (plan, _))| self.needs_in(&plan, &tables))
            .unwrap_or_default()
    }

    /// For the page, which shows one column at a time.
    pub(crate) fn need_of_column(&mut self, table: &str, column: usize) -> Result<Need> {
        let (table, _) = self.tables.read(table)?;
        Ok(self.need(table, &|position| position == column))
    }

    /// The sample tables that it reads have their rows.
    fn bind_filled(&mut self, query: &Query, now: f64) -> Result<(Tables, (Plan, Ids))> {
        let (tables, (plan, ids)) = self.bind_with(query, |tables| bind(query, &tables.catalog().at(now)))?;
        let reads_all = needs::reads_listing(&plan);
        match self.tables.fill_samples(&|id| reads_all || plan.scans().any(|scan| scan.table.id == id)) {
            true => self.bind_filled(query, now),
            false => Ok((tables, (plan, ids))),
        }
    }

    fn needs_in(&self, plan: &Plan, tables: &Tables) -> Vec<Need> {
        let (weighed, mut needs) = (needs::weighed_columns(plan), Vec::new());
        for table in tables.entries().iter().filter(|table| table.name() != STATISTICS_TABLE) {
            let Some((_, columns)) = weighed.iter().find(|(id, _)| *id == table.def.id) else { continue };
            needs.push(self.need(table.clone(), &|position| columns.contains(&position)));
        }
        if needs::reads_listing(plan) {
            needs.extend(self.needs_of_listing());
        }
        needs
    }

    fn needs_of_listing(&self) -> Vec<Need> {
        self.tables.entries().iter().map(|table| self.need(table.clone(), &|_| true)).collect()
    }

    fn need(&self, table: Rc<Entry>, matters: &dyn Fn(usize) -> bool) -> Need {
        let depth = |position: usize| match table.edits.analyzed_at(position) {
            Some(version) if version == table.def.version => Some(Depth::AllRows),
            // A nested column cannot be read in places. The target of an UPDATE is about to change.
            _ if table.def.columns[position].ty.is_nested() || table.name().starts_with('#') => None,
            outdated => (outdated.is_some() || self.options.collects_statistics).then_some(Depth::Sample),
        };
        let positions = (0..table.def.columns.len()).filter(|position| matters(*position));
        let columns = positions.filter_map(|position| Some((position, depth(position)?))).collect();
        Need { table, columns }
    }
}

/// A column that cannot be read is left as it was: whether that is an error is for the query to find.
pub(crate) async fn collect(needs: &[Need], monitor: &Monitor) {
    for need in needs {
        _ = need.collect(monitor, false).await;
    }
}

/// The same, for as long as the helpers have not found them first.
pub(crate) async fn collect_beside(mut studies: Option<Studies>, needs: &[Need], monitor: &Monitor) {
    let mut own = pin!(collect(needs, monitor));
    std::future::poll_fn(|context| {
        studies.iter_mut().for_each(Studies::gather);
        own.as_mut().poll(context)
    })
    .await
}

/// Finds the statistics of these columns, which the table then keeps.
pub(crate) async fn study(
    data: &Table,
    name: &str,
    columns: &[(usize, Depth)],
    monitor: &Monitor,
    is_strict: bool,
) -> Result<()> {
    for (done, &(column, depth)) in columns.iter().enumerate() {
        if data.findings(column, depth).is_some() {
            continue;
        }
        let activity = format!("Collecting statistics of {name}");
        let mut study = data.study(column, depth);
        // A helper may get there first.
        while data.findings(column, depth).is_none() {
            let fraction = (done as f64 + study.fraction()) / columns.len() as f64;
            monitor.pause(&activity, 0, Some(fraction)).await;
            match study.advance() {
                Ok(true) => {}
                Err(error) if is_strict => return Err(error),
                _ => break,
            }
        }
        study.finish();
    }
    Ok(())
}

impl Need {
    /// With `is_strict`, it fails on a column that cannot be read.
    pub async fn collect(&self, monitor: &Monitor, is_strict: bool) -> Result<()> {
        let Some(data) = &self.table.data else { return Ok(()) };
        study(data, self.table.name(), &self.columns, monitor, is_strict).await
    }

    /// The table as the planner is to see it. Other columns get nothing of what earlier queries have collected.
    fn definition(&self) -> TableDef {
        let mut def = TableDef::clone(&self.table.def);
        if let Some(data) = &self.table.data {
            let has_other_rows =
                self.columns.iter().any(|(_, depth)| *depth == Depth::AllRows) && data.is_sampled_in_places();
            for &(column, depth) in &self.columns {
                let Some(mut stats) = data.findings(column, depth) else { continue };
                if has_other_rows && depth == Depth::Sample {
                    stats.sample = Arc::default();
                }
                def.columns[column].stats = stats;
            }
            def.rows_source = if data.is_in_file() { Source::Metadata } else { Source::AllRows };
        }
        what_if::apply(&self.table.edits, &mut def);
        def
    }

    pub fn shown(&self, column: usize) -> ShownStatistics {
        listing::shown(&self.definition(), column)
    }
}

fn with_tables(plan: &Plan, tables: &[Arc<TableDef>]) -> Plan {
    if let Op::Scan(scan) = plan.op() {
        let table = tables.iter().find(|table| table.id == scan.table.id).unwrap_or(&scan.table);
        return plan.with_op(Scan { table: table.clone(), ..scan.clone() });
    }
    let mut op = Box::new(plan.op().clone());
    for input in op.inputs_mut() {
        *input = with_tables(input, tables);
    }
    plan.with_op(*op)
}
