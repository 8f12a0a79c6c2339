//! What the page may ask about the latest trace. Nothing changes by it.

use serde::{Deserialize, Serialize};

use crate::{
    AxisRange, Constant, Formula, Hindsight, MapAxis, OperatorChoice, PhysicalPlan, PlanComparison,
    PlanShape, PricedPlan, SearchMove, SearchOverview, SearchPlace, SearchWindow, StrategyOutcome, TextEdit,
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
}
