//! sqlparser's tree to our own. That tree does not say where most of its parts are, so a cursor walks the
//! tokens alongside it. Every token has to be accounted for, and so no clause can be ignored in silence.

mod call;
mod expr;
mod group;
mod literal;
mod nested;
mod pattern;
mod query;
mod select;
mod table;
mod window;

use planlab_plan::{Error, Result};
use sqlparser::ast;
use sqlparser::tokenizer::{self, Token};

use super::cursor::Cursor;
use super::tokens::index_at;
use crate::syntax::Clause;
use crate::{Query, Word};

/// `cursor` stands at the first token of `tree`.
pub(super) fn query(tree: ast::Query, cursor: Cursor) -> Result<Query> {
    let mut lowering = Lowering { cursor, tables: Vec::new() };
    let root = lowering.query(tree)?;
    if *lowering.cursor.token() != Token::EOF {
        return Err(lowering.unknown_syntax());
    }
    Ok(Query { root: root.into(), tables: lowering.tables.into(), parameters: Default::default() })
}

/// Boxed, because sqlparser's expressions are large and would otherwise be copied into each stack frame.
type Operand = Box<ast::Expr>;

struct Lowering<'a> {
    cursor: Cursor<'a>,
    tables: Vec<String>,
}

impl Lowering<'_> {
    /// For what sqlparser accepts from other dialects, and is too rare to have a message of its own.
    fn unknown_syntax(&self) -> Error {
        let shown = self.cursor.tokens().shown(self.cursor.index());
        self.cursor.unsupported(&format!("this use of {shown}"), 1)
    }

    /// Refuses a feature whose `count` keywords come next.
    fn refuse(&self, is_used: bool, feature: &str, count: usize) -> Result<()> {
        if is_used { Err(self.cursor.unsupported(feature, count)) } else { Ok(()) }
    }

    fn refuse_unknown(&self, is_used: bool) -> Result<()> {
        if is_used { Err(self.unknown_syntax()) } else { Ok(()) }
    }

    /// Checks that the cursor has come to the token that the tree has come to.
    fn arrive(&self, place: tokenizer::Span) -> Result<()> {
        self.refuse_unknown(place.start.line > 0 && index_at(place.start.column) != self.cursor.index())
    }

    fn pass(&mut self, token: &Token) -> Result<()> {
        let found = self.cursor.eat_token(token);
        self.refuse_unknown(!found)
    }

    fn word(&mut self, ident: &ast::Ident) -> Result<Word> {
        self.arrive(ident.span)?;
        match self.cursor.word() {
            Some(word) if word.text.is_empty() => Err(Error::syntax("a name cannot be empty").at(word.span)),
            word => word.ok_or_else(|| self.unknown_syntax()),
        }
    }

    /// Names with dots between them, as one.
    fn dotted<'i>(&mut self, parts: impl IntoIterator<Item = Option<&'i ast::Ident>>) -> Result<Word> {
        let parts = self.path(parts)?;
        Word::dotted(&parts).ok_or_else(|| self.unknown_syntax())
    }

    /// The same, each by itself.
    fn path<'i>(&mut self, parts: impl IntoIterator<Item = Option<&'i ast::Ident>>) -> Result<Vec<Word>> {
        self.separated(parts, &Token::Period, |this, part| match part {
            Some(ident) => this.word(ident),
            None => Err(this.unknown_syntax()),
        })
    }

    fn object_name(&mut self, name: &ast::ObjectName) -> Result<Word> {
        self.dotted(name.0.iter().map(ast::ObjectNamePart::as_ident))
    }

    fn separated<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &Token,
        mut lower: impl FnMut(&mut Self, T) -> Result<U>,
    ) -> Result<Vec<U>> {
        let mut lowered = Vec::new();
        for item in items {
            if !lowered.is_empty() {
                self.pass(separator)?;
            }
            lowered.push(lower(self, item)?);
        }
        Ok(lowered)
    }

    fn list<T, U>(&mut self, items: Vec<T>, lower: impl FnMut(&mut Self, T) -> Result<U>) -> Result<Vec<U>> {
        self.separated(items, &Token::Comma, lower)
    }

    fn parenthesized<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.pass(&Token::LParen)?;
        let inside = lower(self)?;
        self.pass(&Token::RParen)?;
        Ok(inside)
    }

    fn perhaps_parenthesized<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if *self.cursor.token() == Token::LParen { self.parenthesized(lower) } else { lower(self) }
    }

    /// Lowers what follows `keywords` keywords.
    fn clause<T>(
        &mut self,
        keywords: usize,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Clause<T>> {
        let start = self.cursor.index();
        self.cursor.skip(keywords);
        let content = lower(self)?;
        Ok(Clause { content, span: self.cursor.since(start) })
    }
}
