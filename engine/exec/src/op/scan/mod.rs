//! Reading a table, and as little of it as its conditions allow.

mod decoding;
mod group;
mod outcomes;
mod pruning;

use std::sync::Arc;

use planlab_plan::{self as plan, Column, NodeId, Result, ScanColumn};
use planlab_protocol::{Fate, ScanFigures, Skip};
use planlab_storage::{Summary, Table};

use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::Conditions;
use crate::join_filter::Sieves;
use crate::node::{Flow, Halt, Operator, Outlet, Task};
pub(super) use decoding::{DECODING_WORK, blame, share};
use group::{GroupScan, Pace};
use pruning::Test;

pub(crate) struct Scan {
    pub table: Arc<Table>,
    /// The row groups of this minor fragment. They are the same in each query, so its worker finds them in its cache.
    groups: Vec<usize>,
    /// Positions in the table. Those that the conditions and the filters of joins read come first.
    columns: Vec<usize>,
    /// The same columns, as the plan knows them.
    pub emitted: Vec<Column>,
    tested: usize,
    pub sieves: Sieves,
    conditions: Conditions,
    /// The conditions again, for asking statistics about them.
    test: Test,
    /// False where a limit or an EXISTS may stop it early.
    all_rows: bool,
    /// About what its columns would take in the cache.
    decoded_bytes: u64,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    node: NodeId,
    scan: &plan::Scan,
    demand: Demand,
) -> Result<Compiled> {
    let table = compiler.table(scan)?;
    let (major, minor) = compiler.place;
    let width = compiler.site.majors[major].width;
    let groups: Vec<usize> = (minor..table.row_groups().len()).step_by(width).collect();
    let (mut reads, others) = tested_and_others(scan);
    let routes: Vec<_> = compiler.books.routes.iter().filter(|route| route.scan == node).cloned().collect();
    let (sifted, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|read| routes.iter().any(|route| route.column == read.column));
    reads.extend(sifted);
    let tested = reads.len();
    reads.extend(others);
    let emitted: Vec<Column> = reads.iter().map(|read| read.column.clone()).collect();
    let columns: Vec<usize> = reads.iter().map(|read| read.index).collect();
    let chunks = groups.iter().flat_map(|&group| columns.iter().map(move |&at| (group, at)));
    let operator = Scan {
        decoded_bytes: chunks.map(|(group, at)| table.chunk_bytes(group, at).1).fold(0, u64::saturating_add),
        conditions: compiler.conditions(&scan.filter, &emitted[..tested])?,
        test: Test::all(scan.filter.iter().map(|conjunct| &conjunct.expr), &emitted[..tested]),
        all_rows: demand.all_rows,
        sieves: Sieves::new(routes, &emitted),
        emitted: emitted.clone(),
        table,
        groups,
        columns,
        tested,
    };
    Ok((Box::new(operator), emitted))
}

/// The columns that the scan's conditions read, and the rest.
pub(super) fn tested_and_others(scan: &plan::Scan) -> (Vec<&ScanColumn>, Vec<&ScanColumn>) {
    let is_tested = |read: &&ScanColumn| {
        scan.filter.iter().any(|conjunct| conjunct.expr.columns().contains(&read.column))
    };
    scan.columns.iter().partition(is_tested)
}

impl Operator for Scan {
    fn as_scan(&self) -> Option<&Scan> {
        Some(self)
    }

    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let mut figures = out.counts().scan.get().unwrap_or_default();
            self.sieves.begin(&self.table, &self.columns);
            let mut pace = Pace::new(self, out.account);
            let mut fates = Vec::with_capacity(self.groups.len());
            let mut outcome = Ok(());
            for &group in &self.groups {
                let fate = match outcome {
                    Ok(()) => {
                        let (fate, flow) = self.scan_group(group, &mut pace, &mut figures, &mut out).await;
                        outcome = flow;
                        fate
                    }
                    Err(Halt::Enough) => self.skip(group, Skip::LimitReached, &mut figures),
                    Err(Halt::Failed(_)) => return outcome,
                };
                figures.row_groups.add(fate, 1);
                fates.extend(self.table.place_of(group).map(|(file, _)| (file, fate)));
            }
            for file in fates.chunk_by(|a, b| a.0 == b.0) {
                let fate = Fate::foremost(file.iter().map(|(_, fate)| *fate)).unwrap_or(file[0].1);
                figures.files.add(fate, 1);
                if self.groups.len() < self.table.row_groups().len() {
                    out.counts().files.borrow_mut().push((file[0].0, fate));
                }
            }
            let has_news = figures.files.total() > 0 || figures.row_groups.skipped() > 0;
            out.counts().scan.set(has_news.then_some(figures));
            outcome
        })
    }
}

impl Scan {
    async fn scan_group(
        &self,
        group: usize,
        pace: &mut Pace,
        figures: &mut ScanFigures,
        out: &mut Outlet<'_>,
    ) -> (Fate, Flow) {
        let tested = &self.columns[..self.tested];
        let summaries: Vec<Summary> = tested.iter().map(|&at| self.table.summary(group, at)).collect();
        out.account.pause_after(self.test.work()).await;
        let why = if !self.test.outcomes(&summaries).may_pass {
            self.what_ruled_out(group, summaries)
        } else if self.sieves.rule_out(&summaries) {
            out.counts().is_thinned.set(true);
            Skip::JoinFilter
        } else {
            let mut scan = GroupScan::new(self, group, pace, out.account);
            let why = scan.narrow(summaries).await;
            let Some(why) = why else {
                let flow = scan.run(out).await;
                return (scan.report(figures), flow);
            };
            scan.report_lookups(figures);
            why
        };
        note_progress(out, self.table.row_groups()[group].rows());
        (self.skip(group, why, figures), Ok(()))
    }

    fn what_ruled_out(&self, group: usize, mut summaries: Vec<Summary>) -> Skip {
        let mut has_partitions = false;
        for (summary, &at) in summaries.iter_mut().zip(&self.columns) {
            match self.table.is_partition(group, at) {
                true => has_partitions = true,
                false => *summary = Summary::unknown(self.table.columns()[at].ty),
            }
        }
        if has_partitions && !self.test.outcomes(&summaries).may_pass {
            Skip::Partition
        } else {
            Skip::Statistics
        }
    }

    fn skip(&self, group: usize, why: Skip, figures: &mut ScanFigures) -> Fate {
        figures.bytes.add(Fate::Skipped(why), self.table.place_of(group).map_or(0, |(_, bytes)| bytes));
        Fate::Skipped(why)
    }
}

fn note_progress(out: &Outlet, rows: u64) {
    if out.is_first_run() {
        out.account.meter.scanned.update(|scanned| scanned + rows);
    }
}
