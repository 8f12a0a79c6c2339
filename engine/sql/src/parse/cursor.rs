//! A walk over the tokens of a statement.

use planlab_plan::{Error, Span};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::tokens::{Tokens, group_length};
use crate::Word;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    tokens: &'a Tokens<'a>,
    index: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a Tokens<'a>) -> Cursor<'a> {
        Cursor { tokens, index: 0 }
    }

    pub fn tokens(&self) -> &'a Tokens<'a> {
        self.tokens
    }

    pub fn index(&self) -> usize {
        self.index
    }

    pub fn token(&self) -> &'a Token {
        self.tokens.token(self.index)
    }

    pub fn keyword(&self) -> Keyword {
        self.tokens.keyword(self.index)
    }

    pub fn text(&self) -> &'a str {
        self.tokens.text(self.index)
    }

    pub fn is_at(&self, keyword: Keyword) -> bool {
        self.keyword() == keyword
    }

    pub fn skip(&mut self, count: usize) {
        self.index += count;
    }

    pub fn eat(&mut self, keyword: Keyword) -> bool {
        self.eat_all(&[keyword])
    }

    /// Moves past the keywords if all of them come next.
    pub fn eat_all(&mut self, keywords: &[Keyword]) -> bool {
        let found = (self.index..).zip(keywords).all(|(index, wanted)| self.tokens.keyword(index) == *wanted);
        self.skip(if found { keywords.len() } else { 0 });
        found
    }

    /// Moves past all the next words that are among `keywords`.
    pub fn eat_any(&mut self, keywords: &[Keyword]) {
        while keywords.contains(&self.keyword()) {
            self.skip(1);
        }
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        let found = self.token() == token;
        self.skip(found.into());
        found
    }

    /// Moves past a pair of parentheses and what they hold, if one comes next.
    pub fn eat_group(&mut self) {
        let tokens = self.tokens;
        self.skip(group_length((self.index..).map(|index| tokens.token(index))));
    }

    /// Takes a name, quoted or not, or quoted text.
    pub fn word(&mut self) -> Option<Word> {
        let text = match self.token() {
            Token::Word(word) => word.value.clone(),
            Token::SingleQuotedString(text) => text.clone(),
            _ => return None,
        };
        self.skip(1);
        Some(Word { text, span: self.since(self.index - 1) })
    }

    /// The next token.
    pub fn here(&self) -> Span {
        self.tokens.span(self.index)
    }

    /// From the token at `start` to the last one that was passed.
    pub fn since(&self, start: usize) -> Span {
        self.tokens.place_of(start, self.index.saturating_sub(1).max(start))
    }

    /// The text of the same tokens, with one space wherever something stood between two.
    pub fn text_since(&self, start: usize) -> String {
        let mut text = String::new();
        for index in start..self.index {
            if index > start && self.tokens.span(index - 1).end < self.tokens.span(index).start {
                text.push(' ');
            }
            text.push_str(self.tokens.text(index));
        }
        text
    }

    pub fn expected(&self, what: &str) -> Error {
        self.tokens.expected(what, self.index)
    }

    /// Refuses a feature, and marks the next `count` tokens.
    pub fn unsupported(&self, feature: &str, count: usize) -> Error {
        let span = self.here().to(self.tokens.span(self.index + count - 1));
        unsupported(feature, span)
    }

    /// Refuses another dialect's way to say something, and names ours.
    pub fn unsupported_spelling(&self, feature: &str, count: usize, ours: &str) -> Error {
        Error {
            message: format!("{feature} is not supported; use {ours}"),
            ..self.unsupported(feature, count)
        }
    }
}

pub(super) fn unsupported(feature: &str, span: Span) -> Error {
    Error::unsupported(format!("{feature} is not supported yet")).at(span)
}
