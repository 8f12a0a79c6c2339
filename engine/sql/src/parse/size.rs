//! Checks the limits on a statement's tokens, before any tree exists: even dropping a deep tree recurses.

use planlab_plan::{Result, Span};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::dialect::{Power, power};
use super::tokens::Tokens;
use crate::limits;

/// What stands between two parentheses or brackets, or between CASE and END.
#[derive(Default)]
struct Group {
    /// The operators of the expression that is being read.
    operators: usize,
    /// The deepest group inside that expression.
    inner_depth: usize,
    /// The deepest of the expressions before it.
    earlier_depth: usize,
    /// How many ANDs belong to a BETWEEN, and so do not end the expression.
    open_betweens: usize,
    open_joins: usize,
    is_case: bool,
}

impl Group {
    fn depth(&self) -> usize {
        self.earlier_depth.max(self.operators + self.inner_depth)
    }

    fn end_expression(&mut self) {
        (self.earlier_depth, self.operators, self.inner_depth) = (self.depth(), 0, 0);
    }
}

#[derive(Default)]
struct Size {
    group: Group,
    enclosing: Vec<Group>,
    set_operations: usize,
    joins: usize,
}

pub(super) fn check(tokens: &Tokens) -> Result<()> {
    let mut size = Size::default();
    (0..tokens.end()).try_for_each(|index| {
        size.count(tokens, index);
        size.check(tokens.span(index))
    })
}

impl Size {
    fn count(&mut self, tokens: &Tokens, index: usize) {
        use Keyword::*;
        let token = tokens.token(index);
        match (token, tokens.keyword(index)) {
            (Token::LParen | Token::LBrace, _) => self.open(false),
            (Token::LBracket, _) => {
                self.group.operators += 1;
                self.open(false);
            }
            // The one dot of `t.a` only names a column.
            (Token::Period, _) => {
                let follows_name = matches!(tokens.token(index.wrapping_sub(1)), Token::Word(_));
                let is_first = follows_name && *tokens.token(index.wrapping_sub(2)) != Token::Period;
                self.group.operators += usize::from(!is_first);
            }
            (_, CASE) => self.open(true),
            (Token::RParen | Token::RBracket | Token::RBrace, _) => self.close(),
            (_, END) if self.group.is_case => self.close(),
            (_, AND) if self.group.open_betweens > 0 => self.group.open_betweens -= 1,
            (Token::Comma, _) | (_, AND | OR | WHEN | THEN) => self.group.end_expression(),
            (_, UNION | EXCEPT | INTERSECT | MINUS) => {
                self.set_operations += 1;
                self.group.end_expression();
            }
            (_, JOIN) => {
                self.joins += 1;
                self.group.open_joins += 1;
                self.group.end_expression();
            }
            (_, ON | USING | CROSS | NATURAL) => {
                self.group.open_joins = self.group.open_joins.saturating_sub(1)
            }
            (_, BETWEEN) => {
                self.group.open_betweens += 1;
                self.group.operators += 1;
            }
            (_, PIVOT | UNPIVOT | ARRAY) => self.group.operators += 1,
            _ => self.group.operators += usize::from(power(token, tokens.token(index + 1)) > Power::Not),
        }
    }

    fn open(&mut self, is_case: bool) {
        self.enclosing.push(std::mem::replace(&mut self.group, Group { is_case, ..Group::default() }));
    }

    fn close(&mut self) {
        if let Some(enclosing) = self.enclosing.pop() {
            let depth = std::mem::replace(&mut self.group, enclosing).depth() + 1;
            self.group.inner_depth = self.group.inner_depth.max(depth);
        }
    }

    fn check(&self, span: Span) -> Result<()> {
        limits::check(self.enclosing.len(), limits::NESTING, "levels of nesting", span)?;
        limits::check(self.group.depth(), limits::CHAIN, "operators chained in one expression", span)?;
        limits::check(self.set_operations, limits::SET_OPERATIONS, "UNIONs, INTERSECTs and EXCEPTs", span)?;
        limits::check(self.group.open_joins, limits::OPEN_JOINS, "joins waiting for their ON", span)?;
        limits::check(self.joins, limits::TABLES, "joins", span)
    }
}
