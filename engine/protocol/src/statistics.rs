//! A table's statistics: what the user has done to them, and how they are shown.

use serde::{Deserialize, Serialize};

/// All that cannot be found again in a table's rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StatisticsState {
    pub edits: Vec<StatisticEdit>,
    /// The columns that ANALYZE has read, each with the table's version at that time.
    pub analyzed: Vec<(String, u64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatisticEdit {
    /// None for the table's rows.
    pub column: Option<String>,
    pub name: String,
    /// As SET STATISTICS took it.
    pub value: String,
}

/// The figures of a table and of one of its columns, as the planner gets them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownStatistics {
    pub rows: ShownStatistic,
    pub figures: Vec<ShownStatistic>,
    /// Each with its share of the rows, the most common first.
    pub common: Vec<(String, f64)>,
    pub histogram: Vec<ShownBucket>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownStatistic {
    /// As SET STATISTICS knows it.
    pub name: String,
    /// None if it is not known. A list lacks its parentheses, and a single value its quotes.
    pub value: Option<String>,
    pub origin: String,
    pub is_list: bool,
    pub is_edited: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownBucket {
    pub low: String,
    pub high: String,
    pub share: f64,
    /// Where it begins and ends, from 0 at the histogram's least value to 1 at its greatest.
    pub extent: (f64, f64),
}
