//! The times of one plan, interpreted and compiled.

use serde::{Deserialize, Serialize};

use crate::Verdict;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    /// The compiled side's first run, which has to make its code.
    pub first_ms: f64,
    /// The part of that which went into generating and compiling.
    pub compiling_ms: f64,
    /// How many routines it has. Without any, both sides do the same.
    pub routines: u32,
    /// One for each turn.
    pub interpreted_ms: Vec<f64>,
    pub compiled_ms: Vec<f64>,
    pub rows: u64,
    /// Of the compiled side's rows against the interpreter's.
    pub verdict: Verdict,
}
