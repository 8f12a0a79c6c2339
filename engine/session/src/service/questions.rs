//! Answers what the page asks about the latest trace.

use planlab_plan::Result;
use planlab_protocol::{Answer, Question};

use super::state::Latest;
use crate::plan_map::PlanMap;

impl Latest {
    pub fn answer(&self, question: &Question) -> Result<Answer> {
        let traced = &self.traced;
        Ok(match question {
            Question::Estimate { step, node } => {
                Answer::Estimate(traced.estimate_working(*step as usize, *node)?)
            }
            Question::Physical => Answer::Physical(traced.physical(&self.script)?),
            Question::Operator { node } => Answer::Operator(traced.operator_choice(*node)?),
            Question::Hindsight => Answer::Hindsight(None),
            Question::Constants => Answer::Constants(self.plan_map().constants()?),
            Question::Axes(ranges) => Answer::Axes(self.plan_map().axes(ranges)?),
            Question::PlanAt(edits) => {
                let (priced, shape) = self.plan_map().plan_at(edits)?;
                Answer::PlanAt(priced, shape)
            }
        })
    }

    pub fn plan_map(&self) -> PlanMap<'_> {
        PlanMap { traced: &self.traced, script: &self.script, winners: &self.winners }
    }
}
