//! PREPARE, EXECUTE and DEALLOCATE.

use std::sync::Arc;

use planlab_plan::{Error, Result, Span};

use super::reader::Reader;
use crate::fragment::Splice;
use crate::parameters::Parameter;
use crate::parse::{parse_last, query};
use crate::statement::{Execute, Explain, Prepare};
use crate::{Parameters, Statement, limits};

impl Reader<'_> {
    pub(super) fn prepare(&mut self) -> Result<Statement> {
        let name = self.name("a prepared statement")?;
        let mut parameters = Parameters::default();
        if self.is_at("(") {
            parameters.list = self.parenthesized_list(Self::declared_parameter)?;
            limits::check(parameters.list.len(), limits::PARAMETERS, "parameters", self.cursor.since(0))?;
        }
        self.expect("AS")?;
        let (tokens, first) = (self.cursor.tokens(), self.cursor.index());
        let numbered = self.find_parameters(&mut parameters.list)?;
        let mut ahead = *self;
        ahead.with_before_change();
        let body = if ahead.is_at_one_of(&["INSERT", "UPDATE", "DELETE"]) {
            let written = self.statement()?.ok_or_else(|| self.cursor.expected("a statement"))?;
            let written = self.end(written)?;
            // A change is parsed in parts, and each would count its question marks from 1.
            let misread = |error: Error| error.moved_to(name.span);
            parse_last(&numbered).unwrap_or(Ok(written)).map_err(misread)?
        } else {
            Statement::Query(query(self.cursor, &["INSERT", "UPDATE", "DELETE"])?)
        };
        let span = tokens.span(first).to(tokens.span(tokens.end()));
        let text = self.script[span.start..span.end].to_owned();
        Ok(Statement::Prepare(Arc::new(Prepare { name, parameters, body, text, span })))
    }

    fn declared_parameter(&mut self) -> Result<Parameter> {
        let start = self.cursor.index();
        let ty = self.column_type()?;
        let widens = ty.is_decimal() && self.cursor.index() == start + 1;
        Ok(Parameter { ty: Some(ty), widens, ..Parameter::default() })
    }

    /// Adds those that the rest of the statement uses, and gives that rest with a number for each `?`.
    fn find_parameters(&self, list: &mut Vec<Parameter>) -> Result<String> {
        let tokens = self.cursor.tokens();
        let mut is_known = vec![true; list.len()];
        let (mut numbered, mut copied) = (String::new(), tokens.span(self.cursor.index()).start);
        let (mut are_marks, mut highest) = (None, Span { start: copied, end: copied });
        for at in self.cursor.index()..tokens.end() {
            let Some(index) = tokens.parameter(at)?.map(usize::from) else { continue };
            let (span, is_mark) = (tokens.span(at), tokens.text(at) == "?");
            if *are_marks.get_or_insert(is_mark) != is_mark {
                return Err(Error::syntax("a statement cannot mix ? with numbered parameters").at(span));
            }
            if index >= is_known.len() {
                is_known.resize(index + 1, false);
                highest = span;
            }
            is_known[index] = true;
            numbered += &format!("{} ${} ", &self.script[copied..span.start], index + 1);
            copied = span.end;
        }
        if let Some(gap) = is_known.iter().position(|known| !known) {
            let message = format!("the statement has ${}, but no ${}", is_known.len(), gap + 1);
            return Err(Error::binding(message).at(highest));
        }
        list.resize(is_known.len(), Parameter::default());
        Ok(numbered + &self.script[copied..tokens.span(tokens.end()).end])
    }

    pub(super) fn execute(&mut self, explain: Option<Explain>) -> Result<Statement> {
        let name = self.name("a prepared statement")?;
        let mut arguments = Vec::new();
        if !self.eat("( )") && self.is_at("(") {
            arguments = self.parenthesized_list(|this| {
                let span = this.part("a value", |reader| reader.is_at(","))?;
                Ok((Splice::default().write("SELECT ").expression(this.script, span).parse()?, span))
            })?;
        }
        Ok(Statement::Execute(Execute { name, arguments, explain, span: self.cursor.since(0) }))
    }

    pub(super) fn deallocate(&mut self) -> Result<Statement> {
        self.eat("PREPARE");
        let name = if self.eat("ALL") { None } else { Some(self.name("a prepared statement")?) };
        Ok(Statement::Deallocate { name })
    }
}
