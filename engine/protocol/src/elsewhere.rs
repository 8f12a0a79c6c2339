//! A query as a script for another engine.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OtherEngine {
    Spark,
    DuckDb,
    Postgres,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedScript {
    pub text: String,
    /// The blocking ones first. The text names them too.
    pub gaps: Vec<ScriptGap>,
}

/// Something that the script does not do as planlab does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptGap {
    pub what: String,
    pub why: String,
    /// Whether the script cannot give the same rows. Otherwise only some values tell the engines apart.
    pub is_blocking: bool,
}
