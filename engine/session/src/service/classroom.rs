//! The long calls of the classroom. None of them changes a table, an option or the latest trace.

use planlab_plan::{Error, Result};
use planlab_protocol::{Examination, Experiment, Finding, Reply, Setting};
use planlab_sql::{Statement, statements};

use super::long_calls::LongCall;
use super::{Answer, unplaced};

use crate::statistics::collect;

impl LongCall<'_> {
    pub(super) async fn experiment(&self, trace: u32, experiment: Experiment) -> Result<Finding> {
        let latest = self.state.borrow().latest(trace)?;
        let (traced, monitor) = (&latest.traced, self.monitor);
        Ok(match experiment {
            Experiment::Break(breach) => {
                Finding::Break(traced.break_rule(&breach, &latest.script, monitor).await?)
            }
            Experiment::Hunt(breach) => Finding::Hunt(traced.duel(&breach)?.hunt(monitor).await?),
            Experiment::Score(moves) => Finding::Score(traced.score(&moves, monitor).await?),
            Experiment::NodeRows { situation, node } => {
                let ran = traced.run_node(&situation, node, monitor).await?;
                Finding::NodeRows(self.state.borrow_mut().keep(ran.rows))
            }
            Experiment::EstimatedWork => self.estimate_work(trace).await?,
            Experiment::Rivals(position) => {
                Finding::Rivals(self.keep_second(traced.run_rivals(position as usize, monitor).await?))
            }
            Experiment::Iterators => Finding::Iterators(traced.iterate_in_slices(monitor).await),
            Experiment::Code(mode) => Finding::Code(traced.run_for_code(mode, monitor).await?.1),
            Experiment::Race => Finding::Race(traced.race(monitor).await?),
            Experiment::Effort { step } => Finding::Effort(traced.run(step as usize, monitor).await?.into()),
        })
    }

    pub(super) async fn estimate_work(&self, trace: u32) -> Result<Finding> {
        let latest = self.state.borrow().latest(trace)?;
        let (traced, mut work) = (&latest.traced, Vec::new());
        for step in 0..traced.step_count() {
            work.push(traced.estimator().work(traced.plan(step)));
            self.monitor
                .pause("Estimating each step", 0, Some(step as f64 / traced.step_count() as f64))
                .await;
        }
        Ok(Finding::EstimatedWork(work))
    }

    pub(super) async fn trace_aside(&self, sql: &str, settings: Option<Vec<Setting>>) -> Result<Reply> {
        let mut session = self.state.borrow().session.scratch();
        let mut script = statements(sql).collect::<Result<Vec<_>>>()?;
        let no_query = || Error::syntax("the script must end in a query");
        let last = script.pop().ok_or_else(no_query)?;
        session.prepare_for(&last, &script)?;
        let Statement::Query(query) = session.resolve(&last)?.into_owned() else { return Err(no_query()) };
        if let Some(settings) = settings {
            settings.iter().try_for_each(|setting| session.options.restore(setting))?;
        } else {
            session.options = self.state.borrow().session.options.clone();
            let mut sets =
                script.iter().filter(|set| matches!(set, Statement::Set { .. } | Statement::Reset { .. }));
            sets.try_for_each(|set| session.run(set).map(drop))?;
        }
        collect(&session.needs_of(&query), self.monitor).await;
        let traced = session.trace(&query)?;
        let script = session.script_of(&query, sql);
        Ok(Reply::Traced(self.state.borrow_mut().keep_aside(traced, query, script)))
    }

    pub(super) async fn examine(&self, examination: &Examination) -> Answer {
        let session = self.state.borrow().session_at_base();
        session.examine_in_slices(examination, self.monitor).await.map(Reply::Examined).map_err(unplaced)
    }
}
