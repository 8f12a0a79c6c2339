//! The Reflections tab: which reflection is looked at, and the query's run with and without it.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{AlternativeRun, Answer, Experiment, Finding, ReflectionVerdict};

use super::{App, Asked};
use crate::engine::Lane;

/// Which two plans the stage shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pairing {
    #[default]
    Match,
    Substitute,
    Rivals,
}

#[derive(Clone, Copy, Default)]
pub struct Reflecting {
    pub verdicts: Asked,
    /// Of the reflection that is looked at.
    pub plans: Asked,
    /// Its anchor and name, once the user has picked one.
    picked: RwSignal<Option<(String, String)>>,
    pub pairing: RwSignal<Pairing>,
    /// With the reflection's position.
    pub trial: RwSignal<Option<(u32, Arc<AlternativeRun>)>>,
}

impl Reflecting {
    /// Each with its position. Those that came furthest are first, and those that the query has nothing to do with last.
    pub fn ranked(self) -> Option<Vec<(u32, ReflectionVerdict)>> {
        let Answer::Reflections(verdicts) = &*self.verdicts.answer()? else { return None };
        let mut ranked: Vec<_> = (0..).zip(verdicts.iter().cloned()).collect();
        ranked.sort_by_key(|(_, verdict)| std::cmp::Reverse((verdict.stage, verdict.obstacle.is_some())));
        Some(ranked)
    }

    pub fn current(self) -> Option<(u32, ReflectionVerdict)> {
        let (ranked, picked) = (self.ranked()?, self.picked.get());
        let is_picked = |own: &ReflectionVerdict| {
            picked.as_ref().is_some_and(|(anchor, name)| (anchor, name) == (&own.anchor, &own.name))
        };
        ranked.iter().find(|(_, own)| is_picked(own)).or(ranked.first()).cloned()
    }

    pub fn pick(self, verdict: &ReflectionVerdict) {
        self.picked.set(Some((verdict.anchor.clone(), verdict.name.clone())));
    }

    pub fn forget_pick(self) {
        self.picked.set(None);
        self.pairing.set(Pairing::default());
    }

    pub fn current_trial(self) -> Option<Arc<AlternativeRun>> {
        let (position, ran) = self.trial.get()?;
        (self.current()?.0 == position).then_some(ran)
    }
}

impl App {
    pub fn run_with_and_without(self, position: u32) {
        let Some(script) = self.traced_script() else { return };
        self.reflecting.pairing.set(Pairing::Rivals);
        self.begin(script, async move {
            let found = self.engine.find(Lane::Query, self.trace_id().await?, Experiment::Rivals(position));
            if let Finding::Rivals(ran) = found.await? {
                self.show_statement(Some(ran.result.clone()));
                self.reflecting.trial.set(Some((position, Arc::new(ran))));
            }
            Ok(())
        });
    }
}
