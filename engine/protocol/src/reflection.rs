//! Reflections: as they are kept, as they stand, and what one query made of them.

use serde::{Deserialize, Serialize};

use crate::{PlanNode, PricedPlan};

/// The page keeps it, and only the engine reads its descriptor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedReflection {
    pub name: String,
    /// The table or view that it is defined on.
    pub anchor: String,
    /// The tables and views that its rows come from.
    pub sources: Vec<String>,
    /// JSON, with a version of its own.
    pub descriptor: String,
    /// The numbers under which the page holds its Parquet files.
    pub parts: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReflectionInfo {
    pub name: String,
    pub anchor: String,
    /// Its kind, and then all from USING on.
    pub definition: String,
    pub state: ReflectionState,
    /// Why it is not active, or else empty.
    pub reason: String,
    pub rows: u64,
    pub bytes: u64,
    /// None without data.
    pub age_ms: Option<f64>,
    pub build_ms: f64,
    pub hits: u64,
    /// How it was last refreshed, and why so.
    pub refresh: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReflectionState {
    Active,
    Disabled,
    Stale,
    Expired,
    Invalid,
}

/// What became of one reflection when a query was planned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReflectionVerdict {
    pub name: String,
    pub anchor: String,
    pub stage: MatchStage,
    /// Its state, if it reads a table of the query and is not active.
    pub obstacle: Option<ReflectionState>,
    /// For a miss, its kind: FIELD_MISSING.
    pub code: Option<String>,
    pub reason: String,
    /// For a match, what is done to the stored rows.
    pub compensation: Vec<String>,
}

/// How far a reflection came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MatchStage {
    Unused,
    Considered,
    Matched,
    Chosen,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReflectionPlans {
    /// The part of the query that it matched, or came nearest to.
    pub part: Option<PlanNode>,
    /// Its own plan, if it can be used. The estimates in it say nothing.
    pub own: Option<PlanNode>,
    /// Those that it holds.
    pub rows: u64,
    /// What stands for that part.
    pub substitute: Option<PlanNode>,
    /// The cheapest plan without any reflection, and the cheapest with this one. Empty unless it matched.
    pub rivals: Vec<PricedPlan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    pub name: String,
    /// The script that creates it.
    pub sql: String,
    /// The view that the script makes first, unless the reflection is on a table.
    pub view: Option<String>,
    /// Each query that it would speed up, with its estimated cost now over its cost then.
    pub gains: Vec<(String, f64)>,
    /// Both estimated.
    pub rows: f64,
    pub bytes: f64,
}

impl ReflectionState {
    pub fn word(self) -> &'static str {
        ["active", "disabled", "stale", "expired", "invalid"][self as usize]
    }
}

impl MatchStage {
    pub fn word(self) -> &'static str {
        ["unused", "considered", "matched", "chosen"][self as usize]
    }
}
