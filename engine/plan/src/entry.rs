//! What the reference page says of each function.

use crate::{AggregateFunction, Arrange, Function, Positional, Shorthand};

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub family: Family,
    /// Separated by spaces. The first is the one that is printed.
    pub names: &'static str,
    /// How it is written, with the kinds of its arguments.
    pub usage: &'static str,
    pub summary: &'static str,
    /// An expression that calls it. That of an aggregate or a window function reads the sample table `emp`.
    pub example: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Operators,
    Choice,
    Numbers,
    Text,
    Patterns,
    Dates,
    Nested,
    Aggregates,
    Windows,
}

impl Family {
    pub fn title(self) -> &'static str {
        match self {
            Family::Operators => "Operators",
            Family::Choice => "Choice and types",
            Family::Numbers => "Numbers",
            Family::Text => "Text",
            Family::Patterns => "Patterns",
            Family::Dates => "Dates and times",
            Family::Nested => "Lists, structs, maps and JSON",
            Family::Aggregates => "Aggregates",
            Family::Windows => "Window functions",
        }
    }
}

impl Entry {
    pub fn name(&self) -> &'static str {
        self.names.split_once(' ').map_or(self.names, |(first, _)| first)
    }

    /// The names by which it is called. Symbols and keywords, which are in capitals, are none.
    pub fn call_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ').filter(|name| name.starts_with(|first: char| first.is_ascii_lowercase()))
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.call_names().any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// All functions, by family.
pub fn reference() -> Vec<Entry> {
    let mut entries: Vec<Entry> = Function::ALL.iter().map(|function| *function.entry()).collect();
    entries.extend(Shorthand::ALL.iter().map(|shorthand| shorthand.entry));
    entries.extend(AggregateFunction::ALL.map(|function| *function.entry()));
    entries.extend(Positional::ALL.map(window_entry));
    entries.arrange_by_key(|entry| entry.family);
    entries
}

fn window_entry(function: Positional) -> Entry {
    let example = match function {
        Positional::RowNumber => "row_number() OVER (ORDER BY id DESC)",
        Positional::Rank => "rank() OVER (ORDER BY dept_id)",
        Positional::DenseRank => "dense_rank() OVER (ORDER BY dept_id)",
        Positional::PercentRank => "percent_rank() OVER (ORDER BY dept_id)",
        Positional::CumeDist => "cume_dist() OVER (ORDER BY dept_id)",
        Positional::Ntile => "ntile(3) OVER (ORDER BY id)",
        Positional::Lag => "lag(id) OVER (ORDER BY id)",
        Positional::Lead => "lead(id, 2, 0) OVER (ORDER BY id)",
        Positional::FirstValue => "first_value(id) OVER (PARTITION BY dept_id ORDER BY id)",
        Positional::LastValue => "last_value(id) OVER (ORDER BY id)",
        Positional::NthValue => "nth_value(id, 2) OVER (ORDER BY id)",
    };
    let (names, usage, summary) = (function.name(), function.usage(), function.summary());
    Entry { family: Family::Windows, names, usage, summary, example }
}
