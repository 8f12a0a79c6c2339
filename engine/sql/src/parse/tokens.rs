//! The tokens of one statement with their places in the script.

use planlab_plan::{Error, Result, Span};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer};

use super::dialect::Planlab;
use crate::limits;

/// Longer text is cut short in a message.
const QUOTED_CHARACTERS: usize = 40;

/// Without white space, and ending in an end token. sqlparser is told each token's index in place of its
/// column, so whatever it reports leads straight back to a token.
pub(super) struct Tokens<'a> {
    script: &'a str,
    tokens: Vec<TokenWithSpan>,
    spans: Vec<Span>,
    /// For the text of a view: the words that use it, where all its parts are placed.
    place: Option<Span>,
}

impl<'a> Tokens<'a> {
    pub fn read(script: &'a str, statement: Span) -> Result<Tokens<'a>> {
        let text = &script[statement.start..statement.end];
        limits::check(text.len(), limits::LENGTH, "bytes in one statement", statement)?;
        let mut found = Vec::new();
        let outcome = Tokenizer::new(&Planlab::default(), text).tokenize_with_location_into_buf(&mut found);
        let mut tokens = Tokens { script, tokens: Vec::new(), spans: Vec::new(), place: None };
        let mut walk = Walk { rest: text.chars(), location: Location::new(1, 1), offset: statement.start };
        for TokenWithSpan { token, span } in found {
            let span = Span { start: walk.offset, end: walk.advance_to(span.end) };
            if !matches!(token, Token::Whitespace(_)) {
                tokens.push(token, span);
            }
        }
        if outcome.is_err() {
            return Err(unreadable(walk.rest.as_str(), walk.offset));
        }
        tokens.push(Token::EOF, tokens.spans.last().copied().unwrap_or(statement));
        tokens.demote_keywords();
        tokens.number_question_marks();
        Ok(tokens)
    }

    pub fn placed_at(self, place: Span) -> Tokens<'a> {
        Tokens { place: Some(place), ..self }
    }

    fn push(&mut self, token: Token, span: Span) {
        let place = Location::new(1, self.tokens.len() as u64 + 1);
        self.tokens.push(TokenWithSpan::new(token, tokenizer::Span::new(place, place)));
        self.spans.push(span);
    }

    fn number_question_marks(&mut self) {
        let is_mark = |token: &Token| matches!(token, Token::Placeholder(text) if text == "?");
        for (mark, number) in self.tokens.iter_mut().filter(|own| is_mark(&own.token)).zip(1_usize..) {
            mark.token = Token::Placeholder(format!("?{number}"));
        }
    }

    /// Which parameter the token is, counted from 0, if it is one.
    pub fn parameter(&self, index: usize) -> Result<Option<u16>> {
        let Token::Placeholder(text) = self.token(index) else { return Ok(None) };
        match text.get(1..).and_then(|digits| digits.parse::<u16>().ok()) {
            Some(number) if (1..=limits::PARAMETERS).contains(&number.into()) => Ok(Some(number - 1)),
            _ => {
                let message =
                    format!("parameters are $1 to ${}, and not {}", limits::PARAMETERS, self.shown(index));
                Err(Error::syntax(message).at(self.span(index)))
            }
        }
    }

    /// Makes plain names of keywords that their neighbours show to be names, as in `t.order` or `top + 1`.
    fn demote_keywords(&mut self) {
        for index in 0..self.end() {
            let (before, after) = (self.token(index.wrapping_sub(1)), self.token(index + 1));
            let amount_follows = matches!(after, Token::Number(..) | Token::LParen);
            let is_name = match self.keyword(index) {
                _ if *before == Token::Period || *after == Token::Period => true,
                Keyword::TOP => !amount_follows,
                // sqlparser would read `date "Order day"` as a constant.
                Keyword::DATE | Keyword::TEXT | Keyword::TIME | Keyword::TIMESTAMP => {
                    *before != Token::DoubleColon
                        && matches!(after, Token::Word(alias) if alias.quote_style.is_some())
                }
                Keyword::INTERVAL => !(amount_follows || self.is_interval_keyword(index)),
                _ => false,
            };
            if is_name && let Token::Word(word) = &mut self.tokens[index].token {
                word.keyword = Keyword::NoKeyword;
            }
        }
    }

    fn is_interval_keyword(&self, index: usize) -> bool {
        let before = index.wrapping_sub(1);
        let names_type = *self.token(before) == Token::DoubleColon || self.keyword(before) == Keyword::AS;
        match self.token(index + 1) {
            Token::SingleQuotedString(_) => true,
            Token::Minus if planlab_plan::Interval::unit(self.text(index + 3)).is_some() => true,
            _ => names_type,
        }
    }

    /// The index of the end token.
    pub fn end(&self) -> usize {
        self.tokens.len() - 1
    }

    pub fn from(&self, index: usize) -> Vec<TokenWithSpan> {
        self.tokens[index..].to_vec()
    }

    pub fn token(&self, index: usize) -> &Token {
        &self.tokens[index.min(self.end())].token
    }

    pub fn keyword(&self, index: usize) -> Keyword {
        keyword_of(self.token(index))
    }

    /// The end of the statement is placed on its last token.
    pub fn span(&self, index: usize) -> Span {
        self.spans[index.min(self.end())]
    }

    /// Where the tokens from `first` to `last` are shown to be.
    pub fn place_of(&self, first: usize, last: usize) -> Span {
        self.place.unwrap_or_else(|| self.span(first).to(self.span(last)))
    }

    pub fn text(&self, index: usize) -> &'a str {
        if index >= self.end() { "" } else { &self.script[self.spans[index].start..self.spans[index].end] }
    }

    pub fn expected(&self, what: &str, index: usize) -> Error {
        let message = match index >= self.end() {
            true => format!("expected {what}, but the statement ends"),
            false => format!("expected {what}, but found {}", self.shown(index)),
        };
        Error::syntax(message).at(self.span(index))
    }

    /// The token as a message names it.
    pub fn shown(&self, index: usize) -> String {
        let text = self.text(index);
        let short: String = text.chars().take(QUOTED_CHARACTERS).collect();
        match self.token(index) {
            _ if short.len() < text.len() => format!("{short}…"),
            Token::Word(_) | Token::Number(..) | Token::SingleQuotedString(_) => short,
            _ => format!("\"{short}\""),
        }
    }
}

pub(super) fn keyword_of(token: &Token) -> Keyword {
    match token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

/// How many tokens the pair of parentheses takes with which `tokens` begin. Zero if they begin otherwise.
pub(super) fn group_length<'t>(tokens: impl Iterator<Item = &'t Token>) -> usize {
    let (mut length, mut depth) = (0, 0);
    for token in tokens {
        match token {
            Token::LParen => depth += 1,
            Token::EOF => break,
            _ if depth == 0 => break,
            Token::RParen => depth -= 1,
            _ => {}
        }
        length += 1;
        if depth == 0 {
            break;
        }
    }
    length
}

/// The index of the token that sqlparser knows by this column.
pub(super) fn index_at(column: u64) -> usize {
    (column as usize).saturating_sub(1)
}

/// Turns sqlparser's lines and columns into byte offsets, in one pass.
struct Walk<'a> {
    rest: std::str::Chars<'a>,
    location: Location,
    offset: usize,
}

impl Walk<'_> {
    fn advance_to(&mut self, target: Location) -> usize {
        while self.location < target
            && let Some(character) = self.rest.next()
        {
            let Location { line, column } = self.location;
            self.location =
                if character == '\n' { Location::new(line + 1, 1) } else { Location::new(line, column + 1) };
            self.offset += character.len_utf8();
        }
        self.offset
    }
}

/// `rest` begins with the token that could not be read.
fn unreadable(rest: &str, start: usize) -> Error {
    let line = rest.lines().next().unwrap_or(rest).trim_end();
    let word = line.split_whitespace().next().unwrap_or(line);
    let (message, marked) = match rest.trim_start_matches(char::is_alphabetic).chars().next() {
        Some('\'') => ("this text has no closing quote (')".to_owned(), line),
        Some(quote @ ('"' | '`')) => (format!("this name has no closing quote ({quote})"), line),
        Some('/') => ("this comment has no closing */".to_owned(), line),
        _ => (format!("cannot read {}", word.chars().take(QUOTED_CHARACTERS).collect::<String>()), word),
    };
    Error::syntax(message).at(Span { start, end: start + marked.len() })
}
