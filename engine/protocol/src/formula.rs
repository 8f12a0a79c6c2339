//! How an estimate or a cost was worked out.

use serde::{Deserialize, Serialize};

/// One line of working, read as `name = symbols = numbers = value`. Parts that say the same may repeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub name: String,
    pub symbols: String,
    pub numbers: String,
    pub value: String,
}
