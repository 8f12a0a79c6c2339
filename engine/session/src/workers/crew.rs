//! One run of a plan, supervised: this worker's fragments, the helpers that have the others, and the mail between.

use planlab_exec::{Budget, Execution, ResultSet, Seat, Tactics};
use planlab_plan::{Plan, Result};
use planlab_protocol::QueryState;

use super::MAIL_EVERY_MS;
use super::letters::{Fragments, Kind, Task};
use super::shift::{Heard, Shift};
use crate::lifecycle::Foreman;
use crate::run::Runner;
use crate::tables::Entry;
use crate::task::{Clock, Monitor};

/// Drop it to stop all fragments, wherever they run.
pub(crate) struct Supervised<'a> {
    pub execution: Execution,
    /// None if this worker runs all fragments.
    shift: Option<Shift>,
    unready: usize,
    foreman: Option<&'a Foreman>,
    clock: Clock,
    mail_seen_at: f64,
}

impl<'a> Supervised<'a> {
    pub fn start(
        runner: &Runner,
        plan: &Plan,
        (budget, tactics): (Budget, Tactics),
        foreman: Option<&'a Foreman>,
        monitor: &Monitor,
    ) -> Result<Supervised<'a>> {
        let widest = plan.fragments().iter().map(|fragment| fragment.width).max().unwrap_or(1);
        let (wanted, clock) = (widest.min(runner.options.exec.most_workers()), runner.clock);
        // The helpers come first, since they have the plan still to read.
        let shift =
            runner.pool.as_ref().filter(|pool| wanted > 1 && pool.is_free_for(monitor)).and_then(|pool| {
                let task = Task::Run(Fragments {
                    plan: plan.for_sibling(),
                    workers: wanted,
                    row_limit: budget.rows,
                    memory_limit: budget.memory_bytes,
                    mode: tactics.mode,
                    join_filters: tactics.join_filters as usize,
                });
                let record = foreman.map(|foreman| foreman.record.clone());
                Shift::begin(pool, &shared_tables(runner, plan)?, vec![task; wanted - 1], record, clock)
            });
        let workers = if shift.is_some() { wanted } else { 1 };
        foreman.map(|foreman| foreman.start(workers)).transpose()?;
        let seat = Seat { worker: 0, workers };
        let execution = Execution::start_at(seat, plan, &|id| runner.tables.data(id), budget, tactics)?;
        Ok(Supervised { execution, shift, unready: workers - 1, foreman, clock, mail_seen_at: clock() })
    }

    /// One turn. This worker does not wait for the others to be ready, since rows flow only where they are asked for.
    pub fn advance(&mut self) -> Result<Option<ResultSet>> {
        while let Some(heard) = self.shift.as_mut().and_then(Shift::hear) {
            self.hear(heard)?;
        }
        if let Some(foreman) = self.foreman.filter(|_| self.unready == 0) {
            foreman.hurry_to(QueryState::Running)?;
        }
        let outcome = self.execution.advance();
        for (helper, letter) in self.execution.take_letters() {
            self.shift.as_ref().inspect(|shift| shift.pool.post(helper, Kind::Exchange, letter));
        }
        outcome
    }

    fn hear(&mut self, heard: Heard) -> Result<()> {
        match heard {
            Heard::Letter(letter) if letter.kind == Kind::Exchange => self.execution.deliver(letter.body),
            Heard::Letter(_) => {
                self.unready = self.unready.saturating_sub(1);
                Ok(())
            }
            Heard::End(ending) => {
                // The rows that a fragment failed on were not needed, if the root has all of its own.
                let is_harmless = self.execution.has_result() && !ending.reports.is_empty();
                self.execution.hear(ending.reports);
                ending.fault.filter(|_| !is_harmless).map_or(Ok(()), |fault| Err(fault.into()))
            }
        }
    }

    /// Between two turns. With helpers at work, the host gets a chance to bring their letters.
    pub async fn pause(&mut self, activity: &str, monitor: &Monitor) {
        let is_waiting = self.execution.is_waiting();
        let is_due = |_: &&Shift| is_waiting || (self.clock)() - self.mail_seen_at >= MAIL_EVERY_MS;
        let expecting = self.shift.as_ref().filter(is_due);
        if let Some(shift) = expecting {
            if is_waiting {
                shift.pool.host.wait();
            }
            monitor.end_slice();
        }
        monitor.pause(activity, self.execution.rows_handled(), self.execution.fraction()).await;
        if expecting.is_some() {
            self.mail_seen_at = (self.clock)();
        }
    }
}

impl Drop for Supervised<'_> {
    fn drop(&mut self) {
        self.execution.stop();
        self.foreman.inspect(|foreman| foreman.record.hear(self.execution.reports()));
    }
}

/// Those that helpers scan.
fn shared_tables<'a>(runner: &'a Runner, plan: &Plan) -> Option<Vec<&'a Entry>> {
    let mut tables: Vec<&Entry> = Vec::new();
    for fragment in plan.fragments().iter().filter(|fragment| fragment.width > 1) {
        for id in fragment.operators().into_iter().filter_map(|node| Some(node.as_scan()?.table.id)) {
            if tables.iter().all(|known| known.def.id != id) {
                tables.push(runner.tables.entries().iter().find(|entry| entry.def.id == id)?);
            }
        }
    }
    Some(tables)
}
