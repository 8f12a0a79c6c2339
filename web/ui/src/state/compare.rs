//! Two steps side by side. The second is of the trace on the page, and the first of that or of another.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Experiment, Failure, FailureKind, Finding, Setting, Step, Trace};

use super::{App, MainTab, Workload};
use crate::engine::Lane;
use crate::format::sentence;

/// Another trace, as what it takes to make it.
#[derive(Clone, PartialEq)]
pub struct Rival {
    pub name: String,
    /// None for the script on the page.
    pub sql: Option<String>,
    /// None for today's, and those that its script sets.
    pub settings: Option<Vec<Setting>>,
}

#[derive(Clone, Copy, Default)]
pub struct Side {
    pub trace: RwSignal<Option<Arc<Trace>>>,
    pub wanted: RwSignal<u32>,
    /// The wanted one, once it has arrived.
    pub step: RwSignal<Option<(u32, Arc<Step>)>>,
}

#[derive(Clone, Copy, Default)]
pub struct Comparison {
    /// None compares two steps of one trace.
    pub rival: RwSignal<Option<Rival>>,
    pub kept: RwSignal<Option<Rival>>,
    pub sides: [Side; 2],
    pub rival_work: Workload,
    pub problem: RwSignal<Option<String>>,
    loads: StoredValue<u32>,
}

impl Comparison {
    /// Whether that side is a step of the trace on the page.
    pub fn is_live(self, side: usize) -> bool {
        side == 1 || self.rival.read().is_none()
    }
}

impl App {
    /// Remembers the query and the settings as they are, to compare whatever comes next with them.
    pub fn keep_trace(self) {
        let Some(script) = self.traced_script() else { return };
        let settings = Some(self.engine.workspace.read_untracked().settings.clone());
        let kept = Some(Rival { name: "The kept trace".to_owned(), sql: Some(script.text()), settings });
        self.comparison.kept.set(kept.clone());
        self.comparison.rival.set(kept);
    }

    /// All that it can be compared with.
    pub fn rivals(self) -> Vec<Rival> {
        let standard =
            Rival { name: "The standard program".to_owned(), sql: None, settings: Some(Vec::new()) };
        let active = self.tabs.active.get();
        let tabs =
            self.tabs.all.get().into_iter().filter(|tab| tab.id != active && !tab.sql.trim().is_empty());
        let tabs = tabs.map(|tab| Rival {
            name: format!("The tab “{}”", tab.name),
            sql: Some(tab.sql),
            settings: None,
        });
        [standard].into_iter().chain(self.comparison.kept.get()).chain(tabs).collect()
    }

    pub fn apply_program(self, text: &str, compares: bool) {
        if compares {
            self.keep_trace();
            self.panes.tab.set(MainTab::Compare);
        }
        self.dialog.set(None);
        self.set_option("planner.program", text);
    }

    pub fn workload_of(self, side: usize) -> Workload {
        if self.comparison.is_live(side) { self.workload } else { self.comparison.rival_work }
    }

    /// One trace opens on its first and last rewrite, and two each on their last.
    pub fn load_comparison(self, live: Arc<Trace>, rival: Option<Rival>) {
        let Comparison { sides, rival_work, problem, loads, .. } = self.comparison;
        *loads.write_value() += 1;
        let (load, script) = (loads.get_value(), self.traced_script().map(|script| script.text()));
        problem.set(None);
        rival_work.clear();
        for side in sides {
            side.trace.set(None);
            side.step.set(None);
        }
        let open = move |side: usize, trace: Arc<Trace>, step: u32| {
            sides[side].trace.set(Some(trace));
            self.compare_step(side, step);
        };
        open(1, live.clone(), live.last_rewrite);
        let Some(Rival { sql, settings, .. }) = rival else { return open(0, live, 0) };
        spawn_local(async move {
            let traced = self.engine.trace_aside(sql.or(script).unwrap_or_default(), settings).await;
            match traced {
                _ if loads.get_value() != load => {}
                Ok(trace) => {
                    let (id, last) = (trace.id, trace.last_rewrite);
                    open(0, trace.into(), last);
                    let found = self.engine.find(Lane::Table, id, Experiment::EstimatedWork).await;
                    if let (Ok(Finding::EstimatedWork(work)), true) = (found, loads.get_value() == load) {
                        rival_work.estimates.set(Some(work.into()));
                    }
                }
                Err(failure) => {
                    problem.set(Some(format!("It cannot be traced: {}", sentence(&failure.message))))
                }
            }
        });
    }

    pub fn compare_step(self, side: usize, step: u32) {
        let (own, load) = (self.comparison.sides[side], self.comparison.loads.get_value());
        let Some(trace) = own.trace.get_untracked() else { return };
        let step = step.min(trace.steps.len() as u32 - 1);
        own.wanted.set(step);
        let is_aside = !untrack(|| self.comparison.is_live(side));
        spawn_local(async move {
            let fetched = match is_aside {
                true => self.engine.step(Lane::Quick, trace.id, step).await.map(Arc::new),
                false => self.step_of_trace(step).await,
            };
            match fetched {
                _ if self.comparison.loads.get_value() != load || own.wanted.get_untracked() != step => {}
                Ok(fetched) => own.step.set(Some((step, fetched))),
                Err(Failure { kind: FailureKind::Canceled, .. }) => {}
                // A new worker has not made that trace.
                Err(_) => self.comparison.rival.notify(),
            }
        });
    }

    pub fn run_both_traces(self) {
        let (Some(script), comparison) = (self.traced_script(), self.comparison) else { return };
        let aside = comparison.sides[0].trace.get_untracked().filter(|_| !untrack(|| comparison.is_live(0)));
        self.begin(script, async move {
            self.run_all_steps(self.trace_id().await?, self.workload).await?;
            match aside {
                Some(trace) => self.run_all_steps(trace.id, comparison.rival_work).await,
                None => Ok(()),
            }
        });
    }
}
