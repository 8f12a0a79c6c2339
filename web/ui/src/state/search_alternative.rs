//! Opening one of the search's alternatives beside the winner, and running it.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{AlternativeRun, Failure, FailureKind, PlanComparison};

use super::{App, MainTab};
use crate::browser;
use crate::view::PLAN_PANE;

#[derive(Clone, Copy, Default)]
pub struct Opened {
    /// The member that was asked for last.
    member: StoredValue<Option<u32>>,
    pub comparison: RwSignal<Option<Arc<PlanComparison>>>,
    /// The operator whose cost is worked out, in the winner or in the alternative.
    pub selected: [RwSignal<Option<u32>>; 2],
    /// Once the user has chosen between drawings and outlines.
    pub is_outlined: RwSignal<Option<bool>>,
    /// Its run, or the budget that it ran out of.
    pub trial: RwSignal<Option<Result<Arc<AlternativeRun>, String>>>,
    /// The latest run of any alternative, whose rows the results pane may still hold.
    pub latest_run: RwSignal<Option<Arc<AlternativeRun>>>,
}

impl Opened {
    pub fn close(self) {
        self.member.set_value(None);
        if self.comparison.read_untracked().is_some() {
            self.comparison.set(None);
        }
    }
}

impl App {
    pub fn open_alternative(self, member: u32) {
        self.open_tab(MainTab::Search);
        self.load_search();
        self.search.opened.member.set_value(Some(member));
        self.search.opened.trial.set(None);
        self.compare_alternative(false);
    }

    /// Shows the open alternative within the whole query, or as a plan for its group alone.
    pub fn compare_alternative(self, is_whole: bool) {
        let (opened, epoch) = (self.search.opened, self.search.epoch());
        let Some(member) = opened.member.get_value() else { return };
        spawn_local(async move {
            let Ok(trace) = self.trace_id().await else { return };
            match self.engine.compare_alternative(trace, member, is_whole).await {
                _ if !self.has_open(member, epoch) => {}
                Ok(comparison) => {
                    opened.selected[0].set(None);
                    opened.selected[1].set(None);
                    opened.comparison.set(Some(Arc::new(comparison)));
                }
                Err(failure) => self.notices.warn(failure.message),
            }
        });
    }

    pub fn close_alternative(self) {
        self.search.opened.close();
        browser::focus(PLAN_PANE);
    }

    pub fn run_alternative(self) {
        let (opened, epoch) = (self.search.opened, self.search.epoch());
        let (Some(member), Some(script)) = (opened.member.get_value(), self.traced_script()) else { return };
        self.begin(script, async move {
            let trial = match self.engine.run_alternative(self.trace_id().await?, member).await {
                Ok(ran) => {
                    let ran = Arc::new(ran);
                    opened.latest_run.set(Some(ran.clone()));
                    self.show_statement(Some(ran.result.clone()));
                    Ok(ran)
                }
                Err(Failure { kind: FailureKind::Limit, message, .. }) => Err(message),
                Err(failure) => return Err(failure),
            };
            if self.has_open(member, epoch) {
                opened.trial.set(Some(trial));
            }
            Ok(())
        });
    }

    fn has_open(self, member: u32, epoch: u32) -> bool {
        self.search.opened.member.get_value() == Some(member) && self.search.epoch() == epoch
    }
}
