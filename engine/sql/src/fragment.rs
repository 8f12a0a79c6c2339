//! A query that is put together from parts of another statement, as the WHERE of a DELETE becomes a SELECT's.

use planlab_plan::{Error, Result, Span};

use crate::{Query, parse_query};

/// Its places count from the start of its own text, until [`Fragment::place`] leads them back to the script.
#[derive(Clone, Debug)]
pub struct Fragment {
    query: Query,
    text: Splice,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Splice {
    sql: String,
    /// Where each copied part begins in `sql`, and where it is in the script.
    copies: Vec<(usize, Span)>,
}

impl Fragment {
    pub fn query(&self) -> &Query {
        &self.query
    }

    pub(crate) fn query_mut(&mut self) -> &mut Query {
        &mut self.query
    }

    pub fn sql(&self) -> &str {
        &self.text.sql
    }

    /// Moves an error of this query to its words in the script.
    pub fn place(&self, error: Error) -> Error {
        self.text.place(error)
    }
}

impl Splice {
    pub fn write(mut self, words: &str) -> Splice {
        self.sql.push_str(words);
        self
    }

    pub fn copy(mut self, script: &str, part: Span) -> Splice {
        self.copies.push((self.sql.len(), part));
        self.write(&script[part.start..part.end])
    }

    /// In parentheses, so that the part can be nothing but an expression.
    pub fn expression(self, script: &str, part: Span) -> Splice {
        self.write("(").copy(script, part).write(")")
    }

    pub fn parse(self) -> Result<Fragment> {
        match parse_query(&self.sql) {
            Ok(query) => Ok(Fragment { query, text: self }),
            Err(error) => Err(self.place(error)),
        }
    }

    /// A place in words that were not copied is taken to mean the copied part before them.
    fn place(&self, error: Error) -> Error {
        let Some(span) = error.span else { return error };
        let copy = self.copies.iter().rfind(|(start, _)| *start <= span.start).or(self.copies.first());
        let Some(&(start, part)) = copy else { return Error { span: None, suggestion: None, ..error } };
        if span.start < start || span.end > start + (part.end - part.start) {
            return Error { span: Some(part), suggestion: None, ..error };
        }
        let moved = |offset: usize| part.start + (offset - start);
        Error { span: Some(Span { start: moved(span.start), end: moved(span.end) }), ..error }
    }
}
