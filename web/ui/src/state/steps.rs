//! Moving through the steps of a trace, whose plans are fetched as they are needed.

use std::collections::HashMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Failure, Step, StepSummary, Trace};

use super::App;
use crate::diff::PlanDiff;
use crate::engine::{Lane, canceled};
use crate::host::Revision;

pub(super) struct Traced {
    trace: Arc<Trace>,
    script: Revision,
    query: u32,
    /// The worker that holds the trace, and its id there.
    live: Option<(u32, u32)>,
    steps: HashMap<u32, Arc<Step>>,
    /// The step that the user asked for, which is shown when it has arrived.
    wanted: u32,
}

/// The step on the page.
pub struct Shown {
    /// Counts submitted queries. It stays when a switch redraws the trace.
    pub query: u32,
    pub trace: Arc<Trace>,
    pub index: u32,
    pub step: Arc<Step>,
    pub before: Option<Arc<Step>>,
    pub diff: Arc<PlanDiff>,
}

impl Shown {
    pub fn summary(&self) -> &StepSummary {
        &self.trace.steps[self.index as usize]
    }

    pub fn is_search(&self) -> bool {
        self.trace.is_search(self.index)
    }

    pub fn is_physical(&self) -> bool {
        self.trace.is_physical(self.index)
    }

    pub fn last(&self) -> u32 {
        last_of(&self.trace)
    }
}

fn last_of(trace: &Trace) -> u32 {
    trace.steps.len().saturating_sub(1) as u32
}

impl App {
    /// Whether the plan came as JSON, and so has neither SQL nor a search.
    pub fn shows_submitted_plan(self) -> bool {
        self.shown.read().as_ref().is_some_and(|shown| shown.trace.is_submitted())
    }

    /// Changes each time that a query is planned, and not from step to step.
    pub fn watch_trace(self) -> Memo<Option<Arc<Trace>>> {
        Memo::new(move |_| self.shown.get().map(|shown| shown.trace.clone()))
    }

    /// Shows a step, or the last if there are fewer.
    pub fn go_to(self, index: u32) {
        let Some(script) = self.traced_script() else { return };
        self.breaking.close();
        self.want(index);
        self.panes.make_room_for_steps();
        spawn_local(async move {
            if let Err(failure) = self.show_wanted_step(Lane::Quick).await {
                self.report(failure, &script);
            }
        });
    }

    pub(super) fn want(self, index: u32) {
        self.with_traced(|traced| traced.wanted = index.min(last_of(&traced.trace)));
    }

    pub fn step_by(self, distance: i32) {
        if let Some(wanted) = self.with_traced(|traced| traced.wanted) {
            self.go_to(wanted.saturating_add_signed(distance));
        }
    }

    /// Takes a new trace. One of the same query opens at the same place, and another at step 0.
    pub(super) fn adopt(self, trace: Trace, script: Revision, same_query: bool) {
        self.point_in_plan(None);
        let (query, wanted) = self.with_traced(|old| (old.query, old.wanted)).unwrap_or_default();
        let (query, wanted) = if same_query { (query, wanted.min(last_of(&trace))) } else { (query + 1, 0) };
        let live = Some((self.engine.generation(), trace.id));
        self.traced.set_value(Some(Traced {
            trace: trace.into(),
            script,
            query,
            live,
            steps: HashMap::new(),
            wanted,
        }));
        self.runs.write().clear();
        self.workload.clear();
        self.breaking.close();
        if !same_query {
            self.look.unfolded.set(Vec::new());
            self.is_outdated.set(false);
        }
    }

    pub(super) fn drop_trace(self) {
        self.point_in_plan(None);
        self.traced.set_value(None);
        self.breaking.close();
        self.has_earlier_plan.set(false);
        self.shown.set(None);
    }

    pub(super) fn first_step(self) -> Option<Arc<Step>> {
        self.with_traced(|traced| traced.steps.get(&0).cloned())?
    }

    /// Takes a trace that was made again. If it is the same, so are its steps and their runs.
    pub(super) fn readopt(self, trace: Trace, script: Revision) {
        if self.with_traced(|old| old.trace.steps == trace.steps) == Some(true) {
            self.with_traced(|old| old.live = Some((self.engine.generation(), trace.id)));
        } else {
            self.adopt(trace, script, true);
            self.step_by(0);
        }
    }

    pub(super) fn live_trace_id(self) -> Option<u32> {
        let (generation, id) = self.with_traced(|traced| traced.live)??;
        (generation == self.engine.generation()).then_some(id)
    }

    pub(super) fn forget_trace_id(self) {
        self.with_traced(|traced| traced.live = None);
    }

    pub(super) fn traced_script(self) -> Option<Revision> {
        self.with_traced(|traced| traced.script.clone())
    }

    pub(super) fn last_step(self) -> Option<u32> {
        self.with_traced(|traced| last_of(&traced.trace))
    }

    /// Looks again after each wait, since the user or the trace may have moved on.
    pub(super) async fn show_wanted_step(self, lane: Lane) -> Result<(), Failure> {
        let missing = |traced: &mut Traced| {
            (traced.wanted.saturating_sub(1)..=traced.wanted).find(|index| !traced.steps.contains_key(index))
        };
        while let Some(index) = self.with_traced(missing).flatten() {
            self.fetch_step(lane, index).await?;
        }
        let current = self.shown.get_untracked();
        if let Some(shown) = self.with_traced(|traced| traced.show(current.as_deref())).flatten() {
            self.point_in_plan(None);
            self.look_ahead(shown.index);
            self.shown.set(Some(Arc::new(shown)));
        }
        Ok(())
    }

    /// Any step, which need not be the one on the page.
    pub(super) async fn step_of_trace(self, index: u32) -> Result<Arc<Step>, Failure> {
        match self.with_traced(|traced| traced.steps.get(&index).cloned()).flatten() {
            Some(step) => Ok(step),
            None => self.fetch_step(Lane::Quick, index).await,
        }
    }

    async fn fetch_step(self, lane: Lane, index: u32) -> Result<Arc<Step>, Failure> {
        let id = self.trace_id().await?;
        // A trace that had to be made again may be shorter.
        let index = index.min(self.last_step().unwrap_or(0));
        let step = self.engine.step(lane, id, index).await;
        if self.live_trace_id() != Some(id) {
            return Err(canceled());
        }
        let step = Arc::new(step?);
        self.with_traced(|traced| traced.steps.insert(index, step.clone()));
        Ok(step)
    }

    /// Fetches the steps that the next key is likely to ask for, once this one is painted.
    fn look_ahead(self, index: u32) {
        let fetch = move || {
            let near = [index + 1, index.saturating_sub(2)].into_iter();
            for near in near.filter(|near| self.live_trace_id().is_some() && Some(*near) <= self.last_step())
            {
                spawn_local(async move { _ = self.step_of_trace(near).await });
            }
        };
        request_animation_frame(fetch);
    }

    fn with_traced<T>(self, action: impl FnOnce(&mut Traced) -> T) -> Option<T> {
        self.traced.write_value().as_mut().map(action)
    }
}

impl Traced {
    /// The wanted step, unless it is the one on the page already.
    fn show(&self, current: Option<&Shown>) -> Option<Shown> {
        let step = self.steps.get(&self.wanted)?.clone();
        if current.is_some_and(|current| Arc::ptr_eq(&current.step, &step)) {
            return None;
        }
        let before = self.wanted.checked_sub(1).and_then(|index| self.steps.get(&index)).cloned();
        let diff = diff_of(&self.trace, self.wanted, before.as_deref(), &step).into();
        Some(Shown { query: self.query, trace: self.trace.clone(), index: self.wanted, step, before, diff })
    }
}

pub(super) fn diff_of(trace: &Trace, index: u32, before: Option<&Step>, step: &Step) -> PlanDiff {
    match before.filter(|_| !trace.is_search(index)) {
        Some(before) => PlanDiff::new(&before.plan, &step.plan, step.matched),
        // The search builds its plan anew, so all of it would be marked.
        None => PlanDiff::unmarked(&step.plan),
    }
}
