//! The requests of the Search tab.

use planlab_protocol::{
    AlternativeRun, Answer, Failure, PlanComparison, Question, Reply, Request, SearchMove, SearchOverview,
    SearchPlace, SearchWindow, StrategyOutcome,
};

use super::requests::unexpected;
use super::{Engine, Lane};

impl Engine {
    pub async fn search_overview(self, trace: u32) -> Result<SearchOverview, Failure> {
        match self.ask(trace, Question::SearchOverview).await? {
            Answer::SearchOverview(overview) => Ok(overview),
            _ => Err(unexpected()),
        }
    }

    pub async fn search_window(
        self,
        trace: u32,
        place: Option<SearchPlace>,
        moves: Vec<SearchMove>,
    ) -> Result<SearchWindow, Failure> {
        match self.ask(trace, Question::SearchWindow { place, moves }).await? {
            Answer::SearchWindow(window) => Ok(window),
            _ => Err(unexpected()),
        }
    }

    pub async fn try_strategy(self, trace: u32, strategy: &str) -> Result<StrategyOutcome, Failure> {
        match self.ask(trace, Question::Strategy(strategy.to_owned())).await? {
            Answer::Strategy(outcome) => Ok(outcome),
            _ => Err(unexpected()),
        }
    }

    pub async fn compare_alternative(
        self,
        trace: u32,
        member: u32,
        is_whole: bool,
    ) -> Result<PlanComparison, Failure> {
        match self.ask(trace, Question::Alternative { member, is_whole }).await? {
            Answer::Alternative(comparison) => Ok(comparison),
            _ => Err(unexpected()),
        }
    }

    pub async fn run_alternative(self, trace: u32, member: u32) -> Result<AlternativeRun, Failure> {
        match self.call(Lane::Query, Request::RunAlternative { trace, member }).await? {
            Reply::AlternativeRan(ran) => Ok(*ran),
            _ => Err(unexpected()),
        }
    }
}
