//! Submitting a script, and tracing it again under other switches or in another worker.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Example, Failure, FailureKind, Mistake, Moment, Reply, Request, Setting, Trace};

use super::{App, MainTab, Output};
use crate::browser;
use crate::engine::{Lane, canceled};
use crate::host::Revision;
use crate::view::PLAN_PANE;

/// Where a query opens.
pub(super) struct Landing {
    pub moment: Moment,
    /// The first words of an operator.
    pub select: Option<String>,
    pub mistake: Option<Mistake>,
    /// The focus does not move to the plan.
    pub keeps_focus: bool,
}

impl Landing {
    fn at(step: u32) -> Landing {
        Landing { moment: Moment::Number(step), select: None, mistake: None, keeps_focus: false }
    }
}

impl App {
    /// Traces and runs what is in the editor.
    pub fn run(self) {
        if let Some((_, solution)) = self.lessons.exercise.get_untracked() {
            return self.try_answer(solution, false);
        }
        let resumed =
            self.panes.step_to_resume.write_value().take_if(|(sql, _)| *sql == self.editor.revision().text());
        self.run_and_show(Landing::at(resumed.as_ref().map_or(0, |(_, step)| *step)), resumed.is_none());
    }

    /// Like `run`, for a script whose other statements have run already.
    pub(super) fn run_last_query(self) {
        self.run_and_show(Landing::at(0), false);
    }

    pub(super) fn run_and_show(self, landing: Landing, runs_all: bool) {
        let script = self.editor.revision();
        self.notices.clear();
        self.imports.clear_news();
        let submitted = script.clone();
        let work = async move {
            let reply = match runs_all {
                true => self.noting_cancel(self.engine.submit(script.text()).await),
                false => self.resubmit(&script).await,
            };
            if !matches!(reply, Err(Failure { kind: FailureKind::Canceled, .. })) {
                self.has_earlier_plan.set(!matches!(reply, Ok(Reply::Traced(_))));
            }
            match reply? {
                Reply::Traced(trace) => {
                    // Arrow keys step only outside the editor, but one who has typed on is left to it.
                    if self.editor.revision().text() == script.text() {
                        self.panes.begin_query();
                        self.editor.widget().scroll_to_start();
                        if !landing.keeps_focus {
                            browser::focus(PLAN_PANE);
                        }
                    }
                    self.selection.clear();
                    self.reflecting.forget_pick();
                    self.land(trace, script, landing).await
                }
                Reply::Executed(result) => {
                    self.show_statement(result);
                    Ok(())
                }
                Reply::Changed(summary) => {
                    self.output.set(Output::Note(format!("{summary}.")));
                    Ok(())
                }
                _ => Ok(()),
            }
        };
        self.begin(submitted.clone(), self.recorded(submitted.text(), work));
    }

    async fn land(self, trace: Trace, script: Revision, landing: Landing) -> Result<(), Failure> {
        let step = if let Moment::Number(step) = landing.moment {
            Some(step)
        } else {
            landing.moment.in_trace(&trace)
        };
        let breach = landing.mistake.map(|mistake| mistake.in_trace(&trace));
        self.adopt(trace, script, false);
        self.want(step.unwrap_or(0));
        self.show_and_run().await?;
        landing.select.inspect(|words| self.select_by_words(words));
        if let Some(breach) = breach {
            self.show_breach(breach).await?;
            self.hunt_if_hidden().await?;
        }
        Ok(())
    }

    pub fn run_script(self, tab: MainTab, sql: &str, step: u32) {
        self.run_and_land(tab, sql, Landing::at(step));
    }

    /// In a tab of its own, if the editor holds the user's text.
    pub(super) fn run_and_land(self, tab: MainTab, sql: &str, landing: Landing) {
        self.panes.show_rules(false);
        self.panes.tab.set(tab);
        self.panes.editor.open.set(true);
        self.borrow(sql);
        self.run_and_show(landing, true);
    }

    /// The user's switches stay, unless an earlier script has left another program behind.
    pub fn open_example(self, Example { tab, sql, .. }: Example) {
        if untrack(|| self.program_settings()).is_empty() {
            self.run_script(tab, &sql, 0);
        } else {
            self.run_under_defaults(tab, sql, Landing::at(0));
        }
    }

    /// Under other switches, it might not show what it is there to show.
    pub fn open_rule_example(self, sql: String, step: u32) {
        self.run_under_defaults(MainTab::Rewrite, sql, Landing::at(step));
    }

    pub fn break_counter_example(self, sql: String, rule: String) {
        let mistake = Some(Mistake::Rule(rule, Moment::Number(0)));
        self.run_under_defaults(MainTab::Rewrite, sql, Landing { mistake, ..Landing::at(0) });
    }

    fn run_under_defaults(self, tab: MainTab, sql: String, landing: Landing) {
        spawn_local(async move {
            self.change_planner(Request::ResetPlanner).await;
            self.run_and_land(tab, &sql, landing);
        });
    }

    pub fn switch_rule(self, rule: String, enabled: bool) {
        self.retrace_after(Request::SwitchRule { rule, enabled });
    }

    /// As SET does, and then plans the query again.
    pub fn set_option(self, name: &str, value: &str) {
        self.retrace_after(Request::SetOption(Setting { name: name.to_owned(), value: value.to_owned() }));
    }

    pub fn reset_planner(self) {
        self.retrace_after(Request::ResetPlanner);
    }

    pub(super) async fn change_planner(self, request: Request) {
        if let Err(failure) = self.engine.change(request).await {
            self.notices.warn(failure.message);
        }
    }

    /// Sends a request that is answered at once, and then plans and runs the query again.
    pub(super) fn retrace_after(self, request: Request) {
        spawn_local(async move {
            self.change_planner(request).await;
            let Some(script) = self.traced_script() else { return };
            self.begin(script.clone(), async move {
                if self.live_trace_id().is_none() {
                    self.resubmit(&script).await?;
                }
                // Until the answer is here, the engine's latest trace may not be the page's.
                self.forget_trace_id();
                if let Reply::Traced(trace) = self.engine.retrace().await? {
                    self.adopt(trace, script, true);
                }
                self.show_and_run().await
            });
        });
    }

    pub fn cancel(self) {
        if self.engine.is_busy_with(Lane::Query) {
            self.output.set(Output::Note("Canceled.".to_owned()));
        }
        self.engine.stop();
    }

    /// Starts work on a script in place of any earlier work, which ends at its next wait for the engine.
    pub(super) fn begin(self, script: Revision, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.engine.abandon(&[Lane::Query, Lane::Check, Lane::Chart]);
        self.editor.clear_problem();
        spawn_local(async move {
            if let Err(failure) = work.await {
                self.report(failure, &script);
            }
        });
    }

    /// The engine's id for the trace on the page. If the engine has lost that trace, it makes it again.
    pub(super) async fn trace_id(self) -> Result<u32, Failure> {
        if let Some(id) = self.live_trace_id() {
            return Ok(id);
        }
        // A trace that is on its way will replace this one, and must stay the engine's latest.
        let script =
            self.traced_script().filter(|_| !self.engine.is_busy_with(Lane::Query)).ok_or_else(canceled)?;
        if let Reply::Traced(trace) = self.resubmit(&script).await? {
            self.readopt(trace, script);
        }
        self.live_trace_id().ok_or_else(canceled)
    }

    pub(super) async fn resubmit(self, script: &Revision) -> Result<Reply, Failure> {
        self.noting_cancel(self.engine.resubmit(script.text()).await)
    }

    fn noting_cancel(self, reply: Result<Reply, Failure>) -> Result<Reply, Failure> {
        if matches!(&reply, Err(Failure { kind: FailureKind::Canceled, .. })) {
            // The engine may have traced it all the same.
            self.forget_trace_id();
        }
        reply
    }

    pub(super) async fn show_and_run(self) -> Result<(), Failure> {
        let Some(last) = self.last_step() else { return Ok(()) };
        // The plan comes first, so that it is on the page while a slow query runs.
        let outcome = match self.show_wanted_step(Lane::Query).await {
            Ok(()) => self.execute(last, false).await,
            failed => failed,
        };
        // The rows of the trace before stay while this one runs, so that the panes keep still.
        if outcome.is_err() && matches!(*self.output.read_untracked(), Output::Rows { .. }) {
            self.output.set(Output::Empty);
        }
        outcome
    }
}
