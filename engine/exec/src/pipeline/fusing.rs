//! Deciding what is compiled: when the first rows reach a position, as many operators from there on as the generator covers.

use planlab_codegen::{Calc, Lack, Layout, Operand, Pipeline, Sink, Stage};
use planlab_plan::{Op, Plan, Result};
use planlab_protocol::ExecMode;

use super::Chain;
use crate::batch::{BATCH_ROWS, Batch};
use crate::fused::{Attempt, Feeding, Fused, Partial};
use crate::join_filter::ActiveSieve;
use crate::node::Flow;

/// Merging more groups than this of one morsel must be repaid by several rows in each.
const FEW_GROUPS: usize = 1024;
const ROWS_WORTH_A_GROUP: i64 = 8;

pub(super) enum Fusion {
    Undecided,
    Interpreted,
    Compiled(Box<Fused>),
    /// The rows have outgrown the code.
    Outgrown(Terms),
}

/// What the next code at a position must take into account.
#[derive(Default)]
pub(super) struct Terms {
    /// The layouts so far, which the new ones include, so that the code soon settles.
    layouts: Vec<(Operand, Layout)>,
    has_many_groups: bool,
}

/// How far generated code goes: up to a position, and perhaps into the aggregate after the last.
#[derive(Clone, Copy)]
struct Reach {
    end: usize,
    groups: bool,
}

impl Chain<'_, '_> {
    /// Whether there is code for this position, which is made now if it is due.
    pub(super) async fn is_fused(&mut self, rows: &Batch) -> Result<bool> {
        let terms = match std::mem::replace(&mut self.fusions[0], Fusion::Interpreted) {
            Fusion::Compiled(fused) if fused.is_hopeless() => {
                fused.hand_over_marks(self.probers);
                self.remark(|| {
                    "The code handed too many morsels back, so the rest was interpreted.".to_owned()
                });
                return Ok(false);
            }
            Fusion::Outgrown(terms) => terms,
            Fusion::Undecided if self.is_due(rows) => Terms::default(),
            other => {
                let is_settled = self.meter.tactics.objection(u64::MAX).is_some();
                self.fusions[0] = if is_settled { Fusion::Interpreted } else { other };
                return Ok(matches!(self.fusions[0], Fusion::Compiled(_)));
            }
        };
        let Some(fused) = self.generate(rows, &terms).await? else { return Ok(false) };
        // Only what this code hands back gets to the positions that it passes over.
        let passed_over = fused.end - self.position + usize::from(fused.makes_groups());
        for fusion in self.fusions[1..passed_over].iter_mut().filter(|own| matches!(own, Fusion::Undecided)) {
            *fusion = Fusion::Interpreted;
        }
        self.fusions[0] = Fusion::Compiled(Box::new(fused));
        Ok(true)
    }

    fn is_due(&self, rows: &Batch) -> bool {
        let before = &self.node.ports[self.position.saturating_sub(1)];
        let planned = match self.node.source.as_scan() {
            _ if !self.node.all_rows => 0,
            Some(scan) if self.position == 0 => scan.table.rows(),
            _ => before.plan.planned_rows().map_or(0, |rows| rows as u64),
        };
        let is_rerun = before.counts.runs.get() > 1;
        let objection = match self.meter.tactics.objection(if is_rerun {
            planned
        } else {
            planned.max(before.counts.rows.get())
        }) {
            None if is_rerun && rows.rows() < BATCH_ROWS => {
                Some("Its later runs have too few rows to repay compiling.")
            }
            objection => objection,
        };
        if self.position <= 1 {
            self.node.journal.objection.update(|first| first.or(objection));
        }
        objection.is_none()
    }

    pub(super) fn regenerate(&mut self) {
        if let Some(fused) = self.retire() {
            let has_many_groups = !fused.makes_groups();
            self.fusions[0] = Fusion::Outgrown(Terms { layouts: fused.layouts(), has_many_groups });
        }
    }

    pub(super) fn merge(&mut self, partial: &Partial) -> Flow {
        let (groups, rows) = (partial.sizes.len(), partial.sizes.iter().sum::<i64>());
        if let Some(sink) = self.sink.as_groups().filter(|_| rows > 0) {
            sink.merge(partial)?;
        }
        if self.meter.tactics.mode == ExecMode::Auto
            && groups > FEW_GROUPS
            && rows < ROWS_WORTH_A_GROUP * groups as i64
        {
            self.remark(|| "Its groups are too small to be worth aggregating a morsel at a time.".to_owned());
            let layouts = self.retire().map(|fused| fused.layouts()).unwrap_or_default();
            self.fusions[0] = Fusion::Outgrown(Terms { layouts, has_many_groups: true });
            self.fusions[1..].last_mut().into_iter().for_each(|last| *last = Fusion::Interpreted);
        }
        Ok(())
    }

    async fn generate(&mut self, rows: &Batch, terms: &Terms) -> Result<Option<Fused>> {
        let ports = &self.node.ports;
        let is_aggregate = self.sink.as_groups().map(|sink| sink.grouping().is_some());
        if is_aggregate == Some(false) {
            self.remark(|| {
                "The generator lacks one of the aggregate's calls, so the interpreter aggregates.".to_owned()
            });
        }
        let mut reach =
            Reach { end: ports.len(), groups: is_aggregate == Some(true) && !terms.has_many_groups };
        while self.is_worth(reach) {
            let Lack { node, what } = match self.generate_within(reach, rows, terms).await? {
                Ok(fused) => return Ok(Some(fused)),
                Err(lack) => lack,
            };
            let culprit = (self.position..reach.end).find(|&at| ports[at].plan.id() == node);
            let culprit = culprit.or((!reach.groups).then(|| reach.end - 1));
            self.remark(|| {
                let title =
                    culprit.map_or("The aggregate".to_owned(), |at| ports[at].plan.describe().title());
                format!("{title} is interpreted, because of {what}.")
            });
            reach = Reach { end: culprit.unwrap_or(reach.end), groups: false };
        }
        Ok(None)
    }

    /// Under `auto`, code that would only pass columns on is not made.
    fn is_worth(&self, reach: Reach) -> bool {
        let has_work = |plan: &Plan| match plan.op() {
            Op::Scan(scan) => {
                !scan.filter.is_empty()
                    || self.node.source.as_scan().is_some_and(|scan| !scan.sieves.active().is_empty())
            }
            Op::Project(project) => project.items.iter().any(|item| !item.expr.args().is_empty()),
            Op::Output(_) => false,
            _ => true,
        };
        let mut plans = self.node.ports[self.position..reach.end].iter().map(|port| &port.plan);
        reach.groups || plans.any(|plan| self.meter.tactics.mode == ExecMode::Compiled || has_work(plan))
    }

    async fn generate_within(&mut self, mut reach: Reach, rows: &Batch, terms: &Terms) -> Attempt<Fused> {
        let (node, position) = (self.node, self.position);
        let mut probes = Vec::new();
        for (at, prober) in (position..reach.end).zip(self.probers.iter_mut()) {
            let Some(prober) = prober else { continue };
            let probe = match prober.describe().await? {
                Ok(probe) => probe,
                Err(lack) => return Ok(Err(lack)),
            };
            let only_marks = !probe.kind.outputs_right() && probe.held_side == planlab_plan::Side::Left;
            probes.push((at, probe));
            if only_marks {
                reach = Reach { end: at + 1, groups: false };
                break;
            }
        }
        let scan = node.source.as_scan().filter(|_| position == 0);
        let sieves = scan.map(|scan| scan.sieves.active());
        let joins: Vec<usize> = probes.iter().map(|(at, _)| at - position).collect();
        let stages = match self.stages(reach.end, probes, sieves.as_ref().map_or(&[], |sieves| &sieves[..])) {
            Ok(stages) => stages,
            Err(lack) => return Ok(Err(lack)),
        };
        let (first, last) = (&node.ports[position.saturating_sub(1)], &node.ports[reach.end - 1]);
        let sink = match self.sink.as_groups().and_then(|sink| sink.grouping()).filter(|_| reach.groups) {
            Some(grouping) => Sink::Groups(grouping),
            None => Sink::Rows(last.plan.id(), &last.columns),
        };
        let columns = scan.map_or(&first.columns, |scan| &scan.emitted);
        let pipeline = Pipeline { node: first.plan.id(), columns, stages, sink };
        let feeding = Feeding::new(
            node,
            columns,
            rows,
            self.probers,
            &joins,
            &terms.layouts,
            first.account(self.meter),
        );
        Fused::generate(&pipeline, feeding, position..reach.end)
    }

    fn stages<'s>(
        &self,
        end: usize,
        probes: Vec<(usize, planlab_codegen::Probe<'s>)>,
        sieves: &'s [ActiveSieve],
    ) -> std::result::Result<Vec<Stage<'s>>, Lack> {
        let (mut stages, mut start) = (Vec::new(), self.position);
        let calc = |start: usize, end: usize| {
            let plans: Vec<&Plan> = self.node.ports[start..end].iter().map(|port| &port.plan).collect();
            Calc::of(&plans, None).map(Stage::Calc)
        };
        if !sieves.is_empty() {
            stages.push(calc(0, 1)?);
            stages.extend(sieves.iter().map(|sieve| Stage::Sieve(sieve.for_generator())));
            start = 1;
        }
        for (at, probe) in probes {
            stages.extend([calc(start, at)?, Stage::Probe(probe)]);
            start = at + 1;
        }
        stages.push(calc(start, end)?);
        Ok(stages)
    }

    fn remark(&self, words: impl FnOnce() -> String) {
        if self.meter.tactics.keeps_code {
            self.node.journal.remark(words());
        }
    }
}
