//! The cost-based search as the page sees it: an overview, and then one window on it at a time.

use serde::{Deserialize, Serialize};

use crate::{Formula, NodeRows, PricedPlan, ResultInfo, Verdict};

pub const ANY_ORDER: &str = "in any order";

/// What does not change from event to event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchOverview {
    pub events: u32,
    pub profile: String,
    pub profiles: Vec<String>,
    /// What a cost counts: "rows that joins produce".
    pub unit: String,
    /// What the search left undone, or did against its options.
    pub notes: Vec<String>,
    /// The join strategy that was asked for.
    pub strategy: String,
    /// What came of it.
    pub outcome: StrategyOutcome,
    pub blocks: Vec<JoinBlock>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StrategyOutcome {
    pub cost: f64,
    /// The logical joins that it put into the memo.
    pub joins: u32,
    /// Its budget ran out, and joins were ordered greedily.
    pub fell_back: bool,
}

/// Joins that are ordered together, as a hypergraph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JoinBlock {
    pub tables: Vec<GraphTable>,
    pub edges: Vec<GraphEdge>,
    /// A sentence on each join that an outer, semi or anti join forbids, as far as there is room.
    pub refusals: Vec<String>,
}

/// A table, or any other input that the joins cannot look into.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphTable {
    pub name: String,
    /// The base table, if it reads just one.
    pub table: Option<String>,
    /// None for a filter between joins, which is ordered as if it were joined.
    pub rows: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphEdge {
    /// The tables that each side needs.
    pub sides: [Vec<u32>; 2],
    /// "left", "semi" and so on, or empty for an inner join.
    pub kind: String,
    /// Whether the sides have different roles. The rows of the first are the ones that are kept.
    pub is_directed: bool,
    /// It follows from other equalities.
    pub is_implied: bool,
    pub conditions: Vec<String>,
}

/// Where the user is. The engine keeps none of this, so a new worker can carry on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchPlace {
    /// Events count from 1, and this one has just happened.
    pub event: u32,
    /// The block whose subsets are listed, or none for the whole memo.
    pub block: Option<u32>,
    pub page: u32,
    /// The group that lists all its members, and which page of them.
    pub selected: Option<u32>,
    pub member_page: u32,
    /// The tables that were picked in the graph.
    pub picked: Vec<u32>,
    /// Whether the event is in the light, or else the selected group.
    pub follows_event: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SearchMove {
    To(u32),
    By(i32),
    /// To the next event of a kind, or of the selected group, in the direction that is forward if true.
    Seek(Option<EventKind>, bool),
    List(Option<u32>),
    TurnGroups(i32),
    TurnMembers(i32),
    /// To the first subset of at least this many tables.
    Size(u32),
    Select(Option<u32>),
    /// Adds a table to those that are picked, or takes it away.
    Pick(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    Group,
    Rule,
    Member,
    Goal,
    Cost,
    Winner,
    Pruning,
    Note,
}

/// The part of the search that is in view, as it stood after one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchWindow {
    pub place: SearchPlace,
    /// The event in a sentence, and the working of the cost that it names.
    pub sentence: String,
    pub working: Vec<Formula>,
    /// The member that the event is about.
    pub subject: Option<u32>,
    /// A page of the log, with the event in it.
    pub log: Vec<LogLine>,
    /// So far: groups, members, plans that were costed, and plans that were pruned.
    pub counts: [u32; 4],
    pub groups: Vec<GroupRow>,
    pub group_page: ListPage,
    /// The tables in the light: the two halves of a join, and any others.
    pub lit: [Vec<u32>; 3],
    /// Why the last move found nothing.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogLine {
    pub event: u32,
    pub kind: EventKind,
    pub title: String,
    /// The name of its group.
    pub place: String,
}

/// `count` of a list's `total` items are shown, starting at `first`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListPage {
    pub first: u32,
    pub count: u32,
    pub total: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupRow {
    pub id: u32,
    /// Its tables, or its operator.
    pub name: String,
    /// How many tables it joins, in a list of subsets.
    pub size: u32,
    pub rows: f64,
    /// The event concerns it.
    pub is_changed: bool,
    /// The search is over, and the chosen plan goes through it.
    pub is_chosen: bool,
    pub members: Vec<MemberRow>,
    pub member_page: ListPage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemberRow {
    pub id: u32,
    pub operator: String,
    pub inputs: String,
    /// Conditions and traits.
    pub detail: String,
    /// What was required of it: "ordered by e.id", [`ANY_ORDER`], or "logical".
    pub order: String,
    pub standing: Standing,
    /// For one that was pruned, what it had come to by then.
    pub cost: Option<f64>,
    /// The tables on each side, for a join in a list of subsets.
    pub halves: [Vec<u32>; 2],
    pub is_changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Winner,
    Lost,
    Pruned,
    /// Physical, and so far neither the winner nor beaten.
    Waiting,
    Logical,
}

/// An alternative beside the winner. Each pair has the winner first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanComparison {
    pub operator: String,
    /// What became of it in the search, in a sentence.
    pub fate: String,
    /// Whether these are plans of the whole query, or of the group alone.
    pub is_whole: bool,
    /// Another member won in its group.
    pub has_rival: bool,
    pub plans: Vec<PricedPlan>,
    /// For each plan, that of each of its [`PricedPlan::nodes`].
    pub working: Vec<Vec<Vec<Formula>>>,
    /// The alternative's own operator, in its plan.
    pub node: u32,
    /// Of the chosen plan, and of the cheapest that uses the alternative.
    pub query_costs: [f64; 2],
}

/// The whole query, run through an alternative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlternativeRun {
    pub result: ResultInfo,
    /// That of the chosen plan, and its own.
    pub runs: [Effort; 2],
    /// How its rows compare with the chosen plan's.
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub nodes: Vec<NodeRows>,
    pub rows_handled: u64,
    pub elapsed_ms: f64,
}
