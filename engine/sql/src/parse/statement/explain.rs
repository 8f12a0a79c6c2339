//! EXPLAIN and its clauses, which may come in any order.

use planlab_plan::{Error, Result};

use super::Reader;
use crate::Statement;
use crate::parse::query;
use crate::statement::{Attributes, Explain, PlanFormat};

#[derive(Clone, Copy)]
enum Clause {
    Attributes(Attributes),
    Implementation(bool),
    Format(PlanFormat),
}

const CLAUSES: [(&str, Clause); 8] = [
    ("EXCLUDING ATTRIBUTES", Clause::Attributes(Attributes::None)),
    ("INCLUDING ATTRIBUTES", Clause::Attributes(Attributes::Usual)),
    ("INCLUDING ALL ATTRIBUTES", Clause::Attributes(Attributes::All)),
    ("WITH IMPLEMENTATION", Clause::Implementation(true)),
    ("WITHOUT IMPLEMENTATION", Clause::Implementation(false)),
    ("AS TEXT", Clause::Format(PlanFormat::Text)),
    ("AS JSON", Clause::Format(PlanFormat::Json)),
    ("AS DOT", Clause::Format(PlanFormat::Dot)),
];

/// What other systems write, each with what to write here.
const FOREIGN: [(&str, &str); 6] = [
    ("AS XML", "AS JSON or AS DOT"),
    ("WITH TYPE", "DESCRIBE before the query"),
    ("VERBOSE", "EXPLAIN PLAN INCLUDING ALL ATTRIBUTES FOR"),
    ("FORMAT", "EXPLAIN PLAN AS JSON FOR"),
    ("( FORMAT", "EXPLAIN PLAN AS JSON FOR"),
    ("( ANALYZE", "EXPLAIN ANALYZE"),
];

impl Reader<'_> {
    pub(super) fn explain(&mut self) -> Result<Statement> {
        let mut explain = Explain { analyze: self.eat("ANALYZE"), ..Explain::default() };
        self.refuse_foreign()?;
        if self.eat("PLAN") {
            self.explain_clauses(&mut explain)?;
        }
        if self.eat("EXECUTE") {
            let statement = self.execute(Some(explain))?;
            return self.end(statement);
        }
        Ok(Statement::Explain(query(self.cursor, &[])?, explain))
    }

    fn explain_clauses(&mut self, explain: &mut Explain) -> Result<()> {
        let mut seen = Vec::new();
        while !self.eat("FOR") {
            self.refuse_foreign()?;
            let start = self.cursor.index();
            let Some(&(words, clause)) = CLAUSES.iter().find(|(words, _)| self.eat(words)) else {
                return Err(self.unknown_clause());
            };
            let kind = std::mem::discriminant(&clause);
            if let Some((_, earlier)) = seen.iter().find(|(earlier, _)| *earlier == kind) {
                let message = format!("{words} cannot follow {earlier} in one EXPLAIN");
                return Err(Error::syntax(message).at(self.cursor.since(start)));
            }
            seen.push((kind, words));
            match clause {
                Clause::Attributes(attributes) => explain.attributes = attributes,
                Clause::Implementation(with) => explain.is_logical = !with,
                Clause::Format(format) => explain.format = format,
            }
        }
        Ok(())
    }

    /// Points past the first word, if that begins a clause.
    fn unknown_clause(&mut self) -> Error {
        let parts = CLAUSES.iter().filter_map(|(words, _)| words.split_once(' '));
        let endings: Vec<&str> = parts.filter(|(first, _)| self.is_at(first)).map(|(_, rest)| rest).collect();
        if endings.is_empty() {
            return self.expected_one_of(&["INCLUDING", "EXCLUDING", "WITH", "WITHOUT", "AS", "FOR"]);
        }
        self.cursor.skip(1);
        self.expected_one_of(&endings)
    }

    fn refuse_foreign(&self) -> Result<()> {
        FOREIGN.iter().find(|(words, _)| self.is_at(words)).map_or(Ok(()), |(words, ours)| {
            let feature = format!("EXPLAIN {}", words.replace("( ", "with "));
            Err(self.cursor.unsupported_spelling(&feature, words.split(' ').count(), ours))
        })
    }
}
