//! The Code tab: the runs that it has made of the last step, and where the user is in them.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    CodeRun, CodeView, ExecMode, Experiment, Failure, FailureKind, Finding, Iteration, Race, Step, Trace,
};

use super::App;
use crate::engine::{Activity, Lane, canceled};

pub const MODE_OPTION: &str = "exec.mode";

/// The runs that the tab makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Record,
    Iterate,
    Race,
}

#[derive(Clone, Default, PartialEq)]
pub enum Stage {
    #[default]
    NotAsked,
    AtWork,
    Done,
    Failed(String),
}

#[derive(Clone, Copy, Default)]
pub struct Coding {
    pub view: RwSignal<CodeView>,
    pub step: RwSignal<Option<Arc<Step>>>,
    /// In the mode `compiled`.
    pub run: RwSignal<Option<Arc<CodeRun>>>,
    /// In the mode `auto`, if that is the session's.
    pub automatic_run: RwSignal<Option<Arc<CodeRun>>>,
    pub iteration: RwSignal<Option<Arc<Iteration>>>,
    pub race: RwSignal<Option<Arc<Race>>>,
    pub pipeline: RwSignal<usize>,
    /// Of that pipeline. It may be past the last.
    pub calc_step: RwSignal<usize>,
    pub event: RwSignal<usize>,
    pub is_playing: RwSignal<bool>,
    stages: [RwSignal<Stage>; 3],
    /// The one that all of this is about, and the number of its query.
    trace: StoredValue<Option<(Arc<Trace>, u32)>>,
}

impl Coding {
    pub fn stage(self, job: Job) -> Stage {
        self.stages[job as usize].get()
    }

    pub fn choose_pipeline(self, index: usize) {
        if self.pipeline.get_untracked() != index {
            self.pipeline.set(index);
            self.calc_step.set(0);
        }
    }

    fn keep(self, finding: Finding) {
        match finding {
            Finding::Code(run) if run.mode == ExecMode::Auto => self.automatic_run.set(Some(run.into())),
            Finding::Code(run) => {
                self.pipeline.update(|index| *index = (*index).min(run.pipelines.len().saturating_sub(1)));
                self.run.set(Some(run.into()));
            }
            Finding::Iterators(iteration) => self.iteration.set(Some(iteration.into())),
            Finding::Race(race) => self.race.set(Some(race.into())),
            _ => {}
        }
    }

    fn is_about(self, trace: &Arc<Trace>) -> bool {
        self.trace.read_value().as_ref().is_some_and(|(own, _)| Arc::ptr_eq(own, trace))
    }

    /// The user's place is kept if the query was only planned again.
    fn turn_to(self, trace: Arc<Trace>, query: u32) {
        let earlier = self.trace.write_value().replace((trace, query));
        if earlier.is_none_or(|(_, earlier)| earlier != query) {
            self.pipeline.set(0);
            self.calc_step.set(0);
            self.step.set(None);
        }
        self.stages.iter().for_each(|stage| stage.set(Stage::NotAsked));
        self.run.set(None);
        self.automatic_run.set(None);
        self.iteration.set(None);
        self.race.set(None);
        self.event.set(0);
        self.is_playing.set(false);
    }
}

impl App {
    pub fn exec_mode(self) -> ExecMode {
        let name = self.option(MODE_OPTION);
        ExecMode::ALL.into_iter().find(|mode| Some(mode.name()) == name.as_deref()).unwrap_or_default()
    }

    /// Until the calling view closes, keeps the tab on the latest trace, and makes the runs of a cheap query unasked.
    pub fn follow_trace_in_code(self) {
        let code = self.code;
        Effect::new(move || {
            let Some(shown) = self.shown.get() else { return };
            if !code.is_about(&shown.trace) {
                code.turn_to(shown.trace.clone(), shown.query);
            }
            let is_idle = self.engine.activity.get() == Activity::Idle;
            let is_cheap = self.ran(shown.last()).is_some_and(|ran| ran.is_cheap());
            let iterates = code.view.get() == CodeView::Iterators;
            for job in [Job::Iterate, Job::Record].into_iter().skip(usize::from(!iterates)) {
                if code.stage(job) == Stage::NotAsked && is_idle && is_cheap && self.live_trace_id().is_some()
                {
                    spawn_local(self.work_at(job, Lane::Check));
                }
            }
        });
        let trace = self.watch_trace();
        Effect::new(move || {
            let Some(trace) = trace.get() else { return };
            spawn_local(async move {
                let step = self.step_of_trace(trace.steps.len() as u32 - 1).await;
                if let (Ok(step), true) = (step, code.is_about(&trace)) {
                    code.step.set(Some(step));
                }
            });
        });
    }

    /// As the user's own work, which shows its progress and can be canceled.
    pub fn start_job(self, job: Job) {
        let Some(script) = self.traced_script() else { return };
        if untrack(|| self.code.stage(job)) != Stage::AtWork {
            let work = self.work_at(job, Lane::Query);
            self.begin(script, async move {
                work.await;
                Ok(())
            });
        }
    }

    fn work_at(self, job: Job, lane: Lane) -> impl Future<Output = ()> {
        let (code, stage) = (self.code, self.code.stages[job as usize]);
        let trace = code.trace.get_value().map(|(trace, _)| trace);
        stage.set(Stage::AtWork);
        async move {
            let is_wanted = || trace.as_ref().is_some_and(|trace| code.is_about(trace));
            let find = async |experiment| {
                let finding = self.engine.find(lane, self.trace_id().await?, experiment).await?;
                if is_wanted() { Ok(finding) } else { Err(canceled()) }
            };
            let mut experiments = vec![match job {
                Job::Record => Experiment::Code(ExecMode::Compiled),
                Job::Iterate => Experiment::Iterators,
                Job::Race => Experiment::Race,
            }];
            if job == Job::Record && untrack(|| self.exec_mode()) == ExecMode::Auto {
                experiments.push(Experiment::Code(ExecMode::Auto));
            }
            let mut outcome = Stage::Done;
            for experiment in experiments {
                outcome = match find(experiment).await {
                    Ok(finding) => {
                        code.keep(finding);
                        continue;
                    }
                    Err(Failure { kind: FailureKind::Canceled, .. }) => Stage::NotAsked,
                    Err(failure) => Stage::Failed(failure.message),
                };
                break;
            }
            if is_wanted() {
                stage.set(outcome);
            }
        }
    }
}
