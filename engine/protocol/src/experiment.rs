//! What the page may have run or worked out for a trace. It can take long, and changes nothing.

use serde::{Deserialize, Serialize};

use crate::{
    AlternativeRun, Breach, Broken, CodeRun, Effort, ExecMode, Hunt, Iteration, Move, Race, ResultInfo,
    Score, Situation,
};

/// Each is answered by the [`Finding`] of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Experiment {
    /// Runs the forced plan beside the sound one.
    Break(Breach),
    /// Searches small tables for a counter-example.
    Hunt(Breach),
    Score(Vec<Move>),
    /// The rows that leave one operator.
    NodeRows {
        situation: Situation,
        node: u32,
    },
    /// That of each step.
    EstimatedWork,
    /// Runs a step, and keeps only its counts.
    Effort {
        step: u32,
    },
    /// Runs the query without any reflection, and then with the one at this position.
    Rivals(u32),
    /// Runs the last step in this mode, and records its pipelines and their code.
    Code(ExecMode),
    /// Runs it interpreted and compiled, in turns.
    Race,
    /// Runs it as iterators.
    Iterators,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "it travels boxed")]
pub enum Finding {
    Break(Broken),
    Hunt(Hunt),
    Score(Score),
    NodeRows(ResultInfo),
    EstimatedWork(Vec<f64>),
    Effort(Effort),
    Rivals(AlternativeRun),
    Code(CodeRun),
    Race(Race),
    Iterators(Iteration),
}
