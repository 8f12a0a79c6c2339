//! Breaking a rule on purpose, and what that does to the rows.

use serde::{Deserialize, Serialize};

use crate::{Aim, Cell, NodeRows, ResultColumn, Situation, Stake, Step};

/// A way to get a plan that may be wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breach {
    Rule {
        rule: String,
        situation: Situation,
        aim: Aim,
    },
    /// Forces the rule at the first place where that could do harm, from this step on.
    FirstChance {
        rule: String,
        from_step: u32,
    },
    /// A query that is mistaken for the traced one.
    Query(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Broken {
    pub sound: Step,
    pub forced: Step,
    /// The step that `sound` is, if it is one.
    pub step: Option<u32>,
    pub stake: Stake,
    /// The conditions that were ignored.
    pub overridden: Vec<String>,
    /// What the operators of each plan produced. Empty for one that did not end.
    pub nodes: [Vec<NodeRows>; 2],
    pub contrast: Contrast,
}

/// The rows of a doubtful plan beside those of a sound one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contrast {
    /// They have this many.
    Same(u64),
    /// They differ, but only as SQL allows.
    Undetermined(String),
    Differs(RowChanges),
    /// Only the doubtful plan raises an error.
    Fails(String),
    /// The sound plan fails, or either goes over its budget.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowChanges {
    pub columns: Vec<ResultColumn>,
    pub kept: RowSample,
    pub lost: RowSample,
    pub gained: RowSample,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowSample {
    pub count: u64,
    pub first_rows: Vec<Vec<Cell>>,
}

/// A search of small tables for a counter-example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunt {
    /// The sets of tables on which the plans were compared.
    pub tries: u32,
    /// The most rows that one of their tables could have.
    pub most_rows: u32,
    pub found: Option<CounterExample>,
}

/// The tables keep all that is declared of the real ones, and no row can be taken away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CounterExample {
    pub tables: Vec<SmallTable>,
    pub contrast: Contrast,
}

/// Only the columns that the plans read, and the keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SmallTable {
    pub name: String,
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Vec<Cell>>,
}

impl Contrast {
    pub fn shows_a_fault(&self) -> bool {
        matches!(self, Contrast::Differs(_) | Contrast::Fails(_))
    }
}
