//! The work of each step of a trace: as estimated, and as counted by running them all.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Effort, Experiment, Failure, FailureKind, Finding};

use super::App;
use crate::engine::{Activity, Lane};

#[derive(Clone, Copy, Default)]
pub struct Workload {
    pub estimates: RwSignal<Option<Arc<[f64]>>>,
    /// The error says why a step has no count.
    pub efforts: RwSignal<BTreeMap<u32, Result<Arc<Effort>, String>>>,
}

impl Workload {
    pub fn clear(self) {
        self.estimates.set(None);
        self.efforts.write().clear();
    }

    pub fn effort(self, step: u32) -> Option<Arc<Effort>> {
        self.efforts.read().get(&step)?.clone().ok()
    }
}

impl App {
    /// The estimates are asked for when nothing else is, and give way to whatever comes.
    pub(super) fn keep_estimating(self) {
        let (trace, asked_for) = (self.watch_trace(), StoredValue::new(None));
        Effect::new(move || {
            let is_due = trace.read().is_some() && self.workload.estimates.read().is_none();
            let is_idle =
                self.engine.activity.get() == Activity::Idle && !self.engine.is_busy_with(Lane::Aside);
            let Some(id) = self.live_trace_id().filter(|_| is_due && is_idle) else { return };
            let key = Some((self.engine.generation(), id));
            if std::mem::replace(&mut *asked_for.write_value(), key) == key {
                return;
            }
            spawn_local(async move {
                match self.engine.find(Lane::Aside, id, Experiment::EstimatedWork).await {
                    Ok(Finding::EstimatedWork(work)) if self.live_trace_id() == Some(id) => {
                        self.workload.estimates.set(Some(work.into()))
                    }
                    Err(Failure { kind: FailureKind::Canceled, .. }) => {
                        asked_for.set_value(None);
                        self.workload.estimates.notify();
                    }
                    _ => {}
                }
            });
        });
    }

    /// From the last step back. Once a step is too much work, those that are thought to be no less are not tried.
    pub(super) async fn run_all_steps(self, trace: u32, workload: Workload) -> Result<(), Failure> {
        let Finding::EstimatedWork(estimates) =
            self.engine.find(Lane::Query, trace, Experiment::EstimatedWork).await?
        else {
            return Ok(());
        };
        workload.estimates.set(Some(estimates.as_slice().into()));
        let mut too_much = f64::INFINITY;
        for (step, estimate) in
            estimates.into_iter().enumerate().rev().map(|(step, estimate)| (step as u32, estimate))
        {
            let effort = match workload.efforts.with_untracked(|known| known.contains_key(&step)) {
                true => continue,
                false if estimate >= too_much => {
                    Err("not run, as a step with no more work went over its budget".to_owned())
                }
                false => match self.engine.find(Lane::Query, trace, Experiment::Effort { step }).await {
                    Ok(Finding::Effort(effort)) => Ok(Arc::new(effort)),
                    Err(Failure { kind: FailureKind::Limit, message, .. }) => {
                        too_much = estimate;
                        Err(message)
                    }
                    Err(Failure { kind: FailureKind::Runtime, message, .. }) => Err(message),
                    other => return other.map(drop),
                },
            };
            workload.efforts.write().insert(step, effort);
        }
        Ok(())
    }

    pub fn run_every_step(self) {
        let Some(script) = self.traced_script() else { return };
        self.begin(script, async move { self.run_all_steps(self.trace_id().await?, self.workload).await });
    }
}
