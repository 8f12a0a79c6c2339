//! A query that has been bound, rewritten and searched, with all its steps, ready to be shown or run.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use planlab_optimizer::search::{CHOOSE_CHEAPEST_PLAN, MemberId, Searched};
use planlab_optimizer::{Estimator, Rule, Trace};
use planlab_plan::{Error, Ids, Plan, Result};
use planlab_sql::{Dialect, print};

use crate::Rows;
use crate::check::Baseline;
use crate::lifecycle::Foreman;
use crate::run::{Allowance, Ran, Runner};
use crate::task::{Monitor, finish};

pub struct Traced {
    pub(crate) trace: Rc<Trace>,
    pub(crate) searched: Option<Rc<Searched>>,
    /// As they were at step 0.
    pub(crate) bound_ids: Ids,
    pub(crate) runner: Runner,
    pub(crate) planned_at: f64,
    pub(crate) planning_ms: f64,
    /// Whether its last step has.
    pub(crate) has_run: Cell<bool>,
    pub(crate) baseline: OnceCell<Baseline>,
}

impl Traced {
    /// Plans a bound query. `start` is the time at which its binding began.
    pub(crate) fn new(plan: Plan, ids: Ids, mut runner: Runner, start: f64) -> Traced {
        runner.options.planner.begin_planning();
        let planner = &runner.options.planner;
        let mut trace = planner.rewrite(plan, ids.clone());
        let searches = planner.is_enabled(&CHOOSE_CHEAPEST_PLAN);
        let is_on = &|rule: &Rule| planner.is_enabled(rule);
        let searched =
            searches.then(|| trace.search(&planner.search, is_on, &mut planner.estimator()).into());
        Traced::of(trace.into(), searched, ids, runner, start)
    }

    pub(crate) fn of(
        trace: Rc<Trace>,
        searched: Option<Rc<Searched>>,
        bound_ids: Ids,
        runner: Runner,
        start: f64,
    ) -> Traced {
        let planning_ms = (runner.clock)() - start;
        let (has_run, baseline) = Default::default();
        Traced { trace, searched, bound_ids, runner, planned_at: start, planning_ms, has_run, baseline }
    }

    /// The record of the search whose winner follows the last rewrite.
    pub fn searched(&self) -> Result<&Searched> {
        self.searched.as_deref().ok_or_else(|| {
            Error::runtime(format!(
                "the search is off (RESET rules.{} brings it back)",
                CHOOSE_CHEAPEST_PLAN.name
            ))
        })
    }

    /// The last step before the search.
    pub fn last_rewrite(&self) -> usize {
        let search = self.trace.steps.iter().rposition(|step| step.rule == Some(&CHOOSE_CHEAPEST_PLAN));
        search.unwrap_or(self.step_count()) - 1
    }

    pub fn step_count(&self) -> usize {
        self.trace.steps.len()
    }

    /// The plan after `step` firings. Its `Display` is the text form.
    pub fn plan(&self, step: usize) -> &Plan {
        &self.trace.steps[step].plan
    }

    /// Where a rule that is applied to one of its plans gets new ids.
    pub fn ids(&self) -> &Ids {
        &self.trace.ids
    }

    /// A fresh one of the kind that the query was planned with.
    pub(crate) fn estimator(&self) -> Estimator {
        self.runner.options.planner.estimator()
    }

    pub fn sql(&self, step: usize) -> String {
        print(&self.runner.bound(self.plan(step)), Dialect::default())
    }

    /// The last step as JSON, which can be submitted in place of SQL.
    pub fn executable(&self) -> String {
        self.runner.bound(self.plan(self.step_count() - 1)).to_executable()
    }

    pub(crate) async fn run(&self, step: usize, monitor: &Monitor) -> Result<Ran> {
        self.run_under(None, step, monitor).await
    }

    /// A Foreman must be that of this query, and the step its last.
    pub(crate) async fn run_under(
        &self,
        foreman: Option<&Foreman>,
        step: usize,
        monitor: &Monitor,
    ) -> Result<Ran> {
        let (allowance, activity) = match step + 1 == self.step_count() {
            true => (Allowance::Query, "Running the query".to_owned()),
            false => (Allowance::Step, format!("Running step {step}")),
        };
        let ran = self
            .runner
            .run_under(foreman, self.plan(self.existing(step)?), allowance, &activity, monitor)
            .await?;
        if matches!(allowance, Allowance::Query) {
            self.count_hits();
        }
        Ok(ran)
    }

    /// The whole plan that a member of the memo stands for, even a losing one.
    pub fn alternative(&self, member: MemberId) -> Option<Plan> {
        Some(self.searched.as_ref()?.alternative(member, &mut self.estimator())?.plan)
    }

    /// Runs any plan for this query to its end, under the budget of a step.
    pub fn rows_of(&self, plan: &Plan) -> Result<Rc<Rows>> {
        Ok(finish(self.runner.run(plan, Allowance::Step, "", &Monitor::default()))?.rows)
    }

    pub(crate) fn existing(&self, step: usize) -> Result<usize> {
        if step < self.step_count() {
            Ok(step)
        } else {
            Err(Error::internal(format!("the trace has no step {step}")))
        }
    }
}
