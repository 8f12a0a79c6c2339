//! Lesson files: Markdown with live queries, whose numbers the engine can check. `docs/lesson-format.md` is their guide.
//!
//! A lesson is read into types that have no place for HTML, so nothing in a file can become markup or script.

mod audit;
mod claim;
mod fields;
mod markup;
mod read;
#[cfg(test)]
mod tests;

use std::fmt;

pub use audit::{Examined, Trial};
pub use claim::{Check, Citation, Cited};
pub use markup::{Element, Markup};
use planlab_protocol::{CodeView, MainTab, Mistake, Moment};
pub use read::{MOST_BYTES, SIGNATURE};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    /// What the lesson answers.
    pub question: String,
    /// The names of the data files that come with it.
    pub data: Vec<String>,
    /// A script that runs once, after those files have become tables.
    pub setup: String,
    pub setup_line: u32,
    pub sections: Vec<Section>,
    /// Blocks and markup refer to these two by position.
    pub queries: Vec<Query>,
    pub citations: Vec<Citation>,
    /// The numbers in its prose that are no citations, each with its line.
    pub unchecked: Vec<(u32, String)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Text(Markup),
    Query(usize),
    CounterExample(usize),
    /// The rest of its section is hidden until it is answered.
    Predict(Predict),
    Exercise(Exercise),
}

/// A script, and how the page shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub line: u32,
    pub name: Option<String>,
    pub sql: String,
    pub tab: MainTab,
    /// For the Code tab.
    pub view: CodeView,
    pub moment: Moment,
    /// The first words of the operator to select.
    pub select: Option<String>,
    pub mistake: Option<Mistake>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Predict {
    pub ask: Vec<Markup>,
    /// It runs when the answer is revealed.
    pub query: Option<usize>,
    pub choices: Vec<Vec<Markup>>,
    pub right: usize,
    pub because: Vec<Markup>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exercise {
    pub line: u32,
    pub task: Vec<Markup>,
    pub hint: Vec<Markup>,
    /// Shown once it is solved.
    pub because: Vec<Markup>,
    pub goal: Goal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// A script that passes the checks. The solution is among the lesson's queries.
    Script { start: String, solution: usize, checks: Vec<Check> },
    /// The value of this citation.
    Value(usize),
}

/// What is wrong with a lesson, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: u32,
    pub message: String,
}

impl Fault {
    fn at(line: u32, message: impl Into<String>) -> Fault {
        Fault { line, message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl Lesson {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }
}
