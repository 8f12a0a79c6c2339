//! Breaking a rule. The forced plan is held apart from the trace, and its rows never reach the results pane.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{Breach, Broken, Experiment, Failure, Finding, Hunt, Stake, Step};

use super::App;
use crate::browser;
use crate::diff::PlanDiff;
use crate::engine::Lane;
use crate::view::PLAN_PANE;

pub struct Breached {
    pub breach: Breach,
    pub broken: Broken,
    /// The sound plan and the forced one.
    pub steps: [Arc<Step>; 2],
}

#[derive(Clone)]
pub enum Hunting {
    NotAsked,
    AtWork,
    Done(Arc<Hunt>),
}

#[derive(Clone, Copy)]
pub struct Breaking {
    pub open: RwSignal<Option<Arc<Breached>>>,
    pub hunt: RwSignal<Hunting>,
}

impl Default for Breaking {
    fn default() -> Breaking {
        Breaking { open: RwSignal::default(), hunt: RwSignal::new(Hunting::NotAsked) }
    }
}

impl Breaking {
    pub fn close(self) {
        if self.open.read_untracked().is_some() {
            self.open.set(None);
        }
    }
}

impl Breached {
    pub fn rule(&self) -> Option<&str> {
        match &self.breach {
            Breach::Rule { rule, .. } | Breach::FirstChance { rule, .. } => Some(rule),
            Breach::Query(_) => None,
        }
    }

    /// The marks of each. Another query's operators have other ids, so there they go by what they do.
    pub fn diffs(&self) -> [PlanDiff; 2] {
        let [sound, forced] = &self.steps;
        match self.rule() {
            Some(_) => [
                PlanDiff::foretold(&sound.plan, &forced.plan, forced.matched),
                PlanDiff::new(&sound.plan, &forced.plan, forced.matched),
            ],
            None => PlanDiff::unshared([&sound.plan, &forced.plan]),
        }
    }

    pub fn is_unsound(&self) -> bool {
        self.broken.stake != Stake::Work
    }

    /// What the forced plan is called, wherever it appears.
    pub fn verdict(&self) -> &'static str {
        if self.is_unsound() { "Unsound" } else { "Forced" }
    }
}

impl App {
    pub fn break_rule(self, breach: Breach) {
        let Some(script) = self.traced_script() else { return };
        self.begin(script, async move {
            self.show_breach(breach).await?;
            browser::focus(PLAN_PANE);
            self.hunt_if_hidden().await
        });
    }

    pub(super) async fn show_breach(self, breach: Breach) -> Result<(), Failure> {
        let experiment = Experiment::Break(breach.clone());
        let Finding::Break(broken) =
            self.engine.find(Lane::Query, self.trace_id().await?, experiment).await?
        else {
            return Ok(());
        };
        if let Some(step) = broken.step {
            self.want(step);
            self.show_wanted_step(Lane::Query).await?;
        }
        let steps = [&broken.sound, &broken.forced].map(|step| Arc::new(step.clone()));
        self.breaking.hunt.set(Hunting::NotAsked);
        self.breaking.open.set(Some(Arc::new(Breached { breach, broken, steps })));
        Ok(())
    }

    pub(super) async fn hunt_if_hidden(self) -> Result<(), Failure> {
        let is_hidden = |open: &Arc<Breached>| open.is_unsound() && !open.broken.contrast.shows_a_fault();
        if self.breaking.open.get_untracked().as_ref().is_some_and(is_hidden) {
            self.hunt().await
        } else {
            Ok(())
        }
    }

    pub fn search_small_tables(self) {
        self.traced_script().into_iter().for_each(|script| self.begin(script, self.hunt()));
    }

    async fn hunt(self) -> Result<(), Failure> {
        let Breaking { open, hunt } = self.breaking;
        let Some(breached) = open.get_untracked() else { return Ok(()) };
        hunt.set(Hunting::AtWork);
        let found = self
            .engine
            .find(Lane::Query, self.trace_id().await?, Experiment::Hunt(breached.breach.clone()))
            .await;
        if open.get_untracked().is_some_and(|still| Arc::ptr_eq(&still, &breached)) {
            hunt.set(if let Ok(Finding::Hunt(own)) = &found {
                Hunting::Done(own.clone().into())
            } else {
                Hunting::NotAsked
            });
        }
        found.map(drop)
    }

    pub fn close_breach(self) {
        if matches!(*self.breaking.hunt.read_untracked(), Hunting::AtWork) {
            self.engine.abandon(&[Lane::Query]);
        }
        self.breaking.close();
        browser::focus(PLAN_PANE);
    }
}
