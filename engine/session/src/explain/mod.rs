//! EXPLAIN: a plan with its estimates, in the words of the profile's system, as text, JSON or DOT.

mod actual;
mod dot;
mod entry;
mod json;
mod rel;
mod rex;
mod text;

use std::rc::Rc;

use planlab_optimizer::Profile;
use planlab_optimizer::cost::price;
use planlab_plan::{Result, Value};
use planlab_protocol::{NodeRows, PipelineRun};
use planlab_sql::statement::{Attributes, Explain, PlanFormat};

use crate::lifecycle::Foreman;
use crate::task::Monitor;
use crate::{Rows, Traced};
use entry::{Entry, Reader};

const COLUMN: &str = "plan";

/// What the writers of all formats take.
struct Explained<'a> {
    root: Entry,
    profile: Profile,
    attributes: Attributes,
    /// Where the search had to settle, such as for a method that is off.
    notes: Vec<String>,
    pipelines: &'a [PipelineRun],
}

impl Traced {
    pub(crate) fn explain(&self, explain: Explain) -> Rows {
        self.explain_run(explain, &[], &[])
    }

    /// Runs the plan first, for what each operator does.
    pub(crate) async fn analyze(
        &self,
        explain: Explain,
        foreman: Option<&Foreman>,
        monitor: &Monitor,
    ) -> Result<Rc<Rows>> {
        let ran = self.run_under(foreman, self.explained_step(explain), monitor).await?;
        Ok(Rc::new(self.explain_run(explain, &ran.nodes, &ran.pipelines)))
    }

    fn explain_run(&self, explain: Explain, counted: &[NodeRows], pipelines: &[PipelineRun]) -> Rows {
        let (plan, profile) = (self.plan(self.explained_step(explain)), self.profile());
        let mut estimator = self.estimator();
        let costs = price(plan, &mut estimator, profile.cost_model()).nodes.into_iter();
        let shows_working = explain.attributes == Attributes::All;
        let fragments = &plan.fragments();
        let mut root = Reader { profile, estimator, costs, counted, fragments, shows_working }.entry(plan);
        root.number(fragments.len() > 1 || (profile == Profile::Drill && !explain.is_logical));
        let searched = self.searched().ok().filter(|_| shows_working && !explain.is_logical);
        let notes =
            searched.iter().flat_map(|searched| searched.notes()).map(|note| note.text.clone()).collect();
        let explained = Explained { root, profile, attributes: explain.attributes, notes, pipelines };
        let document = match explain.format {
            PlanFormat::Text => return Rows::lines(COLUMN, &text::write(&explained)),
            PlanFormat::Json => json::write(&explained),
            PlanFormat::Dot => dot::write(&explained),
        };
        Rows::listed(&[COLUMN], vec![vec![Value::text(document)]])
    }

    fn explained_step(&self, explain: Explain) -> usize {
        match (explain.is_logical, self.profile()) {
            (false, _) => self.step_count() - 1,
            // Calcite shows the plan that it hands to its planner.
            (true, Profile::Calcite) => {
                let trims = |rule: &planlab_optimizer::Rule| rule.name == "trim_scan_fields";
                self.trace.steps[1..].iter().take_while(|step| step.rule.is_some_and(trims)).count()
            }
            (true, _) => self.last_rewrite(),
        }
    }

    fn profile(&self) -> Profile {
        self.runner.options.planner.search.profile
    }
}
