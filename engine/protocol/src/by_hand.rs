//! Rules in a person's hands: why one does not fire, and playing the optimizer.

use serde::{Deserialize, Serialize};

use crate::{Contrast, Step};

/// An operator, or one of its conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    pub node: u32,
    pub condition: Option<u32>,
}

/// One of the plans of a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Situation {
    Step(u32),
    /// What these moves make of step 0.
    Played(Vec<Move>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    Fire {
        rule: String,
        aim: Aim,
    },
    /// Rebuilds a block of inner joins. See [`JoinDraft`] for the numbers.
    Order {
        node: u32,
        pairs: Vec<[u32; 2]>,
    },
    /// The optimizer makes all of its rewrites, but moves no join.
    AllButOrder,
}

/// What a rule that matches says at one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleAnswer {
    pub rule: String,
    pub aim: Aim,
    /// Why it may fire, or the condition that failed.
    pub reason: String,
    /// None if it may fire.
    pub obstacle: Option<Obstacle>,
    /// Whether the program has it, and its switch is on.
    pub is_on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    /// What would make the condition hold.
    pub remedy: String,
    /// None if no plan can be built without the condition.
    pub stake: Option<Stake>,
}

/// What is risked by forcing a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stake {
    /// The rewrite is legal, but is not thought to pay.
    Work,
    /// It could raise an error that the query does not.
    Errors,
    Rows,
}

/// Where a game stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub step: Step,
    /// Why the last move was legal.
    pub reason: String,
    /// The operators at which a rule can fire.
    pub open: Vec<u32>,
    /// The top of each block of three or more inputs that inner joins put together.
    pub join_blocks: Vec<u32>,
    /// That of the player's plan, with the best method for each operator, and that of the optimizer's.
    pub costs: [f64; 2],
    /// What a cost counts.
    pub unit: String,
}

/// A join order in the making. The block's inputs are numbered from 0, and each join gets the next number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinDraft {
    /// The inputs, and then the joins so far.
    pub pieces: Vec<JoinPiece>,
    /// The join of the piece that was asked about with each other that is still free.
    pub prospects: Vec<(u32, JoinPiece)>,
    /// A filter above has conditions that no join can use yet.
    pub has_unused_conditions: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinPiece {
    /// As a tree of aliases: "(a ⋈ b) ⋈ c".
    pub name: String,
    pub estimated_rows: f64,
    /// Empty for an input, and for a product.
    pub conditions: Vec<String>,
    /// It is not yet part of a join.
    pub is_free: bool,
}

/// The player's plan and the optimizer's, both really run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The rows that each handled, or what stopped it.
    pub handled: [Result<u64, String>; 2],
    pub contrast: Contrast,
}

/// A phase of the rule program, without the optional rules that are off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    pub title: String,
    pub rules: Vec<String>,
    pub order: Option<String>,
    pub limit: Option<u64>,
}

impl Phase {
    /// As `planner.program` takes them.
    pub fn program_text(phases: &[Phase]) -> String {
        let text = |Phase { title, rules, order, limit }: &Phase| {
            let order = order.as_ref().map(|order| format!(" ORDER {order}")).unwrap_or_default();
            let limit = limit.map(|limit| format!(" LIMIT {limit}")).unwrap_or_default();
            format!("{title}: {}{order}{limit}", rules.join(", "))
        };
        phases.iter().filter(|phase| !phase.rules.is_empty()).map(text).collect::<Vec<_>>().join(";\n")
    }
}
