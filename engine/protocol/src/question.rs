//! What the page may ask about the latest trace. Nothing changes by it.

use serde::{Deserialize, Serialize};

use crate::{
    Aim, AxisRange, Constant, Formula, Hindsight, JoinDraft, MapAxis, Move, OperatorChoice, OtherEngine,
    PhysicalPlan, PlanComparison, PlanShape, Position, PricedPlan, ReflectionPlans, ReflectionVerdict,
    RuleAnswer, SearchMove, SearchOverview, SearchPlace, SearchWindow, Situation, StrategyOutcome, TextEdit,
};

/// Each is answered by the [`Answer`] of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// How an operator's rows were estimated.
    Estimate {
        step: u32,
        node: u32,
    },
    Physical,
    Operator {
        node: u32,
    },
    Hindsight,
    Constants,
    /// The values at which a map of one or two constants is drawn.
    Axes(Vec<AxisRange>),
    /// The plan that would be chosen after these edits.
    PlanAt(Vec<TextEdit>),
    SearchOverview,
    /// What is in view after these moves. Without a place, they begin where the search opens.
    SearchWindow {
        place: Option<SearchPlace>,
        moves: Vec<SearchMove>,
    },
    /// What the search would come to under this `planner.join_order`.
    Strategy(String),
    /// A member of the memo beside the winner, within the whole query or alone.
    Alternative {
        member: u32,
        is_whole: bool,
    },
    /// The rules that match at an operator or a condition, and at the operator above.
    WhyNot {
        situation: Situation,
        aim: Aim,
    },
    Position(Vec<Move>),
    /// What the optimizer would do after these moves.
    Hint(Vec<Move>),
    /// A block of inner joins after these pairs have been joined, and what `held` could be joined with next.
    JoinDraft {
        moves: Vec<Move>,
        node: u32,
        pairs: Vec<[u32; 2]>,
        held: Option<u32>,
    },
    /// What became of each.
    Reflections,
    /// The plans to show for the one at this position among those.
    Reflection(u32),
    /// A logical step as a script.
    Elsewhere(u32, OtherEngine),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Estimate(Vec<Formula>),
    Physical(PhysicalPlan),
    Operator(OperatorChoice),
    /// None unless the query was planned with true counts.
    Hindsight(Option<Hindsight>),
    Constants(Vec<Constant>),
    Axes(Vec<MapAxis>),
    PlanAt(PricedPlan, PlanShape),
    SearchOverview(SearchOverview),
    SearchWindow(SearchWindow),
    Strategy(StrategyOutcome),
    Alternative(PlanComparison),
    WhyNot(Vec<RuleAnswer>),
    Position(Position),
    Hint(Option<Move>),
    JoinDraft(JoinDraft),
    Reflections(Vec<ReflectionVerdict>),
    Reflection(Box<ReflectionPlans>),
    /// An [`ExportedScript`](crate::ExportedScript) as JSON, so that the page's first module needs no reader for it.
    Elsewhere(String),
}
