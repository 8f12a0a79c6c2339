//! Answers what the page asks about the latest trace.

use planlab_plan::{Error, Result};
use planlab_protocol::{Answer, Hindsight, Question};
use planlab_sql::Statement;

use super::state::Latest;
use crate::plan_map::PlanMap;
use crate::search_view::SearchView;

impl Latest {
    pub fn answer(&self, question: &Question) -> Result<Answer> {
        let traced = &self.traced;
        if matches!(self.statement, Statement::Plan(_))
            && !matches!(
                question,
                Question::Estimate { .. }
                    | Question::Hindsight
                    | Question::Physical
                    | Question::Operator { .. }
            )
        {
            return Err(Error::unsupported(
                "a submitted plan runs as it stands, with no rules and no search",
            ));
        }
        Ok(match question {
            Question::Estimate { step, node } => {
                Answer::Estimate(traced.estimate_working(*step as usize, *node)?)
            }
            Question::Physical => Answer::Physical(traced.physical(&self.script)?),
            Question::Operator { node } => Answer::Operator(traced.operator_choice(*node)?),
            Question::Hindsight => Answer::Hindsight(self.hindsight()?),
            Question::Constants => Answer::Constants(self.plan_map().constants()?),
            Question::Axes(ranges) => Answer::Axes(self.plan_map().axes(ranges)?),
            Question::PlanAt(edits) => {
                let (priced, shape) = self.plan_map().plan_at(edits)?;
                Answer::PlanAt(priced, shape)
            }
            Question::SearchOverview => Answer::SearchOverview(self.search_view()?.overview()),
            Question::SearchWindow { place, moves } => {
                Answer::SearchWindow(self.search_view()?.window(place.clone(), moves))
            }
            Question::Strategy(strategy) => Answer::Strategy(self.search_view()?.try_strategy(strategy)?),
            Question::WhyNot { situation, aim } => Answer::WhyNot(traced.why_not(situation, *aim)?),
            Question::Position(moves) => Answer::Position(traced.position(moves, &self.script)?),
            Question::Hint(moves) => Answer::Hint(traced.hint(moves)?),
            Question::JoinDraft { moves, node, pairs, held } => {
                Answer::JoinDraft(traced.join_draft(moves, *node, pairs, *held)?)
            }
            Question::Reflections => Answer::Reflections(traced.reflection_verdicts()),
            Question::Reflection(position) => {
                Answer::Reflection(traced.reflection_plans(*position as usize, &self.script)?.into())
            }
            Question::Elsewhere(step, engine) => {
                let (script, _) = traced.elsewhere(*step as usize, *engine, None)?;
                Answer::Elsewhere(serde_json::to_string(&script).unwrap_or_default())
            }
            Question::Alternative { member, is_whole } => {
                Answer::Alternative(self.search_view()?.compare(*member, *is_whole, &self.script)?)
            }
        })
    }

    pub fn search_view(&self) -> Result<SearchView<'_>> {
        SearchView::new(&self.traced, &self.search_index)
    }

    fn hindsight(&self) -> Result<Option<Hindsight>> {
        if !self.traced.uses_true_counts() || self.traced.runner.executed_at.is_some() {
            return Ok(None);
        }
        Ok(Some(self.traced.hindsight(&self.plan_map().trace(&[])?)))
    }

    pub fn plan_map(&self) -> PlanMap<'_> {
        PlanMap { traced: &self.traced, script: &self.script, winners: &self.winners }
    }
}
