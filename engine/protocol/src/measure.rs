//! What a lesson may say of a script, for the engine to measure.

use serde::{Deserialize, Serialize};

use crate::{Breach, Trace};

/// A script that runs on a copy of the tables, under the default options, and what to find out about its last query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examination {
    pub sql: String,
    pub mistake: Option<Mistake>,
    pub measures: Vec<Measure>,
}

/// The value of a measure as text, or why it has none.
pub type Measured = Result<String, String>;

/// How a counter-example goes wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mistake {
    /// The rule is forced, at that moment or as soon after as it can be.
    Rule(String, Moment),
    Query(String),
}

/// A step, named so that it stays the same when other rules are added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Moment {
    Number(u32),
    /// Around the first firing of this rule.
    Before(String),
    After(String),
    /// The last step before the search.
    Rewritten,
    Last,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    Rows(Outcome),
    /// The cells of the first column, sorted, with commas between them.
    Values(Outcome),
    /// How many rewrites the trace has.
    Rewrites,
    /// How many phases were stopped because they loop.
    Loops,
    /// The groups of the search's memo.
    Groups,
    /// How many reflections match.
    Matches,
    /// Over all iterators of the last step.
    NextCalls,
    Code(CodeFigure),
    Firings(String),
    /// 1 if the rule declines anywhere in the trace, and else 0.
    Declines(String),
    /// The number of the step.
    Step(Moment),
    /// The rows that all operators really produce.
    Work(Moment),
    Cost(Moment),
    /// Of the topmost operator whose line in the plan's text begins with these words.
    Operator(Figure, String, Moment),
    /// Empty if the query gives the rows of this one, here and on small tables. Otherwise it says how they differ.
    DifferenceFrom(String),
}

/// Which rows are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Right,
    /// Those that the mistake gives.
    Wrong,
    Lost,
    Gained,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Figure {
    /// How many such operators the plan has.
    Count,
    Rows,
    Estimate,
    Runs,
    /// What a scan needed, whether from the file or from memory.
    RowGroups,
    Bytes,
    /// Those that it gets as an iterator.
    NextCalls,
}

/// Of the last step, when all that can be is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeFigure {
    Pipelines,
    /// Of the longest Calc program.
    CalcTerms,
    /// Of all generated functions.
    Calls,
    Parameters,
}

impl Moment {
    /// None if the trace is too short, or the rule never fires.
    pub fn in_trace(&self, trace: &Trace) -> Option<u32> {
        let firing = |rule: &String| trace.steps.iter().position(|step| step.rule.as_ref() == Some(rule));
        let step = match self {
            Moment::Number(step) => *step as usize,
            Moment::Before(rule) => firing(rule)? - 1,
            Moment::After(rule) => firing(rule)?,
            Moment::Rewritten => trace.last_rewrite as usize,
            Moment::Last => trace.steps.len() - 1,
        };
        (step < trace.steps.len()).then_some(step as u32)
    }
}

impl Mistake {
    pub fn in_trace(&self, trace: &Trace) -> Breach {
        match self {
            Mistake::Rule(rule, moment) => {
                Breach::FirstChance { rule: rule.clone(), from_step: moment.in_trace(trace).unwrap_or(0) }
            }
            Mistake::Query(sql) => Breach::Query(sql.clone()),
        }
    }
}
