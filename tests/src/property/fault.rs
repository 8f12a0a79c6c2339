//! What the property test can find.

use std::fmt;

use planlab_session::Error;

/// What is wrong, in words that stay the same while a case is shrunk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Panic(String),
    /// The tables cannot be made, or the query does not run as written.
    Refused(String),
    /// The step that this rule made is malformed, fails, or gives other rows.
    Step(String),
    /// A plan in the search's memo is malformed, fails, or gives other rows or another order.
    Alternative,
    /// The last plan, written as JSON and read again, is refused or gives other rows.
    Executable,
    Loop,
    DependentJoinLeft,
    /// A step's SQL fails, or gives other rows or types.
    Printed,
    /// DuckDB gives other rows for the query.
    Answer,
    /// DuckDB gives other rows for a step's SQL.
    PrintedInDuckDb,
}

pub struct Failure {
    pub fault: Fault,
    pub detail: String,
}

pub(super) type Checked = Result<(), Failure>;

pub(super) fn fail(fault: Fault, detail: impl ToString) -> Checked {
    Err(Failure { fault, detail: detail.to_string() })
}

pub(super) fn refused(error: Error) -> Failure {
    Failure { fault: Fault::Refused(gist(&error.message)), detail: error.message }
}

/// The first words of a message, without those that name things of one case.
pub(super) fn gist(message: &str) -> String {
    let words = message.lines().next().unwrap_or("").split(' ');
    let is_general =
        |word: &&str| word.chars().all(|letter| letter.is_alphabetic() || ":,_-".contains(letter));
    words.filter(is_general).take(9).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Panic(gist) => write!(f, "a panic ({gist})"),
            Fault::Refused(gist) => write!(f, "an error ({gist})"),
            Fault::Step(rule) => write!(f, "a wrong step by {rule}"),
            Fault::Alternative => f.write_str("a wrong plan in the memo"),
            Fault::Executable => f.write_str("a wrong executable plan"),
            Fault::Loop => f.write_str("a program that does not end"),
            Fault::DependentJoinLeft => f.write_str("a dependent join in the last plan"),
            Fault::Printed => f.write_str("wrong SQL for a step"),
            Fault::Answer => f.write_str("other rows in DuckDB"),
            Fault::PrintedInDuckDb => f.write_str("other rows in DuckDB for a step's SQL"),
        }
    }
}

/// As SQL comments.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n-- {}", self.fault, self.detail.replace('\n', "\n-- "))
    }
}
