//! Planning a query again and again, with other values for its constants.

use serde::{Deserialize, Serialize};

use crate::TextRange;

/// A value that a condition of the query compares something with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    /// What stands before it: "o.day >=".
    pub subject: String,
    /// As the query spells it.
    pub words: String,
    pub range: TextRange,
    /// From the statistics of the column, where there is one.
    pub suggested: AxisRange,
    /// Text has its column's values as stops, and no scale.
    pub is_text: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AxisRange {
    /// A position among the query's constants.
    pub constant: u32,
    pub from: String,
    pub to: String,
    pub is_logarithmic: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapAxis {
    pub subject: String,
    pub is_logarithmic: bool,
    /// At least one.
    pub stops: Vec<AxisStop>,
    /// Where the query's own value is, counted in stops, unless it is out of range.
    pub own: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AxisStop {
    pub label: String,
    /// Puts the value into the script.
    pub edit: TextEdit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

/// A plan without its constants and its figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanShape {
    /// The same for plans that have the same operators, methods and join order.
    pub key: u64,
    /// Each with the tables that it works on, from the leaves up. The table of an index join is part of that join,
    /// and has no words.
    pub operators: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapPoint {
    /// The key of the winner's shape.
    pub shape: u64,
    pub cost: f64,
    /// For each rival that was asked about, what it would cost here, if it can be used here.
    pub rivals: Vec<Option<f64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MapPoints {
    /// For the first of the points that were asked for: as many as fit a moment, and at least one.
    pub points: Vec<MapPoint>,
    /// Each shape that wins at one of them.
    pub shapes: Vec<PlanShape>,
}
