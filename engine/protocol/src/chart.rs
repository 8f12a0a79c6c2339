//! A result as a chart: what the page asks for, and the few points that the engine makes of any number of rows.

use serde::{Deserialize, Serialize};

/// As many as there are colours that can be told apart.
pub const MOST_SERIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChartKind {
    Bar,
    Line,
    Scatter,
}

/// Columns go by their positions in the result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartSpec {
    pub kind: ChartKind,
    /// None for the number of the row.
    pub x: Option<u32>,
    pub ys: Vec<u32>,
    /// Each of its values has a series of its own.
    pub series: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartData {
    pub axis: ChartAxis,
    /// A point's x is a position in these, on an axis of categories.
    pub categories: Vec<String>,
    pub series: Vec<ChartSeries>,
    pub counts: ChartCounts,
}

/// What a point's x stands for. Dates and timestamps are milliseconds since 1970, times since midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChartAxis {
    Categories,
    Numbers,
    Dates,
    Timestamps,
    Times,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartSeries {
    pub name: String,
    /// Those of a line are in the order of x.
    pub points: Vec<ChartPoint>,
}

/// Both numbers are finite. The texts are exact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartPoint {
    pub x: f64,
    pub y: f64,
    pub x_text: String,
    pub y_text: String,
}

/// What became of the values. Each row has one for each y column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartCounts {
    /// Drawn, added to a bar, or stood for by a point nearby.
    pub used: u64,
    /// Their x or y is NULL, NaN or infinite.
    pub missing: u64,
    /// Their category or series came after the last that the chart has room for.
    pub beyond_categories: u64,
    pub beyond_series: u64,
}
